#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "sim/load/hip/compile.h"
#include "sim/support/installation.h"
#include "sim/support/process.h"
#include "sim/support/text.h"
#include "tests/sim/load/fixtures.h"

namespace cdnasim::testing {
namespace {

/// Sets an environment variable for the life of the object.
class Variable {
 public:
  Variable(const char* name, const std::string& value) : name_(name) {
    if (const char* before = std::getenv(name)) before_ = before;
    setenv(name, value.c_str(), 1);
  }
  ~Variable() { before_ ? setenv(name_, before_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> before_;
};

InstructionIndex find(const Program& program, std::string_view part) {
  const auto found =
      std::ranges::find_if(program.instructions, [&](const Instruction& item) { return contains(item.text, part); });
  return found != program.instructions.end() ? found - program.instructions.begin() : kNoInstruction;
}

bool holds(const Program& program, std::uint32_t first, std::uint32_t second) {
  const std::uint32_t words[] = {first, second};
  const std::string_view bytes(reinterpret_cast<const char*>(words), sizeof words);
  return std::ranges::any_of(program.segments, [&](const Segment& segment) { return contains(segment.bytes, bytes); });
}

}  // namespace

TEST_CASE("HIP compiles with its calls, constants, arguments and the user's own source lines") {
  const ScratchFolder folder;
  const Variable cache("XDG_CACHE_HOME", folder.path());
  const auto source = folder.write("k.hip", R"(#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>
__device__ const unsigned kTable[] = {0x11223344, 0x55667788, 5, 9, 2};
__device__ __noinline__ unsigned look_up(unsigned i) { return kTable[i % 5]; }
__device__ __noinline__ unsigned twice(unsigned i) { return i * 2; }
__device__ unsigned (*chosen)(unsigned) = twice;
__device__ void count(unsigned* total) {
  atomicAdd(total + threadIdx.x, 1);
}
__global__ void __launch_bounds__(128) scatter(unsigned* out, __half* h, int n) {
  __shared__ unsigned tile[WIDTH];
  tile[threadIdx.x] = look_up(n + threadIdx.x) + chosen(blockDim.x);
  __syncthreads();
  count(out + tile[n]);
  h[n] = hrcp(h[n]);
}
)");
  const auto [program, hints] = load_kernel(source, {.target = Target::Gfx950, .defines = {{"WIDTH", "128"}}});
  CHECK(program.name == "scatter");
  CHECK(program.target == Target::Gfx950);
  CHECK(program.descriptor.lds_bytes == 512);
  CHECK(program.descriptor.max_workgroup_size == 128);
  CHECK(program.arguments[2].offset == 16);
  CHECK(program.arguments[3].kind == "hidden_block_count_x");
  CHECK(hints.parameters[1].type == "__half*");
  CHECK(program.source_of(find(program, "s_barrier")) == "k.hip:13");
  CHECK(program.source_of(find(program, "_atomic_add")) == "k.hip:8");
  const InlineStack& stack = program.inline_stacks.at(program.instructions[find(program, "_atomic_add")].source.calls);
  CHECK(stack.front().function == "atomicAdd");
  CHECK(stack.back().function == "scatter");
  CHECK(stack.back().line == 14);
  CHECK(program.arguments[0].name == "out");
  CHECK(std::ranges::count(program.instructions, "s_setpc_b64", &Instruction::mnemonic) == 2);
  CHECK_CONTAINS(program.source_files[0].text, "scatter");
  CHECK_CONTAINS(program.assumptions[0], "Compiled at -O3 by");

  check_listing(program);
  CHECK(holds(program, 0x11223344, 0x55667788));
  CHECK(holds(load_assembly(program.listing, "k.s"), 0x11223344, 0x55667788));
}

TEST_CASE("a listing keeps the formats of buffered printf") {
  const ScratchFolder folder;
  const Variable cache("XDG_CACHE_HOME", folder.path());
  const Variable buffered("HIPCC_COMPILE_FLAGS_APPEND", "-mprintf-kind=buffered");
  const auto source = folder.write("k.hip", R"(extern "C" __device__ int printf(const char*, ...);
__global__ void k(int i) { printf("a; \"%d\"\n", i); })");
  const Program again = load_assembly(load_kernel(source).program.listing, "k.s");
  REQUIRE(again.printf_formats.size() == 1);
  CHECK(again.printf_formats[0].ends_with(",a; \"%d\"\n"));
}

TEST_CASE("the cache answers until the source, a header or a define changes") {
  const ScratchFolder folder;
  const Variable cache("XDG_CACHE_HOME", folder.path() / "cache");
  folder.write("value.h", "#define VALUE 0x1111\n");
  const auto source = folder.write("k.hip", "#include \"value.h\"\n__global__ void k(int* p) { *p = VALUE + MORE; }\n");
  const auto stores = [&](const std::string& more, std::string_view value) {
    return find(load_kernel(source, {.defines = {{"MORE", more}}}).program, value) != kNoInstruction;
  };
  CHECK(stores("0", "0x1111"));
  const auto entry = *std::filesystem::directory_iterator(folder.path() / "cache/cdnasim/hip-1");
  const auto written = std::filesystem::last_write_time(entry.path());
  CHECK(stores("0", "0x1111"));
  CHECK(std::filesystem::last_write_time(entry.path()) == written);

  folder.write("value.h", "#define VALUE 0x2222\n");
  CHECK(stores("0", "0x2222"));
  CHECK(stores("1", "0x2223"));
  std::filesystem::resize_file(entry.path(), std::filesystem::file_size(entry.path()) - 100);
  CHECK(stores("0", "0x2222"));

  const Variable unwritable("XDG_CACHE_HOME", source);
  CHECK(stores("0", "0x2222"));
}

TEST_CASE("a compiler's error names the file and the line, and a missing compiler what to install") {
  const ScratchFolder folder;
  const Variable cache("XDG_CACHE_HOME", folder.path());
  const auto source = folder.write("bad.hip", "__global__ void k(int* p) {\n  *p = missing;\n}\n");
  CHECK_CONTAINS(load_error(source), "bad.hip:2:8: error: use of undeclared identifier");
  CHECK_CONTAINS(load_error(folder.write("host.hip", "int main() {}\n")), "no kernel");

  {
    const Variable wrong_rocm("ROCM_PATH", folder.path());
    CHECK_CONTAINS(load_error(source), "which holds no ROCm");
  }
  const Variable no_rocm("ROCM_PATH", "");
  const Variable no_clang("PATH", folder.path());
  CHECK_CONTAINS(load_error(source), "apt install clang-22");
}

TEST_CASE("the user's ROCm is preferred") {
  const ScratchFolder folder;
  const Variable cache("XDG_CACHE_HOME", folder.path());
  const Variable rocm("ROCM_PATH", folder.path() / "rocm");
  folder.write("rocm/include/hip/hip_runtime.h", "");
  const auto compiler = folder.write("rocm/llvm/bin/clang++", "#!/bin/sh\necho \"$@\" >&2\nexit 7\n");
  std::filesystem::permissions(compiler, std::filesystem::perms::owner_all);
  const std::string error = load_error(folder.write("k.hip", "\n"));
  CHECK_CONTAINS(error, "status 7");
  CHECK_CONTAINS(error, "--rocm-path=" + (folder.path() / "rocm").string());
}

TEST_CASE("the user's HIP headers come before the system's, and -I finds others") {
  const ScratchFolder folder;
  const Variable cache("XDG_CACHE_HOME", folder.path());
  const Variable rocm("ROCM_PATH", folder.path() / "rocm");
  folder.write("rocm/include/hip/hip_runtime.h", "#define FROM_ROCM 0x1200\n");
  for (const char* part : {"amdgcn", "share"})
    std::filesystem::create_symlink(helpers_folder() / "hip" / part, folder.path() / "rocm" / part);
  folder.write("mine/own.h", "#define OWN 0x34\n");
  const auto source = folder.write(
      "k.hip", "#include <hip/hip_runtime.h>\n#include <own.h>\n__global__ void k(int* p) { *p = FROM_ROCM + OWN; }\n");
  CHECK_CONTAINS(load_error(source), "with -I");
  CHECK(find(load_kernel(source, {.include_folders = {folder.path() / "mine"}}).program, "0x1234") != kNoInstruction);
  CHECK_CONTAINS(load_error(source, {.include_folders = {"nowhere"}}), "nowhere: -I: no such folder");
}

TEST_CASE("LLVM IR is compiled for its own target, as text or as bitcode") {
  const ScratchFolder folder;
  const Variable cache("XDG_CACHE_HOME", folder.path());
  const auto text = folder.write("k.ll", R"(target triple = "amdgcn-amd-amdhsa"
declare float @__ocml_sqrt_f32(float)
define amdgpu_kernel void @root(ptr addrspace(1) %p, float %x) "target-cpu"="gfx950" {
  %y = call float @__ocml_sqrt_f32(float %x)
  store float %y, ptr addrspace(1) %p
  ret void
}
)");
  const auto bitcode = folder.path() / "k.bc";
  REQUIRE(run_process({"llvm-as-22", text, "-o", bitcode}).status == 0);
  for (const auto& file : {text, bitcode}) {
    const Program program = load_kernel(file).program;
    CHECK(program.name == "root");
    CHECK(program.target == Target::Gfx950);
    CHECK(find(program, "v_sqrt_f32") != kNoInstruction);
    CHECK_CONTAINS(load_error(file, {.target = Target::Gfx942}), "the code is for gfx950");
  }
  CHECK_CONTAINS(load_error(folder.write("bad.ll", "\ndefine oops\n")), "bad.ll:2:");
  CHECK_CONTAINS(load_error(folder.write("host.ll", "target triple = \"x86_64-linux-gnu\"\n")), "is for x86_64");
}

TEST_CASE("a whole program is linked against the given runtime, and holds its kernels") {
  const ScratchFolder folder;
  const Variable cache("XDG_CACHE_HOME", folder.path());
  const auto runtime = folder.path() / "libamdhip64.so";
  const auto calls = folder.write("runtime.c", R"(void __hipRegisterFatBinary() {} void __hipUnregisterFatBinary() {}
void __hipRegisterFunction() {} void __hipPopCallConfiguration() {} void hipLaunchKernel() {}
int hipDeviceSynchronize() { return 40; })");
  REQUIRE(run_process({"clang-22", "-shared", "-Wl,-soname,libamdhip64.so", calls, "-o", runtime}).status == 0);
  const auto source = folder.write("app.hip", R"(#include <hip/hip_runtime.h>
__global__ void inside(int* p) { *p = 1; }
int main() { return hipDeviceSynchronize() + MORE; })");
  const auto program = folder.path() / "app";
  load::build_hip_program(source, {.target = Target::Gfx950, .defines = {{"MORE", "2"}}}, runtime, program);
  CHECK(run_process({program}).status == 42);
  CHECK(load_kernel(program).program.target == Target::Gfx950);
}

}  // namespace cdnasim::testing

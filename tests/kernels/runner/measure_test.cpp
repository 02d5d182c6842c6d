
#include <doctest/doctest.h>

#include "sim/launch/element_type.h"
#include "sim/launch/measurement.h"
#include "sim/launch/npy.h"
#include "sim/support/process.h"
#include "tests/support/error_message.h"
#include "tests/support/scratch_folder.h"

namespace cdnasim {
namespace {

namespace fs = std::filesystem;
using Texts = std::vector<std::string>;

constexpr const char* kArguments = R"(
grid = 2
block = 64
args = [{ buffer = "f32", count = 128, fill = "index" }, { f32 = 2 }, { buffer = "f32", count = 128, fill = 1, save = "y.npy" }])";

/// A folder with a launch of axpy.s and a ROCm whose LLVM is the host's.
class Bench {
 public:
  Bench() {
    fs::create_directories(path("rocm/bin"));
    fs::create_directory_symlink(llvm_.parent_path(), path("rocm/llvm"));
    fs::copy_file("tests/kernels/runner/axpy.s", path("axpy.s"));
    use_code("axpy.s");
  }

  fs::path path(const std::string& name) const { return folder_.path() / name; }
  void write(const std::string& name, const std::string& text) const { folder_.write(name, text); }
  void use_code(const std::string& code) const { write("axpy.toml", "code = '" + code + "'" + kArguments); }
  void install_profiler() const { fs::copy_file("tests/kernels/runner/rocprofv3", path("rocm/bin/rocprofv3")); }

  /// Runs a program in the folder.
  ProcessOutput run(const std::string& program, const Texts& options, const std::string& failing = "") const {
    Texts command{"env",
                  "-C",
                  folder_.path(),
                  "ROCM_PATH=" + path("rocm").string(),
                  "PATH=/usr/bin:/bin",
                  "HIPCC_COMPILE_FLAGS_APPEND=-nogpuinc -nogpulib",
                  "STAND_IN_FAILS=" + failing,
                  program};
    command.insert(command.end(), options.begin(), options.end());
    return run_process(command);
  }

  void llvm(const std::string& tool, const Texts& options) const { REQUIRE(run(llvm_ / tool, options).err == ""); }

  /// Runs cdnasim-measure on a simulated GPU.
  ProcessOutput on_stand_in(Texts options, const std::string& failing = "") const {
    options.insert(options.begin(), {"profile", "--set", "hbm.gib=1", "--", MEASURE, "--warmup=1", "--repeats=2"});
    return run(CDNASIM, options, failing);
  }

  ProcessOutput measure(Texts options = {}, const std::string& failing = "") const {
    options.insert(options.end(), {"axpy.toml", "--output", "m.json"});
    return on_stand_in(options, failing);
  }

  Measurement measurement() const { return read_measurement(path("m.json")); }

  /// Every file that a measurement writes, with its contents.
  std::map<fs::path, std::string> files() const {
    std::map<fs::path, std::string> contents;
    for (const auto& entry : fs::recursive_directory_iterator(folder_.path())) {
      contents[entry.path()] = entry.is_regular_file() ? read_file(entry.path(), kMiB) : "";
    }
    return contents;
  }

 private:
  testing::ScratchFolder folder_;
  fs::path llvm_ = fs::canonical(find_program("clang-22").value()).parent_path();
};

void check_axpy_ran_once(const fs::path& array) {
  const std::string y = read_npy(array, ElementType::F32);
  REQUIRE(y.size() == 512);
  for (const int i : {0, 1, 127})
    CHECK(decode_element(ElementType::F32, element_at(ElementType::F32, y, i)) == 1 + 2 * i);
}

TEST_CASE("on the real HIP runtime with no GPU, the runner says that there is no device") {
  const Bench bench;
  const ProcessOutput output = bench.run("HIP_VISIBLE_DEVICES=-1", {MEASURE, "axpy.toml", "--output", "m.json"});
  CHECK(output.status == 2);
  CHECK_CONTAINS(output.err, "no GPU device was found");
  CHECK_FALSE(fs::exists(bench.path("m.json")));
}

TEST_CASE("every timed launch is recorded, and each starts from the buffers' first contents") {
  const Bench bench;
  const ProcessOutput output = bench.measure({"--warmup", "2", "--repeats", "3"});
  REQUIRE(output.err == "");
  CHECK_CONTAINS(output.out, "axpy on AMD Instinct MI300X (cdnasim stand-in) (gfx942): median ");
  CHECK_CONTAINS(output.out, "5 launches of 1 kernel");
  const Measurement measurement = bench.measurement();
  CHECK(measurement.platform == Platform::StandIn);
  CHECK(measurement.samples_us.size() == 3);
  CHECK(measurement.device.cus == 304);
  CHECK(measurement.argument_offsets == std::vector<std::uint32_t>{0, 8, 16});
  CHECK(measurement.code_hash == hash_of_code(bench.path("axpy.s")));
  CHECK(measurement.launch.arguments.at(1) == "f32=2");
  CHECK(read_file(measurement.code_object(), kMiB).starts_with("\177ELF"));
  check_axpy_ran_once(bench.path("y.npy"));
  check_axpy_ran_once(measurement.output(2));
}

TEST_CASE("validate simulates the code object that was run, and does not show the stand-in as hardware") {
  const Bench bench;
  fs::rename(bench.path("axpy.s"), bench.path("included.s"));
  bench.write("axpy.s", ".include \"included.s\"\n");
  REQUIRE(bench.measure().status == 0);
  fs::remove(bench.path("included.s"));
  const ProcessOutput output = bench.run(CDNASIM, {"validate", "axpy.toml", "--against", "m.json"});
  CHECK(output.status == 0);
  CHECK_CONTAINS(output.out, "(not hardware)");
  CHECK_CONTAINS(output.out, "y.npy: 128 elements equal bit for bit");
  CHECK(output.out.find("time_us") == std::string::npos);
}

TEST_CASE("pointers into a buffer and to one that is no argument reach the GPU") {
  const Bench bench;
  bench.write("axpy.toml", R"(code = "axpy.s"
grid = 2
block = 64
args = [{ pointer = "x", plus = 4 }, { f32 = 2 }, { buffer = "f32", count = 129, fill = -1, plus = 4, save = "y.npy" }]
buffers.x = { buffer = "f32", count = 129, fill = "index" })");
  REQUIRE(bench.measure().err == "");
  const std::string y = read_npy(bench.path("y.npy"), ElementType::F32);
  for (const int i : {0, 1, 128})
    CHECK(decode_element(ElementType::F32, element_at(ElementType::F32, y, i)) == 2 * i - 1);
  CHECK_CONTAINS(bench.run(CDNASIM, {"validate", "axpy.toml", "--against", "m.json"}).out,
                 "129 elements equal bit for bit");
}

TEST_CASE("--outputs keeps the buffers that changed, and no others") {
  const Bench bench;
  std::string launch = read_text(bench.path("axpy.toml"), kMiB);
  bench.write("axpy.toml", launch.erase(launch.find(", save")) + "}]");
  REQUIRE(bench.measure().status == 0);
  CHECK(bench.measurement().outputs.empty());
  REQUIRE(bench.measure({"--outputs", "--warmup=0", "--repeats=1"}).status == 0);
  CHECK(bench.measurement().outputs == std::vector{2});
}

TEST_CASE("HIP is compiled with the launch's defines, and its hidden arguments are left to the runtime") {
  const Bench bench;
  bench.write("k.hip", R"(extern "C" __attribute__((global)) void axpy(const float* x, SCALE a, float* y) {
  y[__builtin_amdgcn_workgroup_size_x()] += a * x[0];
})");
  bench.write("axpy.toml", std::string("code = 'k.hip'\ndefines = { SCALE = 'const float' }") + kArguments);
  REQUIRE(bench.measure().err == "");
  CHECK(bench.measurement().argument_bytes > 24);
  CHECK_CONTAINS(bench.measurement().compiler, "clang version");
  bench.use_code("k.hip");
  CHECK_CONTAINS(bench.measure().err, "k.hip:1:62: error: unknown type name 'SCALE'");
}

TEST_CASE("objects, code objects, bundles and libraries all load") {
  const Bench bench;
  bench.llvm("clang", {"--target=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-c", "axpy.s", "-o", "k.o"});
  bench.llvm("ld.lld", {"-shared", "k.o", "-o", "k.hsaco"});
  bench.write("empty.c", "");
  for (const std::string target : {"gfx90a", "gfx942"}) {
    bench.llvm("clang-offload-bundler",
               {"--type=o", "--compress", "--targets=host-x86_64-unknown-linux-gnu-,hipv4-amdgcn-amd-amdhsa--" + target,
                "--input=empty.c", "--input=k.hsaco", "--output=" + target + ".co"});
  }
  std::string bundles = read_file(bench.path("gfx90a.co"), kMiB);
  bundles.resize(4096);
  bench.write("bundles", bundles + read_file(bench.path("gfx942.co"), kMiB));
  bench.llvm("clang", {"-c", "empty.c", "-o", "host.o"});
  bench.llvm("llvm-objcopy", {"--add-section=.hip_fatbin=bundles", "host.o"});
  for (const char* code : {"k.o", "k.hsaco", "gfx942.co", "host.o"}) {
    CAPTURE(code);
    bench.use_code(code);
    REQUIRE(bench.measure().err == "");
    check_axpy_ran_once(bench.measurement().output(2));
  }
  bench.llvm("clang", {"--target=amdgcn-amd-amdhsa", "-mcpu=gfx950", "-c", "axpy.s", "-o", "k.o"});
  bench.use_code("k.o");
  CHECK_CONTAINS(bench.measure().err, "axpy.toml:1: the code was not built for gfx942");
}

TEST_CASE("whichever step fails on the GPU, the run says so and leaves the earlier measurement intact") {
  const Bench bench;
  bench.llvm("clang", {"--target=amdgcn-amd-amdhsa", "-mcpu=gfx942", "axpy.s", "-o", "k.hsaco"});
  bench.use_code("k.hsaco");
  REQUIRE(bench.measure().status == 0);
  const auto before = bench.files();
  const std::string launch = read_text(bench.path("axpy.toml"), kMiB);
  const std::tuple<std::string, std::string, int, const char*> failures[] = {
      {"count = 128, fill = 1", "count = 1000000000", 2, "hipErrorOutOfMemory"},
      {"grid = 2", "grid = 2\ndynamic_lds = 100000", 2, "hipErrorInvalidValue"},
      {"grid = 2", "grid = 100000", 3, "outside every buffer"}};
  for (const auto& [old_text, new_text, status, message] : failures) {
    bench.write("axpy.toml", std::string(launch).replace(launch.find(old_text), old_text.size(), new_text));
    const ProcessOutput output = bench.measure();
    CHECK(output.status == status);
    CHECK_CONTAINS(output.err, message);
    bench.write("axpy.toml", launch);
    CHECK(bench.files() == before);
  }
  CHECK_CONTAINS(bench.measure({"--counters"}).err, "rocprofv3 is needed for counters");
  CHECK(bench.files() == before);

  const fs::path earlier = bench.measurement().data_folder;
  REQUIRE(bench.measure().status == 0);
  CHECK(fs::exists(bench.measurement().code_object()));
  CHECK_FALSE(fs::exists(earlier));
}

TEST_CASE("the runner runs itself under the profiler, once for each pass and once for a trace") {
  const Bench bench;
  bench.install_profiler();
  REQUIRE(bench.measure({"--counters", "--thread-trace"}).err == "");
  const Measurement measurement = bench.measurement();
  CHECK(read_text(measurement.counters_folder() / "pass2/pass_1/run_counter_collection.csv", kMiB) ==
        "SQ_LDS_BANK_CONFLICT SQ_LDS_IDX_ACTIVE SQ_VALU_MFMA_BUSY_CYCLES\n");
  CHECK(fs::exists(measurement.trace_folder() / "code.json"));

  const auto before = bench.files();
  CHECK_CONTAINS(bench.measure({"--counter", "SQ_WAVES"}, "counters").err, "collected nothing for SQ_WAVES");
  CHECK(bench.files() == before);

  const ProcessOutput untraced = bench.measure({"--counter", "SQ_WAVES", "--thread-trace"}, "trace");
  CHECK(untraced.status == 0);
  CHECK_CONTAINS(untraced.err, "warning: The thread trace was empty");
  CHECK_FALSE(bench.measurement().thread_trace);
  CHECK(bench.measurement().samples_us.size() == 2);
  CHECK(fs::exists(bench.measurement().counters_folder()));
  CHECK_CONTAINS(bench.run(CDNASIM, {"validate", "axpy.toml", "--against", "m.json"}).out, "thread trace was empty");
}

TEST_CASE("the runner takes the entry that the simulator takes, from generic code and from the new offload driver") {
  const Bench bench;
  bench.write("k.hip", R"(struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void*, dim3, dim3, void**, unsigned long, void*);
__attribute__((global)) void axpy(const _Float16* x, float a, float* y) { y[0] = a * x[0]; })");
  const auto measured_flags = [&](Texts options) {
    options.insert(options.end(), {"-x", "hip", "-nogpuinc", "-nogpulib", "-O2", "-c", "k.hip", "-o", "k.o"});
    bench.llvm("clang", options);
    bench.write("axpy.toml", std::string("code = 'k.o'\nkernel = 'axpy'") + kArguments);
    const ProcessOutput output = bench.measure();
    if (output.status != 0) return output.err;
    CHECK(output.out.starts_with("axpy on "));
    return bench.run("llvm-readelf-22", {"--file-header", bench.measurement().code_object()}).out;
  };
  CHECK_CONTAINS(measured_flags({"--offload-new-driver", "--offload-arch=gfx9-4-generic,gfx942:xnack+,gfx942:xnack-"}),
                 "gfx942, xnack-");
  CHECK_CONTAINS(measured_flags({"--offload-arch=gfx90a,gfx9-4-generic", "--cuda-device-only"}), "gfx9-4-generic");
  CHECK_CONTAINS(measured_flags({"--offload-arch=gfx942:xnack+"}), "this GPU runs as gfx942:sramecc+:xnack-");
}

TEST_CASE("a ROCm from pip is found beside rocm-sdk, and a ROCM_PATH without ROCm is refused") {
  const Bench bench;
  const auto with = [&](const std::string& variable) {
    return bench.run("env", {"-u", "ROCM_PATH", variable, MEASURE, "axpy.toml"}).err;
  };
  // The message names the file that was tried, since it is no library.
  const std::string wheel = "venv/lib/python3.12/site-packages/_rocm_sdk_core";
  bench.write(wheel + "/lib/libamdhip64.so.7", "");
  bench.write("venv/bin/rocm-sdk", "");
  fs::permissions(bench.path("venv/bin/rocm-sdk"), fs::perms::owner_all);
  CHECK_CONTAINS(with("PATH=" + bench.path("venv/bin").string()), wheel + "/lib/libamdhip64.so.7");
  CHECK_CONTAINS(with("ROCM_PATH=" + bench.path(wheel).string()), wheel + "/lib/libamdhip64.so.7");
  CHECK_CONTAINS(with("ROCM_PATH=" + bench.path("venv").string()), "venv, which holds no ROCm");
}

TEST_CASE("a folder is measured launch by launch, past one that cannot run") {
  const Bench bench;
  bench.write("absent.toml", std::string("code = 'absent.s'") + kArguments);
  const ProcessOutput output = bench.on_stand_in({".", "--output", "results"});
  CHECK(output.status == 2);
  CHECK_CONTAINS(output.err, "absent.toml:1: no such file");
  CHECK(read_measurement(bench.path("results/axpy.json")).kernel == "axpy");
}

TEST_CASE("bad usage and launches that no GPU can run are refused") {
  const Bench bench;
  CHECK_CONTAINS(bench.measure({"--repeats", "0"}).err, "--repeats takes a whole number from 1");
  CHECK_CONTAINS(bench.measure({"--device", "1"}).err, "there is no device 1");
  CHECK_CONTAINS(bench.measure({"--counter", "SQ_WAVES\npmc: X"}).err, "not the name of a counter");
  CHECK(bench.measure({"--unknown"}).status == 2);
  bench.write("axpy.toml", "code = 'axpy.s'\ngrid = 1");
  CHECK_CONTAINS(bench.measure().err, "must give its 'block'");
  bench.write("axpy.toml", "code = 'axpy.s'\ngrid = 1\nblock = 64\nargs = [{ i32 = 1 }]");
  CHECK_CONTAINS(bench.measure().err, "axpy.toml:4: argument 1 is i32, but the kernel declares 'x', a pointer");
}

}  // namespace
}  // namespace cdnasim

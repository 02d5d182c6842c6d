// What the program says, and the status that it ends with, when the input or the kernel is at fault.
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "tests/end_to_end/harness.h"
#include "tests/support/error_message.h"
#include "tests/support/scratch_folder.h"

namespace cdnasim::testing {
namespace {

constexpr int kBadInput = 2;
constexpr int kKernelFault = 3;

void check_fails(const Arguments& arguments, int status, const std::vector<std::string>& mentions) {
  const ProcessOutput output = cdnasim_output(arguments);
  INFO(output.err);
  CHECK(output.status == status);
  CHECK(output.out.empty());
  for (const std::string& mention : mentions) CHECK_CONTAINS(output.err, mention);
}

/// A gfx942 kernel whose one argument, a buffer, is in s[2:3], and whose `body` starts on line 5.
std::string kernel_with(const std::string& body) {
  return R"(.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
k:
  s_load_dwordx2 s[2:3], s[0:1], 0
  s_waitcnt lgkmcnt(0)
)" + body +
         R"(
  s_endpgm
.rodata
.p2align 6
.amdhsa_kernel k
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_kernarg_size 8
  .amdhsa_next_free_vgpr 8
  .amdhsa_next_free_sgpr 8
  .amdhsa_accum_offset 8
.end_amdhsa_kernel
)";
}

struct Files : ScratchFolder {
  Arguments run_kernel(const std::string& body) const {
    return {"run", write("k.s", kernel_with(body)), "--arg", "buffer=f32,count=64"};
  }

  /// `rest` starts on line 3.
  Arguments run_launch(const std::filesystem::path& code, const std::string& rest) const {
    return {"run", write("launch.toml", fmt::format("format = 1\ncode = '{}'\n{}\n", absolute(code).string(), rest))};
  }
};

TEST_CASE_FIXTURE(Files, "syntax and compiler errors name their line") {
  check_fails(run_kernel("v_add_f32 v1, v2,"), kBadInput, {"k.s:5"});
  check_fails({"run", write("bad.hip", "\n__attribute__((global)) void k() { undeclared(); }\n")}, kBadInput,
              {"bad.hip:2", "undeclared"});
  check_fails(run_launch("k.s", "grid = [1, "), kBadInput, {"launch.toml:"});
  check_fails(run_launch("k.s", "gird = [1]"), kBadInput, {"launch.toml:3", "did you mean 'grid'"});
}

TEST_CASE_FIXTURE(Files, "a launch file's missing code or unknown GPU is reported at its line") {
  check_fails(run_launch("absent.hip", ""), kBadInput, {"launch.toml:2", "absent.hip"});
  check_fails(run_launch("kernels/copy.hip", "gpu = 'mi305x'"), kBadInput, {"launch.toml:3", "mi305x"});
  check_fails({"run", "absent.toml"}, kBadInput, {"absent.toml"});
}

TEST_CASE_FIXTURE(Files, "an empty or truncated code object, or one for the other target, is refused") {
  check_fails({"run", write("empty.hsaco", "")}, kBadInput, {"empty.hsaco", "empty"});

  const std::string object = path() / "k.o";
  REQUIRE(run_process({"clang-22", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx942", "-nogpulib", "-c",
                       write("k.s", kernel_with("")), "-o", object})
              .status == 0);
  const std::string bytes = read_file(object, kMiB);
  CHECK(cdnasim_output({"run", object, "--arg", "buffer=f32,count=1"}).status == 0);
  for (const std::size_t size : {std::size_t{20}, bytes.size() / 2, bytes.size() - 8}) {
    check_fails({"run", write("cut.hsaco", bytes.substr(0, size))}, kBadInput, {"cut.hsaco"});
  }
  check_fails({"run", object, "--gpu", "mi355x"}, kBadInput, {"k.o", "gfx942", "gfx950"});
  check_fails({"run", path() / "k.s", "--gpu", "mi355x"}, kBadInput, {"k.s", "gfx942", "gfx950"});
}

TEST_CASE_FIXTURE(Files, "arguments that do not match the kernel are reported at their line") {
  check_fails(run_launch("kernels/copy.hip", "args = [{ buffer = 'f32', count = 64 }]"), kBadInput, {"launch.toml:3"});
  check_fails(run_launch("kernels/copy.hip", "args = [\n{ buffer = 'f32', count = 64 },\n{ i32 = 1 },\n{ u32 = 1 }]"),
              kBadInput, {"launch.toml:5"});
}

TEST_CASE_FIXTURE(Files, "a launch that does not fit a CU says what must shrink") {
  const auto code = write("k.s", kernel_with(""));
  check_fails(run_launch(code, "dynamic_lds = 70000"), kBadInput, {"launch.toml:3", "65536"});
  check_fails(run_launch(code, "block = [64, 32, 1]"), kBadInput, {"launch.toml:3", "1024"});
  check_fails({"run", write("wide.s", "v_mov_b32 v255, 0\n"), "--block", "1024"}, kBadInput, {"wide.s", "128 VGPRs"});
}

TEST_CASE_FIXTURE(Files, "an address outside every buffer is a fault, but a read just past one is a warning") {
  check_fails(run_kernel("v_mov_b32 v1, 0x40000000\nglobal_load_dword v2, v1, s[2:3]"), kKernelFault, {"k.s:6"});
  check_fails(run_kernel("v_mov_b32 v1, 256\nglobal_store_dword v1, v0, s[2:3]"), kKernelFault, {"k.s:6"});
  const auto findings = cdnasim_json(run_kernel("v_mov_b32 v1, 256\nglobal_load_dword v2, v1, s[2:3]"))["findings"];
  CHECK(findings.at(0)["severity"] == "warning");
  CHECK(findings.at(0)["lines"][0] == 6);
}

TEST_CASE_FIXTURE(Files, "a kernel that cannot finish ends with status 3 at its line") {
  check_fails(
      run_kernel("poll: s_load_dword s4, s[2:3], 0 glc\ns_waitcnt lgkmcnt(0)\ns_cmp_eq_u32 s4, 0\ns_cbranch_scc1 poll"),
      kKernelFault, {"k.s:", "deadlock"});
  Arguments endless =
      run_kernel("s_mov_b32 s4, 0\nagain: s_add_u32 s4, s4, 2\ns_cmp_eq_u32 s4, 1\ns_cbranch_scc0 again");
  endless.insert(endless.end(), {"--max-instructions", "10000"});
  check_fails(endless, kKernelFault, {"k.s:", "--max-instructions"});
  check_fails(run_kernel("s_rfe_b64 s[0:1]"), kKernelFault, {"k.s:5", "s_rfe_b64"});
}

TEST_CASE_FIXTURE(Files, "a polling loop that counts its tries is a deadlock with values too") {
  Arguments polling = run_kernel(
      "poll: s_load_dword s4, s[2:3], 0 glc\ns_add_u32 s6, s6, 1\ns_waitcnt lgkmcnt(0)\ns_cmp_eq_u32 s4, "
      "0\ns_cbranch_scc1 poll");
  polling.insert(polling.end(), {"--values", "--max-instructions", "1000000"});
  check_fails(polling, kKernelFault, {"k.s:", "deadlock"});
}

TEST_CASE_FIXTURE(Files, "a fault in assembly with line information names both lines") {
  check_fails(run_kernel(".file 1 \"/src/kernels.py\"\n.loc 1 18 0\ns_rfe_b64 s[0:1]"), kKernelFault,
              {"kernels.py:18 (k.s:7)"});
}

TEST_CASE_FIXTURE(Files, "a register beyond the descriptor's allocation is a warning") {
  const auto warns = [&](const std::string& body) {
    return cdnasim_json(run_kernel(body))["findings"].dump().find("register-beyond-allocation") != std::string::npos;
  };
  CHECK(!warns("v_mov_b32 v7, 1"));
  CHECK(warns("v_mov_b32 v8, 1"));
  CHECK(warns("v_accvgpr_write_b32 a0, 1"));
}

TEST_CASE_FIXTURE(Files, "bad usage ends with status 2") {
  const std::string code = write("nop.s", "s_nop 0\n");
  check_fails({}, kBadInput, {"a command is needed"});
  check_fails({"run"}, kBadInput, {"INPUT"});
  check_fails({"run", code, "--grid", "0"}, kBadInput, {"--grid"});
  check_fails({"run", code, "--block", "1,2,3,4"}, kBadInput, {"--block"});
  check_fails({"run", code, "--set", "lds.sise=1"}, kBadInput, {"did you mean 'lds.size'"});
  check_fails({"run", code, "--what-if", "faster"}, kBadInput, {"no-lds-conflicts"});
  check_fails({"run", code, "--trace", path() / "t", "--record", "8,0"}, kBadInput, {"7,37"});
  check_fails({"banks", "--op", "ds_read_b32"}, kBadInput, {"--address"});
  check_fails({"banks", "--op", "v_add_f32", "--address", "0"}, kBadInput, {"not an LDS opcode"});
  check_fails({"layout", "--access", "ds_read_b32"}, kBadInput, {"OPCODE:EXPR"});
  check_fails({"layout"}, kBadInput, {"either INPUT or --access"});
}

}  // namespace
}  // namespace cdnasim::testing

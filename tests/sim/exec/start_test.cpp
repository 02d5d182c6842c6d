// Expected values follow LLVM's AMDGPU user guide ("Initial Kernel Execution State") and the HSA dispatch packet.
#include "sim/load/load.h"
#include "tests/sim/exec/rig.h"

namespace cdnasim::testing {
namespace {

Program kernel_with(const std::string& code, const KernelDescriptor& descriptor) {
  Program program = load_assembly(code + "\ns_endpgm\n", "k.s");
  program.descriptor = descriptor;
  program.descriptor.present = true;
  return program;
}

Outcome run_snippet(const std::string& code, const Launch& launch = {}) {
  return run(load_assembly(code, "loop.s"), launch, {});
}

TEST_CASE("user SGPRs, preloaded arguments and workgroup ids come in the ABI's order") {
  const Program program = kernel_with("s_load_dwordx8 s[16:23], s[0:1], 0\ns_load_dword s24, s[2:3], 0",
                                      {.dispatch_ptr = true,
                                       .kernarg_ptr = true,
                                       .preload_dwords = 2,
                                       .preload_offset_dwords = 1,
                                       .user_sgprs = 6,
                                       .workgroup_id = {true, false, true},
                                       .workgroup_info = true});
  const Launch launch{
      .grid = {3, 4, 5},
      .block = {64, 2, 1},
      .dynamic_lds = 100,
      .arguments = {parse_argument("u32=11", 0), parse_argument("u32=22", 1), parse_argument("u32=33", 2)}};
  const Outcome outcome = run(program, launch, {.values = true});
  CHECK(Words{outcome.s(24), outcome.s(4), outcome.s(5), outcome.s(6), outcome.s(7)} == Words{11, 22, 33, 2, 4});
  CHECK(outcome.s(8) == 0x80000002);
  CHECK(Words{outcome.s(17), outcome.s(19), outcome.s(20), outcome.s(21), outcome.s(23)} ==
        Words{64 | 2 << 16, 192, 8, 5, 100});
}

TEST_CASE("thread ids are packed in v0, and the last wave may be partial") {
  const Outcome outcome = run(kernel_with("s_nop 0", {.workitem_id_dimensions = 3}), {.block = {5, 3, 5}}, {});
  CHECK(outcome.v(0, 10, 1) == (4 | 2 << 10 | 4 << 20));
  CHECK(outcome.state(0).exec() == kAllLanes);
  CHECK(outcome.state(1).exec() == 0x7ff);
}

TEST_CASE("hidden arguments describe the grid") {
  Program program =
      kernel_with("s_load_dwordx4 s[4:7], s[0:1], 0", {.kernarg_bytes = 16, .kernarg_ptr = true, .user_sgprs = 2});
  program.has_metadata = true;
  program.arguments = {{"", "hidden_block_count_y", 0, 4},
                       {"", "hidden_group_size_x", 4, 2},
                       {"", "hidden_remainder_x", 6, 2},
                       {"", "hidden_grid_dims", 8, 2}};
  const Outcome outcome = run(program, {.grid = {1, 7, 1}, .block = {96, 1, 1}}, {.values = true});
  CHECK(Words{outcome.s(4), outcome.s(5), outcome.s(6)} == Words{7, 96, 2});
}

TEST_CASE("a wave knows where it runs") {
  const Program program = kernel_with("s_nop 0", {});
  const auto executor = make_executor(program, {}, {.xcds = 8});
  const auto workgroup =
      executor->start(0, {.xcd = 5, .shader_engine = 2, .cu = 14, .waves = {{.simd = 3, .slot = 6}}});
  CHECK(executor->state(workgroup->wave(0)).xcd == 5);
  CHECK(executor->state(workgroup->wave(0)).hardware_id == (6 | 3 << 4 | 3 << 8 | 2 << 13));
}

TEST_CASE("a launch that does not suit the kernel is refused") {
  const auto refusal = [](const KernelDescriptor& descriptor, const Launch& launch) {
    return error_message([&] { run(kernel_with("s_nop 0", descriptor), launch, {}); });
  };
  CHECK_CONTAINS(
      refusal({.max_workgroup_size = 256}, {.file = "k.toml", .block = {512, 1, 1}, .key_lines = {{"block", 4}}}),
      "k.toml:4: ");
  CHECK_CONTAINS(refusal({.required_workgroup_size = {128, 1, 1}}, {}), "needs a block of [128, 1, 1]");
  CHECK_CONTAINS(refusal({.scratch_bytes = 1 << 30}, {}), "scratch memory");
  CHECK_CONTAINS(refusal({}, {.trips = 2}), "for a snippet");
  CHECK_CONTAINS(refusal({}, {.arguments = std::vector(201, parse_argument("buffer=u8,count=1", 0))}),
                 "at most 200 buffers");
}

TEST_CASE("a snippet's addresses are known only if their registers are") {
  const Outcome outcome = run_snippet(
      R"(
    v_add_u32 v2, s4, v1
    ds_read_b32 v3, v2
    ds_read_b32 v4, v3
    ds_read_b32 v4, v9
    v_lshlrev_b32 v9, 3, v0
    ds_read_b32 v4, v9
    global_load_dword v5, v1, s[6:7]
    global_load_dword v5, v1, s[8:9])",
      {.block = {128, 1, 1}, .registers = {{"v1", "lane * 16"}, {"s4", "wave * 2048"}, {"s[6:7]", "1 << 40"}}});
  const std::vector<Step> reads = outcome.steps_of("ds_read_b32");
  CHECK(reads[4].lds[2] == 2048 + 32);
  CHECK(reads[5].addresses_unknown);
  CHECK(reads[6].addresses_unknown);
  CHECK(reads[7].lds[1] == 65 * 8);
  CHECK(outcome.steps_of("global_load_dword")[0].lines[0] == std::uint64_t{1} << 40);
  CHECK(outcome.steps_of("global_load_dword")[1].addresses_unknown);
}

TEST_CASE("a snippet's v0 is unknown if it is an address, and otherwise the thread's number by a stated assumption") {
  const Outcome direct = run_snippet("v_add_u32 v1, 64, v0\nds_read_b32 v2, v1\nds_read_b128 v[4:7], v0");
  CHECK(direct.steps_of("ds_read_b32")[0].addresses_unknown);
  CHECK(direct.steps_of("ds_read_b128")[0].addresses_unknown);
  CHECK(direct.assumptions().empty());

  const std::string derived = "v_lshlrev_b32 v0, 2, v0\nds_read_b32 v2, v0";
  CHECK(run_snippet(derived).steps.back().lds.at(3) == 12);
  CHECK_CONTAINS(run_snippet(derived).assumptions(), "v0 is taken to be the thread's number");
  CHECK(run_snippet(derived, {.registers = {{"v0", "lane"}}}).assumptions().empty());
  CHECK(run_snippet("v_add_f32 v1, v0, v0").assumptions().empty());
}

TEST_CASE("a snippet's load into LDS says where it writes, even from an unknown address") {
  const Step load = run_snippet("s_mov_b32 m0, 512\nbuffer_load_dword v1, s[8:11], 0 offen offset:8 lds").steps.back();
  CHECK(load.addresses_unknown);
  CHECK(load.lds.at(3) == 532);
}

TEST_CASE("trips repeat a snippet's loop, or its whole text") {
  const std::string body = "ds_read_b32 v2, v0\nv_add_u32 v0, 4, v0\n";
  const std::string loop = "top:\n" + body + "s_cmp_lt_u32 s8, s9\ns_cbranch_scc1 top\n";
  for (const std::string& code :
       {body, body + "s_endpgm", loop, "top:\ns_cbranch_scc0 out\n" + body + "s_branch top\nout:\ns_endpgm"}) {
    CAPTURE(code);
    const Outcome counted = run_snippet(code, {.registers = {{"v0", "lane * 4"}}, .trips = 5});
    CHECK(counted.steps_of("ds_read_b32").size() == 5);
    CHECK(counted.steps_of("ds_read_b32").back().lds[0] == 16);
    CHECK(counted.assumptions().empty());
    CHECK(run_snippet(code).steps_of("ds_read_b32").size() == 1);
  }
  CHECK_CONTAINS(run_snippet(loop).assumptions(), "not taken (loop.s:5)");
  CHECK(
      run_snippet("s_mov_b32 s8, 3\ntop:\ns_add_i32 s8, s8, -1\ns_cmp_lg_u32 s8, 0\ns_cbranch_scc1 top").steps.size() ==
      10);
}

TEST_CASE("a snippet keeps its lanes where a mask is unknown, and says so") {
  const Outcome outcome =
      run_snippet("s_and_saveexec_b64 s[0:1], vcc\nds_read_b32 v2, v0", {.registers = {{"v0", "lane * 4"}}});
  CHECK(outcome.steps.back().lds.size() == 64);
  CHECK_CONTAINS(outcome.assumptions(), "EXEC keeps its value");
}

TEST_CASE("a snippet's unsupported instruction is a fault even if its operands are unknown") {
  CHECK_CONTAINS(error_message<KernelFault>([] { run_snippet("s_rfe_b64 s[4:5]"); }), "loop.s:1: unsupported");
}

TEST_CASE("a snippet's registers are checked") {
  const auto refusal = [](const std::string& name, const std::string& formula) {
    return error_message([&] { run_snippet("s_nop 0", {.registers = {{name, formula}}}); });
  };
  CHECK_CONTAINS(refusal("q1", "0"), "register 'q1'");
  CHECK_CONTAINS(refusal("v999", "0"), "register 'v999'");
  CHECK_CONTAINS(refusal("s1", "lane"), "cannot depend on the lane");
  CHECK_CONTAINS(refusal("v1", "1 / lane"), "register 'v1'");
}

}  // namespace
}  // namespace cdnasim::testing

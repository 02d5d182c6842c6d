#include "tests/sim/exec/rig.h"

namespace cdnasim::testing {
namespace {

TEST_CASE("loops, calls and returns, in both modes") {
  for (const bool values : {false, true}) {
    const Outcome outcome = run(Kernel{.code = R"(
      s_mov_b32 s8, 0
    again:
      s_call_b64 s[30:31], add_one
      s_getpc_b64 s[10:11]
    base:
      s_add_u32 s10, s10, add_one - base
      s_addc_u32 s11, s11, 0
      s_swappc_b64 s[30:31], s[10:11]
      s_cmp_lt_u32 s8, 10
      s_cbranch_scc1 again
      s_endpgm
    add_one:
      s_add_u32 s8, s8, 1
      s_setpc_b64 s[30:31])",
                                       .values = values});
    CHECK(outcome.steps_of("s_setpc_b64").size() == 10);
    CHECK(outcome.needed_stores.empty());
  }
}

TEST_CASE("a long branch that tests the sign of its distance is foreseen") {
  const Outcome outcome = run(Kernel{.code = R"(
      s_getpc_b64 s[10:11]
    base:
      s_mov_b32 s8, far - base
      s_cmp_ge_i32 s8, 0
      s_cbranch_scc1 forwards
      s_endpgm
    forwards:
      s_add_u32 s10, s10, s8
      s_setpc_b64 s[10:11]
      s_nop 0
    far:
      s_sleep 0)",
                                     .values = false});
  CHECK(outcome.steps_of("s_sleep").size() == 1);
  CHECK(outcome.needed_stores.empty());
}

TEST_CASE("a jump that the slice did not foresee makes the run compute everything") {
  const Outcome outcome = run(Kernel{.code = R"(
      v_mul_u32_u24 v2, 8, v0
      s_getpc_b64 s[10:11]
      s_add_u32 s8, s2, 16
      s_add_u32 s10, s10, s8
      s_setpc_b64 s[10:11]
      v_mov_b32 v2, 0
      ds_read_b32 v3, v2)",
                                     .values = false});
  CHECK(outcome.steps_of("ds_read_b32").at(0).lds[3] == 24);
}

TEST_CASE("what cannot go on is a fault with its line") {
  CHECK_CONTAINS(fault_of({.code = "s_nop 0\ns_rfe_b64 s[4:5]", .values = false}),
                 "k.s:2: unsupported instruction s_rfe_b64");
  CHECK_CONTAINS(fault_of({.code = "s_sethalt 0\ns_sethalt 1"}), "k.s:2: the wave halts");
  CHECK_CONTAINS(fault_of({.code = "s_trap 2"}), "k.s:1: the kernel trapped");
  CHECK_CONTAINS(fault_of({.code = "s_setpc_b64 s[4:5]"}), "where there is no instruction");

  const Kernel kernel{"s_nop 0"};
  Program endless = kernel.program();
  endless.instructions.pop_back();
  CHECK_CONTAINS(error_message<KernelFault>([&] { run(endless, kernel.launch(), {}); }), "k.s:1: the code ends here");
}

TEST_CASE("an unsupported instruction is listed, and harmless where it is not reached") {
  const Outcome outcome = run("s_branch over\ns_rfe_b64 s[4:5]\nover:\ns_waitcnt 0\ns_sleep 1");
  CHECK(unsupported_mnemonics(*outcome.program) == std::vector<std::string>{"s_rfe_b64"});
}

TEST_CASE("a fork runs the side with fewer lanes first, and the join the other") {
  for (const int passing : {10, 50}) {
    const Outcome outcome = run(Kernel{.code = "v_cmp_gt_u32 vcc, " + std::to_string(passing) + R"(, v0
      s_mov_b32 s20, 0
      s_mov_b32 s21, 0
      s_cbranch_i_fork vcc, passed
      v_add_u32 v2, 10, s21
      s_branch join
    passed:
      v_add_u32 v2, 20, s21
    join:
      s_add_u32 s21, s21, 1
      s_cbranch_join s20
      s_setkill 1
      s_trap 2)",
                                       .values = false});
    CHECK(outcome.v(2, 0) == (passing < 32 ? 20 : 21));
    CHECK(outcome.v(2, 63) == (passing < 32 ? 11 : 10));
  }
}

TEST_CASE("s_setvskip turns vector instructions off") {
  for (const bool values : {false, true}) {
    const Outcome outcome = run(Kernel{.code = R"(
      v_mov_b32 v2, 8
      s_mov_b32 s8, 4
      s_setvskip s8, 2
      v_mov_b32 v2, 16
      global_store_dword v1, v2, s[6:7]
      s_setvskip 0, 0
      ds_read_b32 v3, v2)",
                                       .values = values});
    CHECK(outcome.steps_of("global_store_dword")[0].lines.empty());
    CHECK(outcome.steps_of("ds_read_b32")[0].lds[0] == 8);
  }
}

TEST_CASE("the clocks count cycles and hundredths of a microsecond") {
  const Kernel kernel{"s_memtime s[8:9]\ns_memrealtime s[10:11]"};
  const Outcome outcome = run(kernel.program(), kernel.launch(), {.values = true, .clock_mhz = 200});
  CHECK(Words{outcome.s(8), outcome.s(10)} == Words{12, 8});
}

TEST_CASE("a wave's hash changes with its timing-relevant state, and only with that") {
  const Kernel kernel{.code = "s_nop 0\nv_add_f32 v2, 1.0, v2\nv_add_u32 v1, 4, v1\nds_write_b32 v1, v2"};
  const Program program = kernel.program();
  const auto executor = make_executor(program, kernel.launch(), {.values = true});
  const auto workgroup = executor->start(0, {});
  std::vector<std::uint64_t> hashes;
  Effects effects;
  for (int step = 0; step < 6; ++step) {
    workgroup->wave(0).step(0, effects);
    hashes.push_back(workgroup->wave(0).state_hash());
  }
  CHECK(hashes[4] == hashes[2]);
  CHECK(hashes[5] != hashes[4]);
}

TEST_CASE("with late landing, a load arrives only at a wait that covers it") {
  const Outcome outcome = run(Kernel{.code = R"(
    ds_write_b32 v1, v0
    global_load_dword v2, v1, s[4:5]
    s_mov_b32 m0, 0
    global_load_lds_dword v1, s[4:5] offset:256
    ds_read_b32 v3, v1
    s_load_dword s8, s[4:5], 20
    ds_read_b32 v4, v1 offset:256
    v_mov_b32 v10, v2
    s_waitcnt vmcnt(1) lgkmcnt(1)
    v_mov_b32 v11, v2
    v_mov_b32 v12, v3
    s_mov_b32 s9, s8
    s_waitcnt lgkmcnt(0)
    s_waitcnt vmcnt(0)
    ds_read_b32 v5, v1 offset:256)",
                                     .landing = LoadLanding::Latest});
  CHECK(Words{outcome.v(10, 7), outcome.v(11, 7), outcome.v(12, 7)} == Words{0, 7, 7});
  CHECK(Words{outcome.s(9), outcome.s(8)} == Words{0, 5});
  CHECK(Words{outcome.v(4, 7), outcome.v(5, 7)} == Words{0, 71});
}

TEST_CASE("with late landing, another wave misses an LDS write that no wait covers") {
  const auto seen = [](const std::string& wait) {
    const std::string code = "ds_write_b32 v1, v0\n" + wait + "\ns_barrier\nv_xor_b32 v1, 256, v1\nds_read_b32 v2, v1";
    return run(Kernel{.code = code, .threads = 128, .landing = LoadLanding::Latest}).v(2, 0);
  };
  CHECK(seen("s_waitcnt lgkmcnt(0)") == 64);
  CHECK(seen("s_waitcnt lgkmcnt(1)") == 0);
}

}  // namespace
}  // namespace cdnasim::testing

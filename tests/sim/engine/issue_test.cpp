// Expected cycles are those measured in public rocprofv3 thread traces of MI325X and MI350X; see docs/model/timing.md.
#include <doctest/doctest.h>

#include "tests/sim/engine/script.h"

namespace cdnasim::testing {
namespace {

const std::string kAdd = "v_add_f32_e32 v0, v1, v2";
const std::string kMax = "v_max_f32_e32 v0, v1, v2";
const std::string kSalu = "s_add_u32 s0, s1, s2";

TEST_CASE("a wave issues once in four cycles") { CHECK(issues("mi300x", {kAdd, kSalu, kAdd}) == Cycles{0, 4, 8}); }

TEST_CASE("a transcendental takes 16 cycles on gfx942 and 8 on gfx950") {
  CHECK(issues("mi300x", {"v_exp_f32_e32 v0, v1", kAdd}) == Cycles{0, 16});
  CHECK(issues("mi355x", {"v_exp_f32_e32 v0, v1", kAdd}) == Cycles{0, 8});
  CHECK(issues("mi355x", {"v_rcp_f64_e32 v[0:1], v[2:3]", kAdd}) == Cycles{0, 16});
}

TEST_CASE("a lane swap takes 8 cycles") {
  CHECK(issues("mi355x", {"v_permlane32_swap_b32_e32 v0, v1", kAdd}) == Cycles{0, 8});
}

TEST_CASE("LDS and memory instructions come 12 cycles after a vector instruction") {
  CHECK(issues("mi300x", {kAdd, "ds_read_b32 v5, v6"}) == Cycles{0, 12});
  CHECK(issues("mi355x", {kAdd, "global_load_dword v5, v[6:7], off"}) == Cycles{0, 12});
}

TEST_CASE("a scalar instruction comes 20 cycles after a vector one that writes a scalar register") {
  CHECK(issues("mi300x", {"v_cmp_eq_u32_e32 vcc, v0, v1", kSalu}) == Cycles{0, 20});
  CHECK(issues("mi300x", {"v_add_co_u32_e32 v0, vcc, v0, v1", kSalu}) == Cycles{0, 20});
}

TEST_CASE("a branch comes 24 cycles after a vector instruction that writes a scalar register") {
  CHECK(issues("mi355x", {"v_cmp_eq_u32_e32 vcc, v0, v1", kAdd, "s_cbranch_vccnz 0"}) == Cycles{0, 4, 24});
}

TEST_CASE("an interlock counts from the last slot of a slow instruction") {
  CHECK(issues("mi355x", {"v_exp_f32_e32 v0, v1", "ds_read_b32 v5, v6"}) == Cycles{0, 16});
}

TEST_CASE("branches and memory instructions come 8 cycles after a scalar instruction that they depend on") {
  CHECK(issues("mi300x", {kSalu, "s_cbranch_scc1 0", kAdd}) == Cycles{0, 8, 12});
  CHECK(issues("mi300x", {kSalu, "global_load_dword v5, v6, s[0:1]"}) == Cycles{0, 8});
  CHECK(issues("mi300x", {kSalu, "s_cbranch_execz 0"}) == Cycles{0, 4});
  CHECK(issues("mi300x", {kSalu, "global_load_dword v5, v[6:7], off"}) == Cycles{0, 4});
}

TEST_CASE("interlock and branch cycles belong to the earlier instruction, unless the later one is internal") {
  const Result result = run({.code = {{kAdd, "ds_read_b32 v5, v6", "s_branch 0", kAdd, "s_branch 0", "s_nop 0"}}});
  CHECK(result.instructions[0].cycles.of(Cause::Interlock) == 8);
  CHECK(result.instructions[2].cycles.of(Cause::Branch) == 16);
  CHECK(result.instructions[5].cycles.of(Cause::Branch) == 16);
}

TEST_CASE("a taken branch costs 20 cycles") { CHECK(issues("mi300x", {"s_branch 0", kAdd}) == Cycles{0, 20}); }

TEST_CASE("s_nop N takes N + 1 slots, s_sleep N takes 64 N cycles, and an idle wait one slot") {
  CHECK(issues("mi355x", {"s_nop 0", "s_nop 3", "s_sleep 2", "s_waitcnt vmcnt(0)", kAdd}) ==
        Cycles{0, 4, 20, 148, 152});
}

TEST_CASE("in a run of 8-byte instructions, each one across two fetch blocks loses a slot") {
  const Lines aligned = repeat({"wide v_pk_mul_f32 v[0:1], v[2:3], v[4:5]"}, 80);
  CHECK(gap(run({.code = {aligned}, .gpu = "mi350x"}), 8, 64) == 256);
  CHECK(gap(run({.code = {Lines{"s_nop 0"} + aligned}, .gpu = "mi350x"}), 8, 64) == 320);
}

TEST_CASE("slower code hides the fetch of an instruction across two blocks") {
  const Lines shifted = Lines{"s_nop 0"} + repeat({"wide v_exp_f32_e64 v0, v1"}, 80);
  CHECK(gap(run({.code = {shifted}, .gpu = "mi350x"}), 8, 64) == 64 * 8);
}

TEST_CASE("a branch waits for a second block if its target lies across two") {
  const Lines code = repeat({kAdd}, 6) + Lines{"s_branch 0", "wide v_fma_f32 v0, v1, v2, v3"};
  CHECK(gap(run({.code = {code}}), 6) == 36);
}

TEST_CASE("a branch that ends a fetch block costs 20 cycles even if it is not taken") {
  CHECK(gap(run({.code = {repeat({kAdd}, 7) + Lines{"s_cbranch_scc1 0", kAdd}}}), 7) == 20);
}

TEST_CASE("the oldest wave of a SIMD wins, unless another has a higher priority") {
  const Lines work = Lines{"s_barrier"} + repeat({kMax}, 4);
  const Result by_age = run({.code = {work}, .waves = 5});
  CHECK(issues(by_age, 4)[1] - issues(by_age, 0)[1] == 16);

  const Lines idle = Lines{"s_nop 0"} + work;
  const Result by_priority = run({.code = {idle, idle, idle, idle, Lines{"s_setprio 1"} + work}, .waves = 5});
  CHECK(issues(by_priority, 0)[2] - issues(by_priority, 4)[2] == 16);
}

TEST_CASE("two waves share a slot, but three never do") {
  const Result result = run({.code = {{"s_barrier", kAdd}}, .waves = 9, .gpu = "mi355x"});
  CHECK(issues(result, 4)[1] == issues(result, 0)[1]);
  CHECK(issues(result, 8)[1] == issues(result, 0)[1] + 4);
}

TEST_CASE("whether two waves share a slot depends on the pipe that the older one leaves") {
  const auto pair = [](const std::string& older, const std::string& younger) {
    const Lines first{"s_barrier", older};
    const Result result =
        run({.code = {first, first, first, first, {"s_barrier", younger}}, .waves = 5, .gpu = "mi355x"});
    return issues(result, 4)[1] == issues(result, 0)[1];
  };
  const std::string integer = "v_xor_b32_e32 v0, v1, v2";
  const std::string wide = "v_lshlrev_b64 v[0:1], 2, v[2:3]";
  const std::string scalar_source = "v_add_f32_e32 v0, s1, v2";
  CHECK(pair(kAdd, kMax));
  CHECK(pair(kMax, integer));
  CHECK(pair(integer, integer));
  CHECK(pair(kAdd, wide));
  CHECK(pair(scalar_source, kAdd));
  CHECK_FALSE(pair(integer, kMax));
  CHECK_FALSE(pair(kMax, kMax));
  CHECK_FALSE(pair(wide, kAdd));
  CHECK_FALSE(pair(scalar_source, scalar_source));
  CHECK_FALSE(pair(kAdd, "v_pk_mul_f32 v[0:1], v[2:3], v[4:5]"));
}

TEST_CASE("waves do not share a slot under an MFMA") {
  const Lines older{"s_barrier", "v_mfma_f32_32x32x8_f16 a[0:15], v[0:1], v[2:3], a[0:15]", kAdd};
  const Result result = run({.code = {older, older, older, older, {"s_barrier", kAdd}}, .waves = 5});
  CHECK(issues(result, 4)[1] == issues(result, 0)[2] + 4);
}

TEST_CASE("a CU issues one vector memory instruction in a slot, and the SIMD that has the port keeps it") {
  const Result result =
      run({.code = {Lines{"s_barrier"} + repeat({"global_load_dword v5, v[6:7], off"}, 3)}, .waves = 4});
  for (int wave = 0; wave < 4; ++wave) {
    CHECK(issues(result, wave)[1] - issues(result, 0)[1] == 12 * wave);
    CHECK(gap(result, 1, 2, wave) == 8);
  }
}

TEST_CASE("a barrier releases its waves together, soon after the last arrives") {
  const std::vector<Lines> code{{"s_barrier", kAdd}, {"s_nop 15", "s_barrier", kAdd}};
  for (const char* gpu : {"mi300x", "mi355x"}) {
    const auto waves = run({.code = code, .waves = 2, .gpu = gpu}).recording.waves;
    CHECK(waves[1].events[2].issue() == waves[1].events[1].attempt + 8);
    CHECK(waves[0].events[1].issue() == waves[1].events[2].issue());
  }
}

TEST_CASE("a wave that ends drops out of the barrier") {
  const auto waves = run({.code = {{"s_barrier", kAdd}, {"s_nop 15"}}, .waves = 2}).recording.waves;
  CHECK(waves[0].events[1].issue() == waves[1].events[1].issue() + 8);
}

}  // namespace
}  // namespace cdnasim::testing

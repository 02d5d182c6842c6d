// Expected cycles are those measured in public rocprofv3 thread traces of MI325X and MI350X; see docs/timing.md.
#include <doctest/doctest.h>

#include "tests/engine/script.h"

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

TEST_CASE("branches and memory instructions come 8 cycles after a scalar instruction") {
  CHECK(issues("mi300x", {kSalu, "s_cbranch_scc1 0", kAdd}) == Cycles{0, 8, 12});
  CHECK(issues("mi300x", {kSalu, "global_load_dword v5, v[6:7], off"}) == Cycles{0, 8});
}

TEST_CASE("a taken branch costs 20 cycles") { CHECK(issues("mi300x", {"s_branch 0", kAdd}) == Cycles{0, 20}); }

TEST_CASE("s_nop N takes N + 1 slots, s_sleep N takes 64 N cycles, and an idle wait one slot") {
  CHECK(issues("mi355x", {"s_nop 0", "s_nop 3", "s_sleep 2", "s_waitcnt vmcnt(0)", kAdd}) ==
        Cycles{0, 4, 20, 148, 152});
}

TEST_CASE("an instruction across two fetch blocks loses a slot") {
  const Lines aligned = repeat({"wide v_pk_mul_f32 v[0:1], v[2:3], v[4:5]"}, 64);
  CHECK(gap(run({.code = {aligned}, .gpu = "mi350x"}), 0, 64) == 256);
  CHECK(gap(run({.code = {Lines{"s_nop 0"} + aligned}, .gpu = "mi350x"}), 1, 64) == 320);
}

TEST_CASE("the oldest wave of a SIMD wins, unless another has a higher priority") {
  const Lines work = Lines{"s_barrier"} + repeat({kMax}, 4);
  const Result by_age = run({.code = {work}, .waves = 5});
  CHECK(issues(by_age, 4)[1] - issues(by_age, 0)[1] == 16);

  const Lines idle = Lines{"s_nop 0"} + work;
  const Result by_priority = run({.code = {idle, idle, idle, idle, Lines{"s_setprio 1"} + work}, .waves = 5});
  CHECK(issues(by_priority, 0)[2] - issues(by_priority, 4)[2] == 16);
}

TEST_CASE("two waves share a slot if one instruction is simple, but three never do") {
  const Result result = run({.code = {{"s_barrier", kAdd}}, .waves = 9, .gpu = "mi355x"});
  CHECK(issues(result, 4)[1] == issues(result, 0)[1]);
  CHECK(issues(result, 8)[1] == issues(result, 0)[1] + 4);
}

TEST_CASE("a barrier releases its waves together, soon after the last arrives") {
  const std::vector<Lines> code{{"s_barrier", kAdd}, {"s_nop 15", "s_barrier", kAdd}};
  for (const auto& [gpu, delay] : {std::pair{"mi300x", 4}, {"mi355x", 8}}) {
    const auto waves = run({.code = code, .waves = 2, .gpu = gpu}).recording.waves;
    CHECK(waves[1].events[2].issue() == waves[1].events[1].attempt + delay);
    CHECK(waves[0].events[1].issue() == waves[1].events[2].issue());
  }
}

TEST_CASE("a wave that ends drops out of the barrier") {
  const auto waves = run({.code = {{"s_barrier", kAdd}, {"s_nop 15"}}, .waves = 2}).recording.waves;
  CHECK(waves[0].events[1].issue() == waves[1].events[1].issue() + 4);
}

}  // namespace
}  // namespace cdnasim::testing

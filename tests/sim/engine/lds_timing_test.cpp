// Expected cycles are from tingqli/pyhip, docs/mem_latency.md; ROCm/gfx950-gluon-tutorials,
// experiments/lds_throughput_validation; and public thread traces.
#include <doctest/doctest.h>

#include "tests/sim/engine/script.h"

namespace cdnasim::testing {
namespace {

const std::string kRead32 = "ds_read_b32 v0, v8";
const std::string kRead64 = "ds_read_b64 v[0:1], v8";
const std::string kRead128 = "ds_read_b128 v[0:3], v8";

/// From the issue to the end of the wait.
Cycle latency(const std::string& gpu, const std::string& access) {
  return issues(gpu, {access, "s_waitcnt lgkmcnt(0)", "s_nop 0"})[2];
}

/// The steady cycles for each access, with every wave issuing them back to back.
Cycle steady_interval(Script script, const std::string& access) {
  const auto finish = [&](int accesses) {
    script.code = {Lines{"s_barrier"} + repeat({access}, accesses) + Lines{"s_waitcnt lgkmcnt(0)"}};
    return run(script).cycles;
  };
  const Cycle shorter = finish(32);
  return (finish(64) - shorter) / 32;
}

TEST_CASE("an access without conflicts has its measured latency") {
  CHECK(latency("mi300x", kRead32) == 52);
  CHECK(latency("mi300x", kRead64) == 56);
  CHECK(latency("mi300x", kRead128) == 64);
  CHECK(latency("mi300x", "ds_write_b64 v8, v[0:1]") == 60);
  CHECK(latency("mi355x", kRead32) == 48);
  CHECK(latency("mi355x", kRead64) == 48);
  CHECK(latency("mi355x", kRead128) == 52);
  CHECK(latency("mi355x", "ds_write_b32 v8, v0") == 56);
  CHECK(latency("mi355x", "ds_write_b128 v8, v[0:3]") == 72);
}

TEST_CASE("a write holds its wave for 4 cycles and 4 more for each dword") {
  CHECK(issues("mi355x", {"ds_write_b32 v8, v0", "ds_write_b64 v8, v[0:1]", "ds_write_b128 v8, v[0:3]", "s_nop 0"}) ==
        Cycles{0, 8, 20, 40});
}

TEST_CASE("ports and banks set the rate on gfx942") {
  CHECK(steady_interval({}, kRead32) == 4);
  CHECK(steady_interval({}, kRead128) == 16);
  CHECK(steady_interval({.waves = 4}, kRead64) == 16);
  CHECK(steady_interval({.waves = 4}, "ds_write_b64 v8, v[0:1]") == 24);
  CHECK(steady_interval({.address = [](Position at) { return 32 * at.lane; }}, kRead32) == 16);
  CHECK(steady_interval({.address = [](Position at) { return 128 * at.lane; }}, kRead32) == 64);
}

TEST_CASE("the padding sweep of ds_read_b128 on gfx950 has its measured intervals") {
  struct Row {
    int padding;
    bool two_level;
    Cycle one_wave, four_waves;
  };
  const Row rows[] = {{16, true, 8, 16},    {16, false, 8, 32},    {32, false, 8, 32}, {64, false, 8, 32},
                      {128, false, 16, 64}, {256, false, 32, 128}, {4, false, 64, 256}};
  for (const Row& row : rows) {
    INFO("padding " << row.padding);
    const auto address = [&](Position at) {
      const int line = at.lane % 16;
      return (1024 + row.padding) * line + 32 * (at.lane / 16) + (row.two_level ? 32 * (line / 2) : 0);
    };
    CHECK(steady_interval({.gpu = "mi355x", .address = address}, kRead128) == row.one_wave);
    CHECK(steady_interval({.waves = 4, .gpu = "mi355x", .address = address}, kRead128) == row.four_waves);
  }
}

TEST_CASE("eight accesses fit the queue, and the ninth waits for the first") {
  const Result result = run({.code = {repeat({kRead32}, 9)}, .address = [](Position at) { return 128 * at.lane; }});
  CHECK(issues(result) == Cycles{0, 4, 8, 12, 16, 20, 24, 28, 84});
  CHECK(result.instructions[8].cycles.of(Cause::LdsQueue) == 52);
}

TEST_CASE("the two SIMDs of a pair take turns at its port") {
  const Result result = run({.code = {Lines{"s_barrier"} + repeat({"ds_write_b64 v8, v[0:1]"}, 3)}, .waves = 2});
  CHECK(issues(result, 1)[1] == issues(result, 0)[1] + 12);
  CHECK(gap(result, 1) == 24);
  CHECK(gap(result, 2, 1, 1) == 24);
}

TEST_CASE("the two-way conflicts of gemm1024's writes hold each wave for 16 cycles in 32, not 12 in 24") {
  // The traced kernel's swizzle and its burst.
  const auto address = [](Position at) {
    const int thread = at.wave * kLanes + at.lane;
    const int plain = ((thread << 4 | thread << 10) & 0x6070) | (thread << 2 & 0x780);
    return plain ^ (plain >> 4 & 0x78);
  };
  const std::string write = "ds_write_b64 v8, v[0:1]";
  const Result result = run(
      {.code = {Lines{"s_barrier"} + repeat({write, write, "s_waitcnt vmcnt(0)"}, 8)}, .waves = 4, .address = address});
  const auto& waves = result.recording.waves;
  const Cycle start = waves[0].events[0].end();
  for (const WaveTrace& wave : waves) {
    CHECK(wave.events[1].busy == 8);
    CHECK(wave.events[1].hold == 12);
    CHECK(wave.events[22].hold == 16);
    CHECK(wave.events[23].hold == 16);
    CHECK(wave.events[23].issue() - wave.events[22].issue() == 32);
  }
  const auto pair_ends = [&](int first) {
    return std::max(waves[first].events[23].end(), waves[first + 1].events[23].end()) - start;
  };
  // In the trace, the pairs finish after 492 and 500 cycles. The model is one slot early.
  CHECK(std::min(pair_ends(0), pair_ends(2)) == 492 - kIssueSlot);
  CHECK(std::max(pair_ends(0), pair_ends(2)) == 500 - kIssueSlot);
}

TEST_CASE("the four-way conflicts of gemm_fp8_preshuffle's writes hold a wave for 32 cycles") {
  const Result result = run({.code = {Lines{"s_barrier"} + repeat({"ds_write2_b32 v8, v0, v1 offset1:1"}, 8)},
                             .waves = 4,
                             .gpu = "mi355x",
                             .address = [](Position at) { return 16 * at.lane; }});
  for (const WaveTrace& wave : result.recording.waves) {
    CHECK(wave.events[1].busy == 16);
    CHECK(wave.events[1].hold == 12);
    CHECK(wave.events[8].hold == 32);
  }
}

TEST_CASE("one wave's writes settle at the longer of their sending and their time in the banks") {
  // As rocRoller's tests require of gfx950 hardware, for lanes this many dwords apart.
  for (const auto& [stride, cycles] : {std::pair(1, 8), {4, 8}, {8, 16}, {16, 32}, {32, 64}}) {
    const Result result =
        run({.code = {repeat({"ds_write_b32 v8, v0"}, 16)}, .gpu = "mi355x", .address = [&](Position at) {
               return 4 * stride * at.lane;
             }});
    CHECK(result.recording.waves[0].events[15].hold == cycles);
  }
}

TEST_CASE("with four SIMDs reading on gfx942, the last ds_read_b64 of a burst takes 92 cycles") {
  const Result result =
      run({.code = {Lines{"s_barrier"} + repeat({kRead64}, 24) + Lines{"s_waitcnt lgkmcnt(0)"}}, .waves = 4});
  CHECK(gap(result, 23) == 16);
  CHECK(result.recording.waves[0].events[24].latency == 92);
}

TEST_CASE("a counted wait waits for the right access, and knows which") {
  const Result result = run({.code = {{kRead128, kRead128, kRead128, "s_waitcnt lgkmcnt(1)"}}});
  CHECK(result.recording.waves[0].events[3].end() - result.recording.waves[0].events[0].issue() == 80);
  CHECK(result.recording.waves[0].events[3].link == 1);
  REQUIRE(result.waits.size() == 1);
  CHECK(result.waits[0].producer == 1);
  CHECK(result.waits[0].cycles == 64);
}

}  // namespace
}  // namespace cdnasim::testing

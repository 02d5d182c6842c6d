#include <random>

#include "tests/sim/engine/script.h"
#include "tests/support/error_message.h"

namespace cdnasim::testing {
namespace {

/// Every kind of instruction in a seeded order, on addresses that sometimes conflict and sometimes hit.
Script random_script(unsigned seed) {
  const Lines choices{"v_add_f32_e32 v0, v1, v2",
                      "v_exp_f32_e32 v0, v1",
                      "v_cmp_eq_u32_e32 vcc, v0, v1",
                      "s_add_u32 s0, s1, s2",
                      "wide v_pk_mul_f32 v[0:1], v[2:3], v[4:5]",
                      "wide v_mfma_f32_16x16x16_f16 a[0:3], v[0:1], v[2:3], a[0:3]",
                      "ds_read_b64 v[0:1], v8",
                      "ds_write_b32 v8, v0",
                      "global_load_dwordx4 v[0:3], v[6:7], off",
                      "global_store_dword v[6:7], v0, off",
                      "global_atomic_add v[6:7], v0, off",
                      "s_load_dword s0, s[2:3], 0x0",
                      "s_waitcnt vmcnt(1)",
                      "s_waitcnt lgkmcnt(0)",
                      "s_barrier",
                      "s_branch 0",
                      "s_nop 2",
                      "s_setprio 1"};
  std::mt19937 random(seed);
  Lines code;
  for (int i = 0; i < 120; ++i) code.push_back(choices[random() % choices.size()]);
  return {.code = {code},
          .waves = 6,
          .workgroups = 100,
          .gpu = seed % 2 == 0 ? "mi300x" : "mi355x",
          .settings = {"instruction_cache.always_hits=false", "device.cus_per_xcd=2"},
          .address = [](Position at) { return at.workgroup % 5 * 4096 + at.lane * 16 * (1 + at.step % 3); }};
}

TEST_CASE("each wave's causes and events add up to its lifetime") {
  for (unsigned seed = 0; seed < 6; ++seed) {
    Script script = random_script(seed);
    script.settings = script.settings + Lines{"device.xcds=1", "device.cus_per_xcd=1"};
    script.workgroups = 12;
    const Result result = run(script);
    REQUIRE(result.recording.waves.size() == 72);
    CauseCycles all{};
    for (const WaveTrace& wave : result.recording.waves) {
      CHECK(wave.causes.total() == wave.end - wave.begin);
      Cycle reached = wave.begin + wave.causes.of(Cause::Start);
      for (const Event& event : wave.events) reached = event.attempt == reached ? event.end() : -1;
      CHECK(reached == wave.end);
      all += wave.causes;
    }
    CHECK(all == result.wave_cycles);
  }
}

TEST_CASE("the thread count changes nothing") {
  for (unsigned seed = 0; seed < 4; ++seed) {
    Script script = random_script(seed);
    const Result alone = run(script);
    script.threads = 4;
    const Result threaded = run(script);
    CHECK(alone.cycles == threaded.cycles);
    CHECK(alone.counters == threaded.counters);
    CHECK(alone.wave_cycles == threaded.wave_cycles);
  }
}

TEST_CASE("workgroups go round the XCDs, and then round their CUs") {
  const Result result = run({.code = {{"s_nop 0"}}, .workgroups = 20, .gpu = "mi300a"});
  for (const WorkgroupSpan& span : result.workgroup_spans) {
    CHECK(span.xcd == span.workgroup % 6);
    CHECK(span.cu == span.workgroup / 6);
  }
}

TEST_CASE("waves start 4 cycles apart, issue 28 later, and waves i and i + 4 share a SIMD") {
  const auto waves = run({.code = {{"s_nop 0"}}, .waves = 8}).recording.waves;
  for (int i = 0; i < 8; ++i) {
    CHECK(waves[i].begin == 4 * i);
    CHECK(waves[i].events[0].attempt == 4 * i + 28);
    CHECK(waves[i].simd == waves[i % 4].simd);
  }
}

TEST_CASE("a freed slot is refilled after 32 cycles at the soonest") {
  const Script script{.code = {{"s_nop 0"}},
                      .waves = 4,
                      .workgroups = 2,
                      .settings = {"device.xcds=1", "device.cus_per_xcd=1", "dispatch.jitter=0"},
                      .resources = {.lds_bytes = 65536}};
  const auto waves = run(script).recording.waves;
  CHECK(waves[7].begin == waves[3].end + 32);
}

TEST_CASE("a workgroup that does not fit a CU is refused with the reason") {
  CHECK_CONTAINS(error_message([] { run({.code = {{"s_nop 0"}}, .resources = {.lds_bytes = 70000}}); }),
                 "at most 65536 bytes of LDS");
  CHECK_CONTAINS(error_message([] { run({.code = {{"s_nop 0"}}, .waves = 16, .resources = {.vgprs = 200}}); }),
                 "at most 128 VGPRs");
}

}  // namespace
}  // namespace cdnasim::testing

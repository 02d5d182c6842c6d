// Latencies and bandwidths of MI300X are from RRZE-HPC/gpu-benches; request counts from AMDResearch/intellikit,
// metrix/resources/ubench; the rest from the CDNA4 ISA guide.
#include <doctest/doctest.h>

#include "tests/sim/engine/script.h"

namespace cdnasim::testing {
namespace {

const std::string kLoad = "global_load_dword v0, v[6:7], off";
const std::string kWideLoad = "global_load_dwordx4 v[0:3], v[6:7], off";
const std::string kStore = "global_store_dword v[6:7], v0, off";
const std::string kWait = "s_waitcnt vmcnt(0)";
constexpr std::uint64_t kKiB = 1024;

doctest::Approx within(double share, double value) { return doctest::Approx(value).scale(0).epsilon(share); }

std::uint64_t same_line(Position /*at*/) { return 0; }

/// The cycles of the last access, from its issue to the end of its wait.
Cycle last_latency(Script script, const Lines& accesses) {
  script.code = {{}};
  for (const std::string& access : accesses)
    script.code[0] = script.code[0] + Lines{access, "s_waitcnt vmcnt(0) lgkmcnt(0)"};
  if (!script.address) script.address = same_line;
  // The mean latency, and not that of one slice at one moment.
  script.settings.insert(script.settings.end(), {"llc.spread_ns=0", "hbm.refresh_ns=0"});
  return gap(run(script), 2 * static_cast<int>(accesses.size()) - 2, 2);
}

/// TB/s with every CU streaming through `bytes` of its own, once, or else over as many passes after `passes` earlier
/// ones.
double bandwidth(const std::string& access, std::uint64_t bytes, int passes) {
  constexpr int kWaves = 16;
  const int accesses = static_cast<int>(bytes / kKiB / kWaves);
  const auto finish = [&](int times) {
    return run({.code = {repeat(repeat({access}, accesses) + Lines{"s_barrier"}, times)},
                .waves = kWaves,
                .workgroups = 304,
                .address =
                    [&](Position at) {
                      return at.workgroup * bytes + (at.step % (accesses + 1) * kWaves + at.wave) * kKiB + at.lane * 16;
                    }})
        .cycles;
  };
  const Cycle cycles = passes == 1 ? finish(1) : (finish(2 * passes) - finish(passes)) / passes;
  return 304.0 * static_cast<double>(bytes) / static_cast<double>(cycles) * 2.1e-3;
}

TEST_CASE("a load takes longer at each level") {
  CHECK(last_latency({}, {kLoad, kLoad}) == 104);
  CHECK(last_latency({}, {kLoad, kLoad + " sc1"}) == 208);
  CHECK(last_latency({}, {kLoad, kLoad + " sc0 sc1"}) == 452);
  // From HBM, with a miss in the TLB: 412 ns, of which 45 are the loop (cklxx/etx-megakernel, hw_lat.log).
  CHECK(last_latency({}, {kLoad}) == within(0.03, 367 * 2.1));
}

TEST_CASE("gfx950 answers an L1 hit in 96 cycles, a scalar hit in 40 and a store in 292") {
  CHECK(last_latency({.gpu = "mi355x"}, {kLoad, kLoad}) == 96);
  CHECK(last_latency({.gpu = "mi355x"}, repeat({"s_load_dword s0, s[2:3], 0x0"}, 2)) == 40);
  CHECK(last_latency({.gpu = "mi355x"}, {kStore, kStore}) == 292);
}

TEST_CASE("beyond L2, time is fixed in nanoseconds and not in cycles") {
  CHECK(last_latency({.settings = {"clock.mhz=1050"}}, {kLoad, kLoad + " sc0 sc1"}) == within(0.015, 208 + 116 * 1.05));
}

TEST_CASE("a store and an nt load leave nothing in L1") {
  CHECK(last_latency({}, {kLoad, kStore, kLoad}) == 208);
  CHECK(last_latency({}, {kLoad + " nt", kLoad}) == 208);
}

TEST_CASE("a hit returns after an earlier miss") {
  const auto wait_after = [](const std::string& second) {
    return gap(run({.code = {{kLoad, kWait, kLoad, second, kWait}},
                    .address = [](Position at) { return at.step == 2 ? 4096 : 0; }}),
               2, 3);
  };
  CHECK(wait_after(kLoad) == wait_after("s_nop 0") + 4);
}

TEST_CASE("L1 reads whole lines and writes half lines, of which the second hits in L2") {
  const Result result =
      run({.code = {{kLoad, kWait, kStore}}, .waves = 4, .workgroups = 256, .address = [](Position at) {
             return (at.step == 0 ? 0 : 1 << 20) + (at.workgroup * 256 + at.wave * 64 + at.lane) * 4;
           }});
  CHECK(result.counters.at("TCP_TCC_READ_REQ") == 2048);
  CHECK(result.counters.at("TCP_TCC_WRITE_REQ") == 4096);
  CHECK(result.counters.at("TCC_MISS") == doctest::Approx(4192).epsilon(0.03));
  CHECK(result.counters.at("TCC_EA0_WRREQ") == 4096);
}

TEST_CASE("each XCD misses its own L2, but only the first misses the Infinity Cache") {
  const Result result = run({.code = {{kLoad}}, .workgroups = 16, .address = same_line});
  for (const XcdStats& xcd : result.xcd_stats) CHECK((xcd.l2_reads.misses == 1 && xcd.l2_reads.hits == 1));
  CHECK((result.llc_reads.misses == 1 && result.llc_reads.hits == 7));
}

TEST_CASE("each level sustains its measured bandwidth") {
  CHECK(bandwidth(kWideLoad, 16 * kKiB, 6) == doctest::Approx(38.8).epsilon(0.1));
  CHECK(bandwidth(kWideLoad + " sc1", 96 * kKiB, 4) == doctest::Approx(27).epsilon(0.1));
  CHECK(bandwidth(kWideLoad, 512 * kKiB, 2) == within(0.1, 5.4));
  CHECK(bandwidth(kWideLoad, 512 * kKiB, 1) == doctest::Approx(4.2).epsilon(0.1));
}

TEST_CASE("a CU alone reads about a 32nd of 1.53 TB/s from HBM (gfx950 Gluon tutorials)") {
  const auto finish = [](int loads) {
    return run({.code = {repeat({kWideLoad}, loads)},
                .gpu = "mi355x",
                .address = [](Position at) { return at.step * kKiB + at.lane * 16; }})
        .cycles;
  };
  const double microseconds = static_cast<double>(finish(500) - finish(28)) / 2400;
  CHECK(472 * kKiB / microseconds / 1e6 == within(0.3, 1.53 / 32));
}

TEST_CASE("a cold instruction cache delays the first instruction by a trip to the Infinity Cache") {
  const Result result = run(
      {.code = {{"s_nop 0"}}, .settings = {"instruction_cache.always_hits=false", "llc.spread_ns=0", "tlb.miss_ns=0"}});
  CHECK(result.wave_cycles.of(Cause::Start) == 28 + 164 + 244);
}

}  // namespace
}  // namespace cdnasim::testing

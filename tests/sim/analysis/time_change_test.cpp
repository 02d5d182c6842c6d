#include "sim/analysis/time_change.h"

#include <doctest/doctest.h>

#include "sim/load/load.h"
#include "sim/run/pricing.h"
#include "tests/support/snippet.h"

namespace cdnasim {
namespace {

using namespace testing;

TimeVerdict verdict(NoisyTime a, NoisyTime b) { return time_change(a, b).verdict; }

Job with_nop_at_entry(Job job) {
  std::string text = job.program->listing;
  const std::string label = "\n" + job.program->symbol + ":\n";
  text.insert(text.find(label) + label.size(), "s_nop 0\n");
  job.program = std::make_shared<const Program>(load_assembly(text, "nop.s"));
  return job;
}

TEST_CASE("a difference counts only beyond the larger noise, whichever side is A") {
  CHECK(verdict({100, 0.01}, {96, 0.05}) == TimeVerdict::Same);
  CHECK(verdict({100, 0.01}, {96, 0.03}) == TimeVerdict::Faster);
  CHECK(verdict({96, 0.03}, {100, 0.01}) == TimeVerdict::Slower);
  CHECK(verdict({100, 0.05}, {95.1, 0}) == TimeVerdict::Same);
  CHECK(verdict({95.1, 0}, {100, 0.05}) == TimeVerdict::Same);
  CHECK(verdict({7, 0}, {7, 0}) == TimeVerdict::Same);
  CHECK(time_change(NoisyTime{100, 0.01}, {131, 0.01}).text() == "31% slower");
  CHECK(time_change(NoisyTime{100, 0.05}, {98.8, 0}).text() == "no different (-1.2%, within the noise of 5.0%)");
}

TEST_CASE("fewer cycles at a lower clock can be slower") {
  const std::string loop = "top:\ns_nop 7\n";
  const Result a = simulate(snippet(loop + "s_nop 7\n", {.settings = {"clock.mhz=2000"}, .trips = 2000}));
  const Result b = simulate(snippet(loop, {.settings = {"clock.mhz=500"}, .trips = 2000}));
  CHECK(b.cycles < a.cycles);
  CHECK(time_change(a, b).verdict == TimeVerdict::Slower);
}

TEST_CASE("the GEMM is no different for an s_nop or 0.1% of clock, but is for its conflicts") {
  const Job gemm = prepare({.input = "kernels/gemm.toml"});
  const Result plain = simulate(gemm);
  CHECK(time_change(plain, simulate(with_nop_at_entry(gemm))).verdict == TimeVerdict::Same);
  const auto at = [&](const char* clock) { return simulate(with_settings(gemm, {clock})); };
  CHECK(time_change(at("clock.mhz=1497"), at("clock.mhz=1500")).verdict == TimeVerdict::Same);
  const Result conflicting = simulate(prepare({.input = "kernels/gemm.toml", .defines = {"SWIZZLE=0"}}));
  CHECK(time_change(plain, conflicting).verdict == TimeVerdict::Slower);
}

TEST_CASE("a quiet loop's gain of 2% is called, and an s_nop before it is not") {
  const std::string body = "top:\nds_read_b32 v2, v1\ns_waitcnt lgkmcnt(0)\ns_branch top\n";
  const auto run = [&](const std::string& before, std::uint32_t trips) {
    return simulate(snippet(before + body, {.registers = {"v1=4*lane"}, .trips = trips}));
  };
  CHECK(time_change(run("", 1000), run("", 980)).verdict == TimeVerdict::Faster);
  CHECK(time_change(run("", 1000), run("s_nop 0\n", 1000)).verdict == TimeVerdict::Same);
}

TEST_CASE("a finding costs the time that its what-if gains, and nothing within the noise") {
  const auto priced = [](const std::string& rest) {
    const Job job = snippet("ds_read_b32 v2, v1\n" + rest,
                            {.settings = {"clock.mhz=1000"}, .registers = {"v1=128*(lane%32)"}, .trips = 100});
    Result result = simulate(job);
    price_findings(job, result);
    return *finding_of(result, "lds_bank_conflict");
  };
  // Each trip waits for 62 conflict cycles, give or take an issue slot, and a cycle is a nanosecond.
  CHECK(priced("s_waitcnt lgkmcnt(0)\n").cost_us == doctest::Approx(6.2).epsilon(0.07));
  CHECK(priced(times(8, "s_nop 15\n")).cost_us == 0);
}

}  // namespace
}  // namespace cdnasim

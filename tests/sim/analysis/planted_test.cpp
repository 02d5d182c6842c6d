#include "tests/sim/analysis/planted.h"

#include <doctest/doctest.h>

#include "sim/run/run.h"

namespace cdnasim::testing {
namespace {

TEST_CASE("a planted problem is the first finding, its fix gains what it costs, and the mended kernel lacks it") {
  const std::vector<Verdict> verdicts = judge_planted("mi300x", 1);
  CHECK(verdicts.size() >= 20);
  for (const Verdict& verdict : verdicts) {
    INFO(verdict.kernel, " costs ", verdict.cost_us, " us and gains ", verdict.gain_us);
    CHECK(verdict.first == verdict.planted);
    CHECK(verdict.first_priced == verdict.planted);
    CHECK(std::abs(verdict.cost_us - verdict.gain_us) <= verdict.gain_us / 3);
    CHECK_FALSE(verdict.still_found);
  }
}

TEST_CASE("a grid that ends each workgroup with atomics is not told to grow until they bind") {
  const auto run = [](std::uint32_t workgroups) {
    return simulate(prepare(
        {.input = "tests/sim/analysis/planted.hip",
         .settings = {"partition.compute=2"},
         .kernel = "atomic_sum",
         .grid = Dimensions{workgroups, 1, 1},
         .block = Dimensions{256, 1, 1},
         .arguments = {"buffer=f32,count=64", "buffer=f32,count=4194304", "i32=" + std::to_string(2432 / workgroups)},
         .defines = {"MENDED=1"}}));
  };
  const Result few = run(152);
  REQUIRE(run(1216).time_us > few.time_us);
  for (const Finding& finding : few.findings) CHECK(finding.fix.find("1,216 workgroups") == std::string::npos);
}

}  // namespace
}  // namespace cdnasim::testing

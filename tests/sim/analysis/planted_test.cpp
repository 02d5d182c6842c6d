#include "tests/sim/analysis/planted.h"

#include <doctest/doctest.h>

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

}  // namespace
}  // namespace cdnasim::testing

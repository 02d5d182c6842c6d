// The fuzzer's targets on the same damaged seeds in every run. With no sanitizer it finds only crashes and exceptions
// that are no refusal, and it keeps the targets and their seeds working.
#include <random>

#include <doctest/doctest.h>

#include "tests/fuzz/damage.h"
#include "tests/fuzz/targets.h"

namespace cdnasim::fuzz {
namespace {

constexpr int kTrials = 150;

TEST_CASE("damaged input is used or refused") {
  for (const FuzzTarget& target : targets()) {
    const std::vector<std::string> seeds = target.seeds();
    std::mt19937 random(1);
    int used = 0;
    int refused = 0;
    CAPTURE(target.name);
    for (int trial = 0; trial < kTrials; ++trial) {
      CAPTURE(trial);
      const std::string& seed = seeds[random() % seeds.size()];
      CHECK_NOTHROW(++(accepts(target, damaged(seed, random)) ? used : refused));
    }
    // Seeds that are always refused would exercise nothing.
    CHECK(used > 0);
    CHECK(refused > 0);
  }
}

}  // namespace
}  // namespace cdnasim::fuzz

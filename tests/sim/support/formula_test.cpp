#include "sim/support/formula.h"

#include <limits>

#include "tests/support/error_message.h"

namespace cdnasim {
namespace {

using testing::error_message;

std::int64_t at(const std::string& text, std::int64_t lane = 0) { return Formula(text, {"lane"})(lane); }

// The host compiler evaluates the same text.
#pragma GCC diagnostic ignored "-Wparentheses"
#define SAME_AS_C(expression) \
  for (std::int64_t lane = 0; lane < 64; ++lane) REQUIRE(at(#expression, lane) == static_cast<std::int64_t>(expression))

TEST_CASE("a formula has the precedence and associativity of C") {
  SAME_AS_C(1040 * (lane % 16) + 32 * (lane / 16));
  SAME_AS_C(lane << 2 + lane % 3 >> 1);
  SAME_AS_C(lane | lane / 2 ^ lane & 12);
  SAME_AS_C(lane & 4 == lane % 5 != lane < 9);  // NOLINT(bugprone-chained-comparison)
  SAME_AS_C(100 - lane - 3 - 640 / 8 / 2);
  SAME_AS_C(lane >= 8 && lane <= 20 || !lane || lane > 60);
  SAME_AS_C(lane < 4 ? 1 : lane < 9 ? -lane / 2 : ~lane % 7);
  SAME_AS_C(0x7C + 017 + 0b101 + 3L + +lane);
}

TEST_CASE("the side of an operator that is not taken is not evaluated") {
  CHECK(at("lane && 64 / lane") == 0);
  CHECK(at("!lane || 64 / lane") == 1);
  CHECK(at("lane ? 64 / lane : 7") == 7);
}

TEST_CASE("overflow wraps instead of trapping") {
  constexpr auto kLeast = std::numeric_limits<std::int64_t>::min();
  CHECK(at("lane / -1", kLeast) == kLeast);
  CHECK(at("lane % -1", kLeast) == 0);
  CHECK(at("0x7fffffffffffffff + 1") == kLeast);
}

TEST_CASE("variables take their values in order") {
  const std::vector<std::int64_t> values{3, 2};
  CHECK(Formula("lane + 64 * wave", {"lane", "wave"})(values) == 131);
}

TEST_CASE("a bad formula names its column and cause") {
  const auto error = [](const std::string& text) { return error_message([&] { at(text); }); };
  CHECK_CONTAINS(error(""), "column 1: expected a number");
  CHECK_CONTAINS(error("4 * (lane"), "column 10: expected ')'");
  CHECK_CONTAINS(error("4 * lane)"), "column 9: this ')' closes nothing");
  CHECK_CONTAINS(error("4 * tid"), "column 5: unknown name 'tid'; the formula may use lane");
  CHECK_CONTAINS(error("4 lane"), "column 3: expected an operator");
  CHECK_CONTAINS(error("lane ? 1"), "expected ':'");
  CHECK_CONTAINS(error("4lane"), "'4lane' is not a 64-bit integer");
  CHECK_CONTAINS(error("99999999999999999999"), "not a 64-bit integer");
  CHECK_CONTAINS(error("1 % lane"), "divides by zero");
  CHECK_CONTAINS(error("1 << 64"), "shifts by 64");
  CHECK_CONTAINS(error(std::string(300, '(') + "1"), "nested more than 200 deep");
  CHECK_CONTAINS(error(std::string(5000, '1')), "at most 4096 characters");
}

}  // namespace
}  // namespace cdnasim

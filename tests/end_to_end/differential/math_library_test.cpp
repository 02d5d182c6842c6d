// AMD's device math library, simulated, against the host's. It leans on instructions that ordinary code seldom has:
// v_trig_preop, v_frexp, v_ldexp, v_cmp_class and the approximations.
#include <bit>
#include <cmath>
#include <limits>

#include <doctest/doctest.h>

#include "tests/end_to_end/differential/kernel_output.h"

namespace cdnasim::testing {
namespace {

constexpr int kMathGroups = 16;
constexpr int kRow = 7;

/// The library promises a few units in the last place, not correct rounding.
constexpr double kAllowedUlps = 5;

template <class T>
void check_row(const std::uint64_t* row) {
  const auto x = std::bit_cast<double>(row[0]);
  const double expected[kRow] = {x, std::sin(x), std::cos(x), std::atan(x), std::exp(-x), std::log(x), std::cbrt(x)};
  for (int i = 1; i < kRow; ++i) {
    const T magnitude = std::fabs(expected[i]);
    const double ulp = std::nextafter(magnitude, std::numeric_limits<T>::infinity()) - magnitude;
    CHECK_MESSAGE(std::fabs(std::bit_cast<double>(row[i]) - expected[i]) <= kAllowedUlps * ulp, "column ", i, " of ",
                  x);
  }
}

TEST_CASE("the device math library agrees with the host's over the whole range") {
  const Values values = kernel_output("tests/end_to_end/differential/math_library.hip", "mi300x", {kMathGroups, 1, 1},
                                      2 * kRow * kMathGroups * 64);
  REQUIRE(values.size() == 2 * kRow * kMathGroups * 64);
  for (std::size_t first = 0; first < values.size(); first += 2 * kRow) {
    check_row<double>(&values[first]);
    check_row<float>(&values[first + kRow]);
  }
}

}  // namespace
}  // namespace cdnasim::testing

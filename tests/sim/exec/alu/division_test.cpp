// LLVM's instruction sequences for a correctly rounded division, against the host's division.
#include <cmath>
#include <random>

#include "tests/sim/exec/alu/test_wave.h"

namespace cdnasim::testing {
namespace {

// Each leaves v2 / v4 in v0.
constexpr const char* kSingle[] = {
    "v_div_scale_f32 v6, s[0:1], v4, v4, v2",
    "v_rcp_f32_e32 v8, v6",
    "v_div_scale_f32 v10, vcc, v2, v4, v2",
    "v_fma_f32 v12, -v6, v8, 1.0",
    "v_fmac_f32_e32 v8, v12, v8",
    "v_mul_f32_e32 v12, v10, v8",
    "v_fma_f32 v14, -v6, v12, v10",
    "v_fmac_f32_e32 v12, v14, v8",
    "v_fma_f32 v6, -v6, v12, v10",
    "v_div_fmas_f32 v6, v6, v8, v12",
    "v_div_fixup_f32 v0, v6, v4, v2",
};

constexpr const char* kDouble[] = {
    "v_div_scale_f64 v[6:7], s[0:1], v[4:5], v[4:5], v[2:3]",
    "v_rcp_f64_e32 v[8:9], v[6:7]",
    "v_div_scale_f64 v[10:11], vcc, v[2:3], v[4:5], v[2:3]",
    "v_fma_f64 v[12:13], -v[6:7], v[8:9], 1.0",
    "v_fmac_f64_e32 v[8:9], v[8:9], v[12:13]",
    "v_fma_f64 v[12:13], -v[6:7], v[8:9], 1.0",
    "v_fmac_f64_e32 v[8:9], v[8:9], v[12:13]",
    "v_mul_f64 v[12:13], v[10:11], v[8:9]",
    "v_fma_f64 v[6:7], -v[6:7], v[12:13], v[10:11]",
    "v_div_fmas_f64 v[6:7], v[6:7], v[8:9], v[12:13]",
    "v_div_fixup_f64 v[0:1], v[6:7], v[4:5], v[2:3]",
};

/// Half the exponents are at an end of the range or near that of 1, and half the significands are short.
template <class Float, class Bits>
Bits awkward_bits(std::mt19937_64& random) {
  constexpr int kMantissa = std::numeric_limits<Float>::digits - 1;
  constexpr Bits kExponents = 2 * std::numeric_limits<Float>::max_exponent;
  const Bits exponent = random() % 2 == 0 ? random() : random() % 2 * (kExponents / 2) + random() % 8 - 4;
  const Bits mantissa = random() << (random() % 2 == 0 ? 0 : kMantissa - 2) & ((Bits{1} << kMantissa) - 1);
  return (random() % 2 * kExponents + exponent % kExponents) << kMantissa | mantissa;
}

template <class Float, class Bits>
void check_division(const auto& sequence, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  TestWave wave;
  const auto value = [&](int index, int lane) {
    return std::bit_cast<Float>(static_cast<Bits>(wave.vector_pair(index, lane)));
  };
  for (int round = 0; round < 2000; ++round) {
    for (int i = 0; i < 2 * kLanes; ++i) {
      const std::uint64_t bits = awkward_bits<Float, Bits>(random);
      wave.vector(2 + i % 2 * 2)[i / 2] = bits;
      wave.vector(3 + i % 2 * 2)[i / 2] = bits >> 32;
    }
    for (const char* text : sequence) wave.run(text);
    for (int lane = 0; lane < kLanes; ++lane) {
      const Float expected = value(2, lane) / value(4, lane);
      const Float found = value(0, lane);
      if (std::isnan(expected) ? std::isnan(found) : std::bit_cast<Bits>(found) == std::bit_cast<Bits>(expected))
        continue;
      FAIL("bits ", wave.vector_pair(2, lane), " over ", wave.vector_pair(4, lane), " give ", wave.vector_pair(0, lane),
           ", not ", std::bit_cast<Bits>(expected));
    }
  }
}

TEST_CASE("f32 division is correctly rounded over the whole range") {
  check_division<float, std::uint32_t>(kSingle, 1);
}
TEST_CASE("f64 division is correctly rounded over the whole range") {
  check_division<double, std::uint64_t>(kDouble, 1);
}

}  // namespace
}  // namespace cdnasim::testing

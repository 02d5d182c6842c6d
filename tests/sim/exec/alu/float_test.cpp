// Expected values follow IEEE 754 and the definitions and worked examples of AMD's CDNA4 ISA guide.
#include <algorithm>
#include <numbers>

#include "sim/support/minifloat.h"
#include "tests/sim/exec/alu/test_wave.h"

namespace cdnasim::testing {
namespace {

constexpr std::uint32_t kInfinity = 0x7f800000;
constexpr std::uint32_t kMinusInfinity = 0xff800000;
constexpr std::uint32_t kMinusZero = 0x80000000;
constexpr std::uint32_t kQuietNan = 0x7fc00000;
constexpr std::uint32_t kSignallingNan = 0x7f800001;
constexpr std::uint32_t kInvalid = 0xffc00000;

TEST_CASE("minimum and maximum treat NaNs and zeros as the guide says") {
  check_examples({
      {"v_min_f32_e32 v0, v2, v4", {kQuietNan, f32(3)}, f32(3)},
      {"v_max_f32_e32 v0, v2, v4", {f32(3), kSignallingNan}, 0x7fc00001},
      {"v_min_f32_e32 v0, v2, v4", {0, kMinusZero}, kMinusZero},
      {"v_max_f32_e32 v0, v2, v4", {kMinusZero, 0}, 0},
      {"v_max_f16_e32 v0, v2, v4", {0x7c01, 0x3c00}, 0x7e01},
      {"v_min_f64 v[0:1], v[2:3], 1.0", {0x7ff8ULL << 48}, f64(1)},
      {"v_med3_f32 v0, v2, 4.0, 1.0", {f32(3)}, f32(3)},
      {"v_med3_f32 v0, v2, 4.0, 1.0", {kQuietNan}, f32(1)},
      {"v_maximum3_f32 v0, 1.0, v2, 2.0", {kQuietNan}, kQuietNan},
      {"v_minimum3_f32 v0, 0, v2, 2.0", {kMinusZero}, kMinusZero},
      {"v_mul_legacy_f32 v0, 0, v2", {kInfinity}, 0},
  });
  check_examples({{"v_max_f32_e32 v0, v2, v4", {f32(3), kSignallingNan}, f32(3)}}, kHipMode & ~0x200);
}

TEST_CASE("each predicate holds for the right ones of less, equal, greater and unordered") {
  TestWave wave;
  wave.set_scalar_pair(kExec, 0b1111);
  std::ranges::copy(std::array{f32(-1), f32(-0.0F), f32(1), std::uint64_t{kQuietNan}}, wave.vector(1).begin());
  for (const auto& [predicate, lanes] : std::initializer_list<std::pair<std::string, LaneMask>>{{"f", 0},
                                                                                                {"lt", 0b0001},
                                                                                                {"le", 0b0011},
                                                                                                {"lg", 0b0101},
                                                                                                {"ge", 0b0110},
                                                                                                {"o", 0b0111},
                                                                                                {"u", 0b1000},
                                                                                                {"nge", 0b1001},
                                                                                                {"nlg", 0b1010},
                                                                                                {"ngt", 0b1011},
                                                                                                {"nle", 0b1100},
                                                                                                {"neq", 0b1101},
                                                                                                {"nlt", 0b1110}}) {
    wave.run("v_cmp_" + predicate + "_f32_e64 s[0:1], v1, 0");
    CHECK_MESSAGE(wave.scalar_pair(0) == lanes, predicate);
  }
}

TEST_CASE("v_cmp_class tells the ten classes apart, even when denormals are flushed") {
  TestWave wave;
  wave.mode = 0;
  wave.set_scalar_pair(kExec, 0x3ff);
  std::ranges::copy(std::array{0x7c01, 0x7e00, 0xfc00, 0x8400, 0x83ff, 0x8000, 0, 1, 0x7bff, 0x7c00},
                    wave.vector(1).begin());
  for (int kind = 0; kind < 10; ++kind) {
    wave.vector(2).fill(1 << kind);
    wave.run("v_cmp_class_f16_e32 vcc, v1, v2");
    CHECK(wave.scalar_pair(kVcc) == 1U << kind);
  }
}

TEST_CASE("MODE flushes denormals going in and coming out, for each width apart") {
  const auto check_mode = [](std::uint32_t mode, std::uint32_t from_denormal, std::uint32_t to_denormal) {
    check_examples({{"v_mul_f32_e32 v0, 4.0, v2", {0x00400000}, from_denormal},
                    {"v_mul_f32_e32 v0, -0.5, v2", {0x00800000}, to_denormal},
                    {"v_mov_b32_e32 v0, v2", {1}, 1},
                    {"v_add_f16_e32 v0, v2, v2", {1}, 2}},
                   mode);
  };
  check_mode(0xc0, 0, kMinusZero);
  check_mode(0xd0, 0x01000000, kMinusZero);
  check_mode(0xe0, 0, 0x80400000);
  check_mode(0xf0, 0x01000000, 0x80400000);
  check_examples({{"v_pk_add_f16 v0, v2, v2", {0x04000001}, 0x08000000}, {"v_add_f64 v[0:1], v[2:3], 0", {1}, 0}},
                 0x30);
  check_examples({{"v_mad_f16 v0, v2, 1.0, 0", {1}, 0xdead0000}, {"v_dot2_f32_f16 v0, v2, v4, 0", {1, 0x3c00}, 0}});
}

TEST_CASE("MODE chooses the rounding") {
  const auto check_mode = [](std::uint32_t rounding, std::uint32_t above, std::uint32_t below, std::uint32_t huge) {
    check_examples({{"v_add_f32_e32 v0, 1.0, v2", {f32(0x1p-30F)}, 0x3f800000 + above},
                    {"v_cvt_f32_i32_e32 v0, v2", {0xfeffffff}, 0xcb800000 + below},
                    {"v_rndne_f32_e32 v0, v2", {f32(2.5)}, f32(2)},
                    {"v_cvt_f16_f32_e32 v0, v2", {f32(1.0001F)}, 0x3c00}},
                   kHipMode | rounding);
    check_examples({{"v_add_f64 v[0:1], -1.0, v[2:3]", {f64(-0x1p-60)}, f64(-1) + below},
                    {"v_cvt_f16_f32_e32 v0, v2", {f32(1.0001F)}, 0x3c00 + above},
                    {"v_mul_f16_e32 v0, v2, v2", {0x7000}, huge}},
                   kHipMode | rounding << 2);
  };
  check_mode(0, 0, 0, 0x7c00);
  check_mode(1, 1, 0, 0x7c00);
  check_mode(2, 0, 1, 0x7bff);
  check_mode(3, 0, 0, 0x7bff);
  check_examples({{"v_mul_f16_e32 v0, v2, v2", {0x7000}, 0x7bff}, {"v_mul_f16_e32 v0, v2, v2", {0x7c00}, 0x7c00}},
                 kHipMode | 1 << 23);
}

TEST_CASE("input modifiers, clamp and the output modifier") {
  check_examples({
      {"v_fma_f32 v0, -|v2|, |v4|, neg(1.0)", {f32(-2), f32(-3)}, f32(-7)},
      {"v_add_f64 v[0:1], -s[2:3], |v[4:5]|", {f64(2), f64(-3)}, f64(1)},
      {"v_cndmask_b32_e64 v0, -v2, 0, s[4:5]", {f32(2), 0}, f32(-2)},
      {"v_add_f32_e64 v0, v2, 1.0 clamp", {f32(0.5)}, f32(1)},
      {"v_add_f32_e64 v0, v2, 1.0 clamp", {f32(-3)}, 0},
      {"v_add_f32_e64 v0, v2, 1.0 clamp", {kQuietNan}, 0},
      {"v_pk_mul_f16 v0, v2, v2 clamp", {0x40003800}, 0x3c003400},
      {"v_add_f32_e64 v0, 1.0, 2.0 mul:4", {}, f32(3)},
  });
  check_examples({{"v_add_f32_e64 v0, 1.0, 2.0 mul:4", {}, f32(12)},
                  {"v_add_f64 v[0:1], 1.0, 2.0 div:2", {}, f64(1.5)},
                  {"v_mul_f32_e64 v0, -1.0, 0 mul:2", {}, 0},
                  {"v_add_f32_e64 v0, v2, 1.0 clamp", {kQuietNan}, kQuietNan}},
                 0);
}

TEST_CASE("packed and mixed arithmetic choose and negate halves") {
  const std::uint64_t two_and_three = f32(2) | f32(3) << 32;
  check_examples({
      {"v_pk_fma_f32 v[0:1], v[2:3], s[2:3], 1.0 op_sel:[0,1,0] op_sel_hi:[1,1,0] neg_hi:[1,0,0]",
       {two_and_three},
       f32(7) | f32(-8) << 32},
      {"v_pk_add_f16 v0, v2, v2 op_sel:[1,0] neg_lo:[0,1]", {0x44003c00}, 0x48004200},
      {"v_pk_fmac_f16_e32 v2, v4, v4", {0x3c003c00, 0x42004000}, 0x49004500},
      {"v_fma_mix_f32 v0, -v2, v4, |v2| op_sel:[1,0,0] op_sel_hi:[1,0,1]", {0x4000bc00, f32(3)}, f32(-5)},
      {"v_fma_mixhi_f16 v0, v2, 2.0, 0 op_sel_hi:[0,1,0]", {f32(1.5)}, 0x4200beef},
      {"v_dot2_f32_f16 v0, v2, v2, 1.0 neg_hi:[1,0,0]", {0x42004000}, f32(-4)},
      {"v_dot2c_f32_bf16_e32 v2, v4, v4", {f32(1), 0x40404000}, f32(14)},
      {"v_fmamk_f32 v0, v2, 0x40400000, v4", {f32(2), f32(1)}, f32(7)},
      // (1 + 2^-10)^2 - (1 + 2^-9) is 2^-20 only if the product is not rounded.
      {"v_fma_f16 v0, v2, v2, v4", {0x3c01, 0xbc02}, 0xdead0010},
  });
}

TEST_CASE("approximated functions are exact at their special points") {
  check_examples({
      {"v_exp_f32_e32 v0, v2", {kMinusInfinity}, 0},
      {"v_exp_f32_e32 v0, v2", {f32(-130)}, 0},
      {"v_log_f32_e32 v0, v2", {f32(-1)}, kInvalid},
      {"v_log_f32_e32 v0, v2", {1}, kMinusInfinity},
      {"v_rcp_f32_e32 v0, v2", {kMinusZero}, kMinusInfinity},
      {"v_rsq_f32_e32 v0, v2", {kMinusZero}, kMinusInfinity},
      {"v_rsq_f32_e32 v0, v2", {kMinusInfinity}, kInvalid},
      {"v_sqrt_f16_e32 v0, v2", {0xfc00}, 0xfe00},
      {"v_sqrt_f16_e32 v0, v2", {1}, 0x0c00},
      {"v_sin_f32_e32 v0, v2", {0xff7fffff}, 0},
      {"v_sin_f32_e32 v0, v2", {kMinusZero}, kMinusZero},
      {"v_sin_f32_e32 v0, v2", {f32(0.25)}, f32(1)},
      {"v_sin_f32_e32 v0, v2", {f32(7.0F / 8)}, f32(-std::numbers::sqrt2_v<float> / 2)},
      {"v_cos_f32_e32 v0, v2", {f32(0.25)}, 0},
      {"v_cos_f32_e32 v0, v2", {f32(-1.5)}, f32(-1)},
      {"v_cos_f16_e32 v0, v2", {0x7c00}, 0xfe00},
      {"v_trig_preop_f64 v[0:1], 1.0, 0", {}, 0x3fe45f306dc9c882},
  });
}

TEST_CASE("parts of a float") {
  check_examples({
      {"v_fract_f32_e32 v0, v2", {f32(-1.25)}, f32(0.75)},
      {"v_fract_f32_e32 v0, v2", {f32(-1e-20F)}, 0x3f7fffff},
      {"v_fract_f64_e32 v[0:1], v[2:3]", {f64(-1e-30)}, 0x3fefffffffffffff},
      {"v_frexp_mant_f32_e32 v0, v2", {f32(-12)}, f32(-0.75)},
      {"v_frexp_exp_i32_f32_e32 v0, v2", {1}, 0xffffff6c},
      {"v_frexp_exp_i32_f32_e32 v0, v2", {kInfinity}, 0},
      {"v_frexp_exp_i16_f16_e32 v0, v2", {0x3400}, 0xffff},
      {"v_ldexp_f32 v0, 1.0, v2", {0xffffff6b}, 1},
      {"v_ldexp_f16_e32 v0, 1.0, v2", {0x7fff}, 0x7c00},
      {"v_cubeid_f32 v0, 1.0, -4.0, 2.0", {}, f32(3)},
      {"v_cubetc_f32 v0, 1.0, -4.0, 2.0", {}, f32(-2)},
      {"v_cubema_f32 v0, 1.0, -4.0, 2.0", {}, f32(-8)},
  });
}

TEST_CASE("conversions to integers saturate and turn NaN into zero") {
  check_examples({
      {"v_cvt_i32_f32_e32 v0, v2", {f32(-2.9F)}, 0xfffffffe},
      {"v_cvt_i32_f32_e32 v0, v2", {f32(3e9F)}, 0x7fffffff},
      {"v_cvt_i32_f32_e32 v0, v2", {kMinusInfinity}, 0x80000000},
      {"v_cvt_u32_f32_e32 v0, v2", {f32(-1)}, 0},
      {"v_cvt_u32_f32_e32 v0, v2", {kQuietNan}, 0},
      {"v_cvt_u32_f64_e32 v0, v[2:3]", {f64(1e10)}, 0xffffffff},
      {"v_cvt_i16_f16_e32 v0, v2", {0xfbff}, 0x8000},
      {"v_cvt_rpi_i32_f32_e32 v0, v2", {f32(-2.5)}, 0xfffffffe},
      {"v_cvt_flr_i32_f32_e32 v0, v2", {f32(-2.5)}, 0xfffffffd},
      {"v_cvt_pknorm_i16_f32 v0, -4.0, 1.0", {}, 0x7fff8001},
      {"v_cvt_pk_i16_i32 v0, v2, -3", {70000}, 0xfffd7fff},
      {"v_cvt_pk_u8_f32 v0, v2, 2, v4", {f32(300), 0x11223344}, 0x11ff3344},
      {"v_cvt_off_f32_i4_e32 v0, 9", {}, f32(-0.4375)},
      {"v_cvt_f32_ubyte2_e32 v0, v2", {0x11ff3344}, f32(255)},
  });
}

TEST_CASE("conversions to 16-bit floats round ties to even") {
  check_examples({
      {"v_cvt_pk_bf16_f32 v0, v2, v4", {0x3f808000, 0x3f818000}, 0x3f823f80},
      {"v_cvt_pk_bf16_f32 v0, v2, v4", {kSignallingNan, 0x7f7fffff}, 0x7f807fc0},
      {"v_cvt_pk_f16_f32 v0, v2, v4", {f32(65519), f32(65520)}, 0x7c007bff},
      {"v_cvt_pkrtz_f16_f32 v0, v2, v4", {f32(1e9F), f32(-1.9999F)}, 0xbfff7bff},
      {"v_cvt_f16_f32_e32 v0, v2", {f32(0x1p-25F)}, 0},
  });
}

TEST_CASE("every f16 survives the trip through f32, and every midpoint rounds as the generic encoder does") {
  TestWave wave;
  int wrong = 0;
  for (std::uint32_t first = 0; first < 0x7c00; first += kLanes) {
    wave.count_from(1, first);
    wave.run("v_cvt_f32_f16_e32 v2, v1");
    wave.run("v_cvt_f16_f32_e32 v3, v2");
    wrong += wave.vector(3) != wave.vector(1) ? 1 : 0;
    for (int lane = 0; lane < kLanes; ++lane) {
      wrong += wave.vector(2)[lane] != f32(kF16.decode(first + lane)) ? 1 : 0;
      wave.vector(4)[lane] = f32((kF16.decode(first + lane) + kF16.decode(first + lane + 1)) / -2);
    }
    wave.run("v_cvt_f16_f32_e32 v5, v4");
    for (int lane = 0; lane < kLanes; ++lane) {
      wrong += wave.vector(5)[lane] != kF16.encode(std::bit_cast<float>(wave.vector(4)[lane])) ? 1 : 0;
    }
  }
  CHECK(wrong == 0);
}

}  // namespace
}  // namespace cdnasim::testing

// Expected values follow the format tables and the conversions of AMD's CDNA4 ISA guide, sections 7.3 and 12.11.
#include "tests/sim/exec/alu/test_wave.h"

namespace cdnasim::testing {
namespace {

constexpr std::uint32_t kSaturating = kHipMode | 1 << 23;

TEST_CASE("8-bit floats are OCP on gfx950") {
  check_examples({
      {"v_cvt_f32_fp8_e32 v0, v2", {0x7e}, f32(448)},
      {"v_cvt_f32_fp8_e32 v0, v2", {0x80}, f32(-0.0F)},
      {"v_cvt_f32_fp8_sdwa v0, v2 src0_sel:BYTE_2", {0x00010000}, f32(0x1p-9F)},
      {"v_cvt_pk_f32_bf8_sdwa v[0:1], v2 src0_sel:WORD_1", {0x7c7b0000}, f32(57344) | 0x7f800000ULL << 32},
      {"v_cvt_pk_fp8_f32 v0, 1.0, -2.0", {}, 0xdeadc038},
      {"v_cvt_pk_fp8_f32 v0, v2, v4 op_sel:[0,0,1]", {f32(17), f32(19)}, 0x5a58beef},
      {"v_cvt_pk_fp8_f32 v0, v2, v4", {f32(464), f32(480)}, 0xdead7f7e},
      {"v_cvt_pk_bf8_f32 v0, v2, -v2", {f32(1e6)}, 0xdeadfc7c},
  });
  check_examples({{"v_cvt_pk_fp8_f32 v0, v2, v4", {f32(-480), 0x7f800000}, 0xdead7efe},
                  {"v_cvt_pk_fp8_f32 v0, v2, 0", {0x7fc00000}, 0xdead007f},
                  {"v_cvt_pk_bf8_f32 v0, v2, -v2", {f32(1e6)}, 0xdeadfb7b}},
                 kSaturating);
}

TEST_CASE("8-bit floats are FNUZ on gfx942") {
  check_examples({{"v_cvt_f32_fp8_e32 v0, v2", {0x7f}, f32(240)},
                  {"v_cvt_f32_bf8_e32 v0, v2", {0x7f}, f32(57344)},
                  {"v_cvt_pk_fp8_f32 v0, 1.0, v2", {f32(-0.0F)}, 0xdead0040},
                  {"v_cvt_pk_fp8_f32 v0, v2, v4", {f32(300), 0x7fc00000}, 0xdead8080}},
                 kHipMode, Target::Gfx942);
  check_examples({{"v_cvt_pk_fp8_f32 v0, v2, -v2", {f32(300)}, 0xdeadff7f}}, kSaturating, Target::Gfx942);
}

TEST_CASE("the scale's exponent multiplies on the way up and divides on the way down") {
  check_examples({
      {"v_cvt_scalef32_f32_fp8 v0, v2, v4 op_sel:[1,1,0]", {0x38000000, f32(-7)}, f32(4)},
      {"v_cvt_scalef32_f16_bf8 v0, v2, 2.0 op_sel:[1,0,1]", {0x3c00}, 0x4000beef},
      {"v_cvt_scalef32_pk_bf16_fp8 v0, v2, 0.5 op_sel:[1,0,0]", {0xc0380000}, 0xbf803f00},
      {"v_cvt_scalef32_pk_f32_fp4 v[0:1], v2, 2.0 op_sel:[0,1,0]", {0x00970000}, f32(12) | f32(-1) << 32},
      {"v_cvt_scalef32_pk_fp8_f32 v0, v2, v4, 4.0 op_sel:[0,0,0,1]", {f32(4), f32(-8)}, 0xc038beef},
      {"v_cvt_scalef32_pk_fp8_f16 v0, v2, 2.0 op_sel:[0,0,1]", {0xc4004000}, 0xc038beef},
      {"v_cvt_scalef32_pk_fp4_f32 v0, v2, v4, 1.0 op_sel:[0,0,1,0]", {f32(2.5), f32(-100)}, 0xdeadf4ef},
      {"v_cvt_scalef32_pk_fp4_bf16 v0, v2, 1.0 op_sel:[0,0,1,1]", {0x3e803f40}, 0x02adbeef},
  });
}

TEST_CASE("stochastic rounding goes up when the random bits carry") {
  // 1 + 1/32 lies a quarter of the way from 1 to the next E4M3 value.
  check_examples({
      {"v_cvt_sr_fp8_f32 v0, v2, v4", {f32(1.03125), 0xbfffffff}, 0xdeadbe38},
      {"v_cvt_sr_fp8_f32 v0, -v2, v4 op_sel:[0,0,0,1]", {f32(1.03125), 0xc0000000}, 0xdeb9beef},
      {"v_cvt_sr_fp8_f32 v0, 1.0, -1", {}, 0xdeadbe38},
      {"v_cvt_sr_bf16_f32 v0, v2, -1 op_sel:[0,0,1]", {0x3f800001}, 0x3f81beef},
      // The second element uses the next random number, 0x80000000.
      {"v_cvt_scalef32_sr_pk_fp4_f32 v0, v[2:3], v4, 1.0", {f32(1.25) | f32(1.25) << 32, 0x40000000}, 0xdeadbe32},
  });
}

TEST_CASE("32 six-bit floats lie end to end in six dwords") {
  // The non-negative E2M3 values, in the order of their codes.
  const auto value = [](int code) {
    return code < 16 ? code / 8.0F : code < 24 ? (code - 8) / 4.0F : (code - 16) / 2.0F;
  };
  TestWave wave;
  for (int code = 0; code < 32; ++code) wave.vector(32 + code % 2 * 16 + code / 2).fill(f32(value(code)));
  wave.run("v_cvt_scalef32_2xpk16_fp6_f32 v[0:5], v[32:47], v[48:63], 1.0");
  for (int bit = 0; bit < 192; ++bit) CHECK((wave.vector(bit / 32)[9] >> bit % 32 & 1) == (bit / 6 >> bit % 6 & 1));

  wave.run("v_cvt_scalef32_pk32_f32_fp6 v[64:95], v[0:5], 4.0");
  for (int code = 0; code < 32; ++code) CHECK(wave.vector(64 + code)[9] == f32(4 * value(code)));
  wave.run("v_cvt_scalef32_pk32_f16_fp6 v[16:31], v[0:5], 2.0");
  wave.run("v_cvt_scalef32_pk32_fp6_f16 v[8:13], v[16:31], 2.0");
  for (int dword = 0; dword < 6; ++dword) CHECK(wave.vector(8 + dword)[9] == wave.vector(dword)[9]);
}

}  // namespace
}  // namespace cdnasim::testing

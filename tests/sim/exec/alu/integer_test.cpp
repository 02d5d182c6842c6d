// Expected values follow the definitions and worked examples of AMD's CDNA4 ISA guide, chapter 12.
#include "tests/sim/exec/alu/test_wave.h"

namespace cdnasim::testing {
namespace {

TEST_CASE("integers wrap, and saturate with clamp") {
  check_examples({
      {"v_add_u32_e32 v0, v2, v4", {0xffffffff, 2}, 1},
      {"v_add_u32_e64 v0, v2, v4 clamp", {0xffffffff, 2}, 0xffffffff},
      {"v_subrev_u32_e64 v0, v2, v4 clamp", {3, 2}, 0},
      {"v_add_i32 v0, v2, v4 clamp", {0x7fffffff, 2}, 0x7fffffff},
      {"v_sub_i32 v0, v2, v4 clamp", {0x80000000, 2}, 0x80000000},
      {"v_add_co_u32_e64 v0, vcc, v2, v4 clamp", {0xffffffff, 2}, 0xffffffff},
      {"v_mad_i32_i24 v0, v2, v4, 1", {0x12ffffff, 3}, 0xfffffffe},
      {"v_mad_u32_u24 v0, v2, v2, 0 clamp", {0xffffff}, 0xffffffff},
      {"v_mul_hi_u32_u24_e32 v0, v2, v2", {0xffffffff}, 0xffff},
      {"v_mul_hi_i32_i24_e32 v0, v2, v4", {0x800000, 0x7fffff}, 0xffffc000},
      {"v_mad_u64_u32 v[0:1], vcc, v2, v2, v[4:5]", {0xffffffff, 2}, 0xfffffffe00000003},
      {"v_mad_i64_i32 v[0:1], vcc, v2, 2, v[4:5] clamp", {0xffffffff, 1ULL << 63}, 1ULL << 63},
      {"v_lshl_add_u64 v[0:1], v[2:3], 4, s[4:5]", {0x10000001, 1}, 0x100000011},
      {"v_med3_i32 v0, -5, v2, 7", {0x80000000}, 0xfffffffb},
      {"v_pk_add_i16 v0, v2, v4 clamp", {0x7fff8000, 0x0001ffff}, 0x7fff8000},
      {"v_pk_sub_u16 v0, v2, v4", {0x00010000, 0x00020001}, 0xffffffff},
      {"v_dot4_i32_i8 v0, v2, v4, 1", {0xff02807f, 0x03030202}, 2},
      {"v_dot8_u32_u4 v0, v2, v2, v4 clamp", {0xffffffff, 0xffffff00}, 0xffffffff},
      {"v_dot2c_i32_i16_e32 v2, v4, v4", {1, 0xfffe0003}, 14},
  });
}

TEST_CASE("older 16-bit instructions clear the high half, and those with op_sel keep the other half") {
  check_examples({
      {"v_add_u16_e32 v0, v2, v4", {0x1111ffff, 0x22220003}, 2},
      {"v_ashrrev_i16_e32 v0, 20, v2", {0x8000}, 0xf800},
      {"v_mad_legacy_u16 v0, 2, 3, 4", {}, 10},
      {"v_mad_u16 v0, 2, 3, 4", {}, 0xdead000a},
      {"v_mad_u16 v0, v2, v2, 1 op_sel:[1,0,0,1]", {0x00030005}, 0x0010beef},
      {"v_add_i16 v0, v2, v2 op_sel:[0,1,1] clamp", {0x70007000}, 0x7fffbeef},
      {"v_mad_u32_u16 v0, v2, v2, v2 op_sel:[1,0,0,0]", {0x00030005}, 0x00030014},
      {"v_ashr_pk_i8_i32 v0, v2, v4, 4", {0x1000, 0xffffffe0}, 0xdeadfe7f},
      {"v_sat_pk_u8_i16_e32 v0, v2", {0x0123ffff}, 0xff00},
  });
}

TEST_CASE("bit fields, permutes and searches") {
  check_examples({
      {"v_bfe_i32 v0, v2, 28, 8", {0x90000000}, 0xfffffff9},
      {"v_bfe_u32 v0, v2, 4, 32", {0xffffffff}, 0},
      {"v_bfi_b32 v0, v2, v4, v6", {0xff00, 0x1234, 0xabcd}, 0x12cd},
      {"v_alignbit_b32 v0, v2, v4, 36", {0x1234567a, 0xbcdef012}, 0xabcdef01},
      {"v_alignbyte_b32 v0, v2, v4, 1", {0x1234567a, 0xbcdef012}, 0x7abcdef0},
      {"v_perm_b32 v0, v2, v4, v6", {0x77665544, 0x33221100, 0x07000403}, 0x77004433},
      {"v_perm_b32 v0, v2, v4, v6", {0x00008000, 0x80000000, 0x0b0a0908}, 0x00ffff00},
      {"v_perm_b32 v0, v2, v2, v4", {0x12345678, 0xff0d0c0c}, 0xffff0000},
      {"v_bitop3_b32 v0, v2, v4, v6 bitop3:0xea", {0xf0, 0xcc, 0xaa}, 0xea},
      {"v_bitop3_b32 v0, v2, v4, v6 bitop3:0x1d", {0xf0, 0xcc, 0xaa}, 0xffffff1d},
      {"v_bitop3_b32 v0, v2, v4, v6", {0xf0, 0xcc, 0xaa}, 0},
      {"v_ffbh_u32_e32 v0, v2", {0x100000ff}, 3},
      {"v_ffbh_i32_e32 v0, v2", {0xfffffffe}, 31},
      {"v_ffbl_b32_e32 v0, v2", {0}, 0xffffffff},
      {"v_lshlrev_b64 v[0:1], v2, v[4:5]", {96, 0x12345678}, 0x12345678ULL << 32},
      {"v_prng_b32_e32 v0, v2", {0x80000001}, 2 ^ 197},
      {"v_lerp_u8 v0, v2, v4, v6", {0xff000102, 0xff010203, 0x00010001}, 0xff010103},
      {"v_sad_u8 v0, v2, v4, 1", {0x0a000005, 0x00030001}, 18},
      {"v_msad_u8 v0, v2, v4, 1", {0x0a000005, 0x00030001}, 8},
      {"v_qsad_pk_u16_u8 v[0:1], v[2:3], 0, v[4:5]", {0x07060504030201, 1}, 0x00160012000e000b},
      {"v_pk_mov_b32 v[0:1], v[2:3], v[4:5] op_sel:[1,0]", {0x200000001, 0x400000003}, 0x300000002},
  });
}

TEST_CASE("SDWA picks fields of the sources and places the result") {
  const auto add = [](const std::string& first, const std::string& fields) {
    return "v_add_u32_sdwa v0, " + first + ", v4 " + fields + " src0_sel:BYTE_2 src1_sel:WORD_1";
  };
  check_examples({
      {add("v2", "dst_sel:DWORD dst_unused:UNUSED_PAD"), {0x11f02233, 0x00024455}, 0xf2},
      {add("sext(v2)", "dst_sel:DWORD dst_unused:UNUSED_PAD"), {0x11f02233, 0x00024455}, 0xfffffff2},
      {add("s2", "dst_sel:BYTE_1 dst_unused:UNUSED_PAD"), {0x11f02233, 0x01024455}, 0x0000f200},
      {add("v2", "dst_sel:BYTE_1 dst_unused:UNUSED_SEXT"), {0x11f02233, 0x01024455}, 0xfffff200},
      {add("v2", "dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE"), {0x11f02233, 0x01024455}, 0xdeadf2ef},
      {"v_cvt_f32_f16_sdwa v0, -v2 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:WORD_1", {0x40000000}, f32(-2)},
      {"v_cmp_eq_u32_sdwa s[0:1], v2, v4 src0_sel:BYTE_3 src1_sel:BYTE_0", {0x05000000, 0x105}, kAllLanes},
  });
}

TEST_CASE("a carry chain adds 64 bits in the active lanes only") {
  TestWave wave;
  wave.fill_pair(2, 0x1fffffff0);
  wave.count_from(4, 0);
  wave.set_scalar_pair(kExec, 0x00000001000ff001);
  wave.run("v_add_co_u32_e32 v2, vcc, v2, v4");
  CHECK(wave.scalar_pair(kVcc) == 0x00000001000f0000);
  wave.run("v_addc_co_u32_e64 v3, s[0:1], v3, 0, vcc");
  CHECK(wave.scalar_pair(0) == 0);
  for (int lane = 0; lane < kLanes; ++lane) {
    CHECK(wave.vector_pair(2, lane) == 0x1fffffff0 + ((wave.exec() >> lane & 1) != 0 ? lane : 0));
  }
}

TEST_CASE("v_cmp clears inactive lanes and v_cmpx narrows EXEC") {
  TestWave wave;
  wave.count_from(1, -4);
  wave.set_scalar_pair(kExec, ~1ULL);
  wave.run("v_cmp_gt_i32_e32 vcc, 4, v1");
  CHECK(wave.scalar_pair(kVcc) == 0xfe);
  wave.run("v_cndmask_b32_e64 v0, 1, 2, vcc");
  CHECK(wave.vector(0)[7] == 2);
  CHECK(wave.vector(0)[8] == 1);
  wave.run("v_cmpx_gt_u32_e64 s[0:1], 4, v1");
  CHECK(wave.scalar_pair(0) == 0xf0);
  CHECK(wave.exec() == 0xf0);
}

TEST_CASE("a destination may overlap its sources") {
  check_examples({
      {"v_pk_mov_b32 v[2:3], v[2:3], v[2:3] op_sel:[1,0]", {0x200000001}, 0x100000002},
      {"v_pk_add_f32 v[2:3], v[2:3], 0 op_sel:[1,0] op_sel_hi:[0,0]", {f32(1)}, f32(1) << 32},
      {"v_mad_u64_u32 v[2:3], vcc, v3, v2, v[2:3]", {0x200000003}, 0x200000009},
  });
}

}  // namespace
}  // namespace cdnasim::testing

// Expected values follow the definitions and worked examples of AMD's CDNA4 ISA guide, chapter 12.
#include "sim/support/error.h"
#include "tests/sim/exec/alu/test_wave.h"
#include "tests/support/error_message.h"

namespace cdnasim::testing {
namespace {

TEST_CASE("scalar bit operations") {
  check_examples({
      {"s_absdiff_i32 s0, s2, s4", {0x80000000, 1}, 0x7fffffff},
      {"s_absdiff_i32 s0, s2, s4", {0x80000000, 0}, 0x80000000},
      {"s_abs_i32 s0, s2", {0x80000002}, 0x7ffffffe},
      {"s_bcnt0_i32_b32 s0, s2", {0xcccccccc}, 16},
      {"s_ff0_i32_b32 s0, s2", {0xfffeffff}, 16},
      {"s_ff1_i32_b64 s0, s[2:3]", {0}, 0xffffffff},
      {"s_ff1_i32_b64 s0, s[2:3]", {1ULL << 40}, 40},
      {"s_flbit_i32_b32 s0, s2", {0x0000cccc}, 16},
      {"s_flbit_i32 s0, s2", {0xffff3333}, 16},
      {"s_flbit_i32 s0, s2", {0xffffffff}, 0xffffffff},
      {"s_bfe_u32 s0, s2, 0x80004", {0xabcd}, 0xbc},
      {"s_bfe_i32 s0, s2, 0x80004", {0xabcd}, 0xffffffbc},
      {"s_bfe_i32 s0, s2, 4", {0xabcd}, 0},
      {"s_bfe_i64 s[0:1], s[2:3], 0x200000", {0x80000000}, 0xffffffff80000000},
      {"s_bfe_u64 s[0:1], s[2:3], 0x7f0008", {~0ULL}, ~0ULL >> 8},
      {"s_bfm_b64 s[0:1], 8, 36", {}, 0xffULL << 36},
      {"s_lshl_b32 s0, s2, 33", {3}, 6},
      {"s_ashr_i64 s[0:1], s[2:3], 60", {1ULL << 63}, ~7ULL},
      {"s_brev_b64 s[0:1], s[2:3]", {0x1d}, 0xb8ULL << 56},
      {"s_wqm_b32 s0, s2", {0x10020800}, 0xf00f0f00},
      {"s_quadmask_b32 s0, s2", {0x10020800}, 0x94},
      {"s_bitreplicate_b64_b32 s[0:1], s2", {0x80000005}, 0xc000000000000033},
      {"s_bitset0_b32 s0, 0", {}, kUntouched - 1},
      {"s_pack_lh_b32_b16 s0, s2, s4", {0x11112222, 0x33334444}, 0x33332222},
      {"s_mul_hi_i32 s0, -2, s2", {0x7fffffff}, 0xffffffff},
  });
}

TEST_CASE("a constant's bits depend on the operand's type") {
  check_examples({
      {"s_mov_b32 s0, 1.0", {}, f32(1)},
      {"s_mov_b64 s[0:1], 1.0", {}, f64(1)},
      {"s_mov_b32 s0, 0.15915494", {}, 0x3e22f983},
      {"s_mov_b64 s[0:1], 0.15915494309189532", {}, 0x3fc45f306dc9c882},
      {"s_mov_b64 s[0:1], -16", {}, ~15ULL},
      {"s_mov_b64 s[0:1], 0xfffffff0", {}, 0xfffffff0},
      {"s_ashr_i64 s[0:1], 0xffffff00, 4", {}, ~15ULL},
      {"s_movk_i32 s0, 0xfffb", {}, 0xfffffffb},
      {"s_mulk_i32 s2, 0xffff", {5}, 0xfffffffb},
      {"s_mov_b64 s[0:1], src_shared_base", {}, kSharedAperture},
      {"s_mov_b32 s0, src_execz", {}, 0},
      {"v_add_f16_e32 v0, 0.15915494, v2", {0}, 0x3118},
      {"v_cvt_f32_bf16_e32 v0, -2.0", {}, f32(-2)},
      {"v_fmac_f64_e32 v[2:3], 0x3ff80000, v[4:5]", {f64(1), f64(2)}, f64(4)},
      {"v_fmac_f64_e32 v[2:3], 0x20, v[4:5]", {0, f64(1)}, 0x20ULL << 32},
      {"v_fmac_f64_e32 v[2:3], 32, v[4:5]", {0, f64(1)}, 32},
      {"v_pk_add_f16 v0, 1.0, v2", {0x40004000}, 0x40004200},
      {"v_pk_add_f16 v0, 1.0, v2 op_sel_hi:[0,1]", {0x40004000}, 0x42004200},
      {"v_pk_add_u16 v0, -1, v2", {0x00050005}, 0x00040004},
  });
}

TEST_CASE("SCC is a carry, an overflow, a comparison or a test for zero") {
  struct Case {
    const char* text;
    bool before;
    bool after;
  };
  for (const Case& c : std::initializer_list<Case>{
           {"s_add_u32 s0, -1, 1", false, true},
           {"s_add_i32 s0, -1, 1", true, false},
           {"s_add_i32 s0, 0x7fffffff, 1", false, true},
           {"s_sub_u32 s0, 0, 1", false, true},
           {"s_sub_i32 s0, 0x80000000, 1", false, true},
           {"s_addc_u32 s0, -1, 0", true, true},
           {"s_subb_u32 s0, 5, 5", true, true},
           {"s_subb_u32 s0, 6, 5", true, false},
           {"s_lshl4_add_u32 s0, 0x10000000, 0", false, true},
           {"s_min_i32 s0, -1, 0", false, true},
           {"s_and_b32 s0, 1, 2", true, false},
           {"s_mul_i32 s0, 0, 0", true, true},
           {"s_mov_b32 s0, 1", false, false},
           {"s_cmp_lt_u32 -1, 0", true, false},
           {"s_cmpk_lt_i32 s0, 0xffff", false, true},
           {"s_cmpk_lt_u32 s0, 0xffff", true, false},
           {"s_bitcmp1_b64 -1, 63", false, true},
       }) {
    TestWave wave;
    wave.scc = c.before;
    wave.run(c.text);
    CHECK_MESSAGE(wave.scc == c.after, std::string(c.text));
  }
}

TEST_CASE("saveexec keeps the old EXEC and wrexec the new") {
  TestWave wave;
  wave.set_scalar_pair(kExec, 0b1100);
  wave.run("s_andn2_saveexec_b64 s[0:1], 10");
  CHECK(wave.scalar_pair(0) == 0b1100);
  CHECK(wave.exec() == 0b0010);
  CHECK(wave.scc);
  wave.run("s_andn1_wrexec_b64 s[0:1], 2");
  CHECK(wave.scalar_pair(0) == 0);
  CHECK(wave.exec() == 0);
  CHECK_FALSE(wave.scc);
}

TEST_CASE("hardware registers are read and written by field") {
  TestWave wave;
  wave.xcd = 5;
  wave.hardware_id = 0x1234;
  wave.run("s_getreg_b32 s0, hwreg(HW_REG_XCC_ID)");
  wave.run("s_getreg_b32 s1, hwreg(HW_REG_HW_ID, 8, 4)");
  CHECK(wave.scalars[0] == 5);
  CHECK(wave.scalars[1] == 2);
  wave.run("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 4");
  CHECK(wave.mode == 0x3c0);
  wave.mode |= 1 << 28;  // VSKIP, as s_setvskip leaves it.
  wave.run("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 28, 1), 1");
  wave.run("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 28, 1), 0");
  CHECK(wave.mode == 0x3c0);
  CHECK_CONTAINS(error_message<KernelFault>([&] { wave.run("s_getreg_b32 s0, hwreg(HW_REG_IB_STS)"); }), "IB_STS");
  CHECK_CONTAINS(error_message<KernelFault>([&] { wave.run("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 28, 1), 1"); }),
                 "VSKIP");
}

TEST_CASE("M0 indexes scalar registers") {
  TestWave wave;
  wave.run("s_mov_b32 m0, 10");
  wave.run("s_movreld_b32 s7, 42");
  CHECK(wave.scalars[17] == 42);
  wave.run("s_movrels_b32 s5, s7");
  CHECK(wave.scalars[5] == 42);

  wave.run("s_mov_b32 s0, 9");
  wave.run("s_mov_b32 m0, -1");
  const auto before = wave.scalars;
  wave.run("s_movreld_b64 s[4:5], 0");
  CHECK(wave.scalars == before);
  wave.run("s_movrels_b32 s5, s7");
  CHECK(wave.scalars[5] == 9);
}

TEST_CASE("M0 indexes vector registers while indexing is on") {
  TestWave wave;
  for (int index = 0; index < 16; ++index) wave.vector(index).fill(100 + index);
  wave.run("s_set_gpr_idx_on 3, gpr_idx(SRC1)");
  wave.run("v_add_u32_e32 v20, v1, v1");
  CHECK(wave.vector(20)[0] == 101 + 104);
  wave.run("s_set_gpr_idx_mode gpr_idx(SRC0,DST)");
  wave.run("v_mov_b32_e32 v20, v2");
  CHECK(wave.vector(23)[0] == 105);

  wave.run("s_set_gpr_idx_idx 0xff");
  wave.run("v_mov_b32_e32 v20, v2");
  wave.run("v_readfirstlane_b32 s0, v2");
  CHECK(wave.scalars[0] == 100);
  wave.run("s_set_gpr_idx_off");
  wave.run("v_mov_b32_e32 v20, v2");
  CHECK(wave.vector(20)[0] == 102);
}

TEST_CASE("operands that do not suit the mnemonic bind to nothing") {
  for (const char* text :
       {"s_add_u32", "s_add_u32 v0, s1, s2", "s_mov_b64 exec_hi, 0", "s_getreg_b32 s0, 5", "v_add_f32 v0",
        "v_add_f64 v0, v1, v2", "v_add_f32 s0, v1, v2", "v_mov_b32 v0, src_lds_direct", "v_mov_b32_dpp v0, v1",
        "v_cvt_scalef32_pk32_f32_fp6 v[0:31], 0, v1", "v_readlane_b32 s0, v1", "s_branch 4", "v_invented v0, v1"}) {
    CHECK_MESSAGE(!bind_alu(parse_instruction(text), Target::Gfx950), std::string(text));
  }
}

}  // namespace
}  // namespace cdnasim::testing

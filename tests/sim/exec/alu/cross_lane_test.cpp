// Expected values follow AMD's CDNA4 ISA guide, sections 12.8, 12.11 and 13.3.9.
#include "tests/sim/exec/alu/test_wave.h"

namespace cdnasim::testing {
namespace {

/// v1 holds 100 plus the lane number.
struct NumberedWave : TestWave {
  NumberedWave() { count_from(1, 100); }
};

TEST_CASE("each DPP pattern reads the right lane") {
  struct Case {
    std::string pattern;
    int lane;
    std::uint32_t value;
  };
  for (const Case& c : std::initializer_list<Case>{
           {"quad_perm:[3,0,1,1]", 20, 123},
           {"quad_perm:[3,0,1,1]", 23, 121},
           {"row_shl:3", 28, 131},
           {"row_shl:3", 29, kUntouched},
           {"row_shr:3", 19, 116},
           {"row_shr:3", 18, kUntouched},
           {"row_shr:3 bound_ctrl:1", 18, 0},
           {"row_ror:3", 18, 131},
           {"wave_shl:1", 15, 116},
           {"wave_shl:1", 63, kUntouched},
           {"wave_shr:1", 0, kUntouched},
           {"wave_rol:1", 63, 100},
           {"wave_ror:1", 0, 163},
           {"row_mirror", 17, 130},
           {"row_half_mirror", 17, 122},
           {"row_bcast:15", 50, 147},
           {"row_bcast:31", 50, 131},
           {"row_newbcast:5", 50, 153},
           {"row_mirror row_mask:0xd bank_mask:0xf", 17, kUntouched},
           {"row_mirror row_mask:0xf bank_mask:0xb bound_ctrl:1", 25, kUntouched},
           {"row_mirror row_mask:0x2 bank_mask:0x4", 25, 122},
       }) {
    NumberedWave wave;
    wave.run("v_mov_b32_dpp v0, v1 " + c.pattern);
    CHECK_MESSAGE(wave.vector(0)[c.lane] == c.value, c.pattern);
  }
}

TEST_CASE_FIXTURE(NumberedWave, "DPP treats an inactive lane as out of range") {
  set_scalar_pair(kExec, ~0b10000ULL);
  run("v_add_u32_dpp v2, v1, v1 row_shr:1 row_mask:0xf bank_mask:0xf");
  run("v_add_u32_dpp v3, v1, v1 row_shr:1 row_mask:0xf bank_mask:0xf bound_ctrl:1");
  CHECK(vector(2)[5] == kUntouched);
  CHECK(vector(3)[5] == 105);
  CHECK(vector(3)[4] == kUntouched);
  CHECK(vector(3)[6] == 105 + 106);
}

TEST_CASE_FIXTURE(NumberedWave, "the usual DPP scan sums the wave in place") {
  for (const std::string step :
       {"row_shr:1", "row_shr:2", "row_shr:4", "row_shr:8", "row_bcast:15 row_mask:0xa", "row_bcast:31 row_mask:0xc"}) {
    run("v_add_u32_dpp v1, v1, v1 " + step);
  }
  for (int lane = 0; lane < kLanes; ++lane) CHECK(vector(1)[lane] == (lane + 1) * (200 + lane) / 2);
}

TEST_CASE_FIXTURE(NumberedWave, "DPP broadcasts both dwords of a 64-bit value") {
  count_from(0, 0);
  run("v_mov_b64_dpp v[2:3], v[0:1] row_newbcast:2 row_mask:0xf bank_mask:0xf");
  CHECK(vector_pair(2, 40) == vector_pair(0, 34));
}

TEST_CASE_FIXTURE(NumberedWave, "single lanes are read and written whatever EXEC is") {
  set_scalar_pair(kExec, 0b11000);
  run("v_readfirstlane_b32 s0, v1");
  CHECK(scalars[0] == 103);
  set_scalar_pair(kExec, 0);
  run("v_readlane_b32 s1, v1, s0");
  CHECK(scalars[1] == 100 + 103 % 64);
  run("v_writelane_b32 v1, s1, 0");
  run("v_readfirstlane_b32 s2, v1");
  CHECK(scalars[2] == scalars[1]);
  CHECK(vector(1)[1] == 101);
}

TEST_CASE_FIXTURE(NumberedWave, "permlane swaps the odd rows or upper half of the first with the rest of the second") {
  const auto rows = [&](int index) {
    return std::array{vector(index)[0], vector(index)[16], vector(index)[32], vector(index)[48]};
  };
  count_from(0, 0);
  SUBCASE("16") {
    run("v_permlane16_swap_b32_e32 v0, v1");
    CHECK(rows(0) == std::array{0U, 100U, 32U, 132U});
    CHECK(rows(1) == std::array{16U, 116U, 48U, 148U});
  }
  SUBCASE("32") {
    run("v_permlane32_swap_b32_e32 v0, v1");
    CHECK(rows(0) == std::array{0U, 16U, 100U, 116U});
    CHECK(rows(1) == std::array{32U, 48U, 132U, 148U});
  }
  SUBCASE("v_swap_b32 swaps active lanes") {
    set_scalar_pair(kExec, 1 << 16);
    run("v_swap_b32 v0, v1");
    CHECK(rows(0) == std::array{0U, 116U, 32U, 48U});
    CHECK(rows(1) == std::array{100U, 16U, 132U, 148U});
  }
}

TEST_CASE_FIXTURE(NumberedWave, "mbcnt counts the set bits below each lane") {
  set_scalar_pair(0, 0x5555555555555555);
  run("v_mbcnt_lo_u32_b32 v0, s0, 0");
  run("v_mbcnt_hi_u32_b32 v0, s1, v0");
  for (int lane = 0; lane < kLanes; ++lane) CHECK(vector(0)[lane] == (lane + 1) / 2);
}

TEST_CASE_FIXTURE(NumberedWave, "AGPRs are registers of their own") {
  run("v_accvgpr_write_b32 a0, v1");
  run("v_accvgpr_mov_b32 a7, a0");
  run("v_accvgpr_read_b32 v2, a7");
  CHECK(vector(2)[9] == 109);
  CHECK(vector(0)[9] == kUntouched);
  CHECK(vector(7)[9] == kUntouched);
}

}  // namespace
}  // namespace cdnasim::testing

// Counts come from the CDNA4 ISA guide, 4.5 and 7.6, and from the llvm-project pull requests named below.
#include <fmt/core.h>

#include "tests/sim/tools/check/checked.h"

namespace cdnasim::testing {
namespace {

Checked with_gap(const std::string& gpu, const std::string& first, int states, const std::string& second) {
  return {fmt::format("{} ; first\n{}{} ; second\n", first, times(states, "s_nop 0\n"), second),
          {.gpu = gpu},
          {.workgroups = 0}};
}

void needs(const std::string& gpu, const std::string& first, int states, const std::string& second) {
  INFO(gpu, ": ", first, " then ", second);
  CHECK(with_gap(gpu, first, states, second).silent());
  if (states == 0) return;
  CHECK_CONTAINS(with_gap(gpu, first, states - 1, second).only(Severity::Error, "missing_wait_states").fix, "s_nop 0");
}

const std::string kMfma = "v_mfma_f32_16x16x16_f16 v[0:3], v[40:41], v[42:43], v[4:7]";

TEST_CASE("an MFMA's result needs wait states by passes and target (pull request 126132)") {
  struct Row {
    std::string mfma;
    int gfx942, gfx950;
  };
  for (const Row& row : {Row{"v_mfma_f32_4x4x4_16b_f16 v[0:3], v[40:41], v[42:43], 0", 5, 5}, Row{kMfma, 7, 8},
                         Row{"v_mfma_f32_32x32x8_f16 v[0:15], v[40:41], v[42:43], 0", 11, 12},
                         Row{"v_mfma_f32_32x32x4_2b_f16 v[0:31], v[40:41], v[42:43], 0", 19, 20},
                         Row{"v_mfma_f32_16x16x4_f32 v[0:3], v40, v41, 0", 10, 10},
                         Row{"v_mfma_f64_16x16x4_f64 v[0:7], v[40:41], v[42:43], 0", 11, 19}}) {
    needs("mi300x", row.mfma, row.gfx942, "v_mov_b32 v50, v1");
    needs("mi355x", row.mfma, row.gfx950, "v_mov_b32 v50, v1");
  }
}

TEST_CASE("each other pair needs the count that the guide gives") {
  struct Row {
    std::string first;
    int states;
    std::string second;
  };
  const Row rows[] = {
      {kMfma, 0, "v_mfma_f32_16x16x16_f16 v[0:3], v[40:41], v[42:43], v[0:3]"},
      {kMfma, 6, "v_mfma_f32_16x16x16_f16 v[8:11], v[40:41], v[42:43], v[2:5]"},
      {kMfma, 8, "v_mfma_f32_16x16x16_f16 v[8:11], v[0:1], v[42:43], 0"},
      {kMfma, 8, "ds_write_b32 v50, v3"},
      {kMfma, 8, "v_mov_b32 v3, 0"},
      {kMfma, 3, "v_mov_b32 v4, 0"},
      {kMfma, 0, "v_mov_b32 v40, 0"},
      {"v_mov_b32 v40, 0", 2, kMfma},
      {"v_mov_b32 v1, 0", 2, "v_mov_b32_dpp v2, v1 row_shr:1 row_mask:0xf bank_mask:0xf"},
      {"v_mov_b32 v1, 0", 2, "v_permlane32_swap_b32 v2, v1"},
      {"v_mov_b32 v1, 0", 1, "v_readfirstlane_b32 s0, v1"},
      {"v_exp_f32 v1, v0", 1, "v_add_f32 v2, v1, v1"},
      {"v_exp_f32 v1, v0", 1, "v_fmac_f32 v1, v2, v3"},
      {"v_fma_mixhi_f16 v1, v2, v3, v4", 0, "v_pk_mul_f16 v2, v1, v1"},
      {"v_exp_f32 v1, v0", 0, "v_log_f32 v2, v1"},
      {"v_mov_b32_sdwa v1, v0 dst_sel:WORD_1", 1, "v_add_f32 v2, v1, v1"},
      {"v_dot2_f32_f16 v1, v2, v3, v1", 0, "v_dot2_f32_f16 v1, v2, v3, v1"},
      {"v_dot2_f32_f16 v1, v2, v3, v1", 3, "v_add_f32 v2, v1, v1"},
      {"v_readfirstlane_b32 s4, v1", 2, "v_add_u32 v2, s4, v1"},
      {"v_readfirstlane_b32 s4, v1", 4, "v_readlane_b32 s5, v1, s4"},
      {"v_readfirstlane_b32 s4, v1", 5, "buffer_load_dword v2, off, s[8:11], s4"},
      {"v_cmp_eq_u32 vcc, v0, v1", 4, "v_div_fmas_f32 v2, v0, v1, v3"},
      {"v_cmpx_eq_u32 vcc, v0, v1", 4, kMfma},
      {"v_cmpx_eq_u32 vcc, v0, v1", 5, "v_mov_b32_dpp v2, v1 row_shr:1 row_mask:0xf bank_mask:0xf"},
      {"s_mov_b32 m0, 0", 1, "global_load_lds_dword v[0:1], off"},
      {"s_setreg_b32 hwreg(HW_REG_MODE, 0, 2), s0", 2, "s_getreg_b32 s1, hwreg(HW_REG_MODE)"},
      {"global_store_dwordx4 v[0:1], v[4:7], off", 2, "v_mov_b32 v5, 0"},
      {"global_store_dwordx2 v[0:1], v[4:5], off", 0, "v_mov_b32 v5, 0"},
      {"buffer_store_dwordx4 v[4:7], v0, s[8:11], 0 offen", 2, "v_mov_b32 v5, 0"},
  };
  for (const Row& row : rows) needs("mi355x", row.first, row.states, row.second);
}

TEST_CASE("what only one source asks for is a warning that says which") {
  struct Row {
    std::string first;
    int states;
    std::string second, reason;
  };
  const Row rows[] = {
      {"v_cmp_eq_u32 vcc, v0, v1", 2, "v_cndmask_b32 v2, v0, v1, vcc", "LLVM leaves that many"},
      {"v_pk_mul_f32 v[2:3], v[4:5], v[6:7]", 1, "v_mov_b32 v8, v2", "LLVM leaves that many"},
      {"s_mov_b32 m0, 0", 1, "buffer_load_dword v0, s[8:11], 0 offen lds", "LLVM leaves that many"},
      {"v_dot2_f32_f16 v40, v2, v3, v1", 3, kMfma, "LLVM does not leave them"},
      {"v_mov_b32 v1, 0", 2, "v_add_f32_dpp v2, v3, v1 row_shr:1 row_mask:0xf bank_mask:0xf", "AMD's own kernels"},
      {"global_load_dword v1, v0, s[0:1]", 1, "global_load_dword v0, v2, s[0:1]", "XNACK"},
  };
  for (const Row& row : rows) {
    INFO(row.first, " then ", row.second);
    CHECK(with_gap("mi355x", row.first, row.states, row.second).silent());
    CHECK_CONTAINS(with_gap("mi355x", row.first, 0, row.second).only(Severity::Warning, "missing_wait_states").message,
                   row.reason);
  }
}

TEST_CASE("code that is built to run without XNACK may overwrite a clause's sources") {
  const std::string target = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx950:xnack-\"\n";
  CHECK(
      with_gap("mi355x", target + "global_load_dword v1, v0, s[0:1]", 0, "global_load_dword v0, v2, s[0:1]").silent());
}

TEST_CASE("where hardware needed fewer than the tables, the range between is a warning") {
  SUBCASE("a store with an SGPR offset (pull request 197267)") {
    const auto gap = [](int states) {
      return with_gap("mi355x", "buffer_store_dwordx4 v[4:7], v0, s[8:11], s2 offen", states,
                      "v_pk_mul_f32 v[4:5], v[10:11], v[12:13]");
    };
    CHECK_CONTAINS(gap(0).only(Severity::Error, "missing_wait_states").message, "v[4:5]");
    gap(1).only(Severity::Warning, "missing_wait_states");
    CHECK(gap(2).silent());
  }
  SUBCASE("two shapes on one accumulator (pull request 218363)") {
    const std::string wide = "v_mfma_f32_16x16x32_f16 v[0:3], v[40:43], v[44:47], v[0:3]";
    const std::string narrow = "v_mfma_f32_16x16x16_f16 v[0:3], v[40:41], v[42:43], v[0:3]";
    with_gap("mi355x", wide, 4, narrow).only(Severity::Error, "missing_wait_states");
    with_gap("mi355x", wide, 5, narrow).only(Severity::Warning, "missing_wait_states");
    CHECK(with_gap("mi355x", wide, 6, narrow).silent());
    CHECK(with_gap("mi355x", wide, 0, wide).silent());
  }
}

TEST_CASE("MFMAs in between that hold the pipe long enough leave only a warning") {
  const std::string other = "v_mfma_f32_16x16x16_f16 v[8:11], v[40:41], v[42:43], v[8:11]\n";
  const auto after = [&](int others) {
    return Checked(kMfma + " ; first\n" + times(others, other) + "v_mov_b32 v50, v1 ; second\n", {.gpu = "mi300x"});
  };
  after(1).only(Severity::Error, "missing_wait_states");
  after(2).only(Severity::Warning, "missing_wait_states");
}

TEST_CASE("hazards are followed along branches") {
  const auto looping = [](int trips) {
    return Checked(fmt::format("s_mov_b32 s0, {}\ntop:\nv_mov_b32 v50, v1 ; second\ns_nop 1\n{} ; first\n"
                               "s_sub_u32 s0, s0, 1\ns_cmp_lg_u32 s0, 0\ns_cbranch_scc1 top\ns_endpgm\n",
                               trips, "v_mfma_f32_16x16x16_f16 v[0:3], v[40:41], v[42:43], 0"),
                   {.gpu = "mi300x"});
  };
  CHECK_CONTAINS(looping(2).only(Severity::Error, "missing_wait_states").fix, "s_nop 3");
  CHECK_CONTAINS(looping(1).only(Severity::Warning, "missing_wait_states").message, "No wave");
}

}  // namespace
}  // namespace cdnasim::testing

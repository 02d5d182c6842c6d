#include "sim/isa/register_use.h"

#include <doctest/doctest.h>

namespace cdnasim {

TEST_CASE("each kind of instruction reads and writes what the ISA guide says") {
  struct Row {
    std::string text, reads, writes;
  };
  const Row rows[] = {
      {"s_addc_u32 s0, s1, 0", "s1, scc", "s0, scc"},
      {"s_mul_i32 s0, s1, s2", "s[1:2]", "s0"},
      {"s_cmpk_eq_u32 s3, 0x10", "s3", "scc"},
      {"s_and_saveexec_b64 s[0:1], vcc", "vcc, exec", "s[0:1], exec, scc"},
      {"s_cbranch_execz 12", "exec", ""},
      {"s_setreg_b32 hwreg(HW_REG_MODE, 0, 2), s1", "s1, mode", "mode"},
      {"v_addc_co_u32_e32 v0, vcc, v1, v2, vcc", "v[1:2], vcc, exec", "v0, vcc"},
      {"v_cmpx_lt_u32_e64 s[2:3], v0, 4", "v0, exec", "s[2:3], exec"},
      {"v_fmac_f32_e32 v0, s1, v2", "v0, v2, s1, exec, mode", "v0"},
      {"v_readlane_b32 vcc_lo, v1, 3", "v1", "vcc_lo"},
      {"v_permlane32_swap_b32_e32 v0, v2", "v0, v2, exec", "v0, v2"},
      {"v_mov_b32_dpp v0, v2 row_shr:1 row_mask:0xf bank_mask:0xf", "v0, v2, exec", "v0"},
      {"v_mov_b32_dpp v0, v2 row_shr:1 row_mask:0xf bank_mask:0xf bound_ctrl:1", "v2, exec", "v0"},
      {"v_mov_b32_sdwa v0, v2 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:DWORD", "v0, v2, exec", "v0"},
      {"buffer_load_dword v1, s[4:7], 0 offen lds", "v1, s[4:7], m0, exec", ""},
      {"global_load_lds_dwordx4 v[2:3], off", "v[2:3], m0, exec", ""},
      {"buffer_atomic_cmpswap v[0:1], off, s[4:7], 0 sc0", "v[0:1], s[4:7], exec", "v0"},
      {"global_atomic_add v0, v2, v4, s[0:1] sc0", "v2, v4, s[0:1], exec", "v0"},
      {"ds_read_b128 a[0:3], v1 offset:16", "v1, exec", "a[0:3]"},
  };
  for (const Row& row : rows) {
    CAPTURE(row.text);
    const RegisterUse use = register_use(parse_instruction(row.text));
    CHECK(register_names(use.reads) == row.reads);
    CHECK(register_names(use.writes) == row.writes);
  }
}

TEST_CASE("a memory instruction's address is apart from its data") {
  struct Row {
    std::string text, address, data;
  };
  const Row rows[] = {
      {"global_store_dwordx2 v0, v[2:3], s[0:1]", "v0, s[0:1], exec", "v[2:3]"},
      {"scratch_store_dword off, v1, s3", "s3, exec", "v1"},
      {"flat_atomic_add v[0:1], v4", "v[0:1], exec", "v4"},
      {"buffer_store_dword v2, v0, s[4:7], s9 offen", "v0, s[4:7], s9, exec", "v2"},
      {"ds_write2_b32 v0, v2, v4 offset1:1", "v0, exec", "v2, v4"},
      {"ds_bpermute_b32 v0, v2, v4", "v2, exec", "v4"},
      {"ds_swizzle_b32 v0, v2 offset:swizzle(SWAP,1)", "exec", "v2"},
      {"ds_write_addtid_b32 v2", "m0, exec", "v2"},
      {"s_load_dwordx2 s[4:5], s[0:1], s3 offset:0x8", "s[0:1], s3", ""},
  };
  for (const Row& row : rows) {
    CAPTURE(row.text);
    const RegisterUse use = register_use(parse_instruction(row.text));
    CHECK(register_names(use.address) == row.address);
    CHECK(register_names(use.data) == row.data);
  }
}

}  // namespace cdnasim

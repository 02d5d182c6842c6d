// The fuzzer puts its instructions before s_endpgm.
  .text
  .globl around
  .p2align 8
  .type around,@function
around:
  s_load_dwordx2 s[0:1], s[0:1], 0
  s_mov_b32 s2, 0x10000
  s_mov_b32 s3, 0x27000
  s_waitcnt lgkmcnt(0)
  // The examples of opcodes use every 16th SGPR and every 32nd VGPR. These get an address or a buffer descriptor.
  .irp first, 16, 32, 48
    s_mov_b64 s[\first:\first+1], s[0:1]
    s_mov_b64 s[\first+2:\first+3], s[2:3]
  .endr
  v_lshlrev_b32 v32, 4, v0
  v_mov_b32 v33, 0
  v_lshl_add_u64 v[2:3], v[32:33], 0, s[0:1]
  v_cvt_f32_u32 v64, v0
  v_sub_u32 v96, 7, v0
  s_endpgm

  .rodata
  .p2align 6
  .amdhsa_kernel around
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_kernarg_size 8
    .amdhsa_group_segment_fixed_size 4096
    .amdhsa_private_segment_fixed_size 64
    .amdhsa_next_free_vgpr 320
    .amdhsa_next_free_sgpr 96
    .amdhsa_accum_offset 192
  .end_amdhsa_kernel

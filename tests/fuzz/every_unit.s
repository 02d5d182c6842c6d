// A snippet that gives every part of a fuzzed machine some work.
  v_lshlrev_b32 v1, 4, v0
  s_load_dwordx2 s[4:5], s[0:1], 0
  s_mov_b32 s8, 1
again:
  global_load_dwordx4 v[4:7], v1, s[2:3]
  ds_write_b128 v1, v[4:7]
  s_waitcnt vmcnt(0) lgkmcnt(0)
  s_barrier
  ds_read_b64 v[8:9], v1
  ds_read2_b32 v[10:11], v1 offset1:1
  ds_read_b128 v[4:7], v1
  v_mfma_f32_16x16x16_f16 a[0:3], v[4:5], v[6:7], a[0:3]
  v_exp_f32 v2, v2
  global_store_dword v1, v2, s[2:3]
  global_atomic_add v1, v2, s[2:3]
  s_sleep 1
  s_sub_u32 s8, s8, 1
  s_cbranch_scc0 again

; A pasted loop: reads two fragments from LDS, and multiplies them. v0 holds each lane's address, so give it as in
;   cdnasim run loop.s --waves 4 --trips 100 --register 'v0=lane*16'
loop:
  ds_read_b128 v[4:7], v0
  ds_read_b128 v[8:11], v0 offset:4096
  s_waitcnt lgkmcnt(0)
  v_mfma_f32_16x16x16_f16 a[0:3], v[4:5], v[8:9], a[0:3]
  v_mfma_f32_16x16x16_f16 a[0:3], v[6:7], v[10:11], a[0:3]
  s_sub_u32 s0, s0, 1
  s_cmp_lg_u32 s0, 0
  s_cbranch_scc1 loop

// y[i] += a * x[i], for workgroups of 64 threads.
  .text
  .globl axpy
  .p2align 8
  .type axpy,@function
axpy:
  s_load_dwordx4 s[4:7], s[0:1], 0
  s_load_dwordx2 s[8:9], s[0:1], 16
  v_lshl_or_b32 v0, s2, 6, v0
  v_lshlrev_b32 v0, 2, v0
  s_waitcnt lgkmcnt(0)
  global_load_dword v1, v0, s[4:5]
  global_load_dword v2, v0, s[8:9]
  s_waitcnt vmcnt(0)
  v_mul_f32 v1, s6, v1
  v_add_f32 v1, v1, v2
  global_store_dword v0, v1, s[8:9]
  s_endpgm
.Lend:
  .size axpy, .Lend - axpy

  .rodata
  .p2align 6
  .amdhsa_kernel axpy
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_kernarg_size 24
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 10
    .amdhsa_accum_offset 4
  .end_amdhsa_kernel

  .amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: axpy
    .symbol: axpy.kd
    .kernarg_segment_size: 24
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 16
    .vgpr_count: 4
    .max_flat_workgroup_size: 64
    .reqd_workgroup_size: [64, 1, 1]
    .args:
      - {.name: x, .offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}
      - {.name: a, .offset: 8, .size: 4, .value_kind: by_value}
      - {.name: result, .offset: 16, .size: 8, .value_kind: global_buffer, .address_space: global}
  .end_amdgpu_metadata

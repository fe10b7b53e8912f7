// y = a * x + y, by hand. One of its waits is wrong.
.amdgcn_target "amdgcn-amd-amdhsa--gfx942"

.text
.globl axpy
.p2align 8
.type axpy, @function
axpy:
  s_load_dwordx4 s[4:7], s[0:1], 0      // x and y
  s_load_dword s2, s[0:1], 16           // a
  v_lshlrev_b32 v0, 2, v0
  s_waitcnt lgkmcnt(0)
  global_load_dword v1, v0, s[4:5]      // x[i]
  global_load_dword v2, v0, s[6:7]      // y[i]
  s_waitcnt vmcnt(1)
  v_fmac_f32 v2, s2, v1
  global_store_dword v0, v2, s[6:7]
  s_endpgm

.rodata
.p2align 6
.amdhsa_kernel axpy
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_kernarg_size 20
  .amdhsa_next_free_vgpr 4
  .amdhsa_next_free_sgpr 8
  .amdhsa_accum_offset 4
.end_amdhsa_kernel

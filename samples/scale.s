// Multiplies COUNT floats for each work-item by two. Try: isascope disasm samples/scale.s --defsym COUNT=2
.amdgcn_target "amdgcn-amd-amdhsa--gfx90a"

.ifndef COUNT
  .set COUNT, 4
.endif
.set address, 0
.set values, 1

.macro each, step
  .set index, 0
  .rept COUNT
    \step (values + index), (4 * index)
    .set index, index + 1
  .endr
.endm

.macro load, value, bytes
  global_load_dword v[\value], v[address], s[0:1] offset:\bytes
.endm

.macro double, value, bytes
  v_mul_f32 v[\value], 2.0, v[\value]
  global_store_dword v[address], v[\value], s[0:1] offset:\bytes
.endm

.text
.globl scale
.p2align 8
.type scale, @function
scale:
  s_load_dwordx2 s[0:1], s[0:1], 0          // the array
  v_mul_u32_u24 v[address], 4 * COUNT, v0   // this work-item's part of it
  s_cbranch_execz done
  s_waitcnt lgkmcnt(0)
  each load
  s_waitcnt vmcnt(0)
  each double
done:
  s_endpgm

.rodata
.p2align 6
.amdhsa_kernel scale
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_kernarg_size 8
  .amdhsa_next_free_vgpr 8
  .amdhsa_next_free_sgpr 2
  .amdhsa_accum_offset 8
.end_amdhsa_kernel

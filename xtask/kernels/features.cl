// Kernels that reach many of AMD's encodings. They need no ROCm header or library.

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define LANE __builtin_amdgcn_workitem_id_x()
#define INDEX (__builtin_amdgcn_workgroup_id_x() * 256 + LANE)

#if defined(__gfx942__) || defined(__gfx950__)
#define CDNA3
#endif
#if defined(CDNA3) || defined(__gfx908__) || defined(__gfx90a__)
#define MFMA
#endif

kernel void floats(global float *f, global double *d, global half2 *h, float scale) {
  uint i = INDEX;
  f[i] = __builtin_sqrtf(f[i]) / scale + __builtin_amdgcn_sinf(f[i + 1]) * -__builtin_fabsf(f[i + 2]);
  d[i] = __builtin_fma(d[i], 3.25, __builtin_floor(d[i + 1])) / (double)f[i];
  half2 pair = h[i] * h[i + 1] + (half2)(1.5h, -2.0h);
  h[i] = (half2)(pair.y / pair.x, (half)(f[i] * (float)pair.x));
}

kernel void integers(global uchar4 *bytes, global short *shorts, global long *longs, int divisor) {
  uint i = INDEX;
  bytes[i] = bytes[i].wzyx + bytes[i + 1] * (uchar)3;
  shorts[i] = shorts[i] < shorts[i + 1] ? shorts[i] >> 3 : shorts[i + 2] * 77;
  longs[i] = longs[i] * 0x123456789l / divisor + __builtin_popcountl(longs[i + 1]) + __builtin_clz(i);
}

kernel void lanes(global int *data) {
  int value = data[INDEX];
  value += __builtin_amdgcn_update_dpp(0, value, 0x111, 0xf, 0xf, true);
  value ^= __builtin_amdgcn_update_dpp(value, value, 0x1b, 0x3, 0x5, false);
  value += __builtin_amdgcn_ds_swizzle(value, 0x41f) + __builtin_amdgcn_ds_bpermute(LANE * 8, value);
#if defined(__GFX10__) || defined(__GFX11__) || defined(__GFX12__)
  value += __builtin_amdgcn_mov_dpp8(value, 0xfac688 ^ 0x1234);
  value += __builtin_amdgcn_permlanex16(value, value, 0x76543210, 0xfedcba98, false, false);
#endif
  data[INDEX] = value + __builtin_amdgcn_readlane(value, 5) + __builtin_amdgcn_readfirstlane(value);
}

__attribute__((reqd_work_group_size(256, 1, 1)))
kernel void atomics(global int *counts, global long *total, global float *sum) {
  local int bins[256];
  bins[LANE] = 0;
  __builtin_amdgcn_s_barrier();
  __atomic_fetch_add(&bins[counts[INDEX] & 255], counts[LANE], __ATOMIC_RELAXED);
  __builtin_amdgcn_s_barrier();
  int old = __atomic_fetch_max(&counts[LANE], bins[LANE], __ATOMIC_SEQ_CST);
  __atomic_fetch_xor(&total[LANE], (long)old << 20, __ATOMIC_RELAXED);
  __atomic_fetch_add(&sum[LANE], (float)old, __ATOMIC_RELAXED);
}

__attribute__((noinline)) int fibonacci(int n) {
  return n < 2 ? n : fibonacci(n - 1) * 3 + fibonacci(n - 2);
}

kernel void calls(global int *data) {
  int table[40];
  for (int i = 0; i < 40; i++) table[i] = data[i + LANE];
  data[INDEX] = fibonacci(table[data[LANE] % 40]);
}

__attribute__((amdgpu_num_vgpr(32)))
kernel void spills(volatile global float4 *data) {
  float4 held[24];
#pragma unroll
  for (int i = 0; i < 24; i++) held[i] = data[LANE + i];
#pragma unroll
  for (int i = 0; i < 24; i++) data[LANE + i] = held[23 - i];
}

#if defined(MFMA)
kernel void matrices(global half4 *a, global float16 *c, int steps) {
  float16 total = c[LANE];
  for (int k = 0; k < steps; k++) {
    total = __builtin_amdgcn_mfma_f32_32x32x8f16(a[k + LANE], a[k + 64], total, 0, 0, 0);
    total = __builtin_amdgcn_mfma_f32_16x16x1f32(total.s0, total.s1, total, 1, 1, 2);
  }
  c[LANE] = total;
}
#elif defined(__GFX11__) || defined(__GFX12__)
#if defined(__gfx1250__)
#define WMMA(a, b, c) __builtin_amdgcn_wmma_f32_16x16x32_f16(false, a, false, b, 0, c, false, false)
#define INPUTS 16
#elif defined(__GFX11__) && defined(WAVE64)
#define WMMA __builtin_amdgcn_wmma_f32_16x16x16_f16_w64
#define INPUTS 16
#elif defined(__GFX11__)
#define WMMA __builtin_amdgcn_wmma_f32_16x16x16_f16_w32
#define INPUTS 16
#elif defined(WAVE64)
#define WMMA __builtin_amdgcn_wmma_f32_16x16x16_f16_w64_gfx12
#define INPUTS 4
#else
#define WMMA __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12
#define INPUTS 8
#endif
typedef half Inputs __attribute__((ext_vector_type(INPUTS)));
#if defined(WAVE64)
typedef float4 Totals;
#else
typedef float8 Totals;
#endif

kernel void matrices(global Inputs *a, global Totals *c, int steps) {
  Totals total = c[LANE];
  for (int k = 0; k < steps; k++) total = WMMA(a[k + LANE], a[k + 64], total);
  c[LANE] = total;
}
#endif

#if !defined(CDNA3) && !defined(__gfx1250__)
float4 load_2d(int mask, int x, int y, int8 image, int fail, int cache)
    __asm("llvm.amdgcn.image.load.2d.v4f32.i32.v8i32");
void store_3d(float4 texel, int mask, int x, int y, int z, int8 image, int fail, int cache)
    __asm("llvm.amdgcn.image.store.3d.v4f32.i32.v8i32");
float4 sample_2d(int mask, float s, float t, int8 image, int4 sampler, bool raw, int fail, int cache)
    __asm("llvm.amdgcn.image.sample.2d.v4f32.f32.v8i32.v4i32");

kernel void images(int8 image, int4 sampler, global int *rows) {
  float4 texel = load_2d(15, LANE, rows[LANE], image, 0, 0);
  texel += sample_2d(15, texel.w, texel.x, image, sampler, false, 0, 0);
  store_3d(texel, 15, rows[LANE + 1], LANE, rows[LANE], image, 0, 0);
}
#endif

// Kernels that use as much of the instruction set as PTX reaches. They are compiled, never run.
#include <cstdio>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <mma.h>

#if __CUDA_ARCH__ == 900
#define HAS_WGMMA
#elif __CUDA_ARCH__ >= 1000 && __CUDA_ARCH__ < 1200
#define HAS_TCGEN05
#endif

__global__ void textures(cudaTextureObject_t t, cudaSurfaceObject_t s, float4 *out, float x, int i) {
  float y = threadIdx.x, z = blockIdx.x;
  out[0] = tex1D<float4>(t, x);
  out[1] = tex2D<float4>(t, x, y);
  out[2] = tex3DLod<float4>(t, x, y, z, 2.0f);
  out[3] = texCubemap<float4>(t, x, y, z);
  out[4] = tex2DLayered<float4>(t, x, y, i);
  out[5] = tex2DGrad<float4>(t, x, y, make_float2(x, z), make_float2(z, y));
  out[6] = tex2Dgather<float4>(t, x, y, 1);
  out[7].x = tex1Dfetch<float>(t, i) + texCubemapLayeredLod<float2>(t, x, y, z, i, x).y;
  surf2Dwrite(surf1Dread<float4>(s, i), s, i, threadIdx.x);
  surf3Dwrite(surf2DLayeredread<short>(s, i, 3, 4, cudaBoundaryModeClamp), s, i, 1, 2);
}

__global__ void atomics(int *i, unsigned long long *l, float *f, double *d, __half2 *h) {
  __shared__ unsigned local[64];
  __shared__ double sums[4];
  i[1] = atomicCAS(i, 1, threadIdx.x) + atomicMin(i + 2, 3) + atomicXor_system(i + 3, 5);
  l[1] = atomicExch(l, 9) + atomicMax_block(l + 2, l[4]) + atomicInc(local + threadIdx.x, 7);
  f[1] = atomicAdd(f, 1.5f);
  atomicAdd(d, atomicAdd(sums, d[2]));
  atomicAdd(h, h[1]);
  __threadfence_system();
  __nanosleep(100);
  i[4] = __syncthreads_count(i[5]) + __match_any_sync(~0u, l[5]) + __ballot_sync(~0u, i[6]);
  i[7] = __shfl_up_sync(i[8], i[9], 3) + __ldcs(i + 10) + __ldcv(i + 11) + clock64();
}

__global__ void arithmetic(float *f, double *d, long long *l, unsigned *u, __half2 *h, __nv_bfloat162 *b) {
  int t = threadIdx.x;
  f[t] = tgammaf(f[1]) + __tanf(f[2]) + rintf(f[3]) + __fdiv_ru(f[4], f[5]) + erfinvf(f[6]);
  d[t] = pow(d[1], d[2]) + sin(d[3]) + floor(d[4]) + __dsqrt_rz(d[5]) + fmod(d[6], 1e300) + l[3];
  l[t] = l[1] / l[2] + __mul64hi(l[3], l[4]) + __clzll(l[5]) + (long long)d[7];
  u[t] = __vabsdiffu4(u[1], u[2]) + __dp4a(u[3], u[4], u[5]) + __brev(u[6]) + __usad(u[7], u[8], 3) +
         __byte_perm(u[9], u[10], u[11]) + __funnelshift_l(u[12], u[13], u[14]) + __vimax3_s16x2(u[1], u[2], u[3]);
  h[t] = __hfma2_relu(h[1], h2exp(h[2]), __hmin2(h[3], __habs2(h[4]))) + __hgt2(h[5], __float2half2_rn(0.3f));
#if __CUDA_ARCH__ >= 800
  b[t] = __hfma2(b[1], __float2bfloat162_rn(-7.25f), h2log(b[2])) + __float22bfloat162_rn(make_float2(f[7], f[8]));
#endif
  u[t + 32] = __nv_cvt_float2_to_fp8x2(make_float2(f[9], f[10]), __NV_SATFINITE, __NV_E4M3);
  h[t + 32] = __nv_cvt_fp8x2_to_halfraw2(u[15], __NV_E5M2);
}

__noinline__ __device__ int recurse(int n) { return n < 2 ? n : recurse(n - 1) * 3 + recurse(n - 2); }
__device__ int negate(int n) { return -n; }
__constant__ int weights[64];

__global__ void control(int *p) {
  int table[32];
  for (int i = 0; i < 32; i++) table[i] = p[i] * weights[p[i] & 63];
  int (*volatile pick)(int) = p[0] ? recurse : negate;
  switch (p[threadIdx.x]) {
    case 0: p[1] = pick(p[2]); break;
    case 1: p[3] = table[p[4] & 31]; break;
    case 2: __trap();
    case 3: p[5] = __activemask(); break;
    case 4: __brkpt(); break;
    case 5: p[6] = p[7] % p[8]; break;
    case 6: __syncwarp(p[9]); break;
    case 7: printf("%d\n", p[10]);
  }
}

template <int M, int N, int K, typename In, typename Out>
__device__ void multiply(const void *in, void *out) {
  using namespace nvcuda::wmma;
  fragment<matrix_a, M, N, K, In, row_major> a;
  fragment<matrix_b, M, N, K, In, col_major> b;
  fragment<accumulator, M, N, K, Out> c;
  load_matrix_sync(a, (const typename decltype(a)::storage_element_type *)in, 64);
  load_matrix_sync(b, (const typename decltype(b)::storage_element_type *)in + 1024, 64);
  load_matrix_sync(c, (const Out *)out, 64, mem_col_major);
  mma_sync(c, a, b, c);
  store_matrix_sync((Out *)out, c, 64, mem_row_major);
}

__global__ void tensor_cores(void *out) {
  extern __shared__ char tile[];
  multiply<16, 16, 16, __half, float>(tile, out);
  multiply<32, 8, 16, __half, __half>(tile, out);
  multiply<16, 16, 16, signed char, int>(tile, out);
#if __CUDA_ARCH__ >= 800
  multiply<8, 32, 16, __nv_bfloat16, float>(tile, out);
  multiply<16, 16, 8, nvcuda::wmma::precision::tf32, float>(tile, out);
  multiply<8, 8, 4, double, double>(tile, out);
#endif
}

#define FOUR(kind, a) kind(a[0]), kind(a[1]), kind(a[2]), kind(a[3])

#if __CUDA_ARCH__ >= 800
__global__ void copies_and_sparse(unsigned *p, unsigned shared) {
  unsigned a[4], c[4] = {p[0], p[1], p[2], p[3]};
  asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;" ::"r"(shared), "l"(p), "r"(p[4]));
  asm volatile("cp.async.commit_group; cp.async.wait_group 1;");
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];" : FOUR("=r", a) : "r"(shared));
  asm volatile("mma.sp::ordered_metadata.sync.aligned.m16n8k64.row.col.s32.s8.u8.s32 "
               "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%7,%6,%5,%4}, {%0,%1,%2,%3}, %8, 0;"
               : FOUR("+r", c) : FOUR("r", a), "r"(p[5]));
#if __CUDA_ARCH__ >= 890
  asm volatile("mma.sync.aligned.m16n8k32.row.col.f32.e4m3.e5m2.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%5,%6}, {%0,%1,%2,%3};"
               : FOUR("+r", c) : FOUR("r", a));
#endif
#if __CUDA_ARCH__ >= 1200
  asm volatile("mma.sync.aligned.m16n8k64.row.col.kind::mxf4.block_scale.f32.e2m1.e2m1.f32.ue8m0 "
               "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%5,%6}, {%0,%1,%2,%3}, %8, {0,0}, %8, {0,1};"
               : FOUR("+r", c) : FOUR("r", a), "r"(p[6]));
#endif
  p[threadIdx.x] = __reduce_max_sync(~0u, c[0] + c[1] + c[2] + c[3]);
}
#endif

#if __CUDA_ARCH__ >= 900
__global__ void __cluster_dims__(2) tma(const void *map, int *p, unsigned shared, unsigned barrier) {
  asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" ::"r"(barrier));
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 4096;" ::"r"(barrier));
  asm volatile("cp.async.bulk.tensor.2d.shared::cta.global.mbarrier::complete_tx::bytes [%0], [%1, {%2,%3}], [%4];"
               ::"r"(shared), "l"(map), "r"(p[0]), "r"(p[1]), "r"(barrier));
  asm volatile("{ .reg .pred done; again: mbarrier.try_wait.parity.shared.b64 done, [%0], 0; @!done bra again; }" ::"r"(barrier));
  asm volatile("cp.reduce.async.bulk.tensor.3d.global.shared::cta.add.bulk_group [%0, {%1,%1,%2}], [%3];"
               ::"l"(map), "r"(p[2]), "r"(p[3]), "r"(shared));
  asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 256;" ::"l"(p), "r"(shared));
  asm volatile("cp.async.bulk.prefetch.tensor.1d.L2.global [%0, {%1}];" ::"l"(map), "r"(p[4]));
  asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;");
  asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1,%2,%3,%4};" ::"r"(shared), FOUR("r", p));
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait; griddepcontrol.wait;");
}
#endif

#ifdef HAS_WGMMA
__global__ void wgmma(float *p, unsigned long long a, unsigned long long b) {
  float c[4] = {p[0], p[1], p[2], p[3]};
  asm volatile("wgmma.fence.sync.aligned;");
  asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0,%1,%2,%3}, %4, %5, 1, -1, 1, 1, 0;"
               : FOUR("+f", c) : "l"(a), "l"(b));
  asm volatile("wgmma.mma_async.sync.aligned.m64n8k32.f32.e5m2.e4m3 {%0,%1,%2,%3}, %4, %5, 1, 1, 1;"
               : FOUR("+f", c) : "l"(a), "l"(b));
  asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;");
  p[threadIdx.x] = c[0] + c[1] + c[2] + c[3];
}
#endif

#ifdef HAS_TCGEN05
__global__ void tcgen05(unsigned *p, unsigned long long a, unsigned long long b, unsigned shared) {
  unsigned r[4], memory = p[0];
  asm volatile("tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [%0], 64;" ::"r"(shared));
  asm volatile("tcgen05.cp.cta_group::1.128x256b [%0], %1;" ::"r"(memory), "l"(a));
  asm volatile("tcgen05.mma.cta_group::1.kind::f16 [%0], %1, %2, %3, 1;" ::"r"(memory), "l"(a), "l"(b), "r"(p[1]));
  asm volatile("tcgen05.mma.cta_group::1.kind::mxf8f6f4.block_scale [%0], [%0+16], %1, %2, [%0+32], [%0+48], 0;"
               ::"r"(memory), "l"(b), "r"(p[2]));
  asm volatile("tcgen05.commit.cta_group::1.mbarrier::arrive::one.b64 [%0];" ::"l"(p));
  asm volatile("tcgen05.ld.sync.aligned.32x32b.x4.b32 {%0,%1,%2,%3}, [%4]; tcgen05.wait::ld.sync.aligned;"
               : FOUR("=r", r) : "r"(memory));
  asm volatile("tcgen05.st.sync.aligned.16x256b.x1.b32 [%0], {%1,%2,%3,%4};" ::"r"(memory), FOUR("r", r));
  asm volatile("tcgen05.dealloc.cta_group::1.sync.aligned.b32 %0, 64;" ::"r"(memory));
  asm volatile("tcgen05.relinquish_alloc_permit.cta_group::1.sync.aligned;");
}
#endif

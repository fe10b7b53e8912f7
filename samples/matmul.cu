// C = A * transpose(B) on tensor cores. A block of four warps computes a 32 x 32 tile of C.
// A and B hold pairs of half-precision numbers; `pairs` is the length of their rows.
constexpr int TILE = 32;
constexpr int STEP = 16;

__device__ void mma_16x8x16(float (&c)[4], const unsigned (&a)[4], const unsigned (&b)[2]) {
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

__global__ void __launch_bounds__(128)
    matmul(const uint4 *a, const uint4 *b, float *c, unsigned columns, unsigned pairs) {
  // Four words of padding spread a column over the banks.
  __shared__ __align__(16) unsigned tile_a[TILE][STEP + 4], tile_b[TILE][STEP + 4];
  const unsigned warp = threadIdx.x / 32, group = threadIdx.x % 32 / 4, lane = threadIdx.x % 4;
  const unsigned row = warp / 2 * 16 + group, column = warp % 2 * 16;
  const unsigned load_row = threadIdx.x / 4;
  float sum[2][4] = {};

#pragma unroll 1
  for (unsigned k = 0; k < pairs; k += STEP) {
    *(uint4 *)&tile_a[load_row][lane * 4] = a[((blockIdx.y * TILE + load_row) * pairs + k) / 4 + lane];
    *(uint4 *)&tile_b[load_row][lane * 4] = b[((blockIdx.x * TILE + load_row) * pairs + k) / 4 + lane];
    __syncthreads();
    for (unsigned step = 0; step < STEP; step += 8) {
      const unsigned at = step + lane;
      const unsigned left[4] = {tile_a[row][at], tile_a[row + 8][at], tile_a[row][at + 4],
                                tile_a[row + 8][at + 4]};
      for (unsigned half = 0; half < 2; half++) {
        const unsigned *from = tile_b[column + half * 8 + group];
        const unsigned right[2] = {from[at], from[at + 4]};
        mma_16x8x16(sum[half], left, right);
      }
    }
    __syncthreads();
  }

  float *out = c + (blockIdx.y * TILE + row) * columns + blockIdx.x * TILE + column + lane * 2;
  for (unsigned half = 0; half < 2; half++) {
    *(float2 *)(out + half * 8) = {sum[half][0], sum[half][1]};
    *(float2 *)(out + half * 8 + 8 * columns) = {sum[half][2], sum[half][3]};
  }
}

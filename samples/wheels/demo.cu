// The kernels of a small package. VERSION is 10, 11 or 12, for its releases 1.0, 1.1 and 1.2.

// Release 1.1 drops the padding to save shared memory, and 1.2 brings it back.
constexpr int TILE = 32, ROWS = 8, PADDING = VERSION == 11 ? 0 : 1;

extern "C" __global__ void __block_size__((TILE, ROWS, 1)) transpose(const float *in, float *out, int n) {
  __shared__ float tile[TILE][TILE + PADDING];
  int x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * TILE, top = blockIdx.y * TILE;
  for (int j = 0; j < TILE; j += ROWS)
    tile[y + j][x] = in[(top + y + j) * n + left + x];
  __syncthreads();
  for (int j = 0; j < TILE; j += ROWS)
    out[(left + y + j) * n + top + x] = tile[x][y + j];
}

// Release 1.1 gives a thread more sums than its registers hold, and 1.2 takes that back.
constexpr int OWN = VERSION == 11 ? 8 : 2;

extern "C" __global__ void __launch_bounds__(256, 8) column_sums(const float4 *in, float4 *out, int rows) {
  float4 sums[OWN] = {};
#pragma unroll 1
  for (int row = 0; row < rows; row++)
    for (int i = 0; i < OWN; i++) {
      float4 value = in[(row * OWN + i) * 256 + threadIdx.x], &sum = sums[i];
      sum.x += value.x, sum.y += value.y, sum.z += value.z, sum.w += value.w;
    }
  for (int i = 0; i < OWN; i++) out[i * 256 + threadIdx.x] = sums[i];
}

// From release 1.1 on, it adds one as well.
extern "C" __global__ void __launch_bounds__(256) scale(float *values, float factor) {
  float &value = values[blockIdx.x * 256 + threadIdx.x];
  value = VERSION == 10 ? value * factor : value * factor + 1;
}

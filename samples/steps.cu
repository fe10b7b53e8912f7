// The classic steps of a product of n by n matrices, each of which mends what bounded the last.

constexpr int TILE = 32, WIDE = 128, DEEP = 8, OWN = 8;

// Neighbouring threads take neighbouring rows, so their loads lie a row apart.
extern "C" __global__ void naive(const float *a, const float *b, float *c, int n) {
  int row = blockIdx.x * TILE + threadIdx.x, column = blockIdx.y * TILE + threadIdx.y;
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

extern "C" __global__ void coalesced(const float *a, const float *b, float *c, int n) {
  int row = blockIdx.y * TILE + threadIdx.y, column = blockIdx.x * TILE + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

extern "C" __global__ void shared_tiles(const float *a, const float *b, float *c, int n) {
  __shared__ float left[TILE][TILE], right[TILE][TILE];
  int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
  float sum = 0;
  for (int first = 0; first < n; first += TILE) {
    left[y][x] = a[row * n + first + x];
    right[y][x] = b[(first + y) * n + column];
    __syncthreads();
    for (int k = 0; k < TILE; k++) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

// Each of 256 threads keeps 8 by 8 results, in two runs of four rows and two of four columns.
template <bool VECTORS> __device__ __forceinline__ void in_registers(const float *a, const float *b, float *c, int n) {
  __shared__ __attribute__((aligned(16))) float left[DEEP][WIDE + 4], right[DEEP][WIDE];
  int t = threadIdx.x, x = t % 16 * 4, y = t / 16 * 4;
  a += (blockIdx.y * WIDE + t / 2) * n + t % 2 * 4;
  b += t / 32 * n + blockIdx.x * WIDE + t % 32 * 4;
  float sums[OWN][OWN] = {};
  for (int first = 0; first < n; first += DEEP, a += DEEP, b += DEEP * n) {
    float4 from_a = VECTORS ? *(const float4 *)a : float4{a[0], a[1], a[2], a[3]};
    float4 from_b = VECTORS ? *(const float4 *)b : float4{b[0], b[1], b[2], b[3]};
    float *to = &left[t % 2 * 4][t / 2];
    to[0] = from_a.x, to[WIDE + 4] = from_a.y, to[2 * (WIDE + 4)] = from_a.z, to[3 * (WIDE + 4)] = from_a.w;
    *(float4 *)&right[t / 32][t % 32 * 4] = from_b;
    __syncthreads();
#pragma unroll
    for (int k = 0; k < DEEP; k++)
#pragma unroll
      for (int i = 0; i < OWN; i++)
#pragma unroll
        for (int j = 0; j < OWN; j++) sums[i][j] += left[k][y + i / 4 * 64 + i % 4] * right[k][x + j / 4 * 64 + j % 4];
    __syncthreads();
  }
  c += (blockIdx.y * WIDE + y) * n + blockIdx.x * WIDE + x;
#pragma unroll
  for (int i = 0; i < OWN; i++)
#pragma unroll
    for (int j = 0; j < OWN; j += 4)
      *(float4 *)&c[(i / 4 * 64 + i % 4) * n + j * 16] = {sums[i][j], sums[i][j + 1], sums[i][j + 2], sums[i][j + 3]};
}

extern "C" __global__ void __launch_bounds__(256) register_tiles(const float *a, const float *b, float *c, int n) {
  in_registers<false>(a, b, c, n);
}

extern "C" __global__ void __launch_bounds__(256) vector_loads(const float *a, const float *b, float *c, int n) {
  in_registers<true>(a, b, c, n);
}

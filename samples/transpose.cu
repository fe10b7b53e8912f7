// The four classic steps of a transpose of n by n floats. Launch them with blocks of 32 by 8 threads.

constexpr int TILE = 32, ROWS = 8;

__global__ void naive(const float *in, float *out, int n) {
  int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
  for (int j = 0; j < TILE; j += ROWS)
    out[x * n + y + j] = in[(y + j) * n + x];
}

__global__ void tiled(const float *in, float *out, int n) {
  __shared__ float tile[TILE][TILE];
  int x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * TILE, top = blockIdx.y * TILE;
  for (int j = 0; j < TILE; j += ROWS)
    tile[y + j][x] = in[(top + y + j) * n + left + x];
  __syncthreads();
  for (int j = 0; j < TILE; j += ROWS)
    out[(left + y + j) * n + top + x] = tile[x][y + j];
}

__global__ void padded(const float *in, float *out, int n) {
  __shared__ float tile[TILE][TILE + 1];
  int x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * TILE, top = blockIdx.y * TILE;
  for (int j = 0; j < TILE; j += ROWS)
    tile[y + j][x] = in[(top + y + j) * n + left + x];
  __syncthreads();
  for (int j = 0; j < TILE; j += ROWS)
    out[(left + y + j) * n + top + x] = tile[x][y + j];
}

__global__ void swizzled(const float *in, float *out, int n) {
  __shared__ float tile[TILE][TILE];
  int x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * TILE, top = blockIdx.y * TILE;
  for (int j = 0; j < TILE; j += ROWS)
    tile[y + j][x ^ (y + j)] = in[(top + y + j) * n + left + x];
  __syncthreads();
  for (int j = 0; j < TILE; j += ROWS)
    out[(left + y + j) * n + top + x] = tile[x][(y + j) ^ x];
}

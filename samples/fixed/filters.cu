// The kernel of ../filters.cu with one block for each SM, which leaves 64 registers for a thread.
extern "C" __global__ void __launch_bounds__(1024, 1)
filters(const float *signal, const float4 *taps, float4 *out, int length) {
  float4 sums[10] = {};
#pragma unroll 1
  for (int t = 0; t < length; t++) {
    float x = signal[t + threadIdx.x] * 0.1;
    for (int f = 0; f < 10; f++) {
      float4 tap = taps[10 * t + f], &sum = sums[f];
      sum.x += x * tap.x, sum.y += x * tap.y, sum.z += x * tap.z, sum.w += x * tap.w;
    }
  }
  for (int f = 0; f < 10; f++) out[1024 * f + threadIdx.x] = sums[f];
}

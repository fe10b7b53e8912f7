// Keeps 40 values alive with 32 registers allowed, so the compiler has to spill.
extern "C" __global__ void __maxnreg__(32) reverse(volatile float *values) {
  float held[40];
#pragma unroll
  for (int i = 0; i < 40; i++) held[i] = values[i];
#pragma unroll
  for (int i = 0; i < 40; i++) values[i] = held[39 - i];
}

// Has a stack because the array is indexed at run time. That is not a spill.
extern "C" __global__ void tally(const int *picks, int count, int *out) {
  int counts[8] = {};
#pragma unroll 1
  for (int i = 0; i < count; i++) counts[picks[i] & 7]++;
  out[threadIdx.x] = counts[threadIdx.x & 7];
}

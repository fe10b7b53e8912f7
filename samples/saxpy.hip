// y = a * x + y, and a sum through LDS. It builds without ROCm's headers.

#define KERNEL __attribute__((global))
#define SHARED __attribute__((shared))

struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);

constexpr unsigned BLOCK = 256;

KERNEL void saxpy(unsigned n, float a, const float *x, float *y) {
  unsigned i = __builtin_amdgcn_workgroup_id_x() * BLOCK + __builtin_amdgcn_workitem_id_x();
  if (i < n) y[i] = a * x[i] + y[i];
}

KERNEL void block_sum(const float *x, float *sums) {
  SHARED float partial[BLOCK];
  unsigned block = __builtin_amdgcn_workgroup_id_x(), thread = __builtin_amdgcn_workitem_id_x();
  partial[thread] = x[block * BLOCK + thread];
  for (unsigned step = BLOCK / 2; step > 0; step /= 2) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
    if (thread < step) partial[thread] += partial[thread + step];
  }
  if (thread == 0) sums[block] = partial[0];
}

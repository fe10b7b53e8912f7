// Asks NVIDIA's headers about occupancy, for `cargo xtask verify occupancy`.
//
// A line in:  SM number, registers, threads, static bytes, dynamic bytes, barriers.
// A line out: warps per SM at most, blocks per SM, and the blocks that each of these has room for:
//             registers, shared memory, barriers, block slots, warp slots.
#include <cstdio>
#include <cuda/devices>
#include <cuda_occupancy.h>

// The traits' error path names this, and the CUDA runtime is not linked.
const char *cudaGetErrorString(cudaError_t) { return "unknown architecture"; }

static cudaOccDeviceProp device(int sm) {
  // The traits leave out Xavier, which has Volta's limits, and Thor's older number.
  const int listed = sm == 72 ? 70 : sm == 101 ? 110 : sm;
  const auto traits = cuda::arch_traits_for(cuda::compute_capability{listed});
  cudaOccDeviceProp device;
  device.computeMajor = sm / 10;
  device.computeMinor = sm % 10;
  device.maxThreadsPerBlock = traits.max_threads_per_block;
  device.maxThreadsPerMultiprocessor = traits.max_threads_per_multiprocessor;
  device.regsPerBlock = traits.max_registers_per_block;
  device.regsPerMultiprocessor = traits.max_registers_per_multiprocessor;
  device.warpSize = traits.warp_size;
  device.sharedMemPerBlock = traits.max_shared_memory_per_block;
  device.sharedMemPerMultiprocessor = traits.max_shared_memory_per_multiprocessor;
  device.sharedMemPerBlockOptin = traits.max_shared_memory_per_block_optin;
  if (sm == 107) {
    // The traits give the default carveout. The calculator knows a larger one.
    device.sharedMemPerMultiprocessor = 328 * 1024;
    device.sharedMemPerBlockOptin = 327 * 1024;
  }
  device.reservedSharedMemPerBlock = traits.reserved_shared_memory_per_block;
  device.numSms = 1;
  return device;
}

int main() {
  int sm, threads;
  size_t dynamic;
  cudaOccFuncAttributes kernel;
  kernel.maxThreadsPerBlock = INT_MAX;
  kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  while (scanf("%d %d %d %zu %zu %d", &sm, &kernel.numRegs, &threads, &kernel.sharedSizeBytes,
               &dynamic, &kernel.numBlockBarriers) == 6) {
    kernel.maxDynamicSharedSizeBytes = dynamic;
    const cudaOccDeviceProp properties = device(sm);
    const cudaOccDeviceState state;
    cudaOccResult r;
    if (cudaOccMaxActiveBlocksPerMultiprocessor(&r, &properties, &kernel, &state, threads, dynamic)) {
      fprintf(stderr, "cuda_occupancy.h refuses a question about sm_%d\n", sm);
      return 1;
    }
    printf("%d %d %d %d %d %d %d\n", properties.maxThreadsPerMultiprocessor / properties.warpSize,
           r.activeBlocksPerMultiprocessor, r.blockLimitRegs, r.blockLimitSharedMem,
           r.blockLimitBarriers, r.blockLimitBlocks, r.blockLimitWarps);
  }
}

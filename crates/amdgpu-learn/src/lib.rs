//! Learns the AMDGPU tables from LLVM.

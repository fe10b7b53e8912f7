"""Compiles matmul and attention kernels into TRITON_CACHE_DIR, with no GPU.

They reach wgmma on sm_90, tcgen05 on sm_100, and TMA on both. With the argument `hip` they are
built for AMD instead, and reach MFMA and WMMA.
"""

import sys

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

ARCHITECTURES = (80, 89, 90, 100, 103, 120)
OLDEST_WITH_FP8 = 89
AMD_WAVE_SIZES = {"gfx90a": 64, "gfx942": 64, "gfx950": 64, "gfx1100": 32, "gfx1201": 32}


@triton.jit
def matmul(a: tl.tensor, b: tl.tensor, c: tl.tensor, size: tl.tensor, TILE: tl.constexpr) -> None:
    left = tl.make_tensor_descriptor(a, [size, size], [size, 1], [TILE, 64])
    right = tl.make_tensor_descriptor(b, [size, size], [size, 1], [TILE, 64])
    result = tl.make_tensor_descriptor(c, [size, size], [size, 1], [TILE, TILE])
    row, column = tl.program_id(0) * TILE, tl.program_id(1) * TILE
    total = tl.zeros((TILE, TILE), tl.float32)
    for k in range(0, size, 64):
        total = tl.dot(left.load([row, k]), right.load([column, k]).T, total)
    result.store([row, column], total.to(tl.bfloat16))


@triton.jit
def attention(
    a: tl.tensor, b: tl.tensor, c: tl.tensor, size: tl.tensor, TILE: tl.constexpr
) -> None:
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)
    depth = tl.arange(0, 64)
    query = tl.load(a + rows[:, None] * 64 + depth, rows[:, None] < size, 0.0)
    peak = tl.full((TILE,), float("-inf"), tl.float32)
    weight = tl.zeros((TILE,), tl.float32)
    total = tl.zeros((TILE, 64), tl.float32)
    for start in range(0, size, 64):
        keys = tl.load(b + (start + depth)[:, None] * 64 + depth)
        scores = tl.where(rows[:, None] >= start + depth, tl.dot(query, keys.T) * 0.18, -1e6)
        new_peak = tl.maximum(peak, tl.max(scores, 1))
        shares, decay = tl.exp2(scores - new_peak[:, None]), tl.exp2(peak - new_peak)
        weight = weight * decay + tl.sum(shares, 1)
        total = tl.dot(shares.to(keys.dtype), keys, total * decay[:, None])
        peak = new_peak
    tl.atomic_add(c + rows[:, None] * 64 + depth, (total / weight[:, None]).to(tl.bfloat16))


def compile_kernel(kernel: triton.JITFunction, element: str, target: GPUTarget, tile: int) -> None:
    signature = {
        "a": f"*{element}",
        "b": f"*{element}",
        "c": "*bf16",
        "size": "i32",
        "TILE": "constexpr",
    }
    aligned = {(argument,): [["tt.divisibility", 16]] for argument in range(4)}
    source = ASTSource(kernel, signature, {"TILE": tile}, aligned)
    triton.compile(source, target=target, options={"num_warps": 4})


def main() -> None:
    if sys.argv[1:] == ["hip"]:
        for processor, wave_size in AMD_WAVE_SIZES.items():
            target = GPUTarget("hip", processor, wave_size)
            compile_kernel(attention, "fp16", target, 64)
            compile_kernel(matmul, "bf16", target, 64)
        return
    for architecture in ARCHITECTURES:
        target = GPUTarget("cuda", architecture, 32)
        narrow = "fp8e4nv" if architecture >= OLDEST_WITH_FP8 else "bf16"
        compile_kernel(attention, "fp16", target, 128)
        compile_kernel(matmul, narrow, target, 128)
        compile_kernel(matmul, "fp32", target, 128)


if __name__ == "__main__":
    main()

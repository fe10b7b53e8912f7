"""Compiles variants of one matrix product into TRITON_CACHE_DIR, with no GPU.

Each argument is a variant, such as `90:128x256x64:8:3`: the GPU, tile, warps and stages.
It may end in `:unaligned`, `:tma`, `:specialised` or the factors' type, such as `:fp32`.
"""

import sys

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

ELEMENTS = ("fp32", "bf16", "fp8e4nv")


@triton.jit
def product(
    a: tl.tensor,
    b: tl.tensor,
    c: tl.tensor,
    size: tl.tensor,
    M: tl.constexpr,
    N: tl.constexpr,
    K: tl.constexpr,
) -> None:
    rows = tl.program_id(0) * M + tl.arange(0, M)
    columns = tl.program_id(1) * N + tl.arange(0, N)
    left = a + rows[:, None] * size + tl.arange(0, K)
    right = b + tl.arange(0, K)[:, None] * size + columns
    total = tl.zeros((M, N), tl.float32)
    for _ in range(0, size, K):
        total = tl.dot(tl.load(left), tl.load(right), total, input_precision="ieee")
        left += K
        right += K * size
    tl.store(c + rows[:, None] * size + columns, total.to(tl.float16))


@triton.jit
def copied_product(
    a: tl.tensor,
    b: tl.tensor,
    c: tl.tensor,
    size: tl.tensor,
    M: tl.constexpr,
    N: tl.constexpr,
    K: tl.constexpr,
    SPECIALISED: tl.constexpr,
) -> None:
    left = tl.make_tensor_descriptor(a, [size, size], [size, 1], [M, K])
    right = tl.make_tensor_descriptor(b, [size, size], [size, 1], [N, K])
    result = tl.make_tensor_descriptor(c, [size, size], [size, 1], [M, N])
    row, column = tl.program_id(0) * M, tl.program_id(1) * N
    total = tl.zeros((M, N), tl.float32)
    for k in tl.range(0, size, K, warp_specialize=SPECIALISED):
        total = tl.dot(left.load([row, k]), right.load([column, k]).T, total)
    result.store([row, column], total.to(tl.float16))


def compile_variant(variant: str) -> None:
    gpu, tile, warps, stages, *traits = variant.split(":")
    element = next((it for it in traits if it in ELEMENTS), "fp16")
    constants = dict(zip("MNK", map(int, tile.split("x")), strict=True))
    kernel = product
    if {"tma", "specialised"} & set(traits):
        kernel, constants["SPECIALISED"] = copied_product, "specialised" in traits
    signature = {"a": f"*{element}", "b": f"*{element}", "c": "*fp16", "size": "i32"}
    signature |= dict.fromkeys(constants, "constexpr")
    # Triton learns at each call which arguments are multiples of 16.
    known = range(3 if "unaligned" in traits else 4)
    aligned = {(argument,): [["tt.divisibility", 16]] for argument in known}
    if gpu.startswith("gfx"):
        target = GPUTarget("hip", gpu, 64 if gpu.startswith("gfx9") else 32)
    else:
        target = GPUTarget("cuda", int(gpu), 32)
    options = {"num_warps": int(warps), "num_stages": int(stages)}
    triton.compile(ASTSource(kernel, signature, constants, aligned), target=target, options=options)


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        compile_variant(argument)

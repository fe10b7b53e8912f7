"""Compiles five variants of a matrix product for sm_90 into Triton's cache. It needs no GPU."""

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget

# The tile's M, N and K, the warps and the stages.
VARIANTS = [
    (64, 64, 32, 4, 3),
    (128, 128, 64, 4, 1),
    (128, 128, 64, 4, 3),
    (128, 256, 64, 4, 3),
    (128, 256, 64, 8, 3),
]


@triton.jit
def matmul(
    a: tl.tensor,
    b: tl.tensor,
    c: tl.tensor,
    size: tl.tensor,
    M: tl.constexpr,
    N: tl.constexpr,
    K: tl.constexpr,
) -> None:
    rows = tl.program_id(0) * M + tl.arange(0, M)[:, None]
    columns = tl.program_id(1) * N + tl.arange(0, N)
    total = tl.full((M, N), 0, tl.float32)
    for start in range(0, size, K):
        inner = start + tl.arange(0, K)
        left = tl.load(a + rows * size + inner)
        right = tl.load(b + inner[:, None] * size + columns)
        total = tl.dot(left, right, total)
    tl.store(c + rows * size + columns, total.to(tl.float16))


def main() -> None:
    signature = dict.fromkeys("abc", "*fp16") | {"size": "i32"} | dict.fromkeys("MNK", "constexpr")
    aligned = {(place,): [["tt.divisibility", 16]] for place in range(4)}
    for *tile, warps, stages in VARIANTS:
        constants = dict(zip("MNK", tile, strict=True))
        source = triton.compiler.ASTSource(matmul, signature, constants, aligned)
        options = {"num_warps": warps, "num_stages": stages}
        triton.compile(source, target=GPUTarget("cuda", 90, 32), options=options)


if __name__ == "__main__":
    main()

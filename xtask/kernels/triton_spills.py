"""Compiles attention with too large an accumulator into TRITON_CACHE_DIR, for sm_90 and gfx942.

With the argument `roomy` it has twice the warps, or half the rows, and does not spill.
"""

import sys

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def wide_attention(
    q: tl.tensor, k: tl.tensor, v: tl.tensor, out: tl.tensor, size: tl.tensor, ROWS: tl.constexpr
) -> None:
    rows = tl.program_id(0) * ROWS + tl.arange(0, ROWS)
    depth, step = tl.arange(0, 256), tl.arange(0, 32)
    query = tl.load(q + rows[:, None] * 256 + depth)
    peak = tl.full((ROWS,), float("-inf"), tl.float32)
    weight = tl.zeros((ROWS,), tl.float32)
    total = tl.zeros((ROWS, 256), tl.float32)
    for start in range(0, size, 32):
        keys = tl.load(k + (start + step)[:, None] * 256 + depth)
        scores = tl.dot(query, keys.T)
        new_peak = tl.maximum(peak, tl.max(scores, 1))
        shares, decay = tl.exp2(scores - new_peak[:, None]), tl.exp2(peak - new_peak)
        weight = weight * decay + tl.sum(shares, 1)
        values = tl.load(v + (start + step)[:, None] * 256 + depth)
        total = tl.dot(shares.to(tl.float16), values, total * decay[:, None])
        peak = new_peak
    tl.store(out + rows[:, None] * 256 + depth, (total / weight[:, None]).to(tl.float16))


def compile_kernel(target: GPUTarget, rows: int, warps: int) -> None:
    pointers = dict.fromkeys(("q", "k", "v", "out"), "*fp16")
    signature = pointers | {"size": "i32", "ROWS": "constexpr"}
    aligned = {(argument,): [["tt.divisibility", 16]] for argument in range(5)}
    source = ASTSource(wide_attention, signature, {"ROWS": rows}, aligned)
    triton.compile(source, target=target, options={"num_warps": warps})


def main() -> None:
    is_roomy = sys.argv[1:] == ["roomy"]
    compile_kernel(GPUTarget("cuda", 90, 32), 128, 8 if is_roomy else 4)
    compile_kernel(GPUTarget("hip", "gfx942", 64), 128 if is_roomy else 256, 4)


if __name__ == "__main__":
    main()

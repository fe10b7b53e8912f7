"""Compiles attention into TRITON_CACHE_DIR, for sm_90 and gfx942.

With the argument `edited`, one line has `+ 1.0` more.
"""

import sys

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def attention(
    q: tl.tensor, k: tl.tensor, out: tl.tensor, size: tl.tensor, EDITED: tl.constexpr
) -> None:
    rows, depth = tl.program_id(0) * 64 + tl.arange(0, 64), tl.arange(0, 64)
    query = tl.load(q + rows[:, None] * 64 + depth)
    peak = tl.full((64,), float("-inf"), tl.float32)
    weight = tl.zeros((64,), tl.float32)
    total = tl.zeros((64, 64), tl.float32)
    for start in range(0, size, 64):
        keys = tl.load(k + (start + depth)[:, None] * 64 + depth)
        scores = tl.dot(query, keys.T)
        new_peak = tl.maximum(peak, tl.max(scores, 1))
        shares, decay = tl.exp2(scores - new_peak[:, None]), tl.exp2(peak - new_peak)
        weight = weight * decay + tl.sum(shares, 1)
        total = tl.dot(shares.to(tl.float16), keys, total * decay[:, None])
        peak = new_peak
    result = total / weight[:, None] + 1.0 if EDITED else total / weight[:, None]
    tl.store(out + rows[:, None] * 64 + depth, result.to(tl.float16))


def main() -> None:
    pointers = dict.fromkeys(("q", "k", "out"), "*fp16")
    signature = pointers | {"size": "i32", "EDITED": "constexpr"}
    aligned = {(argument,): [["tt.divisibility", 16]] for argument in range(4)}
    source = ASTSource(attention, signature, {"EDITED": sys.argv[1:] == ["edited"]}, aligned)
    for target in (GPUTarget("cuda", 90, 32), GPUTarget("hip", "gfx942", 64)):
        triton.compile(source, target=target, options={"num_warps": 4})


if __name__ == "__main__":
    main()

"""Compiles a loop without `tl.dot` into TRITON_CACHE_DIR, for sm_90 and with three stages.

With the argument `ranged`, the loop itself asks for them too.
"""

import sys

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def row_sum(rows: tl.tensor, out: tl.tensor, size: tl.tensor, STAGES: tl.constexpr) -> None:
    columns = tl.arange(0, 512)
    total = tl.zeros((512,), tl.float32)
    for row in tl.range(0, size, num_stages=STAGES):
        values = tl.load(rows + row * 512 + columns)
        total += values * tl.max(values)
    tl.store(out + columns, total)


def main() -> None:
    signature = {"rows": "*fp32", "out": "*fp32", "size": "i32", "STAGES": "constexpr"}
    aligned = {(argument,): [["tt.divisibility", 16]] for argument in range(2)}
    stages = 3 if sys.argv[1:] == ["ranged"] else None
    source = ASTSource(row_sum, signature, {"STAGES": stages}, aligned)
    triton.compile(source, target=GPUTarget("cuda", 90, 32), options={"num_stages": 3})


if __name__ == "__main__":
    main()

"""Shows what a compiler made of GPU kernels, with no GPU or vendor SDK.

Start with `isascope.open`, which takes a path, bytes or a compiled Triton kernel.
"""

import importlib

from isascope._native import VERSION as __version__

# Modules load on first use, so that the command starts without them.
_HOMES = {
    "_build": "Build Finding Kernel Liveness open size",
    "_compare": "Check Diff check diff",
    "_errors": "AnalysisWarning Error Fault",
    "_report": "Report",
    "_tables": "Table resources stats",
    "disasm": "extract get_sass",
    "results": "Column ControlFlow Controls Coverage Cycles Edit Instruction KernelCheck "
    "KernelDiff Launch LiveRow LoopBound Measures Memory MemoryAccess Mix NextStep Note Occupancy "
    "Operand Peak Place Problem Profile Reduction Role Site Size SourceLine StallCause Support "
    "Uncertainty Value Waits",
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}

__all__ = ["__version__", *_HOME_OF]


def __getattr__(name: str) -> object:
    if name not in _HOME_OF:
        raise AttributeError(f"module 'isascope' has no attribute {name!r}")
    return getattr(importlib.import_module(f"isascope.{_HOME_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__

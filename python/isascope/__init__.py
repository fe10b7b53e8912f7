"""Shows what a compiler made of GPU kernels, with no GPU or vendor SDK.

Start with `isascope.open`, which takes a path, bytes or a compiled Triton kernel.
"""

import importlib

from isascope._native import VERSION as __version__

# Modules load on first use, so that the command starts without them.
_HOMES = {
    "_build": "Build Kernel open",
    "_errors": "AnalysisWarning Error Fault",
    "_guard": "Check Coverage Diff Edit KernelCheck KernelDiff Measures Problem Support check diff",
    "_report": "Report",
    "_results": "Controls Doubts Finding Instruction Launch LiveRow Liveness Mix NextStep "
    "Note Occupancy Peak Place Reduction Site SourceLine Value",
    "_tables": "Table resources stats",
    "disasm": "extract get_sass",
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}

__all__ = ["__version__", *_HOME_OF]


def __getattr__(name: str) -> object:
    if name not in _HOME_OF:
        raise AttributeError(f"module 'isascope' has no attribute {name!r}")
    return getattr(importlib.import_module(f"isascope.{_HOME_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__

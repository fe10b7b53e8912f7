"""Stands in for `triton.tools.disasm`: change the import, and no CUDA toolkit is needed."""

from __future__ import annotations

import functools
import os

from isascope import _errors, _native
from isascope._sources import prepare
from isascope._wire import Path

__all__ = ["extract", "get_sass"]


@functools.lru_cache
def get_sass(cubin_asm: bytes, fun: str | None = None) -> str | None:
    """The SASS of a cubin's function `fun`, or of all. `None` if there is no such function."""
    return _sass("<bytes>", bytes(cubin_asm), fun)


def extract(file_path: Path, fun: str | None) -> str | None:
    """As `get_sass`, for a file. It is memoised by content, so a file that changed is read anew."""
    with open(file_path, "rb") as file:
        return _memoised_sass(os.fsdecode(file_path), file.read(), fun)


def _sass(name: str, cubin: bytes, fun: str | None) -> str | None:
    return _errors.strict(_native.triton_sass(prepare(cubin, name), fun)) or None


_memoised_sass = functools.lru_cache(_sass)

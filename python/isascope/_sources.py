"""What `open` takes, in the form that the native module reads."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from isascope._wire import Path

if TYPE_CHECKING:
    from isascope._native import _Source


class CompiledKernel(Protocol):
    """What `triton.compile` and the launch of a Triton kernel return."""

    @property
    def asm(self) -> Mapping[str, Any]: ...


Source: TypeAlias = Path | bytes | bytearray | memoryview | CompiledKernel


def prepare(source: Source, name: str | None = None) -> _Source:
    if isinstance(source, str | os.PathLike):
        # Python's own error for a missing file is the one that callers expect.
        os.stat(source)
        return os.fsdecode(source)
    if isinstance(source, bytes | bytearray | memoryview):
        # A name from the file system need not be UTF-8.
        return (name or "<bytes>").encode(errors="replace").decode(), bytes(source), []
    stages = getattr(source, "asm", None)
    if isinstance(stages, Mapping):
        for stage in ("cubin", "hsaco", "ptx", "amdgcn"):
            if stage in stages:
                name = name or f"{getattr(source, 'name', 'kernel')}.{stage}"
                return name, _encoded(stages[stage]), _beside(source)
    raise TypeError(f"expected a path, bytes or a compiled Triton kernel, not {type(source)}")


def _beside(kernel: CompiledKernel) -> list[tuple[str, bytes]]:
    """The files that Triton's cache has beside a binary."""
    files = [(it, _encoded(kernel.asm[it])) for it in ("source", "ttir") if it in kernel.asm]
    metadata = getattr(kernel, "metadata", {})
    fields = metadata._asdict() if hasattr(metadata, "_asdict") else metadata
    text = json.dumps(fields, default=lambda value: getattr(value, "__dict__", None))
    return [*files, ("json", text.encode())]


def _encoded(stage: str | bytes) -> bytes:
    return stage.encode() if isinstance(stage, str) else bytes(stage)

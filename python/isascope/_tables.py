"""Data sets: rows about many kernels, with the same columns for every vendor."""

from __future__ import annotations

import contextlib
import io
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias

from isascope import _errors, _native
from isascope._build import Build, Decoder, Subject, handle_of
from isascope._errors import Fault
from isascope._files import write_whole
from isascope._wire import Loop, Names, Path, Span

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow

Inputs: TypeAlias = Subject | Iterable[Path]
Progress: TypeAlias = bool | Callable[[int, int], object]


@dataclass(frozen=True, slots=True)
class Table:
    """Rows in Parquet, and the parts of the input that are not in them."""

    parquet: bytes = field(repr=False)
    errors: tuple[Fault, ...]

    def save(self, path: Path) -> None:
        """Writes a Parquet file, which appears whole or not at all."""
        write_whole(path, self.parquet)

    def to_arrow(self) -> pyarrow.Table:
        import pyarrow.parquet

        return pyarrow.parquet.read_table(pyarrow.BufferReader(self.parquet))

    def to_pandas(self) -> pandas.DataFrame:
        """Integers stay integers where some are not known."""
        import pandas

        return pandas.read_parquet(io.BytesIO(self.parquet), dtype_backend="numpy_nullable")

    def to_polars(self) -> polars.DataFrame:
        import polars

        return polars.read_parquet(self.parquet)


def stats(
    inputs: Inputs,
    *,
    by: Names | None = None,
    sum: bool = False,
    sequence: bool = False,
    loop: Loop | None = None,
    range: Span | None = None,
    kernel: Names | None = None,
    arch: Names | None = None,
    kind: Names | None = None,
    decoder: Decoder | None = None,
    jobs: int | None = None,
    progress: Progress = False,
) -> Table:
    """The instruction mix of each kernel, or with `sequence` a row for each instruction.

    Paths are read in parallel and not kept in memory. A bad file becomes an item of `errors`.
    `progress=True` counts on standard error; a function is given the files and kernels so far.
    """
    if sequence and (sum or by):
        raise ValueError("sequence goes with neither sum nor by")
    return _table(True, inputs, dict(locals()), progress)


def resources(
    inputs: Inputs,
    *,
    threads: int | None = None,
    dynamic_shared: int | None = None,
    kernel: Names | None = None,
    arch: Names | None = None,
    kind: Names | None = None,
    jobs: int | None = None,
    progress: Progress = False,
) -> Table:
    """A row for each kernel, with its registers, memory and occupancy. Otherwise as `stats`."""
    return _table(False, inputs, dict(locals()), progress)


def _table(
    is_stats: bool, inputs: Inputs, options: Mapping[str, object], progress: Progress
) -> Table:
    reading = [it for it in ("kernel", "arch", "kind", "decoder", "jobs") if options.get(it)]
    subject: _native.Handle | list[str]
    if isinstance(inputs, str | os.PathLike):
        inputs = [inputs]
    if isinstance(inputs, Iterable) and not isinstance(
        inputs, Build | bytes | bytearray | memoryview
    ):
        subject = [os.fsdecode(path) for path in inputs]
        if not subject:
            raise ValueError("there is no path")
    elif reading:
        raise ValueError(f"{', '.join(reading)}: those are for paths; give them to `open` instead")
    else:
        subject = handle_of(inputs)
    with _watcher(progress) as on_progress:
        answer = _native.table(subject, is_stats, options, on_progress)
    return Table(*_errors.tolerant(answer))


@contextlib.contextmanager
def _watcher(progress: Progress) -> Iterator[Callable[[int, int], object] | None]:
    def show(files: int, kernels: int) -> None:
        print(f"\rfiles: {files:,}, kernels: {kernels:,}", end="", file=sys.stderr, flush=True)

    try:
        yield progress if callable(progress) else show if progress else None
    finally:
        if progress is True:
            print(file=sys.stderr)

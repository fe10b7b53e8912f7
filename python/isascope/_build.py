"""Opening an input, and asking about its kernels."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, overload

from isascope import _errors, _native
from isascope._errors import Error, Fault
from isascope._launcher import register_launcher
from isascope._report import Report
from isascope._results import Finding, Instruction, Launch, Liveness, Mix, Occupancy
from isascope._sources import Source, prepare
from isascope._wire import Names, Path, flags, load

if TYPE_CHECKING:
    from isascope._native import _Answer

register_launcher()

Decoder: TypeAlias = Literal["auto", "own", "vendor"]

_MAX_LISTED = 8


@dataclass(frozen=True)
class Opened:
    """Kernels in the native module, with the name and the flags that they were opened under."""

    handle: _native.Handle
    name: str
    flags: list[str]

    def call(
        self,
        arguments: list[str],
        *others: Opened,
        on_progress: Callable[[int, int], object] | None = None,
    ) -> _Answer:
        inputs = [self, *others]
        words = ["isascope", *arguments, *self.flags, "--", *(each.name for each in inputs)]
        return _native.call(words, [each.handle for each in inputs], on_progress)

    def text(self, command: str, **options: object) -> str:
        return _errors.strict(self.call([command, *flags(**options)])).decode(errors="replace")


class _Code:
    """What can be asked of one kernel as of many."""

    _opened: Opened

    def disassemble(self, *, source: bool = False, live: bool = False, deps: bool = False) -> str:
        """The listing, if asked with source lines, live ranges, or waits and def-use chains."""
        return self._opened.text("disasm", source=source, live=live, deps=deps)

    def explain(self, *, threads: int | None = None, dynamic_shared: int | None = None) -> str:
        """The findings, as `isascope explain` prints them."""
        return self._opened.text("explain", threads=threads, dynamic_shared=dynamic_shared)

    def report(
        self,
        *,
        threads: int | None = None,
        dynamic_shared: int | None = None,
        source: bool = True,
        source_root: str | os.PathLike[str] | None = None,
        max_kernels: int | None = None,
    ) -> Report:
        """The page. With `source`, it quotes files under the current folder and `source_root`."""
        options = flags(threads=threads, dynamic_shared=dynamic_shared, max_kernels=max_kernels)
        options += flags(no_source=not source, source_root=source_root)
        answer = self._opened.call(["report", *options])
        # The page itself lists the kernels that could not be analysed.
        page, faults = _errors.tolerant(answer)
        if not page:
            raise Error(faults or (Fault("there is no kernel", None, self._opened.name, None),))
        return Report(page.decode())


@dataclass(frozen=True, eq=False, repr=False)
class Kernel(_Code):
    """A kernel, or a device function that was compiled on its own. `None` means "not known"."""

    id: str
    """Unique in its build, and the same from build to build."""
    name: str | None
    demangled: str | None
    arch: str | None
    kind: str
    entry: bool | None
    """False for a device function."""
    origin: str
    registers: int | None
    """Per thread. On AMD, the VGPRs."""
    shared_bytes: int | None
    dynamic_shared_bytes: int | None
    stack_bytes: int | None
    code_bytes: int | None
    spills: bool | None
    spill_store_bytes: int | None
    spill_load_bytes: int | None
    sgprs: int | None
    agprs: int | None
    vgpr_spills: int | None
    sgpr_spills: int | None
    wave_size: int | None
    launch: Launch | None

    def __repr__(self) -> str:
        registers = "" if self.registers is None else f", {self.registers} registers"
        return f"<Kernel {self.id}{registers}{', spills' if self.spills else ''}>"

    def _repr_html_(self) -> str:
        return self.report()._repr_html_()

    def _ask(self, command: str, **options: object) -> dict[str, Any]:
        document = json.loads(self._opened.text(command, format="json", **options))
        item: dict[str, Any] = document["kernels"][0]
        return item

    def instructions(self) -> tuple[Instruction, ...]:
        """Its instructions, with their source lines if the input has those."""
        items = self._ask("disasm", source=True)["instructions"]
        return tuple(load(Instruction, item) for item in items)

    def liveness(self) -> Liveness:
        """The live registers at each instruction, and the values at the peak."""
        return load(Liveness, self._ask("live"))

    def occupancy(
        self, *, threads: int | None = None, dynamic_shared: int | None = None
    ) -> Occupancy | None:
        """`None` if the input does not tell. The arguments override what it records."""
        item = self._ask("ls", threads=threads, dynamic_shared=dynamic_shared)["occupancy"]
        return None if item["waves"] is None else load(Occupancy, item)

    def findings(
        self, *, threads: int | None = None, dynamic_shared: int | None = None
    ) -> tuple[Finding, ...]:
        """What is likely to cost time, the weightiest first."""
        item = self._ask("explain", threads=threads, dynamic_shared=dynamic_shared)
        doubts = {"uncertain": item["uncertain"]}
        return tuple(load(Finding, finding | doubts) for finding in item["findings"])

    def mix(self) -> Mix:
        """Its instruction mix."""
        return load(Mix, self._ask("stats"))


@dataclass(frozen=True, eq=False, repr=False)
class Build(_Code, Sequence[Kernel]):
    """The kernels of one input. Index it by position, or by a name or id that only one has."""

    kernels: tuple[Kernel, ...]
    errors: tuple[Fault, ...]
    """What could not be read. Empty unless it was opened with `strict=False`."""
    _opened: Opened = field()

    def __repr__(self) -> str:
        count = f"{len(self):,} kernel{'' if len(self) == 1 else 's'}"
        return f"<Build {self._opened.name}, {count}>"

    def __len__(self) -> int:
        return len(self.kernels)

    def __iter__(self) -> Iterator[Kernel]:
        return iter(self.kernels)

    @overload
    def __getitem__(self, key: int | str) -> Kernel: ...
    @overload
    def __getitem__(self, key: slice) -> tuple[Kernel, ...]: ...
    def __getitem__(self, key: int | str | slice) -> Kernel | tuple[Kernel, ...]:
        if not isinstance(key, str):
            return self.kernels[key]
        found = (
            [it for it in self if key == it.id]
            or [it for it in self if key in (it.name, it.demangled)]
            or [it for it in self if key in it.id or key in (it.demangled or "")]
        )
        if len(found) == 1:
            return found[0]
        ids = ", ".join(it.id for it in (found or self.kernels)[:_MAX_LISTED])
        raise KeyError(f"{key} matches {len(found) or 'no'} kernels; among the ids are {ids}")


def open(
    source: Source,
    *,
    kernel: Names | None = None,
    arch: Names | None = None,
    kind: Names | None = None,
    name: str | None = None,
    strict: bool = True,
    decoder: Decoder = "auto",
    include_dirs: Sequence[Path] = (),
    defines: dict[str, int] | None = None,
    link_inputs: bool = False,
    jobs: int | None = None,
) -> Build:
    """Finds the kernels in a file, a folder, bytes or a compiled Triton kernel.

    `kernel`, `arch` and `kind` choose as the command's flags do. `name` stands for bytes in origins
    and errors. If a part cannot be read, that raises `Error`; with `strict=False` it is listed in
    `Build.errors` instead. The result stays as it is if the file changes later.
    """
    prepared = prepare(source, name)
    label = prepared if isinstance(prepared, str) else prepared[0]
    options = flags(
        kernel=kernel,
        arch=arch,
        kind=kind,
        decoder=decoder,
        include_dir=include_dirs,
        defsym=[f"{symbol}={value}" for symbol, value in (defines or {}).items()],
        all=link_inputs,
        jobs=jobs,
    )
    arguments = ["isascope", "ls", "--format=json", *options, "--", label]
    handle, answer = _native.open(arguments, prepared)
    output, faults = _errors.tolerant(answer)
    if faults and strict:
        raise Error(faults)
    kernels = tuple(load(Kernel, item) for item in json.loads(output)["kernels"])
    for position, each in enumerate(kernels):
        object.__setattr__(each, "_opened", Opened(handle.only(position), label, options))
    return Build(kernels, faults, Opened(handle, label, options))


Subject: TypeAlias = Source | Build | Kernel


def opened(subject: Subject) -> Opened:
    return (subject if isinstance(subject, Build | Kernel) else open(subject))._opened

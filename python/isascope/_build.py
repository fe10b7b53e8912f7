"""Opening an input, and asking about its kernels."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias, overload

from isascope import _errors, _native, results
from isascope._errors import Error, Fault
from isascope._report import Report
from isascope._sources import Source, prepare
from isascope._wire import Arguments, Loop, Names, Path, Span, Threads, load

Decoder: TypeAlias = Literal["auto", "own", "vendor"]

_MAX_LISTED = 8


@dataclass(frozen=True, slots=True)
class Liveness(results.Liveness):
    """Which registers are live along a kernel."""

    @property
    def peak(self) -> int:
        """The most general registers, or AMD's VGPRs, that are live at once."""
        return self.peaks["VGPR" if "VGPR" in self.peaks else "R"].live


@dataclass(frozen=True, slots=True)
class Finding(results.Finding):
    """Something that is likely to cost time, or to be wrong."""

    uncertain: results.Uncertainty | None

    def __str__(self) -> str:
        place = f" at {self.source}" if self.source else ""
        return f"[{self.severity}] {self.title}{place}"


class _Code:
    """What can be asked of one kernel as of many."""

    _handle: _native.Handle

    def disassemble(
        self,
        *,
        source: bool = False,
        live: bool = False,
        deps: bool = False,
        loop: Loop | None = None,
        range: Span | None = None,
    ) -> str:
        """The listing, if asked with source lines, live ranges, or waits and def-use chains."""
        return _errors.strict(self._handle.disassemble(dict(locals())))

    def explain(
        self,
        *,
        threads: Threads | None = None,
        dynamic_shared: int | None = None,
        args: Arguments | None = None,
        long: bool = False,
    ) -> str:
        """The findings, as `isascope explain` prints them."""
        return _errors.strict(self._handle.explain(dict(locals())))

    def bounds(
        self,
        *,
        threads: Threads | None = None,
        dynamic_shared: int | None = None,
        args: Arguments | None = None,
        long: bool = False,
    ) -> str:
        """What bounds each loop, as `isascope cycles` prints it."""
        return _errors.strict(self._handle.bounds(dict(locals())))

    def stalls(self, *, each: bool = False) -> str:
        """What the profiled launches wait for, as `isascope profile` prints it."""
        return _errors.strict(self._handle.stalls(each))

    def report(
        self,
        *,
        threads: Threads | None = None,
        dynamic_shared: int | None = None,
        args: Arguments | None = None,
        source: bool = True,
        source_root: str | os.PathLike[str] | None = None,
        max_kernels: int | None = None,
    ) -> Report:
        """The page. With `source`, it quotes files under the current folder and `source_root`."""
        # The page itself lists the kernels that could not be analysed.
        page, _ = _errors.tolerant(self._handle.report(dict(locals())))
        return Report(page.decode())


@dataclass(frozen=True, eq=False, repr=False)
class Kernel(_Code, results.KernelInfo):
    """A kernel, or a device function that was compiled on its own. `None` means "not known"."""

    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def __repr__(self) -> str:
        registers = "" if self.registers is None else f", {self.registers} registers"
        return f"<Kernel {self.id}{registers}{', spills' if self.spills else ''}>"

    def _repr_html_(self) -> str:
        return self.report()._repr_html_()

    def _ask(self, result: str, **options: object) -> Any:  # noqa: ANN401
        return json.loads(_errors.strict(self._handle.ask(result, options)))

    def instructions(self) -> tuple[results.Instruction, ...]:
        """Its instructions, with their operands, and their source lines if the input has those."""
        return tuple(load(results.Instruction, item) for item in self._ask("instructions"))

    def columns(self) -> tuple[results.Column, ...]:
        """The values that there are for each instruction, such as the number of live registers."""
        return tuple(load(results.Column, item) for item in self._ask("columns"))

    def liveness(self) -> Liveness:
        """The live registers at each instruction, and the values at the peak."""
        return load(Liveness, self._ask("liveness"))

    def waits(self) -> results.Waits:
        """What each wait waits for, and the uses that no wait covers."""
        return load(results.Waits, self._ask("waits"))

    def profile(self) -> results.Profile | None:
        """All its profiled launches together, with the stalls charged to their causes."""
        item = self._ask("profile")
        return None if item is None else load(results.Profile, item)

    def profiles(self) -> tuple[results.Profile, ...]:
        """The same for each launch alone."""
        return tuple(load(results.Profile, item) for item in self._ask("profiles"))

    def control_flow(self) -> results.ControlFlow:
        """Its blocks and loops."""
        return load(results.ControlFlow, self._ask("control_flow"))

    def occupancy(
        self, *, threads: int | None = None, dynamic_shared: int | None = None
    ) -> results.Occupancy | None:
        """`None` if the input does not tell. The arguments override what it records."""
        item = self._ask("occupancy", threads=threads, dynamic_shared=dynamic_shared)
        return None if item is None else load(results.Occupancy, item)

    def memory(
        self, *, threads: Threads | None = None, args: Arguments | None = None
    ) -> results.Memory:
        """What each access to shared and global memory costs. `args` is by name or by place."""
        return load(results.Memory, self._ask("memory", threads=threads, args=args))

    def cycles(
        self,
        *,
        threads: Threads | None = None,
        dynamic_shared: int | None = None,
        args: Arguments | None = None,
    ) -> results.Cycles:
        """The least cycles of each loop, what sets them, and the roles of specialised warps."""
        item = self._ask("cycles", threads=threads, dynamic_shared=dynamic_shared, args=args)
        return load(results.Cycles, item)

    def findings(
        self,
        *,
        threads: Threads | None = None,
        dynamic_shared: int | None = None,
        args: Arguments | None = None,
        minor: bool = False,
    ) -> tuple[Finding, ...]:
        """What is likely to cost time, the weightiest first. `minor` adds what matters little."""
        item = self._ask("explain", threads=threads, dynamic_shared=dynamic_shared, args=args)
        uncertain = {"uncertain": item["uncertain"]}
        found = item["findings"] + (item["minor_findings"] if minor else [])
        return tuple(load(Finding, finding | uncertain) for finding in found)

    def mix(self, *, loop: Loop | None = None, range: Span | None = None) -> results.Mix:
        """Its instruction mix, or that of one loop or a range of offsets."""
        return load(results.Mix, self._ask("mix", loop=loop, range=range))


@dataclass(frozen=True, eq=False, repr=False)
class Build(_Code, Sequence[Kernel]):
    """The kernels of one input. Index it by position, or by a name or id that only one has."""

    kernels: tuple[Kernel, ...]
    errors: tuple[Fault, ...]
    """What could not be read. Empty unless it was opened with `strict=False`."""
    _name: str
    _handle: _native.Handle = field()

    def __repr__(self) -> str:
        count = f"{len(self):,} kernel{'' if len(self) == 1 else 's'}"
        return f"<Build {self._name}, {count}>"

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
    profile: Source | None = None,
    strict: bool = True,
    decoder: Decoder = "auto",
    include_dirs: Sequence[Path] = (),
    defines: dict[str, int] | None = None,
    link_inputs: bool = False,
    jobs: int | None = None,
) -> Build:
    """Finds the kernels in a file, a folder, a profile, bytes or a compiled Triton kernel.

    `kernel`, `arch` and `kind` choose as the command's flags do. `name` stands for bytes in origins
    and errors. `profile` is joined to the kernels, which must have the code that ran. If a part
    cannot be read, that raises `Error`; with `strict=False` it is listed in `Build.errors` instead.
    The result stays as it is if the file changes later.
    """
    options = dict(locals(), profile=None if profile is None else prepare(profile))
    prepared = prepare(source, name)
    (handle, listed), faults = _errors.tolerant(_native.open(prepared, options))
    if faults and strict:
        raise Error(faults)
    kernels = tuple(load(Kernel, item) for item in json.loads(listed)["kernels"])
    for position, each in enumerate(kernels):
        object.__setattr__(each, "_handle", handle.only(position))
    return Build(kernels, faults, prepared if isinstance(prepared, str) else prepared[0], handle)


def size(
    source: Source,
    *,
    by: Names | None = None,
    top: int | None = None,
    against: Source | None = None,
    kernel: Names | None = None,
    arch: Names | None = None,
    kind: Names | None = None,
    link_inputs: bool = False,
    jobs: int | None = None,
) -> results.Size:
    """Where the bytes of GPU code go, and with `against` how that has changed."""
    options = dict(locals(), against=None if against is None else prepare(against))
    return load(results.Size, json.loads(_errors.strict(_native.size(prepare(source), options))))


Subject: TypeAlias = Source | Build | Kernel


def handle_of(subject: Subject) -> _native.Handle:
    return (subject if isinstance(subject, Build | Kernel) else open(subject))._handle

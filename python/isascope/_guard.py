"""Comparing two builds, and holding one against limits, a baseline or a GPU."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from isascope import _errors
from isascope._build import Build, Kernel, Opened, Subject, opened
from isascope._errors import Error
from isascope._report import Report
from isascope._results import Place, SourceLine
from isascope._wire import Names, Path, flags, load

Verdict: TypeAlias = Literal["passed", "failed", "unsure"]


@dataclass(frozen=True, slots=True)
class Measures:
    """The numbers by which kernels are compared, in the same terms for both vendors."""

    id: str
    origin: str
    spills: bool | None
    spill_bytes: int | None
    waves: int | None
    stack_bytes: int | None
    registers: int | None
    sgprs: int | None
    shared_bytes: int | None
    code_bytes: int | None
    at_best: tuple[str, ...]
    """The fields whose value leaves something out, so that the real one can be worse."""


@dataclass(frozen=True, slots=True)
class Edit:
    """An instruction that changed."""

    change: str
    old: Place | None
    new: Place | None
    remark: str | None


@dataclass(frozen=True, slots=True)
class KernelDiff:
    """How a kernel changed. One that was added or removed lacks a side."""

    id: str
    name: str | None
    demangled: str | None = field(repr=False)
    arch: str | None
    status: str
    paired_by: str | None
    ambiguous: bool
    unknown_instructions: int
    old: Measures | None
    new: Measures | None
    opcodes: dict[str, int]
    """How many more of each there are."""
    settings: dict[str, dict[str, str]]
    """The modes and terms of launch that differ, each with its `old` and its `new` value."""
    changes: dict[str, int] | None
    hunks: tuple[tuple[Edit, ...], ...] | None = field(repr=False)


@dataclass(frozen=True, eq=False)
class Diff:
    """What changed between two builds, the worst first. `str` gives the command's text."""

    kernels: tuple[KernelDiff, ...]
    _sides: tuple[Opened, Opened] = field(repr=False)
    _flags: list[str] = field(repr=False)

    @property
    def changed(self) -> tuple[KernelDiff, ...]:
        """The kernels that differ in more than addresses and made-up names."""
        return tuple(kernel for kernel in self.kernels if kernel.status != "identical")

    def text(self, format: Literal["text", "unified", "side-by-side", "markdown"] = "text") -> str:
        """As the command prints it."""
        return _compare(self._sides, self._flags, format)

    def report(self) -> Report:
        """The compare view of the report page."""
        return Report(_compare(self._sides, self._flags, "html"))

    def __str__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        return self.report()._repr_html_()


def _compare(sides: tuple[Opened, Opened], options: list[str], format: str) -> str:
    answer = sides[0].call(["diff", f"--format={format}", *options], sides[1])
    return _errors.strict(answer).decode(errors="replace")


def diff(
    old: Subject,
    new: Subject,
    *,
    scheduling: bool = False,
    source: bool = True,
    source_root: str | os.PathLike[str] | None = None,
    threads: int | None = None,
    dynamic_shared: int | None = None,
) -> Diff:
    """Compares two builds. Two `Kernel`s are compared with each other, whatever their names.

    Markdown and the page quote source files under the current folder and `source_root`.
    """
    sides = opened(old), opened(new)
    options = flags(scheduling=scheduling, threads=threads, dynamic_shared=dynamic_shared)
    options += flags(no_source=not source, source_root=source_root)
    if isinstance(old, Kernel) and isinstance(new, Kernel):
        options += flags(old=old.id, new=new.id)
    items = json.loads(_compare(sides, options, "json"))["kernels"]
    return Diff(tuple(load(KernelDiff, item) for item in items), sides, options)


@dataclass(frozen=True, slots=True)
class Problem:
    """A limit that does not hold, or of which that could not be told."""

    verdict: Verdict
    check: str
    metric: str | None
    message: str
    source: SourceLine | None


@dataclass(frozen=True, slots=True)
class KernelCheck(Measures):
    """How one kernel fared. It has no verdict if nothing applied to it."""

    name: str | None
    arch: str | None
    verdict: Verdict | None
    problems: tuple[Problem, ...]


@dataclass(frozen=True, slots=True)
class Support:
    """Whether a GPU can run a kernel."""

    id: str
    name: str
    runs: str
    reason: str | None


@dataclass(frozen=True, slots=True)
class Coverage:
    """What one GPU of `runs_on` can run."""

    gpu: str
    kernels: tuple[Support, ...]
    driver: str | None
    """The oldest that compiles the PTX, if any is needed."""


@dataclass(frozen=True, slots=True)
class Check:
    """How a check came out. It is true only if all holds, so `assert result, result` is a test."""

    verdict: Verdict
    problems: tuple[Problem, ...]
    """Those that are about no kernel of the build."""
    kernels: tuple[KernelCheck, ...]
    runs_on: tuple[Coverage, ...]

    def __bool__(self) -> bool:
        return self.verdict == "passed"

    def __repr__(self) -> str:
        lines = [f"{it.id}: {problem.message}" for it in self.kernels for problem in it.problems]
        return "\n".join([f"check {self.verdict}", *(it.message for it in self.problems), *lines])


def check(
    subject: Subject,
    *,
    max_registers: int | None = None,
    max_sgprs: int | None = None,
    no_spills: bool = False,
    max_spill_bytes: int | None = None,
    max_stack: int | None = None,
    max_shared: int | None = None,
    min_occupancy: int | None = None,
    max_code: int | None = None,
    require: Names | None = None,
    forbid: Names | None = None,
    forbid_findings: Names | None = None,
    limits: Path | None = None,
    baseline: Path | None = None,
    save_baseline: Path | None = None,
    tolerance: Names | None = None,
    allow_new: bool = False,
    allow_missing: bool = False,
    runs_on: Names | None = None,
    no_jit: bool = False,
    threads: int | None = None,
    dynamic_shared: int | None = None,
) -> Check:
    """Holds kernels against limits, a baseline or GPUs. The arguments are the command's flags."""
    options = dict(locals())
    del options["subject"]
    # What was not read cannot pass, nor be left out of a baseline.
    if isinstance(subject, Build) and subject.errors:
        raise Error(subject.errors)
    output = opened(subject).text("check", format="json", **options)
    return load(Check, json.loads(output))

"""Comparing two builds, and holding one against limits, a baseline or a GPU."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass, field
from typing import Literal

from isascope import _errors, _native, results
from isascope._build import Build, Kernel, Subject, handle_of
from isascope._errors import Error
from isascope._report import Report
from isascope._wire import Arguments, Names, Path, Threads, load
from isascope.results import KernelDiff


@dataclass(frozen=True, eq=False)
class Diff:
    """What changed between two builds, the worst first. `str` gives the command's text."""

    kernels: tuple[KernelDiff, ...]
    _sides: tuple[_native.Handle, _native.Handle] = field(repr=False)
    _options: dict[str, object] = field(repr=False)

    @property
    def changed(self) -> tuple[KernelDiff, ...]:
        """The kernels that differ in more than addresses and made-up names."""
        return tuple(kernel for kernel in self.kernels if kernel.status != "identical")

    def text(
        self,
        format: Literal["text", "unified", "side-by-side", "markdown"] = "text",
        *,
        long: bool = False,
    ) -> str:
        """As the command prints it. `long` shows every kernel that differs."""
        return self._render(format, long)

    def report(self) -> Report:
        """The compare view of the report page."""
        return Report(self._render("html"))

    def _render(self, format: str, long: bool = False) -> str:
        options = self._options | {"long": long}
        return _errors.strict(self._sides[0].diff(self._sides[1], format, options))

    def __str__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        return self.report()._repr_html_()


def diff(
    old: Subject,
    new: Subject,
    *,
    scheduling: bool = False,
    source: bool = True,
    source_root: str | os.PathLike[str] | None = None,
    threads: Threads | None = None,
    dynamic_shared: int | None = None,
    args: Arguments | None = None,
) -> Diff:
    """Compares two builds. Two `Kernel`s are compared with each other, whatever their names.

    Markdown and the page quote source files under the current folder and `source_root`.
    """
    options, sides = dict(locals()), (handle_of(old), handle_of(new))
    del options["old"], options["new"]
    if isinstance(old, Kernel) and isinstance(new, Kernel):
        options["pair"] = [old.id, new.id]
    items = json.loads(_errors.strict(sides[0].diff(sides[1], "json", options)))
    return Diff(tuple(load(KernelDiff, item) for item in items), sides, options)


@dataclass(frozen=True, slots=True, repr=False)
class Check(results.Check):
    """How a check came out. It is true only if all holds, so `assert result, result` is a test."""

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
    with_bounds: bool = False,
    bound_tolerance: float | None = None,
    allow_new: bool = False,
    allow_missing: bool = False,
    runs_on: Names | None = None,
    no_jit: bool = False,
    threads: Threads | None = None,
    dynamic_shared: int | None = None,
    args: Arguments | None = None,
) -> Check:
    """Holds kernels against limits, a baseline or GPUs. The arguments are the command's flags."""
    options = dict(locals())
    # What was not read cannot pass, nor be left out of a baseline.
    if isinstance(subject, Build) and subject.errors:
        raise Error(subject.errors)
    return load(Check, json.loads(_errors.strict(handle_of(subject).check(options))))

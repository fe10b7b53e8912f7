"""What goes wrong, as exceptions and warnings."""

from __future__ import annotations

import os
import sys
import warnings
from dataclasses import dataclass
from types import FrameType
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from isascope._native import _Answer

_Output = TypeVar("_Output")

_MAX_SHOWN = 5


@dataclass(frozen=True, slots=True)
class Fault:
    """A part of an input that could not be read or analysed."""

    message: str
    file: str | None
    origin: str | None
    """The file and the place in it, such as `a.whl > lib.so > .nv_fatbin > entry 7`."""
    help: str | None

    def __str__(self) -> str:
        text = f"{self.origin}: {self.message}" if self.origin else self.message
        return f"{text} ({self.help})" if self.help else text


class Error(Exception):
    """An input could not be read or analysed. `faults` has each place and cause."""

    def __init__(self, faults: tuple[Fault, ...]) -> None:
        super().__init__(faults)
        self.faults = faults

    def __str__(self) -> str:
        hidden = len(self.faults) - _MAX_SHOWN
        more = [f"and {hidden} more"] if hidden > 0 else []
        return "\n".join([*map(str, self.faults[:_MAX_SHOWN]), *more])


class AnalysisWarning(UserWarning):
    """A result is incomplete or uncertain, as after an unknown instruction."""


def tolerant(answer: _Answer[_Output]) -> tuple[_Output, tuple[Fault, ...]]:
    """The output of a call that has one, and its faults. Its warnings are issued."""
    output, messages = answer
    for is_error, text, *_ in messages:
        if not is_error:
            warnings.warn(text, AnalysisWarning, stacklevel=_callers_level())
    faults = tuple(Fault(*message[1:]) for message in messages if message[0])
    if output is None:
        raise Error(faults)
    return output, faults


def strict(answer: _Answer[bytes]) -> str:
    """The text of a call that had no fault."""
    output, faults = tolerant(answer)
    if faults:
        raise Error(faults)
    return output.decode(errors="replace")


def _callers_level() -> int:
    """How far up the stack the first line outside this package is."""
    frame: FrameType | None = sys._getframe(1)
    level = 1
    while frame and os.path.dirname(frame.f_code.co_filename) == os.path.dirname(__file__):
        frame, level = frame.f_back, level + 1
    return level

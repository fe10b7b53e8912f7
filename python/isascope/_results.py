"""What there is to know of one kernel. Fields are those of the command's JSON.

`None` means "not known". It never stands for 0.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from isascope._wire import named


@dataclass(frozen=True, slots=True)
class SourceLine:
    """A line of a source file."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


@dataclass(frozen=True, slots=True)
class Place:
    """An instruction that a result refers to."""

    offset: int
    line: int | None
    """Its line in the input, if that is PTX or assembly."""
    text: str
    source: tuple[SourceLine, ...]
    """From the innermost inlined call outwards."""

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True)
class Controls:
    """NVIDIA's scheduling controls of an instruction."""

    wait_mask: int
    read_scoreboard: int | None
    write_scoreboard: int | None
    yields: bool = field(metadata=named("yield"))
    stall: int


@dataclass(frozen=True, slots=True)
class Note:
    """What an instruction is known to be or to read, such as a spill or a parameter."""

    kind: str
    text: str


@dataclass(frozen=True, slots=True)
class Instruction(Place):
    """An instruction of a listing. The text of one that is not known starts with `.unknown`."""

    bytes: str | None
    """In hexadecimal, in the order of memory."""
    controls: Controls | None
    label: str | None
    target: int | None
    """The offset that it branches to."""
    notes: tuple[Note, ...]


@dataclass(frozen=True, slots=True)
class Launch:
    """What Triton recorded of a kernel's launch."""

    warps: int | None
    threads: int | None
    stages: int | None
    cluster_blocks: int | None


@dataclass(frozen=True, slots=True)
class Doubts:
    """What an analysis could not see through."""

    unknown_instructions: int
    unknown_targets: int
    inferred_calls: int


@dataclass(frozen=True, slots=True)
class Value:
    """A value that is live at a peak."""

    registers: tuple[str, ...]
    made_at: tuple[Place, ...]
    from_start: bool
    next_use: Place | None


@dataclass(frozen=True, slots=True)
class Peak:
    """The first instruction with the most live registers of one file."""

    live: int
    index: int | None
    offset: int | None
    line: int | None
    values: tuple[Value, ...] = field(repr=False)


@dataclass(frozen=True, slots=True)
class LiveRow:
    """The live registers at an instruction."""

    offset: int
    line: int | None
    text: str
    live: dict[str, int]
    """For each register file, those that it reads or writes or that are needed after it."""
    live_in: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Liveness:
    """Which registers are live along a kernel."""

    peaks: dict[str, Peak]
    """By register file, such as `R`, `P`, `VGPR` or `SGPR`."""
    uncertain: Doubts | None
    instructions: tuple[LiveRow, ...] = field(repr=False)

    @property
    def peak(self) -> int:
        """The most general registers, or AMD's VGPRs, that are live at once."""
        return self.peaks["VGPR" if "VGPR" in self.peaks else "R"].live


@dataclass(frozen=True, slots=True)
class Reduction:
    """How far a resource has to come down."""

    limiter: str
    now: int = field(metadata=named("from"))
    to: int


@dataclass(frozen=True, slots=True)
class NextStep:
    """The least change that gives more waves."""

    waves: int
    reductions: tuple[Reduction, ...]


@dataclass(frozen=True, slots=True)
class Occupancy:
    """How full a kernel can make a GPU."""

    waves: int
    """Warps per SM, or waves per SIMD."""
    max_waves: int
    blocks: int
    limiters: tuple[str, ...]
    next_step: NextStep | None
    threads: int
    threads_from: str
    """With `assumed` or `upper_bound`, the real launch may well differ."""
    dynamic_shared_bytes: int
    dynamic_shared_from: str
    cannot_launch: str | None
    needs_opt_in: bool | None


@dataclass(frozen=True, slots=True)
class Site(Place):
    """An instruction that shows a finding."""

    loop_depth: int
    remark: str | None


@dataclass(frozen=True, slots=True)
class Finding:
    """Something that is likely to cost time, or to be wrong."""

    kind: str
    severity: Literal["low", "medium", "high", "error"]
    title: str
    source: SourceLine | None
    loop_depth: int | None
    uncertain: Doubts | None
    evidence: tuple[str, ...] = field(repr=False)
    advice: str = field(repr=False)
    sites: tuple[Site, ...] = field(repr=False)

    def __str__(self) -> str:
        place = f" at {self.source}" if self.source else ""
        return f"[{self.severity}] {self.title}{place}"


@dataclass(frozen=True, slots=True)
class Mix:
    """How many instructions there are of each sort."""

    instructions: int
    unknown: int
    opcodes: dict[str, int]
    operations: dict[str, int]
    classes: dict[str, int]
    types: dict[str, int]
    spaces: dict[str, int]
    producers: dict[str, int]
    distances: dict[int, int]

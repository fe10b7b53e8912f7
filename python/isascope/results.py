"""The types of results. Their fields are those of the command's JSON.

`None` means "not known". It never stands for 0.
"""

# Generated from the Rust types; do not edit.
# BLESS=1 cargo test --package isascope --test schema
# ruff: noqa: E501

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Awaited:
    """An operation that a wait finishes on some path."""

    offset: int
    line: int | None
    """Its line in the input, if that is PTX or assembly."""
    text: str
    source: tuple[SourceLine, ...] = field(repr=False)
    """From the innermost inlined call outwards."""
    distance: int
    """The fewest instructions from it to the wait."""
    part: str = field(metadata={"key": "for"})
    """`results`, or `sources` if the wait only lets those be overwritten."""

    def __str__(self) -> str:
        return f"{self.text}"


@dataclass(frozen=True, slots=True)
class Block:
    """A basic block."""

    offset: int
    line: int | None
    instructions: int
    successors: tuple[int, ...]
    ends: str | None
    """`exit`, `return` or `unknown`, if it does not only go on to other blocks."""
    calls: tuple[int, ...]
    reconverges_at: tuple[int, ...]
    """Where the threads meet for which it sets up a barrier."""
    reachable: bool
    dominator: int | None
    """The nearest block that every path to this one passes."""
    loop: int | None
    """The innermost loop that it is in."""
    loop_depth: int
    live: dict[str, int] | None
    """For each register file, the most that is live in it."""


@dataclass(frozen=True, slots=True)
class Bytes:
    """How large something is."""

    stored_bytes: int | None
    stored_is_share: bool | None
    """Whether that is a share of a compressed stream, and not a measurement."""
    unpacked_bytes: int | None


@dataclass(frozen=True, slots=True)
class Callee:
    """A function outside the kernel's own code."""

    name: str
    instructions: tuple[ProfiledInstruction, ...] = field(repr=False)


@dataclass(frozen=True, slots=True)
class Cause:
    """The instruction at which the live values need the most registers, with the spilled ones."""

    peak: Place
    loop_depth: int
    file: str
    registers: int
    budget: int | None
    """What `setmaxnreg` gives the warps there."""
    spilled: int
    values: tuple[Producer, ...] = field(repr=False)


@dataclass(frozen=True, slots=True)
class Chain:
    """The loop-carried chain that takes the most time."""

    cycles: float
    """What one warp needs for an iteration, however fast the pipes are."""
    links: tuple[ChainLink, ...] = field(repr=False)


@dataclass(frozen=True, slots=True)
class ChainLink:
    """An instruction of a chain."""

    offset: int
    line: int | None
    """Its line in the input, if that is PTX or assembly."""
    text: str
    source: tuple[SourceLine, ...] = field(repr=False)
    """From the innermost inlined call outwards."""
    latency: float
    """The least cycles until the next can start."""

    def __str__(self) -> str:
        return f"{self.text}"


@dataclass(frozen=True, slots=True)
class Check:
    """How a check came out."""

    verdict: str
    """`passed`, `failed`, or `unsure` if that could not be told."""
    problems: tuple[Problem, ...] = field(repr=False)
    """Those that are about no kernel of the build."""
    runs_on: tuple[Coverage, ...] = field(repr=False)
    kernels: tuple[KernelCheck, ...] = field(repr=False)


@dataclass(frozen=True, slots=True)
class Column:
    """A number for each instruction of a kernel, without its padding."""

    name: str
    """What scripts look for, such as `live_R`."""
    heading: str
    """What stands above it, such as `R`."""
    meaning: str
    """What it counts, for people."""
    basis: str
    """`static` if it is read from the code, `measured`, or `estimated` from measurements."""
    values: tuple[float | None, ...] = field(repr=False)


@dataclass(frozen=True, slots=True)
class ControlFlow:
    """A kernel's control flow. Blocks and loops refer to each other by their positions in these lists."""

    uncertain: Uncertainty | None
    blocks: tuple[Block, ...] = field(repr=False)
    loops: tuple[Loop, ...] = field(repr=False)


@dataclass(frozen=True, slots=True)
class Controls:
    """NVIDIA's scheduling controls of an instruction."""

    wait_mask: int
    read_scoreboard: int | None
    write_scoreboard: int | None
    yields: bool = field(metadata={"key": "yield"})
    stall: int


@dataclass(frozen=True, slots=True)
class Coverage:
    """What one GPU can run."""

    driver: str | None
    """The oldest that compiles the PTX, if any is needed."""
    gpu: str
    kernels: tuple[Support, ...] = field(repr=False)
    link_inputs: int
    """The kernels that are left out as data for linking at run time."""
    other_gpus: int
    """Those that are left out, in files for other GPUs."""
    other_vendor: int
    """Those that are left out as the other vendor's."""
    ptx_version: str | None


@dataclass(frozen=True, slots=True)
class Cycles:
    """The bounds of one kernel. All cycles are those of a whole SM or CU, for one warp's work."""

    summary: str
    """What bounds the kernel, in a sentence or two."""
    analysis: str
    """`static`, or `profile` if the loads are the means of what ran."""
    hot_loop: int | None
    """The place in `loops` of the one that is likely to take the most time, unless `whole` tells more."""
    whole: LoopBound
    """One warp's way through the kernel."""
    loops: tuple[LoopBound, ...] = field(repr=False)
    roles: tuple[Role, ...] = field(repr=False)
    """Empty unless its warps are specialised."""
    measured_pipes: dict[str, PipeUse]
    """With a profile, each pipe that it has a counter for."""
    assumes: tuple[str, ...]
    """What the bounds leave out or assume."""
    instructions: tuple[InstructionCost, ...] = field(repr=False)


@dataclass(frozen=True, slots=True)
class Duplicate:
    """A kernel that is stored more than once."""

    demangled: str | None
    arch: str | None
    kind: str
    copies: tuple[int, ...]
    """Positions in `kernels`."""
    extra: Bytes
    """What all but the first take."""


@dataclass(frozen=True, slots=True)
class Edit:
    """An instruction that changed."""

    change: str
    old: Place | None
    new: Place | None
    remark: str | None


@dataclass(frozen=True, slots=True)
class ExcessAccess:
    """Accesses at one place that take more wavefronts or sectors than their bytes need."""

    function: str | None
    space: str
    """`shared`, which counts wavefronts, or `global`, which counts sectors."""
    first: Place
    offsets: tuple[int, ...]
    requests: int
    actual: int
    ideal: int


@dataclass(frozen=True, slots=True)
class Finding:
    """Something that is likely to cost time, or to be wrong."""

    kind: str
    """Such as `spills` or `missing-wait`."""
    severity: str
    """`low`, `medium`, `high` or `error`."""
    samples: int | None
    """The samples of a profile that are charged to its instructions, which is an estimate."""
    weight: int | None
    """Its share of the kernel's bound in thousandths, which is an estimate."""
    caused_by: str | None
    """The kind of an earlier finding that it is likely to follow from."""
    title: str
    evidence: tuple[str, ...]
    advice: str
    loop_depth: int | None
    source: SourceLine | None
    sites: tuple[Site, ...] = field(repr=False)
    """Where it shows, the deepest in loops first. Empty if it is about the whole kernel."""
    layouts: Layouts | None
    """For `bank-conflicts`, the layouts that were found to remove them."""
    spills: Spills | None
    swap_cures: bool | None
    """For `uncoalesced`, whether swapping x and y was found to cure it."""


@dataclass(frozen=True, slots=True)
class Form:
    """A form in which a build has a kernel."""

    arch: str | None
    kind: str


@dataclass(frozen=True, slots=True)
class GrowthNode:
    """How a group of bytes changed."""

    name: str
    is_remainder: bool
    stored_change: int
    unpacked_change: int | None
    old: Bytes | None
    new: Bytes | None
    children: tuple[GrowthNode, ...] = field(repr=False)


@dataclass(frozen=True, slots=True)
class HostFile:
    """A file that has GPU code in it."""

    bytes: int
    gpu_bytes: int
    origin: str
    sections: tuple[HostSection, ...] = field(repr=False)
    zipped_bytes: int | None


@dataclass(frozen=True, slots=True)
class HostSection:
    """A part of such a file that holds GPU code."""

    bytes: int
    name: str | None


@dataclass(frozen=True, slots=True)
class HotLine:
    """A source line that ran."""

    source: SourceLine | None
    samples: int
    """Those that were taken at it, and those that are charged to it."""
    caused: int
    executed: int | None
    active_lanes: float | None


@dataclass(frozen=True, slots=True)
class HotLoop:
    """A loop that ran."""

    function: str | None
    start: Place
    end: Place
    depth: int
    samples: int
    """With its inner loops, and without."""
    own_samples: int
    trips: float | None
    """The mean number of iterations of a warp that enters it."""
    trips_at_least: bool
    """True if that is only the least, as the counts do not tell how often the loop was skipped."""
    active_lanes: float | None


@dataclass(frozen=True, slots=True)
class HotLoopChange:
    """The hot loops of two builds, for the same work."""

    verdict: str
    """`helped`, `hurt`, `mixed` or `same`, as far as bounds can tell."""
    sentence: str
    """That, and what has moved."""
    per: str
    """The work that the figures are for: `mflop`, `kib_written`, `kib_read` or `warp`."""
    old: HotLoopFigures
    new: HotLoopFigures


@dataclass(frozen=True, slots=True)
class HotLoopFigures:
    """What a hot loop costs for some work."""

    bound: str
    """What sets `cycles`."""
    cycles: float
    """The least of an SM or a CU."""
    dram_cycles: float | None
    """Those that the device's memory would take, if that is more and no product reuses its bytes."""
    conflict_wavefronts: float
    """Those that bank conflicts add."""
    traffic_bytes: float
    """Those of global and local memory that are touched."""
    instructions: float
    """Those that warps issue."""
    pipelined: bool
    """False if it waits for its own loads before its first matrix product."""


@dataclass(frozen=True, slots=True)
class Image:
    """A code object."""

    origin: str
    kind: str
    arch: str | None
    xnack: bool | None
    sramecc: bool | None
    compressed: bool
    link_input: bool
    stored_bytes: int | None
    stored_is_share: bool | None
    """Whether that is a share of a compressed stream, and not a measurement."""
    unpacked_bytes: int | None


@dataclass(frozen=True, slots=True)
class Input:
    """Where some registers that an instruction reads were written."""

    registers: tuple[str, ...]
    made_at: tuple[int, ...]
    """The offsets of the instructions that can have written them."""
    from_start: bool
    """Whether they can still hold what they held at the kernel's start."""
    cut: bool
    """Whether there are more writers than are listed."""


@dataclass(frozen=True, slots=True)
class Instruction:
    """An instruction of a listing. The text of one that is not known starts with `.unknown`."""

    offset: int
    line: int | None
    """Its line in the input, if that is PTX or assembly."""
    text: str
    bytes: str | None
    """In hexadecimal, in the order of memory."""
    controls: Controls | None
    label: str | None
    target: int | None
    """The offset that it branches to."""
    notes: tuple[Note, ...] = field(repr=False)
    operands: tuple[Operand, ...] = field(repr=False)
    """In the order of its text."""
    source: tuple[SourceLine, ...] = field(repr=False)
    """From the innermost inlined call outwards, if that was asked for."""

    def __str__(self) -> str:
        return f"{self.text}"


@dataclass(frozen=True, slots=True)
class InstructionCost:
    """What one warp's instruction takes."""

    offset: int
    text: str
    pipes: dict[str, float]
    """The cycles of each pipe."""


@dataclass(frozen=True, slots=True)
class KernelCheck:
    """How one kernel fared."""

    id: str
    """Unique in its build, and the same from build to build."""
    name: str | None
    demangled: str | None
    arch: str | None
    kind: str
    entry: bool | None
    """False for a device function."""
    origin: str
    verdict: str | None
    """It has none if nothing applied to it."""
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
    problems: tuple[Problem, ...] = field(repr=False)
    sramecc: bool | None
    wave_size: int | None
    xnack: bool | None


@dataclass(frozen=True, slots=True)
class KernelDiff:
    """How a kernel changed. One that was added or removed lacks a side."""

    id: str
    """Unique in its build, and the same from build to build."""
    name: str | None
    demangled: str | None
    arch: str | None
    kind: str
    entry: bool | None
    """False for a device function."""
    origin: str
    status: str
    paired_by: str | None
    ambiguous: bool
    """Whether it has namesakes, and was paired with the most alike."""
    unknown_instructions: int
    """Those whose registers are not known, which were compared as text."""
    old: Measures | None
    new: Measures | None
    opcodes: dict[str, int]
    """How many more of each there are."""
    settings: dict[str, dict[str, str]]
    """The modes and terms of launch that differ, each with its `old` and its `new` value."""
    changes: dict[str, int] | None
    """How many instructions changed in each way."""
    hunks: tuple[tuple[Edit, ...], ...] | None = field(repr=False)
    hot_loop: HotLoopChange | None
    """Whether the change has helped the hot loop, if both have one that does work of one kind."""
    time: TimeChange | None
    """Where the time moved, if both were profiled."""
    sramecc: bool | None
    wave_size: int | None
    xnack: bool | None


@dataclass(frozen=True, slots=True)
class KernelInfo:
    """A kernel's names, resources and launch."""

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
    barriers: int | None
    launch: Launch | None
    tuning: Tuning | None
    """For a variant that Triton compiled, what its hot loop does and costs."""
    profiled: Launches | None
    required_threads: int | None
    max_threads: int | None
    accum_offset: int | None
    agprs: int | None
    allocated_vgprs: int | None
    scratch_bytes: int | None
    sgpr_spills: int | None
    sgprs: int | None
    sramecc: bool | None
    vgpr_spills: int | None
    wave_size: int | None
    wgp_mode: bool | None
    xnack: bool | None


@dataclass(frozen=True, slots=True)
class KernelSize:
    """What one kernel takes."""

    id: str
    """Unique in its build, and the same from build to build."""
    name: str | None
    demangled: str | None
    arch: str | None
    kind: str
    entry: bool | None
    """False for a device function."""
    origin: str
    family: str | None
    image: int
    """A position in `images`."""
    code_bytes: int | None
    stored_bytes: int | None
    stored_is_share: bool | None
    """Whether that is a share of a compressed stream, and not a measurement."""
    unpacked_bytes: int | None
    sramecc: bool | None
    wave_size: int | None
    xnack: bool | None


@dataclass(frozen=True, slots=True)
class Launch:
    """What Triton recorded of a kernel's launch."""

    variant: str
    """The key that tells it from other variants of the kernel."""
    warps: int | None
    threads: int | None
    stages: int | None
    cluster_blocks: int | None
    tile: tuple[int, ...] | None
    """M, N and K of its largest `tl.dot`."""
    aligned: tuple[str, ...] | None
    """The parameters that Triton knew to be divisible by 16."""
    winner: bool | None
    """Whether Inductor's autotuner chose it, or only others of its name."""


@dataclass(frozen=True, slots=True)
class Launches:
    """The launches of a kernel in a profile. The grid and the block are those that took the most time."""

    launches: int
    duration_ns: int | None
    """Of all together."""
    grid: tuple[int, ...] | None
    block: tuple[int, ...] | None


@dataclass(frozen=True, slots=True)
class Layouts:
    """The layouts of an array in shared memory in which none of its accesses conflicts."""

    padding: Padding | None
    swizzle: Swizzle | None
    narrows: bool
    """Whether they make its wide accesses 4 bytes each."""


@dataclass(frozen=True, slots=True)
class Limiter:
    """What keeps a launch from being faster."""

    kind: str
    """`throughput`, `small-grid` or `latency`."""
    unit: str | None
    """The busiest unit, and its rate in percent of its peak."""
    percent: float | None
    sentence: str

    def __str__(self) -> str:
        return f"{self.sentence}"


@dataclass(frozen=True, slots=True)
class LiveRow:
    """The live registers at an instruction."""

    offset: int
    line: int | None
    text: str
    live: dict[str, int]
    """For each register file, those that it reads or writes or that are needed after it."""
    live_in: tuple[str, ...]
    """Those that hold a needed value before it."""


@dataclass(frozen=True, slots=True)
class Liveness:
    """Which registers are live along a kernel."""

    uncertain: Uncertainty | None
    peaks: dict[str, Peak]
    """By register file, such as `R`, `P`, `VGPR` or `SGPR`."""
    instructions: tuple[LiveRow, ...] = field(repr=False)


@dataclass(frozen=True, slots=True)
class Loop:
    """A loop."""

    header: int
    parent: int | None
    depth: int
    instructions: int
    irreducible: bool
    """Whether it has several entries."""


@dataclass(frozen=True, slots=True)
class LoopBound:
    """One iteration of a loop, or one way through a kernel."""

    start: int
    """The offset of its first instruction."""
    end: int
    """That of the branch that repeats it."""
    source: SourceLine | None
    depth: int
    """1 for an outermost loop, and 0 for the kernel."""
    trips: float | None
    """How often it runs each time that it is entered, if the code alone decides that."""
    waits: bool
    """Whether it only waits for a barrier."""
    cycles: float
    """The least cycles."""
    bound: str
    """What sets them: a pipe, `issue`, `shared`, `l1`, `l2`, `chain` or `stalls`."""
    loads: dict[str, float]
    """The cycles by each of those."""
    conflict_wavefronts: float
    """The wavefronts of `shared` that bank conflicts add."""
    instructions: float
    """Those that a warp issues."""
    matrix_flops: float | None
    """For one thread, by the shapes of its matrix instructions. `None` if one of those is not known."""
    flops: float
    """The other floating-point operations of one thread."""
    matrix_instruction: str | None
    """The matrix instruction with the largest shape."""
    matrix_share: float | None
    """The part of `cycles` for which the matrix unit is busy."""
    peak_share: float | None
    """The most of the GPU's peak FLOPs that it can reach: the matrix unit's, if it uses that."""
    bytes: dict[str, float]
    """For one thread, in `global_read`, `global_write`, `shared` and `local`."""
    dram_cycles: float | None
    """The cycles that the device's memory would take for those, if that is more and no product reuses them."""
    chain: Chain | None
    resident_warps: int
    """The warps that an SM or a CU holds to run it."""
    executed: float | None
    """How often all warps together ran it in a profile."""
    measured_cycles: float | None
    """What it took there. For a loop in a report of Nsight Compute, that is estimated from its samples."""


@dataclass(frozen=True, slots=True)
class Measures:
    """A kernel in one of the builds."""

    id: str
    name: str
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
    accesses: WorstAccesses | None
    """If the kernel changed, and both builds could be followed."""


@dataclass(frozen=True, slots=True)
class Memory:
    """The accesses of one kernel."""

    block: tuple[int, ...]
    """The threads of a block in x, y and z."""
    block_from: str
    """`flag`, `profile`, `framework`, `required` or `assumed`."""
    line_bytes: int
    """The size of a sector, or on AMD of a cache line."""
    unjudged: int
    """The accesses that may run and have no cost."""
    cut: bool
    """Whether some paths were not followed."""
    accesses: tuple[MemoryAccess, ...] = field(repr=False)


@dataclass(frozen=True, slots=True)
class MemoryAccess:
    """One access of one instruction. A copy from global to shared memory has two."""

    offset: int
    line: int | None
    """Its line in the input, if that is PTX or assembly."""
    text: str
    source: tuple[SourceLine, ...] = field(repr=False)
    """From the innermost inlined call outwards."""
    loop_depth: int
    space: str
    """`shared` or `global`, or `generic` if its address does not tell."""
    bytes: int | None
    """For each lane."""
    unit: str
    """`wavefronts`, `sectors` or `cache lines`."""
    cost: float | None
    """The mean for one request of a warp."""
    ideal: float | None
    """The same with no conflict, or with the lanes side by side."""
    ways: int | None
    """In shared memory, those of its worst conflict, or 1."""
    finding: str | None
    """`uncoalesced` or `bank-conflicts`, if it is one."""
    pattern: str
    """How its lanes lie, or why it has no cost."""
    reason: str | None
    """The latter as `data`, `arguments`, `long_loop`, `unknown_value`, `unknown_access`, `not_run` or `not_reached`."""
    assumes: tuple[str, ...]
    lanes: tuple[int | None, ...] | None
    """The address of each lane in its dearest request, from a multiple of 256 bytes at or below the lowest."""

    def __str__(self) -> str:
        return f"{self.text}"


@dataclass(frozen=True, slots=True)
class MissingWait:
    """A use of a register that an operation may not be done with, and the wait that it needs."""

    offset: int
    line: int | None
    """Its line in the input, if that is PTX or assembly."""
    text: str
    source: tuple[SourceLine, ...] = field(repr=False)
    """From the innermost inlined call outwards."""
    register: str
    reads: bool
    """False if it overwrites the register."""
    certain: bool
    """False if the branches on the way may rule its path out."""
    producer: Place
    distance: int
    counter: str
    allowed: int

    def __str__(self) -> str:
        return f"{self.text}"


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


@dataclass(frozen=True, slots=True)
class NextStep:
    """The least change that gives more waves."""

    waves: int
    reductions: tuple[Reduction, ...] = field(repr=False)


@dataclass(frozen=True, slots=True)
class Note:
    """What an instruction is known to be or to read, such as a spill or a parameter."""

    kind: str
    text: str


@dataclass(frozen=True, slots=True)
class Occupancy:
    """How full a kernel can make a GPU."""

    waves: int
    """Warps per SM, or waves per SIMD. 0 if it cannot launch."""
    max_waves: int
    """The most that the GPU holds of any kernel."""
    blocks: int
    """Whole blocks per SM, CU or WGP."""
    limiters: tuple[str, ...]
    """What keeps more waves out, such as `registers` or `shared_memory`."""
    next_step: NextStep | None
    threads: int
    """The threads per block that this rests on."""
    threads_from: str
    """With `assumed` or `upper_bound`, the real launch may well differ."""
    dynamic_shared_bytes: int
    dynamic_shared_from: str
    cannot_launch: str | None
    """Why, if it cannot."""
    needs_opt_in: bool
    """Whether the host must raise the kernel's limit of shared memory first."""
    padded: bool
    """Whether more registers are allocated than used."""


@dataclass(frozen=True, slots=True)
class Operand:
    """An operand of an instruction. A guard such as `@P0` is none."""

    text: str
    kind: str
    """Such as `register`, `immediate`, `constant`, `memory`, `special` or `label`."""
    read: bool | None
    """Whether its value is used. Of an address, that is the memory's."""
    written: bool | None
    """Whether its value is replaced."""
    registers: tuple[str, ...]
    """All that it stands for, though the text may name only the first. Those of an address are read."""
    bank: int | None
    """A constant's bank."""
    displacement: int | None
    """The number that is added to the registers of an address."""
    value: int | None
    """An immediate's whole number, or the argument of a modifier or a counter."""

    def __str__(self) -> str:
        return f"{self.text}"


@dataclass(frozen=True, slots=True)
class Padding:
    """`bytes` are left free after each row."""

    row_bytes: int
    bytes: int


@dataclass(frozen=True, slots=True)
class Parameter:
    """Where an argument lies among a kernel's parameters."""

    name: str | None
    offset: int
    size: int


@dataclass(frozen=True, slots=True)
class Peak:
    """The first instruction with the most live registers of one file."""

    live: int
    index: int | None
    offset: int | None
    line: int | None
    values: tuple[Value, ...] = field(repr=False)


@dataclass(frozen=True, slots=True)
class PipeUse:
    """How busy a pipe was in a profile, in percent of the cycles in which an SM had work."""

    predicted: float
    """By the rates, and how often each instruction ran."""
    measured: float
    """By the hardware's counter."""


@dataclass(frozen=True, slots=True)
class Place:
    """An instruction that a result refers to."""

    offset: int
    line: int | None
    """Its line in the input, if that is PTX or assembly."""
    text: str
    source: tuple[SourceLine, ...] = field(repr=False)
    """From the innermost inlined call outwards."""

    def __str__(self) -> str:
        return f"{self.text}"


@dataclass(frozen=True, slots=True)
class Problem:
    """A limit that does not hold, or of which that could not be told."""

    check: str
    message: str
    metric: str | None
    source: SourceLine | None
    verdict: str


@dataclass(frozen=True, slots=True)
class Producer:
    """The registers at a peak that one source line filled."""

    source: SourceLine | None
    registers: int
    spilled: int
    made_at: Place | None


@dataclass(frozen=True, slots=True)
class Profile:
    """One launch of a kernel, or several together, down to its instructions."""

    launch: int | None
    """The profiler's number for it. `None` for several."""
    launches: int
    method: str
    """Such as `nsight_compute` or `thread_trace`."""
    unit: str
    """What all samples are counted in: `samples`, or a trace's `cycles`."""
    gpu: str | None
    grid: tuple[int, ...] | None
    block: tuple[int, ...] | None
    dynamic_shared_bytes: int | None
    duration_ns: int | None
    """Of all its launches together."""
    occupancy: Occupancy | None
    """The most that this launch allows, which is worked out and not measured."""
    achieved_occupancy: float | None
    """In percent of the warps that an SM can hold."""
    utilization: dict[str, float]
    """Each unit's rate, in percent of its peak."""
    limiter: Limiter | None
    warp_states: dict[str, float]
    """For each reason, the warps in that state for each one that issues."""
    executed: int | None
    """The sums over its instructions, and the report's own totals."""
    reported_executed: int | None
    samples: int | None
    reported_samples: int | None
    idle: int | None
    """A trace's cycles between instructions, which are not among its samples."""
    stalls: dict[str, int]
    """The samples by reason, and those of them that are charged to no instruction."""
    uncharged: dict[str, int]
    active_lanes: float | None
    """The mean lanes that are active, and those of them whose guard is true."""
    true_lanes: float | None
    causes: tuple[StallCause, ...] = field(repr=False)
    """They add up to all the samples, with a trace's idle cycles."""
    loops: tuple[HotLoop, ...] = field(repr=False)
    lines: tuple[HotLine, ...] = field(repr=False)
    excess: tuple[ExcessAccess, ...] = field(repr=False)
    notes: tuple[str, ...]
    """What is missing, and what was assumed."""
    collect: str | None
    """The command that collects what is missing."""
    instructions: tuple[ProfiledInstruction, ...] = field(repr=False)
    callees: tuple[Callee, ...] = field(repr=False)
    """The functions that it called and that were compiled on their own."""


@dataclass(frozen=True, slots=True)
class ProfiledInstruction:
    """An instruction with its counts. One that was not collected is `None`."""

    offset: int
    text: str
    source: SourceLine | None
    """The line that the kernel's author wrote."""
    executed: int | None
    """By warps."""
    samples: int | None
    stalls: dict[str, int]
    """By the profiler's reason, the samples that were taken here."""
    caused: dict[str, int]
    """Those that are charged to it. Where several instructions share a stall, that is an estimate."""
    waits_for: dict[int, int]
    """The offsets of the other instructions that its stalls are charged to, with their samples."""
    idle: int | None
    """A trace's cycles before it, which are not among its samples."""
    active_lanes: float | None
    wavefronts: int | None
    """Sums over its executions."""
    ideal_wavefronts: int | None
    sectors: int | None
    ideal_sectors: int | None


@dataclass(frozen=True, slots=True)
class Reduction:
    """How far a resource has to come down."""

    limiter: str
    now: int = field(metadata={"key": "from"})
    to: int
    fewer: int


@dataclass(frozen=True, slots=True)
class Role:
    """Code that only some warps of a block run."""

    does: tuple[str, ...]
    """What its code does: `multiplies`, `loads`, `stores` or `computes`."""
    warps: tuple[int, ...]
    """Those that can get there."""
    exact_warps: bool
    """False if data chooses among those, or the size of a block is not known."""
    budget: int | None
    """The registers that `setmaxnreg` gives it, or else the kernel's."""
    peak: int | None
    """The most that are live in it."""
    spills: int
    """Its instructions that spill to memory or reload."""
    main_loop: int | None
    """The place of its heaviest loop in `loops`."""
    signals: tuple[str, ...]
    """The barriers that it arrives at, such as `bar 1` or `mbarrier 0x38400`."""
    awaits: tuple[str, ...]
    """Those that it waits for."""


@dataclass(frozen=True, slots=True)
class Site:
    """An instruction that shows a finding."""

    offset: int
    line: int | None
    """Its line in the input, if that is PTX or assembly."""
    text: str
    source: tuple[SourceLine, ...] = field(repr=False)
    """From the innermost inlined call outwards."""
    loop_depth: int
    """The number of loops that it is in."""
    remark: str | None

    def __str__(self) -> str:
        return f"{self.text}"


@dataclass(frozen=True, slots=True)
class Size:
    """Where the bytes of GPU code go."""

    totals: Totals
    files: tuple[HostFile, ...] = field(repr=False)
    architectures: tuple[SizeNode, ...] = field(repr=False)
    """A tree by architecture and then by kind."""
    by: tuple[str, ...]
    """The levels of `tree`."""
    tree: tuple[SizeNode, ...] = field(repr=False)
    change: SizeChange | None
    """Since the earlier build, if one was given."""
    duplicates: tuple[Duplicate, ...] = field(repr=False)
    images: tuple[Image, ...] = field(repr=False)
    kernels: tuple[KernelSize, ...] = field(repr=False)


@dataclass(frozen=True, slots=True)
class SizeChange:
    """How the size changed."""

    stored_change: int
    unpacked_change: int | None
    old: Bytes | None
    new: Bytes | None
    old_totals: Totals
    tree: tuple[GrowthNode, ...] = field(repr=False)


@dataclass(frozen=True, slots=True)
class SizeNode:
    """A group of bytes. Its children, if it has any, add up to it."""

    name: str
    is_remainder: bool
    """Whether it stands for what its siblings leave."""
    stored_bytes: int | None
    stored_is_share: bool | None
    """Whether that is a share of a compressed stream, and not a measurement."""
    unpacked_bytes: int | None
    images: int
    kernels: int
    children: tuple[SizeNode, ...] = field(repr=False)


@dataclass(frozen=True, slots=True)
class SourceLine:
    """A line of a source file."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


@dataclass(frozen=True, slots=True)
class SpillCount:
    """Instructions that spill and reload, and their bytes for each thread."""

    stores: int
    loads: int
    store_bytes: int
    load_bytes: int


@dataclass(frozen=True, slots=True)
class SpillKind:
    """The spills to one kind of place."""

    in_loops: SpillCount
    outside: SpillCount


@dataclass(frozen=True, slots=True)
class SpillLine:
    """The spills of one source line."""

    source: SourceLine | None
    loop_depth: int
    stores: int
    loads: int
    store_bytes: int
    load_bytes: int


@dataclass(frozen=True, slots=True)
class Spills:
    """Where a kernel spills, and why."""

    inferred: bool
    """Whether they were told by their shape, as the file does not mark them."""
    kinds: dict[str, SpillKind]
    """By where the values go, such as `memory` or `agpr`."""
    lines: tuple[SpillLine, ...] = field(repr=False)
    cause: Cause | None


@dataclass(frozen=True, slots=True)
class StallCause:
    """The stalls that wait for the instructions of one kind at one place."""

    kind: str
    """Such as `global-memory` or `barrier`. It is `uncharged` where nothing tells."""
    samples: int
    estimated: bool
    """True if some were shared out between this cause and another, or had no reason."""
    stalls: dict[str, int]
    """Those samples, by the profiler's reason."""
    sentence: str
    """What the samples do, such as `wait for the global load at k.cu:17`."""
    function: str | None
    """The callee that it is in."""
    cause: Place | None
    """The instruction that is charged the most, and where that is waited for the most."""
    waits_at: Place | None
    offsets: tuple[int, ...]
    """All that are charged."""

    def __str__(self) -> str:
        return f"{self.samples} {self.sentence}"


@dataclass(frozen=True, slots=True)
class Support:
    """Whether a GPU can run a kernel."""

    available: tuple[Form, ...] = field(repr=False)
    id: str
    name: str
    reason: str | None
    runs: str
    """`native`, `jit`, `unsure` or `none`."""


@dataclass(frozen=True, slots=True)
class Swizzle:
    """The piece at `column` of a row moves to `column ^ (row % rows)`."""

    row_bytes: int
    piece_bytes: int
    rows: int


@dataclass(frozen=True, slots=True)
class TimeChange:
    """The mean launch of the old build, and that of the new."""

    unit: str
    """What `old`, `new` and the causes are in: `ns`, or without times `samples` or `cycles`."""
    old: float | None
    """`None` if the two were measured in ways that cannot be compared."""
    new: float | None
    old_executed: float | None
    """The instructions that warps executed."""
    new_executed: float | None
    causes: tuple[TimeMoved, ...] = field(repr=False)
    """The greatest change first."""
    notes: tuple[str, ...]
    """Why the two may differ in more than their code."""


@dataclass(frozen=True, slots=True)
class TimeMoved:
    """The part of each total that one kind of cause has. It is estimated from its share of the samples."""

    kind: str
    old: float
    new: float
    old_at: str | None
    """Where most of it is."""
    new_at: str | None


@dataclass(frozen=True, slots=True)
class Totals:
    """The sums of a build."""

    gpu_bytes: int
    """All of the GPU code, whatever the filter chooses."""
    images: int
    input_bytes: int
    kernels: int
    stored_bytes: int | None
    stored_is_share: bool | None
    """Whether that is a share of a compressed stream, and not a measurement."""
    unpacked_bytes: int | None


@dataclass(frozen=True, slots=True)
class Tuning:
    """What a variant's hot loop does, and what that costs."""

    matrix_instruction: str | None
    """The one with the largest shape."""
    copies: str | None
    """How it gets data from global memory: `tma`, `async` or `plain`, the first that it has."""
    load_bytes: int | None
    """The width that most of its bytes are loaded with, for each lane."""
    conflict_ways: int | None
    """Those of its worst bank conflict, or 1."""
    per: str | None
    """The work that `figures` are for: `mflop`, `kib_written`, `kib_read` or `warp`."""
    figures: HotLoopFigures | None
    peak_share: float | None
    """The most of the GPU's peak FLOPs that a product can reach."""


@dataclass(frozen=True, slots=True)
class Uncertainty:
    """What an analysis could not see through."""

    unknown_instructions: int
    """Instructions whose registers are not known exactly."""
    unknown_targets: int
    """Jumps whose targets are not known."""
    inferred_calls: int
    """Calls and returns whose arguments or results were inferred."""


@dataclass(frozen=True, slots=True)
class Value:
    """A value that is live at a peak."""

    registers: tuple[str, ...]
    made_at: tuple[Place, ...] = field(repr=False)
    from_start: bool
    next_use: Place | None


@dataclass(frozen=True, slots=True)
class Wait:
    """An instruction that waits until a counter has come down to `allowed`."""

    offset: int
    line: int | None
    """Its line in the input, if that is PTX or assembly."""
    text: str
    source: tuple[SourceLine, ...] = field(repr=False)
    """From the innermost inlined call outwards."""
    loop_depth: int
    counter: str
    allowed: int
    awaited: tuple[Awaited, ...] = field(repr=False)

    def __str__(self) -> str:
        return f"{self.text}"


@dataclass(frozen=True, slots=True)
class Waits:
    """The waits of one kernel."""

    uncertain: Uncertainty | None
    cut: bool
    """Whether some operations were not followed, so that more waits may be missing."""
    undecided_reads: int
    """The reads of LDS that may or may not need a load that is still under way."""
    missing_waits: tuple[MissingWait, ...] = field(repr=False)
    waits: tuple[Wait, ...] = field(repr=False)


@dataclass(frozen=True, slots=True)
class WorstAccesses:
    """The worst accesses of a kernel in one of the builds."""

    conflict_ways: int
    """Those of its worst bank conflict, or 1."""
    uncoalesced_times: int
    """How many times its ideal the worst uncoalesced access costs, rounded up, or 1."""
    unjudged: int
    """The accesses that may run and have no cost."""

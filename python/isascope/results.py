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
    """An operation that a wait waits for on at least one path."""

    offset: int
    """Its offset in bytes from the kernel's start. In PTX, its position from 0."""
    line: int | None
    """Its line in the input, if that is PTX or assembly."""
    text: str
    """The instruction, as the vendor prints it."""
    source: tuple[SourceLine, ...] = field(repr=False)
    """Its source lines, from the innermost inlined call outwards."""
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
    """The offset of its first instruction."""
    line: int | None
    """That instruction's line, if the input is PTX or assembly."""
    instructions: int
    """How many instructions it has."""
    successors: tuple[int, ...]
    """The blocks that can follow it."""
    ends: str | None
    """`exit`, `return` or `unknown`, if control can leave the function from it."""
    calls: tuple[int, ...]
    """The blocks that it calls."""
    reconverges_at: tuple[int, ...]
    """The blocks at which its threads meet again, if it sets up a convergence barrier."""
    reachable: bool
    """Whether any path leads to it."""
    dominator: int | None
    """The nearest block that every path to this one passes."""
    loop: int | None
    """The innermost loop that it is in."""
    loop_depth: int
    """How many loops it is in."""
    live: dict[str, int] | None
    """For each register file, the most registers that are live in it."""


@dataclass(frozen=True, slots=True)
class Bytes:
    """How large something is."""

    stored_bytes: int | None
    """The bytes in the file."""
    stored_is_share: bool | None
    """True if `stored_bytes` is a proportional share of a compressed stream, and not a measurement."""
    unpacked_bytes: int | None
    """The bytes once decompressed. It is null for bytes that are in no code object that was read."""


@dataclass(frozen=True, slots=True)
class Callee:
    """A function outside the kernel's own code."""

    name: str
    """Its symbol."""
    instructions: tuple[ProfiledInstruction, ...] = field(repr=False)
    """The counts of each of its instructions."""


@dataclass(frozen=True, slots=True)
class Cause:
    """The point at which the live values, spilled or not, need the most registers."""

    peak: Place
    """The instruction at that point."""
    loop_depth: int
    """How many loops it is in."""
    file: str
    """The register file, such as `R` or `VGPR`."""
    registers: int
    """How many registers the values need."""
    budget: int | None
    """The registers that `setmaxnreg` gives the warps there."""
    spilled: int
    """How many of those values are spilled there."""
    values: tuple[Producer, ...] = field(repr=False)
    """The values, grouped by the source line that made them."""


@dataclass(frozen=True, slots=True)
class Chain:
    """The loop-carried chain that takes the most time."""

    cycles: float
    """The cycles that one warp needs for an iteration, however fast the pipes are."""
    links: tuple[ChainLink, ...] = field(repr=False)
    """The chain's instructions, in order."""


@dataclass(frozen=True, slots=True)
class ChainLink:
    """An instruction of a chain."""

    offset: int
    """Its offset in bytes from the kernel's start. In PTX, its position from 0."""
    line: int | None
    """Its line in the input, if that is PTX or assembly."""
    text: str
    """The instruction, as the vendor prints it."""
    source: tuple[SourceLine, ...] = field(repr=False)
    """Its source lines, from the innermost inlined call outwards."""
    latency: float
    """The fewest cycles until the next link can start."""

    def __str__(self) -> str:
        return f"{self.text}"


@dataclass(frozen=True, slots=True)
class Check:
    """The outcome of a check."""

    verdict: str
    """`passed`, `failed`, or `unsure` if nothing failed but something could not be judged."""
    problems: tuple[Problem, ...] = field(repr=False)
    """The problems that concern no kernel of the build, such as a rule that matches nothing."""
    runs_on: tuple[Coverage, ...] = field(repr=False)
    """An item for each GPU that `--runs-on` names."""
    kernels: tuple[KernelCheck, ...] = field(repr=False)
    """The outcome for each kernel."""


@dataclass(frozen=True, slots=True)
class Column:
    """A number for each instruction of a kernel, without its padding."""

    name: str
    """The name that scripts use, such as `live_R`."""
    heading: str
    """The heading in the listing, such as `R`."""
    meaning: str
    """What it counts, in words."""
    basis: str
    """`static` if it is read from the code, `measured`, or `estimated` from measurements."""
    values: tuple[float | None, ...] = field(repr=False)
    """A value for each instruction."""


@dataclass(frozen=True, slots=True)
class ControlFlow:
    """A kernel's control flow. Blocks and loops refer to each other by their positions in these lists."""

    uncertain: Uncertainty | None
    """What the analysis had to assume. It is null if nothing was assumed."""
    blocks: tuple[Block, ...] = field(repr=False)
    """The basic blocks, in the order of the code."""
    loops: tuple[Loop, ...] = field(repr=False)
    """The loops. Cycles that share a header are one loop."""


@dataclass(frozen=True, slots=True)
class Controls:
    """NVIDIA's scheduling controls of an instruction."""

    wait_mask: int
    """A bit for each scoreboard that must clear before it issues."""
    read_scoreboard: int | None
    """The scoreboard that it holds until it has read its sources."""
    write_scoreboard: int | None
    """The scoreboard that it holds until it has written its result."""
    yields: bool = field(metadata={"key": "yield"})
    """Whether the scheduler is asked to prefer another warp next."""
    stall: int
    """The cycles before the warp's next instruction may issue."""


@dataclass(frozen=True, slots=True)
class Coverage:
    """What one GPU can run of a build."""

    driver: str | None
    """The oldest CUDA version whose driver compiles the PTX, if any PTX is needed."""
    gpu: str
    """The GPU that was asked about."""
    kernels: tuple[Support, ...] = field(repr=False)
    """The answer for each kernel."""
    link_inputs: int
    """How many kernels are left out because they are data for linking at run time."""
    other_gpus: int
    """How many are left out because their files are named for other GPUs."""
    other_vendor: int
    """How many are left out because they are for the other vendor."""
    ptx_version: str | None
    """The newest PTX version that the driver must compile."""


@dataclass(frozen=True, slots=True)
class Cycles:
    """The bounds of one kernel. All cycles are those of a whole SM or CU, for one warp's work."""

    summary: str
    """What bounds the kernel, in a sentence or two."""
    analysis: str
    """`static`, or `profile` if instructions count as often as they ran."""
    hot_loop: int | None
    """The index in `loops` of the loop that is likely to take the most time. It is null if `whole` says more."""
    whole: LoopBound
    """The bound of one warp's path through the whole kernel."""
    loops: tuple[LoopBound, ...] = field(repr=False)
    """The bound of each loop."""
    roles: tuple[Role, ...] = field(repr=False)
    """The roles of a warp-specialised kernel. Other kernels have none."""
    measured_pipes: dict[str, PipeUse]
    """With a profile, the use of each pipe that it has a counter for."""
    assumes: tuple[str, ...]
    """What the bounds leave out or assume."""
    instructions: tuple[InstructionCost, ...] = field(repr=False)
    """What each instruction takes of each pipe."""


@dataclass(frozen=True, slots=True)
class Duplicate:
    """A kernel that is stored more than once."""

    demangled: str | None
    """Its name as in the source."""
    arch: str | None
    """Its architecture."""
    kind: str
    """The form of its code."""
    copies: tuple[int, ...]
    """The indexes of its copies in `kernels`."""
    extra: Bytes
    """The size of all the copies but the first."""


@dataclass(frozen=True, slots=True)
class Edit:
    """An instruction that changed."""

    change: str
    """How it changed, such as `replaced`, `moved`, `added` or `removed`."""
    old: Place | None
    """The instruction in the old build."""
    new: Place | None
    """The instruction in the new build."""
    remark: str | None
    """More about the change, in words."""


@dataclass(frozen=True, slots=True)
class ExcessAccess:
    """Accesses at one place that take more wavefronts or sectors than their bytes need."""

    function: str | None
    """The callee that they are in, if they are not in the kernel's own code."""
    space: str
    """`shared`, which counts wavefronts, or `global`, which counts sectors."""
    first: Place
    """The first of the instructions."""
    offsets: tuple[int, ...]
    """The offsets of all of them."""
    requests: int
    """How often warps executed them."""
    actual: int
    """The wavefronts or sectors that they took."""
    ideal: int
    """The wavefronts or sectors that their bytes need."""


@dataclass(frozen=True, slots=True)
class Finding:
    """Something that is likely to cost time, or to be wrong."""

    kind: str
    """The kind, such as `spills`. `isascope explain --about KIND` describes it."""
    severity: str
    """`low`, `medium`, `high` or `error`."""
    samples: int | None
    """The samples of a profile that are charged to its instructions, which is an estimate."""
    weight: int | None
    """Its share of the kernel's bound in thousandths, which is an estimate."""
    caused_by: str | None
    """The kind of an earlier finding that it is likely to follow from."""
    title: str
    """A heading of one line."""
    evidence: tuple[str, ...]
    """Sentences that back it up."""
    advice: str
    """What to try."""
    loop_depth: int | None
    """How many loops its first site is in."""
    source: SourceLine | None
    """The source line of its first site."""
    sites: tuple[Site, ...] = field(repr=False)
    """The instructions that show it, the deepest in loops first. A finding about the whole kernel has none."""
    layouts: Layouts | None
    """For `bank-conflicts`, the layouts that were found to remove them."""
    spills: Spills | None
    """For `spills`, where they are and what causes them."""
    swap_cures: bool | None
    """For `uncoalesced`, whether swapping x and y was found to cure it."""


@dataclass(frozen=True, slots=True)
class Form:
    """A form in which a build has a kernel."""

    arch: str | None
    """The architecture, such as `sm_90`."""
    kind: str
    """The form of the code, such as `cubin` or `ptx`."""


@dataclass(frozen=True, slots=True)
class GrowthNode:
    """How a group of bytes changed."""

    name: str
    """The group's name."""
    is_remainder: bool
    """True for a row in parentheses, which holds the bytes that have no name at this level."""
    stored_change: int
    """How many more bytes are stored."""
    unpacked_change: int | None
    """How many more bytes there are once decompressed."""
    old: Bytes | None
    """The size in the earlier build. It is null if that build lacks the group."""
    new: Bytes | None
    """The size in the new build. It is null if that build lacks the group."""
    children: tuple[GrowthNode, ...] = field(repr=False)
    """The groups of the next level."""


@dataclass(frozen=True, slots=True)
class HostFile:
    """A file that has GPU code in it."""

    bytes: int
    """Its size."""
    gpu_bytes: int
    """The stored size of its GPU code."""
    origin: str
    """Its path, through any archives."""
    sections: tuple[HostSection, ...] = field(repr=False)
    """The sections that hold the GPU code."""
    zipped_bytes: int | None
    """Its size inside a wheel or a zip file."""


@dataclass(frozen=True, slots=True)
class HostSection:
    """A part of such a file that holds GPU code."""

    bytes: int
    """Its size."""
    name: str | None
    """Its name, such as `.nv_fatbin`."""


@dataclass(frozen=True, slots=True)
class HotLine:
    """A source line that ran."""

    source: SourceLine | None
    """The line."""
    samples: int
    """The samples that were taken at it."""
    caused: int
    """The samples that are charged to it."""
    executed: int | None
    """How many of its instructions warps executed."""
    active_lanes: float | None
    """The mean number of active lanes."""


@dataclass(frozen=True, slots=True)
class HotLoop:
    """A loop that ran."""

    function: str | None
    """The callee that it is in, if it is not in the kernel's own code."""
    start: Place
    """Its first instruction."""
    end: Place
    """The branch that repeats it."""
    depth: int
    """1 for an outermost loop."""
    samples: int
    """Its samples, with those of inner loops."""
    own_samples: int
    """Its samples, without those of inner loops."""
    trips: float | None
    """The mean number of iterations of a warp that enters it."""
    trips_at_least: bool
    """True if `trips` is only a lower bound, because the counts do not show how often the loop was skipped."""
    active_lanes: float | None
    """The mean number of active lanes."""


@dataclass(frozen=True, slots=True)
class HotLoopChange:
    """The hot loops of two builds, compared for the same amount of work."""

    verdict: str
    """`helped`, `hurt`, `mixed` or `same`, as far as bounds can tell."""
    sentence: str
    """The verdict and the figures that moved, in words."""
    per: str
    """The amount of work: `mflop`, `kib_written`, `kib_read` or `warp`."""
    old: HotLoopFigures
    """The figures of the old build."""
    new: HotLoopFigures
    """The figures of the new build."""


@dataclass(frozen=True, slots=True)
class HotLoopFigures:
    """What a hot loop costs for a fixed amount of work."""

    bound: str
    """The unit that sets `cycles`."""
    cycles: float
    """The fewest SM or CU cycles that the work can take."""
    dram_cycles: float | None
    """The estimated cycles for device memory, if those are more and no matrix product reuses the data."""
    conflict_wavefronts: float
    """The wavefronts that bank conflicts add."""
    traffic_bytes: float
    """The bytes of global and local memory that are touched."""
    instructions: float
    """The instructions that warps issue."""
    pipelined: bool
    """False if the loop waits for its own loads before its first matrix product."""


@dataclass(frozen=True, slots=True)
class Image:
    """A code object. Its stored size includes the header and the padding of its entry."""

    origin: str
    """Where it was found, such as `a.whl > lib.so > .nv_fatbin > entry 7`."""
    kind: str
    """The form of its code, such as `cubin` or `ptx`."""
    arch: str | None
    """Its architecture."""
    xnack: bool | None
    """On AMD, whether the code needs xnack on or off. It is null if either will do."""
    sramecc: bool | None
    """On AMD, whether the code needs sramecc on or off. It is null if either will do."""
    compressed: bool
    """Whether it is stored compressed."""
    link_input: bool
    """Whether it is a relocatable copy that a device-linked binary keeps."""
    stored_bytes: int | None
    """The bytes in the file."""
    stored_is_share: bool | None
    """True if `stored_bytes` is a proportional share of a compressed stream, and not a measurement."""
    unpacked_bytes: int | None
    """The bytes once decompressed. It is null for bytes that are in no code object that was read."""


@dataclass(frozen=True, slots=True)
class Input:
    """Where some registers that an instruction reads were written."""

    registers: tuple[str, ...]
    """The registers that are read."""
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
    """Its offset in bytes from the kernel's start. In PTX, its position from 0."""
    line: int | None
    """Its line in the input, if that is PTX or assembly."""
    text: str
    """The instruction, as the vendor prints it."""
    bytes: str | None
    """Its encoding in hexadecimal, in the order of memory."""
    controls: Controls | None
    """NVIDIA's scheduling controls."""
    label: str | None
    """Its label, if a branch leads to it."""
    target: int | None
    """The offset that it branches to."""
    notes: tuple[Note, ...] = field(repr=False)
    """What else is known about it."""
    operands: tuple[Operand, ...] = field(repr=False)
    """Its operands, in the order of its text."""
    source: tuple[SourceLine, ...] = field(repr=False)
    """With `--source`, its source lines, from the innermost inlined call outwards."""

    def __str__(self) -> str:
        return f"{self.text}"


@dataclass(frozen=True, slots=True)
class InstructionCost:
    """What one warp's instruction takes."""

    offset: int
    """Its offset in bytes from the kernel's start. In PTX, its position from 0."""
    text: str
    """The instruction, as the vendor prints it."""
    pipes: dict[str, float]
    """The cycles that it takes of each pipe, for a whole SM or CU."""


@dataclass(frozen=True, slots=True)
class KernelCheck:
    """The outcome of a check for one kernel."""

    id: str
    """`NAME@ARCH` with AMD's features, then `/KIND` unless it is machine code, Triton's `/VARIANT`, and `#2` for a repeat. It is unique in its build, and has no path or build hash."""
    name: str | None
    """The symbol."""
    demangled: str | None
    """The name as in the source, without a build's hash."""
    arch: str | None
    """The architecture without features, such as `sm_90a` or `gfx90a`."""
    kind: str
    """`cubin`, `ptx`, `lto`, `sass` for a saved listing, `hsaco`, `assembly`, `bitcode` or `spirv`."""
    entry: bool | None
    """False for a device function."""
    origin: str
    """Where it was found, such as `a.whl > lib.so > .nv_fatbin > entry 7`."""
    verdict: str | None
    """`passed`, `failed` or `unsure`. It is null if no check applied to the kernel."""
    spills: bool | None
    """Whether the kernel or a function that it calls spills. An array on the stack is not a spill."""
    spill_bytes: int | None
    """The bytes that spills store, with those of callees. On AMD, 4 for each spilled VGPR or SGPR."""
    waves: int | None
    """The occupancy, in warps per SM or waves per SIMD."""
    stack_bytes: int | None
    """The stack or scratch of a thread. It is not known under recursion."""
    registers: int | None
    """The registers of a thread. On AMD, its VGPRs."""
    sgprs: int | None
    """AMD's scalar registers."""
    shared_bytes: int | None
    """The shared memory or LDS of a block, static and dynamic."""
    code_bytes: int | None
    """The size of the machine code."""
    at_best: tuple[str, ...]
    """The fields above that are only the best case, so that the real value can be worse."""
    problems: tuple[Problem, ...] = field(repr=False)
    """The limits that failed or could not be judged."""
    sramecc: bool | None
    """On AMD, whether the code needs sramecc on or off. It is null if either will do."""
    wave_size: int | None
    """On AMD, the lanes of a wave."""
    xnack: bool | None
    """On AMD, whether the code needs xnack on or off. It is null if either will do."""


@dataclass(frozen=True, slots=True)
class KernelDiff:
    """How a kernel changed. The names are those in the new build, unless the kernel was removed."""

    id: str
    """`NAME@ARCH` with AMD's features, then `/KIND` unless it is machine code, Triton's `/VARIANT`, and `#2` for a repeat. It is unique in its build, and has no path or build hash."""
    name: str | None
    """The symbol."""
    demangled: str | None
    """The name as in the source, without a build's hash."""
    arch: str | None
    """The architecture without features, such as `sm_90a` or `gfx90a`."""
    kind: str
    """`cubin`, `ptx`, `lto`, `sass` for a saved listing, `hsaco`, `assembly`, `bitcode` or `spirv`."""
    entry: bool | None
    """False for a device function."""
    origin: str
    """Where it was found, such as `a.whl > lib.so > .nv_fatbin > entry 7`."""
    status: str
    """`identical`, `renamed-registers`, `rescheduled`, `changed`, `added` or `removed`."""
    paired_by: str | None
    """Why the two kernels were paired: `name`, `other-variant`, `likeness`, `only-kernel`, or `request` after `--old` and `--new`."""
    ambiguous: bool
    """True if several kernels have its name, so that it was paired with the most alike."""
    unknown_instructions: int
    """How many instructions were compared as text, because their registers are not known."""
    old: Measures | None
    """The kernel in the old build. It is null if the kernel was added."""
    new: Measures | None
    """The kernel in the new build. It is null if the kernel was removed."""
    opcodes: dict[str, int]
    """For each opcode, how many more the new kernel has."""
    settings: dict[str, dict[str, str]]
    """The modes and launch settings that differ, each with its `old` and its `new` value."""
    changes: dict[str, int] | None
    """How many instructions changed in each way."""
    hunks: tuple[tuple[Edit, ...], ...] | None = field(repr=False)
    """The runs of instructions that changed."""
    hot_loop: HotLoopChange | None
    """Whether the change helped the hot loop, if both builds have one that does the same kind of work."""
    time: TimeChange | None
    """Where the time moved, if both were profiled."""
    sramecc: bool | None
    """On AMD, whether the code needs sramecc on or off. It is null if either will do."""
    wave_size: int | None
    """On AMD, the lanes of a wave."""
    xnack: bool | None
    """On AMD, whether the code needs xnack on or off. It is null if either will do."""


@dataclass(frozen=True, slots=True)
class KernelInfo:
    """A kernel's names, resources and launch."""

    id: str
    """`NAME@ARCH` with AMD's features, then `/KIND` unless it is machine code, Triton's `/VARIANT`, and `#2` for a repeat. It is unique in its build, and has no path or build hash."""
    name: str | None
    """The symbol."""
    demangled: str | None
    """The name as in the source, without a build's hash."""
    arch: str | None
    """The architecture without features, such as `sm_90a` or `gfx90a`."""
    kind: str
    """`cubin`, `ptx`, `lto`, `sass` for a saved listing, `hsaco`, `assembly`, `bitcode` or `spirv`."""
    entry: bool | None
    """False for a device function."""
    origin: str
    """Where it was found, such as `a.whl > lib.so > .nv_fatbin > entry 7`."""
    registers: int | None
    """The registers of a thread, as `cuobjdump -res-usage` gives them: 0 for a device function from sm_90 on. On AMD, `.vgpr_count`."""
    shared_bytes: int | None
    """The static shared memory or LDS. From sm_90 on, it includes 1,024 reserved bytes."""
    dynamic_shared_bytes: int | None
    """The dynamic shared memory, from Triton's metadata or a profile."""
    stack_bytes: int | None
    """The stack or scratch of a thread. It is null under recursion, or with a dynamic stack."""
    code_bytes: int | None
    """The size of the machine code. On NVIDIA it includes the padding at the end, and on AMD it leaves out the header of version 2."""
    spills: bool | None
    """Whether the kernel or a function that it calls spills."""
    spill_store_bytes: int | None
    """The bytes that a cubin's spills store, as `ptxas -v` gives them, without those of callees."""
    spill_load_bytes: int | None
    """The bytes that its reloads load, counted in the same way."""
    barriers: int | None
    """The named barriers that a cubin uses."""
    launch: Launch | None
    """What Triton recorded of the launch."""
    tuning: Tuning | None
    """For a variant that Triton compiled, what its hot loop does and costs."""
    profiled: Launches | None
    """Its launches in a profile."""
    required_threads: int | None
    """The block size that it requires."""
    max_threads: int | None
    """The largest block size that its launch bounds allow."""
    accum_offset: int | None
    """Where the AGPRs start in the register file, from AMD's descriptor."""
    agprs: int | None
    """AMD's accumulation registers."""
    allocated_vgprs: int | None
    """The VGPRs that AMD's descriptor allocates."""
    scratch_bytes: int | None
    """The fixed part of AMD's scratch, even with a dynamic stack."""
    sgpr_spills: int | None
    """How many SGPRs are spilled, from AMD's metadata."""
    sgprs: int | None
    """AMD's scalar registers."""
    sramecc: bool | None
    """On AMD, whether the code needs sramecc on or off. It is null if either will do."""
    vgpr_spills: int | None
    """How many VGPRs are spilled, from AMD's metadata."""
    wave_size: int | None
    """On AMD, the lanes of a wave."""
    wgp_mode: bool | None
    """Whether a block may use a whole WGP, from AMD's descriptor."""
    xnack: bool | None
    """On AMD, whether the code needs xnack on or off. It is null if either will do."""


@dataclass(frozen=True, slots=True)
class KernelSize:
    """What one kernel takes."""

    id: str
    """`NAME@ARCH` with AMD's features, then `/KIND` unless it is machine code, Triton's `/VARIANT`, and `#2` for a repeat. It is unique in its build, and has no path or build hash."""
    name: str | None
    """The symbol."""
    demangled: str | None
    """The name as in the source, without a build's hash."""
    arch: str | None
    """The architecture without features, such as `sm_90a` or `gfx90a`."""
    kind: str
    """`cubin`, `ptx`, `lto`, `sass` for a saved listing, `hsaco`, `assembly`, `bitcode` or `spirv`."""
    entry: bool | None
    """False for a device function."""
    origin: str
    """Where it was found, such as `a.whl > lib.so > .nv_fatbin > entry 7`."""
    family: str | None
    """Its name without template arguments."""
    image: int
    """The index of its code object in `images`."""
    code_bytes: int | None
    """The size of its machine code alone."""
    stored_bytes: int | None
    """The bytes in the file."""
    stored_is_share: bool | None
    """True if `stored_bytes` is a proportional share of a compressed stream, and not a measurement."""
    unpacked_bytes: int | None
    """The bytes once decompressed. It is null for bytes that are in no code object that was read."""
    sramecc: bool | None
    """On AMD, whether the code needs sramecc on or off. It is null if either will do."""
    wave_size: int | None
    """On AMD, the lanes of a wave."""
    xnack: bool | None
    """On AMD, whether the code needs xnack on or off. It is null if either will do."""


@dataclass(frozen=True, slots=True)
class Launch:
    """What Triton recorded of a kernel's launch."""

    variant: str
    """The key that tells it apart from other variants of the kernel."""
    warps: int | None
    """Triton's `num_warps`."""
    threads: int | None
    """The threads of a block."""
    stages: int | None
    """Triton's `num_stages`."""
    cluster_blocks: int | None
    """The blocks of a cluster, which is Triton's `num_ctas`."""
    tile: tuple[int, ...] | None
    """M, N and K of its largest `tl.dot` or `tl.dot_scaled`."""
    aligned: tuple[str, ...] | None
    """The parameters that Triton knew to be divisible by 16."""
    winner: bool | None
    """True if Inductor's autotuner chose it, and false if that chose another variant of its name."""


@dataclass(frozen=True, slots=True)
class Launches:
    """The launches of a kernel in a profile."""

    launches: int
    """How many there are."""
    duration_ns: int | None
    """Their total time."""
    grid: tuple[int, ...] | None
    """The blocks in x, y and z, of the launches that took the most time."""
    block: tuple[int, ...] | None
    """The threads in x, y and z, of the same launches."""


@dataclass(frozen=True, slots=True)
class Layouts:
    """The layouts of an array in shared memory in which none of its accesses conflicts."""

    padding: Padding | None
    """A padding that removes the conflicts."""
    swizzle: Swizzle | None
    """A swizzle that removes them."""
    narrows: bool
    """Whether they split its wide accesses into accesses of 4 bytes."""


@dataclass(frozen=True, slots=True)
class Limiter:
    """What keeps a launch from being faster."""

    kind: str
    """`throughput`, `small-grid` or `latency`."""
    unit: str | None
    """The busiest unit."""
    percent: float | None
    """That unit's rate, in percent of its peak."""
    sentence: str
    """The same in words."""

    def __str__(self) -> str:
        return f"{self.sentence}"


@dataclass(frozen=True, slots=True)
class LiveRow:
    """The live registers at an instruction."""

    offset: int
    """Its offset in bytes from the kernel's start. In PTX, its position from 0."""
    line: int | None
    """Its line in the input, if that is PTX or assembly."""
    text: str
    """The instruction, as the vendor prints it."""
    live: dict[str, int]
    """For each register file, how many registers it reads or writes, or are needed after it."""
    live_in: tuple[str, ...]
    """The registers whose value from before it is needed, such as `R4`, `v0`, `vcc` or `%rd3`. EXEC is never listed."""


@dataclass(frozen=True, slots=True)
class Liveness:
    """Which registers are live along a kernel."""

    uncertain: Uncertainty | None
    """What the analysis had to assume. It is null if nothing was assumed."""
    peaks: dict[str, Peak]
    """The peak of each register file, such as `R`, `P`, `VGPR` or `SGPR`."""
    instructions: tuple[LiveRow, ...] = field(repr=False)
    """The live registers at each instruction."""


@dataclass(frozen=True, slots=True)
class Loop:
    """A loop."""

    header: int
    """The block at which it starts."""
    parent: int | None
    """The loop around it."""
    depth: int
    """1 for an outermost loop."""
    instructions: int
    """How many instructions it has, with those of inner loops."""
    irreducible: bool
    """Whether it can be entered at several blocks."""


@dataclass(frozen=True, slots=True)
class LoopBound:
    """The bound of one iteration of a loop, or of one path through a kernel."""

    start: int
    """The offset of its first instruction."""
    end: int
    """The offset of the branch that repeats it."""
    source: SourceLine | None
    """The source line of that branch."""
    depth: int
    """1 for an outermost loop, and 0 for the kernel."""
    trips: float | None
    """How often it runs each time that it is entered, if the code alone decides that."""
    waits: bool
    """Whether the loop only waits for a barrier."""
    cycles: float
    """The fewest cycles that it can take."""
    bound: str
    """The unit that sets `cycles`: a pipe, `issue`, `shared`, `l1`, `l2`, `chain` or `stalls`."""
    loads: dict[str, float]
    """The cycles that each unit needs."""
    conflict_wavefronts: float
    """The wavefronts of `shared` that bank conflicts add."""
    instructions: float
    """The instructions that a warp issues."""
    matrix_flops: float | None
    """The FLOPs of one thread on the matrix unit. It is null if the shape of a product is not known."""
    flops: float
    """The other floating-point operations of one thread."""
    matrix_instruction: str | None
    """The matrix instruction with the largest shape."""
    matrix_share: float | None
    """The part of `cycles` for which the matrix unit is busy."""
    peak_share: float | None
    """The greatest part of the peak FLOPs that it can reach. The peak is the matrix unit's, if it uses that."""
    bytes: dict[str, float]
    """The bytes that one thread moves, as `global_read`, `global_write`, `shared` and `local`."""
    dram_cycles: float | None
    """The estimated cycles for device memory, if those are more and no matrix product reuses the data."""
    chain: Chain | None
    """The slowest chain of results that one iteration hands to the next."""
    resident_warps: int
    """How many warps an SM or a CU holds while it runs."""
    executed: float | None
    """How often all warps together ran it, from a profile."""
    measured_cycles: float | None
    """The cycles that it took in the profile. For a loop in a report of Nsight Compute, they are estimated from samples."""


@dataclass(frozen=True, slots=True)
class Measures:
    """A kernel in one of the builds."""

    id: str
    """The kernel's id in that build."""
    name: str
    """The kernel's symbol in that build."""
    origin: str
    """Where it was found, such as `a.whl > lib.so > .nv_fatbin > entry 7`."""
    spills: bool | None
    """Whether the kernel or a function that it calls spills. An array on the stack is not a spill."""
    spill_bytes: int | None
    """The bytes that spills store, with those of callees. On AMD, 4 for each spilled VGPR or SGPR."""
    waves: int | None
    """The occupancy, in warps per SM or waves per SIMD."""
    stack_bytes: int | None
    """The stack or scratch of a thread. It is not known under recursion."""
    registers: int | None
    """The registers of a thread. On AMD, its VGPRs."""
    sgprs: int | None
    """AMD's scalar registers."""
    shared_bytes: int | None
    """The shared memory or LDS of a block, static and dynamic."""
    code_bytes: int | None
    """The size of the machine code."""
    at_best: tuple[str, ...]
    """The fields above that are only the best case, so that the real value can be worse."""
    accesses: WorstAccesses | None
    """Its worst accesses, if the kernel changed and the addresses of both builds could be followed."""


@dataclass(frozen=True, slots=True)
class Memory:
    """The accesses of one kernel."""

    block: tuple[int, ...]
    """The threads of a block in x, y and z."""
    block_from: str
    """Where that shape comes from: `flag`, `profile`, `framework`, `required` or `assumed`."""
    line_bytes: int
    """The size of a sector, or on AMD of a cache line."""
    unjudged: int
    """How many accesses may run and have no known cost."""
    cut: bool
    """Whether some paths were not followed."""
    accesses: tuple[MemoryAccess, ...] = field(repr=False)
    """The accesses to shared and global memory."""


@dataclass(frozen=True, slots=True)
class MemoryAccess:
    """One access of one instruction. A copy from global to shared memory has two."""

    offset: int
    """Its offset in bytes from the kernel's start. In PTX, its position from 0."""
    line: int | None
    """Its line in the input, if that is PTX or assembly."""
    text: str
    """The instruction, as the vendor prints it."""
    source: tuple[SourceLine, ...] = field(repr=False)
    """Its source lines, from the innermost inlined call outwards."""
    loop_depth: int
    """How many loops it is in."""
    space: str
    """`shared` or `global`, or `generic` if its address does not tell."""
    bytes: int | None
    """The bytes that each lane accesses."""
    unit: str
    """What `cost` counts: `wavefronts`, `sectors` or `cache lines`."""
    cost: float | None
    """The mean cost of one request of a warp. If it is null, `reason` says why."""
    ideal: float | None
    """The cost with no conflict, or with the lanes side by side."""
    ways: int | None
    """In shared memory, the ways of its worst conflict, or 1 if it has none."""
    finding: str | None
    """`uncoalesced` or `bank-conflicts`, if the access is such a finding."""
    pattern: str
    """How its lanes lie, or why it has no cost, in words."""
    reason: str | None
    """Why it has no cost: `data`, `arguments`, `long_loop`, `unknown_value`, `unknown_access`, `not_run` or `not_reached`."""
    assumes: tuple[str, ...]
    """The assumptions that its cost rests on."""
    lanes: tuple[int | None, ...] | None
    """Each lane's address in its costliest request, counted from a multiple of 256 bytes. A lane that is off has null."""

    def __str__(self) -> str:
        return f"{self.text}"


@dataclass(frozen=True, slots=True)
class MissingWait:
    """A use of a register that an operation may not be done with, and the wait that it needs."""

    offset: int
    """Its offset in bytes from the kernel's start. In PTX, its position from 0."""
    line: int | None
    """Its line in the input, if that is PTX or assembly."""
    text: str
    """The instruction, as the vendor prints it."""
    source: tuple[SourceLine, ...] = field(repr=False)
    """Its source lines, from the innermost inlined call outwards."""
    register: str
    """The register, or `LDS`."""
    reads: bool
    """True if the instruction reads the register, and false if it overwrites it."""
    certain: bool
    """False if the branches on the way may rule its path out."""
    producer: Place
    """The operation that may not have finished."""
    distance: int
    """The fewest instructions from that operation to the use."""
    counter: str
    """The counter to wait for."""
    allowed: int
    """The highest count that would cover the use."""

    def __str__(self) -> str:
        return f"{self.text}"


@dataclass(frozen=True, slots=True)
class Mix:
    """How many instructions there are of each sort."""

    instructions: int
    """How many there are in all."""
    unknown: int
    """How many could not be decoded."""
    opcodes: dict[str, int]
    """The counts by opcode, without modifiers."""
    operations: dict[str, int]
    """The counts by opcode, with the modifiers that choose another operation, as in `MUFU.RCP`."""
    classes: dict[str, int]
    """The counts by kind of work, such as `float` or `load`."""
    types: dict[str, int]
    """The counts by the type of the result, or of a matrix product's factors."""
    spaces: dict[str, int]
    """The counts by the memory that is accessed."""
    producers: dict[str, int]
    """The counts by the kind of the nearest producer."""
    distances: dict[int, int]
    """The counts by the distance to the nearest producer, which is 0 if there is none."""


@dataclass(frozen=True, slots=True)
class NextStep:
    """The least change that gives more waves."""

    waves: int
    """The waves that it gives, at the same block size."""
    reductions: tuple[Reduction, ...] = field(repr=False)
    """The resources that must all come down."""


@dataclass(frozen=True, slots=True)
class Note:
    """A remark on an instruction."""

    kind: str
    """Such as `parameter`, `spill`, `relocation`, `targets` or `comment`."""
    text: str
    """The remark, as the listing shows it."""


@dataclass(frozen=True, slots=True)
class Occupancy:
    """How full a kernel can make a GPU."""

    waves: int
    """Warps per SM, or waves per SIMD. It is 0 if the kernel cannot launch."""
    max_waves: int
    """The most warps or waves that the GPU holds of any kernel."""
    blocks: int
    """Whole blocks per SM, CU or WGP."""
    limiters: tuple[str, ...]
    """What keeps more waves out: `registers`, `scalar_registers`, `shared_memory`, `barriers`, `tensor_memory`, `block_slots`, `block_size` or `maximum`."""
    next_step: NextStep | None
    """The least change that gives more waves. It is null if using less would not help, or if `setmaxnreg` hands on the registers that set the limit."""
    threads: int
    """The threads per block that this rests on."""
    threads_from: str
    """Where `threads` comes from: `flag`, `profile`, `framework`, `required`, `upper_bound` or `assumed`. With the last two, the real launch may well differ."""
    dynamic_shared_bytes: int
    """The dynamic shared memory that this rests on."""
    dynamic_shared_from: str
    """Where that comes from: `flag`, `profile`, `framework` or `assumed`."""
    cannot_launch: str | None
    """Why the kernel cannot launch. It never rests on an assumed size."""
    needs_opt_in: bool
    """Whether the host must first raise `cudaFuncAttributeMaxDynamicSharedMemorySize`, which is taken as done."""
    padded: bool
    """Whether the limit comes from registers that AMD's descriptor allocates and the code does not use, as with `amdgpu-waves-per-eu`."""


@dataclass(frozen=True, slots=True)
class Operand:
    """An operand of an instruction. A guard such as `@P0` is not one."""

    text: str
    """The operand, as the listing shows it."""
    kind: str
    """`register`, `immediate`, `constant`, `memory`, `special`, `label`, `symbol`, `list`, `counter` or `modifier`."""
    read: bool | None
    """Whether its value is used. For a `memory` operand, whether the memory is read."""
    written: bool | None
    """Whether its value is replaced. For a `memory` operand, whether the memory is written."""
    registers: tuple[str, ...]
    """All the registers that it stands for, though the text may name only the first. Those of an address are read."""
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
    """Free bytes after each row of an array."""

    row_bytes: int
    """The size of a row."""
    bytes: int
    """The bytes to leave free after it."""


@dataclass(frozen=True, slots=True)
class Parameter:
    """Where an argument lies among a kernel's parameters."""

    name: str | None
    """Its name, if the file records one."""
    offset: int
    """Its offset in bytes."""
    size: int
    """Its size in bytes."""


@dataclass(frozen=True, slots=True)
class Peak:
    """The first instruction with the most live registers of one file."""

    live: int
    """How many registers are live there."""
    index: int | None
    """The instruction's position in the kernel, from 0."""
    offset: int | None
    """Its offset in bytes from the kernel's start. In PTX, its position from 0."""
    line: int | None
    """Its line in the input, if that is PTX or assembly."""
    values: tuple[Value, ...] = field(repr=False)
    """The values that are live there."""


@dataclass(frozen=True, slots=True)
class PipeUse:
    """How busy a pipe was in a profile, in percent of the cycles in which an SM had work."""

    predicted: float
    """The value from the pipe's rate and from how often each instruction ran."""
    measured: float
    """The value from the hardware's counter."""


@dataclass(frozen=True, slots=True)
class Place:
    """An instruction that a result refers to."""

    offset: int
    """Its offset in bytes from the kernel's start. In PTX, its position from 0."""
    line: int | None
    """Its line in the input, if that is PTX or assembly."""
    text: str
    """The instruction, as the vendor prints it."""
    source: tuple[SourceLine, ...] = field(repr=False)
    """Its source lines, from the innermost inlined call outwards."""

    def __str__(self) -> str:
        return f"{self.text}"


@dataclass(frozen=True, slots=True)
class Problem:
    """A limit that failed, or that could not be judged."""

    check: str
    """The limit, such as `max-registers`, or else `baseline`, `runs-on`, `rule` or `input`."""
    message: str
    """What is wrong, in words."""
    metric: str | None
    """The field that it concerns, such as `spill_bytes`."""
    source: SourceLine | None
    """The source line to look at."""
    verdict: str
    """`failed` or `unsure`."""


@dataclass(frozen=True, slots=True)
class Producer:
    """The registers at a peak that one source line filled."""

    source: SourceLine | None
    """The line."""
    registers: int
    """How many registers its values need."""
    spilled: int
    """How many of them are spilled."""
    made_at: Place | None
    """One of the instructions that made them."""


@dataclass(frozen=True, slots=True)
class Profile:
    """One launch of a kernel, or several together, down to its instructions."""

    launch: int | None
    """The profiler's number for the launch. It is null for several launches together."""
    launches: int
    """How many launches this covers."""
    method: str
    """How it was measured, such as `nsight_compute` or `thread_trace`."""
    unit: str
    """What all samples are counted in: `samples`, or a trace's `cycles`."""
    gpu: str | None
    """The GPU's name."""
    grid: tuple[int, ...] | None
    """The blocks in x, y and z."""
    block: tuple[int, ...] | None
    """The threads of a block in x, y and z."""
    dynamic_shared_bytes: int | None
    """The dynamic shared memory of a block."""
    duration_ns: int | None
    """The total time of the launches."""
    occupancy: Occupancy | None
    """The occupancy that the launch allows, which is worked out and not measured."""
    achieved_occupancy: float | None
    """The measured occupancy, in percent of the warps that an SM can hold."""
    utilization: dict[str, float]
    """Each unit's rate, in percent of its peak."""
    limiter: Limiter | None
    """What keeps the launch from being faster."""
    warp_states: dict[str, float]
    """For each reason, the warps in that state for each one that issues."""
    executed: int | None
    """The instructions that warps executed, summed over the code."""
    reported_executed: int | None
    """The same, from the report's own counter."""
    samples: int | None
    """The samples, summed over the code."""
    reported_samples: int | None
    """The same, from the report's own total."""
    idle: int | None
    """A trace's cycles between instructions, which are not among its samples."""
    stalls: dict[str, int]
    """The samples, by the profiler's reason."""
    uncharged: dict[str, int]
    """The samples that are charged to no instruction, by reason."""
    active_lanes: float | None
    """The mean number of active lanes."""
    true_lanes: float | None
    """The mean number of lanes that are active and whose guard is true."""
    causes: tuple[StallCause, ...] = field(repr=False)
    """The stalls by cause. They add up to all the samples, with a trace's idle cycles."""
    loops: tuple[HotLoop, ...] = field(repr=False)
    """The loops that ran."""
    lines: tuple[HotLine, ...] = field(repr=False)
    """The source lines that ran."""
    excess: tuple[ExcessAccess, ...] = field(repr=False)
    """The accesses that take more wavefronts or sectors than their bytes need."""
    notes: tuple[str, ...]
    """What is missing, and what was assumed."""
    collect: str | None
    """The command that collects what is missing."""
    instructions: tuple[ProfiledInstruction, ...] = field(repr=False)
    """The counts of each instruction."""
    callees: tuple[Callee, ...] = field(repr=False)
    """The functions that it called and that were compiled on their own."""


@dataclass(frozen=True, slots=True)
class ProfiledInstruction:
    """An instruction with its counts. A count that was not collected is null."""

    offset: int
    """Its offset in bytes from the kernel's start. In PTX, its position from 0."""
    text: str
    """The instruction, as the vendor prints it."""
    source: SourceLine | None
    """Its line in the kernel's own file."""
    executed: int | None
    """How often a warp executed it."""
    samples: int | None
    """The samples that were taken at it."""
    stalls: dict[str, int]
    """Those samples, by the profiler's reason."""
    caused: dict[str, int]
    """The samples that are charged to it, by reason. They are an estimate where several instructions share a stall."""
    waits_for: dict[int, int]
    """The offsets of the other instructions that its stalls are charged to, with their samples."""
    idle: int | None
    """A trace's cycles before it, which are not among its samples."""
    active_lanes: float | None
    """The mean number of active lanes."""
    wavefronts: int | None
    """Its wavefronts in shared memory, over all its executions."""
    ideal_wavefronts: int | None
    """The same with no bank conflict."""
    sectors: int | None
    """Its sectors in global memory, over all its executions."""
    ideal_sectors: int | None
    """The same if it were coalesced."""


@dataclass(frozen=True, slots=True)
class Reduction:
    """How far a resource has to come down."""

    limiter: str
    """The resource."""
    now: int = field(metadata={"key": "from"})
    """How much of it is used now."""
    to: int
    """How much may be used."""
    fewer: int
    """The difference."""


@dataclass(frozen=True, slots=True)
class Role:
    """Code that only some warps of a block run."""

    does: tuple[str, ...]
    """What its code does: `multiplies`, `loads`, `stores` or `computes`."""
    warps: tuple[int, ...]
    """The warps that can reach it."""
    exact_warps: bool
    """False if data decides which of those warps do, or if the block size is not known."""
    budget: int | None
    """The registers that `setmaxnreg` gives it, or else the kernel's."""
    peak: int | None
    """The most registers that are live in it."""
    spills: int
    """How many of its instructions spill to memory or reload."""
    main_loop: int | None
    """The index in `loops` of its heaviest loop."""
    signals: tuple[str, ...]
    """The barriers that it arrives at, such as `bar 1` or `mbarrier 0x38400`."""
    awaits: tuple[str, ...]
    """The barriers that it waits for."""


@dataclass(frozen=True, slots=True)
class Site:
    """An instruction that shows a finding."""

    offset: int
    """Its offset in bytes from the kernel's start. In PTX, its position from 0."""
    line: int | None
    """Its line in the input, if that is PTX or assembly."""
    text: str
    """The instruction, as the vendor prints it."""
    source: tuple[SourceLine, ...] = field(repr=False)
    """Its source lines, from the innermost inlined call outwards."""
    loop_depth: int
    """How many loops it is in."""
    remark: str | None
    """What is wrong at this instruction, in words."""

    def __str__(self) -> str:
        return f"{self.text}"


@dataclass(frozen=True, slots=True)
class Size:
    """Where the bytes of GPU code go."""

    totals: Totals
    """The sums over everything that the filters select."""
    files: tuple[HostFile, ...] = field(repr=False)
    """The files that hold GPU code."""
    architectures: tuple[SizeNode, ...] = field(repr=False)
    """A tree by architecture and then by kind. A build without one of them saves its `stored_bytes`, unless `stored_is_share` is true."""
    by: tuple[str, ...]
    """The levels of `tree`, which by default are `file`, `arch`, `kind` and `family`."""
    tree: tuple[SizeNode, ...] = field(repr=False)
    """The bytes, grouped by those levels."""
    change: SizeChange | None
    """With `--against`, the change since the earlier build."""
    duplicates: tuple[Duplicate, ...] = field(repr=False)
    """The kernels that are stored more than once."""
    images: tuple[Image, ...] = field(repr=False)
    """Each code object."""
    kernels: tuple[KernelSize, ...] = field(repr=False)
    """Each kernel."""


@dataclass(frozen=True, slots=True)
class SizeChange:
    """How the size changed."""

    stored_change: int
    """How many more bytes are stored."""
    unpacked_change: int | None
    """How many more bytes there are once decompressed."""
    old: Bytes | None
    """The size in the earlier build. It is null if that build lacks the group."""
    new: Bytes | None
    """The size in the new build. It is null if that build lacks the group."""
    old_totals: Totals
    """The totals of the earlier build."""
    tree: tuple[GrowthNode, ...] = field(repr=False)
    """The change of each group."""


@dataclass(frozen=True, slots=True)
class SizeNode:
    """A group of bytes. Its children, if it has any, add up to it."""

    name: str
    """The group's name."""
    is_remainder: bool
    """True for a row in parentheses, which holds the bytes that have no name at this level."""
    stored_bytes: int | None
    """The bytes in the file."""
    stored_is_share: bool | None
    """True if `stored_bytes` is a proportional share of a compressed stream, and not a measurement."""
    unpacked_bytes: int | None
    """The bytes once decompressed. It is null for bytes that are in no code object that was read."""
    images: int
    """How many code objects it has bytes of."""
    kernels: int
    """How many kernels it has bytes of. A kernel counts once in each code object."""
    children: tuple[SizeNode, ...] = field(repr=False)
    """The groups of the next level."""


@dataclass(frozen=True, slots=True)
class SourceLine:
    """A line of a source file."""

    file: str
    """The path that the compiler recorded."""
    line: int
    """The line's number, from 1."""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


@dataclass(frozen=True, slots=True)
class SpillCount:
    """Instructions that spill and reload, and their bytes for each thread."""

    stores: int
    """The instructions that spill."""
    loads: int
    """The instructions that reload."""
    store_bytes: int
    """The bytes that the spills store for a thread."""
    load_bytes: int
    """The bytes that the reloads load for a thread."""


@dataclass(frozen=True, slots=True)
class SpillKind:
    """The spills to one kind of place."""

    in_loops: SpillCount
    """The spills inside loops."""
    outside: SpillCount
    """The spills outside any loop."""


@dataclass(frozen=True, slots=True)
class SpillLine:
    """The spills of one source line."""

    source: SourceLine | None
    """The line."""
    loop_depth: int
    """How many loops these spills are in."""
    stores: int
    """The instructions that spill."""
    loads: int
    """The instructions that reload."""
    store_bytes: int
    """The bytes that the spills store for a thread."""
    load_bytes: int
    """The bytes that the reloads load for a thread."""


@dataclass(frozen=True, slots=True)
class Spills:
    """Where a kernel spills, and why."""

    inferred: bool
    """True if the file does not mark spills, so that they were recognised by their pattern."""
    kinds: dict[str, SpillKind]
    """The counts by where the values go: `memory`, `shared`, `agpr`, `lane` or `register`."""
    lines: tuple[SpillLine, ...] = field(repr=False)
    """The counts by source line."""
    cause: Cause | None
    """The point at which the most registers are needed."""


@dataclass(frozen=True, slots=True)
class StallCause:
    """The stalls that wait for the instructions of one kind at one place."""

    kind: str
    """Such as `global-memory`, `shared-memory` or `barrier`. It is `uncharged` if no cause is known."""
    samples: int
    """The samples that are charged to it."""
    estimated: bool
    """True if some were shared out between this cause and another, or had no reason."""
    stalls: dict[str, int]
    """Those samples, by the profiler's reason."""
    sentence: str
    """What the samples do, such as `wait for the global load at k.cu:17`."""
    function: str | None
    """The callee that it is in, if it is not in the kernel's own code."""
    cause: Place | None
    """The instruction that is charged the most."""
    waits_at: Place | None
    """The instruction at which warps wait for that the most."""
    offsets: tuple[int, ...]
    """The offsets of all the instructions that are charged."""

    def __str__(self) -> str:
        return f"{self.samples} {self.sentence}"


@dataclass(frozen=True, slots=True)
class Support:
    """Whether a GPU can run a kernel."""

    available: tuple[Form, ...] = field(repr=False)
    """The forms in which the build has the kernel."""
    id: str
    """The kernel's id."""
    name: str
    """The kernel's symbol."""
    reason: str | None
    """Why it does not run, or may not."""
    runs: str
    """`native`, `jit`, `unsure` or `none`."""


@dataclass(frozen=True, slots=True)
class Swizzle:
    """The piece at `column` of a row moves to `column ^ (row % rows)`."""

    row_bytes: int
    """The size of a row."""
    piece_bytes: int
    """The size of each piece that moves."""
    rows: int
    """After how many rows the pattern repeats."""


@dataclass(frozen=True, slots=True)
class TimeChange:
    """The mean launch of the old build, compared with that of the new."""

    unit: str
    """What `old`, `new` and the causes are in: `ns`, or without times `samples` or `cycles`."""
    old: float | None
    """The old total. It is null if the two were measured in ways that cannot be compared."""
    new: float | None
    """The new total."""
    old_executed: float | None
    """The instructions that warps executed in the old build."""
    new_executed: float | None
    """The same for the new build."""
    causes: tuple[TimeMoved, ...] = field(repr=False)
    """The totals by kind of cause, the greatest change first."""
    notes: tuple[str, ...]
    """Why the two may differ in more than their code."""


@dataclass(frozen=True, slots=True)
class TimeMoved:
    """The part of each total that one kind of cause has. It is estimated from its share of the samples."""

    kind: str
    """The kind of cause, such as `global-memory`."""
    old: float
    """Its part of the old total."""
    new: float
    """Its part of the new total."""
    old_at: str | None
    """Where most of it is in the old build."""
    new_at: str | None
    """Where most of it is in the new build."""


@dataclass(frozen=True, slots=True)
class Totals:
    """The sums of a build."""

    gpu_bytes: int
    """The stored size of all the GPU code, whatever the filters select."""
    images: int
    """How many code objects are selected."""
    input_bytes: int
    """The size on disk of the files that hold the code."""
    kernels: int
    """How many kernels are selected."""
    stored_bytes: int | None
    """The bytes in the file."""
    stored_is_share: bool | None
    """True if `stored_bytes` is a proportional share of a compressed stream, and not a measurement."""
    unpacked_bytes: int | None
    """The bytes once decompressed. It is null for bytes that are in no code object that was read."""


@dataclass(frozen=True, slots=True)
class Tuning:
    """What the hot loop of a Triton variant does, and what that costs."""

    matrix_instruction: str | None
    """The matrix instruction with the largest shape."""
    copies: str | None
    """How it reads global memory: the first of `tma`, `async` and `plain` that it uses."""
    load_bytes: int | None
    """The bytes for each lane of the loads that move most of its data."""
    conflict_ways: int | None
    """The ways of its worst bank conflict, or 1 if it has none."""
    per: str | None
    """The amount of work that `figures` are for: `mflop`, `kib_written`, `kib_read` or `warp`."""
    figures: HotLoopFigures | None
    """What that work costs."""
    peak_share: float | None
    """For a matrix product, the greatest part of the peak FLOPs that it can reach."""


@dataclass(frozen=True, slots=True)
class Uncertainty:
    """What an analysis had to assume."""

    unknown_instructions: int
    """Instructions whose registers are not known, such as `.unknown` or `v_movrels`. They are taken to touch none."""
    unknown_targets: int
    """Jumps whose targets nothing records. They are taken to have no successor."""
    inferred_calls: int
    """Calls of other code, and returns to it, whose arguments and results were inferred."""


@dataclass(frozen=True, slots=True)
class Value:
    """A value that is live at a peak."""

    registers: tuple[str, ...]
    """The registers that hold it."""
    made_at: tuple[Place, ...] = field(repr=False)
    """The instructions that can have written it."""
    from_start: bool
    """Whether it can date from the kernel's start."""
    next_use: Place | None
    """The read that is the fewest instructions away on any path."""


@dataclass(frozen=True, slots=True)
class Wait:
    """An instruction that waits until a counter has come down to `allowed`."""

    offset: int
    """Its offset in bytes from the kernel's start. In PTX, its position from 0."""
    line: int | None
    """Its line in the input, if that is PTX or assembly."""
    text: str
    """The instruction, as the vendor prints it."""
    source: tuple[SourceLine, ...] = field(repr=False)
    """Its source lines, from the innermost inlined call outwards."""
    loop_depth: int
    """How many loops it is in."""
    counter: str
    """The counter or scoreboard, such as `vmcnt` or `SB2`."""
    allowed: int
    """How many operations may still be under way after it."""
    awaited: tuple[Awaited, ...] = field(repr=False)
    """The operations that it waits for, without those that earlier waits always cover."""

    def __str__(self) -> str:
        return f"{self.text}"


@dataclass(frozen=True, slots=True)
class Waits:
    """The waits of one kernel."""

    uncertain: Uncertainty | None
    """What the analysis had to assume. It is null if nothing was assumed."""
    cut: bool
    """Whether some operations were not followed, so that more waits may be missing."""
    undecided_reads: int
    """How many reads of LDS may or may not need a load that is still under way."""
    missing_waits: tuple[MissingWait, ...] = field(repr=False)
    """The uses that no wait covers, the nearest to its load first."""
    waits: tuple[Wait, ...] = field(repr=False)
    """Each wait, with the operations that it waits for."""


@dataclass(frozen=True, slots=True)
class WorstAccesses:
    """The worst accesses of a kernel in one of the builds."""

    conflict_ways: int
    """The ways of its worst bank conflict, or 1 if it has none."""
    uncoalesced_times: int
    """How many times its ideal the worst uncoalesced access costs, rounded up, or 1."""
    unjudged: int
    """How many accesses may run and have no known cost."""

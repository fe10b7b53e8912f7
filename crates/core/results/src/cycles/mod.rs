//! The least cycles of each loop, and what sets them.

pub mod change;
pub mod roles;
mod tuning;
pub mod words;

use std::collections::BTreeMap;

use isascope_analysis::Context;
use isascope_analysis::cycles::{self as analysis, Amount, Limit, Load, Region};
use isascope_analysis::profile::Measured;
use isascope_model::InstId;
use isascope_model::target::Pipe;
use schemars::JsonSchema;
use serde::Serialize;

pub use self::change::{HotLoopChange, HotLoopFigures};
pub use self::roles::Role;
pub use self::tuning::{Rank, Tuning};
use crate::places::{Place, Places, SourceLine, mnemonic};
use crate::table::Table;

/// A kernel's bounds, with all that is needed to put them into words.
#[derive(Clone, Copy)]
pub struct Bounds<'kernel> {
    pub context: &'kernel Context<'kernel>,
    pub places: Places<'kernel>,
    pub cycles: &'kernel analysis::Cycles,
    pub measured: Option<&'kernel Measured>,
}

impl std::fmt::Debug for Bounds<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.cycles.fmt(f)
    }
}

/// The bounds of one kernel. All cycles are those of a whole SM or CU, for one warp's work.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct Cycles {
    /// What bounds the kernel, in a sentence or two.
    pub summary: String,
    /// `static`, or `profile` if instructions count as often as they ran.
    pub analysis: &'static str,
    /// The index in `loops` of the loop that is likely to take the most time. It is null if `whole`
    /// says more.
    pub hot_loop: Option<usize>,
    /// The bound of one warp's path through the whole kernel.
    pub whole: LoopBound,
    /// The bound of each loop.
    pub loops: Vec<LoopBound>,
    /// The roles of a warp-specialised kernel. Other kernels have none.
    pub roles: Vec<Role>,
    /// With a profile, the use of each pipe that it has a counter for.
    pub measured_pipes: BTreeMap<&'static str, PipeUse>,
    /// What the bounds leave out or assume.
    pub assumes: Vec<String>,
    /// What each instruction takes of each pipe.
    pub instructions: Vec<InstructionCost>,
}

/// The bound of one iteration of a loop, or of one path through a kernel.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct LoopBound {
    /// The offset of its first instruction.
    pub start: u32,
    /// The offset of the branch that repeats it.
    pub end: u32,
    /// The source line of that branch.
    pub source: Option<SourceLine>,
    /// 1 for an outermost loop, and 0 for the kernel.
    pub depth: u32,
    /// How often it runs each time that it is entered, if the code alone decides that.
    pub trips: Option<f64>,
    /// Whether the loop only waits for a barrier.
    pub waits: bool,
    /// The fewest cycles that it can take.
    pub cycles: f64,
    /// The unit that sets `cycles`: a pipe, `issue`, `shared`, `l1`, `l2`, `chain` or `stalls`.
    pub bound: &'static str,
    /// The cycles that each unit needs.
    pub loads: BTreeMap<&'static str, f64>,
    /// The wavefronts of `shared` that bank conflicts add.
    pub conflict_wavefronts: f64,
    /// The instructions that a warp issues.
    pub instructions: f64,
    /// The FLOPs of one thread on the matrix unit. It is null if the shape of a product is not
    /// known.
    pub matrix_flops: Option<f64>,
    /// The other floating-point operations of one thread.
    pub flops: f64,
    /// The matrix instruction with the largest shape.
    pub matrix_instruction: Option<String>,
    /// The part of `cycles` for which the matrix unit is busy.
    pub matrix_share: Option<f64>,
    /// The greatest part of the peak FLOPs that it can reach. The peak is the matrix unit's, if it
    /// uses that.
    pub peak_share: Option<f64>,
    /// The bytes that one thread moves, as `global_read`, `global_write`, `shared` and `local`.
    pub bytes: BTreeMap<&'static str, f64>,
    /// The estimated cycles for device memory, if those are more and no matrix product reuses the
    /// data.
    pub dram_cycles: Option<f64>,
    /// The slowest chain of results that one iteration hands to the next.
    pub chain: Option<Chain>,
    /// How many warps an SM or a CU holds while it runs.
    pub resident_warps: u32,
    /// How often all warps together ran it, from a profile.
    pub executed: Option<f64>,
    /// The cycles that it took in the profile. For a loop in a report of Nsight Compute, they are
    /// estimated from samples.
    pub measured_cycles: Option<f64>,
}

/// The loop-carried chain that takes the most time.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Chain {
    /// The cycles that one warp needs for an iteration, however fast the pipes are.
    pub cycles: f64,
    /// The chain's instructions, in order.
    pub links: Vec<ChainLink>,
}

/// An instruction of a chain.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct ChainLink {
    #[serde(flatten)]
    pub place: Place,
    /// The fewest cycles until the next link can start.
    pub latency: f64,
}

/// How busy a pipe was in a profile, in percent of the cycles in which an SM had work.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
pub struct PipeUse {
    /// The value from the pipe's rate and from how often each instruction ran.
    pub predicted: f64,
    /// The value from the hardware's counter.
    pub measured: f64,
}

/// What one warp's instruction takes.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct InstructionCost {
    /// Its offset in bytes from the kernel's start. In PTX, its position from 0.
    pub offset: u32,
    /// The instruction, as the vendor prints it.
    pub text: String,
    /// The cycles that it takes of each pipe, for a whole SM or CU.
    pub pipes: BTreeMap<&'static str, f64>,
}

/// Without the noise of sums of floats.
fn rounded(value: f64) -> f64 {
    (value * 1e4).round() / 1e4
}

impl Bounds<'_> {
    /// Each loop and the kernel, but no single instruction.
    pub fn brief(self) -> Cycles {
        Cycles {
            summary: words::summary(self),
            analysis: if self.cycles.is_counted { "profile" } else { "static" },
            hot_loop: self.cycles.hot.map(|it| it.as_usize()),
            whole: self.of_region(&self.cycles.kernel),
            loops: self.cycles.loops.iter().map(|it| self.of_region(it)).collect(),
            roles: self.roles(),
            measured_pipes: self.measured_pipes(),
            assumes: words::assumptions(self, self.cycles.hot_region()),
            instructions: Vec::new(),
        }
    }

    /// The same with them.
    pub fn all(self) -> Cycles {
        let code = self.places.code;
        let instruction = |index| {
            let load = self.cycles.costs.of(code, index);
            let pipes = Pipe::ALL
                .iter()
                .map(|&it| (it.name(), load[Limit::Pipe(it)]))
                .filter(|it| it.1 > 0.0);
            InstructionCost {
                offset: code.offset(index),
                text: code.text(index).to_owned(),
                pipes: pipes.collect(),
            }
        };
        Cycles {
            instructions: InstId::up_to(code.len()).map(instruction).collect(),
            ..self.brief()
        }
    }

    pub fn of_region(self, region: &Region) -> LoopBound {
        let (code, load, lanes) =
            (self.places.code, &region.load, f64::from(self.context.wave_size()));
        if code.is_empty() {
            return LoopBound { bound: load.bound().0.name(), ..LoopBound::default() };
        }
        let link = |&(index, latency): &(InstId, f64)| ChainLink {
            place: self.places.place(index),
            latency,
        };
        let bytes = [
            ("global_read", Amount::Loaded),
            ("global_write", Amount::Stored),
            ("shared", Amount::SharedBytes),
            ("local", Amount::LocalBytes),
        ];
        LoopBound {
            start: code.offset(region.ends[0]),
            end: code.offset(region.ends[1]),
            source: self.line_of(region).map(Into::into),
            depth: region.id.map_or(0, |it| self.context.control_flow().loops[it].depth),
            trips: region.trips,
            waits: region.is_wait,
            cycles: rounded(region.cycles()),
            bound: load.bound().0.name(),
            loads: loads(load).map(|(limit, cycles)| (limit.name(), rounded(cycles))).collect(),
            conflict_wavefronts: rounded(load[Amount::Conflicts]),
            instructions: rounded(load[Amount::Instructions]),
            matrix_flops: (load[Amount::Unknown] == 0.0)
                .then(|| rounded(load[Amount::MatrixFlops])),
            flops: rounded(load[Amount::Flops]),
            matrix_instruction: self.matrix_instruction(region),
            matrix_share: region.matrix_share().map(rounded),
            peak_share: region.peak_share().map(rounded),
            bytes: bytes.map(|(name, it)| (name, rounded(load[it] / lanes))).into(),
            dram_cycles: self.cycles.dram_cycles(region).map(rounded),
            chain: region.chain.as_ref().map(|it| Chain {
                cycles: rounded(it.cycles),
                links: it.links.iter().map(link).collect(),
            }),
            resident_warps: region.resident,
            executed: region.executed,
            measured_cycles: region.measured_cycles.map(rounded),
        }
    }

    /// That of the branch that repeats a loop.
    pub fn line_of(&self, region: &Region) -> Option<isascope_model::SourceLine<'_>> {
        region.id.and_then(|_| self.places.own_line(region.ends[1]))
    }

    /// Such as `HGMMA.64x256x16.F32`. A shape that only a descriptor tells is added.
    pub fn matrix_instruction(self, region: &Region) -> Option<String> {
        let index = self.cycles.main_product(self.context, region)?;
        let (name, product) =
            (mnemonic(self.places.code, index), self.cycles.costs.product_at(index)?);
        let [m, n, k] = product.shape;
        Some(match product.scope {
            isascope_model::work::Scope::Block => format!("{name} {m}x{n}x{k}"),
            _ => name.to_owned(),
        })
    }

    pub fn measured_pipes(self) -> BTreeMap<&'static str, PipeUse> {
        let (kernel, counters) =
            (&self.cycles.kernel, self.measured.iter().flat_map(|it| &it.profile.pipe_loads));
        let pipe = |(&pipe, &measured): (&Pipe, &f64)| {
            let predicted = 100.0 * kernel.load[Limit::Pipe(pipe)]
                / kernel.measured_cycles.filter(|&it| it > 0.0)?;
            (predicted + measured > 0.0).then(|| {
                (
                    pipe.name(),
                    PipeUse { predicted: rounded(predicted), measured: rounded(measured) },
                )
            })
        };
        counters.filter_map(pipe).collect()
    }
}

/// The limits that a load has any cycles of.
pub fn loads(load: &Load) -> impl Iterator<Item = (Limit, f64)> {
    Limit::all().map(|it| (it, load[it])).filter(|it| it.1 > 0.0)
}

impl Cycles {
    /// A row for the kernel as a whole, and one for each loop.
    pub fn table(&self, id: &str) -> Table {
        let whole = (!self.analysis.is_empty()).then_some((None, &self.whole));
        let rows = Vec::from_iter(
            whole.into_iter().chain(self.loops.iter().enumerate().map(|(at, it)| (Some(at), it))),
        );
        let mut table = Table::of(&rows)
            .column("kernel", |_| id)
            .column("loop", |it| it.0)
            .column("hot", |it| it.0 == self.hot_loop)
            .column("start", |it| it.1.start)
            .column("depth", |it| it.1.depth)
            .column("trips", |it| it.1.trips)
            .column("cycles", |it| it.1.cycles)
            .column("bound", |it| it.1.bound)
            .column("matrix_flops", |it| it.1.matrix_flops)
            .column("flops", |it| it.1.flops)
            .column("peak_share", |it| it.1.peak_share)
            .column("conflict_wavefronts", |it| it.1.conflict_wavefronts)
            .column("measured_cycles", |it| it.1.measured_cycles);
        for memory in ["global_read", "global_write", "shared", "local"] {
            table = table.column(format!("{memory}_bytes"), |it| it.1.bytes.get(memory).copied());
        }
        for name in Limit::all().map(Limit::name) {
            table = table.column(format!("{name}_cycles"), |it| it.1.loads.get(name).copied());
        }
        table.finish()
    }
}

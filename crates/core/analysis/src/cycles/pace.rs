//! What the hot loop costs for the work that it does, so that two builds can be compared.

use super::Cycles;
use super::load::{Amount, Limit, Load};
use crate::Context;

/// A figure that moves by less than this part has not moved.
const NOISE: f64 = 0.02;

/// The same for the counts that break a tie.
const COUNT_NOISE: f64 = 0.005;

/// The same for work on the chip that hides behind the device's memory.
const HIDDEN_NOISE: f64 = 0.4;

/// The work that figures are counted for.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr, strum::EnumString,
)]
#[strum(serialize_all = "snake_case")]
pub enum Per {
    /// A million floating-point operations.
    Mflop,
    /// A KiB that is written to global memory.
    KibWritten,
    /// A KiB that is read there.
    KibRead,
    /// One warp of a kernel with no hot loop.
    Warp,
}

impl Per {
    /// The name that data uses.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Such as `KiB written`.
    pub fn unit(self) -> &'static str {
        match self {
            Self::Mflop => "MFLOP",
            Self::KibWritten => "KiB written",
            Self::KibRead => "KiB read",
            Self::Warp => "warp",
        }
    }
}

/// What one warp's iteration of the hot loop costs and does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pace {
    /// That of the iteration.
    pub load: Load,
    /// Whether it multiplies matrices.
    pub is_product: bool,
    /// False if it waits for its own loads before its first matrix product.
    pub is_pipelined: bool,
    /// The cycles that the device's memory would take, if that is likely to bound it.
    pub dram_cycles: Option<f64>,
    lanes: u32,
    is_loop: bool,
}

/// A pace for some amount of work.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Figures {
    /// What sets the cycles.
    pub bound: Limit,
    /// The least of an SM or a CU.
    pub cycles: f64,
    /// As [`Pace::dram_cycles`].
    pub dram_cycles: Option<f64>,
    /// The wavefronts that bank conflicts add.
    pub conflicts: f64,
    /// The bytes of global and local memory that are touched.
    pub traffic: f64,
    /// Those that warps issue.
    pub instructions: f64,
    /// As [`Pace::is_pipelined`].
    pub is_pipelined: bool,
}

/// Whether a change has helped, as far as bounds can tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Verdict {
    /// The bound is lower, or it is the same and the rest is lower.
    Helped,
    /// The opposite.
    Hurt,
    /// Its figures went both ways.
    Mixed,
    /// Nothing has moved.
    Same,
}

/// The hot loops of two builds, for the same work.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PaceChange {
    /// That work.
    pub per: Per,
    /// The old and the new.
    pub sides: [Figures; 2],
}

impl Context<'_> {
    /// That of the hot loop. `None` if the work of some of its instructions is not known.
    pub fn pace(&self, cycles: &Cycles) -> Option<Pace> {
        let hot = cycles.hot_region();
        (hot.load[Amount::Unknown] == 0.0 && hot.cycles() > 0.0).then(|| Pace {
            load: hot.load,
            is_product: hot.is_product,
            is_pipelined: self.not_pipelined(cycles, hot).is_none(),
            dram_cycles: cycles.dram_cycles(hot),
            lanes: self.wave_size(),
            is_loop: hot.id.is_some(),
        })
    }
}

impl Pace {
    /// The kind of work that tells most of all of some. Fewer FLOPs can be the very gain, unless
    /// they are those of a product.
    pub fn common(all: &[&Self]) -> Option<Per> {
        let of_products = all.iter().all(|it| it.is_product).then_some(Per::Mflop);
        let mut kinds =
            of_products.into_iter().chain([Per::KibWritten, Per::KibRead, Per::Mflop, Per::Warp]);
        kinds.find(|&per| all.iter().all(|it| it.figures(per).is_some()))
    }

    /// `None` if it does none of that work.
    pub fn figures(&self, per: Per) -> Option<Figures> {
        let (load, matrix) = (&self.load, self.load[Amount::MatrixFlops]);
        let work = match per {
            Per::Mflop => {
                f64::from(self.lanes) * if matrix > 0.0 { matrix } else { load[Amount::Flops] }
                    / 1e6
            }
            Per::KibWritten => load[Amount::Stored] / 1024.0,
            Per::KibRead => load[Amount::Loaded] / 1024.0,
            Per::Warp => f64::from(!self.is_loop),
        };
        let (bound, cycles) = load.bound();
        (work > 0.0).then(|| Figures {
            bound,
            cycles: cycles / work,
            dram_cycles: self.dram_cycles.map(|it| it / work),
            conflicts: load[Amount::Conflicts] / work,
            traffic: (load.global_bytes() + load[Amount::Wasted] + load[Amount::LocalBytes]) / work,
            instructions: load[Amount::Instructions] / work,
            is_pipelined: self.is_pipelined,
        })
    }
}

impl Figures {
    /// Its cycles, or those of the device's memory if they are more.
    pub fn likely_cycles(&self) -> f64 {
        self.dram_cycles.unwrap_or(self.cycles)
    }
}

impl PaceChange {
    /// `None` if the two do no work of the same kind.
    pub fn new([old, new]: [&Pace; 2]) -> Option<Self> {
        let per = Pace::common(&[old, new])?;
        Some(Self { per, sides: [old.figures(per)?, new.figures(per)?] })
    }

    /// Whether a figure is lower now. `None` if it has not moved.
    fn falls(&self, figure: impl Fn(&Figures) -> f64, noise: f64) -> Option<bool> {
        let [old, new] = self.sides.each_ref().map(figure);
        ((old - new).abs() > noise * old.max(new)).then_some(new < old)
    }

    /// Whether the bound is lower now. `None` if it has not moved.
    pub fn bound_falls(&self) -> Option<bool> {
        self.falls(Figures::likely_cycles, NOISE)
    }

    /// The bound and the waiting for loads decide. Where neither has moved, traffic and conflicts
    /// do, and then the work on the chip.
    pub fn verdict(&self) -> Verdict {
        let first = [self.bound_falls(), self.falls(|it| f64::from(!it.is_pipelined), NOISE)];
        let [traffic, conflicts] =
            [self.falls(|it| it.traffic, NOISE), self.falls(|it| it.conflicts, NOISE)];
        let tiers = match self.sides.iter().all(|it| it.dram_cycles.is_some()) {
            true => [
                first,
                [traffic.or(conflicts), None],
                [self.falls(|it| it.cycles, HIDDEN_NOISE), None],
            ],
            false => {
                [first, [traffic, conflicts], [self.falls(|it| it.instructions, COUNT_NOISE), None]]
            }
        };
        let rest = tiers.into_iter().find(|it| *it != [None, None]).unwrap_or_default();
        match (rest.contains(&Some(true)), rest.contains(&Some(false))) {
            (true, false) => Verdict::Helped,
            (false, true) => Verdict::Hurt,
            (true, true) => Verdict::Mixed,
            (false, false) => Verdict::Same,
        }
    }
}

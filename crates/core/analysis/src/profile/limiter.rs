//! What limits a launch, by the rates of the GPU's units.

use isascope_model::profile::{Profile, Unit};

/// From this share of its peak on, in percent, a unit limits. Nsight Compute draws the same line.
const BUSY: f64 = 60.0;

/// A rate that the named units do not come this near, in points, is that of another unit.
const UNNAMED: f64 = 5.0;

/// What keeps a launch from being faster.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limiter {
    /// A unit is near its peak, at so many percent of it.
    Throughput(Unit, f64),
    /// It has fewer blocks than the GPU has SMs.
    SmallGrid {
        /// Its blocks.
        blocks: u64,
        /// The SMs or CUs.
        multiprocessors: u64,
    },
    /// No unit is near its peak, so warps wait. This is the busiest one.
    Latency(Unit, f64),
}

impl Limiter {
    /// `None` if the profile lacks the rates.
    pub fn of(profile: &Profile) -> Option<Self> {
        let rates = &profile.utilization;
        let rank =
            |(unit, rate): (&Unit, &f64)| rate - if *unit >= Unit::Memory { UNNAMED } else { 0.0 };
        let busiest = rates.iter().rev().max_by(|a, b| rank(*a).total_cmp(&rank(*b)));
        let grid = profile.shape.blocks().zip(profile.multiprocessors);
        match (busiest, grid) {
            (Some((&unit, &rate)), _) if rate >= BUSY => Some(Self::Throughput(unit, rate)),
            (_, Some((blocks, multiprocessors))) if blocks < multiprocessors => {
                Some(Self::SmallGrid { blocks, multiprocessors })
            }
            // One low rate says nothing of the units that were not measured.
            (Some((&unit, &rate)), _)
                if [Unit::Memory, Unit::Sm].iter().all(|it| rates.contains_key(it)) =>
            {
                Some(Self::Latency(unit, rate))
            }
            _ => None,
        }
    }
}

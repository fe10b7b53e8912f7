//! How the addresses of a request's lanes lie.

use smallvec::SmallVec;

use crate::lanes::{Lanes, each_lane};

/// The simplest description that fits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pattern {
    /// Only one lane takes part.
    Single,
    /// All have one address.
    Broadcast,
    /// Each starts where its neighbour ends.
    Consecutive,
    /// Neighbours are so many bytes apart.
    Strided(u32),
    /// Equal runs of lanes, as the rows of a block give.
    Runs {
        /// In each.
        lanes: u32,
        /// The bytes between neighbours within one.
        step: u32,
        /// The bytes between the starts of two.
        stride: u32,
    },
    /// They cover one range with no gap, in another order or with repeats.
    Shuffled,
    /// None of those.
    Scattered {
        /// The different addresses.
        places: u32,
        /// The bytes from the first to the end of the last.
        span: u32,
    },
}

impl Pattern {
    pub(super) fn new(addresses: &Lanes, lanes: u64, bytes: u32) -> Self {
        let mut all: SmallVec<Lanes> = each_lane(lanes).map(|lane| addresses[lane]).collect();
        let gaps: SmallVec<[i32; 64]> =
            all.windows(2).map(|pair| pair[1].wrapping_sub(pair[0]) as i32).collect();
        let Some(&step) = gaps.first() else { return Self::Single };
        let run = 1 + gaps.iter().take_while(|&&it| it == step).count();
        let has_runs = || gaps.iter().enumerate().all(|(at, &gap)| gap == gaps[at % run]);
        match step.unsigned_abs() {
            0 if run == all.len() => return Self::Broadcast,
            step if run == all.len() => {
                return if step == bytes { Self::Consecutive } else { Self::Strided(step) };
            }
            _ => {}
        }
        let (stride, first) = ((all[run].wrapping_sub(all[0]) as i32).unsigned_abs(), all[0]);
        let runs = (all.len().is_multiple_of(run) && has_runs()).then_some(Self::Runs {
            lanes: run as u32,
            step: step.unsigned_abs(),
            stride,
        });
        // From the first lane's, so that a range which wraps around 0 stays whole.
        all.sort_unstable_by_key(|it| it.wrapping_sub(first) as i32);
        all.dedup();
        let (places, span) =
            (all.len() as u32, all[all.len() - 1].wrapping_sub(all[0]).saturating_add(bytes));
        match runs {
            Some(runs) if stride == 0 || step == 0 || span > places * bytes => runs,
            _ if span <= places * bytes => Self::Shuffled,
            _ => Self::Scattered { places, span },
        }
    }

    /// The distances in it, the one between rows first.
    pub(super) fn strides(self) -> [Option<u32>; 2] {
        match self {
            Self::Strided(step) => [Some(step), None],
            Self::Runs { step, stride, .. } => [Some(step.max(stride)), Some(step.min(stride))],
            _ => [None; 2],
        }
    }
}

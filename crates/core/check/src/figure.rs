//! A kernel's number, with how sure it is.

use isascope_analysis::occupancy::{GivenLaunch, occupancy};
use isascope_model::profile::Shape;
use isascope_model::{DynamicShared, Kernel};

use crate::Metric;

/// What is known of one metric of a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Figure {
    /// Its value.
    Exact(u64),
    /// The value is this or worse: at least this, or for occupancy at most.
    AtBest(u64, Gap),
    /// Nothing.
    Unknown,
}

/// What a figure leaves out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gap {
    /// The spills of a function that could not be read.
    UnreadCallee,
    /// What the linker will add for callees.
    Unlinked,
    /// Shared memory whose size is chosen at launch.
    DynamicShared,
    /// The same, where a framework's record of the launch is missing.
    Launch,
    /// Tensor memory whose size is not one constant.
    TensorMemory,
}

impl Gap {
    /// The reason, and what closes it, to follow a colon.
    pub fn describe(self) -> &'static str {
        match self {
            Self::UnreadCallee => "it calls a function whose spills are not known",
            Self::Unlinked => {
                "the functions that it calls count only once it is linked, so check the linked file"
            }
            Self::DynamicShared => {
                "it may use dynamic shared memory, so give that size with --dynamic-shared, or `dynamic-shared` in the rule"
            }
            Self::Launch => {
                "the JSON file in which Triton records its shared memory is missing or lacks it"
            }
            Self::TensorMemory => "how much tensor memory it allocates is not one constant",
        }
    }

    fn of(kernel: &Kernel, given: &GivenLaunch, metric: Metric) -> Option<Self> {
        let gaps = kernel.gaps;
        let is_open = gaps.dynamic_shared != DynamicShared::Unused
            && given.dynamic_shared(kernel).1.is_assumed();
        match metric {
            Metric::Spills | Metric::Code => None,
            Metric::SpillBytes => gaps.has_unread_callee.then_some(Self::UnreadCallee),
            _ if gaps.lacks_callees => Some(Self::Unlinked),
            Metric::Shared | Metric::Occupancy if is_open => {
                Some(if gaps.lacks_launch { Self::Launch } else { Self::DynamicShared })
            }
            Metric::Occupancy => {
                let is_open = kernel.tensor_memory.is_some_and(|it| !it.is_exact);
                (is_open && occupancy(kernel, given)?.blocks > 1).then_some(Self::TensorMemory)
            }
            _ => None,
        }
    }
}

impl Figure {
    /// That of a kernel, from its headers alone.
    ///
    /// Of the launches in a profile, the worst counts.
    pub fn new(kernel: &Kernel, given: &GivenLaunch, metric: Metric) -> Self {
        let of_shape = |shape: &Shape| {
            let threads = given.threads.or(shape.threads());
            let dynamic_shared_bytes = given.dynamic_shared_bytes.or(shape.dynamic_shared_bytes);
            Self::of_launch(kernel, &GivenLaunch::new(threads, dynamic_shared_bytes), metric)
        };
        let worse = |worst: Self, next: Self| match next.value().zip(worst.value()) {
            Some((next_value, value)) if metric.excess(next_value, value) > 0 => next,
            _ => worst,
        };
        let shapes = kernel.launches.iter().flat_map(|it| &it.shapes);
        shapes.map(of_shape).reduce(worse).unwrap_or_else(|| Self::of_launch(kernel, given, metric))
    }

    fn of_launch(kernel: &Kernel, given: &GivenLaunch, metric: Metric) -> Self {
        let resources = &kernel.resources;
        let value = match metric {
            _ if !metric.applies_to(kernel) => None,
            Metric::Spills => resources.spills.map(u64::from),
            Metric::SpillBytes => {
                resources.all_spill_bytes.or((resources.spills == Some(false)).then_some(0))
            }
            Metric::Occupancy => occupancy(kernel, given).map(|it| it.waves.into()),
            Metric::Stack => resources.stack_bytes,
            Metric::Registers => resources.registers.map(u64::from),
            Metric::Sgprs => resources.sgprs.map(u64::from),
            Metric::Shared => {
                resources.shared_bytes.map(|it| it.saturating_add(given.dynamic_shared(kernel).0))
            }
            Metric::Code => resources.code_bytes,
        };
        value.map_or(Self::Unknown, |value| {
            Gap::of(kernel, given, metric)
                .map_or(Self::Exact(value), |gap| Self::AtBest(value, gap))
        })
    }

    /// The number, whether exact or not.
    pub fn value(self) -> Option<u64> {
        match self {
            Self::Exact(value) | Self::AtBest(value, _) => Some(value),
            Self::Unknown => None,
        }
    }
}

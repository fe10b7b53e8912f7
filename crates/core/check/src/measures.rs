//! A kernel's value for each metric.

use isascope_analysis::occupancy::{GivenLaunch, nominal_waves};
use isascope_model::Kernel;

use crate::{Figure, Metric};

/// A value for each metric, where it is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Measures {
    pub(crate) values: [Option<u64>; Metric::ALL.len()],
    pub(crate) is_at_best: [bool; Metric::ALL.len()],
}

impl Measures {
    /// Whether these are the same numbers as some earlier ones, and no less sure.
    pub(crate) fn is_still(&self, earlier: &Self) -> bool {
        let is_no_less_sure = |(now, before): (bool, bool)| before || !now;
        self.values == earlier.values
            && self.is_at_best.into_iter().zip(earlier.is_at_best).all(is_no_less_sure)
    }

    /// Those of a kernel, from its headers alone.
    pub fn new(kernel: &Kernel, given: &GivenLaunch) -> Self {
        let figures = Metric::ALL.map(|metric| Figure::new(kernel, given, metric));
        Self {
            values: figures.map(Figure::value),
            is_at_best: figures.map(|it| matches!(it, Figure::AtBest(..))),
        }
    }

    /// The same as baselines of version 1 define them: spills and stack as the kernel's own headers
    /// have them, and waves as the vendor's tools count them.
    pub(crate) fn in_version_1(&self, kernel: &Kernel, given: &GivenLaunch) -> Self {
        let own = kernel.recorded();
        let spilled =
            own.vgpr_spills.map(|it| u64::from(it) + u64::from(own.sgpr_spills.unwrap_or(0)));
        let value = |metric| match metric {
            Metric::Spills => own.spills.map(u64::from),
            Metric::SpillBytes => (own.spill_store_bytes.or(spilled.map(|count| 4 * count)))
                .or((own.spills == Some(false)).then_some(0)),
            Metric::Occupancy => nominal_waves(kernel, given).map(u64::from),
            Metric::Stack => own.stack_bytes,
            _ => self.get(metric),
        };
        let values = Metric::ALL.map(|metric| value(metric).filter(|_| metric.applies_to(kernel)));
        Self { values, ..Self::default() }
    }

    /// One of them.
    pub fn get(&self, metric: Metric) -> Option<u64> {
        self.values[metric as usize]
    }

    /// The metrics whose value is only the best that it can be.
    pub fn at_best(&self) -> impl Iterator<Item = Metric> {
        Metric::ALL.into_iter().filter(|&metric| self.is_at_best[metric as usize])
    }

    /// The old value and the new of a metric, if both are known and they differ.
    pub fn change_to(&self, new: &Self, metric: Metric) -> Option<(u64, u64)> {
        self.get(metric).zip(new.get(metric)).filter(|(old, new)| old != new)
    }

    /// Which way a metric went, if it changed. A kernel that starts or stops to spill counts for
    /// that alone, and a bound is not held against an exact figure.
    pub fn is_worse_in(&self, new: &Self, metric: Metric) -> Option<bool> {
        let is_told = metric == Metric::SpillBytes && self.change_to(new, Metric::Spills).is_some();
        let is_alike = self.is_at_best[metric as usize] == new.is_at_best[metric as usize];
        let (old, new) = self.change_to(new, metric).filter(|_| is_alike && !is_told)?;
        Some(metric.excess(new, old) > 0)
    }

    /// By metric, the thousandths by which `new` is worse. The greater array is the worse change.
    pub fn harm_of(&self, new: &Self) -> [u64; Metric::ALL.len()] {
        Metric::ALL.map(|metric| {
            let harm = |(old, new): (u64, u64)| {
                metric.excess(new, old).saturating_mul(1000).div_ceil(old.max(1))
            };
            self.change_to(new, metric).map_or(0, harm)
        })
    }

    /// One of them as JSON has it.
    pub fn json(&self, metric: Metric) -> serde_json::Value {
        match metric {
            Metric::Spills => self.get(metric).map(|flag| flag != 0).into(),
            _ => self.get(metric).into(),
        }
    }
}

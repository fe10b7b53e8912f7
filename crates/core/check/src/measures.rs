//! The numbers by which kernels are compared, in the same terms for both vendors.

use isascope_analysis::occupancy::{GivenLaunch, nominal_waves};
use isascope_model::{Kernel, Kind};
use serde::ser::SerializeMap;

use crate::Figure;

/// One of those numbers. The weightiest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Metric {
    /// 1 if the kernel or a callee spills, or else 0.
    Spills,
    /// What NVIDIA's spills store, or 4 for each register that AMD's compiler spilled, with callees.
    SpillBytes,
    /// Warps per SM, or waves per SIMD.
    Occupancy,
    /// Bytes of stack per thread.
    Stack,
    /// General or vector registers per thread.
    Registers,
    /// AMD's scalar registers.
    Sgprs,
    /// Bytes of shared memory per block, static and dynamic.
    Shared,
    /// Bytes of machine code.
    Code,
}

impl Metric {
    /// In order.
    pub const ALL: [Self; 8] = [
        Self::Spills,
        Self::SpillBytes,
        Self::Occupancy,
        Self::Stack,
        Self::Registers,
        Self::Sgprs,
        Self::Shared,
        Self::Code,
    ];

    /// Its names: as a field, as a tolerance, as a limit, and in a sentence.
    fn names(self) -> [&'static str; 4] {
        match self {
            Self::Spills => ["spills", "spills", "no-spills", "spills"],
            Self::SpillBytes => {
                ["spill_bytes", "spill-bytes", "max-spill-bytes", "bytes of spills"]
            }
            Self::Occupancy => ["waves", "occupancy", "min-occupancy", "waves of occupancy"],
            Self::Stack => ["stack_bytes", "stack", "max-stack", "bytes of stack"],
            Self::Registers => ["registers", "registers", "max-registers", "registers"],
            Self::Sgprs => ["sgprs", "sgprs", "max-sgprs", "SGPRs"],
            Self::Shared => ["shared_bytes", "shared", "max-shared", "bytes of shared memory"],
            Self::Code => ["code_bytes", "code", "max-code", "bytes of code"],
        }
    }

    /// Its name in JSON and CSV.
    pub fn field(self) -> &'static str {
        self.names()[0]
    }

    /// Its name in a tolerance.
    pub fn name(self) -> &'static str {
        self.names()[1]
    }

    /// The name of the limit on it.
    pub fn limit(self) -> &'static str {
        self.names()[2]
    }

    /// What it counts, such as `bytes of stack`.
    pub fn unit(self) -> &'static str {
        self.names()[3]
    }

    /// By how much `value` is worse than `standard`. 0 if it is not.
    pub fn excess(self, value: u64, standard: u64) -> u64 {
        if self == Self::Occupancy {
            standard.saturating_sub(value)
        } else {
            value.saturating_sub(standard)
        }
    }

    /// Whether a kernel of this sort has it, known or not.
    pub fn applies_to(self, kernel: &Kernel) -> bool {
        let is_amd = matches!(kernel.kind, Kind::Hsaco | Kind::Assembly);
        match self {
            Self::Sgprs => is_amd,
            // What a device function takes is counted in the kernels that call it.
            Self::Code => true,
            Self::Spills | Self::SpillBytes => !is_amd || kernel.is_entry != Some(false),
            _ => kernel.is_entry != Some(false),
        }
    }
}

/// A value for each metric, where it is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Measures {
    pub(crate) values: [Option<u64>; Metric::ALL.len()],
    pub(crate) is_at_best: [bool; Metric::ALL.len()],
}

impl Measures {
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

    /// By metric, the thousandths by which `new` is worse. The greater array is the worse change.
    pub fn harm_of(&self, new: &Self) -> [u64; Metric::ALL.len()] {
        Metric::ALL.map(|metric| {
            let harm = |(old, new): (u64, u64)| {
                metric.excess(new, old).saturating_mul(1000).div_ceil(old.max(1))
            };
            self.change_to(new, metric).map_or(0, harm)
        })
    }
}

impl serde::Serialize for Measures {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        for metric in Metric::ALL {
            map.serialize_entry(metric.field(), &self.json(metric))?;
        }
        map.serialize_entry("at_best", &Vec::from_iter(self.at_best().map(Metric::field)))?;
        map.end()
    }
}

impl Measures {
    /// One of them as JSON has it.
    pub fn json(&self, metric: Metric) -> serde_json::Value {
        match metric {
            Metric::Spills => self.get(metric).map(|flag| flag != 0).into(),
            _ => self.get(metric).into(),
        }
    }
}

//! The numbers by which kernels are compared, in the same terms for both vendors.

use isascope_analysis::occupancy::{GivenLaunch, occupancy};
use isascope_model::{Kernel, Kind};

/// One of those numbers. The weightiest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Metric {
    /// 1 if the kernel or a callee spills, or else 0.
    Spills,
    /// What NVIDIA's spills store, or 4 for each register that AMD's compiler spilled.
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
pub struct Measures(pub(crate) [Option<u64>; Metric::ALL.len()]);

impl Measures {
    /// Those of a kernel, from its headers alone.
    pub fn new(kernel: &Kernel, given: &GivenLaunch) -> Self {
        let resources = kernel.resources;
        let (dynamic, _) = given.dynamic_shared(kernel);
        let spilled = resources
            .vgpr_spills
            .map(|it| u64::from(it) + u64::from(resources.sgpr_spills.unwrap_or(0)));
        let value = |metric| match metric {
            Metric::Spills => resources.spills.map(u64::from),
            Metric::SpillBytes => (resources.spill_store_bytes.or(spilled.map(|count| 4 * count)))
                .or((resources.spills == Some(false)).then_some(0)),
            Metric::Occupancy => occupancy(kernel, given).map(|it| it.waves.into()),
            Metric::Stack => resources.stack_bytes,
            Metric::Registers => resources.registers.map(u64::from),
            Metric::Sgprs => resources.sgprs.map(u64::from),
            Metric::Shared => resources.shared_bytes.map(|bytes| bytes.saturating_add(dynamic)),
            Metric::Code => resources.code_bytes,
        };
        Self(Metric::ALL.map(|metric| value(metric).filter(|_| metric.applies_to(kernel))))
    }

    /// One of them.
    pub fn get(&self, metric: Metric) -> Option<u64> {
        self.0[metric as usize]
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
        serializer.collect_map(Metric::ALL.map(|metric| (metric.field(), self.json(metric))))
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

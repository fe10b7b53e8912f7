//! The numbers by which kernels are compared, in the same terms for both vendors.

use isascope_model::Kernel;
use isascope_model::target::Vendor;
use strum::VariantArray;

/// One of them. The weightiest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, VariantArray)]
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
    pub const ALL: [Self; 8] = *Self::VARIANTS.as_array().expect("there are so many");

    /// Its names: as a field, as a tolerance, as a limit, and in a sentence.
    fn names(self) -> [&'static str; 4] {
        match self {
            Self::Spills => ["spills", "spills", "no-spills", "spills"],
            Self::SpillBytes => {
                ["spill_bytes", "spill-bytes", "max-spill-bytes", "bytes of spills"]
            }
            Self::Occupancy => ["waves", "occupancy", "min-occupancy", "warps per SM"],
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
    pub fn unit(self, vendor: Option<Vendor>) -> &'static str {
        match (self, vendor) {
            (Self::Occupancy, Some(Vendor::Amd)) => "waves per SIMD",
            _ => self.names()[3],
        }
    }

    /// By how much `value` is worse than `standard`. 0 if it is not.
    pub fn excess(self, value: u64, standard: u64) -> u64 {
        match self {
            Self::Occupancy => standard.saturating_sub(value),
            _ => value.saturating_sub(standard),
        }
    }

    /// Whether a kernel of this sort has it, known or not.
    pub fn applies_to(self, kernel: &Kernel) -> bool {
        let is_amd = kernel.kind.is_machine_code() && kernel.vendor() == Vendor::Amd;
        match self {
            Self::Sgprs => is_amd,
            // What a device function takes is counted in the kernels that call it.
            Self::Code => true,
            Self::Spills | Self::SpillBytes => !is_amd || kernel.is_entry != Some(false),
            _ => kernel.is_entry != Some(false),
        }
    }
}

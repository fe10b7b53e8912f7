//! Groups of flags that several subcommands have.

use isascope_analysis::occupancy::GivenLaunch;
use isascope_page::Budget;

#[derive(clap::Args)]
pub(super) struct LaunchFlags {
    /// Threads per block, for occupancy [default: from Triton's metadata or the launch bounds, or else assumed]
    #[arg(long, visible_alias = "block-size", value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    threads: Option<u32>,
    /// Dynamic shared memory per block, for occupancy [default: from Triton's metadata, or else 0]
    #[arg(long, value_name = "BYTES")]
    dynamic_shared: Option<u64>,
}

impl LaunchFlags {
    pub(super) fn given(&self) -> GivenLaunch {
        GivenLaunch { threads: self.threads, dynamic_shared_bytes: self.dynamic_shared }
    }
}

#[derive(Clone, Copy, clap::Args)]
pub(super) struct BudgetFlags {
    /// A saved page holds no more kernels in full than this, the worst first
    #[arg(long, value_name = "N", default_value_t = Budget::default().max_kernels)]
    max_kernels: usize,
    /// …and no more once it has this many megabytes
    #[arg(long, value_name = "MB", default_value_t = Budget::default().max_size)]
    max_size: usize,
}

impl From<BudgetFlags> for Budget {
    fn from(BudgetFlags { max_kernels, max_size }: BudgetFlags) -> Self {
        Self { max_kernels, max_size }
    }
}

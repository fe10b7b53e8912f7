//! The flags that say how kernels are launched, which occupancy depends on.

use isascope_analysis::occupancy::GivenLaunch;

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

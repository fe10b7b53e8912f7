//! Groups of flags that several subcommands have.

use isascope_analysis::memory::GivenArgument;
use isascope_analysis::occupancy::GivenLaunch;
use isascope_library::selection::{LoopName, Selection, Span};
use isascope_model::BlockShape;
use isascope_page::Budget;

#[derive(clap::Args)]
pub(super) struct LaunchFlags {
    /// The threads of a block, such as 256 or 32,8 [default: from a profile, Triton's metadata or the launch bounds, or else assumed]
    #[arg(long, visible_alias = "block-size", value_name = "X[,Y[,Z]]")]
    threads: Option<BlockShape>,
    /// Dynamic shared memory per block, for occupancy [default: from Triton's metadata, or else 0]
    #[arg(long, value_name = "BYTES")]
    dynamic_shared: Option<u64>,
}

impl LaunchFlags {
    pub(super) fn given(&self) -> GivenLaunch {
        GivenLaunch::new(None, self.dynamic_shared).with_block(self.threads)
    }
}

/// The same for a subcommand that follows addresses.
#[derive(clap::Args)]
pub(super) struct ArgumentFlags {
    #[command(flatten)]
    launch: LaunchFlags,
    /// The value of a kernel's argument, for addresses that depend on it. Name it, as in n=1000, or count from 0, as in 2=1000. Can be repeated
    #[arg(long = "arg", value_name = "NAME=VALUE")]
    arguments: Vec<GivenArgument>,
}

impl ArgumentFlags {
    pub(super) fn given(&self) -> GivenLaunch {
        GivenLaunch { arguments: self.arguments.clone(), ..self.launch.given() }
    }
}

#[derive(clap::Args)]
pub(super) struct SelectionFlags {
    /// Only this loop, with its inner loops. Give its name, as bb2 or 2, or the offset of its start, as 0x100
    #[arg(long = "loop", value_name = "LOOP")]
    one_loop: Option<LoopName>,
    /// Only the instructions from START up to END, either of which may be left out. START..=END and START-END include END. They are offsets in hexadecimal, or lines in PTX and assembly
    #[arg(long, value_name = "START..END")]
    range: Option<Span>,
}

impl From<SelectionFlags> for Selection {
    fn from(SelectionFlags { one_loop, range }: SelectionFlags) -> Self {
        Self { one_loop, range }
    }
}

#[derive(Clone, Copy, clap::Args)]
pub(super) struct BudgetFlags {
    /// The most kernels that a saved page holds in full, the worst first
    #[arg(long, value_name = "N", default_value_t = Budget::default().max_kernels)]
    max_kernels: usize,
    /// The size in megabytes at which a saved page takes no more kernels
    #[arg(long, value_name = "MB", default_value_t = Budget::default().max_size)]
    max_size: usize,
}

impl From<BudgetFlags> for Budget {
    fn from(BudgetFlags { max_kernels, max_size }: BudgetFlags) -> Self {
        Self { max_kernels, max_size }
    }
}

//! Groups of flags that several subcommands have.

use isascope_analysis::memory::GivenArgument;
use isascope_analysis::occupancy::GivenLaunch;
use isascope_library::selection::{LoopName, Selection, Span};
use isascope_model::BlockShape;
use isascope_page::Budget;

#[derive(clap::Args)]
pub(super) struct LaunchFlags {
    /// Threads per block, or a block's shape [default: from a profile, Triton's metadata or the launch bounds, or else assumed]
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
    /// A kernel's argument, by its name or by its place from 0, for the addresses that depend on it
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
    /// Only this loop: bb2 or 2, as graph names it, or the offset of its start, such as 0x100
    #[arg(long = "loop", value_name = "LOOP")]
    one_loop: Option<LoopName>,
    /// Only these offsets, in hexadecimal and without END, or these lines of source text; either end may be left out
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

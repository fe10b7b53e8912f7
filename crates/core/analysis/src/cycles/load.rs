//! What some instructions ask of each unit of an SM or a CU.

use isascope_model::target::Pipe;

/// What can set the least cycles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// A pipe.
    Pipe(Pipe),
    /// The issue slots.
    Issue,
    /// The wavefronts of shared memory, with their conflicts.
    Shared,
    /// The first cache, which serves global and local memory.
    L1,
    /// The way to and from L2, which stores and uncached copies must take.
    L2,
    /// The loop-carried chain, over the warps that can hide it.
    Chain,
    /// The time that one warp takes to issue its instructions, over the warps that can hide it.
    Stalls,
}

impl Limit {
    const OTHERS: [Self; 6] =
        [Self::Issue, Self::Shared, Self::L1, Self::L2, Self::Chain, Self::Stalls];
    const COUNT: usize = Pipe::ALL.len() + Self::OTHERS.len();

    /// In the order in which they win a tie.
    pub fn all() -> impl DoubleEndedIterator<Item = Self> + Clone {
        Pipe::ALL.iter().copied().map(Self::Pipe).chain(Self::OTHERS)
    }

    /// The name that output uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pipe(pipe) => pipe.name(),
            Self::Issue => "issue",
            Self::Shared => "shared",
            Self::L1 => "l1",
            Self::L2 => "l2",
            Self::Chain => "chain",
            Self::Stalls => "stalls",
        }
    }

    /// Whether it is the way of data from or to memory.
    pub fn moves_data(self) -> bool {
        matches!(self, Self::Pipe(Pipe::Lsu | Pipe::Vmem) | Self::Shared | Self::L1 | Self::L2)
    }

    /// Whether more warps would lower it.
    pub fn is_latency(self) -> bool {
        matches!(self, Self::Chain | Self::Stalls)
    }

    fn place(self) -> usize {
        let others = Pipe::ALL.len();
        match self {
            Self::Pipe(pipe) => pipe as usize,
            Self::Issue => others,
            Self::Shared => others + 1,
            Self::L1 => others + 2,
            Self::L2 => others + 3,
            Self::Chain => others + 4,
            Self::Stalls => others + 5,
        }
    }
}

/// What is summed up besides cycles. All are for one warp, but for the FLOPs, which are for one thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumCount)]
pub enum Amount {
    /// The instructions that are issued.
    Instructions,
    /// Those of matrix products.
    MatrixFlops,
    /// The others.
    Flops,
    /// Those of the others that fused multiply-adds make.
    FusedFlops,
    /// The cycles of the matrix unit that products take.
    MatrixCycles,
    /// Those that their FLOPs would take at its peak.
    MatrixPeakCycles,
    /// The cycles that the other FLOPs would take at the GPU's peak.
    PeakCycles,
    /// The bytes that are read from global memory, without what lanes share or leave unused.
    Loaded,
    /// The same for writes.
    Stored,
    /// The bytes that accesses to global memory touch and do not use.
    Wasted,
    /// Those of them that no neighbouring access is likely to use either.
    Unused,
    /// The bytes that go to or come from shared memory.
    SharedBytes,
    /// The same for local memory.
    LocalBytes,
    /// The wavefronts that bank conflicts add.
    Conflicts,
    /// The cycles of L1 that uncoalesced accesses add.
    ScatteredL1,
    /// The same for the way to L2.
    ScatteredL2,
    /// The words that a thread loads from an address that other lanes have too.
    Broadcasts,
    /// The accesses to shared and global memory.
    Accesses,
    /// Those that most warps run in most iterations, whatever the data.
    SureAccesses,
    /// The accesses whose cost is not known, and counts as the least.
    Unjudged,
    /// The instructions whose work is not known, and counts as none.
    Unknown,
}

/// The sums of some instructions.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Load {
    cycles: [f64; Limit::COUNT],
    amounts: [f64; <Amount as strum::EnumCount>::COUNT],
}

impl Load {
    /// Adds another, so many times.
    pub(crate) fn add(&mut self, other: &Self, times: f64) {
        let pairs = self.cycles.iter_mut().zip(other.cycles);
        pairs.for_each(|(own, more)| *own += more * times);
        self.amounts.iter_mut().zip(other.amounts).for_each(|(own, more)| *own += more * times);
    }

    /// The limit with the most cycles, and those.
    pub fn bound(&self) -> (Limit, f64) {
        let all = Limit::all().rev().map(|it| (it, self[it]));
        all.max_by(|a, b| a.1.total_cmp(&b.1))
            .filter(|it| it.1 > 0.0)
            .unwrap_or((Limit::Issue, 0.0))
    }

    /// Those of global memory, both ways.
    pub fn global_bytes(&self) -> f64 {
        self[Amount::Loaded] + self[Amount::Stored]
    }

    /// Above 0 if it has a matrix product, or an instruction that may be one.
    pub(super) fn matrix_work(&self) -> f64 {
        self[Amount::MatrixFlops] + self[Amount::Unknown]
    }

    /// The multiply-adds in a cycle at the peak for its plain arithmetic. A warp has so many `lanes`.
    pub fn plain_macs(&self, lanes: u32) -> f64 {
        f64::from(lanes) * self[Amount::Flops] / 2.0 / self[Amount::PeakCycles]
    }

    /// Whether its plain arithmetic only adds up values that are used several times. A warp has so
    /// many `lanes`.
    pub(super) fn may_be_product(&self, lanes: u32) -> bool {
        let (flops, broadcasts) = (self[Amount::Flops], self[Amount::Broadcasts]);
        let words = (self[Amount::Loaded] + self[Amount::SharedBytes]) / f64::from(4 * lanes);
        let functions = self[Limit::Pipe(Pipe::Xu)] + self[Limit::Pipe(Pipe::Trans)];
        let only_sums = self[Amount::Stored] == 0.0 && functions < 0.1 * self[Amount::PeakCycles];
        let is_staged = self[Amount::SharedBytes] > self[Amount::Loaded];
        let reuses =
            broadcasts > 0.0 && (4.0 * broadcasts >= flops || is_staged || flops >= 8.0 * words);
        only_sums && reuses && flops >= 0.75 * words
    }
}

macro_rules! indexed {
    ($key:ty, $field:ident, |$it:ident| $place:expr) => {
        impl std::ops::Index<$key> for Load {
            type Output = f64;

            #[inline]
            fn index(&self, $it: $key) -> &f64 {
                &self.$field[$place]
            }
        }

        impl std::ops::IndexMut<$key> for Load {
            #[inline]
            fn index_mut(&mut self, $it: $key) -> &mut f64 {
                &mut self.$field[$place]
            }
        }
    };
}

indexed!(Limit, cycles, |it| it.place());
indexed!(Amount, amounts, |it| it as usize);

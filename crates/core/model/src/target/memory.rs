//! How each GPU serves the addresses of a warp.
//!
//! | Rules | Source |
//! |---|---|
//! | NVIDIA's banks and sectors | The CUDA programming guide, and the counters of real profiles |
//! | gfx950's reads of 8, 12 and 16 bytes, and writes of 8 | The measurements of HazyResearch/HipKittens |
//! | Reads of 4, 8 and 16 bytes on gfx942, gfx950, RDNA 3 and RDNA 4 | The measurements of nod-ai/amd-shark-ai |
//! | gfx950's misaligned reads | The measurements of ROCm/gfx950-gluon-tutorials |
//! | CDNA's reads and writes of 16 bytes before gfx950 | AMD's "Avoiding LDS Bank Conflicts on AMD GPUs" |
//! | AMD's other banks, and its cache lines | The ISA guides, and ROCm's table of GPUs |

use crate::semantics::Form::{self, Atomic, Copy, Load, Matrix, PairLoad, Store, Transposed};

/// The bytes of a bank's word.
pub const BANK_BYTES: u32 = 4;

/// The least that either vendor fetches from the device's memory.
pub const SECTOR_BYTES: u32 = 32;

/// What one GPU does with an access.
#[derive(Clone, Copy, Debug)]
pub struct MemoryRules {
    /// The pieces in which its first cache serves global memory: sectors, or AMD's cache lines.
    pub line_bytes: u32,
    /// The first that fits an access holds.
    banks: &'static [(&'static [Form], u32, BankRule)],
}

/// How shared memory serves one kind of access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BankRule {
    /// How many banks it uses.
    pub banks: u32,
    /// The masks of the lanes that are served together. Only those conflict with each other.
    pub groups: &'static [u64],
    /// Whether two groups become one if each lane `n` has the address of `n ^ 1`, or each that of `n ^ 2`.
    pub merges_twins: bool,
    /// Whether an address that is no multiple of the width makes the lanes go one by one.
    pub needs_alignment: bool,
    /// Whether no public source tells it, so that it follows the rule for a like access.
    pub is_assumed: bool,
}

impl MemoryRules {
    /// The rule for an access of so many bytes for each lane.
    pub fn bank_rule(&self, form: Form, bytes: u32) -> Option<&'static BankRule> {
        self.banks.iter().find(|it| it.0.contains(&form) && bytes <= it.1).map(|it| &it.2)
    }
}

/// Each row has its forms, their most bytes, and the rule.
#[rustfmt::skip]
pub(super) const VOLTA: MemoryRules = MemoryRules { line_bytes: SECTOR_BYTES, banks: &[
    (&[Load, Store],  4, rule(32, BY_32)),
    (&[Load],         8, rule(32, BY_16).merging_twins()),
    (&[Load],        16, rule(32, BY_8).merging_twins()),
    (&[Store],        8, rule(32, BY_16)),
    (&[Store, Matrix], 16, rule(32, BY_8)),
    (ANY,             4, rule(32, BY_32).assumed()),
    (ANY,             8, rule(32, BY_16).assumed()),
    (ANY,            16, rule(32, BY_8).assumed()),
]};

#[rustfmt::skip]
pub(super) const MAXWELL: MemoryRules = MemoryRules { line_bytes: SECTOR_BYTES, banks: &[
    (&[Load, Store],  4, rule(32, BY_32)),
    (ANY,             4, rule(32, BY_32).assumed()),
    (ANY,             8, rule(32, BY_16).assumed()),
    (ANY,            16, rule(32, BY_8).assumed()),
]};

#[rustfmt::skip]
pub(super) const GCN: MemoryRules = MemoryRules { line_bytes: 64, banks: &[
    (&[Load, Store, PairLoad], 4, rule(32, BY_32)),
    (&[Load],         8, rule(32, BY_16).assumed()),
    (&[Load],        16, rule(32, SPLIT_8).assumed()),
    (ANY,             4, rule(32, BY_32).assumed()),
    (ANY,             8, rule(32, BY_16).assumed()),
    (ANY,            16, rule(32, BY_8).assumed()),
]};

#[rustfmt::skip]
pub(super) const MI300: MemoryRules = MemoryRules { line_bytes: 128, banks: &[
    (&[Load, Store, PairLoad], 4, rule(32, BY_32)),
    (ANY,             4, rule(32, BY_32).assumed()),
    (&[Load],         8, rule(32, BY_16)),
    (ANY,             8, rule(32, BY_16).assumed()),
    (&[Load],        12, rule(32, SPLIT_8).assumed()),
    (&[Load],        16, rule(32, SPLIT_8)),
    (ANY,            12, rule(32, BY_8).assumed()),
    (&[Store],       16, rule(32, BY_8)),
    (ANY,            16, rule(32, BY_8).assumed()),
]};

/// Its other accesses of 4 bytes may use 32 banks or all lanes at once. Their rule finds only what
/// conflicts in both cases.
#[rustfmt::skip]
pub(super) const MI350: MemoryRules = MemoryRules { line_bytes: 128, banks: &[
    (&[Load],         4, rule(64, &[u64::MAX])),
    (ANY,             4, rule(64, BY_32).assumed()),
    (&[Load],         8, rule(64, BY_32)),
    (&[Transposed],   8, rule(64, BY_32).assumed()),
    (&[Store],        8, rule(32, BY_16)),
    (ANY,             8, rule(32, BY_16).assumed()),
    (&[Load],        12, rule(32, SPLIT_8)),
    (&[Load],        16, rule(64, SPLIT_16).needing_alignment()),
    (ANY,            16, rule(32, BY_8).assumed()),
]};

pub(super) const NAVI: MemoryRules = MemoryRules { line_bytes: 128, ..GCN };

#[rustfmt::skip]
pub(super) const NAVI3: MemoryRules = MemoryRules { line_bytes: 128, banks: &[
    (&[Load, Store, PairLoad], 4, rule(32, BY_32)),
    (&[Load],         8, rule(32, BY_16)),
    (&[Load],        12, rule(32, SPLIT_8).assumed()),
    (&[Load],        16, rule(32, SPLIT_8)),
    (ANY,             4, rule(32, BY_32).assumed()),
    (ANY,             8, rule(32, BY_16).assumed()),
    (ANY,            16, rule(32, BY_8).assumed()),
]};

#[rustfmt::skip]
pub(super) const NAVI4: MemoryRules = MemoryRules { line_bytes: 128, banks: &[
    (&[Load, Store, PairLoad], 4, rule(32, BY_32)),
    (&[Load],         8, rule(32, BY_16)),
    (&[Load],        12, rule(32, BY_8).assumed()),
    (&[Load],        16, rule(32, BY_8)),
    (ANY,             4, rule(32, BY_32).assumed()),
    (ANY,             8, rule(32, BY_16).assumed()),
    (ANY,            16, rule(32, BY_8).assumed()),
]};

#[rustfmt::skip]
pub(super) const MI400: MemoryRules = MemoryRules { line_bytes: 128, banks: &[
    (ANY,             8, rule(64, BY_32).assumed()),
    (ANY,            16, rule(64, BY_16).assumed()),
]};

const ANY: &[Form] = &[Load, Store, Atomic, Matrix, PairLoad, Transposed, Copy];

const BY_32: &[u64] = &consecutive::<2>();
const BY_16: &[u64] = &consecutive::<4>();
const BY_8: &[u64] = &consecutive::<8>();

/// The first has lanes 0 to 3 and 20 to 23.
const SPLIT_8: &[u64] =
    &in_both_halves::<4, 8>([0x00f0_000f, 0x000f_00f0, 0xf000_0f00, 0x0f00_f000]);

/// The first has lanes 0 to 3, 12 to 15 and 20 to 27.
const SPLIT_16: &[u64] = &in_both_halves::<2, 4>([0x0ff0_f00f, 0xf00f_0ff0]);

const fn consecutive<const GROUPS: usize>() -> [u64; GROUPS] {
    let (mut groups, mut at, size) = ([0; GROUPS], 0, 64 / GROUPS);
    while at < GROUPS {
        groups[at] = ((1 << size) - 1) << (at * size);
        at += 1;
    }
    groups
}

const fn in_both_halves<const HALF: usize, const ALL: usize>(low: [u64; HALF]) -> [u64; ALL] {
    let (mut groups, mut at) = ([0; ALL], 0);
    while at < ALL {
        groups[at] = low[at % HALF] << (at / HALF * 32);
        at += 1;
    }
    groups
}

const fn rule(banks: u32, groups: &'static [u64]) -> BankRule {
    BankRule { banks, groups, merges_twins: false, needs_alignment: false, is_assumed: false }
}

impl BankRule {
    const fn merging_twins(self) -> Self {
        Self { merges_twins: true, ..self }
    }

    const fn needing_alignment(self) -> Self {
        Self { needs_alignment: true, ..self }
    }

    const fn assumed(self) -> Self {
        Self { is_assumed: true, ..self }
    }
}

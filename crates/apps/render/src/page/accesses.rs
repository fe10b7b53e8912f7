//! A kernel's accesses as the page shows them: in words, and as lanes against banks or sectors.

use indexmap::{IndexMap, IndexSet};
use isascope_analysis::memory::{Access, Memory};
use isascope_model::Space;
use isascope_model::target::BANK_BYTES;
use isascope_results::memory::{lanes, means, words};
use isascope_results::places::{Places, mnemonic, short};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Serialize, JsonSchema)]
pub(super) struct Accesses {
    /// What all costs rest on, and what has none.
    notes: Vec<String>,
    kinds: Vec<AccessKind>,
    /// Each access: its row, its kind, and its picture if it has a cost.
    all: Vec<(u32, usize, Option<usize>)>,
    pictures: Vec<LanePicture>,
}

/// What the accesses of one line that are alike have in common.
#[derive(PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct AccessKind {
    opcode: String,
    line: Option<String>,
    cost: String,
    is_finding: bool,
    pattern: String,
    /// What its cost rests on.
    basis: Vec<String>,
}

/// The dearest request of an access.
#[derive(PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct LanePicture {
    /// `bank`, `sector` or `cache line`. Of the last two, only those that it touches are columns.
    unit: &'static str,
    columns: u32,
    column_bytes: u32,
    lane_bytes: u32,
    /// The lanes that are served together: each one's number, its first byte from the left edge, and
    /// whether it is at fault.
    groups: Vec<Vec<(u32, u32, bool)>>,
}

impl Accesses {
    pub(super) fn new(places: Places<'_>, memory: &Memory) -> Self {
        let (mut kinds, mut pictures) = (IndexSet::new(), IndexSet::new());
        let all = Vec::from_iter(memory.accesses().map(|access| {
            let picture = LanePicture::new(memory, access).map(|it| pictures.insert_full(it).0);
            let kind = kinds.insert_full(AccessKind::new(places, memory, access)).0;
            (access.index().0, kind, picture)
        }));
        let block = format!("costs are for one request of a warp, in {}", words::block(memory));
        let cut = memory.is_cut.then(|| "some paths were not followed".to_owned());
        let notes = [block].into_iter().chain(words::unjudged(memory)).chain(cut).collect();
        Self { notes, kinds: Vec::from_iter(kinds), all, pictures: Vec::from_iter(pictures) }
    }
}

impl AccessKind {
    fn new(places: Places<'_>, memory: &Memory, access: Access<'_>) -> Self {
        let cost = match means(access) {
            [Some(actual), Some(ideal)] => {
                let unit = words::unit(memory, access.space());
                let unit = if actual == 1.0 { unit.trim_end_matches('s') } else { unit };
                match actual > ideal {
                    true => format!("{actual} {unit} where {ideal} would do"),
                    false => format!("{actual} {unit}"),
                }
            }
            _ => "no cost".to_owned(),
        };
        Self {
            opcode: mnemonic(places.code, access.index()).to_owned(),
            line: places.own_line(access.index()).map(short),
            cost,
            is_finding: access.is_excessive(),
            pattern: words::pattern(memory, access),
            basis: words::basis(memory, &[access.number]),
        }
    }
}

impl LanePicture {
    fn new(memory: &Memory, access: Access<'_>) -> Option<Self> {
        let all = (0..).zip(lanes(access)?).filter_map(|(lane, it)| Some((lane, it?)));
        let (all, lane_bytes) = (Vec::from_iter(all), access.bytes()?);
        let Some(rule) = access.bank_rule() else {
            return Some(Self::of_global(memory, &all, lane_bytes, access.is_excessive()));
        };
        let (row_bytes, piece) =
            (rule.banks * BANK_BYTES, lane_bytes.next_power_of_two().max(BANK_BYTES));
        let group = |mask: &u64| {
            let own = all.iter().filter(|it| mask >> it.0 & 1 == 1);
            let by_bank =
                own.clone().map(|it| (it.1 % row_bytes / piece, it.1 / piece)).into_group_map();
            let conflicts = |at: u32| !by_bank[&(at % row_bytes / piece)].iter().all_equal();
            Vec::from_iter(own.map(|&(lane, at)| (lane, at % row_bytes, conflicts(at))))
        };
        let groups = rule.groups.iter().map(group).filter(|it| !it.is_empty()).collect();
        Some(Self {
            unit: "bank",
            columns: rule.banks,
            column_bytes: BANK_BYTES,
            lane_bytes,
            groups,
        })
    }

    fn of_global(memory: &Memory, all: &[(u32, u32)], lane_bytes: u32, is_excessive: bool) -> Self {
        let size = memory.rules.line_bytes;
        let touched =
            all.iter().flat_map(|it| it.1 / size..=it.1.saturating_add(lane_bytes - 1) / size);
        let columns: IndexMap<u32, u32> = touched.sorted().dedup().zip(0..).collect();
        let lane = |&(lane, at): &(u32, u32)| {
            (lane, columns[&(at / size)] * size + at % size, is_excessive)
        };
        Self {
            unit: words::unit(memory, Space::Global).trim_end_matches('s'),
            columns: columns.len() as u32,
            column_bytes: size,
            lane_bytes,
            groups: vec![all.iter().map(lane).collect()],
        }
    }
}

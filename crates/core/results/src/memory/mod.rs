//! What each access to shared and global memory costs.

pub mod change;
pub mod words;

use isascope_analysis::ControlFlow;
use isascope_analysis::memory::{self as analysis, Access};
use isascope_model::Space;
use schemars::JsonSchema;
use serde::Serialize;

use crate::places::{Place, Places, split_guard};
use crate::table::Table;

/// The accesses of one kernel.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct Memory {
    /// The threads of a block in x, y and z.
    pub block: Vec<u32>,
    /// Where that shape comes from: `flag`, `profile`, `framework`, `required` or `assumed`.
    pub block_from: &'static str,
    /// The size of a sector, or on AMD of a cache line.
    pub line_bytes: u32,
    /// How many accesses may run and have no known cost.
    pub unjudged: usize,
    /// Whether some paths were not followed.
    pub cut: bool,
    /// The accesses to shared and global memory.
    pub accesses: Vec<MemoryAccess>,
}

/// One access of one instruction. A copy from global to shared memory has two.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct MemoryAccess {
    #[serde(flatten)]
    pub place: Place,
    /// How many loops it is in.
    pub loop_depth: u32,
    /// `shared` or `global`, or `generic` if its address does not tell.
    pub space: &'static str,
    /// The bytes that each lane accesses.
    pub bytes: Option<u32>,
    /// What `cost` counts: `wavefronts`, `sectors` or `cache lines`.
    pub unit: &'static str,
    /// The mean cost of one request of a warp. If it is null, `reason` says why.
    pub cost: Option<f64>,
    /// The cost with no conflict, or with the lanes side by side.
    pub ideal: Option<f64>,
    /// In shared memory, the ways of its worst conflict, or 1 if it has none.
    pub ways: Option<u32>,
    /// `uncoalesced` or `bank-conflicts`, if the access is such a finding.
    pub finding: Option<&'static str>,
    /// How its lanes lie, or why it has no cost, in words.
    pub pattern: String,
    /// Why it has no cost: `data`, `arguments`, `long_loop`, `unknown_value`, `unknown_access`,
    /// `not_run` or `not_reached`.
    pub reason: Option<&'static str>,
    /// The assumptions that its cost rests on.
    pub assumes: Vec<String>,
    /// Each lane's address in its costliest request, counted from a multiple of 256 bytes. A lane
    /// that is off has null.
    pub lanes: Option<Vec<Option<u32>>>,
}

/// The layouts of an array in shared memory in which none of its accesses conflicts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Layouts {
    /// A padding that removes the conflicts.
    pub padding: Option<Padding>,
    /// A swizzle that removes them.
    pub swizzle: Option<Swizzle>,
    /// Whether they split its wide accesses into accesses of 4 bytes.
    pub narrows: bool,
}

/// Free bytes after each row of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Padding {
    /// The size of a row.
    pub row_bytes: u32,
    /// The bytes to leave free after it.
    pub bytes: u32,
}

/// The piece at `column` of a row moves to `column ^ (row % rows)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Swizzle {
    /// The size of a row.
    pub row_bytes: u32,
    /// The size of each piece that moves.
    pub piece_bytes: u32,
    /// After how many rows the pattern repeats.
    pub rows: u32,
}

impl From<&analysis::Array> for Layouts {
    fn from(array: &analysis::Array) -> Self {
        Self {
            padding: array
                .padding
                .map(|analysis::Padding { row_bytes, bytes }| Padding { row_bytes, bytes }),
            swizzle: array.swizzle.map(|analysis::Swizzle { row_bytes, piece_bytes, rows }| {
                Swizzle { row_bytes, piece_bytes, rows }
            }),
            narrows: array.narrows,
        }
    }
}

impl Memory {
    pub fn new(places: Places<'_>, flow: &ControlFlow, found: &analysis::Memory) -> Self {
        let access = |it: Access<'_>| {
            let (cost, [actual, ideal]) = (it.cost(), means(it));
            MemoryAccess {
                place: places.place(it.index()),
                loop_depth: flow.depth_at(it.index()),
                space: it.space().name(),
                bytes: it.bytes(),
                unit: words::unit(found, it.space()),
                cost: actual,
                ideal,
                ways: it.excess().filter(|_| it.space() == Space::Shared),
                finding: finding(it),
                pattern: words::pattern(found, it),
                reason: cost.err().map(|it| it.into()),
                assumes: words::assumptions(found, it),
                lanes: lanes(it),
            }
        };
        Self {
            block: found.block.sizes().into(),
            block_from: found.block_from.name(),
            line_bytes: found.rules.line_bytes,
            unjudged: found.unjudged(),
            cut: found.is_cut,
            accesses: found.accesses().map(access).collect(),
        }
    }

    /// A row for each access.
    pub fn table(&self, id: &str) -> Table {
        Table::of(&self.accesses)
            .column("kernel", |_| id)
            .column("offset", |it| it.place.offset)
            .column("instruction", |it| split_guard(&it.place.text).1)
            .column("source_file", |it| Some(&it.place.source.last()?.file))
            .column("source_line", |it| Some(it.place.source.last()?.line))
            .column("loop_depth", |it| it.loop_depth)
            .column("space", |it| it.space)
            .column("bytes", |it| it.bytes)
            .column("unit", |it| it.unit)
            .column("cost", |it| Some(it.cost?.to_string()))
            .column("ideal", |it| Some(it.ideal?.to_string()))
            .column("ways", |it| it.ways)
            .column("finding", |it| it.finding)
            .column("pattern", |it| &it.pattern)
            .column("reason", |it| it.reason)
            .column("assumes", |it| it.assumes.join("; "))
            .finish()
    }
}

/// Its cost and its ideal for one request, to two decimals.
pub fn means(access: Access<'_>) -> [Option<f64>; 2] {
    let Ok((cost, requests)) = access.cost() else { return [None; 2] };
    [cost.actual, cost.ideal]
        .map(|sum| Some((100.0 * f64::from(sum) / f64::from(requests)).round() / 100.0))
}

pub fn finding(access: Access<'_>) -> Option<&'static str> {
    access
        .is_excessive()
        .then(|| if access.space() == Space::Shared { "bank-conflicts" } else { "uncoalesced" })
}

/// As [`MemoryAccess::lanes`].
pub fn lanes(access: Access<'_>) -> Option<Vec<Option<u32>>> {
    let lanes = access.worst()?;
    let first = *lanes.iter().flatten().next()?;
    let lowest = lanes.iter().flatten().min_by_key(|it| it.wrapping_sub(first) as i32)? & !255;
    Some(lanes.into_iter().map(|it| Some(it?.wrapping_sub(lowest))).collect())
}

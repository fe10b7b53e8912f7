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
    /// `flag`, `profile`, `framework`, `required` or `assumed`.
    pub block_from: &'static str,
    /// The size of a sector, or on AMD of a cache line.
    pub line_bytes: u32,
    /// The accesses that may run and have no cost.
    pub unjudged: usize,
    /// Whether some paths were not followed.
    pub cut: bool,
    pub accesses: Vec<MemoryAccess>,
}

/// One access of one instruction. A copy from global to shared memory has two.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct MemoryAccess {
    #[serde(flatten)]
    pub place: Place,
    pub loop_depth: u32,
    /// `shared` or `global`, or `generic` if its address does not tell.
    pub space: &'static str,
    /// For each lane.
    pub bytes: Option<u32>,
    /// `wavefronts`, `sectors` or `cache lines`.
    pub unit: &'static str,
    /// The mean for one request of a warp.
    pub cost: Option<f64>,
    /// The same with no conflict, or with the lanes side by side.
    pub ideal: Option<f64>,
    /// In shared memory, those of its worst conflict, or 1.
    pub ways: Option<u32>,
    /// `uncoalesced` or `bank-conflicts`, if it is one.
    pub finding: Option<&'static str>,
    /// How its lanes lie, or why it has no cost.
    pub pattern: String,
    /// The latter as `data`, `arguments`, `long_loop`, `unknown_value`, `unknown_access`, `not_run`
    /// or `not_reached`.
    pub reason: Option<&'static str>,
    pub assumes: Vec<String>,
    /// The address of each lane in its dearest request, from a multiple of 256 bytes at or below the lowest.
    pub lanes: Option<Vec<Option<u32>>>,
}

/// The layouts of an array in shared memory in which none of its accesses conflicts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Layouts {
    pub padding: Option<Padding>,
    pub swizzle: Option<Swizzle>,
    /// Whether they make its wide accesses 4 bytes each.
    pub narrows: bool,
}

/// `bytes` are left free after each row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Padding {
    pub row_bytes: u32,
    pub bytes: u32,
}

/// The piece at `column` of a row moves to `column ^ (row % rows)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Swizzle {
    pub row_bytes: u32,
    pub piece_bytes: u32,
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

//! What tells one variant of a kernel from another, for someone who tunes it.

use isascope_analysis::cycles::Pace;
use isascope_analysis::memory::Memory;
use isascope_model::{Class, Space};
use schemars::JsonSchema;
use serde::Serialize;

use super::Bounds;
use super::change::HotLoopFigures;

/// What the hot loop of a Triton variant does, and what that costs.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Tuning {
    /// The matrix instruction with the largest shape.
    pub matrix_instruction: Option<String>,
    /// How it reads global memory: the first of `tma`, `async` and `plain` that it uses.
    pub copies: Option<&'static str>,
    /// The bytes for each lane of the loads that move most of its data.
    pub load_bytes: Option<u32>,
    /// The ways of its worst bank conflict, or 1 if it has none.
    pub conflict_ways: Option<u32>,
    /// The amount of work that `figures` are for: `mflop`, `kib_written`, `kib_read` or `warp`.
    pub per: Option<&'static str>,
    /// What that work costs.
    pub figures: Option<HotLoopFigures>,
    /// For a matrix product, the greatest part of the peak FLOPs that it can reach.
    pub peak_share: Option<f64>,
}

/// What [`Tuning::rank`] compares, one part after another.
pub type Rank = (bool, Option<&'static str>, u32, bool, u64, u64);

impl Tuning {
    pub fn new(bounds: Bounds<'_>, memory: Option<&Memory>) -> Self {
        let (context, cycles, hot) = (bounds.context, bounds.cycles, bounds.cycles.hot_region());
        let flow = context.control_flow();
        // In a specialised kernel, other warps load for the hot loop.
        let is_hot = |index| {
            !cycles.roles.is_empty()
                || hot.id.is_none_or(|id| flow.is_in_loop(flow.blocks.block_at(index), id))
        };
        let accesses =
            memory.into_iter().flat_map(Memory::accesses).filter(|it| is_hot(it.index()));
        let class = |index| context.code.effects.at(index).operation.class;
        let loads = accesses.clone().filter(|it| {
            it.space() == Space::Global && matches!(class(it.index()), Class::Load | Class::Copy)
        });
        let widths = Vec::from_iter(loads.clone().filter_map(|it| it.bytes()));
        let copies = [
            ("tma", context.work().is_some_and(|it| it.bulk_copies.iter().any(|&at| is_hot(at)))),
            ("async", loads.clone().any(|it| class(it.index()) == Class::Copy)),
            ("plain", !widths.is_empty()),
        ];
        let conflicts = accesses.filter(|it| it.space() == Space::Shared && it.is_excessive());
        let pace = context.pace(cycles);
        let per = pace.as_ref().and_then(|it| Pace::common(&[it]));
        Self {
            matrix_instruction: bounds.matrix_instruction(hot),
            copies: copies.iter().find(|it| it.1).map(|it| it.0),
            load_bytes: (1..=32)
                .filter(|it| widths.contains(it))
                .max_by_key(|own| widths.iter().filter(|it| *it == own).sum::<u32>()),
            conflict_ways: memory
                .map(|_| conflicts.filter_map(|it| it.excess()).max().unwrap_or(1)),
            per: per.map(|it| it.name()),
            figures: pace.zip(per).and_then(|(pace, per)| pace.figures(per)).map(Into::into),
            peak_share: hot.peak_share().filter(|_| hot.is_product).map(super::rounded),
        }
    }

    /// Its matrix instruction, for a table.
    pub fn matrix(&self) -> Option<&str> {
        Some(self.matrix_instruction.as_deref()?.trim_start_matches("v_"))
    }

    /// Whether it waits for its own loads before its first matrix product.
    pub fn is_awaited(&self) -> bool {
        self.figures.is_some_and(|it| !it.pipelined)
    }

    /// Such as `async 16 B`, or `plain 2 B, awaited`.
    pub fn loads(&self) -> Option<String> {
        let copies = self.copies?;
        let width = self.load_bytes.filter(|_| copies != "tma").map(|it| format!(" {it} B"));
        let awaited = if self.is_awaited() { ", awaited" } else { "" };
        Some(format!("{copies}{}{awaited}", width.unwrap_or_default()))
    }

    /// The lower is the likelier to be fast. Among equal bounds, that which hides its loads and
    /// moves the least comes first.
    pub fn rank(&self) -> Option<Rank> {
        let it = self.figures?;
        Some((
            self.per != Some("mflop"),
            self.per,
            (it.likely().1 as f32).to_bits(),
            !it.pipelined,
            it.traffic_bytes.to_bits(),
            it.instructions.to_bits(),
        ))
    }
}

//! Spills, by kind, by loop and by line.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use isascope_model::{SourceLine, Spill, SpillKind};

use super::demand::{self, Demand};
use super::severity::Severity;
use crate::{Context, TooLarge};

/// Some spilling instructions. Bytes are for each thread.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SpillCount {
    /// Those that put a value away.
    pub stores: usize,
    /// Those that bring one back.
    pub loads: usize,
    /// What the stores move.
    pub store_bytes: u64,
    /// What the loads move.
    pub load_bytes: u64,
}

impl SpillCount {
    fn add(&mut self, spill: &Spill) {
        let (count, bytes) = match spill.is_reload {
            true => (&mut self.loads, &mut self.load_bytes),
            false => (&mut self.stores, &mut self.store_bytes),
        };
        *count += 1;
        *bytes += u64::from(spill.bytes);
    }

    /// Stores and loads together.
    pub fn instructions(self) -> usize {
        self.stores + self.loads
    }
}

/// The spills of one line at one depth of loops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SpillLine<'map> {
    /// `None` for those without a line.
    pub line: Option<SourceLine<'map>>,
    /// The loops that they are in.
    pub loop_depth: u32,
    /// How many there are.
    pub count: SpillCount,
}

/// All the spills of a kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spills<'map> {
    /// For each kind that occurs: those in loops, and those outside.
    pub kinds: Vec<(SpillKind, SpillCount, SpillCount)>,
    /// The deepest in loops first, and then the most.
    pub lines: Vec<SpillLine<'map>>,
    /// Whether they were told by their shape.
    pub are_inferred: bool,
    /// What needs the registers.
    pub demand: Option<Demand<'map>>,
    /// Whether they are all in functions that it calls.
    pub are_of_callees: bool,
}

/// A kernel that says that it spills has the finding even if no instruction shows it.
pub(super) fn find<'map>(
    context: &'map Context<'_>,
) -> Result<Option<(Severity, Spills<'map>)>, TooLarge> {
    let Context { kernel, code, source, .. } = context;
    let (flow, idioms) = (context.control_flow(), context.idioms());
    if idioms.spills.is_empty() && kernel.resources.spills != Some(true) {
        return Ok(None);
    }
    let mut kinds: BTreeMap<SpillKind, [SpillCount; 2]> = BTreeMap::new();
    let mut lines = BTreeMap::<_, SpillCount>::new();
    for spill in &idioms.spills {
        let (index, loop_depth) = (spill.index, flow.depth_at(spill.index));
        kinds.entry(spill.kind).or_default()[usize::from(loop_depth == 0)].add(spill);
        lines.entry((source.own_line_at(code.offset(index)), loop_depth)).or_default().add(spill);
    }
    let line = |((line, loop_depth), count)| SpillLine { line, loop_depth, count };
    let mut lines = Vec::from_iter(lines.into_iter().map(line));
    lines.sort_by_key(|line| Reverse((line.loop_depth, line.count.instructions())));
    let severity = |(kind, [in_loops, _]): (&SpillKind, &[SpillCount; 2])| match (
        *kind == SpillKind::Memory,
        in_loops.instructions() > 0,
    ) {
        (true, true) => Severity::High,
        (false, false) => Severity::Low,
        _ => Severity::Medium,
    };
    let are_of_callees = idioms.spills.is_empty() && kernel.recorded().spills != Some(true);
    let unlocated = if are_of_callees { Severity::Medium } else { Severity::Low };
    let severity = kinds.iter().map(severity).max().unwrap_or(unlocated);
    let spills = Spills {
        kinds: kinds.into_iter().map(|(kind, [inside, outside])| (kind, inside, outside)).collect(),
        lines,
        are_inferred: idioms.spills_are_inferred,
        demand: if are_of_callees { None } else { demand::find(context)? },
        are_of_callees,
    };
    Ok(Some((severity, spills)))
}

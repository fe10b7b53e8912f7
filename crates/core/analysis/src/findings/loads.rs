//! Loads from the device's memory that are awaited at once, or that are narrower than they could be.

use std::collections::{BTreeMap, BTreeSet};

use isascope_model::{Access, Idioms, InstId, LoopId, Overwrite, PlainLoad, Unfinished};

use crate::memory::{Memory, Pattern};
use crate::register_map::RegisterMap;
use crate::{Context, ControlFlow, Waits};

/// Within this many instructions, a wait is right behind its load.
const NEAR: u32 = 8;

/// The widest load that every GPU has.
pub(super) const WIDEST_BYTES: u32 = 16;

/// A wait with nothing to hide it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EarlyWait {
    /// The load.
    pub load: InstId,
    /// How many instructions back that is.
    pub distance: u32,
}

/// Loads of one width from consecutive addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NarrowLoads {
    /// How many.
    pub count: u32,
    /// The width of each.
    pub bytes: u32,
}

/// The waits in loops for a load that has just been issued, while no other is under way.
pub(super) fn early_waits(
    idioms: &Idioms,
    flow: &ControlFlow,
    waits: &Waits,
) -> Vec<(InstId, EarlyWait)> {
    let is_load = |index| idioms.plain_loads.binary_search_by_key(&index, |it| it.index).is_ok();
    let mut flights = Vec::new();
    for wait in &waits.waits {
        let loads = wait
            .awaited
            .iter()
            .filter(|it| it.unfinished == Unfinished::Results && is_load(it.index));
        flights.extend(
            loads.map(|load| (wait.index, EarlyWait { load: load.index, distance: load.distance })),
        );
    }
    flights.retain(|(wait, early)| {
        flow.loop_at(*wait).is_some() && flow.loop_at(*wait) == flow.loop_at(early.load)
    });
    // A loop that waits for the last iteration's load is pipelined already.
    let pipelined = BTreeSet::from_iter(
        flights.iter().filter(|(wait, it)| it.load >= *wait).map(|it| flow.loop_at(it.0)),
    );
    // The few iterations that an unrolled loop leaves over go to a far smaller loop beside it.
    let mut largest = BTreeMap::new();
    for each in &flow.loops {
        let size = largest.entry(each.parent).or_insert(0);
        *size = each.instructions.max(*size);
    }
    let is_main =
        |inner: LoopId| 2 * flow.loops[inner].instructions > largest[&flow.loops[inner].parent];

    flights.retain(|(wait, _)| !pipelined.contains(&flow.loop_at(*wait)));
    flights.sort_by_key(|(wait, early)| (early.load, *wait));
    let mut last_wait = InstId(0);
    let alone = flights.iter().enumerate().filter(|&(at, &(wait, early))| {
        let is_first = last_wait <= early.load;
        last_wait = last_wait.max(wait);
        is_first && flights.get(at + 1).is_none_or(|(_, next)| next.load >= wait)
    });
    let is_early = |(wait, early): &(InstId, EarlyWait)| {
        early.distance <= NEAR && flow.loop_at(*wait).is_some_and(is_main)
    };
    alone.map(|(_, flight)| *flight).filter(is_early).collect()
}

/// The runs of loads in one block that together fill a load four times as wide, or the widest.
pub(super) fn narrow(context: &Context<'_>, memory: Option<&Memory>) -> Vec<(InstId, NarrowLoads)> {
    let (code, idioms, flow) = (&context.code, context.idioms(), context.control_flow());
    let (mut found, mut last_writes) = (Vec::new(), RegisterMap::default());
    let block_of = |load: &PlainLoad| flow.blocks.block_at(load.index);
    for loads in
        idioms.plain_loads.chunk_by(|a, b| block_of(a) == block_of(b)).filter(|it| it.len() > 1)
    {
        let (mut groups, mut next) = (BTreeMap::<_, Vec<_>>::new(), loads[0].index.as_usize());
        for load in loads.iter().filter(|load| load.bytes < WIDEST_BYTES) {
            let index = load.index.as_usize();
            for earlier in std::mem::replace(&mut next, index)..index {
                code.effects.at(earlier).writes().for_each(|it| last_writes.set(it, earlier));
            }
            let effect = code.effects.at(index);
            // A load of half a register also reads that register.
            let keeps = code.flow.overwrites[index] == Overwrite::Partial;
            let is_address =
                |read: &Access| !(keeps && effect.writes().any(|it| it.first == read.first));
            let base = effect.reads().filter(is_address).flat_map(Access::registers);
            let base = Vec::from_iter(base.map(|register| (register, last_writes.get(register))));
            groups.entry((base, load.bytes)).or_default().push((load.displacement, load.index));
        }
        for ((_, bytes), mut group) in groups {
            group.sort_unstable();
            group.dedup_by_key(|(displacement, _)| *displacement);
            for run in group.chunk_by(|a, b| a.0.checked_add(bytes.into()) == Some(b.0)) {
                let count = run.len() as u32;
                if count * bytes >= WIDEST_BYTES.min(4 * bytes) {
                    found.push((run[0].1, NarrowLoads { count, bytes }));
                }
            }
        }
    }
    // A few values that all lanes read once, such as a kernel's settings, cost nothing.
    let is_scalar = |index| {
        let own = memory.into_iter().flat_map(|it| it.accesses_at(index));
        own.map(|it| it.pattern())
            .any(|it| matches!(it, Some(Pattern::Broadcast | Pattern::Single)))
    };
    found.retain(|&(index, _)| flow.depth_at(index) > 0 || !is_scalar(index));
    found.sort_by_key(|(index, _)| *index);
    found
}

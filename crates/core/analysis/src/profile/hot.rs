//! Where the samples are: loops, source lines, and accesses that move more than they need.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use isascope_model::profile::{Count, Counts};
use isascope_model::{InstId, LoopId, SourceLine};

use super::measured::Measured;
use crate::Context;

/// A loop that ran, with its inner loops.
#[derive(Clone, Debug, PartialEq)]
pub struct HotLoop {
    /// Which.
    pub id: LoopId,
    /// The first instruction of its header, and its last instruction.
    pub ends: [InstId; 2],
    /// Those of all its instructions.
    pub counts: Counts,
    /// The samples that are in none of its inner loops.
    pub own_samples: u64,
    /// How often a warp went through its header each time that it entered.
    pub trips: Option<f64>,
    /// True if the counts do not tell how often the loop was skipped, so that there can be more.
    pub is_least: bool,
}

/// The instructions of one source line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HotLine<'map> {
    /// `None` for those that have none.
    pub line: Option<SourceLine<'map>>,
    /// Theirs.
    pub counts: Counts,
    /// The samples that are charged to them.
    pub caused: u64,
}

/// The accesses of one kind at one place, which take more wavefronts or sectors than they need.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excess {
    /// In order.
    pub sites: Vec<InstId>,
    /// Wavefronts of shared memory, or else sectors of global memory.
    pub is_shared: bool,
    /// How often they were executed.
    pub requests: u64,
    /// What they took.
    pub actual: u64,
    /// What would do.
    pub ideal: u64,
}

impl Context<'_> {
    /// The hottest first, by the samples or else by the instructions executed.
    pub fn hot_loops(&self, measured: &Measured) -> Vec<HotLoop> {
        let flow = self.control_flow();
        let mut all = Vec::from_iter(LoopId::up_to(flow.loops.len()).map(|id| {
            let (header, start) =
                (flow.loops[id].header, flow.blocks.instructions(flow.loops[id].header).start);
            let entries = measured
                .frequencies
                .entries(flow, id)
                .filter(|_| measured.profile.has(Count::Executed));
            let (trips, is_least) = (
                entries.map(|it| measured.frequencies.of_block(header) / it.0),
                entries.is_some_and(|it| !it.1),
            );
            HotLoop {
                id,
                ends: [start.into(); 2],
                counts: Counts::default(),
                own_samples: 0,
                trips,
                is_least,
            }
        }));
        for block in flow.blocks.iter() {
            let Some(inner) = flow.loop_of(block) else { continue };
            let (own, range) = (&mut all[inner], flow.blocks.instructions(block));
            measured.counts[range.clone()].iter().for_each(|it| own.counts.add(it));
            (own.own_samples, own.ends[1]) =
                (own.counts.samples(), own.ends[1].max((range.end - 1).into()));
        }
        let mut by_depth = Vec::from_iter(LoopId::up_to(all.len()));
        by_depth.sort_by_key(|&it| Reverse(flow.loops[it].depth));
        for (inner, outer) in
            by_depth.into_iter().filter_map(|it| Some((it, flow.loops[it].parent?)))
        {
            let (counts, last) = (all[inner].counts.clone(), all[inner].ends[1]);
            all[outer].counts.add(&counts);
            all[outer].ends[1] = all[outer].ends[1].max(last);
        }
        all.retain(|it| it.counts.greatest() > 0);
        all.sort_by_key(|it| Reverse((it.own_samples, it.counts[Count::Executed])));
        all
    }

    /// Those that ran, the costliest first. Empty if the code has no lines.
    pub fn hot_lines(&self, measured: &Measured) -> Vec<HotLine<'_>> {
        let mut lines = BTreeMap::new();
        for (index, counts) in
            measured.counts.iter().enumerate().filter(|_| !self.source.is_empty())
        {
            let line = self.source.own_line_at(self.code.offset(index));
            let sum = lines.entry(line).or_insert_with(|| HotLine {
                line,
                counts: Counts::default(),
                caused: 0,
            });
            sum.counts.add(counts);
            sum.caused += measured.caused[index];
        }
        let mut lines =
            Vec::from_iter(lines.into_values().filter(|it| it.counts.greatest() + it.caused > 0));
        lines.sort_by_key(|it| {
            Reverse((it.caused, it.counts.samples(), it.counts[Count::Executed]))
        });
        lines
    }

    /// The greatest first.
    pub fn excess(&self, measured: &Measured) -> Vec<Excess> {
        let mut groups = BTreeMap::new();
        for (index, counts) in InstId::all().zip(&measured.counts) {
            for (is_shared, actual, ideal) in [
                (true, Count::Wavefronts, Count::IdealWavefronts),
                (false, Count::Sectors, Count::IdealSectors),
            ] {
                if measured.profile.has(ideal) && counts[actual] > counts[ideal] {
                    let key = (
                        is_shared,
                        self.place_of(index),
                        self.code.effects.at(index).operation.class,
                    );
                    let sum = groups.entry(key).or_insert(Excess {
                        sites: Vec::new(),
                        is_shared,
                        requests: 0,
                        actual: 0,
                        ideal: 0,
                    });
                    sum.sites.push(index);
                    sum.requests += counts[Count::Executed];
                    (sum.actual, sum.ideal) =
                        (sum.actual + counts[actual], sum.ideal + counts[ideal]);
                }
            }
        }
        let mut all = Vec::from_iter(groups.into_values());
        all.sort_by_key(|it| Reverse(it.actual - it.ideal));
        all
    }
}

//! Accesses to global memory that are not coalesced, and conflicts in the banks of shared memory.

use std::cmp::Reverse;

use isascope_model::Space;
use isascope_model::profile::Count;

use super::finding::{Detail, Finding, Site};
use super::severity::Severity;
use crate::Context;
use crate::cycles::Cycles;
use crate::memory::{Access, Cost, Memory};
use crate::profile::Measured;

/// From this many times the ideal on, a finding is one step more severe.
const GRAVE_EXCESS: u32 = 4;

impl Context<'_> {
    /// One finding for global memory, and one for each array. A profile's counters overrule the code.
    pub(super) fn access_findings(
        &self,
        memory: &Memory,
        counted: Option<&Measured>,
        (is_dead, cycles): (&[bool], Option<&Cycles>),
    ) -> Vec<Finding<'static>> {
        let flow = self.control_flow();
        let holds = |access: &Access<'_>| {
            access.is_excessive()
                && !is_dead[flow.blocks.block_at(access.index())]
                && counted.is_none_or(|measured| {
                    let counters = match access.space() {
                        Space::Shared => [Count::Wavefronts, Count::IdealWavefronts],
                        _ => [Count::Sectors, Count::IdealSectors],
                    };
                    let [actual, ideal] = counters.map(|it| measured.counts[access.index()][it]);
                    measured.may_have_run(flow.blocks.block_at(access.index()))
                        && (ideal == 0 || Cost::exceeds(actual, ideal))
                })
        };
        let deepest = memory.accesses().map(|it| flow.depth_at(it.index())).max().unwrap_or(0);
        let finding =
            |mut all: Vec<Access<'_>>, detail: &mut dyn FnMut(Vec<usize>) -> Detail<'static>| {
                let site = |it: &Access<'_>| Site {
                    index: it.index(),
                    loop_depth: flow.depth_at(it.index()),
                };
                let runs =
                    |it: &Access<'_>| cycles.map(|own| own.frequency(self, it.index()).to_bits());
                all.sort_by_cached_key(|it| Reverse((runs(it), site(it).loop_depth, it.excess())));
                let steps = |it: &Access<'_>| {
                    usize::from(site(it).loop_depth == deepest)
                        + usize::from(it.excess() >= Some(GRAVE_EXCESS))
                };
                let severity = Severity::ALL[all.iter().map(steps).max()?];
                let detail = detail(all.iter().map(|it| it.number).collect());
                Some(Finding::new(severity, detail, all.iter().map(site).collect()))
            };
        let global =
            memory.accesses().filter(|it| it.space() == Space::Global).filter(holds).collect();
        let uncoalesced = finding(global, &mut |accesses| Detail::Uncoalesced {
            accesses,
            swap_mends: self.swap_mends(memory),
        });
        let conflicts = memory.arrays().into_iter().filter_map(|array| {
            let own = array.accesses.iter().map(|&it| memory.access(it)).filter(holds).collect();
            finding(own, &mut |accesses| Detail::BankConflicts { accesses, array: array.clone() })
        });
        uncoalesced.into_iter().chain(conflicts).collect()
    }
}

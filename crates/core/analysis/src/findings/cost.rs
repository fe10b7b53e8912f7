//! What findings cost by a profile.

use isascope_model::{Class, InstId, SourceLine};

use super::finding::{Detail, Finding};
use super::severity::Severity;
use crate::Context;
use crate::profile::Measured;

/// From these percentages of the samples on, a finding has each severity.
const SEVERITIES: [(u64, Severity); 2] = [(20, Severity::High), (5, Severity::Medium)];

impl Context<'_> {
    /// Gives findings their costs, and severities that follow those.
    pub(super) fn charge(&self, findings: &mut [Finding<'_>], measured: &Measured) {
        let total = measured.samples();
        for finding in findings.iter_mut().filter(|_| total > 0) {
            finding.cost = self.instructions_of(finding).map(|it| measured.cost(it));
            if let Some(cost) = finding.cost {
                let reached = SEVERITIES
                    .iter()
                    .find(|it| u128::from(cost) * 100 >= u128::from(it.0) * u128::from(total));
                finding.severity = reached.map_or(Severity::Low, |it| it.1);
            }
        }
    }

    /// Those whose stalls a finding's remedy would act on. `None` if it has no cost in time.
    fn instructions_of(&self, finding: &Finding<'_>) -> Option<Vec<InstId>> {
        let (flow, sites) = (self.control_flow(), finding.sites.iter().map(|it| it.index));
        let all = || InstId::up_to(self.code.len());
        let is_load = |it: &InstId| self.code.effects.at(*it).operation.class == Class::Load;
        let block_of =
            |it: InstId| flow.blocks.instructions(flow.blocks.block_at(it)).map(InstId::new);
        Some(match &finding.detail {
            Detail::CannotLaunch | Detail::MissingWait(_) | Detail::OccupancyStep => return None,
            Detail::Spills(_) if finding.sites.is_empty() => return None,
            Detail::Spills(_)
            | Detail::DoublePrecision
            | Detail::Calls(_)
            | Detail::SerializedProducts { .. }
            | Detail::NotPipelined
            | Detail::LostAlignment { .. }
            | Detail::NoMatrixUnit(_)
            | Detail::Uncoalesced { .. }
            | Detail::BankConflicts { .. } => sites.collect(),
            Detail::LocalArray { .. } => self.idioms().local_accesses.clone(),
            Detail::EarlyWait(waits) => waits.iter().map(|it| it.load).collect(),
            // A site is the first load of its run.
            Detail::NarrowLoads(_) => {
                let alike = |site: InstId| {
                    let operation = self.code.effects.at(site).operation;
                    block_of(site)
                        .filter(move |&it| self.code.effects.at(it).operation == operation)
                };
                sites.flat_map(alike).collect()
            }
            Detail::LoadHeavyLoop => {
                let inner = flow.loop_at(finding.sites.first()?.index)?;
                let is_inside = |it: &InstId| flow.is_in_loop(flow.blocks.block_at(*it), inner);
                all().filter(is_load).filter(is_inside).collect()
            }
            // A site is one of a sequence: the arithmetic of its line, or else of its block.
            Detail::SlowPath { .. } => {
                let line = |it: InstId| -> Option<SourceLine<'_>> {
                    self.source.lines_at(self.code.offset(it)).next()
                };
                let lines = std::collections::BTreeSet::from_iter(sites.clone().filter_map(line));
                let of_lines = all().filter(|&it| line(it).is_some_and(|it| lines.contains(&it)));
                let of_blocks = sites.clone().filter(|&it| line(it).is_none()).flat_map(block_of);
                let computes = |it: &InstId| {
                    self.code.effects.at(*it).operation.space.is_none()
                        && self.code.effects.at(*it).operation.hold.is_none()
                };
                of_lines.chain(of_blocks).filter(computes).chain(sites).collect()
            }
        })
    }
}

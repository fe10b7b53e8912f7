//! Which findings follow from others, and the order of them all.

use std::cmp::Reverse;

use super::finding::{Detail, Finding};
use super::loads::WIDEST_BYTES;
use crate::memory::Memory;

/// Puts what is wrong first, then the weightiest, and each cause just before what follows from it.
/// A cause is as severe as the worst of those.
pub(super) fn rank(findings: &mut [Finding<'_>], memory: Option<&Memory>) {
    let mut keys = Vec::from_iter(findings.iter().map(key));
    let causes = Vec::from_iter(
        findings.iter().map(|effect| findings.iter().position(|it| causes(it, effect, memory))),
    );
    // A cause of a cause is a cause.
    let causes = Vec::from_iter(causes.iter().map(|&own| own.map(|it| causes[it].unwrap_or(it))));
    for (effect, cause) in causes.iter().enumerate().filter_map(|(at, it)| Some((at, (*it)?))) {
        findings[effect].caused_by = Some(findings[cause].detail.name());
        findings[cause].severity = findings[cause].severity.max(findings[effect].severity);
        keys[cause] = keys[cause].max(keys[effect]);
    }
    let mut order = Vec::from_iter(0..findings.len());
    order.sort_by_key(|&at| {
        let first = causes[at].unwrap_or(at);
        (Reverse(keys[first]), first, first != at, Reverse(keys[at]))
    });
    let mut places = order.clone();
    order.iter().enumerate().for_each(|(place, &at)| places[at] = place);
    let mut places = places.into_iter();
    findings.sort_by_cached_key(|_| places.next());
}

fn key(it: &Finding<'_>) -> impl Ord + Copy + use<> {
    // Leaving out the matrix unit in full precision can be a choice, so what else there is comes first.
    let is_choice = matches!(it.detail, Detail::NoMatrixUnit(_));
    (it.is_fault(), it.severity, !is_choice, it.cost, it.weight, it.loop_depth())
}

fn causes(cause: &Finding<'_>, effect: &Finding<'_>, memory: Option<&Memory>) -> bool {
    match (&cause.detail, &effect.detail) {
        // Each narrow load needs an address and a register of its own, and cannot be an asynchronous copy.
        (Detail::LostAlignment { .. }, _) => matches!(
            effect.detail,
            Detail::Spills(_)
                | Detail::NotPipelined
                | Detail::NarrowLoads(_)
                | Detail::LoadHeavyLoop
                | Detail::BankConflicts { .. }
                | Detail::Uncoalesced { .. }
                | Detail::EarlyWait(_)
        ),
        (Detail::Calls(_), Detail::SerializedProducts { call }) => {
            cause.sites.iter().any(|it| Some(it.index) == *call)
        }
        (Detail::NotPipelined, Detail::EarlyWait(waits)) => {
            waits.iter().all(|wait| cause.sites.iter().any(|it| it.index == wait.load))
        }
        // Lanes that each read a few neighbours are coalesced once they read them as one vector.
        (Detail::NarrowLoads(_), Detail::Uncoalesced { accesses, .. }) => {
            memory.is_some_and(|memory| {
                let worst = memory.access(accesses[0]);
                let is_near = worst
                    .excess()
                    .zip(worst.bytes())
                    .is_some_and(|(times, bytes)| times * bytes <= WIDEST_BYTES);
                is_near
                    && worst.form() == isascope_model::semantics::Form::Load
                    && cause.loop_depth() == effect.loop_depth()
            })
        }
        _ => false,
    }
}

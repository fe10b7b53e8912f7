//! What a kernel could have without showing it, so that its absence proves nothing.

use isascope_analysis::findings::{Explanation, Severity};
use isascope_analysis::occupancy::GivenLaunch;
use isascope_model::{Code, Instruction, Kernel, Kind, Space, Transfer};

use crate::{Figure, Gap, Metric};

/// Whether a text lacks instructions, as after `grep`: its offsets skip, or it has no way out.
pub(crate) fn is_excerpt(kind: Kind, Code { listing, flow, .. }: &Code) -> bool {
    let size = |instruction: &Instruction| match instruction.encoding.bytes().len() {
        // Before sm_70 that leaves room for a control word.
        _ if kind == Kind::Sass => 16,
        0 => u32::MAX,
        len => len as u32,
    };
    let code = listing.code();
    let is_way_out = |it: &Transfer| !it.is_conditional && !it.is_call();
    matches!(kind, Kind::Sass | Kind::Assembly)
        && (flow.has_gaps
            || code
                .windows(2)
                .any(|pair| pair[1].offset.saturating_sub(pair[0].offset) > size(&pair[0]))
            || (kind == Kind::Sass && code.first().is_some_and(|first| first.offset > 8))
            || !flow.transfers.iter().any(is_way_out))
}

/// The findings that could be there unseen: each kind, or `None` for any, with the highest severity
/// that it can have and the reason.
pub(crate) fn unseen_findings(
    kernel: &Kernel,
    explanation: &Explanation<'_>,
    launch: &GivenLaunch,
) -> impl Iterator<Item = (Option<&'static str>, Severity, &'static str)> {
    let uncertainty = explanation.uncertainty;
    let uncompiled = (kernel.kind == Kind::Ptx).then_some("it is PTX, which is yet to be compiled");
    let unknown = (uncertainty.unknown_instructions + uncertainty.unknown_targets > 0)
        .then_some("some of its instructions or jumps are not known");
    let unmarked =
        uncompiled.or(explanation.may_hide_spills.then_some("the file does not mark its spills"));
    let spills = unmarked.or(kernel.gaps.has_unread_callee.then_some(Gap::UnreadCallee.describe()));
    let waits = uncompiled
        .or(explanation.waits_are_cut.then_some("some operations under way were not followed"))
        .or((explanation.undecided_reads > 0)
            .then_some("it reads LDS while loads into it are under way"));
    let launch = match Figure::new(kernel, launch, Metric::Occupancy) {
        Figure::AtBest(_, gap) => Some(gap.describe()),
        Figure::Unknown if kernel.is_entry != Some(false) => {
            uncompiled.or(Some("its occupancy is not known"))
        }
        _ => None,
    };
    let unfollowed = uncompiled.or(match explanation.accesses() {
        Some(memory) => memory.is_cut.then_some("some of its paths were not followed"),
        None => Some("its addresses could not be followed"),
    });
    [
        (None, Severity::Error, unknown),
        (Some("spills"), Severity::High, spills),
        (Some("local-array"), Severity::Medium, unmarked),
        (Some("missing-wait"), Severity::Error, waits),
        (Some("cannot-launch"), Severity::Error, launch),
        (Some("occupancy-step"), Severity::Medium, launch),
        (Some("early-wait"), Severity::Medium, uncompiled),
        (Some("uncoalesced"), Severity::High, unfollowed),
        (Some("bank-conflicts"), Severity::High, unfollowed),
    ]
    .into_iter()
    .filter_map(|(kind, worst, why)| Some((kind, worst, why?)))
}

/// Why a finding that is forbidden by its name could be there unseen.
pub(crate) fn unseen_by_name(kind: &str, explanation: &Explanation<'_>) -> Option<String> {
    match (kind, &explanation.cycles) {
        (
            "serialized-wgmma" | "not-pipelined" | "lost-alignment" | "no-matrix-unit",
            Some(Err(cause)),
        ) => Some(cause.to_string()),
        _ => unjudged_accesses(kind, explanation),
    }
}

fn unjudged_accesses(kind: &str, explanation: &Explanation<'_>) -> Option<String> {
    let memory = explanation.accesses()?;
    let spaces: &[Space] = match kind {
        "uncoalesced" => &[Space::Global, Space::Generic],
        "bank-conflicts" => &[Space::Shared, Space::Generic],
        _ => return None,
    };
    let own = memory.accesses().filter(|it| spaces.contains(&it.space()));
    match own.clone().filter(|it| it.is_unjudged()).count() {
        _ if memory.reads_y && memory.block_from.is_assumed() && own.clone().next().is_some() => {
            Some("the shape of its block is not recorded: give it with --threads X,Y, or `threads` in the rule".to_owned())
        }
        0 => None,
        count => Some(format!("{count} of its accesses could not be judged; `isascope memory` says why")),
    }
}

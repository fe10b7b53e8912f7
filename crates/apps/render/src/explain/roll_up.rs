//! The findings of a library in a few lines: in all, and for each template.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use isascope_analysis::findings::Severity;
use isascope_results::explain::{Report, words};
use isascope_results::name::{elide, family, or_unnamed};
use isascope_results::words::{counted, grouped};
use itertools::Itertools;

use super::text::tone;
use crate::paint::{Screen, Tone};

const MAX_TEMPLATES: usize = 20;

/// What the roll-up keeps of one kernel.
pub(super) struct Digest {
    template: String,
    /// What bounds it.
    bound: Option<&'static str>,
    /// Each kind once.
    findings: Vec<(&'static str, Severity)>,
    is_open: bool,
}

impl Digest {
    pub(super) fn new(report: Report<'_>) -> Self {
        let bound = report.explanation.bounds().map(|it| match it.dram_cycles(it.hot_region()) {
            Some(_) => "device memory",
            None => it.hot_region().load.bound().0.name(),
        });
        let findings = report.explanation.findings.iter().map(|it| (it.detail.name(), it.severity));
        Self {
            template: family(report.subject.demangled),
            bound,
            findings: findings.unique_by(|it| it.0).collect(),
            is_open: !words::not_checked(report.explanation).is_empty(),
        }
    }
}

/// Some kernels.
#[derive(Default)]
struct Tally {
    kernels: usize,
    with_findings: usize,
    bounds: BTreeMap<&'static str, usize>,
    /// For each kind, its worst severity and the kernels that have it.
    findings: BTreeMap<&'static str, (Severity, usize)>,
}

impl Tally {
    fn add(&mut self, digest: &Digest) {
        self.kernels += 1;
        self.with_findings += usize::from(!digest.findings.is_empty());
        digest.bound.into_iter().for_each(|it| *self.bounds.entry(it).or_default() += 1);
        for &(kind, severity) in &digest.findings {
            let own = self.findings.entry(kind).or_insert((severity, 0));
            *own = (own.0.max(severity), own.1 + 1);
        }
    }

    fn worst(&self) -> Option<Severity> {
        self.findings.values().map(|it| it.0).max()
    }

    /// Such as `172 spills, 36 uncoalesced`, the worst first.
    fn write_findings(&self, screen: &mut Screen<'_>) {
        let all = self.findings.iter().sorted_by_key(|it| Reverse(*it.1));
        let text = all.map(|(kind, own)| format!("{} {kind}", grouped(own.1 as u64))).join(", ");
        self.worst().into_iter().for_each(|it| screen.wrapped(Tone::Plain, "  ", tone(it), &text));
    }
}

#[derive(Default)]
pub(super) struct RollUp {
    all: Tally,
    templates: BTreeMap<String, Tally>,
    /// The kernels of which something was not checked.
    open: usize,
}

impl RollUp {
    pub(super) fn add(&mut self, digest: Digest) {
        self.all.add(&digest);
        self.open += usize::from(digest.is_open);
        self.templates.entry(digest.template.clone()).or_default().add(&digest);
    }

    pub(super) fn write(&self, screen: &mut Screen<'_>) {
        let (kernels, templates) =
            (counted(self.all.kernels, "kernel"), counted(self.templates.len(), "template"));
        screen.line(
            Tone::Strong,
            &format!(
                "{kernels} of {templates}: {} with findings",
                grouped(self.all.with_findings as u64)
            ),
        );
        self.all.write_findings(screen);
        let shown = self.templates.iter().filter(|it| it.1.with_findings > 0);
        let shown =
            Vec::from_iter(shown.sorted_by_key(|it| Reverse((it.1.worst(), it.1.with_findings))));
        screen.blank();
        for (name, tally) in shown.iter().take(MAX_TEMPLATES) {
            let usual = tally.bounds.iter().max_by_key(|it| it.1);
            let bound = usual.map(|(bound, &count)| match count == tally.kernels {
                true => format!(", bound by {bound}"),
                false => format!(", {} bound by {bound}", grouped(count as u64)),
            });
            let facts =
                format!("  {}{}", counted(tally.kernels, "kernel"), bound.unwrap_or_default());
            let name = elide(or_unnamed(name), screen.room(facts.len(), 24));
            screen.parts(&[(Tone::Strong, &name), (Tone::Faint, &facts)]);
            tally.write_findings(screen);
        }
        if let hidden @ 1.. = shown.len().saturating_sub(MAX_TEMPLATES) {
            screen.line(
                Tone::Faint,
                &format!("… and {} with findings.", counted(hidden, "more template")),
            );
        }
        screen.blank();
        if self.open > 0 {
            let text =
                format!("some accesses, waits or spills of {}", counted(self.open, "kernel"));
            screen.parts(&[(Tone::Label, "Not checked: "), (Tone::Plain, &text)]);
        }
        screen.line(
            Tone::Faint,
            "Each number counts kernels. Use -k NAME or --long for single ones.",
        );
    }
}

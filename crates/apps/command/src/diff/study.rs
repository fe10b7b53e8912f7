//! Pairs the kernels of two builds, and compares each pair on the thread pool.

use std::sync::Arc;

use anyhow::Result;
use isascope_analysis::diff::{Build, Fingerprint, Status, compare, opcode_changes};
use isascope_analysis::occupancy::GivenLaunch;
use isascope_check::matching::{self, Basis, Match};
use isascope_check::{Measures, Outcome};
use isascope_render::diff::{self as view, Hunks, Look};

use super::Format;
use super::builds::{Builds, Picks};
use crate::shared::Shared;
use crate::survey::{Detail, Preparer, Study};
use crate::tally::Event;
use isascope_library::Error;
use isascope_library::catalog::{self, Entry};
use isascope_library::demangle::demangle;
use isascope_library::workers::Workers;

pub(super) struct Compared {
    pub(super) outcome: Outcome,
    /// Its item of JSON or CSV, or its instructions for people if they were asked for.
    pub(super) rendered: Vec<u8>,
}

impl Compared {
    pub(super) fn has_hunks(&self) -> bool {
        self.outcome.code_status >= Some(Status::Rescheduled)
    }
}

pub(super) struct Studier {
    builds: Builds,
    preparer: Preparer,
    given: GivenLaunch,
    format: Format,
    look: Look,
}

impl Studier {
    pub(super) fn new(
        shared: &Shared,
        builds: Builds,
        given: GivenLaunch,
        format: Format,
        look: Look,
    ) -> Self {
        Self { builds, preparer: Preparer::new(shared), given, format, look }
    }

    fn entries(&self, pair: Match) -> [Option<&Entry>; 2] {
        [0, 1].map(|side| pair.kernels[side].map(|at| &self.builds.catalogs[side][at]))
    }

    pub(super) fn matches(
        self: &Arc<Self>,
        picks: &Picks,
        workers: &Workers,
    ) -> Result<Vec<Match>> {
        let builds = &self.builds;
        if let Picks { old: Some(old), new: Some(new) } = picks {
            let kernels = [Some(builds.pick(0, old)?), Some(builds.pick(1, new)?)];
            return Ok(vec![Match { kernels, basis: Some(Basis::Request), is_ambiguous: false }]);
        }
        let [old, new] = [0, 1].map(|side| {
            Vec::from_iter(
                builds.catalogs[side].iter().map(|it| (&it.kernel, builds.file_of(side, it))),
            )
        });
        Ok(matching::pair([&old, &new], |side, kernels| {
            let (own, entries) = (Arc::clone(self), &builds.catalogs[side]);
            let work = move |at: usize| own.fingerprint(side, at).ok();
            catalog::map(workers, kernels.iter().map(|&at| (entries[at].weight(), at)), work)
                .collect()
        }))
    }

    /// Whatever goes wrong here is told when the kernel is compared.
    fn fingerprint(&self, side: usize, at: usize) -> Result<Fingerprint, Error> {
        self.preparer.study_entry(
            &self.builds.catalogs[side][at],
            Detail::Annotated,
            &mut Vec::new(),
            |study| {
                let (kernel, code) = (study.subject.kernel, &study.code);
                Ok(Fingerprint::new(Build { kernel, code, symbol_refs: &study.symbol_refs(true)? }))
            },
        )
    }

    /// A pair that cannot be read has only events.
    pub(super) fn compare_all(
        self: &Arc<Self>,
        workers: &Workers,
        matches: Vec<Match>,
        wants_rows: bool,
    ) -> impl Iterator<Item = (Option<Compared>, Vec<Event>)> {
        let weight = |pair| self.entries(pair).into_iter().flatten().map(Entry::weight).sum();
        let own = Arc::clone(self);
        let work = move |pair| {
            let mut events = Vec::new();
            let compared = own.compare(pair, wants_rows, &mut events);
            (compared.map_err(|error| events.push(Event::Failed(error))).ok(), events)
        };
        catalog::map(workers, matches.into_iter().map(move |pair| (weight(pair), pair)), work)
    }

    fn compare(
        &self,
        pair: Match,
        wants_rows: bool,
        events: &mut Vec<Event>,
    ) -> Result<Compared, Error> {
        let entries = self.entries(pair);
        let measures = entries
            .map(|it| it.map(|it| Measures::new(&it.kernel, &self.given)).unwrap_or_default());
        let mut outcome = Outcome::new(pair, measures);
        let [Some(old), Some(new)] = entries else { return Ok(self.render(outcome, None)) };
        let modules = [old.module()?, new.module()?];
        if modules[0].opacity().is_some() {
            outcome.status = if *modules[0].image == *modules[1].image {
                Status::Identical
            } else {
                Status::Changed
            };
            return Ok(self.render(outcome, None));
        }
        let (detail, mut more_events) =
            (if wants_rows { Detail::Named } else { Detail::Annotated }, Vec::new());
        let compared = self.preparer.study_entry(old, detail, events, |old| {
            self.preparer.study_entry(new, detail, &mut more_events, |new| {
                // Text has no constants to hold a binary's against.
                let reads_data = old.subject.kernel.kind == new.subject.kernel.kind;
                let symbol_refs = [old.symbol_refs(reads_data)?, new.symbol_refs(reads_data)?];
                let studies = [&old, &new];
                let builds = [0, 1].map(|side| Build {
                    kernel: studies[side].subject.kernel,
                    code: &studies[side].code,
                    symbol_refs: &symbol_refs[side],
                });
                let comparison =
                    compare(builds, wants_rows).map_err(|cause| new.too_large(cause))?;
                let settings = [old.module.settings(old.index)?, new.module.settings(new.index)?];
                outcome.complete(builds.map(|build| build.kernel), settings, &comparison);
                if comparison.status >= Status::Rescheduled {
                    outcome.opcodes = opcode_changes([&old.code, &new.code]);
                }
                let hunks = Hunks {
                    places: studies.map(Study::places),
                    symbol_refs: symbol_refs.each_ref(),
                    rows: &comparison.rows,
                };
                Ok(self.render(outcome, wants_rows.then_some(hunks)))
            })
        });
        events.append(&mut more_events);
        compared
    }

    fn render(&self, outcome: Outcome, hunks: Option<Hunks<'_>>) -> Compared {
        let mut compared = Compared { outcome, rendered: Vec::new() };
        let hunks = hunks
            .filter(|_| matches!(self.format, Format::Json | Format::Html) || compared.has_hunks());
        let (out, row) = (&mut compared.rendered, || self.row(&compared.outcome));
        match (self.format, hunks) {
            (Format::Json, _) => view::write_json(out, self.look, &row(), hunks),
            (Format::Html, Some(hunks)) => *out = view::page_kernel(self.look, &row(), hunks),
            (Format::Csv, _) => view::write_csv(out, &row()),
            (Format::Markdown, Some(hunks)) => {
                view::write_markdown_hunks(out, self.look, &row(), hunks)
            }
            (_, Some(hunks)) => view::write_hunks(out, self.look, &row(), hunks),
            (_, None) => {}
        }
        compared
    }

    pub(super) fn row<'a>(&'a self, outcome: &'a Outcome) -> view::Row<'a> {
        let named = |entry: &'a Entry| isascope_render::Named {
            kernel: &entry.kernel,
            id: &entry.id,
            demangled: demangle(&entry.kernel.name),
            origin: &entry.origin,
        };
        view::Row { kernels: self.entries(outcome.pair).map(|entry| entry.map(named)), outcome }
    }
}

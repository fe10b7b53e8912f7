//! Works out the documents of one kernel.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::LazyLock;

use isascope_analysis::findings::{Evidence, explain};
use isascope_analysis::occupancy::GivenLaunch;
use isascope_analysis::{ControlFlow, Liveness, Uncertainty};
use isascope_model::SourceLine;
use isascope_render::explain::Report;
use isascope_render::flow::{FlowGraph, Region};
use isascope_render::page::{self, Analysed, FindingsRow, KernelRow, Ptx};
use isascope_render::{Named, Places, Source};
use regex::Regex;

use crate::diagnostics::Diagnostics;
use crate::shared::{Shared, walk};
use crate::survey::{Detail, Preparer, Study};
use crate::tally::Event;
use isascope_library::catalog::{self, Entry};
use isascope_library::demangle::demangle;
use isascope_library::error::Cause;
use isascope_library::{Arch, Error, Kind, Origin, Reader};

/// A name and JSON.
pub(super) type Document = (String, Vec<u8>);

pub(super) struct Analyst {
    preparer: Preparer,
    given: GivenLaunch,
}

/// Whether `other` is the PTX that a kernel can have been compiled from.
pub(super) fn is_ptx_of(entry: &Entry, other: &Entry) -> bool {
    let (own, ptx) = (&entry.kernel, &other.kernel);
    (own.kind, ptx.kind) == (Kind::Cubin, Kind::Ptx)
        && own.arch.map(Arch::base) == ptx.arch.map(Arch::base)
        && (&own.name, &own.launch) == (&ptx.name, &ptx.launch)
}

fn graph<'a>(
    study: &'a Study<'_>,
    flow: &'a ControlFlow,
    liveness: Option<&'a Liveness>,
) -> FlowGraph<'a> {
    FlowGraph {
        subject: study.subject,
        places: study.places(),
        flow,
        liveness,
        uncertainty: Uncertainty::default(),
    }
}

impl Analyst {
    pub(super) fn new(shared: &Shared, given: GivenLaunch, is_saved: bool) -> Self {
        let mut preparer = Preparer::new(shared);
        preparer.source_text = shared.source_text_for(is_saved);
        Self { preparer, given }
    }

    pub(super) fn row(&self, entry: &Entry) -> KernelRow {
        let Entry { kernel, id, origin, bytes, .. } = entry;
        KernelRow::new(
            &Named { kernel, id, demangled: demangle(&kernel.name), origin },
            *bytes,
            &self.given,
        )
    }

    /// Code that is opaque has no findings, and that is no error.
    pub(super) fn findings(&self, entry: &Entry, events: &mut Vec<Event>) -> FindingsRow {
        let result = self.preparer.study_entry(entry, Detail::Named, events, |study| {
            if !study.code.knows_registers() {
                return Ok(FindingsRow {
                    counts: None,
                    first: Some("Its registers are not known".to_owned()),
                });
            }
            let explanation = &study.explain(&self.given)?;
            Ok(FindingsRow::new(Report {
                subject: study.subject,
                places: study.places(),
                explanation,
                demangle,
            }))
        });
        result.unwrap_or_else(|error| {
            let first = Some(describe_cause(&error));
            events.extend(
                (!matches!(error.cause(), Cause::NotMachineCode(_)))
                    .then_some(Event::Failed(error)),
            );
            FindingsRow { counts: None, first }
        })
    }

    /// The kernel's own, and those of up to so many regions of its graph, the fullest first.
    pub(super) fn documents(
        &self,
        entry: &Entry,
        ptx: Option<&Entry>,
        max_regions: usize,
    ) -> Result<Vec<Document>, Error> {
        let key = page::key(&entry.id);
        self.preparer.study_entry(entry, Detail::Named, &mut Vec::new(), |study| {
            let (code, flow, liveness) =
                (&study.code, &ControlFlow::new(&study.code.flow), study.known_liveness()?);
            let (kernel, idioms, source) =
                (study.subject.kernel, &study.idioms(), study.source.map);
            let results = liveness.as_ref().map(|liveness| {
                let waits = study.waits(liveness);
                let evidence =
                    Evidence { kernel, code, flow, liveness, waits: &waits, idioms, source };
                explain(evidence, &self.given).map(|explanation| (liveness, waits, explanation))
            });
            let results = results.transpose().map_err(|cause| study.too_large(cause))?;
            let read_line =
                |line: SourceLine<'_>| self.preparer.source_text.indented_line(&entry.origin, line);
            let text = |line: SourceLine<'_>| Some(read_line(line)?.trim_start().to_owned());
            let document = page::kernel(Analysed {
                subject: study.subject,
                places: Places { code, source: Source { map: source, text: &text } },
                flow,
                idioms,
                results: results.as_ref().map(|(liveness, waits, found)| (*liveness, waits, found)),
                given: &self.given,
                ptx: self.ptx(&study, entry, ptx),
                read_line: &read_line,
                is_withheld: &|file| self.preparer.source_text.is_withheld(&entry.origin, file),
                glossary: study.module.glossary(),
                demangle,
            });
            let mut documents = vec![(format!("kernel/{key}"), document)];
            let (mut regions, mut waiting) =
                (vec![Region::ALL], BinaryHeap::from([(0, Reverse(0))]));
            while let Some((_, Reverse(next))) =
                waiting.pop().filter(|_| documents.len() <= max_regions)
            {
                let (document, inner) = regions[next].draw(graph(&study, flow, liveness.as_ref()));
                documents.push((format!("flow/{key}/{}", regions[next].name()), document));
                for (peak, region) in inner {
                    waiting.push((peak, Reverse(regions.len())));
                    regions.push(region);
                }
            }
            Ok(documents)
        })
    }

    /// One region of its graph.
    pub(super) fn region(&self, entry: &Entry, region: &Region) -> Result<Vec<u8>, Error> {
        self.preparer.study_entry(entry, Detail::Named, &mut Vec::new(), |study| {
            Ok(region
                .draw(graph(
                    &study,
                    &ControlFlow::new(&study.code.flow),
                    study.known_liveness()?.as_ref(),
                ))
                .0)
        })
    }

    /// The text that a cubin keeps, or else `other`, or that of a file beside it as Triton leaves one.
    fn ptx(&self, study: &Study<'_>, entry: &Entry, other: Option<&Entry>) -> Option<Ptx> {
        let kept = study.module.ptx_lines(study.index);
        let read = |ptx: &Entry| {
            self.preparer
                .study_entry(ptx, Detail::Bare, &mut Vec::new(), |it| Ok(Ptx::beside(&it.code)))
                .ok()
        };
        let beside = || {
            let file = entry.origin.file();
            let path =
                file.extension().filter(|it| *it == "cubin").map(|_| file.with_extension("ptx"));
            let reader = Reader::default();
            let all = catalog::entries(
                &reader,
                path.filter(|it| it.is_file()).map(|it| walk(&it)).into_iter(),
            );
            read(&all.flatten().find(|other| is_ptx_of(entry, other))?)
        };
        kept.and_then(|(map, text)| Ptx::kept(&study.code, &map, &text))
            .or_else(|| read(other?))
            .or_else(beside)
    }
}

/// What the page shows in place of a document that cannot be made.
pub(super) fn failure(message: impl ToString) -> Vec<u8> {
    page::to_json(&serde_json::json!({"failure": message.to_string()}))
}

/// An error as the page tells it. The page is passed on, so it names no folder.
pub(super) fn describe_error(origin: Option<&Origin>, message: &str) -> String {
    origin.map(|origin| format!("{}: ", origin.file_name())).unwrap_or_default()
        + &without_folders(origin, message)
}

pub(super) fn describe_cause(error: &Error) -> String {
    without_folders(Some(error.origin()), &error.cause().to_string())
}

fn without_folders(origin: Option<&Origin>, message: &str) -> String {
    static FOLDERS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"[^[:space:]"'`(]*[/\\]"#).expect("the pattern is valid"));
    // Its own folder can have spaces in its name.
    let own = origin.and_then(|it| it.file().parent()?.to_str()).filter(|it| it.contains(' '));
    let message = own.map_or(message.to_owned(), |own| message.replace(own, "."));
    FOLDERS.replace_all(&message, "").into_owned()
}

pub(crate) fn describe_errors(diagnostics: &Diagnostics) -> Vec<String> {
    let errors = diagnostics.errors.iter();
    errors.map(|(origin, message)| describe_error(origin.as_ref(), message)).collect()
}

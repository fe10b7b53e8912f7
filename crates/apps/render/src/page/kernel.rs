//! All that the page shows of one kernel, but for its graph.

use isascope_analysis::findings::Explanation;
use isascope_analysis::occupancy::GivenLaunch;
use isascope_analysis::{ControlFlow, Liveness, Mix, Uncertainty, Waits};
use isascope_model::{Idioms, Operation, Pressure, SourceLine};
use serde::Serialize;

use super::code::Columns;
use super::registers::{DefUse, File, Ranges};
use super::sources::{Ptx, Sources};
use super::to_json;
use crate::explain::{FindingCard, Report, cards, loop_sentences};
use crate::{Named, Places, Subject, describe_uncertainty, heading, occupancy, printable};

/// A kernel with all that has been worked out about it.
pub struct Analysed<'kernel> {
    /// Its names.
    pub subject: Subject<'kernel>,
    /// Its code and lines.
    pub places: Places<'kernel>,
    /// Its blocks and loops.
    pub flow: &'kernel ControlFlow,
    /// Its idioms.
    pub idioms: &'kernel Idioms,
    /// `None` if no instruction's registers are known.
    pub results: Option<(&'kernel Liveness, &'kernel Waits, &'kernel Explanation<'kernel>)>,
    /// How it is launched.
    pub given: &'kernel GivenLaunch,
    /// What it was compiled from, if that is at hand.
    pub ptx: Option<Ptx>,
    /// Gives a source line with its indentation.
    pub read_line: &'kernel dyn Fn(SourceLine<'_>) -> Option<String>,
    /// Whether a source file is there, and may not be quoted.
    pub is_withheld: &'kernel dyn Fn(&str) -> bool,
    /// Says what an opcode does.
    pub glossary: fn(&Operation) -> Option<String>,
    /// Turns a callee's symbol into its name.
    pub demangle: fn(&str) -> String,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Document<'a> {
    #[serde(flatten)]
    columns: Columns<'a>,
    files: Vec<File>,
    /// `None` for a `.live` file, which has no more than the above.
    about: Option<About>,
    def_use: DefUse,
    sources: Sources<'a>,
    ptx: Option<Ptx>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct About {
    name: String,
    signature: String,
    target: String,
    instruction_set: &'static str,
    file: String,
    facts: Vec<String>,
    occupancy: Option<String>,
    uncertainty: Option<String>,
    /// `None` if they cannot be told.
    findings: Option<Vec<FindingCard>>,
    inner_loop: Option<(usize, Vec<String>)>,
    classes: Vec<(String, u64)>,
    opcodes: Vec<(String, u64)>,
}

/// The document of a kernel.
pub fn kernel(it: Analysed<'_>) -> Vec<u8> {
    let (Subject { kernel, id, demangled, origin }, code) = (it.subject, it.places.code);
    let mut columns = Columns::of_code(code, it.flow, it.glossary);
    columns.annotate(code, it.idioms, it.results.map_or(&Waits::default(), |results| results.1));
    let report = it.results.map(|(.., explanation)| Report {
        subject: it.subject,
        places: it.places,
        explanation,
        demangle: it.demangle,
    });
    let (named, mix) = (
        Named { kernel, id, demangled: demangled.to_owned(), origin },
        Mix::new(&code.effects, &[]),
    );
    let [classes, opcodes] = [&mix.classes, &mix.opcodes].map(|counts| {
        counts.ranked().into_iter().map(|(name, count)| (name.clone(), count)).collect()
    });
    let about = About {
        name: printable(&named.title()).into_owned(),
        signature: printable(demangled).into_owned(),
        target: named.target(),
        instruction_set: kernel.kind.instruction_set(),
        file: origin.file_name(),
        facts: heading::resources(kernel).collect(),
        occupancy: report
            .and_then(|it| Some(occupancy::sentence(kernel, it.explanation.occupancy.as_ref()?))),
        uncertainty: describe_uncertainty(report.map_or_else(
            || Uncertainty::new(&code.effects, &code.flow),
            |it| it.explanation.uncertainty,
        )),
        findings: report.map(|report| cards(report).collect()),
        inner_loop: report.and_then(loop_sentences),
        classes,
        opcodes,
    };
    let liveness = it.results.map(|results| results.0);
    to_json(&Document {
        columns,
        files: liveness
            .map(|liveness| File::all(kernel, it.given, code, liveness))
            .unwrap_or_default(),
        about: Some(about),
        def_use: liveness.map(|liveness| DefUse::new(code, liveness)).unwrap_or_default(),
        sources: Sources::new(code, it.places.source.map, it.read_line, it.is_withheld),
        ptx: it.ptx,
    })
}

/// That of a `.live` file, with ranges for each of its register files.
pub fn recorded(pressure: &Pressure, ranges: impl IntoIterator<Item = Ranges>) -> Vec<u8> {
    let files = pressure
        .files
        .iter()
        .zip(ranges)
        .map(|(file, ranges)| File::recorded(file, ranges))
        .collect();
    to_json(&Document { columns: Columns::of_rows(pressure), files, ..Document::default() })
}

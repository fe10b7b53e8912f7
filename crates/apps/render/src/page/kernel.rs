//! All that the page shows of one kernel, but for its graph.

use isascope_analysis::findings::Severity;
use isascope_analysis::occupancy::GivenLaunch;
use isascope_analysis::{Mix, Waits};
use isascope_library::Error;
use isascope_library::analysis::Analysis;
use isascope_library::source_text::SourceText;
use isascope_model::{Pressure, SourceLine};
use isascope_results::column::Column;
use isascope_results::explain::words;
use isascope_results::mix::Grouping;
use isascope_results::occupancy;
use isascope_results::subject::Subject;
use isascope_results::uncertainty::describe_uncertainty;
use isascope_results::words::printable;
use schemars::JsonSchema;
use serde::Serialize;

use super::accesses::Accesses;
use super::bounds::LoopBounds;
use super::code::Rows;
use super::def_use::DefUse;
use super::findings::{Card, cards};
use super::profile::Measurements;
use super::registers::{Ranges, Registers};
use super::sources::{Ptx, Sources};
use crate::{heading, json};

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Kernel<'a> {
    #[serde(flatten)]
    rows: Rows<'a>,
    /// The values to show beside each row.
    columns: Vec<Column>,
    files: Vec<Registers>,
    /// `None` for a `.live` file, which has no more than the above.
    about: Option<About>,
    def_use: DefUse,
    sources: Sources<'a>,
    ptx: Option<Ptx>,
    profile: Option<Measurements>,
    accesses: Option<Accesses>,
    bounds: Option<LoopBounds>,
}

#[derive(Serialize, JsonSchema)]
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
    findings: Option<Vec<Card>>,
    minor_findings: Vec<Card>,
    not_checked: Vec<String>,
    /// For code that has no bounds.
    inner_loop: Option<(usize, Vec<String>)>,
    classes: Vec<(String, u64)>,
    opcodes: Vec<(String, u64)>,
}

/// The document of a kernel. `ptx` is what it was compiled from, if that is at hand.
pub fn of_code(
    analysis: &Analysis<'_>,
    given: &GivenLaunch,
    source_text: &SourceText,
    ptx: Option<Ptx>,
) -> Result<Vec<u8>, Error> {
    let (context, subject, graph) = (&analysis.context, analysis.subject, analysis.flow_graph()?);
    let (Subject { kernel, origin, .. }, code, liveness) = (subject, &context.code, graph.liveness);
    let (waits, explanation) = (
        liveness.map(|_| analysis.traced_waits()),
        liveness.map(|_| analysis.findings(given, Severity::MATTERS)),
    );
    let explanation = explanation.transpose()?;
    let report = explanation.as_ref().map(|it| analysis.report(it));
    let mut rows = Rows::of_code(code, graph.flow, analysis.module.glossary());
    rows.annotate(code, context.idioms(), waits.transpose()?.unwrap_or(&Waits::default()));
    let mix = Mix::new(&code.effects, &[]);
    let bounds = report.and_then(|it| it.bounds);
    let inner_loop =
        explanation.as_ref().and_then(|it| it.inner_loop.as_ref()).filter(|_| bounds.is_none());
    let about = About {
        name: printable(&subject.title()).into_owned(),
        signature: printable(subject.demangled).into_owned(),
        target: subject.target(),
        instruction_set: kernel.kind.instruction_set(),
        file: origin.file_name(),
        facts: heading::resources(kernel).collect(),
        occupancy: report
            .and_then(|it| Some(occupancy::sentence(kernel, it.explanation.occupancy.as_ref()?))),
        uncertainty: describe_uncertainty(analysis.uncertainty()),
        findings: report.map(|it| cards(it, &it.explanation.findings)),
        minor_findings: report.map(|it| cards(it, &it.explanation.minor)).unwrap_or_default(),
        not_checked: report.map(words::closing).unwrap_or_default(),
        inner_loop: inner_loop.map(|inner| (inner.start.as_usize(), words::of_loop(inner))),
        classes: Grouping::Class.rows(&mix),
        opcodes: Grouping::Opcode.rows(&mix),
    };
    let files = liveness.map(|it| Registers::all(kernel, given, code, it)).unwrap_or_default();
    // The charts have every register file, so the listing keeps to the main one.
    let mut columns = Vec::from_iter(files.iter().find_map(|file| file.column("live")));
    let others = if liveness.is_some() { analysis.columns() } else { analysis.measured_columns() };
    columns.extend(others?.into_iter().filter(|column| column.registers.is_none()));
    let memory = explanation
        .as_ref()
        .and_then(|it| it.accesses())
        .filter(|it| it.accesses().next().is_some());
    let read_line = |line: SourceLine<'_>| source_text.indented_line(&analysis.module.object, line);
    Ok(json::to_vec(&Kernel {
        rows,
        columns,
        files,
        about: Some(about),
        def_use: DefUse::new(context, liveness).map_err(|cause| analysis.too_large(cause))?,
        sources: Sources::new(code, &context.source, &read_line, &|file| {
            source_text.is_withheld(&analysis.module.object, file)
        }),
        ptx,
        accesses: memory.map(|it| Accesses::new(analysis.places(), it)),
        bounds: bounds.map(LoopBounds::new),
        profile: analysis
            .measured()?
            .zip(analysis.profile_summary()?)
            .map(|(measured, summary)| Measurements::new(code, measured, &summary)),
    }))
}

/// That of a `.live` file, with ranges for each of its register files.
pub fn recorded(pressure: &Pressure, ranges: impl IntoIterator<Item = Ranges>) -> Vec<u8> {
    let files = pressure.files.iter().zip(ranges);
    let files = Vec::from_iter(files.map(|(file, ranges)| Registers::recorded(file, ranges)));
    let columns = files.iter().filter_map(|file| file.column(file.name)).collect();
    json::to_vec(&Kernel { rows: Rows::of_rows(pressure), columns, files, ..Kernel::default() })
}

//! The control-flow graphs of kernels.

use std::path::PathBuf;

use anyhow::Result;
use isascope_analysis::{ControlFlow, Uncertainty};
use isascope_render::flow::{self, FlowGraph};

use super::source::Source;
use crate::diagnostics::Diagnostics;
use crate::document::Document;
use crate::input::Peeked;
use crate::output::Output;
use crate::shared::{Format, Shared};
use crate::survey::{self, Detail, Study};
use isascope_library::Error;

fn with_graph<Output>(
    study: &Study<'_>,
    show: impl Fn(FlowGraph<'_>) -> Output,
) -> Result<(Output, Uncertainty), Error> {
    let code = &study.code;
    let liveness = study.known_liveness()?;
    let uncertainty = liveness
        .as_ref()
        .map_or_else(|| Uncertainty::new(&code.effects, &code.flow), |it| it.uncertainty);
    let (flow, liveness) = (&ControlFlow::new(&code.flow), liveness.as_ref());
    Ok((
        show(FlowGraph {
            subject: study.subject,
            places: study.places(),
            flow,
            liveness,
            uncertainty,
        }),
        uncertainty,
    ))
}

/// Writes each kernel's blocks as a table or as JSON.
pub(super) fn list(
    shared: &Shared,
    (paths, inputs): (&[PathBuf], Vec<Peeked>),
    format: Format,
    diagnostics: &mut Diagnostics,
) -> Result<()> {
    let mut document =
        Document::new(Output::open(shared, paths, diagnostics)?, format, "kernels", "");
    let layout = shared.layout();
    let work = move |study: Study<'_>| {
        with_graph(&study, |graph| {
            let mut out = Vec::new();
            match format {
                Format::Json => flow::write_json(&mut out, graph),
                _ => flow::write_text(&mut out, layout, graph),
            }
            out
        })
    };
    survey::run(shared, (inputs, Detail::Named), diagnostics, work, |out| document.write(&out))?;
    document.finish(diagnostics)
}

/// Each kernel's graph as DOT, to be drawn as one from a file is.
pub(super) fn sources(
    shared: &Shared,
    inputs: Vec<Peeked>,
    max_instructions: usize,
    diagnostics: &mut Diagnostics,
) -> Result<Vec<Source<'static>>> {
    let work = move |study: Study<'_>| {
        with_graph(&study, |graph| {
            Source::of_code(&graph.subject, flow::dot(graph, max_instructions))
        })
    };
    let mut sources = Vec::new();
    survey::run(shared, (inputs, Detail::Named), diagnostics, work, |source| {
        sources.push(source);
        Ok(())
    })?;
    Ok(sources)
}

//! Chooses who lays graphs out. The built-in engine is this program, started again with a hidden flag.

use std::ffi::OsString;
use std::io::{self, Write};
use std::sync::{OnceLock, mpsc};
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result, anyhow};
use clap::ValueEnum;
use isascope_graph::{DrawError, Drawing, Engine, Graph};

use super::source::Source;
use crate::output::Output;

pub(super) const CHILD_FLAG: &str = "lay-out";
pub(super) const DEFAULT_SECONDS: &str = "60";

/// Graphviz recurses along paths, which can be as long as the graph. Only the pages that are used cost memory.
const STACK_BYTES: usize = 256 << 20;

/// How long a child outlasts its limit, so that its parent is the one to stop it.
const GRACE: Duration = Duration::from_secs(5);

static LAUNCHER: OnceLock<(OsString, Vec<OsString>)> = OnceLock::new();

/// Says which program and arguments start this one, where that is not the running file: in Python.
pub fn set_launcher(program: OsString, arguments: Vec<OsString>) {
    LAUNCHER.get_or_init(|| (program, arguments));
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum EngineChoice {
    Own,
    Dot,
}

impl EngineChoice {
    pub(crate) fn with_limit(self, time_limit: Duration) -> Result<Engine> {
        let (program, mut arguments) = match (self, LAUNCHER.get()) {
            (Self::Dot, _) => {
                return Ok(Engine {
                    program: "dot".into(),
                    arguments: vec!["-Tjson".into()],
                    time_limit,
                });
            }
            (Self::Own, Some(launcher)) => launcher.clone(),
            (Self::Own, None) => {
                let own = env::current_exe().context("cannot find this program's own file")?;
                (own.into(), Vec::new())
            }
        };
        let (flag, seconds) = (format!("--{CHILD_FLAG}"), time_limit.as_secs_f64());
        arguments.extend(["graph".into(), flag.into(), seconds.to_string().into()]);
        Ok(Engine { program, arguments, time_limit })
    }
}

pub(super) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (1e-6..=1e9).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected a positive number of seconds")
}

/// Draws a graph. Its errors and warnings say where it is from.
pub(crate) fn draw(engine: &Engine, source: &Source<'_>, graph: Graph<'_>) -> Result<Drawing> {
    let place = source.place();
    let mut drawing = engine.draw(graph, true).map_err(|error| match error {
        DrawError::TooSlow(_) => {
            anyhow!("{place}: {error}; `isascope graph` has --around, --changed and --time-limit")
        }
        _ => anyhow!("{place}: {error}"),
    })?;
    drawing.warnings.iter_mut().for_each(|warning| *warning = format!("{place}: {warning}"));
    Ok(drawing)
}

/// [`draw`], with a warning if PDF's fonts lack some of the text.
pub(crate) fn draw_for_pdf(
    engine: &Engine,
    source: &Source<'_>,
    graph: Graph<'_>,
) -> Result<Drawing> {
    let mut drawing = draw(engine, source, graph)?;
    let missing = isascope_drawing::characters_missing_from_pdf(&drawing.page);
    if !missing.is_empty() {
        let (place, missing) = (source.place(), String::from_iter(missing.iter().take(20)));
        drawing.warnings.push(format!(
            "{place}: PDF shows code points for {missing}, which its fonts lack; SVG has them"
        ));
    }
    Ok(drawing)
}

/// Whether these arguments are a child's. A copy of the program under a drop-in's name gets them too.
pub(crate) fn is_child(arguments: &[OsString]) -> bool {
    matches!(arguments, [command, flag, _] if command == "graph" && *flag == *format!("--{CHILD_FLAG}"))
}

/// Does what `dot -Tjson` does. It ends by itself soon after the limit, in case its parent was killed.
pub(super) fn serve(time_limit: Duration) -> Result<()> {
    let dot = io::read_to_string(io::stdin())?;
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || sender.send(isascope_graph::lay_out(&dot)))?;
    let (json, warnings) =
        receiver.recv_timeout(time_limit + GRACE)?.map_err(|message| anyhow!(message))?;
    warnings.iter().try_for_each(|warning| writeln!(io::stderr(), "{warning}"))?;
    Output::stdout().finish_with(json.as_bytes())
}

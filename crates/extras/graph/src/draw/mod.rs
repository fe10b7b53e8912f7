//! Lays a graph out and turns the result into a page.
//!
//! Layout can take any time and cannot be cancelled, so it runs in a child process that reads DOT and writes
//! Graphviz's JSON. Only the shapes and text of that JSON are used, so no link or script can reach the page.

mod child;
mod legend;
mod operations;
mod restrict;

use isascope_drawing::Page;

pub use self::child::{DrawError, Engine};
use crate::Graph;

/// Fewer rounds of each of `dot`'s searches, and straight edges.
const CHEAP_SETTINGS: [(&str, &str); 4] =
    [("nslimit", "1"), ("nslimit1", "1"), ("mclimit", "0.1"), ("splines", "line")];

/// A graph as a picture.
#[derive(Debug)]
pub struct Drawing {
    /// The picture, with any legend of its changes.
    pub page: Page,
    /// What a reader of the picture should know.
    pub warnings: Vec<String>,
}

impl Engine {
    /// Draws a graph, [decorated](Graph::decorated). No file that the graph names is read.
    pub fn draw(&self, graph: Graph<'_>, with_legend: bool) -> Result<Drawing, DrawError> {
        let changes = if with_legend { legend::entries(&graph) } else { Vec::new() };
        let mut graph = graph.decorated();
        let mut warnings = Vec::new();
        if restrict::restrict(&mut graph) {
            warnings.push("images are left out, as a graph may not read other files".to_owned());
        }
        let answer = match child::run(self, &graph.to_dot())? {
            Some(answer) => answer,
            None => {
                let limit = self.time_limit;
                warnings.push(format!(
                    "the layout took over {limit:?}, so this one is rougher, with straight edges"
                ));
                for (name, value) in CHEAP_SETTINGS {
                    graph.attributes.set(name, value);
                }
                child::run(self, &graph.to_dot())?.ok_or(DrawError::TooSlow(limit))?
            }
        };
        let remarks =
            answer.remarks.lines().map(|line| line.trim_start_matches("Warning: ").trim());
        // Text is fitted to the room that it got, so a guess at its width does no harm.
        let matters = |line: &&str| !line.is_empty() && !line.contains("Falling back to");
        warnings.extend(remarks.filter(matters).map(str::to_owned));
        let top = if changes.is_empty() { 0.0 } else { legend::HEIGHT };
        let mut page = operations::page(&answer.json, top).map_err(|error| {
            DrawError::Failed(format!("its result is not Graphviz's JSON: {error}"))
        })?;
        legend::draw(&mut page, changes);
        Ok(Drawing { page, warnings })
    }
}

/// Does what `dot -Tjson` does, with no Graphviz installed: returns the JSON and the warnings.
///
/// This is the body of an [`Engine`]'s program. It has no time limit, needs a large stack, and reads the files that
/// the text names.
#[cfg(feature = "layout")]
pub fn lay_out(dot: &str) -> Result<(String, Vec<String>), String> {
    let rendered =
        graphviz_pure::render_dot(dot, "dot", "json").map_err(|error| error.to_string())?;
    let remarks = rendered.diagnostics();
    let warnings =
        Vec::from_iter(remarks.iter().map(|remark| remark.message().trim_end().to_owned()));
    // After some errors, such as a malformed label, it draws on. `dot` then fails all the same.
    if remarks.iter().any(|remark| remark.level() == graphviz_pure::DiagnosticLevel::Error) {
        return Err(warnings.join(" "));
    }
    Ok((rendered.into_output(), warnings))
}

/// Draws a graph of our own making in this process, which saves starting another. There is no time
/// limit, so it is for some dozens of nodes.
#[cfg(feature = "layout")]
pub fn draw_small(mut graph: Graph<'_>) -> Result<Page, DrawError> {
    const MAX_EDGES: usize = 1000;
    if graph.edges().len() > MAX_EDGES {
        return Err(DrawError::Failed(format!("it has over {MAX_EDGES} edges")));
    } else if graph.edges().len() > MAX_EDGES / 5 {
        CHEAP_SETTINGS.into_iter().for_each(|(name, value)| _ = graph.attributes.set(name, value));
    }
    let dot = graph.to_dot();
    let laid_out =
        std::panic::catch_unwind(|| lay_out(&dot)).unwrap_or_else(|_| Err("it gave up".to_owned()));
    let (json, _) = laid_out.map_err(DrawError::Failed)?;
    operations::page(&json, 0.0).map_err(|error| DrawError::Failed(error.to_string()))
}

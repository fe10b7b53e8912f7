//! The DOT language, read as Graphviz reads it.

mod lexer;
mod parser;
#[cfg(test)]
mod tests;
mod writer;

use std::ops::Range;

pub use self::lexer::SyntaxError;
use self::parser::Parser;
use crate::Graph;

/// Whether `text` starts as a graph does, after any comments.
pub fn starts_with_graph(text: &str) -> bool {
    Parser::new(text).and_then(|mut parser| parser.heading()).is_ok()
}

/// Reads a text that is one graph.
pub fn parse(text: &str) -> Result<Graph<'_>, SyntaxError> {
    let mut parser = Parser::new(text)?;
    let (_, graph) = parser.graph()?;
    parser.end().map(|()| graph)
}

/// Finds the graphs of a text that has any number of them.
pub fn split(text: &str) -> Result<Vec<Range<usize>>, SyntaxError> {
    let mut parser = Parser::new(text)?;
    let mut ranges = Vec::new();
    while !parser.is_at_end() {
        ranges.push(parser.graph()?.0);
    }
    Ok(ranges)
}

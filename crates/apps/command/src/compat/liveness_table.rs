//! `liveness-table FILE [--filter_comments]`: the data behind rocRoller's `plot_liveness.py`.
//!
//! Unlike the original it follows the header, keeps rows with a bar in their text, and removes
//! only a row's own number from its text.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;
use isascope_library::input;
use isascope_rocroller::live::{self, Header, Problem, Row, Usage};

use crate::diagnostics::Diagnostics;
use crate::live_file::{self, NAMED_AS_IN_ROCROLLER};
use crate::output::Output;

const HEADING: &str = "x,line,vgpr_live,vgpr_allocated,vgpr_max,sgpr_live,sgpr_allocated,sgpr_max,\
                       accvgpr_live,accvgpr_allocated,accvgpr_max,instruction\n";

/// Prints the data behind rocRoller's liveness charts as CSV
#[derive(Parser)]
#[command(name = "liveness-table")]
pub(super) struct Arguments {
    /// A .live file
    pub(super) file: PathBuf,
    /// Leave out comment lines, and the rows that hold nothing else
    #[arg(long = "filter_comments")]
    filter_comments: bool,
}

pub(super) fn run(arguments: Arguments, diagnostics: &mut Diagnostics) -> Result<()> {
    let text = input::text(&arguments.file)?;
    let mut out = Vec::from(HEADING);
    for (x, row) in arguments.rows(&text, diagnostics)?.iter().enumerate() {
        write!(out, "{x},{},", row.line)?;
        for (class, _) in NAMED_AS_IN_ROCROLLER {
            let Usage { live, allocated, extent } = row.usage(class);
            write!(out, "{live},{allocated},{extent},")?;
        }
        writeln!(out, "\"{}\"", row.text.replace('"', "\"\""))?;
    }
    Output::stdout().finish_with(&out)
}

impl Arguments {
    pub(super) fn rows<'text>(
        &self,
        text: &'text [u8],
        diagnostics: &mut Diagnostics,
    ) -> Result<Vec<Row<'text>>> {
        let name = input::name(&self.file);
        let (rows, oddities) = read_leniently(text).with_context(|| name.clone())?;
        if let [first, others @ ..] = &oddities[..] {
            let more = match others.len() {
                0 => String::new(),
                count => format!(" (and {count} more)"),
            };
            diagnostics.warning(&format!("{name}: {first}{more}"));
        }
        Ok(live_file::filtered(rows, self.filter_comments))
    }
}

/// The rows, and what the original passes over in silence: any first line, lines that do not have
/// four fields, and unknown symbols, which count as allocated.
fn read_leniently(text: &[u8]) -> Result<(Vec<Row<'_>>, Vec<live::Error>), live::Error> {
    let mut lines = live::lines(text).peekable();
    let &(first, heading) = lines.peek().ok_or(Problem::Empty.at(1))?;
    let header = Header::parse(heading);
    lines.next_if(|_| header.is_some() || first == 1);
    let missing_header = header.is_none().then_some(Problem::NoHeader.at(first));
    let header = header.unwrap_or_else(Header::complete);

    let (mut rows, mut oddities) = (Vec::new(), Vec::from_iter(missing_header));
    for (number, line) in lines {
        match header.row(line) {
            Ok(row) => {
                oddities.extend(row.check_symbols().err().map(|problem| problem.at(number)));
                rows.push(row);
            }
            Err(problem) if memchr::memchr_iter(b'|', line).count() == 3 => {
                return Err(missing_header.unwrap_or(problem.at(number)));
            }
            Err(problem) => oddities.push(problem.at(number)),
        }
    }
    if rows.is_empty() {
        return Err(oddities.first().copied().unwrap_or(Problem::NoRows.at(first)));
    }
    Ok((rows, oddities))
}

//! The instruction mix and the instruction sequence.

mod chart;
mod counted;
mod text;

use std::io;

use isascope_analysis::Mix;
use isascope_library::selection::Selection;
use isascope_library::stats::Each;
use isascope_library::{Log, Scan};
use isascope_results::mix::{self, Grouping, Step};
use isascope_results::subject::{Identity, Subject};
use isascope_results::table::Table;
use schemars::JsonSchema;
use serde::Serialize;

pub use self::chart::{Chart, on_one_page};
use self::counted::Counted;
pub use self::counted::Total;
use crate::csv;
use crate::document::{Document, Format};
use crate::json::{self, Joined};
use crate::paint::Layout;

/// Bar charts in place of text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Charts {
    Svg,
    Pdf,
}

#[derive(Clone)]
pub struct Options {
    /// What to count by, unless the format's usual groupings are wanted.
    pub by: Vec<Grouping>,
    pub each: Each,
    pub charts: Option<Charts>,
    pub selection: Selection,
}

/// One kernel or total, in whichever of these the format has.
#[derive(Default)]
struct Part {
    text: Vec<u8>,
    table: Table,
    charts: Vec<Chart>,
}

/// The instruction mix of a kernel, or of several.
#[derive(Serialize, JsonSchema)]
pub struct Statistics<'a> {
    #[serde(flatten)]
    mix: mix::Mix,
    /// With `--sequence`, each instruction with its features.
    #[serde(skip_serializing_if = "Option::is_none")]
    sequence: Option<&'a [Step<'a>]>,
}

pub fn write(
    document: &mut Document<'_>,
    scan: Scan,
    mut options: Options,
    log: &mut Log,
) -> io::Result<()> {
    let (format, layout, each) = (document.format, document.layout, options.each);
    let heading = match each {
        Each::Sequence => Step::table(None, &[]),
        _ => mix::table("", None, &Mix::default(), &[]),
    };
    document.begin(if each == Each::Nothing { "totals" } else { "kernels" }, Some(&heading))?;
    if options.by.is_empty() {
        options.by.extend(Grouping::ALL.iter().copied().filter(|&by| match options.charts {
            Some(_) => by == Grouping::Opcode,
            // Beside the opcodes, the operations would be nearly the same table again.
            None => format != Format::Text || by != Grouping::Operation,
        }));
    }
    let (own, mut charts) = (options.clone(), Vec::new());
    let mut add = |part: Part| {
        charts.extend(part.charts);
        match part.table.rows {
            0 => document.write(&part.text),
            _ => document.write_table(&part.table),
        }
    };
    let work = move |subject: Subject<'_>, mix: &Mix, steps: Option<&[Step<'_>]>| {
        own.render((format, layout), Counted::Kernel(&subject), mix, steps)
    };
    let totals = scan.stats((each, &options.selection), log, work, &mut add)?;
    for (instruction_set, (kernels, mix)) in totals.iter().filter(|_| each == Each::Nothing) {
        let total = Counted::Total(Total { instruction_set, kernels: *kernels });
        add(options.render((format, layout), total, mix, None))?;
    }
    document.write(&match options.charts.filter(|_| !totals.is_empty()) {
        Some(Charts::Svg) => isascope_drawing::svg(&chart::on_sheet(&charts)).into_bytes(),
        Some(Charts::Pdf) => isascope_drawing::pdf(&chart::on_pages(&charts)),
        None => Vec::new(),
    })
}

impl Options {
    fn render(
        &self,
        (format, layout): (Format, Layout),
        counted: Counted<'_>,
        mix: &Mix,
        steps: Option<&[Step<'_>]>,
    ) -> Part {
        let mut part = Part::default();
        let (out, item) =
            (&mut part.text, || Statistics { mix: mix::Mix::new(mix), sequence: steps });
        match (format, counted) {
            _ if self.charts.is_some() => part
                .charts
                .extend(self.by.iter().map(|by| Chart::new((counted, &self.selection), mix, *by))),
            (Format::Text, _) => {
                text::write(&mut layout.on(out), (counted, &self.selection), mix, &self.by, steps)
            }
            (Format::Json, Counted::Kernel(subject)) => json::write_kernel(out, *subject, &item()),
            (Format::Json, Counted::Total(first)) => {
                json::write_item(out, &Joined { first, second: item() })
            }
            (_, Counted::Total(it)) => {
                part.table = mix::table(it.instruction_set, None, mix, &self.by)
            }
            (_, Counted::Kernel(subject)) => {
                let kernel = Some(&Identity::new(*subject));
                part.table = match steps {
                    Some(steps) => Step::table(kernel, steps),
                    None => mix::table(subject.id, kernel, mix, &self.by),
                };
            }
        }
        if format == Format::Csv {
            csv::write_rows(&mut part.text, &std::mem::take(&mut part.table));
        }
        part
    }
}

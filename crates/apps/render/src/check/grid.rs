//! Whether many libraries run: a row for each, and a column for each GPU.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use isascope_check::coverage::Support;
use isascope_library::check::Checked;
use isascope_model::{Origin, Step};
use isascope_results::words::{counted, tallies};
use itertools::Itertools;

use crate::markdown;
use crate::paint::{Screen, Tone};
use crate::table::Align::Left;
use crate::table::{Table, known};

const NOTE: &str = "Use -k NAME or --long for single kernels.";

/// How many of a library's kernels have each kind of support on one GPU.
type Counts = [usize; Support::ALL.len()];

pub(super) struct Grid {
    gpus: Vec<String>,
    /// The worst first.
    libraries: Vec<(String, Vec<Counts>)>,
    hidden: usize,
}

impl Grid {
    /// `None` for a single library.
    pub(super) fn new(checked: &Checked, max_rows: usize) -> Option<Self> {
        let is_one_file = checked.kernels.iter().map(|it| it.origin().file()).all_equal();
        let mut all = BTreeMap::<String, Vec<Counts>>::new();
        for (column, coverage) in checked.coverage.iter().enumerate() {
            for covered in &coverage.kernels {
                let row = all.entry(library(checked.kernels[covered.kernel].origin(), is_one_file));
                let row = row.or_insert_with(|| vec![Counts::default(); checked.coverage.len()]);
                row[column][covered.support as usize] += 1;
            }
        }
        let mut libraries = Vec::from_iter(all);
        libraries.sort_by_cached_key(|(_, row)| Reverse(row.iter().map(worst).max()));
        let (count, gpus) = (libraries.len(), checked.coverage.iter().map(|it| it.gpu.to_string()));
        libraries.truncate(max_rows);
        (count > 1).then(|| Self {
            gpus: gpus.collect(),
            hidden: count - libraries.len(),
            libraries,
        })
    }

    fn note(&self) -> String {
        match self.hidden {
            0 => NOTE.to_owned(),
            hidden => format!("… and {}. {NOTE}", counted(hidden, "more file")),
        }
    }

    pub(super) fn write(&self, screen: &mut Screen<'_>) {
        let mut table = Table::new(&self.libraries, 0);
        for (column, gpu) in self.gpus.iter().enumerate() {
            table.toned(gpu, Left, |(_, row)| cell(&row[column]));
        }
        table.write(screen, "LIBRARY", |(name, _)| name);
        screen.line(Tone::Faint, &self.note());
        screen.blank();
    }

    /// The same for a pull request, as blocks.
    pub(super) fn markdown(&self) -> Vec<String> {
        let headings =
            Vec::from_iter(["Library"].into_iter().chain(self.gpus.iter().map(String::as_str)));
        let rows = self.libraries.iter().map(|(name, row)| {
            let cells = row.iter().map(|counts| match cell(counts) {
                (Tone::Alarm, text) => format!("**{text}**"),
                (_, text) => text,
            });
            [markdown::name(name)].into_iter().chain(cells).collect()
        });
        markdown::table(&headings, rows).into_iter().chain([self.note()]).collect()
    }
}

/// Its file on disk, unless all share that, and the members that lead to it.
fn library(origin: &Origin, is_one_file: bool) -> String {
    let file = (!is_one_file).then(|| origin.file().display().to_string());
    let members = origin.steps().iter().filter(|step| matches!(step, Step::Member(_)));
    file.into_iter().chain(members.map(Step::to_string)).join(" > ")
}

fn worst(counts: &Counts) -> Option<Support> {
    Support::ALL.into_iter().rfind(|&it| counts[it as usize] > 0)
}

/// Such as `2 none, 310 native`.
fn cell(counts: &Counts) -> (Tone, String) {
    let tone = match worst(counts) {
        None => return known(None),
        Some(Support::Native) => Tone::Plain,
        Some(Support::None) => Tone::Alarm,
        Some(_) => Tone::Label,
    };
    (
        tone,
        tallies(Support::ALL.into_iter().rev().map(|it| (counts[it as usize], it.name())))
            .join(", "),
    )
}

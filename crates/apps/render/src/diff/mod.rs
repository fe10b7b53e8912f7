//! What changed between two builds: a summary of the kernels, and their instructions.

mod data;
mod digest;
mod hunks;
mod lines;
mod page;
mod summary;

use isascope_analysis::diff::{Row as Pair, Status};
use isascope_check::Outcome;
use isascope_model::SymbolRefs;

pub use self::data::{csv_heading, write_csv, write_json};
pub use self::hunks::{write_hunks, write_markdown_hunks};
pub use self::page::{page_index, page_kernel};
pub use self::summary::{Summary, write_markdown_summary, write_summary};
use crate::inventory::Layout;
use crate::{Named, Places};

/// So many changes can be read one by one. Of more, the brief style gives a digest.
const FEW_CHANGES: usize = 12;

/// How instructions are laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// Unified if the changes are few, or else grouped by what they are.
    Brief,
    /// Each old instruction above its new one.
    Unified,
    /// Each old instruction beside its new one.
    SideBySide,
}

/// What is shown, and how.
#[derive(Clone, Copy, Debug)]
pub struct Look {
    /// Colour and width.
    pub layout: Layout,
    /// That of instructions.
    pub style: Style,
    /// How many unchanged instructions surround a change.
    pub context: usize,
    /// Whether to show changes of scheduling even where there are many others.
    pub scheduling: bool,
    /// Whether the summary has every kernel, with its whole name.
    pub is_long: bool,
}

/// One kernel, in the builds that have it.
#[derive(Clone, Debug)]
pub struct Row<'kernel> {
    /// The old and the new.
    pub kernels: [Option<Named<'kernel>>; 2],
    /// What became of it.
    pub outcome: &'kernel Outcome,
}

impl<'kernel> Row<'kernel> {
    /// The new one, unless it was removed.
    pub fn latest(&self) -> &Named<'kernel> {
        self.kernels.iter().flatten().next_back().expect("a row has a kernel of at least one build")
    }
}

/// The instructions of a pair of kernels.
#[derive(Clone, Copy, Debug)]
pub struct Hunks<'kernel> {
    /// The old code and the new.
    pub places: [Places<'kernel>; 2],
    /// What their operands stand for.
    pub symbol_refs: [&'kernel SymbolRefs; 2],
    /// All of both.
    pub rows: &'kernel [Pair],
}

impl Hunks<'_> {
    fn count(self, status: Status) -> usize {
        self.rows.iter().filter(|row| row.change.status() == status).count()
    }

    /// The least change that is shown. One edit can move hundreds of instructions, which would bury it.
    fn least_shown(self, look: Look) -> Status {
        let is_buried =
            self.count(Status::Changed) > 0 && self.count(Status::Rescheduled) > FEW_CHANGES / 2;
        if is_buried && !look.scheduling { Status::Changed } else { Status::Rescheduled }
    }

    /// The runs of rows that are shown, with so many more around each.
    fn runs(self, least: Status, context: usize) -> Vec<std::ops::Range<usize>> {
        let mut runs = Vec::<std::ops::Range<usize>>::new();
        for (at, _) in self.rows.iter().enumerate().filter(|(_, row)| row.change.status() >= least)
        {
            let run =
                at.saturating_sub(context)..(at + 1).saturating_add(context).min(self.rows.len());
            match runs.last_mut() {
                Some(last) if last.end >= run.start => last.end = run.end,
                _ => runs.push(run),
            }
        }
        runs
    }
}

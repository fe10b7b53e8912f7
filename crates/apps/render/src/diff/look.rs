//! How a comparison is shown.

use crate::paint::Layout;

/// The most kernels that the summary lists without `--long`. With more, it opens with a roll-up.
pub(super) const MAX_ROWS: usize = 25;

/// How instructions are laid out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Style {
    /// Unified if the changes are few, or else grouped by what they are.
    #[default]
    Brief,
    /// The same for a pull request.
    Markdown,
    /// Each old instruction above its new one.
    Unified,
    /// Each old instruction beside its new one.
    SideBySide,
}

impl Style {
    pub(super) fn is_brief(self) -> bool {
        matches!(self, Self::Brief | Self::Markdown)
    }
}

/// What is shown, and how.
#[derive(Clone, Copy, Debug, Default)]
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
    /// Whether there is only the summary, without instructions.
    pub is_summary: bool,
    /// Whether there is only one pair, of which the summary tells the verdict.
    pub is_alone: bool,
    /// Whether the kernels were chosen by name.
    pub is_chosen: bool,
}

impl Look {
    /// Whether no single kernel is shown when so many differ.
    pub(super) fn is_only_roll_up(self, differing: usize) -> bool {
        differing > MAX_ROWS && self.style.is_brief() && !self.is_long && !self.is_chosen
    }
}

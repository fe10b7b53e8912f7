//! The ways to group rows, and what each group is called.

use indexmap::IndexMap;
use isascope_model::Overhead;
use rustc_hash::FxBuildHasher;
use strum::{IntoStaticStr, VariantArray};

use crate::Account;
use crate::account::{Content, Row};
use crate::contents::UNSPLIT_TEXT;

/// What one level of a tree groups by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Dimension {
    /// The innermost file.
    File,
    /// The section of a host binary, such as `.nv_fatbin`.
    HostSection,
    /// The code object.
    Image,
    /// The architecture.
    Arch,
    /// The form of the code.
    Kind,
    /// The architecture and the kind together, which is what a build can drop.
    Target,
    /// The section within a code object, such as `.text`.
    Section,
    /// A kernel's name without template arguments.
    Family,
    /// A kernel's name.
    Kernel,
}

impl Dimension {
    /// Every dimension.
    pub const ALL: &[Self] = Self::VARIANTS;

    /// The name that flags and output use.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// What a group of rows is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Label<'account> {
    /// What they have in common.
    Name(&'account str),
    /// Why they have no such name, in parentheses.
    Other(&'account str),
    /// They are this many smaller groups.
    More(usize),
    /// They are this many groups that are the same in both builds.
    Unchanged(usize),
}

/// The indexes of rows, in ascending order, by their label.
pub(crate) type Groups<'account> = IndexMap<Label<'account>, Vec<usize>, FxBuildHasher>;

impl Account {
    pub(crate) fn group(&self, rows: &[usize], by: Dimension) -> Groups<'_> {
        let label = |row: &usize| self.label(&self.rows[*row], by);
        let mut groups = Groups::default();
        // Names run to kilobytes, so each is hashed once for all the rows of its function.
        for run in rows.chunk_by(|a, b| label(a) == label(b)) {
            groups.entry(label(&run[0])).or_default().extend(run);
        }
        groups
    }

    fn label(&self, row: &Row, by: Dimension) -> Label<'_> {
        let file = &self.files[row.file as usize];
        let image = row.image.map(|index| &self.images[index as usize]);
        let (section, function) = match row.content {
            Content::Section { name, function, .. } => (Some(name), function),
            _ => (None, None),
        };
        let name = function.map(|index| self.name(&self.functions[index as usize]));
        let text = match by {
            Dimension::File => Some(file.label.as_str()),
            Dimension::HostSection => match &file.sections[row.host_section as usize].name {
                None => return Label::Other("(whole file)"),
                name => name.as_deref(),
            },
            Dimension::Image => image.map(|image| image.place.as_str()),
            Dimension::Arch => image.map(|image| image.arch_label.as_str()),
            Dimension::Kind => image.map(|image| image.kind.name()),
            Dimension::Target => image.map(|image| image.target.as_str()),
            Dimension::Section => section.map(|index| self.sections[index as usize].as_str()),
            Dimension::Family => name.map(|name| name.family.as_str()),
            Dimension::Kernel => name.map(|name| name.label()),
        };
        match text {
            Some("") => Label::Other("(unnamed)"),
            Some(text) if by == Dimension::Section && text.starts_with('(') => Label::Other(text),
            Some(text) => Label::Name(text),
            None => Label::Other(match row.content {
                Content::Section { name, .. } if self.sections[name as usize] == UNSPLIT_TEXT => {
                    UNSPLIT_TEXT
                }
                Content::Section { .. } => "(outside kernels)",
                Content::Framing => "(entry headers and padding)",
                Content::LinkInput => "(link inputs)",
                Content::Overhead(Overhead::Headers) => "(container headers)",
                Content::Overhead(Overhead::Padding) => "(container padding)",
                Content::Overhead(Overhead::HostEntries) => "(host entries)",
                Content::Overhead(Overhead::Unreadable) => "(unreadable)",
            }),
        }
    }
}

/// The rows of several groups as one.
pub(crate) fn merged<'rows>(groups: impl Iterator<Item = &'rows Vec<usize>>) -> Vec<usize> {
    let mut rows = Vec::from_iter(groups.flatten().copied());
    rows.sort();
    rows
}

/// How many of `count` groups to show. One more is shown rather than folded on its own.
pub(crate) fn shown(count: usize, top: Option<usize>) -> usize {
    top.filter(|&top| count.saturating_sub(top) > 1).unwrap_or(count)
}

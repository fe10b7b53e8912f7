//! Where the bytes of GPU code go, and how that changed.

use std::borrow::Cow;

use isascope_model::Arch;
use isascope_size::{self as size, Account, Change, Difference, Dimension, Function, Label, Node};
use schemars::JsonSchema;
use serde::Serialize;

use crate::diagnostic::Fault;
use crate::subject::{Identity, Subject, unless_empty};
use crate::table::{Builder, Table};
use crate::words::grouped;

/// Where the bytes of GPU code go.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Size {
    /// The sums over everything that the filters select.
    pub totals: Totals,
    /// The files that hold GPU code.
    pub files: Vec<HostFile>,
    /// A tree by architecture and then by kind. A build without one of them saves its
    /// `stored_bytes`, unless `stored_is_share` is true.
    pub architectures: Vec<SizeNode>,
    /// The levels of `tree`, which by default are `file`, `arch`, `kind` and `family`.
    pub by: Vec<&'static str>,
    /// The bytes, grouped by those levels.
    pub tree: Vec<SizeNode>,
    /// With `--against`, the change since the earlier build.
    pub change: Option<SizeChange>,
    /// The kernels that are stored more than once.
    pub duplicates: Vec<Duplicate>,
    /// Each code object.
    pub images: Vec<Image>,
    /// Each kernel.
    pub kernels: Vec<KernelSize>,
    /// The parts of the input that could not be read.
    pub errors: Vec<Fault>,
}

/// How large something is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Bytes {
    /// The bytes in the file.
    pub stored_bytes: Option<u64>,
    /// True if `stored_bytes` is a proportional share of a compressed stream, and not a
    /// measurement.
    pub stored_is_share: Option<bool>,
    /// The bytes once decompressed. It is null for bytes that are in no code object that was read.
    pub unpacked_bytes: Option<u64>,
}

/// The sums of a build.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Totals {
    /// The stored size of all the GPU code, whatever the filters select.
    pub gpu_bytes: u64,
    /// How many code objects are selected.
    pub images: usize,
    /// The size on disk of the files that hold the code.
    pub input_bytes: u64,
    /// How many kernels are selected.
    pub kernels: usize,
    #[serde(flatten)]
    pub bytes: Bytes,
}

/// A file that has GPU code in it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct HostFile {
    /// Its size.
    pub bytes: u64,
    /// The stored size of its GPU code.
    pub gpu_bytes: u64,
    /// Its path, through any archives.
    pub origin: String,
    /// The sections that hold the GPU code.
    pub sections: Vec<HostSection>,
    /// Its size inside a wheel or a zip file.
    pub zipped_bytes: Option<u64>,
}

/// A part of such a file that holds GPU code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct HostSection {
    /// Its size.
    pub bytes: u64,
    /// Its name, such as `.nv_fatbin`.
    pub name: Option<String>,
}

/// A group of bytes. Its children, if it has any, add up to it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct SizeNode {
    /// The group's name.
    pub name: String,
    /// True for a row in parentheses, which holds the bytes that have no name at this level.
    pub is_remainder: bool,
    #[serde(flatten)]
    pub bytes: Bytes,
    /// How many code objects it has bytes of.
    pub images: usize,
    /// How many kernels it has bytes of. A kernel counts once in each code object.
    pub kernels: usize,
    /// The groups of the next level.
    pub children: Vec<Self>,
}

/// How the size changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct SizeChange {
    #[serde(flatten)]
    pub growth: Growth,
    /// The totals of the earlier build.
    pub old_totals: Totals,
    /// The change of each group.
    pub tree: Vec<GrowthNode>,
}

/// The new size less the old.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Growth {
    /// How many more bytes are stored.
    pub stored_change: i64,
    /// How many more bytes there are once decompressed.
    pub unpacked_change: Option<i64>,
    /// The size in the earlier build. It is null if that build lacks the group.
    pub old: Option<Bytes>,
    /// The size in the new build. It is null if that build lacks the group.
    pub new: Option<Bytes>,
}

/// How a group of bytes changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct GrowthNode {
    /// The group's name.
    pub name: String,
    /// True for a row in parentheses, which holds the bytes that have no name at this level.
    pub is_remainder: bool,
    #[serde(flatten)]
    pub growth: Growth,
    /// The groups of the next level.
    pub children: Vec<Self>,
}

/// A kernel that is stored more than once.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Duplicate {
    /// Its name as in the source.
    pub demangled: Option<String>,
    /// Its architecture.
    pub arch: Option<String>,
    /// The form of its code.
    pub kind: &'static str,
    /// The indexes of its copies in `kernels`.
    pub copies: Vec<usize>,
    /// The size of all the copies but the first.
    pub extra: Bytes,
}

/// A code object. Its stored size includes the header and the padding of its entry.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Image {
    /// Where it was found, such as `a.whl > lib.so > .nv_fatbin > entry 7`.
    pub origin: String,
    /// The form of its code, such as `cubin` or `ptx`.
    pub kind: &'static str,
    /// Its architecture.
    pub arch: Option<String>,
    /// On AMD, whether the code needs xnack on or off. It is null if either will do.
    pub xnack: Option<bool>,
    /// On AMD, whether the code needs sramecc on or off. It is null if either will do.
    pub sramecc: Option<bool>,
    /// Whether it is stored compressed.
    pub compressed: bool,
    /// Whether it is a relocatable copy that a device-linked binary keeps.
    pub link_input: bool,
    #[serde(flatten)]
    pub bytes: Bytes,
}

/// What one kernel takes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct KernelSize {
    #[serde(flatten)]
    pub identity: Identity,
    /// Its name without template arguments.
    pub family: Option<String>,
    /// The index of its code object in `images`.
    pub image: usize,
    /// The size of its machine code alone.
    pub code_bytes: Option<u64>,
    #[serde(flatten)]
    pub bytes: Bytes,
}

impl Bytes {
    fn new(bytes: impl Into<Option<size::Bytes>>) -> Self {
        let bytes = bytes.into();
        Self {
            stored_bytes: bytes.map(|bytes| bytes.stored),
            stored_is_share: bytes.map(|bytes| bytes.is_share),
            unpacked_bytes: bytes.and_then(|bytes| bytes.unpacked),
        }
    }
}

impl KernelSize {
    pub fn new(subject: Subject<'_>, account: &Account, function: &Function) -> Self {
        Self {
            identity: Identity::new(subject),
            family: unless_empty(&account.name(function).family),
            image: function.image,
            code_bytes: subject.kernel.resources.code_bytes,
            bytes: Bytes::new(account.function_bytes(function)),
        }
    }
}

/// An account, and how it is to be grouped.
#[derive(Clone, Copy, Debug)]
pub struct Breakdown<'a> {
    pub account: &'a Account,
    /// That of an earlier build, if the change since then is wanted.
    pub against: Option<&'a Account>,
    /// The levels of the tree, unless the usual ones are wanted.
    pub by: &'a [Dimension],
    /// The rows to keep at each level.
    pub top: Option<usize>,
}

impl<'a> Breakdown<'a> {
    fn levels(self) -> &'a [Dimension] {
        const USUAL: &[Dimension] =
            &[Dimension::File, Dimension::Arch, Dimension::Kind, Dimension::Family];
        if self.by.is_empty() { USUAL } else { self.by }
    }

    /// All but the kernels and the errors.
    pub fn summary(self) -> Size {
        let (account, by) = (self.account, self.levels());
        let change =
            self.against.map(|old| Change { old, new: account }).map(|change| SizeChange {
                growth: growth(change.total()),
                old_totals: totals(change.old),
                tree: growth_nodes(change.tree(by, self.top)),
            });
        Size {
            totals: totals(account),
            files: account.files.iter().map(file).collect(),
            architectures: nodes(account.tree(&[Dimension::Arch, Dimension::Kind], None)),
            by: by.iter().map(|level| level.name()).collect(),
            tree: nodes(account.tree(by, self.top)),
            change,
            duplicates: duplicates(account),
            images: images(account),
            kernels: Vec::new(),
            errors: Vec::new(),
        }
    }

    /// A row for each leaf of the tree, with a column for each level. The rows add up to the total.
    pub fn table(self) -> Table {
        let by = self.levels();
        let Some(old) = self.against else {
            let rows = leaves(self.account.tree(by, self.top));
            let table = add_bytes(add_levels(&rows, by), "", |it| Some(it.bytes));
            return table
                .column("images", |it| it.1.images)
                .column("kernels", |it| it.1.kernels)
                .finish();
        };
        let rows = leaves(Change { old, new: self.account }.tree(by, self.top));
        add_bytes(add_bytes(add_levels(&rows, by), "", |it| it.new), "old_", |it| it.old).finish()
    }
}

/// The labels from the top of a tree down, and a value.
type Leaf<'a, Value> = (Vec<Label<'a>>, Value);

fn leaves<Value>(nodes: Vec<Node<'_, Value>>) -> Vec<Leaf<'_, Value>> {
    let mut all = Vec::new();
    for Node { label, value, children } in nodes {
        let below = if children.is_empty() { vec![(Vec::new(), value)] } else { leaves(children) };
        all.extend(below.into_iter().map(|(path, value)| ([&[label], &path[..]].concat(), value)));
    }
    all
}

fn add_levels<'r, 'a, Value>(
    rows: &'r [Leaf<'a, Value>],
    by: &[Dimension],
) -> Builder<'r, Leaf<'a, Value>> {
    by.iter().enumerate().fold(Table::of(rows), |table, (depth, level)| {
        table.column(level.name(), |(path, _)| Some(spell(*path.get(depth)?).into_owned()))
    })
}

fn add_bytes<'r, 'a, Value>(
    table: Builder<'r, Leaf<'a, Value>>,
    prefix: &str,
    bytes: fn(&Value) -> Option<size::Bytes>,
) -> Builder<'r, Leaf<'a, Value>> {
    table
        .column(format!("{prefix}stored_bytes"), |it| Some(bytes(&it.1)?.stored))
        .column(format!("{prefix}unpacked_bytes"), |it| bytes(&it.1)?.unpacked)
        .column(format!("{prefix}stored_is_share"), |it| Some(bytes(&it.1)?.is_share))
}

pub fn spell(label: Label<'_>) -> Cow<'_, str> {
    match label {
        Label::Name(text) | Label::Other(text) => text.into(),
        Label::More(count) => format!("({} more)", grouped(count as u64)).into(),
        Label::Unchanged(count) => format!("({} unchanged)", grouped(count as u64)).into(),
    }
}

fn nodes(tree: Vec<Node<'_>>) -> Vec<SizeNode> {
    Vec::from_iter(tree.into_iter().map(|Node { label, value, children }| SizeNode {
        name: spell(label).into_owned(),
        is_remainder: !matches!(label, Label::Name(_)),
        bytes: Bytes::new(value.bytes),
        images: value.images,
        kernels: value.kernels,
        children: nodes(children),
    }))
}

fn growth_nodes(tree: Vec<Node<'_, Difference>>) -> Vec<GrowthNode> {
    Vec::from_iter(tree.into_iter().map(|Node { label, value, children }| GrowthNode {
        name: spell(label).into_owned(),
        is_remainder: !matches!(label, Label::Name(_)),
        growth: growth(value),
        children: growth_nodes(children),
    }))
}

fn growth(difference: Difference) -> Growth {
    let [old, new] = [difference.old, difference.new].map(|it| it.map(Bytes::new));
    Growth { stored_change: difference.stored(), unpacked_change: difference.unpacked(), old, new }
}

fn totals(account: &Account) -> Totals {
    let size::Figures { bytes, images, kernels } = account.total();
    let (gpu_bytes, input_bytes) = (account.gpu_bytes(), account.input_bytes);
    Totals { gpu_bytes, images, input_bytes, kernels, bytes: Bytes::new(bytes) }
}

fn file(file: &size::File) -> HostFile {
    let section = |it: &size::HostSection| HostSection { bytes: it.bytes, name: it.name.clone() };
    HostFile {
        bytes: file.bytes,
        gpu_bytes: file.gpu_bytes(),
        origin: file.origin.to_string(),
        sections: file.sections.iter().map(section).collect(),
        zipped_bytes: file.zipped_bytes,
    }
}

fn images(account: &Account) -> Vec<Image> {
    Vec::from_iter(account.images.iter().map(|image| Image {
        origin: image.origin.to_string(),
        kind: image.kind.name(),
        arch: image.arch.map(Arch::processor_name),
        xnack: image.arch.and_then(Arch::gfx).and_then(|gfx| gfx.xnack),
        sramecc: image.arch.and_then(Arch::gfx).and_then(|gfx| gfx.sramecc),
        compressed: image.is_compressed,
        link_input: image.is_link_input,
        bytes: Bytes::new(account.image_figures(image).bytes),
    }))
}

fn duplicates(account: &Account) -> Vec<Duplicate> {
    Vec::from_iter(account.duplicates().each.into_iter().map(|duplicate| {
        let first = &account.functions[duplicate.copies[0]];
        let image = &account.images[first.image];
        Duplicate {
            demangled: unless_empty(&account.name(first).demangled),
            arch: image.arch.map(Arch::processor_name),
            kind: image.kind.name(),
            copies: duplicate.copies,
            extra: Bytes::new(duplicate.extra),
        }
    }))
}

//! The JSON document: totals, trees, files and code objects, and last the list of kernels.

use std::borrow::Cow;

use isascope_model::Arch;
use isascope_size::{Account, Bytes, Difference, Dimension, Figures, Function, Label, Node};
use serde::Serialize;
use serde_json::{Value, json};

use super::{Report, spell};
use crate::Subject;
use crate::json::{Identity, write_item};

/// The text before the items of `kernels`, and how many bytes of the first item to leave out.
pub fn json_start(report: Report<'_>) -> (String, usize) {
    let (account, by) = (report.build.account, report.data_levels());
    let tree = |by, top| nodes(account.tree(by, top), FiguresItem::new);
    let mut text = "{\"schema\":1".to_owned();
    let mut add = |name: &str, value: serde_json::Result<String>| {
        text += &format!(",\n\"{name}\":{}", value.expect("the items have only string keys"));
    };
    add("totals", Ok(totals(account).to_string()));
    add("files", Ok(files(account).to_string()));
    add("architectures", serde_json::to_string(&tree(&[Dimension::Arch, Dimension::Kind], None)));
    add("by", serde_json::to_string(&Vec::from_iter(by.iter().map(|level| level.name()))));
    add("tree", serde_json::to_string(&tree(by, report.top)));
    let change = report.change().map(|change| ChangeItem {
        difference: DifferenceItem::new(change.total()),
        old_totals: totals(change.old),
        tree: nodes(change.tree(by, report.top), DifferenceItem::new),
    });
    add("change", serde_json::to_string(&change));
    add("duplicates", serde_json::to_string(&duplicates(account)));
    add("images", serde_json::to_string(&images(account)));
    (text + ",\n\"kernels\":[", ",".len())
}

/// Writes an item of `kernels`.
pub fn write_kernel(out: &mut Vec<u8>, subject: &Subject<'_>, account: &Account, of: &Function) {
    #[derive(Serialize)]
    struct Item<'a> {
        #[serde(flatten)]
        identity: Identity<'a>,
        family: Option<&'a str>,
        image: usize,
        code_bytes: Option<u64>,
        #[serde(flatten)]
        bytes: BytesItem,
    }
    let item = Item {
        identity: Identity::new(subject),
        family: Some(account.name(of).family.as_str()).filter(|family| !family.is_empty()),
        image: of.image,
        code_bytes: subject.kernel.resources.code_bytes,
        bytes: BytesItem::new(account.function_bytes(of)),
    };
    write_item(out, &item);
}

#[derive(Serialize)]
struct BytesItem {
    stored_bytes: Option<u64>,
    stored_is_share: Option<bool>,
    unpacked_bytes: Option<u64>,
}

impl BytesItem {
    fn new(bytes: Option<Bytes>) -> Self {
        Self {
            stored_bytes: bytes.map(|bytes| bytes.stored),
            stored_is_share: bytes.map(|bytes| bytes.is_share),
            unpacked_bytes: bytes.and_then(|bytes| bytes.unpacked),
        }
    }
}

#[derive(Serialize)]
struct FiguresItem {
    #[serde(flatten)]
    bytes: BytesItem,
    images: usize,
    kernels: usize,
}

impl FiguresItem {
    fn new(Figures { bytes, images, kernels }: Figures) -> Self {
        Self { bytes: BytesItem::new(Some(bytes)), images, kernels }
    }
}

#[derive(Serialize)]
struct DifferenceItem {
    stored_change: i64,
    unpacked_change: Option<i64>,
    old: Option<BytesItem>,
    new: Option<BytesItem>,
}

impl DifferenceItem {
    fn new(difference: Difference) -> Self {
        let [old, new] =
            [difference.old, difference.new].map(|it| it.map(Some).map(BytesItem::new));
        Self {
            stored_change: difference.stored(),
            unpacked_change: difference.unpacked(),
            old,
            new,
        }
    }
}

#[derive(Serialize)]
struct ChangeItem<'a> {
    #[serde(flatten)]
    difference: DifferenceItem,
    old_totals: Value,
    tree: Vec<NodeItem<'a, DifferenceItem>>,
}

#[derive(Serialize)]
struct NodeItem<'a, Item> {
    name: Cow<'a, str>,
    is_remainder: bool,
    #[serde(flatten)]
    item: Item,
    children: Vec<Self>,
}

fn nodes<Sum, Item>(tree: Vec<Node<'_, Sum>>, item: fn(Sum) -> Item) -> Vec<NodeItem<'_, Item>> {
    Vec::from_iter(tree.into_iter().map(|Node { label, value, children }| NodeItem {
        name: spell(label),
        is_remainder: !matches!(label, Label::Name(_)),
        item: item(value),
        children: nodes(children, item),
    }))
}

fn totals(account: &Account) -> Value {
    let mut totals = json!(FiguresItem::new(account.total()));
    totals["input_bytes"] = account.input_bytes.into();
    totals["gpu_bytes"] = account.gpu_bytes().into();
    totals
}

fn files(account: &Account) -> Value {
    Value::from_iter(account.files.iter().map(|file| {
        let sections = file.sections.iter().map(|it| json!({"name": it.name, "bytes": it.bytes}));
        json!({
            "origin": file.origin.to_string(),
            "bytes": file.bytes,
            "zipped_bytes": file.zipped_bytes,
            "gpu_bytes": file.gpu_bytes(),
            "sections": Value::from_iter(sections),
        })
    }))
}

fn images(account: &Account) -> impl Serialize {
    #[derive(Serialize)]
    struct Item {
        origin: String,
        kind: &'static str,
        arch: Option<String>,
        xnack: Option<bool>,
        sramecc: Option<bool>,
        compressed: bool,
        link_input: bool,
        #[serde(flatten)]
        bytes: BytesItem,
    }
    Vec::from_iter(account.images.iter().map(|image| Item {
        origin: image.origin.to_string(),
        kind: image.kind.name(),
        arch: image.arch.map(Arch::processor_name),
        xnack: image.arch.and_then(Arch::gfx).and_then(|gfx| gfx.xnack),
        sramecc: image.arch.and_then(Arch::gfx).and_then(|gfx| gfx.sramecc),
        compressed: image.is_compressed,
        link_input: image.is_link_input,
        bytes: BytesItem::new(Some(account.image_figures(image).bytes)),
    }))
}

fn duplicates(account: &Account) -> impl Serialize {
    #[derive(Serialize)]
    struct Item<'a> {
        demangled: Option<&'a str>,
        arch: Option<String>,
        kind: &'static str,
        copies: Vec<usize>,
        extra: BytesItem,
    }
    Vec::from_iter(account.duplicates().each.into_iter().map(|duplicate| {
        let first = &account.functions[duplicate.copies[0]];
        let image = &account.images[first.image];
        Item {
            demangled: Some(account.name(first).demangled.as_str()).filter(|name| !name.is_empty()),
            arch: image.arch.map(Arch::processor_name),
            kind: image.kind.name(),
            copies: duplicate.copies,
            extra: BytesItem::new(Some(duplicate.extra)),
        }
    }))
}

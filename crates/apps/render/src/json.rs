//! JSON documents: `{"schema": 1, LIST: [...], "errors": [...]}`, with one item on each line.
//!
//! Items are rendered apart, each after a comma. The frame leaves out that of the first.

use std::io::{self, Write};

use isascope_results::diagnostic::{Diagnostic, Fault};
use isascope_results::subject::{Identity, Subject};
use serde::Serialize;

/// The text before the items.
pub fn start(list: &str) -> String {
    format!("{{\"schema\":1,\"{list}\":[")
}

/// Writes a result that ends in `kernels` and `errors`. In `summary`, both are still empty.
pub(crate) fn write_whole(
    out: &mut dyn Write,
    (summary, formatter): (impl Serialize, impl serde_json::ser::Formatter),
    kernels: impl Iterator<Item = impl Serialize>,
    errors: &[Diagnostic],
) -> io::Result<()> {
    let mut start = serde_json::Serializer::with_formatter(Vec::new(), formatter);
    Joined { first: serde_json::json!({"schema": 1}), second: summary }.serialize(&mut start)?;
    let (mut text, list) = (start.into_inner(), b"\"kernels\":[");
    let at = text.windows(list.len()).rposition(|it| it == list).expect("it has that field");
    out.write_all(&text[..at + list.len()])?;
    for (at, kernel) in kernels.enumerate() {
        text.clear();
        write_item(&mut text, &kernel);
        out.write_all(&text[usize::from(at == 0)..])?;
    }
    out.write_all(&end(errors, None))
}

/// The text after the items, with the parts of the input that could not be read, and the
/// source text that was left out.
pub fn end(errors: &[Diagnostic], source_note: Option<&str>) -> Vec<u8> {
    let mut out = b"\n],\"errors\":".to_vec();
    write_value(&mut out, &Fault::all(errors));
    if let Some(note) = source_note {
        out.extend_from_slice(b",\"source_left_out\":");
        write_value(&mut out, &note);
    }
    out.extend_from_slice(b"}\n");
    out
}

const NO_FAILURE: &str = "the keys are strings and numbers, and memory takes any write";

pub(crate) fn write_value(out: &mut Vec<u8>, value: &impl Serialize) {
    serde_json::to_writer(out, value).expect(NO_FAILURE);
}

pub fn to_vec(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect(NO_FAILURE)
}

pub fn write_item(out: &mut Vec<u8>, item: &impl Serialize) {
    out.extend_from_slice(b",\n");
    write_value(out, item);
}

/// The fields of two objects as those of one.
#[derive(Serialize)]
pub(crate) struct Joined<First, Second> {
    #[serde(flatten)]
    pub(crate) first: First,
    #[serde(flatten)]
    pub(crate) second: Second,
}

/// Writes an item of `kernels`: the kernel's identity, and then a result.
pub(crate) fn write_kernel(out: &mut Vec<u8>, subject: Subject<'_>, result: &impl Serialize) {
    write_item(out, &Joined { first: Identity::new(subject), second: result });
}

//! What is told about a text that could be read.

use isascope_amdgpu_source::ItemKind;
use isascope_model::Gfx;

use super::target::Assembled;
use crate::decode;

/// More instructions that were not encoded are only counted.
const MAX_NAMED_UNKNOWN: usize = 10;

/// Something to tell about a text that could be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Remark {
    /// A part of it was not understood, or it has a `.warning`.
    Warning(String),
    /// What was assumed, or what `.print` printed.
    Note(String),
}

pub(super) fn assumed(name: &str, gfx: Gfx) -> Remark {
    Remark::Note(format!("{name} names no target, and was read as {gfx}; --arch gives another"))
}

pub(super) fn of_source(assembled: &Assembled) -> Vec<Remark> {
    let (output, mut remarks) = (&assembled.output, Vec::new());
    if assembled.is_guess && !output.functions.is_empty() {
        remarks.push(assumed(&output.files[0], assembled.gfx));
    }
    remarks.extend(output.printed.iter().cloned().map(Remark::Note));
    let mut warn = |text| remarks.push(Remark::Warning(text));
    output.warnings.iter().for_each(|it| warn(format!("{}:{}: {}", it.file, it.line, it.cause)));
    // Without a table nothing is encoded, and that is told once, when code is asked for.
    let has_table = decode::table(assembled.gfx, None).is_ok();
    let mut unknown = assembled.items().filter(|_| has_table).filter_map(|item| match &item.kind {
        ItemKind::Unknown { text, reason } => Some((item.place, text, reason)),
        _ => None,
    });
    for (place, text, reason) in unknown.by_ref().take(MAX_NAMED_UNKNOWN) {
        let at = format!("{}:{}", output.files[place.file as usize], place.line);
        let name = text.split_whitespace().next().unwrap_or_default();
        warn(format!("{at}: cannot encode `{name:.80}`: {reason}; later offsets may be wrong"));
    }
    if let more @ 1.. = unknown.count() {
        warn(format!("{}: {more} more cannot be encoded", output.files[0]));
    }
    remarks
}

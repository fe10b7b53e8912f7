//! What one code object is made of.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::hash::Hasher;
use std::ops::Range;
use std::sync::LazyLock;

use isascope_model::{Kernel, Kind};
use regex::bytes::Regex;
use twox_hash::XxHash64;

use crate::elf::{self, Claims, Sections};

/// The section of a text that cannot be split by function.
pub(crate) const UNSPLIT_TEXT: &str = "(unsplit text)";

/// A kernel or device function, as its front end found it.
#[derive(Clone, Debug)]
pub struct Placed {
    /// What is known of it.
    pub kernel: Kernel,
    /// Where it lies, if the front end tells.
    pub span: Option<Span>,
    /// False if a filter leaves it out.
    pub is_wanted: bool,
}

/// Where a function lies in its code object.
#[derive(Clone, Debug)]
pub struct Span {
    /// Its code.
    pub code: Range<usize>,
    /// Where the padding after that ends.
    pub padded_end: usize,
}

/// The bytes of one section that one function has, or that none has.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cell {
    pub(crate) function: Option<usize>,
    pub(crate) section: usize,
    pub(crate) bytes: u64,
}

/// A code object's bytes by function and section.
#[derive(Clone, Debug)]
pub struct Contents {
    pub(crate) bytes: u64,
    /// Each with a hash of its code, if it is known where that is.
    pub(crate) functions: Vec<(Placed, Option<u64>)>,
    pub(crate) sections: Vec<Cow<'static, str>>,
    /// In the order of the functions. They add up to `bytes`.
    pub(crate) cells: Vec<Cell>,
}

impl Contents {
    /// Splits an unpacked code object.
    pub fn new(kind: Kind, image: &[u8], mut functions: Vec<Placed>) -> Self {
        // Opaque code, and text with one kernel in it, is all that kernel's.
        if let [Placed { span: span @ None, .. }] = functions.as_mut_slice() {
            *span = Some(Span { code: 0..image.len(), padded_end: image.len() });
        }
        let spans = functions.iter().enumerate().filter_map(|(index, function)| {
            let span = function.span.as_ref()?;
            Some((span.code.start..span.padded_end, index))
        });
        let mut owners = Vec::from_iter(spans);
        let of_text = |rest: &'static str, code: &'static str, owners: &Claims| Sections {
            names: vec![rest.into(), code.into()],
            claims: owners.iter().map(|(range, _)| (range.clone(), 1)).collect(),
        };
        let opaque = || Sections { names: vec!["(opaque)".into()], claims: Vec::new() };
        let names = functions.iter().map(|it| it.kernel.name.as_str());
        let sections = match kind {
            Kind::Ptx => of_text("(PTX outside functions)", "(PTX functions)", &owners),
            Kind::Assembly | Kind::Sass => of_text(UNSPLIT_TEXT, UNSPLIT_TEXT, &owners),
            _ => elf::sections(image, names, &mut owners).unwrap_or_else(opaque),
        };
        let with_digest = |function: Placed| {
            let code = function.span.as_ref().and_then(|span| image.get(span.code.clone()));
            let digest = code.filter(|_| function.is_wanted).map(|code| digest(kind, code));
            (function, digest)
        };
        Self {
            bytes: image.len() as u64,
            functions: functions.into_iter().map(with_digest).collect(),
            cells: cells(sections.claims, owners, image.len()),
            sections: sections.names,
        }
    }
}

/// Lays the claims of functions over those of sections.
fn cells(sections: Claims, owners: Claims, len: usize) -> Vec<Cell> {
    let (sections, owners) = (runs(sections, len), runs(owners, len));
    let (mut sections, mut owners) = (sections.iter().peekable(), owners.iter().peekable());
    let (mut sums, mut position) = (BTreeMap::new(), 0);
    while let (Some(&&(section_end, section)), Some(&&(owner_end, function))) =
        (sections.peek(), owners.peek())
    {
        let end = section_end.min(owner_end);
        *sums.entry((function, section.unwrap_or(0))).or_default() += (end - position) as u64;
        position = end;
        sections.next_if(|run| run.0 == end);
        owners.next_if(|run| run.0 == end);
    }
    sums.into_iter().map(|((function, section), bytes)| Cell { function, section, bytes }).collect()
}

/// Cuts `0..len` into runs, each with its end and its claimant. A byte goes to the first claim.
fn runs(mut claims: Claims, len: usize) -> Vec<(usize, Option<usize>)> {
    claims.sort_by_key(|(range, _)| range.start);
    let (mut runs, mut position) = (Vec::new(), 0);
    let ends =
        claims.into_iter().flat_map(|(range, by)| [(range.start, None), (range.end, Some(by))]);
    for (end, claimant) in ends.chain([(len, None)]) {
        if end.min(len) > position {
            position = end.min(len);
            runs.push((position, claimant));
        }
    }
    runs
}

fn digest(kind: Kind, code: &[u8]) -> u64 {
    /// PTX numbers these by the function's place in its module.
    static NUMBERED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\$L__BB[0-9]+|__local_depot[0-9]+").expect("the pattern is valid")
    });
    if kind != Kind::Ptx {
        return XxHash64::oneshot(0, code);
    }
    let mut hasher = XxHash64::with_seed(0);
    NUMBERED.split(code).for_each(|text| hasher.write(text));
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_byte_is_counted_once_whatever_is_claimed() {
        let sections = vec![(10..30, 1), (20..40, 2), (25..26, 3), (90..500, 3)];
        let owners = vec![(35..50, 1), (0..15, 0), (200..300, 2)];
        let found = cells(sections, owners, 100);
        let found = found.iter().map(|cell| (cell.function, cell.section, cell.bytes));
        let unowned = [(None, 0, 40), (None, 1, 15), (None, 2, 5), (None, 3, 10)];
        let owned = [(Some(0), 0, 10), (Some(0), 1, 5), (Some(1), 0, 10), (Some(1), 2, 5)];
        assert_eq!(Vec::from_iter(found), [unowned, owned].concat());
    }
}

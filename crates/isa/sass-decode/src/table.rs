//! The tables of all architectures, compiled in as text and parsed one form at a time.

use std::num::NonZeroU16;
use std::sync::OnceLock;

use crate::Decoded;
use crate::bits::Pattern;
use crate::form::Form;
use crate::shape::{KeyedForm, Shapes, Verdict};
use crate::tables::TABLES;
use crate::word;

const OPCODE_HEADING: &str = "\nopcode ";
/// Opcodes per lazily made page of the index, so that start-up touches little memory.
const PAGE: usize = 64;

type Page = Box<[OnceLock<Box<[Candidate]>>; PAGE]>;

/// A form that is parsed once a word has its fixed bits.
#[derive(Debug)]
struct Candidate {
    fixed: Pattern,
    source: &'static str,
    parsed: OnceLock<Option<Box<KeyedForm>>>,
}

impl Candidate {
    fn new(source: &'static str) -> Option<Candidate> {
        Some(Candidate { fixed: Form::fixed_bits(source)?, source, parsed: OnceLock::new() })
    }

    #[inline]
    fn form(&self) -> Option<&KeyedForm> {
        self.parsed.get_or_init(|| KeyedForm::parse(self.source).map(Box::new)).as_deref()
    }
}

/// The instruction set of one architecture.
#[derive(Debug)]
pub struct Table {
    source: &'static str,
    pages: [OnceLock<Page>; word::OPCODE_COUNT / PAGE],
    shapes: Shapes,
}

impl Table {
    /// The table for an architecture such as `sm_90a`, or `None` if there is none.
    pub fn for_arch(name: &str) -> Option<&'static Table> {
        static LOADED: [OnceLock<Box<Table>>; TABLES.len()] =
            [const { OnceLock::new() }; TABLES.len()];
        let at = TABLES.iter().position(|(arch, _)| *arch == name)?;
        Some(LOADED[at].get_or_init(|| Box::new(Table::new(TABLES[at].1))))
    }

    /// A table from its text, which is not looked at until a word needs it.
    pub fn new(source: &'static str) -> Table {
        Table { source, pages: [const { OnceLock::new() }; _], shapes: Shapes::new() }
    }

    /// Decodes a word, or returns `None` unless the table accounts for all of it.
    #[inline]
    pub fn decode(&self, word: u128) -> Option<Decoded<'_>> {
        if !word::has_valid_stall(word) {
            return None;
        }
        let opcode = word::opcode(word);
        let page = self.pages[usize::from(opcode) / PAGE]
            .get_or_init(|| Box::new([const { OnceLock::new() }; PAGE]));
        let candidates = page[usize::from(opcode) % PAGE]
            .get_or_init(|| forms(self.section(opcode)).filter_map(Candidate::new).collect());
        for candidate in candidates.iter().filter(|candidate| candidate.fixed.matches(word)) {
            if let Some(keyed) = candidate.form()
                && let Verdict::Covered(kept) = self.shapes.judge(keyed, word)
            {
                let (template, slot) = kept.unzip();
                let shape = slot.and_then(|slot| NonZeroU16::new(slot as u16 + 1));
                return Some(Decoded { form: &keyed.form, template, shape, word });
            }
        }
        None
    }

    /// The first form in the table's own text that does not parse, which `decode` would pass over.
    pub fn malformed_form(&self) -> Option<&'static str> {
        let mut forms = self.source.split(OPCODE_HEADING).flat_map(forms);
        let parse = |source| Form::fixed_bits(source).and(Form::parse(source));
        forms.find(|source| parse(source).is_none_or(|form| !form.is_well_formed()))
    }

    /// The text of an opcode's forms, its own or inherited.
    fn section(&self, opcode: u16) -> &'static str {
        let parent = || Some(Table::for_arch(header(self.source, "inherits"))?.section(opcode));
        find_section(self.source, opcode).or_else(parent).unwrap_or("")
    }
}

fn forms(section: &'static str) -> impl Iterator<Item = &'static str> {
    section.split("\nform").skip(1)
}

/// The rest of the line that starts with `key`, among those before the first empty line.
fn header(source: &'static str, key: &str) -> &'static str {
    let mut lines = source.lines().take_while(|line| !line.is_empty());
    lines.find_map(|line| line.strip_prefix(key)).unwrap_or("").trim()
}

/// Bisects the text, whose sections are sorted by opcode.
fn find_section(source: &'static str, opcode: u16) -> Option<&'static str> {
    let finder = memchr::memmem::Finder::new(OPCODE_HEADING);
    let next_heading = |from: usize| finder.find(&source.as_bytes()[from..]);
    let (mut low, mut high) = (0, source.len());
    while low < high {
        let middle = low + (high - low) / 2;
        let Some(distance) = next_heading(middle) else {
            high = middle;
            continue;
        };
        let start = middle + distance + OPCODE_HEADING.len();
        let (number, rest) = source[start..].split_at_checked(4)?;
        match u16::from_str_radix(number, 16).ok()?.cmp(&opcode) {
            std::cmp::Ordering::Less => low = start,
            std::cmp::Ordering::Greater => high = middle,
            std::cmp::Ordering::Equal => {
                return rest.get(..next_heading(start + 4).unwrap_or(rest.len()));
            }
        }
    }
    None
}

//! The text for each value of a field.

use std::sync::{Arc, OnceLock};

use crate::cells::{split, split_once};
use crate::page::{Entry, Extra, PAGE_ENTRIES, Page, SEPARATOR};
use crate::template;

/// Of a wider field only the first values are kept, as offsets are mostly small.
const MAX_CACHED_BITS: u32 = 16;
const WIDE_CACHED_ENTRIES: u32 = 4096;

/// The length of a literal in bytes, and its text for each of its classes.
type Literal = (usize, Arc<Dictionary>);

#[derive(Debug)]
enum Content {
    Only(Entry),
    /// Every `period`th value has the next text. Those between repeat it, or are something else.
    Run {
        template: Box<str>,
        period: u32,
        between: Entry,
    },
    /// Another dictionary, repeated as often as fits, with text around its entries.
    Block {
        inner: Arc<Dictionary>,
        before: Box<str>,
        after: Box<str>,
    },
    Literal {
        bytes: usize,
        classes: Arc<Dictionary>,
    },
}

/// The entries for all the values of some bits.
#[derive(Debug)]
pub struct Dictionary {
    bits: u32,
    /// Each holds from its first value up to that of the next.
    spans: Vec<(u32, Content)>,
    /// Entries are spelled out a page at a time, when one of them is first used.
    pages: Box<[OnceLock<Box<Page<Literal>>>]>,
}

impl Dictionary {
    /// Reads what follows the name in a line of `dictionaries.txt`. `find` gives those it refers to.
    pub fn parse(line: &str, find: &mut dyn FnMut(&str) -> Option<Arc<Self>>) -> Option<Self> {
        let mut cells = split(line, b'\t');
        let bits: u32 = cells.next()?.parse().ok().filter(|&bits| bits < 32)?;
        let spans = cells.map(|span| parse_span(span, find)).collect::<Option<Vec<_>>>()?;
        let cached = if bits > MAX_CACHED_BITS { WIDE_CACHED_ENTRIES } else { 1 << bits };
        let pages = (0..cached.div_ceil(PAGE_ENTRIES)).map(|_| OnceLock::new()).collect();
        (spans.first()?.0 == 0).then_some(Self { bits, spans, pages })
    }

    /// The number of values.
    pub fn size(&self) -> u32 {
        1 << self.bits
    }

    /// Appends the text of a value, if it has one.
    pub fn write(&self, value: u32, out: &mut Vec<u8>) -> Entry {
        self.write_separated(value, SEPARATOR.len(), out)
    }

    /// [`Self::write`], after a comma and a space less the first `skipped` of those.
    #[inline]
    pub(crate) fn write_separated(&self, value: u32, skipped: usize, out: &mut Vec<u8>) -> Entry {
        match self.page(value) {
            Some(page) => page.write(value, skipped, out),
            None => {
                out.extend_from_slice(&SEPARATOR[skipped..]);
                self.spell(value, out)
            }
        }
    }

    /// The text of a value in a dictionary of at most 16 bits.
    #[inline]
    pub fn text(&self, value: u32) -> Option<&[u8]> {
        self.page(value)?.text(value)
    }

    /// If a value stands for the literal: its length in bytes, and its text for each of its classes.
    #[inline]
    pub fn literal(&self, value: u32) -> Option<(usize, &Self)> {
        match self.page(value)?.extra(value)? {
            Extra::Literal((bytes, classes)) => Some((*bytes, classes)),
            _ => None,
        }
    }

    fn find_literal(&self, value: u32) -> Extra<Literal> {
        match &self.span(value).1 {
            Content::Literal { bytes, classes } => Extra::Literal((*bytes, Arc::clone(classes))),
            Content::Block { inner, .. } => inner.find_literal(value % inner.size()),
            _ => Extra::None,
        }
    }

    /// Appends the values that have this text, in order.
    pub fn find(&self, text: &str, found: &mut Vec<u32>) {
        let ends = self.spans.iter().skip(1).map(|(start, _)| *start).chain([self.size()]);
        let mut spelled = Vec::new();
        for ((start, content), end) in self.spans.iter().zip(ends) {
            match content {
                Content::Run { template, period, .. } => {
                    let steps = match template.split_once('{') {
                        None if **template == *text => None,
                        Some((head, _)) if text.starts_with(head) => {
                            steps_to(template, head.len(), text)
                        }
                        _ => continue,
                    };
                    let steps = steps.map_or(0..end - start, |steps| {
                        steps.saturating_mul(*period)
                            ..steps.saturating_add(1).saturating_mul(*period)
                    });
                    let values = (steps.start..steps.end.min(end - start)).map(|step| start + step);
                    found.extend(values.filter(|&value| {
                        spelled.clear();
                        self.spell(value, &mut spelled) == Entry::Text && spelled == text.as_bytes()
                    }));
                }
                Content::Block { inner, before, after } => {
                    let rest =
                        text.strip_prefix(&**before).and_then(|it| it.strip_suffix(&**after));
                    let Some(rest) = rest else { continue };
                    let mut within = Vec::new();
                    inner.find(rest, &mut within);
                    let blocks = (*start..end).step_by(inner.size() as usize);
                    found.extend(blocks.flat_map(|block| within.iter().map(move |it| block + it)));
                }
                Content::Only(_) | Content::Literal { .. } => {}
            }
        }
    }

    #[inline]
    fn page(&self, value: u32) -> Option<&Page<Literal>> {
        let page = self.pages.get((value / PAGE_ENTRIES) as usize)?;
        Some(page.get_or_init(|| self.spell_page(value - value % PAGE_ENTRIES)))
    }

    #[cold]
    fn spell_page(&self, first: u32) -> Box<Page<Literal>> {
        Page::new(|index, text| match first + index {
            value if value >= self.size() => (Entry::Invalid, Extra::None),
            value => match self.spell(value, text) {
                Entry::Literal => (Entry::Literal, self.find_literal(value)),
                entry => (entry, Extra::None),
            },
        })
    }

    fn span(&self, value: u32) -> &(u32, Content) {
        &self.spans[self.spans.partition_point(|(start, _)| *start <= value) - 1]
    }

    fn spell(&self, value: u32, out: &mut Vec<u8>) -> Entry {
        self.spell_within(value, value, out)
    }

    /// `whole` is the value of the field, of which a block's `value` is the low bits.
    fn spell_within(&self, value: u32, whole: u32, out: &mut Vec<u8>) -> Entry {
        let (start, content) = self.span(value);
        match content {
            Content::Only(entry) => *entry,
            Content::Literal { .. } => Entry::Literal,
            Content::Run { period, between, .. }
                if *between != Entry::Text && !(value - start).is_multiple_of(*period) =>
            {
                *between
            }
            Content::Run { template, period, .. } => {
                template::write(template, whole, (value - start) / period, out);
                Entry::Text
            }
            Content::Block { inner, before, after } => {
                let len = out.len();
                out.extend_from_slice(before.as_bytes());
                let entry = inner.spell_within(value % inner.size(), whole, out);
                out.extend_from_slice(after.as_bytes());
                if entry != Entry::Text {
                    out.truncate(len);
                }
                entry
            }
        }
    }
}

/// How many steps a template's first counter, at `start`, takes to the number there in `text`.
/// `None` if it is no counter. A number that it never reaches gives too many steps.
fn steps_to(template: &str, start: usize, text: &str) -> Option<u32> {
    let (first, step, radix) = template::parse_counter(template[start + 1..].split_once('}')?.0)?;
    let is_digit = |(at, byte): &(usize, u8)| {
        char::from(*byte).is_digit(radix)
            || (radix, *byte) == (16, b'x')
            || (*at, *byte) == (0, b'-')
    };
    let len = text[start..].bytes().enumerate().take_while(is_digit).count();
    let steps = template::parse_number(&text[start..start + len])
        .and_then(|(number, _)| number.checked_sub(first)?.checked_div(step));
    Some(steps.and_then(|steps| steps.try_into().ok()).unwrap_or(u32::MAX))
}

fn parse_span(
    span: &str,
    find: &mut dyn FnMut(&str) -> Option<Arc<Dictionary>>,
) -> Option<(u32, Content)> {
    let (head, text) = split_once(span, b'=').unwrap_or((span, ""));
    let (start, kind) = head.split_at(head.bytes().take_while(u8::is_ascii_digit).count());
    let mark = |text: &str| match text.as_bytes().last() {
        Some(b'!') => Entry::Invalid,
        Some(b'?') => Entry::Illegal,
        _ => Entry::Text,
    };
    let content = match kind.split_at_checked(1) {
        None => Content::Run { template: text.into(), period: 1, between: Entry::Text },
        Some(("/", marked)) => {
            let period = marked.trim_end_matches(['!', '?']).parse().ok().filter(|&it| it > 0)?;
            Content::Run { template: text.into(), period, between: mark(marked) }
        }
        Some((">", name)) => {
            let (before, after) = split_once(text, b'$').unwrap_or_default();
            Content::Block { inner: find(name)?, before: before.into(), after: after.into() }
        }
        Some(("#", literal)) => {
            let (bytes, name) = split_once(literal, b'>')?;
            Content::Literal { bytes: bytes.parse().ok()?, classes: find(name)? }
        }
        Some(_) => Content::Only(mark(kind)),
    };
    Some((start.parse().ok()?, content))
}

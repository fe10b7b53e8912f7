//! Turns the entries of a dictionary into a short line of spans.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::Arc;

use isascope_amdgpu_decode::Dictionary;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::counter::Counter;

/// The entry for one value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Cell {
    Text(String),
    Invalid,
    Illegal,
    /// Its length, and the name of its dictionary of classes.
    Literal(usize, String),
}

/// Dictionaries by name. A name is a hash of the line, so it is the same in every run.
#[derive(Default)]
pub struct Store {
    pub lines: BTreeMap<String, String>,
    parsed: FxHashMap<String, Arc<Dictionary>>,
}

pub fn name_of(line: &str) -> String {
    format!("{:08x}", FxBuildHasher.hash_one(line).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32)
}

impl Store {
    pub fn add(&mut self, cells: &[Cell]) -> String {
        let packed = pack(cells);
        self.lines.extend(packed.inner);
        self.add_line(packed.line)
    }

    pub fn add_line(&mut self, line: String) -> String {
        let name = name_of(&line);
        let old = self.lines.insert(name.clone(), line.clone());
        assert!(old.is_none_or(|old| old == line), "two dictionaries are called {name}");
        name
    }

    pub fn get(&mut self, name: &str) -> Option<Arc<Dictionary>> {
        if !self.parsed.contains_key(name) {
            let line = self.lines.get(name)?.clone();
            let dictionary = Dictionary::parse(&line, &mut |name| self.get(name))?;
            self.parsed.insert(name.to_owned(), Arc::new(dictionary));
        }
        self.parsed.get(name).cloned()
    }
}

/// A dictionary's line, with those of the blocks that it refers to.
struct Packed {
    line: String,
    inner: BTreeMap<String, String>,
}

impl Packed {
    /// Blocks are shared with other dictionaries, so they count for less.
    fn cost(&self) -> usize {
        2 * self.line.len() + self.inner.values().map(String::len).sum::<usize>()
    }
}

fn pack(cells: &[Cell]) -> Packed {
    const FEW_SPANS: usize = 6;
    let bits = cells.len().ilog2();
    let spans = spans(cells);
    let flat = Packed { line: format!("{bits}\t{}", spans.join("\t")), inner: BTreeMap::new() };
    if spans.len() <= FEW_SPANS {
        return flat;
    }
    let sizes = [16, 32, 64, 128, 256, 1024]
        .into_iter()
        .filter(|&size| size < cells.len() && cells.len() / size <= 2048);
    [flat]
        .into_iter()
        .chain(sizes.map(|size| pack_blocks(cells, size)))
        .min_by_key(Packed::cost)
        .unwrap_or_else(|| unreachable!())
}

fn pack_blocks(cells: &[Cell], size: usize) -> Packed {
    let mut packed = Packed { line: cells.len().ilog2().to_string(), inner: BTreeMap::new() };
    let (mut start, mut last_reference) = (0, String::new());
    while start < cells.len() {
        let block = &cells[start..start + size];
        // A block that is one span may go on into the next ones.
        let (span, len) = span_at(&cells[start..]);
        if len >= size {
            packed.line += &format!("\t{start}{span}");
            (start, last_reference) = (start + len - len % size, String::new());
            continue;
        }
        let (before, after, core) = strip(block);
        let line = format!("{}\t{}", size.ilog2(), spans(&core).join("\t"));
        let around = if before.is_empty() && after.is_empty() {
            String::new()
        } else {
            format!("={before}${after}")
        };
        let reference = format!(">{}{around}", name_of(&line));
        if reference != last_reference {
            packed.line += &format!("\t{start}{reference}");
        }
        packed.inner.insert(name_of(&line), line);
        (start, last_reference) = (start + size, reference);
    }
    packed
}

/// The text that all entries start and end with, and the entries without it.
fn strip(cells: &[Cell]) -> (String, String, Vec<Cell>) {
    let texts = || {
        cells.iter().filter_map(|cell| {
            if let Cell::Text(text) = cell { Some(text.as_bytes()) } else { None }
        })
    };
    let has_marker = texts().any(|text| text.contains(&b'{'))
        || cells.iter().any(|cell| matches!(cell, Cell::Literal(..)));
    let Some(first) = texts().next().filter(|_| !has_marker) else {
        return (String::new(), String::new(), cells.to_vec());
    };
    let is_within_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    let mut head = texts()
        .map(|text| text.iter().zip(first).take_while(|(a, b)| a == b).count())
        .min()
        .unwrap_or(0);
    head -= first[..head].iter().rev().take_while(|&&byte| is_within_word(byte)).count();
    let shared = |text: &[u8]| {
        text[head..]
            .iter()
            .rev()
            .zip(first[head..].iter().rev())
            .take_while(|(a, b)| a == b)
            .count()
    };
    let mut tail = texts().map(shared).min().unwrap_or(0);
    tail -= first[first.len() - tail..].iter().take_while(|&&byte| is_within_word(byte)).count();
    let core = cells.iter().map(|cell| match cell {
        Cell::Text(text) => Cell::Text(text[head..text.len() - tail].to_owned()),
        other => other.clone(),
    });
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    (text(&first[..head]), text(&first[first.len() - tail..]), core.collect())
}

fn spans(cells: &[Cell]) -> Vec<String> {
    let mut start = 0;
    let mut spans = Vec::new();
    while start < cells.len() {
        let (span, len) = span_at(&cells[start..]);
        spans.push(format!("{start}{span}"));
        start += len;
    }
    spans
}

/// The longest span that the cells start with, without its first value, and its length.
fn span_at(cells: &[Cell]) -> (String, usize) {
    let repeats = cells.iter().take_while(|cell| **cell == cells[0]).count();
    let text = match &cells[0] {
        Cell::Invalid => return ("!".to_owned(), repeats),
        Cell::Illegal => return ("?".to_owned(), repeats),
        Cell::Literal(bytes, classes) => return (format!("#{bytes}>{classes}"), repeats),
        Cell::Text(text) => text,
    };
    let counting = [1, 2, 4].into_iter().filter_map(|period| {
        let Cell::Text(next) = cells.get(period)? else { return None };
        let counter = Counter::between(text, next)?;
        let (between, mark) = match &cells[1] {
            Cell::Invalid => (Some(Cell::Invalid), "!"),
            Cell::Illegal => (Some(Cell::Illegal), "?"),
            _ => (None, ""),
        };
        let mut spelled = Vec::new();
        let fits = |(at, cell): &(usize, &Cell)| match (&between, cell) {
            (Some(between), _) if at % period != 0 => *cell == between,
            (_, Cell::Text(text)) => counter.spell(at / period, &mut spelled) == text.as_bytes(),
            _ => false,
        };
        let len = cells.iter().enumerate().take_while(fits).count();
        let head = if period == 1 { String::new() } else { format!("/{period}{mark}") };
        (len > 2 * period).then(|| (format!("{head}={}", counter.template()), len))
    });
    counting.chain([(format!("={text}"), repeats)]).max_by_key(|(_, len)| *len).unwrap_or_default()
}

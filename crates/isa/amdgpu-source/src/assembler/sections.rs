//! Sections. Of those that hold no code, only the size and a digest of each variable are kept.

use rustc_hash::FxHashMap;

use super::Assembler;
use crate::error::Step;
use crate::expression::Address;
use crate::text::cursor::Cursor;
use crate::{Item, ItemKind, Label, Section, limits};

pub struct Growing {
    pub size: u64,
    pub code: Option<Section>,
    /// In order, each label of data with its offset and the [`content_digest`] of what follows it.
    variables: Vec<(String, u64, u32)>,
}

/// A longer run of one pattern counts by its length, and not byte by byte.
const MAX_DIGESTED_RUN: u64 = 256;

/// The digest of some bytes at an offset in a variable. Those of its parts add up, and zeros add
/// nothing, so padding does not count.
pub fn content_digest(offset: u64, bytes: &[u8]) -> u32 {
    let mix = |(&byte, at): (&u8, u64)| {
        let word =
            (offset.wrapping_add(at) << 8 | u64::from(byte)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        if byte == 0 {
            0
        } else {
            ((word ^ word >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32) as u32
        }
    };
    bytes.iter().zip(0..).map(mix).fold(0, u32::wrapping_add)
}

#[derive(Default)]
pub struct Sections {
    pub all: Vec<Growing>,
    by_name: FxHashMap<String, usize>,
    current: usize,
    previous: usize,
    stack: Vec<(usize, usize)>,
    code_bytes: u64,
    items: usize,
}

impl Sections {
    pub fn new() -> Self {
        let mut sections = Self::default();
        sections.switch(".text", None);
        sections
    }

    pub fn here(&self) -> Address {
        Address { section: self.current, offset: self.all[self.current].size }
    }

    /// The current section, if it holds code.
    pub fn code(&mut self) -> Option<&mut Section> {
        self.all[self.current].code.as_mut()
    }

    pub fn switch(&mut self, name: &str, flags: Option<&str>) {
        self.previous = self.current;
        self.current = *self.by_name.entry(name.to_owned()).or_insert_with(|| {
            let is_code = matches!(name, ".text" | ".hsatext" | ".init" | ".fini")
                || name.starts_with(".text.")
                || flags.is_some_and(|flags| flags.contains('x'));
            let code = is_code.then(|| Section { name: name.to_owned(), ..Section::default() });
            self.all.push(Growing { size: 0, code, variables: Vec::new() });
            self.all.len() - 1
        });
    }

    pub fn pop(&mut self) -> Step {
        (self.current, self.previous) =
            self.stack.pop().ok_or("`.popsection` follows no `.pushsection`")?;
        Ok(())
    }

    pub fn go_back(&mut self) {
        std::mem::swap(&mut self.current, &mut self.previous);
    }

    pub fn label(&mut self, name: &str) {
        let section = &mut self.all[self.current];
        match &mut section.code {
            Some(code) => {
                code.labels.push(Label { name: name.to_owned(), offset: code.bytes.len() as u32 })
            }
            None => section.variables.push((name.to_owned(), section.size, 0)),
        }
    }

    /// The labels of data, each with its digest.
    pub fn take_variables(&mut self) -> FxHashMap<String, u32> {
        let all = self.all.iter_mut().flat_map(|section| section.variables.drain(..));
        all.map(|(name, _, digest)| (name, digest)).collect()
    }

    /// The code sections that are not empty, each with its number among all sections.
    pub fn filled(&self) -> impl Iterator<Item = (usize, &Section)> {
        let filled = self.all.iter().enumerate().filter(|(_, section)| section.size > 0);
        filled.filter_map(|(number, section)| Some((number, section.code.as_ref()?)))
    }

    pub fn into_code(self) -> Vec<Section> {
        self.all
            .into_iter()
            .filter(|section| section.size > 0)
            .filter_map(|section| section.code)
            .collect()
    }
}

impl Assembler<'_> {
    pub(super) fn section(&mut self, mut cursor: Cursor, push: bool) -> Step {
        let name = cursor.raw_string().unwrap_or_else(|| {
            let rest = cursor.rest();
            cursor.take(rest.find(',').unwrap_or(rest.len())).trim_end()
        });
        if name.is_empty() {
            return Err("expected the name of a section".into());
        }
        cursor.eat(",");
        let flags = cursor.raw_string().or(cursor.rest().contains("#execinstr").then_some("x"));
        if push {
            self.sections.stack.push((self.sections.current, self.sections.previous));
        }
        self.sections.switch(name, flags);
        Ok(())
    }

    /// Adds one item: `pattern`, `times` over.
    pub(super) fn emit(&mut self, kind: ItemKind, pattern: &[u8], times: u64) -> Step {
        let sections = &mut self.sections;
        let section = &mut sections.all[sections.current];
        let size = times.saturating_mul(pattern.len() as u64);
        if let Some((_, start, digest)) = section.variables.last_mut() {
            let offset = section.size - *start;
            *digest = digest.wrapping_add(match times {
                ..=MAX_DIGESTED_RUN => content_digest(offset, &pattern.repeat(times as usize)),
                _ => content_digest(offset ^ times << 32, pattern),
            });
        }
        section.size = section.size.saturating_add(size);
        self.symbols.here.offset = section.size;
        let Some(code) = section.code.as_mut().filter(|_| size > 0) else { return Ok(()) };
        sections.code_bytes = sections.code_bytes.saturating_add(size);
        sections.items += 1;
        if sections.code_bytes > limits::CODE_BYTES {
            return Err(format!("the code is larger than {} bytes", limits::CODE_BYTES));
        }
        if sections.items > limits::ITEMS {
            return Err(format!("the code has more than {} instructions", limits::ITEMS));
        }
        let offset = code.bytes.len() as u32;
        if matches!(kind, ItemKind::Unknown { .. }) {
            code.uncertain_from.get_or_insert(offset);
        }
        if times == 1 {
            code.bytes.extend_from_slice(pattern);
        } else {
            code.bytes.append(&mut pattern.repeat(times as usize));
        }
        let (line, place, comment) =
            (self.stream.top_line(), self.stream.place, self.stream.comment());
        code.items.push(Item {
            kind,
            offset,
            size: size as u32,
            line,
            place,
            comment,
            loc: self.loc.clone(),
        });
        Ok(())
    }
}

//! Sections. Of those that hold no code, only the size and a digest of each variable are kept.

use rustc_hash::FxHashMap;

use crate::error::Step;
use crate::expression::Address;
use crate::{Label, Section};

pub struct Growing {
    pub size: u64,
    pub code: Option<Section>,
    /// In order, each label of data with its offset and the [`content_digest`] of what follows it.
    pub variables: Vec<(String, u64, u32)>,
}

/// The digest of some bytes at an offset in a variable. Those of its parts add up, and zeros add
/// nothing, so padding does not count.
pub fn content_digest(offset: u64, bytes: &[u8]) -> u32 {
    let mix = |(&byte, at): (&u8, u64)| {
        let word =
            (offset.wrapping_add(at) << 8 | u64::from(byte)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mixed = (word ^ word >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32;
        if byte == 0 { 0 } else { mixed as u32 }
    };
    bytes.iter().zip(0..).map(mix).fold(0, u32::wrapping_add)
}

#[derive(Default)]
pub struct Sections {
    pub all: Vec<Growing>,
    by_name: FxHashMap<String, usize>,
    pub current: usize,
    pub previous: usize,
    pub stack: Vec<(usize, usize)>,
    pub code_bytes: u64,
    pub items: usize,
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
        let filled = self.all.into_iter().filter(|section| section.size > 0);
        filled.filter_map(|section| section.code).collect()
    }
}

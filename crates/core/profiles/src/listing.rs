//! The instructions that a table lists beside its counts.

use std::fmt::Write;

use isascope_model::target::Vendor;
use isascope_model::{Arch, SourceMap};

use crate::limits::{MAX_FUNCTION_BYTES, MAX_INSTRUCTION_BYTES};

/// One function, as far as a profile lists it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listing {
    /// Whose code it is.
    pub vendor: Vendor,
    /// Mangled or not, as the profiler has it.
    pub name: String,
    /// False if the profile has none, so that the name was made from the address.
    pub is_named: bool,
    /// Its GPU, if the profile says.
    pub arch: Option<Arch>,
    /// Where it starts: on AMD in its code object, and on NVIDIA in memory.
    pub address: u64,
    /// Whether it has only the instructions that were sampled.
    pub is_sampled: bool,
    /// In order of their offsets.
    pub rows: Vec<Row>,
}

/// One instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    /// Bytes from the function's start.
    pub offset: u32,
    /// As the profiler printed it.
    pub text: String,
    /// Its lines as `FILE:LINE`, from the innermost, with ` -> ` between them.
    pub source: String,
}

impl Listing {
    /// One with no instructions yet.
    pub(crate) fn new(vendor: Vendor, name: &str, address: u64) -> Self {
        let (name, is_named) = match name.trim() {
            "" => (format!("function_at_{address:#x}"), false),
            name => (name.replace(char::is_control, " "), true),
        };
        Self { vendor, name, is_named, arch: None, address, is_sampled: false, rows: Vec::new() }
    }

    /// Adds the next instruction. Returns its offset, or what is wrong with it.
    pub(crate) fn push(
        &mut self,
        address: u64,
        text: &str,
        source: &str,
    ) -> Result<u32, &'static str> {
        let offset = address.checked_sub(self.address).filter(|&it| it < MAX_FUNCTION_BYTES);
        let offset = offset.ok_or("this instruction lies outside its function")? as u32;
        if self.rows.last().is_some_and(|last| last.offset >= offset) {
            return Err("the instructions are not in order of address; give the table unsorted");
        }
        let text = Vec::from_iter(text.trim_end_matches([' ', ';']).split_whitespace()).join(" ");
        // The text goes on to a parser of listings, for which anything else would be a directive.
        let is_instruction = text.starts_with(|it: char| it.is_ascii_alphabetic() || it == '@')
            && text.len() <= MAX_INSTRUCTION_BYTES
            && text.bytes().all(|it| matches!(it, b' '..=b'~') && !b";\"\\".contains(&it))
            && !text.split(' ').next().unwrap_or_default().contains([':', '=']);
        if !is_instruction || text.contains("//") || !offset.is_multiple_of(4) {
            return Err("this is no instruction");
        }
        self.rows.push(Row { offset, text, source: source.to_owned() });
        Ok(offset)
    }

    /// As its vendor's disassembler would print it, without the instructions' bits.
    pub fn text(&self) -> Vec<u8> {
        let (name, start) = (&self.name, self.address.min(u64::MAX - MAX_FUNCTION_BYTES));
        let mut out = match (self.vendor, self.arch) {
            (Vendor::Nvidia, Some(arch)) => format!("\tcode for {arch}\n\t\tFunction : {name}\n"),
            (Vendor::Nvidia, None) => format!("\t\tFunction : {name}\n"),
            (Vendor::Amd, _) => format!("{start:016x} <{name}>:\n"),
        };
        for Row { offset, text, .. } in &self.rows {
            let _ = match self.vendor {
                Vendor::Nvidia => writeln!(out, "\t/*{offset:04x}*/ {text} ;"),
                Vendor::Amd => writeln!(out, "\t{text} // {:012X}:", start + u64::from(*offset)),
            };
        }
        out.extend((self.vendor == Vendor::Nvidia).then_some("\t\t..........\n"));
        out.into_bytes()
    }

    /// Which line each instruction came from.
    pub fn source_map(&self) -> SourceMap {
        let mut map = SourceMap::default();
        for row in &self.rows {
            let frames = row.source.rsplit(" -> ").take(SourceMap::MAX_DEPTH);
            let frame = frames.fold(None, |caller, frame| {
                let line = frame
                    .rsplit_once(':')
                    .and_then(|(file, line)| Some((file, line.parse().ok()?)));
                let Some((file, line)) = line else { return caller };
                let file = map.file(file);
                Some(map.frame(file, line, caller))
            });
            map.start_run(row.offset, frame);
        }
        map
    }
}

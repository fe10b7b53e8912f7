//! How results name an instruction, a source line and a register.

use std::borrow::Cow;
use std::fmt;

use isascope_model::{
    self as model, Access, Code, InstId, Instruction, Label, Listing, Register, RegisterFile,
    SourceMap,
};
use schemars::JsonSchema;
use serde::Serialize;

/// Where a listing's instructions came from.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    /// Their lines.
    pub map: &'a SourceMap,
    /// The text of a line, if its file can be read.
    pub text: &'a dyn Fn(model::SourceLine<'_>) -> Option<String>,
}

impl fmt::Debug for Source<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.map.fmt(f)
    }
}

/// Names the places of one kernel.
#[derive(Clone, Copy, Debug)]
pub struct Places<'kernel> {
    /// Its code.
    pub code: &'kernel Code,
    /// Its source lines, of which it may have none.
    pub source: Source<'kernel>,
}

/// An instruction that a result refers to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(extend("x-str" = "{text}"))]
pub struct Place {
    /// Its offset in bytes from the kernel's start. In PTX, its position from 0.
    pub offset: u32,
    /// Its line in the input, if that is PTX or assembly.
    pub line: Option<u32>,
    /// The instruction, as the vendor prints it.
    pub text: String,
    /// Its source lines, from the innermost inlined call outwards.
    pub source: Vec<SourceLine>,
}

/// A line of a source file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(extend("x-str" = "{file}:{line}"))]
pub struct SourceLine {
    /// The path that the compiler recorded.
    pub file: String,
    /// The line's number, from 1.
    pub line: u32,
}

impl From<model::SourceLine<'_>> for SourceLine {
    fn from(model::SourceLine { file, line }: model::SourceLine<'_>) -> Self {
        Self { file: file.to_owned(), line }
    }
}

/// The guard without its `@`, which would make a spreadsheet take it for a formula, and the rest.
pub fn split_guard(text: &str) -> (&str, &str) {
    text.strip_prefix('@').and_then(|rest| rest.split_once(' ')).unwrap_or(("", text))
}

/// The line of an instruction in source text, if the input is that.
pub fn text_line(code: &Code, index: impl Into<InstId>) -> Option<u32> {
    code.listing
        .is_source()
        .then(|| code.listing.line(&code.listing.instructions()[index.into()]))?
}

/// As the first column of a listing has it: `0x01a0`, or `line 12` of source text.
pub fn position(code: &Code, index: impl Into<InstId> + Copy) -> String {
    position_in(&code.listing, index.into().as_usize())
}

/// The same where there is only a listing.
pub fn position_in(listing: &Listing, index: usize) -> String {
    let instruction = &listing.instructions()[index];
    match listing.line(instruction) {
        Some(line) => format!("line {line}"),
        None => format!("{:#06x}", instruction.offset),
    }
}

/// The label that stands in place of the offset that an instruction names.
#[inline]
pub fn target_label<'a>(listing: &'a Listing, instruction: &Instruction) -> Option<&'a Label> {
    // PTX names its targets itself.
    let is_named = listing.is_source() && instruction.encoding.bytes().is_empty();
    listing.label_at(instruction.target.filter(|_| !is_named)?)
}

/// An instruction's text, with that label.
pub fn labelled_text(code: &Code, index: InstId) -> Cow<'_, str> {
    let (listing, instruction) = (&code.listing, &code.listing.instructions()[index]);
    match target_label(listing, instruction) {
        Some(label) => format!("{}{}", listing.text_before_target(instruction), label.name).into(),
        None => code.text(index).trim_end().into(),
    }
}

/// An instruction's opcode with its modifiers.
pub fn mnemonic(code: &Code, index: InstId) -> &str {
    let text = split_guard(code.text(index)).1;
    text.split(' ').next().unwrap_or(text)
}

/// Such as `gemm.cu:12`.
pub fn short(line: model::SourceLine<'_>) -> String {
    format!("{}:{}", line.file_name(), line.line)
}

impl<'kernel> Places<'kernel> {
    /// The line that the kernel's author wrote.
    pub fn own_line(self, index: impl Into<InstId>) -> Option<model::SourceLine<'kernel>> {
        self.source.map.own_line_at(self.code.offset(index))
    }

    /// Such as `0x01a0 LDG.E gemm.cu:12`.
    pub fn brief(self, index: InstId) -> String {
        let line = self.own_line(index).map_or(String::new(), |line| format!(" {}", short(line)));
        format!("{} {}{line}", position(self.code, index), mnemonic(self.code, index))
    }

    /// A line's place and, if its file can be read, its text.
    pub fn quoted(self, line: Option<model::SourceLine<'_>>) -> String {
        let Some(line) = line else { return "(no line)".to_owned() };
        format!("{}  {}", short(line), (self.source.text)(line).unwrap_or_default())
    }

    pub fn place(self, index: InstId) -> Place {
        let offset = self.code.offset(index);
        Place {
            offset,
            line: text_line(self.code, index),
            text: self.code.text(index).to_owned(),
            source: self.source.map.lines_at(offset).map(Into::into).collect(),
        }
    }
}

/// Such as `R4`, `vcc_lo` or `%rd3`. Every word of a wide virtual register has its name.
pub fn register_name(code: &Code, Register { file, number }: Register) -> String {
    let names = &code.flow.names;
    let before = &names[..names.partition_point(|name| (name.file, name.first) <= (file, number))];
    match (before.last().filter(|name| name.file == file), file.prefix()) {
        (Some(known), _) => known.name.clone(),
        (None, Some(prefix)) => format!("{prefix}{number}"),
        (None, None) if matches!(file, RegisterFile::Scc | RegisterFile::M0) => {
            file.name().to_lowercase()
        }
        (None, None) => {
            format!("{}_{}", file.name().to_lowercase(), if number == 0 { "lo" } else { "hi" })
        }
    }
}

/// The names of a run of registers, each once. Both halves of a pair such as `vcc` make one name.
pub fn register_names(code: &Code, registers: Access) -> Vec<String> {
    if registers.file.prefix().is_none() && registers.count == 2 {
        return vec![registers.file.name().to_lowercase()];
    }
    let mut names = Vec::from_iter(registers.registers().map(|each| register_name(code, each)));
    names.dedup();
    names
}

/// Such as `R4-R7`. Virtual registers are listed.
pub fn register_range(code: &Code, registers: Access) -> String {
    match &register_names(code, registers)[..] {
        [first, .., last] if code.flow.names.is_empty() => format!("{first}-{last}"),
        names => names.join(" "),
    }
}

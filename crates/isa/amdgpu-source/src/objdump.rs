//! Reads text saved from `llvm-objdump -d`.
//!
//! Lines that are not part of a listing, such as a shell's prompt or the source lines of `-S`, are passed over.

use crate::text::cursor::Cursor;
use crate::text::lines::physical_lines;

/// The listing of one code object.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Listing {
    /// In the order of the text.
    pub functions: Vec<Function>,
    /// The first line that has other text before its instruction.
    pub garbled_line: Option<u32>,
}

/// The code under one symbol.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Function {
    /// `None` for instructions before any symbol.
    pub name: Option<String>,
    /// If addresses were printed.
    pub address: Option<u64>,
    /// The labels of `--symbolize-operands`, each with the index of the instruction after it.
    pub labels: Vec<(String, usize)>,
    /// In order. Where `...` stood for zeros, their addresses jump.
    pub instructions: Vec<Instruction>,
}

/// A line of code.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Instruction {
    /// Its line in the text, from 1.
    pub line: u32,
    /// Without the comment.
    pub text: String,
    /// If it was printed.
    pub address: Option<u64>,
    /// Its words in memory order; empty if they were not printed.
    pub bytes: Vec<u8>,
    /// The file and line that `-l` last gave in this function.
    pub source: Option<(std::sync::Arc<str>, u32)>,
}

/// Whether the text looks like a listing, and not like assembly source.
pub fn is_listing(text: &[u8]) -> bool {
    let is_heading = |line: &[u8]| {
        let line = String::from_utf8_lossy(line);
        is_amdgpu_heading(&line) || symbol(&line).is_some()
    };
    // In a log, any amount of other output comes first.
    physical_lines(text).take(100).any(|(_, line)| is_heading(line))
        || (memchr::memmem::find(text, b"file format elf64-amdgpu").is_some()
            && physical_lines(text).any(|(_, line)| is_heading(line)))
}

/// The AMDGPU listings in the text.
pub fn read(text: &[u8]) -> Vec<Listing> {
    let mut listings = Vec::new();
    let mut listing = Listing::default();
    let mut is_amdgpu = true;
    let mut source = None;
    for (number, line) in physical_lines(text) {
        let line = String::from_utf8_lossy(line);
        if line.contains("file format ") && !line.starts_with(';') {
            is_amdgpu = is_amdgpu_heading(&line);
            listings.push(std::mem::take(&mut listing));
        } else if !is_amdgpu {
            continue;
        } else if let Some(note) = line.strip_prefix("; ") {
            source = position(note).or(source);
        } else if let Some((address, name)) = symbol(&line) {
            match listing.functions.last_mut().filter(|_| is_label(name)) {
                Some(function) => {
                    function.labels.push((name.to_owned(), function.instructions.len()))
                }
                None => {
                    source = None;
                    let name = Some(name.to_owned());
                    listing.functions.push(Function { name, address, ..Function::default() });
                }
            }
        } else if is_garbled(&line) {
            listing.garbled_line = listing.garbled_line.or(Some(number));
        } else if let Some(instruction) = instruction(&line) {
            let function = match listing.functions.last_mut() {
                Some(function) => function,
                None => listing
                    .functions
                    .push_mut(Function { address: instruction.address, ..Function::default() }),
            };
            let (line, source) = (number, source.clone());
            function.instructions.push(Instruction { line, source, ..instruction });
        }
    }
    listings.push(listing);
    listings.retain(|listing| !listing.functions.is_empty() || listing.garbled_line.is_some());
    listings
}

fn is_amdgpu_heading(line: &str) -> bool {
    let file = line.trim_end().strip_suffix("file format elf64-amdgpu");
    file.is_some_and(|file| file.trim_end().ends_with(':'))
}

/// `0000000000001000 <name>:`, or `<name>:`.
fn symbol(line: &str) -> Option<(Option<u64>, &str)> {
    let (address, name) = line.trim().strip_suffix(">:")?.split_once('<')?;
    let parsed = u64::from_str_radix(address.trim_end(), 16).ok();
    (address.is_empty() || parsed.is_some()).then_some((parsed, name))
}

fn is_label(name: &str) -> bool {
    name.strip_prefix('L').is_some_and(|digits| digits.parse::<u32>().is_ok())
}

/// `path/name.cl:12`, which a line of source hardly ever looks like.
fn position(note: &str) -> Option<(std::sync::Arc<str>, u32)> {
    let (file, line) = note.trim_end().rsplit_once(':')?;
    let line = line.parse().ok()?;
    (!file.starts_with([' ', '\t']) && file.contains(['.', '/', '\\'])).then(|| (file.into(), line))
}

fn is_mnemonic(word: &str) -> bool {
    matches!(word, ".long" | ".byte" | "exp" | "export")
        || (word.contains('_') && word.starts_with(|letter: char| letter.is_ascii_lowercase()))
}

/// Whether it has an instruction's address and words, but does not start with an instruction.
fn is_garbled(line: &str) -> bool {
    const ADDRESS_DIGITS: usize = 12;
    let Some((text, comment)) = line.rsplit_once("// ") else { return false };
    let is_address =
        |it: &str| it.len() == ADDRESS_DIGITS && it.bytes().all(|it| it.is_ascii_hexdigit());
    let is_name =
        |word: &str| word.bytes().all(|it| it.is_ascii_alphanumeric() || b"_.".contains(&it));
    let is_start = |word| is_name(word) && (is_mnemonic(word) || word.starts_with('.'));
    comment.split_once(": ").is_some_and(|(address, _)| is_address(address))
        && text.split_whitespace().next().is_some_and(|word| !is_start(word))
}

fn instruction(line: &str) -> Option<Instruction> {
    let (text, comment) = line.split_once("//").unwrap_or((line, ""));
    let (address, words) = comment.split_once(':').unwrap_or_default();
    let address = u64::from_str_radix(address.trim(), 16).ok();
    let mut cursor = Cursor::new(text);
    let mnemonic = cursor.name()?;
    if address.is_none()
        && !(is_mnemonic(mnemonic) && line.starts_with([' ', '\t']) && !cursor.eat(":"))
    {
        return None;
    }
    let words = words.split_ascii_whitespace().map_while(|word| {
        let value = u32::from_str_radix(word, 16).ok().filter(|_| matches!(word.len(), 2 | 8))?;
        Some(value.to_le_bytes().into_iter().take(word.len() / 2))
    });
    Some(Instruction {
        text: text.trim().to_owned(),
        address,
        bytes: words.flatten().collect(),
        ..Instruction::default()
    })
}

//! Turns the lines of a PTX file into kernels of codes.

use std::io::Write;

use anyhow::Result;
use isascope_ptx::{Definition, Module};
use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};

use super::operands::Line;
use super::trace::Trace;
use super::vocabulary::{List, Mnemonic, Vocabulary, lines};
use super::window::{Dependency, Window};
use crate::output::Output;

pub(super) struct Kernel<'text> {
    pub(super) name: &'text [u8],
    /// For each opcode of the vocabulary.
    pub(super) counts: Vec<u64>,
    pub(super) readable: Vec<u8>,
    pub(super) coded: Vec<u8>,
    /// The offset in the file of each instruction that is encoded.
    pub(super) starts: Vec<usize>,
}

impl<'text> Kernel<'text> {
    fn new(name: &'text [u8], opcodes: &List) -> Self {
        let counts = vec![0; opcodes.entries.len()];
        Self { name, counts, readable: Vec::new(), coded: Vec::new(), starts: Vec::new() }
    }

    /// The opcodes that it has, with their counts.
    pub(super) fn used(&self, opcodes: &List) -> impl Iterator<Item = (String, u64)> {
        let used = opcodes.entries.iter().zip(&self.counts).filter(|(_, count)| **count > 0);
        used.map(|(opcode, count)| (String::from_utf8_lossy(opcode).into_owned(), *count))
    }
}

/// Each line that has `globl` in it, by its offset, with the name that it gives to a kernel.
fn announcements(text: &[u8]) -> Vec<(usize, &[u8])> {
    let (mut found, mut end) = (Vec::new(), 0);
    while let Some(at) = memmem::find(&text[end..], b"globl").map(|skip| end + skip) {
        let start = memchr::memrchr2(b'\n', b'\r', &text[..at]).map_or(0, |before| before + 1);
        end = memchr::memchr2(b'\n', b'\r', &text[at..]).map_or(text.len(), |len| at + len);
        let words = text[start..end].split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
        found.extend(words.take(3).last().map(|name| (start, name)));
    }
    found
}

/// `module` is what the real parser makes of the text, if it can read it.
pub(super) fn kernels<'text>(
    text: &'text [u8],
    module: Option<&'text Module>,
    vocabulary: &Vocabulary,
    mut output: Option<&mut Output>,
) -> Result<Vec<Kernel<'text>>> {
    let announcements = announcements(text);
    let announced = FxHashSet::from_iter(announcements.iter().map(|(_, name)| *name));
    let definitions = || module.into_iter().flat_map(Module::definitions);
    let defined = FxHashSet::from_iter(definitions().map(|function| function.name.as_bytes()));
    let is_static = |f: &Definition<'_>| f.is_entry && !announced.contains(f.name.as_bytes());
    let mut statics = definitions().filter(is_static).peekable();
    let mut announcements = announcements.iter().peekable();

    let mut kernels: Vec<Kernel<'text>> = Vec::new();
    let mut encoder =
        Encoder { trace: output.is_some().then(Trace::default), ..Encoder::default() };
    for (start, line) in lines(text) {
        if let Some((_, name)) = announcements.next_if(|(at, _)| *at == start) {
            kernels.push(Kernel::new(name, &vocabulary.opcodes));
            continue;
        }
        while let Some(entry) = statics.next_if(|entry| entry.start < start + line.len()) {
            // A comment with another name before it still announces it.
            let is_waiting =
                |last: &Kernel<'_>| last.starts.is_empty() && !defined.contains(last.name);
            if !kernels.last().is_some_and(is_waiting) {
                kernels.push(Kernel::new(entry.name.as_bytes(), &vocabulary.opcodes));
            }
        }
        let (indent, line) = (line.len() - line.trim_ascii_start().len(), line.trim_ascii());
        if let (Some(kernel), false) = (kernels.last_mut(), line.is_empty()) {
            encoder.add_line(kernel, vocabulary, text, start + indent, line.len());
        }
        if let (Some(output), Some(trace)) = (&mut output, &mut encoder.trace) {
            output.write_all(&trace.0)?;
            trace.0.clear();
        }
    }
    Ok(kernels)
}

#[derive(Default)]
struct Encoder<'text> {
    mnemonics: FxHashMap<&'text [u8], Mnemonic>,
    window: Window<'text>,
    line: Line<'text>,
    trace: Option<Trace>,
}

impl<'text> Encoder<'text> {
    fn add_line(
        &mut self,
        kernel: &mut Kernel<'text>,
        vocabulary: &Vocabulary,
        text: &'text [u8],
        start: usize,
        len: usize,
    ) {
        let Self { mnemonics, window, line, trace } = self;
        trace.iter_mut().for_each(|trace| trace.line(&text[start..][..len]));
        let Some(first) = line.start(&text[start..], len) else { return };
        let mnemonic = match mnemonics.get(first) {
            Some(known) => known,
            None => match vocabulary.mnemonic(first) {
                Some(new) => mnemonics.entry(first).or_insert(new),
                None => return,
            },
        };
        trace.iter_mut().for_each(|trace| trace.mnemonic(first));
        line.read_operands(mnemonic);

        let mut nearest = Dependency::default();
        for source in &line.sources {
            let Some(found @ Dependency { distance, .. }) = window.find(source) else { continue };
            if nearest.distance == 0 || distance < nearest.distance {
                nearest = found;
            }
            // The trace gives the class of the nearest source so far, not that of this one.
            trace
                .iter_mut()
                .for_each(|trace| trace.dependency(source, Dependency { distance, ..nearest }));
        }
        line.destinations.iter().for_each(|name| window.push(name, mnemonic.class));
        trace.iter_mut().for_each(|trace| trace.verdict(line.address, nearest, window));

        kernel.counts[mnemonic.opcode] += 1;
        kernel.starts.push(start);
        kernel.readable.extend_from_slice(&mnemonic.readable);
        kernel.coded.extend_from_slice(&mnemonic.code);
        match line.commas + 1 {
            digit @ ..10 => kernel.coded.push(b'0' + digit as u8),
            count => drop(write!(kernel.coded, "{count}")),
        }
        kernel.coded.extend_from_slice(&[b'0' + nearest.distance, b'0' + nearest.class, b'\n']);
    }
}

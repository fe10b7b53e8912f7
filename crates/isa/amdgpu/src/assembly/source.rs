//! The functions of a source text.

use std::ops::Range;
use std::sync::Arc;

use isascope_amdgpu_decode::Table;
use isascope_amdgpu_source::{self as source, Item, ItemKind, Relocation, Section};
use isascope_model::{Instruction, Kernel, Listing, Note, NoteKind, Setting, SourceMap, Supplied};

use super::target::{self, Assembled};
use super::{Assembly, Function, Remark, Settings, kernels, locs, write_printable};
use crate::decode::{self, Code, Outside};
use crate::{Error, Label, labels, lexer};

/// More instructions that were not encoded are only counted.
const MAX_NAMED_UNKNOWN: usize = 10;

/// Version 2's `amd_kernel_code_t`, which is between a kernel's label and its code.
const HEADER_BYTES: u32 = 256;

/// A function's place in its section.
#[derive(Clone, Debug)]
pub(super) struct Body {
    pub(super) section: Arc<Section>,
    /// From its label up to the next function.
    padded: Range<u32>,
    /// Without any header or padding.
    code: Range<u32>,
    /// The labels that start functions, which are no operands.
    function_names: Arc<[String]>,
    source_files: Arc<locs::Files>,
}

pub(super) fn open(text: &[u8], settings: &Settings) -> Result<(Assembly, Vec<Kernel>), Error> {
    // Blank lines give everything in a part of a file the line that it has in the whole.
    let placed;
    let text = match settings.lines_before {
        0 => text,
        count => {
            placed = [&vec![b'\n'; count as usize], text].concat();
            &placed
        }
    };
    let assembled = target::assemble(text, settings)?;
    let remarks = remarks(&assembled);
    let Assembled { output, gfx, is_guess, needs_wave64 } = assembled;
    let sections = Vec::from_iter(output.sections.into_iter().map(Arc::new));
    let mut names = Vec::from_iter(output.functions.iter().filter_map(|each| each.name.clone()));
    names.sort_unstable();
    let function_names = Arc::from(names);
    let source_files = Arc::new(locs::Files::new(&output.source_files));

    let start_of = |function: &source::Function| {
        let before =
            function.items.start.checked_sub(1).map(|at| &sections[function.section].items[at]);
        let is_header = |item: &&Item| item.kind == ItemKind::Header && item.size == HEADER_BYTES;
        before.filter(is_header).map_or(function.bytes.start, |header| header.offset)
    };
    let (mut functions, mut kernels) = (Vec::new(), Vec::new());
    for (index, function) in output.functions.iter().enumerate() {
        let (section, start) = (&sections[function.section], start_of(function));
        let later =
            output.functions[index..].iter().take_while(|next| next.section == function.section);
        let end =
            later.map(start_of).find(|&next| next > start).unwrap_or(section.bytes.len() as u32);
        let kernel = kernels.push_mut(kernels::describe(function, section));
        kernel.wave_size = match is_guess {
            true => function.resources.wavefront_size.and(kernel.wave_size),
            false => gfx.fixed_wave_size().or(kernel.wave_size),
        };
        let wave_size = kernel.wave_size.filter(|_| !is_guess);
        kernel.descriptor =
            wave_size.and_then(|size| super::descriptor(&function.resources, gfx, size));
        kernel.supplied = (function.resources.inputs.filter(|_| !is_guess))
            .map(|inputs| Supplied::new(gfx, inputs.sgprs, inputs.has_scratch, inputs.dimensions));
        let from = section.relocations.partition_point(|it| it.offset < start);
        let relocations = section.relocations[from..].iter().take_while(|it| it.offset < end);
        let named = relocations.filter_map(|it| output.variables.get(&it.symbol).copied());
        functions.push(Function {
            name: kernel.name.clone(),
            address: start.into(),
            padded_bytes: (end - start) as usize,
            settings: kernels::settings(&function.resources, gfx)
                .into_iter()
                .chain(Setting::variables(named))
                .collect(),
            may_be_cut: function.name.is_some()
                && !function.has_size
                && output
                    .functions
                    .get(index + 1)
                    .is_none_or(|next| next.section != function.section)
                && section.items[function.items.clone()]
                    .last()
                    .is_none_or(|last| last.kind != ItemKind::Data),
            wave_size: kernel.wave_size.or(needs_wave64.then_some(64)),
            body: super::Body::Source(Body {
                section: Arc::clone(section),
                padded: start..end,
                code: function.bytes.clone(),
                function_names: Arc::clone(&function_names),
                source_files: Arc::clone(&source_files),
            }),
        });
    }
    Ok((Assembly { gfx: (!is_guess).then_some(gfx), functions, remarks, read_for: gfx }, kernels))
}

fn remarks(assembled: &Assembled) -> Vec<Remark> {
    let output = &assembled.output;
    let mut remarks = Vec::new();
    if assembled.is_guess && !output.functions.is_empty() {
        remarks.push(target::assumed(&output.files[0], assembled.gfx));
    }
    remarks.extend(output.printed.iter().cloned().map(Remark::Note));
    let warnings =
        output.warnings.iter().map(|each| format!("{}:{}: {}", each.file, each.line, each.cause));
    remarks.extend(warnings.map(Remark::Warning));
    // Without a table nothing is encoded, and that is told once, when code is asked for.
    let has_table = decode::table(assembled.gfx, None).is_ok();
    let mut unknown = assembled.items().filter(|_| has_table).filter_map(|item| match &item.kind {
        ItemKind::Unknown { text, reason } => Some((item.place, text, reason)),
        _ => None,
    });
    for (place, text, reason) in unknown.by_ref().take(MAX_NAMED_UNKNOWN) {
        let (file, name) = (
            &output.files[place.file as usize],
            text.split_whitespace().next().unwrap_or_default(),
        );
        remarks.push(Remark::Warning(format!(
            "{file}:{}: cannot encode `{name:.80}`: {reason}; later offsets may be wrong",
            place.line
        )));
    }
    if let more @ 1.. = unknown.count() {
        remarks
            .push(Remark::Warning(format!("{}: {more} more cannot be encoded", output.files[0])));
    }
    remarks
}

/// Whether a label becomes a symbol of the code object.
fn is_symbol(label: &&source::Label) -> bool {
    !label.name.starts_with(".L") && !is_numeric(label)
}

fn is_numeric(label: &source::Label) -> bool {
    label.name.starts_with(|first: char| first.is_ascii_digit())
}

impl Body {
    fn labels(&self, offsets: Range<u32>) -> &[source::Label] {
        let index = |offset| self.section.labels.partition_point(|label| label.offset < offset);
        &self.section.labels[index(offsets.start)..index(offsets.end)]
    }

    /// The item that has the byte at an offset of the function.
    fn item_at(&self, offset: u32) -> Option<&Item> {
        let items = &self.section.items;
        items[..items.partition_point(|item| item.offset <= self.padded.start + offset)].last()
    }

    /// The symbol of some labels that are at one place.
    fn symbol<'a>(&self, place: &'a [source::Label]) -> Option<Label<'a>> {
        let names = place.iter().filter(is_symbol).map(|label| &label.name);
        let untyped = names.clone().filter(|name| self.function_names.binary_search(name).is_err());
        Some(Label {
            offset: place.first()?.offset.wrapping_sub(self.padded.start).into(),
            heading: names.max()?.into(),
            operand: untyped.min().map(Into::into),
            is_data: false,
        })
    }

    pub(super) fn symbols(&self) -> Vec<Label<'_>> {
        let places = self.labels(self.padded.clone()).chunk_by(|a, b| a.offset == b.offset);
        places
            .filter_map(|place| self.symbol(place))
            .filter(|label| label.operand.is_some())
            .collect()
    }

    pub(super) fn name_of(&self, offset: i64) -> Option<Outside<'_>> {
        let offset = u32::try_from(i64::from(self.padded.start) + offset).ok()?;
        let mut places =
            self.labels(0..offset.checked_add(1)?).chunk_by(|a, b| a.offset == b.offset);
        let (at, symbol) = places
            .rfind(|place| place.iter().any(|label| is_symbol(&label)))
            .and_then(|place| Some((place[0].offset, self.symbol(place)?)))?;
        Some(match symbol.operand.filter(|_| at == offset) {
            Some(name) => Outside::Label(name),
            None => Outside::Beyond(symbol.heading, (offset - at).into()),
        })
    }

    pub(super) fn disassemble(&self, table: &Table) -> Result<(Listing, usize), Error> {
        let start = self.padded.start;
        let code = Code {
            bytes: &self.section.bytes[start as usize..self.padded.end as usize],
            start: (self.code.start - start) as usize,
            end: (self.code.end - start) as usize,
            labels: &self.symbols(),
            outside: &|offset| self.name_of(offset),
        };
        let (mut listing, unknown) = code.decode(table)?;
        if unknown > 0 {
            listing = self.with_source_of_unknown(&listing);
        }
        for index in 0..listing.instructions().len() {
            let item = self.item_at(listing.instructions()[index].offset);
            listing.push_line(item.map_or(0, |item| item.line));
        }
        Ok((listing, unknown))
    }

    /// Replaces the bytes that stand for each instruction that was not encoded with its text.
    fn with_source_of_unknown(&self, decoded: &Listing) -> Listing {
        let mut listing = Listing::new(lexer::lex, decoded.instructions().len());
        for instruction in decoded.instructions() {
            match self.item_at(instruction.offset).map(|item| &item.kind) {
                Some(ItemKind::Unknown { text, .. }) => {
                    let mut unknown = Instruction::new(instruction.offset, Default::default());
                    unknown.is_unknown = true;
                    listing.push(unknown, |out| write_printable(&format!(".unknown {text}"), out));
                }
                _ => listing.push(*instruction, |out| out.extend(decoded.text_bytes(instruction))),
            }
        }
        listing.annotate(Vec::new(), decoded.notes().to_vec());
        listing.set_padding(decoded.instructions().len() - decoded.code().len());
        listing
    }

    pub(super) fn source_map(&self) -> Result<SourceMap, Error> {
        let index = |offset| self.section.items.partition_point(|item| item.offset < offset);
        let items = &self.section.items[index(self.code.start)..index(self.code.end)];
        self.source_files.source_map(items, self.padded.start)
    }

    pub(super) fn annotate(&self, name: &str, listing: &mut Listing) {
        let start = self.padded.start;
        let mut notes = Vec::new();
        let relocations = &self.section.relocations;
        let mut relocations = relocations
            [relocations.partition_point(|each| each.offset < start)..]
            .iter()
            .peekable();
        for &Instruction { offset, encoding, .. } in listing.instructions() {
            let end = start + offset + encoding.bytes().len() as u32;
            while let Some(relocation) = relocations.next_if(|each| each.offset < end) {
                notes.push(Note { offset, kind: NoteKind::Relocation, text: describe(relocation) });
            }
            let item = self.item_at(offset).filter(|item| item.offset == start + offset);
            if let Some(comment) = item.and_then(|item| item.comment.as_deref()) {
                notes.push(Note { offset, kind: NoteKind::Comment, text: comment.to_owned() });
            }
        }
        // A numeric label can repeat, so it names no place.
        let labels = self.labels(self.padded.clone()).iter();
        let named = labels.filter(|label| label.name != name && !is_numeric(label));
        let named = named.map(|label| (label.offset - start, label.name.clone()));
        labels::annotate(listing, named, notes.into_iter());
    }
}

fn describe(Relocation { symbol, specifier, addend, .. }: &Relocation) -> String {
    let at = if specifier.is_empty() { "" } else { "@" };
    let addend = if *addend == 0 { String::new() } else { format!("{addend:+}") };
    format!("{symbol}{at}{specifier}{addend}")
}

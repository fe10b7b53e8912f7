//! The functions of a source text.

use std::ops::Range;
use std::sync::Arc;

use isascope_amdgpu_decode::Table;
use isascope_amdgpu_source::{self as source, Item, ItemKind, Relocation, Section};
use isascope_model::{Instruction, Link, Listing, Note, NoteKind, SourceMap};

use super::locs;
use crate::decode::{Code, Outside, write_printable};
use crate::{Error, Label, labels, lexer};

/// A function's place in its section.
#[derive(Clone, Debug)]
pub(super) struct Body {
    pub(super) section: Arc<Section>,
    /// From its label up to the next function.
    pub(super) padded: Range<u32>,
    /// Without any header or padding.
    pub(super) code: Range<u32>,
    /// The labels that start functions, which are no operands.
    pub(super) function_names: Arc<[String]>,
    pub(super) source_files: Arc<locs::Files>,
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

    /// Those in it and in its padding.
    pub(super) fn relocations(&self) -> &[Relocation] {
        let index = |offset| self.section.relocations.partition_point(|it| it.offset < offset);
        &self.section.relocations[index(self.padded.start)..index(self.padded.end)]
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
        let symbols = places.filter_map(|place| self.symbol(place));
        symbols.filter(|label| label.operand.is_some()).collect()
    }

    pub(super) fn name_of(&self, offset: i64) -> Option<Outside<'_>> {
        let offset = u32::try_from(i64::from(self.padded.start) + offset).ok()?;
        let mut places =
            self.labels(0..offset.checked_add(1)?).chunk_by(|a, b| a.offset == b.offset);
        let place = places.rfind(|place| place.iter().any(|label| is_symbol(&label)))?;
        let (at, symbol) = (place[0].offset, self.symbol(place)?);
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
        let mut relocations = self.relocations().iter().peekable();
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
        labels::annotate(listing, named, notes);
        let link = |Relocation { offset, symbol, addend, .. }: &Relocation| {
            let offset = labels::instruction_around(listing, (offset - start).into())?;
            Some(Link { offset, symbol: symbol.clone(), addend: *addend })
        };
        listing.set_links(self.relocations().iter().filter_map(link).collect());
    }
}

fn describe(Relocation { symbol, specifier, addend, .. }: &Relocation) -> String {
    let at = if specifier.is_empty() { "" } else { "@" };
    let addend = if *addend == 0 { String::new() } else { format!("{addend:+}") };
    format!("{symbol}{at}{specifier}{addend}")
}

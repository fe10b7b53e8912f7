//! A cubin's functions as text: from our tables, and from the vendor's tool where they fall short.

use std::collections::HashMap;
use std::io::Write;
use std::path::Path;
use std::sync::OnceLock;

use isascope_model::Listing;
use isascope_sass_decode::Table;

use crate::controls::{self, has_wide_words};
use crate::vendor::Tool;
use crate::{Cubin, Error, Function, lexer, saved};

/// Who turns machine code into text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Decoder {
    /// Our tables, and the vendor's tool, if it is installed, for whatever they do not cover.
    #[default]
    Auto,
    /// Our tables alone. No other program is run.
    Own,
    /// The vendor's tool alone.
    Vendor,
}

/// A kernel's listing, and how it came about.
#[derive(Clone, Debug)]
pub struct Disassembly {
    /// The instructions.
    pub listing: Listing,
    /// How many of them our tables left to the vendor's tool, and that tool's path.
    pub stand_in: Option<(usize, &'static Path)>,
    /// How many of them are `.unknown`.
    pub unknown: usize,
    /// Why those are not the vendor's text either.
    pub shortfall: Option<Error>,
}

impl Disassembly {
    /// A listing with nothing to say about it.
    pub fn new(listing: Listing) -> Self {
        Self { listing, stand_in: None, unknown: 0, shortfall: None }
    }
}

/// The vendor's listing of a cubin, and where each function is in it.
#[derive(Debug)]
struct VendorText {
    program: &'static Path,
    text: Vec<u8>,
    functions: HashMap<String, saved::Function>,
}

/// Decodes the functions of one cubin, and runs the vendor's tool at most once for all of them.
#[derive(Debug)]
pub(crate) struct CubinDecoder {
    pub(crate) cubin: Cubin,
    table: OnceLock<Option<&'static Table>>,
    vendor: OnceLock<Result<VendorText, String>>,
}

impl CubinDecoder {
    pub(crate) fn new(cubin: Cubin) -> Self {
        Self { cubin, table: OnceLock::new(), vendor: OnceLock::new() }
    }

    fn table(&self) -> Option<&'static Table> {
        *self.table.get_or_init(|| Table::for_arch(&self.cubin.printed_arch().to_string()))
    }

    pub(crate) fn disassemble(
        &self,
        image: &[u8],
        index: usize,
        decoder: Decoder,
    ) -> Result<Disassembly, Error> {
        let function = &self.cubin.functions[index];
        let code = &image[function.code.clone()];
        let vendor = || match decoder {
            Decoder::Own => Err("only our own decoder was asked for".to_owned()),
            _ => self.vendor_listing(image, function, decoder),
        };
        if decoder == Decoder::Vendor {
            let (theirs, _) = vendor().map_err(Error::Vendor)?;
            return Ok(match has_wide_words(self.cubin.arch) {
                true => decode(code, None, Some(&theirs)),
                false => Disassembly::new(theirs),
            });
        }
        let no_table = |reason| Error::NoTable { arch: self.cubin.arch, reason };
        if !has_wide_words(self.cubin.arch) {
            let (theirs, program) = vendor().map_err(no_table)?;
            let stand_in = Some((theirs.instructions().len(), program));
            return Ok(Disassembly { stand_in, ..Disassembly::new(theirs) });
        }
        let own = decode(code, self.table(), None);
        if own.unknown == 0 {
            return Ok(own);
        }
        Ok(match vendor() {
            Ok((theirs, program)) => {
                let filled = decode(code, self.table(), Some(&theirs));
                Disassembly { stand_in: Some((own.unknown - filled.unknown, program)), ..filled }
            }
            Err(reason) if self.table().is_none() => {
                Disassembly { shortfall: Some(no_table(reason)), ..own }
            }
            Err(reason) => Disassembly { shortfall: Some(Error::Vendor(reason)), ..own },
        })
    }

    /// Runs the vendor's tool now if it is certain to be needed, so that cubins can take turns.
    pub(crate) fn prepare(&self, image: &[u8], decoder: Decoder) {
        let is_needed =
            decoder == Decoder::Vendor || (decoder == Decoder::Auto && self.table().is_none());
        if is_needed && !self.cubin.functions.is_empty() {
            let _ = self.vendor_text(image, decoder);
        }
    }

    fn vendor_listing(
        &self,
        image: &[u8],
        function: &Function,
        decoder: Decoder,
    ) -> Result<(Listing, &'static Path), String> {
        let VendorText { program, text, functions } = self.vendor_text(image, decoder)?;
        let name = program.display();
        let found = functions
            .get(&function.kernel.name)
            .ok_or_else(|| format!("{name} did not list the code"))?;
        let (listing, _) =
            found.parse(text).map_err(|error| format!("the output of {name}, {error}"))?;
        Ok((listing, program))
    }

    fn vendor_text(&self, image: &[u8], decoder: Decoder) -> Result<&VendorText, String> {
        let run = || {
            let tool = Tool::find()?;
            let table = self.table().filter(|_| decoder != Decoder::Vendor);
            let is_covered = |function: &Function| {
                let mut words = words(&image[function.code.clone()]);
                table.is_some_and(|table| words.all(|(_, word)| table.decode(word).is_some()))
            };
            let needed = self.cubin.functions.iter().filter(|function| !is_covered(function));
            let text =
                tool.list(image, &Vec::from_iter(needed.map(|it| it.kernel.name.as_str())))?;
            let functions = saved::index(&text).into_iter().flat_map(|module| module.functions);
            let functions = functions.map(|function| (function.name.clone(), function)).collect();
            Ok(VendorText { program: tool.program(), text, functions })
        };
        self.vendor.get_or_init(run).as_ref().map_err(String::clone)
    }
}

fn words(code: &[u8]) -> impl Iterator<Item = (u32, u128)> {
    (0..).step_by(16).zip(code.as_chunks().0.iter().copied().map(u128::from_le_bytes))
}

/// Each word's text comes from the table, or else from `theirs`, or else is `.unknown`.
fn decode(code: &[u8], table: Option<&Table>, theirs: Option<&Listing>) -> Disassembly {
    let mut listing = Listing::new(lexer::lex, code.len() / 16);
    let mut unknown = 0;
    for (offset, word) in words(code) {
        if let Some(decoded) = table.and_then(|table| table.decode(word)) {
            let start = listing.texts_mut().len();
            decoded.write_text(offset.into(), listing.texts_mut());
            let instruction = listing.push_written(offset, &code[offset as usize..], 16, start);
            instruction.controls = Some(controls::of(word));
            instruction.shape = decoded.shape;
            instruction.spaced_terminator = decoded.is_spaced();
            instruction.target =
                decoded.target(offset.into()).and_then(|target| u32::try_from(target).ok());
            continue;
        }
        let mut instruction = controls::instruction(offset, word);
        // The bits must match too, because the vendor's tool silently leaves some words out.
        if let Some(theirs) = theirs
            && let Some(same) = theirs.instruction_at(offset)
            && same.encoding == instruction.encoding
        {
            listing.push(*same, |text| text.extend_from_slice(theirs.text_bytes(same)));
        } else {
            unknown += 1;
            instruction.is_unknown = true;
            listing.push(instruction, |text| drop(write!(text, ".unknown {word:#034x}")));
        }
    }
    listing.retain_targets(|text, target| lexer::last_operand(text) == Some(target));
    Disassembly { unknown, ..Disassembly::new(listing) }
}

//! A function's bytes as a listing, cut into instructions where `llvm-objdump` cuts them.

use std::borrow::Cow;
use std::io::Write;

use isascope_amdgpu_decode::{Banks, Generation, Table, WaveSize};
use isascope_model::{Encoding, Gfx, Instruction, Listing, Note, NoteKind};

use crate::{Error, Label, lexer};

/// Keeps offsets, and those into the listing's text, within 32 bits.
const MAX_CODE_BYTES: usize = 64 << 20;

/// So many zeros in a row are no instructions.
const MIN_ZERO_BYTES: usize = 8;

/// The table for a target. Code of unknown wave size is taken for wave32, where that exists.
pub(crate) fn table(gfx: Gfx, wave_size: Option<u8>) -> Result<&'static Table, Error> {
    let wave_size = if wave_size == Some(64) { WaveSize::Wave64 } else { WaveSize::Wave32 };
    Table::for_processor(gfx.processor(), wave_size).ok_or(Error::NoDecoder(gfx))
}

/// What is called by a place outside a function.
pub(crate) enum Outside<'a> {
    /// A label, which a branch has for its operand.
    Label(Cow<'a, str>),
    /// The symbol before it, and the distance from there.
    Beyond(Cow<'a, str>, u64),
}

/// The bytes of one function, and its symbols.
pub(crate) struct Code<'a> {
    /// With the padding after it.
    pub(crate) bytes: &'a [u8],
    /// Where the first instruction is.
    pub(crate) start: usize,
    /// Where the function's symbol says that it ends.
    pub(crate) end: usize,
    /// By offset. An instruction never runs across one.
    pub(crate) labels: &'a [Label<'a>],
    /// Names an offset that is outside the bytes.
    pub(crate) outside: &'a dyn Fn(i64) -> Option<Outside<'a>>,
}

impl Code<'_> {
    /// The listing, and the number of its unknown instructions.
    pub(crate) fn decode(&self, table: &Table) -> Result<(Listing, usize), Error> {
        const USUAL_INSTRUCTION_BYTES: usize = 5;
        if self.bytes.len() > MAX_CODE_BYTES {
            return Err(Error::Corrupt("a function is over the limit of 64 MiB".to_owned()));
        }
        let mut listing = Listing::new(lexer::lex, self.bytes.len() / USUAL_INSTRUCTION_BYTES);
        let (mut unknown, mut notes) = (0, Vec::new());
        let (mut offset, mut is_data) = (self.start, false);
        let ends = self.labels.iter().map(|label| (label.offset as usize, label.is_data));
        for (end, is_data_next) in ends.chain([(self.bytes.len(), false)]) {
            let mut banks = (table.generation() == Generation::Gfx125).then(Banks::default);
            while offset < end && !is_data {
                let code = &self.bytes[offset..end];
                if code.starts_with(&[0; MIN_ZERO_BYTES]) {
                    offset += code.iter().take_while(|&&byte| byte == 0).count() & !3;
                    continue;
                }
                let instruction = listing.push_written(|text| {
                    self.decode_one(table, offset, code, text, &mut notes, &mut banks)
                });
                unknown += usize::from(instruction.is_unknown);
                offset += instruction.encoding.bytes().len();
            }
            (offset, is_data) = (offset.max(end), is_data_next);
        }
        listing.annotate(Vec::new(), notes);
        mark_padding(&mut listing, self.end);
        Ok((listing, unknown))
    }

    #[inline]
    fn decode_one(
        &self,
        table: &Table,
        offset: usize,
        code: &[u8],
        text: &mut Vec<u8>,
        notes: &mut Vec<Note>,
        banks: &mut Option<Banks>,
    ) -> Instruction {
        let start = text.len();
        let decoded = table.decode(code, text);
        let len = decoded.map_or(code.len().min(4), |decoded| decoded.fit.len);
        let mut instruction = Instruction::new(offset as u32, Encoding::from_start_of(code, len));
        match decoded.filter(|decoded| decoded.fit.is_legal) {
            Some(decoded) => {
                if let Some(banks) = banks {
                    if *banks != Banks::default() {
                        text.truncate(start);
                        decoded.write_banked(code, *banks, text);
                    }
                    *banks = banks.after(&decoded, code);
                }
                if let Some(displacement) = decoded.displacement(code) {
                    self.aim(&mut instruction, offset as i64 + displacement, text, notes);
                }
            }
            None => {
                instruction.is_unknown = true;
                write_unknown(&code[..len], text);
            }
        }
        instruction
    }

    /// Gives a branch its target. If a label is there, that replaces the number in the text.
    fn aim(
        &self,
        branch: &mut Instruction,
        target: i64,
        text: &mut Vec<u8>,
        notes: &mut Vec<Note>,
    ) {
        branch.target =
            u32::try_from(target).ok().filter(|&target| (target as usize) < self.bytes.len());
        let outside = branch.target.is_none().then(|| (self.outside)(target)).flatten();
        let place = self.labels.binary_search_by_key(&target, |label| label.offset as i64);
        let name = match &outside {
            Some(Outside::Label(name)) => Some(name),
            Some(Outside::Beyond(name, distance)) => {
                let distance =
                    if *distance == 0 { String::new() } else { format!("+{distance:#x}") };
                notes.push(Note {
                    offset: branch.offset,
                    kind: NoteKind::Targets,
                    text: format!("to {name}{distance}"),
                });
                None
            }
            None => place.ok().and_then(|index| self.labels[index].operand.as_ref()),
        };
        // A listing's text is printable ASCII, and its last word is the target.
        if let Some(name) = name.filter(|name| name.bytes().all(|byte| byte.is_ascii_graphic())) {
            while text.pop_if(|last| *last != b' ').is_some() {}
            text.extend_from_slice(name.as_bytes());
        }
    }
}

#[cold]
fn write_unknown(bytes: &[u8], text: &mut Vec<u8>) {
    text.extend_from_slice(b".unknown");
    for word in bytes.chunks(4) {
        text.extend_from_slice(b" 0x");
        word.iter().rev().for_each(|byte| drop(write!(text, "{byte:02x}")));
    }
}

/// Marks the fillers that follow the symbol's end, or an instruction that nothing runs on from.
pub(crate) fn mark_padding(listing: &mut Listing, end: usize) {
    const FILLERS: [u32; 3] = [0, 0xbf80_0000, 0xbf9f_0000];
    const LAST: [&[u8]; 5] = [b"s_endpgm", b"s_branch", b"s_setpc", b"s_set_pc", b"s_rfe"];
    let is_filler = |each: &&Instruction| {
        FILLERS.iter().any(|filler| each.encoding.bytes() == filler.to_le_bytes())
    };
    let mut backwards = listing.instructions().iter().rev();
    let fillers = backwards.clone().take_while(is_filler);
    let (all, beyond) =
        (fillers.clone().count(), fillers.take_while(|each| each.offset as usize >= end).count());
    let is_closed = backwards
        .nth(all)
        .is_some_and(|last| LAST.iter().any(|name| listing.text_bytes(last).starts_with(name)));
    listing.set_padding(if is_closed { all } else { beyond });
}

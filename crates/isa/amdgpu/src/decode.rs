//! A function's bytes as a listing, cut into instructions where `llvm-objdump` cuts them.

use std::borrow::Cow;
use std::io::Write;
use std::ops::Range;

use isascope_amdgpu_decode::{Banks, Generation, Table, WaveSize};
use isascope_model::{Gfx, Instruction, Listing, Note, NoteKind};

use crate::memo::Memo;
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

impl Outside<'_> {
    /// The name, if it is of the place itself.
    pub(crate) fn exact(self) -> Option<String> {
        match self {
            Self::Label(name) | Self::Beyond(name, 0) => Some(name.into_owned()),
            Self::Beyond(..) => None,
        }
    }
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

/// What lasts from one instruction to the next.
struct Progress<'a> {
    table: &'a Table,
    memo: &'a mut Memo,
    /// `None` where there are no banks.
    banks: Option<Banks>,
    notes: Vec<Note>,
    unknown: usize,
}

impl Code<'_> {
    /// The listing, and the number of its unknown instructions.
    pub(crate) fn decode(&self, table: &Table) -> Result<(Listing, usize), Error> {
        const USUAL_INSTRUCTION_BYTES: usize = 5;
        if self.bytes.len() > MAX_CODE_BYTES {
            return Err(Error::Corrupt("a function is over the limit of 64 MiB".to_owned()));
        }
        let mut listing = Listing::new(lexer::lex, self.bytes.len() / USUAL_INSTRUCTION_BYTES);
        let (notes, unknown) = Memo::with(table, self.bytes.len(), |memo| {
            let mut progress = Progress { table, memo, banks: None, notes: Vec::new(), unknown: 0 };
            let (mut start, mut is_data) = (self.start, false);
            let ends = self.labels.iter().map(|label| (label.offset as usize, label.is_data));
            for (end, is_data_next) in ends.chain([(self.bytes.len(), false)]) {
                if !is_data {
                    self.decode_run(start..end, &mut listing, &mut progress);
                }
                (start, is_data) = (start.max(end), is_data_next);
            }
            (progress.notes, progress.unknown)
        });
        listing.annotate(Vec::new(), notes);
        mark_padding(&mut listing, self.end);
        Ok((listing, unknown))
    }

    /// Decodes from one label to the next.
    fn decode_run(&self, run: Range<usize>, listing: &mut Listing, progress: &mut Progress<'_>) {
        progress.banks = (progress.table.generation() == Generation::Gfx125).then(Banks::default);
        let mut offset = run.start;
        while offset < run.end {
            if progress.banks.is_none_or(|banks| banks == Banks::default()) {
                offset = recall_run(&self.bytes[..run.end], offset, listing, progress.memo);
            }
            offset += self.decode_one(offset, &self.bytes[offset..run.end], listing, progress);
        }
    }

    /// Adds the instruction that `code` starts with, and returns its length.
    #[inline]
    fn decode_one(
        &self,
        offset: usize,
        code: &[u8],
        listing: &mut Listing,
        progress: &mut Progress<'_>,
    ) -> usize {
        if code.is_empty() || code.starts_with(&[0; MIN_ZERO_BYTES]) {
            return code.iter().take_while(|&&byte| byte == 0).count() & !3;
        }
        let text = listing.texts_mut();
        let start = text.len();
        let decoded = progress.table.decode(code, text);
        let len = decoded.map_or(code.len().min(4), |decoded| decoded.fit.len);
        let (mut target, is_known) = (None, decoded.is_some_and(|decoded| decoded.fit.is_legal));
        if let Some(decoded) = decoded.filter(|_| is_known) {
            let before = progress.banks;
            if let Some(banks) = before {
                if banks != Banks::default() {
                    text.truncate(start);
                    decoded.write_banked(code, banks, text);
                }
                progress.banks = Some(banks.after(decoded.form.mnemonic, code));
            }
            // The zeros of padding must not be taken for a known instruction.
            let is_unbanked =
                [before, progress.banks].iter().flatten().all(|it| *it == Banks::default());
            let is_plain = decoded.stands_alone && !code.starts_with(&[0; 4]) && is_unbanked;
            match decoded.displacement(code) {
                Some(distance) => target = self.aim(offset, distance, text, &mut progress.notes),
                None if is_plain => progress.memo.keep(code, len, &text[start..]),
                None => {}
            }
        } else {
            progress.unknown += 1;
            write_unknown(&code[..len], text);
        }
        let instruction = listing.push_written(offset as u32, code, len, start);
        (instruction.target, instruction.is_unknown) = (target, !is_known);
        len
    }

    /// A branch's target, if that is in the function. A label there replaces the number in the text.
    #[inline(never)]
    fn aim(
        &self,
        offset: usize,
        distance: i64,
        text: &mut Vec<u8>,
        notes: &mut Vec<Note>,
    ) -> Option<u32> {
        let target = offset as i64 + distance;
        let inside =
            u32::try_from(target).ok().filter(|&target| (target as usize) < self.bytes.len());
        let outside = inside.is_none().then(|| (self.outside)(target)).flatten();
        let place = self.labels.binary_search_by_key(&target, |label| label.offset as i64);
        let name = match &outside {
            Some(Outside::Label(name)) => Some(name),
            Some(Outside::Beyond(name, distance)) => {
                let distance =
                    if *distance == 0 { String::new() } else { format!("+{distance:#x}") };
                let text = format!("to {name}{distance}");
                notes.push(Note { offset: offset as u32, kind: NoteKind::Targets, text });
                None
            }
            None => place.ok().and_then(|index| self.labels[index].operand.as_ref()),
        };
        // A listing's text is printable ASCII, and its last word is the target.
        if let Some(name) = name.filter(|name| name.bytes().all(|byte| byte.is_ascii_graphic())) {
            while text.pop_if(|last| *last != b' ').is_some() {}
            text.extend_from_slice(name.as_bytes());
        }
        inside
    }
}

/// Adds instructions for as long as the memo has them, and returns the offset after those.
#[inline]
fn recall_run(bytes: &[u8], mut offset: usize, listing: &mut Listing, memo: &Memo) -> usize {
    // With so much left, neither the memo nor an encoding needs to mind the end.
    while let Some(code) = bytes.get(offset..).and_then(<[u8]>::first_chunk::<20>) {
        let start = listing.texts_mut().len();
        let Some(len) = memo.recall(code, listing.texts_mut()) else { break };
        listing.push_written(offset as u32, code, len, start);
        offset += len;
    }
    offset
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

/// Appends a text that the input gives. That of a listing is printable ASCII.
pub(crate) fn write_printable(text: &str, out: &mut Vec<u8>) {
    for (index, word) in text.trim().split(char::is_whitespace).enumerate() {
        out.extend((index > 0).then_some(b' '));
        out.extend(word.chars().map(|it| if it.is_ascii_graphic() { it as u8 } else { b'?' }));
    }
}

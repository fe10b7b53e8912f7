//! The listing for people: labels, a column of scheduling controls, and notes.

use std::ops::Range;

use isascope_model::target::Vendor;
use isascope_model::{Controls, Instruction, Label, Listing, Note, NoteKind, Piece};
use isascope_results::places::target_label;
use isascope_results::subject::Subject;
use isascope_results::words::counted;

use super::excerpt::Excerpt;
use super::loop_marks::LoopMarks;
use super::margin::Margin;
use super::source::Runs;
use crate::heading;
use crate::number::{hex8, offset_digits};
use crate::paint::{Paint, Screen, Tone, pad};

const CONTROLS_HEADING: &str = "wait   rd wr y stall";

/// Room for `@!UP0` and a space, so that opcodes line up.
const GUARD_WIDTH: usize = 6;

/// Notes line up after instructions no longer than this.
const TEXT_WIDTH: usize = 54;

/// Columns line up after instructions no longer than this.
const MAX_TEXT_WIDTH: usize = 110;

/// Writes a kernel's heading and instructions.
pub fn write(out: &mut Vec<u8>, paint: Paint, subject: Subject<'_>, excerpt: Excerpt<'_>) {
    let Excerpt { listing, matches, is_search, loops, source, columns, liveness } = excerpt;
    let uncertainty = liveness.map(|it| it.uncertainty).unwrap_or_default();
    let screen = &mut Screen { out, paint, width: None };
    heading::write(screen, subject, matches.filter(|_| is_search).map(<[_]>::len), uncertainty);
    let mut runs = source.map(|source| Runs::new(source, paint));
    runs.iter().for_each(|runs| runs.write_files(out));
    let instructions = excerpt.instructions();
    let mut lines = Lines {
        paint,
        listing,
        place_digits: instructions.last().map_or(0, |last| match listing.line(last) {
            Some(line) => line.to_string().len(),
            None => offset_digits(last.offset),
        }),
        guard_width: if subject.kernel.vendor() == Vendor::Amd { 0 } else { GUARD_WIDTH },
        has_controls: instructions.iter().any(|instruction| instruction.controls.is_some()),
        margin: None,
        marks: None,
    };
    let loops = loops.filter(|it| !it.all.is_empty());
    lines.marks = loops.map(|it| LoopMarks::new(it, listing, paint, 2 + lines.place_digits + 1));
    if !columns.is_empty() {
        let widths = instructions.iter().map(|it| lines.write_text(&mut Vec::new(), it));
        let width = widths.max().unwrap_or(0).min(MAX_TEXT_WIDTH);
        lines.margin = Some((width, Margin::new(columns, liveness, subject.kernel.kind, paint)));
    }
    if is_search {
        lines.write_margin_headings(out);
        for instruction in instructions {
            runs.iter_mut().for_each(|runs| runs.write_before(out, instruction.offset));
            lines.write(out, instruction, listing.notes_at(instruction.offset));
        }
        return out.push(b'\n');
    }
    out.push(b'\n');
    lines.write_margin_headings(out);
    if lines.has_controls {
        pad(out, lines.indent());
        paint.line(out, Tone::Faint, CONTROLS_HEADING);
    }
    let padding = instructions.len().saturating_sub(listing.code().len());
    let mut labels = listing.labels().iter().peekable();
    let mut notes = listing.notes().iter().peekable();
    for (position, instruction) in matches.unwrap_or(listing.code()).iter().enumerate() {
        let mut write_labels = |out: &mut Vec<u8>| {
            while let Some(label) = labels.next_if(|label| label.offset <= instruction.offset) {
                if matches.is_none() || label.offset == instruction.offset {
                    write_label(out, paint, label);
                }
            }
        };
        match &mut lines.marks {
            Some(marks) => {
                let index = matches.and_then(|_| listing.index_of(instruction.offset));
                marks.step(out, index.map_or(position, usize::from), write_labels);
            }
            None => write_labels(out),
        }
        runs.iter_mut().for_each(|runs| runs.write_before(out, instruction.offset));
        // Stepping through the notes spares a search for the many instructions that have none.
        let passed = std::iter::from_fn(|| notes.next_if(|note| note.offset <= instruction.offset));
        let own = if passed.count() > 0 { listing.notes_at(instruction.offset) } else { &[] };
        lines.write(out, instruction, own);
    }
    lines.marks.iter_mut().for_each(|marks| marks.finish(out));
    labels.filter(|_| matches.is_none()).for_each(|label| write_label(out, paint, label));
    if padding > 0 {
        paint.line(
            out,
            Tone::Faint,
            &format!("  ({} of padding)", counted(padding, "instruction")),
        );
    }
    out.push(b'\n');
}

fn write_label(out: &mut Vec<u8>, paint: Paint, label: &Label) {
    if label.is_function {
        out.push(b'\n');
    }
    paint.text(out, Tone::Label, &label.name);
    out.extend_from_slice(b":\n");
}

struct Lines<'listing> {
    paint: Paint,
    listing: &'listing Listing,
    /// The width of the first column, which has the line in source text, or else the offset.
    place_digits: usize,
    has_controls: bool,
    guard_width: usize,
    /// The columns, and the width of the text before them.
    margin: Option<(usize, Margin<'listing>)>,
    marks: Option<LoopMarks<'listing>>,
}

impl Lines<'_> {
    /// The columns before the controls.
    fn indent(&self) -> usize {
        2 + self.place_digits + 2 + self.marks.as_ref().map_or(0, |marks| marks.width)
    }

    fn write_margin_headings(&self, out: &mut Vec<u8>) {
        let controls = if self.has_controls { CONTROLS_HEADING.len() + 1 } else { 0 };
        if let Some((width, margin)) = &self.margin {
            margin.write_headings(out, self.indent() + controls + width);
        }
    }

    fn write(&mut self, out: &mut Vec<u8>, instruction: &Instruction, notes: &[Note]) {
        pad(out, 2);
        let digits = self.place_digits;
        match self.listing.is_source().then(|| self.listing.line(instruction)).flatten() {
            Some(line) => self.paint.text(out, Tone::Faint, &format!("{line:digits$}")),
            None => self.paint.trusted(out, Tone::Faint, &hex8(instruction.offset)[8 - digits..]),
        }
        out.push(b' ');
        self.marks.iter().for_each(|marks| marks.write_bars(out));
        out.push(b' ');
        match instruction.controls {
            Some(controls) => self.write_controls(out, controls),
            None if self.has_controls => pad(out, CONTROLS_HEADING.len() + 1),
            None => {}
        }
        let mut width = self.write_text(out, instruction);
        if let Some((text_width, margin)) = &mut self.margin
            && let Some(index) = self.listing.index_of(instruction.offset)
        {
            pad(out, text_width.saturating_sub(width));
            margin.write_row(out, index.as_usize());
            width = TEXT_WIDTH;
        }
        for (index, note) in notes.iter().enumerate() {
            if index == 0 {
                pad(out, TEXT_WIDTH.saturating_sub(width) + 2);
            }
            self.paint.trusted(out, Tone::Faint, if index == 0 { b"// " } else { b"; " });
            let tone = match note.kind {
                NoteKind::Spill | NoteKind::Hazard => Tone::Alarm,
                NoteKind::Wait | NoteKind::Stall => Tone::Label,
                _ => Tone::Remark,
            };
            self.paint.text(out, tone, &note.text);
        }
        out.push(b'\n');
    }

    /// Scoreboards are shown by number in all three columns, so that a wait can be traced by eye.
    fn write_controls(&self, out: &mut Vec<u8>, controls: Controls) {
        const FIELDS: [(Range<usize>, Tone); 8] = [
            (0..6, Tone::Label),
            (6..8, Tone::Plain),
            (8..9, Tone::Label),
            (9..11, Tone::Plain),
            (11..12, Tone::Label),
            (12..13, Tone::Plain),
            (13..14, Tone::Plain),
            (14..21, Tone::Plain),
        ];
        let start = out.len();
        out.extend_from_slice(b"......  .  . .       ");
        let text = &mut out[start..][..21];
        for (number, digit) in (0..6).zip(&mut *text) {
            *digit = if controls.wait_mask >> number & 1 == 1 { b'0' + number } else { b'.' };
        }
        [text[8], text[11]] = [controls.read_scoreboard, controls.write_scoreboard]
            .map(|it| it.map_or(b'.', |number| b'0' + number));
        text[13] = if controls.yields { b'Y' } else { b'.' };
        text[18] = if controls.stall >= 10 { b'0' + controls.stall / 10 } else { b' ' };
        text[19] = b'0' + controls.stall % 10;
        if self.paint.colour {
            let text = out.split_off(start);
            for (range, tone) in FIELDS {
                let is_unset = text[range.clone()].iter().all(|&byte| byte == b'.');
                self.paint.trusted(out, if is_unset { Tone::Faint } else { tone }, &text[range]);
            }
        }
    }

    /// Returns the width written.
    fn write_text(&self, out: &mut Vec<u8>, instruction: &Instruction) -> usize {
        let label = target_label(self.listing, instruction);
        let text = match label {
            Some(_) => self.listing.text_before_target(instruction).as_bytes(),
            None => self.listing.text_bytes(instruction).trim_ascii_end(),
        };
        let guard_end = text.starts_with(b"@").then(|| text.iter().position(|&byte| byte == b' '));
        let indent =
            self.guard_width.saturating_sub(guard_end.flatten().map_or(0, |space| space + 1));
        pad(out, indent);
        if instruction.is_unknown {
            self.paint.trusted(out, Tone::Alarm, text);
        } else if self.paint.colour {
            let mut paint =
                |piece: Piece, part: &str| self.paint.trusted(out, piece.into(), part.as_bytes());
            self.listing.lex(&String::from_utf8_lossy(text), &mut paint);
        } else {
            out.extend_from_slice(text);
        }
        if let Some(label) = label {
            self.paint.text(out, Tone::Label, &label.name);
        }
        indent + text.len() + label.map_or(0, |label| label.name.len())
    }
}

//! One row of a comparison, as text.

use isascope_analysis::diff::{Change, Row, Status};
use isascope_model::{Controls, Referent, SourceLine};

use super::Hunks;
use crate::name::elide;
use crate::places::{labelled_text, position};
use crate::{Paint, Tone};

/// Remarks line up after instructions no longer than this.
const TEXT_WIDTH: usize = 64;

impl<'kernel> Hunks<'kernel> {
    /// The new instruction, or else the old, with its side.
    pub(super) fn latest(row: &Row) -> (usize, usize) {
        row.new.map_or((0, row.old.unwrap_or(0) as usize), |new| (1, new as usize))
    }

    pub(super) fn line_of(self, row: &Row) -> Option<SourceLine<'kernel>> {
        let (side, index) = Self::latest(row);
        self.places[side].own_line(index)
    }

    /// Its place and text, with the label that it names and what its operands stand for.
    fn instruction(self, side: usize, index: u32) -> String {
        format!("{}  {}", position(self.places[side].code, index as usize), self.text(side, index))
    }

    /// The same without its place.
    pub(super) fn text(self, side: usize, index: u32) -> String {
        let (code, index) = (self.places[side].code, index as usize);
        let instruction = &code.listing.code()[index];
        let mut text = labelled_text(code, index).into_owned();
        for reference in self.symbol_refs[side].references_at(index) {
            match &reference.referent {
                Referent::Named(name)
                    if !name.is_empty() && !instruction.encoding.bytes().is_empty() =>
                {
                    text += &format!("  ({name})")
                }
                _ => {}
            }
        }
        text
    }

    /// Why a row is shown, where its texts may not tell.
    pub(super) fn remark(self, row: &Row) -> Option<String> {
        let was = || Some(position(self.places[0].code, row.old? as usize));
        let controls = || {
            let of = |side: usize, index: Option<u32>| {
                self.places[side].code.listing.code()[index? as usize].controls
            };
            Some(describe_controls(of(0, row.old)?, of(1, row.new)?))
        };
        match row.change {
            Change::Retimed => controls(),
            Change::Moved => Some(format!("moved from {}", was()?)),
            Change::Relocated => Some(format!(
                "moved from {}, past a label, a barrier or what it may depend on",
                was()?
            )),
            Change::Swapped => Some("operands in another order".to_owned()),
            Change::Rewired => Some("other data flow".to_owned()),
            Change::Retargeted => Some("another target".to_owned()),
            Change::Unproven => {
                Some("not known, so it may use a register that was renamed".to_owned())
            }
            _ => None,
        }
    }

    /// Whether the new text alone shows it.
    fn is_one_line(self, row: &Row) -> bool {
        let (side, index) = Self::latest(row);
        let only_schedules = (self.symbol_refs[side].only_schedules)(
            self.places[side].code.effects.at(index).operation,
        );
        matches!(row.change, Change::Moved | Change::Relocated | Change::Unproven)
            || (row.change == Change::Retimed && !only_schedules)
    }

    /// Changes less than `least` are written as context.
    pub(super) fn write_unified(self, out: &mut Vec<u8>, paint: Paint, row: &Row, least: Status) {
        let lines: &[_] = match row.change.status() {
            status if status < least => &[(' ', Tone::Plain, 1, row.new)],
            _ if self.is_one_line(row) => &[('~', Tone::Label, 1, row.new)],
            _ => &[('-', Tone::Removed, 0, row.old), ('+', Tone::Remark, 1, row.new)],
        };
        for &(sign, tone, side, index) in lines {
            let Some(index) = index else { continue };
            let text = format!("{sign} {}", self.instruction(side, index));
            match self.remark(row).filter(|_| matches!(sign, '+' | '~')) {
                Some(remark) => {
                    paint.text(out, tone, &format!("{text:TEXT_WIDTH$}"));
                    paint.line(out, Tone::Faint, &format!("  // {remark}"));
                }
                None => paint.line(out, tone, &text),
            }
        }
    }

    /// The length of a row's old half.
    pub(super) fn old_width(self, row: &Row) -> usize {
        row.old.map_or(0, |old| self.instruction(0, old).chars().count())
    }

    pub(super) fn write_beside(
        self,
        out: &mut Vec<u8>,
        paint: Paint,
        row: &Row,
        least: Status,
        width: usize,
    ) {
        let (sign, tones) = match (row.old, row.new) {
            _ if row.change.status() < least => (' ', [Tone::Plain; 2]),
            (None, _) => ('>', [Tone::Remark; 2]),
            (_, None) => ('<', [Tone::Removed; 2]),
            _ if self.is_one_line(row) => ('~', [Tone::Label; 2]),
            _ => ('|', [Tone::Removed, Tone::Remark]),
        };
        let [old, new] = [(0, row.old), (1, row.new)]
            .map(|(side, it)| it.map(|it| self.instruction(side, it)).unwrap_or_default());
        paint.text(out, tones[0], &format!("  {:width$}", elide(&old, width)));
        paint.text(out, tones[1], format!(" {sign} {new}").trim_end());
        let remark =
            self.remark(row).filter(|_| sign != ' ').map(|remark| format!("  // {remark}"));
        paint.line(out, Tone::Faint, &remark.unwrap_or_default());
    }
}

/// Such as `stall 2 → 4, write scoreboard 1 → none`.
fn describe_controls(old: Controls, new: Controls) -> String {
    let fields = |it: Controls| {
        let scoreboard = |number: Option<u8>| number.map_or("none".to_owned(), |it| it.to_string());
        let awaited =
            String::from_iter((0..6).filter(|n| it.wait_mask >> n & 1 == 1).map(|n| n.to_string()));
        [
            ("stall", it.stall.to_string()),
            ("yield", if it.yields { "yes" } else { "no" }.to_owned()),
            ("waits for", if awaited.is_empty() { "none".to_owned() } else { awaited }),
            ("read scoreboard", scoreboard(it.read_scoreboard)),
            ("write scoreboard", scoreboard(it.write_scoreboard)),
        ]
    };
    let changed = fields(old).into_iter().zip(fields(new)).filter(|(old, new)| old != new);
    let phrases =
        Vec::from_iter(changed.map(|((name, old), (_, new))| format!("{name} {old} → {new}")));
    if phrases.is_empty() { "other operands are reused".to_owned() } else { phrases.join(", ") }
}

//! The directives that add bytes: data and alignment.

use super::state::{Assembler, Role};
use crate::error::Step;
use crate::text::cursor::Cursor;
use crate::{ItemKind, Number};

/// `s_nop 0`, on every processor.
const NOP: [u8; 4] = 0xbf80_0000_u32.to_le_bytes();

impl Assembler<'_> {
    /// Runs the directive if it adds bytes, and says whether it does.
    pub(super) fn data(&mut self, name: &str, mut cursor: Cursor) -> Step<bool> {
        match name {
            ".byte" => self.integers(cursor, 1),
            ".short" | ".2byte" | ".hword" | ".value" => self.integers(cursor, 2),
            ".long" | ".int" | ".4byte" => self.integers(cursor, 4),
            ".quad" | ".8byte" => self.integers(cursor, 8),
            ".float" | ".single" | ".double" => {
                self.each(cursor, |this, cursor| this.real(cursor, name == ".double"))
            }
            ".ascii" | ".asciz" | ".string" => self.each(cursor, |this, cursor| {
                let mut bytes = cursor.string_bytes()?;
                bytes.extend((name != ".ascii").then_some(0));
                this.emit(ItemKind::Data, &bytes, 1)
            }),
            ".uleb128" | ".sleb128" => {
                self.each(cursor, |this, cursor| this.leb128(cursor, name == ".sleb128"))
            }
            ".zero" | ".space" | ".skip" => {
                let [count, fill] = self.numbers(cursor)?.map(Option::unwrap_or_default);
                self.emit(ItemKind::Data, &[fill as u8], count.max(0) as u64)
            }
            ".fill" => {
                let [count, size, value] = self.numbers(cursor)?;
                let pattern = u64::from(value.unwrap_or(0) as u32).to_le_bytes();
                let size = size.unwrap_or(1).clamp(0, 8) as usize;
                self.emit(ItemKind::Data, &pattern[..size], count.unwrap_or(0).max(0) as u64)
            }
            ".incbin" => {
                let (_, bytes) = self.find_file(&cursor.string()?)?;
                self.stream.charge(bytes.len())?;
                let [_, skip, count] = self.numbers(cursor)?;
                let bytes = bytes.get(skip.unwrap_or(0) as usize..).unwrap_or_default();
                let bytes = bytes.get(..count.unwrap_or(-1) as usize).unwrap_or(bytes);
                self.emit(ItemKind::Data, bytes, 1)
            }
            ".org" => self.origin(cursor),
            ".p2align" | ".balign" | ".align" => self.align(name, cursor, 1),
            ".p2alignw" | ".balignw" => self.align(name, cursor, 2),
            ".p2alignl" | ".balignl" | ".align32" => self.align(name, cursor, 4),
            _ => return Ok(false),
        }?;
        Ok(true)
    }

    fn each(&mut self, mut cursor: Cursor, read: impl Fn(&mut Self, &mut Cursor) -> Step) -> Step {
        while !cursor.is_done() {
            read(self, &mut cursor)?;
            if !cursor.eat(",") && cursor.peek() != Some(b'"') {
                break;
            }
        }
        cursor.expect_end()
    }

    /// Up to `N` numbers with commas between, any of which may be left out.
    pub(super) fn numbers<const N: usize>(&mut self, mut cursor: Cursor) -> Step<[Option<i64>; N]> {
        let mut numbers = [None; N];
        for number in &mut numbers {
            if !matches!(cursor.peek(), None | Some(b',')) {
                *number = Some(self.symbols.absolute(&mut cursor)?);
            }
            if !cursor.eat(",") {
                break;
            }
        }
        cursor.expect_end().map(|()| numbers)
    }

    fn integers(&mut self, cursor: Cursor, size: usize) -> Step {
        self.each(cursor, |this, cursor| {
            let value = match this.symbols.expression(cursor)? {
                Number::Known(value) => value,
                Number::Pending(value) => {
                    this.wait(0, size, Role::Data, value);
                    0
                }
            };
            if size < 8 && !(-1 << (8 * size - 1)..1 << (8 * size)).contains(&value) {
                return Err(format!("{value} does not fit in {} bits", 8 * size));
            }
            this.emit(ItemKind::Data, &value.to_le_bytes()[..size], 1)
        })
    }

    fn real(&mut self, cursor: &mut Cursor, is_double: bool) -> Step {
        let rest = cursor.rest();
        let text = cursor.up_to_comma();
        let bytes = match is_double {
            true => text.parse().map(|value: f64| value.to_le_bytes().to_vec()),
            false => text.parse().map(|value: f32| value.to_le_bytes().to_vec()),
        };
        self.emit(ItemKind::Data, &bytes.map_err(|_| Cursor::new(rest).expected("a number"))?, 1)
    }

    fn leb128(&mut self, cursor: &mut Cursor, is_signed: bool) -> Step {
        // Debug sections use later labels here, and their sizes are of no use.
        if self.sections.code().is_none() {
            return self.symbols.expression(cursor).map(drop);
        }
        let value = self.symbols.absolute(cursor)?;
        let (mut value, last) =
            if is_signed { (i128::from(value), -64..64) } else { ((value as u64).into(), 0..128) };
        let mut bytes = Vec::new();
        while !last.contains(&value) {
            bytes.push(value as u8 | 0x80);
            value >>= 7;
        }
        bytes.push(value as u8 & 0x7f);
        self.emit(ItemKind::Data, &bytes, 1)
    }

    /// `.org`, or an assignment to `.`.
    pub(super) fn origin(&mut self, mut cursor: Cursor) -> Step {
        let here = self.sections.here();
        let value = self.symbols.expression(&mut cursor)?;
        let value = self.symbols.resolve(value)?;
        let offset = value.offset_in(here.section).or(value.number());
        let offset = offset.ok_or_else(|| self.symbols.complaint(value))?;
        let gap = u64::try_from(offset).ok().and_then(|offset| offset.checked_sub(here.offset));
        let [_, fill] = self.numbers(cursor)?;
        let gap = gap.ok_or("cannot move `.` backwards")?;
        self.emit(ItemKind::Padding, &[fill.unwrap_or(0) as u8], gap)
    }

    fn align(&mut self, name: &str, cursor: Cursor, fill_size: usize) -> Step {
        let [amount, fill, most] = self.numbers(cursor)?;
        let alignment = match amount.unwrap_or(0) {
            power @ 0..32 if name.starts_with(".p2") => 1 << power,
            bytes @ 0..=0x8000_0000 if !name.starts_with(".p2") && bytes.count_ones() <= 1 => {
                bytes.max(1) as u64
            }
            _ => return Err("an alignment must be a power of two, below 2^32".into()),
        };
        let gap = self.sections.here().offset.wrapping_neg() % alignment;
        if most.is_some_and(|most| most > 0 && gap > most as u64) {
            return Ok(());
        }
        let fill = fill.map(i64::to_le_bytes);
        let pattern = fill.as_ref().map_or(&NOP[..], |fill| &fill[..fill_size]);
        self.emit(ItemKind::Padding, &[0], gap % pattern.len() as u64)?;
        self.emit(ItemKind::Padding, pattern, gap / pattern.len() as u64)
    }
}

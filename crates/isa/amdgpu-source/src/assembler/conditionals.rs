//! The `.if` family.

use super::state::{Assembler, Conditional};
use crate::error::Step;
use crate::text::cursor::{Cursor, lower_case};

impl Assembler<'_> {
    pub(super) fn is_skipping(&self) -> bool {
        self.conditionals.last().is_some_and(|conditional| !conditional.is_active)
    }

    /// Runs the statement if it is of the family, and says whether it was.
    pub(super) fn conditional(&mut self, word: &str, cursor: Cursor) -> Step<bool> {
        if !matches!(word.as_bytes(), [b'.', b'i' | b'e' | b'I' | b'E', ..]) {
            return Ok(false);
        }
        match &*lower_case(word) {
            name @ (".if" | ".ifne" | ".ifeq" | ".ifge" | ".ifgt" | ".ifle" | ".iflt" | ".ifb"
            | ".ifnb" | ".ifc" | ".ifnc" | ".ifeqs" | ".ifnes" | ".ifdef" | ".ifndef"
            | ".ifnotdef") => {
                let is_skipped = self.is_skipping();
                let is_active = !is_skipped && self.holds(name, cursor)?;
                let (place, is_settled) = (self.stream.place, is_skipped || is_active);
                self.conditionals.push(Conditional {
                    place,
                    is_active,
                    is_settled,
                    has_else: false,
                });
            }
            name @ (".elseif" | ".else") => {
                let open = self.conditionals.pop().filter(|conditional| !conditional.has_else);
                let open = open.ok_or_else(|| format!("`{name}` follows no `.if` or `.elseif`"))?;
                let has_else = name == ".else";
                let is_active = !open.is_settled && (has_else || self.holds(".if", cursor)?);
                let is_settled = open.is_settled || is_active;
                self.conditionals.push(Conditional { is_active, is_settled, has_else, ..open });
            }
            ".endif" => {
                self.conditionals.pop().ok_or("`.endif` follows no `.if`")?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn holds(&mut self, name: &str, mut cursor: Cursor) -> Step<bool> {
        let holds = match name {
            ".ifb" | ".ifnb" => return Ok(cursor.is_done() == (name == ".ifb")),
            ".ifc" | ".ifnc" => {
                let texts = cursor.rest().split_once(',');
                let (left, right) = texts.ok_or("expected two texts with a comma between")?;
                return Ok((left.trim() == right.trim()) == (name == ".ifc"));
            }
            ".ifeqs" | ".ifnes" => {
                let left = cursor.string_bytes()?;
                cursor.expect(",")?;
                (left == cursor.string_bytes()?) == (name == ".ifeqs")
            }
            ".ifdef" | ".ifndef" | ".ifnotdef" => {
                self.symbols.is_defined(cursor.symbol()?)? == (name == ".ifdef")
            }
            _ => {
                let sign = self.symbols.absolute(&mut cursor)?.cmp(&0);
                match name {
                    ".ifeq" => sign.is_eq(),
                    ".ifge" => sign.is_ge(),
                    ".ifgt" => sign.is_gt(),
                    ".ifle" => sign.is_le(),
                    ".iflt" => sign.is_lt(),
                    _ => sign.is_ne(),
                }
            }
        };
        cursor.expect_end().map(|()| holds)
    }

    pub(super) fn check_conditionals_are_closed(&mut self) -> Step {
        let Some(open) = self.conditionals.last() else { return Ok(()) };
        self.stream.place = open.place;
        Err("no `.endif` closes this conditional".into())
    }
}

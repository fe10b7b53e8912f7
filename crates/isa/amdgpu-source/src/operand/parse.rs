//! Reads the operands of an instruction.

use isascope_model::{Part, RegisterFile};

use super::registers::{Name, half};
use super::{Operand, Register, Value};
use crate::Number;
use crate::error::Step;
use crate::expression::{NEXT_FREE_SGPR, NEXT_FREE_VGPR, Symbols};
use crate::text::cursor::Cursor;

/// No file has more registers.
const FILE_SIZE: i64 = 1024;

pub struct Parser<'a, 's> {
    pub cursor: Cursor<'a>,
    symbols: &'s mut Symbols,
    next_free_vgpr: u32,
    next_free_sgpr: u32,
    /// Between the bars of `|x|`, where a bar is not an operator.
    in_bars: bool,
}

impl<'a, 's> Parser<'a, 's> {
    pub fn new(cursor: Cursor<'a>, symbols: &'s mut Symbols) -> Self {
        Self { cursor, symbols, next_free_vgpr: 0, next_free_sgpr: 0, in_bars: false }
    }

    /// The operands up to the end of the line or `::`.
    pub fn operands(&mut self) -> Step<Vec<Operand<'a>>> {
        let mut operands = Vec::with_capacity(8);
        while !self.cursor.is_done() && !self.cursor.rest().starts_with("::") {
            let operand = self.operand(0)?;
            if !self.cursor.eat(",")
                && matches!(operand.value, Value::Call(..))
                && !self.cursor.eat("&")
            {
                self.cursor.eat("|");
            }
            operands.push(operand);
        }
        self.symbols.raise(NEXT_FREE_VGPR, self.next_free_vgpr);
        self.symbols.raise(NEXT_FREE_SGPR, self.next_free_sgpr);
        Ok(operands)
    }

    fn operand(&mut self, depth: usize) -> Step<Operand<'a>> {
        let depth = Symbols::deeper(depth)?;
        let start = self.cursor;
        if let Some(name) = self.cursor.name() {
            if let Some(operand) = self.named(name, depth)? {
                return Ok(operand);
            }
        } else if self.cursor.eat("|") {
            self.in_bars = true;
            let inner = self.operand(depth)?;
            self.in_bars = false;
            return self.cursor.expect("|").map(|()| Operand { abs: true, ..inner });
        } else if self.cursor.eat("[") {
            return Ok(Value::List(self.list("]", depth)?).into());
        } else if let Some(text) = self.cursor.raw_string() {
            return Ok(Value::Text(text).into());
        } else {
            let minus = self.cursor.eat("-");
            if let Some(value) = self.cursor.float() {
                return Ok(Value::Float(if minus { -value } else { value }).into());
            }
            if minus && self.takes_neg() {
                return Ok(Operand { neg: true, ..self.operand(depth)? });
            }
        }
        self.cursor = start;
        let read = if self.in_bars { Symbols::operand } else { Symbols::expression };
        let number = read(self.symbols, &mut self.cursor)?;
        Ok(match self.symbols.fold(number)? {
            Number::Known(value) => Value::Integer(value).into(),
            Number::Pending(value) => Value::Pending(value).into(),
        })
    }

    /// Whether the minus sign just read is a modifier, and not arithmetic.
    fn takes_neg(&self) -> bool {
        let mut ahead = self.cursor;
        match ahead.name() {
            Some(name) => Name::of(name, ahead).is_some() || (name == "abs" && ahead.eat("(")),
            None => ahead.eat("|") || ahead.eat("["),
        }
    }

    /// The operand that `name`, just read, starts; `None` if that is an expression.
    fn named(&mut self, name: &'a str, depth: usize) -> Step<Option<Operand<'a>>> {
        let value = if let Some(register) = self.register(name)? {
            register
        } else if !self.cursor.rest().starts_with("::") && self.cursor.eat(":") {
            Value::Modifier(name, Box::new(self.modifier_value(name, depth)?))
        } else if self.cursor.eat("(") {
            if Symbols::is_function(name) {
                return Ok(None);
            }
            return self.call(name, depth).map(Some);
        } else if !self.in_bars && Symbols::continues(self.cursor) {
            return Ok(None);
        } else {
            self.word(name)?
        };
        Ok(Some(value.into()))
    }

    fn word(&mut self, name: &'a str) -> Step<Value<'a>> {
        Ok(Value::Word { name, value: self.symbols.reference(name)? })
    }

    fn modifier_value(&mut self, name: &str, depth: usize) -> Step<Operand<'a>> {
        if name != "dim" {
            return self.operand(depth);
        }
        // `2D_ARRAY` is a word although it starts with a digit.
        let word = self.cursor.word();
        self.word(word).map(Operand::from)
    }

    fn call(&mut self, name: &'a str, depth: usize) -> Step<Operand<'a>> {
        let in_bars = std::mem::take(&mut self.in_bars);
        let mut arguments = self.list(")", depth)?;
        self.in_bars = in_bars;
        Ok(match (name, arguments.len()) {
            ("neg", 1) => Operand { neg: true, ..arguments.remove(0) },
            ("abs", 1) => Operand { abs: true, ..arguments.remove(0) },
            ("sext", 1) => Operand { sext: true, ..arguments.remove(0) },
            ("lit", 1) => Operand { literal_bits: Some(32), ..arguments.remove(0) },
            ("lit64", 1) => Operand { literal_bits: Some(64), ..arguments.remove(0) },
            _ => Value::Call(name, arguments).into(),
        })
    }

    fn list(&mut self, close: &str, depth: usize) -> Step<Vec<Operand<'a>>> {
        let mut items = Vec::new();
        while !self.cursor.eat(close) {
            if !items.is_empty() && !self.cursor.eat(",") {
                return Err(self.cursor.expected(&format!("`,` or `{close}`")));
            }
            items.push(self.operand(depth)?);
        }
        Ok(items)
    }

    /// The register that `name`, just read, starts.
    fn register(&mut self, name: &'a str) -> Step<Option<Value<'a>>> {
        let (file, first, last, part) = match Name::of(name, self.cursor) {
            None => return Ok(None),
            Some(Name::Special) => return Ok(Some(Value::Special(name))),
            Some(Name::Single(file, number, part)) => (file, number, number, part),
            Some(Name::Range(file)) => {
                self.cursor.expect("[")?;
                let first = self.symbols.absolute(&mut self.cursor)?;
                let mut last = first;
                if self.cursor.eat(":") {
                    last = self.symbols.absolute(&mut self.cursor)?;
                }
                self.cursor.expect("]")?;
                let mut ahead = self.cursor;
                let half = half(ahead.word()).inspect(|_| self.cursor = ahead);
                (file, first, last, half.unwrap_or(Part::Whole))
            }
        };
        if first < 0 || last < first || last >= FILE_SIZE {
            return Err(format!("there are no registers from {first} to {last}"));
        }
        match file {
            RegisterFile::Vgpr => self.next_free_vgpr = self.next_free_vgpr.max(last as u32 + 1),
            RegisterFile::Sgpr => self.next_free_sgpr = self.next_free_sgpr.max(last as u32 + 1),
            _ => {}
        }
        let (first, count) = (first as u16, (last - first + 1) as u16);
        Ok(Some(Value::Register(Register { file, first, count, part })))
    }
}

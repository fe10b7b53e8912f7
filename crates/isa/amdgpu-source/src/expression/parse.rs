//! Reads expressions.

use super::operators::{self, Operator, function_named, operator_at};
use super::{Number, Symbols, Term};
use crate::error::{Step, quoted};
use crate::limits;
use crate::text::cursor::{Cursor, escaped, literal_length};

impl Symbols {
    pub fn expression(&mut self, cursor: &mut Cursor) -> Step<Number> {
        self.binary(cursor, 0, 0)
    }

    /// An expression whose value is needed now. Differences of earlier labels count.
    pub fn absolute(&mut self, cursor: &mut Cursor) -> Step<i64> {
        let value = self.expression(cursor)?;
        let value = self.resolve(value)?;
        value.number().ok_or_else(|| self.complaint(value))
    }

    /// An expression with no operator outside parentheses, as between the bars of `|x|`.
    pub fn operand(&mut self, cursor: &mut Cursor) -> Step<Number> {
        self.unary(cursor, 0)
    }

    /// Whether an expression that has reached `cursor` goes on.
    pub fn continues(cursor: Cursor) -> bool {
        cursor.peek() == Some(b'@') || operator_at(cursor.rest()).is_some()
    }

    pub fn is_function(name: &str) -> bool {
        function_named(name).is_some()
    }

    /// One more level of nesting.
    pub fn deeper(depth: usize) -> Step<usize> {
        if depth >= limits::EXPRESSION_DEPTH {
            return Err(format!("an expression nests more than {} deep", limits::EXPRESSION_DEPTH));
        }
        Ok(depth + 1)
    }

    fn binary(&mut self, cursor: &mut Cursor, above: u8, depth: usize) -> Step<Number> {
        let mut left = self.unary(cursor, depth)?;
        while let Some((operator, precedence)) = operator_at(cursor.rest())
            && precedence > above
        {
            cursor.take(operator.len());
            let right = self.binary(cursor, precedence, depth + 1)?;
            left = self.combine(operator, left, right)?;
        }
        Ok(left)
    }

    fn combine(&mut self, operator: Operator, left: Number, right: Number) -> Step<Number> {
        // A division by zero is an error only if its value is used.
        if let (Number::Known(left), Number::Known(right)) = (left, right)
            && let Ok(value) = operators::apply(operator, left, right)
        {
            return Ok(Number::Known(value));
        }
        self.add(Term::Binary(operator, [left, right])).map(Number::Pending)
    }

    fn unary(&mut self, cursor: &mut Cursor, depth: usize) -> Step<Number> {
        let depth = Self::deeper(depth)?;
        let Some(sign @ (b'-' | b'+' | b'~' | b'!')) = cursor.peek() else {
            return self.primary(cursor, depth);
        };
        cursor.take(1);
        let value = self.unary(cursor, depth)?;
        match sign {
            b'-' => self.combine("-", Number::Known(0), value),
            b'~' => self.combine("^", Number::Known(-1), value),
            b'!' => {
                let is_zero = self.combine("==", Number::Known(0), value)?;
                self.combine("&", Number::Known(1), is_zero)
            }
            _ => Ok(value),
        }
    }

    fn primary(&mut self, cursor: &mut Cursor, depth: usize) -> Step<Number> {
        for (open, close) in [("(", ")"), ("[", "]")] {
            if cursor.eat(open) {
                let value = self.binary(cursor, 0, depth)?;
                return cursor.expect(close).map(|()| value);
            }
        }
        if let Some(name) = cursor.name().or_else(|| cursor.raw_string()) {
            return self.named(name, cursor, depth);
        }
        if let Some(value) = cursor.float() {
            return Ok(Number::Known(value.to_bits() as i64));
        }
        if let Some(length) = literal_length(cursor.rest().as_bytes()) {
            let letter = cursor.take(length).as_bytes()[length - 2];
            return Ok(Number::Known(if length == 4 { escaped(letter) } else { letter }.into()));
        }
        let word = cursor.word();
        if word.is_empty() {
            return Err(cursor.expected("an expression"));
        }
        if let Some(value) = integer(word) {
            return Ok(Number::Known(value));
        }
        match word.strip_suffix(['b', 'f']) {
            Some(digits) if digits.bytes().all(|byte| byte.is_ascii_digit()) => {
                self.reference(word)
            }
            _ => Err(format!("{} is not a number of 64 bits", quoted(word))),
        }
    }

    fn named(&mut self, name: &str, cursor: &mut Cursor, depth: usize) -> Step<Number> {
        if cursor.peek() == Some(b'(')
            && let Some(function) = function_named(name)
        {
            let mut arguments = Vec::new();
            cursor.take(1);
            while arguments.is_empty() || cursor.eat(",") {
                arguments.push(self.binary(cursor, 0, depth)?);
            }
            cursor.expect(")")?;
            let call = self.add(Term::Call(function, arguments.into()))?;
            return self.fold(Number::Pending(call));
        }
        let value = self.reference(name)?;
        let mut specifier = Vec::new();
        while cursor.eat("@") {
            specifier.push(cursor.word());
        }
        if specifier.is_empty() {
            return Ok(value);
        }
        self.add(Term::Specified(value, specifier.join("@").into())).map(Number::Pending)
    }
}

fn integer(word: &str) -> Option<i64> {
    let word = word.trim_end_matches(['u', 'U', 'l', 'L']);
    let (digits, radix) = match word.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&word[2..], 16),
        [.., b'h' | b'H'] => (&word[..word.len() - 1], 16),
        [b'0', b'b' | b'B', ..] => (&word[2..], 2),
        [b'0', _, ..] => (word, 8),
        _ => (word, 10),
    };
    u64::from_str_radix(digits, radix).ok().map(|value| value as i64)
}

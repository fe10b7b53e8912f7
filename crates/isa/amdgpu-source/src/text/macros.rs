//! Macro parameters, arguments and substitution.

use std::cell::Cell;
use std::rc::Rc;

use super::cursor::{Cursor, literal_length, word_length};
use super::lines::Line;
use crate::error::{Step, quoted};
use crate::expression::Symbols;
use crate::limits;

pub struct Macro {
    pub name: String,
    pub parameters: Vec<Parameter>,
    pub body: Rc<[Line]>,
    /// The value of `\+`.
    pub calls: Cell<u64>,
}

#[derive(Default)]
pub struct Parameter {
    pub name: String,
    pub default: String,
    pub required: bool,
    pub vararg: bool,
}

/// Reads what follows the name in `.macro`.
pub fn parameters(mut cursor: Cursor) -> Step<Vec<Parameter>> {
    let mut parameters = Vec::new();
    cursor.eat(",");
    while !cursor.is_done() {
        let mut parameter = Parameter { name: cursor.symbol()?.to_owned(), ..Parameter::default() };
        if cursor.eat(":") {
            match cursor.word() {
                "req" => parameter.required = true,
                "vararg" => parameter.vararg = true,
                other => return Err(format!("{} is neither `req` nor `vararg`", quoted(other))),
            }
        }
        if cursor.eat("=") {
            parameter.default = argument(&mut cursor)?;
        }
        parameters.push(parameter);
        cursor.eat(",");
    }
    Ok(parameters)
}

impl Macro {
    /// A value for each parameter, from the rest of a call.
    pub fn arguments(
        &self,
        mut cursor: Cursor,
        alternate: bool,
        symbols: &mut Symbols,
    ) -> Step<Vec<String>> {
        let mut values = vec![String::new(); self.parameters.len()];
        let mut position = 0;
        while !cursor.is_done() {
            let index = self.keyword(&mut cursor)?.unwrap_or(position);
            let Some(parameter) = self.parameters.get(index) else {
                return Err(format!("too many arguments for macro {}", quoted(&self.name)));
            };
            values[index] = if parameter.vararg {
                cursor.take(cursor.rest().len()).to_owned()
            } else {
                value(&mut cursor, alternate, symbols)?
            };
            position += 1;
            cursor.eat(",");
        }
        let left_out = values.iter_mut().zip(&self.parameters).filter(|it| it.0.is_empty());
        for (value, parameter) in left_out {
            if parameter.required {
                let (callee, name) = (quoted(&self.name), quoted(&parameter.name));
                return Err(format!("macro {callee} needs a value for {name}"));
            }
            value.clone_from(&parameter.default);
        }
        Ok(values)
    }

    /// The parameter that a leading `name=` chooses.
    fn keyword(&self, cursor: &mut Cursor) -> Step<Option<usize>> {
        let mut ahead = *cursor;
        let Some(name) = ahead.name().filter(|_| !ahead.eat("==") && ahead.eat("=")) else {
            return Ok(None);
        };
        *cursor = ahead;
        let index = self.parameters.iter().position(|parameter| parameter.name == name);
        index.map(Some).ok_or_else(|| {
            format!("macro {} has no parameter {}", quoted(&self.name), quoted(name))
        })
    }
}

/// One argument, which under `.altmacro` may be `%expression` or `<text>`.
pub fn value(cursor: &mut Cursor, alternate: bool, symbols: &mut Symbols) -> Step<String> {
    if alternate && cursor.eat("%") {
        return Ok(symbols.absolute(cursor)?.to_string());
    }
    if alternate && cursor.peek() == Some(b'<') {
        let mut text = String::new();
        let mut letters = cursor.rest()[1..].chars();
        while let Some(letter) = letters.next() {
            match letter {
                '>' => {
                    *cursor = Cursor::new(letters.as_str());
                    return Ok(text);
                }
                '!' => text.extend(letters.next()),
                _ => text.push(letter),
            }
        }
    }
    argument(cursor)
}

/// Outside parentheses, an argument ends at a comma, or at a space that is not next to an operator.
fn argument(cursor: &mut Cursor) -> Step<String> {
    let is_operator =
        |text: &str| text.starts_with(['+', '-', '~', '/', '*', '=', '|', '^', '&', '!', '<', '>']);
    let mut rest = cursor.rest();
    let mut text = String::new();
    let mut depth = 0_usize;
    while let Some(letter) = rest.chars().next() {
        if depth == 0 {
            let token = rest.trim_ascii_start();
            if is_operator(token) {
                text.push_str(&token[..1]);
                rest = token[1..].trim_ascii_start();
                continue;
            }
            if letter == ',' || token.len() < rest.len() {
                break;
            }
        }
        let length =
            literal_length(rest.as_bytes()).unwrap_or(word_length(rest).max(letter.len_utf8()));
        match letter {
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        let quotes = usize::from(letter == '"' && length > 1);
        text.push_str(&rest[quotes..length - quotes]);
        rest = &rest[length..];
    }
    *cursor = Cursor::new(rest);
    if depth == 0 { Ok(text) } else { Err("a macro argument has a `(` that is not closed".into()) }
}

/// What the names in a body stand for.
pub struct Bindings<'a> {
    pub parameters: &'a [Parameter],
    pub values: &'a [String],
    /// The value of `\@`, which `.rept` leaves alone.
    pub serial: Option<u64>,
    /// The value of `\+`.
    pub count: u64,
    /// Whether parameters need no backslash.
    pub alternate: bool,
}

impl Bindings<'_> {
    /// Writes `text` to `output` with its parameters replaced.
    pub fn substitute(&self, mut text: &str, output: &mut String) -> Step {
        let is_start =
            |byte| byte == b'\\' || (self.alternate && super::cursor::is_name_byte(byte));
        while let Some(start) = text.bytes().position(is_start) {
            output.push_str(&text[..start]);
            text = self.replace_one(&text[start..], output);
            if output.len() > limits::LINE_BYTES {
                return Err(format!("a line expands to more than {} bytes", limits::LINE_BYTES));
            }
        }
        output.push_str(text);
        Ok(())
    }

    fn replace_one<'t>(&self, text: &'t str, output: &mut String) -> &'t str {
        let (number, length) = match (text.as_bytes(), self.serial) {
            ([b'\\', b'(', b')', ..], _) => return &text[3..],
            ([b'\\', b'@', ..], Some(serial)) => (serial, 2),
            ([b'\\', b'+', ..], _) => (self.count, 2),
            _ => return self.replace_name(text, output),
        };
        output.push_str(&number.to_string());
        &text[length..]
    }

    fn replace_name<'t>(&self, text: &'t str, output: &mut String) -> &'t str {
        let start = usize::from(text.starts_with('\\'));
        let (written, rest) = text.split_at(start + word_length(&text[start..]));
        let Some(index) = self.parameters.iter().position(|it| it.name == written[start..]) else {
            output.push_str(written);
            return rest;
        };
        output.push_str(&self.values[index]);
        rest.strip_prefix('&').filter(|_| self.alternate).unwrap_or(rest)
    }
}

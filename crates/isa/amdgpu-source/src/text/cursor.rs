//! A position in one statement.

use crate::error::{Step, quoted};

/// Whether the byte can be part of a name.
pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$')
}

/// The length of the run of name bytes that starts `text`.
pub fn word_length(text: &str) -> usize {
    text.bytes().position(|byte| !is_name_byte(byte)).unwrap_or(text.len())
}

/// The length of the string or character literal that starts `text`, if it is closed.
pub fn literal_length(text: &[u8]) -> Option<usize> {
    match text {
        [b'\'', b'\\', _, b'\'', ..] => Some(4),
        [b'\'', _, b'\'', ..] => Some(3),
        [b'"', ..] => {
            let mut at = 1;
            while *text.get(at)? != b'"' {
                at += if text[at] == b'\\' { 2 } else { 1 };
            }
            Some(at + 1)
        }
        _ => None,
    }
}

/// The byte that a backslash and this letter stand for.
pub fn escaped(letter: u8) -> u8 {
    match letter {
        b'b' => 8,
        b'f' => 12,
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        other => other,
    }
}

/// The rest of a statement. It never starts with white space.
#[derive(Debug, Clone, Copy)]
pub struct Cursor<'a>(&'a str);

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self(text.trim_ascii_start())
    }

    pub fn rest(self) -> &'a str {
        self.0
    }

    pub fn is_done(self) -> bool {
        self.0.is_empty()
    }

    pub fn peek(self) -> Option<u8> {
        self.0.bytes().next()
    }

    pub fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.0.split_at(length);
        *self = Self::new(rest);
        taken
    }

    #[inline]
    pub fn eat(&mut self, token: &str) -> bool {
        self.0.strip_prefix(token).map(|rest| *self = Self::new(rest)).is_some()
    }

    pub fn expect(&mut self, token: &str) -> Step {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&quoted(token))) }
    }

    pub fn expect_end(self) -> Step {
        if self.is_done() { Ok(()) } else { Err(self.expected("the end of the line")) }
    }

    pub fn expected(self, what: &str) -> String {
        let found =
            if self.is_done() { "the end of the line".into() } else { quoted(self.0.trim_end()) };
        format!("expected {what}, found {found}")
    }

    /// A run of name bytes, which may be empty or start with a digit.
    pub fn word(&mut self) -> &'a str {
        self.take(word_length(self.0))
    }

    pub fn up_to_comma(&mut self) -> &'a str {
        self.take(self.0.find(',').unwrap_or(self.0.len())).trim_end()
    }

    pub fn name(&mut self) -> Option<&'a str> {
        match self.0.as_bytes() {
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => None,
            _ => Some(self.word()).filter(|word| !word.is_empty()),
        }
    }

    /// What is between double quotes, with its escapes as written.
    pub fn raw_string(&mut self) -> Option<&'a str> {
        let length = literal_length(self.0.as_bytes()).filter(|_| self.peek() == Some(b'"'))?;
        Some(&self.take(length)[1..length - 1])
    }

    /// A symbol's name, bare or in quotes.
    pub fn symbol(&mut self) -> Step<&'a str> {
        self.name().or_else(|| self.raw_string()).ok_or_else(|| self.expected("a name"))
    }

    pub fn string_bytes(&mut self) -> Step<Vec<u8>> {
        let raw = self.raw_string().ok_or_else(|| self.expected("a string"))?;
        let mut input = raw.bytes().peekable();
        let mut bytes = Vec::new();
        while let Some(byte) = input.next() {
            if byte != b'\\' {
                bytes.push(byte);
                continue;
            }
            let (radix, most, mut value) = match input.next().unwrap_or(byte) {
                b'x' | b'X' => (16, usize::MAX, 0),
                digit @ b'0'..=b'7' => (8, 2, digit - b'0'),
                letter => (8, 0, escaped(letter)),
            };
            for _ in 0..most {
                let digit = input.peek().and_then(|&next| char::from(next).to_digit(radix));
                let Some(digit) = digit else { break };
                value = value.wrapping_mul(radix as u8).wrapping_add(digit as u8);
                input.next();
            }
            bytes.push(value);
        }
        Ok(bytes)
    }

    pub fn string(&mut self) -> Step<String> {
        Ok(String::from_utf8_lossy(&self.string_bytes()?).into_owned())
    }

    /// A literal with a point or an exponent.
    pub fn float(&mut self) -> Option<f64> {
        let bytes = self.0.as_bytes();
        let digits = |from: usize| {
            from + bytes[from..].iter().take_while(|byte| byte.is_ascii_digit()).count()
        };
        let whole = digits(0);
        let mut end = if bytes.get(whole) == Some(&b'.') { digits(whole + 1) } else { whole };
        if end > 0 && matches!(bytes.get(end), Some(b'e' | b'E')) {
            end = digits(end + 1 + usize::from(matches!(bytes.get(end + 1), Some(b'+' | b'-'))));
        }
        if end == whole || bytes.get(end).is_some_and(|&byte| is_name_byte(byte)) {
            return None;
        }
        let value = self.0[..end].parse().ok()?;
        self.take(end);
        Some(value)
    }
}

pub fn lower_case(word: &str) -> std::borrow::Cow<'_, str> {
    if word.bytes().any(|byte| byte.is_ascii_uppercase()) {
        word.to_ascii_lowercase().into()
    } else {
        word.into()
    }
}

//! A place in PTX text, and the steps from there over blanks, words and blocks.

use crate::error::Fault;

pub(crate) const UNCLOSED_COMMENT: &str = "the comment has no closing `*/`";

/// Letters, digits, `_` and `$`: what can follow the first character of a name.
#[inline]
pub(crate) fn is_name_byte(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0u8);
        while byte < 128 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

/// Words are ASCII by construction.
pub(crate) fn ascii(word: &[u8]) -> &str {
    str::from_utf8(word).unwrap_or_default()
}

/// A decimal, hexadecimal, binary or octal literal.
pub(crate) fn integer(word: &[u8]) -> Option<u64> {
    let word = ascii(word).trim_end_matches('U');
    let (digits, radix) = match word.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&word[2..], 16),
        [b'0', b'b' | b'B', ..] => (&word[2..], 2),
        [b'0', _, ..] => (word, 8),
        _ => (word, 10),
    };
    u64::from_str_radix(digits, radix).ok()
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Cursor<'text> {
    pub(crate) text: &'text [u8],
    pub(crate) at: usize,
}

impl<'text> Cursor<'text> {
    #[inline]
    pub(crate) fn rest(&self) -> &'text [u8] {
        &self.text[self.at..]
    }

    pub(crate) fn fault(&self, problem: impl Into<String>) -> Fault {
        Fault::new(self.at, problem)
    }

    /// A fault that says what stands here instead of `wanted`.
    pub(crate) fn expected(mut self, wanted: &str) -> Fault {
        const SHOWN_BYTES: usize = 24;
        self.peek();
        let word = self.rest().iter().take_while(|byte| !byte.is_ascii_whitespace());
        match Vec::from_iter(word.take(SHOWN_BYTES).copied()) {
            word if word.is_empty() => self.fault(format!("expected {wanted}, but the text ends")),
            word => self.fault(format!("expected {wanted}, but found `{}`", word.escape_ascii())),
        }
    }

    /// Skips white space and comments, and returns the byte after them.
    #[inline]
    pub(crate) fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.get(self.at)? {
                b' ' | b'\t' | b'\n' => self.at += 1,
                b'/' | ..b' ' | 0x80.. => return self.peek_slowly(),
                byte => return Some(byte),
            }
        }
    }

    fn peek_slowly(&mut self) -> Option<u8> {
        loop {
            match *self.rest() {
                [b' ' | b'\t'..=b'\r', ..] => self.at += 1,
                [b'/', b'/', ..] => self.skip_line(),
                [b'/', b'*', ref rest @ ..] => {
                    // An unclosed comment stays, for the caller to stumble on.
                    let Some(len) = memchr::memmem::find(rest, b"*/") else { return Some(b'/') };
                    self.at += len + 4;
                }
                // The no-break space of text that was copied from a web page.
                [0xc2, 0xa0, ..] => self.at += 2,
                ref rest => return rest.first().copied(),
            }
        }
    }

    /// Steps over `byte` if it comes next.
    #[inline]
    pub(crate) fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        self.at += usize::from(is_next);
        is_next
    }

    pub(crate) fn expect(&mut self, byte: u8) -> Result<(), Fault> {
        if self.eat(byte) { Ok(()) } else { Err(self.expected(&format!("`{}`", byte as char))) }
    }

    pub(crate) fn skip_line(&mut self) {
        self.at += memchr::memchr2(b'\n', b'\r', self.rest()).unwrap_or(self.rest().len());
    }

    /// The next name, number or directive. Empty if something else comes next.
    #[inline]
    pub(crate) fn word(&mut self) -> &'text [u8] {
        let lead = usize::from(matches!(self.peek(), Some(b'.' | b'%')));
        let rest = self.rest();
        let len = lead + rest[lead..].iter().take_while(|&&byte| is_name_byte(byte)).count();
        self.at += len;
        &rest[..len]
    }

    /// The next word with all that is attached by `.` and `::`, such as `ld.shared::cta.f32`.
    #[inline]
    pub(crate) fn dotted_word(&mut self) -> &'text [u8] {
        let has_sigil = self.peek() == Some(b'%');
        let start = self.at;
        self.at += usize::from(has_sigil);
        loop {
            self.at += self.rest().iter().take_while(|&&b| is_name_byte(b) | (b == b'.')).count();
            if !self.rest().starts_with(b"::") {
                return &self.text[start..self.at];
            }
            self.at += 2;
        }
    }

    pub(crate) fn number(&mut self) -> Result<u64, Fault> {
        let start = *self;
        integer(self.word()).ok_or_else(|| start.expected("a number"))
    }

    /// Steps over a string, if one comes next.
    pub(crate) fn eat_string(&mut self) -> Result<bool, Fault> {
        if self.peek() != Some(b'"') {
            return Ok(false);
        }
        // As in `ptxas`, a backslash escapes nothing: paths from Windows are full of them.
        let inside = &self.rest()[1..];
        let end = memchr::memchr2(b'"', b'\n', inside).filter(|&end| inside[end] == b'"');
        self.at += end.ok_or_else(|| self.fault("the string has no closing quote"))? + 2;
        Ok(true)
    }

    /// Steps from a `{` past its `}`.
    pub(crate) fn skip_block(&mut self) -> Result<(), Fault> {
        let (start, mut depth) = (self.at, 0usize);
        let mut quote = None;
        while let Some(skip) = memchr::memchr3(b'{', b'}', b'/', self.rest()) {
            // Strings are rare, so the next one is looked for only as far as a window reaches.
            const WINDOW_BYTES: usize = 4096;
            let next = self.at + skip;
            if quote.is_none_or(|(from, to): (usize, usize)| from < self.at || to <= next) {
                let end = self.text.len().min(next + WINDOW_BYTES);
                let found = memchr::memchr(b'"', &self.text[self.at..end]);
                quote = Some((found.map_or(end, |skip| self.at + skip), end));
            }
            if let Some((at, _)) = quote.filter(|&(at, _)| at < next) {
                self.at = at;
                self.eat_string()?;
                continue;
            }
            self.at = next;
            match *self.rest() {
                [b'/', b'/', ..] => self.skip_line(),
                [b'/', b'*', ref rest @ ..] => {
                    let len = memchr::memmem::find(rest, b"*/");
                    self.at += len.ok_or_else(|| self.fault(UNCLOSED_COMMENT))? + 4;
                }
                [b'{', ..] => (depth, self.at) = (depth + 1, next + 1),
                [b'}', ..] if depth <= 1 => {
                    self.at += 1;
                    return Ok(());
                }
                [b'}', ..] => (depth, self.at) = (depth - 1, next + 1),
                _ => self.at += 1,
            }
        }
        Err(Fault::new(start, "this `{` has no closing `}`; the text looks cut short"))
    }

    /// Steps past the `;` of a declaration. One that we do not know may also end with its line.
    pub(crate) fn skip_declaration(&mut self, may_end_with_line: bool) -> Result<(), Fault> {
        let start = self.at;
        loop {
            let before = self.at;
            let next = self.peek();
            if may_end_with_line
                && next != Some(b'{')
                && (next.is_none() || self.text[before..self.at].contains(&b'\n'))
            {
                return Ok(());
            }
            match next {
                Some(b';') => return self.expect(b';'),
                Some(b'{') => self.skip_block()?,
                Some(b'"') => drop(self.eat_string()?),
                None | Some(b'}') => {
                    return Err(Fault::new(start, "the declaration has no closing `;`"));
                }
                _ if self.rest().starts_with(b"/*") => return Err(self.fault(UNCLOSED_COMMENT)),
                Some(_) => self.at += 1,
            }
        }
    }

    /// Steps over the operands of `.loc` or `.file`, which have no `;`.
    pub(crate) fn skip_source_place(&mut self) -> Result<(), Fault> {
        loop {
            if self.eat(b',') || self.eat(b'+') {
                if matches!(self.word(), b"function_name") {
                    self.word();
                }
            } else if self.peek().is_some_and(|byte| byte.is_ascii_digit()) {
                self.word();
            } else if !self.eat_string()? {
                return Ok(());
            }
        }
    }
}

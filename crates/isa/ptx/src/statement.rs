//! The statements of a function's body.

use std::ops::Range;

use crate::cursor::Cursor;
use crate::error::Fault;
use crate::operands;

/// An instruction as it is written.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Written<'text> {
    /// The offset of its guard, or else of its opcode.
    pub(crate) start: usize,
    /// The predicate, and whether it is negated.
    pub(crate) guard: Option<(&'text [u8], bool)>,
    /// The opcode and its modifiers, with any blanks that stand between them.
    pub(crate) mnemonic: &'text [u8],
    /// All up to the `;`, comments included.
    pub(crate) operands: &'text [u8],
    /// Whether the operands need no tidying.
    pub(crate) is_tidy: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Statement<'text> {
    /// A `{`, with its offset.
    Open(usize),
    Close,
    Label(&'text [u8]),
    /// What follows `.reg`.
    Registers(Cursor<'text>),
    /// The name of a `.branchtargets` list, and the labels in it.
    BranchTargets(&'text [u8], Cursor<'text>),
    Instruction(Written<'text>),
}

/// Steps through a body. Declarations that say nothing about its instructions are passed over.
pub(crate) struct Body<'text>(Cursor<'text>);

impl<'text> Body<'text> {
    pub(crate) fn new(text: &'text [u8], body: Range<usize>) -> Self {
        Self(Cursor { text: &text[..body.end], at: body.start })
    }

    #[inline]
    pub(crate) fn next(&mut self) -> Result<Option<Statement<'text>>, Fault> {
        while self.position().is_some() {
            if let Some(statement) = self.step()? {
                return Ok(Some(statement));
            }
        }
        Ok(None)
    }

    /// Where the next statement or declaration starts.
    #[inline]
    pub(crate) fn position(&mut self) -> Option<usize> {
        self.0.peek().map(|_| self.0.at)
    }

    /// Steps past the next `;`, without a look at what comes before it.
    pub(crate) fn skip_statement(&mut self) {
        let rest = self.0.rest();
        self.0.at += memchr::memchr(b';', rest).map_or(rest.len(), |end| end + 1);
    }

    /// Reads what is at [`Self::position`].
    #[inline]
    pub(crate) fn step(&mut self) -> Result<Option<Statement<'text>>, Fault> {
        let (len, statement) = match self.0.rest() {
            [b'{', ..] => (1, Some(Statement::Open(self.0.at))),
            [b'}', ..] => (1, Some(Statement::Close)),
            [b';', ..] => (1, None),
            [b'#', ..] => {
                self.0.skip_line();
                (0, None)
            }
            [b'.', ..] => return self.directive(),
            _ => return self.label_or_instruction(),
        };
        self.0.at += len;
        Ok(statement)
    }

    fn directive(&mut self) -> Result<Option<Statement<'text>>, Fault> {
        let name = self.0.word();
        let operands = self.0;
        match name {
            b".loc" | b".file" => self.0.skip_source_place()?,
            b".reg" | b".local" | b".shared" | b".param" | b".const" | b".global" => {
                self.skip_variables()?;
            }
            b".pragma" | b".extern" => self.0.skip_declaration(false)?,
            _ => self.0.skip_declaration(true)?,
        }
        Ok((name == b".reg").then_some(Statement::Registers(operands)))
    }

    /// Checks the names, so that a missing `;` does not swallow the instruction after it.
    fn skip_variables(&mut self) -> Result<(), Fault> {
        let cursor = &mut self.0;
        while cursor.peek().is_some_and(|byte| byte == b'.' || byte.is_ascii_digit()) {
            cursor.dotted_word();
        }
        operands::skip(cursor, b">")?;
        cursor.expect(b';')
    }

    #[inline]
    fn label_or_instruction(&mut self) -> Result<Option<Statement<'text>>, Fault> {
        let cursor = &mut self.0;
        let start = cursor.at;
        let guard = cursor.eat(b'@').then(|| {
            let is_negated = cursor.eat(b'!');
            (cursor.word(), is_negated)
        });
        cursor.peek();
        let opcode = *cursor;
        let word = cursor.dotted_word();
        let mut end = cursor.at;
        if guard.is_none() && !word.is_empty() && cursor.eat(b':') {
            return self.label(word);
        }
        if !word.first().is_some_and(u8::is_ascii_alphabetic) && !word.starts_with(b"_") {
            return Err(opcode.expected("an instruction"));
        }
        while cursor.peek() == Some(b'.') && { *cursor }.word() != b".loc" {
            cursor.dotted_word();
            end = cursor.at;
        }
        let operands_start = cursor.at;
        let takes_none =
            matches!(word, b"ret" | b"ret.uni" | b"exit" | b"trap") || word.starts_with(b"membar.");
        if takes_none && cursor.peek() != Some(b';') {
            return Err(operands::no_end(opcode.at));
        }
        let is_tidy = operands::skip_if_tidy(cursor);
        if !is_tidy {
            operands::skip(cursor, b"")?;
        }
        let (mnemonic, operands) =
            (&cursor.text[opcode.at..end], &cursor.text[operands_start..cursor.at]);
        cursor.at += 1;
        Ok(Some(Statement::Instruction(Written { start, guard, mnemonic, operands, is_tidy })))
    }

    /// A label names a place in the code, unless it names a list of targets or a prototype.
    fn label(&mut self, name: &'text [u8]) -> Result<Option<Statement<'text>>, Fault> {
        let mut after = self.0;
        let directive = after.word();
        if !matches!(directive, b".branchtargets" | b".calltargets" | b".callprototype") {
            return Ok(Some(Statement::Label(name)));
        }
        self.0.skip_declaration(false)?;
        Ok((directive == b".branchtargets").then_some(Statement::BranchTargets(name, after)))
    }
}

impl Written<'_> {
    /// Appends the mnemonic without blanks.
    pub(crate) fn write_mnemonic(&self, out: &mut Vec<u8>) {
        let mut cursor = Cursor { text: self.mnemonic, at: 0 };
        while cursor.peek().is_some() {
            out.extend_from_slice(cursor.dotted_word());
        }
    }
}

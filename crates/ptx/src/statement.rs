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
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Statement<'text> {
    Open,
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

    pub(crate) fn next(&mut self) -> Result<Option<Statement<'text>>, Fault> {
        while let Some(first) = self.0.peek() {
            let statement = match first {
                b'{' | b'}' | b';' => {
                    self.0.at += 1;
                    [(b'{', Statement::Open), (b'}', Statement::Close)]
                        .into_iter()
                        .find_map(|(brace, statement)| (brace == first).then_some(statement))
                }
                b'#' => {
                    self.0.skip_line();
                    None
                }
                b'.' => self.directive()?,
                _ => self.label_or_instruction()?,
            };
            if statement.is_some() {
                return Ok(statement);
            }
        }
        Ok(None)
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
        let opcode_word = { opcode }.word();
        if matches!(opcode_word, b"ret" | b"exit" | b"trap" | b"membar")
            && cursor.peek() != Some(b';')
        {
            return Err(operands::no_end(opcode.at));
        }
        operands::skip(cursor, b"")?;
        let (mnemonic, operands) =
            (&cursor.text[opcode.at..end], &cursor.text[operands_start..cursor.at]);
        cursor.at += 1;
        Ok(Some(Statement::Instruction(Written { start, guard, mnemonic, operands })))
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

//! The top level of a PTX text: its target, and where its functions are.

use std::ops::Range;

use isascope_model::{Arch, Code, Effects, Kernel, Kind, Listing, Setting, SourceMap};

use crate::cursor::{Cursor, ascii};
use crate::error::{Fault, LineCounter};
use crate::function::{Function, Signature};
use crate::statement::{Body, Statement};
use crate::{Error, effects, flow, listing, source, variables};

/// Keeps the offsets into a listing's text within 32 bits.
const MAX_BODY_BYTES: usize = 1 << 30;

/// A function that a module defines.
#[derive(Clone, Copy, Debug)]
pub struct Definition<'module> {
    /// Its symbol.
    pub name: &'module str,
    /// True for `.entry`, false for `.func`.
    pub is_entry: bool,
    /// The offset of that directive in the text.
    pub start: usize,
    /// The offset after its closing `}`.
    pub end: usize,
}

/// The functions that a text defines. Methods take that text again, and an index of a function.
#[derive(Clone, Debug, Default)]
pub struct Module {
    arch: Option<Arch>,
    version: Option<(u8, u8)>,
    /// The lines of its file that come before its text.
    lines_before: usize,
    functions: Vec<Function>,
    /// The declarations of its variables.
    variables: Vec<Range<usize>>,
    files: source::Files,
}

impl Module {
    /// Reads everything but the bodies of the functions.
    pub fn open(text: &[u8]) -> Result<Self, Error> {
        Self::open_part(text, 0)
    }

    /// The same for a text that comes after so many lines of its file.
    pub fn open_part(text: &[u8], lines_before: usize) -> Result<Self, Error> {
        // A fatbin pads its text with zeros.
        let len = text.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        let (mut cursor, mut module) =
            (Cursor { text: &text[..len], at: 0 }, Self { lines_before, ..Self::default() });
        let mut lines = LineCounter::new(text);
        while cursor.peek().is_some() {
            let read = module.read_statement(&mut cursor, &mut lines);
            read.map_err(|fault| module.locate(fault, text))?;
        }
        Ok(module)
    }

    fn locate(&self, fault: Fault, text: &[u8]) -> Error {
        let error = fault.locate(text);
        Error { line: self.lines_before + error.line, ..error }
    }

    fn read_statement(
        &mut self,
        cursor: &mut Cursor<'_>,
        lines: &mut LineCounter<'_>,
    ) -> Result<(), Fault> {
        let start = *cursor;
        match cursor.rest() {
            // The preprocessor's line marks, and debug data from before PTX 2.0.
            [b'#', ..] | [b'@', b'@', ..] => cursor.skip_line(),
            [b';', ..] => cursor.at += 1,
            [b'.', ..] => match cursor.word() {
                b".version" => {
                    let numbers = ascii(cursor.dotted_word()).split_once('.');
                    self.version = numbers
                        .and_then(|(major, minor)| major.parse().ok().zip(minor.parse().ok()));
                }
                b".address_size" => drop(cursor.dotted_word()),
                b".target" => self.read_target(cursor),
                b".file" => {
                    self.files.declare(*cursor);
                    cursor.skip_source_place()?;
                }
                b".loc" => cursor.skip_source_place()?,
                b".visible" | b".extern" | b".weak" | b".common" => {}
                b".section" => {
                    cursor.dotted_word();
                    match cursor.peek() {
                        Some(b'{') => cursor.skip_block()?,
                        _ => return Err(cursor.expected("`{`")),
                    }
                }
                kind @ (b".entry" | b".func") => {
                    let signature = Signature::read(cursor, kind == b".entry")?;
                    if cursor.peek() == Some(b'{') {
                        let open = cursor.at;
                        cursor.skip_block()?;
                        if cursor.at - open > MAX_BODY_BYTES {
                            return Err(start.fault("the function is over the limit of 1 GiB"));
                        }
                        let (body, line) =
                            (open..cursor.at, self.lines_before + lines.line_at(open));
                        self.functions.push(Function { signature, start: start.at, body, line });
                    }
                }
                b".global" | b".const" | b".shared" => {
                    cursor.skip_declaration(false)?;
                    self.variables.push(start.at..cursor.at);
                }
                b".local" | b".tex" | b".pragma" | b".alias" => cursor.skip_declaration(false)?,
                _ => cursor.skip_declaration(true)?,
            },
            _ => return Err(cursor.expected("a directive such as `.entry`")),
        }
        Ok(())
    }

    fn read_target(&mut self, cursor: &mut Cursor<'_>) {
        loop {
            let named = ascii(cursor.word()).parse().ok();
            self.arch = self.arch.or(named);
            if !cursor.eat(b',') {
                return;
            }
        }
    }

    /// The architecture in its `.target`.
    pub fn arch(&self) -> Option<Arch> {
        self.arch
    }

    /// The kernels and device functions.
    pub fn kernels(&self) -> Vec<Kernel> {
        let kernel = |Function { signature, .. }: &Function| {
            let mut kernel = Kernel::new(signature.name.clone(), Kind::Ptx, self.arch);
            kernel.is_entry = Some(signature.is_entry);
            kernel.arguments = signature.arguments.clone();
            (kernel.parameter_bytes, kernel.ptx_version) = (kernel.argument_bytes(), self.version);
            kernel.required_threads = signature.required_threads;
            kernel.max_threads = signature.max_threads;
            kernel
        };
        self.functions.iter().map(kernel).collect()
    }

    /// What a kernel's directives say of its launch, and what the variables that it names hold.
    pub fn settings(&self, text: &[u8], index: usize) -> Vec<Setting> {
        let Function { signature, body, .. } = &self.functions[index];
        let variables = variables::named_in(text, body.clone(), &self.variables);
        signature.settings().into_iter().chain(variables).collect()
    }

    /// Where those are in the text.
    pub fn definitions(&self) -> impl Iterator<Item = Definition<'_>> {
        self.functions.iter().map(|Function { signature, start, body, .. }| Definition {
            name: &signature.name,
            is_entry: signature.is_entry,
            start: *start,
            end: body.end,
        })
    }

    /// Keeps the functions whose flag is set.
    pub fn retain(&mut self, keep: &[bool]) {
        let mut flags = keep.iter();
        self.functions.retain(|_| flags.next() == Some(&true));
    }

    /// A function's instructions and labels. An instruction's offset is its index.
    pub fn listing(&self, text: &[u8], index: usize) -> Result<Listing, Error> {
        listing::build(text, &self.functions[index]).map_err(|fault| self.locate(fault, text))
    }

    /// What those instructions do.
    pub fn effects(&self, text: &[u8], index: usize) -> Result<Effects, Error> {
        effects::build(text, &self.functions[index], |_, _| {})
            .map_err(|fault| self.locate(fault, text))
    }

    /// That listing with its effects, and the paths through it.
    pub fn code(&self, text: &[u8], index: usize, listing: Listing) -> Result<Code, Error> {
        flow::code(text, &self.functions[index], listing).map_err(|fault| self.locate(fault, text))
    }

    /// Which source line each of them came from.
    pub fn source_map(&self, text: &[u8], index: usize) -> Result<SourceMap, Error> {
        source::build(text, &self.functions[index], &self.files)
            .map_err(|fault| self.locate(fault, text))
    }

    /// Calls `visit` with the mnemonic of each instruction, unless it starts at one of the ascending
    /// offsets in `known`. Those are not even parsed. Returns the number of instructions of both sorts.
    pub fn visit_instructions<'text>(
        &self,
        text: &'text [u8],
        known: impl Iterator<Item = usize>,
        mut visit: impl FnMut(&'text [u8]),
    ) -> Result<usize, Error> {
        let (mut known, mut count) = (known.peekable(), 0);
        for function in &self.functions {
            let mut body = Body::new(text, function.body.clone());
            while let Some(start) = body.position() {
                while known.next_if(|&other| other < start).is_some() {}
                if known.next_if_eq(&start).is_some() {
                    body.skip_statement();
                    count += 1;
                } else if let Some(Statement::Instruction(instruction)) =
                    body.step().map_err(|fault| self.locate(fault, text))?
                {
                    visit(instruction.mnemonic);
                    count += 1;
                }
            }
        }
        Ok(count)
    }
}

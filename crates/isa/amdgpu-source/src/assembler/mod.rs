//! Runs a text, statement by statement.

mod conditionals;
mod data;
mod descriptor;
mod directives;
mod emit;
mod expansion;
mod fixups;
mod functions;
mod kernels;
pub(crate) mod sections;
mod state;
mod waves;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::error::Step;
use crate::expression::Symbols;
use crate::operand::Parser;
use crate::text::cursor::{Cursor, lower_case};
use crate::text::lines::{self, Line, UNCLOSED_COMMENT};
use crate::text::stream::{Source, Stream};
use crate::{
    Assembly, Context, Diagnostic, Encoder, Instruction, ItemKind, Options, Output, limits, target,
};
use state::{Assembler, Expansion};
use waves::Waves;

/// Assembles `text`, with `encoder` for its instructions.
///
/// The text is read a second time if a kernel's wave size proves to differ from what a first glance gave.
pub fn assemble(
    text: &[u8],
    options: &Options,
    encoder: &mut dyn Encoder,
) -> Result<Assembly, Diagnostic> {
    let name = options.path.map_or("<input>".into(), |path| path.display().to_string());
    let lines = lines::split(text, 0).map_err(|place| Diagnostic {
        file: name.clone(),
        line: place.line,
        cause: UNCLOSED_COMMENT.into(),
        trace: Vec::new(),
    })?;
    let assembly = Assembler::new(options, encoder, Waves::glance(&lines)).run(&name, &lines)?;
    let Some(waves) = Waves::corrected(&assembly) else { return Ok(assembly) };
    drop(assembly);
    encoder.restart();
    Assembler::new(options, encoder, waves).run(&name, &lines)
}

impl<'a> Assembler<'a> {
    fn new(options: &'a Options<'a>, encoder: &'a mut dyn Encoder, waves: Waves) -> Self {
        Self {
            options,
            encoder,
            stream: Stream::default(),
            symbols: Symbols::new(options.symbols),
            expansion: Expansion::default(),
            conditionals: Vec::new(),
            sections: sections::Sections::new(),
            fixups: Vec::new(),
            declarations: FxHashMap::default(),
            metadata: Vec::new(),
            waves,
            loc: None,
            encoded: Output::default(),
            assembly: Assembly::default(),
        }
    }

    fn run(mut self, name: &str, lines: &Rc<[Line]>) -> Result<Assembly, Diagnostic> {
        self.stream.files.push(name.to_owned());
        self.stream.place.line = 1;
        self.read(lines).map_err(|cause| self.stream.diagnostic(cause))?;
        Ok(Assembly {
            target: self.symbols.target(),
            files: self.stream.files,
            variables: self.sections.take_variables(),
            sections: self.sections.into_code(),
            ..self.assembly
        })
    }

    fn read(&mut self, lines: &Rc<[Line]>) -> Step {
        if let Some(processor) = self.options.processor {
            self.set_target(processor)?;
        }
        self.stream.push(Source::File, lines.clone(), 0)?;
        while let Some(text) = self.stream.next()? {
            self.statement(Cursor::new(&text))?;
        }
        self.check_conditionals_are_closed()?;
        self.apply_fixups()?;
        self.find_functions()
    }

    fn set_target(&mut self, id: &str) -> Step {
        let target = target::parse(id)
            .ok_or_else(|| format!("{} names no known processor", crate::error::quoted(id)))?;
        self.symbols.set_target(target)
    }

    fn warn(&mut self, cause: String) {
        if self.assembly.warnings.len() < limits::MESSAGES {
            self.assembly.warnings.push(self.stream.diagnostic(cause));
        }
    }

    fn statement(&mut self, mut cursor: Cursor) -> Step {
        self.symbols.here = self.sections.here();
        while !cursor.is_done() {
            let start = cursor;
            let quoted_name = cursor.raw_string();
            let word = quoted_name.unwrap_or_else(|| cursor.word());
            if self.conditional(word, cursor)? || self.is_skipping() {
                break;
            }
            // A comment may follow a label.
            if word.is_empty() && start.peek() == Some(b'#') {
                break;
            } else if word.is_empty() {
                return Err(start.expected("a statement"));
            } else if cursor.eat(":") {
                self.label(word)?;
            } else if cursor.eat("=") {
                return self.assign(word, cursor);
            } else if let Some(callee) = self.expansion.macros.get(word) {
                return self.call(callee.clone(), cursor);
            } else if word.starts_with('.') {
                return self.directive(&lower_case(word), cursor);
            } else if word.starts_with(|letter: char| letter.is_ascii_alphabetic() || letter == '_')
            {
                return self.instruction(word, cursor, start.rest());
            } else {
                return Err(start.expected("a statement"));
            }
        }
        Ok(())
    }

    fn label(&mut self, name: &str) -> Step {
        self.symbols.define_label(name, name.bytes().all(|byte| byte.is_ascii_digit()))?;
        self.sections.label(name);
        self.waves.enter(name);
        Ok(())
    }

    fn assign(&mut self, name: &str, mut cursor: Cursor) -> Step {
        if name == "." {
            return self.origin(cursor);
        }
        let value = self.symbols.expression(&mut cursor)?;
        cursor.expect_end()?;
        self.symbols.assign(name, value)
    }

    fn instruction(&mut self, mnemonic: &str, cursor: Cursor, text: &str) -> Step {
        let mut parser = Parser::new(cursor, &mut self.symbols);
        let operands = parser.operands()?;
        let second = match parser.cursor.eat("::") {
            true => Some((lower_case(parser.cursor.symbol()?), parser.operands()?)),
            false => None,
        };
        parser.cursor.expect_end()?;
        let half = |mnemonic, operands| Instruction { mnemonic, operands, second: None };
        let second = second.as_ref().map(|(mnemonic, operands)| half(mnemonic, operands));
        let mnemonic = lower_case(mnemonic);
        let instruction = Instruction { second: second.as_ref(), ..half(&mnemonic, &operands) };
        let target = self.symbols.target();
        let context = Context { target, wave_size: self.waves.current(target) };

        let mut output = std::mem::take(&mut self.encoded);
        output.bytes.clear();
        output.fixups.clear();
        match self.encoder.encode(&instruction, &context, &mut output) {
            Ok(()) => {
                for fixup in &output.fixups {
                    self.wait_in_instruction(fixup, output.bytes.len())?;
                }
                self.emit(ItemKind::Instruction, &output.bytes, 1)?;
            }
            Err(reason) => {
                let kind = ItemKind::Unknown { text: text.into(), reason: reason.into() };
                self.emit(kind, &[0xff], 4)?;
            }
        }
        self.encoded = output;
        Ok(())
    }
}

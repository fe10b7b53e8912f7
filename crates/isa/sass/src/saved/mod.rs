//! Text saved from `cuobjdump -sass` or `nvdisasm`, or a fragment of it.
//!
//! [`index`] finds the functions in one quick pass. [`Function::parse`] reads one of them.

mod body;
mod line;
mod source;

use std::ops::Range;

use isascope_model::{Arch, Resources, SmSuffix};

use self::line::Line;
use crate::controls::has_wide_words;

/// The part of a listing that came from one cubin.
#[derive(Debug, Default)]
pub(crate) struct Module {
    pub(crate) arch: Option<Arch>,
    pub(crate) header_flags: Option<String>,
    pub(crate) has_target_line: bool,
    pub(crate) functions: Vec<Function>,
}

#[derive(Debug, Default)]
pub(crate) struct Function {
    pub(crate) name: String,
    pub(crate) is_entry: Option<bool>,
    pub(crate) resources: Resources,
    /// Its lines in the listing.
    text: Range<usize>,
    last_offset: Option<u32>,
    /// Where the line of its last instruction starts.
    last_line: usize,
    has_narrow_words: bool,
    ending: Ending,
    /// Where the first of its lines starts that cannot be read.
    garbled: Option<usize>,
}

/// Tells a whole function from one whose listing was cut off.
#[derive(Debug, Default, PartialEq, Eq)]
enum Ending {
    /// A fragment with no heading, which can end anywhere.
    #[default]
    Anywhere,
    /// The line of dots of `cuobjdump` is still to come.
    Dots,
    /// The label that the `.size` of `nvdisasm` refers to is still to come.
    Label(Vec<u8>),
    Reached,
}

#[derive(Default)]
struct Indexer {
    done: Vec<Module>,
    module: Module,
    open: Option<Function>,
    /// Whether `.headerflags` and `.target` belong to a `code for` line. In the output of
    /// `nvdisasm` they start the cubin themselves.
    follows_code_for: bool,
    /// Where the source lines above the next instruction start.
    source_start: Option<usize>,
}

/// The cubins and functions in a listing.
pub(crate) fn index(text: &[u8]) -> Vec<Module> {
    let mut indexer = Indexer::default();
    for (start, line) in line::lines(text) {
        indexer.take(start, line);
    }
    indexer.close_module(text.len());
    indexer.done
}

/// The text with every kind of space made a plain one.
fn lossy(text: &[u8]) -> String {
    String::from_utf8_lossy(text).replace(['\u{a0}', '\t'], " ")
}

/// The text between the quotes of `@"..."`.
fn quoted(arguments: &[u8]) -> &[u8] {
    arguments.split(|&byte| byte == b'"').nth(1).unwrap_or_default()
}

fn arch_in_flags(flags: &str) -> Option<Arch> {
    let number = flags.split(' ').find_map(|flag| flag.strip_prefix("EF_CUDA_SM")?.parse().ok())?;
    let suffix =
        if flags.contains("EF_CUDA_ACCELERATORS") { SmSuffix::Specific } else { SmSuffix::None };
    Some(Arch::Sm { number, suffix })
}

impl Indexer {
    fn take(&mut self, start: usize, line: Line<'_>) {
        match line {
            Line::Instruction { offset, .. } => self.instruction(start, offset),
            Line::CodeFor(arch) => {
                if let Ok(arch) = lossy(arch).parse() {
                    self.close_module(start);
                    (self.module.arch, self.follows_code_for) = (Some(arch), true);
                }
            }
            Line::Function(name) => self.open_function(start, name, Ending::Dots),
            Line::End => {
                self.open.iter_mut().for_each(|function| function.ending = Ending::Reached);
                self.close_function(start);
            }
            Line::Directive { name, arguments } => self.directive(start, name, arguments),
            Line::Label(name) => {
                if let Some(function) = &mut self.open
                    && matches!(&function.ending, Ending::Label(last) if last == name)
                {
                    function.ending = Ending::Reached;
                }
            }
            Line::Source(_) => self.source_start = self.source_start.or(Some(start)),
            Line::Garbled => {
                if self.open.is_none() {
                    self.open_function(start, b"", Ending::Anywhere);
                }
                self.open.iter_mut().for_each(|it| it.garbled = it.garbled.or(Some(start)));
            }
            Line::Bits(_) | Line::Other => {}
        }
    }

    fn instruction(&mut self, start: usize, offset: u32) {
        let (line_start, start) = (start, self.source_start.take().unwrap_or(start));
        // With no headings, as after `grep`, offsets that start over are the only boundary.
        if self.open.as_ref().is_none_or(|function| function.last_offset >= Some(offset)) {
            self.open_function(start, b"", Ending::Anywhere);
        }
        if let Some(function) = &mut self.open {
            (function.last_offset, function.last_line) = (Some(offset), line_start);
            function.has_narrow_words |=
                self.module.arch.map_or(offset % 16 == 8, |arch| !has_wide_words(arch));
        }
    }

    fn directive(&mut self, start: usize, name: &[u8], arguments: &[u8]) {
        let is_cuobjdump =
            self.follows_code_for || self.open.as_ref().is_some_and(|f| f.ending == Ending::Dots);
        let has_code = self.open.is_some() || !self.module.functions.is_empty();
        if matches!(name, b"target" | b"headerflags") && has_code && !is_cuobjdump {
            self.close_module(start);
        }
        let first_argument = arguments.split(|&byte| byte == b',').next().unwrap_or_default();
        let open = self.open.as_mut().filter(|function| function.last_offset.is_none());
        match (name, open) {
            (b"target", _) => {
                self.module.has_target_line = true;
                self.module.arch = self.module.arch.or(lossy(first_argument).parse().ok());
            }
            (b"headerflags", _) => {
                let flags = lossy(quoted(arguments));
                self.module.arch = self.module.arch.or(arch_in_flags(&flags));
                self.module.header_flags = Some(flags);
            }
            (b"section", _) => match first_argument.strip_prefix(b".text.") {
                Some(function) => self.open_function(start, function, Ending::Anywhere),
                None => self.close_function(start),
            },
            (b"sectioninfo", Some(function)) => {
                let count = quoted(arguments).strip_prefix(b"SHI_REGISTERS=");
                function.resources.registers = count.and_then(|count| lossy(count).parse().ok());
            }
            (b"other", Some(function)) => {
                function.is_entry = Some(quoted(arguments).starts_with(b"STO_CUDA_ENTRY"))
            }
            (b"size", Some(function)) => {
                // `NAME,(.L_x_40 - NAME)`
                let last = arguments.split(|byte| b"( ".contains(byte)).nth(1);
                function.ending =
                    last.map_or(Ending::Anywhere, |label| Ending::Label(label.to_vec()));
                function.is_entry = function.is_entry.or(Some(false));
            }
            _ => {}
        }
    }

    fn open_function(&mut self, start: usize, name: &[u8], ending: Ending) {
        self.close_function(start);
        self.open =
            Some(Function { name: lossy(name), text: start..start, ending, ..Function::default() });
    }

    fn close_function(&mut self, end: usize) {
        let Some(mut function) = self.open.take() else { return };
        function.text.end = end;
        if function.ending == Ending::Reached {
            let word_bytes = if function.has_narrow_words { 8 } else { 16 };
            function.resources.code_bytes =
                function.last_offset.map(|last| u64::from(last) + word_bytes);
        }
        self.module.functions.push(function);
    }

    fn close_module(&mut self, end: usize) {
        self.close_function(end);
        let module = std::mem::take(&mut self.module);
        if self.follows_code_for || !module.functions.is_empty() {
            self.done.push(module);
        }
        self.follows_code_for = false;
    }
}

//! AMD's assembly text: source, and listings saved from `llvm-objdump -d`.
//!
//! Source is assembled when it is opened, and its bytes are then decoded as those of a code object
//! are. So a text and its object give the same offsets, text, reads and writes.

mod includes;
mod kernels;
mod locs;
mod saved;
mod source;
mod target;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use isascope_amdgpu_decode::Table;
use isascope_amdgpu_source::{Relocation, objdump};
use isascope_model::{
    Code, Effects, Gfx, Idioms, Kernel, Link, Listing, Referent, Setting, SourceMap, SymbolRefs,
};

pub(crate) use self::kernels::descriptor;
use crate::{Error, Label, decode, effects, ending, idioms, labels, symbol_refs};

/// What is known of a text besides its content.
#[derive(Clone, Copy, Debug, Default)]
pub struct Settings<'a> {
    /// Its file. Includes are looked for next to that.
    pub path: Option<&'a Path>,
    /// The lines of that file that come before it.
    pub lines_before: u32,
    /// The other folders for includes.
    pub include_folders: &'a [PathBuf],
    /// Symbols that are defined before its first line.
    pub symbols: &'a [(String, i64)],
    /// Its target, if it names none.
    pub gfx: Option<Gfx>,
    /// Is told of each file that it includes.
    pub on_include: Option<fn(&Path)>,
}

/// Something to tell about a text that could be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Remark {
    /// A part of it was not understood, or it has a `.warning`.
    Warning(String),
    /// What was assumed, or what `.print` printed.
    Note(String),
}

/// A source text, or the listing of one code object.
#[derive(Clone, Debug)]
pub struct Assembly {
    /// `None` if neither the text nor the settings name it.
    pub gfx: Option<Gfx>,
    /// Its kernels and functions, by section and then by offset.
    pub functions: Vec<Function>,
    /// In the order in which they arose.
    pub remarks: Vec<Remark>,
    /// The target that it was read for, which may be a guess.
    read_for: Gfx,
}

/// A kernel, a function, or code that no symbol names.
#[derive(Clone, Debug)]
pub struct Function {
    /// Empty if it has none.
    pub name: String,
    /// Where it starts in its section, or where a listing says that it does.
    pub address: u64,
    /// Its bytes up to the next function, or to the section's end.
    pub padded_bytes: usize,
    /// What its descriptor and metadata say of its modes and its launch.
    pub settings: Vec<Setting>,
    wave_size: Option<u8>,
    /// Whether it comes last, has a name, and nothing says that it is whole.
    may_be_cut: bool,
    body: Body,
}

#[derive(Clone, Debug)]
enum Body {
    Source(source::Body),
    Saved(Arc<objdump::Function>),
}

impl Assembly {
    /// Reads a text. Each result has a kernel for each of its [`Self::functions`]. Only saved
    /// listings give more than one result.
    pub fn read(text: &[u8], settings: &Settings) -> Result<Vec<(Self, Vec<Kernel>)>, Error> {
        if objdump::is_listing(text) {
            return objdump::read(text)
                .into_iter()
                .map(|each| saved::open(each, settings))
                .collect();
        }
        Ok(vec![source::open(text, settings)?])
    }

    /// Why each function cannot be read, for one that the text stops in the middle of.
    pub fn faults(&self) -> Vec<Option<Error>> {
        let fault = |function: &Function| {
            let (listing, _) = function.may_be_cut.then(|| self.disassemble(function).ok())??;
            let lacks_target =
                matches!(&function.body, Body::Saved(saved) if saved::leaves_text(saved));
            let line =
                listing.instructions().last().and_then(|last| listing.line(last)).unwrap_or(1);
            let problem =
                format!("the text of {} is cut short here, before its end", function.name);
            (lacks_target || ending::runs_on(&listing)).then_some(Error::Text { line, problem })
        };
        self.functions.iter().map(fault).collect()
    }

    /// Keeps the functions whose flag is set.
    pub fn retain(&mut self, wanted: &[bool]) {
        let mut wanted = wanted.iter();
        self.functions.retain(|_| wanted.next() == Some(&true));
    }

    fn table(&self, function: &Function) -> Result<&'static Table, Error> {
        decode::table(self.read_for, function.wave_size)
    }

    /// A function's instructions, and how many of them are unknown.
    pub fn disassemble(&self, function: &Function) -> Result<(Listing, usize), Error> {
        match &function.body {
            Body::Source(body) => body.disassemble(self.table(function)?),
            Body::Saved(saved) => Ok(saved::disassemble(saved, self.table(function).ok())),
        }
    }

    /// What the instructions of that listing do.
    pub fn effects(&self, function: &Function, listing: &Listing) -> Effects {
        let table = self.table(function).ok();
        match &function.body {
            Body::Source(_) => effects::build(listing, table),
            Body::Saved(_) => effects::build(&saved::without_doubtful_words(listing, table), table),
        }
    }
}

impl Function {
    /// Adds labels, comments, and notes of what the linker will put in.
    pub fn annotate(&self, listing: &mut Listing) {
        match &self.body {
            Body::Source(body) => {
                body.annotate(&self.name, listing);
                listing.set_links(self.links(&body.section.relocations, listing));
            }
            Body::Saved(saved) => saved::annotate(saved, listing),
        }
    }

    fn links(&self, relocations: &[Relocation], listing: &Listing) -> Vec<Link> {
        let before = |byte| relocations.partition_point(|it| u64::from(it.offset) < byte);
        let own =
            &relocations[before(self.address)..before(self.address + self.padded_bytes as u64)];
        let link = |Relocation { offset, symbol, addend, .. }: &Relocation| {
            let offset = labels::instruction_around(listing, u64::from(*offset) - self.address)?;
            Some(Link { offset, symbol: symbol.clone(), addend: *addend })
        };
        own.iter().filter_map(link).collect()
    }

    /// Which source line each of its instructions came from. A saved listing has none.
    pub fn source_map(&self) -> Result<SourceMap, Error> {
        match &self.body {
            Body::Source(body) => body.source_map(),
            Body::Saved(_) => Ok(SourceMap::default()),
        }
    }

    /// The idioms of its annotated code.
    pub fn idioms(&self, code: &Code, kernel: &Kernel) -> Idioms {
        idioms::build(code, kernel, &|offset| self.name_at(offset))
    }

    /// What is incidental in that code.
    pub fn symbol_refs(&self, code: &Code) -> SymbolRefs {
        symbol_refs::find(code, &|offset| {
            Some(Referent::in_symbol(&self.name_at(offset)?, 0, None))
        })
    }

    fn name_at(&self, offset: i64) -> Option<String> {
        match &self.body {
            Body::Source(body) => body.name_of(offset)?.exact(),
            Body::Saved(_) => None,
        }
    }

    /// The labels that its code object has symbols for, by offset.
    pub fn symbols(&self) -> Vec<Label<'_>> {
        match &self.body {
            Body::Source(body) => body.symbols(),
            Body::Saved(saved) => saved::symbols(saved),
        }
    }

    /// The name of its section. A saved listing is taken to be of `.text`.
    pub fn section_name(&self) -> &str {
        match &self.body {
            Body::Source(body) => &body.section.name,
            Body::Saved(_) => ".text",
        }
    }
}

/// A listing's text is printable ASCII.
fn write_printable(text: &str, out: &mut Vec<u8>) {
    for (index, word) in text.trim().split(char::is_whitespace).enumerate() {
        out.extend((index > 0).then_some(b' '));
        out.extend(
            word.chars().map(|each| if each.is_ascii_graphic() { each as u8 } else { b'?' }),
        );
    }
}

//! AMD's assembly text: source, and listings saved from `llvm-objdump -d`.
//!
//! Source is assembled when it is opened, and its bytes are then decoded as those of a code object
//! are. So a text and its object give the same offsets, text, reads and writes.

mod ending;
mod kernels;
mod locs;
mod open;
mod remarks;
mod saved;
mod settings;
mod source;
mod target;

use std::sync::Arc;

use isascope_amdgpu_decode::Table;
use isascope_amdgpu_source::objdump;
use isascope_model::{
    Code, Effects, Gfx, Idioms, Kernel, Listing, Referent, Setting, SourceMap, SymbolRefs,
};

pub use self::remarks::Remark;
pub use self::settings::Settings;
use crate::{Error, Label, decode, effects, idioms, symbol_refs};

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
    /// Whether a listing of it lacks instructions, in its middle or at its end.
    pub fn has_gaps(&self, listing: &Listing) -> bool {
        let Body::Saved(saved) = &self.body else { return false };
        saved.instructions.iter().all(|it| it.line == 0)
            && (saved.instructions.iter().any(|it| it.text == saved::GAP)
                || saved::leaves_text(saved)
                || ending::runs_on(listing))
    }

    /// Adds labels, comments, and notes of what the linker will put in.
    pub fn annotate(&self, listing: &mut Listing) {
        match &self.body {
            Body::Source(body) => body.annotate(&self.name, listing),
            Body::Saved(saved) => saved::annotate(saved, listing),
        }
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

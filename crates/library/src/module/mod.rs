//! A code object opened by its front end, to which this passes every question.

mod amdgpu;
mod callees;
mod dynamic_shared;
mod front_end;
mod launches;
mod open;
mod ptx;
mod sass;

use std::any::Any;

use isascope_amdgpu::assembly::{Assembly, Remark};
use isascope_analysis::{Context, Recognizer};
use isascope_containers::{Bytes, CodeObject};
use isascope_model::semantics::Semantics;
use isascope_model::work::Work;
use isascope_model::{
    Arch, Code, Effects, Idioms, Kernel, Kind, Listing, Operation, Setting, Signals, SourceMap,
    Steering,
};
use isascope_sass::{Decoder, Disassembly};
use isascope_size::Span;

use self::front_end::{Answer, FrontEnd, Function};
pub use self::open::{AssemblerOptions, Unpack};
use crate::Error;
use crate::error::Cause;

/// The wanted kernels that were compiled together for one architecture.
pub struct Module {
    pub object: CodeObject,
    pub arch: Option<Arch>,
    pub kernels: Vec<Kernel>,
    /// Nothing, if the code object was not unpacked.
    pub image: Bytes,
    /// `None` if it was not unpacked, or no front end reads it.
    front_end: Option<Box<dyn FrontEnd>>,
    /// Where each kernel lies in the image. Empty for a text of machine code, and for opaque code.
    pub(crate) spans: Vec<Span>,
}

impl Module {
    pub fn error(&self, cause: impl Into<Cause>) -> Error {
        Error::new(&self.object.origin, cause)
    }

    /// Puts a question about one kernel to the front end.
    pub(crate) fn ask<Value>(
        &self,
        index: usize,
        question: impl FnOnce(&dyn FrontEnd, Function) -> Answer<Value>,
    ) -> Result<Value, Error> {
        let front_end = self.front_end.as_deref().ok_or_else(|| self.opaque())?;
        let function = Function { image: &self.image, index, kernel: &self.kernels[index] };
        question(front_end, function).map_err(|cause| self.error(cause))
    }

    /// Its front end, for output that imitates one vendor's tool.
    fn as_a<Own: FrontEnd>(&self) -> Option<&Own> {
        (self.front_end.as_deref()? as &dyn Any).downcast_ref()
    }

    pub fn sass(&self) -> Option<&isascope_sass::Module> {
        self.as_a()
    }

    pub fn hsaco(&self) -> Option<&isascope_amdgpu::CodeObject> {
        self.as_a()
    }

    pub fn assembly(&self) -> Option<&Assembly> {
        self.as_a()
    }

    /// What there is to tell about its text.
    pub fn remarks(&self) -> &[Remark] {
        self.assembly().map_or(&[], |text| &text.remarks)
    }

    /// Why it has no instructions to show, if it has none.
    pub fn opacity(&self) -> Option<Error> {
        self.front_end.is_none().then(|| self.opaque())
    }

    fn opaque(&self) -> Error {
        self.error(Cause::NotMachineCode(self.object.kind))
    }

    /// The size of a kernel's machine code, or of its PTX.
    pub fn code_bytes(&self, index: usize) -> Option<u64> {
        let in_image = self.spans.get(index).map(|span| span.code.len() as u64);
        self.kernels[index].resources.code_bytes.or(in_image)
    }

    /// Does now the slow work that all the kernels share. Calling it is optional.
    pub fn prepare(&self, decoder: Decoder) {
        self.sass().iter().for_each(|own| own.prepare(decoder));
    }

    pub fn disassemble(&self, index: usize, decoder: Decoder) -> Result<Disassembly, Error> {
        let decoded = self.ask(index, |own, it| own.disassemble(it, decoder));
        // What a file has lost since it was mapped reads as zeros.
        match self.image.has_shrunk() {
            true => Err(self.error(isascope_containers::Cause::Changed)),
            false => decoded,
        }
    }

    /// What a kernel's instructions do. The disassembly comes too if that was needed to tell.
    pub fn effects(
        &self,
        index: usize,
        decoder: Decoder,
    ) -> Result<(Effects, Option<Disassembly>), Error> {
        if let Some(ptx) = self.as_a::<isascope_ptx::Module>() {
            return Ok((ptx.effects(&self.image, index).map_err(|cause| self.error(cause))?, None));
        }
        let disassembly = self.disassemble(index, decoder)?;
        Ok((self.ask(index, |own, it| own.effects(it, &disassembly.listing))?, Some(disassembly)))
    }

    /// A kernel's listing, with all that the analyses of paths need.
    pub fn code(&self, index: usize, listing: Listing) -> Result<Code, Error> {
        self.ask(index, |own, it| own.code(it, listing))
    }

    pub(crate) fn steering(&self) -> Option<fn(&[u8]) -> Steering> {
        self.front_end.as_ref()?.steering()
    }

    /// That code with its analyses, of which none is worked out yet.
    pub fn analyse(&self, index: usize, code: Code, source: SourceMap) -> Context<'_> {
        Context::new(&self.kernels[index], code, source, Box::new(InModule(self, index)))
    }

    /// The idioms in a kernel's code, whose listing has been annotated.
    fn idioms(&self, index: usize, code: &Code) -> Idioms {
        self.ask(index, |own, it| Ok(own.idioms(it, code))).unwrap_or_default()
    }

    /// What besides its instructions decides what a kernel does, or how it is launched.
    pub fn settings(&self, index: usize) -> Result<Vec<Setting>, Error> {
        self.ask(index, |own, it| own.settings(it))
    }

    /// Says in a line what an operation of its code does.
    pub fn glossary(&self) -> fn(&Operation) -> Option<String> {
        self.front_end.as_ref().map_or(|_| None, |own| own.glossary())
    }

    /// The lines of PTX that a cubin's kernel came from, and that text, if the cubin keeps them.
    pub fn ptx_lines(&self, index: usize) -> Option<(SourceMap, Vec<u8>)> {
        let cubin = self.sass()?.cubin()?;
        let (map, text) = cubin.ptx_lines(&self.image, &cubin.functions[index]).ok()?;
        (!text.is_empty()).then_some((map, text))
    }

    /// Adds labels and notes. Parameters are named by the framework, or else by their types.
    pub fn annotate(
        &self,
        index: usize,
        listing: &mut Listing,
        demangled: &str,
    ) -> Result<(), Error> {
        self.ask(index, |own, it| own.annotate(it, listing, demangled))
    }
}

struct InModule<'a>(&'a Module, usize);

impl Recognizer for InModule<'_> {
    fn signals(&self, code: &Code) -> Signals {
        self.0.front_end.as_ref().map(|own| own.signals(code)).unwrap_or_default()
    }

    fn idioms(&self, code: &Code) -> Idioms {
        self.0.idioms(self.1, code)
    }

    fn work(&self, code: &Code) -> Option<Work> {
        self.0.front_end.as_ref()?.work(code)
    }

    fn semantics<'a>(&'a self, code: &'a Code) -> Option<Box<dyn Semantics + 'a>> {
        let &Self(module, index) = self;
        let function = Function { image: &module.image, index, kernel: &module.kernels[index] };
        module.front_end.as_ref()?.semantics(function, code)
    }
}

impl Drop for Module {
    /// Otherwise the whole of a mapped library would come to count as our memory.
    fn drop(&mut self) {
        if self.object.kind != Kind::Sass {
            self.image.release();
        }
    }
}

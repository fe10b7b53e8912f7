//! What the reader of one kind of code object has to answer.

use std::any::Any;

use isascope_model::semantics::Semantics;
use isascope_model::work::Work;
use isascope_model::{
    Code, Effects, Idioms, Kernel, Listing, Operation, Setting, Signals, SourceMap, Steering,
    SymbolRefs,
};
use isascope_sass::{Decoder, Disassembly};
use isascope_size::Span;

use crate::error::Cause;

pub(super) type Answer<Value> = Result<Value, Cause>;

/// One of a front end's kernels or device functions.
#[derive(Clone, Copy)]
pub(crate) struct Function<'a> {
    /// The whole code object.
    pub(super) image: &'a [u8],
    pub(super) index: usize,
    pub(super) kernel: &'a Kernel,
}

/// The index of one code object.
pub(crate) trait FrontEnd: Any + Send + Sync {
    /// Why each function cannot be read. Empty where no single one can be at fault.
    fn faults(&self) -> Vec<Option<Cause>> {
        Vec::new()
    }

    /// Keeps the functions whose flag is set.
    fn retain(&mut self, wanted: &[bool]);

    fn spans(&self) -> Vec<Span> {
        Vec::new()
    }

    fn glossary(&self) -> fn(&Operation) -> Option<String>;

    fn settings(&self, it: Function) -> Answer<Vec<Setting>>;

    /// Which source line each instruction came from, by the listing's offsets.
    fn source_map(&self, it: Function) -> Answer<SourceMap>;

    fn disassemble(&self, it: Function, decoder: Decoder) -> Answer<Disassembly>;

    fn annotate(&self, it: Function, listing: &mut Listing, demangled: &str) -> Answer<()>;

    fn effects(&self, it: Function, listing: &Listing) -> Answer<Effects>;

    fn code(&self, it: Function, listing: Listing) -> Answer<Code>;

    /// A quick test that lets loops be found from few instructions. `None` if all are needed.
    fn steering(&self) -> Option<fn(&[u8]) -> Steering> {
        None
    }

    fn signals(&self, code: &Code) -> Signals;

    fn idioms(&self, it: Function, code: &Code) -> Idioms;

    /// What its instructions ask of a GPU, if it is machine code.
    fn work(&self, _: &Code) -> Option<Work> {
        None
    }

    /// What its integer instructions compute, if it is machine code for a known GPU.
    fn semantics<'a>(&'a self, _: Function<'a>, _: &'a Code) -> Option<Box<dyn Semantics + 'a>> {
        None
    }

    /// The symbols that its code refers to. `reads_data` asks for the constants too.
    fn symbol_refs(&self, it: Function, code: &Code, reads_data: bool) -> Answer<SymbolRefs>;
}

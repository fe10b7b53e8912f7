//! What the reader of one kind of code object has to answer.

use std::any::Any;

use isascope_model::{
    Code, Effects, Idioms, Kernel, Listing, Operation, Setting, Signals, SourceMap, SymbolRefs,
};
use isascope_sass::{Decoder, Disassembly};
use isascope_size::Span;

use crate::error::Cause;

/// One of a front end's kernels or device functions.
#[derive(Clone, Copy)]
pub(super) struct Function<'a> {
    /// The whole code object.
    pub(super) image: &'a [u8],
    pub(super) index: usize,
    pub(super) kernel: &'a Kernel,
}

/// The index of one code object. Each method answers that of the same name of [`Module`](super::Module).
pub(super) trait FrontEnd: Any + Send + Sync {
    /// Why each function cannot be read. Empty where no single one can be at fault.
    fn faults(&self) -> Vec<Option<Cause>> {
        Vec::new()
    }

    /// Keeps the functions whose flag is set.
    fn retain(&mut self, wanted: &[bool]);

    fn spans(&self) -> Vec<Span>;

    fn prepare(&self, _: Decoder) {}

    fn glossary(&self) -> fn(&Operation) -> Option<String>;

    fn settings(&self, it: Function) -> Result<Vec<Setting>, Cause>;

    fn source_map(&self, it: Function) -> Result<SourceMap, Cause>;

    fn disassemble(&self, it: Function, decoder: Decoder) -> Result<Disassembly, Cause>;

    fn annotate(&self, it: Function, listing: &mut Listing, demangled: &str) -> Result<(), Cause>;

    fn effects(&self, it: Function, listing: &Listing) -> Result<Effects, Cause>;

    fn code(&self, it: Function, listing: Listing) -> Result<Code, Cause>;

    fn signals(&self, code: &Code) -> Signals;

    fn idioms(&self, it: Function, code: &Code) -> Idioms;

    fn symbol_refs(&self, it: Function, code: &Code, reads_data: bool)
    -> Result<SymbolRefs, Cause>;
}

//! The front end for NVIDIA's machine code: cubins and saved listings.

use isascope_model::semantics::Semantics;
use isascope_model::work::Work;
use isascope_model::{
    Code, Effects, Idioms, Listing, Operation, Setting, Signals, SourceMap, Steering, SymbolRefs,
};
use isascope_sass::{self as sass, Decoder, Disassembly};
use isascope_size::Span;

use super::front_end::{Answer, FrontEnd, Function};
use crate::demangle;
use crate::error::Cause;

impl FrontEnd for sass::Module {
    fn faults(&self) -> Vec<Option<Cause>> {
        Self::faults(self).into_iter().map(|fault| fault.map(Cause::from)).collect()
    }

    fn retain(&mut self, wanted: &[bool]) {
        Self::retain(self, wanted);
    }

    fn spans(&self) -> Vec<Span> {
        let functions = self.cubin().into_iter().flat_map(|cubin| &cubin.functions);
        functions.map(|it| Span { code: it.code.clone(), padded_end: it.code.end }).collect()
    }

    fn glossary(&self) -> fn(&Operation) -> Option<String> {
        sass::explain_opcode
    }

    fn settings(&self, it: Function) -> Answer<Vec<Setting>> {
        Ok(self.settings(it.index)?)
    }

    fn source_map(&self, it: Function) -> Answer<SourceMap> {
        Ok(self.source_map(it.index)?)
    }

    fn disassemble(&self, it: Function, decoder: Decoder) -> Answer<Disassembly> {
        Ok(self.disassemble(it.index, decoder)?)
    }

    fn annotate(&self, it: Function, listing: &mut Listing, demangled: &str) -> Answer<()> {
        let declared = demangle::declared(it.kernel, demangled);
        Ok(self.annotate(it.index, listing, &declared)?)
    }

    fn effects(&self, _: Function, listing: &Listing) -> Answer<Effects> {
        Ok(self.effects(listing))
    }

    fn code(&self, it: Function, listing: Listing) -> Answer<Code> {
        let effects = self.effects(&listing);
        Ok(Code { flow: self.flow(it.index, &listing, &effects)?, listing, effects })
    }

    fn steering(&self) -> Option<fn(&[u8]) -> Steering> {
        Some(sass::steering)
    }

    fn signals(&self, code: &Code) -> Signals {
        sass::signals(&code.listing, &code.effects)
    }

    fn idioms(&self, it: Function, code: &Code) -> Idioms {
        self.idioms(it.index, code, it.kernel)
    }

    fn work(&self, code: &Code) -> Option<Work> {
        Some(sass::work(code))
    }

    fn semantics<'a>(
        &'a self,
        it: Function<'a>,
        code: &'a Code,
    ) -> Option<Box<dyn Semantics + 'a>> {
        Some(Box::new(self.semantics(it.index, code).ok()?))
    }

    fn symbol_refs(&self, it: Function, code: &Code, reads_data: bool) -> Answer<SymbolRefs> {
        Ok(self.symbol_refs(it.index, code, reads_data)?)
    }
}

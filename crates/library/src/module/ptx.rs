//! The front end for PTX. Its text has its own labels and names.

use isascope_model::{
    Code, Effects, Idioms, Listing, Operation, Setting, Signals, SourceMap, SymbolRefs,
};
use isascope_ptx as ptx;
use isascope_sass::{Decoder, Disassembly};
use isascope_size::Span;

use super::front_end::{Answer, FrontEnd, Function};

impl FrontEnd for ptx::Module {
    fn retain(&mut self, wanted: &[bool]) {
        Self::retain(self, wanted);
    }

    fn spans(&self) -> Vec<Span> {
        self.definitions().map(|it| Span { code: it.start..it.end, padded_end: it.end }).collect()
    }

    fn glossary(&self) -> fn(&Operation) -> Option<String> {
        ptx::explain_opcode
    }

    fn settings(&self, it: Function) -> Answer<Vec<Setting>> {
        Ok(self.settings(it.image, it.index))
    }

    fn source_map(&self, it: Function) -> Answer<SourceMap> {
        Ok(self.source_map(it.image, it.index)?)
    }

    fn disassemble(&self, it: Function, _: Decoder) -> Answer<Disassembly> {
        Ok(Disassembly::new(self.listing(it.image, it.index)?))
    }

    fn annotate(&self, _: Function, _: &mut Listing, _: &str) -> Answer<()> {
        Ok(())
    }

    fn effects(&self, it: Function, _: &Listing) -> Answer<Effects> {
        Ok(self.effects(it.image, it.index)?)
    }

    fn code(&self, it: Function, listing: Listing) -> Answer<Code> {
        Ok(self.code(it.image, it.index, listing)?)
    }

    fn signals(&self, _: &Code) -> Signals {
        Signals::default()
    }

    fn idioms(&self, _: Function, code: &Code) -> Idioms {
        ptx::idioms(code)
    }

    fn symbol_refs(&self, it: Function, code: &Code, _: bool) -> Answer<SymbolRefs> {
        Ok(ptx::symbol_refs(code, &it.kernel.name))
    }
}

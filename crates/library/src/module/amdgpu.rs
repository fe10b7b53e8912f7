//! The front ends for AMD's code objects and assembly.

use isascope_amdgpu as amdgpu;
use isascope_amdgpu::assembly::Assembly;
use isascope_model::semantics::Semantics;
use isascope_model::work::Work;
use isascope_model::{
    Code, Effects, Flow, Idioms, Listing, Operation, Setting, Signals, SourceMap, Steering,
    SymbolRefs,
};
use isascope_sass::{Decoder, Disassembly};
use isascope_size::Span;

use super::front_end::{Answer, FrontEnd, Function};
use crate::error::Cause;

impl FrontEnd for amdgpu::CodeObject {
    fn retain(&mut self, wanted: &[bool]) {
        Self::retain(self, wanted);
    }

    fn spans(&self) -> Vec<Span> {
        let functions = self.functions.iter();
        functions.map(|it| Span { code: it.code.clone(), padded_end: it.padded.end }).collect()
    }

    fn glossary(&self) -> fn(&Operation) -> Option<String> {
        amdgpu::explain_opcode
    }

    fn settings(&self, it: Function) -> Answer<Vec<Setting>> {
        let function = &self.functions[it.index];
        Ok(self.settings(function).into_iter().chain(self.variables(it.image, function)?).collect())
    }

    fn source_map(&self, it: Function) -> Answer<SourceMap> {
        Ok(self.source_map(it.image, &self.functions[it.index])?)
    }

    fn disassemble(&self, it: Function, decoder: Decoder) -> Answer<Disassembly> {
        decoded(decoder, self.disassemble(it.image, &self.functions[it.index]))
    }

    fn annotate(&self, it: Function, listing: &mut Listing, _: &str) -> Answer<()> {
        Ok(self.annotate(it.image, &self.functions[it.index], listing)?)
    }

    fn effects(&self, it: Function, listing: &Listing) -> Answer<Effects> {
        Ok(self.effects(&self.functions[it.index], listing))
    }

    fn code(&self, it: Function, listing: Listing) -> Answer<Code> {
        let effects = self.effects(&self.functions[it.index], &listing);
        Ok(Code { flow: amdgpu::flow(&listing, &effects, it.kernel), listing, effects })
    }

    fn steering(&self) -> Option<fn(&[u8]) -> Steering> {
        Some(amdgpu::steering)
    }

    fn signals(&self, code: &Code) -> Signals {
        amdgpu::signals(&code.listing, &code.effects)
    }

    fn idioms(&self, it: Function, code: &Code) -> Idioms {
        self.idioms(it.image, &self.functions[it.index], code, it.kernel)
    }

    fn work(&self, code: &Code) -> Option<Work> {
        Some(isascope_amdgpu::work(code))
    }

    fn semantics<'a>(
        &'a self,
        it: Function<'a>,
        code: &'a Code,
    ) -> Option<Box<dyn Semantics + 'a>> {
        Some(Box::new(amdgpu::Semantics::new(code, it.kernel)?))
    }

    fn symbol_refs(&self, it: Function, code: &Code, reads_data: bool) -> Answer<SymbolRefs> {
        Ok(self.symbol_refs(it.image, &self.functions[it.index], code, reads_data))
    }
}

impl FrontEnd for Assembly {
    fn faults(&self) -> Vec<Option<Cause>> {
        Self::faults(self).into_iter().map(|fault| fault.map(Cause::from)).collect()
    }

    fn retain(&mut self, wanted: &[bool]) {
        Self::retain(self, wanted);
    }

    fn glossary(&self) -> fn(&Operation) -> Option<String> {
        amdgpu::explain_opcode
    }

    fn settings(&self, it: Function) -> Answer<Vec<Setting>> {
        Ok(self.functions[it.index].settings.clone())
    }

    fn source_map(&self, it: Function) -> Answer<SourceMap> {
        Ok(self.functions[it.index].source_map()?)
    }

    fn disassemble(&self, it: Function, decoder: Decoder) -> Answer<Disassembly> {
        decoded(decoder, self.disassemble(&self.functions[it.index]))
    }

    fn annotate(&self, it: Function, listing: &mut Listing, _: &str) -> Answer<()> {
        self.functions[it.index].annotate(listing);
        Ok(())
    }

    fn effects(&self, it: Function, listing: &Listing) -> Answer<Effects> {
        Ok(self.effects(&self.functions[it.index], listing))
    }

    fn code(&self, it: Function, listing: Listing) -> Answer<Code> {
        let effects = self.effects(&self.functions[it.index], &listing);
        let has_gaps = self.functions[it.index].has_gaps(&listing);
        let flow = Flow { has_gaps, ..amdgpu::flow(&listing, &effects, it.kernel) };
        Ok(Code { flow, listing, effects })
    }

    fn steering(&self) -> Option<fn(&[u8]) -> Steering> {
        Some(amdgpu::steering)
    }

    fn signals(&self, code: &Code) -> Signals {
        amdgpu::signals(&code.listing, &code.effects)
    }

    fn idioms(&self, it: Function, code: &Code) -> Idioms {
        self.functions[it.index].idioms(code, it.kernel)
    }

    fn work(&self, code: &Code) -> Option<Work> {
        Some(isascope_amdgpu::work(code))
    }

    fn semantics<'a>(
        &'a self,
        it: Function<'a>,
        code: &'a Code,
    ) -> Option<Box<dyn Semantics + 'a>> {
        Some(Box::new(amdgpu::Semantics::new(code, it.kernel)?))
    }

    fn symbol_refs(&self, it: Function, code: &Code, _: bool) -> Answer<SymbolRefs> {
        Ok(self.functions[it.index].symbol_refs(code))
    }
}

fn decoded(decoder: Decoder, own: Result<(Listing, usize), amdgpu::Error>) -> Answer<Disassembly> {
    let (listing, unknown) = match decoder {
        Decoder::Vendor => Err(amdgpu::Error::NoVendorDecoder),
        _ => own,
    }?;
    Ok(Disassembly { unknown, ..Disassembly::new(listing) })
}

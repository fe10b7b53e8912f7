//! The spills of the functions that AMD kernels call, which no metadata counts.

use std::collections::HashMap;

use isascope_model::target::Vendor;
use isascope_model::{Idioms, InstId, Kernel, SpillKind, add_callees};
use isascope_sass::Decoder;

use super::Module;
use crate::Error;

impl Module {
    /// Must come before any function is dropped. A module without calls is not decoded.
    pub(super) fn add_amd_callees(&mut self) {
        let is_amd = self.object.kind.vendor() == Vendor::Amd;
        let may_call = |it: &Kernel| {
            it.is_entry == Some(false)
                || (it.resources.scratch_bytes.is_some() && it.resources.stack_bytes.is_none())
        };
        let has_counts = |it: &Kernel| it.resources.spills.is_some();
        if !is_amd || !self.kernels.iter().any(may_call) || !self.kernels.iter().any(has_counts) {
            return;
        }
        let names = self.kernels.iter().enumerate().map(|(index, it)| (it.name.clone(), index));
        let by_name = HashMap::<_, _>::from_iter(names);
        let mut callees = Vec::new();
        for index in 0..self.kernels.len() {
            let kernel = &self.kernels[index];
            // A callee that spills to memory needs a stack, which counts in its caller's.
            if kernel.is_entry == Some(true) && kernel.resources.stack_bytes == Some(0) {
                callees.push(Vec::new());
                continue;
            }
            let Ok(idioms) = self.annotated_idioms(index) else {
                callees.push(vec![None]);
                continue;
            };
            let callee =
                |(_, name): &(InstId, Option<String>)| by_name.get(name.as_ref()?).copied();
            callees.push(idioms.calls.iter().map(callee).collect());
            let function = &mut self.kernels[index];
            if function.is_entry == Some(false) {
                let stores =
                    idioms.spills.iter().filter(|it| it.kind == SpillKind::Memory && !it.is_reload);
                let bytes: u64 = stores.map(|it| u64::from(it.bytes)).sum();
                let is_sure =
                    !idioms.spills_are_inferred && (bytes > 0 || idioms.local_accesses.is_empty());
                let resources = function.correct();
                resources.spills = is_sure.then_some(bytes > 0);
                resources.all_spill_bytes = is_sure.then_some(bytes);
            }
        }
        add_callees(&mut self.kernels, &callees);
    }

    fn annotated_idioms(&self, index: usize) -> Result<Idioms, Error> {
        let mut listing = self.disassemble(index, Decoder::Own)?.listing;
        self.annotate(index, &mut listing, "")?;
        Ok(self.idioms(index, &self.code(index, listing)?))
    }
}

//! Whether a kernel uses dynamic shared memory, where only its instructions tell.

use isascope_amdgpu as amdgpu;
use isascope_model::target::Vendor;
use isascope_model::{Destination, DynamicShared, SourceMap};
use isascope_sass::{self as sass, Decoder};

use super::Module;
use crate::Error;
use crate::error::Cause;

impl Module {
    pub fn dynamic_shared(&self, index: usize) -> Result<DynamicShared, Error> {
        let kernel = &self.kernels[index];
        let (DynamicShared::Open, Some(fixed)) =
            (kernel.gaps.dynamic_shared, kernel.resources.shared_bytes)
        else {
            return Ok(kernel.gaps.dynamic_shared);
        };
        let code = self.code(index, self.disassemble(index, Decoder::Own)?.listing)?;
        let is_amd = kernel.vendor() == Vendor::Amd;
        // A callee may use it. On AMD the metadata would say so.
        let has_callees =
            self.sass().and_then(sass::Module::cubin).is_some_and(|it| it.may_call_own_code);
        if has_callees
            && code.flow.transfers.iter().any(|it| it.destination == Destination::CallOutside)
        {
            return Ok(DynamicShared::Likely);
        }
        let (context, reserved) =
            (self.analyse(index, code, SourceMap::default()), kernel.reserved_shared_bytes);
        let code = &context.code;
        let passes = |makes_addresses: &[bool]| match is_amd {
            true => amdgpu::passes_static_shared(code, makes_addresses, fixed),
            false => sass::passes_static_shared(code, makes_addresses, fixed, reserved),
        };
        let accesses =
            if is_amd { amdgpu::shared_accesses(code) } else { sass::shared_accesses(code) };
        // Most kernels are settled without following any register.
        if accesses.is_empty() || !passes(&vec![true; code.len()]) {
            return Ok(DynamicShared::Unused);
        } else if fixed <= reserved {
            return Ok(DynamicShared::Likely);
        } else if !code.knows_registers() {
            return Err(self.error(Cause::NoRegisters));
        }
        let too_large = |cause| self.error(Cause::TooLarge { kernel: kernel.name.clone(), cause });
        let is_likely =
            context.address_slice(accesses).map_err(too_large)?.is_none_or(|it| passes(&it));
        Ok(if is_likely { DynamicShared::Likely } else { DynamicShared::Unused })
    }
}

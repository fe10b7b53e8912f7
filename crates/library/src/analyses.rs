//! The analyses of a module's kernels, with errors that say where they are.

use isascope_analysis::findings::{Evidence, Explanation, explain};
use isascope_analysis::occupancy::GivenLaunch;
use isascope_analysis::{ControlFlow, Liveness, TooLarge, Waits};
use isascope_model::{Code, SourceMap};

use crate::Error;
use crate::error::Cause;
use crate::module::Module;

impl Module {
    pub fn liveness(&self, index: usize, code: &Code) -> Result<Liveness, Error> {
        if !code.knows_registers() {
            return Err(self.error(Cause::NoRegisters));
        }
        Liveness::new(&code.effects, &code.flow).map_err(|cause| self.too_large(index, cause))
    }

    pub fn waits(&self, code: &Code, liveness: &Liveness) -> Waits {
        Waits::new(&code.effects, &code.flow, liveness, &self.signals(code))
    }

    /// The code's listing must have been annotated.
    pub fn explain<'map>(
        &self,
        index: usize,
        code: &Code,
        source: &'map SourceMap,
        given: &GivenLaunch,
    ) -> Result<Explanation<'map>, Error> {
        let too_large = |cause| self.too_large(index, cause);
        let liveness = &Liveness::new(&code.effects, &code.flow).map_err(too_large)?;
        let evidence = Evidence {
            kernel: &self.kernels[index],
            code,
            flow: &ControlFlow::new(&code.flow),
            liveness,
            waits: &self.waits(code, liveness),
            idioms: &self.idioms(index, code),
            source,
        };
        explain(evidence, given).map_err(too_large)
    }

    pub fn too_large(&self, index: usize, cause: TooLarge) -> Error {
        self.error(Cause::TooLarge { kernel: self.kernels[index].name.clone(), cause })
    }
}

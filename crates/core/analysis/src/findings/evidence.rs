//! [`Context::explain`], for a caller that has no context.

use isascope_model::{Code, Idioms, Kernel, Signals, SourceMap};

use super::explain::Explanation;
use crate::occupancy::GivenLaunch;
use crate::{Context, ControlFlow, Liveness, Recognizer, TooLarge, Waits};

/// What a front end and the other analyses know about a kernel.
#[derive(Clone, Copy, Debug)]
pub struct Evidence<'kernel, 'map> {
    /// Its resources.
    pub kernel: &'kernel Kernel,
    /// Its instructions.
    pub code: &'kernel Code,
    /// Its blocks and loops.
    pub flow: &'kernel ControlFlow,
    /// Its live registers.
    pub liveness: &'kernel Liveness,
    /// Its waits.
    pub waits: &'kernel Waits,
    /// Its idioms.
    pub idioms: &'kernel Idioms,
    /// Its source lines.
    pub source: &'map SourceMap,
}

impl Recognizer for &Idioms {
    /// Never asked for, as the waits are given.
    fn signals(&self, _: &Code) -> Signals {
        Signals::default()
    }

    fn idioms(&self, _: &Code) -> Idioms {
        Idioms::clone(self)
    }
}

/// Explains a kernel.
pub fn explain<'map>(
    Evidence { kernel, code, waits, idioms, source, .. }: Evidence<'_, 'map>,
    given: &GivenLaunch,
) -> Result<Explanation<'map>, TooLarge> {
    let mut context = Context::new(kernel, code.clone(), SourceMap::default(), Box::new(idioms));
    context.waits = waits.clone().into();
    super::explain::explain(&context, source, given)
}

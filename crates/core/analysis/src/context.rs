//! One kernel, with each analysis of it worked out once and on demand.
//!
//! This file has the results that others build on. An analysis that only reads them adds its method
//! in its own file.

use std::cell::{OnceCell, RefCell, RefMut};
use std::sync::Arc;

use isascope_model::semantics::Semantics;
use isascope_model::work::Work;
use isascope_model::{Code, Idioms, Kernel, Parameter, Signals, SourceMap};

use crate::Uncertainty;
use crate::chains::Chains;
use crate::dataflow::bits::TooLarge;
use crate::flow::ControlFlow;
use crate::liveness::{Liveness, outward};
use crate::waits::Waits;

/// What only a front end can tell about its code.
pub trait Recognizer {
    /// Who raises a counter, and who waits.
    fn signals(&self, code: &Code) -> Signals;
    /// Spills, slow paths, plain loads and calls.
    fn idioms(&self, code: &Code) -> Idioms;
    /// What its instructions ask of a GPU, if it is machine code.
    fn work(&self, _: &Code) -> Option<Work> {
        None
    }
    /// What its integer instructions compute, if the front end can tell.
    fn semantics<'a>(&'a self, _: &'a Code) -> Option<Box<dyn Semantics + 'a>> {
        None
    }
}

/// A kernel and its analyses.
///
/// Results are remembered, so the code's effects and flow must stay as they are.
pub struct Context<'k> {
    /// Its resources.
    pub kernel: &'k Kernel,
    /// Its instructions.
    pub code: Code,
    /// Its source lines.
    pub source: SourceMap,
    /// Its parameters as its source declares them, if that is known.
    pub declared: Vec<Parameter>,
    pub(crate) recognizer: Box<dyn Recognizer + Send + 'k>,
    control_flow: OnceCell<ControlFlow>,
    liveness: OnceCell<Result<Arc<Liveness>, TooLarge>>,
    chains: OnceCell<RefCell<Chains<Arc<Liveness>>>>,
    idioms: OnceCell<Idioms>,
    waits: OnceCell<Waits>,
    work: OnceCell<Option<Work>>,
}

impl<'k> Context<'k> {
    /// Works nothing out yet.
    pub fn new(
        kernel: &'k Kernel,
        code: Code,
        source: SourceMap,
        recognizer: Box<dyn Recognizer + Send + 'k>,
    ) -> Self {
        Self {
            kernel,
            code,
            source,
            declared: Vec::new(),
            recognizer,
            control_flow: OnceCell::new(),
            liveness: OnceCell::new(),
            chains: OnceCell::new(),
            idioms: OnceCell::new(),
            waits: OnceCell::new(),
            work: OnceCell::new(),
        }
    }

    /// Its blocks, dominators and loops.
    pub fn control_flow(&self) -> &ControlFlow {
        self.control_flow.get_or_init(|| ControlFlow::new(&self.code.flow))
    }

    /// The lanes of its warps.
    pub fn wave_size(&self) -> u32 {
        let usual = self.kernel.arch.and_then(|it| it.gpu()?.limits).map_or(32, |it| it.wave_size);
        if self.kernel.wave_size.map_or(usual, u32::from) == 64 { 64 } else { 32 }
    }

    /// Its live registers.
    pub fn liveness(&self) -> Result<&Liveness, TooLarge> {
        self.shared_liveness().map(Arc::as_ref)
    }

    /// Its idioms.
    pub fn idioms(&self) -> &Idioms {
        self.idioms.get_or_init(|| self.recognizer.idioms(&self.code))
    }

    /// What its instructions ask of a GPU. `None` for PTX.
    pub fn work(&self) -> Option<&Work> {
        self.work.get_or_init(|| self.recognizer.work(&self.code)).as_ref()
    }

    /// Its waits, and the uses that none covers.
    pub fn waits(&self) -> &Waits {
        let Code { effects, flow, .. } = &self.code;
        self.waits.get_or_init(|| Waits::new(effects, flow, &self.recognizer.signals(&self.code)))
    }

    /// What the analyses so far are not sure of.
    pub(crate) fn uncertainty(&self) -> Uncertainty {
        let Code { effects, flow, .. } = &self.code;
        match self.liveness.get() {
            Some(Ok(liveness)) => liveness.uncertainty,
            _ => {
                let inferred_calls = outward(flow, &self.control_flow().blocks).len();
                Uncertainty { inferred_calls, ..Uncertainty::new(effects, flow) }
            }
        }
    }

    pub(crate) fn chains(&self) -> Result<RefMut<'_, Chains<Arc<Liveness>>>, TooLarge> {
        let liveness = self.shared_liveness()?;
        Ok(self.chains.get_or_init(|| Chains::new(liveness.clone()).into()).borrow_mut())
    }

    fn shared_liveness(&self) -> Result<&Arc<Liveness>, TooLarge> {
        let solve = || Liveness::new(&self.code.effects, &self.code.flow).map(Arc::new);
        self.liveness.get_or_init(solve).as_ref().map_err(|&error| error)
    }
}

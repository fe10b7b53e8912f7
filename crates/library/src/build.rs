//! All the kernels of some inputs, to be visited in any order.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use isascope_results::diagnostic::Diagnostic;

use crate::error::{Error, refusal};
use crate::input::Input;
use crate::kernel::Kernel;
use crate::log::Log;
use crate::reader::Reader;

/// The kernels of one or more inputs, and what could not be read of them. It is cheap to clone.
#[derive(Clone)]
pub struct Build {
    /// Not a slice, as making one would copy them all while they take the most memory.
    pub(crate) kernels: Arc<Vec<Kernel>>,
    errors: Arc<[Diagnostic]>,
    #[doc(hidden)]
    pub roots: Arc<[PathBuf]>,
    #[doc(hidden)]
    pub reader: Reader,
}

impl Reader {
    /// Finds all the kernels that are wanted. A part that cannot be read is an error in the build
    /// and in the log.
    pub fn build(
        &self,
        inputs: impl IntoIterator<Item = impl Into<Input>>,
        log: &mut Log,
    ) -> Build {
        let inputs = Vec::from_iter(inputs.into_iter().map(Into::into));
        self.each_kernel_once(&inputs).build_despite(inputs, log, |_| false)
    }

    /// The same, where some errors are expected.
    #[doc(hidden)]
    pub fn build_despite(
        &self,
        inputs: Vec<Input>,
        log: &mut Log,
        mut is_expected: impl FnMut(&Error) -> bool,
    ) -> Build {
        let roots = inputs.iter().map(|input| input.name().to_owned()).collect();
        let (mut kernels, mut errors) = (Vec::new(), Vec::new());
        for found in self.logged(log).kernels_to_keep(inputs) {
            match found {
                Ok(kernel) if let Err(cancelled) = log.advance(kernel.origin().file(), 0) => {
                    errors.push(refusal(cancelled));
                    break;
                }
                Ok(kernel) => kernels.push(kernel),
                Err(error) if is_expected(&error) => {}
                Err(error) => {
                    log.unreadable(&error);
                    errors.extend(log.errors().last().cloned());
                }
            }
        }
        Build { kernels: kernels.into(), errors: errors.into(), roots, reader: self.clone() }
    }
}

impl Build {
    /// In the order of the input.
    pub fn kernels(&self) -> &[Kernel] {
        &self.kernels
    }

    /// The parts of the input that could not be read. A check of such a build cannot pass.
    pub fn errors(&self) -> &[Diagnostic] {
        &self.errors
    }

    /// A build of just the kernel at a position.
    pub fn only(&self, position: usize) -> Option<Self> {
        let kernels = Arc::new(vec![self.kernels.get(position)?.clone()]);
        Some(Self { kernels, errors: Arc::default(), ..self.clone() })
    }

    /// Some errors, and those of its own that are not among them.
    #[doc(hidden)]
    pub fn errors_with(&self, others: &[Diagnostic]) -> Vec<Diagnostic> {
        others.iter().chain(self.errors.iter().filter(|it| !others.contains(it))).cloned().collect()
    }
}

impl fmt::Debug for Build {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Build({} kernels in {:?})", self.kernels.len(), self.roots)
    }
}

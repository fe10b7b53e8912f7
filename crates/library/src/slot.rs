//! Where a kernel's code object is kept.
//!
//! A large library does not fit into memory unpacked. Past a budget, a code object is kept packed
//! and opened again when it is needed.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use isascope_containers::Shelved;
use isascope_model::Kind;

use crate::error::Error;
use crate::filter::Filter;
use crate::module::{AssemblerOptions, Module, Unpack};

/// How many code objects stay open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Keep {
    /// For kernels that are looked at one by one, and dropped.
    All,
    /// For visits in any order.
    #[default]
    Many,
    /// For a pass or two in order. The others are read from their files again.
    Few,
}

/// Visits go through one code object after another, so few need to stay open.
const MAX_REOPENED: usize = 6;

#[derive(Clone)]
pub enum Slot {
    Open(Arc<Module>),
    Packed(Arc<Shelved>, Arc<Opener>),
}

/// Whoever finds it empty opens the module, while the others wait.
type Reopened = Arc<Mutex<Option<Arc<Module>>>>;

pub struct Opener {
    filter: Filter,
    assembler: AssemblerOptions,
    recent: Mutex<VecDeque<(Arc<Shelved>, Reopened)>>,
}

/// Gives modules their slots, of which the first stay open.
pub fn allocator(
    filter: Filter,
    assembler: AssemblerOptions,
    keep: Keep,
) -> impl FnMut(&Arc<Module>) -> Slot {
    let (opener, mut kept_bytes) =
        (Arc::new(Opener { filter, assembler, recent: Mutex::default() }), 0);
    let (budget, shelve): (_, fn(&_) -> _) = match keep {
        Keep::All => (usize::MAX, Shelved::whole),
        Keep::Many => (192 << 20, Shelved::whole),
        Keep::Few => (8 << 20, Shelved::new),
    };
    move |module| {
        kept_bytes += module.image.len();
        // A text can hold many modules, and is slow to read again.
        match kept_bytes <= budget || matches!(module.object.kind, Kind::Sass | Kind::Assembly) {
            true => Slot::Open(Arc::clone(module)),
            false => Slot::Packed(Arc::new(shelve(&module.object)), Arc::clone(&opener)),
        }
    }
}

impl Slot {
    /// `None` if its file has changed, so that the module is no longer there.
    pub fn module(&self) -> Result<Option<Arc<Module>>, Error> {
        let (object, opener) = match self {
            Self::Open(module) => return Ok(Some(Arc::clone(module))),
            Self::Packed(object, opener) => (object, opener),
        };
        let mut recent = opener.recent.lock().unwrap_or_else(PoisonError::into_inner);
        let found = recent.iter().position(|(other, _)| Arc::ptr_eq(other, object));
        let shared = found.and_then(|at| recent.remove(at)).map(|it| it.1).unwrap_or_default();
        recent.push_front((Arc::clone(object), Arc::clone(&shared)));
        recent.truncate(MAX_REOPENED);
        drop(recent);
        let mut module = shared.lock().unwrap_or_else(PoisonError::into_inner);
        if module.is_none() {
            let mut all = Module::open(
                &object.restore()?,
                &opener.filter,
                &opener.assembler,
                Unpack::Everything,
            );
            *module = all.pop().transpose()?.map(Arc::new);
        }
        Ok(module.clone())
    }
}

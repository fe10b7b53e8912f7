//! All the kernels of a build, to be visited in any order.
//!
//! A large library does not fit into memory unpacked. Past a budget, a code object is kept packed
//! and opened again when it is needed.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use isascope_containers::{CodeObject, Walk};
use isascope_model::{Kernel, Kind, Origin};

use crate::error::Cause;
use crate::id::Ids;
use crate::module::{Module, Unpack};
use crate::workers::Workers;
use crate::{Error, Reader};

const KEPT_BYTES: usize = 192 << 20;

/// Visits go through one code object after another, so few need to stay open.
const MAX_REOPENED: usize = 6;

/// How much code makes one task, and how much may be worked on ahead of its use.
const TASK_BYTES: u64 = 128 << 10;
const AHEAD_BYTES: u64 = 16 << 20;

/// One kernel, from which its module can be had.
#[derive(Clone)]
pub struct Entry {
    pub kernel: Kernel,
    pub id: String,
    pub origin: Arc<Origin>,
    /// Tells its fatbin or bundle from the others of its file.
    pub fatbin: Option<u64>,
    /// Among the kernels of its module.
    pub index: usize,
    /// Of its machine code, or of its PTX.
    pub bytes: Option<u64>,
    slot: Slot,
}

#[derive(Clone)]
enum Slot {
    Open(Arc<Module>),
    Packed(Arc<CodeObject>, Arc<Opener>),
}

/// Whoever finds it empty opens the module, while the others wait.
type Reopened = Arc<Mutex<Option<Arc<Module>>>>;

struct Opener {
    reader: Reader,
    recent: Mutex<VecDeque<(Arc<CodeObject>, Reopened)>>,
}

/// What `reader` wants of some inputs, as it is found, and the parts that cannot be read.
pub fn entries(
    reader: &Reader,
    walks: impl Iterator<Item = Walk>,
) -> impl Iterator<Item = Result<Entry, Error>> {
    let opener = Arc::new(Opener { reader: reader.clone(), recent: Mutex::default() });
    let (mut ids, mut kept_bytes) = (Ids::default(), 0);
    reader.modules(walks, Unpack::Everything, Arc::new).flat_map(move |module| {
        let module = match module {
            Ok(module) => module,
            Err(error) => return vec![Err(error)],
        };
        kept_bytes += module.image.len();
        // A text can hold many modules, and is slow to read again.
        let slot = match kept_bytes <= KEPT_BYTES
            || matches!(module.object.kind, Kind::Sass | Kind::Assembly)
        {
            true => Slot::Open(Arc::clone(&module)),
            false => Slot::Packed(Arc::new(module.object.clone()), Arc::clone(&opener)),
        };
        let origin = Arc::new(module.object.origin.clone());
        let mut texts = module.ptx().into_iter().flat_map(|ptx| ptx.definitions());
        let entry = |(index, kernel): (usize, &Kernel)| {
            let mut kernel = kernel.clone();
            // In a large library they outweigh all else.
            kernel.arguments = None;
            let bytes =
                kernel.resources.code_bytes.or(texts.next().map(|it| (it.end - it.start) as u64));
            Ok(Entry {
                id: ids.next(&kernel),
                kernel,
                origin: Arc::clone(&origin),
                fatbin: module.object.fatbin,
                index,
                bytes,
                slot: slot.clone(),
            })
        };
        module.kernels.iter().enumerate().map(entry).collect()
    })
}

impl Entry {
    /// A measure of the work that it is.
    pub fn weight(&self) -> u64 {
        self.bytes.unwrap_or(TASK_BYTES / 8)
    }

    pub fn module(&self) -> Result<Arc<Module>, Error> {
        let (object, opener) = match &self.slot {
            Slot::Open(module) => return Ok(Arc::clone(module)),
            Slot::Packed(object, opener) => (object, opener),
        };
        let mut recent = opener.recent.lock().unwrap_or_else(PoisonError::into_inner);
        let found = recent.iter().position(|(other, _)| Arc::ptr_eq(other, object));
        let shared = found.and_then(|at| recent.remove(at)).map(|it| it.1).unwrap_or_default();
        recent.push_front((Arc::clone(object), Arc::clone(&shared)));
        recent.truncate(MAX_REOPENED);
        drop(recent);
        let mut module = shared.lock().unwrap_or_else(PoisonError::into_inner);
        if module.is_none() {
            let Reader { filter, assembler, .. } = &opener.reader;
            *module = Module::open(object, filter, assembler, Unpack::Everything)
                .pop()
                .transpose()?
                .map(Arc::new);
        }
        let is_same = |module: &Arc<Module>| {
            module.kernels.get(self.index).is_some_and(|it| it.name == self.kernel.name)
        };
        module.clone().filter(is_same).ok_or_else(|| Error::new(&self.origin, Cause::Changed))
    }
}

/// Applies `work` to each item, many to a task, and gives the results in order. Items come with their weight.
pub fn map<Item: Send + 'static, Output: Send + 'static>(
    workers: &Workers,
    items: impl Iterator<Item = (u64, Item)>,
    work: impl Fn(Item) -> Output + Send + Sync + 'static,
) -> impl Iterator<Item = Output> {
    let mut items = items.fuse();
    let tasks = std::iter::from_fn(move || {
        let (mut bytes, mut task) = (0, Vec::new());
        while bytes < TASK_BYTES
            && let Some((weight, item)) = items.next()
        {
            bytes += weight.max(1);
            task.push(item);
        }
        (!task.is_empty()).then_some((bytes, task))
    });
    workers
        .map(tasks, AHEAD_BYTES, move |task| Vec::from_iter(task.into_iter().map(&work)))
        .flatten()
}

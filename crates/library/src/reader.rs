//! From an input to its kernels.

use std::fmt;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::Sender;

use isascope_containers::{CodeObject, Walk};
use isascope_model::{Arch, Kind};

use crate::filter::{Filter, Pattern};
use crate::id::Ids;
use crate::module::{AssemblerOptions, Module, Unpack};
use crate::workers::Workers;
use crate::{Error, Kernel, Remark};

/// How many unpacked bytes may be opened ahead of their use. In a listing, opening is all the
/// work. Before decoding it is a small part, and later stages hold code objects too.
pub const LIST_AHEAD_BYTES: u64 = 48 << 20;
const DECODE_AHEAD_BYTES: u64 = 12 << 20;

/// The kernels of a file or folder, with the defaults of [`Reader::new`].
pub fn open(path: impl AsRef<Path>) -> Kernels {
    Reader::new().open(path)
}

/// Chooses which kernels to read. What is not chosen is not even unpacked, where possible.
#[derive(Clone, Debug, Default)]
pub struct Reader {
    pub filter: Filter,
    pub with_link_inputs: bool,
    pub assembler: AssemblerOptions,
    remarks: Option<Sender<Remark>>,
    pub workers: Workers,
}

impl Reader {
    /// A reader of all kernels, on all processors.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an architecture to those wanted. `sm_90` also selects `sm_90a`. If just one of AMD's is
    /// wanted, assembly that names no target is read for that.
    #[must_use]
    pub fn arch(mut self, arch: Arch) -> Self {
        self.filter.architectures.push(arch);
        self
    }

    /// Adds a name to those wanted: a part of the mangled or the demangled name, as plain text or
    /// as a regular expression.
    #[must_use]
    pub fn kernel(mut self, pattern: &str) -> Self {
        self.filter.patterns.push(Pattern::new(pattern));
        self
    }

    /// Adds a form of code to those wanted.
    #[must_use]
    pub fn kind(mut self, kind: Kind) -> Self {
        self.filter.kinds.push(kind);
        self
    }

    /// Also reads the relocatable copies that a device-linked binary keeps beside its linked code.
    #[must_use]
    pub fn link_inputs(mut self, include: bool) -> Self {
        self.with_link_inputs = include;
        self
    }

    /// Adds a folder in which assembly's `.include` looks.
    #[must_use]
    pub fn include_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.assembler.include_folders.push(folder.into());
        self
    }

    /// Defines a symbol before the first line of assembly, as an assembler's `--defsym` does.
    #[must_use]
    pub fn define(mut self, name: &str, value: i64) -> Self {
        self.assembler.symbols.retain(|(earlier, _)| earlier != name);
        self.assembler.symbols.push((name.to_owned(), value));
        self
    }

    /// Sends the warnings and notes about each assembly text there, before its kernels are yielded.
    #[must_use]
    pub fn remarks(mut self, sender: Sender<Remark>) -> Self {
        self.remarks = Some(sender);
        self
    }

    /// Sets the number of threads. The results and their order do not depend on it.
    #[must_use]
    pub fn threads(mut self, count: NonZeroUsize) -> Self {
        self.workers = Workers::new(count);
        self
    }

    /// The kernels of a file or folder. A file that is cut while they are in use gives errors.
    pub fn open(&self, path: impl AsRef<Path>) -> Kernels {
        self.kernels(Walk::path(path))
    }

    /// The kernels of a file in memory. `name` stands for it in origins and errors.
    pub fn open_bytes(&self, name: &str, bytes: Vec<u8>) -> Kernels {
        self.kernels(Walk::bytes(name, bytes))
    }

    fn kernels(&self, walk: Walk) -> Kernels {
        let mut ids = Ids::default();
        let modules = self.modules([walk].into_iter(), Unpack::Everything, Arc::new);
        Kernels(Box::new(modules.flat_map(move |module| match module {
            Ok(module) => {
                let ids = module.kernels.iter().map(|kernel| ids.next(kernel)).enumerate();
                ids.map(|(index, id)| Ok(Kernel::new(Arc::clone(&module), index, id))).collect()
            }
            Err(error) => vec![Err(error)],
        })))
    }

    /// Opens the wanted modules in parallel, and passes each through `finish` on the same thread.
    pub fn modules<T, W, F>(
        &self,
        walks: W,
        unpack: Unpack,
        finish: F,
    ) -> impl Iterator<Item = Result<T, Error>> + use<T, W, F>
    where
        T: Send + 'static,
        W: Iterator<Item = Walk>,
        F: Fn(Module) -> T + Send + Sync + 'static,
    {
        let (filter, with_link_inputs) = (self.filter.clone(), self.with_link_inputs);
        let objects = walks.flat_map(move |walk| walk.with_link_inputs(with_link_inputs)).filter(
            move |object| object.as_ref().ok().is_none_or(|object| filter.may_want(object)),
        );
        let sized =
            objects.map(|object| (object.as_ref().map_or(0, CodeObject::claimed_len), object));
        let (filter, assembler) = (self.filter.clone(), self.assembler.clone());
        let open = move |object: Result<CodeObject, isascope_containers::Error>| {
            let modules = match object {
                Ok(object) => Module::open(&object, &filter, &assembler, unpack),
                Err(error) => vec![Err(error.into())],
            };
            let finish = |module: Result<Module, Error>| {
                (
                    module.iter().flat_map(Module::remarks).cloned().collect::<Vec<_>>(),
                    module.map(&finish),
                )
            };
            Vec::from_iter(modules.into_iter().map(finish))
        };
        let ahead_bytes = match unpack {
            Unpack::Everything => LIST_AHEAD_BYTES,
            Unpack::Instructions | Unpack::MachineCode => DECODE_AHEAD_BYTES,
        };
        let sender = self.remarks.clone();
        self.workers.map(sized, ahead_bytes, open).flatten().map(move |(remarks, result)| {
            if let Some(sender) = &sender {
                // Nobody may be listening any more.
                remarks.into_iter().for_each(|remark| drop(sender.send(remark)));
            }
            result
        })
    }
}

/// An iterator over kernels, in a stable order.
///
/// A part of the input that cannot be read gives an error, and the iteration goes on after it.
pub struct Kernels(Box<dyn Iterator<Item = Result<Kernel, Error>> + Send>);

impl Iterator for Kernels {
    type Item = Result<Kernel, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.next()
    }
}

impl fmt::Debug for Kernels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Kernels").finish_non_exhaustive()
    }
}

//! From an input to its kernels.

use std::fmt;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::Sender;

use isascope_amdgpu::assembly::Remark;
use isascope_containers::CodeObject;
use isascope_model::{Arch, Kind, Origin};
use isascope_profiles::Format;
use isascope_sass::Decoder;
use itertools::Itertools;

use crate::analysis::Loader;
use crate::error::{Cause, Error};
use crate::filter::{Filter, Pattern};
use crate::id::Ids;
use crate::input::Input;
use crate::kernel::Kernel;
use crate::log::Log;
use crate::module::{AssemblerOptions, Module, Unpack};
use crate::profile::Joiner;
use crate::slot::{self, Keep};
use crate::source_text::Quote;
use crate::workers::Workers;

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
    #[doc(hidden)]
    pub filter: Filter,
    pub(crate) with_link_inputs: bool,
    pub(crate) assembler: AssemblerOptions,
    remarks: Option<Sender<Remark>>,
    #[doc(hidden)]
    pub workers: Workers,
    decoder: Option<Decoder>,
    #[doc(hidden)]
    pub copies: bool,
    pub(crate) profiles: Vec<Input>,
    /// Whether the tables of profilers are looked for in folders too.
    pub(crate) reads_tables: bool,
    keep: Keep,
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
    /// as a regular expression. The key of a Triton variant selects that.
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

    /// Adds a profile whose launches go to the kernels that are read. Each must have the code that ran.
    #[must_use]
    pub fn profile(mut self, profile: impl Into<Input>) -> Self {
        self.profiles.push(profile.into());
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

    /// Chooses who decodes for the analyses. Without this, no other program is run.
    #[must_use]
    pub fn decoder(mut self, decoder: Decoder) -> Self {
        self.decoder = Some(decoder);
        self
    }

    /// Reads files into memory and does not map them, so that kernels outlast a change of their file.
    #[must_use]
    pub fn copies(mut self, copy: bool) -> Self {
        self.copies = copy;
        self
    }

    /// The kernels of a file or folder. A file that is cut while they are in use gives errors.
    ///
    /// In a Triton cache each kernel comes once, as machine code, unless a [kind](Self::kind) is chosen.
    pub fn open(&self, path: impl AsRef<Path>) -> Kernels {
        let inputs = vec![path.into()];
        self.each_kernel_once(&inputs).kernels(inputs, Keep::All)
    }

    /// The kernels of a file in memory. `name` stands for it in origins and errors.
    pub fn open_bytes(&self, name: &str, bytes: Vec<u8>) -> Kernels {
        let input = Input::Bytes { name: name.to_owned(), bytes, beside: Vec::new() };
        self.kernels(vec![input], Keep::All)
    }
}

#[doc(hidden)]
impl Reader {
    /// A reader for these inputs. In a Triton cache, each kernel would otherwise come twice.
    #[must_use]
    pub fn each_kernel_once(&self, inputs: &[Input]) -> Self {
        let mut reader = self.clone();
        reader.filter.prefers_binaries =
            self.filter.kinds.is_empty() && inputs.iter().all(Input::is_folder);
        reader
    }

    /// A reader whose remarks go to a log, unless they have another place.
    #[must_use]
    pub fn logged(&self, log: &Log) -> Self {
        Self { remarks: self.remarks.clone().or(Some(log.remarks())), ..self.clone() }
    }

    /// A reader for builds whose kernels are gone through in order, so that few need stay in memory.
    #[must_use]
    pub fn for_one_pass(self) -> Self {
        Self { keep: Keep::Few, ..self }
    }

    pub fn chosen_decoder(&self) -> Decoder {
        self.decoder.unwrap_or(Decoder::Own)
    }

    pub fn loader(&self, quote: &Quote, log: &Log) -> Loader {
        Loader { decoder: self.chosen_decoder(), source_text: log.source_text(quote) }
    }

    /// Kernels to be kept all at once, as they are found.
    pub fn kernels_to_keep(&self, inputs: Vec<Input>) -> Kernels {
        self.kernels(inputs, self.keep)
    }

    fn kernels(&self, inputs: Vec<Input>, keep: Keep) -> Kernels {
        let mut slot = slot::allocator(self.filter.clone(), self.assembler.clone(), keep);
        let (mut ids, decoder) = (Ids::default(), self.chosen_decoder());
        let modules = self.modules(inputs, Unpack::Everything, Arc::new);
        let kernels = move |module: Arc<Module>| {
            Kernel::all(&module, &slot(&module), decoder, |it| ids.next(it))
        };
        Kernels(Box::new(modules.map_ok(kernels).flatten_ok()))
    }

    /// Opens the wanted modules in parallel, and passes each through `finish` on the same thread.
    /// Each input is opened only when its turn comes.
    ///
    /// A profiler's table that is given beside code is joined to that.
    pub fn modules<T, F>(
        &self,
        mut inputs: Vec<Input>,
        unpack: Unpack,
        finish: F,
    ) -> impl Iterator<Item = Result<T, Error>> + use<T, F>
    where
        T: Send + 'static,
        F: Fn(Module) -> T + Send + Sync + 'static,
    {
        let (joiner, refusals) = self.joiner(&mut inputs);
        let (joiner, finish) = (Arc::new(joiner), Arc::new(finish));
        let joined = self.opened(self.objects(inputs), unpack, {
            let (joiner, finish) = (Arc::clone(&joiner), Arc::clone(&finish));
            move |mut module| {
                joiner.join(&mut module);
                finish(module)
            }
        });
        let own = self.clone();
        let rest = std::iter::once_with(move || {
            own.opened(joiner.rest().into_iter(), unpack, move |it| finish(it))
        });
        refusals.into_iter().map(Err).chain(joined).chain(rest.flatten())
    }

    /// Takes the tables out of some inputs that have code too, and reads those and its own profiles.
    fn joiner(&self, inputs: &mut Vec<Input>) -> (Joiner, Vec<Error>) {
        let (mut profiles, mut joiner) = (self.profiles.clone(), Joiner::default());
        if inputs.len() > 1 {
            let formats = Vec::from_iter(inputs.iter().map(Input::profile_format));
            let has_code = formats.iter().any(|it| matches!(it, None | Some(Format::Disassembly)));
            let mut is_table = formats
                .into_iter()
                .map(|it| !matches!(it, None | Some(Format::Report | Format::Disassembly)));
            profiles.extend(inputs.extract_if(.., |_| is_table.next() == Some(true) && has_code));
        }
        // A table need not name its GPU, and what was assumed of its listing does not matter here.
        let filter = Filter { patterns: self.filter.patterns.clone(), ..Filter::default() };
        let plain = Self { filter, remarks: None, reads_tables: true, ..self.clone() };
        let mut refusals = Vec::new();
        for profile in profiles {
            let (origin, mut is_profile) =
                (Origin::new(profile.name()), !self.filter.patterns.is_empty());
            for module in plain.opened(plain.objects(vec![profile]), Unpack::MachineCode, |it| it) {
                is_profile |= module.as_ref().map_or(true, |it| !it.object.launches().is_empty());
                refusals.extend(module.and_then(|it| joiner.add(&it)).err());
            }
            refusals.extend((!is_profile).then(|| Error::new(&origin, Cause::NoProfile)));
        }
        (joiner, refusals)
    }

    fn objects(
        &self,
        inputs: Vec<Input>,
    ) -> impl Iterator<Item = Result<CodeObject, Error>> + use<> {
        let Self { filter, copies, with_link_inputs, reads_tables, workers, .. } = self.clone();
        let walks =
            inputs.into_iter().map(move |input| input.into_walk(&workers).with_copies(copies));
        let objects = walks.flat_map(move |walk| {
            walk.with_link_inputs(with_link_inputs).with_tables(reads_tables)
        });
        objects.filter_ok(move |object| filter.may_want(object)).map(|it| it.map_err(Error::from))
    }

    fn opened<Objects, T, F>(
        &self,
        objects: Objects,
        unpack: Unpack,
        finish: F,
    ) -> impl Iterator<Item = Result<T, Error>> + use<Objects, T, F>
    where
        Objects: Iterator<Item = Result<CodeObject, Error>>,
        T: Send + 'static,
        F: Fn(Module) -> T + Send + Sync + 'static,
    {
        let sized =
            objects.map(|object| (object.as_ref().map_or(0, CodeObject::claimed_len), object));
        let (filter, assembler) = (self.filter.clone(), self.assembler.clone());
        let open = move |object: Result<CodeObject, Error>| {
            let modules = match object {
                Ok(object) => Module::open(&object, &filter, &assembler, unpack),
                Err(error) => vec![Err(error)],
            };
            let finish = |module: Result<Module, Error>| {
                let remarks = Vec::from_iter(module.iter().flat_map(Module::remarks).cloned());
                (remarks, module.map(&finish))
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

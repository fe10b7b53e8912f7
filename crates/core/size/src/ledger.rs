//! Fills an account, in the order of the input.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;
use isascope_model::{Arch, Extent, Kind, Launch, Origin, Overhead, Step, Storage, shares};
use rustc_hash::FxBuildHasher;

use crate::account::{Content, Row};
use crate::{Account, Contents, File, Function, HostSection, Image, Name};

/// A code object, and what became of it.
#[derive(Clone, Debug)]
pub struct Found {
    /// Where it is.
    pub origin: Origin,
    /// The form of its code.
    pub kind: Kind,
    /// The GPU that it was compiled for.
    pub arch: Option<Arch>,
    /// What its framework recorded beside it.
    pub launch: Option<Arc<Launch>>,
    /// What it takes up in its container.
    pub storage: Storage,
    /// What is in it.
    pub reading: Reading,
}

/// How far a code object was read.
#[derive(Clone, Debug)]
pub enum Reading {
    /// In full.
    Read(Contents),
    /// Not at all, because it repeats linked code.
    LinkInput,
    /// It is broken.
    Failed,
}

/// An account that is still being filled.
#[derive(Debug, Default)]
pub struct Ledger {
    account: Account,
    /// The one input, whose path labels leave out.
    root: Option<PathBuf>,
    /// Whether only some code objects are wanted, and so none of their containers' bytes.
    selects_images: bool,
    /// Whether only some functions are wanted, and so no other bytes.
    selects_functions: bool,
    /// Each symbol with its variant.
    names: IndexSet<(String, String), FxBuildHasher>,
    sections: IndexSet<String, FxBuildHasher>,
    /// These count only once they turn out to have GPU code.
    pending_input_bytes: u64,
    pending_file: Option<File>,
    is_link_input: bool,
    /// That of the last stream of this region.
    stream_key: Option<u64>,
}

impl Ledger {
    /// An empty ledger. `root` is the input, if there is just one.
    pub fn new(root: Option<PathBuf>, selects_images: bool, selects_functions: bool) -> Self {
        Self { root, selects_images, selects_functions, ..Self::default() }
    }

    /// Takes note of a file, a region or some overhead.
    pub fn add_extent(&mut self, extent: Extent) {
        match extent {
            Extent::File { origin, bytes, zipped_bytes } => {
                if origin.steps().is_empty() {
                    self.pending_input_bytes = bytes;
                }
                let (label, sections) = (self.label(&origin), Vec::new());
                self.pending_file = Some(File { origin, label, bytes, zipped_bytes, sections });
            }
            Extent::Region { origin, bytes, is_link_input } => {
                (self.is_link_input, self.stream_key) = (is_link_input, None);
                self.add_region(&origin, bytes);
            }
            Extent::Overhead(_, 0) => {}
            Extent::Overhead(..) if self.selects_images || self.selects_functions => {}
            Extent::Overhead(overhead, bytes) => {
                self.add_row(None, Content::Overhead(overhead), bytes);
            }
        }
    }

    fn add_region(&mut self, origin: &Origin, bytes: u64) {
        self.account.input_bytes += std::mem::take(&mut self.pending_input_bytes);
        self.account.files.extend(self.pending_file.take());
        let Some(File { sections, .. }) = self.account.files.last_mut() else { return };
        let name = origin.steps().iter().find_map(|step| match step {
            Step::Section(name) => Some(name),
            _ => None,
        });
        match sections.last_mut() {
            Some(last) if last.name.as_ref() == name => last.bytes += bytes,
            _ => sections.push(HostSection { name: name.cloned(), bytes }),
        }
    }

    /// Takes note of a wanted code object of the last region.
    pub fn add_image(&mut self, found: Found) {
        let Found { origin, kind, arch, launch, storage, reading } = found;
        if self.selects_functions && !matches!(reading, Reading::Read(_)) {
            return;
        }
        let stream = storage.stream.map(|stream| {
            if self.stream_key.replace(stream.key) != Some(stream.key) {
                self.account.streams.push(stream.bytes);
            }
            self.account.streams.len() as u32 - 1
        });
        let image = Some(self.account.images.len() as u32);
        let (first_row, first_function) = (self.account.rows.len(), self.account.functions.len());
        let mut payload = storage.payload_bytes;
        match reading {
            Reading::Read(contents) => {
                if stream.is_none() || contents.bytes == 0 {
                    payload = payload.min(contents.bytes);
                }
                self.add_contents(contents, payload, launch.as_deref());
            }
            Reading::LinkInput => self.add_row(image, Content::LinkInput, payload),
            Reading::Failed => {
                self.add_row(image, Content::Overhead(Overhead::Unreadable), payload)
            }
        }
        let framing =
            storage.header_bytes + storage.payload_bytes - payload + storage.padding_bytes;
        if framing > 0 && !self.selects_functions {
            self.add_row(image, Content::Framing, framing);
        }
        let arch_label = arch.map_or_else(|| "unknown".to_owned(), |arch| arch.to_string());
        let target = format!("{arch_label} {}", kind.name());
        self.account.images.push(Image {
            place: self.label(&origin),
            arch_label,
            target,
            origin,
            kind,
            arch,
            is_link_input: self.is_link_input,
            is_compressed: stream.is_some(),
            launch,
            stream,
            function_count: self.account.functions.len() - first_function,
            rows: first_row..self.account.rows.len(),
        });
    }

    fn add_contents(&mut self, contents: Contents, payload: u64, launch: Option<&Launch>) {
        let image = self.account.images.len();
        let names = contents.sections.into_iter();
        let names = Vec::from_iter(names.map(|name| self.sections.insert_full(name.into()).0));
        let functions = contents.functions.into_iter().map(|(placed, digest)| {
            let kernel = placed.is_wanted.then_some(placed.kernel)?;
            let launch = launch.filter(|_| kernel.is_entry != Some(false));
            let variant = launch.map(|launch| launch.variant.clone()).unwrap_or_default();
            self.account.functions.push(Function {
                image,
                name: self.names.insert_full((kernel.name, variant)).0,
                arch: kernel.arch,
                is_entry: kernel.is_entry,
                wave_size: kernel.wave_size,
                code_bytes: kernel.resources.code_bytes,
                digest,
                rows: 0..0,
            });
            Some(self.account.functions.len() as u32 - 1)
        });
        let functions = Vec::from_iter(functions);
        let stored = shares(payload, contents.cells.iter().map(|cell| cell.bytes));
        for (cell, stored) in contents.cells.iter().zip(stored) {
            let function = cell.function.and_then(|index| functions[index]);
            if let Some(function) = function {
                let next = self.account.rows.len();
                let rows = &mut self.account.functions[function as usize].rows;
                *rows = next - rows.len()..next + 1;
            } else if self.selects_functions {
                continue;
            }
            let (name, unpacked) = (names[cell.section] as u32, cell.bytes);
            self.add_row(Some(image as u32), Content::Section { name, function, unpacked }, stored);
        }
    }

    fn add_row(&mut self, image: Option<u32>, content: Content, stored: u64) {
        let Account { files, rows, .. } = &mut self.account;
        let last = files.last().expect("a region comes before anything in it");
        let (file, host_section) = (files.len() as u32 - 1, last.sections.len() as u32 - 1);
        rows.push(Row { file, host_section, image, content, stored });
    }

    /// A place as seen from the one input, so that it has the same label in another build.
    fn label(&self, origin: &Origin) -> String {
        let inner = self.root.as_ref().and_then(|root| origin.file().strip_prefix(root).ok());
        let file = match inner {
            None => Some(origin.file().display().to_string()),
            Some(inner) if inner != Path::new("") => Some(inner.display().to_string()),
            Some(_) if matches!(origin.steps().first(), Some(Step::Member(_))) => None,
            Some(_) => Some(origin.file_name()),
        };
        let steps = origin.steps().iter().map(Step::to_string);
        Vec::from_iter(file.into_iter().chain(steps)).join(" > ")
    }

    /// The symbols that [`Self::close`] needs spelled.
    pub fn symbols(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(|(symbol, _)| symbol.as_str())
    }

    /// The account. `demangled` has a name for each of [`Self::symbols`], and `family` takes the
    /// template arguments and the parameters out of one.
    pub fn close(self, demangled: Vec<String>, family: fn(&str) -> String) -> Account {
        let name = |((symbol, variant), demangled): ((_, String), String)| {
            let label = (!variant.is_empty()).then(|| format!("{demangled}/{variant}"));
            Name { symbol, family: family(&demangled), demangled, label }
        };
        let names = self.names.into_iter().zip(demangled).map(name).collect();
        Account { names, sections: self.sections.into_iter().collect(), ..self.account }
    }
}

//! From inputs to their account. A code object is let go as soon as its bytes are counted.

use std::ops::Range;
use std::path::PathBuf;

use isascope_containers::{CodeObject, Part};
use isascope_model::Extent;
use isascope_size::{Account, Contents, Found, Ledger, Placed, Reading, Span};

use crate::input;
use crate::ls::demangle_all;
use crate::shared::walk;
use isascope_library::filter::Filter;
use isascope_library::module::{AssemblerOptions, Module, Unpack};
use isascope_library::reader::LIST_AHEAD_BYTES;
use isascope_library::{Error, Reader};

enum Task {
    Open(CodeObject),
    Done(Entry),
}

enum Entry {
    Extent(Extent),
    Image(Box<Found>, Option<Error>),
    Failed(Error),
}

/// Accounts for the GPU code in `paths` that the reader wants. `report` hears of each part that
/// cannot be read, whose bytes are then counted as unreadable.
pub(crate) fn measure(
    reader: &Reader,
    paths: &[PathBuf],
    mut report: impl FnMut(&Error),
) -> Account {
    let filter = &reader.filter;
    let mut skips_objects = false;
    let parts = paths.iter().flat_map(|path| walk(path).with_link_inputs(true).parts());
    let tasks = parts.filter_map(|part| {
        let entry = match part {
            Err(error) => Entry::Failed(error.into()),
            Ok(Part::Extent(extent)) => {
                if let Extent::Region { is_link_input, .. } = extent {
                    skips_objects = is_link_input && !reader.with_link_inputs;
                }
                Entry::Extent(extent)
            }
            Ok(Part::Object(object)) if !filter.may_want(&object) => return None,
            Ok(Part::Object(object)) if !skips_objects => {
                return Some((object.claimed_len(), Task::Open(object)));
            }
            Ok(Part::Object(object)) if !filter.wants_arch(object.arch()) => return None,
            Ok(Part::Object(object)) => Entry::Image(found(&object, Reading::LinkInput), None),
        };
        Some((0, Task::Done(entry)))
    });
    let opener = Opener {
        any_name: Filter { patterns: Vec::new(), ..filter.clone() },
        filter: filter.clone(),
        assembler: reader.assembler.clone(),
    };
    let entries = reader.workers.map(tasks, LIST_AHEAD_BYTES, move |task| match task {
        Task::Open(object) => opener.open(&object),
        Task::Done(entry) => Some(entry),
    });

    let root = match paths {
        [only] => Some(input::name(only).into()),
        _ => None,
    };
    let selects_images = !filter.architectures.is_empty() || !filter.kinds.is_empty();
    let mut ledger = Ledger::new(root, selects_images, !filter.patterns.is_empty());
    for entry in entries.flatten() {
        match entry {
            Entry::Extent(extent) => ledger.add_extent(extent),
            Entry::Image(found, error) => {
                ledger.add_image(*found);
                error.iter().for_each(&mut report);
            }
            Entry::Failed(error) => report(&error),
        }
    }
    let demangled = demangle_all(reader, ledger.symbols());
    let demangled = ledger.symbols().map(|symbol| demangled[symbol].clone()).collect();
    ledger.close(demangled, isascope_render::family)
}

fn found(object: &CodeObject, reading: Reading) -> Box<Found> {
    Box::new(Found {
        origin: object.origin.clone(),
        kind: object.kind,
        arch: object.arch(),
        launch: object.launch.clone(),
        storage: object.storage,
        reading,
    })
}

struct Opener {
    filter: Filter,
    /// The kernels that are not wanted must still be told from what no kernel has.
    any_name: Filter,
    assembler: AssemblerOptions,
}

impl Opener {
    /// `None` if nothing in it is wanted.
    fn open(&self, object: &CodeObject) -> Option<Entry> {
        let mut modules =
            match Module::open(object, &self.any_name, &self.assembler, Unpack::Everything)
                .into_iter()
                .collect::<Result<Vec<_>, _>>()
            {
                Ok(modules) => modules,
                Err(error) => {
                    return Some(Entry::Image(found(object, Reading::Failed), Some(error)));
                }
            };
        let mut functions = Vec::new();
        for module in &mut modules {
            let mut spans = spans(module).into_iter();
            functions.extend(module.kernels.drain(..).map(|kernel| {
                let is_wanted = self.filter.wants_name(&kernel.name);
                Placed { kernel, span: spans.next(), is_wanted }
            }));
        }
        if !self.filter.patterns.is_empty() && !functions.iter().any(|it| it.is_wanted) {
            return None;
        }
        // Only a saved listing has several modules, and they can be for different GPUs.
        let first = modules.first()?;
        let contents = Contents::new(object.kind, &first.image, functions);
        let mut found = found(object, Reading::Read(contents));
        found.arch = first.arch.filter(|_| modules.iter().all(|module| module.arch == first.arch));
        Some(Entry::Image(found, None))
    }
}

/// Where each kernel lies in the image. Nothing for assembly, saved listings and opaque code.
fn spans(module: &Module) -> Vec<Span> {
    let unpadded = |code: Range<usize>| Span { padded_end: code.end, code };
    if let Some(cubin) = module.sass().and_then(|sass| sass.cubin()) {
        cubin.functions.iter().map(|function| unpadded(function.code.clone())).collect()
    } else if let Some(ptx) = module.ptx() {
        ptx.definitions().map(|definition| unpadded(definition.start..definition.end)).collect()
    } else {
        let functions = module.hsaco().into_iter().flat_map(|hsaco| &hsaco.functions);
        functions.map(|it| Span { code: it.code.clone(), padded_end: it.padded.end }).collect()
    }
}

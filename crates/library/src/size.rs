//! From inputs to their account. A code object is let go as soon as its bytes are counted.

use isascope_containers::{CodeObject, Part};
use isascope_model::Extent;
use isascope_results::diagnostic::{Diagnostic, Fault};
use isascope_results::name::family;
use isascope_results::size::{Breakdown, KernelSize, Size};
use isascope_results::subject::Subject;
use isascope_size::{Account, Contents, Dimension, Found, Ledger, Placed, Reading};
use itertools::Itertools;

use crate::error::{Error, refusal};
use crate::filter::Filter;
use crate::id::Ids;
use crate::input::Input;
use crate::list::Names;
use crate::log::Log;
use crate::module::{Module, Unpack};
use crate::reader::{LIST_AHEAD_BYTES, Reader};

/// What [`size`] is to tell.
#[derive(Clone, Debug, Default)]
pub struct SizeOptions {
    /// The levels of the tree. Without any, they are file, architecture, kind and family.
    pub by: Vec<Dimension>,
    /// The rows to keep at each level. The rest are added up. 0 keeps all.
    pub top: Option<usize>,
    /// An earlier build, if the change since then is wanted.
    pub against: Option<Input>,
}

/// Where the bytes of the GPU code that a reader wants go.
///
/// # Errors
///
/// If a level is given twice, or if nothing of an input can be read or is wanted.
pub fn size(
    reader: &Reader,
    inputs: impl IntoIterator<Item = impl Into<Input>>,
    options: &SizeOptions,
    log: &mut Log,
) -> Result<Size, Diagnostic> {
    let measured =
        Measured::new(reader, inputs.into_iter().map(Into::into).collect(), options, log)?;
    let nothing = || refusal("there is no code object");
    let measured = measured.ok_or_else(|| log.errors().last().cloned().unwrap_or_else(nothing))?;
    let (kernels, errors) = (measured.kernels().collect(), Fault::all(log.errors()));
    Ok(Size { kernels, errors, ..measured.breakdown().summary() })
}

/// The accounts of a build and of an earlier one.
pub struct Measured<'options> {
    /// The inputs as they were given.
    pub name: String,
    pub options: &'options SizeOptions,
    account: Account,
    against: Option<Account>,
}

impl<'options> Measured<'options> {
    /// `None` if there is nothing to show. The log says why.
    pub fn new(
        reader: &Reader,
        inputs: Vec<Input>,
        options: &'options SizeOptions,
        log: &mut Log,
    ) -> Result<Option<Self>, Diagnostic> {
        if let Some(level) = options.by.iter().map(|it| it.name()).duplicates().next() {
            return Err(refusal(format!("--by has {level} twice")));
        }
        let name = inputs.iter().map(|it| it.name().display()).join(", ");
        let mut read = |inputs| {
            let mut is_whole = true;
            let account = measure(reader, inputs, |error| {
                is_whole = false;
                log.unreadable(error);
            });
            // An input of which nothing could be read is not one of size 0.
            (is_whole || account.total().bytes.unpacked.is_some()).then_some(account)
        };
        let Some(account) = read(inputs) else { return Ok(None) };
        let against = match options.against.clone().map(|old| read(vec![old])) {
            Some(None) => return Ok(None),
            against => against.flatten(),
        };
        if account.images.is_empty() && against.as_ref().is_none_or(|old| old.images.is_empty()) {
            log.nothing_found(&reader.filter, "code object");
            return Ok(None);
        }
        Ok(Some(Self { name, options, account, against }))
    }

    pub fn breakdown(&self) -> Breakdown<'_> {
        let SizeOptions { by, top, .. } = self.options;
        let top = top.map(|top| if top == 0 { usize::MAX } else { top });
        Breakdown { account: &self.account, against: self.against.as_ref(), by, top }
    }

    /// One at a time, as their names can add up to hundreds of megabytes.
    pub fn kernels(&self) -> impl Iterator<Item = KernelSize> {
        let (account, mut ids) = (&self.account, Ids::default());
        account.functions.iter().map(move |function| {
            let (kernel, origin) =
                (&account.kernel(function), &account.images[function.image].origin);
            let (id, demangled) = (&ids.next(kernel), &account.name(function).demangled);
            KernelSize::new(Subject { kernel, id, demangled, origin }, account, function)
        })
    }
}

#[expect(clippy::large_enum_variant, reason = "most are code objects, and none is kept")]
enum Task {
    Open(CodeObject),
    Done(Entry),
}

enum Entry {
    Extent(Extent),
    Image(Box<Found>, Option<Error>),
    Failed(Error),
}

/// Accounts for the GPU code that the reader wants. `report` hears of each part that
/// cannot be read, whose bytes are then counted as unreadable.
fn measure(reader: &Reader, inputs: Vec<Input>, mut report: impl FnMut(&Error)) -> Account {
    let root = (inputs.len() == 1).then(|| inputs[0].name().display().to_string().into());
    let filter = &reader.filter;
    let mut skips_objects = false;
    let parts = inputs
        .into_iter()
        .flat_map(|it| it.into_walk(&reader.workers).with_link_inputs(true).parts());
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
    // The kernels that are not wanted must still be told from what no kernel has.
    let any_name = Filter { patterns: Vec::new(), ..filter.clone() };
    let (wanted, assembler) = (filter.clone(), reader.assembler.clone());
    let entries = reader.workers.map(tasks, LIST_AHEAD_BYTES, move |task| match task {
        Task::Open(object) => {
            let modules = Module::open(&object, &any_name, &assembler, Unpack::Everything);
            match modules.into_iter().collect() {
                Ok(modules) => contents(&object, modules, &wanted),
                Err(error) => Some(Entry::Image(found(&object, Reading::Failed), Some(error))),
            }
        }
        Task::Done(entry) => Some(entry),
    });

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
    let names = Names::demangle(&reader.workers, ledger.symbols());
    ledger.close(names.iter().map(str::to_owned).collect(), family)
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

/// `None` if nothing in it is wanted.
fn contents(object: &CodeObject, mut modules: Vec<Module>, filter: &Filter) -> Option<Entry> {
    let mut functions = Vec::new();
    for module in &mut modules {
        let mut spans = module.spans.drain(..);
        functions.extend(module.kernels.drain(..).map(|kernel| {
            let is_wanted = filter.wants_kernel(&kernel.name, object.variant());
            Placed { kernel, span: spans.next(), is_wanted }
        }));
    }
    if !filter.patterns.is_empty() && !functions.iter().any(|it| it.is_wanted) {
        return None;
    }
    // Only a saved listing has several modules, and they can be for different GPUs.
    let first = modules.first()?;
    let contents = Contents::new(object.kind, &first.image, functions);
    let mut found = found(object, Reading::Read(contents));
    found.arch = first.arch.filter(|_| modules.iter().all(|module| module.arch == first.arch));
    Some(Entry::Image(found, None))
}

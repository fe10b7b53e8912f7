//! The documents of a served page. Rows and findings are worked out in the background, and a
//! kernel when it is asked for.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard, Weak};
use std::thread;

use isascope_library::log::Listener;
use isascope_library::reader::Kernels;
use isascope_library::{Diagnostic, Error, Input, Kernel, Log, Reader};
use isascope_render::json;
use isascope_render::page::{FindingsRow, Index, KernelRow, Part, Region, failure};

use crate::errors::{self, describe_cause};
use crate::files::{FileNames, input_names};
use crate::kernels::{Documents, is_ptx_of};
use crate::options::ReportOptions;
use crate::page::Source;
use crate::queue::Queue;
use crate::watch::{Stamp, stamp};

/// The first answer is short, so that it is soon drawn. Each later one makes the page sort again.
const MAX_FIRST_ITEMS: usize = 500;
const MAX_ITEMS: usize = 20_000;

const STACK_BYTES: usize = 8 << 20;

#[derive(Default)]
struct Progress {
    kernels: Vec<Arc<Kernel>>,
    by_key: HashMap<String, usize>,
    rows: Vec<KernelRow>,
    /// Each with its row, in the order in which they were worked out.
    findings: Vec<(usize, FindingsRow)>,
    queue: Queue,
    told: Vec<Diagnostic>,
    /// Known once all kernels are listed.
    files: Option<FileNames>,
    is_explained: bool,
    /// Of the files that are mapped, as they were.
    stamps: HashMap<PathBuf, Option<Stamp>>,
}

struct Library {
    documents: Documents,
    inputs: Vec<String>,
    progress: RwLock<Progress>,
    /// Takes what is found wrong when a kernel is opened.
    faults: Sender<Error>,
}

/// What the work in the background has to tell the terminal. It ends with the library.
pub struct News(Receiver<Message>);

enum Message {
    Told(Diagnostic),
    FirstKernel,
    Listed,
}

impl News {
    /// Passes on what there is so far.
    pub fn relay(&self, log: &mut Log) {
        self.0.try_iter().for_each(|it| it.tell(log));
    }

    /// Passes on all that comes.
    pub fn relay_all(&self, log: &mut Log) {
        self.0.iter().for_each(|it| it.tell(log));
    }
}

impl Message {
    fn tell(self, log: &mut Log) {
        if let Self::Told(diagnostic) = self {
            log.tell(diagnostic);
        }
    }
}

/// Tells both the page and the terminal.
struct Both(Weak<Library>, Sender<Message>);

impl Listener for Both {
    fn tell(&mut self, diagnostic: &Diagnostic) {
        self.0.upgrade().iter().for_each(|it| it.write().told.push(diagnostic.clone()));
        drop(self.1.send(Message::Told(diagnostic.clone())));
    }
}

/// Returns once the first kernel is found or, if it `lists_all`, the last. `None` if there is none.
pub fn serve(
    reader: &Reader,
    inputs: Vec<Input>,
    options: &ReportOptions,
    lists_all: bool,
    log: &mut Log,
) -> Option<(Arc<dyn Source>, News)> {
    let loader = reader.loader(&options.quote, log);
    let ((sender, news), (faults, late)) = (mpsc::channel(), mpsc::channel());
    let library = Arc::new(Library {
        documents: Documents { loader, launch: options.launch.clone() },
        inputs: input_names(&Vec::from_iter(inputs.iter().map(|it| it.name().to_owned()))),
        progress: RwLock::default(),
        faults,
    });
    let (weak, own) = (Arc::downgrade(&library), reader.each_kernel_once(&inputs));
    // Each step ends when the library is no longer served.
    let work = move || {
        let log = &mut Log::new(Both(weak.clone(), sender.clone()));
        list(&weak, own.logged(log).kernels_to_keep(inputs), !own.copies, &sender, log)?;
        explain(&weak, &own, log)?;
        late.iter().for_each(|error| errors::report_once(&error, log));
        Some(())
    };
    let started = thread::Builder::new().stack_size(STACK_BYTES).spawn(work);
    started
        .map_err(|cause| log.error(&format!("cannot start a thread: {cause}"), None, None))
        .ok()?;
    for message in &news {
        match message {
            Message::Listed => break,
            Message::FirstKernel if !lists_all => break,
            other => other.tell(log),
        }
    }
    let has_kernel = !library.read().kernels.is_empty();
    if !has_kernel {
        log.nothing_found(&reader.filter, "kernel");
    }
    has_kernel.then_some((library, News(news)))
}

fn list(
    weak: &Weak<Library>,
    kernels: Kernels,
    is_mapped: bool,
    sender: &Sender<Message>,
    log: &mut Log,
) -> Option<()> {
    for kernel in kernels {
        let library = weak.upgrade()?;
        let Ok(kernel) = kernel.map_err(|error| log.unreadable(&error)) else { continue };
        let (row, mut progress) = (library.documents.row(&kernel), library.write());
        let (index, file) = (progress.rows.len(), kernel.origin().file());
        if is_mapped && !progress.stamps.contains_key(file) {
            progress.stamps.insert(file.to_owned(), stamp(file));
        }
        progress.by_key.insert(row.key.clone(), index);
        progress.rows.push(row);
        progress.kernels.push(Arc::new(kernel));
        if index == 0 {
            sender.send(Message::FirstKernel).ok()?;
        }
    }
    let library = weak.upgrade()?;
    let mut progress = library.write();
    let of_errors = progress.told.iter().filter_map(|it| it.origin.as_ref());
    progress.files =
        Some(FileNames::new(progress.kernels.iter().map(|it| it.origin()).chain(of_errors)));
    progress.queue = Queue::of(&progress.rows);
    sender.send(Message::Listed).ok()
}

fn explain(weak: &Weak<Library>, reader: &Reader, log: &mut Log) -> Option<()> {
    let queued = std::iter::from_fn(|| {
        let library = weak.upgrade()?;
        let mut progress = library.write();
        let at = progress.queue.next()?;
        let kernel = Arc::clone(&progress.kernels[at]);
        Some((kernel.weight(), (at, kernel)))
    });
    let own = weak.clone();
    let work = move |(at, kernel): (usize, Arc<Kernel>)| {
        let (library, mut events) = (own.upgrade()?, Vec::new());
        let row = match library.check_unchanged(&kernel) {
            Ok(()) => library.documents.findings(&kernel, &mut events),
            Err(message) => FindingsRow::unknown(message),
        };
        Some(((at, row), events))
    };
    for done in reader.workers.map_kernels(queued, work) {
        let (row, events) = done?;
        log.add(events);
        weak.upgrade()?.write().findings.push(row);
    }
    log.sum_up();
    log.flush();
    weak.upgrade()?.write().is_explained = true;
    Some(())
}

impl Library {
    fn read(&self) -> RwLockReadGuard<'_, Progress> {
        self.progress.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, Progress> {
        self.progress.write().unwrap_or_else(PoisonError::into_inner)
    }

    fn check_unchanged(&self, kernel: &Kernel) -> Result<(), String> {
        let (file, name) = (kernel.origin().file(), kernel.origin().file_name());
        match self.read().stamps.get(file).is_some_and(|known| *known != stamp(file)) {
            true => Err(format!("{name} has changed; serve it again, or with --watch")),
            false => Ok(()),
        }
    }

    /// The kernel with a key, unless its file has changed.
    fn kernel(&self, key: &str) -> Result<Arc<Kernel>, String> {
        let at = *self.read().by_key.get(key).ok_or("there is no such kernel in this build")?;
        let kernel = Arc::clone(&self.read().kernels[at]);
        self.check_unchanged(&kernel).map(|()| kernel)
    }

    fn of_kernel(
        &self,
        key: &str,
        make: impl FnOnce(&Kernel) -> Result<Vec<u8>, Error>,
    ) -> Vec<u8> {
        let describe = |error: Error| {
            let cause = describe_cause(&error);
            drop(self.faults.send(error));
            cause
        };
        self.kernel(key).and_then(|it| make(&it).map_err(describe)).unwrap_or_else(failure)
    }
}

fn part<Item: serde::Serialize>(items: &[Item], from: &str, is_whole: bool) -> Option<Vec<u8>> {
    let from = from.parse().ok()?;
    let rest = items.get(from..).unwrap_or_default();
    let len = rest.len().min(if from == 0 { MAX_FIRST_ITEMS } else { MAX_ITEMS });
    Some(json::to_vec(&Part { items: &rest[..len], is_done: is_whole && len == rest.len() }))
}

impl Source for Library {
    fn document(&self, name: &str) -> Option<Vec<u8>> {
        match Vec::from_iter(name.split('/'))[..] {
            ["index"] => {
                Some(json::to_vec(&Index::Kernels { held: None, inputs: self.inputs.clone() }))
            }
            ["rows", from] => {
                let progress = self.read();
                part(&progress.rows, from, progress.files.is_some())
            }
            ["findings", from] => {
                let progress = self.read();
                part(&progress.findings, from, progress.is_explained)
            }
            ["wanted", rows] => {
                let rows: Vec<_> =
                    rows.split('-').map(|it| it.parse().ok()).collect::<Option<_>>()?;
                self.write().queue.prefer(&rows);
                Some(json::to_vec(&rows))
            }
            ["problems"] => {
                let (progress, none) = (self.read(), FileNames::default());
                let files = progress.files.as_ref().unwrap_or(&none);
                Some(json::to_vec(&errors::problems(&progress.told, files)))
            }
            ["namesakes"] => {
                let progress = self.read();
                let origins = progress.kernels.iter().map(|it| it.origin());
                Some(json::to_vec(&progress.files.as_ref()?.namesakes(origins)))
            }
            ["kernel", key] => Some(self.of_kernel(key, |kernel| {
                let ptx =
                    self.read().kernels.iter().find(|other| is_ptx_of(kernel, other)).cloned();
                let ptx = ptx.filter(|ptx| self.check_unchanged(ptx).is_ok());
                Ok(self.documents.all(kernel, ptx.as_deref(), 0)?.swap_remove(0).1)
            })),
            ["flow", key, region] => {
                let region = Region::named(region)?;
                Some(self.of_kernel(key, |kernel| self.documents.region(kernel, &region)))
            }
            _ => None,
        }
    }
}

//! The documents of a served page. Rows and findings are worked out in the background, and a
//! kernel when it is asked for.

use isascope_library::reader::Kernels;
use isascope_library::{Error, Input, Kernel, Log, Reader};
use isascope_render::json;
use isascope_render::page::{FindingsRow, Index, KernelRow, Part, Region, failure};
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard, Weak, mpsc};
use std::thread;

use crate::errors::{self, describe_cause};
use crate::kernels::{Documents, is_ptx_of};
use crate::options::ReportOptions;
use crate::page::Source;
use crate::watch::{Stamp, stamp};

/// In one answer, so that the first is soon drawn.
const MAX_ITEMS: usize = 2000;

const STACK_BYTES: usize = 8 << 20;

#[derive(Default)]
struct Progress {
    kernels: Vec<Arc<Kernel>>,
    by_key: HashMap<String, usize>,
    rows: Vec<KernelRow>,
    findings: Vec<FindingsRow>,
    errors: Vec<String>,
    is_listed: bool,
    /// Of the files that are mapped, as they were.
    stamps: HashMap<PathBuf, Option<Stamp>>,
}

struct Library {
    documents: Documents,
    progress: RwLock<Progress>,
}

/// Returns once the first kernel is found, or `None` if there is none.
pub fn serve(
    reader: &Reader,
    inputs: Vec<Input>,
    options: &ReportOptions,
    log: &mut Log,
) -> Option<Arc<dyn Source>> {
    let loader = reader.loader(&options.quote, log);
    let documents = Documents { loader, launch: options.launch.clone() };
    let library = Arc::new(Library { documents, progress: RwLock::default() });
    let (own, is_mapped) = (reader.each_kernel_once(&inputs).logged(log), !reader.copies);
    let (weak, (sender, receiver)) = (Arc::downgrade(&library), mpsc::channel());
    let work = move || {
        list(&weak, own.kernels_to_keep(inputs), is_mapped, sender)
            .and_then(|()| explain(&weak, &own))
    };
    let started = thread::Builder::new().stack_size(STACK_BYTES).spawn(work);
    started
        .map_err(|cause| log.error(&format!("cannot start a thread: {cause}"), None, None))
        .ok()?;
    receiver.into_iter().for_each(|error| log.unreadable(&error));
    let has_kernel = !library.read().kernels.is_empty();
    if !has_kernel {
        log.nothing_found(&reader.filter, "kernel");
    }
    has_kernel.then_some(library)
}

/// Errors go to `early` until there is a kernel. Both steps end when the library is no longer served.
fn list(
    weak: &Weak<Library>,
    kernels: Kernels,
    is_mapped: bool,
    early: mpsc::Sender<Error>,
) -> Option<()> {
    let mut early = Some(early);
    for kernel in kernels {
        let library = weak.upgrade()?;
        let row = kernel.map(|kernel| (library.documents.row(&kernel), kernel));
        let mut progress = library.write();
        match row {
            Ok((row, kernel)) => {
                let (index, file) = (progress.rows.len(), kernel.origin().file());
                if is_mapped && !progress.stamps.contains_key(file) {
                    progress.stamps.insert(file.to_owned(), stamp(file));
                }
                progress.by_key.insert(row.key.clone(), index);
                progress.rows.push(row);
                progress.kernels.push(Arc::new(kernel));
                early = None;
            }
            Err(error) => {
                progress.errors.push(errors::describe(&(&error).into()));
                drop(early.as_ref().map(|sender| sender.send(error)));
            }
        }
    }
    weak.upgrade()?.write().is_listed = true;
    Some(())
}

fn explain(weak: &Weak<Library>, reader: &Reader) -> Option<()> {
    let (kernels, own) = (weak.upgrade()?.read().kernels.clone(), weak.clone());
    let work = move |kernel: Arc<Kernel>| {
        let library = own.upgrade()?;
        Some(match library.check_unchanged(&kernel) {
            Ok(()) => library.documents.findings(&kernel, &mut Vec::new()),
            Err(message) => FindingsRow::unknown(message),
        })
    };
    for row in reader.workers.map_kernels(kernels.into_iter().map(|it| (it.weight(), it)), work) {
        weak.upgrade()?.write().findings.push(row?);
    }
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
        let made = self.kernel(key).and_then(|it| make(&it).map_err(|it| describe_cause(&it)));
        made.unwrap_or_else(failure)
    }
}

fn part<Item: serde::Serialize>(
    items: &[Item],
    from: &str,
    is_whole: bool,
    errors: &[String],
) -> Option<Vec<u8>> {
    let rest = items.get(from.parse().ok()?..).unwrap_or_default();
    let is_done = is_whole && rest.len() <= MAX_ITEMS;
    Some(json::to_vec(&Part { items: &rest[..rest.len().min(MAX_ITEMS)], is_done, errors }))
}

impl Source for Library {
    fn document(&self, name: &str) -> Option<Vec<u8>> {
        match Vec::from_iter(name.split('/'))[..] {
            ["index"] => Some(json::to_vec(&Index::Kernels { held: None })),
            ["rows", from] => {
                let progress = self.read();
                part(&progress.rows, from, progress.is_listed, &progress.errors)
            }
            ["findings", from] => {
                let progress = self.read();
                let is_whole = progress.is_listed && progress.findings.len() == progress.rows.len();
                part(&progress.findings, from, is_whole, &[])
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

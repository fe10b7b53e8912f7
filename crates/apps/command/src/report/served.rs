//! The documents of a served page. Rows and findings are worked out in the background, and a
//! kernel when it is asked for.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, Weak, mpsc};
use std::thread;

use isascope_containers::Walk;
use isascope_page::Source;
use isascope_render::flow::Region;
use isascope_render::page::{FindingsRow, KernelRow, to_json};
use serde_json::json;

use super::kernels::{Analyst, describe_cause, describe_error, failure, is_ptx_of};
use super::watch::{Stamp, stamp};
use crate::diagnostics::Diagnostics;
use isascope_library::catalog::{self, Entry};
use isascope_library::{Error, Reader};

/// In one answer, so that the first is soon drawn.
const MAX_ITEMS: usize = 2000;

const STACK_BYTES: usize = 8 << 20;

#[derive(Default)]
struct Progress {
    entries: Vec<Arc<Entry>>,
    by_key: HashMap<String, usize>,
    rows: Vec<KernelRow>,
    findings: Vec<FindingsRow>,
    errors: Vec<String>,
    is_listed: bool,
    /// Of the files that are mapped, as they were.
    stamps: HashMap<PathBuf, Option<Stamp>>,
}

struct Library {
    analyst: Analyst,
    progress: RwLock<Progress>,
}

/// Returns once the first kernel is found, or `None` if there is none.
pub(super) fn start(
    analyst: Analyst,
    (reader, walks): (Reader, impl Iterator<Item = Walk> + Send + 'static),
    is_mapped: bool,
    diagnostics: &mut Diagnostics,
) -> Option<Arc<dyn Source>> {
    let library = Arc::new(Library { analyst, progress: RwLock::default() });
    let (weak, (sender, receiver)) = (Arc::downgrade(&library), mpsc::channel());
    let work = move || {
        list(&weak, (&reader, walks), is_mapped, sender).and_then(|()| explain(&weak, &reader))
    };
    thread::Builder::new().stack_size(STACK_BYTES).spawn(work).ok()?;
    receiver.into_iter().for_each(|error| diagnostics.unreadable(&error));
    let has_kernel = !library.read().entries.is_empty();
    has_kernel.then_some(library)
}

/// Errors go to `early` until there is a kernel. Both steps end when the library is no longer served.
fn list(
    weak: &Weak<Library>,
    (reader, walks): (&Reader, impl Iterator<Item = Walk>),
    is_mapped: bool,
    early: mpsc::Sender<Error>,
) -> Option<()> {
    let mut early = Some(early);
    for entry in catalog::entries(reader, walks) {
        let library = weak.upgrade()?;
        let row = entry.map(|entry| (library.analyst.row(&entry), entry));
        let mut progress = library.progress.write().unwrap_or_else(PoisonError::into_inner);
        match row {
            Ok((row, entry)) => {
                let (index, file) = (progress.rows.len(), entry.origin.file());
                if is_mapped && !progress.stamps.contains_key(file) {
                    progress.stamps.insert(file.to_owned(), stamp(file));
                }
                progress.by_key.insert(row.key.clone(), index);
                progress.rows.push(row);
                progress.entries.push(Arc::new(entry));
                early = None;
            }
            Err(error) => {
                progress
                    .errors
                    .push(describe_error(Some(error.origin()), &error.cause().to_string()));
                drop(early.as_ref().map(|sender| sender.send(error)));
            }
        }
    }
    weak.upgrade()?.progress.write().unwrap_or_else(PoisonError::into_inner).is_listed = true;
    Some(())
}

fn explain(weak: &Weak<Library>, reader: &Reader) -> Option<()> {
    let (entries, own) = (weak.upgrade()?.read().entries.clone(), weak.clone());
    let work = move |entry: Arc<Entry>| {
        let library = own.upgrade()?;
        Some(match library.check_unchanged(&entry) {
            Ok(()) => library.analyst.findings(&entry, &mut Vec::new()),
            Err(message) => FindingsRow { counts: None, first: Some(message) },
        })
    };
    for row in catalog::map(&reader.workers, entries.into_iter().map(|it| (it.weight(), it)), work)
    {
        weak.upgrade()?
            .progress
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .findings
            .push(row?);
    }
    Some(())
}

impl Library {
    fn read(&self) -> RwLockReadGuard<'_, Progress> {
        self.progress.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn check_unchanged(&self, entry: &Entry) -> Result<(), String> {
        let file = entry.origin.file();
        match self.read().stamps.get(file) {
            Some(known) if *known != stamp(file) => Err(format!(
                "{} has changed; serve it again, or with --watch",
                entry.origin.file_name()
            )),
            _ => Ok(()),
        }
    }

    fn of_kernel(&self, key: &str, make: impl FnOnce(&Entry) -> Result<Vec<u8>, Error>) -> Vec<u8> {
        let progress = self.read();
        let entry = progress.by_key.get(key).map(|&at| Arc::clone(&progress.entries[at]));
        drop(progress);
        let entry = entry.ok_or_else(|| "there is no such kernel in this build".to_owned());
        let made = entry.and_then(|entry| {
            self.check_unchanged(&entry)
                .and_then(|()| make(&entry).map_err(|it| describe_cause(&it)))
        });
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
    Some(to_json(
        &json!({"items": rest[..rest.len().min(MAX_ITEMS)], "isDone": is_done, "errors": errors}),
    ))
}

impl Source for Library {
    fn document(&self, name: &str) -> Option<Vec<u8>> {
        match Vec::from_iter(name.split('/'))[..] {
            ["index"] => Some(to_json(&json!({"kind": "kernels", "held": null}))),
            ["rows", from] => {
                let progress = self.read();
                part(&progress.rows, from, progress.is_listed, &progress.errors)
            }
            ["findings", from] => {
                let progress = self.read();
                part(
                    &progress.findings,
                    from,
                    progress.is_listed && progress.findings.len() == progress.rows.len(),
                    &[],
                )
            }
            ["kernel", key] => Some(self.of_kernel(key, |entry| {
                let ptx = self.read().entries.iter().find(|other| is_ptx_of(entry, other)).cloned();
                let ptx = ptx.filter(|ptx| self.check_unchanged(ptx).is_ok());
                Ok(self.analyst.documents(entry, ptx.as_deref(), 0)?.swap_remove(0).1)
            })),
            ["flow", key, region] => {
                let region = Region::named(region)?;
                Some(self.of_kernel(key, |entry| self.analyst.region(entry, &region)))
            }
            _ => None,
        }
    }
}

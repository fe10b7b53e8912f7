//! Notices that the inputs have changed, by looking at them now and then.
//!
//! That works on network drives and in containers too, where no event arrives.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};
use std::{fs, thread};

use isascope_library::Diagnostic;

const INTERVAL: Duration = Duration::from_millis(250);

/// A large folder is looked at so seldom that looking takes no more than a tenth of the time.
const REST_FACTOR: u32 = 9;

/// A file's size and the time of its last change.
pub(crate) type Stamp = (u64, Option<SystemTime>);

pub(crate) fn stamp(path: &Path) -> Option<Stamp> {
    fs::metadata(path).ok().filter(fs::Metadata::is_file).map(|it| (it.len(), it.modified().ok()))
}

/// A number that differs for each page, also from those of an earlier run on the same port.
pub fn version() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_millis() as u64)
}

/// Whether all of a build's errors are known, but for their numbers. A new one is taken for the sign
/// of a build that is broken or half done.
pub fn is_no_worse(errors: &[Diagnostic], known: &[Diagnostic]) -> bool {
    let gist = |it: &Diagnostic| {
        let file = it.origin.as_ref().map(|origin| origin.file().to_owned());
        (file, it.message.replace(|it: char| it.is_ascii_hexdigit(), ""))
    };
    let known = BTreeSet::from_iter(known.iter().map(gist));
    errors.iter().all(|it| known.contains(&gist(it)))
}

/// Knows the files under some paths as they last were.
pub struct Watcher {
    roots: Vec<PathBuf>,
    /// The name of the page's own file, which can lie among the inputs.
    output: Option<OsString>,
    known: BTreeMap<PathBuf, Stamp>,
}

impl Watcher {
    /// Looks for the first time. It leaves out the file that is the `output`.
    pub fn new(roots: &[PathBuf], output: Option<&Path>) -> Self {
        let output = output.and_then(Path::file_name).map(ToOwned::to_owned);
        let mut watcher = Self { roots: roots.to_vec(), output, known: BTreeMap::new() };
        watcher.known = watcher.look();
        watcher
    }

    fn look(&self) -> BTreeMap<PathBuf, Stamp> {
        let (mut stamps, mut pending) = (BTreeMap::new(), self.roots.clone());
        let mut seen = BTreeSet::new();
        while let Some(path) = pending.pop() {
            // A link to a folder can lead round in a circle.
            if path.is_dir() && path.canonicalize().is_ok_and(|real| seen.insert(real)) {
                let entries = fs::read_dir(&path).into_iter().flatten().flatten();
                pending.extend(
                    entries.filter(|it| Some(it.file_name()) != self.output).map(|it| it.path()),
                );
            }
            stamps.extend(stamp(&path).map(|stamp| (path, stamp)));
        }
        stamps
    }

    /// Returns once something has changed and then stayed as it is for a moment. Until then it
    /// calls `meanwhile` after each rest.
    pub fn wait_for_change(&mut self, mut meanwhile: impl FnMut()) {
        let (mut has_changed, mut rest) = (false, INTERVAL);
        loop {
            thread::sleep(rest);
            meanwhile();
            let (start, now) = (Instant::now(), self.look());
            rest = INTERVAL.max(start.elapsed() * REST_FACTOR);
            if now == self.known && has_changed {
                return;
            }
            has_changed |= now != self.known;
            self.known = now;
        }
    }
}

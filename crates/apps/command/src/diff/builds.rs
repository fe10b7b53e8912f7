//! The two builds that the arguments name.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};
use isascope_containers::Cause as ContainerCause;
use isascope_model::Step;

use crate::diagnostics::Diagnostics;
use crate::shared::{self, Shared};
use crate::survey;
use isascope_library::catalog::Entry;
use isascope_library::demangle::demangle;
use isascope_library::error::Cause;
use isascope_library::filter::Pattern;
use isascope_library::workers::Workers;

/// How many kernels an error lists.
const MAX_LISTED: usize = 8;

/// What git passes for a file that was added or removed, on every system.
const GIT_NO_FILE: &str = "/dev/null";

#[derive(clap::Args)]
pub(super) struct Picks {
    /// Compare the one kernel of the old build whose name or id has this in it…
    #[arg(long, value_name = "PATTERN", requires = "new")]
    pub(super) old: Option<String>,
    /// …with this one of the new build
    #[arg(long, value_name = "PATTERN", requires = "old")]
    pub(super) new: Option<String>,
}

pub(super) struct Builds {
    pub(super) catalogs: [Arc<[Entry]>; 2],
    roots: [PathBuf; 2],
    pub(super) workers: Workers,
    /// The path in the repository, if git is the caller.
    pub(super) git_path: Option<String>,
}

impl Builds {
    /// `None` if there is nothing to compare, and the reason has been told.
    pub(super) fn open(
        shared: &Shared,
        paths: &[PathBuf],
        (picks, is_gate): (&Picks, bool),
        diagnostics: &mut Diagnostics,
    ) -> Result<Option<Self>> {
        let (roots, git_path) = match paths {
            [only] if picks.old.is_some() => ([only, only], None),
            [old, new] => ([old, new], None),
            // Each file comes with its hash and mode. A renamed one adds its new path and a message.
            [path, old, _, _, new, _, _] | [_, old, _, _, new, _, _, path, _] => {
                ([old, new], Some(path.display().to_string()))
            }
            _ => bail!("diff needs the old build and the new, or one build with --old and --new"),
        };
        let reader = survey::reader(shared, roots.into_iter().map(PathBuf::as_path));
        let mut is_other_file = false;
        let mut open = |side: usize| {
            let walks = [roots[side]].into_iter().filter(|it| *it != Path::new(GIT_NO_FILE));
            let walks = walks.map(|root| shared::walk(root));
            let errors = diagnostics.errors.len();
            let catalog = shared.catalog(side, (&reader, walks), |error| match error.cause() {
                // An error would end git's whole run.
                Cause::Container(ContainerCause::NoGpuCode(_)) if git_path.is_some() => {
                    is_other_file = true
                }
                Cause::Container(ContainerCause::Unrecognised | ContainerCause::Empty)
                    if git_path.is_some() && !is_gate =>
                {
                    is_other_file = true
                }
                _ => diagnostics.unreadable(&error),
            });
            // Everything in the other build would pass for added or removed.
            (diagnostics.errors.len() == errors || !catalog.is_empty()).then_some(catalog)
        };
        let old = open(0);
        let is_same = roots[0] == roots[1] && shared.opened(1).is_none();
        let new = if is_same { old.clone() } else { open(1) };
        let (Some(old), Some(new)) = (old, new) else { return Ok(None) };
        if is_other_file && old.is_empty() && new.is_empty() {
            diagnostics.note(&format!("{} has no GPU code", git_path.unwrap_or_default()));
            return Ok(None);
        }
        Ok(Some(Self {
            catalogs: [old, new],
            roots: roots.map(PathBuf::clone),
            workers: reader.workers,
            git_path,
        }))
    }

    /// The path of a kernel's file within its build.
    pub(super) fn file_of(&self, side: usize, entry: &Entry) -> String {
        let inner = entry.origin.file().strip_prefix(&self.roots[side]).unwrap_or(Path::new(""));
        let members = entry.origin.steps().iter().filter(|step| matches!(step, Step::Member(_)));
        let parts = inner
            .iter()
            .map(|part| part.to_string_lossy().into_owned())
            .chain(members.map(Step::to_string));
        Vec::from_iter(parts).join("/")
    }

    /// The one kernel of a side that a pattern names. A whole name or id outweighs a part of one.
    pub(super) fn pick(&self, side: usize, text: &str) -> Result<usize> {
        let (entries, pattern, flag) =
            (&self.catalogs[side], Pattern::new(text), ["--old", "--new"][side]);
        let matching = |is_match: &dyn Fn(&Entry) -> bool| {
            Vec::from_iter((0..entries.len()).filter(|&at| is_match(&entries[at])))
        };
        let mut found = matching(&|entry| entry.id == text);
        if found.is_empty() {
            found = matching(&|entry| entry.kernel.name == text);
        }
        if found.is_empty() {
            found = matching(&|it| {
                [&it.id, &it.kernel.name, &demangle(&it.kernel.name)]
                    .iter()
                    .any(|name| pattern.is_in(name))
            });
        }
        let ids = |all: &[usize]| {
            Vec::from_iter(all.iter().take(MAX_LISTED).map(|&at| entries[at].id.as_str()))
                .join(", ")
        };
        match found[..] {
            [only] => Ok(only),
            [] => bail!("{flag} {text} matches no kernel of {}", self.roots[side].display()),
            _ => bail!(
                "{flag} {text} matches {} kernels; narrow it with --arch, or give one of these ids: {}",
                found.len(),
                ids(&found)
            ),
        }
    }
}

//! Which kernels are measured, and what their instructions add to their headers.

use std::collections::HashSet;
use std::hash::Hash;
use std::sync::Arc;

use isascope_model::{DynamicShared, Step};

use isascope_library::Kind;
use isascope_library::catalog::{self, Entry};
use isascope_library::workers::Workers;

/// The kernels that limits apply to. PTX is left out only where it is the same build of the same
/// source: in one file with the machine code, or beside it under one name.
pub(super) fn for_limits(entries: &[Entry]) -> Vec<usize> {
    without_twins(entries, |entry| {
        let members = entry.origin.steps().iter().filter(|step| matches!(step, Step::Member(_)));
        let mut path = entry.origin.file().to_owned();
        path.extend(members.map(|member| member.to_string().trim_start_matches('/').to_owned()));
        let name = entry.origin.file_name();
        path.with_file_name(name.split('.').next().unwrap_or_default())
    })
}

/// The kernels that a baseline has. PTX has no measures to lose, so any namesake stands for it.
pub(super) fn for_baselines(entries: &[Entry]) -> Vec<usize> {
    without_twins(entries, |_| ())
}

/// Leaves out PTX and link-time code where their `place` has the machine code too.
fn without_twins<Place: Hash + Eq>(
    entries: &[Entry],
    place: impl Fn(&Entry) -> Place,
) -> Vec<usize> {
    let is_compiled = |entry: &Entry| {
        matches!(entry.kernel.kind, Kind::Cubin | Kind::Sass | Kind::Hsaco | Kind::Assembly)
    };
    if entries.iter().all(is_compiled) {
        return (0..entries.len()).collect();
    }
    let compiled = entries.iter().filter(|entry| is_compiled(entry));
    let names =
        HashSet::<_>::from_iter(compiled.clone().map(|it| (place(it), it.kernel.name.as_str())));
    let places = HashSet::<_>::from_iter(names.iter().map(|it| &it.0));
    let files =
        HashSet::<_>::from_iter(compiled.map(|it| (it.origin.file(), it.origin.file_name())));
    let is_twin = |entry: &Entry| match (entry.kernel.kind, entry.kernel.is_entry) {
        _ if is_compiled(entry) => false,
        (Kind::Ptx, Some(true)) => names.contains(&(place(entry), entry.kernel.name.as_str())),
        // A function of PTX is compiled into the kernels that call it.
        (Kind::Ptx, _) => places.contains(&place(entry)),
        _ => files.contains(&(entry.origin.file(), entry.origin.file_name())),
    };
    (0..entries.len()).filter(|&at| !is_twin(&entries[at])).collect()
}

/// The same kernels, of which each says whether it uses dynamic shared memory. One that cannot be
/// decoded is taken to.
pub(super) fn with_dynamic_shared(catalog: &Arc<[Entry]>, workers: &Workers) -> Arc<[Entry]> {
    let is_open = |it: &Entry| {
        it.kernel.gaps.dynamic_shared == DynamicShared::Open && it.kernel.launch.is_none()
    };
    if !catalog.iter().any(is_open) {
        return Arc::clone(catalog);
    }
    let tasks = catalog.iter().map(|it| (if is_open(it) { it.weight() } else { 0 }, it.clone()));
    let settle = move |mut entry: Entry| {
        if is_open(&entry) {
            let found = entry.module().and_then(|module| module.dynamic_shared(entry.index));
            entry.kernel.gaps.dynamic_shared = found.unwrap_or(DynamicShared::Likely);
        }
        entry
    };
    catalog::map(workers, tasks, settle).collect()
}

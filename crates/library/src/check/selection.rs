//! Which kernels are measured, and what their instructions add to their headers.

use std::collections::HashSet;
use std::hash::Hash;
use std::sync::Arc;

use isascope_model::{DynamicShared, Kind, Step};
use itertools::Itertools;

use crate::kernel::Kernel;
use crate::workers::Workers;

/// The kernels that limits apply to. PTX is left out only where it is the same build of the same
/// source: in one file with the machine code, or beside it under one name.
pub(super) fn for_limits(kernels: &[Kernel]) -> Vec<usize> {
    without_twins(kernels, |kernel| {
        let members = kernel.origin().steps().iter().filter(|step| matches!(step, Step::Member(_)));
        let mut path = kernel.origin().file().to_owned();
        path.extend(members.map(|member| member.to_string().trim_start_matches('/').to_owned()));
        let name = kernel.origin().file_name();
        path.with_file_name(name.split('.').next().unwrap_or_default())
    })
}

/// The kernels that a baseline has. PTX has no measures to lose, so any namesake stands for it.
pub(super) fn for_baselines(kernels: &[Kernel]) -> Vec<usize> {
    without_twins(kernels, |_| ())
}

/// Leaves out PTX and link-time code where their `place` has the machine code too.
fn without_twins<Place: Hash + Eq>(
    kernels: &[Kernel],
    place: impl Fn(&Kernel) -> Place,
) -> Vec<usize> {
    let is_compiled = |kernel: &Kernel| kernel.kind().is_machine_code();
    if kernels.iter().all(is_compiled) {
        return (0..kernels.len()).collect();
    }
    let compiled = kernels.iter().filter(|kernel| is_compiled(kernel));
    let names: HashSet<_> = compiled.clone().map(|it| (place(it), it.name())).collect();
    let places: HashSet<_> = names.iter().map(|it| &it.0).collect();
    let files: HashSet<_> =
        compiled.map(|it| (it.origin().file(), it.origin().file_name())).collect();
    let is_twin = |kernel: &Kernel| match (kernel.model.kind, kernel.model.is_entry) {
        _ if is_compiled(kernel) => false,
        (Kind::Ptx, Some(true)) => names.contains(&(place(kernel), kernel.name())),
        // A function of PTX is compiled into the kernels that call it.
        (Kind::Ptx, _) => places.contains(&place(kernel)),
        _ => files.contains(&(kernel.origin().file(), kernel.origin().file_name())),
    };
    kernels.iter().positions(|kernel| !is_twin(kernel)).collect()
}

/// The same kernels, of which each says whether it uses dynamic shared memory. One that cannot be
/// decoded is taken to.
pub(super) fn with_dynamic_shared(
    kernels: &Arc<Vec<Kernel>>,
    workers: &Workers,
) -> Arc<Vec<Kernel>> {
    let is_open = |it: &Kernel| {
        it.model.gaps.dynamic_shared == DynamicShared::Open
            && it.model.launch.is_none()
            && it.model.dynamic_shared_bytes().is_none()
    };
    if !kernels.iter().any(is_open) {
        return Arc::clone(kernels);
    }
    let tasks = kernels.iter().map(|it| (if is_open(it) { it.weight() } else { 0 }, it.clone()));
    let settle = move |mut kernel: Kernel| {
        if is_open(&kernel) {
            let found = kernel.module().and_then(|module| module.dynamic_shared(kernel.index));
            kernel.model.gaps.dynamic_shared = found.unwrap_or(DynamicShared::Likely);
        }
        kernel
    };
    Arc::new(workers.map_kernels(tasks, settle).collect())
}

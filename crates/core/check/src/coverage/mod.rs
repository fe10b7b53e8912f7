//! Which kernels a GPU can load and launch, decided as a loader does.

mod packages;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use isascope_analysis::occupancy::{CannotLaunch, GivenLaunch, refusal_on};
pub use isascope_model::target::{Support, driver_for_ptx, support};
use isascope_model::{Arch, Gfx, Kernel, Kind, Origin, Step, stable_name};

use self::packages::{File, Held};

/// What messages call this check.
pub const CHECK: &str = "runs-on";

/// A library has one for each architecture of each source file.
const MAX_OPAQUE: usize = 64;

/// Why a kernel does not run or may not, where that is more than a lack of code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Obstacle {
    /// The GPU loads it, but has too little of something.
    Limit,
    /// The loader takes an image of the fatbin that lacks it.
    OtherImage,
    /// Several images of the fatbin fit equally well, and one of them lacks it.
    Tie,
    /// Its code needs a mode of the GPU that was not given.
    Mode,
    /// Its code is yet to be linked.
    Unlinked,
    /// The vendor promises nothing for its machine code on this GPU.
    NoPromise,
    /// Its framework's record of its shared memory is missing.
    Launch,
    /// The input does not name its GPU.
    NoTarget,
}

/// A kernel's code in one form, and where that lies.
#[derive(Clone, Copy, Debug)]
pub struct Image<'build> {
    /// The kernel.
    pub kernel: &'build Kernel,
    /// Where it was found.
    pub origin: &'build Origin,
    /// Tells its fatbin or bundle from the others of its file. `None` for a code object on its own.
    pub fatbin: Option<u64>,
    /// The folder that was given as input, if it is in one.
    pub folder: Option<&'build Path>,
}

/// One kernel, with all the code that it has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Covered {
    /// The index of the code that would be used, or of any if none would.
    pub kernel: usize,
    /// Whether and how it runs.
    pub support: Support,
    /// What is in the way.
    pub obstacle: Option<Obstacle>,
    /// With [`Obstacle::Limit`], the numbers.
    pub refusal: Option<CannotLaunch>,
    /// The forms that it has.
    pub available: BTreeSet<(Kind, Option<Arch>)>,
}

/// What a build has for one GPU.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Coverage {
    /// The GPU.
    pub gpu: Arch,
    /// The worst first.
    pub kernels: Vec<Covered>,
    /// The kernels that are for the other vendor's GPUs alone, which are left out.
    pub foreign: usize,
    /// The kernels of files for other GPUs that lie beside one for this GPU, which are left out.
    pub for_other_gpus: usize,
    /// The pieces of link-time code that a program keeps as data, which no loader sees.
    pub link_inputs: usize,
    /// The newest version of the PTX that the driver would compile.
    pub ptx_version: Option<(u8, u8)>,
}

/// Why no GPU has this name, if none has.
pub fn refuse_gpu(arch: Arch) -> Option<&'static str> {
    match arch.gpu() {
        Some(gpu) => gpu.is_generic().then_some("names a family of targets, not a GPU"),
        None => Some("is not a GPU that this isascope knows"),
    }
}

/// What a loader chooses within.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Scope<'a> {
    Fatbin(&'a File, &'a [Step], u64),
    /// The code objects in files of their own, of one archive or folder.
    Package(&'a [String], Option<&'a Path>),
}

/// How a loader ranks code: the lower the better.
type Rank = (Support, Reverse<Option<u16>>);

fn rank(gpu: Arch, kernel: &Kernel) -> Rank {
    (support(gpu, kernel.kind, kernel.arch), Reverse(kernel.arch.and_then(Arch::sm_number)))
}

impl Coverage {
    /// That of some kernels. Device functions run wherever their callers do.
    pub fn new(gpu: Arch, images: &[Image<'_>], given: &GivenLaunch) -> Self {
        let files = Vec::from_iter(images.iter().map(|it| File::new(it.origin)));
        let names = Vec::from_iter(images.iter().map(|it| stable_name(&it.kernel.name)));
        let held = images.iter().zip(&files).zip(&names).map(|((image, file), name)| Held {
            file,
            name,
            may_run: rank(gpu, image.kernel).0 != Support::None,
        });
        let is_for_other = packages::for_other_gpus(gpu, &Vec::from_iter(held));
        let mut scopes = BTreeMap::<Scope<'_>, Vec<usize>>::new();
        for (index, (image, file)) in images.iter().zip(&files).enumerate() {
            let scope = match (image.fatbin, image.origin.steps().split_last()) {
                (Some(fatbin), Some((_, outer))) => Scope::Fatbin(file, outer, fatbin),
                _ => Scope::Package(&file.archives, image.folder),
            };
            scopes.entry(scope).or_default().push(index);
        }
        let is_own = |it: &Image<'_>| it.kernel.vendor() == gpu.vendor();
        let has_own = images.iter().any(is_own);
        let named = (0..images.len()).filter(|&at| !images[at].kernel.kind.is_opaque());
        let programs = BTreeSet::from_iter(named.map(|at| &files[at]));
        let is_link_input = |at: usize| {
            let Image { kernel, origin, .. } = images[at];
            kernel.kind.is_opaque()
                && origin.steps().iter().any(|step| matches!(step, Step::Embedded(_)))
                && programs.contains(&files[at])
                && rank(gpu, kernel).0 != Support::None
        };
        let mut coverage = Self {
            gpu,
            kernels: Vec::new(),
            foreign: 0,
            for_other_gpus: 0,
            link_inputs: 0,
            ptx_version: None,
        };
        for (scope, members) in scopes {
            let is_fatbin = matches!(scope, Scope::Fatbin(..));
            let loaded =
                members.iter().filter(|_| is_fatbin).map(|&at| rank(gpu, images[at].kernel)).min();
            let tied = |all: &[usize]| {
                let cubins =
                    all.iter().map(|&at| images[at]).filter(|it| it.kernel.kind == Kind::Cubin);
                let best = cubins.filter(|it| Some(rank(gpu, it.kernel)) == loaded);
                BTreeSet::from_iter(best.map(|it| (it.origin.steps().last(), it.kernel.arch))).len()
            };
            let choices = tied(&members);
            for group in by_kernel(images, &files, &names, &members, is_fatbin) {
                if has_own && !group.iter().any(|&at| is_own(&images[at])) {
                    coverage.foreign += 1;
                } else if group.iter().all(|&at| is_for_other[at]) {
                    coverage.for_other_gpus += 1;
                } else if group.iter().all(|&at| is_link_input(at)) {
                    coverage.link_inputs += 1;
                } else {
                    let is_in_each = tied(&group) == choices;
                    coverage.kernels.extend(cover(gpu, images, &group, loaded, is_in_each, given));
                }
            }
        }
        let compiled = coverage.kernels.iter().filter(|it| it.support == Support::Jit);
        coverage.ptx_version = compiled.filter_map(|it| images[it.kernel].kernel.ptx_version).max();
        coverage.kernels.sort_by_key(|it| (Reverse(it.support), it.kernel));
        coverage
    }
}

/// The forms of each kernel of a scope. Code whose kernels cannot be listed may hold any of them.
fn by_kernel(
    images: &[Image<'_>],
    files: &[File],
    names: &[impl Ord],
    members: &[usize],
    is_fatbin: bool,
) -> Vec<Vec<usize>> {
    let kernels = members.iter().copied().filter(|&at| images[at].kernel.is_entry != Some(false));
    let (opaque, named): (Vec<_>, Vec<_>) =
        kernels.partition(|&at| images[at].kernel.kind.is_opaque());
    let mut by_name = BTreeMap::<_, Vec<usize>>::new();
    for at in named {
        let variant = images[at].kernel.launch.as_ref().map(|launch| &launch.variant);
        by_name.entry((&names[at], variant)).or_default().push(at);
    }
    let mut groups = Vec::new();
    for namesakes in by_name.into_values() {
        // Between files, a name alone does not make two kernels one.
        let is_known =
            |has: &dyn Fn(usize) -> bool| !is_fatbin && namesakes.iter().all(|&at| has(at));
        let bytes = |at: usize| images[at].kernel.parameter_bytes;
        let (by_stem, by_bytes) =
            (is_known(&|at| files[at].stem().is_some()), is_known(&|at| bytes(at).is_some()));
        let mut apart = BTreeMap::<_, Vec<usize>>::new();
        for &at in &namesakes {
            let key = (by_stem.then(|| files[at].stem()), by_bytes.then(|| bytes(at)));
            apart.entry(key).or_default().push(at);
        }
        groups.extend(apart.into_values());
    }
    match is_fatbin && !groups.is_empty() {
        true => groups.iter_mut().for_each(|group| group.extend(opaque.iter().take(MAX_OPAQUE))),
        false => groups.extend((!opaque.is_empty()).then_some(opaque)),
    }
    groups
}

/// `loaded` is the rank of the image that is taken from the kernel's fatbin, if it is in one.
/// `is_in_each` says whether all the cubins of that rank have it.
fn cover(
    gpu: Arch,
    images: &[Image<'_>],
    group: &[usize],
    loaded: Option<Rank>,
    is_in_each: bool,
    given: &GivenLaunch,
) -> Option<Covered> {
    let available = BTreeSet::from_iter(
        group.iter().map(|&at| (images[at].kernel.kind, images[at].kernel.arch)),
    );
    let has_every_mode = gpu.gfx().is_some_and(|gfx| covers_every_mode(gfx, &available));
    let judge = |&at: &usize| {
        let kernel = images[at].kernel;
        let own @ (mut support, newness) = rank(gpu, kernel);
        if support == Support::Unsure && has_every_mode && !kernel.kind.is_opaque() {
            support = Support::Native;
        }
        let is_passed_over = loaded.is_some_and(|best| best < own && best.0 != Support::Unsure);
        let refusal = (support != Support::None && !is_passed_over)
            .then(|| refusal_on(gpu, kernel, given))
            .flatten();
        let lacks_launch = kernel.gaps.lacks_launch
            && given.dynamic_shared_bytes.is_none()
            && kernel.arch.map(Arch::base) != Some(gpu.base());
        let (support, obstacle) = match support {
            Support::None => (support, None),
            _ if is_passed_over => (Support::None, Some(Obstacle::OtherImage)),
            _ if refusal.is_some() => (Support::None, Some(Obstacle::Limit)),
            _ if kernel.gaps.is_unlinked || kernel.kind.is_opaque() => {
                (Support::Unsure, Some(Obstacle::Unlinked))
            }
            Support::Unsure if kernel.arch.is_none() => (support, Some(Obstacle::NoTarget)),
            Support::Unsure if gpu.gfx().is_some() => (support, Some(Obstacle::Mode)),
            Support::Unsure => (support, Some(Obstacle::NoPromise)),
            _ if lacks_launch => (Support::Unsure, Some(Obstacle::Launch)),
            Support::Native if !is_in_each => (Support::Unsure, Some(Obstacle::Tie)),
            _ => (support, None),
        };
        ((support, obstacle.is_none(), obstacle, newness, at), refusal)
    };
    let ((support, _, obstacle, _, at), refusal) = group.iter().map(judge).min_by_key(|it| it.0)?;
    let kernel = if images[at].kernel.kind.is_opaque() { group[0] } else { at };
    Some(Covered { kernel, support, obstacle, refusal, available })
}

/// Whether there is machine code for each setting of the features that `gpu` leaves open.
fn covers_every_mode(gpu: Gfx, available: &BTreeSet<(Kind, Option<Arch>)>) -> bool {
    let modes = [(false, false), (false, true), (true, false), (true, true)];
    modes.into_iter().all(|(xnack, sramecc)| {
        let mut set = gpu;
        (set.xnack, set.sramecc) = (gpu.xnack.or(Some(xnack)), gpu.sramecc.or(Some(sramecc)));
        available.iter().any(|&(kind, arch)| support(Arch::Gfx(set), kind, arch) == Support::Native)
    })
}

#[cfg(test)]
mod tests;

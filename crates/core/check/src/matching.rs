//! Which kernel of the new build each old kernel became.

use std::collections::{BTreeMap, BTreeSet};

use isascope_analysis::diff::Fingerprint;
use isascope_model::{Arch, Kernel, Launch, stable_name};

/// Two kernels of different names are paired only if they share this much of their instructions.
const MIN_LIKENESS: f64 = 0.75;

/// Each kernel is compared with so many on either side of it by length.
const MAX_NEIGHBOURS: usize = 24;

/// What the kernels of a pair have in common, from the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Basis {
    /// The user named both.
    Request,
    /// Name, architecture and variant.
    Name,
    /// Name and GPU, but not the variant, the form or the target's suffix.
    OtherVariant,
    /// The GPU, and most of their instructions.
    Likeness,
    /// The GPU, and that neither build has another kernel.
    OnlyKernel,
}

impl Basis {
    /// The name that output uses.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// A kernel of either build, or one of each, by index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Match {
    /// The old one and the new.
    pub kernels: [Option<usize>; 2],
    /// Why they are a pair, if they are.
    pub basis: Option<Basis>,
    /// Whether other kernels had the same names, and the most alike were taken.
    pub is_ambiguous: bool,
}

/// What a round of pairing asks for beside its basis.
#[derive(Clone, Copy)]
enum Also {
    File,
    Configuration,
    Nothing,
}

/// A kernel, and the path of its file within its build.
pub type Candidate<'a> = (&'a Kernel, String);

/// `fingerprints` is given the kernels of a side, and has one for each that it can read.
pub fn pair(
    builds: [&[Candidate<'_>]; 2],
    mut fingerprints: impl FnMut(usize, &[usize]) -> Vec<Option<Fingerprint>>,
) -> Vec<Match> {
    let names =
        builds.map(|all| Vec::from_iter(all.iter().map(|(kernel, _)| stable_name(&kernel.name))));
    let gpu = gpu_key(builds);
    let mut free = builds.map(|all| BTreeSet::from_iter(0..all.len()));
    let mut known = [BTreeMap::new(), BTreeMap::new()];
    let mut matches = Vec::new();
    for (basis, also) in [
        (Basis::Name, Also::File),
        (Basis::Name, Also::Nothing),
        (Basis::OtherVariant, Also::Configuration),
        (Basis::OtherVariant, Also::Nothing),
        (Basis::Likeness, Also::Nothing),
    ] {
        let mut groups = BTreeMap::<_, [Vec<usize>; 2]>::new();
        for side in 0..2 {
            for &index in &free[side] {
                let (kernel, file) = &builds[side][index];
                let variant = kernel.launch.as_ref().map(|launch| &launch.variant);
                let more = match (also, variant) {
                    (Also::File, _) => file,
                    (Also::Configuration, Some(variant)) => Launch::configuration(variant),
                    (Also::Configuration, None) => continue,
                    (Also::Nothing, _) => "",
                };
                let key = (
                    gpu(kernel),
                    (basis < Basis::Likeness).then_some(&names[side][index]),
                    (basis == Basis::Name).then_some((kernel.arch, kernel.kind, variant)),
                    more,
                );
                groups.entry(key).or_default()[side].push(index);
            }
        }
        groups.retain(|_, [old, new]| !old.is_empty() && !new.is_empty());
        let is_plain = |group: &[Vec<usize>; 2]| {
            basis < Basis::Likeness && group.iter().all(|it| it.len() == 1)
        };
        for side in 0..2 {
            let unclear =
                groups.values().filter(|group| !is_plain(group)).flat_map(|group| &group[side]);
            let mut wanted =
                Vec::from_iter(unclear.copied().filter(|it| !known[side].contains_key(it)));
            wanted.sort_unstable();
            let found = fingerprints(side, &wanted);
            known[side].extend(wanted.into_iter().zip(found));
        }
        for group in groups.into_values() {
            let pairs = match is_plain(&group) {
                true => vec![([group[0][0], group[1][0]], false)],
                false => most_alike(group, builds, &known, basis),
            };
            for ([old, new], is_guess) in pairs {
                free[0].remove(&old);
                free[1].remove(&new);
                let (kernels, is_ambiguous) =
                    ([Some(old), Some(new)], is_guess && basis < Basis::Likeness);
                matches.push(Match { kernels, basis: Some(basis), is_ambiguous });
            }
        }
    }
    let alone = |kernels| Match { kernels, basis: None, is_ambiguous: false };
    matches.extend(free[0].iter().map(|&old| alone([Some(old), None])));
    matches.extend(free[1].iter().map(|&new| alone([None, Some(new)])));
    matches.sort_by_key(|each| (each.kernels[1].is_none(), each.kernels[1], each.kernels[0]));
    matches
}

/// What two kernels must share to be paired. Where a build does not name its GPUs, any will do.
fn gpu_key(
    builds: [&[Candidate<'_>]; 2],
) -> impl Fn(&Kernel) -> (&'static str, Option<Arch>) + use<> {
    let has_archs = builds.iter().all(|all| all.iter().all(|(kernel, _)| kernel.arch.is_some()));
    move |kernel| (kernel.kind.instruction_set(), kernel.arch.map(Arch::base).filter(|_| has_archs))
}

/// If each build has one kernel, for however many GPUs, pairs what is left of those.
pub fn pair_only_kernels(builds: [&[Candidate<'_>]; 2], matches: &mut Vec<Match>) {
    let is_kernel = |it: &Kernel| it.is_entry != Some(false) && !it.kind.is_opaque();
    let has_one = |all: &[Candidate<'_>]| {
        let kernels = all.iter().map(|it| it.0).filter(|it| is_kernel(it));
        let names =
            kernels.map(|it| (stable_name(&it.name), it.launch.as_ref().map(|it| &it.variant)));
        BTreeSet::from_iter(names).len() == 1
    };
    if !builds.into_iter().all(has_one) {
        return;
    }
    let gpu = gpu_key(builds);
    // Code for the very same target comes first.
    for is_exact in [true, false] {
        let mut groups = BTreeMap::<_, [Vec<usize>; 2]>::new();
        for (at, alone) in matches.iter().enumerate().filter(|(_, it)| it.basis.is_none()) {
            let side = usize::from(alone.kernels[0].is_none());
            if let Some(kernel) =
                alone.kernels[side].map(|it| builds[side][it].0).filter(|it| is_kernel(it))
            {
                groups.entry((gpu(kernel), is_exact.then_some(kernel.arch))).or_default()[side]
                    .push(at);
            }
        }
        for [old, new] in groups.into_values() {
            if let (&[old], &[new]) = (&old[..], &new[..]) {
                let kernels = [matches[old].kernels[0].take(), matches[new].kernels[1]];
                matches[new] =
                    Match { kernels, basis: Some(Basis::OnlyKernel), is_ambiguous: false };
            }
        }
        matches.retain(|it| it.kernels != [None, None]);
    }
}

/// The pairs of a group, each with whether it is a guess. Equal code is none.
fn most_alike(
    mut group: [Vec<usize>; 2],
    builds: [&[Candidate<'_>]; 2],
    known: &[BTreeMap<usize, Option<Fingerprint>>; 2],
    basis: Basis,
) -> Vec<([usize; 2], bool)> {
    let print = |side: usize, index: usize| known[side].get(&index).and_then(Option::as_ref);
    let order = |side, index| print(side, index).map(|it| (it.instructions(), it.exact()));
    let kernel = |side: usize, index: usize| builds[side][index].0;
    let (mut pairs, mut is_taken) = (Vec::new(), [BTreeSet::new(), BTreeSet::new()]);
    loop {
        (0..2).for_each(|side| group[side].sort_by_key(|&index| order(side, index)));
        let mut scored = Vec::new();
        for (rank, &old) in group[0].iter().enumerate() {
            // Among equals, the first is nearest to the first.
            let first_equal = group[0].partition_point(|&it| order(0, it) < order(0, old));
            let middle =
                group[1].partition_point(|&it| order(1, it) < order(0, old)) + rank - first_equal;
            let middle = middle.min(group[1].len());
            for &new in
                group[1][middle.saturating_sub(MAX_NEIGHBOURS)..].iter().take(2 * MAX_NEIGHBOURS)
            {
                let is_equal = order(0, old).is_some() && order(0, old) == order(1, new);
                let likeness = match print(0, old).zip(print(1, new)) {
                    _ if is_equal => 2.0,
                    prints => prints.map_or(0.0, |(a, b)| a.likeness(b)),
                };
                let (before, after) = (kernel(0, old), kernel(1, new));
                let is_same_sort = before.is_entry.zip(after.is_entry).is_none_or(|(a, b)| a == b);
                if basis < Basis::Likeness || (likeness >= MIN_LIKENESS && is_same_sort) {
                    scored.push((likeness, shared_ends(&before.name, &after.name), [old, new]));
                }
            }
        }
        scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)).then(a.2.cmp(&b.2)));
        let before = pairs.len();
        for (likeness, _, [old, new]) in scored {
            if !is_taken[0].contains(&old) && !is_taken[1].contains(&new) {
                is_taken[0].insert(old);
                is_taken[1].insert(new);
                pairs.push(([old, new], likeness <= 1.0));
            }
        }
        (0..2).for_each(|side| group[side].retain(|index| !is_taken[side].contains(index)));
        // Kernels of one name are paired however little they share.
        if basis == Basis::Likeness || pairs.len() == before {
            return pairs;
        }
    }
}

/// How much two names share at their starts and at their ends.
fn shared_ends(a: &str, b: &str) -> usize {
    let start = a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
    start + a.bytes().rev().zip(b.bytes().rev()).take_while(|(a, b)| a == b).count()
}

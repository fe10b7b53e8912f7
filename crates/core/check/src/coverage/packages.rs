//! Where code lies: its package, and the files that a program chooses among by their GPU's name.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::LazyLock;

use isascope_model::{Arch, Origin, Step};
use regex::Regex;

static GPU_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i-u)(?:(?:sm|compute)[_-]?(\d{2,3})[af]?|(gfx[0-9a-f]{3,4}))(?:[-_:]?(?:xnack|sramecc)[+-]?)*";
    Regex::new(pattern).expect("the pattern is valid")
});

/// Files that hold other files, but are not what is installed on its own.
const WRAPPERS: [&str; 5] = ["gz", "xz", "zst", "bz2", "kpack"];

/// The innermost file of some code.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct File {
    /// The archives that it is in, outermost first.
    pub(super) archives: Vec<String>,
    /// Its path in the last of them, or else on disk. A wrapper counts as a folder.
    pub(super) path: String,
}

impl File {
    pub(super) fn new(origin: &Origin) -> Self {
        let mut file =
            Self { archives: Vec::new(), path: origin.file().to_string_lossy().into_owned() };
        for step in origin.steps() {
            let Step::Member(name) = step else { continue };
            let extension = Path::new(&file.path).extension().unwrap_or_default();
            match WRAPPERS.iter().any(|known| extension == *known) {
                true => file.path += &format!("/{name}"),
                false => file.archives.push(std::mem::replace(&mut file.path, name.clone())),
            }
        }
        file
    }

    /// What its name is besides a GPU's and an extension, if it has a GPU's.
    pub(super) fn stem(&self) -> Option<String> {
        let name = self.path.rsplit(['/', '\\']).next().filter(|name| GPU_NAME.is_match(name))?;
        Some(GPU_NAME.replace_all(name, "").split('.').next()?.replace(['_', '-'], ""))
    }

    /// Each file or folder on its path that is named for a GPU: the path to it with that name left
    /// out, which its siblings share, and the name.
    fn choices(&self) -> impl Iterator<Item = (String, &str)> {
        GPU_NAME.find_iter(&self.path).map(|name| {
            let rest = self.path[name.end()..].split(['/', '\\']).next().unwrap_or_default();
            let (before, after) = (&self.path[..name.start()], GPU_NAME.replace_all(rest, "*"));
            (format!("{before}*{after}"), name.as_str())
        })
    }
}

fn is_name_of(name: &str, gpu: Arch) -> bool {
    GPU_NAME.captures(name).is_some_and(|parts| match gpu.gfx() {
        Some(gfx) => {
            parts.get(2).is_some_and(|it| it.as_str().eq_ignore_ascii_case(gfx.processor()))
        }
        None => parts.get(1).and_then(|it| it.as_str().parse().ok()) == gpu.sm_number(),
    })
}

/// The higher, the likelier that a program takes the file with this name for `gpu`: the newest
/// that is not newer than it, or else the newest.
fn nearness(name: &str, gpu: Arch) -> (bool, Option<u32>) {
    // AMD's last two digits are hexadecimal. Reading all as such keeps either vendor's order.
    let number = |name: &str| {
        let parts = GPU_NAME.captures(name)?;
        let digits = parts.get(1).or(parts.get(2))?.as_str().to_ascii_lowercase();
        u32::from_str_radix(digits.trim_start_matches("gfx"), 16).ok()
    };
    (number(name) <= number(&gpu.to_string()), number(name))
}

/// One kernel in one file.
pub(super) struct Held<'a> {
    pub(super) file: &'a File,
    pub(super) name: &'a str,
    /// Whether this code of it may run on the GPU.
    pub(super) may_run: bool,
}

/// For each, whether it lies in a file or folder for another GPU, beside one that serves `gpu`.
///
/// Such siblings can have kernels of their own. But where the one that serves has nothing that the
/// other lacks, what it lacks itself is missing.
pub(super) fn for_other_gpus(gpu: Arch, kernels: &[Held<'_>]) -> Vec<bool> {
    let mut by_file = BTreeMap::<&File, Vec<usize>>::new();
    for (index, kernel) in kernels.iter().enumerate() {
        by_file.entry(kernel.file).or_default().push(index);
    }
    let mut families = BTreeMap::<_, BTreeMap<&str, Vec<usize>>>::new();
    for (file, held) in by_file {
        for (pattern, name) in file.choices() {
            let family = families.entry((&file.archives, pattern)).or_default();
            family.entry(name).or_default().extend(&held);
        }
    }
    let mut is_other = vec![false; kernels.len()];
    for ((_, pattern), members) in &families {
        let names = |held: &[usize], must_run: bool| {
            let held = held.iter().map(|&at| &kernels[at]);
            BTreeSet::from_iter(held.filter(|it| it.may_run || !must_run).map(|it| it.name))
        };
        let rank = |(name, held): (&&str, &Vec<usize>)| {
            let running = names(held, true).len();
            let missing = names(held, false).len() - running;
            (running > 0).then(|| (!is_name_of(name, gpu), missing, Reverse(nearness(name, gpu))))
        };
        let best =
            members.iter().rev().filter_map(|it| Some((rank(it)?, it))).min_by_key(|it| it.0);
        let Some((_, (chosen, serving))) = best else { continue };
        let (serving, is_file) =
            (names(serving, false), pattern.rsplit('*').next().is_some_and(|it| it.contains('.')));
        for (_, held) in members.iter().filter(|it| it.0 != chosen) {
            let own = names(held, false);
            // Folders that share nothing may be parts of one program.
            let is_alternative =
                (is_file || !own.is_disjoint(&serving)) && !own.is_superset(&serving);
            for &at in held {
                is_other[at] |= is_alternative || serving.contains(kernels[at].name);
            }
        }
    }
    is_other
}

//! What the page calls files. It is passed on, so it names a folder only to tell namesakes apart.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use isascope_library::input;
use isascope_model::{Origin, Step};
use isascope_render::page::Namesakes;
use itertools::Itertools;

/// A file on disk, and the members that lead to one inside it.
type Place = (PathBuf, Vec<Step>);

/// The names of the files that have a namesake.
#[derive(Default)]
pub struct FileNames(BTreeMap<Place, String>);

fn place(origin: &Origin) -> Place {
    let members = origin.steps().iter().filter(|step| matches!(step, Step::Member(_)));
    (origin.file().to_owned(), members.cloned().collect())
}

impl FileNames {
    pub fn new<'a>(origins: impl Iterator<Item = &'a Origin>) -> Self {
        let all = origins.dedup().map(|it| (it.file_name(), place(it))).into_group_map();
        let groups = all.into_values().map(|it| Vec::from_iter(it.into_iter().sorted().dedup()));
        let named = groups.filter(|it| it.len() > 1).flat_map(|places| {
            let names = tell_apart(&Vec::from_iter(places.iter().map(parts)));
            places.into_iter().zip(names)
        });
        Self(named.collect())
    }

    fn longer_name(&self, origin: &Origin) -> Option<String> {
        self.0.get(&place(origin)).cloned()
    }

    pub fn name(&self, origin: &Origin) -> String {
        self.longer_name(origin).unwrap_or_else(|| origin.file_name())
    }

    /// `origins` are those of the overview's rows.
    pub fn namesakes<'a>(&self, origins: impl Iterator<Item = &'a Origin>) -> Namesakes {
        Namesakes(
            origins.enumerate().filter_map(|(at, it)| Some((at, self.longer_name(it)?))).collect(),
        )
    }
}

/// The parts of a path, from its name outwards.
fn parts((file, members): &Place) -> Vec<String> {
    let inner = members
        .iter()
        .flat_map(|it| Vec::from_iter(it.to_string().split(['/', '\\']).map(str::to_owned)));
    let outer = file.iter().map(|it| it.to_string_lossy().into_owned());
    Vec::from_iter(outer.chain(inner).rev())
}

/// Each name, after the nearest folders in which the paths differ. Those that all share become `…`.
fn tell_apart(paths: &[Vec<String>]) -> Vec<String> {
    let longest = paths.iter().map(Vec::len).max().unwrap_or(0);
    let is_enough = |&count: &usize| paths.iter().map(|it| &it[..count.min(it.len())]).all_unique();
    let shown = (1..longest).find(is_enough).unwrap_or(longest);
    let is_shared = Vec::from_iter(
        (0..shown).map(|at| at > 0 && paths.iter().map(|it| it.get(at)).all_equal()),
    );
    Vec::from_iter(paths.iter().map(|path| {
        let parts = path
            .iter()
            .zip(&is_shared)
            .map(|(part, &is_shared)| if is_shared { "…" } else { part });
        parts.rev().dedup_by(|a, b| [*a, *b] == ["…"; 2]).join("/")
    }))
}

/// The name of an input, which can be a folder such as `.`.
fn input_name(path: &Path) -> String {
    input::file_name(path.canonicalize().ok().filter(|it| it.is_dir()).as_deref().unwrap_or(path))
}

/// What a command calls some inputs.
pub fn input_names(paths: &[PathBuf]) -> Vec<String> {
    let origins = Vec::from_iter(paths.iter().map(Origin::new));
    let names = FileNames::new(origins.iter());
    origins
        .iter()
        .map(|it| names.longer_name(it).unwrap_or_else(|| input_name(it.file())))
        .collect()
}

/// What a page is called: its inputs, without their folders.
pub fn title(paths: &[PathBuf], separator: &str) -> String {
    paths.iter().map(|it| input_name(it)).join(separator)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(paths: &[&str]) -> Vec<String> {
        let origin = |path: &&str| match path.split_once('>') {
            Some((file, member)) => Origin::new(file).join(Step::Member(member.to_owned())),
            None => Origin::new(path),
        };
        let origins = Vec::from_iter(paths.iter().map(origin));
        let names = FileNames::new(origins.iter());
        origins.iter().map(|it| names.name(it)).collect()
    }

    #[test]
    fn only_namesakes_get_folders_and_no_more_than_tell_them_apart() {
        let all =
            names(&["/home/a/old/k.o", "/home/a/new/k.o", "/home/a/new/j.o", "/home/a/new/j.o"]);
        assert_eq!(all, ["old/k.o", "new/k.o", "j.o", "j.o"]);
        assert_eq!(names(&["x/a/out/gpu/k.o", "x/b/out/gpu/k.o"]), ["a/…/k.o", "b/…/k.o"]);
        assert_eq!(
            names(&["x/1.whl>lib/k.so", "x/2.whl>lib/k.so"]),
            ["1.whl/…/k.so", "2.whl/…/k.so"]
        );
        assert_eq!(names(&["k.o", "new/k.o"]), ["k.o", "new/k.o"]);
    }
}

//! The change in size between two builds.

use std::path::Path;

use isascope_library::Reader;
use isascope_library::size::SizeOptions;
use isascope_results::types::{GrowthNode, Size};
use isascope_size::Dimension::{self, Family, File, Kernel};

use super::{by, measured, ptx, stored};
use crate::files::{Scratch, bytes};
use crate::support::fields;

fn compared(levels: &[Dimension], old: &Path, new: &Path) -> Size {
    measured(&Reader::new(), &SizeOptions { against: Some(old.into()), ..by(levels) }, new)
}

#[track_caller]
fn node<'a>(nodes: &'a [GrowthNode], name: &str) -> &'a GrowthNode {
    nodes.iter().find(|node| node.name == name).unwrap_or_else(|| panic!("no {name} in {nodes:?}"))
}

#[test]
fn a_change_pairs_kernels_whatever_the_hash_of_their_build() {
    let anonymous = |hash: &str| format!("_ZN36_GLOBAL__N__{hash}_4_k_cu_{hash}6steadyEv");
    let internal = |hash: &str| format!("_ZN34_INTERNAL_{hash}_4_k_cu_{hash}5stillEv");
    let build = |hash: &str, others: &[(&str, &str)]| {
        ptx(&[&[(&*anonymous(hash), ""), (&*internal(hash), "")], others].concat())
    };
    let (old, before) = build("0123abcd", &[("_Z4growILi1EEvv", ""), ("gone", "exit;")]);
    let (new, after) = build("9876fedc", &[("_Z4growILi1EEvv", "exit;"), ("_Z4growILi2EEvv", "")]);
    let growth = new.len() as i64 - old.len() as i64;
    let scratch = Scratch::new();
    let (old, new) = (scratch.write("old.ptx", old), scratch.write("new.ptx", new));

    let change = compared(&[File, Family, Kernel], &old, &new).change.unwrap();
    assert_eq!(change.growth.stored_change, growth);
    let families = &node(&change.tree, "new.ptx").children;
    assert_eq!(fields(families, "name"), ["grow<…>", "gone", "(3 unchanged)"]);
    assert_eq!(families[0].growth.stored_change as usize, after[2] + after[3] - before[2]);
    assert_eq!(node(&families[0].children, "void grow<2>()").growth.old, None);
    let gone = &families[1].growth;
    assert_eq!((gone.old.map(stored), gone.new), (Some(before[3]), None));
}

#[test]
fn the_suffix_that_clang_gives_an_internal_kernel_is_no_change() {
    let scratch = Scratch::new();
    let [old, new] = ["79a72b8552c7776f", "a08a0671d54e73fe"].map(|hash| {
        let name = format!("_ZL4statPi.intern.{hash}");
        let target = r#".amdgcn_target "amdgcn-amd-amdhsa--gfx942""#;
        scratch.write(hash, format!("{target}\n.type {name},@function\n{name}:\ns_endpgm\n"))
    });
    let found = compared(&[Kernel], &old, &new);
    assert_eq!(found.tree[0].name, "stat(int*)");
    assert_eq!(found.change.unwrap().tree, []);
}

#[test]
fn two_folders_are_paired_by_the_paths_within_them() {
    let scratch = Scratch::new();
    for (folder, name) in [("old", "size.fatbin"), ("new", "plain.fatbin")] {
        scratch.write(&format!("{folder}/lib/a"), bytes(name));
        scratch.write(&format!("{folder}/lib/b"), bytes("calls.cubin"));
    }
    let tree = &compared(&[File], &scratch.path("old"), &scratch.path("new")).change.unwrap().tree;
    let growth = bytes("plain.fatbin").len() - bytes("size.fatbin").len();
    assert_eq!(node(tree, "lib/a").growth.stored_change as usize, growth);
    assert_eq!((tree.len(), node(tree, "(1 unchanged)").growth.stored_change), (2, 0));
}

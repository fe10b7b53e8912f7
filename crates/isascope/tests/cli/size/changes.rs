//! `size` of two builds.

use serde_json::Value;

use super::{document, list, node, ptx, stored};
use crate::support::{Scratch, assert_contains, bytes, isascope};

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
    let run = |flags: &str| isascope(&format!("size {flags} --against")).arg(&old).arg(&new);

    let change = &document(run("--by file,family,kernel"))["change"];
    assert_eq!(change["stored_change"], growth);
    let families = &node(&change["tree"], "new.ptx")["children"];
    let names = Vec::from_iter(list(families).iter().map(|it| it["name"].as_str().unwrap()));
    assert_eq!(names, ["grow<…>", "gone", "(3 unchanged)"]);
    assert_eq!(families[0]["stored_change"], after[2] + after[3] - before[2]);
    assert_eq!(node(&families[0]["children"], "void grow<2>()")["old"], Value::Null);
    assert_eq!((stored(&families[1]["old"]), &families[1]["new"]), (before[3], &Value::Null));

    let removed = format!("| `gone` | -{0} B | removed | -{0} B | {0} B | - |", before[3]);
    assert_contains(&run("--format markdown").stdout(), &[&removed, "| `grow<…>` | +"]);
    let row = format!("\ngone,,,,{0},{0},false\n", before[3]);
    assert_contains(&run("--by family --format csv").stdout(), &[&row]);
    assert_contains(&isascope("size --against").arg(&old).arg(&old).stdout(), &["No size changed"]);
}

#[test]
fn the_suffix_that_clang_gives_an_internal_kernel_is_no_change() {
    let scratch = Scratch::new();
    let [old, new] = ["79a72b8552c7776f", "a08a0671d54e73fe"].map(|hash| {
        let name = format!("_ZL4statPi.intern.{hash}");
        let target = r#".amdgcn_target "amdgcn-amd-amdhsa--gfx942""#;
        scratch.write(hash, format!("{target}\n.type {name},@function\n{name}:\ns_endpgm\n"))
    });
    let found = document(isascope("size --by kernel --against").arg(old).arg(new));
    assert_eq!(found["tree"][0]["name"], "stat(int*)");
    assert!(list(&found["change"]["tree"]).is_empty());
}

#[test]
fn two_folders_are_paired_by_the_paths_within_them() {
    let scratch = Scratch::new();
    for (folder, name) in [("old", "size.fatbin"), ("new", "plain.fatbin")] {
        scratch.write(&format!("{folder}/lib/a"), bytes(name));
        scratch.write(&format!("{folder}/lib/b"), bytes("calls.cubin"));
    }
    let run = isascope("size --by file --against").arg(scratch.path("old"));
    let tree = &document(run.arg(scratch.path("new")))["change"]["tree"];
    let growth = bytes("plain.fatbin").len() - bytes("size.fatbin").len();
    assert_eq!(node(tree, "lib/a")["stored_change"], growth);
    assert_eq!((list(tree).len(), &node(tree, "(1 unchanged)")["stored_change"]), (2, &0.into()));
}

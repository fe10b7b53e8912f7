//! `extract`: what is written, and where.

use std::fs;

use crate::build::wheel;
use crate::support::{Scratch, assert_contains, built, bytes, isascope};

#[test]
fn the_images_are_the_same_whatever_the_compression() {
    let images = ["plain", "mixed", "speed", "size"].map(|stem| {
        let scratch = Scratch::new();
        isascope("extract -o").arg(scratch.root()).arg(built(&format!("{stem}.fatbin"))).stdout();
        let names =
            ["1.sm_80.cubin", "1.sm_90.ptx", "2.sm_90.cubin"].map(|end| format!("{stem}.{end}"));
        assert_eq!(scratch.list(""), names);
        names.map(|name| fs::read(scratch.path(&name)).unwrap())
    });
    assert!(images.iter().all(|other| *other == images[0]));
    // The sizes of the files from `cuobjdump -xelf all -xptx all`. Stored, the last takes 3448.
    assert_eq!(images[0].each_ref().map(Vec::len), [3112, 405, 3444]);
}

#[test]
fn a_group_gives_back_the_cubins_that_went_in() {
    let scratch = Scratch::new();
    isascope("extract --arch sm_90a -o")
        .arg(scratch.path("new/folder"))
        .arg(built("group.fatbin"))
        .stdout();
    assert_eq!(scratch.list("new/folder"), ["group.1.sm_90a.cubin"]);
    assert!(
        fs::read(scratch.path("new/folder/group.1.sm_90a.cubin")).unwrap()
            == bytes("mark-13.5-sm_90a.cubin")
    );
}

#[test]
fn member_names_stay_inside_the_folder_and_never_collide() {
    let cubin = bytes("mark-13.5-sm_80.cubin");
    let names = ["../../k.cubin", "/abs/K.cubin", "..\\..\\k.cubin", "..", "-rf \x1b.x"];
    let scratch = Scratch::new();
    isascope("extract -o")
        .arg(scratch.path("a/b"))
        .stdin(wheel(&names.map(|name| (name, &cubin[..]))))
        .stdout();
    assert_eq!((scratch.list(""), scratch.list("a")), (vec!["a".to_owned()], vec!["b".to_owned()]));
    assert_eq!(
        scratch.list("a/b"),
        ["K.2", "code.1", "k.1", "k.3", "rf.1"].map(|stem| format!("{stem}.sm_80.cubin"))
    );
}

#[test]
fn other_content_is_replaced_only_on_request() {
    let scratch = Scratch::new();
    let run = |flags| isascope(flags).arg(scratch.root()).arg(built("mark-13.5-sm_80.cubin"));
    let path = scratch.write("mark-13.5-sm_80.1.sm_80.cubin", "precious");
    assert_contains(&run("extract -o").error(), &["exists and has other content", "--force"]);
    assert_eq!(fs::read_to_string(&path).unwrap(), "precious");
    run("extract --force -o").stdout();
    run("extract -o").stdout();
    assert!(fs::read(&path).unwrap() == bytes("mark-13.5-sm_80.cubin"));
}

#[test]
fn the_output_folder_is_not_read_back() {
    let scratch = Scratch::new();
    scratch.write("a.cubin", bytes("mark-13.5-sm_80.cubin"));
    for _ in 0..2 {
        isascope("extract -o").arg(scratch.path("out")).arg(scratch.root()).stdout();
        assert_eq!(scratch.list("out"), ["a.1.sm_80.cubin"]);
    }
}

#[test]
fn the_files_are_reported_for_scripts() {
    let scratch = Scratch::new();
    let run = |format| {
        let mut run = isascope("extract -o out --arch sm_80 --format").arg(format);
        run.command.current_dir(scratch.root());
        run.stdin(bytes("size.fatbin")).stdout()
    };
    let path = std::path::Path::new("out").join("stdin.1.sm_80.cubin").display().to_string();
    assert_eq!(
        run("csv"),
        format!(
            "path,kind,arch,bytes,origin,xnack,sramecc\n{path},cubin,sm_80,3112,<stdin> > entry 1,,\n"
        )
    );
    let document: serde_json::Value = serde_json::from_str(&run("json")).unwrap();
    assert_eq!(
        (&document["files"][0]["path"], &document["files"][0]["bytes"]),
        (&path.into(), &3112.into())
    );
}

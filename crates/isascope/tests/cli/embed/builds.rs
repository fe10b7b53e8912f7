//! Make, Ninja and CMake rebuild exactly when they should.
#![cfg(unix)]

use std::fs;
use std::path::Path;
use std::process::Command;

use super::folder::{Folder, files_in};
use crate::support::{PROGRAM, assert_contains};

const AWKWARD: &str = "a b#c$d:e.h";

#[test]
#[ignore = "needs make and ninja"]
fn the_depfile_is_followed_with_cmake_build_tools() {
    let command = format!("'{PROGRAM}' embed a.cl --inline-includes -o k.h --depfile k.d");
    let makefile = format!("k.h: a.cl\n\t{command}\n-include k.d\n");
    let ninja = format!("rule e\n command = {command}\n depfile = k.d\nbuild k.h: e a.cl\n");
    for (tool, idle) in [("make", "up to date"), ("ninja", "no work to do")] {
        let source = format!("#include \"{AWKWARD}\"\n");
        let folder = Folder::with(&[
            ("Makefile", &makefile),
            ("build.ninja", &ninja),
            ("a.cl", &source),
            (AWKWARD, "first"),
        ]);
        let build = || String::from_utf8(folder.tool(&format!("env LC_ALL=C {tool}"))).unwrap();
        build();
        assert_contains(&build(), &[idle]);

        folder.edit(AWKWARD, "second");
        build();
        assert_contains(&folder.text("k.h"), &["second"]);

        fs::remove_file(folder.path(AWKWARD)).unwrap();
        folder.edit("a.cl", "third");
        build();
        assert_contains(&folder.text("k.h"), &["third"]);
    }
}

fn check_example(generator: &str, flags: &[&str]) {
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/cmake");
    let folder = Folder::with(&[]);
    for (name, content) in files_in(&example) {
        folder.write(&format!("my project/{name}"), content);
    }
    let mut configure = Command::new("cmake");
    configure.args(["-G", generator, "-S", "my project", "-B", "build"]).args(flags);
    folder.run(configure.arg(format!("-DISASCOPE={PROGRAM}")));
    let build = || String::from_utf8(folder.tool("cmake --build build")).unwrap();
    let scale = || String::from_utf8(folder.tool("./build/show scale.cl")).unwrap();

    build();
    assert_eq!(folder.tool("./build/show idle.ptx"), folder.read("my project/kernels/idle.ptx"));
    assert_contains(&scale(), &["#define FACTOR 2.0f\n\n__kernel"]);
    let second = build();
    assert!(!second.contains("Embedding") && !second.contains("Linking"), "{second}");

    let included = "my project/kernels/include/factor.h";
    folder.edit(included, "#define FACTOR 3.0f\n");
    let third = build();
    assert_contains(&scale(), &["#define FACTOR 3.0f\n"]);
    assert!(!third.contains("show.c"), "{third}");

    folder.edit(included, "#define FACTOR 3.0f\n");
    let fourth = build();
    assert!(fourth.contains("Embedding") && !fourth.contains("Linking"), "{fourth}");
}

#[test]
#[ignore = "needs cmake and ninja"]
fn the_example_builds_with_cmake_and_ninja() {
    check_example("Ninja", &[]);
    // For a processor that has no objects, it compiles a source file.
    check_example("Ninja", &["-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_SYSTEM_PROCESSOR=other"]);
}

#[test]
#[ignore = "needs cmake and make"]
fn the_example_builds_with_cmake_and_make() {
    check_example("Unix Makefiles", &[]);
}

//! Inputs that are large enough to be unpacked ahead, or to be let go of and read again.

use std::fs;

use crate::build::{elf, wheel};
use crate::support::{Scratch, assert_contains, bytes, isascope, sample};

/// A cubin ignores what follows its last section.
fn padded(name: &str, len: usize) -> Vec<u8> {
    let mut cubin = fs::read(sample(name)).unwrap();
    cubin.resize(len, 0);
    cubin
}

#[test]
fn a_wheel_of_large_members_gives_the_same_on_any_number_of_threads() {
    let files = ["plain.fatbin", "long.fatbin"].map(bytes);
    // It is the packed size that counts, so the filling must not compress.
    let mut noise = vec![0; 5 << 18];
    fastrand::Rng::with_seed(1).fill(&mut noise);
    let large = files.each_ref().map(|it| elf(&[(".nv_fatbin", it), (".data", &noise)]));
    let small = elf(&[(".nv_fatbin", &files[0])]);
    let names = Vec::from_iter((0..12).map(|number| format!("pkg/lib{number}.so")));
    let contents = [&large[0][..], &small, &large[1]].into_iter().cycle();
    let members = Vec::from_iter(names.iter().map(String::as_str).zip(contents));
    let scratch = Scratch::new();
    let path = scratch.write("pkg.whl", wheel(&members));
    for command in ["ls --format json", "size --format json"] {
        let on = |threads: u8| isascope(&format!("{command} -j{threads}")).arg(&path).stdout();
        let alone = on(1);
        assert_contains(&alone, &["pkg/lib0.so", "pkg/lib11.so"]);
        assert_eq!([on(2), on(5)], [alone.clone(), alone], "{command}");
    }
}

#[test]
fn check_and_diff_give_the_same_for_code_that_they_read_again() {
    let answers = [128 << 10, 3 << 20].map(|len| {
        let scratch = Scratch::new();
        for number in 0..6 {
            scratch.write(&format!("old/{number}.cubin"), padded("steps.cubin", len));
            let changed = if number == 5 { "filters.cubin" } else { "steps.cubin" };
            scratch.write(&format!("new/{number}.cubin"), padded(changed, len));
        }
        ["check new --no-spills --format json", "diff old new --format unified"].map(|command| {
            let outcome = isascope(command).within(scratch.root()).finish();
            assert_contains(&outcome.stdout, &["filters"]);
            (outcome.status, outcome.stdout, outcome.stderr)
        })
    });
    assert_eq!(answers[0], answers[1]);
}

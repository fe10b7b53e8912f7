//! In a folder where one binary fails a gate, nothing that happens to that binary makes the gate pass.

use std::fs;
use std::os::unix::fs::symlink;

use fastrand::Rng;

use crate::build::{WRAPPERS, elf, wrapped};
use crate::support::{Scratch, bytes, isascope};

const ROUNDS: u64 = 600;

#[test]
fn wrapping_linking_cutting_or_emptying_the_binary_that_fails_never_passes() {
    let cases = [
        ("--no-spills", "k.cubin", bytes("frames.cubin")),
        ("--forbid STL", "k.cubin", bytes("frames.cubin")),
        ("--max-registers 64", "k.hsaco", bytes("amd/acc.gfx942.hsaco")),
        ("--runs-on sm_90", "k.cubin", bytes("mark-13.5-sm_80.cubin")),
        ("--forbid S2R", "k.fatbin", bytes("size.fatbin")),
        ("--forbid S2R", "libk.so", elf(&[(".nv_fatbin", &bytes("mixed.fatbin"))])),
        ("--forbid global_store", "libk.so.1", bytes("amd/libtwo.so")),
        ("--forbid global_store", "k.hipfb", bytes("amd/plain.hipfb")),
    ];
    let healthy = crate::support::replaced(&bytes("mark-13.5-sm_90.cubin"), b"mark", b"good");
    let mut statuses = [0; 3];
    for seed in 0..ROUNDS {
        let (mut rng, scratch) = (Rng::with_seed(seed), Scratch::new());
        let (gate, name, content) = &cases[seed as usize % cases.len()];
        let (mut name, mut content, mut steps, mut is_whole) =
            (name.to_string(), content.clone(), Vec::new(), true);
        let check = || isascope(&format!("check {gate}")).arg(scratch.path("build")).finish();
        scratch.write("build/good.cubin", &healthy);
        if seed < cases.len() as u64 {
            assert_eq!(check().status, 0, "{gate} passes without it");
        }
        for _ in 0..rng.usize(..4) {
            let step = match rng.u8(..8) {
                0 => Err(0),
                1 => Err(rng.usize(..=content.len().min(80))),
                2 | 3 => Err(rng.usize(..=content.len())),
                _ => Ok(rng.choice(WRAPPERS).unwrap()),
            };
            match step {
                Ok(wrapper) => (name, content) = wrapped(wrapper, &name, &content),
                Err(len) => content.truncate(len),
            }
            is_whole &= step.is_ok();
            steps.push(step);
        }
        let (stored, place) = (
            scratch.write(&format!("store/{name}"), content),
            scratch.path(&format!("build/{name}")),
        );
        let link = rng.u8(..6);
        match link {
            0 => symlink(&stored, place),
            1 => symlink("../store", scratch.path("build/linked")),
            2 => symlink("nowhere", place),
            3 => fs::rename(&stored, scratch.path("store/5d1e"))
                .and_then(|()| symlink("../store/5d1e", place)),
            _ => fs::rename(stored, place),
        }
        .unwrap();
        let outcome = check();
        let expected = if is_whole && link != 2 { 1..=1 } else { 1..=2 };
        assert!(
            expected.contains(&outcome.status),
            "seed {seed}: {gate}, {name}, {steps:?}, link {link}: {}{}",
            outcome.stdout,
            outcome.stderr
        );
        statuses[outcome.status as usize] += 1;
    }
    assert!(statuses[1] > ROUNDS / 5 && statuses[2] > ROUNDS / 5, "{statuses:?}");
}

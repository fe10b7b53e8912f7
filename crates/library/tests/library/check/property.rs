//! In a folder where one binary fails a gate, nothing that happens to that binary makes the gate pass.

use std::fs;
use std::os::unix::fs::symlink;

use fastrand::Rng;
use isascope_check::Metric;

use crate::build::elf;
use crate::files::{Scratch, bytes, replaced};
use crate::gates::{bound, checked, forbid, messages, runs_on};
use crate::wrappers::{WRAPPERS, wrapped};

const ROUNDS: u64 = 600;

#[test]
fn wrapping_linking_cutting_or_emptying_the_binary_that_fails_never_passes() {
    let cases = [
        (bound(Metric::Spills, 0), "k.cubin", bytes("frames.cubin")),
        (forbid("STL"), "k.cubin", bytes("frames.cubin")),
        (bound(Metric::Registers, 64), "k.hsaco", bytes("amd/acc.gfx942.hsaco")),
        (runs_on("sm_90"), "k.cubin", bytes("mark-13.5-sm_80.cubin")),
        (forbid("S2R"), "k.fatbin", bytes("size.fatbin")),
        (forbid("S2R"), "libk.so", elf(&[(".nv_fatbin", &bytes("mixed.fatbin"))])),
        (forbid("global_store"), "libk.so.1", bytes("amd/libtwo.so")),
        (forbid("global_store"), "k.hipfb", bytes("amd/plain.hipfb")),
    ];
    let healthy = replaced(&bytes("mark-13.5-sm_90.cubin"), b"mark", b"good");
    let mut failed = 0;
    for seed in 0..ROUNDS {
        let (mut rng, scratch) = (Rng::with_seed(seed), Scratch::new());
        let (gate, name, content) = &cases[seed as usize % cases.len()];
        let (mut name, mut content, mut steps, mut is_whole) =
            (name.to_string(), content.clone(), Vec::new(), true);
        let check = || checked(gate, scratch.path("build"));
        scratch.write("build/good.cubin", &healthy);
        if seed < cases.len() as u64 {
            assert!(check().passed(), "{gate:?} passes without it");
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
        let found = check();
        let has_failed = found.verdict == "failed" && found.errors.is_empty();
        assert!(
            if is_whole && link != 2 { has_failed } else { !found.passed() },
            "seed {seed}: {gate:?}, {name}, {steps:?}, link {link}: {}",
            messages(&found)
        );
        failed += u64::from(has_failed);
    }
    assert!(failed > ROUNDS / 5 && ROUNDS - failed > ROUNDS / 5, "{failed}");
}

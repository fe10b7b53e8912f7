//! Occupancy and spill bytes in `ls`.
//!
//! NVIDIA's figures are those of `ptxas -v` and `cuda_occupancy.h`, and AMD's are clang's.

use serde_json::{Value, json};

use crate::support::{Run, assert_contains, built, fields_of, isascope};

fn occupancy(run: Run, fields: &str) -> Vec<String> {
    let objects = run.kernels().into_iter().map(|mut kernel| kernel["occupancy"].take());
    fields_of(&Vec::from_iter(objects), fields)
}

fn only_occupancy(run: Run) -> Value {
    run.kernels().remove(0)["occupancy"].take()
}

#[test]
fn each_format_has_the_occupancy() {
    let run = |arguments| isascope(arguments).arg(built("bounds.cubin"));

    // 228 KiB hold eleven blocks of 21,120 bytes, and twelve of 18,432 + 1,024.
    let expected = json!({
        "waves": 44, "max_waves": 64, "blocks": 11, "limiters": ["shared_memory"],
        "next_step": {"waves": 48, "reductions": [
            {"limiter": "shared_memory", "from": 20000, "to": 18432, "fewer": 1568}
        ]},
        "threads": 128, "threads_from": "upper_bound",
        "dynamic_shared_bytes": 0, "dynamic_shared_from": "assumed",
        "cannot_launch": null, "needs_opt_in": false, "padded": false,
    });
    assert_eq!(only_occupancy(run("ls")), expected);
    assert_contains(&run("ls").stdout(), &["44/64*  shared", "* Assumes 128 threads per block."]);
    assert_contains(&run("ls --fold").stdout(), &[" 68%*  bounded"]);
    assert_contains(&isascope("ls").arg(built("frames.cubin")).stdout(), &[" 84+84 B "]);
    let csv = run("ls --format csv").stdout();
    assert_contains(
        &csv,
        &[
            ",spill_load_bytes,waves,max_waves,blocks,limiters,next_waves,threads,threads_from,",
            ",0,44,64,11,shared_memory,48,128,upper_bound,",
        ],
    );
}

#[test]
fn flags_set_the_launch() {
    let run = |arguments| isascope(arguments).arg(built("bounds.cubin"));
    let fields = "waves blocks threads_from dynamic_shared_from needs_opt_in";
    assert_eq!(
        occupancy(run("ls --block-size 64 --dynamic-shared 50000"), fields),
        ["6 3 flag flag true"]
    );
    assert!(!run("ls --threads 64").stdout().contains('*'));
    assert_contains(
        &run("ls --threads 256").stdout(),
        &[
            "0/64  no launch",
            "bounded for sm_90 cannot launch: a block of 256 threads is above the kernel's bound of 128",
        ],
    );
    let absurd = run("ls --threads 4294967295 --dynamic-shared 18446744073709551615");
    assert_eq!(occupancy(absurd, "waves"), ["0"]);
    assert_contains(&run("ls --threads 0").error(), &["--threads"]);
}

#[test]
fn sorting_puts_the_worst_first_and_the_unknown_last() {
    let files = ["mixed.fatbin", "frames.cubin", "bounds.cubin", "amd/acc.gfx942.hsaco"];
    let run =
        |key| files.iter().fold(isascope("ls --sort").arg(key), |run, file| run.arg(built(file)));
    assert_eq!(occupancy(run("occupancy"), "waves"), ["4", "44", "64", "64", "64", "64", "null"]);
    let by_spills = run("spills").fields("name spills");
    assert_eq!([&by_spills[0], &by_spills[6]], ["crowded true", "ramp null"]);
}

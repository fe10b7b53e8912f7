//! Occupancy and spill bytes in `ls`.
//!
//! NVIDIA's figures are those of `ptxas -v` and `cuda_occupancy.h`, and AMD's are clang's.

use serde_json::{Value, json};

use crate::support::{Run, Scratch, assert_contains, built, bytes, fields_of, isascope, text};

fn occupancy(run: Run, fields: &str) -> Vec<String> {
    let objects = run.kernels().into_iter().map(|mut kernel| kernel["occupancy"].take());
    fields_of(&Vec::from_iter(objects), fields)
}

fn only_occupancy(run: Run) -> Value {
    run.kernels().remove(0)["occupancy"].take()
}

#[test]
fn a_stack_has_no_spill_bytes() {
    let run = |arguments| isascope(arguments).arg(built("frames.cubin"));
    assert_eq!(
        run("ls --sort name").fields("name stack_bytes spill_store_bytes spill_load_bytes"),
        ["crowded 88 84 84", "table 256 0 0"]
    );
    assert_contains(&run("ls").stdout(), &[" 84+84 B "]);
}

#[test]
fn accumulators_count_once_in_assembly_and_in_its_object() {
    for (gfx, expected) in [("gfx908", "2 10 [\"registers\"]"), ("gfx942", "4 8 [\"registers\"]")] {
        let [text, object] = ["s", "hsaco"].map(|kind| built(&format!("amd/acc.{gfx}.{kind}")));
        let run = || isascope("ls").arg(&text).arg(&object);
        assert_eq!(occupancy(run(), "waves max_waves limiters"), [expected; 2]);
        let descriptors = run().fields("occupancy allocated_vgprs accum_offset wgp_mode");
        assert_eq!(descriptors[0], descriptors[1]);
    }
}

#[test]
fn a_padded_descriptor_decides_with_or_without_metadata() {
    let source = text("amd/padded.gfx942.s");
    assert_contains(&source, &["; Occupancy: 2\n", ".amdhsa_next_free_vgpr 169\n"]);
    let run = isascope("ls").arg(built("amd/padded.gfx942.hsaco")).stdin(source.clone());
    assert_eq!(occupancy(run, "waves padded"), ["2 true"; 2]);
    let bare = source.split(".amdgpu_metadata").next().unwrap();
    assert_eq!(occupancy(isascope("ls").stdin(bare), "waves threads_from"), ["2 assumed"]);
}

#[test]
fn a_cubin_gives_its_bound_and_barriers_and_its_reserve_counts_once() {
    let run = |arguments| isascope(arguments).arg(built("bounds.cubin"));
    assert_eq!(run("ls").fields("max_threads barriers shared_bytes"), ["128 5 21024"]);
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
    let csv = run("ls --format csv").stdout();
    assert_contains(
        &csv,
        &[
            ",spill_load_bytes,waves,max_waves,blocks,limiters,next_waves,threads,threads_from\n",
            ",0,44,64,11,shared_memory,48,128,upper_bound\n",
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
fn tritons_metadata_can_ask_for_more_lds_than_there_is() {
    let scratch = Scratch::new();
    scratch.write("H/acc.hsaco", bytes("amd/acc.gfx942.hsaco"));
    scratch
        .write("H/acc.json", r#"{"target": {"warp_size": 64}, "num_warps": 4, "shared": 131072}"#);
    let run = |arguments| isascope(arguments).arg(scratch.root());
    assert_eq!(
        occupancy(run("ls"), "waves threads threads_from dynamic_shared_from cannot_launch"),
        ["0 256 framework framework a block needs 131,072 bytes of LDS and can have 65,536"]
    );
    assert_eq!(
        occupancy(run("ls --dynamic-shared 32768"), "waves limiters"),
        ["2 [\"shared_memory\"]"]
    );
}

#[test]
fn ptx_and_device_functions_have_none() {
    assert_eq!(occupancy(isascope("ls").arg(built("mixed.fatbin")), "waves"), ["64", "null", "64"]);
    assert_eq!(occupancy(isascope("ls").arg(built("relocatable.cubin")), "waves")[0], "null");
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

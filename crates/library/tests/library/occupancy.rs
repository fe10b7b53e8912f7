//! Occupancy and spill bytes.
//!
//! NVIDIA's figures are those of `ptxas -v` and `cuda_occupancy.h`, and AMD's are clang's.

use isascope_library::Kernel;

use crate::files::{Scratch, assert_contains, built, bytes, text};
use crate::support::{fields, listed, memory, read};

/// Some fields of each kernel's occupancy, for the launch that the input records.
fn occupancy(kernels: &[Kernel], names: &str) -> Vec<String> {
    fields(&Vec::from_iter(kernels.iter().map(|it| it.occupancy(None, None).unwrap())), names)
}

#[test]
fn a_stack_has_no_spill_bytes() {
    let mut rows =
        listed(&read(built("frames.cubin")), "name stack_bytes spill_store_bytes spill_load_bytes");
    rows.sort();
    assert_eq!(rows, ["crowded 88 84 84", "table 256 0 0"]);
}

#[test]
fn accumulators_count_once_in_assembly_and_in_its_object() {
    for (gfx, expected) in [("gfx908", "2 10 [\"registers\"]"), ("gfx942", "4 8 [\"registers\"]")] {
        let both =
            ["s", "hsaco"].map(|kind| read(built(&format!("amd/acc.{gfx}.{kind}")))).concat();
        assert_eq!(occupancy(&both, "waves max_waves limiters"), [expected; 2]);
        let descriptors = listed(&both, "occupancy allocated_vgprs accum_offset wgp_mode");
        assert_eq!(descriptors[0], descriptors[1]);
    }
}

#[test]
fn a_padded_descriptor_decides_with_or_without_metadata() {
    let source = text("amd/padded.gfx942.s");
    assert_contains(&source, &["; Occupancy: 2\n", ".amdhsa_next_free_vgpr 169\n"]);
    let both = [read(built("amd/padded.gfx942.hsaco")), read(memory(source.clone()))].concat();
    assert_eq!(occupancy(&both, "waves padded"), ["2 true"; 2]);
    let bare = source.split(".amdgpu_metadata").next().unwrap();
    assert_eq!(occupancy(&read(memory(bare)), "waves threads_from"), ["2 assumed"]);
}

#[test]
fn a_cubin_gives_its_bound_and_barriers_and_its_reserve_counts_once() {
    let kernels = read(built("bounds.cubin"));
    assert_eq!(listed(&kernels, "max_threads barriers shared_bytes"), ["128 5 21024"]);
    // 228 KiB hold eleven blocks of 21,120 bytes, and twelve of 18,432 + 1,024.
    assert_eq!(
        occupancy(&kernels, "waves max_waves blocks threads threads_from"),
        ["44 64 11 128 upper_bound"]
    );
    let step = kernels[0].occupancy(None, None).unwrap().next_step.unwrap();
    assert_eq!(step.waves, 48);
    assert_eq!(
        fields(&step.reductions, "limiter from to fewer"),
        ["shared_memory 20000 18432 1568"]
    );
}

#[test]
fn an_absurd_launch_has_no_waves() {
    let occupancy = read(built("bounds.cubin"))[0].occupancy(Some(u32::MAX), Some(u64::MAX));
    assert_eq!(occupancy.unwrap().waves, 0);
}

#[test]
fn tritons_metadata_can_ask_for_more_lds_than_there_is() {
    let scratch = Scratch::new();
    scratch.write("H/acc.hsaco", bytes("amd/acc.gfx942.hsaco"));
    scratch
        .write("H/acc.json", r#"{"target": {"warp_size": 64}, "num_warps": 4, "shared": 131072}"#);
    let kernels = read(scratch.root());
    assert_eq!(
        occupancy(&kernels, "waves threads threads_from dynamic_shared_from cannot_launch"),
        ["0 256 framework framework a block needs 131,072 bytes of LDS and can have 65,536"]
    );
    let halved = kernels[0].occupancy(None, Some(32768)).unwrap();
    assert_eq!((halved.waves, halved.limiters), (2, vec!["shared_memory"]));
}

#[test]
fn ptx_and_device_functions_have_none() {
    let waves = |file| {
        Vec::from_iter(read(built(file)).iter().map(|it| Some(it.occupancy(None, None)?.waves)))
    };
    assert_eq!(waves("mixed.fatbin"), [Some(64), None, Some(64)]);
    assert_eq!(waves("relocatable.cubin")[0], None);
}

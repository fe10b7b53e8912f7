//! NVIDIA's values are those of `cuda_occupancy.h`, and AMD's those of `llc` 22's remarks,
//! unless a test derives its own.

use isascope_model::{Arch, Descriptor, Gfx, Kernel, Kind, TensorMemory};

use super::*;

fn kernel(arch: &str, registers: u32, shared_bytes: u64) -> Kernel {
    let mut kernel = Kernel::new("k".into(), Kind::Cubin, Some(arch.parse().unwrap()));
    kernel.is_entry = Some(true);
    kernel.resources.registers = Some(registers);
    kernel.resources.shared_bytes = Some(shared_bytes);
    kernel
}

fn at(kernel: &Kernel, threads: u32, dynamic: u64) -> Occupancy {
    let given = GivenLaunch::new(Some(threads), Some(dynamic));
    occupancy(kernel, &given).unwrap()
}

fn by_default(kernel: &Kernel) -> Occupancy {
    occupancy(kernel, &GivenLaunch::default()).unwrap()
}

fn step(occupancy: &Occupancy) -> (u32, Vec<(Limiter, u64)>) {
    let step = occupancy.next_step.as_ref().unwrap();
    (step.waves, step.reductions.iter().map(|each| (each.limiter, each.to)).collect())
}

#[test]
fn every_limiter_has_to_give_way_for_the_next_step() {
    // Two blocks fit by registers (65,536 / 256 / 104) and by shared memory (228 KiB / 101 KiB).
    let both = at(&kernel("sm_90", 100, 0), 256, 100 << 10);
    assert_eq!((both.waves, both.max_waves, both.blocks, both.needs_opt_in), (16, 64, 2, true));
    assert_eq!(
        step(&both),
        (24, vec![(Limiter::Registers, 80), (Limiter::SharedMemory, 75 << 10)])
    );
    let small = at(&kernel("sm_90", 64, 0), 32, 0);
    assert_eq!(small.limiters, [Limiter::Registers, Limiter::BlockSlots]);
    assert_eq!((small.waves, small.next_step), (32, None));
}

#[test]
fn reserved_shared_memory_counts_once() {
    let mut linked = kernel("sm_90", 32, 1024);
    linked.reserved_shared_bytes = 1024;
    for kernel in [linked, kernel("sm_90", 32, 0)] {
        assert_eq!(
            [113 << 10, (113 << 10) + 1].map(|bytes| at(&kernel, 128, bytes).blocks),
            [2, 1]
        );
    }
}

#[test]
fn a_refusal_has_its_numbers() {
    let mut kernel = kernel("sm_80", 72, 0);
    let refusal = |kernel: &Kernel, threads, dynamic| {
        let occupancy = at(kernel, threads, dynamic);
        assert_eq!((occupancy.waves, occupancy.blocks), (0, 0));
        occupancy.cannot_launch.unwrap()
    };
    let registers = CannotLaunch::Registers { registers: 72, threads: 1024, limit: 64 };
    assert_eq!(refusal(&kernel, 1024, 0), registers);
    let shared = CannotLaunch::SharedMemory { bytes: 164 << 10, limit: 163 << 10 };
    assert_eq!(refusal(&kernel, 32, 164 << 10), shared);
    assert_eq!(
        refusal(&kernel, 1025, 0),
        CannotLaunch::BlockTooLarge { threads: 1025, limit: 1024 }
    );
    kernel.max_threads = Some(128);
    assert_eq!(refusal(&kernel, 160, 0), CannotLaunch::AboveBound { threads: 160, bound: 128 });
    kernel.required_threads = Some(128);
    assert_eq!(
        refusal(&kernel, 64, 0),
        CannotLaunch::NotRequiredSize { threads: 64, required: 128 }
    );
}

#[test]
fn an_assumed_size_never_stops_a_launch() {
    let mut kernel = kernel("sm_80", 72, 0);
    kernel.max_threads = Some(1024);
    let found = by_default(&kernel);
    // Each quarter of the SM has room for 512 / 72 warps.
    assert_eq!((found.threads, found.threads_from, found.waves), (896, Source::Assumed, 28));
    assert_eq!(found.cannot_launch, None);
}

#[test]
fn the_descriptor_outweighs_the_metadata() {
    let mut kernel = kernel("gfx942", 10, 0);
    let gfx = kernel.arch.and_then(Arch::gfx).unwrap();
    kernel.descriptor =
        Some(Descriptor { has_metadata: true, ..Descriptor::new(gfx, 64, 169, 16) });
    let padded = by_default(&kernel);
    assert_eq!((padded.waves, padded.is_padded), (2, true));
    assert_eq!(step(&padded), (3, vec![(Limiter::Registers, 168)]));
    // This much LDS allows two waves too, and is why a compiler would pad.
    kernel.resources.shared_bytes = Some(32 << 10);
    assert_eq!(by_default(&kernel).limiters, [Limiter::SharedMemory]);
}

#[test]
fn accumulators_that_the_metadata_leaves_out_still_limit() {
    // 256 of 512 registers allow two waves, and so does 28 of 64 KiB of LDS.
    let mut kernel = kernel("gfx90a", 128, 28 << 10);
    let descriptor = Descriptor::new(kernel.arch.and_then(Arch::gfx).unwrap(), 64, 256, 64);
    for accum_offset in [Some(128), None] {
        kernel.descriptor = Some(Descriptor { has_metadata: true, accum_offset, ..descriptor });
        let found = by_default(&kernel);
        assert_eq!(found.limiters, [Limiter::Registers, Limiter::SharedMemory]);
        assert_eq!((found.waves, found.is_padded), (2, accum_offset.is_none()));
    }
}

#[test]
fn registers_step_where_the_file_divides() {
    let steps = register_steps(&kernel("gfx942", 1, 0), &GivenLaunch::default());
    let expected = [(64, 8), (72, 7), (80, 6), (96, 5), (128, 4), (168, 3), (256, 2), (512, 1)];
    assert_eq!(steps, expected);
}

#[test]
fn every_gpu_has_limits_and_takes_absurd_sizes() {
    let numbers = [50, 60, 70, 72, 75, 80, 86, 87, 88, 89, 90, 100, 101, 103, 107, 110, 120, 121];
    let names = numbers.iter().map(|number| format!("sm_{number}"));
    for name in names.chain(Gfx::all().map(|gfx| gfx.to_string())) {
        let mut modest = kernel(&name, 8, 0);
        modest.wave_size = Some(32);
        assert_eq!(by_default(&modest).limiters, [Limiter::Maximum], "{name}");
        let mut absurd = kernel(&name, u32::MAX, u64::MAX);
        (absurd.wave_size, absurd.barriers) = (Some(64), Some(u32::MAX));
        (absurd.max_threads, absurd.resources.sgprs) = (Some(u32::MAX), Some(u32::MAX));
        for found in [by_default(&absurd), at(&absurd, u32::MAX, u64::MAX), at(&absurd, 0, 0)] {
            assert!(found.waves == 0 && found.cannot_launch.is_some(), "{name}");
        }
    }
}

#[test]
fn what_is_not_known_has_no_occupancy() {
    let mut function = kernel("sm_90", 8, 0);
    function.is_entry = Some(false);
    let mut saved = kernel("sm_90", 8, 0);
    saved.resources.shared_bytes = None;
    for kernel in [function, saved, kernel("sm_130", 8, 0), kernel("gfx1310", 8, 0)] {
        assert_eq!(occupancy(&kernel, &GivenLaunch::default()), None);
    }
}

#[test]
fn lds_comes_in_granules() {
    // Three blocks of 21,800 bytes would fit into 64 KiB, but each takes 43 granules of 512.
    let kernel_of = |arch, bytes| {
        let mut kernel = kernel(arch, 8, bytes);
        (kernel.required_threads, kernel.wave_size) = (Some(256), Some(64));
        kernel
    };
    let cdna3 = kernel_of("gfx942", 21_800);
    assert_eq!(nominal_waves(&cdna3, &GivenLaunch::default()), Some(3));
    assert_eq!((by_default(&cdna3).waves, by_default(&cdna3).blocks), (2, 2));
    assert_eq!(step(&by_default(&cdna3)), (3, vec![(Limiter::SharedMemory, 42 * 512)]));
    // 160 KiB are 128 granules of 1,280 bytes, and 32 KiB take 26 of them.
    let cdna4 = by_default(&kernel_of("gfx950", 32 << 10));
    assert_eq!((cdna4.blocks, step(&cdna4)), (4, (5, vec![(Limiter::SharedMemory, 25 * 1280)])));
}

#[test]
fn only_whole_blocks_count_and_each_step_is_reached() {
    // 72 VGPRs allow 7 waves on each of 4 SIMDs, which is one block of 16 waves.
    let found = at(&kernel("gfx942", 72, 0), 1024, 0);
    assert_eq!((found.waves, found.blocks), (4, 1));
    assert_eq!(step(&found), (8, vec![(Limiter::Registers, 64)]));
    for arch in ["gfx906", "gfx942", "gfx950", "sm_86", "sm_90"] {
        for (registers, bytes) in (24..256).step_by(11).zip((0..).step_by(2311)) {
            for threads in [64, 192, 320, 512, 768] {
                let found = at(&kernel(arch, registers, bytes), threads, 0);
                let Some(next) = found.next_step else { continue };
                let to = |limiter, now| {
                    next.reductions.iter().find(|it| it.limiter == limiter).map_or(now, |it| it.to)
                };
                let registers = to(Limiter::Registers, registers.into()) as u32;
                let then =
                    at(&kernel(arch, registers, to(Limiter::SharedMemory, bytes)), threads, 0);
                assert!(then.waves == next.waves && then.blocks > found.blocks, "{arch} {then:?}");
            }
        }
    }
}

#[test]
fn tensor_memory_limits_blocks() {
    let with = |columns, keeps_permit| {
        let mut kernel = kernel("sm_100a", 32, 0);
        kernel.tensor_memory = Some(TensorMemory { columns, is_exact: true, keeps_permit });
        at(&kernel, 128, 0)
    };
    assert_eq!([512, 256, 128].map(|columns| with(columns, false).blocks), [1, 2, 4]);
    assert_eq!(step(&with(512, false)), (8, vec![(Limiter::TensorMemory, 256)]));
    assert_eq!((with(64, true).blocks, with(64, true).next_step), (1, None));
}

#[test]
fn registers_that_warps_hand_on_are_no_step() {
    let mut kernel = kernel("sm_90a", 168, 0);
    assert!(at(&kernel, 384, 0).next_step.is_some());
    kernel.shares_registers = true;
    assert_eq!(at(&kernel, 384, 0).next_step, None);
}

#[test]
fn sm_107_has_the_larger_carveout() {
    assert_eq!(
        ["sm_107", "sm_100"].map(|arch| at(&kernel(arch, 32, 0), 128, 300 << 10).blocks),
        [1, 0]
    );
}

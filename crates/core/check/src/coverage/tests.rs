//! Expected values follow from the loading rules and limits in the CUDA Programming Guide, and from
//! "Target ID" in LLVM's guide to AMDGPU.

use super::*;

/// Each row is a file, a kernel's name, its kind, its architecture and its KiB of shared memory.
/// A file called `*.fatbin` is one fatbin.
fn covered(gpu: &str, rows: &[&str]) -> Coverage {
    let read = |row: &&str| {
        let [file, name, kind, arch, kib] = Vec::from_iter(row.split(' '))[..] else { panic!() };
        let kind = *Kind::ALL.iter().find(|it| it.name() == kind).unwrap();
        let mut kernel = Kernel::new(name.to_owned(), kind, arch.parse().ok());
        kernel.resources.shared_bytes = Some(kib.parse::<u64>().unwrap() << 10);
        (kernel, Origin::new(file).join(Step::Entry(1)), file.ends_with(".fatbin").then_some(0))
    };
    let held = Vec::from_iter(rows.iter().map(read));
    let images = held.iter().map(|(kernel, origin, fatbin)| Image {
        kernel,
        origin,
        fatbin: *fatbin,
        folder: None,
    });
    Coverage::new(gpu.parse().unwrap(), &Vec::from_iter(images), &GivenLaunch::default())
}

/// The row that each kernel would run from, and how.
fn verdicts(gpu: &str, rows: &[&str]) -> Vec<(usize, Support, Option<Obstacle>)> {
    covered(gpu, rows).kernels.iter().map(|it| (it.kernel, it.support, it.obstacle)).collect()
}

#[test]
fn the_newest_fitting_cubin_comes_before_ptx() {
    let rows = ["a.fatbin k cubin sm_80 0", "a.fatbin k cubin sm_86 0", "a.fatbin k ptx sm_86 0"];
    assert_eq!(verdicts("sm_80", &rows), [(0, Support::Native, None)]);
    assert_eq!(verdicts("sm_89", &rows), [(1, Support::Native, None)]);
    assert_eq!(verdicts("sm_90", &rows), [(2, Support::Jit, None)]);
    assert_eq!(verdicts("sm_75", &rows)[0].1, Support::None);
}

#[test]
fn a_loader_takes_one_image_of_a_fatbin() {
    let rows = ["a.fatbin old cubin sm_80 0", "a.fatbin new cubin sm_86 0"];
    let expected = [(0, Support::None, Some(Obstacle::OtherImage)), (1, Support::Native, None)];
    assert_eq!(verdicts("sm_86", &rows), expected);
}

#[test]
fn a_kernel_is_sure_only_if_each_image_that_may_be_taken_has_it() {
    let rows = [
        "a.fatbin both cubin sm_90 0",
        "a.fatbin both cubin sm_90a 0",
        "a.fatbin one cubin sm_90 0",
    ];
    let expected = [(2, Support::Unsure, Some(Obstacle::Tie)), (0, Support::Native, None)];
    assert_eq!(verdicts("sm_90", &rows), expected);
}

#[test]
fn code_that_loads_must_also_fit() {
    let rows = ["k.cubin k cubin sm_80 120"];
    assert_eq!(verdicts("sm_80", &rows), [(0, Support::Native, None)]);
    let refusal = CannotLaunch::SharedMemory { bytes: 120 << 10, limit: 99 << 10 };
    assert_eq!(covered("sm_86", &rows).kernels[0].refusal, Some(refusal));
}

#[test]
fn a_mode_that_is_not_given_needs_code_for_both_settings() {
    let rows = ["a.fatbin k hsaco gfx90a:xnack+ 0", "a.fatbin k hsaco gfx90a:xnack- 0"];
    assert_eq!(verdicts("gfx90a", &rows[..1]), [(0, Support::Unsure, Some(Obstacle::Mode))]);
    assert_eq!(verdicts("gfx90a", &rows)[0].1, Support::Native);
    assert_eq!(verdicts("gfx90a:xnack-", &rows), [(1, Support::Native, None)]);
}

#[test]
fn kernels_for_the_other_vendor_or_beside_this_gpus_file_are_left_out() {
    let rows =
        ["x_gfx942.co a hsaco gfx942 0", "x_gfx950.co b hsaco gfx950 0", "c.cubin c cubin sm_90 0"];
    let coverage = covered("gfx942", &rows);
    assert_eq!((coverage.kernels.len(), coverage.for_other_gpus, coverage.foreign), (1, 1, 1));
}

/// sgl-kernel has such folders, and its loader takes `sm100` for sm_120.
#[test]
fn of_folders_that_all_serve_a_gpu_the_nearest_below_it_is_judged() {
    let rows = ["sm90/a.fatbin k ptx sm_80 0", "sm100/a.fatbin k ptx sm_80 0"];
    let judged = |gpu| Vec::from_iter(verdicts(gpu, &rows).iter().map(|it| it.0));
    assert_eq!(["sm_90", "sm_100", "sm_120"].map(judged), [[0], [1], [1]]);
    let rows = ["sm80/a.fatbin k ptx sm_80 0", "sm90/a.fatbin k ptx sm_80 0"];
    assert_eq!(verdicts("sm_89", &rows), [(0, Support::Jit, None)]);
}

#[test]
fn only_a_real_gpu_can_be_asked_about() {
    let is_refused = |name: &str| refuse_gpu(name.parse().unwrap()).is_some();
    assert!(["sm_99", "gfx1310", "gfx11-generic"].into_iter().all(is_refused));
    assert!(!["sm_35", "sm_90a", "sm_110", "gfx90a:xnack-"].into_iter().any(is_refused));
}

//! The source page as CSV, and profiles that are given beside code.

use isascope_library::{Input, Log, Reader};
use isascope_profiles::writer::Launch;

use super::{amd, causes, launched, profile_of};
use crate::files::{assert_contains, built, sample};
use crate::made_up::{REDUCE, executed, reduce_cubin, reduce_launch, report_of, saxpy_trace};
use crate::support::{instructions, memory, read, told};

const ENTRY: u64 = 0x7760_2376_8b00;

/// That of `reduce`, whose branches have the profiler's labels and addresses.
fn source_page() -> String {
    let mut table = "==PROF== Connected to process 1\n\
        \"Kernel Name\",\"reduce(const float *, unsigned int, float *)\",\n\
        \"Address\",\"Source\",\"# Samples\",\"Instructions Executed\",\"stall_long_sb\",\
        \"stall_short_sb\",\"stall_long_sb (Not Issued)\"\n"
        .to_owned();
    for it in instructions(&read(memory(reduce_cubin()))[0]) {
        let text = match it.text.rsplit_once(" 0x").zip(it.target) {
            Some(((start, _), to)) => format!("{start} `(.L_x_0) {:#x}", ENTRY + u64::from(to)),
            None => it.text,
        };
        let warps = executed().find(|own| own.0 == i64::from(it.offset)).map_or(0, |own| own.1);
        let (long, short) = if it.offset == 0x110 {
            ("1,200", 0)
        } else {
            ("0", 30 * u8::from(it.offset == 0x2b0))
        };
        let (address, all) = (ENTRY + u64::from(it.offset), if short > 0 { "30" } else { long });
        table += &format!(
            "\"{address:#x}\",\"  {text}\",\"{all}\",\"{warps}\",\"{long}\",\"{short}\",\"{long}\"\n"
        );
    }
    table
}

#[test]
fn a_source_page_stands_alone_or_is_joined_to_the_one_cubin_that_ran() {
    let expected = ["1200 global-memory 00d0", "30 shared-memory 0290"];
    let alone = profile_of(source_page());
    assert_eq!(causes(&alone), expected);
    assert_eq!(alone.summary.breakdown.loops[0].trips, Some(10.0));
    assert_contains(&alone.summary.notes.concat(), &["inferred from the registers"]);

    let inputs = vec![sample("reduce.fatbin").into(), memory(source_page())];
    let [kernel] = &launched(&Reader::new(), inputs)[..] else { panic!("not one") };
    assert_eq!((kernel.name(), kernel.arch()), (REDUCE, "sm_80".parse().ok()));
    let joined = kernel.profile().unwrap().unwrap();
    assert_eq!(causes(&joined), expected);
    assert!(!joined.summary.notes.concat().contains("inferred"));
}

#[test]
fn a_report_or_a_trace_is_joined_to_the_same_code() {
    let report = report_of(&reduce_cubin(), &[reduce_launch(600)]);
    for (profile, code, arch) in
        [(report, "reduce.fatbin", "sm_80"), (saxpy_trace().into(), "saxpy.hipfb", "gfx942")]
    {
        let reader = Reader::new().profile(memory(profile.clone()));
        let [kernel] = &launched(&reader, vec![sample(code).into()])[..] else { panic!("{code}") };
        assert_eq!(kernel.arch(), arch.parse().ok());
        assert_eq!(causes(&kernel.profile().unwrap().unwrap()), causes(&profile_of(profile)));
    }
}

/// The errors of a join that gives no kernel a profile.
#[track_caller]
fn refused(reader: Reader, profile: impl Into<Vec<u8>>, code: impl Into<Input>) -> String {
    let build = reader.profile(memory(profile)).build([code], &mut Log::default());
    assert!(build.kernels().iter().all(|it| it.model().launches.is_none()));
    told(build.errors())
}

#[test]
fn a_profile_of_other_code_is_refused_with_the_first_difference() {
    let (reduce, saxpy) = (|| memory(reduce_cubin()), || sample("saxpy.hipfb"));
    let gfx942 = || Reader::new().arch("gfx942".parse().unwrap());
    let page = source_page().replace("FADD R5, R2, R5", "FMUL R5, R2, R5");
    assert_contains(&refused(Reader::new(), page, reduce()), &["at 0x0110 `FMUL R5, R2, R5` ran"]);
    let cut = String::from_iter(source_page().split_inclusive('\n').take(40));
    assert_contains(&refused(Reader::new(), cut, reduce()), &["other code"]);
    assert_contains(
        &refused(Reader::new(), source_page(), built("calls.cubin")),
        &["no input has reduce"],
    );

    let trace = saxpy_trace().replace("vmcnt(0)", "vmcnt(1)");
    assert_contains(&refused(gfx942(), trace, saxpy()), &["at 0x0058 `s_waitcnt vmcnt(1)` ran"]);
    let moved =
        amd::samples("stochastic", &[14]).replace("\"load_delta\":65536", "\"load_delta\":65280");
    let moved = moved.replace(&0x1958.to_string(), &0x1a58.to_string());
    assert_contains(&refused(gfx942(), moved, saxpy()), &["it started at 0x1a00"]);

    let report = report_of(&reduce_cubin(), &[Launch::new(REDUCE, [1; 3], [1; 3])]);
    let newer = isascope_containers::Walk::path(sample("reduce.fatbin")).nth(1).unwrap().unwrap();
    let newer = memory(newer.unpack().unwrap().to_vec());
    assert_contains(
        &refused(Reader::new(), report, newer),
        &["at 0x0000 `MOV R1, c[0x0][0x28]` ran"],
    );
}

//! Liveness that is worked out from code.

use serde_json::Value;

use crate::support::{Scratch, assert_contains, built, fields_of, fixtures, isascope, sample};

/// For each instruction of the only kernel, the names in `live_in`.
fn live_in(kernels: &[Value]) -> Vec<String> {
    let names = |row: &Value| {
        let names = row["live_in"].as_array().unwrap().iter().map(|name| name.as_str().unwrap());
        Vec::from_iter(names).join(" ")
    };
    kernels[0]["instructions"].as_array().unwrap().iter().map(names).collect()
}

fn amd(body: &str) -> String {
    format!(".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\n.text\n.type k,@function\nk:\n{body}\n")
}

#[test]
fn a_destination_that_is_also_a_source_stays_live() {
    // `llvm-mc -show-inst` lists the first operand of the first three as both result and source.
    let kernels = isascope("live").arg(fixtures().join("sources/tied.s")).kernels();
    let all = "v0 v1 v2 v3 s4 s5";
    assert_eq!(live_in(&kernels), [all, all, all, "v0 v1 v2 s5", "v0 v1 v4", ""]);
}

#[test]
fn the_counts_are_those_of_nvdisasm() {
    // From `nvdisasm -c -lrm count samples/filters.cubin`.
    let csv = isascope("live --format csv").arg(sample("filters.cubin")).stdout();
    let expected = [
        "kernel,offset,instruction,R,P,UR,UP",
        "filters@sm_90,0,\"LDC R1, c[0x0][0x28]\",1,0,0,0",
        "filters@sm_90,16,\"ULDC UR6, c[0x0][0x228]\",1,0,1,0",
        "filters@sm_90,32,\"ULDC.64 UR4, c[0x0][0x208]\",1,0,3,0",
        "filters@sm_90,48,\"ISETP.LT.AND P0, PT, RZ, UR6, PT\",1,1,3,0",
    ];
    assert_eq!(Vec::from_iter(csv.lines().take(5)), expected);
    assert_contains(&csv, &[",80,\"'@P0 BRA 0x", ",144,\"CS2R R10, SRZ\",7,0,2,0\n"]);
}

#[test]
fn a_masked_write_keeps_the_value_of_the_other_lanes() {
    let text =
        amd("v_mov_b32 v1, 0\n s_and_saveexec_b64 s[0:1], vcc\n v_mov_b32 v2, 1\n v_mov_b32 v1, v2
        s_or_b64 exec, exec, s[0:1]\n ds_write_b32 v0, v1\n s_endpgm");
    let expected =
        ["v0 vcc", "v0 v1 vcc", "v0 v1 s0 s1", "v0 v1 v2 s0 s1", "v0 v1 s0 s1", "v0 v1", ""];
    assert_eq!(live_in(&isascope("live").stdin(text).kernels()), expected);
}

#[test]
fn ptx_has_names_and_counts_words() {
    let text = ".version 8.0\n.target sm_80\n.entry k(.param .u64 p) {
        .reg .b64 %a; .reg .b32 %x, %y; .reg .pred %p;
        ld.param.u64 %a, [p];\n ld.b32 %x, [%a];\n setp.eq.b32 %p, %x, 0;
        @%p mov.b32 %x, 1;\n @%p mov.b32 %y, 2;\n st.v2.b32 [%a], {%x, %y};\n ret; }";
    let kernels = isascope("live").stdin(text).kernels();
    // The guarded write keeps %x live. Before its own, %y has no value.
    assert_eq!(live_in(&kernels), ["", "%a", "%a %x", "%a %x %p", "%a %x %p", "%a %x %y", ""]);
    assert_eq!(kernels[0]["peaks"]["R"]["live"], 4);
}

#[test]
fn the_peak_names_each_value_with_its_maker_and_next_use() {
    let text =
        amd("s_load_dwordx2 s[2:3], s[0:1], 0\n v_mov_b32 v1, 1\n.Lloop: v_add_u32 v1, v1, v0
        v_mul_lo_u32 v2, v1, v1\n ds_write_b32 v0, v2\n s_cbranch_scc1 .Lloop\n s_endpgm");
    let shown = isascope("live").stdin(text.clone()).stdout();
    let rows = [
        "v0    the start                       line 9 ds_write_b32\n",
        "v1    line 7 v_add_u32_e32            line 8 v_mul_lo_u32\n",
        "v2    line 8 v_mul_lo_u32             line 9 ds_write_b32\n",
    ];
    let squeezed =
        |text: &str| Vec::from_iter(text.split(' ').filter(|it| !it.is_empty())).join(" ");
    assert_contains(&squeezed(&shown), &["VGPR: peak 3 live"]);
    rows.iter().for_each(|row| assert_contains(&squeezed(&shown), &[&squeezed(row)]));
    let kernels = isascope("live").stdin(text).kernels();
    assert_eq!(fields_of(&[kernels[0]["peaks"]["VGPR"].clone()], "live index line"), ["3 3 8"]);
}

#[test]
fn a_live_file_that_we_write_reads_back_with_the_same_counts() {
    let scratch = Scratch::new();
    let (file, kernel) = (scratch.path("saxpy.live"), "live --arch gfx942 -k saxpy");
    isascope(kernel).arg(sample("saxpy.hipfb")).arg("-o").arg(&file).stdout();
    let (direct, again) = (
        isascope(kernel).arg(sample("saxpy.hipfb")).kernels(),
        isascope("live").arg(&file).kernels(),
    );
    let counts =
        |kernels: &[Value]| fields_of(kernels[0]["instructions"].as_array().unwrap(), "live");
    assert!(counts(&direct).len() > 10);
    assert_eq!(counts(&direct), counts(&again));
}

#[test]
fn what_cannot_be_one_table_is_refused_and_writes_nothing() {
    let scratch = Scratch::new();
    for (output, inputs, complaint) in [
        ("a.live", &["saxpy.hipfb"][..], "holds one kernel"),
        ("a.live", &["filters.cubin"], "is for AMD's code"),
        ("a.csv", &["filters.cubin", "saxpy.hipfb"], "one vendor's registers"),
    ] {
        let run = isascope("live -o").arg(scratch.path(output));
        let error = inputs.iter().fold(run, |run, input| run.arg(sample(input))).error();
        assert_contains(&error, &[complaint]);
    }
    assert_eq!(scratch.list(""), [""; 0]);
}

#[test]
fn unknown_instructions_and_targets_make_the_result_uncertain() {
    let text = amd("s_mov_b32 s2, 0\n .long 0xffffffff\n s_setpc_b64 s[4:5]");
    let outcome = isascope("live").stdin(text.clone()).finish();
    let reasons = "1 instruction whose registers are not known; 1 jump whose targets are not known";
    assert_contains(&outcome.stdout, &[&format!("uncertain: {reasons}")]);
    assert_contains(&outcome.stderr, &[&format!("1 kernel are uncertain: {reasons}")]);
    for command in ["live", "graph", "waits", "explain"] {
        let json = isascope(command).arg("--format=json").stdin(text.clone()).finish().stdout;
        assert_contains(&json, &[r#""uncertain":{"unknown_instructions":1,"unknown_targets":1,"#]);
    }
}

#[test]
fn text_without_the_bits_has_no_liveness() {
    let text = "\tcode for sm_90\n\t\tFunction : k\n        /*0000*/  MOV R1, R2 ;\n        /*0010*/  EXIT ;\n\t\t..........\n";
    assert_contains(
        &isascope("live").stdin(text).error(),
        &["which registers its instructions use is not known"],
    );
    assert_contains(&isascope("graph").stdin(text).finish().stdout, &["1 block, 0 loops"]);
}

#[test]
fn inlined_code_counts_at_the_line_of_its_call() {
    // By `nvdisasm -gi`, MUFU.SIN is util.cuh:2 and FADD is util.cuh:5, both inlined at wave.cu:4.
    let lines = |flags: &str| {
        let kernels = isascope(flags).arg(built("lines/wave.cubin")).kernels();
        let all = fields_of(kernels[0]["lines"].as_array().unwrap(), "file line");
        Vec::from_iter(all.iter().map(|place| place.rsplit('/').next().unwrap().to_owned()))
    };
    let (own, inlined) = (lines("live --source"), lines("live --source --inlined"));
    assert!(
        own.contains(&"wave.cu 4".to_owned()) && !own.iter().any(|it| it.starts_with("util")),
        "{own:?}"
    );
    assert!(
        inlined.contains(&"util.cuh 2".to_owned()) && !inlined.contains(&"wave.cu 4".to_owned()),
        "{inlined:?}"
    );
}

#[test]
fn lines_add_up_to_the_spills_that_nvdisasm_marks() {
    let csv = isascope("live --source --format csv -k crowded").arg(built("frames.cubin")).stdout();
    assert!(csv.starts_with("kernel,file,line,instructions,loop_depth,spills,reloads,R,P,UR,UP\n"));
    let sum = |column| {
        csv.lines()
            .skip(1)
            .map(|row| row.split(',').nth(column).unwrap().parse::<u32>().unwrap())
            .sum::<u32>()
    };
    assert_eq!((sum(5), sum(6)), (21, 21));
}

#[test]
fn the_listing_has_the_ranges_beside_it() {
    let shown = isascope("disasm --live").arg(fixtures().join("sources/tied.s")).stdout();
    assert_contains(
        &shown,
        &[
            "| VGPR 01234 | SGPR 012345 |\n",
            "v_fmac_f32_e32 v2, s4, v3          |    4 ::xv  |    2     v: |\n",
            "global_store_dword v[0:1], v4, off |    3 vv  v |    0        |\n",
        ],
    );
    let error = isascope("disasm --live --style vendor").arg(sample("filters.cubin")).error();
    assert_contains(&error, &["only for the default style"]);
}

#[test]
fn a_long_kernel_gives_the_same_json_as_its_short_twin() {
    // 200 registers are live at each of 30,000 instructions, which is more than is kept in memory.
    let uses = String::from_iter((0..200).map(|number| format!("ds_write_b32 v0, v{number}\n")));
    let rows = |count: usize| {
        live_in(
            &isascope("live")
                .stdin(amd(&format!(".rept {count}\n s_nop 1\n.endr\n{uses} s_endpgm")))
                .kernels(),
        )
    };
    assert_eq!(rows(30_000)[29_999..], rows(1));
}

//! A listing as a terminal, a CI system or a bug report holds it gives the clean file's result.

use crate::support::{fields_of, isascope, text};

/// Each kernel's name, target and instructions.
fn read(content: String) -> Vec<(Vec<String>, Vec<String>)> {
    let kernels = isascope("disasm").stdin(content).kernels();
    let one = |kernel: &serde_json::Value| {
        (
            fields_of(std::slice::from_ref(kernel), "name arch"),
            fields_of(kernel["instructions"].as_array().unwrap(), "text"),
        )
    };
    kernels.iter().map(one).collect()
}

fn each_line(text: &str, edit: impl Fn(&str) -> String) -> String {
    text.lines().map(|line| edit(line) + "\n").collect()
}

#[test]
fn prompts_colours_fences_and_prefixes_are_taken_off() {
    for file in ["mixed.fatbin.sass", "calls.nvdisasm.sass", "amd/acc.gfx942.s", "lines/wave.ptx"] {
        let clean = text(file);
        for (name, saved) in [
            ("prompt", format!("(env) me@box:~/src$ cat k.txt\n{clean}(env) me@box:~/src$ ")),
            ("colours", each_line(&clean, |line| format!("\x1b[1;32m{line}\x1b[0m\x1b[K"))),
            ("fence", format!("It does this:\n\n```asm\n{clean}```\n\nWhy?\n")),
            ("GitHub", each_line(&clean, |line| format!("2026-03-01T10:20:30.1234567Z {line}"))),
            ("Jenkins", each_line(&clean, |line| format!("[2026-03-01T10:20:30.123Z] {line}"))),
            ("Docker", each_line(&clean, |line| format!("#12 3.456 {line}"))),
        ] {
            assert!(read(saved) == read(clean.clone()), "{file}, {name}");
        }
    }
}

#[test]
fn ptx_as_cuobjdump_prints_it_has_each_module() {
    let ptx = text("lines/wave.ptx");
    let heading = "\nFatbin ptx code:\n================\narch = sm_90\ncode version = [9,0]\nhost = linux\ncompile_size = 64bit\ncompressed\n\n";
    let elf = "\nFatbin elf code:\n================\narch = sm_90\n";
    assert!(
        read(format!("{elf}{heading}{ptx}{elf}{heading}{ptx}"))
            == [read(ptx.clone()), read(ptx)].concat()
    );
}

#[test]
fn rgas_headings_are_no_instructions() {
    let shader = "shader main\n  asic(GFX10)\n  type(CS)\n  sgpr_count(6)\n  vgpr_count(8)\n  wave_size(64)\n\n  \
                  v_mov_b32 v0, 1 // 000000000000: 7E000281\n  s_endpgm // 000000000004: BF810000\nend\n";
    let outcome = isascope("stats --arch gfx1030 --format csv").stdin(shader).finish();
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    assert_eq!(
        ["v_mov_b32", "s_endpgm", "asic"].map(|it| outcome.stdout.contains(it)),
        [true, true, false]
    );
}

#[test]
fn a_listing_that_lacks_lines_rules_no_instruction_out() {
    let whole = text("mark-12.6-sm_90a.cubin.sass");
    let without = |part: &str| {
        each_line(&whole, |line| if line.contains(part) { "" } else { line }.to_owned())
    };
    let status =
        |gate: &str, text: String| isascope(&format!("check {gate}")).stdin(text).finish().status;
    assert_eq!(["--forbid STG", "--forbid LDG"].map(|gate| status(gate, whole.clone())), [1, 0]);
    assert_eq!(
        ["--forbid STG", "--require STG", "--forbid EXIT"].map(|gate| status(gate, without("STG"))),
        [2, 2, 1]
    );
    assert_eq!(status("--forbid LDG", without("/*0000*/")), 2);
    let amd = "0000000000001000 <k>:\n\tv_mov_b32_e32 v0, 1 // 000000001000: 7E000281\n\ts_endpgm // 00000000100C: BF810000\n";
    assert_eq!(status("--forbid global_store", amd.to_owned()), 2);
    assert_eq!(status("--forbid global_store", amd.replace("100C", "1004")), 0);
}

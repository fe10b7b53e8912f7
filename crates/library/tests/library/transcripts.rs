//! A listing as a terminal, a CI system or a bug report holds it gives the clean file's result.

use isascope_library::{Log, Reader};

use crate::files::text;
use crate::gates::{forbid, require, verdict};
use crate::support::{code, listed, memory, read};

/// Each kernel's name, target and instructions.
fn decoded(content: String) -> Vec<(Vec<String>, Vec<String>)> {
    let kernels = read(memory(content));
    kernels.chunks(1).map(|it| (listed(it, "name arch"), code(&it[0], "text"))).collect()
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
            assert!(decoded(saved) == decoded(clean.clone()), "{file}, {name}");
        }
    }
}

#[test]
fn ptx_as_cuobjdump_prints_it_has_each_module() {
    let ptx = text("lines/wave.ptx");
    let heading = "\nFatbin ptx code:\n================\narch = sm_90\ncode version = [9,0]\nhost = linux\ncompile_size = 64bit\ncompressed\n\n";
    let elf = "\nFatbin elf code:\n================\narch = sm_90\n";
    assert!(
        decoded(format!("{elf}{heading}{ptx}{elf}{heading}{ptx}"))
            == [decoded(ptx.clone()), decoded(ptx)].concat()
    );
}

#[test]
fn rgas_headings_are_no_instructions() {
    let shader = "shader main\n  asic(GFX10)\n  type(CS)\n  sgpr_count(6)\n  vgpr_count(8)\n  wave_size(64)\n\n  \
                  v_mov_b32 v0, 1 // 000000000000: 7E000281\n  s_endpgm // 000000000004: BF810000\nend\n";
    let build =
        Reader::new().arch("gfx1030".parse().unwrap()).build([memory(shader)], &mut Log::default());
    assert_eq!(build.errors(), []);
    let opcodes = build.kernels()[0].mix().unwrap().opcodes;
    assert_eq!(
        ["v_mov_b32", "s_endpgm", "asic"].map(|it| opcodes.contains_key(it)),
        [true, true, false]
    );
}

#[test]
fn a_listing_that_lacks_lines_rules_no_instruction_out() {
    let whole = text("mark-12.6-sm_90a.cubin.sass");
    let without = |part: &str| {
        each_line(&whole, |line| if line.contains(part) { "" } else { line }.to_owned())
    };
    assert_eq!(
        [forbid("STG"), forbid("LDG")].map(|gate| verdict(&gate, memory(whole.clone()))),
        ["failed", "passed"]
    );
    assert_eq!(
        [forbid("STG"), require("STG"), forbid("EXIT")]
            .map(|gate| verdict(&gate, memory(without("STG")))),
        ["unsure", "unsure", "failed"]
    );
    assert_eq!(verdict(&forbid("LDG"), memory(without("/*0000*/"))), "unsure");
    let amd = "0000000000001000 <k>:\n\tv_mov_b32_e32 v0, 1 // 000000001000: 7E000281\n\ts_endpgm // 00000000100C: BF810000\n";
    assert_eq!(verdict(&forbid("global_store"), memory(amd)), "unsure");
    assert_eq!(verdict(&forbid("global_store"), memory(amd.replace("100C", "1004"))), "passed");
}

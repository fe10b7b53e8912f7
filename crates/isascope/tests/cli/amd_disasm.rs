//! `disasm` and `stats` on AMD's code objects.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{
    Scratch, assert_contains, assert_same_text, built, bytes, isascope, replaced, sample,
};

fn tool(line: &str, paths: &[&Path]) -> String {
    let (program, flags) = line.split_once(' ').unwrap();
    let output = Command::new(program).args(flags.split(' ')).args(paths).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn assembled(scratch: &Scratch, processor: &str, source: &str) -> PathBuf {
    let object = scratch.path(&format!("{processor}.o"));
    let line = format!("llvm-mc-22 -triple=amdgcn-amd-amdhsa -filetype=obj -mcpu={processor} -o");
    tool(&line, &[&object, &scratch.write("k.s", source)]);
    object
}

#[test]
fn the_sample_reads_with_labels_and_without_its_padding() {
    let text = isascope("disasm --arch gfx1100 -k saxpy").arg(sample("saxpy.hipfb")).stdout();
    // From `llvm-objdump-22 -d`, where the branch goes to <…+0x84>.
    assert_contains(
        &text,
        &[
            "  0018  v_cmp_gt_u32_e32 vcc_lo, s2, v0\n",
            "  0020  s_cbranch_execz .L0\n",
            ".L0:\n  0084  s_endpgm\n  (30 instructions of padding)\n",
        ],
    );
    let found =
        isascope("disasm --grep ^ds_store --color always").arg(sample("saxpy.hipfb")).stdout();
    assert_contains(&found, &["\x1b[1mds_store_b32\x1b[0m \x1b[36mv1\x1b[0m"]);
}

#[test]
fn a_word_that_is_no_instruction_is_unknown_and_the_rest_goes_on() {
    let scratch = Scratch::new();
    isascope("extract --arch gfx1100 -o").arg(scratch.root()).arg(sample("saxpy.hipfb")).stdout();
    // `s_waitcnt lgkmcnt(0)` on gfx11.
    let broken = replaced(
        &fs::read(scratch.root().join(&scratch.list("")[0])).unwrap(),
        &0xbf89_fc07u32.to_le_bytes(),
        &[0xff; 4],
    );
    let outcome = isascope("disasm --arch gfx1100 -k saxpy").stdin(broken.clone()).finish();
    assert_eq!(outcome.status, 0);
    assert_contains(&outcome.stdout, &["0010  .unknown 0xffffffff\n  0014  s_delay_alu"]);
    assert_contains(&outcome.stderr, &["2 instructions (gfx1100) left as .unknown"]);
    let rows = isascope("stats --sequence --arch gfx1100 -k saxpy --format csv")
        .stdin(broken)
        .finish()
        .stdout;
    let row = rows.lines().find(|row| row.contains("v_cmp_gt_u32")).unwrap();
    assert_contains(row, &[",,unknown,,gfx1100,"]);
}

#[test]
fn a_processor_without_a_table_is_listed_but_not_guessed_at() {
    // The low byte of `e_flags` becomes that of gfx700.
    let mut old = bytes("amd/v4.o");
    old[48] = 0x22;
    assert_contains(&isascope("ls").stdin(old.clone()).stdout(), &["gfx700"]);
    assert_contains(
        &isascope("disasm").stdin(old).error(),
        &["not decoded: there is no decoder for gfx700"],
    );
    let vendor = isascope("disasm --decoder vendor").arg(built("amd/v4.o")).error();
    assert_contains(&vendor, &["only for NVIDIA's code"]);
}

#[test]
#[ignore = "needs LLVM 22"]
fn the_vendor_style_is_the_output_of_objdump_with_llvm22() {
    let scratch = Scratch::new();
    let source = "
        s_nop 0
        .type first,@function
        first: s_cbranch_scc0 inside
        .Lback: s_call_b64 s[0:1], second
        inside: s_branch .Lback
        s_branch far
        s_endpgm
        .fill 5, 4, 0
        .type second,@function
        second: v_mad_u64_u32 v[100:101], s[100:101], v100, v101, v[102:103] clamp
        s_branch .Lback
        far: s_endpgm
        .section .text.other,\"ax\"
        .type third,@function
        third: s_endpgm";
    let banked = "s_set_vgpr_msb 0xe4\nv_fma_f32 v1, v2, -|v3|, v4\n\
                  v_dual_add_f32 v0, v1, v2 :: v_dual_fmac_f32 v3, v4, v5\nds_store_2addr_b32 v1, v2, v3\n\
                  global_store_b64 v[2:3], v[4:5], off\ns_branch 0\nv_mov_b32 v1, v2\n";
    isascope("extract -o").arg(scratch.path("sample")).arg(sample("saxpy.hipfb")).stdout();
    let extracted =
        scratch.list("sample").into_iter().map(|name| scratch.path("sample").join(name));
    let fixtures = ["amd/bare.o", "amd/v3.o", "amd/v4.o", "amd/v5.hsaco"].map(built);
    let made = [assembled(&scratch, "gfx900", source), assembled(&scratch, "gfx1250", banked)];
    for file in made.into_iter().chain(fixtures).chain(extracted) {
        let is_wide = isascope("ls").arg(&file).fields("wave_size").contains(&"64".to_owned());
        let theirs = tool(
            if is_wide {
                "llvm-objdump-22 -d --mattr=+wavefrontsize64"
            } else {
                "llvm-objdump-22 -d"
            },
            &[&file],
        );
        assert_same_text(&isascope("disasm --style vendor").arg(&file).stdout(), &theirs);
    }
}

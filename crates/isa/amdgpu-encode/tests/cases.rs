//! Spellings that people write, against llvm-mc's bytes.

use isascope_amdgpu_encode::TableEncoder;
use isascope_amdgpu_source::{ItemKind, Options, assemble};

/// Its bytes in hexadecimal, unless it is refused.
fn encode(processor: &str, text: &str) -> Option<String> {
    let options = Options { processor: Some(processor), ..Options::default() };
    let assembly = assemble(text.as_bytes(), &options, &mut TableEncoder::default()).unwrap();
    let section = &assembly.sections[0];
    let digits = section.bytes.iter().map(|byte| format!("{byte:02x}"));
    (section.items[0].kind == ItemKind::Instruction).then(|| digits.collect())
}

#[test]
fn each_spelling_gives_the_bytes_of_llvm_mc() {
    let mut wrong = Vec::new();
    for line in include_str!("cases.tsv").lines().skip(1) {
        let [processor, text, bytes] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let ours = encode(processor, text);
        wrong.extend((ours.as_deref() != Some(bytes)).then(|| format!("{line}\t{ours:?}")));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn what_does_not_fit_is_refused() {
    for text in [
        "v_mov_b32 v256, 0",
        "v_mov_b32 v0, 0x100000000",
        "v_mov_b32 v0, v1, v2",
        "v_mov_b32 v0, v1 glc",
        "v_add_f16 v0, 1e9, v1",
        "v_add_f32_e32 v0, v1, s2",
        "v_fma_f32 v0, v1, v2, 0.1",
        "s_add_u32 s0, 100, 101",
        "s_mov_b64 s[1:2], 0",
        "s_waitcnt lgkmcnt(16)",
        "s_nop 0x10000",
        "ds_read_b32 v0, v1 offset:65536",
        "ds_read_b32 v0, v1 offset:4 offset:8",
        "global_load_dword v0, v[0:1], off offset:4096",
        "v_mfma_f32_4x4x1f32 a[0:3], v0, v1, 0",
    ] {
        assert_eq!(encode("gfx906", text), None, "{text}");
    }
}

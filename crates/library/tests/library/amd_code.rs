//! AMD's decoded code, against what LLVM's tools make and print.

use std::collections::BTreeMap;
use std::path::PathBuf;

use isascope_library::Reader;

use crate::amd::llvm22;
use crate::files::{Scratch, built};
use crate::mix::sequences;
use crate::support::{fields, notes, read};

fn assembled(scratch: &Scratch, processor: &str, source: &str) -> PathBuf {
    let object = scratch.path(&format!("{processor}.o"));
    let flags = format!("-triple=amdgcn-amd-amdhsa -filetype=obj -mcpu={processor} -o");
    llvm22("llvm-mc-22", &flags, &[&object, &scratch.write("k.s", source)]);
    object
}

#[test]
fn padding_has_operands_too() {
    let kernels = read(crate::files::sample("saxpy.hipfb"));
    let all = kernels.iter().flat_map(crate::support::instructions);
    let nops = Vec::from_iter(all.filter(|it| it.text == "s_nop 0"));
    let in_code = kernels.iter().map(|it| it.disassemble(isascope_library::Decoder::Own).unwrap());
    assert!(in_code.into_iter().any(|it| it.code().len() < it.instructions().len()));
    assert!(!nops.is_empty());
    for nop in nops {
        assert_eq!(fields(&nop.operands, "text kind value"), ["0 immediate 0"]);
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn opcodes_are_counted_as_objdump_prints_them_with_llvm22() {
    let listing = llvm22("llvm-objdump-22", "-d", &[&built("amd/v5.hsaco")]);
    let mut wanted = BTreeMap::new();
    for mnemonic in listing.lines().filter_map(|line| line.strip_prefix('\t')?.split(' ').next()) {
        *wanted
            .entry(mnemonic.trim_end_matches("_e32").trim_end_matches("_e64").to_owned())
            .or_insert(0) += 1;
    }
    let mut ours = BTreeMap::new();
    for (opcode, count) in
        read(built("amd/v5.hsaco")).iter().flat_map(|it| it.mix().unwrap().opcodes)
    {
        *ours.entry(opcode).or_insert(0) += count;
    }
    for counts in [&mut ours, &mut wanted] {
        counts.retain(|opcode, _| !["s_nop", "s_code_end"].contains(&opcode.as_str()));
    }
    assert_eq!(ours, wanted);
}

#[test]
#[ignore = "needs LLVM 22"]
fn a_relocation_is_noted_beside_its_instruction_with_llvm22() {
    let scratch = Scratch::new();
    let object =
        assembled(&scratch, "gfx942", "s_getpc_b64 s[0:1]\ns_add_u32 s0, s0, table@rel32@lo+4\n");
    assert_eq!(notes(&read(object)[0], "relocation"), ["0004 table@rel32@lo+4"]);
}

#[test]
#[ignore = "needs LLVM 22"]
fn an_indexed_operand_has_no_known_producer_with_llvm22() {
    let scratch = Scratch::new();
    let source = "v_mov_b32 v1, 0\ns_set_gpr_idx_on s0, gpr_idx(SRC0)\nv_mov_b32 v0, v1\ns_set_gpr_idx_off\n";
    let kernels = sequences(Reader::new(), assembled(&scratch, "gfx900", source));
    assert_eq!(fields(&kernels[0], "distance")[..3], ["0", "0", "null"]);
}

//! Keys are those of LLVM's guide to AMDGPU, and encodings those of the MessagePack specification.

use super::reader::Reader;
use super::*;

fn from_yaml(text: &str) -> Vec<Kernel> {
    let mut kernels = Vec::new();
    read_yaml(text, &mut |kernel| kernels.push(kernel)).unwrap();
    kernels
}

#[test]
fn every_type_is_passed_over_whole() {
    let values: [&[u8]; 10] = [
        b"\xc4\x02ab",
        b"\xc7\x01\x05a",
        b"\xcb12345678",
        b"\xd1\xff\xfe",
        b"\xd5\x05ab",
        b"\xda\x00\x01a",
        b"\xdc\x00\x02\xc0\x91\xff",
        b"\xdf\x00\x00\x00\x01\xa1k\x81\x01\x02",
        b"\xcf12345678",
        b"\xc3",
    ];
    for value in values {
        let mut reader = Reader { rest: value };
        assert!(reader.value().is_some() && reader.rest.is_empty(), "{value:x?}");
        assert!(Reader { rest: &value[..value.len() - 1] }.value().is_none(), "{value:x?}");
    }
}

#[test]
fn both_forms_and_both_versions_say_the_same() {
    let note = b"\x81\xaeamdhsa.kernels\x91\x86\xa5.name\xa1k\xab.vgpr_count\xcd\x01\x00\
        \xb1.vgpr_spill_count\x00\xb1.sgpr_spill_count\x02\xb3.uses_dynamic_stack\xc3\xa5.args\x93\
        \x82\xa7.offset\x00\xa5.size\x04\x83\xa5.name\xa1p\xa7.offset\x08\xa5.size\x08\
        \x83\xa7.offset\x10\xa5.size\x08\xab.value_kind\xabhidden_none";
    let mut kernels = from_yaml(
        "amdhsa.kernels:
  - { .name: k, .vgpr_count: 0x100, .vgpr_spill_count: &z 0, .sgpr_spill_count: 2, .uses_dynamic_stack: true,
      .args: [{ .offset: *z, .size: 4 }, { .name: p, .offset: 8, .size: 8 }] }
---
Kernels:
  - Name: k
    Args: [{ Size: 4, Align: 4 }, { Name: p, Size: 8, Align: 8 }, { Size: 8, Align: 8, ValueKind: HiddenNone }]
    CodeProps: { NumVGPRs: 256, NumSpilledSGPRs: 2, IsDynamicCallStack: true }",
    );
    read_message_pack(note, &mut |kernel| kernels.push(kernel)).unwrap();
    assert_eq!(kernels.len(), 3);
    for Kernel { name, resources, .. } in kernels {
        assert_eq!((name.as_deref(), resources.vgpr_count), (Some("k"), Some(256)));
        assert_eq!((resources.vgpr_spill_count, resources.sgpr_spill_count), (Some(0), Some(2)));
        assert_eq!(resources.uses_dynamic_stack, Some(true));
        let places =
            resources.arguments.unwrap().into_iter().map(|it| (it.name, it.offset, it.size));
        assert_eq!(Vec::from_iter(places), [(None, 0, 4), (Some("p".to_owned()), 8, 8)]);
    }
}

#[test]
fn a_shader_takes_what_its_stage_lacks_from_the_registers() {
    let kernels = from_yaml(
        "amdpal.pipelines:
  - .hardware_stages: { .cs: { .vgpr_count: 9 }, .ps: { .entry_point: main } }
    .registers: { '0x2e07 (X)': 64, 0x2e08: 2, 0x2e09: 1, 0x2e13: 0x10000 }",
    );
    let facts = kernels.iter().map(|Kernel { symbol, resources: it, .. }| {
        (symbol.as_deref().unwrap(), it.reqd_workgroup_size, it.group_segment_fixed_size)
    });
    // Bits 15 and up count LDS in 512 bytes.
    let expected = [("_amdgpu_cs_main", Some([64, 2, 1]), Some(1024)), ("main", None, Some(0))];
    assert_eq!(Vec::from_iter(facts), expected);
}

#[test]
fn depth_takes_no_stack_and_a_claimed_length_no_memory() {
    let deep = [&b"\x81\xa1k"[..], &vec![0x91; 1 << 20], b"\xc0"].concat();
    assert_eq!(read_message_pack(&deep, &mut drop), Ok(()));
    for marker in [0xc6, 0xc9, 0xdb, 0xdd, 0xdf] {
        let note = [&b"\x81\xaeamdhsa.kernels"[..], &[marker, 0xff, 0xff, 0xff, 0xff]].concat();
        assert!(read_message_pack(&note, &mut drop).is_err(), "{marker:#x}");
    }
    let nested = format!("deep:\n{}x\nKernels: [{{ Name: k }}]", "- ".repeat(100_000));
    assert_eq!(from_yaml(&nested).len(), 1);
}

//! Text, registers and counters of chosen instructions, with no LLVM at hand.

use std::collections::BTreeSet;

use isascope_amdgpu_decode::{Banks, Table, WaveSize, register};
use isascope_model::{Access, Direction};

fn bytes(words: &str) -> Vec<u8> {
    words.split(' ').flat_map(|word| u32::from_str_radix(word, 16).unwrap().to_le_bytes()).collect()
}

fn table(name: &str) -> &'static Table {
    match name.split_once('/') {
        Some((name, _)) => Table::for_processor(name, WaveSize::Wave64).unwrap(),
        None => Table::for_processor(name, WaveSize::Wave32).unwrap(),
    }
}

fn singly(accesses: impl IntoIterator<Item = Access>) -> BTreeSet<Access> {
    let split = |run: Access| {
        (run.first..run.first + run.count).map(move |first| Access { first, count: 1, ..run })
    };
    accesses.into_iter().flat_map(split).collect()
}

#[test]
fn each_case_has_its_text_registers_and_counters() {
    let cases =
        Vec::from_iter(include_str!("cases.tsv").lines().filter(|line| !line.starts_with('#')));
    assert!(cases.len() > 50);
    for case in cases {
        let [name, words, text, reads, writes, counters] = Vec::from_iter(case.split('\t'))[..]
        else {
            panic!("{case}")
        };
        let (code, mut ours, mut accesses) = (bytes(words), Vec::new(), Vec::new());
        let decoded = table(name).decode(&code, &mut ours).expect(case);
        assert_eq!(
            (String::from_utf8(ours).unwrap().as_str(), decoded.fit.len),
            (text, code.len())
        );
        assert!(decoded.accesses(&code, Banks::default(), &mut accesses), "{case}");
        let listed =
            [(reads, Direction::Read), (writes, Direction::Write)].map(|(names, direction)| {
                Vec::from_iter(
                    names.split_whitespace().map(|name| register::parse(name, direction).unwrap()),
                )
            });
        assert_eq!(singly(accesses), singly(listed.concat()), "{case}");
        let raised =
            BTreeSet::from_iter(decoded.facts().counters.iter().map(|counter| counter.name()));
        assert_eq!(raised, counters.split(' ').filter(|name| *name != "-").collect(), "{case}");
    }
}

#[test]
fn what_llvm_refuses_has_no_text() {
    for (name, words, len) in [
        ("gfx900", "ffffffff ffffffff", None),
        // `v_mfma_f32_16x16x16_f16`, which gfx900 lacks.
        ("gfx900", "d3cd8000 04120500", None),
        // `v_mov_b32 v0, 0x…` without its literal.
        ("gfx900", "7e0002ff", None),
        // `v_add_f64 v[1:2], …`, where pairs must be even.
        ("gfx90a", "d2800001 00020100", Some(8)),
    ] {
        let mut text = Vec::new();
        let fit = table(name).decode(&bytes(words), &mut text).map(|decoded| decoded.fit);
        assert_eq!(
            (fit.map(|fit| (fit.len, fit.is_legal)), text.len()),
            (len.map(|len| (len, false)), 0),
            "{words}"
        );
    }
}

#[test]
fn an_indexed_move_may_use_any_register() {
    let code = bytes("be802a01"); // s_movrels_b32 s0, s1
    let decoded = table("gfx900").decode(&code, &mut Vec::new()).unwrap();
    assert_eq!(decoded.form.mnemonic, "s_movrels_b32");
    assert!(!decoded.accesses(&code, Banks::default(), &mut Vec::new()));
}

/// The text is that of `llvm-objdump-22`.
#[test]
fn a_mode_moves_registers_into_other_banks() {
    let (set, load) = (bytes("bf860041"), bytes("ee05407c 00000002 00000004"));
    let decode = |code| table("gfx1250").decode(code, &mut Vec::new()).unwrap();
    let (banks, mut text, mut accesses) =
        (Banks::default().after(decode(&set).form.mnemonic, &set), Vec::new(), Vec::new());
    decode(&load).write_banked(&load, banks, &mut text);
    assert_eq!(text, b"global_load_b64 v[2:3] /*v[258:259]*/, v[4:5] /*v[260:261]*/, off");
    assert!(decode(&load).accesses(&load, banks, &mut accesses));
    assert_eq!([accesses[0].first, accesses[1].first], [258, 260]);
}

#[test]
fn no_word_crashes_any_table() {
    let (mut random, mut known) = (fastrand::Rng::with_seed(1), 0);
    for name in Table::processors() {
        for _ in 0..500 {
            let code = Vec::from_iter((0..random.usize(..24)).map(|_| random.u8(..)));
            if let Some(decoded) = table(name).decode(&code, &mut Vec::new()) {
                assert!(decoded.fit.len <= code.len());
                known += usize::from(decoded.accesses(&code, Banks::default(), &mut Vec::new()));
            }
        }
    }
    assert!(known > 5000, "{known}");
}

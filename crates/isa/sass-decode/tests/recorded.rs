//! Holds the tables against answers that `cargo xtask fixtures` recorded from `nvdisasm`.

use std::collections::BTreeSet;

use isascope_model::{Access, Direction, RegisterFile};
use isascope_sass_decode::Table;

/// Each line's table, word and remaining columns.
fn rows(file: &'static str) -> Vec<(&'static Table, u128, Vec<&'static str>)> {
    let row = |line: &'static str| {
        let columns: Vec<&str> = line.split('\t').collect();
        let table = Table::for_arch(columns[0]).unwrap_or_else(|| panic!("no table for {line}"));
        (table, u128::from_str_radix(columns[1], 16).unwrap(), columns[2..].to_vec())
    };
    let rows: Vec<_> = file.lines().filter(|line| !line.starts_with('#')).map(row).collect();
    assert!(rows.len() > 500);
    rows
}

fn line(table: &Table, word: u128, offset: u64) -> Option<String> {
    let decoded = table.decode(word)?;
    let mut text = Vec::new();
    decoded.write_text(offset, &mut text);
    Some(String::from_utf8(text).unwrap() + decoded.terminator())
}

fn accesses(arch: &str, word: u128) -> Vec<Access> {
    let mut accesses = Vec::new();
    assert!(Table::for_arch(arch).unwrap().decode(word).unwrap().accesses(&mut accesses));
    accesses
}

#[test]
fn text_is_the_vendors_and_illegal_words_are_refused() {
    for (table, word, columns) in rows(include_str!("recorded/text.tsv")) {
        let expected = Some(columns[1]).filter(|&text| text != "illegal");
        assert_eq!(
            line(table, word, columns[0].parse().unwrap()).as_deref(),
            expected,
            "{word:#x}"
        );
    }
}

#[test]
fn accesses_are_the_vendors() {
    for (table, word, columns) in rows(include_str!("recorded/accesses.tsv")) {
        let mut runs = Vec::new();
        assert!(table.decode(word).unwrap().accesses(&mut runs), "{}", columns[1]);
        let registers = |run: Access| {
            let letter = if run.direction == Direction::Read { 'r' } else { 'w' };
            (run.first..run.first + run.count)
                .map(move |at| format!("{}{at}{letter}", run.file.name()))
        };
        let ours: BTreeSet<String> = runs.into_iter().flat_map(registers).collect();
        let expected: BTreeSet<String> = columns[0].split_whitespace().map(str::to_owned).collect();
        assert_eq!(ours, expected, "{}", columns[1]);
    }
}

#[test]
fn every_architecture_has_a_table_that_parses() {
    let plain = [70, 72, 75, 80, 86, 87, 88, 89, 90].map(|number| format!("sm_{number}"));
    let with_suffixes = [100, 101, 103, 107, 110, 120, 121]
        .into_iter()
        .flat_map(|number| ["", "a", "f"].map(|suffix| format!("sm_{number}{suffix}")));
    for arch in plain.into_iter().chain(["sm_90a".to_owned()]).chain(with_suffixes) {
        let table = Table::for_arch(&arch).unwrap_or_else(|| panic!("no table for {arch}"));
        assert_eq!(table.malformed_form(), None, "{arch}");
        assert_eq!(line(table, 0x000f_c000_0000_0000_0000_0000_0000_7918, 0).unwrap(), "NOP;");
    }
    assert!(Table::for_arch("sm_60").is_none());
}

/// `nvdisasm` marks no predicate for `PR`; bit n of the mask picks Pn.
#[test]
fn a_predicate_set_follows_its_mask() {
    const P2R: u128 = 0x000f_e200_0000_0000_0000_0005_ff04_7803;
    assert_eq!(line(Table::for_arch("sm_90").unwrap(), P2R, 0).unwrap(), "P2R R4, PR, RZ, 0x5 ;");
    let one = |file, first, direction| Access::new(file, first, 1, direction);
    let expected = [
        one(RegisterFile::R, 4, Direction::Write),
        one(RegisterFile::P, 0, Direction::Read),
        one(RegisterFile::P, 2, Direction::Read),
    ];
    assert_eq!(accesses("sm_90", P2R), expected);
}

/// `nvdisasm` marks all that a callee may touch; the instruction itself reads only the address.
#[test]
fn a_call_reads_only_its_address() {
    const CALL: u128 = 0x000f_ea00_03c0_0000_0000_0000_0400_7343;
    assert_eq!(line(Table::for_arch("sm_90").unwrap(), CALL, 0).unwrap(), "CALL.ABS.NOINC R4 ;");
    let address = Access::new(RegisterFile::R, 4, 2, Direction::Read);
    assert_eq!(accesses("sm_90", CALL), [address]);
}

/// Each pair is one word as `nvdisasm` prints it for a parent and for its heir.
#[test]
fn an_heir_has_its_own_habits() {
    const NAN: u128 = 0x000f_e400_0001_0100_7f80_0040_0404_7421;
    const MONITORED: u128 = 0x000f_c040_0000_0000_0000_0000_0000_7918;
    for (arch, word, expected) in [
        ("sm_75", NAN, "FADD.FTZ R4, -R4, +SNAN  ;"),
        ("sm_70", NAN, "FADD.FTZ R4, -R4, +QNAN  ;"),
        ("sm_80", MONITORED, "NOP;"),
        ("sm_86", MONITORED, "NOP ;"),
    ] {
        assert_eq!(line(Table::for_arch(arch).unwrap(), word, 0).unwrap(), expected, "{arch}");
    }
}

/// The second type is in bits 79, 84 and 85, and bit 84 alone is illegal. The text is `nvdisasm`'s.
#[test]
fn a_modifier_with_scattered_bits_has_all_its_values() {
    const QMMA: u128 = 0x000f_e200_0010_ac28_0040_4012_b828_727a;
    let text = line(Table::for_arch("sm_120a").unwrap(), QMMA, 0);
    assert_eq!(text.unwrap(), "QMMA.16832.F32.E4M3.E3M2 R40, R184, R18, R40 ;");
}

//! Compares the registers that each instruction form reads and writes with `nvdisasm -lrm narrow`.

use anyhow::Result;
use isascope_model::{Access, Arch, Direction, RegisterFile};
use isascope_sass_decode::{Decoded, Table, word};
use isascope_sass_learn::life_ranges::{self, LifeRanges};
use rustc_hash::FxHashSet;

use super::tally::{self, Tally};
use crate::tools;

/// `@P0`, which lets the oracle get past an instruction that leaves the straight line.
const GUARD_MASK: u128 = 0xf000;
/// The oracle gives these the effects of the whole callee, or will not follow them.
const UNCOMPARABLE: [&str; 2] = ["CALL", "JMP"];

pub fn check(arch: Arch, words: &[u128]) -> Result<Tally> {
    let table = super::table(arch)?;
    let mut tally = Tally::default();
    let mut forms = FxHashSet::default();
    let mut probes = Vec::new();
    for &word in words {
        let Some(text) = tally::line(table, word & !GUARD_MASK, 0) else {
            tally.unknown.add(word, || "no text".to_owned());
            continue;
        };
        if forms.insert((word::opcode(word), form_of(&text))) {
            match falling_through(table, word & !GUARD_MASK) {
                Some(probe) if !UNCOMPARABLE.iter().any(|name| text.contains(name)) => {
                    probes.push(probe)
                }
                _ => tally.unchecked += 1,
            }
        }
    }

    let oracle = LifeRanges::new(tools::nvdisasm_for(arch)?.0, &tools::ptxas_for(arch)?)?;
    for (&word, expected) in probes.iter().zip(oracle.accesses(&probes)?) {
        let text = tally::line(table, word, 0).unwrap_or_default();
        match (table.decode(word).and_then(single_registers), expected) {
            (_, None) => tally.unchecked += 1,
            (None, _) => tally.unknown.add(word, || text),
            (Some(ours), Some(expected)) if agree(arch, &text, &ours, &expected) => {
                tally.exact += 1
            }
            (Some(ours), Some(expected)) => {
                let [ours, expected] =
                    [ours, expected].map(|accesses| life_ranges::to_line(&accesses));
                tally.wrong.add(word, || format!("{text}  {ours} should be  {expected}"));
            }
        }
    }
    Ok(tally)
}

/// The text without register numbers and long immediates. Short ones can be component masks.
fn form_of(text: &str) -> String {
    let mut form = String::new();
    for (at, token) in text.split([' ', ',', '[', ']', '+']).enumerate() {
        let is_kept = at < 2 || token.starts_with("0x") && token.len() == 3;
        let (name, modifiers) =
            token.split_once('.').filter(|_| token.contains('R')).unwrap_or((token, ""));
        match name.trim_start_matches(['-', '|', '!', '~']) {
            _ if is_kept => form.push_str(token),
            name if name.starts_with(|first: char| first.is_ascii_digit()) => form.push('0'),
            name => form.extend([
                name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '|'),
                modifiers,
            ]),
        }
        form.push(' ');
    }
    form.replace("reuse", "")
}

/// The word with its branch target, if it has one, moved to the next instruction.
fn falling_through(table: &Table, word: u128) -> Option<u128> {
    const NEXT: i64 = 16;
    let target = |word| table.decode(word)?.target(0);
    if target(word).is_none() {
        return Some(word);
    }
    let in_target = |bit: &u128| {
        bit & word::OPCODE_MASK == 0
            && target(word ^ bit).is_some_and(|to| Some(to) != target(word))
    };
    let cleared =
        (0..128).map(|bit| 1 << bit).filter(in_target).fold(word, |word, bit| word & !bit);
    (target(cleared) == Some(NEXT)).then_some(cleared)
}

fn single_registers(decoded: Decoded<'_>) -> Option<Vec<Access>> {
    let mut runs = Vec::new();
    decoded.accesses(&mut runs).then_some(())?;
    let singles = |run: Access| {
        (run.first..run.first + run.count).map(move |first| Access { first, count: 1, ..run })
    };
    let mut accesses: Vec<Access> = runs.into_iter().flat_map(singles).collect();
    accesses.sort_unstable();
    accesses.dedup();
    Some(accesses)
}

/// Equality, but for the oracle's known flaws.
fn agree(arch: Arch, text: &str, ours: &[Access], expected: &[Access]) -> bool {
    ours.iter().all(|access| expected.contains(access) || is_unmarked(arch, text, access))
        && expected.iter().all(|access| ours.contains(access) || is_false_write(text, access))
}

fn is_predicate(access: &Access) -> bool {
    matches!(access.file, RegisterFile::P | RegisterFile::UP)
}

/// Whether the oracle can leave out an access to one register.
pub(super) fn is_unmarked(arch: Arch, text: &str, access: &Access) -> bool {
    // Its listing ends at UR62, though sm_100 has more, and leaves out UR2 on sm_87.
    let is_left_out = access.first >= 63 || access.first == 2 && arch.sm_number() == Some(87);
    // It marks nothing for the predicates that `PR` stands for.
    is_predicate(access) && text.contains("PR,") || access.file == RegisterFile::UR && is_left_out
}

/// The oracle marks the predicate that a load reads, its last operand, as written too.
pub(super) fn is_false_write(text: &str, access: &Access) -> bool {
    access.direction == Direction::Write
        && is_predicate(access)
        && (text.starts_with("LD") || text.contains(" LD"))
        && text.trim_end_matches([' ', ';']).ends_with(&format!("P{}", access.first))
}

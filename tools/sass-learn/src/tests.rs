//! Learns a made-up instruction that has the habits of real ones.

use isascope_sass_decode::word;

use crate::cover::Cover;
use crate::nvdisasm::Answer;
use crate::oracle::Oracle;
use crate::rounds::join_all;
use crate::sections::Sections;
use crate::uses::Uses;
use crate::{emit, sample, sweep};

const OPCODE: u16 = 0x224;

/// It has a guard, modifiers that must suit each other, an alias for one value of an immediate, an
/// operand that is left out at its default, and a relative target.
fn print(word: u128, offset: u32) -> Option<String> {
    let bits = |low: u32, len: u32| (word >> low) as usize & ((1 << len) - 1);
    let register =
        |low| if bits(low, 8) == 255 { "RZ".to_owned() } else { format!("R{}", bits(low, 8)) };
    if word::opcode(word) != OPCODE || bits(72, 2) + bits(84, 2) == 5 {
        return None;
    }
    let guard = match (bits(15, 1), bits(12, 3)) {
        (0, 7) => String::new(),
        (_, 7) => "@!PT ".to_owned(),
        (not, number) => format!("@{}P{number} ", ["", "!"][not]),
    };
    let alias = if bits(24, 8) == 255 && bits(32, 16) == 0 { ".ZERO" } else { "" };
    let (to, from) =
        (["", ".U8", ".U16", ".INVALID3"][bits(72, 2)], [".A", "", ".B", ".C"][bits(84, 2)]);
    let carry = if bits(81, 3) == 7 { String::new() } else { format!(" P{},", bits(81, 3)) };
    let target = i64::from(offset) + 16 + 4 * i64::from(bits(48, 16) as i16);
    let target = format!("{}{:#x}", if target < 0 { "-" } else { "" }, target.abs());
    let (result, sign, source) = (register(16), ["", "-"][bits(75, 1)], register(24));
    Some(format!(
        "{guard}MADE{alias}{to}{from} {result},{carry} {sign}{source}, {:#x}, {target} ;",
        bits(32, 16)
    ))
}

#[test]
fn a_made_up_instruction_is_learned_exactly() {
    let answer = |(at, &word): (usize, &u128)| {
        let offset = 16 * (at as u32 + 1);
        Some(Answer { line: print(word, offset)?.into(), offset })
    };
    let folder = tempfile::tempdir().unwrap();
    let source = Box::new(move |words: &[u128]| Ok(words.iter().enumerate().map(answer).collect()));
    let oracle = Oracle::open(&folder.path().join("answers"), source).unwrap();
    let learn = async {
        let seeds = sweep::fillings(OPCODE, 0..20).collect();
        let (cover, uses) = (Cover::learn(&oracle, OPCODE, seeds, &[]).await, Uses::default());
        join_all(cover.drafts.iter().map(|draft| emit::form(draft, &uses, &oracle))).await.concat()
    };
    let table = Sections([(OPCODE, oracle.run(learn).unwrap())].into()).table();

    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let mut word = rng.u128(..) & !word::OPCODE_MASK | word::from_opcode(OPCODE);
        if rng.bool() {
            word = word & !(0xffff << 32) | 0xff << 24;
        }
        word = sample::with_random_stall(word, &mut rng);
        let mut text = Vec::new();
        let ours = table.decode(word).map(|decoded| {
            decoded.write_text(0x400, &mut text);
            String::from_utf8(text).unwrap() + decoded.terminator()
        });
        assert_eq!(ours, print(word, 0x400).filter(|text| !text.contains("INVALID")), "{word:#x}");
    }
}

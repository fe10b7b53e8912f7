//! The shape of an instruction: a hash of all in it that renaming and moving leave as it is.

use std::hash::BuildHasher;

use isascope_model::{Access, Certainty, Piece, Reference, Referent};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{Build, mix};

/// What is hashed of one instruction's text.
#[derive(Clone, Copy, Default)]
pub(super) struct Hashes {
    pub(super) shape: u64,
    /// The numbers of the registers that the shape leaves out.
    pub(super) registers: u64,
    /// Which operands have the scheduler's hint.
    pub(super) hints: u64,
    /// Its literals, such as the offset of an address.
    pub(super) numbers: u64,
}

/// Those of each instruction. With `is_literal`, registers are a part of the shape.
pub(super) fn hash_all(build: Build<'_>, is_literal: bool) -> Vec<Hashes> {
    let Build { code, symbol_refs, .. } = build;
    let names = FxHashSet::from_iter(code.flow.names.iter().map(|each| each.name.as_str()));
    let mut references = &symbol_refs.references[..];
    let hash_one = |(index, instruction)| {
        let own = references.iter().take_while(|each| each.index as usize == index).count();
        let own = references.split_off(..own).unwrap_or_default();
        let effect = code.effects.at(index);
        let is_renamable = !is_literal && effect.certainty != Certainty::Unknown;
        let accesses = if is_renamable { effect.accesses } else { &[] };
        let (mut hashes, mut end, mut operands) = (Hashes::default(), 0, 0);
        let text = code.listing.text_before_target(instruction).trim_end();
        code.listing.lex(text, &mut |piece, word| {
            let start = end;
            end += word.len();
            let is_replaced = |it: &Reference| it.operand.start <= start && end <= it.operand.end;
            if own.iter().any(is_replaced) {
                return;
            }
            let (guard, name) =
                word.split_at(word.len() - word.trim_start_matches(['@', '!']).len());
            let is_register = match piece {
                Piece::Modifier if Some(word) == symbol_refs.hint => {
                    return hashes.hints |= 1 << (operands % 64);
                }
                Piece::Register | Piece::Predicate | Piece::Guard | Piece::Name
                    if !names.is_empty() =>
                {
                    is_renamable && names.contains(name)
                }
                Piece::Register | Piece::Predicate | Piece::Guard => is_accessed(name, accesses),
                _ => false,
            };
            let whole = FxBuildHasher.hash_one(word);
            if is_register {
                // A half of a register is told by a suffix.
                let half = name.split_once('.').map_or(0, |(_, half)| FxBuildHasher.hash_one(half));
                hashes.shape = mix(hashes.shape, half ^ guard.len() as u64);
                hashes.registers = mix(hashes.registers, whole);
                operands += 1;
            } else if piece == Piece::Punctuation {
                // A reference can take a sign from it, and leave the rest.
                let kept = word.bytes().zip(start..).filter(|(byte, at)| {
                    *byte != b' ' && !own.iter().any(|it| it.operand.contains(at))
                });
                hashes.shape = kept.fold(hashes.shape, |hash, (byte, _)| mix(hash, byte.into()));
            } else {
                hashes.shape = mix(hashes.shape, whole);
                hashes.numbers ^= if piece == Piece::Number { whole } else { 0 };
            }
        });
        for access in accesses {
            let fixed = access.file.prefix().map_or(access.first + 1, |_| 0);
            let form =
                (access.file as u64) << 4 | (access.direction as u64) << 2 | access.part as u64;
            hashes.shape =
                mix(hashes.shape, form << 48 | u64::from(fixed) << 32 | u64::from(access.count));
        }
        for reference in own {
            let name = if let Referent::Named(name) = &reference.referent { name } else { "" };
            hashes.shape = mix(hashes.shape, FxBuildHasher.hash_one(name));
        }
        hashes
    };
    code.listing.code().iter().enumerate().map(hash_one).collect()
}

/// Whether an operand such as `R4` or `v[2:3]` is among the accesses, so that its value is followed.
fn is_accessed(name: &str, accesses: &[Access]) -> bool {
    let Some(at) = name.bytes().position(|byte| byte.is_ascii_digit()) else { return false };
    let digits = name.bytes().skip(at).take_while(u8::is_ascii_digit);
    let number =
        digits.fold(0u32, |sum, digit| sum.wrapping_mul(10).wrapping_add((digit - b'0').into()));
    let prefix = Some(name[..at].trim_end_matches('['));
    accesses.iter().any(|it| number.wrapping_sub(it.first) < it.count && it.file.prefix() == prefix)
}

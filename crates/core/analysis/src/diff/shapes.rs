//! The shape of an instruction: a hash of all in it that renaming and moving leave as it is.
//!
//! The types of its words tell what may differ. All else counts as it is spelled, so that a
//! modifier which nothing here knows of still makes a difference.

use std::hash::BuildHasher;

use isascope_model::operand::{Value, Word};
use isascope_model::{
    Access, Certainty, InstId, Modifier, Part, Piece, Reference, Referent, Register,
};
use rustc_hash::FxBuildHasher;

use super::build::{Build, mix};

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
    let (mut references, mut words) = (&symbol_refs.references[..], Vec::new());
    let hash_one = |index| {
        let own = references.iter().take_while(|each| each.index == index).count();
        let own = references.split_off(..own).unwrap_or_default();
        let effect = code.effects.at(index);
        let is_renamable = !is_literal && effect.certainty != Certainty::Unknown;
        let accesses = if is_renamable { effect.accesses } else { &[] };
        let is_followed = |named: Access| match code.flow.names.is_empty() {
            true => {
                let register = Register { file: named.file, number: named.first };
                named.file.prefix().is_some() && accesses.iter().any(|it| it.contains(register))
            }
            // Only an access gives a virtual register its number.
            false => is_renamable,
        };
        let (mut hashes, mut operands, text) = (Hashes::default(), 0, code.text(index));
        code.operands().read_words(index, &mut words);
        for &Word { piece, ref span, value } in &words {
            let is_replaced =
                |it: &Reference| it.operand.start <= span.start && span.end <= it.operand.end;
            let spelling = &text[span.clone()];
            match value {
                _ if own.iter().any(is_replaced) => {}
                Value::Label(_) => {}
                Value::Suffix(Modifier::Reuse) => hashes.hints |= 1 << (operands % 64),
                Value::Register(named) if is_followed(named) => {
                    let half = match named.part {
                        Part::Whole => 0,
                        Part::Low => FxBuildHasher.hash_one("l"),
                        Part::High => FxBuildHasher.hash_one("h"),
                    };
                    let guard =
                        (piece == Piece::Guard).then(|| 1 + u64::from(spelling.starts_with("@!")));
                    hashes.shape = mix(hashes.shape, half ^ guard.unwrap_or(0));
                    hashes.registers = mix(hashes.registers, FxBuildHasher.hash_one(spelling));
                    operands += 1;
                }
                _ if piece == Piece::Punctuation => {
                    // A reference can take a sign from it, and leave the rest.
                    let kept = spelling.bytes().zip(span.start..).filter(|(byte, at)| {
                        *byte != b' ' && !own.iter().any(|it| it.operand.contains(at))
                    });
                    hashes.shape =
                        kept.fold(hashes.shape, |hash, (byte, _)| mix(hash, byte.into()));
                }
                _ => {
                    let whole = FxBuildHasher.hash_one(spelling);
                    hashes.shape = mix(hashes.shape, whole);
                    hashes.numbers ^= if piece == Piece::Number { whole } else { 0 };
                }
            }
        }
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
    InstId::up_to(code.len()).map(hash_one).collect()
}

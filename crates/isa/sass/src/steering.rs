//! A quick test of where an instruction sends control, from its text alone.

use isascope_model::Steering;
use isascope_model::operand::Value;

use crate::syntax;

/// That of an instruction with this text.
#[inline]
pub fn steering(text: &[u8]) -> Steering {
    let unguarded = match text {
        [b'@', ..] => text.splitn(2, |&byte| byte == b' ').nth(1).unwrap_or_default(),
        _ => text,
    };
    let unguarded = unguarded.trim_ascii_start();
    match unguarded.first() {
        Some(b'B' | b'C' | b'E' | b'J' | b'K' | b'R' | b'S') => of_candidate(text, unguarded),
        _ => Steering::Straight,
    }
}

fn of_candidate(text: &[u8], unguarded: &[u8]) -> Steering {
    let end_of = |ends: fn(&u8) -> bool| unguarded.iter().position(ends).unwrap_or(unguarded.len());
    let parts = || {
        let (mnemonic, operands) = unguarded.split_at(end_of(|&it| it == b' '));
        let diverges = mnemonic.split(|&it| it == b'.').any(|it| matches!(it, b"DIV" | b"CONV"));
        let is_guarded = syntax::guard(text).is_some_and(|it| it != (Value::True, false));
        (operands.trim_ascii(), is_guarded || diverges)
    };
    match &unguarded[..end_of(|it| matches!(it, b' ' | b'.'))] {
        b"BRA" => {
            let (operands, is_conditional) = parts();
            Steering::Jump { is_conditional: is_conditional || operands.contains(&b',') }
        }
        opcode @ (b"EXIT" | b"KILL" | b"RET" | b"RTT") => match parts() {
            ([] | [b'R', b'0'..=b'9', ..], is_conditional) => {
                Steering::Leave { returns: opcode[0] == b'R', is_conditional }
            }
            _ => Steering::Computed,
        },
        b"CALL" | b"JCAL" => Steering::Call,
        b"BRX" | b"BRXU" | b"JMX" | b"JMXU" | b"JMP" | b"CAL" | b"SYNC" | b"BRK" | b"CONT" => {
            Steering::Computed
        }
        _ => Steering::Straight,
    }
}

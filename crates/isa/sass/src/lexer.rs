//! The pieces of an instruction's text, whether it came from our decoder, the vendor's or a file.

use isascope_model::{Piece, lex_guarded, piece_len};

/// Opcodes whose last operand, if it is a number, is a place in the same function. The second
/// row is for architectures before sm_70.
const RELATIVE: [&str; 11] = [
    "BRA", "BSSY", "CALL", "LEPC", "WARPSYNC", //
    "CAL", "PBK", "PCNT", "PEXIT", "PRET", "SSY",
];

/// The opcode with its modifiers, and the operands.
pub(crate) fn split_mnemonic(text: &str) -> (&str, &str) {
    let unguarded = if text.starts_with('@') { at_space(text).1.trim_start() } else { text };
    at_space(unguarded)
}

/// In so short a text, a plain loop finds the first space sooner than `split_once`.
fn at_space(text: &str) -> (&str, &str) {
    let space = text.bytes().position(|byte| byte == b' ');
    space.map_or((text, ""), |at| (&text[..at], &text[at + 1..]))
}

pub(crate) fn parse_hex(text: &str) -> Option<u32> {
    u32::from_str_radix(text.strip_prefix("0x")?, 16).ok()
}

/// The number that ends an instruction's text, if it is a whole operand. After a register with no
/// comma, as in `RET.REL R20 0x0`, it is only the base that the register is added to.
pub(crate) fn last_operand(text: &str) -> Option<u32> {
    let operands = split_mnemonic(text).1;
    parse_hex(operands[operands.bytes().rposition(|it| it == b',').map_or(0, |at| at + 1)..].trim())
}

/// The branch target in text for which there is no decoded word to ask.
pub(crate) fn target_in_text(text: &str) -> Option<u32> {
    let mnemonic = split_mnemonic(text).0;
    let is_relative = match mnemonic.split('.').next()? {
        "CALL" => mnemonic.contains(".REL"),
        // Without the modifier, the number is a mask of threads.
        "WARPSYNC" => mnemonic.contains(".COLLECTIVE"),
        opcode => RELATIVE.contains(&opcode),
    };
    is_relative.then(|| last_operand(text)).flatten()
}

/// Splits text into typed pieces.
pub(crate) fn lex(text: &str, emit: &mut dyn FnMut(Piece, &str)) {
    lex_inline(text, emit);
}

/// The same with no call for each piece.
#[inline]
pub(crate) fn lex_inline(text: &str, emit: impl FnMut(Piece, &str)) {
    lex_guarded(text, emit, |rest| match rest.as_bytes()[0] {
        b'.' => (Piece::Modifier, piece_len(rest, is_word)),
        b'0'..=b'9' => (Piece::Number, number_len(rest)),
        b'S' if rest.starts_with("SR_") => {
            (Piece::Name, piece_len(rest, |byte| is_word(byte) || byte == b'.'))
        }
        first if is_word(first) => {
            let len = piece_len(rest, is_word);
            (word_piece(&rest.as_bytes()[..len]), len)
        }
        _ => (Piece::Punctuation, piece_len(rest, |byte| !is_word(byte) && byte != b'.')),
    });
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// The length of `0x1f`, `12` or `2.5e-07`.
fn number_len(text: &str) -> usize {
    let bytes = text.as_bytes();
    let is_hex = text.starts_with("0x");
    let continues = |at: usize| match bytes[at] {
        b'.' => !is_hex && bytes.get(at + 1).is_some_and(u8::is_ascii_digit),
        b'+' | b'-' => !is_hex && bytes[at - 1] == b'e',
        other => other.is_ascii_alphanumeric(),
    };
    1 + (1..bytes.len()).take_while(|&at| continues(at)).count()
}

fn word_piece(word: &[u8]) -> Piece {
    let digits = word.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    match (&word[..word.len() - digits], digits > 0) {
        (b"R" | b"UR" | b"B" | b"SB", true) | (b"RZ" | b"URZ" | b"SRZ", false) => Piece::Register,
        (b"P" | b"UP", true) | (b"PT" | b"UPT" | b"PR" | b"UPR", false) => Piece::Predicate,
        (b"INF" | b"QNAN" | b"SNAN", false) => Piece::Number,
        _ => Piece::Name,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(text: &str) -> String {
        let (mut joined, mut described) = (String::new(), Vec::new());
        lex(text, &mut |piece, part| {
            joined.push_str(part);
            if piece != Piece::Punctuation {
                described.push(format!("{piece:?}:{part}"));
            }
        });
        assert_eq!(joined, text);
        described.join(" ")
    }

    #[test]
    fn pieces_have_their_types_and_join_to_the_text() {
        assert_eq!(
            words("@!UP0 LDG.E.64 R2, desc[UR4][R6.64+-0x10], !PT"),
            "Guard:@!UP0 Opcode:LDG Modifier:.E Modifier:.64 Register:R2 Name:desc Register:UR4 \
             Register:R6 Modifier:.64 Number:0x10 Predicate:PT"
        );
        assert_eq!(
            words("HFMA2 R3, -|RZ|.reuse, 2.5e-07, +INF "),
            "Opcode:HFMA2 Register:R3 Register:RZ Modifier:.reuse Number:2.5e-07 Number:INF"
        );
        assert_eq!(words("S2R R0, SR_TID.X"), "Opcode:S2R Register:R0 Name:SR_TID.X");
        assert_eq!(words(".unknown 0x1e"), "Opcode:.unknown Number:0x1e");
    }

    #[test]
    fn only_places_in_the_function_are_targets() {
        for text in ["@P0 BRA 0x40", "BRA.U !UP0, 0x40", "BSSY B0, 0x40", "CALL.REL.NOINC 0x40"] {
            assert_eq!(target_in_text(text), Some(0x40), "{text}");
        }
        for text in [
            "CALL.ABS.NOINC 0x0",
            "CALL.REL.NOINC R4 0x0",
            "WARPSYNC 0xffff",
            "BRX R2 -0x190",
            "MOV R1, 0x40",
        ] {
            assert_eq!(target_in_text(text), None, "{text}");
        }
    }
}

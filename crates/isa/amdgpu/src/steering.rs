//! A quick test of where an instruction sends control, from its text alone.

use isascope_model::Steering;

/// That of an instruction with this text.
pub fn steering(text: &[u8]) -> Steering {
    match text.strip_prefix(b"s_").and_then(<[u8]>::first_chunk) {
        Some(b"setpc" | b"set_p" | b"swapp" | b"swap_" | b"add_p" | b"call_") => Steering::Computed,
        Some(b"branc") => Steering::Jump { is_conditional: false },
        Some(b"cbran" | b"subve") => Steering::Jump { is_conditional: true },
        Some(b"endpg" | [b'r', b'f', b'e', _, _]) => {
            Steering::Leave { returns: false, is_conditional: false }
        }
        _ => Steering::Straight,
    }
}

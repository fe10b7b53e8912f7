//! A quick test of where an instruction sends control, from its text alone.

use isascope_model::Steering;

/// That of an instruction with this text.
pub fn steering(text: &[u8]) -> Steering {
    match text.strip_prefix(b"s_").and_then(<[u8]>::first_chunk) {
        Some(b"setpc" | b"set_p" | b"swapp" | b"swap_" | b"add_p" | b"call_") => Steering::Computed,
        Some(b"branc" | b"cbran" | b"subve" | b"endpg" | [b'r', b'f', b'e', _, _]) => {
            Steering::Direct
        }
        _ => Steering::Straight,
    }
}

//! A quick test of where an instruction sends control, from its text alone.

use isascope_model::Steering;

/// That of an instruction with this text.
pub fn steering(text: &[u8]) -> Steering {
    let unguarded = match text {
        [b'@', ..] => text.splitn(2, |&byte| byte == b' ').nth(1).unwrap_or_default(),
        _ => text,
    };
    match unguarded.trim_ascii_start().first_chunk() {
        Some(b"BRX" | b"JMX") => Steering::Computed,
        Some(b"CAL") => Steering::Call,
        Some(
            b"BRA" | b"BRK" | b"CON" | b"EXI" | b"JCA" | b"JMP" | b"KIL" | b"RET" | b"RTT" | b"SYN",
        ) => Steering::Direct,
        _ => Steering::Straight,
    }
}

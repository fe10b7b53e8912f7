//! Numbers, and text from the input, as people read them.

use std::borrow::Cow;

/// `12,345`
pub fn grouped(value: u64) -> String {
    match value {
        ..1000 => value.to_string(),
        _ => format!("{},{:03}", grouped(value / 1000), value % 1000),
    }
}

/// `1 kernel` or `1,437 kernels`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count as u64), if count == 1 { "" } else { "s" })
}

/// Such as `2 failed` and `1 unsure`, without the counts that are 0.
pub fn tallies<'a>(counts: impl IntoIterator<Item = (usize, &'a str)>) -> Vec<String> {
    let counts = counts.into_iter().filter(|(count, _)| *count > 0);
    counts.map(|(count, what)| format!("{} {what}", grouped(count as u64))).collect()
}

/// `640 B` or `12.0 MiB`.
pub fn size(bytes: u64) -> String {
    let units = [(30, "GiB"), (20, "MiB"), (10, "KiB")];
    match units.iter().find(|(shift, _)| bytes >> shift > 0) {
        Some((shift, unit)) => format!("{:.1} {unit}", bytes as f64 / f64::from(1u32 << shift)),
        None => format!("{bytes} B"),
    }
}

/// The text with control characters, and those that reorder a line, written as escapes.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_active =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    // Names run to kilobytes. Without an early exit, this first test is vectorised.
    let is_plain_ascii = text.bytes().fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~'));
    if is_plain_ascii || !text.contains(is_active) {
        return Cow::Borrowed(text);
    }
    let escape =
        |c: char| if is_active(c) { c.escape_default().to_string() } else { c.to_string() };
    Cow::Owned(text.chars().map(escape).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_and_sizes_read_well() {
        assert_eq!(counted(1, "kernel"), "1 kernel");
        assert_eq!(counted(1_002_003, "kernel"), "1,002,003 kernels");
        assert_eq!([size(1023), size(1536), size(3 << 20)], ["1023 B", "1.5 KiB", "3.0 MiB"]);
    }
}

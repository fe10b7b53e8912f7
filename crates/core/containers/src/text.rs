//! Text as people save it: PowerShell's `>` writes UTF-16, and editors add a byte order mark.

use std::borrow::Cow;

use crate::Bytes;

const UTF8_MARK: &[u8] = b"\xef\xbb\xbf";

/// The text in UTF-8, without a byte order mark.
pub(crate) fn to_utf8(bytes: &[u8]) -> Cow<'_, [u8]> {
    let (units, decode): (_, fn([u8; 2]) -> u16) = match bytes {
        [0xff, 0xfe, units @ ..] => (units, u16::from_le_bytes),
        [0xfe, 0xff, units @ ..] => (units, u16::from_be_bytes),
        _ => return Cow::Borrowed(bytes.strip_prefix(UTF8_MARK).unwrap_or(bytes)),
    };
    let characters = char::decode_utf16(units.as_chunks().0.iter().copied().map(decode));
    let text: String =
        characters.map(|result| result.unwrap_or(char::REPLACEMENT_CHARACTER)).collect();
    Cow::Owned(text.into_bytes())
}

/// Text in UTF-8 without a byte order mark. It is copied only if it must be converted.
pub fn shared_utf8(bytes: &Bytes) -> Bytes {
    match to_utf8(bytes) {
        Cow::Borrowed(text) => bytes.tail(bytes.len() - text.len()),
        Cow::Owned(text) => text.into(),
    }
}

//! Text as people save it: PowerShell's `>` writes UTF-16, and editors add a byte order mark.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

use crate::Bytes;

/// The text in UTF-8, without a byte order mark.
pub(crate) fn to_utf8(bytes: &[u8]) -> Cow<'_, [u8]> {
    match Encoding::for_bom(bytes).unwrap_or((UTF_8, 0)) {
        (encoding, mark_len) if encoding == UTF_8 => bytes[mark_len..].into(),
        (encoding, _) => encoding.decode(bytes).0.into_owned().into_bytes().into(),
    }
}

/// Text in UTF-8 without a byte order mark. It is copied only if it must be converted.
pub fn shared_utf8(bytes: &Bytes) -> Bytes {
    match to_utf8(bytes) {
        Cow::Borrowed(text) => bytes.tail(bytes.len() - text.len()),
        Cow::Owned(text) => text.into(),
    }
}

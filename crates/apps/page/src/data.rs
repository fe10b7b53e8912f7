//! A document inside a page: JSON, in gzip, in base64. `web/src/data.js` has the other end.
//!
//! Base64 has no character that HTML acts on, so the input's text cannot become markup.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;

/// Higher levels take several times as long, for a few percent.
const COMPRESSION: Compression = Compression::new(4);

/// A document, ready for a page.
#[derive(Clone, Debug)]
pub struct Packed(pub(crate) String);

impl Packed {
    /// The name is ours, and never text of the input.
    pub fn new(name: &str, json: &[u8]) -> Self {
        debug_assert!(
            name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/-".contains(&byte))
        );
        let mut gzip = GzEncoder::new(Vec::new(), COMPRESSION);
        let packed = gzip.write_all(json).and_then(|()| gzip.finish());
        let text = BASE64_STANDARD.encode(packed.expect("memory takes any write"));
        Self(format!(
            "<script type=\"application/octet-stream\" id=\"data/{name}\">{text}</script>\n"
        ))
    }

    /// The same for a document that is not yet JSON.
    pub fn of(name: &str, document: &impl serde::Serialize) -> Self {
        Self::new(name, &isascope_render::json::to_vec(document))
    }

    /// What it adds to a page.
    pub fn bytes(&self) -> usize {
        self.0.len()
    }
}

//! Turns YAML into MessagePack. Every scalar stays a string, which the reader takes for any type.

use rmp::Marker;
use rustc_hash::FxHashMap;
use saphyr_parser::{Event, Parser, ScanError};

/// Only short scalars are kept for aliases, so that none can multiply the text.
const MAX_ALIASED_BYTES: usize = 256;

/// Each document of a text.
pub(super) fn to_message_pack(text: &str) -> Result<Vec<Vec<u8>>, ScanError> {
    let (mut documents, mut out) = (Vec::new(), Vec::new());
    // Where each open collection's length goes, and its nodes so far.
    let mut open = Vec::<(usize, u32)>::new();
    let mut anchors = FxHashMap::default();
    for event in Parser::new_from_str(text) {
        let scalar = match event?.0 {
            start @ (Event::SequenceStart(..) | Event::MappingStart(..)) => {
                let is_map = matches!(start, Event::MappingStart(..));
                out.push(if is_map { Marker::Map32 } else { Marker::Array32 }.to_u8());
                out.extend([0; 4]);
                open.push((out.len() - 4, 0));
                continue;
            }
            end @ (Event::SequenceEnd | Event::MappingEnd) => {
                let Some((at, nodes)) = open.pop() else { continue };
                let len = if end == Event::MappingEnd { nodes / 2 } else { nodes };
                out[at..at + 4].copy_from_slice(&len.to_be_bytes());
                None
            }
            Event::Scalar(text, _, anchor, _) => {
                if anchor != 0 && text.len() <= MAX_ALIASED_BYTES {
                    anchors.insert(anchor, text.clone());
                }
                Some(text)
            }
            Event::Alias(anchor) => Some(anchors.get(&anchor).cloned().unwrap_or_default()),
            _ => continue,
        };
        // Writing to a vector cannot fail.
        let _ = scalar.map(|text| rmp::encode::write_str(&mut out, &text));
        match open.last_mut() {
            Some((_, nodes)) => *nodes += 1,
            None => documents.push(std::mem::take(&mut out)),
        }
    }
    Ok(documents)
}

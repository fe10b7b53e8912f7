//! Chooses the current section, and adds to it.

use super::sections::content_digest;
use super::state::Assembler;
use crate::error::Step;
use crate::text::cursor::Cursor;
use crate::{Item, ItemKind, limits};

/// A longer run of one pattern counts by its length, and not byte by byte.
const MAX_DIGESTED_RUN: u64 = 256;

impl Assembler<'_> {
    pub(super) fn section(&mut self, mut cursor: Cursor, push: bool) -> Step {
        let name = cursor.raw_string().unwrap_or_else(|| cursor.up_to_comma());
        if name.is_empty() {
            return Err("expected the name of a section".into());
        }
        cursor.eat(",");
        let flags = cursor.raw_string().or(cursor.rest().contains("#execinstr").then_some("x"));
        if push {
            self.sections.stack.push((self.sections.current, self.sections.previous));
        }
        self.sections.switch(name, flags);
        Ok(())
    }

    /// Adds one item: `pattern`, `times` over.
    pub(super) fn emit(&mut self, kind: ItemKind, pattern: &[u8], times: u64) -> Step {
        let sections = &mut self.sections;
        let section = &mut sections.all[sections.current];
        let size = times.saturating_mul(pattern.len() as u64);
        if let Some((_, start, digest)) = section.variables.last_mut() {
            let offset = section.size - *start;
            *digest = digest.wrapping_add(match times {
                ..=MAX_DIGESTED_RUN => content_digest(offset, &pattern.repeat(times as usize)),
                _ => content_digest(offset ^ times << 32, pattern),
            });
        }
        section.size = section.size.saturating_add(size);
        self.symbols.here.offset = section.size;
        let Some(code) = section.code.as_mut().filter(|_| size > 0) else { return Ok(()) };
        sections.code_bytes = sections.code_bytes.saturating_add(size);
        sections.items += 1;
        if sections.code_bytes > limits::CODE_BYTES {
            return Err(format!("the code is larger than {} bytes", limits::CODE_BYTES));
        }
        if sections.items > limits::ITEMS {
            return Err(format!("the code has more than {} instructions", limits::ITEMS));
        }
        let offset = code.bytes.len() as u32;
        if matches!(kind, ItemKind::Unknown { .. }) {
            code.uncertain_from.get_or_insert(offset);
        }
        if times == 1 {
            code.bytes.extend_from_slice(pattern);
        } else {
            code.bytes.append(&mut pattern.repeat(times as usize));
        }
        let (size, line, place) = (size as u32, self.stream.top_line(), self.stream.place);
        let (comment, loc) = (self.stream.comment(), self.loc.clone());
        code.items.push(Item { kind, offset, size, line, place, comment, loc });
        Ok(())
    }
}

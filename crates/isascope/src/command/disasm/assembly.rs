//! AMD's assembly text as `llvm-objdump -d` prints its code object.

use isascope_amdgpu::assembly::Assembly;
use isascope_views::Excerpt;
use isascope_views::objdump::{self, Symbol};

use crate::Origin;

/// Writes a function, after the headings of its file and section if it is their first.
pub(super) fn write(
    out: &mut Vec<u8>,
    origin: &Origin,
    text: &Assembly,
    index: usize,
    excerpt: Excerpt<'_>,
) {
    let function = &text.functions[index];
    let section = function.section_name();
    // A search may have left the first function out, so it gets no such headings.
    if excerpt.matches.is_none() {
        if index == 0 {
            objdump::write_file_start(out, &origin.to_string());
        }
        if index == 0 || text.functions[index - 1].section_name() != section {
            objdump::write_section_start(out, section);
        }
    }
    let labels = function.symbols();
    let symbol = |offset, name, is_operand| Symbol { offset, name, is_operand };
    let mut symbols = Vec::from_iter(
        labels.iter().map(|label| symbol(label.offset as u32, &label.heading, true)),
    );
    if symbols.first().is_none_or(|first| first.offset > 0) {
        symbols.insert(
            0,
            symbol(0, if function.name.is_empty() { section } else { &function.name }, false),
        );
    }
    objdump::write_function(out, function.address, function.padded_bytes, &symbols, excerpt);
}

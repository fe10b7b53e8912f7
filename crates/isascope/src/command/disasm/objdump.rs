//! AMD's code in the vendor's layout, which is that of `llvm-objdump -d`.

use isascope_amdgpu::{CodeObject, Function};
use isascope_views::Excerpt;
use isascope_views::objdump::{self, Symbol};

use crate::module::Module;

/// Writes a function, after the headings of its file and section if it is their first.
pub(super) fn write(
    out: &mut Vec<u8>,
    module: &Module,
    object: &CodeObject,
    index: usize,
    excerpt: Excerpt<'_>,
) {
    let function = &object.functions[index];
    // A search may have left the first function out, so it gets no such headings.
    if excerpt.matches.is_none() {
        if index == 0 {
            objdump::write_file_start(out, &module.object.origin.to_string());
        }
        if index == 0 || object.functions[index - 1].section_index != function.section_index {
            objdump::write_section_start(out, &function.section_name(&module.image));
        }
        if let Some(lead) = function.lead()
            && let Ok((listing, _)) = object.disassemble(&module.image, &lead)
        {
            write_function(
                out,
                module,
                object,
                &lead,
                Excerpt { listing: &listing, matches: None },
            );
        }
    }
    write_function(out, module, object, function, excerpt);
}

fn write_function(
    out: &mut Vec<u8>,
    module: &Module,
    object: &CodeObject,
    function: &Function,
    excerpt: Excerpt<'_>,
) {
    let (labels, section) =
        (object.labels(&module.image, function), function.section_name(&module.image));
    let name = if function.name.is_empty() { &*section } else { &function.name };
    let start = labels.first().is_none_or(|first| first.offset > 0).then_some(Symbol {
        offset: 0,
        name,
        is_operand: false,
    });
    let others = labels.iter().map(|label| Symbol {
        offset: label.offset as u32,
        name: &label.heading,
        is_operand: label.operand.is_some(),
    });
    let symbols = Vec::from_iter(start.into_iter().chain(others));
    objdump::write_function(out, function.address, function.padded.len(), &symbols, excerpt);
}

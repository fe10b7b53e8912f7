//! AMD's code in the vendor's layout, which is that of `llvm-objdump -d`.

use std::io::Write;

use isascope_amdgpu::assembly::Assembly;
use isascope_amdgpu::{CodeObject, Function, Label};
use isascope_library::module::Module;
use isascope_results::words::printable;

use super::excerpt::Excerpt;
use super::objdump::{self, Symbol};

/// Writes a function of a code object.
pub(super) fn write(
    out: &mut Vec<u8>,
    (module, index): (&Module, usize),
    object: &CodeObject,
    excerpt: Excerpt<'_>,
) {
    let (function, image) = (&object.functions[index], &*module.image);
    let section = function.section_name(image);
    let write = |out: &mut Vec<u8>, function: &Function, excerpt: Excerpt<'_>| {
        let labels = object.labels(image, function);
        let symbols = symbols(&function.name, &section, &labels);
        objdump::write_function(out, function.address, function.padded.len(), &symbols, excerpt);
    };
    // A search may have left the first function out, so it gets no headings of files and sections.
    if excerpt.matches.is_none() {
        if index == 0 || object.functions[index - 1].section_index != function.section_index {
            write_headings(out, module, index, &section);
        }
        if let Some(lead) = function.lead()
            && let Ok((listing, ..)) = object.disassemble(image, &lead)
        {
            write(out, &lead, Excerpt::whole(&listing));
        }
    }
    write(out, function, excerpt);
}

/// Writes a function of assembly text as that of its code object.
pub(super) fn write_text(
    out: &mut Vec<u8>,
    (module, index): (&Module, usize),
    text: &Assembly,
    excerpt: Excerpt<'_>,
) {
    let function = &text.functions[index];
    let (section, labels) = (function.section_name(), function.symbols());
    let starts_section = index == 0 || text.functions[index - 1].section_name() != section;
    if starts_section && excerpt.matches.is_none() {
        write_headings(out, module, index, section);
    }
    let symbols = symbols(&function.name, section, &labels);
    objdump::write_function(out, function.address, function.padded_bytes, &symbols, excerpt);
}

/// Opens a section, and before the first function the file.
fn write_headings(out: &mut Vec<u8>, module: &Module, index: usize, section: &str) {
    if index == 0 {
        let name = module.object.origin.to_string();
        let _ = write!(out, "\n{}:\tfile format elf64-amdgpu\n", printable(&name));
    }
    let _ = write!(out, "\nDisassembly of section {}:\n", printable(section));
}

/// Code without a symbol is headed by the name of its section.
fn symbols<'a>(name: &'a str, section: &'a str, labels: &'a [Label<'_>]) -> Vec<Symbol<'a>> {
    let start =
        Symbol { offset: 0, name: if name.is_empty() { section } else { name }, is_operand: false };
    let start = labels.first().is_none_or(|first| first.offset > 0).then_some(start);
    let others = labels.iter().map(|label| Symbol {
        offset: label.offset as u32,
        name: &label.heading,
        is_operand: label.operand.is_some(),
    });
    start.into_iter().chain(others).collect()
}

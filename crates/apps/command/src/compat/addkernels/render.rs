//! The header and the assembly, in the original's words.

use std::io::{self, Write};
use std::path::Path;

use isascope_embed::Speller;

use super::arguments::Arguments;

const IS_WINDOWS: &str = "defined(_WIN32) || defined(__CYGWIN__)";

/// A source's variable, and the number of its bytes.
type Array<'a> = (&'a str, usize);

pub(super) fn start_header(out: &mut dyn Write, arguments: &Arguments) -> io::Result<()> {
    if let Some(guard) = &arguments.guard {
        writeln!(out, "#ifndef {guard}\n#define {guard}")?;
    }
    writeln!(out, "#ifndef MIOPEN_USE_CLANG_TIDY\n#include <cstddef>")
}

pub(super) fn end_header(out: &mut dyn Write, arguments: &Arguments) -> io::Result<()> {
    writeln!(out, "#endif{}", if arguments.guard.is_some() { "\n#endif" } else { "" })
}

/// A number over 0x7f does not fit a signed `char`, but a character literal fits either kind.
pub(super) fn speller() -> Speller {
    let spell = |byte: u8| match byte {
        ..0x80 => format!("{byte:#04x},"),
        _ => format!("'\\x{byte:x}',"),
    };
    Speller::new("", spell, "\n")
}

pub(super) fn definition(
    out: &mut dyn Write,
    speller: &mut Speller,
    arguments: &Arguments,
    name: &str,
    data: &[u8],
) -> io::Result<()> {
    writeln!(out, "extern const size_t {name}_SIZE;\nextern const char {name}[];")?;
    writeln!(out, "const size_t {name}_SIZE = {};\nconst char {name}[] = {{", data.len())?;
    let pieces = data.chunks(arguments.piece_bytes);
    speller.write(out, pieces.flat_map(|piece| piece.chunks(arguments.line_bytes)))?;
    writeln!(out, "0x00,\n}};")
}

pub(super) fn declarations(out: &mut dyn Write, arrays: &[Array]) -> io::Result<()> {
    arrays.iter().try_for_each(|(name, len)| {
        writeln!(out, "extern \"C\" const size_t {name}_SIZE;")?;
        writeln!(out, "extern \"C\" const char {name}[{len}];")
    })
}

/// Assembly for arrays that lie in the file `data` one after another, each with a zero after it.
pub(super) fn assembly(out: &mut dyn Write, arrays: &[Array], data: &Path) -> io::Result<()> {
    let (path, mut offset) = (quoted(data), 0);
    for (name, len) in arrays {
        // Unlike the header's, this size counts the zero.
        let size = len + 1;
        let range = format!(", {offset}, {size}");
        stanza(out, name, &[b".incbin ", &path[..], range.as_bytes()].concat())?;
        stanza(out, &format!("{name}_SIZE"), format!(".quad {size}").as_bytes())?;
        offset += size;
    }
    Ok(())
}

fn stanza(out: &mut dyn Write, name: &str, content: &[u8]) -> io::Result<()> {
    write!(
        out,
        r#"#if {IS_WINDOWS}
     /* PE/COFF format */
     .section .rdata
#else
     /* ELF format */
     .section .note.GNU-stack,"",@progbits
     .type "{name}",@object
     .section .rodata
#endif
    .globl "{name}"
    .p2align 8
{name}:
    "#
    )?;
    out.write_all(content)?;
    writeln!(out, "\n#if !({IS_WINDOWS})\n    .size {name}, . - {name}\n#endif")
}

/// Escapes no more than an assembler needs, as the original writes a path as it is.
fn quoted(path: &Path) -> Vec<u8> {
    let mut text = vec![b'"'];
    for &byte in path.as_os_str().as_encoded_bytes() {
        match byte {
            b'"' | b'\\' | b'\n' | b'\r' => text.extend(byte.escape_ascii()),
            _ => text.push(byte),
        }
    }
    text.push(b'"');
    text
}

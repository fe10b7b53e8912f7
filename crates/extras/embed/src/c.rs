//! Headers and source files, each valid as both C and C++.

use std::io::{self, Write};

use twox_hash::XxHash64;

use crate::bundle::{Entry, NOTICE, Names};
use crate::spelling::{in_string, quoted, string_lines};
use crate::{Bundle, Error, Speller};

/// The longest string literal that every MSVC takes, with its NUL.
const MAX_PORTABLE_STRING_BYTES: usize = 65_535;
const NUMBERS_PER_LINE: usize = 32;

/// What all generated files share, so that any number of them can meet.
const COMMON: &str = "\
#include <stddef.h>

#ifndef ISASCOPE_EMBEDDED_FILE
#define ISASCOPE_EMBEDDED_FILE
/* A NUL follows the data, and is not counted in the size. */
struct embedded_file {
    const char *name;
    const unsigned char *data;
    size_t size;
};
#if defined(__GNUC__) || defined(__clang__)
#define ISASCOPE_ALIGNED(bytes) __attribute__((aligned(bytes)))
#define ISASCOPE_STATIC static __attribute__((unused))
#else
#define ISASCOPE_ALIGNED(bytes) __declspec(align(bytes))
#define ISASCOPE_STATIC static
#endif
#endif
";

/// Text for gcc and clang alone, whose `-pedantic` objects to a literal of over 4,095 bytes.
const ALLOW_LONG_STRINGS: &str = "
#if defined(__GNUC__) || defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored \"-Woverlength-strings\"
#endif
";
const END_LONG_STRINGS: &str = "
#if defined(__GNUC__) || defined(__clang__)
#pragma GCC diagnostic pop
#endif
";

impl Bundle<'_> {
    /// Writes a header with the data in it. Each translation unit gets what it uses of its own.
    pub fn write_header(&self, out: &mut dyn Write) -> Result<(), Error> {
        let names = self.names()?;
        write_guarded(out, &names, |out| self.write_definitions(out, &names, "ISASCOPE_STATIC "))
    }

    /// Writes a source file that defines what [`Self::write_declarations`] declares.
    pub fn write_source(&self, out: &mut dyn Write) -> Result<(), Error> {
        let names = self.names()?;
        write!(out, "/* {NOTICE} */\n{COMMON}")?;
        // These give the definitions external linkage in C++.
        write_externs(out, &names)?;
        Ok(self.write_definitions(out, &names, "")?)
    }

    /// Writes the header for a source file, assembly or an object. It depends on names alone, so
    /// new data recompiles nothing that includes it.
    pub fn write_declarations(&self, out: &mut dyn Write) -> Result<(), Error> {
        let names = self.names()?;
        write_guarded(out, &names, |out| write_externs(out, &names))
    }

    fn write_definitions(
        &self,
        out: &mut dyn Write,
        names: &Names,
        storage: &str,
    ) -> io::Result<()> {
        let mut strings = Speller::new("\n\"", in_string, "\"");
        let mut numbers = Speller::new("", |byte| format!("{byte},"), "\n");
        let alignment = self.alignment.bytes();
        out.write_all(ALLOW_LONG_STRINGS.as_bytes())?;
        for Entry { file, data, size } in &names.entries {
            let len = file.data.len();
            writeln!(out, "\n{storage}const size_t {size} = {len};")?;
            write!(out, "{storage}ISASCOPE_ALIGNED({alignment}) ")?;
            write!(out, "const unsigned char {data}[{}] =", len + 1)?;
            if len == 0 {
                writeln!(out, " \"\";")?;
            } else if len < MAX_PORTABLE_STRING_BYTES || self.long_strings {
                strings.write(out, string_lines(file.data))?;
                writeln!(out, ";")?;
            } else {
                writeln!(out, " {{")?;
                numbers.write(out, file.data.chunks(NUMBERS_PER_LINE))?;
                writeln!(out, "0}};")?;
            }
        }
        out.write_all(END_LONG_STRINGS.as_bytes())?;

        let Names { entries, table, count, .. } = names;
        writeln!(out, "\n{storage}const size_t {count} = {};", entries.len())?;
        writeln!(out, "{storage}const struct embedded_file {table}[] = {{")?;
        for Entry { file, data, .. } in entries {
            writeln!(out, "    {{{}, {data}, {}}},", quoted(file.name), file.data.len())?;
        }
        writeln!(out, "}};")
    }
}

/// Writes a header around `body`, which supplies the table.
fn write_guarded(
    out: &mut dyn Write,
    names: &Names,
    body: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let Names { entries, table, count, find } = names;
    // With the symbols in the guard, a header is not silently skipped for another of its name.
    let symbols = Vec::from_iter(entries.iter().map(|entry| entry.data.as_str())).join(" ");
    let guard = format!("ISASCOPE_{table}_{:016X}", XxHash64::oneshot(0, symbols.as_bytes()));
    write!(out, "/* {NOTICE} */\n#ifndef {guard}\n#define {guard}\n\n{COMMON}")?;
    body(out)?;
    // It does without `strcmp`, as each name in <string.h> is one that no file could have.
    Ok(write!(
        out,
        "
/* The file with this name, or NULL. */
ISASCOPE_STATIC __inline const struct embedded_file *{find}(const char *wanted_name) {{
    size_t file_index, name_index;
    for (file_index = 0; file_index < {count}; file_index++) {{
        const char *listed_name = {table}[file_index].name;
        for (name_index = 0; listed_name[name_index] == wanted_name[name_index]; name_index++)
            if (!wanted_name[name_index]) return &{table}[file_index];
    }}
    return NULL;
}}

#endif
"
    )?)
}

fn write_externs(out: &mut dyn Write, names: &Names) -> io::Result<()> {
    writeln!(out, "\n#ifdef __cplusplus\nextern \"C\" {{\n#endif")?;
    for Entry { data, size, .. } in &names.entries {
        writeln!(out, "extern const unsigned char {data}[];\nextern const size_t {size};")?;
    }
    writeln!(out, "extern const struct embedded_file {}[];", names.table)?;
    writeln!(out, "extern const size_t {};", names.count)?;
    writeln!(out, "#ifdef __cplusplus\n}}\n#endif")
}

//! A Rust module. It has no inner attributes, so `include!` takes it as well as `mod`.

use std::io::Write;

use crate::bundle::{Entry, NOTICE, Names};
use crate::spelling::string_lines;
use crate::{Bundle, Error, Speller};

const ALLOW: &str = "#[allow(dead_code)]";

impl Bundle<'_> {
    /// Writes a Rust module, in which the statics' names are in upper case.
    pub fn write_rust(&self, out: &mut dyn Write) -> Result<(), Error> {
        let Names { entries, table, count, find } = self.names_in_case(str::to_ascii_uppercase)?;
        let alignment = self.alignment.bytes();
        let mut strings = Speller::new("", |byte| byte.escape_ascii().to_string(), "\\\n");
        writeln!(out, "// {NOTICE}")?;
        for Entry { file, data, size } in &entries {
            let len = file.data.len();
            write!(
                out,
                "
/// The length of [`{data}`].
{ALLOW}
pub const {size}: usize = {len};
/// An embedded file. A NUL follows it in memory.
{ALLOW}
pub static {data}: &[u8] = {{
    #[repr(C, align({alignment}))]
    struct Aligned([u8; {size} + 1]);
    static BYTES: Aligned = Aligned(*b\"\\\n"
            )?;
            // A continued line loses its leading spaces, so the first of them is escaped.
            for line in string_lines(file.data) {
                let rest = line.strip_prefix(b" ");
                out.write_all(if rest.is_some() { b"\\x20" } else { b"" })?;
                strings.write(out, [rest.unwrap_or(line)].into_iter())?;
            }
            writeln!(out, "\\0\");\n    BYTES.0.split_at({size}).0\n}};")?;
        }

        writeln!(out, "\n/// The number of embedded files.\n{ALLOW}")?;
        writeln!(out, "pub const {count}: usize = {};", entries.len())?;
        writeln!(out, "/// The name and the bytes of each embedded file.\n{ALLOW}")?;
        writeln!(out, "pub static {table}: [(&str, &[u8]); {count}] = [")?;
        for Entry { file, data, .. } in &entries {
            let name = String::from_utf8_lossy(file.name);
            writeln!(out, "    (\"{}\", {data}),", name.escape_default())?;
        }
        Ok(write!(
            out,
            "];

/// The bytes of the file with this name.
#[allow(dead_code, non_snake_case)]
pub fn {}(name: &str) -> Option<&'static [u8]> {{
    {table}.iter().find(|file| file.0 == name).map(|file| file.1)
}}
",
            find.to_ascii_lowercase()
        )?)
    }
}

//! The first line, which says how to split the others.

use super::{Class, Problem, Row};

/// The register columns of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header(Vec<Class>);

impl Header {
    /// The header of a kernel that uses every class.
    pub fn complete() -> Self {
        Self(Class::ALL.to_vec())
    }

    /// Reads a line, if it is a header.
    pub fn parse(line: &[u8]) -> Option<Self> {
        let mut names = line.split(|&byte| byte == b'|').map(<[u8]>::trim_ascii);
        names.next_back().filter(|&last| last == b"Instruction")?;
        let mut columns = Vec::new();
        for name in names {
            let named = Class::ALL.into_iter().find(|class| class.name().as_bytes() == name);
            columns.push(named.filter(|class| !columns.contains(class))?);
        }
        Some(Self(columns))
    }

    /// Splits a line into a row, without looking at its symbols.
    pub fn row<'text>(&self, mut line: &'text [u8]) -> Result<Row<'text>, Problem> {
        let mut symbols = [&line[..0]; Class::ALL.len()];
        for (found, &class) in self.0.iter().enumerate() {
            let missing = Problem::MissingColumns { found, expected: self.0.len() };
            let bar = memchr::memchr(b'|', line).ok_or(missing)?;
            (symbols[class as usize], line) = (&line[..bar], &line[bar + 1..]);
        }
        Row::new(symbols, line)
    }
}

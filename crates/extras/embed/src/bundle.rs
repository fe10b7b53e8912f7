//! The files to embed, and the symbols that they get.

use std::path::Path;
use std::str::FromStr;

use crate::symbol::{self, Symbols};
use crate::{Error, System};

/// The first line of generated text, inside a comment.
pub(crate) const NOTICE: &str = "Written by `isascope embed`. Do not edit.";

/// Files that are embedded together, with one table.
pub struct Bundle<'a> {
    /// The files, in the table's order.
    pub files: Vec<File<'a>>,
    /// Goes before each file's symbol.
    pub prefix: &'a str,
    /// The `k` of `k_files`, `k_file_count` and `k_find`.
    pub table: &'a str,
    /// Of each file's first byte.
    pub alignment: Alignment,
    /// Whether C spells a file as a string even if that is too long for MSVC. It compiles many times faster than numbers.
    pub long_strings: bool,
}

/// One file to embed.
pub struct File<'a> {
    /// Its name in the table, from which its symbol is made.
    pub name: &'a [u8],
    /// What errors call it.
    pub label: &'a str,
    /// Its bytes.
    pub data: &'a [u8],
    /// Where an assembler can read exactly those bytes, if anywhere.
    pub path: Option<&'a Path>,
}

/// A power of two, in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Alignment(u32);

impl Alignment {
    const MOST: u32 = 1 << 16;
    const MOST_IN_COFF: u32 = 8192;

    pub(crate) fn bytes(self) -> u32 {
        self.0
    }

    pub(crate) fn bytes_on(self, system: System) -> Result<u32, Error> {
        if system == System::Windows && self.0 > Self::MOST_IN_COFF {
            return Err(Error::Alignment { most: Self::MOST_IN_COFF });
        }
        Ok(self.0)
    }
}

/// 16, which is enough for loaders that read a cubin, fatbin or AMD code object in place.
impl Default for Alignment {
    fn default() -> Self {
        Self(16)
    }
}

impl FromStr for Alignment {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let bytes = text.parse().ok().filter(|&it: &u32| it.is_power_of_two() && it <= Self::MOST);
        bytes.map(Self).ok_or(Error::Alignment { most: Self::MOST })
    }
}

/// A bundle's symbols, which are all different.
pub(crate) struct Names<'a> {
    pub(crate) entries: Vec<Entry<'a>>,
    pub(crate) table: String,
    pub(crate) count: String,
    pub(crate) find: String,
}

/// A file with the symbols of its data and its size.
pub(crate) struct Entry<'a> {
    pub(crate) file: &'a File<'a>,
    pub(crate) data: String,
    pub(crate) size: String,
}

impl Bundle<'_> {
    pub(crate) fn names(&self) -> Result<Names<'_>, Error> {
        self.names_in_case(str::to_owned)
    }

    pub(crate) fn names_in_case(&self, case: fn(&str) -> String) -> Result<Names<'_>, Error> {
        let mut symbols = Symbols::default();
        let mut of_table = |suffix: &str| {
            let symbol = symbol::identifier(&format!("{}_{suffix}", self.table));
            symbols.claim(case(&symbol), "the table")
        };
        let (table, count, find) = (of_table("files")?, of_table("file_count")?, of_table("find")?);
        let entries = self.files.iter().map(|file| {
            let name = String::from_utf8_lossy(file.name);
            let symbol = symbol::identifier(&format!("{}{name}", self.prefix));
            let data = symbols.claim(case(&symbol), file.label)?;
            let size = symbols.claim(case(&format!("{symbol}_size")), file.label)?;
            Ok(Entry { file, data, size })
        });
        Ok(Names { entries: entries.collect::<Result<_, Error>>()?, table, count, find })
    }
}

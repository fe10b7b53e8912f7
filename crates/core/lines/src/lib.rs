//! Source lines, and the calls that they were inlined at, from the DWARF of either vendor.
//!
//! Both keep lines in `.debug_line`. Inlined calls are in `.debug_info`, except that `-lineinfo`
//! writes no such section and has an opcode of its own for them in the line program.

mod calls;
mod error;
mod frames;
mod program;
mod sections;
mod tables;

use std::sync::OnceLock;

use isascope_model::SourceMap;

pub use self::error::Error;
pub use self::tables::Code;
use self::tables::Tables;

/// The lines of one ELF image. They are read at the first request, once for all functions.
#[derive(Clone, Debug, Default)]
pub struct Lines(OnceLock<Box<Result<Tables, Error>>>);

/// The lines of the PTX that a cubin with line tables keeps, read in the same way.
#[derive(Clone, Debug, Default)]
pub struct PtxLines(OnceLock<Box<Result<Tables, Error>>>);

impl PtxLines {
    /// The lines of some code, and the text that they count in. A NUL ends each of its lines.
    pub fn read(&self, image: &[u8], code: &Code<'_>) -> Result<(SourceMap, Vec<u8>), Error> {
        let tables = self.0.get_or_init(|| Box::new(Tables::read_ptx(image)));
        let map = Result::as_ref(tables).map_err(Error::clone)?.source_map(code);
        // Each text is a section, which the table names as its file.
        let section = map.files().next().map(|name| sections::Sections::parse(image)?.load(name));
        let text = section.transpose()?.unwrap_or_default().into_owned();
        Ok((map, text))
    }
}

impl Lines {
    /// The lines of some code. `image` must be the same in every call.
    pub fn source_map(&self, image: &[u8], code: &Code<'_>) -> Result<SourceMap, Error> {
        let tables = self.0.get_or_init(|| Box::new(Tables::read(image)));
        Result::as_ref(tables).map(|tables| tables.source_map(code)).map_err(Error::clone)
    }
}

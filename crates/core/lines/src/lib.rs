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
pub struct Lines {
    source: OnceLock<Box<Result<Tables, Error>>>,
    ptx: OnceLock<Box<Result<Tables, Error>>>,
}

impl Lines {
    /// The lines of some code. `image` must be the same in every call.
    pub fn source_map(&self, image: &[u8], code: &Code<'_>) -> Result<SourceMap, Error> {
        let tables = self.source.get_or_init(|| Box::new(Tables::read(image)));
        Ok(Result::as_ref(tables).map_err(Error::clone)?.source_map(code))
    }

    /// The same for the PTX that a cubin with line tables keeps, with that text. A NUL ends each of its lines.
    pub fn ptx(&self, image: &[u8], code: &Code<'_>) -> Result<(SourceMap, Vec<u8>), Error> {
        let tables = self.ptx.get_or_init(|| Box::new(Tables::read_ptx(image)));
        let map = Result::as_ref(tables).map_err(Error::clone)?.source_map(code);
        // Each text is a section, which the table names as its file.
        let section = map.files().next().map(|name| sections::Sections::parse(image)?.load(name));
        let text = section.transpose()?.unwrap_or_default().into_owned();
        Ok((map, text))
    }
}

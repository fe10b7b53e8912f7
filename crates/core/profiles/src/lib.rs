//! Reads the reports and tables of NVIDIA's and AMD's profilers.
//!
//! Each gives code, and the launches of its kernels. Of a report only the index is kept, and a
//! launch is decoded when it is asked for. Host names, command lines and environments are never read.

mod amd;
mod error;
mod format;
pub mod limits;
mod listing;
mod nvidia;
mod recording;
mod table;

use std::sync::Arc;

pub use self::error::Error;
pub use self::format::Format;
pub use self::listing::{Listing, Row};
#[cfg(feature = "writer")]
pub use self::nvidia::writer;
pub use self::recording::{Code, File, Launch, Recording};

/// The code in a profile, each with its launches, and last what kept it from being read whole.
///
/// Text must be UTF-8. `beside` gives the content of the file with some name in the same folder.
pub fn read(
    format: Format,
    file: Arc<dyn File>,
    beside: &dyn Fn(&str) -> Option<Vec<u8>>,
) -> Vec<Result<Recording, Error>> {
    let text = (*file).as_ref();
    let whole = match format {
        Format::Report => return nvidia::report::read(file),
        Format::SourcePage => nvidia::source_page::read(text),
        Format::TraceTable => amd::trace::read_table(text),
        Format::CodeJson => amd::trace::read_json(text),
        Format::Samples => amd::samples::read(text, beside),
        Format::Disassembly => amd::disassembly::read(text),
        Format::Other(help) => Err(Error::NoAddresses(help)),
    };
    match whole {
        Ok(all) if all.is_empty() => vec![Err(Error::Empty)],
        Ok(all) => all.into_iter().map(Ok).collect(),
        Err(error) => vec![Err(error)],
    }
}

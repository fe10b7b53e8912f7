//! The code in a profile: a report's cubins, or the listings in a table, each with its launches.

use std::ops::Range;
use std::sync::Arc;

use isascope_model::target::Vendor;
use isascope_model::{Kind, Origin, Step};
use isascope_profiles::{Code, Error, File, Format, Recording};

use crate::code_object::Recorded;
use crate::node::Node;
use crate::{Bytes, Cause, CodeObject, code_text, note_input, text};

impl File for Bytes {
    fn release(&self, range: Range<usize>) {
        self.tail(range.start).head(range.len()).release();
    }
}

/// The kind of profile that a file is, unless it is compressed.
pub fn profile_format(bytes: &[u8]) -> Option<Format> {
    match bytes.starts_with(Format::MAGIC) {
        true => Some(Format::Report),
        false => code_text::is_text(bytes).then(|| Format::of_text(&text::to_utf8(bytes)))?,
    }
}

/// A profiler fills a folder with tables. Of those that are not named, only the ones with counts matter.
pub(crate) fn expand(format: Format, bytes: &Bytes, origin: &Origin, is_named: bool) -> Vec<Node> {
    let bytes = if format == Format::Report { bytes.clone() } else { text::shared_utf8(bytes) };
    let beside = |name: &str| {
        let path = Some(origin.file().with_file_name(name))
            .filter(|it| origin.steps().is_empty() && it.is_file())?;
        note_input(&path);
        Some(text::shared_utf8(&Bytes::open(&path).ok()?).to_vec())
    };
    let (mut nodes, is_wanted) = (Vec::new(), is_named || format == Format::Report);
    for (recording, number) in
        isascope_profiles::read(format, Arc::new(bytes.clone()), &beside).into_iter().zip(1..)
    {
        let Recording { code, launches, sources } = match recording {
            Ok(recording) if is_wanted || !recording.launches.is_empty() => recording,
            Err(error) if is_wanted || !matches!(error, Error::Empty | Error::NoAddresses(_)) => {
                nodes.push(Node::Failed(Cause::Profile(error).at(origin)));
                continue;
            }
            _ => continue,
        };
        let origin = if format == Format::Report {
            origin.join(Step::Entry(number))
        } else {
            origin.clone()
        };
        let (object, listing) = match code {
            Code::Cubin(range) => {
                let cubin = bytes.tail(range.start).head(range.len());
                // The cubins lie far apart, so none would release the pages around the one before.
                let passed = bytes.clone().head(range.start);
                nodes.push(Node::later(move || {
                    passed.release();
                    Vec::new()
                }));
                nodes.push(Node::region(&cubin, &origin, false));
                (CodeObject::plain(Kind::Cubin, origin, cubin), None)
            }
            Code::Listing(listing) => {
                let kind = if listing.vendor == Vendor::Amd { Kind::Assembly } else { Kind::Sass };
                nodes.push(Node::region(&[], &origin, false));
                let object = CodeObject::plain(kind, origin, listing.text().into());
                (CodeObject { target: listing.arch, ..object }, Some(Arc::new(listing)))
            }
        };
        let sources =
            sources.into_iter().map(|(path, it)| (path, bytes.tail(it.start).head(it.len())));
        let recorded = Recorded { launches, listing, sources: sources.collect() };
        nodes.push(Node::Found(CodeObject { recorded: Some(Arc::new(recorded)), ..object }));
    }
    nodes
}

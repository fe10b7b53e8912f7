//! The container of an `.ncu-rep` file, after Nsight Compute's Customization Guide.
//!
//! After its magic number come a header and blocks. A block is a header and a payload of messages.
//! Each header and message is protobuf, behind a length of four bytes.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use isascope_model::profile::Profile;
use isascope_model::target::Vendor;
use prost::Message;
use prost::bytes::Bytes;

use super::messages::{BlockHeader, FileHeader, LaunchResult, Source};
use super::metrics::Tables;
use crate::error::Error;
use crate::format::Format;
use crate::limits::{MAX_LAUNCHES, MAX_MESSAGE_BYTES};
use crate::listing::Listing;
use crate::recording::{Code, File, Launch, Recording};

/// That of every report from CUDA 10.0 to 13.3.
const VERSION: u32 = 7;

struct Owner(Arc<dyn File>);

impl AsRef<[u8]> for Owner {
    fn as_ref(&self) -> &[u8] {
        (*self.0).as_ref()
    }
}

/// A module's functions by address. Later blocks add to them, so launches get them at the end.
#[derive(Default)]
struct Functions {
    found: BTreeMap<u64, String>,
    all: Arc<OnceLock<BTreeMap<u64, String>>>,
}

struct Indexer {
    file: Arc<dyn File>,
    bytes: Bytes,
    tables: Tables,
    modules: Vec<(Recording, Functions)>,
    by_reference: HashMap<u64, usize>,
    /// The kernels whose code the report lacks.
    by_name: HashMap<Arc<str>, usize>,
    launches: usize,
    ranges: u64,
}

pub(crate) fn read(file: Arc<dyn File>) -> Vec<Result<Recording, Error>> {
    let mut indexer = Indexer {
        bytes: Bytes::from_owner(Owner(Arc::clone(&file))),
        file,
        tables: Tables::default(),
        modules: Vec::new(),
        by_reference: HashMap::new(),
        by_name: HashMap::new(),
        launches: 0,
        ranges: 0,
    };
    let fault = match indexer.blocks() {
        Err(error) => Some(error),
        Ok(()) if indexer.ranges > 0 => Some(Error::Ranges(indexer.ranges)),
        // A cubin is written along with its first launch.
        Ok(()) => (indexer.launches == 0).then_some(Error::Empty),
    };
    let recordings = indexer.modules.into_iter().map(|(recording, functions)| {
        functions.all.get_or_init(|| functions.found);
        Ok(recording)
    });
    recordings.chain(fault.map(Err)).collect()
}

/// Takes `len` bytes off the start of `rest`.
fn take(rest: &mut Range<usize>, len: usize, what: &'static str) -> Result<Range<usize>, Error> {
    if len > rest.len() {
        return Err(Error::Truncated { what, offset: rest.start, needed: len, left: rest.len() });
    }
    rest.start += len;
    Ok(rest.start - len..rest.start)
}

fn decode<Own: Message + Default>(
    bytes: &Bytes,
    at: Range<usize>,
    what: &'static str,
) -> Result<Own, Error> {
    let offset = at.start;
    Own::decode(bytes.slice(at)).map_err(|it| Error::Corrupt {
        what,
        offset,
        detail: it.to_string(),
    })
}

impl Indexer {
    /// Where the next message of `rest` lies.
    fn next(&self, rest: &mut Range<usize>, what: &'static str) -> Result<Range<usize>, Error> {
        let digits = &self.bytes[take(rest, 4, what)?];
        take(rest, digits.iter().rfold(0, |len, &byte| len << 8 | usize::from(byte)), what)
    }

    /// The same for one that is decoded whole.
    fn next_small(
        &self,
        rest: &mut Range<usize>,
        what: &'static str,
    ) -> Result<Range<usize>, Error> {
        let at = Some(self.next(rest, what)?).filter(|it| it.len() <= MAX_MESSAGE_BYTES);
        at.ok_or(Error::Limit("bytes in one message", MAX_MESSAGE_BYTES as u64))
    }

    fn blocks(&mut self) -> Result<(), Error> {
        let mut rest = 0..self.bytes.len();
        take(&mut rest, Format::MAGIC.len(), "the header")?;
        let at = self.next_small(&mut rest, "the header")?;
        let FileHeader { version } = decode(&self.bytes, at, "the header")?;
        if version != VERSION {
            return Err(Error::Version { what: "report", found: version.to_string(), known: "7" });
        }
        while !rest.is_empty() {
            let (start, at) = (rest.start, self.next_small(&mut rest, "a block's header")?);
            let header: BlockHeader = decode(&self.bytes, at, "a block's header")?;
            let len = usize::try_from(header.payload_bytes).unwrap_or(usize::MAX);
            let payload = take(&mut rest, len, "a block")?;
            self.block(header, payload)?;
            self.file.release(start..rest.start);
        }
        Ok(())
    }

    fn block(&mut self, header: BlockHeader, mut payload: Range<usize>) -> Result<(), Error> {
        self.tables.add(header.strings.map(|it| it.strings).unwrap_or_default())?;
        for _ in 0..header.sources {
            let at = self.next(&mut payload, "a module")?;
            self.add_source(decode(&self.bytes, at, "a module")?);
        }
        for _ in 0..header.results {
            let at = self.next_small(&mut payload, "a launch")?;
            self.add_launch(at.clone())?;
            self.file.release(at);
        }
        let ranges: u64 =
            [header.ranges, header.command_lists, header.graphs].map(u64::from).iter().sum();
        self.ranges += ranges;
        if ranges == 0 && !payload.is_empty() {
            let detail = "its block's header does not account for it".to_owned();
            return Err(Error::Corrupt { what: "a message", offset: payload.start, detail });
        }
        Ok(())
    }

    fn add_module(&mut self, code: Code) -> usize {
        let recording = Recording { code, launches: Vec::new(), sources: Vec::new() };
        self.modules.push((recording, Functions::default()));
        self.modules.len() - 1
    }

    fn add_source(&mut self, source: Source) {
        let base = self.bytes.as_ptr().addr();
        let range =
            |part: &Bytes| part.as_ptr().addr() - base..part.as_ptr().addr() - base + part.len();
        if !source.cubin.is_empty() {
            let module = self.add_module(Code::Cubin(range(&source.cubin)));
            self.by_reference.insert(source.reference, module);
        }
        let Some(&module) = self.by_reference.get(&source.reference) else { return };
        let (recording, functions) = &mut self.modules[module];
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let files =
            source.files.into_iter().flat_map(|it| it.all).filter(|it| !it.content.is_empty());
        recording.sources.extend(files.map(|it| (text(&it.path), range(&it.content))));
        let relocations = source.relocations.into_iter().flat_map(|it| it.all);
        functions.found.extend(relocations.map(|it| (it.address, text(&it.name))));
    }

    fn add_launch(&mut self, at: Range<usize>) -> Result<(), Error> {
        if self.launches == MAX_LAUNCHES {
            return Err(Error::Limit("launches", MAX_LAUNCHES as u64));
        }
        let (offset, names) = (at.start, Arc::clone(&self.tables.names));
        let corrupt = move |detail| Error::Corrupt { what: "a launch", offset, detail };
        let result: LaunchResult = decode(&self.bytes, at.clone(), "a launch")?;
        let header = names.header(&result).map_err(corrupt)?;
        let mut kernel: Arc<str> = String::from_utf8_lossy(&result.mangled_name).into();
        let module = match result.source.and_then(|it| self.by_reference.get(&it.reference)) {
            Some(&module) => module,
            None => {
                let arch = format!("sm_{}", header.sm_number)
                    .parse()
                    .ok()
                    .filter(|_| header.sm_number > 0);
                let listing = Listing { arch, ..Listing::new(Vendor::Nvidia, &kernel, 0) };
                kernel = listing.name.as_str().into();
                let known = self.by_name.get(&kernel).copied();
                let module = known.unwrap_or_else(|| self.add_module(Code::Listing(listing)));
                self.by_name.insert(Arc::clone(&kernel), module);
                module
            }
        };
        let (recording, functions) = &mut self.modules[module];
        let (file, bytes, functions) =
            (Arc::clone(&self.file), self.bytes.clone(), Arc::clone(&functions.all));
        let (shape, duration_ns) = (header.shape, header.duration_ns);
        let read = Arc::new(move || {
            let result = decode(&bytes, at.clone(), "a launch")?;
            let profile = names.profile(&result, functions.get_or_init(BTreeMap::new));
            file.release(at.clone());
            Ok(Profile { shape, duration_ns, ..profile.map_err(corrupt)? })
        });
        recording.launches.push(Launch {
            kernel,
            number: self.launches as u64,
            is_single: true,
            shape,
            duration_ns,
            read,
        });
        self.launches += 1;
        Ok(())
    }
}

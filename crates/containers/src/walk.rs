//! The walk from a path to its code objects, depth first and in a stable order.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use isascope_model::{Extent, Kind, Origin, Overhead, Step, Stream};

use crate::bundle::Bundles;
use crate::limits::MAX_NESTING;
use crate::sniff::{self, Format};
use crate::triton::{self, MAX_NEIGHBOUR_BYTES};
use crate::{
    Bytes, Cause, CodeObject, Error, Part, Parts, archive, assembly, embedded, fatbin, folder,
    host, text, zip,
};

/// Something that the walk has yet to open or to report.
pub(crate) enum Node {
    Folder(PathBuf),
    File(PathBuf),
    Zipped(zip::Member, Origin),
    /// A file's bytes, of a kind not yet told.
    Content(Bytes, Origin),
    /// Fatbins back to back.
    Fatbins(Bytes, Origin),
    Bundles(Bundles),
    /// Ordinary data that may have images in it.
    Data(Bytes, Origin),
    Found(CodeObject),
    Extent(Extent),
    Failed(Error),
}

impl Node {
    /// Says that the nodes which follow lie in `bytes`, all of which are for a GPU.
    pub(crate) fn region(bytes: &[u8], origin: &Origin, is_link_input: bool) -> Self {
        let (origin, bytes) = (origin.clone(), bytes.len() as u64);
        Self::Extent(Extent::Region { origin, bytes, is_link_input })
    }

    pub(crate) fn overhead(overhead: Overhead, bytes: u64) -> Self {
        Self::Extent(Extent::Overhead(overhead, bytes))
    }
}

/// An iterator over the code objects of one input, and over the parts that could not be read.
///
/// It yields at least one item: an input with no GPU code gives an error.
pub struct Walk {
    /// The next node is last.
    pending: Vec<Node>,
    root: Origin,
    /// The error to give if nothing else turns up.
    if_empty: Option<Cause>,
    with_link_inputs: bool,
    copies_files: bool,
}

impl Walk {
    /// Walks a file or a folder.
    pub fn path(path: impl AsRef<Path>) -> Self {
        let path = path.as_ref();
        let node = if path.is_dir() { Node::Folder(path.into()) } else { Node::File(path.into()) };
        Self::start(node, Origin::new(path))
    }

    /// Walks bytes in memory, which origins call `name`.
    pub fn bytes(name: &str, bytes: Vec<u8>) -> Self {
        Self::start(Node::Content(bytes.into(), Origin::new(name)), Origin::new(name))
    }

    /// Walks a binary of Triton's in memory. `neighbour` gives what its cache would hold beside it,
    /// by extension.
    pub fn bytes_with_neighbours(
        name: &str,
        bytes: Vec<u8>,
        neighbour: impl FnMut(&str) -> Option<Vec<u8>>,
    ) -> Self {
        let mut walk = Self::bytes(name, Vec::new());
        walk.pending = with_launch(walk.open(&bytes.into(), Origin::new(name)), neighbour);
        walk.pending.reverse();
        walk
    }

    /// Reads a stream such as standard input to its end, and walks that.
    pub fn stream(name: &str, stream: impl Read) -> Self {
        let origin = Origin::new(name);
        let node = match Bytes::read(stream) {
            Ok(bytes) => Node::Content(bytes, origin.clone()),
            Err(cause) => Node::Failed(cause.at(&origin)),
        };
        Self::start(node, origin)
    }

    /// Also yields the relocatable code that a device-linked binary keeps beside the linked code,
    /// as `cuobjdump -all` does.
    #[must_use]
    pub fn with_link_inputs(mut self, include: bool) -> Self {
        self.with_link_inputs = include;
        self
    }

    /// Also tells of the files and sections, and of the bytes between the code objects.
    pub fn parts(self) -> Parts {
        Parts::new(self)
    }

    /// Copies each file instead of mapping it, so that a build may write it again meanwhile.
    #[must_use]
    pub fn with_copies(mut self, copy: bool) -> Self {
        self.copies_files = copy;
        self
    }

    fn start(node: Node, root: Origin) -> Self {
        Self {
            pending: vec![node],
            root,
            if_empty: Some(Cause::NoGpuCode("folder")),
            with_link_inputs: false,
            copies_files: false,
        }
    }

    fn open(&mut self, bytes: &Bytes, origin: Origin) -> Vec<Node> {
        let mut format = sniff::format(bytes);
        if origin == self.root {
            format = format.or_else(|| sniff::whole_text(bytes));
            self.if_empty = Some(match format {
                Some(format) => Cause::NoGpuCode(format.description()),
                None if bytes.is_empty() => Cause::Empty,
                None => Cause::Unrecognised,
            });
        }
        if origin.steps().iter().filter(|step| matches!(step, Step::Member(_))).count()
            > MAX_NESTING
        {
            return vec![Node::Failed(Cause::TooDeep.at(&origin))];
        }
        let Some(format) = format else { return Vec::new() };
        let len = bytes.len() as u64;
        let file = Extent::File { origin: origin.clone(), bytes: len, zipped_bytes: None };
        let mut nodes = vec![Node::Extent(file)];
        if !matches!(format, Format::Host | Format::Archive | Format::Zip) {
            nodes.push(Node::region(bytes, &origin, false));
        }
        let found = |kind, image: Bytes| {
            // Text that is stored in another encoding is as good as packed.
            let stream = (image.len() != bytes.len()).then_some(Stream { key: 0, bytes: len });
            let mut object = CodeObject::plain(kind, origin.clone(), image);
            (object.storage.payload_bytes, object.storage.stream) = (len, stream);
            vec![Node::Found(object)]
        };
        nodes.extend(match format {
            Format::Elf(kind) => found(kind, bytes.clone()),
            Format::Assembly => found(Kind::Assembly, text::shared_utf8(bytes)),
            Format::BundledText => assembly::expand_bundled(&text::shared_utf8(bytes), &origin),
            Format::Bundle => vec![Bundles::node(bytes.clone(), origin)],
            Format::Ptx => found(Kind::Ptx, text::shared_utf8(bytes)),
            Format::Sass => found(Kind::Sass, text::shared_utf8(bytes)),
            Format::Fatbin => fatbin::expand(bytes, &origin),
            Format::Host => host::expand(bytes, &origin, self.with_link_inputs),
            Format::Archive => archive::expand(bytes, &origin),
            Format::Zip => zip::expand(bytes, &origin),
        });
        nodes
    }

    fn open_file(&mut self, path: &Path) -> Vec<Node> {
        let origin = Origin::new(path);
        let mut nodes = match if self.copies_files { Bytes::copy(path) } else { Bytes::open(path) }
        {
            Ok(bytes) => self.open(&bytes, origin),
            Err(cause) => vec![Node::Failed(cause.at(&origin))],
        };
        for node in &mut nodes {
            if let Node::Found(object) = node {
                object.is_on_disk =
                    object.kind == Kind::Assembly || object.origin.steps().is_empty();
            }
        }
        with_launch(nodes, |extension| {
            let neighbour = Some(path.with_extension(extension)).filter(|path| path.is_file())?;
            let mut content = Vec::new();
            File::open(neighbour).ok()?.take(MAX_NEIGHBOUR_BYTES).read_to_end(&mut content).ok()?;
            Some(content)
        })
    }

    fn open_member(&mut self, mut member: zip::Member, origin: Origin) -> Vec<Node> {
        let mut nodes = match member.unpack() {
            Ok(Some(bytes)) => self.open(&bytes, origin),
            Ok(None) => Vec::new(),
            Err(cause) => vec![Node::Failed(cause.at(&origin))],
        };
        if let Some(Node::Extent(Extent::File { zipped_bytes, .. })) = nodes.first_mut() {
            *zipped_bytes = member.zipped_len();
        }
        with_launch(nodes, |extension| {
            let name = format!("{}.{extension}", member.name.rsplit_once('.')?.0);
            member.neighbour(&name, MAX_NEIGHBOUR_BYTES)
        })
    }

    pub(crate) fn next_part(&mut self) -> Option<Result<Part, Error>> {
        let item = loop {
            let Some(node) = self.pending.pop() else {
                return self.if_empty.take().map(|cause| Err(cause.at(&self.root)));
            };
            let inside = match node {
                Node::Found(object) => break Ok(Part::Object(object)),
                Node::Failed(error) => break Err(error),
                Node::Extent(extent) => return Some(Ok(Part::Extent(extent))),
                Node::Folder(path) => folder::expand(&path),
                Node::File(path) => self.open_file(&path),
                Node::Zipped(member, origin) => self.open_member(member, origin),
                Node::Content(bytes, origin) => self.open(&bytes, origin),
                Node::Fatbins(bytes, origin) => fatbin::expand(&bytes, &origin),
                Node::Bundles(bundles) => bundles.expand(),
                Node::Data(bytes, origin) => embedded::expand(&bytes, &origin),
            };
            self.pending.extend(inside.into_iter().rev());
        };
        self.if_empty = None;
        Some(item)
    }
}

/// Gives a file that is a bare image the launch metadata that lies beside it.
fn with_launch(mut nodes: Vec<Node>, neighbour: impl FnMut(&str) -> Option<Vec<u8>>) -> Vec<Node> {
    if let [Node::Extent(_), Node::Extent(_), Node::Found(object)] = nodes.as_mut_slice()
        && object.entry.is_none()
    {
        object.launch = triton::launch(neighbour).map(Arc::new);
    }
    nodes
}

impl Iterator for Walk {
    type Item = Result<CodeObject, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            match self.next_part()? {
                Ok(Part::Extent(_)) => {}
                Ok(Part::Object(object)) => return Some(Ok(object)),
                Err(error) => return Some(Err(error)),
            }
        }
    }
}

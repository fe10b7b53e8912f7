//! The walk from a path to its code objects, depth first and in a stable order.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use isascope_model::{Kind, Origin, Step};

use crate::bundle::Bundles;
use crate::limits::MAX_NESTING;
use crate::sniff::{self, Format};
use crate::triton::{self, MAX_NEIGHBOUR_BYTES};
use crate::{
    Bytes, Cause, CodeObject, Error, archive, assembly, embedded, fatbin, folder, host, text, zip,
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
    Failed(Error),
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

    fn start(node: Node, root: Origin) -> Self {
        Self {
            pending: vec![node],
            root,
            if_empty: Some(Cause::NoGpuCode("folder")),
            with_link_inputs: false,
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
        let found = |kind, bytes| vec![Node::Found(CodeObject::plain(kind, origin.clone(), bytes))];
        match format {
            None => Vec::new(),
            Some(Format::Elf(kind)) => found(kind, bytes.clone()),
            Some(Format::Assembly) => found(Kind::Assembly, text::shared_utf8(bytes)),
            Some(Format::BundledText) => {
                assembly::expand_bundled(&text::shared_utf8(bytes), &origin)
            }
            Some(Format::Bundle) => vec![Bundles::node(bytes.clone(), origin)],
            Some(Format::Ptx) => found(Kind::Ptx, text::shared_utf8(bytes)),
            Some(Format::Sass) => found(Kind::Sass, text::shared_utf8(bytes)),
            Some(Format::Fatbin) => fatbin::expand(bytes, &origin),
            Some(Format::Host) => host::expand(bytes, &origin, self.with_link_inputs),
            Some(Format::Archive) => archive::expand(bytes, &origin),
            Some(Format::Zip) => zip::expand(bytes, &origin),
        }
    }

    fn open_file(&mut self, path: &Path) -> Vec<Node> {
        let origin = Origin::new(path);
        let mut nodes = match Bytes::open(path) {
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
        let nodes = match member.unpack() {
            Ok(Some(bytes)) => self.open(&bytes, origin),
            Ok(None) => Vec::new(),
            Err(cause) => vec![Node::Failed(cause.at(&origin))],
        };
        with_launch(nodes, |extension| {
            let name = format!("{}.{extension}", member.name.rsplit_once('.')?.0);
            member.neighbour(&name, MAX_NEIGHBOUR_BYTES)
        })
    }
}

/// Gives a file that is a bare image the launch metadata that lies beside it.
fn with_launch(mut nodes: Vec<Node>, neighbour: impl FnMut(&str) -> Option<Vec<u8>>) -> Vec<Node> {
    if let [Node::Found(object)] = nodes.as_mut_slice()
        && object.entry.is_none()
    {
        object.launch = triton::launch(neighbour).map(Arc::new);
    }
    nodes
}

impl Iterator for Walk {
    type Item = Result<CodeObject, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let item = loop {
            let Some(node) = self.pending.pop() else {
                return self.if_empty.take().map(|cause| Err(cause.at(&self.root)));
            };
            let inside = match node {
                Node::Found(object) => break Ok(object),
                Node::Failed(error) => break Err(error),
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

//! The walk from a path to its code objects, depth first and in a stable order.

use std::collections::{HashSet, VecDeque};
use std::fs::File;
use std::io::Read;
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;

use isascope_model::{Extent, Kind, Origin, Step};

use crate::folder::Folders;
use crate::kpack_marker::Marker;
use crate::limits::MAX_NESTING;
use crate::names::{self, Expected};
use crate::node::{Member, Node, Part};
use crate::sniff::{self, Format};
use crate::triton::{self, Beside, MAX_NEIGHBOUR_BYTES, Winners};
use crate::{
    Bytes, Cause, CodeObject, Error, archive, bundle, code_text, fatbin, host, kpack, note_input,
    offload_binary, profile, saved_text, tar, unknown, zip,
};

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
    with_tables: bool,
    threads: Option<NonZeroUsize>,
    folders: Folders,
    winners: Winners,
    /// The libraries whose code is elsewhere, and the names of those whose code has been found.
    split: VecDeque<(Marker, Origin)>,
    in_kpacks: HashSet<String>,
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
        Self::start(Node::content(Bytes::read(stream), origin.clone()), origin)
    }

    /// Also yields the relocatable code that a device-linked binary keeps beside the linked code,
    /// as `cuobjdump -all` does.
    #[must_use]
    pub fn with_link_inputs(mut self, include: bool) -> Self {
        self.with_link_inputs = include;
        self
    }

    /// Also reads the tables of profilers that lie in folders and archives, and not only a named one.
    #[must_use]
    pub fn with_tables(mut self, include: bool) -> Self {
        self.with_tables = include;
        self
    }

    /// Copies each file instead of mapping it, so that a build may write it again meanwhile.
    #[must_use]
    pub fn with_copies(mut self, copy: bool) -> Self {
        self.copies_files = copy;
        self
    }

    /// Unpacks zip members and checks bundles ahead, for so many processors or else for all.
    #[must_use]
    pub fn with_threads(mut self, count: Option<NonZeroUsize>) -> Self {
        self.threads = count;
        self
    }

    fn start(node: Node, root: Origin) -> Self {
        Self {
            pending: vec![node],
            root,
            if_empty: Some(Cause::NoGpuCode("folder")),
            with_link_inputs: false,
            copies_files: false,
            with_tables: false,
            threads: Some(NonZeroUsize::MIN),
            folders: Folders::default(),
            winners: Winners::default(),
            split: VecDeque::new(),
            in_kpacks: HashSet::new(),
        }
    }

    fn open(&mut self, bytes: &Bytes, origin: Origin) -> Vec<Node> {
        let (is_named, stored_len) = (origin == self.root, bytes.len() as u64);
        let mut depth = origin.steps().iter().filter(|it| matches!(it, Step::Member(_))).count();
        let (mut bytes, mut name, mut is_packed) = (bytes.clone(), origin.file_name(), false);
        let format = loop {
            let format = sniff::format(&bytes);
            if depth > MAX_NESTING {
                return vec![Node::Failed(Cause::TooDeep.at(&origin))];
            } else if is_named {
                self.if_empty = Some(match format {
                    Some(format) => Cause::NoGpuCode(format.description()),
                    None if bytes.is_empty() => Cause::Empty,
                    None => Cause::Unrecognised,
                });
            }
            let Some(Format::Compressed(compression)) = format else { break format };
            (name, depth, is_packed) = (names::unpacked(&name), depth + 1, true);
            bytes = match compression.unpack(&bytes, &name) {
                Ok(Some(content)) => content,
                Ok(None) => return Vec::new(),
                Err(cause) => return vec![Node::Failed(cause.at(&origin))],
            };
        };
        let inside =
            Node::or_failed(self.expand(&bytes, format, (&origin, &name), is_named), &origin);
        if inside.is_empty() {
            return inside;
        }
        let file = Node::file(&bytes, origin, is_packed.then_some(stored_len));
        [file].into_iter().chain(inside).collect()
    }

    /// What is in a file that is not compressed.
    fn expand(
        &mut self,
        bytes: &Bytes,
        format: Option<Format>,
        (origin, name): (&Origin, &str),
        is_named: bool,
    ) -> Result<Vec<Node>, Cause> {
        let expected = names::expected(name);
        let is_table = self.with_tables && ["csv", "json"].contains(&&*names::extension(name));
        let code = match format {
            Some(Format::Host) if expected == Expected::GpuCode && !is_named => {
                return Err(Cause::NotAsNamed(names::extension(name)));
            }
            Some(Format::Host) => {
                return Ok(host::expand(bytes, origin, self.with_link_inputs, self.threads));
            }
            Some(Format::Archive) => return archive::expand(bytes, origin),
            Some(Format::Zip) => return zip::expand(bytes, origin, self.threads),
            Some(Format::Tar) => return Ok(tar::expand(bytes, origin)),
            Some(Format::Elf(kind)) => {
                vec![Node::Found(CodeObject::plain(kind, origin.clone(), bytes.clone()))]
            }
            Some(Format::Bundle) => vec![bundle::node(bytes.clone(), origin.clone(), self.threads)],
            Some(Format::OffloadBinary) => offload_binary::expand(bytes, origin),
            Some(Format::Kpack) => {
                Node::or_failed(kpack::expand(bytes, origin, None, &mut self.in_kpacks), origin)
            }
            Some(Format::Fatbin) => fatbin::expand(bytes, origin),
            _ if (is_named || is_table || format == Some(Format::Report))
                && let Some(format) = profile::profile_format(bytes) =>
            {
                return Ok(profile::expand(format, bytes, origin, is_named));
            }
            _ if code_text::is_text(bytes)
                && let Some(code) = saved_text::expand(bytes, origin, expected, is_named) =>
            {
                code
            }
            _ => return unknown::expand(bytes, origin, name, is_named),
        };
        Ok([Node::region(bytes, origin, false)].into_iter().chain(code).collect())
    }

    fn read(&self, path: &Path) -> Result<Bytes, Cause> {
        if self.copies_files { Bytes::copy(path) } else { Bytes::open(path) }
    }

    fn open_file(&mut self, path: &Path) -> Vec<Node> {
        let origin = Origin::new(path);
        let mut nodes = match self.read(path) {
            Ok(bytes) if bytes.is_empty() && is_program(path) => {
                vec![Node::Failed(Cause::Empty.at(&origin))]
            }
            Ok(bytes) => self.open(&bytes, origin),
            Err(cause) => vec![Node::Failed(cause.at(&origin))],
        };
        if !nodes.is_empty() {
            note_input(path);
        }
        for node in &mut nodes {
            if let Node::Found(object) = node {
                object.is_on_disk =
                    object.kind == Kind::Assembly || object.origin.steps().is_empty();
            }
        }
        let mut used = Vec::new();
        let mut nodes = with_launch(nodes, |extension| {
            let neighbour = Some(path.with_extension(extension)).filter(|path| path.is_file())?;
            let mut content = Vec::new();
            // One that cannot be read counts as damaged.
            let _ = File::open(&neighbour)
                .and_then(|it| it.take(MAX_NEIGHBOUR_BYTES).read_to_end(&mut content));
            used.push(neighbour);
            Some(content)
        });
        let is_tritons = |it: &CodeObject| it.launch.is_some() || it.lacks_launch;
        if nodes.iter().any(|node| matches!(node, Node::Found(object) if is_tritons(object))) {
            used.iter().for_each(|path| note_input(path));
        }
        if let Some(Node::Found(CodeObject { launch: Some(launch), .. })) = nodes.last_mut() {
            Arc::make_mut(launch).is_winner = self.winners.has(path);
        }
        nodes
    }

    fn open_alias(&mut self, path: &Path) -> Vec<Node> {
        let unknown = self.read(path).ok().filter(|bytes| !sniff::is_recognised(bytes));
        let Some(bytes) = unknown else { return Vec::new() };
        let origin = Origin::new(path);
        let mut nodes =
            Node::or_failed(unknown::expand(&bytes, &origin, &origin.file_name(), false), &origin);
        nodes.retain(|node| matches!(node, Node::Failed(_)));
        nodes
    }

    fn open_member(&mut self, member: &mut dyn Member, path: &str, origin: Origin) -> Vec<Node> {
        let bytes = match member.unpack(&origin.file_name()) {
            Ok(Some(bytes)) => bytes,
            Ok(None) => return Vec::new(),
            Err(cause) => return vec![Node::Failed(cause.at(&origin))],
        };
        let mut nodes = self.open(&bytes, origin);
        match (member.zipped_len(), nodes.first_mut()) {
            (None, _) => bytes.release(),
            (len, Some(Node::Extent(Extent::File { zipped_bytes, .. }))) => *zipped_bytes = len,
            _ => {}
        }
        with_launch(nodes, |extension| {
            let path = format!("{}.{extension}", path.rsplit_once('.')?.0);
            member.neighbour(&path, MAX_NEIGHBOUR_BYTES)
        })
    }

    /// The code of a library in the archives beside it that the walk has not come to by itself.
    fn open_split(&mut self, marker: &Marker, library: &Origin) -> Vec<Node> {
        let on_disk = library.steps().is_empty().then(|| marker.archives(library.file()));
        let mut nodes = Vec::new();
        for path in on_disk.iter().flatten().filter(|path| !self.folders.covers(path)) {
            let origin = Origin::new(path);
            note_input(path);
            let code = self.read(path).and_then(|bytes| {
                nodes.push(Node::file(&bytes, origin.clone(), None));
                nodes.push(Node::region(&bytes, &origin, false));
                kpack::expand(&bytes, &origin, Some(&marker.kernel_name), &mut self.in_kpacks)
            });
            nodes.extend(Node::or_failed(code, &origin));
        }
        let is_missing = !self.in_kpacks.contains(&marker.kernel_name);
        nodes.extend(is_missing.then(|| Node::Failed(marker.missing().at(library))));
        nodes
    }

    pub(crate) fn next_part(&mut self) -> Option<Result<Part, Error>> {
        let item = loop {
            let Some(node) = self.pending.pop() else {
                let Some((marker, library)) = self.split.pop_front() else {
                    return self.if_empty.take().map(|cause| Err(cause.at(&self.root)));
                };
                self.pending = self.open_split(&marker, &library);
                self.pending.reverse();
                continue;
            };
            let inside = match node {
                Node::Found(object) => break Ok(Part::Object(object)),
                Node::Failed(error) => break Err(error),
                Node::Extent(extent) => return Some(Ok(Part::Extent(extent))),
                Node::Folder(path) => {
                    Node::or_failed(self.folders.expand(&path), &Origin::new(&path))
                }
                Node::File(path) => self.open_file(&path),
                Node::Alias(path) => self.open_alias(&path),
                Node::Member(mut member, path, origin) => {
                    self.open_member(&mut *member, &path, origin)
                }
                Node::Thin(name, origin) => {
                    vec![Node::content(open_thin_member(&name, &origin), origin)]
                }
                Node::Split(marker, origin) => {
                    self.split.push_back((marker, origin));
                    continue;
                }
                Node::Content(bytes, origin) => self.open(&bytes, origin),
                Node::Later(expand) => expand(),
            };
            self.pending.extend(inside.into_iter().rev());
        };
        self.if_empty = None;
        Some(item)
    }
}

fn open_thin_member(name: &str, origin: &Origin) -> Result<Bytes, Cause> {
    let path = origin.file().with_file_name(name);
    if origin.steps().len() == 1 && path.is_file() {
        note_input(&path);
        return Bytes::open(&path);
    }
    Err(Cause::Unsupported("this member of a thin archive is not beside the archive".to_owned()))
}

/// A program has no extension to tell it by, but it may be run.
fn is_program(path: &Path) -> bool {
    #[cfg(unix)]
    let may_run = |it: std::fs::Metadata| std::os::unix::fs::MetadataExt::mode(&it) & 0o100 != 0;
    #[cfg(not(unix))]
    let may_run = |_| false;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    (!name.contains('.') || name == "a.out") && path.metadata().is_ok_and(may_run)
}

/// Gives a file that is a bare image the launch metadata that lies beside it.
fn with_launch(mut nodes: Vec<Node>, neighbour: impl FnMut(&str) -> Option<Vec<u8>>) -> Vec<Node> {
    if let [Node::Extent(_), Node::Extent(_), Node::Found(object)] = nodes.as_mut_slice()
        && object.fatbin.is_none()
        && object.launches().is_empty()
    {
        match triton::read(neighbour) {
            Beside::Nothing => {}
            Beside::Launch(launch) => object.launch = Some(Arc::new(launch)),
            Beside::Missing => object.lacks_launch = true,
            Beside::Damaged(detail) => {
                object.lacks_launch = true;
                let error = Cause::damaged("JSON of Triton's beside it", detail).at(&object.origin);
                nodes.push(Node::Failed(error));
            }
        }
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

//! Static libraries, `.a` and `.lib`, and the outside of Debian's packages.

use std::path::Path;

use isascope_model::{Origin, Step};
use object::read::archive::ArchiveFile;

use crate::walk::Node;
use crate::{Bytes, Cause};

/// The members, up to the first whose header is broken.
pub(crate) fn expand(bytes: &Bytes, origin: &Origin) -> Vec<Node> {
    let broken = |detail: &dyn ToString| {
        Node::Failed(Cause::Damaged { what: "archive", detail: detail.to_string() }.at(origin))
    };
    let archive = match ArchiveFile::parse(&**bytes) {
        Ok(archive) => archive,
        Err(error) => return vec![broken(&error)],
    };
    let nodes = archive.members().map(|member| {
        let member = match member {
            Ok(member) => member,
            Err(error) => return broken(&error),
        };
        let name = String::from_utf8_lossy(member.name()).into_owned();
        let inner = origin.join(Step::Member(name.clone()));
        let (start, len) = member.file_range();
        let content = match member.is_thin() {
            true => open_thin_member(origin, &name),
            false => bytes
                .part(start, len)
                .ok_or_else(|| Cause::truncated("the member", start, len, bytes)),
        };
        match content {
            Ok(content) => {
                content.release();
                Node::Content(content, inner)
            }
            Err(cause) => Node::Failed(cause.at(&inner)),
        }
    });
    let mut nodes = Vec::from_iter(nodes);
    // Nothing marks an archive's end, but both sorts say what must be in them.
    let has = |start: &[u8]| archive.members().flatten().any(|it| it.name().starts_with(start));
    let last_offset =
        archive.symbols().into_iter().flatten().flatten().flatten().map(|it| it.offset().0).max();
    let is_cut =
        last_offset >= Some(bytes.len() as u64) || (has(b"debian-binary") && !has(b"data.tar"));
    if is_cut && !matches!(nodes.last(), Some(Node::Failed(_))) {
        nodes.push(broken(&"it ends before its last member"));
    }
    nodes
}

/// A thin archive holds only the paths of its members, relative to itself.
fn open_thin_member(archive: &Origin, name: &str) -> Result<Bytes, Cause> {
    let path = archive.file().parent().unwrap_or(Path::new("")).join(name);
    if archive.steps().is_empty() && path.is_file() {
        crate::note_input(&path);
        return Bytes::open(&path);
    }
    Err(Cause::Unsupported("this member of a thin archive is not beside the archive".to_owned()))
}

//! Static libraries, `.a` and `.lib`, and the outside of Debian's packages.

use isascope_model::{Origin, Step};
use object::read::archive::ArchiveFile;

use crate::node::Node;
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
        match bytes.part(start, len) {
            _ if member.is_thin() => Node::Thin(name, inner),
            Some(content) => {
                content.release();
                Node::Content(content, inner)
            }
            None => Node::Failed(Cause::truncated("the member", start, len, bytes).at(&inner)),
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

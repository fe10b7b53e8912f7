//! Static libraries, `.a` and `.lib`, and the outside of Debian's packages.

use isascope_model::{Origin, Step};
use object::read::archive::ArchiveFile;

use crate::node::Node;
use crate::{Bytes, Cause};

/// The members, up to the first whose header is broken.
pub(crate) fn expand(bytes: &Bytes, origin: &Origin) -> Result<Vec<Node>, Cause> {
    let archive = ArchiveFile::parse(&**bytes).map_err(|error| Cause::damaged("archive", error))?;
    let broken = |detail: &str| Node::Failed(Cause::damaged("archive", detail).at(origin));
    let nodes = archive.members().map(|member| {
        let member = match member {
            Ok(member) => member,
            Err(error) => return broken(&error.to_string()),
        };
        let name = String::from_utf8_lossy(member.name()).into_owned();
        let inner = origin.join(Step::Member(name.clone()));
        if member.is_thin() {
            return Node::Thin(name, inner);
        }
        let (start, len) = member.file_range();
        let content = bytes.whole_part("the member", start, len);
        Node::content(content.inspect(Bytes::release), inner)
    });
    let mut nodes = Vec::from_iter(nodes);
    // Nothing marks an archive's end, but both sorts say what must be in them.
    let has = |start: &[u8]| archive.members().flatten().any(|it| it.name().starts_with(start));
    let last_offset =
        archive.symbols().into_iter().flatten().flatten().flatten().map(|it| it.offset().0).max();
    let is_cut =
        last_offset >= Some(bytes.len() as u64) || (has(b"debian-binary") && !has(b"data.tar"));
    if is_cut && !matches!(nodes.last(), Some(Node::Failed(_))) {
        nodes.push(broken("it ends before its last member"));
    }
    Ok(nodes)
}

//! Static libraries: `.a` and `.lib`.

use std::path::Path;

use isascope_model::{Origin, Step};
use object::read::archive::ArchiveFile;

use crate::walk::Node;
use crate::{Bytes, Cause};

/// The members, up to the first whose header is broken.
pub(crate) fn expand(bytes: &Bytes, origin: &Origin) -> Vec<Node> {
    let broken = |error| Node::Failed(Cause::corrupt("or truncated archive", error).at(origin));
    let archive = match ArchiveFile::parse(&**bytes) {
        Ok(archive) => archive,
        Err(error) => return vec![broken(error)],
    };
    let nodes = archive.members().map(|member| {
        let member = match member {
            Ok(member) => member,
            Err(error) => return broken(error),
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
    nodes.collect()
}

/// A thin archive holds only the paths of its members, relative to itself.
fn open_thin_member(archive: &Origin, name: &str) -> Result<Bytes, Cause> {
    let path = archive.file().parent().unwrap_or(Path::new("")).join(name);
    if archive.steps().is_empty() && path.is_file() {
        return Bytes::open(&path);
    }
    Err(Cause::Unsupported("this member of a thin archive is not beside the archive".to_owned()))
}

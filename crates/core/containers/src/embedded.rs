//! Images kept among ordinary data, as `bin2c`, `.incbin` and `include_bytes!` leave them.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use isascope_model::{Kind, Origin, Step};
use memchr::memmem;

use crate::limits::MAX_FALSE_STARTS;
use crate::node::Node;
use crate::{Bytes, Cause, CodeObject, bundle, code_text, compressed_bundle, elf, fatbin};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Image {
    Fatbin,
    Bundle,
    Elf,
    Ptx,
}

/// Every whole image in `data`. A magic number with nothing valid behind it is just data, but a
/// whole header with a broken image is an error.
pub(crate) fn expand(data: &Bytes, origin: &Origin, takes_ptx: bool) -> Vec<Node> {
    let mut nodes = Vec::new();
    let (mut claimed, mut text_checked, mut false_starts) = (0, 0, 0);
    for (at, image) in signatures(data) {
        let rest = &data[at..];
        let elf_kind = elf::gpu_kind(rest);
        let range = match image {
            _ if at < claimed => None,
            Image::Fatbin => fatbin::extent(rest).map(|len| at..at + len),
            Image::Bundle => bundle::extent(&data.tail(at)).map(|len| at..at + len),
            Image::Elf => elf_kind.and_then(|_| elf::extent(rest)).map(|len| at..at + len),
            Image::Ptx if at < text_checked || !takes_ptx => None,
            Image::Ptx => {
                let text = text_around(data, claimed, at);
                text_checked = text.end;
                ptx_start(&data[text.clone()], at - text.start)
                    .map(|skip| text.start + skip..text.end)
            }
        };
        let has_header = image == Image::Fatbin
            || elf_kind.is_some()
            || rest.starts_with(bundle::MAGIC)
            || compressed_bundle::starts(rest);
        false_starts += usize::from(range.is_none() && at >= claimed && has_header);
        if false_starts > MAX_FALSE_STARTS {
            let detail =
                format!("over {MAX_FALSE_STARTS} headers with no image, up to offset {at:#x}");
            nodes.push(Node::Failed(Cause::corrupt("data section", detail).at(origin)));
            break;
        }
        let Some(range) = range else {
            let is_real = match image {
                Image::Fatbin => fatbin::has_headers(rest),
                Image::Bundle => bundle::has_header(&data.tail(at)),
                Image::Elf => elf::has_header(rest),
                Image::Ptx => false,
            };
            // The images inside a broken container are broken too, and one error tells of them all.
            if is_real && at >= claimed && !matches!(nodes.last(), Some(Node::Failed(_))) {
                let cause = Cause::damaged("image", "only its header is whole");
                nodes.push(Node::Failed(cause.at(&origin.join(Step::Embedded(at as u64)))));
            }
            continue;
        };
        claimed = range.end;
        let origin = origin.join(Step::Embedded(range.start as u64));
        let bytes = data.tail(range.start).head(range.len());
        nodes.push(Node::region(&bytes, &origin, false));
        nodes.push(match image {
            Image::Fatbin => Node::later(move || fatbin::expand(&bytes, &origin)),
            Image::Bundle => bundle::node(bytes, origin, Some(NonZeroUsize::MIN)),
            Image::Elf | Image::Ptx => {
                Node::Found(CodeObject::plain(elf_kind.unwrap_or(Kind::Ptx), origin, bytes))
            }
        });
    }
    nodes
}

/// Where each signature occurs, in order.
fn signatures(data: &Bytes) -> Vec<(usize, Image)> {
    /// Memory is given back after each.
    const WINDOW_BYTES: usize = 2 << 20;
    const SIGNATURES: [(&[u8], Image); 5] = [
        (fatbin::MAGIC, Image::Fatbin),
        (bundle::MAGIC, Image::Bundle),
        (compressed_bundle::MAGIC, Image::Bundle),
        (elf::MAGIC, Image::Elf),
        (b".target sm_", Image::Ptx),
    ];
    static SEARCHER: LazyLock<AhoCorasick> =
        LazyLock::new(|| code_text::searcher(SIGNATURES.map(|(signature, _)| signature)));
    let mut hits = Vec::new();
    for start in (0..data.len()).step_by(WINDOW_BYTES) {
        let window = data.tail(start).head(WINDOW_BYTES + bundle::MAGIC.len());
        let found = SEARCHER.find_iter(&*window).take_while(|hit| hit.start() < WINDOW_BYTES);
        hits.extend(found.map(|hit| (start + hit.start(), SIGNATURES[hit.pattern().as_usize()].1)));
        data.tail(start).head(WINDOW_BYTES).release();
    }
    hits
}

/// The run of ASCII text that holds `at` and starts no earlier than `floor`.
fn text_around(data: &[u8], floor: usize, at: usize) -> Range<usize> {
    let is_binary = |byte: &u8| !(byte.is_ascii_graphic() || byte.is_ascii_whitespace());
    let start = data[floor..at].iter().rposition(is_binary).map_or(floor, |last| floor + last + 1);
    start..data[at..].iter().position(is_binary).map_or(data.len(), |len| at + len)
}

/// Where a module with a kernel starts in `text`, whose `.target` is at `target`.
fn ptx_start(text: &[u8], target: usize) -> Option<usize> {
    // The text may begin with the end of a neighbouring string that has no terminator.
    let version = memmem::rfind(&text[..target], b".version")?;
    let start = [0, version].into_iter().find(|&start| code_text::is_ptx(&text[start..]))?;
    memmem::find(&text[target..], b".entry").map(|_| start)
}

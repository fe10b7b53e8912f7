//! The GPU code in a text: source, a saved listing, or a log that has some in it.

use std::ops::Range;

use isascope_model::{Kind, Origin, Step, Stream};
use memchr::memmem;

use crate::names::Expected;
use crate::node::Node;
use crate::{Bytes, Cause, CodeObject, assembly, bundled_text, code_text, text, transcript};

/// `None` if it has none. A text that `is_named` by the user may also be a mere fragment.
pub(crate) fn expand(
    bytes: &Bytes,
    origin: &Origin,
    expected: Expected,
    is_named: bool,
) -> Option<Vec<Node>> {
    let text = text::shared_utf8(bytes);
    let is_worth_cleaning = is_named
        || code_text::starts_as_code(&text)
        || (expected != Expected::Source && code_text::first_text_mark(&text).is_some());
    let text = is_worth_cleaning.then(|| transcript::clean(text))?;
    if assembly::is_bundled(&text) {
        return Some(bundled_text::expand(&text, origin));
    }
    let takes_fragments = is_named || matches!(expected, Expected::GpuCode | Expected::Listing);
    let (mut objects, is_ptx) = (Vec::new(), code_text::is_ptx(&text));
    let has = |mark: &str| memmem::find(&text, mark.as_bytes()).is_some();
    let has_heading = || has(".headerflags") || has("code for sm_") || has("Function : ");
    let is_sass = code_text::is_sass(&text)
        || ((takes_fragments || has_heading()) && code_text::holds_sass(&text));
    let modules = ptx_modules(&text);
    if is_sass && !is_ptx && (modules.is_empty() || code_text::holds_sass(&text)) {
        objects.push(CodeObject::plain(Kind::Sass, origin.clone(), text.clone()));
    }
    let is_alone = objects.is_empty() && modules.len() == 1;
    let (mut line, mut counted) = (1, 0);
    for (range, number) in modules.into_iter().zip(1..) {
        line += memchr::memchr_iter(b'\n', &text[counted..range.start]).count() as u32;
        counted = range.start;
        let origin = if is_alone { origin.clone() } else { origin.join(Step::Entry(number)) };
        let object = CodeObject::plain(Kind::Ptx, origin, text.tail(range.start).head(range.len()));
        objects.push(CodeObject { first_line: line, ..object });
    }
    let is_assembly = match objects.is_empty() {
        true if is_named => assembly::is_program(&text) || assembly::is_fragment(&text),
        true => assembly::is_program(&text) || (takes_fragments && assembly::has_an_end(&text)),
        false => !is_ptx && assembly::is_disassembly(&text),
    };
    objects.extend(
        is_assembly.then(|| CodeObject::plain(Kind::Assembly, origin.clone(), text.clone())),
    );

    if objects.is_empty() {
        let language = match () {
            () if has(".target sm_") && has(".entry") && has(".version") => "PTX",
            () if has(".amdgcn_target") && has("s_endpgm") && !assembly::is_fragment(&text) => {
                "AMDGPU assembly"
            }
            () => return None,
        };
        return Some(vec![Node::Failed(Cause::Entangled(language).at(origin))]);
    }
    // The parts come out of the bytes of the first, which has the whole text.
    let parts: u64 = objects[1..].iter().map(|object| object.storage.payload_bytes).sum();
    let (bytes_left, first) = ((bytes.len() as u64).saturating_sub(parts), &mut objects[0]);
    // Text that is stored in another form is as good as packed.
    let is_packed = text.len() != bytes.len() || bytes_left != first.claimed_len();
    first.storage.payload_bytes = bytes_left;
    first.storage.stream = is_packed.then_some(Stream { key: 0, bytes: bytes_left });
    Some(objects.into_iter().map(Node::Found).collect())
}

/// `cuobjdump -ptx` prints one module after another, each under a heading.
fn ptx_modules(text: &[u8]) -> Vec<Range<usize>> {
    let mut starts = Vec::from_iter(code_text::ptx_starts(text));
    if code_text::is_ptx(text) {
        match starts.first_mut() {
            Some(first) => *first = 0,
            None => starts.push(0),
        }
    }
    let ends = starts.iter().skip(1).copied().chain([text.len()]);
    let module = |(&start, end): (&usize, usize)| {
        let module = &text[start..end];
        let headings =
            [&b"\nFatbin "[..], b"\nmember "].map(|heading| memmem::find(module, heading));
        let module =
            &module[..headings.into_iter().flatten().min().map_or(module.len(), |at| at + 1)];
        start..start + if start == 0 { module.len() } else { without_later_output(module) }
    };
    starts.iter().zip(ends).map(module).collect()
}

/// In a log, other output follows the last function. What has a directive may be one that was cut.
fn without_later_output(module: &[u8]) -> usize {
    let end = memmem::rfind(module, b"\n}").map(|at| at + 2);
    let is_code = |line: &[u8]| {
        line.trim_ascii_start().starts_with(b".") || line.trim_ascii_end().ends_with(b";")
    };
    end.filter(|&end| !module[end..].split(|&byte| byte == b'\n').any(is_code))
        .unwrap_or(module.len())
}

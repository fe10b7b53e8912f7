//! The source and the PTX that a kernel came from.

use std::collections::{BTreeSet, HashMap};

use indexmap::IndexMap;
use isascope_model::{Code, SourceLine, SourceMap};
use isascope_results::words::printable;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

/// The lines that are kept around each that has code. A page is passed on, so it holds no more.
const CONTEXT_LINES: u32 = 6;

/// Generated PTX can have very long lines.
const MAX_PTX_LINE_BYTES: usize = 400;

#[derive(Default, Serialize, JsonSchema)]
pub(super) struct Sources<'a> {
    files: Vec<SourceFile<'a>>,
    /// For each row, an index into `frames`.
    rows: Vec<Option<usize>>,
    frames: Vec<Frame>,
}

#[derive(Serialize, JsonSchema)]
struct SourceFile<'a> {
    name: &'a str,
    /// The numbers of its lines that are kept, and their texts if the file could be read.
    numbers: Vec<u32>,
    texts: Option<Vec<String>>,
    /// Whether it lies outside the folders that the page may quote.
    withheld: bool,
}

/// A file's index and a line's number.
#[derive(Serialize, JsonSchema)]
struct FileLine(usize, u32);

#[derive(Serialize, JsonSchema)]
struct Frame {
    /// The one that the kernel's author wrote.
    own: FileLine,
    /// The innermost, then each call that it was inlined at.
    chain: Vec<FileLine>,
}

impl<'a> Sources<'a> {
    pub(super) fn new(
        code: &Code,
        map: &'a SourceMap,
        read: &dyn Fn(SourceLine<'_>) -> Option<String>,
        is_withheld: &dyn Fn(&str) -> bool,
    ) -> Self {
        let (mut sources, mut known) = (Self::default(), HashMap::new());
        let mut files = IndexMap::<&str, BTreeSet<u32>>::new();
        let mut numbered = |line: SourceLine<'a>| {
            let entry = files.entry(line.file);
            let index = entry.index();
            entry.or_default().insert(line.line);
            FileLine(index, line.line)
        };
        for offset in (0..code.len()).filter(|_| !map.is_empty()).map(|index| code.offset(index)) {
            let frame = *known.entry(map.frame_at(offset)).or_insert_with(|| {
                let own = numbered(map.own_line_at(offset)?);
                let chain = map.lines_at(offset).map(&mut numbered).collect();
                sources.frames.push(Frame { own, chain });
                Some(sources.frames.len() - 1)
            });
            sources.rows.push(frame);
        }
        for (file, used) in files {
            let near = |&line: &u32| {
                line.saturating_sub(CONTEXT_LINES).max(1)..=line.saturating_add(CONTEXT_LINES)
            };
            let wanted = BTreeSet::from_iter(used.iter().flat_map(near));
            let (numbers, texts): (Vec<u32>, Vec<String>) = wanted
                .into_iter()
                .filter_map(|line| Some((line, read(SourceLine { file, line })?)))
                .unzip();
            // A file that has grown shorter is no longer the one that was compiled.
            let is_read = numbers.last() >= used.last();
            sources.files.push(SourceFile {
                name: SourceLine { file, line: 1 }.file_name(),
                numbers: if is_read { numbers } else { used.into_iter().collect() },
                texts: is_read.then_some(texts),
                withheld: is_withheld(file),
            });
        }
        sources
    }
}

/// The PTX of a kernel of machine code.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Ptx {
    numbers: Vec<u32>,
    texts: Vec<String>,
    /// For each row of the machine code, the number of its line. Empty if that is not known.
    rows: Vec<Option<u32>>,
}

impl Ptx {
    /// From the text that a cubin keeps, in which a NUL ends each line.
    pub fn kept(code: &Code, map: &SourceMap, text: &[u8]) -> Option<Self> {
        let line_of = |index| Some(map.lines_at(code.offset(index)).next()?.line);
        let rows = Vec::from_iter((0..code.len()).map(line_of));
        let lines: Vec<(&[u8], u32)> = text.split(|&byte| byte == 0).zip(1..).collect();
        let used = BTreeSet::from_iter(rows.iter().flatten().copied());
        // The functions that have code here, each up to its closing brace.
        let starts_function = |line: &[u8]| {
            line.starts_with(b".")
                && line.split(|&it| it == b' ').any(|it| it == b".entry" || it == b".func")
        };
        let functions = lines.chunk_by(|_, (next, _)| !starts_function(next));
        let own = functions
            .filter(|lines| used.range(lines[0].1..=lines[lines.len() - 1].1).next().is_some());
        let shown = own.flat_map(|lines| {
            &lines[..lines.iter().rposition(|it| it.0 == b"}").map_or(lines.len(), |last| last + 1)]
        });
        let shown = shown.filter(|(line, _)| !line.trim_ascii().is_empty());
        let (texts, numbers): (Vec<_>, Vec<u32>) =
            shown.map(|&(line, number)| (tidy(line), number)).unzip();
        (!texts.is_empty()).then_some(Self { numbers, texts, rows })
    }

    /// From PTX of the same name beside it, which says nothing of the machine code.
    pub fn beside(ptx: &Code) -> Self {
        let (listing, mut all) = (&ptx.listing, Self::default());
        for instruction in listing.code() {
            let label =
                listing.label_at(instruction.offset).map(|label| format!("{}: ", label.name));
            all.numbers.push(listing.line(instruction).unwrap_or(0));
            all.texts.push(label.unwrap_or_default() + &tidy(listing.text_bytes(instruction)));
        }
        all
    }
}

fn tidy(line: &[u8]) -> String {
    let line = String::from_utf8_lossy(&line[..line.len().min(MAX_PTX_LINE_BYTES)]);
    printable(&line.split_whitespace().join(" ")).into_owned()
}

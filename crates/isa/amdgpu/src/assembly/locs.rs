//! Source lines, from `.file` and `.loc`.
//!
//! The directive has no operand for inlining. LLVM writes the chain in its comment, with the
//! files' names alone: `; a.py:1:2 @[ b.py:3:4 @[ b.py:9:1 ] ]`.

use std::sync::Arc;

use isascope_amdgpu_source::{Item, ItemKind, Loc, SourceFile};
use isascope_model::{FrameId, SourceMap, source_path};
use rustc_hash::FxHashMap;

use crate::Error;

/// What the `.file` directives of a text declare.
#[derive(Debug, Default)]
pub(super) struct Files {
    by_number: FxHashMap<u32, String>,
    /// The paths by the name that a comment gives them. `None` if files share it.
    by_name: FxHashMap<String, Option<String>>,
}

impl Files {
    pub(super) fn new(declared: &[SourceFile]) -> Self {
        // From DWARF 5, file 0 has the folder that the others' are relative to.
        let root = declared.iter().find(|file| file.number == 0).map_or("", |file| &file.folder);
        let mut files = Self::default();
        for file in declared {
            let written = source_path(&file.folder, &file.name);
            let path = if file.number == 0 { written.clone() } else { source_path(root, &written) };
            for name in [&written, &file.name] {
                let known = files.by_name.entry(name.clone()).or_insert_with(|| Some(path.clone()));
                known.take_if(|other| *other != path);
            }
            files.by_number.insert(file.number, path);
        }
        files
    }

    fn path_of<'a>(&'a self, name: &'a str) -> &'a str {
        self.by_name.get(name).and_then(Option::as_deref).unwrap_or(name)
    }

    /// The lines of a function's items. Its offsets count from `start`.
    pub(super) fn source_map(&self, items: &[Item], start: u32) -> Result<SourceMap, Error> {
        // A `.loc` is for the next instruction, and not for an alignment that comes between.
        let items = items.iter().filter(|item| item.kind != ItemKind::Padding);
        let mut locs = Vec::from_iter(items.filter_map(|it| Some((it.offset, it.loc.as_ref()?))));
        locs.dedup_by_key(|(_, loc)| Arc::as_ptr(loc));
        let (mut map, mut before) = (SourceMap::default(), Vec::new());
        let mut runs = locs.chunk_by(|(_, a), (_, b)| is_filler(a) && is_filler(b)).peekable();
        while let Some(run) = runs.next() {
            let (offset, loc) = run[0];
            if is_filler(loc) {
                // The object counts it to the calls that go on across it.
                let after = runs.peek().map(|next| calls(next[0].1)).unwrap_or_default();
                before.truncate(before.iter().zip(&after).take_while(|(a, b)| a == b).count());
            } else {
                before = calls(loc);
            }
            let frame = self.add(loc, &before, &mut map)?;
            map.start_run(offset - start, Some(frame));
        }
        Ok(map)
    }

    fn add(&self, loc: &Loc, calls: &[&str], map: &mut SourceMap) -> Result<FrameId, Error> {
        let fail = |problem| Error::Text { line: loc.written_at, problem };
        let path = self.by_number.get(&loc.file);
        let path = path.ok_or_else(|| fail(format!("no `.file` names file {}", loc.file)))?;
        if calls.len() >= SourceMap::MAX_DEPTH {
            return Err(fail(format!("calls are inlined over {} deep", SourceMap::MAX_DEPTH)));
        }
        let calls = calls.iter().filter_map(|call| name_and_line(call));
        let caller = calls.fold(None, |caller, (name, line)| {
            let file = map.file(self.path_of(name));
            Some(map.frame(file, line, caller))
        });
        let file = map.file(path);
        Ok(map.frame(file, loc.line, caller))
    }
}

/// The places of the calls in a comment, the outermost first.
fn calls(loc: &Loc) -> Vec<&str> {
    let comment = loc.comment.as_deref().unwrap_or_default().trim_end_matches([' ', ']']);
    let mut places = Vec::from_iter(comment.rsplit(" @[ "));
    places.pop();
    places
}

/// Whether LLVM wrote it for instructions that have no place at all. Their comment has a column,
/// which that of a place on line 0 has not.
fn is_filler(loc: &Loc) -> bool {
    let is_plain = |text: &str| text.ends_with(&format!(":0:{}", loc.column));
    loc.line == 0 && loc.comment.as_deref().is_some_and(is_plain)
}

/// `NAME:LINE:COLUMN`, where column 0 is left out.
fn name_and_line(place: &str) -> Option<(&str, u32)> {
    let (rest, last) = split_number(place)?;
    Some(split_number(rest).unwrap_or((rest, last)))
}

fn split_number(text: &str) -> Option<(&str, u32)> {
    let (rest, digits) = text.rsplit_once(':')?;
    Some((rest, digits.parse().ok()?))
}

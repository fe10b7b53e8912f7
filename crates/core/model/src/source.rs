//! Which line of the compiled program each instruction came from.

use std::collections::HashMap;

/// A line of a source file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SourceLine<'map> {
    /// The file's path, as the compiler recorded it.
    pub file: &'map str,
    /// From 1.
    pub line: u32,
}

impl<'map> SourceLine<'map> {
    /// The file's name without its folders, whatever system compiled it.
    pub fn file_name(self) -> &'map str {
        self.file.rsplit(['/', '\\']).next().unwrap_or(self.file)
    }
}

/// Names a file of one [`SourceMap`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId(u32);

/// Names a line of one [`SourceMap`], together with the calls through which it was inlined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FrameId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Frame {
    file: FileId,
    line: u32,
    /// Always an earlier frame, so that a chain ends.
    caller: Option<FrameId>,
}

/// The source lines of one kernel. It is empty if the compiler recorded none.
#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    files: Vec<String>,
    frames: Vec<Frame>,
    /// Each holds from its offset up to the next one's.
    runs: Vec<(u32, Option<FrameId>)>,
    file_ids: HashMap<String, FileId>,
    frame_ids: HashMap<Frame, FrameId>,
}

impl SourceMap {
    /// The longest chain that a front end accepts. Views print it for every instruction.
    pub const MAX_DEPTH: usize = 512;

    /// The id of a path, which is added if it is new.
    pub fn file(&mut self, path: &str) -> FileId {
        self.file_ids.get(path).copied().unwrap_or_else(|| {
            let id = FileId(self.files.len() as u32);
            self.files.push(path.to_owned());
            self.file_ids.insert(path.to_owned(), id);
            id
        })
    }

    /// The id of a line that was inlined at `caller`. Line 0 stands for no line of that function.
    pub fn frame(&mut self, file: FileId, line: u32, caller: Option<FrameId>) -> FrameId {
        let frame = Frame { file, line, caller };
        *self.frame_ids.entry(frame).or_insert_with(|| {
            self.frames.push(frame);
            FrameId(self.frames.len() as u32 - 1)
        })
    }

    /// Gives the code from `offset` on to a frame, or to none. It replaces what was said of that code.
    pub fn start_run(&mut self, offset: u32, frame: Option<FrameId>) {
        while self.runs.pop_if(|(start, _)| *start >= offset).is_some() {}
        if self.runs.last().and_then(|(_, last)| *last) != frame {
            self.runs.push((offset, frame));
        }
    }

    /// Whether no instruction has a line.
    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    /// The paths of its files.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(String::as_str)
    }

    /// The frame of the instruction at an offset.
    pub fn frame_at(&self, offset: u32) -> Option<FrameId> {
        self.runs[..self.runs.partition_point(|(start, _)| *start <= offset)].last()?.1
    }

    /// The lines of the instruction at an offset: the innermost, then each call that it was inlined at.
    pub fn lines_at(&self, offset: u32) -> impl Iterator<Item = SourceLine<'_>> + Clone {
        let frame = |id: FrameId| self.frames[id.0 as usize];
        std::iter::successors(self.frame_at(offset).map(frame), move |it| it.caller.map(frame))
            .filter(|frame| frame.line > 0)
            .map(|Frame { file, line, .. }| SourceLine { file: &self.files[file.0 as usize], line })
    }

    /// The line that the kernel's author wrote: the innermost one in the file of the outermost.
    pub fn own_line_at(&self, offset: u32) -> Option<SourceLine<'_>> {
        let mut lines = self.lines_at(offset);
        let outermost = lines.clone().last()?;
        lines.find(|line| line.file == outermost.file)
    }
}

/// The path of a file that a compiler recorded with its folder, on any operating system.
pub fn source_path(folder: &str, name: &str) -> String {
    let is_absolute = matches!(name.as_bytes(), [b'/' | b'\\', ..] | [_, b':', b'/' | b'\\', ..]);
    match folder {
        _ if is_absolute || folder.is_empty() => name.to_owned(),
        _ if folder.ends_with(['/', '\\']) => format!("{folder}{name}"),
        _ => format!("{folder}/{name}"),
    }
}

//! The lines that an image mentions, each with the call that it was inlined at.

use std::num::NonZeroU32;

use indexmap::IndexSet;
use isascope_model::SourceMap;
use rustc_hash::FxBuildHasher;

use crate::error::Problem;

/// Names a [`Frame`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FrameIndex(NonZeroU32);

/// Names a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FileIndex(u32);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    pub(crate) file: FileIndex,
    pub(crate) line: u32,
    pub(crate) caller: Option<FrameIndex>,
    depth: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Frames {
    paths: IndexSet<String, FxBuildHasher>,
    frames: Vec<Frame>,
}

impl Frames {
    pub(crate) fn add_file(&mut self, path: String) -> FileIndex {
        FileIndex(self.paths.insert_full(path).0 as u32)
    }

    pub(crate) fn add(
        &mut self,
        file: FileIndex,
        line: u64,
        caller: Option<FrameIndex>,
    ) -> Result<FrameIndex, Problem> {
        let line = u32::try_from(line).map_err(|_| format!("there can be no line {line}"))?;
        let depth = caller.map_or(1, |caller| self.get(caller).depth + 1);
        if depth as usize > SourceMap::MAX_DEPTH {
            return Err(format!("calls are inlined over {} deep", SourceMap::MAX_DEPTH).into());
        }
        self.frames.push(Frame { file, line, caller, depth });
        let index = u32::try_from(self.frames.len()).ok().and_then(NonZeroU32::new);
        Ok(FrameIndex(index.ok_or("it has too many lines")?))
    }

    pub(crate) fn get(&self, index: FrameIndex) -> Frame {
        self.frames[index.0.get() as usize - 1]
    }

    pub(crate) fn path(&self, file: FileIndex) -> &str {
        &self.paths[file.0 as usize]
    }
}

//! Instructions, spills and register pressure for each source line.

use std::collections::BTreeMap;

use isascope_model::{RegisterFile, SourceLine, SourceMap};

use crate::{Context, TooLarge};

/// Which of the lines of an inlined instruction it is counted at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attribution {
    /// The innermost one in the kernel's own file.
    Own,
    /// The innermost one of all.
    Innermost,
}

impl Attribution {
    fn line(self, map: &SourceMap, offset: u32) -> Option<SourceLine<'_>> {
        match self {
            Self::Own => map.own_line_at(offset),
            Self::Innermost => map.lines_at(offset).next(),
        }
    }
}

/// What one line came to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LineUse<'map> {
    /// `None` for the instructions that have no line.
    pub line: Option<SourceLine<'map>>,
    /// Its instructions.
    pub instructions: usize,
    /// The most loops that one of them is in.
    pub loop_depth: u32,
    /// Those that spill.
    pub spills: usize,
    /// Those that reload.
    pub reloads: usize,
    /// For each of the files that were asked for, the most registers at one of them.
    pub peaks: Vec<u32>,
}

impl Context<'_> {
    /// The lines in order of file and number, and last the instructions without one.
    pub fn per_line(
        &self,
        attribution: Attribution,
        files: &[RegisterFile],
    ) -> Result<Vec<LineUse<'_>>, TooLarge> {
        let (code, map, liveness) = (&self.code, &self.source, self.liveness()?);
        let (flow, idioms) = (self.control_flow(), self.idioms());
        let mut lines = BTreeMap::new();
        let mut spills = idioms.spills.iter().peekable();
        for index in 0..code.len() {
            let line = attribution.line(map, code.offset(index));
            let empty = || LineUse { line, peaks: vec![0; files.len()], ..LineUse::default() };
            let used = lines.entry((line.is_none(), line)).or_insert_with(empty);
            used.instructions += 1;
            used.loop_depth = used.loop_depth.max(flow.depth_at(index));
            if let Some(spill) = spills.next_if(|spill| spill.index.as_usize() == index) {
                *(if spill.is_reload { &mut used.reloads } else { &mut used.spills }) += 1;
            }
            for (peak, &file) in used.peaks.iter_mut().zip(files) {
                *peak = liveness.counts(file).get(index).map_or(0, |&count| count.max(*peak));
            }
        }
        Ok(lines.into_values().collect())
    }
}

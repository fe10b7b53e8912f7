//! The stack of files, macro calls and repeats that lines come from.
//!
//! A line is substituted as it is read, so no expansion is ever held whole.

use std::rc::Rc;
use std::sync::Arc;

use super::cursor::Cursor;
use super::lines::Line;
use super::macros::{Bindings, Macro, Parameter};
use crate::error::{Step, quoted};
use crate::limits::{EXPANDED_BYTES, EXPANDED_LINES, EXPANSION_DEPTH, INCLUDE_DEPTH};
use crate::{Diagnostic, Place};

pub enum Source {
    File,
    Call { callee: Rc<Macro>, values: Vec<String>, serial: u64, count: u64, alternate: bool },
    Repeat { times: u64 },
    Each { parameter: [Parameter; 1], values: Vec<String>, serial: u64, alternate: bool },
}

struct Frame {
    source: Source,
    lines: Rc<[Line]>,
    next: usize,
    round: u64,
    origin: Place,
    comment: Option<Arc<str>>,
    /// The conditionals that were open at its start.
    conditionals: usize,
}

impl Frame {
    fn rounds(&self) -> u64 {
        match &self.source {
            Source::File | Source::Call { .. } => 1,
            Source::Repeat { times } => *times,
            Source::Each { values, .. } => values.len() as u64,
        }
    }

    fn bindings(&self) -> Option<Bindings<'_>> {
        let (parameters, values, serial, count, alternate): (&[_], &[_], _, _, _) = match &self
            .source
        {
            Source::File => return None,
            Source::Call { callee, values, serial, count, alternate } => {
                (&callee.parameters, values, Some(*serial), *count, *alternate)
            }
            Source::Repeat { .. } => (&[], &[], None, self.round, false),
            Source::Each { parameter, values, serial, alternate } => {
                (parameter, &values[self.round as usize..], Some(*serial), self.round, *alternate)
            }
        };
        Some(Bindings { parameters, values, serial, count, alternate })
    }
}

#[derive(Default)]
pub struct Stream {
    /// The names of the files, by [`Place::file`].
    pub files: Vec<String>,
    /// The place of the statement in hand.
    pub place: Place,
    frames: Vec<Frame>,
    comment: Option<Arc<str>>,
    expanded_lines: u64,
    expanded_bytes: u64,
    scratch: String,
}

impl Stream {
    pub fn push(&mut self, source: Source, lines: Rc<[Line]>, conditionals: usize) -> Step {
        let includes =
            self.frames.iter().filter(|frame| matches!(frame.source, Source::File)).count();
        if includes > INCLUDE_DEPTH {
            return Err(format!("includes nest more than {INCLUDE_DEPTH} deep"));
        }
        if self.frames.len() - includes >= EXPANSION_DEPTH {
            return Err(format!("macros and repeats nest more than {EXPANSION_DEPTH} deep"));
        }
        let comment = if matches!(source, Source::Call { .. }) { self.comment() } else { None };
        let frame =
            Frame { source, lines, next: 0, round: 0, origin: self.place, comment, conditionals };
        if frame.rounds() == 0 || frame.lines.is_empty() {
            return Ok(());
        }
        // Counting at the start refuses a huge repeat before any of it is run.
        if !self.frames.is_empty() {
            let lines = frame.rounds().saturating_mul(frame.lines.len() as u64 + 1);
            self.expanded_lines = self.expanded_lines.saturating_add(lines);
        }
        if self.expanded_lines > EXPANDED_LINES {
            return Err(format!("the text expands to more than {EXPANDED_LINES} lines"));
        }
        self.frames.push(frame);
        Ok(())
    }

    pub fn next(&mut self) -> Step<Option<Rc<str>>> {
        while let Some(frame) = self.frames.last_mut() {
            if frame.next < frame.lines.len() {
                return self.next_in_frame();
            }
            frame.round += 1;
            frame.next = 0;
            if frame.round == frame.rounds() {
                self.frames.pop();
            }
        }
        Ok(None)
    }

    /// The next line of the innermost file or body, which a block may not outlast.
    pub fn next_in_frame(&mut self) -> Step<Option<Rc<str>>> {
        let is_expanded = self.frames.len() > 1;
        let Some(frame) = self.frames.last_mut().filter(|frame| frame.next < frame.lines.len())
        else {
            return Ok(None);
        };
        frame.next += 1;
        let line = &frame.lines[frame.next - 1];
        self.place = line.place;
        self.comment.clone_from(&line.comment);
        let text = match frame.bindings().filter(|it| it.alternate || line.text.contains('\\')) {
            Some(bindings) => {
                self.scratch.clear();
                bindings.substitute(&line.text, &mut self.scratch)?;
                self.scratch.as_str().into()
            }
            None => line.text.clone(),
        };
        if is_expanded {
            let bytes = text.len().max(line.text.len());
            self.charge(bytes)?;
        }
        Ok(Some(text))
    }

    /// Counts bytes towards the limit on expansion.
    pub fn charge(&mut self, bytes: usize) -> Step {
        self.expanded_bytes += bytes as u64;
        if self.expanded_bytes > EXPANDED_BYTES {
            return Err(format!("the text expands to more than {EXPANDED_BYTES} bytes"));
        }
        Ok(())
    }

    /// The lines up to the one of `closers` that matches the line in hand.
    pub fn block(&mut self, openers: &[&str], closers: &[&str]) -> Step<Rc<[Line]>> {
        let (start, start_comment) = (self.place, self.comment.take());
        let mut lines = Vec::new();
        let mut depth = 0_usize;
        while let Some(text) = self.next_in_frame()? {
            let word = Cursor::new(&text).word();
            if openers.contains(&word) {
                depth += 1;
            } else if closers.contains(&word) {
                if depth == 0 {
                    (self.place, self.comment) = (start, start_comment);
                    return Ok(lines.into());
                }
                depth -= 1;
            }
            lines.push(Line { text, place: self.place, comment: self.comment.take() });
        }
        self.place = start;
        Err(format!("no {} closes this block", quoted(closers[0])))
    }

    /// Leaves the innermost macro or repeat, and says how many conditionals were open at its start.
    pub fn exit(&mut self) -> Option<usize> {
        let index = self.frames.iter().rposition(|frame| !matches!(frame.source, Source::File))?;
        self.frames.drain(index..).next().map(|frame| frame.conditionals)
    }

    pub fn end(&mut self) {
        self.frames.clear();
    }

    /// The line of the top file that the statement in hand comes from.
    pub fn top_line(&self) -> u32 {
        let leaves = |frame: &&Frame| matches!(frame.source, Source::File | Source::Call { .. });
        self.frames.iter().skip(1).find(leaves).map_or(self.place.line, |frame| frame.origin.line)
    }

    pub fn comment(&self) -> Option<Arc<str>> {
        self.comment
            .clone()
            .or_else(|| self.frames.iter().rev().find_map(|frame| frame.comment.clone()))
    }

    pub fn diagnostic(&self, cause: String) -> Diagnostic {
        let file = |place: Place| self.files[place.file as usize].clone();
        let trace = self.frames.iter().skip(1).rev().map(|frame| {
            let what = match &frame.source {
                Source::File => "a file included".into(),
                Source::Call { callee, .. } => format!("macro {}", quoted(&callee.name)),
                Source::Repeat { .. } | Source::Each { .. } => "a repeat".into(),
            };
            format!("{what} at {}:{}", file(frame.origin), frame.origin.line)
        });
        Diagnostic { file: file(self.place), line: self.place.line, cause, trace: trace.collect() }
    }
}

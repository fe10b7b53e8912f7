//! The source lines above each run of instructions in the listing for people.

use std::collections::HashMap;

use isascope_model::{FrameId, SourceLine};
use isascope_results::places::Source;
use itertools::Itertools;

use crate::paint::{Paint, Tone};

/// Follows a listing, and writes the lines wherever they change.
pub(crate) struct Runs<'a> {
    source: Source<'a>,
    paint: Paint,
    /// How many of the kernel's files have each name.
    name_counts: HashMap<&'a str, usize>,
    frame: Option<FrameId>,
    shown: Vec<SourceLine<'a>>,
}

impl<'a> Runs<'a> {
    pub(crate) fn new(source: Source<'a>, paint: Paint) -> Self {
        let name_counts =
            source.map.files().counts_by(|file| SourceLine { file, line: 1 }.file_name());
        Self { source, paint, name_counts, frame: None, shown: Vec::new() }
    }

    /// The whole paths, as runs have only the files' names.
    pub(crate) fn write_files(&self, out: &mut Vec<u8>) {
        for path in self.source.map.files() {
            self.paint.line(out, Tone::Faint, &format!("  from {path}"));
        }
    }

    pub(crate) fn write_before(&mut self, out: &mut Vec<u8>, offset: u32) {
        let frame = self.source.map.frame_at(offset);
        if std::mem::replace(&mut self.frame, frame) == frame {
            return;
        }
        let lines = Vec::from_iter(self.source.map.lines_at(offset));
        if lines == self.shown {
            return;
        }
        match lines.split_first() {
            Some((own, calls)) => {
                // Chains can be deep, so calls that the last run showed share one line.
                let pairs = calls.iter().rev().zip(self.shown.iter().rev());
                let (new, old) =
                    calls.split_at(calls.len() - pairs.take_while(|(a, b)| a == b).count());
                self.write_line(out, "", *own);
                new.iter().for_each(|call| self.write_line(out, "  inlined at ", *call));
                if !old.is_empty() {
                    let places = old.iter().map(|call| self.place(*call)).join(", ");
                    self.write_comment(out, &format!("  inlined at {places}"), None);
                }
            }
            None => self.write_comment(out, "no source line", None),
        }
        self.shown = lines;
    }

    fn place(&self, line: SourceLine<'_>) -> String {
        let is_unique = self.name_counts.get(line.file_name()) == Some(&1);
        format!("{}:{}", if is_unique { line.file_name() } else { line.file }, line.line)
    }

    fn write_line(&self, out: &mut Vec<u8>, lead: &str, line: SourceLine<'_>) {
        self.write_comment(out, &format!("{lead}{}", self.place(line)), (self.source.text)(line));
    }

    fn write_comment(&self, out: &mut Vec<u8>, comment: &str, text: Option<String>) {
        out.extend_from_slice(b"  ");
        self.paint.text(out, Tone::Faint, &format!("// {comment}"));
        if let Some(text) = text.filter(|text| !text.is_empty()) {
            out.extend_from_slice(b"  ");
            self.paint.text(out, Tone::Remark, &text);
        }
        out.push(b'\n');
    }
}

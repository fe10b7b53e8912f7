//! The lines that Python's `difflib.SequenceMatcher` matches, which are not those of a minimal diff.
//!
//! It takes the longest common run, then does the same on either side of it. In 200 lines or more, a line that makes
//! up over 1% of the second text is popular: it can extend a run that was found, but is no part of the search.

use std::ops::Range;

/// Ends a chain of positions.
const NONE: usize = usize::MAX;

/// Tables that are kept from one pair of texts to the next. A line is a small number that stands for its text.
#[derive(Default)]
pub(super) struct Matcher {
    /// For each line, how often it is in the second text, and its last position there.
    occurrences: Vec<(usize, usize)>,
    /// For each position in the second text, the one before it that has the same line.
    earlier: Vec<usize>,
    /// For each position in the second text, the step at which a run last ended just before it, and that run's length.
    runs: Vec<(usize, usize)>,
    step: usize,
}

impl Matcher {
    /// Which lines of each text are matched.
    pub(super) fn matched(&mut self, a: &[usize], b: &[usize]) -> (Vec<bool>, Vec<bool>) {
        self.index(a, b);
        let (mut in_a, mut in_b) = (vec![false; a.len()], vec![false; b.len()]);
        let mut pending = vec![(0..a.len(), 0..b.len())];
        while let Some((a_range, b_range)) = pending.pop() {
            let (mut i, mut j, mut length) = self.longest_run(a, &a_range, &b_range);
            while i > a_range.start && j > b_range.start && a[i - 1] == b[j - 1] {
                (i, j, length) = (i - 1, j - 1, length + 1);
            }
            while i + length < a_range.end
                && j + length < b_range.end
                && a[i + length] == b[j + length]
            {
                length += 1;
            }
            if length > 0 {
                in_a[i..i + length].fill(true);
                in_b[j..j + length].fill(true);
                let sides = [
                    (a_range.start..i, b_range.start..j),
                    (i + length..a_range.end, j + length..b_range.end),
                ];
                pending.extend(sides.into_iter().filter(|(a, b)| !a.is_empty() && !b.is_empty()));
            }
        }
        b.iter().for_each(|&line| self.occurrences[line] = (0, NONE));
        (in_a, in_b)
    }

    fn index(&mut self, a: &[usize], b: &[usize]) {
        let lines = a.iter().chain(b).max().map_or(0, |last| last + 1);
        self.occurrences.resize(lines.max(self.occurrences.len()), (0, NONE));
        self.runs.resize(b.len() + 1, (0, 0));
        self.earlier.clear();
        for (position, &line) in b.iter().enumerate() {
            let (count, last) = self.occurrences[line];
            self.earlier.push(last);
            let is_popular = b.len() >= 200 && count + 1 > b.len() / 100 + 1;
            self.occurrences[line] = (count + 1, if is_popular { NONE } else { position });
        }
    }

    /// The starts and the length of the longest run without a popular line: the first in `a`, then in `b`.
    fn longest_run(
        &mut self,
        a: &[usize],
        a_range: &Range<usize>,
        b_range: &Range<usize>,
    ) -> (usize, usize, usize) {
        let mut best = (a_range.start, b_range.start, 0);
        // A gap in the steps keeps the runs of the last search out of this one.
        self.step += 1;
        for i in a_range.clone() {
            self.step += 1;
            // Going backwards reads each run of the step before ahead of overwriting it.
            let mut j = self.occurrences[a[i]].1;
            while j != NONE && j >= b_range.start {
                if j < b_range.end {
                    let (step, before) = self.runs[j];
                    let before = if step + 1 == self.step { before } else { 0 };
                    self.runs[j + 1] = (self.step, before + 1);
                    if before >= best.2 || (before + 1 == best.2 && i - before == best.0) {
                        best = (i - before, j - before, before + 1);
                    }
                }
                j = self.earlier[j];
            }
        }
        best
    }
}

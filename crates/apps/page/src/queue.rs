//! The order in which the rows of a served page get their findings: what is on screen comes first.

use std::cmp::Reverse;

use isascope_render::page::KernelRow;

/// More rows than a screen has.
const SCREENFUL: usize = 40;

/// Gives each row's number once.
#[derive(Default)]
pub struct Queue {
    /// The last is next. A row can be here more than once.
    stack: Vec<usize>,
    is_taken: Vec<bool>,
}

impl Queue {
    /// All in their order, in which each code object is opened once, but for those that the page
    /// shows when it opens.
    pub fn of(rows: &[KernelRow]) -> Self {
        let mut queue = Self::in_order(rows.len());
        let mut first = Vec::from_iter(0..rows.len());
        first.sort_by_key(|&at| Reverse(rows[at].spills()));
        first.truncate(SCREENFUL);
        queue.prefer(&first);
        queue
    }

    fn in_order(len: usize) -> Self {
        Self { stack: (0..len).rev().collect(), is_taken: vec![false; len] }
    }

    /// Puts these before all others.
    pub fn prefer(&mut self, rows: &[usize]) {
        let is_open = |row: &&usize| self.is_taken.get(**row) == Some(&false);
        self.stack.extend(rows.iter().rev().filter(is_open));
    }
}

impl Iterator for Queue {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        std::iter::from_fn(|| self.stack.pop())
            .find(|&row| !std::mem::replace(&mut self.is_taken[row], true))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_latest_wish_comes_first_and_no_row_twice() {
        let mut queue = Queue::in_order(7);
        assert_eq!(queue.next(), Some(0));
        queue.prefer(&[2, 3]);
        queue.prefer(&[5, 0, 99, 6, 3]);
        assert_eq!(Vec::from_iter(queue), [5, 6, 3, 2, 1, 4]);
    }
}

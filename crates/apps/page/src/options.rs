//! What goes into a page.

use std::hash::Hash;
use std::iter;

use isascope_library::{GivenLaunch, Log, Quote};
use isascope_results::words::{counted, grouped};
use itertools::Itertools;

use crate::data::Packed;

/// About as many rows as a window shows.
const LEADERS: usize = 20;

/// What a report holds.
#[derive(Clone, Debug, Default)]
pub struct ReportOptions {
    /// How the kernels are launched, for their occupancy.
    pub launch: GivenLaunch,
    /// Which source files it may quote.
    pub quote: Quote,
    /// How much of the build it holds in full.
    pub budget: Budget,
}

/// How much of a build a saved page holds in full: the worst kernels, and those that lead a column.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// No more kernels than this.
    pub max_kernels: usize,
    /// No more once it has this many megabytes.
    pub max_size: usize,
}

impl Default for Budget {
    fn default() -> Self {
        Self { max_kernels: 200, max_size: 20 }
    }
}

impl Budget {
    /// Takes the documents of one kernel after another for as long as there is room. Returns how many.
    pub(crate) fn fill(
        self,
        documents: &mut Vec<Packed>,
        kernels: impl Iterator<Item = Vec<Packed>>,
    ) -> usize {
        let (mut bytes, mut count) = (documents.iter().map(Packed::bytes).sum::<usize>(), 0);
        for own in kernels {
            bytes += own.iter().map(Packed::bytes).sum::<usize>();
            if count > 0 && bytes > self.max_size.saturating_mul(1_000_000) {
                break;
            }
            documents.extend(own);
            count += 1;
        }
        count
    }

    pub(crate) fn note(held: usize, all: usize, log: &mut Log) {
        if held < all {
            let (held, all) = (grouped(held as u64), counted(all, "kernel"));
            log.note(&format!("the page holds the worst {held} of {all} in full; choose with -k and --arch, or raise --max-kernels and --max-size"));
        }
    }
}

/// The order in which a saved page takes some kernels, which are given the worst first. The leaders
/// of each column take turns with the worst, so that the top of the table opens however it is sorted.
pub(crate) fn with_leaders<Item: Copy + Eq + Hash, Standing: Ord + Copy, const COLUMNS: usize>(
    worst_first: &[Item],
    standings: impl Fn(Item) -> [Option<Standing>; COLUMNS],
) -> Vec<Item> {
    let all = Vec::from_iter(worst_first.iter().map(|&item| (item, standings(item))));
    let leaders = (0..COLUMNS).map(|column| {
        let ranked = all.iter().enumerate().filter_map(|(at, it)| Some((it.1[column]?, at)));
        Vec::from_iter(ranked.k_smallest(LEADERS).map(|(_, at)| all[at].0))
    });
    let lists = Vec::from_iter(iter::once(worst_first.to_vec()).chain(leaders));
    let turns = (0..LEADERS).flat_map(|at| lists.iter().filter_map(move |it| it.get(at)));
    turns.chain(worst_first).copied().unique().collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_columns_leaders_take_turns_with_the_worst() {
        let order =
            super::with_leaders(&[0, 1, 2, 3, 4, 5], |it: i32| [Some(-it), (it == 3).then_some(0)]);
        assert_eq!(order, [0, 5, 3, 1, 4, 2]);
    }
}

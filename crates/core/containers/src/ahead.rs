//! Long jobs that run on threads of their own before the walk comes to them.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::thread::{self, JoinHandle};

/// Each result holds memory or a temporary file until it is taken.
const MAX_STARTED: usize = 8;

type Job<Output> = Box<dyn FnOnce() -> Output + Send + Sync>;

/// Jobs with rising numbers, whose results are taken in that order.
pub(crate) struct Ahead<Output> {
    limit: usize,
    waiting: VecDeque<(usize, Job<Output>)>,
    started: VecDeque<(usize, JoinHandle<Output>)>,
}

impl<Output: Send + 'static> Ahead<Output> {
    /// For so many processors, or else for all. With one, nothing is started.
    pub(crate) fn new(threads: Option<NonZeroUsize>) -> Self {
        let count = threads.or_else(|| thread::available_parallelism().ok()).map_or(1, usize::from);
        // With more jobs than processors, a long one that comes late does not start late.
        let limit = if count == 1 { 0 } else { count.saturating_mul(2).min(MAX_STARTED) };
        Self { limit, waiting: VecDeque::new(), started: VecDeque::new() }
    }

    pub(crate) fn has_threads(&self) -> bool {
        self.limit > 0
    }

    pub(crate) fn add(
        &mut self,
        number: usize,
        job: impl FnOnce() -> Output + Send + Sync + 'static,
    ) {
        self.waiting.push_back((number, Box::new(job)));
    }

    /// The result of the job with a number. `None` if no thread has done that job.
    pub(crate) fn take(&mut self, number: usize) -> Option<Output> {
        while self.started.len() < self.limit
            && let Some((own, job)) = self.waiting.pop_front()
        {
            self.started.extend(thread::Builder::new().spawn(job).ok().map(|it| (own, it)));
        }
        let (_, thread) = self.started.pop_front_if(|it| it.0 == number)?;
        Some(thread.join().unwrap_or_else(|payload| std::panic::resume_unwind(payload)))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, Barrier};

    use super::*;

    #[test]
    fn jobs_run_side_by_side_and_only_with_several_processors() {
        let (mut ahead, all_run) = (Ahead::new(NonZeroUsize::new(2)), Arc::new(Barrier::new(3)));
        for number in [1, 2, 5] {
            let all_run = Arc::clone(&all_run);
            ahead.add(number, move || (all_run.wait(), 10 * number).1);
        }
        let results = [0, 1, 2, 3, 4, 5].map(|number| ahead.take(number));
        assert_eq!(results, [None, Some(10), Some(20), None, None, Some(50)]);
        let mut alone = Ahead::new(NonZeroUsize::new(1));
        alone.add(0, || 1);
        assert_eq!(alone.take(0), None);
    }
}

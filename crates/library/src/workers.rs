//! Parallel work whose results come back in order, and never run far ahead of their consumer.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock, mpsc};
use std::thread;

use itertools::Itertools;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// Until this much input has been seen, starting threads would cost more than they save.
const SERIAL_BYTES: u64 = 128 << 10;

/// How much code makes one task, and how much may be worked on ahead of its use.
pub const TASK_BYTES: u64 = 128 << 10;
const AHEAD_BYTES: u64 = 16 << 20;

/// Enough to keep a thread busy while the consumer is held up.
const TASKS_PER_THREAD: usize = 4;

/// As much as the main thread has, for the demangler's recursion.
const STACK_BYTES: usize = 8 << 20;

/// A pool of threads that is started only when there is enough to do.
#[derive(Clone, Debug, Default)]
pub struct Workers {
    /// `None` for one per processor.
    pub(crate) count: Option<NonZeroUsize>,
    pool: Arc<OnceLock<Option<ThreadPool>>>,
}

/// The tasks under way, each with its size.
struct Started<Output> {
    results: VecDeque<(u64, mpsc::Receiver<thread::Result<Output>>)>,
    is_wanted: Arc<AtomicBool>,
}

impl<Output> Drop for Started<Output> {
    /// A task that has run out of memory is ending the process, and a clean exit must not come first.
    fn drop(&mut self) {
        self.is_wanted.store(false, Relaxed);
        self.results.iter().for_each(|(_, result)| drop(result.recv()));
    }
}

impl Workers {
    pub fn new(count: NonZeroUsize) -> Self {
        Self { count: Some(count), pool: Arc::default() }
    }

    /// `None` if there is to be one thread, or the system gives no more.
    fn pool(&self) -> Option<&ThreadPool> {
        let start = || {
            let count = self.count.or_else(|| thread::available_parallelism().ok())?.get();
            let builder = ThreadPoolBuilder::new().num_threads(count).stack_size(STACK_BYTES);
            (count > 1).then(|| builder.build().ok())?
        };
        self.pool.get_or_init(start).as_ref()
    }

    /// Applies `work` to each item. Items come with their size in bytes, and no more are started
    /// while those under way add up to `ahead_bytes`.
    pub fn map<T, U, I, F>(
        &self,
        items: I,
        ahead_bytes: u64,
        work: F,
    ) -> impl Iterator<Item = U> + use<T, U, I, F>
    where
        T: Send + 'static,
        U: Send + 'static,
        I: Iterator<Item = (u64, T)>,
        F: Fn(T) -> U + Send + Sync + 'static,
    {
        let (workers, work, mut items) = (self.clone(), Arc::new(work), items.fuse());
        let mut started =
            Started { results: VecDeque::new(), is_wanted: Arc::new(AtomicBool::new(true)) };
        let (mut seen_bytes, mut started_bytes, mut max_started) = (0u64, 0, 1);
        std::iter::from_fn(move || {
            while started.results.len() < max_started && started_bytes < ahead_bytes {
                let Some((bytes, item)) = items.next() else { break };
                let bytes = bytes.min(ahead_bytes);
                seen_bytes = seen_bytes.saturating_add(bytes);
                // Once the threads run, any work here would only set up this thread's memos too.
                let least = if workers.pool.get().is_some() { 1 } else { SERIAL_BYTES };
                let Some(pool) = (seen_bytes >= least).then(|| workers.pool()).flatten() else {
                    return Some(work(item));
                };
                let ((sender, receiver), work) = (mpsc::sync_channel(1), Arc::clone(&work));
                let is_wanted = Arc::clone(&started.is_wanted);
                pool.spawn_fifo(move || {
                    if is_wanted.load(Relaxed) {
                        drop(sender.send(panic::catch_unwind(AssertUnwindSafe(|| work(item)))));
                    }
                });
                started.results.push_back((bytes, receiver));
                started_bytes += bytes;
                max_started = pool.current_num_threads() * TASKS_PER_THREAD;
            }
            let (bytes, receiver) = started.results.pop_front()?;
            started_bytes -= bytes;
            let result = receiver.recv().expect("a task sends its result before it ends");
            Some(result.unwrap_or_else(|payload| panic::resume_unwind(payload)))
        })
    }

    /// [`Self::map`] for kernels, many to a task. Each comes with the bytes of its code.
    pub fn map_kernels<T, U, I, F>(
        &self,
        items: I,
        work: F,
    ) -> impl Iterator<Item = U> + use<T, U, I, F>
    where
        T: Send + 'static,
        U: Send + 'static,
        I: Iterator<Item = (u64, T)>,
        F: Fn(T) -> U + Send + Sync + 'static,
    {
        let tasks = items.fuse().batching(|items| {
            let (mut bytes, mut task) = (0, Vec::new());
            while bytes < TASK_BYTES
                && let Some((weight, item)) = items.next()
            {
                bytes += weight.max(1);
                task.push(item);
            }
            (!task.is_empty()).then_some((bytes, task))
        });
        self.map(tasks, AHEAD_BYTES, move |task| Vec::from_iter(task.into_iter().map(&work)))
            .flatten()
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn results_keep_their_order_and_work_stays_within_the_budget() {
        const ITEM_BYTES: u64 = 1 << 20;
        let taken = Cell::new(0);
        let items = (0..500u64).inspect(|_| taken.set(taken.get() + 1)).map(|n| (ITEM_BYTES, n));
        let workers = Workers::new(NonZeroUsize::new(8).unwrap());
        let mut count = 0;
        for (square, thread) in
            workers.map(items, 3 * ITEM_BYTES, |n| (n * n, thread::current().id()))
        {
            assert_eq!(square, count * count);
            assert_ne!(thread, thread::current().id());
            assert!(taken.get() <= count + 3);
            count += 1;
        }
        assert_eq!(count, 500);
    }

    #[test]
    fn no_task_outlasts_a_consumer_that_stops_early() {
        let (both_run, ended) =
            (Arc::new(std::sync::Barrier::new(2)), Arc::new(AtomicBool::new(false)));
        let own = Arc::clone(&ended);
        let work = move |number| {
            both_run.wait();
            if number == 1 {
                thread::sleep(std::time::Duration::from_millis(100));
                own.store(true, Relaxed);
            }
        };
        let workers = Workers::new(NonZeroUsize::new(2).unwrap());
        workers.map((0..2).map(|number| (SERIAL_BYTES, number)), u64::MAX, work).next();
        assert!(ended.load(Relaxed));
    }
}

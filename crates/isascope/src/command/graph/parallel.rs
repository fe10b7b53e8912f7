//! Works on several graphs at once, with a count of the finished ones on a terminal.

use std::io::{self, IsTerminal, Write};
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

const REFRESH: Duration = Duration::from_millis(250);

/// The results of `work`, in the order of the items. `activity` names the work in the progress line, if it has one.
pub(in crate::command) fn map<'items, Item: Sync, Output: Send>(
    items: &'items [Item],
    threads: NonZeroUsize,
    activity: Option<&str>,
    work: impl Fn(&'items Item) -> Output + Sync,
) -> Vec<Output> {
    let next = AtomicUsize::new(0);
    let mut results = Vec::with_capacity(items.len());
    thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        for _ in 0..threads.get().min(items.len()) {
            let (sender, next, work) = (sender.clone(), &next, &work);
            scope.spawn(move || {
                let indexes = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                for index in indexes.take_while(|&index| index < items.len()) {
                    let _ = sender.send((index, work(&items[index])));
                }
            });
        }
        drop(sender);
        let mut progress = activity.filter(|_| io::stderr().is_terminal()).map(Progress::new);
        loop {
            match receiver.recv_timeout(REFRESH) {
                Ok(result) => results.push(result),
                Err(mpsc::RecvTimeoutError::Timeout) => {}
                Err(mpsc::RecvTimeoutError::Disconnected) => break,
            }
            if let Some(progress) = &mut progress {
                progress.show(results.len(), items.len());
            }
        }
    });
    results.sort_unstable_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, output)| output).collect()
}

/// A line on standard error that is written over, and wiped at the end.
struct Progress<'text> {
    activity: &'text str,
    start: Instant,
    width: usize,
}

impl<'text> Progress<'text> {
    fn new(activity: &'text str) -> Self {
        Self { activity, start: Instant::now(), width: 0 }
    }

    fn show(&mut self, done: usize, total: usize) {
        let line = format!(
            "{}: {done} of {total} done, {} s",
            self.activity,
            self.start.elapsed().as_secs()
        );
        self.width = line.len();
        let _ = write!(io::stderr(), "\r{line}");
    }
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        let _ = write!(io::stderr(), "\r{}\r", " ".repeat(self.width));
    }
}

//! Works on several graphs at once, with a count of the finished ones on a terminal.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

use crate::progress::StatusLine;

/// The results of `work`, in the order of the items. `activity` names the work in the progress line, if it has one.
pub(crate) fn map<'items, Item: Sync, Output: Send>(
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
        let (count, activity) = (items.len(), activity.map(str::to_owned));
        let status = activity
            .and_then(|it| StatusLine::new(move |done| format!("{it}: {done} of {count} done")));
        for result in receiver {
            results.push(result);
            status.iter().for_each(|line| line.set(results.len()));
        }
    });
    results.sort_unstable_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, output)| output).collect()
}

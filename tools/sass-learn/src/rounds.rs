//! Pools the questions of many learners into few runs of a slow program.
//!
//! `nvdisasm` takes as long to start as to read 15,000 words. So each learner is a future that
//! waits when it lacks an answer, and the program runs only once all of them wait.

use std::cell::RefCell;
use std::future::{Future, poll_fn};
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};

use anyhow::Result;

/// The words that learners are waiting to hear about.
#[derive(Default)]
pub struct Questions(RefCell<Vec<u128>>);

impl Questions {
    /// Waits for the next round.
    pub async fn ask(&self, words: Vec<u128>) {
        self.0.borrow_mut().extend(words);
        let mut waiting = true;
        poll_fn(|_| if std::mem::take(&mut waiting) { Poll::Pending } else { Poll::Ready(()) })
            .await;
    }

    /// Drives `task` to its end, giving each round's sorted, distinct words to `answer`.
    pub fn run<T>(
        &self,
        task: impl Future<Output = T>,
        mut answer: impl FnMut(&[u128]) -> Result<()>,
    ) -> Result<T> {
        let mut task = pin!(task);
        loop {
            if let Poll::Ready(result) = task.as_mut().poll(&mut Context::from_waker(Waker::noop()))
            {
                return Ok(result);
            }
            let mut words = self.0.take();
            words.sort_unstable();
            words.dedup();
            if !words.is_empty() {
                answer(&words)?;
            }
        }
    }
}

/// Runs tasks side by side, polling each once a round, and gives their results in order.
pub async fn join_all<F: Future>(tasks: impl IntoIterator<Item = F>) -> Vec<F::Output> {
    let mut tasks: Vec<Option<Pin<Box<F>>>> =
        tasks.into_iter().map(|t| Some(Box::pin(t))).collect();
    let mut results: Vec<Option<F::Output>> = tasks.iter().map(|_| None).collect();
    poll_fn(|context| {
        for (slot, result) in tasks.iter_mut().zip(&mut results) {
            if let Some(task) = slot
                && let Poll::Ready(value) = task.as_mut().poll(context)
            {
                (*slot, *result) = (None, Some(value));
            }
        }
        if tasks.iter().all(Option::is_none) { Poll::Ready(()) } else { Poll::Pending }
    })
    .await;
    results.into_iter().flatten().collect()
}

//! Which of the arguments that were given no kernel of a run has had. Those are mistyped.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use isascope_analysis::memory::{GivenArgument, Memory};
use isascope_analysis::occupancy::GivenLaunch;

/// Each argument, and whether any kernel has had it. Copies share that, so each thread can have one.
#[derive(Clone)]
pub struct Arguments(Arc<[(GivenArgument, AtomicBool)]>);

impl Arguments {
    pub fn new(launch: &GivenLaunch) -> Self {
        Self(launch.arguments.iter().map(|it| (it.clone(), AtomicBool::new(false))).collect())
    }

    /// Marks those that one kernel has.
    pub fn note(&self, memory: &Memory) {
        for (given, is_used) in self.0.iter() {
            is_used.fetch_or(memory.has_argument(given), Ordering::Relaxed);
        }
    }

    pub fn unused(&self) -> impl Iterator<Item = &GivenArgument> {
        self.0.iter().filter(|it| !it.1.load(Ordering::Relaxed)).map(|it| &it.0)
    }
}

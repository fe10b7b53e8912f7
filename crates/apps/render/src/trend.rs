//! Which way some kernels' figures went, in plain terms: `54 lose occupancy, 20 gain`.

use isascope_check::Metric;
use isascope_results::words::grouped;

/// The words for a change for the worse, for its opposite, and for that opposite right after the
/// first. `(s)` ends a verb whose subject is one kernel.
#[derive(Clone, Copy)]
pub(crate) struct Trend(pub(crate) [&'static str; 3]);

impl Trend {
    /// That of the hot loop's least cycles.
    pub(crate) const BOUND: Self =
        Self(["get(s) a higher bound", "get(s) a lower bound", "a lower"]);

    pub(crate) fn of(metric: Metric) -> Self {
        Self(match metric {
            Metric::Spills => ["start(s) to spill", "no longer spill(s)", "stop(s)"],
            Metric::SpillBytes => ["spill(s) more bytes", "spill(s) fewer bytes", "fewer"],
            Metric::Occupancy => ["lose(s) occupancy", "gain(s) occupancy", "gain(s)"],
            Metric::Stack => ["use(s) more stack", "use(s) less stack", "less"],
            Metric::Registers => ["use(s) more registers", "use(s) fewer registers", "fewer"],
            Metric::Sgprs => ["use(s) more SGPRs", "use(s) fewer SGPRs", "fewer"],
            Metric::Shared => ["use(s) more shared memory", "use(s) less shared memory", "less"],
            Metric::Code => ["get(s) more code", "get(s) less code", "less"],
        })
    }

    /// `None` if no kernel went either way.
    pub(crate) fn describe(self, worsened: usize, improved: usize) -> Option<String> {
        let Self([worse, opposite, short]) = self;
        let clause = |count: usize, words: &str| {
            let words = words.replace("(s)", if count == 1 { "s" } else { "" });
            format!("{} {words}", grouped(count as u64))
        };
        match (worsened, improved) {
            (0, 0) => None,
            (_, 0) => Some(clause(worsened, worse)),
            (0, _) => Some(clause(improved, opposite)),
            _ => Some(format!("{}, {}", clause(worsened, worse), clause(improved, short))),
        }
    }
}

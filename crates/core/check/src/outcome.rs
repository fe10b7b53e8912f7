//! What became of one kernel from one build to the next.

use isascope_analysis::cycles::PaceChange;
use isascope_analysis::diff::{Comparison, Status};
use isascope_analysis::memory::Worst;
use isascope_analysis::profile::TimeChange;
use isascope_model::{Kernel, Setting};

use crate::matching::Match;
use crate::{Measures, Metric};

/// Its instructions and its resources together.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The kernels.
    pub pair: Match,
    /// How far they differ.
    pub status: Status,
    /// How far their instructions do, if those were compared.
    pub code_status: Option<Status>,
    /// The old and the new. None is known for a kernel that is not there.
    pub measures: [Measures; 2],
    /// How many more of each opcode the new one has.
    pub opcodes: Vec<(String, i64)>,
    /// The modes and the terms of launch that differ: each name with its old value and its new.
    pub settings: Vec<(&'static str, [String; 2])>,
    /// The instructions whose registers are not known, which were compared as text.
    pub unknown_instructions: usize,
    /// The worst accesses of the old and the new, if their instructions changed and could be followed.
    pub accesses: Option<[Worst; 2]>,
    /// Their hot loops, if their instructions changed and those do work of one kind.
    pub pace: Option<Box<PaceChange>>,
    /// Where the time moved, if both were profiled.
    pub time: Option<Box<TimeChange>>,
}

impl Outcome {
    /// That of a kernel on its own. A pair counts as changed until it is [complete](Self::complete).
    pub fn new(pair: Match, measures: [Measures; 2]) -> Self {
        let status = match pair.kernels {
            [None, _] => Status::Added,
            [_, None] => Status::Removed,
            _ => Status::Changed,
        };
        Self {
            pair,
            status,
            code_status: None,
            measures,
            opcodes: Vec::new(),
            settings: Vec::new(),
            unknown_instructions: 0,
            accesses: None,
            pace: None,
            time: None,
        }
    }

    /// Adds what their instructions and settings show. A setting that one side does not tell is no change.
    pub fn complete(
        &mut self,
        kernels: [&Kernel; 2],
        mut settings: [Vec<Setting>; 2],
        comparison: &Comparison,
    ) {
        let differs = |metric| self.measures[0].change_to(&self.measures[1], metric).is_some();
        let is_same_kind = kernels[0].kind == kernels[1].kind;
        (0..2).for_each(|side| settings[side].extend(terms_of_launch(kernels[side], is_same_kind)));
        let [old, new] = settings;
        for Setting { name, value } in old {
            let other = new.iter().find(|it| it.name == name).filter(|it| it.value != value);
            self.settings.extend(other.map(|it| (name, [value, it.value.clone()])));
        }
        // Other registers can change their count and the occupancy, and other waits the size.
        let is_other_kernel = differs(Metric::Shared)
            || differs(Metric::Stack)
            || !self.settings.is_empty()
            || (comparison.status == Status::Identical
                && [Metric::Registers, Metric::Sgprs, Metric::Occupancy].into_iter().any(differs));
        self.status = if is_other_kernel { Status::Changed } else { comparison.status };
        (self.code_status, self.unknown_instructions) =
            (Some(comparison.status), comparison.unknown_instructions);
    }

    /// The greater is the worse.
    pub fn weight(&self) -> impl Ord + use<> {
        let mut harm = self.measures[0].harm_of(&self.measures[1]);
        if self.status == Status::Added {
            harm[Metric::Spills as usize] = self.measures[1].get(Metric::Spills).unwrap_or(0);
        }
        let worsens =
            self.accesses.is_some_and(|[old, new]| new.ways > old.ways || new.times > old.times);
        (
            harm,
            worsens || self.pace.as_ref().is_some_and(|it| it.bound_falls() == Some(false)),
            self.status,
            self.opcodes.iter().map(|(_, count)| count.unsigned_abs()).sum::<u64>(),
        )
    }
}

/// What any front end or framework tells of a launch. Only code of one kind tells the lack of a bound alike.
fn terms_of_launch(kernel: &Kernel, is_same_kind: bool) -> Vec<Setting> {
    let bound = |threads: Option<u32>| {
        is_same_kind.then(|| threads.map_or("none".to_owned(), |it| it.to_string()))
    };
    let launch = kernel.launch.as_ref();
    let text = |value: Option<u32>| value.map(|it| it.to_string());
    let terms = [
        ("required_threads", bound(kernel.required_threads)),
        ("max_threads", bound(kernel.max_threads)),
        ("wave_size", text(kernel.wave_size.map(u32::from))),
        ("barriers", text(kernel.barriers)),
        (
            "parameter_bytes",
            kernel.parameter_bytes.filter(|_| is_same_kind).map(|it| it.to_string()),
        ),
        ("launch_threads", text(launch.and_then(|it| it.threads))),
        ("launch_cluster_blocks", text(launch.and_then(|it| it.cluster_blocks))),
        ("launch_cooperative", launch.and_then(|it| it.is_cooperative).map(|it| it.to_string())),
        ("launch_dependent", launch.and_then(|it| it.is_dependent).map(|it| it.to_string())),
    ];
    terms.into_iter().filter_map(|(name, value)| Some(Setting { name, value: value? })).collect()
}

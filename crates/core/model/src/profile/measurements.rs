//! The measurements of one launch, or of several together.

use std::collections::{BTreeMap, BTreeSet};

use super::counts::{Count, Counts, Reason};
use super::launch::Shape;
use crate::target::Pipe;

/// How it was measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Method {
    /// Nsight Compute's counters and samples.
    NsightCompute,
    /// rocprofv3's trace of some waves. Its samples are cycles.
    ThreadTrace,
    /// rocprofv3's samples, taken by the hardware with their reasons.
    StochasticSampling,
    /// rocprofv3's samples, taken by interrupts.
    HostTrapSampling,
    /// rocprofv3's times of dispatches alone.
    KernelTrace,
}

impl Method {
    /// What its stalls are counted in.
    pub fn unit(self) -> &'static str {
        if self == Self::ThreadTrace { "cycles" } else { "samples" }
    }
}

/// A part of the GPU whose peak rate can bound a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Unit {
    /// The device's memory.
    Dram,
    /// The L2 cache.
    L2,
    /// The L1 cache, which holds shared memory too.
    L1,
    /// The warp schedulers.
    Issue,
    /// The pipe for loads and stores.
    Lsu,
    /// The pipe for integers and logic.
    Alu,
    /// The pipe for single precision and integer products.
    Fma,
    /// The pipe for double precision.
    Fp64,
    /// The tensor cores.
    Tensor,
    /// The pipe for special functions and conversions.
    Xu,
    /// The busiest part of the memory system, which may be none of the above.
    Memory,
    /// Likewise, that of an SM.
    Sm,
}

/// What a profiler recorded. `None` or an empty list means "not recorded".
#[derive(Clone, Debug, PartialEq)]
pub struct Profile {
    /// How.
    pub method: Method,
    /// The launches that it sums up.
    pub launches: usize,
    /// The GPU's name.
    pub gpu: Option<String>,
    /// The GPU's SMs or CUs.
    pub multiprocessors: Option<u64>,
    /// For several launches, what they have in common.
    pub shape: Shape,
    /// For several launches, their sum.
    pub duration_ns: Option<u64>,
    /// Each unit's rate, in percent of its peak.
    pub utilization: BTreeMap<Unit, f64>,
    /// The cycles for which an SM had work, as the mean of all SMs. For several launches, their sum.
    pub active_cycles: Option<f64>,
    /// Each pipe's load in those cycles, in percent.
    pub pipe_loads: BTreeMap<Pipe, f64>,
    /// The warps that were resident, in percent of the most that an SM holds.
    pub achieved_occupancy: Option<f64>,
    /// For the kernel as a whole, the warps in each state for each one that issues.
    pub warp_states: BTreeMap<Reason, f64>,
    /// The report's own count of the instructions that warps executed.
    pub reported_executed: Option<u64>,
    /// Its own count of the samples.
    pub reported_samples: Option<u64>,
    /// Whether the profiler lost samples.
    pub has_lost_samples: bool,
    /// Which of the counts were collected.
    pub counted: BTreeSet<Count>,
    /// By bytes from the kernel's entry. Those of its callees lie outside its code.
    pub counts: BTreeMap<i64, Counts>,
    /// The names of the functions beside the kernel, by where they start.
    pub functions: BTreeMap<i64, String>,
}

impl Profile {
    /// That of one launch of which nothing is known yet.
    pub fn new(method: Method) -> Self {
        Self {
            method,
            launches: 1,
            gpu: None,
            multiprocessors: None,
            shape: Shape::default(),
            duration_ns: None,
            utilization: BTreeMap::new(),
            active_cycles: None,
            pipe_loads: BTreeMap::new(),
            achieved_occupancy: None,
            warp_states: BTreeMap::new(),
            reported_executed: None,
            reported_samples: None,
            has_lost_samples: false,
            counted: BTreeSet::new(),
            counts: BTreeMap::new(),
            functions: BTreeMap::new(),
        }
    }

    /// The counts of all its instructions together.
    pub fn total(&self) -> Counts {
        self.counts.values().collect()
    }

    /// Whether a count was collected.
    pub fn has(&self, count: Count) -> bool {
        self.counted.contains(&count)
    }

    /// Adds more launches of the same kernel. Counts add up, and rates are averaged by time.
    pub fn add(&mut self, other: &Self) {
        let share = match self.duration_ns.zip(other.duration_ns) {
            Some((own, more @ 1..)) => more as f64 / (own as f64 + more as f64),
            _ => other.launches as f64 / (self.launches + other.launches) as f64,
        };
        let mean = |own: f64, more: f64| own + (more - own) * share;
        average(&mut self.utilization, &other.utilization, mean);
        average(&mut self.pipe_loads, &other.pipe_loads, mean);
        self.active_cycles = self.active_cycles.zip(other.active_cycles).map(|(a, b)| a + b);
        average(&mut self.warp_states, &other.warp_states, mean);
        self.achieved_occupancy =
            self.achieved_occupancy.zip(other.achieved_occupancy).map(|(a, b)| mean(a, b));
        let sum = |own: Option<u64>, more: Option<u64>| Some(own?.saturating_add(more?));
        self.duration_ns = sum(self.duration_ns, other.duration_ns);
        self.reported_executed = sum(self.reported_executed, other.reported_executed);
        self.reported_samples = sum(self.reported_samples, other.reported_samples);
        self.launches += other.launches;
        self.has_lost_samples |= other.has_lost_samples;
        self.shape.grid.take_if(|own| Some(*own) != other.shape.grid);
        self.shape.block.take_if(|own| Some(*own) != other.shape.block);
        self.shape
            .dynamic_shared_bytes
            .take_if(|own| Some(*own) != other.shape.dynamic_shared_bytes);
        self.counted.extend(&other.counted);
        self.functions.extend(other.functions.clone());
        for (offset, counts) in &other.counts {
            self.counts.entry(*offset).or_default().add(counts);
        }
    }
}

/// What only one side has is not known of both together.
fn average<Key: Ord>(
    own: &mut BTreeMap<Key, f64>,
    other: &BTreeMap<Key, f64>,
    mean: impl Fn(f64, f64) -> f64,
) {
    own.retain(|key, value| other.get(key).map(|&more| *value = mean(*value, more)).is_some());
}

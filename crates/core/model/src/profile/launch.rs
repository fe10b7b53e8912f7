//! How a profiled kernel was launched.

use std::cmp::Reverse;
use std::collections::BTreeMap;

/// The terms of one launch. `None` means "not recorded".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shape {
    /// Blocks in each dimension.
    pub grid: Option<[u64; 3]>,
    /// Threads of a block in each dimension.
    pub block: Option<[u64; 3]>,
    /// Shared memory per block that the launch asked for.
    pub dynamic_shared_bytes: Option<u64>,
}

impl Shape {
    /// The threads of a block.
    pub fn threads(&self) -> Option<u32> {
        u32::try_from(product(self.block?)?).ok()
    }

    /// The blocks of the grid.
    pub fn blocks(&self) -> Option<u64> {
        product(self.grid?)
    }
}

fn product(sizes: [u64; 3]) -> Option<u64> {
    sizes.into_iter().try_fold(1, u64::checked_mul).filter(|&it| it > 0)
}

/// All the launches of one kernel in a profile, without their counts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Launches {
    /// How many there are.
    pub count: usize,
    /// Their time together, if each was timed.
    pub duration_ns: Option<u64>,
    /// Each shape once, and first the one that took the most time. Never empty.
    pub shapes: Vec<Shape>,
}

impl Launches {
    /// From the shape and the time of each. `None` if there is none.
    pub fn new(all: impl IntoIterator<Item = (Shape, Option<u64>)>) -> Option<Self> {
        let (mut count, mut total, mut weights) = (0, Some(0_u64), BTreeMap::<_, u64>::new());
        for (shape, duration_ns) in all {
            count += 1;
            total = total.zip(duration_ns).map(|(sum, own)| sum.saturating_add(own));
            let weight = weights.entry(shape).or_default();
            *weight = weight.saturating_add(duration_ns.unwrap_or(1));
        }
        let mut shapes = Vec::from_iter(weights.keys().copied());
        shapes.sort_by_key(|shape| Reverse(weights[shape]));
        (count > 0).then_some(Self { count, duration_ns: total, shapes })
    }

    /// The shape that took the most time.
    pub fn shape(&self) -> Shape {
        self.shapes[0]
    }

    /// Whether they differ in what decides the occupancy.
    pub fn have_other_blocks(&self) -> bool {
        let block = |it: &Shape| (it.threads(), it.dynamic_shared_bytes);
        self.shapes.iter().any(|it| block(it) != block(&self.shapes[0]))
    }
}

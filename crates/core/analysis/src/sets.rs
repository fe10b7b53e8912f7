//! Disjoint sets of numbers.

/// The parent of each member.
#[derive(Default)]
pub(crate) struct Sets(Vec<u32>);

impl Sets {
    /// Members that are each alone.
    pub(crate) fn new(count: u32) -> Self {
        Self(Vec::from_iter(0..count))
    }

    pub(crate) fn add(&mut self) -> u32 {
        *self.0.push_mut(self.0.len() as u32)
    }

    pub(crate) fn root(&mut self, mut member: u32) -> u32 {
        while self.0[member as usize] != member {
            self.0[member as usize] = self.0[self.0[member as usize] as usize];
            member = self.0[member as usize];
        }
        member
    }

    /// The least member of a set is its root.
    pub(crate) fn unite(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b) as usize] = a.min(b);
    }

    /// For each member the number of its set, and how many sets there are.
    pub(crate) fn numbers(mut self) -> (Vec<u32>, usize) {
        let (mut numbers, mut count) = (Vec::new(), 0);
        for member in 0..self.0.len() as u32 {
            let root = self.root(member);
            numbers.push(if root == member { count } else { numbers[root as usize] });
            count += u32::from(root == member);
        }
        (numbers, count as usize)
    }
}

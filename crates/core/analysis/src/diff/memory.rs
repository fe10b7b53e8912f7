//! The order of one block's barriers, and of its accesses that are known to meet in memory.

use isascope_model::{Class, Space};
use rustc_hash::FxHashMap;

use super::build::NONE;
use super::outline::Outline;

/// A space, the hash of an access's literals, and a value that may be its address.
type Place = (Space, u64, u32);

#[derive(Default)]
pub(super) struct MemoryOrder {
    /// Of each pair, the first step must stay before the second.
    pub(super) edges: Vec<(u32, u32)>,
    fence: Option<u32>,
    since_fence: Vec<u32>,
    /// The last write, and the reads since.
    places: FxHashMap<Place, (Option<u32>, Vec<u32>)>,
}

impl MemoryOrder {
    /// Adds the next step, which reads the values `inputs`.
    pub(super) fn add(&mut self, outline: &Outline<'_>, step: usize, inputs: &[u32]) {
        let (effect, own) = (outline.effect(step), step as u32);
        let (class, space) = (effect.operation.class, effect.operation.space);
        let is_fence =
            matches!(class, Class::Sync | Class::Other | Class::Control | Class::Unknown)
                && effect.writes().next().is_none();
        if is_fence {
            let earlier = self.since_fence.drain(..).chain(self.fence.replace(own));
            return self.edges.extend(earlier.map(|earlier| (earlier, own)));
        }
        let Some(space) = space.filter(|it| !matches!(it, Space::Constant | Space::Parameter))
        else {
            return;
        };
        let is_read = matches!(class, Class::Load | Class::Texture);
        // Compilers rightly move loads of memory that no thread writes, and spills, past a barrier.
        if space == Space::Shared || (!is_read && space != Space::Local) {
            self.edges.extend(self.fence.map(|fence| (fence, own)));
            self.since_fence.push(own);
        }
        let main_file = outline.build.kernel.kind.register_files()[0];
        let mut inputs = inputs.iter();
        let firsts = effect.reads().filter_map(|read| {
            let first = inputs.clone().next();
            inputs.nth((read.count as usize).checked_sub(1)?);
            first.copied().filter(|_| read.file == main_file)
        });
        let mut candidates = Vec::from_iter(firsts);
        candidates.extend(candidates.is_empty().then_some(NONE));
        let numbers = outline.hashes[outline.steps[step] as usize].numbers;
        for address in candidates {
            let (write, reads) = self.places.entry((space, numbers, address)).or_default();
            self.edges.extend(write.map(|write| (write, own)));
            if is_read {
                reads.push(own);
            } else {
                self.edges.extend(reads.drain(..).map(|read| (read, own)));
                *write = Some(own);
            }
        }
    }
}

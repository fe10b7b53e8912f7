//! How often a loop runs, where the code alone decides that.

use isascope_model::{BlockId, Destination, InstId, LoopId, Overwrite, Register, RegisterFile};

use crate::Context;
use crate::known_bits::{Bits, KnownBits, View};

const MAX_TRIPS: u32 = 1024;

/// A count that takes more instructions than this is no plain count.
const MAX_SLICE: usize = 8;

/// Runs the instructions that decide the loop's only exit, as the first thread of a block would.
/// `blocks` are all of the loop's, in reverse postorder.
pub(super) fn count(
    context: &Context<'_>,
    known: &mut KnownBits<'_>,
    id: LoopId,
    blocks: &[BlockId],
) -> Option<u32> {
    let (code, flow) = (&context.code, context.control_flow());
    let is_inside = |block: BlockId| flow.is_in_loop(block, id);
    let leaves = |block: &BlockId| !flow.blocks.successors(*block).iter().all(|&it| is_inside(it));
    let (header, exit) = (flow.loops[id].header, only(blocks.iter().copied().filter(leaves))?);
    let entry =
        only(flow.blocks.predecessors(header).iter().copied().filter(|&it| !is_inside(it)))?;
    let branch = InstId::new(flow.blocks.instructions(exit).end - 1);
    let Destination::Jump(targets) = &code.flow.transfer_at(branch)?.destination else {
        return None;
    };
    let stays_if_taken = is_inside(flow.blocks.block_at(only(targets.iter().copied())?));

    // Each instruction of the slice must run once in every iteration.
    let latch = only(flow.blocks.predecessors(header).iter().copied().filter(|&it| is_inside(it)))?;
    let always = Vec::from_iter(std::iter::successors(Some(latch), |&it| {
        flow.dominator(it).filter(|_| it != header)
    }));
    let reads = |index: InstId| {
        let own = code.effects.at(index).reads().filter(|it| it.file != RegisterFile::Exec);
        own.flat_map(|it| it.registers())
    };
    let all =
        Vec::from_iter(blocks.iter().flat_map(|&it| flow.blocks.instructions(it)).map(InstId::new));
    let mut slice = vec![all.iter().position(|&it| it == branch)?];
    let (mut carried, mut done) = (Vec::new(), 0);
    while let Some(&user) = slice.get(done) {
        for register in reads(all[user]) {
            let writes =
                |&at: &usize| code.effects.at(all[at]).writes().any(|it| it.contains(register));
            let earlier = (0..user).rev().find(writes);
            carried.extend(earlier.is_none().then_some(register));
            slice.extend(
                earlier
                    .or_else(|| (user..all.len()).rev().find(writes))
                    .filter(|it| !slice.contains(it)),
            );
        }
        let block = flow.blocks.block_at(all[user]);
        let is_whole = done == 0 || code.flow.overwrites[all[user]] == Overwrite::Whole;
        (slice.len() <= MAX_SLICE
            && is_whole
            && always.contains(&block)
            && flow.loop_of(block) == Some(id))
        .then_some(())?;
        done += 1;
    }
    slice.sort_unstable();

    // Only a nested loop is worth the kernel's liveness.
    known.look_as(View::FirstThread);
    known.is_thorough = flow.loops[id].depth > 1;
    let before = InstId::new(flow.blocks.instructions(entry).end - 1);
    let mut values = Vec::from_iter(carried.into_iter().map(|it| (it, known.at_end(before, it))));
    known.is_thorough = true;
    let mut results = Vec::new();
    for trip in 1..=MAX_TRIPS {
        for index in slice.iter().map(|&it| all[it]) {
            let mut read = |_: &mut KnownBits<'_>, register: Register| match values
                .iter()
                .find(|it| it.0 == register)
            {
                None if register.file == RegisterFile::Exec => u32::MAX.into(),
                found => found.map_or(Bits::default(), |it| it.1),
            };
            if index == branch && known.decide(index, &mut read)? != stays_if_taken {
                // A loop that tests at its top leaves before its last round.
                let is_at_top = 2 * all.iter().position(|&it| it == branch)? < all.len() - 1;
                return Some(trip - u32::from(is_at_top)).filter(|&it| it > 0);
            }
            let written = code.effects.at(index).writes().flat_map(|it| it.registers());
            results.extend(written.map(|it| (it, known.result(index, it, &mut read))));
            values.retain(|old| results.iter().all(|new| new.0 != old.0));
            values.append(&mut results);
        }
    }
    None
}

fn only<Item>(mut all: impl Iterator<Item = Item>) -> Option<Item> {
    all.next().filter(|_| all.next().is_none())
}

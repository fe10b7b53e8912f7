//! Runs a loop until it ends, or until more iterations would show nothing new.

use isascope_model::{BlockId, LoopId};

use super::mask::Mask;
use super::program::Part;
use super::state::{Active, State};
use super::taint::Origins;
use super::value::{Kind, Value};
use super::warp::Warp;

/// Enough for a number of 32 bits to be halved or doubled to its end.
const MAX_ITERATIONS: usize = 32;

/// A loop that is being run.
pub(super) struct Frame {
    id: LoopId,
    pub(super) iteration: usize,
    /// That of this iteration, and that of the one before.
    exits: [Option<Exit>; 2],
}

/// Lanes that stayed in the loop at a branch that could have led out of it.
struct Exit {
    target: BlockId,
    state: State,
    origins: Origins,
}

impl Exit {
    /// Whether the code alone decides how often the loop runs.
    fn is_counted(&self) -> bool {
        !(self.origins - Origins::ITERATION).is_uncertain()
    }

    /// Whether more iterations would add the same to all lanes of a value, going by the one before.
    fn only_shifts(&self, last: Value, before: Option<Value>) -> bool {
        let is_parallel = before.map_or(last.id == 0, |it| it.is_parallel(last));
        before.is_some_and(|it| it.is_same(last))
            || (is_parallel && !self.origins.has(Origins::DIVERGENT))
    }
}

impl Warp<'_> {
    pub(super) fn run_loop(&mut self, id: LoopId) {
        let (own, shape) = (&self.program.loops[id], self.control.loops[id]);
        if (self.pending[shape.header].is_none() && !shape.is_irreducible) || self.gives_up() {
            return;
        }
        let carried = own.written.common(&self.program.blocks[shape.header].live);
        let speculations =
            self.pending[shape.header].as_ref().map_or(u32::MAX, |it| it.speculations);
        // The values that each iteration started with, and the signatures of the last three.
        let (mut starts, mut signatures) = (Vec::new(), [None; 3]);
        self.frames.push(Frame { id, iteration: 0, exits: [None, None] });
        for iteration in 0.. {
            if let Some(state) = &mut self.pending[shape.header] {
                for slot in carried.iter() {
                    let value = &mut state.slots[slot];
                    if value.kind == Kind::Number {
                        value.taint.base |= Origins::ITERATION;
                    }
                    starts.push(*value);
                }
            }
            let is_alike = iteration >= 2
                && signatures[1..].contains(&signatures[0])
                && is_linear(&starts, carried.iter().count());
            if iteration > 0
                && (iteration == MAX_ITERATIONS
                    || self.is_tired()
                    || (is_alike && self.can_skip_to_end()))
            {
                self.cut(shape.header);
                break;
            }
            if let Some(frame) = self.frames.last_mut() {
                (frame.iteration, frame.exits) = (iteration, [None, frame.exits[0].take()]);
            }
            let before = self.signature;
            self.run_parts(&own.parts);
            signatures = [Some(self.signature.wrapping_sub(before)), signatures[0], signatures[1]];
            // A speculation has seen all of the loop in one iteration.
            self.pending[shape.header].take_if(|it| it.speculations > speculations);
            if self.pending[shape.header].is_none() {
                break;
            }
        }
        self.frames.pop();
        if shape.is_irreducible {
            for part in &own.parts {
                if let Part::Block(block) = *part {
                    self.pending[block] = None;
                }
            }
        }
    }

    /// Keeps the state with which a loop would be left here, if one of the two sides leaves it.
    pub(super) fn note_exit(
        &mut self,
        block: BlockId,
        state: &State,
        sides: [(Mask, Option<BlockId>); 2],
        origins: Origins,
    ) {
        let Some(frame) =
            self.frames.last().filter(|it| self.control.loop_of(block) == Some(it.id))
        else {
            return;
        };
        let leaves = |target: &BlockId| self.control.loops_around(*target).all(|it| it != frame.id);
        let Some((mask, target)) =
            sides.into_iter().find_map(|(mask, target)| Some((mask, target.filter(leaves)?)))
        else {
            return;
        };
        let lanes = state.lanes & mask.no;
        let is_likeliest =
            frame.exits[0].as_ref().is_none_or(|it| state.speculations <= it.state.speculations);
        if mask.may_yes & lanes != 0 && is_likeliest {
            let state = State { lanes, ..self.copy(state) };
            let last = self
                .frames
                .last_mut()
                .and_then(|it| it.exits[0].replace(Exit { target, state, origins }));
            self.spare.extend(last.map(|it| it.state.slots));
        }
    }

    /// Each slot that the loop leaves for later code, with its values at the last two exits.
    fn results(&mut self) -> Vec<(usize, Value, Option<Value>)> {
        let Some(Frame { id, exits: [Some(last), before], .. }) = self.frames.last() else {
            return Vec::new();
        };
        let slots = self.program.loops[*id].written.common(&self.program.blocks[last.target].live);
        let mut read = |exit: &Exit, slot: usize| {
            self.store.read(exit.state.slots[slot], &Active::all(exit.state.lanes))
        };
        slots
            .iter()
            .map(|slot| (slot, read(last, slot), before.as_ref().map(|it| read(it, slot))))
            .collect()
    }

    /// Whether what the loop leaves is as good now as at its end, but for a shift of all lanes.
    fn can_skip_to_end(&mut self) -> bool {
        let results = self.results();
        let exit =
            self.frames.last().and_then(|it| it.exits[0].as_ref()).filter(|it| it.is_counted());
        exit.is_none_or(|exit| {
            results
                .into_iter()
                .all(|(_, last, before)| last.kind == Kind::Mask || exit.only_shifts(last, before))
        })
    }

    /// Lets the lanes that are still in the loop leave it.
    fn cut(&mut self, header: BlockId) {
        self.spare.extend(self.pending[header].take().map(|it| it.slots));
        let results = self.results();
        let Some(mut exit) = self.frames.last_mut().and_then(|it| it.exits[0].take()) else {
            return;
        };
        let is_counted = exit.is_counted();
        for (slot, mut last, before) in results.into_iter().filter(|it| it.1.kind == Kind::Number) {
            match before {
                Some(before) if before.is_same(last) => continue,
                // With other arguments, the loop does end here.
                _ if !is_counted => last.taint.base |= exit.origins.of_choice(),
                _ if exit.only_shifts(last, before) => last.taint.base |= Origins::CUT,
                _ => last = Value::unknown(Origins::CUT),
            }
            exit.state.slots[slot] = last;
        }
        self.send(Some(exit.target), exit.state);
    }
}

/// Whether each uniform value has grown by the same in the last two iterations, or has come back.
fn is_linear(starts: &[Value], count: usize) -> bool {
    let Some(last) = starts.len().checked_sub(3 * count).map(|first| &starts[first..]) else {
        return false;
    };
    (0..count).all(|at| {
        let all @ [a, b, c] = [0, 1, 2].map(|iteration| last[iteration * count + at]);
        let is_even = b.base.wrapping_sub(a.base) == c.base.wrapping_sub(b.base);
        !all.iter().all(|it| it.is_uniform()) || is_even || c.base == a.base || c.base == b.base
    })
}

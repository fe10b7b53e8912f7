//! How the lanes of a warp leave a block.

use isascope_model::{BlockId, Destination};

use super::mask::Mask;
use super::program::{Guard, Next, Taken};
use super::slots::SlotSet;
use super::state::{Active, State};
use super::taint::Origins;
use super::warp::Warp;

/// Copying this many slots counts as one step.
const SLOTS_PER_STEP: usize = 16;

impl Warp<'_> {
    /// `active` has the guard of the block's last instruction.
    pub(super) fn leave(&mut self, block: BlockId, state: State, active: &Active) {
        match self.program.blocks[block].shortcut {
            Some(Next::Block(next)) => return self.send(Some(next), state),
            Some(Next::Return) => return self.go_back(state),
            Some(Next::Exit) => return self.send(None, state),
            None => {}
        }
        let next = Some(block.next()).filter(|it| it.as_usize() < self.program.blocks.len());
        let Some((taken, transfer)) = self.program.blocks[block].end else {
            return self.send(next, state);
        };
        let (exec, destination) =
            (self.active(Guard::Exec, &state), &self.flow.transfers[transfer].destination);
        let (mask, origins) = match taken {
            Taken::IfExec { is_empty: true } => (exec.mask.any(state.lanes).not(), exec.origins),
            Taken::IfExec { .. } => (exec.mask.any(state.lanes), exec.origins),
            Taken::Lanes(place) => {
                let own = self.read(place, &state, active);
                (self.store.values.mask(own).and(active.mask), own.taint.all() | active.origins)
            }
        };
        let target = match destination {
            Destination::Jump(_) => self
                .control
                .blocks
                .successors(block)
                .iter()
                .copied()
                .rfind(|&it| Some(it) != next)
                .or(next),
            _ => None,
        };
        self.note_exit(block, &state, [(mask, target), (mask.not(), next)], origins);
        let mut both = self.split(state, mask, origins, [target, next]);
        if let (Taken::IfExec { is_empty }, Some(slots)) = (taken, self.program.exec) {
            // Within the branch, these lanes are as good as certain.
            both[usize::from(is_empty)]
                .iter_mut()
                .for_each(|it| self.set_exec(it, slots, exec.lanes));
        }
        let [gone, stayed] = both;
        stayed.into_iter().for_each(|it| self.send(next, it));
        let Some(mut gone) = gone else { return };
        match destination {
            Destination::Return => self.go_back(gone),
            Destination::Jump(targets) if targets.len() > 1 => {
                gone.doubted |= Origins::UNKNOWN;
                for &target in self.control.blocks.successors(block) {
                    if !self.gives_up() {
                        let copy = self.copy(&gone);
                        self.send(Some(target), copy);
                    }
                }
            }
            _ => self.send(target, gone),
        }
    }

    fn go_back(&mut self, state: State) {
        let Some((entry, mut returned)) = self.returned.pop() else { return };
        self.join(&mut returned, state, &self.program.returned);
        self.returned.push((entry, returned));
    }

    /// The states of the lanes for which a mask is true, and of the others.
    pub(super) fn split(
        &mut self,
        state: State,
        mask: Mask,
        origins: Origins,
        targets: [Option<BlockId>; 2],
    ) -> [Option<State>; 2] {
        let explores = self.frames.iter().all(|it| it.iteration == 0);
        let sides = [0, 1].map(|side| {
            let mask = if side == 0 { mask } else { mask.not() };
            let is_wanted =
                targets[side].is_some_and(|it| self.program.blocks[it].order < self.explores_below);
            match mask.yes & state.lanes {
                0 => (if explores && is_wanted { mask.may_yes & state.lanes } else { 0 }, true),
                lanes => (lanes, false),
            }
        });
        let doubted =
            if mask.depends_on_data(state.lanes) { origins.cause() } else { Origins::NONE };
        let mut both = match (sides[0].0, sides[1].0) {
            (0, 0) => [None, None],
            (0, _) => [None, Some(state)],
            (_, 0) => [Some(state), None],
            _ => [Some(self.copy(&state)), Some(state)],
        };
        for (state, (lanes, is_speculative)) in both.iter_mut().zip(sides) {
            let Some(state) = state else { continue };
            (state.lanes, state.doubted) = (lanes, state.doubted | doubted);
            state.doubts += u32::from(doubted != Origins::NONE);
            if is_speculative {
                self.worlds += 1;
                (state.world, state.speculations) = (self.worlds, state.speculations + 1);
                state.speculated |= origins;
            }
        }
        both
    }

    pub(super) fn copy(&mut self, state: &State) -> State {
        let mut slots = self.spare.pop().unwrap_or_default();
        slots.clone_from(&state.slots);
        self.work += slots.len() / SLOTS_PER_STEP;
        State { slots, ..*state }
    }

    pub(super) fn send(&mut self, target: Option<BlockId>, state: State) {
        let Some(target) = target else { return self.spare.push(state.slots) };
        let mut arrived = self.pending[target].take();
        self.join(&mut arrived, state, &self.program.blocks[target].live);
        self.pending[target] = arrived;
    }

    pub(super) fn join(&mut self, arrived: &mut Option<State>, mut state: State, live: &SlotSet) {
        let Some(own) = arrived else { return *arrived = Some(state) };
        self.store.join(own, &mut state, live, &self.program.classes);
        self.spare.push(state.slots);
    }
}

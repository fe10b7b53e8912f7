//! The slice of a kernel that its addresses and branches need, ready to be run.

use std::ops::Range;

use isascope_model::semantics::{Form, Input, Op};
use isascope_model::{BlockId, Destination, Flow, InstId, LoopId, Space};

use super::slots::{Class, Slot, SlotSet};
use crate::ControlFlow;

/// A word that a step reads or writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    Slot(Slot),
    /// It lasts for one instruction.
    Temporary(u8),
    Constant(u32),
    /// One of [`Program::inputs`].
    Input(u16),
}

/// What decides which lanes run an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Guard {
    None,
    Predicate { slot: Slot, is_negated: bool },
    Exec,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Step {
    /// It holds until the next one.
    Guard(Guard),
    Compute {
        op: Op,
        sources: [Place; 3],
        result: Place,
    },
    /// Of one of [`Program::sites`]. The sources are its address, its window and its lanes.
    Access {
        site: u32,
        sources: [Place; 3],
    },
    Call(BlockId),
    /// An instruction that may write anything.
    Clobber,
}

/// Which lanes leave a block by its last instruction, if its guard lets them.
#[derive(Clone, Copy, Debug)]
pub(super) enum Taken {
    Lanes(Place),
    IfExec { is_empty: bool },
}

/// Where control comes to next that matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Next {
    Block(BlockId),
    Return,
    Exit,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Block {
    /// Where it leads, if nothing is needed in it or on the way there.
    pub(super) start: Option<Next>,
    /// The same from its end, so that its branch need not be decided.
    pub(super) shortcut: Option<Next>,
    /// Whether it was found to have none.
    pub(super) branches: bool,
    pub(super) steps: Range<usize>,
    /// With the place of its transfer, unless it just goes on.
    pub(super) end: Option<(Taken, usize)>,
    /// What is needed at its start.
    pub(super) live: SlotSet,
    /// Its place in an order in which it comes after all that lead to it, but for loops.
    pub(super) order: u32,
}

/// One access of an instruction.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Site {
    pub(crate) index: InstId,
    pub(crate) space: Space,
    pub(crate) form: Form,
    /// 0 if the access has no semantics.
    pub(crate) bytes: u32,
    pub(crate) offset: u32,
    pub(crate) second_offset: Option<u32>,
    pub(super) block: BlockId,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Part {
    Block(BlockId),
    Loop(LoopId),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Loop {
    /// In the order in which they are run.
    pub(super) parts: Vec<Part>,
    pub(super) written: SlotSet,
}

#[derive(Debug, Default)]
pub(crate) struct Program {
    pub(super) steps: Vec<Step>,
    /// Those that set the first registers.
    pub(super) start: Range<usize>,
    pub(super) blocks: Vec<Block>,
    pub(super) loops: Vec<Loop>,
    /// Each with its first block, in order.
    pub(super) functions: Vec<(BlockId, Vec<Part>)>,
    pub(super) classes: Vec<Class>,
    /// The slots of its two words, on AMD.
    pub(super) exec: Option<[Slot; 2]>,
    /// Whether it is a kernel, so that no caller has set its registers.
    pub(super) is_entry: bool,
    /// What is needed after any call.
    pub(super) returned: SlotSet,
    pub(crate) inputs: Vec<Input>,
    /// In order of their instructions.
    pub(crate) sites: Vec<Site>,
    /// Whether a branch goes to a place that nothing records.
    pub(crate) has_unknown_paths: bool,
}

impl Program {
    /// Puts the blocks of each function and loop in reverse postorder. `written` is by each loop.
    pub(super) fn arrange(&mut self, flow: &Flow, control: &ControlFlow, written: Vec<SlotSet>) {
        let blocks = &control.blocks;
        self.has_unknown_paths =
            flow.transfers.iter().any(|it| it.destination == Destination::Unknown);
        self.loops =
            written.into_iter().map(|written| Loop { parts: Vec::new(), written }).collect();
        let (mut is_seen, mut is_placed, mut count) =
            (vec![false; blocks.len()], vec![false; self.loops.len()], 0);
        for &entry in blocks.entries() {
            let (mut stack, mut postorder, mut parts) = (vec![(entry, 0)], Vec::new(), Vec::new());
            if std::mem::replace(&mut is_seen[entry], true) {
                continue;
            }
            while let Some((block, visited)) = stack.pop() {
                // The last successor first, so that the order is near to that of the code.
                let Some(&next) = blocks.successors(block).iter().rev().nth(visited) else {
                    postorder.push(block);
                    continue;
                };
                stack.push((block, visited + 1));
                stack.extend((!std::mem::replace(&mut is_seen[next], true)).then_some((next, 0)));
            }
            for block in postorder.into_iter().rev() {
                (self.blocks[block].order, count) = (count, count + 1);
                let mut unplaced = Some(Part::Block(block));
                for around in control.loops_around(block) {
                    self.loops[around].parts.extend(unplaced);
                    unplaced = (!std::mem::replace(&mut is_placed[around], true))
                        .then_some(Part::Loop(around));
                }
                parts.extend(unplaced);
            }
            self.functions.push((entry, parts));
        }
    }

    /// The constants that the code first multiplies a block's place in x and in y by.
    pub(crate) fn tile(&self) -> [Option<u32>; 2] {
        #[derive(Clone, Copy)]
        enum Known {
            Nothing,
            Constant(u32),
            BlockId(usize),
        }
        let (mut slots, mut temporaries, mut tile) =
            (vec![Known::Nothing; self.classes.len()], [Known::Nothing; 256], [None; 3]);
        for step in &self.steps {
            let &Step::Compute { op, sources, result } = step else { continue };
            let sources = sources.map(|place| match place {
                Place::Slot(slot) => slots[usize::from(slot)],
                Place::Temporary(at) => temporaries[usize::from(at)],
                Place::Constant(number) => Known::Constant(number),
                Place::Input(at) => match self.inputs[usize::from(at)] {
                    Input::BlockId(axis) => Known::BlockId(axis as usize),
                    _ => Known::Nothing,
                },
            });
            let known = match (op, sources) {
                (Op::Copy | Op::FirstLane, [same, ..])
                | (Op::Logic(_), [same @ Known::BlockId(_), ..]) => same,
                (Op::Multiply | Op::ShiftLeft, [Known::BlockId(axis), Known::Constant(by), _])
                | (Op::Multiply, [Known::Constant(by), Known::BlockId(axis), _]) => {
                    tile[axis].get_or_insert(if op == Op::Multiply {
                        by
                    } else {
                        1_u32.unbounded_shl(by)
                    });
                    Known::Nothing
                }
                _ => Known::Nothing,
            };
            match result {
                Place::Slot(slot) => slots[usize::from(slot)] = known,
                Place::Temporary(at) => temporaries[usize::from(at)] = known,
                _ => {}
            }
        }
        [tile[0], tile[1]]
    }
}

//! The registers of some lanes of a warp on one path, and how paths join.

use super::mask::Mask;
use super::slots::{Class, SlotSet};
use super::taint::Origins;
use super::value::{Kind, Value, Values};

/// A longer chain of partial writes is worked out, so that a read stays cheap.
const MAX_CHAIN: u8 = 6;

#[derive(Clone, Debug, Default)]
pub(super) struct State {
    pub(super) lanes: u64,
    /// States of one world are parts of one run. Each speculation starts another.
    pub(super) world: u32,
    /// The branches that were followed against their stand-ins.
    pub(super) speculations: u32,
    /// The origins of those branches.
    pub(super) speculated: Origins,
    /// Those of the branches that data decided.
    pub(super) doubted: Origins,
    /// How many of those its lanes have not reconverged from.
    pub(super) doubts: u32,
    pub(super) slots: Vec<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Certainty {
    /// These lanes run.
    Sure,
    /// Data decides which of them run.
    Data,
    /// None runs if the stand-ins are right, but these may.
    Speculative,
    /// None runs.
    Never,
}

/// The lanes that run an instruction.
#[derive(Clone, Copy, Debug)]
pub(super) struct Active {
    /// Never empty.
    pub(super) lanes: u64,
    pub(super) certainty: Certainty,
    pub(super) mask: Mask,
    pub(super) origins: Origins,
    /// Equal for two instructions with one guard. 0 for none.
    pub(super) id: u32,
}

impl Active {
    #[inline]
    pub(super) fn all(lanes: u64) -> Self {
        Self { lanes, certainty: Certainty::Sure, mask: Mask::TRUE, origins: Origins::NONE, id: 0 }
    }

    #[inline]
    pub(super) fn under(mask: Mask, origins: Origins, id: u32, all: u64) -> Self {
        let (lanes, certainty) = match (mask.yes & all, mask.may_yes & all) {
            (0, 0) => (all, Certainty::Never),
            (0, lanes) => (lanes, Certainty::Speculative),
            (lanes, _) => {
                (lanes, if mask.depends_on_data(all) { Certainty::Data } else { Certainty::Sure })
            }
        };
        Self { lanes, certainty, mask, origins, id }
    }
}

/// A write under a guard. The next instruction under that guard sees it alone.
#[derive(Clone, Copy)]
struct Partial {
    new: Value,
    old: Value,
    lanes: u64,
    certainty: Certainty,
    origins: Origins,
    guard: u32,
    depth: u8,
}

/// All that the values in states refer to.
pub(super) struct Store {
    pub(super) values: Values,
    partials: Vec<Partial>,
}

impl Store {
    pub(super) fn new(width: usize) -> Self {
        Self { values: Values::new(width), partials: Vec::new() }
    }

    /// Forgets what only the last warp's states refer to.
    pub(super) fn start_warp(&mut self) {
        self.partials.clear();
        self.values.masks.clear();
    }

    /// What a slot holds before the code sets it.
    pub(super) fn unset(&mut self, class: Class) -> Value {
        self.fit(Value::unknown(Origins::UNKNOWN), class)
    }

    /// What the active lanes see in a slot.
    #[inline]
    pub(super) fn read(&mut self, held: Value, active: &Active) -> Value {
        let mut value =
            if held.kind == Kind::Partial { self.read_partial(held, active) } else { held };
        value.taint.holes &= active.lanes;
        value
    }

    fn read_partial(&mut self, held: Value, active: &Active) -> Value {
        let Partial { new, old, lanes, certainty, origins, guard, .. } =
            self.partials[held.id as usize];
        let is_covered = active.lanes & !lanes == 0;
        match certainty {
            _ if guard != 0 && guard == active.id => new,
            Certainty::Sure if is_covered => new,
            Certainty::Speculative
                if is_covered && active.certainty == certainty && guard ^ 1 != active.id =>
            {
                new
            }
            _ if active.lanes & lanes == 0 || (guard != 0 && guard ^ 1 == active.id) => {
                self.read(old, active)
            }
            Certainty::Sure => {
                let old = self.read(old, &Active { lanes: active.lanes & !lanes, ..*active });
                self.values.blend(lanes, [new, old], active.lanes)
            }
            Certainty::Data => {
                let old = self.read(old, active);
                self.values.either([new, old], origins)
            }
            _ => {
                let mut old = self.read(old, active);
                old.taint.base |= origins.of_choice();
                old
            }
        }
    }

    /// A value as a slot of that class holds it.
    #[inline(always)]
    fn fit(&mut self, value: Value, class: Class) -> Value {
        match (class, value.kind) {
            (Class::Vector, _) => self.values.number(value),
            (Class::Scalar, _) if value.taint.is_unknown() => Value::opaque(value.taint.all()),
            (Class::Scalar, _) | (_, Kind::Mask) => value,
            _ => self.values.of_mask(self.values.mask(value), value.taint.all()),
        }
    }

    /// Writes to a slot of a state with the lanes `all`. EXEC does not hold a scalar back.
    #[inline]
    pub(super) fn write(
        &mut self,
        slot: &mut Value,
        value: Value,
        class: Class,
        active: &Active,
        all: u64,
    ) {
        let new = self.fit(value, class);
        *slot = match (active.certainty, class) {
            (Certainty::Sure, _) if active.lanes == all && class != Class::Predicate => new,
            (Certainty::Sure, _) if active.id == 0 => new,
            (_, Class::Predicate) => {
                let mask = active.mask.select(self.values.mask(new), self.values.mask(*slot));
                let keeps_old = active.certainty != Certainty::Sure || active.lanes != all;
                let old = if keeps_old { slot.taint.base.of_holes() } else { Origins::NONE };
                self.values.of_mask(mask, new.taint.base | old | active.origins)
            }
            (Certainty::Never, _) => return,
            _ => self.overlay(new, *slot, active, all),
        };
    }

    fn overlay(&mut self, new: Value, mut old: Value, active: &Active, all: u64) -> Value {
        let (&Active { lanes, certainty, origins, id: guard, .. }, mut depth) = (active, 0);
        if old.kind == Kind::Partial {
            let last = self.partials[old.id as usize];
            let is_hidden =
                last.guard == guard || (certainty == Certainty::Sure && last.lanes & !lanes == 0);
            (old, depth) = match last.depth {
                _ if last.guard == guard ^ 1 => (last.new, 0),
                _ if is_hidden => (last.old, last.depth),
                MAX_CHAIN.. => (self.read(old, &Active::all(all)), 0),
                _ => (old, last.depth + 1),
            };
        }
        self.partials.push(Partial { new, old, lanes, certainty, origins, guard, depth });
        Value { kind: Kind::Partial, id: self.partials.len() as u32 - 1, ..Value::ZERO }
    }

    /// Joins the state on another path into `own`. Only the `live` slots keep their meaning.
    pub(super) fn join(
        &mut self,
        own: &mut State,
        other: &mut State,
        live: &SlotSet,
        classes: &[Class],
    ) {
        if own.world != other.world {
            return prefer_likelier(own, other, live);
        }
        let (lanes, overlaps) = (own.lanes | other.lanes, own.lanes & other.lanes != 0);
        own.doubted |= other.doubted;
        own.doubts = own.doubts.min(other.doubts).saturating_sub(overlaps.into());
        for slot in live.iter() {
            if own.slots[slot] == other.slots[slot] {
                continue;
            }
            let both @ [a, b] =
                [&*own, &*other].map(|it| self.read(it.slots[slot], &Active::all(it.lanes)));
            let (masks, origins) =
                (both.map(|it| self.values.mask(it)), a.taint.base | b.taint.base);
            let has_mask = a.kind == Kind::Mask || b.kind == Kind::Mask;
            own.slots[slot] = match (overlaps, classes[slot]) {
                _ if has_mask => {
                    let [a, b] =
                        [(masks[0], own.lanes), (masks[1], other.lanes)].map(|(mask, own)| {
                            // A scalar's bits belong to no lane.
                            let lanes =
                                if classes[slot] == Class::Predicate { own } else { u64::MAX };
                            mask.zip(Mask::TRUE, |rail, _| rail & lanes)
                        });
                    self.values.of_mask(a.either(b), origins | own.doubted)
                }
                (true, Class::Scalar) if a.is_uniform() && b.is_uniform() && !a.is_same(b) => {
                    Value::uniform(a.base, origins | own.doubted)
                }
                (true, _) => self.values.either(both, own.doubted),
                (false, _) => self.values.blend(own.lanes, both, lanes),
            };
        }
        own.lanes = lanes;
    }
}

/// Keeps the one with fewer speculations. What differs in the other rests on the branches between them.
fn prefer_likelier(own: &mut State, other: &mut State, live: &SlotSet) {
    if other.speculations < own.speculations {
        std::mem::swap(own, other);
    }
    let origins =
        (other.speculated - own.speculated).of_choice() & (Origins::ARGUMENTS | Origins::OPAQUE);
    for slot in live.iter().filter(|_| origins != Origins::NONE) {
        let (kept, lost) = (&mut own.slots[slot], other.slots[slot]);
        if kept.kind == Kind::Number && !kept.is_same(lost) {
            kept.taint.base |= origins;
        }
    }
}

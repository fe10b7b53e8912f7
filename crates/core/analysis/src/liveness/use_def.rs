//! Each instruction's accesses as bits, merged by word.

use isascope_model::{
    Access, Destination, Direction, Effect, Effects, Flow, InstId, Overwrite, Transfer,
};

use super::layout::Layout;
use crate::lists::Lists;

/// What one instruction does to the registers of one word.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct UseDef {
    pub(crate) word: u32,
    /// Those whose value it uses.
    pub(crate) read: u64,
    pub(crate) written: u64,
    /// Those of `written` of whose old value nothing is left.
    pub(crate) killed: u64,
    /// Those of `written` that no lane can have a value in before.
    pub(crate) first_written: u64,
    /// What is live after it. Known only once liveness is solved.
    pub(crate) live_after: u64,
}

impl UseDef {
    /// Adds another access of the same instruction to the same word.
    #[inline]
    pub(crate) fn add(&mut self, other: Self) {
        self.read |= other.read;
        self.written |= other.written;
        self.killed |= other.killed;
    }
}

/// The calls and returns through which registers can pass unnamed.
pub(super) fn passing(flow: &Flow) -> impl Iterator<Item = &Transfer> + Clone {
    flow.transfers.iter().filter(|transfer| match transfer.destination {
        Destination::Call(_) => true,
        Destination::CallOutside => !flow.convention.arguments.is_empty(),
        Destination::Return => !flow.convention.returned.is_empty(),
        _ => false,
    })
}

pub(super) fn build(effects: &Effects, flow: &Flow, layout: &Layout) -> Lists<UseDef> {
    let count = flow.overwrites.len();
    let mut use_defs = Lists::with_capacity(count, 2 * count);
    let mut calls = passing(flow).map(|transfer| transfer.index).peekable();
    for ((effect, &overwrite), index) in effects.iter().zip(&flow.overwrites).zip(InstId::all()) {
        each_use_def(effect, overwrite, layout, |own| use_def_of(&mut use_defs, own.word).add(own));
        // What a call or return passes is filled in later, and can be in any word.
        if calls.next_if_eq(&index).is_some() {
            (0..layout.words() as u32).for_each(|word| _ = use_def_of(&mut use_defs, word));
        }
        use_defs.close();
    }
    use_defs
}

/// What each access of an instruction does to each word that it has registers in.
#[inline]
pub(crate) fn each_use_def(
    effect: Effect<'_>,
    overwrite: Overwrite,
    layout: &Layout,
    mut visit: impl FnMut(UseDef),
) {
    let is_destination = |read: &Access| {
        read.file.has_lanes()
            && effect.writes().any(|write| Access { direction: read.direction, ..write } == *read)
    };
    let kept = (overwrite == Overwrite::Partial)
        .then(|| {
            let mut accesses = effect.accesses.iter();
            accesses.position(|each| each.direction == Direction::Read && is_destination(each))
        })
        .flatten();
    for (position, access) in effect.accesses.iter().enumerate() {
        let is_whole = match overwrite {
            Overwrite::Whole => true,
            Overwrite::Guarded => false,
            Overwrite::Partial => !access.file.has_lanes(),
        };
        for (word, bits) in layout.bits(access) {
            let none = UseDef { word, ..UseDef::default() };
            visit(match access.direction {
                Direction::Read if kept == Some(position) => none,
                Direction::Read => UseDef { read: bits, ..none },
                Direction::Write => {
                    UseDef { written: bits, killed: if is_whole { bits } else { 0 }, ..none }
                }
            });
        }
    }
}

#[inline]
fn use_def_of(use_defs: &mut Lists<UseDef>, word: u32) -> &mut UseDef {
    let open = use_defs.open_mut();
    let position = open.iter().position(|use_def| use_def.word == word).unwrap_or(open.len());
    if position == open.len() {
        use_defs.push(UseDef { word, ..UseDef::default() });
    }
    &mut use_defs.open_mut()[position]
}

//! Each instruction's accesses as bits, merged by word.

use isascope_model::{Access, Direction, Effects, Flow, Overwrite};

use super::layout::Layout;
use crate::lists::Lists;

/// What one instruction does to the registers of one word.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Touch {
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

pub(super) fn build(effects: &Effects, flow: &Flow, layout: &Layout) -> Lists<Touch> {
    let count = flow.overwrites.len();
    let mut touches = Lists::with_capacity(count, 2 * count);
    let mut calls = super::calls::places(flow).peekable();
    for ((effect, &overwrite), index) in effects.iter().zip(&flow.overwrites).zip(0..) {
        let is_destination = |read: &Access| {
            read.file.has_lanes()
                && effect
                    .writes()
                    .any(|write| Access { direction: read.direction, ..write } == *read)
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
                let touch = touch_of(&mut touches, word);
                match access.direction {
                    Direction::Read if kept == Some(position) => {}
                    Direction::Read => touch.read |= bits,
                    Direction::Write => {
                        touch.written |= bits;
                        touch.killed |= if is_whole { bits } else { 0 };
                    }
                }
            }
        }
        // What a call or return passes is filled in later, and can be in any word.
        if calls.next_if_eq(&index).is_some() {
            (0..layout.words() as u32).for_each(|word| _ = touch_of(&mut touches, word));
        }
        touches.close();
    }
    touches
}

#[inline]
fn touch_of(touches: &mut Lists<Touch>, word: u32) -> &mut Touch {
    let open = touches.open_mut();
    let position = open.iter().position(|touch| touch.word == word).unwrap_or(open.len());
    if position == open.len() {
        touches.push(Touch { word, ..Touch::default() });
    }
    &mut touches.open_mut()[position]
}

//! A text and its object must give the same paths and registers.

use super::subject::Subject;
use super::tally::Tally;

/// Returns whether their instructions pair up.
pub fn compare(text: &Subject, object: &Subject, tally: &mut Tally) -> bool {
    let (a, b) = (&text.code.flow, &object.code.flow);
    let (mut rows, mut other_rows) = (text.liveness.rows(), object.liveness.rows());
    let verdict = if text.kernel.supplied != object.kernel.supplied {
        Err("other registers are supplied")
    } else if text.code.len() != object.code.len() {
        (text.code.len() + lengthened_branches(object) == object.code.len())
            .then_some("not compared: llvm-mc adds an s_nop for gfx101's bug in branches")
            .ok_or("the length differs")
    } else if (&a.transfers, &a.overwrites, &a.lane_changes, &a.convention)
        != (&b.transfers, &b.overwrites, &b.lane_changes, &b.convention)
    {
        Err("the flow differs")
    } else if !(0..text.code.len()).all(|at| rows.at(at).live_in().eq(other_rows.at(at).live_in()))
    {
        Err("liveness differs")
    } else {
        Ok("functions that agree")
    };
    tally.note("A text against its object", verdict, || object.place(0));
    text.code.len() == object.code.len()
}

/// These processors cannot branch by 0x3f words, so the assembler makes it 0x40.
fn lengthened_branches(object: &Subject) -> usize {
    let has_bug = object.gfx.is_some_and(|gfx| gfx.processor().starts_with("gfx101"));
    let pairs = object.code.listing.code().windows(2).filter(|pair| {
        pair[0].target == Some(pair[1].offset + 4 * 0x40)
            && object.code.listing.text(&pair[1]) == "s_nop 0"
    });
    if has_bug { pairs.count() } else { 0 }
}

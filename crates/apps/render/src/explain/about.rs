//! `explain --about`: what the kinds of finding mean.

use isascope_results::explain::kinds::{About, KINDS};

use crate::paint::{Layout, Tone};
use crate::table::Align::Left;
use crate::table::Table;

/// Prose is wrapped to this, in a pipe and on a wider terminal too.
const WIDTH: usize = 88;

/// The description of one kind, or else a line for each.
pub fn text(mut layout: Layout, about: Option<About>) -> Vec<u8> {
    let mut out = Vec::new();
    let Some(about) = about else {
        let mut table = Table::new(&KINDS, 0);
        table.plain("KIND", Left, |it| it.kind);
        let screen = &mut layout.on(&mut out);
        table.write(screen, "MEANING", |it| it.summary);
        screen.blank();
        screen.line(Tone::Faint, "`isascope explain --about KIND` says more, and how to mend it.");
        return out;
    };
    layout.width = Some(layout.width.map_or(WIDTH, |width| width.min(WIDTH)));
    let screen = &mut layout.on(&mut out);
    screen.line(Tone::Strong, about.kind);
    for (lead, text) in about.paragraphs() {
        screen.blank();
        screen.line(Tone::Label, lead);
        screen.wrapped(Tone::Plain, "  ", Tone::Plain, &text);
    }
    out
}

//! A function's body as a listing: one line of text for each instruction, and its labels.

use isascope_model::{Encoding, Instruction, Label, Link, Listing, Note, NoteKind};
use rustc_hash::FxHashMap;

use crate::cursor::{Cursor, ascii};
use crate::error::{Fault, LineCounter};
use crate::function::Function;
use crate::statement::{Body, Statement, Written};
use crate::{lexer, operands};

/// What a label names.
enum Place<'text> {
    Offset(u32),
    /// The labels of a `.branchtargets`.
    List(Cursor<'text>),
}

/// A pair of braces. Its labels hide those outside, and can be used before they are defined.
#[derive(Default)]
struct Scope<'text> {
    places: FxHashMap<&'text [u8], Place<'text>>,
    /// Each branch in it whose label has not been found, by its index.
    branches: Vec<(u32, &'text [u8])>,
}

/// Far deeper than inlined assembly nests. A branch is passed outwards through every level.
const MAX_DEPTH: usize = 1000;

pub(crate) fn build(text: &[u8], function: &Function) -> Result<Listing, Fault> {
    const USUAL_STATEMENT_BYTES: usize = 36;
    let mut listing = Listing::new(lexer::lex, function.body.len() / USUAL_STATEMENT_BYTES);
    let mut lines = LineCounter::new(text);
    (lines.at, lines.line) = (function.body.start, function.line);
    let (mut labels, mut links, mut scopes) = (Vec::new(), Vec::new(), Vec::new());
    let mut body = Body::new(text, function.body.clone());
    while let Some(statement) = body.next()? {
        let offset = listing.instructions().len() as u32;
        match (statement, scopes.last_mut()) {
            (Statement::Open(at), _) => {
                if scopes.len() == MAX_DEPTH {
                    return Err(Fault::new(at, "braces nest deeper than the limit of 1,000"));
                }
                scopes.push(Scope::default());
            }
            (Statement::Close, _) => {
                let unresolved = scopes.pop().map(|scope| scope.resolve(&mut listing, &mut links));
                if let Some(outer) = scopes.last_mut() {
                    outer.branches.extend(unresolved.into_iter().flatten());
                }
            }
            (Statement::Label(name), Some(scope)) => {
                scope.places.insert(name, Place::Offset(offset));
                labels.push(Label { offset, name: ascii(name).to_owned(), is_function: false });
            }
            (Statement::BranchTargets(name, list), Some(scope)) => {
                scope.places.insert(name, Place::List(list));
            }
            (Statement::Instruction(written), Some(scope)) => {
                scope.branches.extend(branch_label(&written).map(|label| (offset, label)));
                let instruction = Instruction::new(offset, Encoding::default());
                listing.push(instruction, |out| write(&written, out));
                listing.push_line(lines.line_at(written.start) as u32);
            }
            _ => {}
        }
    }
    let note = |list: &[Link]| {
        let names = Vec::from_iter(list.iter().map(|link| link.symbol.as_str()));
        let text = format!("to {}", names.join(", "));
        Note { offset: list[0].offset, kind: NoteKind::Targets, text }
    };
    listing.annotate(labels, links.chunk_by(|a, b| a.offset == b.offset).map(note).collect());
    listing.set_links(links);
    Ok(listing)
}

impl<'text> Scope<'text> {
    /// Gives branches their targets, and returns those that lead outside.
    fn resolve(mut self, listing: &mut Listing, links: &mut Vec<Link>) -> Vec<(u32, &'text [u8])> {
        self.branches.retain(|&(offset, label)| {
            match self.places.get(label) {
                Some(Place::Offset(target)) => listing.set_target(offset as usize, *target),
                Some(&Place::List(mut list)) => loop {
                    links.push(Link { offset, symbol: ascii(list.word()).to_owned(), addend: 0 });
                    if !list.eat(b',') {
                        break;
                    }
                },
                None => return true,
            }
            false
        });
        self.branches
    }
}

fn branch_label<'text>(written: &Written<'text>) -> Option<&'text [u8]> {
    let opcode = || Cursor { text: written.mnemonic, at: 0 }.word();
    (written.mnemonic.starts_with(b"br") && matches!(opcode(), b"bra" | b"brx"))
        .then(|| Some(operands::names(written.operands).last()?.name))?
}

fn write(written: &Written<'_>, out: &mut Vec<u8>) {
    if let Some((predicate, is_negated)) = written.guard {
        out.extend_from_slice(if is_negated { b"@!" } else { b"@" });
        out.extend_from_slice(predicate);
        out.push(b' ');
    }
    written.write_mnemonic(out);
    if !written.operands.is_empty() {
        out.push(b' ');
        match written.is_tidy {
            true => out.extend_from_slice(written.operands),
            false => operands::write(written.operands, out),
        }
    }
}

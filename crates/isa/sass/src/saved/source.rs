//! The source lines that `nvdisasm -g` and `-gi` print above instructions.

use isascope_model::SourceMap;

use super::Function;
use super::line::{self, Line};
use crate::Error;

type Place<'text> = (&'text str, u32);

impl Function {
    /// `-gi` prints a chain as one comment for each of its lines, the innermost first.
    pub(crate) fn source_map(&self, listing: &[u8]) -> Result<SourceMap, Error> {
        let mut map = SourceMap::default();
        // What holds from the next instruction on, and whether its last line names a caller.
        let (mut chain, mut is_open) = (None::<Vec<_>>, false);
        for (start, line) in line::lines(&listing[self.text.clone()]) {
            let fail = |problem| line::error_at(listing, self.text.start + start, problem);
            match line {
                Line::Source(text) => {
                    let text = String::from_utf8_lossy(text);
                    let (own, caller) = parse(&text)
                        .ok_or_else(|| fail("expected `File \"NAME\", line NUMBER`"))?;
                    let chain = chain.get_or_insert_default();
                    chain.truncate(if is_open { chain.len().saturating_sub(1) } else { 0 });
                    let places = [own].into_iter().chain(caller);
                    chain.extend(places.map(|(path, line)| (map.file(path), line)));
                    is_open = caller.is_some();
                    if chain.len() > SourceMap::MAX_DEPTH {
                        return Err(fail("calls are inlined too deep"));
                    }
                }
                // Another function starts, to which the last line does not carry over.
                Line::Label([b'$', ..]) => chain = Some(Vec::new()),
                Line::Instruction { offset, .. } => {
                    let Some(chain) = chain.take() else { continue };
                    let frame = (chain.into_iter().rev())
                        .fold(None, |caller, (file, line)| Some(map.frame(file, line, caller)));
                    map.start_run(offset, frame);
                }
                _ => {}
            }
        }
        Ok(map)
    }
}

/// `"a.cuh", line 2`, which `inlined at "b.cu", line 5` may follow.
fn parse(text: &str) -> Option<(Place<'_>, Option<Place<'_>>)> {
    let (own, rest) = place(text)?;
    match rest.strip_prefix(" inlined at ") {
        Some(caller) => Some((own, Some(place(caller)?.0))),
        None => Some((own, None)),
    }
}

fn place(text: &str) -> Option<(Place<'_>, &str)> {
    let (path, rest) = text.strip_prefix('"')?.split_once("\", line ")?;
    let (digits, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    Some(((path, digits.parse().ok()?), rest))
}

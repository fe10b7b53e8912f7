//! A part of each kernel: one loop, a range of places, or what is in both.

use std::fmt;
use std::str::FromStr;

use isascope_model::{Instruction, Listing, LoopId};
use isascope_results::name::{elide, or_unnamed, without_signature};
use isascope_results::places::position_in;
use isascope_results::words::counted;
use itertools::Itertools;

use crate::demangle::demangle;
use crate::log::Log;
use crate::loops::{Loop, Loops};

/// How many of a kernel's loops an error lists.
const MAX_LISTED: usize = 12;

const MAX_NAME_WIDTH: usize = 80;

/// The default is all of a kernel.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub one_loop: Option<LoopName>,
    pub range: Option<Span>,
}

/// A number as a listing's first column has it: an offset in hexadecimal, or a line of source text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Place {
    offset: u32,
    /// `None` if it cannot be one, as with `0x` before it.
    line: Option<u32>,
}

/// `bb2` or `2`, or the place where the loop starts.
#[derive(Clone, Debug)]
pub struct LoopName {
    text: String,
    header: Option<u32>,
    place: Option<Place>,
}

/// Such as `0x100..0x400`.
#[derive(Clone, Debug)]
pub struct Span {
    text: String,
    start: Option<Place>,
    end: Option<Place>,
    has_end: bool,
}

impl Place {
    fn parse(text: &str) -> Option<Self> {
        let marked = text.strip_prefix("0x").or(text.strip_prefix("0X"));
        let digits = Some(marked.unwrap_or(text)).filter(|it| !it.starts_with('+'))?;
        Some(Self { offset: u32::from_str_radix(digits, 16).ok()?, line: text.parse().ok() })
    }

    /// How an instruction lies to it.
    fn order(self, listing: &Listing, instruction: &Instruction) -> std::cmp::Ordering {
        match self.line.and_then(|own| Some((listing.line(instruction)?, own))) {
            Some((line, own)) => line.cmp(&own),
            None => instruction.offset.cmp(&self.offset),
        }
    }
}

impl FromStr for LoopName {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        // A listing pads its offsets with zeros, and a block's number has none.
        let number = |digits: &str| digits.parse().ok().filter(|it: &u32| it.to_string() == digits);
        let (header, place) = match text.strip_prefix("bb").and_then(number) {
            Some(header) => (Some(header), None),
            None => (number(text), Place::parse(text)),
        };
        match header.is_some() || place.is_some() {
            true => Ok(Self { text: text.to_owned(), header, place }),
            false => Err("a loop is named as bb2 or 2, or by the offset of its start, as 0x100"),
        }
    }
}

impl LoopName {
    fn find(&self, listing: &Listing, loops: &Loops) -> Option<LoopId> {
        let is_at = |index: usize| {
            self.place.is_some_and(|it| it.order(listing, &listing.code()[index]).is_eq())
        };
        let tests: [&dyn Fn(&Loop) -> bool; 3] =
            [&|it| Some(it.header.0) == self.header, &|it| is_at(it.start), &|it| {
                is_at(it.extent.start)
            }];
        let order = loops.outermost_first();
        tests.iter().find_map(|test| order.iter().copied().find(|&id| test(&loops.all[id])))
    }
}

impl FromStr for Span {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FORM: &str =
            "a range is START..END in hexadecimal, as 0x100..0x400; either end may be left out";
        let separators = [("..=", true), ("..", false), (":", false), ("-", true)];
        let split = |(mark, has_end)| Some((text.split_once(mark)?, has_end));
        let ((start, end), has_end) = separators.into_iter().find_map(split).ok_or(FORM)?;
        let [start, end] = [start, end].map(|it| match it.trim() {
            "" => Ok(None),
            number => Place::parse(number).map(Some).ok_or(FORM),
        });
        match (start?, end?) {
            (Some(start), Some(end)) if end.offset < start.offset => {
                Err("it ends before it starts")
            }
            (start, end) => Ok(Self { text: text.to_owned(), start, end, has_end }),
        }
    }
}

impl Span {
    fn has(&self, listing: &Listing, instruction: &Instruction) -> bool {
        let [start, end] = [self.start, self.end].map(|it| Some(it?.order(listing, instruction)));
        start.is_none_or(|it| it.is_ge())
            && end.is_none_or(|it| it.is_lt() || (it.is_eq() && self.has_end))
    }
}

impl Selection {
    pub fn is_whole(&self) -> bool {
        self.one_loop.is_none() && self.range.is_none()
    }

    /// The indexes of the instructions that it has of a kernel, of which there is at least one.
    /// `loops` matter only if it names one.
    pub fn choose(&self, name: &str, listing: &Listing, loops: &Loops) -> Result<Vec<usize>, Miss> {
        let miss = |has| Miss { kernel: name.to_owned(), has };
        let place = |index| position_in(listing, index);
        let mut chosen = match self.one_loop.as_ref().map(|it| it.find(listing, loops)) {
            None => Vec::from_iter(0..listing.code().len()),
            Some(Some(found)) => loops.instructions(found),
            Some(None) if loops.all.is_empty() => return Err(miss("no loop".to_owned())),
            Some(None) => {
                let listed = loops.all.iter().take(MAX_LISTED);
                let names =
                    listed.map(|it| format!("bb{} at {}", it.header, place(it.start))).join(", ");
                let more = if loops.all.len() > MAX_LISTED { ", …" } else { "" };
                return Err(miss(format!("{}: {names}{more}", counted(loops.all.len(), "loop"))));
            }
        };
        let ends = chosen.first().copied().zip(chosen.last().copied());
        chosen.retain(|&at| {
            self.range.as_ref().is_none_or(|it| it.has(listing, &listing.code()[at]))
        });
        let what = if self.one_loop.is_some() { "that loop" } else { "code" };
        match ends {
            _ if !chosen.is_empty() => Ok(chosen),
            Some((first, last)) => {
                Err(miss(format!("{what} from {} to {}", place(first), place(last))))
            }
            None => Err(miss("no code".to_owned())),
        }
    }
}

/// Such as `in loop bb2` or `in 0x100..0x400`.
impl fmt::Display for Selection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let one_loop = self.one_loop.iter().map(|it| match it.header {
            Some(_) => format!("in loop {}", it.text),
            None => format!("in the loop at {}", it.text),
        });
        f.write_str(
            &one_loop.chain(self.range.iter().map(|it| format!("in {}", it.text))).join(" and "),
        )
    }
}

/// A kernel that has nothing of a selection, and what it has instead.
pub struct Miss {
    kernel: String,
    has: String,
}

/// The kernels of a run that a selection left out.
#[derive(Default)]
pub struct Misses {
    count: usize,
    first: Option<Miss>,
}

impl Misses {
    pub fn add(&mut self, miss: Miss) {
        self.count += 1;
        self.first.get_or_insert(miss);
    }

    /// Tells of them. It is an error if they are all of the run's `kernels`, and only that gives true.
    pub fn report(self, selection: &Selection, kernels: usize, log: &mut Log) -> bool {
        let Some(Miss { kernel, has }) = self.first else { return false };
        if self.count < kernels {
            log.note(&format!(
                "left out {} with no instruction {selection}",
                counted(self.count, "kernel")
            ));
            return false;
        }
        let demangled = demangle(&kernel);
        let name = elide(or_unnamed(without_signature(&demangled)), MAX_NAME_WIDTH);
        let message = match &selection.one_loop {
            Some(LoopName { text, .. }) if selection.range.is_none() => {
                format!("there is no loop {text}")
            }
            _ => format!("there is no instruction {selection}"),
        };
        let help = match self.count {
            1 => format!("{name} has {has}"),
            count => format!("the first of {}, {name}, has {has}", counted(count, "kernel")),
        };
        log.error(&message, None, Some(&help));
        true
    }
}

//! The block's shape and the arguments: those that are given, recorded, or else assumed.

use std::fmt;
use std::str::FromStr;

use isascope_model::operand::Axis;
use isascope_model::semantics::Input;
use isascope_model::{Argument, BlockShape, Kernel, Parameter};

use crate::lanes::{Launch, Program};
use crate::occupancy::{GivenLaunch, MAX_THREADS, Source};

const USUAL_THREADS: u32 = 256;

/// A tile that is padded for rows of 32 would seem to conflict with narrower ones, but not the reverse.
const USUAL_WIDTH: u32 = 32;

/// What stands for all of a kernel's arguments where the input does not tell them apart.
pub const ALL_ARGUMENTS: &str = "args";

/// Which argument is meant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ArgumentName {
    /// By its place, from 0.
    Index(usize),
    /// By the name that the input records.
    Name(String),
}

/// The value of an argument, or of a member of one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GivenArgument {
    /// Which.
    pub name: ArgumentName,
    /// The bytes from its start to the member.
    pub offset: u16,
    /// Its value.
    pub value: i64,
}

impl FromStr for GivenArgument {
    type Err = &'static str;

    /// Reads `n=1024`, `2=0x400`, `param2=1024` or `param0+8=64`.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (place, value) =
            text.split_once('=').ok_or("it needs the form NAME=VALUE or INDEX=VALUE")?;
        let (name, offset) = place.split_once('+').unwrap_or((place, "0"));
        let offset = integer(offset).and_then(|it| u16::try_from(it).ok()).filter(|it| it % 4 == 0);
        let name = match name.trim().trim_start_matches("param").parse() {
            _ if name.trim().is_empty() => return Err("it names no argument"),
            Ok(index) => ArgumentName::Index(index),
            Err(_) => ArgumentName::Name(name.trim().to_owned()),
        };
        let offset = offset.ok_or("what follows + must be a multiple of 4 bytes")?;
        Ok(Self { name, offset, value: integer(value).ok_or("its value is not an integer")? })
    }
}

impl fmt::Display for GivenArgument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.name {
            ArgumentName::Index(index) => write!(f, "{index}")?,
            ArgumentName::Name(name) => f.write_str(name)?,
        }
        if self.offset > 0 {
            write!(f, "+{}", self.offset)?;
        }
        write!(f, "={}", self.value)
    }
}

fn integer(text: &str) -> Option<i64> {
    match text.trim().strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok().map(|it| it as i64),
        None => text.trim().parse().ok(),
    }
}

impl GivenArgument {
    /// The one that it means among a kernel's parameters.
    pub(super) fn find<'a>(&self, parameters: &'a [Argument]) -> Option<&'a Argument> {
        static ALL: Argument = Argument { name: None, offset: 0, size: 1 << 16 };
        let found = match &self.name {
            ArgumentName::Name(name) if parameters.is_empty() && name == ALL_ARGUMENTS => {
                Some(&ALL)
            }
            ArgumentName::Index(index) => parameters.get(*index),
            ArgumentName::Name(name) => parameters.iter().find(|it| it.name.as_ref() == Some(name)),
        };
        found.filter(|it| u64::from(self.offset) < it.size)
    }

    /// Its words, with their offsets. A member of a structure has one.
    fn words(&self, parameters: &[Argument]) -> Vec<(u16, u32)> {
        let Some(parameter) = self.find(parameters) else { return Vec::new() };
        let first = (parameter.offset as u16).wrapping_add(self.offset);
        let count = if parameter.size == 8 && self.offset == 0 { 2 } else { 1 };
        let value = if parameter.size < 4 {
            (self.value & ((1 << (8 * parameter.size)) - 1)) << (8 * (first % 4))
        } else {
            self.value
        };
        (0..count)
            .map(|at| ((first & !3).wrapping_add(4 * at), (value >> (32 * at)) as u32))
            .collect()
    }
}

/// The parameters with the names that are declared, and whether each is taken for a pointer.
/// Triton adds some of its own after those of the source.
pub(super) fn named(
    mut parameters: Vec<Argument>,
    declared: &[Parameter],
) -> (Vec<Argument>, Vec<bool>) {
    const INTEGERS: [&str; 4] = ["long", "i64", "u64", "size_t"];
    let declared = if declared.len() <= parameters.len() { declared } else { &[] };
    for (own, declared) in parameters.iter_mut().zip(declared) {
        own.name = declared.name.clone().or(own.name.take());
    }
    let is_integer = |at: usize| {
        let name = declared.get(at).and_then(|it| it.type_name.as_deref()).unwrap_or_default();
        !name.contains(['*', '<']) && INTEGERS.iter().any(|it| name.contains(it))
    };
    let pointers =
        parameters.iter().enumerate().map(|(at, it)| it.size == 8 && !is_integer(at)).collect();
    (parameters, pointers)
}

pub(super) fn settle(
    kernel: &Kernel,
    given: &GivenLaunch,
    parameters: &[Argument],
    program: &Program,
) -> (Launch, Source) {
    let profiled = kernel.launches.as_ref().map(|it| it.shape()).unwrap_or_default();
    let in_a_row = |threads: Option<u32>| BlockShape::new([threads?.into(), 1, 1]);
    let known = [
        (given.block, Source::Flag),
        (in_a_row(given.threads).filter(|_| axes(program) == 1), Source::Flag),
        (profiled.block.and_then(BlockShape::new), Source::Profile),
        (in_a_row(kernel.launch.as_ref().and_then(|it| it.threads)), Source::Framework),
        (kernel.required_block, Source::Required),
    ];
    let mut known = known.into_iter().filter_map(|(block, source)| Some((block?, source)));
    let (block, from) = known
        .find(|it| it.0.threads() <= MAX_THREADS)
        .unwrap_or_else(|| (infer(kernel, given, program), Source::Assumed));
    let mut arguments: Vec<(u16, u32)> = Vec::new();
    for (offset, word) in given.arguments.iter().flat_map(|it| it.words(parameters)) {
        let is_packed =
            parameters.iter().any(|it| it.size < 4 && it.offset & !3 == u64::from(offset));
        let earlier = arguments.iter().rfind(|it| is_packed && it.0 == offset).map_or(0, |it| it.1);
        arguments.push((offset, word | earlier));
    }
    let launch = Launch {
        block,
        grid: profiled
            .grid
            .filter(|_| from == Source::Profile)
            .map(|it| it.map(|size| size as u32)),
        arguments,
        high_words: parameters
            .iter()
            .filter(|it| it.size == 8)
            .map(|it| (it.offset as u16).wrapping_add(4))
            .collect(),
        swaps_axes: false,
        is_quick: false,
    };
    (launch, from)
}

/// How many of the thread's ids its addresses and branches read.
pub(super) fn axes(program: &Program) -> usize {
    let read = program
        .inputs
        .iter()
        .filter_map(|it| if let Input::ThreadId(axis) = *it { Some(axis as usize) } else { None });
    1 + read.max().unwrap_or(0)
}

fn infer(kernel: &Kernel, given: &GivenLaunch, program: &Program) -> BlockShape {
    // AMD's compiler records the GPU's own limit where the source sets no bound.
    let bound = kernel.max_threads.filter(|it| (1..MAX_THREADS).contains(it));
    let threads = given.threads.or(bound).filter(|&it| it <= MAX_THREADS);
    // Code that only numbers its threads reads all three ids, whatever the shape. The grid tells more.
    let reads = |axis| program.inputs.contains(&Input::BlockId(axis));
    let axes = match axes(program) {
        3 if !reads(Axis::Z) => 1 + usize::from(reads(Axis::Y)),
        own => own,
    };
    let tile = if axes > 1 { program.tile() } else { [None; 2] };
    let [x, y] = tile.map(|size| size.filter(|it| matches!(it, 4 | 8 | 16 | 32)));
    let width = x.unwrap_or(USUAL_WIDTH).min(threads.unwrap_or(MAX_THREADS));
    let rows = match threads {
        Some(threads) => threads / width,
        None => y.unwrap_or(u32::MAX).min(USUAL_THREADS / width),
    };
    let sizes = match axes {
        1 => [threads.unwrap_or(USUAL_THREADS), 1, 1],
        3 if rows >= 4 && y.is_none() => [width, rows / 2, 2],
        _ => [width, rows, 1],
    };
    BlockShape::new(sizes.map(u64::from)).unwrap_or(BlockShape::ONE)
}

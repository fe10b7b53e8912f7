//! What the launch gives a warp: the values that are known, and stand-ins for the rest.

use isascope_model::BlockShape;
use isascope_model::semantics::{Input, Table};

use super::mask::Mask;
use super::taint::{Origins, Taint};
use super::value::{Value, Values};

/// The tables lie this far apart, from an address on that no stand-in reaches by itself.
const TABLE_BYTES: u32 = 1 << 16;
const FIRST_TABLE: u32 = 0x7000_0000;
const TABLES: [Table; 3] = [Table::Arguments, Table::Dispatch, Table::Queue];

/// What is known or assumed of a launch.
#[derive(Clone, Debug)]
pub(crate) struct Launch {
    pub(crate) block: BlockShape,
    pub(crate) grid: Option<[u32; 3]>,
    /// The words of the arguments that are known, by their offsets.
    pub(crate) arguments: Vec<(u16, u32)>,
    /// The offsets of the high words of arguments of two, which are taken to be 0.
    pub(crate) high_words: Vec<u16>,
    /// Whether the code is to get y where it reads x, and x where it reads y.
    pub(crate) swaps_axes: bool,
    /// Whether warps may be left out that are unlikely to differ.
    pub(crate) is_quick: bool,
}

/// A word of the arguments that has a stand-in.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ArgumentWord {
    pub(crate) offset: u16,
    pub(crate) origin: Origins,
    pub(crate) stand_in: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct Inputs {
    pub(crate) launch: Launch,
    /// In the order in which they were first read.
    pub(crate) words: Vec<ArgumentWord>,
}

impl Inputs {
    pub(crate) fn new(launch: Launch) -> Self {
        Self { launch, words: Vec::new() }
    }

    pub(super) fn value(&mut self, input: Input, warp: u32, values: &mut Values) -> Value {
        let exact = |number| Value::uniform(number, Origins::NONE);
        let ([x, y, z], swaps) = (self.launch.block.sizes(), self.launch.swaps_axes);
        let (sizes, first) =
            (if swaps { [y, x, z] } else { [x, y, z] }, warp * values.width as u32);
        let grid = |axis: usize| {
            self.launch.grid.map_or(Value::stand_in(60 + axis, Origins::GRID), |it| exact(it[axis]))
        };
        let mut of_lanes = |word: &dyn Fn(u32) -> u32| {
            let mut words = [0; 64];
            (0..).zip(&mut words[..values.width]).for_each(|(lane, own)| *own = word(lane));
            values.of_words(
                &mut words,
                values.all_lanes(),
                Taint { base: Origins::THREAD, ..Taint::NONE },
            )
        };
        match input {
            Input::ThreadId(axis) => match (axis as usize, swaps) {
                (0, false) | (1, true) => of_lanes(&|lane| (first + lane) % x),
                (0 | 1, _) => of_lanes(&|lane| (first + lane) / x % y),
                _ => of_lanes(&|lane| (first + lane) / (x * y)),
            },
            Input::LaneId => of_lanes(&|lane| lane),
            Input::WarpId => Value::uniform(warp, Origins::THREAD),
            Input::BlockId(_) => Value::uniform(0, Origins::BLOCK),
            Input::BlockSize(axis) => exact(sizes[axis as usize]),
            Input::BlockSizes => exact(sizes[0] | sizes[1] << 16),
            Input::GridSize(axis) => grid(axis as usize),
            Input::GridThreads(axis) => {
                let blocks = grid(axis as usize);
                Value { base: blocks.base.wrapping_mul(sizes[axis as usize]), ..blocks }
            }
            Input::Argument(offset) => self.argument(offset),
            Input::Table(table) => {
                Value::uniform(FIRST_TABLE + table as u32 * TABLE_BYTES, Origins::TABLE)
            }
            Input::Constant => Value::opaque(Origins::DATA),
            Input::Uniform => Value::opaque(Origins::UNKNOWN),
            Input::Unknown => Value::unknown(Origins::UNKNOWN),
            Input::Loaded => Value::unknown(Origins::DATA),
            Input::Data => values.of_mask(Mask::UNKNOWN, Origins::DATA),
        }
    }

    fn argument(&mut self, offset: u16) -> Value {
        if let Some(&(_, known)) = self.launch.arguments.iter().rfind(|it| it.0 == offset) {
            return Value::uniform(known, Origins::NONE);
        }
        let is_high = self.launch.high_words.contains(&offset);
        let offset = if is_high { offset.wrapping_sub(4) } else { offset };
        let at = self.words.iter().position(|it| it.offset == offset).unwrap_or(self.words.len());
        // An argument keeps its stand-in whichever others are given.
        let value = Value::stand_in(usize::from(offset / 4) % 60, Origins::argument(at));
        if at == self.words.len() && at <= Origins::MAX_ARGUMENTS {
            self.words.push(ArgumentWord {
                offset,
                origin: value.taint.base,
                stand_in: value.base,
            });
        }
        if is_high { Value { base: 0, ..value } } else { value }
    }
}

/// The table that an address is in, and its offset there.
pub(super) fn in_table(address: Value) -> Option<(Table, u32)> {
    let inside =
        address.base.checked_sub(FIRST_TABLE).filter(|_| address.taint.base.has(Origins::TABLE))?;
    Some((*TABLES.get((inside / TABLE_BYTES) as usize)?, inside % TABLE_BYTES))
}

//! What a cost rests on, and why an access has none.

use isascope_model::Space;

use super::{Access, Pattern};
use crate::lanes::{ArgumentWord, Origins};

/// A structure of a pointer and a few sizes has no more.
const MAX_MATRIX_BYTES: u64 = 24;

/// A word of the kernel's arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word {
    /// Its parameter among [`Memory::parameters`](super::Memory::parameters), if those are known.
    pub parameter: Option<usize>,
    /// The bytes from the start of that, or else of all.
    pub offset: u64,
}

/// Something that was taken to be so.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Assumption {
    /// The block has its shape.
    Block,
    /// An argument, which the lanes' distance is a multiple of, is not below this.
    AtLeast(Word, u32),
    /// These arguments are large, and multiples of 128.
    Large(Vec<Word>),
    /// So is the grid.
    LargeGrid,
    /// A number that is the same for all lanes, and not known, leaves them aligned.
    AlignedStart,
    /// A generic address is in global memory.
    Global,
    /// The GPU serves it like a similar access.
    Rule,
}

/// Why an access has no cost.
#[derive(Clone, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Unjudged {
    /// Its address depends on loaded data.
    Data,
    /// The cost turns on the exact values of these arguments, or with none on that of the grid.
    Arguments(Vec<Word>),
    /// Its address comes out of a loop that was not followed to its end.
    LongLoop,
    /// Its address comes of an instruction with no semantics, or from a caller.
    UnknownValue,
    /// It has no semantics itself, or the GPU has no rule for it.
    UnknownAccess,
    /// No thread of such a block runs it.
    NotRun,
    /// No path that was followed leads to it.
    NotReached,
}

impl Access<'_> {
    pub(super) fn unjudged(self) -> Option<Unjudged> {
        let (tally, stride) = (self.tally(), self.tally().taint.stride);
        let is_guess = || {
            self.rests_on_stand_ins()
                && tally.total.actual > tally.total.ideal
                && !self.has_typical_stand_ins()
        };
        Some(match tally.space {
            _ if self.site().bytes == 0 => Unjudged::UnknownAccess,
            None if self.memory.is_cut || self.memory.block_from.is_assumed() => {
                Unjudged::NotReached
            }
            None => Unjudged::NotRun,
            _ if stride.has(Origins::DATA) => Unjudged::Data,
            _ if stride.has(Origins::UNKNOWN) => Unjudged::UnknownValue,
            _ if stride.has(Origins::CUT) => Unjudged::LongLoop,
            _ if stride.has(Origins::UNTYPICAL) || is_guess() => {
                Unjudged::Arguments(self.words(stride).map(|it| it.0).collect())
            }
            _ if tally.taint.is_unknown() => Unjudged::UnknownValue,
            _ if tally.requests == 0 => Unjudged::UnknownAccess,
            _ => return None,
        })
    }

    /// Whether the stand-ins that set its lanes apart are like the values that they stand for.
    fn has_typical_stand_ins(self) -> bool {
        // A stride in bytes, or one of a tensor's, is as often that of one element as that of a row.
        let is_of_tensor = |word: Word| {
            word.parameter.is_some_and(|at| self.memory.parameters[at].size > MAX_MATRIX_BYTES)
        };
        let step = match self.pattern() {
            Some(Pattern::Strided(step) | Pattern::Runs { step, .. }) => self.per_argument(step),
            _ => None,
        };
        let is_in_bytes = step.is_some_and(|it| it.1 == 1 && self.site().bytes > 1);
        // Banks turn on the low bits of a row's length.
        self.space() != Space::Shared
            && !is_in_bytes
            && !self.words(self.tally().taint.stride).any(|it| is_of_tensor(it.0))
    }

    /// Those among some origins, in order. Pointers are left out, as they are aligned by rule.
    fn words(self, origins: Origins) -> impl Iterator<Item = (Word, ArgumentWord)> {
        let memory = self.memory;
        memory.words.iter().filter(move |it| origins.has(it.origin)).filter_map(move |&own| {
            let offset = u64::from(own.offset);
            let parameter =
                memory.parameters.iter().position(|it| offset.wrapping_sub(it.offset) < it.size);
            let offset = offset - parameter.map_or(0, |at| memory.parameters[at].offset);
            let is_pointer = parameter.is_some_and(|at| memory.pointers[at]);
            (!is_pointer).then_some((Word { parameter, offset }, own))
        })
    }

    /// Whether stand-ins decide how far apart its lanes are.
    pub fn rests_on_stand_ins(self) -> bool {
        self.tally().taint.stride.has(Origins::ARGUMENTS | Origins::GRID)
    }

    /// The one argument that a distance between its lanes is a multiple of, and the factor.
    pub fn per_argument(self, distance: u32) -> Option<(Word, u32)> {
        const MAX_FACTOR: u32 = 1 << 12;
        let stride = self.tally().taint.stride;
        let factors = self.words(stride).map(|(word, own)| {
            (word, distance.is_multiple_of(own.stand_in).then(|| distance / own.stand_in))
        });
        let mut factors = factors.filter_map(|(word, factor)| {
            Some((word, factor.filter(|it| (1..MAX_FACTOR).contains(it))?))
        });
        factors.next().filter(|_| factors.next().is_none() && !stride.has(Origins::GRID))
    }

    /// What its cost rests on, if it has one.
    pub fn assumptions(self) -> Vec<Assumption> {
        let (memory, taint, mut all) = (self.memory, self.tally().taint, Vec::new());
        let Ok(_) = self.cost() else { return all };
        let mut words = Vec::from_iter(self.words(taint.all()));
        if let Some(Pattern::Strided(step) | Pattern::Runs { step, .. }) = self.pattern()
            && let Some((word, each)) =
                self.per_argument(step).filter(|_| self.space() == Space::Global)
        {
            all.push(Assumption::AtLeast(word, memory.rules.line_bytes.div_ceil(each)));
            words.retain(|it| it.0 != word);
        }
        // Where all lanes have one address, no shift changes the cost, and in shared memory none ever does.
        let can_shift = self.space() == Space::Global
            && !matches!(self.pattern(), Some(Pattern::Single | Pattern::Broadcast));
        let is_shiftless = !can_shift || !all.is_empty();
        words.retain(|it| !is_shiftless || taint.stride.has(it.1.origin));
        all.extend(
            (!words.is_empty())
                .then(|| Assumption::Large(words.into_iter().map(|it| it.0).collect())),
        );
        let others = [
            (taint.stride.has(Origins::GRID), Assumption::LargeGrid),
            (!is_shiftless && taint.base.has(Origins::OPAQUE), Assumption::AlignedStart),
            (self.tally().space == Some(Space::Generic), Assumption::Global),
            (self.bank_rule().is_some_and(|it| it.is_assumed), Assumption::Rule),
            (memory.block_from.is_assumed(), Assumption::Block),
        ];
        all.extend(others.into_iter().filter(|it| it.0).map(|it| it.1));
        all
    }
}

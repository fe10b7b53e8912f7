//! Learns how many registers each operand of a form reads and writes.
//!
//! The operands are given registers far apart, so that each run of marks in the life-range listing
//! belongs to the operand at which it starts. Each operand then gets a lookup on as few atoms as
//! explain all the samples.

use fastrand::Rng;
use isascope_model::{Access, Direction, RegisterFile};
use isascope_sass_decode::bits::{Pattern, positions};
use isascope_sass_decode::field::{Field, Format};
use isascope_sass_decode::word::SCHEDULE_MASK;
use rustc_hash::FxHashSet;

use crate::draft::{Draft, Role, field_name};
use crate::grid::Grid;
use crate::layout::deposit;
use crate::life_ranges;
use crate::oracle::Oracle;
use crate::refine::shrink;
use crate::rounds::join_all;
use crate::sample;
use crate::space::{Atom, Class, Space, Variable, union};
use crate::syntax::Statement;

const RANDOM_SAMPLES: usize = 8;
/// Further random samples once widths have turned out to vary.
const MORE_SAMPLES: usize = 48;
const MAX_REAL_SAMPLES: usize = 100;
const MAX_ENTRIES: usize = 8192;
const MAX_REPAIRS: usize = 20;
/// An immediate this narrow may be a mask of components, so its bits are tried like modifiers.
const MASK_BITS: u32 = 8;
const GUARD_BITS: u128 = 0xf000;

/// What is learned for a form.
#[derive(Default)]
pub struct Uses {
    /// Register fields that the text does not show.
    pub hidden: Vec<Field>,
    /// The lines for the table; none if the accesses are not known.
    pub lines: Vec<String>,
}

struct Study<'a> {
    draft: &'a Draft,
    marks: &'a Oracle,
    /// The form's fields, then the hidden ones.
    fields: Vec<Field>,
    space: Space,
    /// The index of each register operand's field, and the atoms that its widths depend on.
    operands: Vec<(usize, Vec<Atom>)>,
}

/// `known_fields` are the register fields of all forms, among which hidden ones are sought.
pub async fn learn(
    draft: &Draft,
    text: &Oracle,
    marks: &Oracle,
    real: &[u128],
    known_fields: &[Field],
) -> Uses {
    let Some(answer) = text.legal(draft.space.base) else { return Uses::default() };
    let statement = Statement::parse(answer.text());
    let mut study = Study::new(draft, marks, Vec::new());
    if ["CALL", "JMP"].contains(&statement.opcode()) {
        return study.as_jump();
    }
    for _ in 0..MAX_REPAIRS {
        match study.fit(real).await {
            Ok(()) => return study.finish(&statement),
            Err(word) => match study.hidden_field(word, known_fields) {
                Some(field) => {
                    let hidden = [&study.fields[draft.fields.len()..], &[field]].concat();
                    study = Study::new(draft, marks, hidden);
                }
                None => {
                    break;
                }
            },
        }
    }
    Uses::default()
}

impl<'a> Study<'a> {
    fn new(draft: &'a Draft, marks: &'a Oracle, hidden: Vec<Field>) -> Study<'a> {
        let fields: Vec<Field> =
            draft.fields.iter().map(|(_, field)| field.clone()).chain(hidden).collect();
        let base = draft.space.base;
        let loose_bits = draft.space.loose_bits & !SCHEDULE_MASK & !GUARD_BITS;
        let mut space = Space { base, variables: Vec::new(), loose_bits };
        let mut operands: Vec<(usize, Vec<Atom>)> = Vec::new();
        for (at, field) in fields.iter().enumerate() {
            let mask = field.mask();
            if fields[..at].iter().any(|earlier| earlier.mask() == mask) {
                continue;
            }
            match field.format {
                Format::Register(file) => {
                    let rank = operands
                        .iter()
                        .filter(|(other, _)| fields[*other].format == field.format)
                        .count();
                    let stored = |number: u128| deposit(number ^ u128::from(field.flip), mask);
                    space.base = space.base & !mask | stored(home(file, rank));
                    space.loose_bits &= !mask;
                    operands.push((at, Vec::new()));
                    // The guard stays, so that control gets past a branch.
                    if mask & GUARD_BITS == 0 {
                        let classes = vec![Class::Ordinary, Class::Exact(stored(u128::MAX))];
                        space.variables.push(Variable { mask, top: 0, field: at, classes });
                    }
                }
                Format::Relative => space.base &= !mask,
                _ if mask.count_ones() <= MASK_BITS => space.loose_bits |= mask,
                _ => {}
            }
        }
        Study { draft, marks, fields, space, operands }
    }

    /// The word with its registers at home, and the base's bits wherever nothing is varied.
    fn placed(&self, word: u128) -> u128 {
        let constants = self.space.variables.iter().filter(|variable| variable.is_exact(word));
        let kept = constants.fold(self.space.loose_bits, |mask, variable| mask | variable.mask);
        word & kept | self.space.base & !kept
    }

    fn samples(&self, real: &[u128], rng: &mut Rng) -> Vec<u128> {
        let (draft, base) = (self.draft, self.space.base);
        let mut words = vec![base];
        for lookup in draft.lookups.iter().filter(|lookup| lookup.role != Role::Condition) {
            let mut texts = FxHashSet::default();
            for (index, entry) in lookup.entries.iter().enumerate() {
                // Signs, bars and reuse flags are left to the random samples.
                let plain = entry
                    .as_ref()
                    .map(|text| text.replace(".reuse", "").replace(['-', '|', '!', '~'], ""));
                if texts.insert(plain) {
                    words.push(draft.space.select(&lookup.atoms, index, base));
                }
            }
        }
        words.extend(self.space.variables.iter().map(|variable| base | variable.mask));
        words.extend(
            positions(self.space.loose_bits & !draft.space.loose_bits).map(|bit| base ^ 1 << bit),
        );
        words.extend((0..RANDOM_SAMPLES).map(|_| sample::random_word(draft, rng)));

        let mut shapes = FxHashSet::default();
        let real = real.iter().filter(|&&word| draft.covers(word));
        let mut real: Vec<u128> =
            real.map(|&word| self.placed(word)).filter(|&word| shapes.insert(word)).collect();
        rng.shuffle(&mut real);
        words.extend(real.into_iter().take(MAX_REAL_SAMPLES));
        words.into_iter().map(|word| self.placed(word)).collect()
    }

    async fn ask(&self, words: Vec<u128>) {
        self.marks.ask(words.into_iter().filter(|&word| self.draft.covers(word))).await;
    }

    /// Each operand's entry for the table, and the first mark that none of them explains.
    fn read(&self, word: u128) -> Option<(Vec<String>, Option<Access>)> {
        let answer = self.marks.printed(word).filter(|_| self.draft.covers(word))?;
        let mut marks = life_ranges::from_line(&answer.line);
        let mut widths = vec![[0, 0]; self.operands.len()];
        let mut order: Vec<_> = self
            .operands
            .iter()
            .enumerate()
            .map(|(at, (field, _))| (self.fields[*field].register(word), at))
            .collect();
        order.sort_unstable();
        for (register, at) in order {
            let Some((file, first)) = register else { continue };
            for (width, direction) in widths[at].iter_mut().zip([Direction::Read, Direction::Write])
            {
                let is_next = |mark: &Access, width| {
                    (mark.file, mark.direction, mark.first)
                        == (file, direction, u32::from(first + width))
                };
                while let Some(next) = marks.iter().position(|mark| is_next(mark, *width)) {
                    marks.remove(next);
                    *width += 1;
                    // Predicates stand side by side, and are never wider than one.
                    if matches!(file, RegisterFile::P | RegisterFile::UP) {
                        break;
                    }
                }
            }
        }
        let entry = |widths: [u16; 2]| match widths {
            [0, 0] => "-".to_owned(),
            [read, 0] => format!("r{read}"),
            [0, written] => format!("w{written}"),
            [read, written] => format!("r{read}w{written}"),
        };
        Some((widths.into_iter().map(entry).collect(), marks.first().copied()))
    }

    /// The operands whose lookups do not give what the oracle does for a covered word.
    fn wrong_operands(&self, word: u128) -> Vec<usize> {
        let Some((entries, _)) = self.read(word) else { return Vec::new() };
        let is_wrong = |&at: &usize| {
            let (field, atoms) = &self.operands[at];
            let stand_in = self.space.select(atoms, self.space.index(atoms, word), self.space.base);
            self.fields[*field].register(word).is_some()
                && self.read(stand_in).is_none_or(|(predicted, _)| predicted[at] != entries[at])
        };
        (0..self.operands.len()).filter(is_wrong).collect()
    }

    /// Finds each operand's atoms, or gives a word whose marks the operands cannot explain.
    async fn fit(&mut self, real: &[u128]) -> Result<(), u128> {
        let base = self.space.base;
        let mut rng = Rng::with_seed(base as u64);
        let mut samples = self.samples(real, &mut rng);
        let mut is_tested = true;
        for _ in 0..MAX_REPAIRS {
            let entries = self.operands.iter().flat_map(|(_, atoms)| self.space.entry_words(atoms));
            let words: Vec<u128> =
                samples.iter().copied().chain(entries).filter(|&w| self.draft.covers(w)).collect();
            self.ask(words.clone()).await;
            let is_unexplained =
                |word: &u128| self.read(*word).is_none_or(|(_, stray)| stray.is_some());
            if let Some(word) =
                std::iter::once(base).chain(words.iter().copied()).find(is_unexplained)
            {
                return Err(word);
            }
            let mut wrong: Vec<u128> =
                words.into_iter().filter(|&word| !self.wrong_operands(word).is_empty()).collect();
            if wrong.is_empty() {
                if std::mem::replace(&mut is_tested, true) {
                    return Ok(());
                }
                samples.extend(
                    (0..MORE_SAMPLES)
                        .map(|_| self.placed(sample::random_word(self.draft, &mut rng))),
                );
                continue;
            }
            is_tested = false;
            wrong.sort_by_cached_key(|&word| self.space.steps(word).len());
            let (steps, errs) =
                (|word| self.space.steps(word), |word| !self.wrong_operands(word).is_empty());
            let shrinking = wrong
                .iter()
                .take(4)
                .map(|&word| shrink(word, base, steps, errs, async |words| self.ask(words).await));
            let smallest = join_all(shrinking).await;
            for (word, operands) in
                smallest.into_iter().map(|w| (w, self.wrong_operands(w))).collect::<Vec<_>>()
            {
                for at in operands {
                    let atoms = union(&self.operands[at].1, &self.space.atoms_changed(word));
                    if self.space.size(&atoms) > MAX_ENTRIES {
                        return Err(word);
                    }
                    self.operands[at].1 = atoms;
                }
            }
        }
        Err(base)
    }

    /// A field that is free in this form and names the register that no operand explains.
    fn hidden_field(&self, word: u128, known_fields: &[Field]) -> Option<Field> {
        let stray = self.read(word)?.1?;
        let draft = self.draft;
        let used =
            draft.lookups.iter().fold(0, |mask, lookup| mask | draft.space.mask(&lookup.atoms));
        let free = self.space.loose_bits & draft.space.loose_bits & !used;
        let names_it = |field: &&Field| {
            field.mask() & !free == 0
                && field
                    .register(word)
                    .is_some_and(|(file, first)| (file, first.into()) == (stray.file, stray.first))
        };
        known_fields.iter().find(names_it).cloned()
    }

    fn finish(&self, statement: &Statement) -> Uses {
        let item = |(at, (field, atoms)): (usize, &(usize, Vec<Atom>))| {
            let entry = |word| {
                self.fields[*field].register(word)?;
                let entry = self.read(word)?.0.swap_remove(at);
                // The oracle marks the last predicate of a load as written too, but an operand
                // that can be negated is a source.
                Some(if entry == "r1w1" && self.can_be_negated(*field) {
                    "r1".into()
                } else {
                    entry
                })
            };
            let cells = self.space.entry_words(atoms).into_iter().map(entry).collect();
            let grid =
                Grid::new(&self.space, &self.fields, atoms, cells).reduce(Pattern::default());
            format!("{} {grid}", field_name(*field))
        };
        let items: Vec<String> = self.operands.iter().enumerate().map(item).collect();
        let mut lines = vec![format!("uses {}", items.join(", "))];
        lines.extend(self.predicate_set(statement));
        Uses { hidden: self.fields[self.draft.fields.len()..].to_vec(), lines }
    }

    fn can_be_negated(&self, field: usize) -> bool {
        let negated = format!("!${}", field_name(field));
        let mut entries = self.draft.lookups.iter().flat_map(|lookup| &lookup.entries).flatten();
        entries.any(|entry| entry.contains(&negated))
    }

    /// The oracle marks nothing for `PR`, which stands for the predicates that a mask picks. It
    /// is written when it is the first operand.
    fn predicate_set(&self, statement: &Statement) -> Option<String> {
        let slot = statement.slots.iter().position(|slot| ["PR", "UPR"].contains(slot))?;
        let verb = if slot == 1 { "writes" } else { "reads" };
        let last = statement.slots.len() - 1;
        let is_mask = |(at, field): &(usize, Field)| {
            *at == last
                && !statement.slots[last].contains('[')
                && matches!(field.format, Format::Unsigned | Format::Signed)
        };
        let mask = self.draft.fields.iter().position(is_mask).map_or('*', field_name);
        Some(format!("{verb} {} {mask}", statement.slots[slot]))
    }

    /// The oracle shows a call as all that the ABI lets the callee do, and will not follow `JMP`.
    /// The instruction itself only reads its predicates and, as `BRX` does, a 64-bit address.
    fn as_jump(&self) -> Uses {
        let item = |(field, _): &(usize, _)| {
            let is_address = matches!(
                self.fields[*field].format,
                Format::Register(RegisterFile::R | RegisterFile::UR)
            );
            format!("{} r{}", field_name(*field), 1 + usize::from(is_address))
        };
        let items: Vec<String> = self.operands.iter().map(item).collect();
        Uses { hidden: Vec::new(), lines: vec![format!("uses {}", items.join(", "))] }
    }
}

/// The register for a file's `rank`th operand. The first and last general ones can be accumulators
/// of 128 registers; they may overlap, because one is written and the other read.
fn home(file: RegisterFile, rank: usize) -> u128 {
    let rank = rank as u128;
    match file {
        RegisterFile::R if rank == 0 => 88,
        RegisterFile::R => 16 * rank - 8,
        RegisterFile::UR => 12 * rank + 4,
        _ => rank,
    }
}

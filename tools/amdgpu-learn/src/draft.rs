//! Learns the form that one word belongs to, and narrows it until no test finds it wrong.

use fastrand::Rng;
use isascope_amdgpu_decode::{Bits, Shape, Words};

use crate::dependence::{Dependence, wander};
use crate::field::{self, Counting, Dictionaries, MAX_COUNTED_BITS};
use crate::form::Form;
use crate::oracle::Oracle;
use crate::reading::{Key, Reading};
use crate::words::{self, blend, combine, flipped, ones, overlap};
use crate::{banks, facts, literals};

const SAMPLES: usize = 2;
const TESTS: usize = 160;
const MAX_REPAIRS: usize = 24;

/// Bits 5 to 7 of these decide between names and a number, so each value of them gets a form.
fn is_dependency_wait(mnemonic: &str) -> bool {
    matches!(mnemonic, "s_waitcnt_depctr" | "s_wait_alu")
}

/// A form in the making.
pub struct Draft<'a> {
    oracle: &'a Oracle,
    base: Words,
    reading: Reading,
    len: usize,
    /// The bits that are neither in the key nor fixed by a repair.
    free: Words,
    dependence: Dependence,
    /// Slots whose dictionary must be counted out, and not guessed from its probes.
    thorough: Vec<Key>,
    excluded: Vec<(Key, u32)>,
    /// Dictionaries from earlier rounds, by slot and bits.
    settled: Vec<(Key, Words, String)>,
    /// Legal words that were met and may need forms of their own.
    pub strangers: Vec<Words>,
}

impl<'a> Draft<'a> {
    /// Starts from the plainest word like `seed` for which `is_wanted` holds.
    pub fn new(
        oracle: &'a Oracle,
        seed: Words,
        is_wanted: impl Fn(&Words) -> bool,
    ) -> Option<Self> {
        let first = oracle.read(&seed)?;
        let is_alike = |words: &Words| {
            is_wanted(words) && oracle.read_as(words, first.identity).is_some_and(|it| it.is_legal)
        };
        let mut free: Words =
            std::array::from_fn(
                |at| if 4 * at < first.answer.size as usize { u32::MAX } else { 0 },
            );
        free[0] &= !oracle.generation.key_mask(seed[0]);
        if is_dependency_wait(first.mnemonic()) {
            free[0] &= !0xe0;
        }
        let mut base = seed;
        for _ in 0..2 {
            for bit in ones(combine(base, free, |a, b| a & b)).rev() {
                base = Some(flipped(base, bit)).filter(is_alike).unwrap_or(base);
            }
        }
        let size = oracle.read(&base)?.answer.size as usize / 4;
        let ends_in_literal = |words: usize| {
            let reading = oracle.read_as(
                &literals::with(
                    base,
                    size.checked_sub(words).filter(|&len| len > 0)?,
                    literals::ORDINARY,
                ),
                first.identity,
            )?;
            ["0x1bcdef0212345678", "0x12345678", "0x5678"]
                .iter()
                .any(|digits| reading.text.contains(digits))
                .then_some(size - words)
        };
        let len = [2, 1].into_iter().find_map(ends_in_literal).unwrap_or(size);
        base[len..].fill(0);
        free[len..].fill(0);
        let base = literals::with(base, len, literals::ORDINARY);
        Some(Self {
            oracle,
            base,
            reading: oracle.read_as(&base, first.identity)?,
            len,
            free,
            dependence: Dependence::default(),
            thorough: Vec::new(),
            excluded: Vec::new(),
            settled: Vec::new(),
            strangers: Vec::new(),
        })
    }

    /// The form, or why there is none. It is tested on `checks` as well as on random words.
    pub fn finish(
        &mut self,
        checks: &[Words],
        known: &mut Dictionaries,
        random: &mut Rng,
    ) -> Result<Form, String> {
        self.observe_samples(random);
        let mut last = String::new();
        for round in 0..MAX_REPAIRS {
            self.narrow_wide_slots(random)?;
            let form = self.build(known).ok_or_else(|| {
                format!("{} has a wide field that is no number", words::spell(&self.base))
            })?;
            let probes = form.probes();
            let tests = [self.base]
                .into_iter()
                .chain(form.pairs())
                .chain(checks.iter().copied())
                .chain((0..TESTS).map(|_| form.random_words(&probes, random)));
            let Some(wrong) = { tests }.find(|words| self.is_wrong(&form, words)) else {
                // An operand that was a constant or `off` in every sample has shown no role yet.
                let mut others = (0..TESTS / 4).map(|_| form.random_words(&probes, random));
                match others
                    .find(|words| form.lacks_role(words))
                    .filter(|_| round < MAX_REPAIRS / 4)
                {
                    Some(sample) => {
                        self.dependence.observe(self.oracle, sample, self.free, &mut self.strangers)
                    }
                    None => return Ok(form),
                }
                continue;
            };
            let wrong = self.simplify(&form, wrong);
            let ours = form.predict(&wrong).map(|(text, _)| text.escape_ascii().to_string());
            last = format!(
                "{}: {ours:?} for {:?}",
                words::spell(&wrong),
                self.oracle.read(&wrong).map(|it| it.text)
            );
            self.repair(&form, wrong).ok_or(&last)?;
        }
        Err(last)
    }

    fn observe_samples(&mut self, random: &mut Rng) {
        self.dependence = Dependence::default();
        let samples = (0..SAMPLES)
            .map(|_| wander(self.oracle, self.base, self.reading.identity, self.free, random));
        for sample in Vec::from_iter([self.base].into_iter().chain(samples)) {
            self.dependence.observe(self.oracle, sample, self.free, &mut self.strangers);
        }
        self.dependence.observe_order(self.oracle, self.base);
        self.dependence.widen_operands();
    }

    /// A slot that depends on too many bits has a switch among them, which other slots depend on too.
    fn narrow_wide_slots(&mut self, random: &mut Rng) -> Result<(), String> {
        loop {
            let slots = &self.dependence.slots;
            let is_wide = |bits: &Words| {
                words::count(bits) > MAX_COUNTED_BITS && words::runs(*bits).len() > 1
            };
            let Some(wide) = slots.iter().map(|slot| slot.bits).find(is_wide) else {
                return Ok(());
            };
            let dependents =
                |&bit: &usize| slots.iter().filter(|slot| words::has(&slot.bits, bit)).count();
            let switch = ones(wide).max_by_key(dependents).filter(|bit| dependents(bit) > 1);
            self.free = flipped(
                self.free,
                switch
                    .ok_or_else(|| format!("a field has the bits {}", field::spell_bits(wide)))?,
            );
            self.observe_samples(random);
        }
    }

    fn build(&mut self, known: &mut Dictionaries) -> Option<Form> {
        let (oracle, mnemonic, slots) =
            (self.oracle, self.reading.mnemonic(), &self.dependence.slots);
        let mut line =
            format!("{}\t{}", self.len, facts::facts(oracle, &self.reading, &self.dependence));
        for slot in slots
            .iter()
            .filter(|slot| words::count(&slot.bits) > 0 || !self.reading.piece(slot.key).is_empty())
        {
            let spelled = self.spell(slot.bits);
            let settled =
                self.settled.iter().find(|(key, bits, _)| (*key, *bits) == (slot.key, slot.bits));
            let name = match settled {
                Some((.., name)) => name.clone(),
                None => {
                    let excluded = Vec::from_iter(
                        self.excluded.iter().filter(|it| it.0 == slot.key).map(|it| it.1),
                    );
                    let (base, reading, len, bits) =
                        (self.base, &self.reading, self.len, Bits::parse(&spelled)?);
                    let counting = Counting {
                        oracle,
                        base,
                        reading,
                        len,
                        slots,
                        slot,
                        bits,
                        excluded: &excluded,
                    };
                    let name = counting.dictionary(
                        known,
                        self.thorough.contains(&slot.key),
                        &mut self.strangers,
                    )?;
                    self.settled.push((slot.key, slot.bits, name.clone()));
                    name
                }
            };
            let (role, separator) =
                (facts::role(oracle, mnemonic, slot), slot.separator.replace(' ', "_"));
            let bank = banks::selector(oracle, self.base, self.reading.identity, slot);
            let bank = bank.map_or(String::new(), |selector| selector.to_string());
            line += &format!("\t{}:{role}{bank}:{spelled}:{name}:{separator}", slot.modifier);
        }
        let mut mask = self.dependence.variable.map(|word| !word);
        mask[self.len..].fill(0);
        let shape = Shape::parse(&line, &mut |name| known.store.get(name))?;
        Some(Form { mnemonic: mnemonic.to_owned(), base: self.base, mask, shape, line })
    }

    fn spell(&self, bits: Words) -> String {
        match field::spell_bits(bits) {
            // With the fields in the order of the text, the dictionary is a thirtieth of the size.
            usual if usual == "8+8,0+5" && is_dependency_wait(self.reading.mnemonic()) => {
                "1+4,8+8,0+1".to_owned()
            }
            usual => usual,
        }
    }

    fn is_wrong(&self, form: &Form, words: &Words) -> bool {
        form.predict(words).is_some_and(|(text, len)| {
            let reading = self.oracle.read_as(words, self.reading.identity);
            let differs = |reading: Reading| {
                reading.text.as_bytes() != text || reading.answer.size as usize != len
            };
            let is_misprinted = || {
                self.oracle
                    .llvm
                    .decode(words)
                    .is_some_and(|answer| Oracle::misprints(words, &answer))
            };
            reading.is_none_or(differs) && !is_misprinted()
        })
    }

    /// Brings a wrong word as near to the base as it can be.
    fn simplify(&self, form: &Form, wrong: Words) -> Words {
        let literal = std::array::from_fn(|at| if at < self.len { 0 } else { u32::MAX });
        let fields = form.shape.fields.iter().map(|field| field.bits.mask());
        let bits = (0..32 * self.len).map(|bit| flipped(Words::default(), bit));
        [literal].into_iter().chain(fields).chain(bits).fold(wrong, |wrong, part| {
            let nearer = blend(wrong, self.base, part);
            if nearer != wrong && self.is_wrong(form, &nearer) { nearer } else { wrong }
        })
    }

    /// Tries, in this order: new dependences, a counted dictionary, a fixed bit, an excluded value.
    fn repair(&mut self, form: &Form, wrong: Words) -> Option<()> {
        let outline = |dependence: &Dependence| {
            Vec::from_iter(dependence.slots.iter().map(|slot| (slot.key, slot.bits)))
        };
        let before = outline(&self.dependence);
        if self.oracle.read_as(&wrong, self.reading.identity).is_some() {
            self.dependence.observe(self.oracle, wrong, self.free, &mut self.strangers);
            if outline(&self.dependence) != before {
                return Some(());
            }
        }
        let differing = blend(Words::default(), combine(wrong, self.base, |a, b| a ^ b), self.free);
        let mut involved =
            Vec::from_iter(before.into_iter().filter(|(_, bits)| overlap(*bits, differing)));
        involved.sort_by_key(|(_, bits)| words::count(bits));
        let is_guessed =
            |(key, bits): &&(Key, Words)| words::count(bits) > 6 && !self.thorough.contains(key);
        if let [only] = &involved[..]
            && let Some(&(key, _)) = Some(only).filter(is_guessed)
        {
            self.thorough.push(key);
            self.settled.retain(|settled| settled.0 != key);
            return Some(());
        }
        let idle = ones(blend(differing, Words::default(), self.dependence.used())).next();
        let narrow = involved.first().filter(|(_, bits)| words::count(bits) <= 4);
        if let Some(bit) = idle.or_else(|| ones(combine(narrow?.1, differing, |a, b| a & b)).next())
        {
            self.strangers.push(wrong);
            self.free = flipped(self.free, bit);
            self.dependence.fix(flipped(Words::default(), bit));
            self.settled.clear();
            return Some(());
        }
        let value_of = |bits: Words| Some(Bits::parse(&self.spell(bits))?.gather(&wrong));
        let is_literal = |bits: Words| {
            form.shape.fields.iter().any(|it| {
                it.bits.mask() == bits && it.dictionary.literal(it.bits.gather(&wrong)).is_some()
            })
        };
        let &(key, bits) =
            involved.iter().rev().find(|(_, bits)| is_literal(*bits)).or(involved.last())?;
        self.excluded.push((key, value_of(bits)?));
        self.settled.retain(|settled| settled.0 != key);
        Some(())
    }
}

//! A form while it is being learned.
//!
//! Each slot's text, each run of modifiers and each condition is a lookup on a few atoms. An entry
//! is what the oracle prints for the base word with those atoms changed, or nothing if that word
//! is illegal or belongs to another form. So a draft is right exactly when each lookup has all the
//! atoms that it depends on, and learning is finding them.

use isascope_sass_decode::bits::Pattern;
use isascope_sass_decode::field::{Field, Format};
use isascope_sass_decode::word;
use rustc_hash::FxHashSet;

use crate::layout::Layout;
use crate::modifiers::Part;
use crate::oracle::Oracle;
use crate::space::{Atom, Space};
use crate::syntax::{Kind, Statement, numbers};

/// Characters that mean something in a table, and so cannot be in its text.
const RESERVED: [char; 7] = ['<', '>', ';', '#', '*', '$', '?'];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Gives the template of a slot.
    Slot(usize),
    /// Gives the whole mnemonic as it is when only these atoms differ from the base. No two such
    /// lookups share an atom.
    Modifiers,
    /// Only says whether the word belongs to the form.
    Condition,
}

pub struct Lookup {
    pub role: Role,
    pub atoms: Vec<Atom>,
    /// Empty while the lookup waits to be filled.
    pub entries: Vec<Option<String>>,
}

impl Lookup {
    pub fn new(role: Role, atoms: Vec<Atom>) -> Lookup {
        Lookup { role, atoms, entries: Vec::new() }
    }
}

/// The oracle's text for a word of the form, with `$a` for field 0 and so on.
pub struct Templates {
    pub mnemonic: String,
    pub slots: Vec<String>,
}

pub struct Draft {
    pub space: Space,
    pub fields: Vec<(usize, Field)>,
    pub skeleton: String,
    pub base_mnemonic: String,
    /// For each slot, how many of the base's numbers are not fields.
    base_literals: Vec<usize>,
    /// The slots' lookups come first, in the order of the slots.
    pub lookups: Vec<Lookup>,
    pub mnemonic: Vec<Part>,
    /// Words that are left to other forms because lookups for them would be too large.
    pub barred: Vec<Pattern>,
    /// Words that the draft may refuse although they would fit.
    pub waived: Vec<Pattern>,
    /// The words that the draft has been held against, in the order they came.
    pub evidence: Vec<u128>,
    seen: FxHashSet<u128>,
}

impl Draft {
    pub fn new(oracle: &Oracle, layout: Layout) -> Option<Draft> {
        let answer = oracle.legal(layout.base)?;
        let statement = Statement::parse(answer.text());
        let slots = 0..statement.slots.len();
        let fields_in = |slot| layout.fields.iter().filter(|(at, _)| *at == slot).count();
        let literals_in = |slot: usize| numbers(statement.slots[slot]).len() - fields_in(slot);
        Some(Draft {
            space: Space::new(&layout),
            skeleton: statement.skeleton(),
            base_mnemonic: statement.mnemonic.to_owned(),
            base_literals: slots.clone().map(literals_in).collect(),
            fields: layout.fields,
            lookups: slots.map(|slot| Lookup::new(Role::Slot(slot), Vec::new())).collect(),
            mnemonic: Vec::new(),
            barred: Vec::new(),
            waived: Vec::new(),
            evidence: Vec::new(),
            seen: FxHashSet::default(),
        })
    }

    pub fn slot_count(&self) -> usize {
        self.base_literals.len()
    }

    pub async fn observe(&mut self, oracle: &Oracle, words: Vec<u128>) {
        oracle.ask(words.iter().copied()).await;
        self.evidence.extend(words.into_iter().filter(|&word| self.seen.insert(word)));
    }

    pub fn has_seen(&self, word: u128) -> bool {
        self.seen.contains(&word)
    }

    /// The ways to bring `word` nearer to the base, as bits to flip. A lookup's bits can also go
    /// back together, since the words in between may be illegal.
    pub fn steps_back(&self, word: u128) -> Vec<u128> {
        let difference = (word ^ self.space.base) & self.space.loose_bits;
        let groups = self.lookups.iter().map(|lookup| self.space.mask(&lookup.atoms));
        let groups = groups.chain([word::SCHEDULE_MASK]).map(|mask| mask & difference);
        let mut steps = self.space.steps(word);
        steps.extend(groups.filter(|step| step.count_ones() > 1));
        steps
    }

    /// Reads the oracle's answer as a word of this form, or gives `None` if it is not one.
    pub fn templates(&self, oracle: &Oracle, word: u128) -> Option<Templates> {
        let answer = oracle.legal(word).filter(|_| !self.is_barred(word))?;
        let statement = Statement::parse(answer.text());
        if answer.text().contains(RESERVED) || statement.skeleton() != self.skeleton {
            return None;
        }
        let template =
            |(slot, text): (usize, &&str)| self.template(slot, text, word, answer.offset);
        let slots = statement.slots.iter().enumerate().map(template).collect::<Option<_>>()?;
        Some(Templates { mnemonic: statement.mnemonic.to_owned(), slots })
    }

    /// Gives `None` if the slot has a number that this form's fields do not explain.
    fn template(&self, slot: usize, text: &str, word: u128, offset: u32) -> Option<String> {
        let print = |field: &Field| {
            let mut printed = Vec::new();
            field.write(word, offset.into(), &mut printed);
            printed
        };
        let own = self.fields.iter().enumerate().filter(|(_, (at, _))| *at == slot);
        let mut unplaced: Vec<_> = own.map(|(index, (_, field))| (index, print(field))).collect();
        let (mut template, mut copied, mut literals) = (String::new(), 0, 0);
        for number in numbers(text) {
            let token = text[number.span.clone()].as_bytes();
            let find = |token: &[u8]| unplaced.iter().position(|(_, printed)| printed == token);
            // A minus sign can be a modifier in front of the field.
            let Some(at) = find(token).or_else(|| find(token.strip_prefix(b"-")?)) else {
                // A register that is not a field would be missing from the accesses. One that is
                // derived from another operand's can wrap around, and is counted with that one.
                let is_register =
                    matches!(number.kind, Kind::Register(_)) && number.value.is_some();
                if is_register && unplaced.iter().all(|(index, _)| self.fields[*index].1.add == 0) {
                    return None;
                }
                literals += 1;
                continue;
            };
            let (index, printed) = unplaced.remove(at);
            template.push_str(&text[copied..number.span.end - printed.len()]);
            template.extend(['$', field_name(index)]);
            copied = number.span.end;
        }
        template.push_str(&text[copied..]);

        // Only a field whose value is known exactly may turn into literal text.
        let is_known = |(index, _): &(usize, _)| {
            let field = &self.fields[*index].1;
            let mut variables = self.space.variables.iter();
            field.format != Format::Relative
                && variables.any(|v| self.fields[v.field].1.runs == field.runs && v.is_exact(word))
        };
        let spare = if unplaced.iter().all(is_known) { unplaced.len() } else { 0 };
        (literals <= self.base_literals[slot] + spare).then_some(template)
    }

    pub fn entry<'a>(&self, lookup: &'a Lookup, word: u128) -> Option<&'a str> {
        lookup.entries[self.space.index(&lookup.atoms, word)].as_deref()
    }

    fn is_barred(&self, word: u128) -> bool {
        self.barred.iter().any(|pattern| pattern.matches(word))
    }

    pub fn covers(&self, word: u128) -> bool {
        word::has_valid_stall(word)
            && !self.is_barred(word)
            && self.lookups.iter().all(|lookup| self.entry(lookup, word).is_some())
    }

    pub fn write_template(&self, template: &str, word: u128, offset: u32, out: &mut Vec<u8>) {
        let mut bytes = template.bytes();
        while let Some(byte) = bytes.next() {
            match (byte == b'$').then(|| bytes.next()).flatten() {
                Some(name) => {
                    self.fields[usize::from(name - b'a')].1.write(word, offset.into(), out)
                }
                None => out.push(byte),
            }
        }
    }

    /// The mnemonic, with the base's modifiers where a lookup has no entry.
    pub fn write_mnemonic(&self, word: u128, out: &mut Vec<u8>) {
        for part in &self.mnemonic {
            let own = part.lookup.and_then(|at| self.entry(&self.lookups[at], word));
            out.extend_from_slice(part.cut(own.unwrap_or(&self.base_mnemonic)).as_bytes());
        }
    }

    /// Whether the draft gives the oracle's text for a word that it covers.
    pub fn prints_right(&self, oracle: &Oracle, word: u128) -> bool {
        let Some(answer) = oracle.legal(word) else { return false };
        let mut text = Vec::with_capacity(96);
        for (slot, lookup) in self.lookups[..self.slot_count()].iter().enumerate() {
            text.extend_from_slice(separator_before(slot).as_bytes());
            self.write_template(
                self.entry(lookup, word).unwrap_or(""),
                word,
                answer.offset,
                &mut text,
            );
            if slot == 0 {
                self.write_mnemonic(word, &mut text);
            }
        }
        text == answer.text().as_bytes()
    }

    /// Whether the draft misprints a word, takes a foreign one, or refuses one of its own.
    pub fn errs_on(&self, oracle: &Oracle, word: u128) -> bool {
        if self.covers(word) {
            return !self.prints_right(oracle, word);
        }
        !self.waived.iter().any(|pattern| pattern.matches(word))
            && self.templates(oracle, word).is_some()
    }
}

pub fn field_name(index: usize) -> char {
    char::from(b'a' + index as u8)
}

pub fn separator_before(slot: usize) -> &'static str {
    ["", " ", ", "][slot.min(2)]
}

//! Changes a draft so that it is right on the smallest words that it got wrong.

use isascope_sass_decode::bits::{Pattern, positions};

use crate::draft::{Draft, Lookup, Role};
use crate::layout::deposit;
use crate::modifiers;
use crate::oracle::Oracle;
use crate::space::{Atom, Class, overlap, union};

/// The most entries that a lookup gets in order to print right.
const MAX_ENTRIES: usize = 4096;
/// The most that it gets in order to cover more words; past this a new form is cheaper.
const MAX_ENTRIES_TO_EXTEND: usize = 512;
/// The most that a condition is widened to on a hunch.
const MAX_GUESSED_CONDITION: usize = 256;
/// A wide variable with more exact values than this is not behaving like a number.
const MAX_CLASSES: usize = 48;

/// What is wrong for one word, all of whose differences from the base are needed to show it.
pub struct Fault {
    word: u128,
    /// Whether the draft printed something, as opposed to refusing a word of its own.
    printed: bool,
    foreign: bool,
    wrong_slots: Vec<usize>,
    wrong_mnemonic: bool,
    /// The atoms of each condition that refused the word.
    refusing: Vec<Vec<Atom>>,
}

impl Fault {
    pub fn diagnose(draft: &Draft, oracle: &Oracle, word: u128) -> Fault {
        let mut fault = Fault {
            word,
            printed: draft.covers(word),
            foreign: true,
            wrong_slots: Vec::new(),
            wrong_mnemonic: false,
            refusing: Vec::new(),
        };
        let Some(templates) = draft.templates(oracle, word) else { return fault };
        fault.foreign = false;
        let mut mnemonic = Vec::new();
        draft.write_mnemonic(word, &mut mnemonic);
        fault.wrong_mnemonic = mnemonic != templates.mnemonic.as_bytes();
        let print = |template: &str| {
            let mut text = Vec::new();
            draft.write_template(template, word, 0, &mut text);
            text
        };
        for lookup in &draft.lookups {
            match (lookup.role, draft.entry(lookup, word)) {
                (Role::Slot(slot), entry)
                    if entry.map(print) != Some(print(&templates.slots[slot])) =>
                {
                    fault.wrong_slots.push(slot);
                }
                (Role::Modifiers, None) => fault.wrong_mnemonic = true,
                (Role::Condition, None) => fault.refusing.push(lookup.atoms.clone()),
                _ => {}
            }
        }
        fault
    }

    /// Gives the lookups that were wrong the atoms that the word changes. Returns false if the
    /// draft cannot be mended.
    pub fn repair(&self, draft: &mut Draft) -> bool {
        let word = self.word;
        if draft.barred.iter().any(|pattern| pattern.matches(word)) {
            return true;
        }
        let atoms = draft.space.atoms_changed(word);
        let has_room = add_classes(draft, word, self.printed);

        let mut wanted = Vec::new();
        let mut want = |role, atoms| wanted.push(Lookup::new(role, atoms));
        if self.foreign {
            want(Role::Condition, guess_condition(draft, &atoms));
        }
        if self.wrong_mnemonic {
            want(Role::Modifiers, with_overlapping(draft, Role::Modifiers, &atoms));
        }
        for &slot in &self.wrong_slots {
            let mut own = draft.lookups.iter().filter(|lookup| lookup.role == Role::Slot(slot));
            want(Role::Slot(slot), union(own.next().map_or(&[], |lookup| &lookup.atoms), &atoms));
        }
        for condition in &self.refusing {
            let holds = |l: &&Lookup| l.role == Role::Condition && contains(&l.atoms, condition);
            let grown = draft.lookups.iter().find(holds).map_or(condition, |lookup| &lookup.atoms);
            want(Role::Condition, union(grown, &atoms));
        }

        let limit = if self.printed { MAX_ENTRIES } else { MAX_ENTRIES_TO_EXTEND };
        if has_room && wanted.iter().all(|lookup| draft.space.size(&lookup.atoms) <= limit) {
            wanted.into_iter().for_each(|lookup| install(draft, lookup));
            true
        } else if self.printed {
            bar(draft, &atoms, word)
        } else {
            // Whatever the fields hold, or each new value would come back as a fault.
            let changed = draft.space.mask(&atoms);
            let bits = Some(changed & draft.space.loose_bits).filter(|&bits| bits != 0);
            draft.waived.push(Pattern::like(word, bits.unwrap_or(changed)));
            true
        }
    }
}

fn contains(all: &[Atom], some: &[Atom]) -> bool {
    some.iter().all(|atom| all.contains(atom))
}

/// Makes a class for each value of `word` that has none. Returns false if there are too many.
fn add_classes(draft: &mut Draft, word: u128, is_needed: bool) -> bool {
    let base = draft.space.base;
    for at in 0..draft.space.variables.len() {
        let variable = &mut draft.space.variables[at];
        let (mask, difference) = (variable.mask, (word ^ base) & variable.mask);
        let class = match difference {
            0 => continue,
            _ if difference == variable.top && base & variable.top == 0 => Class::Negative,
            _ => Class::Exact(word & mask),
        };
        if variable.classes.contains(&class) {
            continue;
        }
        let (width, count) = (mask.count_ones(), variable.classes.len());
        let is_power =
            |class: &Class| matches!(class, Class::Exact(value) if value.is_power_of_two());
        if !is_needed && width > 8 && word & mask != 0 {
            return false;
        }
        let more: Vec<u128> = if width <= 6 && count > 4 || width <= 8 && count > 12 {
            (0..1 << width).map(|value| deposit(value, mask)).collect()
        } else if count >= MAX_CLASSES {
            return false;
        } else if width > 8 && is_power(&class) && variable.classes.iter().any(is_power) {
            positions(mask).map(|bit| 1 << bit).collect()
        } else {
            Vec::new()
        };
        let more = more.into_iter().filter(|&value| value != base & mask).map(Class::Exact);
        for class in std::iter::once(class).chain(more) {
            if !variable.classes.contains(&class) {
                variable.classes.push(class);
            }
        }
        let stale =
            draft.lookups.iter_mut().filter(|lookup| lookup.atoms.contains(&Atom::Class(at)));
        stale.for_each(|lookup| lookup.entries.clear());
    }
    true
}

fn with_overlapping(draft: &Draft, role: Role, atoms: &[Atom]) -> Vec<Atom> {
    let related = draft.lookups.iter().filter(|l| l.role == role && overlap(&l.atoms, atoms));
    related.fold(atoms.to_vec(), |all, lookup| union(&all, &lookup.atoms))
}

/// Rules of legality tend to be about whole modifiers, so taking those in saves rounds.
fn guess_condition(draft: &Draft, atoms: &[Atom]) -> Vec<Atom> {
    [Role::Modifiers, Role::Condition].into_iter().fold(atoms.to_vec(), |atoms, role| {
        let wider = with_overlapping(draft, role, &atoms);
        if draft.space.size(&wider) <= MAX_GUESSED_CONDITION { wider } else { atoms }
    })
}

/// Adds a lookup in place of those that it makes needless.
fn install(draft: &mut Draft, lookup: Lookup) {
    if let Role::Slot(slot) = lookup.role {
        draft.lookups[slot] = lookup;
        return;
    }
    let is_peer = |other: &Lookup| other.role == lookup.role;
    if !draft.lookups.iter().any(|other| is_peer(other) && contains(&other.atoms, &lookup.atoms)) {
        draft.lookups.retain(|other| !(is_peer(other) && contains(&lookup.atoms, &other.atoms)));
        draft.lookups.push(lookup);
    }
}

/// Leaves the words that share one of `word`'s differences from the base to other forms. The
/// bit that most lookups depend on is the likeliest to be a mode switch.
fn bar(draft: &mut Draft, atoms: &[Atom], word: u128) -> bool {
    let users = |atom: &&Atom| draft.lookups.iter().filter(|l| l.atoms.contains(atom)).count();
    let bit = atoms.iter().filter(|atom| matches!(atom, Atom::Bit(_))).max_by_key(users);
    let is_settled = |atom: &&Atom| match **atom {
        Atom::Class(at) => draft.space.variables[at].is_exact(word),
        Atom::Bit(_) => false,
    };
    let Some(&atom) = bit.or_else(|| atoms.iter().find(is_settled)) else { return false };
    draft.barred.push(Pattern::like(word, draft.space.mask(&[atom])));
    for lookup in &mut draft.lookups {
        lookup.entries.clear();
        if bit.is_some() {
            lookup.atoms.retain(|&other| other != atom);
        }
    }
    true
}

/// Fills the lookups that have changed, and puts the mnemonic together again. Returns false if
/// the draft cannot be mended.
pub async fn fill(draft: &mut Draft, oracle: &Oracle) -> bool {
    loop {
        // A lookup also grows when one of its variables gets more classes.
        while let Some(large) =
            draft.lookups.iter().find(|l| draft.space.size(&l.atoms) > MAX_ENTRIES)
        {
            let atoms = large.atoms.clone();
            if !matches!(atoms[0], Atom::Bit(_)) || !bar(draft, &atoms, !draft.space.base) {
                return false;
            }
        }
        let stale = draft.lookups.iter().filter(|lookup| lookup.entries.is_empty());
        let words = stale.flat_map(|lookup| draft.space.entry_words(&lookup.atoms)).collect();
        draft.observe(oracle, words).await;
        for at in 0..draft.lookups.len() {
            if draft.lookups[at].entries.is_empty() {
                draft.lookups[at].entries = entries(draft, oracle, &draft.lookups[at]);
            }
        }

        let collisions = modifiers::collisions(draft);
        if collisions.is_empty() {
            modifiers::arrange(draft, oracle).await;
            return true;
        }
        let both = |(a, b): (usize, usize)| union(&draft.lookups[a].atoms, &draft.lookups[b].atoms);
        for atoms in collisions.into_iter().map(both).collect::<Vec<_>>() {
            let atoms = with_overlapping(draft, Role::Modifiers, &atoms);
            install(draft, Lookup::new(Role::Modifiers, atoms));
        }
    }
}

fn entries(draft: &Draft, oracle: &Oracle, lookup: &Lookup) -> Vec<Option<String>> {
    let entry = |word| {
        let mut templates = draft.templates(oracle, word)?;
        Some(match lookup.role {
            Role::Slot(slot) => templates.slots.swap_remove(slot),
            Role::Modifiers => templates.mnemonic,
            Role::Condition => String::new(),
        })
    };
    draft.space.entry_words(&lookup.atoms).into_iter().map(entry).collect()
}

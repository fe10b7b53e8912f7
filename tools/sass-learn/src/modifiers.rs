//! Works out which run of the mnemonic each modifier lookup owns, and their order.

use std::ops::Range;

use crate::draft::{Draft, Lookup, Role};
use crate::oracle::Oracle;

/// A run of the mnemonic: what is left of a lookup's entry, or of the base's mnemonic, without
/// so many bytes at its start and at its end.
#[derive(Clone, Copy)]
pub struct Part {
    pub lookup: Option<usize>,
    before: usize,
    after: usize,
}

impl Part {
    pub fn cut<'text>(&self, mnemonic: &'text str) -> &'text str {
        &mnemonic[self.before..mnemonic.len() - self.after]
    }
}

/// The bytes of the base's mnemonic, in whole modifiers, that any of the entries replace.
fn span(base: &str, lookup: &Lookup) -> Option<Range<usize>> {
    let changed = || lookup.entries.iter().flatten().filter(|entry| *entry != base);
    let bytes = |shared: &mut dyn Iterator<Item = (&str, &str)>| {
        shared.take_while(|(a, b)| a == b).map(|(a, _)| a.len() + 1).sum::<usize>()
    };
    // The opcode is always shared, and has no dot before it.
    let start =
        changed().map(|entry| bytes(&mut base.split('.').zip(entry.split('.'))) - 1).min()?;
    let shared_end = |entry: &String| {
        let tail = |text| str::rsplit(text, '.').take(str::matches(text, '.').count());
        bytes(&mut tail(&base[start..]).zip(tail(&entry[start..])))
    };
    Some(start..base.len() - changed().map(shared_end).min()?)
}

/// A lookup's index, and its span.
type Owned = (usize, Range<usize>);

fn spans(draft: &Draft) -> Vec<Owned> {
    let lookups =
        draft.lookups.iter().enumerate().filter(|(_, lookup)| lookup.role == Role::Modifiers);
    lookups.filter_map(|(at, lookup)| Some((at, span(&draft.base_mnemonic, lookup)?))).collect()
}

/// Pairs of lookups that change the same modifiers, and so must become one.
pub fn collisions(draft: &Draft) -> Vec<(usize, usize)> {
    let spans = spans(draft);
    let collide = |((a, first), (b, second)): (&Owned, &Owned)| {
        (first.start < second.end && second.start < first.end).then_some((*a, *b))
    };
    pairs(&spans).filter_map(collide).collect()
}

pub fn pairs<T>(items: &[T]) -> impl Iterator<Item = (&T, &T)> {
    let with_later = |(at, first)| items[at + 1..].iter().map(move |second| (first, second));
    items.iter().enumerate().flat_map(with_later)
}

/// Cuts the mnemonic into parts. Lookups that add modifiers at the same place are put in order by
/// asking for a word in which both do.
pub async fn arrange(draft: &mut Draft, oracle: &Oracle) {
    let base = draft.base_mnemonic.clone();
    let mut spans = spans(draft);
    let part = |lookup, span: &Range<usize>| Part {
        lookup,
        before: span.start,
        after: base.len() - span.end,
    };

    let example = |at: usize, span: &Range<usize>, word: u128| {
        let Lookup { atoms, entries, .. } = &draft.lookups[at];
        let mut entries =
            entries.iter().enumerate().filter_map(|(i, entry)| Some((i, entry.as_ref()?)));
        let (index, entry) = entries.find(|(_, entry)| **entry != base)?;
        Some((draft.space.select(atoms, index, word), part(None, span).cut(entry).to_owned()))
    };
    let contest = |((a, span), (b, other)): (&Owned, &Owned)| {
        let (word, first) = example(*a, span, draft.space.base).filter(|_| span == other)?;
        let (word, second) = example(*b, span, word)?;
        let (head, tail) = base.split_at(span.start);
        Some((
            word,
            [
                (*b, format!("{head}{first}{second}{tail}")),
                (*a, format!("{head}{second}{first}{tail}")),
            ],
        ))
    };
    let contests: Vec<_> = pairs(&spans).filter_map(contest).collect();
    draft.observe(oracle, contests.iter().map(|(word, _)| *word).collect()).await;

    let mut times_later = vec![0; draft.lookups.len()];
    for (word, outcomes) in contests {
        let Some(templates) = draft.templates(oracle, word) else { continue };
        for (later, mnemonic) in outcomes {
            times_later[later] += usize::from(mnemonic == templates.mnemonic);
        }
    }
    spans.sort_by_key(|(at, span)| (span.start, span.end, times_later[*at]));

    draft.mnemonic.clear();
    let mut done = 0;
    for (at, span) in spans {
        draft.mnemonic.extend([part(None, &(done..span.start)), part(Some(at), &span)]);
        done = span.end;
    }
    draft.mnemonic.push(part(None, &(done..base.len())));
}

//! Writes a finished draft as the lines of a form.

use isascope_sass_decode::bits::{Pattern, Run};
use isascope_sass_decode::word::{
    IDLE_SCHEDULE, MONITOR, READ_BARRIER, SCHEDULE_MASK, WAIT, WRITE_BARRIER,
};

use crate::draft::{Draft, Lookup, field_name, separator_before};
use crate::grid::Grid;
use crate::oracle::Oracle;
use crate::uses::Uses;

pub async fn form(draft: &Draft, uses: &Uses, oracle: &Oracle) -> String {
    let fields: Vec<_> =
        draft.fields.iter().map(|(_, field)| field).chain(&uses.hidden).cloned().collect();
    let grid =
        |lookup: &Lookup| Grid::new(&draft.space, &fields, &lookup.atoms, lookup.entries.clone());
    let grids: Vec<Grid> = draft.lookups.iter().map(grid).collect();
    let (barred_bits, exceptions): (Vec<Pattern>, _) =
        draft.barred.iter().partition(|pattern| pattern.mask.is_power_of_two());
    let forced = grids.iter().map(Grid::forced_bits).chain(barred_bits);
    let fixed =
        Pattern::like(draft.space.base, forced.fold(0, |mask, pattern| mask | pattern.mask));

    let mut text = Vec::new();
    for (slot, grid) in grids[..draft.slot_count()].iter().enumerate() {
        text.push(Grid::literal(separator_before(slot)));
        text.extend(split_at_fields(grid.clone().reduce(fixed)));
        if slot == 0 {
            text.extend(draft.mnemonic.iter().map(|part| match part.lookup {
                Some(at) => grids[at].map(|entry| part.cut(entry)),
                None => Grid::literal(part.cut(&draft.base_mnemonic)),
            }));
        }
    }
    let text: Vec<Grid> =
        text.into_iter().map(|grid| grid.reduce(fixed).merge_gaps().reduce(fixed)).collect();

    // Gaps in the text refuse words too, so many conditions need no line of their own.
    let mut conditions: Vec<Grid> =
        grids.iter().map(|grid| grid.map(|_| "").reduce(fixed)).collect();
    for at in (0..conditions.len()).rev() {
        let condition = conditions.remove(at);
        if !condition.is_implied_by(text.iter().chain(&conditions)) {
            conditions.insert(at, condition);
        }
    }

    let mut lines = vec![format!("form {fixed}").trim_end().to_owned()];
    let field = |(at, field)| format!(" {}={field}", field_name(at));
    lines.push(format!("  fields{}", fields.iter().enumerate().map(field).collect::<String>()));
    lines.push(format!("  text {}", text.iter().map(Grid::to_string).collect::<String>()));
    lines.extend(conditions.iter().map(|condition| format!("  need {condition}")));
    lines.extend(exceptions.iter().map(|pattern| format!("  except {pattern}")));
    lines.extend(uses.lines.iter().map(|line| format!("  {line}")));
    lines.extend(spacing(draft, oracle).await);
    lines.join("\n") + "\n"
}

/// Cuts a slot around its field if every entry has the same one, because a prefix and a suffix
/// each depend on fewer bits than the whole.
fn split_at_fields(grid: Grid) -> Vec<Grid> {
    let field = |text: &str| text.find('$').map(|at| text[at..at + 2].to_owned());
    let mut fields = grid.cells.iter().flatten().map(|text| field(text));
    let Some(Some(first)) = fields.next() else { return split_at_reuse(grid) };
    if !fields.all(|other| other.as_ref() == Some(&first)) {
        return vec![grid];
    }
    let before = grid.map(|text| text.split_once(&first).unwrap_or_default().0);
    let after = grid.map(|text| text.split_once(&first).unwrap_or_default().1);
    [vec![before, Grid::literal(&first)], split_at_fields(after)].concat()
}

/// Gives `.reuse` a lookup of its own, on the scheduling bits alone, if what stands around it
/// does not depend on it.
fn split_at_reuse(grid: Grid) -> Vec<Grid> {
    const REUSE: &str = ".reuse";
    fn cut(text: &str) -> (&str, &str, &str) {
        let (bar, rest) = text.split_at(usize::from(text.starts_with('|')));
        let (reuse, rest) = rest.split_at(if rest.starts_with(REUSE) { REUSE.len() } else { 0 });
        (bar, reuse, rest)
    }
    vec![grid.map(|text| cut(text).0), grid.map(|text| cut(text).1), grid.map(|text| cut(text).2)]
}

const SPACING_RUNS: [Run; 4] = [MONITOR, WRITE_BARRIER, READ_BARRIER, WAIT];

/// The word with nothing scheduled, then with one thing each.
pub fn idle_variants(word: u128) -> [u128; 5] {
    let idle = word & !SCHEDULE_MASK | IDLE_SCHEDULE;
    let [a, b, c, d] = SPACING_RUNS.map(|run| idle ^ 1 << run.low);
    [idle, a, b, c, d]
}

/// The vendor leaves out the space before `;` when an instruction schedules nothing, and some
/// opcodes have scheduling bits that it does not look at.
async fn spacing(draft: &Draft, oracle: &Oracle) -> Option<String> {
    let [idle, variants @ ..] = idle_variants(draft.space.base);
    oracle.ask(variants.into_iter().chain([idle])).await;
    let spaced = oracle.legal(draft.space.base)?.line.len();
    // A relative target can have another number of digits, so lengths do not always tell.
    let ends_in_space = oracle.legal(draft.space.base)?.text().ends_with(' ');
    let is_tight = |word| {
        oracle.legal(word).is_some_and(|a| {
            if ends_in_space { a.line.len() < spaced } else { !a.line.ends_with(" ;") }
        })
    };
    if !is_tight(idle) {
        return Some("  spaced".to_owned());
    }
    let ignored = SPACING_RUNS
        .iter()
        .filter(|run| is_tight(idle ^ 1 << run.low))
        .fold(0, |mask, run| mask | run.mask());
    (ignored != 0).then(|| format!("  ignores {}", Pattern::like(IDLE_SCHEDULE, ignored)))
}

//! The change between two builds for people: the totals, and then a summary or a tree.

use isascope_results::size::Breakdown;
use isascope_results::words::{grouped, size};
use isascope_size::{Account, Bytes, Change, Difference, Dimension};

use super::page::{Page, marked, name_heading, rows_of};
use super::summary::{TREE_ROWS, stored};

const SUMMARY_ROWS: usize = 6;

pub(super) fn write(
    page: &mut Page<'_>,
    Breakdown { account, by, top, .. }: Breakdown<'_>,
    old: &Account,
) {
    let change = Change { old, new: account };
    add_totals(page, change);
    let levels = [Dimension::File, Dimension::Target, Dimension::Family, Dimension::Kernel];
    let has_files = old.files.len().max(account.files.len()) > 1;
    let (tables, most) = match by {
        [] => (levels.chunks(1).skip(usize::from(!has_files)).collect(), SUMMARY_ROWS),
        _ => (vec![by], TREE_ROWS),
    };
    let (mut has_changed, mut before) = (false, Vec::new());
    for by in tables {
        let rows = rows_of(&change.tree(by, top.or(Some(most))), by, cells);
        // Without templates, the kernels only repeat the families.
        if rows != before {
            page.table(&["STORED", "%", "UNPACKED", "OLD", "NEW"], &name_heading(by), &rows);
        }
        has_changed |= !rows.is_empty();
        before = rows;
    }
    if !has_changed {
        page.say("No size changed.");
    }
}

fn add_totals(page: &mut Page<'_>, change: Change<'_>) {
    let total = change.total();
    let [old, new] = [total.old, total.new].map(Option::unwrap_or_default);
    let mut add = |what: &str, growth: String, old: String, new: String| {
        page.say(&format!("{what}: {growth}, from {old} to {new}"));
    };
    let growth = marked(signed(total.stored(), size), total.is_share());
    add("Stored", format!("{growth} ({})", percent(&total)), stored(old), stored(new));
    let unpacked = |bytes: Bytes| size(bytes.unpacked.unwrap_or(0));
    add("Unpacked", signed(total.unpacked().unwrap_or(0), size), unpacked(old), unpacked(new));
    let [old, new] = [change.old, change.new].map(|account| account.functions.len() as u64);
    add("Kernels", signed(new as i64 - old as i64, grouped), grouped(old), grouped(new));
}

fn signed(growth: i64, spell: fn(u64) -> String) -> String {
    let sign = ["-", "", "+"][(growth.signum() + 1) as usize];
    format!("{sign}{}", spell(growth.unsigned_abs()))
}

fn percent(difference: &Difference) -> String {
    match (difference.old, difference.new) {
        (None, _) | (Some(Bytes { stored: 0, .. }), Some(Bytes { stored: 1.., .. })) => {
            "added".to_owned()
        }
        (_, None) => "removed".to_owned(),
        _ if difference.stored() == 0 => "0%".to_owned(),
        (Some(old), _) => {
            format!("{:+.1}%", 100.0 * difference.stored() as f64 / old.stored as f64)
        }
    }
}

fn cells(difference: &Difference) -> Vec<String> {
    let absent = || "-".to_owned();
    vec![
        marked(signed(difference.stored(), size), difference.is_share()),
        percent(difference),
        difference.unpacked().map_or_else(absent, |growth| signed(growth, size)),
        difference.old.map_or_else(absent, stored),
        difference.new.map_or_else(absent, stored),
    ]
}

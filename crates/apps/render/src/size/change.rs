//! The change between two builds for people: the totals, and then a summary or a tree.

use isascope_results::size::Breakdown;
use isascope_results::words::{grouped, size};
use isascope_size::{Account, Bytes, Change, Difference, Dimension};

use super::page::{Page, Sheet, Span, marked};
use super::summary::{TREE_ROWS, stored};

const SUMMARY_ROWS: usize = 6;

pub(super) fn page(
    name: &str,
    Breakdown { account, by, top, .. }: Breakdown<'_>,
    (old_name, old): (&str, &Account),
) -> Page {
    let [name, old_name] = [name, old_name].map(|it| Span::Name(it.to_owned()));
    let mut page = Page::new(vec![name, Span::Words(" against ".to_owned()), old_name]);
    let change = Change { old, new: account };
    add_totals(&mut page, change);
    let sheet = |by: &[Dimension], rows| {
        let headings = vec!["STORED", "%", "UNPACKED", "OLD", "NEW"];
        Sheet::of_tree(&change.tree(by, top.or(Some(rows))), by, headings, cells)
    };
    let sheets = if by.is_empty() {
        let has_files = change.old.files.len().max(change.new.files.len()) > 1;
        let levels = has_files.then_some(Dimension::File).into_iter();
        let levels = levels.chain([Dimension::Target, Dimension::Family, Dimension::Kernel]);
        levels.map(|level| sheet(&[level], SUMMARY_ROWS)).collect()
    } else {
        vec![sheet(by, TREE_ROWS)]
    };
    if sheets.iter().all(|sheet| sheet.rows.is_empty()) {
        page.words("No size changed.".to_owned());
    }
    sheets.into_iter().for_each(|sheet| page.sheet(sheet));
    page
}

fn add_totals(page: &mut Page, change: Change<'_>) {
    let total = change.total();
    let [old, new] = [total.old, total.new].map(Option::unwrap_or_default);
    let mut add = |what: &str, growth: String, old: String, new: String| {
        page.words(format!("{what}: {growth}, from {old} to {new}"));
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

//! A comparison as JSON and CSV.

use std::collections::BTreeMap;

use isascope_analysis::diff::Change;
use isascope_check::{Measures, Metric};
use serde::Serialize;

use super::summary::{describe_opcodes, describe_settings};
use super::{Hunks, Look, Row};
use crate::csv::{cell, write_rows};
use crate::json::{Identity, write_item};
use crate::places::PlaceItem;

/// The first line of CSV.
pub fn csv_heading() -> String {
    let metrics = Metric::ALL.map(|metric| format!("old_{0},new_{0}", metric.field()));
    format!(
        "id,name,demangled,arch,status,old_id,paired_by,ambiguous,{},opcodes,settings\n",
        metrics.join(",")
    )
}

/// Writes a kernel's row.
pub fn write_csv(out: &mut Vec<u8>, row: &Row<'_>) {
    let (name, outcome) = (row.latest(), row.outcome);
    let mut cells = vec![
        name.id.into(),
        name.kernel.name.as_str().into(),
        name.demangled.as_str().into(),
        cell(name.kernel.arch.map(|arch| arch.processor_name())),
        outcome.status.name().into(),
        cell(row.kernels[0].as_ref().map(|old| old.id)),
        cell(outcome.pair.basis.map(|basis| basis.name())),
        cell(Some(outcome.pair.is_ambiguous)),
    ];
    let values =
        Metric::ALL.into_iter().flat_map(|metric| outcome.measures.map(|it| it.json(metric)));
    cells.extend(values.map(|value| cell(Some(value).filter(|it| !it.is_null()))));
    cells.push(describe_opcodes(outcome, usize::MAX).into());
    cells.push(Vec::from_iter(describe_settings(outcome)).join(", ").into());
    write_rows(out, [cells]);
}

#[derive(Serialize)]
struct KernelItem<'a> {
    #[serde(flatten)]
    identity: Identity<'a>,
    status: &'static str,
    paired_by: Option<&'static str>,
    ambiguous: bool,
    unknown_instructions: usize,
    old: Option<SideItem<'a>>,
    new: Option<SideItem<'a>>,
    opcodes: BTreeMap<&'a str, i64>,
    settings: BTreeMap<&'static str, SettingItem<'a>>,
    changes: Option<BTreeMap<&'static str, usize>>,
    hunks: Option<Vec<Vec<RowItem<'a>>>>,
}

#[derive(Serialize)]
struct SettingItem<'a> {
    old: &'a str,
    new: &'a str,
}

#[derive(Serialize)]
struct SideItem<'a> {
    id: &'a str,
    name: &'a str,
    origin: String,
    #[serde(flatten)]
    measures: Measures,
}

#[derive(Serialize)]
struct RowItem<'a> {
    change: &'static str,
    old: Option<PlaceItem<'a>>,
    new: Option<PlaceItem<'a>>,
    remark: Option<String>,
}

/// Writes an item of `kernels`.
pub fn write_json(out: &mut Vec<u8>, look: Look, row: &Row<'_>, hunks: Option<Hunks<'_>>) {
    let outcome = row.outcome;
    let [old, new] = [0, 1].map(|side| {
        let name = row.kernels[side].as_ref()?;
        Some(SideItem {
            id: name.id,
            name: &name.kernel.name,
            origin: name.origin.to_string(),
            measures: outcome.measures[side],
        })
    });
    let changes = hunks.map(|hunks| {
        let mut counts = BTreeMap::new();
        let changed = hunks.rows.iter().filter(|row| row.change != Change::Same);
        changed.for_each(|row| *counts.entry(row.change.name()).or_default() += 1);
        counts
    });
    let hunks = hunks.map(|hunks| {
        let item = |row: &isascope_analysis::diff::Row| RowItem {
            change: row.change.name(),
            old: row.old.map(|index| hunks.places[0].item(index as usize)),
            new: row.new.map(|index| hunks.places[1].item(index as usize)),
            remark: hunks.remark(row),
        };
        hunks
            .runs(hunks.least_shown(look), 0)
            .into_iter()
            .map(|run| hunks.rows[run].iter().map(item).collect())
            .collect()
    });
    let item = KernelItem {
        identity: Identity::new(&row.latest().subject()),
        status: outcome.status.name(),
        paired_by: outcome.pair.basis.map(|basis| basis.name()),
        ambiguous: outcome.pair.is_ambiguous,
        unknown_instructions: outcome.unknown_instructions,
        old,
        new,
        opcodes: outcome.opcodes.iter().map(|(opcode, count)| (opcode.as_str(), *count)).collect(),
        settings: outcome
            .settings
            .iter()
            .map(|(name, [old, new])| (*name, SettingItem { old, new }))
            .collect(),
        changes,
        hunks,
    };
    write_item(out, &item);
}

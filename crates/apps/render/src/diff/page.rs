//! A comparison as the documents of the page.

use std::cmp::Reverse;

use isascope_analysis::diff::Status;
use serde_json::{Value, json};

use super::summary::{COLUMNS, cell, describe_changes, describe_measures, title};
use super::{Hunks, Look, Row, Summary, digest};
use crate::page::{key, to_json};
use crate::places::{position, short};
use crate::{Tone, printable};

const MAX_GROUPS: usize = 200;
const MAX_OPCODES: usize = 4;

/// The overview. `held` says of each row whether the page has its instructions.
pub fn page_index(
    summary: Summary<'_>,
    held: &[bool],
    errors: &[String],
    note: Option<&str>,
) -> Vec<u8> {
    let columns = Vec::from_iter(
        COLUMNS
            .into_iter()
            .filter(|it| summary.rows.iter().any(|row| !cell(row.outcome, it.0).1.is_empty())),
    );
    let rows = summary.rows.iter().zip(held).map(|(row, is_held)| {
        let cells = columns.iter().map(|it| match cell(row.outcome, it.0) {
            (Tone::Removed, text) => json!([text, "worse"]),
            (Tone::Remark, text) => json!([text, "better"]),
            (_, text) => json!([text, ""]),
        });
        json!({
            "key": key(row.latest().id),
            "name": printable(&title(row, str::to_owned)),
            "target": row.latest().target(),
            "status": row.outcome.status.name(),
            "cells": Value::from_iter(cells),
            "mix": describe_changes(row.outcome, MAX_OPCODES),
            "hasCode": row.outcome.code_status >= Some(Status::RenamedRegisters),
            "isHeld": is_held,
        })
    });
    let headings = Value::from_iter(columns.iter().map(|it| it.2.trim_end_matches(':')));
    to_json(
        &json!({"kind": "compare", "totals": summary.totals(), "headings": headings, "rows": Value::from_iter(rows), "errors": errors, "note": note}),
    )
}

/// The instructions of one pair.
pub fn page_kernel(look: Look, row: &Row<'_>, hunks: Hunks<'_>) -> Vec<u8> {
    let rows = hunks.rows.iter();
    let [old, new] = [0, 1].map(|side| {
        let indexes = rows.clone().map(|row| [row.old, row.new][side]);
        json!({
            "places": Value::from_iter(indexes.clone().map(|it| Some(position(hunks.places[side].code, it? as usize)))),
            "texts": Value::from_iter(indexes.map(|it| Some(hunks.text(side, it?)))),
        })
    });
    let least = hunks.least_shown(look);
    let groups = digest::groups(hunks, least);
    let shown = groups.iter().take(MAX_GROUPS).map(|((what, line), (count, Reverse(first)))| {
        let text = line.and_then(hunks.places[Hunks::latest(&hunks.rows[*first]).0].source.text);
        json!({"what": what, "count": count, "row": first, "at": line.map(short), "text": text})
    });
    to_json(&json!({
        "name": printable(&title(row, str::to_owned)),
        "target": row.latest().target(),
        "status": row.outcome.status.name(),
        "facts": Value::from_iter(describe_measures(row.outcome)),
        "unknown": row.outcome.unknown_instructions,
        "opcodes": row.outcome.opcodes,
        "old": old,
        "new": new,
        "changes": Value::from_iter(rows.clone().map(|row| row.change.name())),
        "remarks": Value::from_iter(rows.clone().map(|row| hunks.remark(row))),
        "lines": Value::from_iter(rows.map(|row| hunks.line_of(row).map(short))),
        "showsScheduling": least == Status::Rescheduled,
        "groups": Value::from_iter(shown),
        "moreGroups": groups.len().saturating_sub(MAX_GROUPS),
    }))
}

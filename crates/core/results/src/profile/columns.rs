//! A profile beside a listing: its columns, and notes at the instructions that wait the most.

use isascope_analysis::profile::Measured;
use isascope_model::profile::{Count, Counts, Method};
use isascope_model::{Code, Note, NoteKind};

use super::words::percent;
use crate::column::Column;
use crate::places::{mnemonic, position};

/// A stall has a note from this part of the samples on.
const NOTED_DIVISOR: u64 = 100;

/// Those that the profile has anything for.
pub fn columns(measured: &Measured) -> Vec<Column> {
    let profile = &measured.profile;
    let column =
        |name: &str, heading: &str, meaning: &str, value: &dyn Fn(&Counts) -> Option<f64>| Column {
            name: name.to_owned(),
            heading: heading.to_owned(),
            meaning: format!("Measured: {meaning}"),
            basis: "measured",
            values: measured.counts.iter().map(value).collect(),
            registers: None,
        };
    let unit = profile.method.unit();
    let meaning = match profile.method {
        Method::ThreadTrace => "the cycles that waves spent at it and just before it",
        _ => "the samples that found a warp at it",
    };
    let mut all = Vec::new();
    all.extend(profile.has(Count::Executed).then(|| {
        column("executed", "executed", "how often a warp executed it", &|it| {
            Some(it[Count::Executed] as f64)
        })
    }));
    if measured.samples() > 0 {
        all.push(column(unit, unit, meaning, &|it| Some(it.samples() as f64)));
        all.push(Column {
            meaning: format!(
                "Estimated: the {unit} that are charged to it, wherever they were taken"
            ),
            basis: "estimated",
            values: measured.caused.iter().map(|&it| Some(it as f64)).collect(),
            ..column("caused", "~caused", "", &|_| None)
        });
    }
    let tenths = |value: f64| (value * 10.0).round() / 10.0;
    let lanes = column("lanes", "lanes", "the mean number of active lanes", &|it| {
        measured.lanes(it, Count::Lanes).map(tenths)
    });
    let mut known = lanes.values.iter().flatten();
    let varies = known.next().is_some_and(|first| known.any(|it| it != first));
    all.extend(varies.then_some(lanes));
    let ratio = |it: &Counts| {
        let pairs =
            [(Count::Wavefronts, Count::IdealWavefronts), (Count::Sectors, Count::IdealSectors)];
        let known = pairs.into_iter().filter(|pair| it[pair.1] > 0);
        known.map(|(actual, ideal)| tenths(it[actual] as f64 / it[ideal] as f64)).reduce(f64::max)
    };
    let meaning = "its wavefronts or sectors, as a multiple of those that its bytes need";
    let excess = column("times_ideal", "x ideal", meaning, &ratio);
    all.extend(excess.values.iter().any(|&it| it > Some(1.0)).then_some(excess));
    all
}

/// Such as `41% long_scoreboard, for 0x00d0 LDG.E`.
pub fn notes(code: &Code, measured: &Measured) -> Vec<Note> {
    let stalls = measured.charges.chunk_by(|a, b| (a.at, &a.reason) == (b.at, &b.reason));
    Vec::from_iter(stalls.filter_map(|all| {
        let (samples, chief) =
            (all.iter().map(|it| it.samples).sum::<u64>(), all.iter().max_by_key(|it| it.samples)?);
        let is_noted = samples > measured.samples() / NOTED_DIVISOR && !chief.kind.is_diffuse();
        let mut text = is_noted
            .then(|| format!("{} {}", percent(samples, measured.samples()), chief.reason.name))?;
        text.extend(
            chief
                .cause
                .filter(|&it| it != chief.at)
                .map(|it| format!(", for {} {}", position(code, it), mnemonic(code, it))),
        );
        text.extend((all.len() > 1).then(|| format!(" and {} more", all.len() - 1)));
        Some(Note { offset: code.offset(chief.at), kind: NoteKind::Stall, text })
    }))
}

//! A baseline's file: JSON with a kernel on each line, sorted, so that a change can be reviewed.

use std::fmt::Write;

use isascope_model::stable_name;
use serde::Deserialize;
use serde_json::Value;

use super::{Baseline, Bounds, Key, Record};
use crate::{Error, Measures, Metric};

/// The newest format that can be read, and the one that is written.
const VERSION: u64 = 2;

/// Why a text is no baseline that can be used.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    /// It is corrupt, or something else.
    #[error("it is not a baseline, or is corrupt")]
    Corrupt(#[from] Error),
    /// A later release wrote it.
    #[error("it is a baseline of version {0}, and this isascope reads up to version {VERSION}")]
    Newer(u64),
}

#[derive(Deserialize)]
struct Header {
    isascope_baseline: std::num::NonZeroU64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "isascope_baseline")]
    _version: u64,
    #[serde(rename = "schema", default)]
    _schema: u64,
    kernels: Vec<Line>,
}

/// A measure that is not known is `null`. One that is left out is a fault, not a licence.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    name: String,
    arch: Option<String>,
    variant: Option<String>,
    file: Option<String>,
    #[serde(deserialize_with = "Option::deserialize")]
    spills: Option<bool>,
    #[serde(deserialize_with = "Option::deserialize")]
    spill_bytes: Option<u64>,
    #[serde(deserialize_with = "Option::deserialize")]
    waves: Option<u64>,
    #[serde(deserialize_with = "Option::deserialize")]
    stack_bytes: Option<u64>,
    #[serde(deserialize_with = "Option::deserialize")]
    registers: Option<u64>,
    sgprs: Option<u64>,
    #[serde(deserialize_with = "Option::deserialize")]
    shared_bytes: Option<u64>,
    #[serde(deserialize_with = "Option::deserialize")]
    code_bytes: Option<u64>,
    hot_loop: Option<Bounds>,
    #[serde(default)]
    at_best: Vec<String>,
    /// That of the file that it was carried over from.
    version: Option<u64>,
}

impl Record {
    fn from_line(it: Line, version: u64) -> Self {
        let key =
            Key { name: stable_name(&it.name).into_owned(), arch: it.arch, variant: it.variant };
        let values = [
            it.spills.map(u64::from),
            it.spill_bytes,
            it.waves,
            it.stack_bytes,
            it.registers,
            it.sgprs,
            it.shared_bytes,
            it.code_bytes,
        ];
        let is_at_best = Metric::ALL.map(|metric| it.at_best.iter().any(|it| it == metric.field()));
        let is_version_1 = it.version.unwrap_or(version) == 1;
        Self {
            key,
            file: it.file,
            measures: Measures { values, is_at_best },
            bounds: it.hot_loop,
            is_version_1,
        }
    }
}

impl Baseline {
    /// Reads a file's text.
    pub fn parse(text: &[u8]) -> Result<Self, Refusal> {
        let version =
            serde_json::from_slice::<Header>(text).map_err(Error::from)?.isascope_baseline.get();
        if version > VERSION {
            return Err(Refusal::Newer(version));
        }
        let file: File = serde_json::from_slice(text).map_err(Error::from)?;
        let mut records =
            Vec::from_iter(file.kernels.into_iter().map(|it| Record::from_line(it, version)));
        records.sort_unstable();
        Ok(Self(records))
    }

    /// The text of its file.
    pub fn to_text(&self) -> String {
        let mut text = format!("{{\"schema\":1,\"isascope_baseline\":{VERSION},\"kernels\":[");
        for (at, Record { key, file, measures, bounds, is_version_1 }) in self.0.iter().enumerate()
        {
            let names = [("arch", &key.arch), ("variant", &key.variant), ("file", file)];
            let names = names
                .into_iter()
                .filter_map(|(field, it)| Some((field, Value::from(it.as_deref()?))));
            let metrics = Metric::ALL
                .into_iter()
                .filter(|&it| it != Metric::Sgprs || measures.get(it).is_some());
            text += if at == 0 { "\n" } else { ",\n" };
            let _ = write!(text, "{{\"name\":{}", Value::from(key.name.as_str()));
            for (field, value) in names.chain(metrics.map(|it| (it.field(), measures.json(it)))) {
                let _ = write!(text, ",\"{field}\":{value}");
            }
            if let Some(Ok(bounds)) = bounds.map(|it| serde_json::to_string(&it)) {
                let _ = write!(text, ",\"hot_loop\":{bounds}");
            }
            let at_best = Vec::from_iter(measures.at_best().map(Metric::field));
            if !at_best.is_empty() {
                let _ = write!(text, ",\"at_best\":{}", Value::from(at_best));
            }
            text += if *is_version_1 { ",\"version\":1}" } else { "}" };
        }
        text + "\n]}\n"
    }
}

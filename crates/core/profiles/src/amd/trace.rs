//! The table of a thread trace, as CSV or as `code.json`. The latter can hold samples instead.

use isascope_model::profile::{Count, Counts, Method, Reason, Stall};
use serde::Deserialize;
use serde_json::Value;

use super::functions::{self, Row};
use super::reasons;
use crate::error::Error;
use crate::limits::MAX_REASONS;
use crate::recording::Recording;
use crate::table;

struct Reasons([Reason; 3]);

impl Reasons {
    fn new() -> Self {
        let all =
            [("stall", Stall::TracedStall), ("issue", Stall::TracedIssue), ("idle", Stall::Idle)];
        Self(all.map(|(name, stall)| Reason::new(name, stall)))
    }

    /// The latency includes the stall, and not the idle cycles.
    fn counts(&self, [hits, latency, stall, idle]: [u64; 4]) -> Counts {
        let (mut counts, stall) = (Counts::default(), stall.min(latency));
        counts[Count::Executed] = hits;
        for (reason, cycles) in self.0.iter().zip([stall, latency - stall, idle]) {
            counts.stall(reason, cycles);
        }
        counts
    }
}

pub(crate) fn read_table(text: &[u8]) -> Result<Vec<Recording>, Error> {
    let (start, delimiter) =
        table::find_heading(text, &["Vaddr", "Instruction"]).ok_or(Error::Empty)?;
    let mut records = table::rows(text, start, delimiter);
    let heading = records.next().ok_or(Error::Empty)??;
    let needed = |name| {
        heading.column(name).ok_or_else(|| heading.error(format!("the column {name} is missing")))
    };
    let (address, instruction) = (needed("Vaddr")?, needed("Instruction")?);
    let (hits, latency) = (needed("Hitcount")?, needed("Latency")?);
    let [object, stall, idle, source] =
        ["CodeObj", "Stall", "Idle", "Source"].map(|it| heading.column(it));
    let (reasons, mut rows) = (Reasons::new(), Vec::new());
    for record in records {
        let record = record?;
        record.check_length(&heading)?;
        let count = |column: Option<usize>| column.map_or(Ok(0), |it| record.count(&heading, it));
        rows.push(Row {
            line: record.line,
            code_object: count(object)?,
            address: count(Some(address))?,
            text: record.text(instruction).into_owned(),
            source: source.map(|it| record.text(it).into_owned()).unwrap_or_default(),
            counts: reasons.counts([
                count(Some(hits))?,
                count(Some(latency))?,
                count(stall)?,
                count(idle)?,
            ]),
        });
    }
    functions::recordings(&rows, Method::ThreadTrace)
}

#[derive(Deserialize)]
struct CodeJson {
    code: Option<Vec<Vec<Value>>>,
    header: Header,
    version: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Header {
    Joined(String),
    Apart(Vec<String>),
}

pub(crate) fn read_json(text: &[u8]) -> Result<Vec<Recording>, Error> {
    let CodeJson { code, header, version } = serde_json::from_slice(text)?;
    if let Some(found) = version.filter(|it| it.split('.').next() != Some("3")) {
        return Err(Error::Version {
            what: "code.json",
            found: format!("{found:.20}"),
            known: "3",
        });
    }
    let names = match &header {
        Header::Joined(all) => Vec::from_iter(all.split(',').map(str::trim)),
        Header::Apart(all) => all.iter().map(String::as_str).collect(),
    };
    let column = |name: &str| names.iter().take(MAX_REASONS).position(|it| *it == name);
    let (reasons, mut rows) = (Reasons::new(), Vec::new());
    let mut methods = [false; 3];
    for (cells, line) in code.unwrap_or_default().iter().zip(1..) {
        let wrong = |name: &str| Error::Json(format!("row {line} has no proper {name}"));
        let cell = |name: &str| column(name).map(|at| cells.get(at).unwrap_or(&Value::Null));
        let count =
            |name: &str| cell(name).map_or(Some(0), Value::as_u64).ok_or_else(|| wrong(name));
        let text = |name: &str| cell(name).and_then(Value::as_str).map(str::to_owned);
        let mut counts =
            reasons.counts([count("Hit")?, count("Latency")?, count("Stall")?, count("Idle")?]);
        let traced = counts.samples();
        methods[0] |= counts.greatest() > 0;
        let by_reason = cell("Stall_Reasons").and_then(Value::as_array).into_iter().flatten();
        for (number, samples) in by_reason.take(MAX_REASONS).enumerate() {
            counts.stall(
                &reasons::numbered(number),
                samples.as_u64().ok_or_else(|| wrong("Stall_Reasons"))?,
            );
        }
        let explained = counts.samples() - traced;
        counts.stall(&reasons::issued(), count("PC_Issued")?);
        methods[1] |= counts.samples() > traced;
        let unexplained = count("PC_Stalled")?.saturating_sub(explained);
        counts.stall(&reasons::unknown(), unexplained);
        methods[2] |= unexplained > 0;
        rows.push(Row {
            line,
            code_object: count("Codeobj")?,
            address: cell("Vaddr").and_then(Value::as_u64).ok_or_else(|| wrong("Vaddr"))?,
            text: text("ISA").ok_or_else(|| wrong("ISA"))?,
            source: text("Source").unwrap_or_default(),
            counts,
        });
    }
    let method = match methods {
        [true, ..] => {
            // Samples and cycles do not add up, and the trace tells more.
            let is_traced = |reason: &Reason| reasons.0.contains(reason);
            rows.iter_mut().for_each(|it| it.counts.stalls.retain(|reason, _| is_traced(reason)));
            Method::ThreadTrace
        }
        [_, false, true] => Method::HostTrapSampling,
        _ => Method::StochasticSampling,
    };
    functions::recordings(&rows, method).map_err(|error| match error {
        Error::Row { line, problem } => Error::Json(format!("row {line}: {problem}")),
        other => other,
    })
}

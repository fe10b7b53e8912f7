//! The findings as the page shows them: each with rows that lead to its instructions.

use isascope_analysis::findings::{Detail, Finding, Spills};
use isascope_model::{InstId, SourceLine};
use isascope_results::explain::{Report, words};
use isascope_results::places::{mnemonic, position, short};
use isascope_results::words::counted;
use schemars::JsonSchema;
use serde::Serialize;

use crate::explain::text::alike_sites;

const MAX_ROWS: usize = 12;

#[derive(Serialize, JsonSchema)]
pub(crate) struct Card {
    severity: &'static str,
    kind: &'static str,
    /// Its share of a profile, or of the bound.
    cost: Option<String>,
    title: String,
    advice: String,
    parts: Vec<Argument>,
}

/// Sentences, and the places that bear them out.
#[derive(Serialize, JsonSchema)]
struct Argument {
    sentences: Vec<String>,
    places: Vec<Evidence>,
    /// The places that are left out.
    more: usize,
}

#[derive(Serialize, JsonSchema)]
struct Evidence {
    what: String,
    /// Its source line or else its first instruction, and the text of that line.
    at: String,
    text: Option<String>,
    rows: Vec<usize>,
}

impl Argument {
    fn new(sentences: Vec<String>, places: impl ExactSizeIterator<Item = Evidence>) -> Self {
        let more = places.len().saturating_sub(MAX_ROWS);
        Self { sentences, places: places.take(MAX_ROWS).collect(), more }
    }
}

fn place(
    report: Report<'_>,
    what: String,
    line: Option<SourceLine<'_>>,
    rows: Vec<InstId>,
) -> Evidence {
    let (code, source) = (report.places.code, report.places.source);
    let first =
        || rows.first().map_or("the kernel's start".to_owned(), |&index| position(code, index));
    let (at, text) = (line.map_or_else(first, short), line.and_then(source.text));
    Evidence { what, at, text, rows: rows.into_iter().map(InstId::as_usize).collect() }
}

fn in_loops(depth: u32) -> String {
    match depth {
        0 => String::new(),
        1 => " in a loop".to_owned(),
        _ => format!(" in {depth} loops"),
    }
}

pub(crate) fn cards(report: Report<'_>, findings: &[Finding<'_>]) -> Vec<Card> {
    Vec::from_iter(findings.iter().map(|finding| {
        let words::Words { title, evidence, advice } = words::describe(report, finding);
        let parts = match &finding.detail {
            Detail::Spills(spills) => spill_parts(report, finding, spills, evidence),
            _ => vec![Argument::new(evidence, sites(report, finding))],
        };
        let (severity, kind) = (finding.severity.name(), finding.detail.name());
        Card {
            severity,
            kind,
            cost: words::cost(report.explanation, finding),
            title,
            advice,
            parts,
        }
    }))
}

/// Sites of one line and one opcode share a place, unless their remarks differ.
fn sites(report: Report<'_>, finding: &Finding<'_>) -> impl ExactSizeIterator<Item = Evidence> {
    alike_sites(report, finding, true).into_iter().map(move |(all, rows)| {
        let count = if rows.len() > 1 { format!("{} × ", rows.len()) } else { String::new() };
        let (opcode, loops) = (mnemonic(report.places.code, rows[0]), in_loops(all.loop_depth));
        let remark = all.remark.map(|remark| format!(": {remark}")).unwrap_or_default();
        place(report, format!("{count}{opcode}{loops}{remark}"), all.line, rows)
    })
}

fn spill_parts(
    report: Report<'_>,
    finding: &Finding<'_>,
    spills: &Spills<'_>,
    evidence: Vec<String>,
) -> Vec<Argument> {
    let lines = spills.lines.iter().map(|it| {
        let own = finding.sites.iter().filter(|site| {
            (site.loop_depth, report.places.own_line(site.index)) == (it.loop_depth, it.line)
        });
        let (stores, loads) =
            (counted(it.count.stores, "spill"), counted(it.count.loads, "reload"));
        let what = format!("{stores}, {loads}{}", in_loops(it.loop_depth));
        place(report, what, it.line, own.map(|site| site.index).collect())
    });
    let cause = spills.demand.as_ref().map(|demand| {
        let makers = demand.makers.iter().map(|maker| {
            let by =
                maker.index.map(|index| format!(" from {}", mnemonic(report.places.code, index)));
            let mut what = counted(maker.registers as usize, "register") + &by.unwrap_or_default();
            what.extend((maker.spilled > 0).then(|| format!(", {} spilled", maker.spilled)));
            place(report, what, maker.line, maker.index.into_iter().collect())
        });
        let mut cause = format!("cause: {}", words::cause(report, demand));
        if let spilled @ 1.. = demand.spilled() {
            cause +=
                &format!(". The listing's count leaves out the {spilled} that are spilled there");
        }
        Argument::new(vec![cause], makers)
    });
    cause.into_iter().chain([Argument::new(evidence, lines)]).collect()
}

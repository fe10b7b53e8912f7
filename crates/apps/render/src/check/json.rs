//! A check as JSON.

use isascope_check::coverage::Coverage;
use isascope_check::{Measures, Problem};
use serde::Serialize;
use serde_json::{Value, json};

use super::Report;
use crate::json::{Identity, end, write_item};

#[derive(Serialize)]
struct KernelItem<'a> {
    #[serde(flatten)]
    identity: Identity<'a>,
    verdict: Option<&'static str>,
    #[serde(flatten)]
    measures: Measures,
    problems: Vec<Value>,
}

fn problem(problem: &Problem) -> Value {
    json!({
        "verdict": problem.verdict.name(),
        "check": problem.check,
        "metric": problem.metric.map(|metric| metric.field()),
        "message": problem.message,
        "source": problem.source.as_ref().map(|(file, line)| json!({"file": file, "line": line})),
    })
}

fn coverage(report: Report<'_>, coverage: &Coverage) -> Value {
    let kernels = coverage.kernels.iter().map(|covered| {
        let name = &report.kernels[covered.kernel].name;
        let forms = covered.available.iter().map(|(kind, arch)| json!({"kind": kind.name(), "arch": arch.map(|it| it.to_string())}));
        json!({"id": name.id, "name": name.kernel.name, "runs": covered.support.name(), "reason": super::obstacle(coverage.gpu, covered), "available": Value::from_iter(forms)})
    });
    json!({"gpu": coverage.gpu.to_string(), "kernels": Value::from_iter(kernels), "other_vendor": coverage.foreign,
        "other_gpus": coverage.for_other_gpus,
        "link_inputs": coverage.link_inputs,
        "ptx_version": coverage.ptx_version.map(|(major, minor)| format!("{major}.{minor}")),
        "driver": super::driver(coverage),
    })
}

/// Writes the whole document.
pub fn write_json(out: &mut Vec<u8>, report: Report<'_>) {
    let problems = Value::from_iter(report.general.iter().map(problem));
    let gpus = Value::from_iter(report.coverage.iter().map(|each| coverage(report, each)));
    let verdict = report.verdict.name();
    out.extend(format!(r#"{{"schema":1,"verdict":"{verdict}","problems":{problems},"runs_on":{gpus},"kernels":["#).bytes());
    let mut items = Vec::new();
    for checked in report.kernels {
        let item = KernelItem {
            identity: Identity::new(&checked.name.subject()),
            verdict: checked.verdict().map(|verdict| verdict.name()),
            measures: checked.measures,
            problems: checked.problems.unwrap_or_default().iter().map(problem).collect(),
        };
        write_item(&mut items, &item);
    }
    out.extend(items.strip_prefix(b",").unwrap_or_default());
    out.extend(end(report.errors, None).bytes());
}

//! A check in SARIF 2.1.0, which code hosts show beside the source.

use std::collections::BTreeSet;
use std::path::Path;

use isascope_check::{Problem, Verdict};
use isascope_results::words::printable;
use serde_json::{Value, json};

use super::report::{Entry, Report};

/// GitHub refuses a run with more.
const MAX_RESULTS: usize = 25_000;

pub(super) fn log(report: Report<'_>) -> String {
    let folder = std::env::current_dir().unwrap_or_default();
    // A host shows only results, so a run that could not read its input must not look clean.
    let unread = Vec::from_iter(report.checked.errors.iter().map(|error| {
        let source =
            error.origin.as_ref().map(|origin| (origin.file().to_string_lossy().into_owned(), 1));
        Problem { source, ..Problem::unsure("input", error.to_string()) }
    }));
    let mut problems = report.problems();
    problems.extend(unread.iter().map(|problem| (None, problem)));
    let rest;
    if problems.len() > MAX_RESULTS {
        let left_out = problems.split_off(MAX_RESULTS - 1);
        let message =
            format!("{} more problems are left out; --format json has them all", left_out.len());
        rest = Problem { verdict: left_out[0].1.verdict, ..Problem::unsure("more", message) };
        problems.push((None, &rest));
    }
    let checks = BTreeSet::from_iter(problems.iter().map(|(_, problem)| problem.check));
    let rules = checks
        .into_iter()
        .map(|id| json!({"id": id, "shortDescription": {"text": format!("isascope check: {id}")}}));
    let errors =
        unread.iter().map(|it| json!({"level": "error", "message": {"text": plain(&it.message)}}));
    let results = problems.iter().map(|&entry| result(report, entry, &folder));
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "isascope", "version": env!("CARGO_PKG_VERSION"), "rules": Value::from_iter(rules)}},
            "invocations": [{"executionSuccessful": report.checked.errors.is_empty(), "toolExecutionNotifications": Value::from_iter(errors)}],
            "results": Value::from_iter(results),
        }],
    });
    format!("{log:#}\n")
}

fn result(report: Report<'_>, (name, problem): Entry<'_>, folder: &Path) -> Value {
    // A host refuses a result without a file, so the input stands in for the source.
    let input = name.map(|it| it.origin).or(report.checked.kernels.first().map(|it| it.origin()));
    let input = input.map(|it| it.file().to_string_lossy());
    let file =
        problem.source.as_ref().map(|(file, _)| file.as_str()).or(input.as_deref()).unwrap_or(".");
    let mut location =
        json!({"physicalLocation": {"artifactLocation": {"uri": uri(file, folder)}}});
    if let Some((_, line)) = problem.source {
        location["physicalLocation"]["region"] = json!({"startLine": line});
    }
    let mut text = problem.message.clone();
    if let Some(name) = name {
        location["logicalLocations"] =
            json!([{"name": name.title(), "decoratedName": name.kernel.name, "kind": "function"}]);
        text = format!("{} for {}: {text}", name.title(), name.target());
    }
    let metric = problem.metric.map_or("", |metric| metric.field());
    json!({
        "ruleId": problem.check,
        "level": if problem.verdict == Verdict::Failed { "error" } else { "warning" },
        "message": {"text": plain(&text)},
        "locations": [location],
        "partialFingerprints": {"kernel/v1": format!("{} {} {metric}", name.map_or(&*problem.message, |it| it.id), problem.check)},
    })
}

/// In a message, brackets would make a link and braces a placeholder.
fn plain(text: &str) -> String {
    printable(text)
        .replace('\\', "\\\\")
        .replace('[', "\\[")
        .replace(']', "\\]")
        .replace('{', "{{")
        .replace('}', "}}")
}

/// Relative to `folder` if it lies in that, as a host looks for it in the repository.
fn uri(path: &str, folder: &Path) -> String {
    let relative = Path::new(path).strip_prefix(folder).ok().and_then(Path::to_str);
    let path = relative.unwrap_or(path).replace('\\', "/");
    let (start, rest) = match path.as_bytes() {
        [b'/', ..] => ("file:///".to_owned(), path.trim_start_matches('/')),
        [drive, b':', b'/', ..] if drive.is_ascii_alphabetic() => {
            (format!("file:///{}", &path[..3]), &path[3..])
        }
        _ => (String::new(), path.trim_start_matches("./")),
    };
    let escape = |byte: u8| match byte.is_ascii_alphanumeric() || b"-._~/".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    start + &String::from_iter(rest.bytes().map(escape))
}

//! Checks that ask for one thing.

use isascope_check::Metric;
use isascope_check::limits::{Limit, instruction_pattern};
use isascope_library::check::{CheckOptions, check};
use isascope_library::{Input, Log, Reader};
use isascope_results::types::Check;

fn limited(limit: Limit) -> CheckOptions {
    CheckOptions { limits: vec![limit], ..CheckOptions::default() }
}

pub fn bound(metric: Metric, value: u64) -> CheckOptions {
    limited(Limit::Bound(metric, value))
}

pub fn require(pattern: &str) -> CheckOptions {
    limited(Limit::Require(instruction_pattern(pattern).unwrap()))
}

pub fn forbid(pattern: &str) -> CheckOptions {
    limited(Limit::Forbid(instruction_pattern(pattern).unwrap()))
}

pub fn forbid_findings(name: &str) -> CheckOptions {
    limited(Limit::ForbidFindings(name.to_owned()))
}

pub fn runs_on(gpu: &str) -> CheckOptions {
    CheckOptions { runs_on: vec![gpu.parse().unwrap()], ..CheckOptions::default() }
}

#[track_caller]
pub fn checked_with(reader: &Reader, options: &CheckOptions, input: impl Into<Input>) -> Check {
    let mut log = Log::default();
    check(&reader.build([input], &mut log), options, &mut log).unwrap()
}

#[track_caller]
pub fn checked(options: &CheckOptions, input: impl Into<Input>) -> Check {
    checked_with(&Reader::new(), options, input)
}

#[track_caller]
pub fn verdict(options: &CheckOptions, input: impl Into<Input>) -> &'static str {
    checked(options, input).verdict
}

/// A line for each problem and each error.
pub fn messages(check: &Check) -> String {
    let problems = check.problems.iter().chain(check.kernels.iter().flat_map(|it| &it.problems));
    let problems = problems.map(|it| format!("{} {}: {}\n", it.verdict, it.check, it.message));
    problems.chain(check.errors.iter().map(|it| format!("{}\n", it.message))).collect()
}

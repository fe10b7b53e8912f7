//! Holds each kernel against the rules that choose it, and finds the source lines of its problems.

use std::sync::Arc;

use isascope_analysis::findings::Explanation;
use isascope_check::limits::{Facts, Limit, Rule};
use isascope_check::{Metric, Problem};
use isascope_model::InstId;

use super::problems::Problems;
use super::selection;
use crate::analysis::{Analysis, Detail, Loader};
use crate::arguments::Arguments;
use crate::build::Build;
use crate::filter::{Filter, Pattern};
use crate::kernel::Kernel;
use crate::log::Log;
use crate::source_text::Quote;
use crate::tally::Event;

/// A kernel, each rule and limit that it is held against, all by index, and the problems that other
/// checks have found in it.
type Task = (usize, Vec<(usize, usize)>, Vec<Problem>);

pub(super) fn apply(
    build: &Build,
    rules: Vec<Rule>,
    wants_lines: bool,
    found: &mut Problems,
    log: &mut Log,
) {
    let kernels = &build.kernels;
    let chosen = if rules.is_empty() { Vec::new() } else { selection::for_limits(kernels) };
    let mut duties = vec![Vec::new(); kernels.len()];
    for (number, rule) in rules.iter().enumerate() {
        let patterns = rule.kernels.iter().map(|text| Pattern::new(text)).collect();
        let filter =
            Filter { architectures: rule.architectures.clone(), patterns, ..Filter::default() };
        let kernel = |at: usize| &kernels[at].model;
        let is_wanted = |&&at: &&usize| {
            let variant = kernel(at).launch.as_ref().map(|it| &*it.variant);
            filter.wants_arch(kernel(at).arch) && filter.wants_kernel(&kernel(at).name, variant)
        };
        let matched = Vec::from_iter(chosen.iter().filter(is_wanted).copied());
        if matched.is_empty() {
            let message = format!("{} matches no kernel", rule.title);
            found.general.push(Problem::unsure("rule", message));
            continue;
        }
        for (position, limit) in rule.limits.iter().enumerate() {
            let bound = matched.iter().filter(|&&at| limit.applies_to(kernel(at)));
            if bound.inspect(|&&at| duties[at].push((number, position))).count() == 0 {
                let message =
                    format!("this limit of {} applies to none of its kernels", rule.title);
                found.general.push(Problem::unsure(limit.name(), message));
            }
        }
    }
    let tasks = duties.into_iter().enumerate().filter_map(|(at, duties)| {
        let earlier = found.by_kernel[at].take_if(|it| !it.is_empty());
        let is_due = !duties.is_empty() || earlier.is_some();
        is_due.then(|| (kernels[at].weight(), (at, duties, earlier.unwrap_or_default())))
    });
    let tasks = Vec::from_iter(tasks);
    let loader = build.reader.loader(&Quote::Nothing, log);
    let arguments = rules.iter().map(|rule| Arguments::new(&rule.launch)).collect();
    let checker =
        Arc::new(Checker { kernels: Arc::clone(kernels), rules, arguments, loader, wants_lines });
    let own = Arc::clone(&checker);
    let work = move |task: Task| (task.0, own.check(task));
    for (at, (problems, events)) in build.reader.workers.map_kernels(tasks.into_iter(), work) {
        found.by_kernel[at] = Some(problems);
        log.add(events);
    }
    found.general.extend(checker.unused_arguments());
    log.sum_up();
}

struct Checker {
    kernels: Arc<Vec<Kernel>>,
    rules: Vec<Rule>,
    /// For each rule.
    arguments: Vec<Arguments>,
    loader: Loader,
    wants_lines: bool,
}

impl Checker {
    fn check(&self, (at, duties, mut problems): Task) -> (Vec<Problem>, Vec<Event>) {
        let (entry, mut events) = (&self.kernels[at], Vec::new());
        let limits = duties
            .iter()
            .map(|&(rule, limit)| (&self.rules[rule].limits[limit], &self.rules[rule].launch));
        let (plain, on_code): (Vec<_>, Vec<_>) =
            limits.partition(|(limit, _)| matches!(limit, Limit::Bound(..)));
        let bare = Facts { kernel: &entry.model, code: None, explanation: None };
        problems.extend(plain.iter().filter_map(|(limit, launch)| limit.check(bare, launch)));
        if on_code.is_empty() {
            if self.wants_lines && !problems.is_empty() {
                // The verdict stands without a line.
                let _ = entry.analyse(&self.loader, Detail::Named, &mut Vec::new(), |analysis| {
                    locate(analysis, &mut problems);
                    Ok(())
                });
            }
            return (problems, events);
        }
        let result = entry.analyse(&self.loader, Detail::Named, &mut events, |analysis| {
            let (kernel, code) = (&entry.model, analysis.code());
            for same_launch in on_code.chunk_by(|a, b| a.1 == b.1) {
                let mut explanation = None;
                for (limit, launch) in same_launch {
                    if explanation.is_none() && matches!(limit, Limit::ForbidFindings(_)) {
                        explanation = Some(analysis.static_findings(launch)?);
                    }
                    let facts =
                        Facts { kernel, code: Some(code), explanation: explanation.as_ref() };
                    problems.extend(limit.check(facts, launch));
                }
                if let Some(memory) = explanation.as_ref().and_then(Explanation::accesses) {
                    duties.iter().for_each(|&(rule, _)| self.arguments[rule].note(memory));
                }
            }
            locate(analysis, &mut problems);
            Ok(())
        });
        if let Err(error) = result {
            problems.extend(on_code[0].0.check(bare, on_code[0].1));
            events.push(Event::Failed(error));
        }
        (problems, events)
    }

    /// With a mistyped argument, the verdict would rest on its stand-in.
    fn unused_arguments(&self) -> impl Iterator<Item = Problem> {
        let has_findings =
            |rule: &Rule| rule.limits.iter().any(|it| matches!(it, Limit::ForbidFindings(_)));
        let rules = self.rules.iter().zip(&self.arguments).filter(move |it| has_findings(it.0));
        rules.flat_map(|(rule, arguments)| {
            arguments.unused().map(|given| {
                Problem::unsure(
                    "rule",
                    format!("{given} names no argument of the kernels of {}", rule.title),
                )
            })
        })
    }
}

/// Gives each problem the line of its instruction, of the first spill, or of the kernel's start.
fn locate(analysis: &Analysis<'_>, problems: &mut [Problem]) {
    let (code, map) = (analysis.code(), &analysis.context.source);
    if map.is_empty() {
        return;
    }
    let line = |index: InstId| map.own_line_at(code.offset(index));
    for problem in problems {
        let spills = matches!(problem.metric, Some(Metric::Spills | Metric::SpillBytes))
            .then(|| &analysis.context.idioms().spills);
        let spills = spills.into_iter().flatten().map(|spill| spill.index);
        let found = problem
            .instruction
            .into_iter()
            .chain(spills)
            .chain(InstId::up_to(code.len()))
            .find_map(line);
        problem.source = found.map(|line| (line.file.to_owned(), line.line));
    }
}

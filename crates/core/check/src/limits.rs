//! Limits on a kernel's resources, instructions and findings.

use isascope_analysis::findings::{Detail, Explanation, Severity};
use isascope_analysis::occupancy::{GivenLaunch, Source, occupancy};
use isascope_model::{Arch, Code, Kernel};
use regex::bytes::{Regex, RegexBuilder};

use crate::blind_spots::{is_excerpt, unseen_by_name, unseen_findings};
use crate::{Figure, Gap, Metric, Problem};

/// Limits, and the kernels that they are for.
#[derive(Clone, Debug, Default)]
pub struct Rule {
    /// What messages call it, such as `the rule at line 4`.
    pub title: String,
    /// Patterns of names. None stands for every kernel.
    pub kernels: Vec<String>,
    /// None stands for every architecture.
    pub architectures: Vec<Arch>,
    /// How those kernels are launched.
    pub launch: GivenLaunch,
    /// What must hold of each.
    pub limits: Vec<Limit>,
}

/// One thing that must hold.
#[derive(Clone, Debug)]
pub enum Limit {
    /// A metric is no worse than this.
    Bound(Metric, u64),
    /// An instruction matches.
    Require(Regex),
    /// No instruction matches.
    Forbid(Regex),
    /// There is no finding of this kind, or of this severity or a higher one.
    ForbidFindings(String),
}

/// Compiles a pattern for the text of instructions.
pub fn instruction_pattern(text: &str) -> Result<Regex, String> {
    if text.is_empty() {
        return Err("an empty pattern matches every instruction".to_owned());
    }
    RegexBuilder::new(text).unicode(false).build().map_err(|error| {
        let error = error.to_string();
        let cause = error.rsplit("error: ").next().unwrap_or_default();
        format!("{text:?} is not a regular expression: {cause}")
    })
}

/// Accepts the name of a kind of finding, or of a severity.
pub fn finding_name(text: &str) -> Result<String, String> {
    let names = Vec::from_iter(Detail::NAMES.into_iter().chain(Severity::ALL.map(Severity::name)));
    match names.contains(&text) {
        true => Ok(text.to_owned()),
        false => Err(format!("{text:?} is not one of {}", names.join(", "))),
    }
}

/// What limits are held against. The last two are there only if a limit needs them.
#[derive(Clone, Copy, Debug)]
pub struct Facts<'kernel> {
    /// Its resources.
    pub kernel: &'kernel Kernel,
    /// Its instructions.
    pub code: Option<&'kernel Code>,
    /// Its findings.
    pub explanation: Option<&'kernel Explanation<'kernel>>,
}

impl Limit {
    /// Those bounds that are given, in the order of [`Metric::ALL`].
    pub fn bounds(values: [Option<u64>; Metric::ALL.len()]) -> Vec<Self> {
        let given = Metric::ALL.into_iter().zip(values);
        given.filter_map(|(metric, it)| Some(Self::Bound(metric, it?))).collect()
    }

    /// Its key in a file, and its flag.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Bound(metric, _) => metric.limit(),
            Self::Require(_) => "require",
            Self::Forbid(_) => "forbid",
            Self::ForbidFindings(_) => "forbid-findings",
        }
    }

    /// Whether it matters to it that a kernel has dynamic shared memory.
    pub fn rests_on_launch(&self) -> bool {
        matches!(self, Self::Bound(Metric::Shared | Metric::Occupancy, _) | Self::ForbidFindings(_))
    }

    /// Whether it says anything about a kernel of this sort.
    pub fn applies_to(&self, kernel: &Kernel) -> bool {
        match self {
            Self::Bound(metric, _) => metric.applies_to(kernel),
            Self::Require(_) => kernel.is_entry != Some(false),
            Self::Forbid(_) | Self::ForbidFindings(_) => true,
        }
    }

    /// What is wrong, unless it holds.
    pub fn check(&self, facts: Facts<'_>, launch: &GivenLaunch) -> Option<Problem> {
        let found = self.check_what_is_there(facts, launch);
        // What is missing can only be a forbidden thing, or a required one.
        let rests_on_absence = found.is_some() == matches!(self, Self::Require(_));
        if rests_on_absence && facts.code.is_some_and(|it| is_excerpt(facts.kernel.kind, it)) {
            let message = "its text is only a part of its code".to_owned();
            return Some(Problem::unsure(self.name(), message));
        }
        found
    }

    fn check_what_is_there(&self, facts: Facts<'_>, launch: &GivenLaunch) -> Option<Problem> {
        let name = self.name();
        let unsure = |message: String| Some(Problem::unsure(name, message));
        let failed_at =
            |instruction, message| Some(Problem { instruction, ..Problem::failed(name, message) });
        match (self, facts.code, facts.explanation) {
            (Self::Bound(metric, bound), ..) => check_bound(*metric, *bound, facts.kernel, launch),
            (Self::Require(pattern) | Self::Forbid(pattern), Some(Code { listing, .. }), _) => {
                let code = listing.code();
                let mut matches =
                    (0..code.len()).filter(|&at| pattern.is_match(listing.text_bytes(&code[at])));
                let unknown = code.iter().filter(|instruction| instruction.is_unknown).count();
                match (self, matches.next()) {
                    (Self::Require(_), Some(_)) => None,
                    (_, Some(first)) => {
                        let text = listing.text(&code[first]).trim_end();
                        let more = match matches.count() {
                            0 => String::new(),
                            count => format!(" and {count} more"),
                        };
                        let message = format!("has {text}{more}, and {pattern} is forbidden");
                        failed_at(Some(first.into()), message)
                    }
                    _ if unknown > 0 => unsure(format!(
                        "{unknown} of its instructions are unknown, and may be {pattern}"
                    )),
                    (Self::Require(_), None) => {
                        failed_at(None, format!("has no instruction that matches {pattern}"))
                    }
                    _ => None,
                }
            }
            (Self::ForbidFindings(wanted), _, Some(explanation)) => {
                let least = Severity::ALL.into_iter().find(|severity| severity.name() == wanted);
                let found = explanation.findings.iter().find(|finding| {
                    let is_sure = finding.detail != Detail::LocalArray { may_be_spills: true };
                    (finding.detail.name() == wanted && is_sure)
                        || least.is_some_and(|it| finding.severity >= it)
                });
                if let Some(finding) = found {
                    let (kind, severity) = (finding.detail.name(), finding.severity.name());
                    let message =
                        format!("has the finding {kind} ({severity}); `isascope explain` shows it");
                    return failed_at(finding.sites.first().map(|site| site.index), message);
                }
                if let Some(why) = unseen_by_name(wanted, explanation) {
                    return unsure(format!("may have the finding {wanted}: {why}"));
                }
                let mut unseen = unseen_findings(facts.kernel, explanation, launch);
                let (kind, _, why) = unseen.find(|&(kind, worst, _)| {
                    kind.is_none_or(|it| it == wanted) || least.is_some_and(|it| worst >= it)
                })?;
                let what =
                    kind.map_or("a finding".to_owned(), |kind| format!("the finding {kind}"));
                unsure(format!("may have {what}: {why}"))
            }
            _ => unsure("its instructions could not be read".to_owned()),
        }
    }
}

fn check_bound(
    metric: Metric,
    bound: u64,
    kernel: &Kernel,
    launch: &GivenLaunch,
) -> Option<Problem> {
    let (name, unit, figure) =
        (metric.limit(), metric.unit(Some(kernel.vendor())), Figure::new(kernel, launch, metric));
    let unsure = |message: String| Some(Problem::unsure(name, message));
    let Some(value) = figure.value() else {
        let why = match kernel.kind.instruction_set() {
            _ if metric == Metric::Spills && kernel.gaps.has_unread_callee => {
                Gap::UnreadCallee.describe().to_owned()
            }
            "SASS" | "AMDGPU" => "the file does not tell".to_owned(),
            language => format!("it is {language}, which is yet to be compiled"),
        };
        return unsure(format!("its {unit} are not known: {why}"));
    };
    if metric == Metric::Occupancy && occupancy(kernel, launch)?.threads_from == Source::Assumed {
        let why =
            "its block size is not recorded: give it with --threads, or `threads` in the rule";
        return unsure(why.to_owned());
    }
    let amount = match (figure, metric) {
        (Figure::AtBest(..), Metric::Occupancy) => format!("at most {value} {unit}"),
        (Figure::AtBest(..), _) => format!("at least {value} {unit}"),
        _ => format!("{value} {unit}"),
    };
    let message = match (metric, figure) {
        (Metric::SpillBytes, _)
            if (value, bound) == (0, 0) && kernel.resources.spills == Some(true) =>
        {
            "spills".to_owned()
        }
        (_, Figure::AtBest(_, gap)) if metric.excess(value, bound) == 0 => {
            return unsure(format!("has {amount}: {}", gap.describe()));
        }
        _ if metric.excess(value, bound) == 0 => return None,
        (Metric::Spills, _) => match kernel.resources.all_spill_bytes {
            Some(bytes @ 1..)
                if kernel.recorded().spills == Some(false) && kernel.is_entry == Some(true) =>
            {
                format!("spills {bytes} bytes in the functions that it calls")
            }
            Some(bytes @ 1..) => format!("spills {bytes} bytes"),
            _ => "spills".to_owned(),
        },
        (Metric::Occupancy, _) => format!("has {amount}, and needs {bound}"),
        _ => format!("has {amount}, and the limit is {bound}"),
    };
    Some(Problem { metric: Some(metric), ..Problem::failed(name, message) })
}

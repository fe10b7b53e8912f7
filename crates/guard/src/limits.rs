//! Limits on a kernel's resources, instructions and findings.

use isascope_analysis::findings::{Detail, Explanation, Severity};
use isascope_analysis::occupancy::{GivenLaunch, Source, occupancy};
use isascope_model::{Arch, Kernel, Listing};
use regex::bytes::{Regex, RegexBuilder};

use crate::{Measures, Metric, Problem};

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
    pub listing: Option<&'kernel Listing>,
    /// Its findings.
    pub explanation: Option<&'kernel Explanation<'kernel>>,
}

impl Limit {
    /// Those bounds that are given, in the order of [`Metric::ALL`].
    pub fn bounds(values: [Option<u64>; Metric::ALL.len()]) -> Vec<Self> {
        Metric::ALL
            .into_iter()
            .zip(values)
            .filter_map(|(metric, it)| Some(Self::Bound(metric, it?)))
            .collect()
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
        let name = self.name();
        let unsure = |message: String| Some(Problem::unsure(name, message));
        let failed_at =
            |instruction, message| Some(Problem { instruction, ..Problem::failed(name, message) });
        match (self, facts.listing, facts.explanation) {
            (Self::Bound(metric, bound), ..) => check_bound(*metric, *bound, facts.kernel, launch),
            (Self::Require(pattern) | Self::Forbid(pattern), Some(listing), _) => {
                let code = listing.code();
                let mut matches =
                    (0..code.len()).filter(|&at| pattern.is_match(listing.text_bytes(&code[at])));
                let unknown = code.iter().filter(|instruction| instruction.is_unknown).count();
                match (self, matches.next()) {
                    (Self::Require(_), Some(_)) => None,
                    (_, Some(first)) => {
                        let (count, text) =
                            (1 + matches.count(), listing.text(&code[first]).trim_end());
                        let more = if count > 1 {
                            format!(" and {} more", count - 1)
                        } else {
                            String::new()
                        };
                        failed_at(
                            Some(first),
                            format!("has {text}{more}, and {pattern} is forbidden"),
                        )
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
                    finding.detail.name() == wanted
                        || least.is_some_and(|it| finding.severity >= it)
                });
                let doubts = explanation.doubts;
                match found {
                    Some(finding) => {
                        let (kind, severity) = (finding.detail.name(), finding.severity.name());
                        let message = format!(
                            "has the finding {kind} ({severity}); `isascope explain` shows it"
                        );
                        failed_at(finding.sites.first().map(|site| site.index), message)
                    }
                    None if doubts.unknown_instructions + doubts.unknown_targets > 0 => unsure(
                        "instructions or jumps that are not known may hide a finding".to_owned(),
                    ),
                    None => None,
                }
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
    let (name, unit, measures) = (metric.limit(), metric.unit(), Measures::new(kernel, launch));
    let Some(value) = measures.get(metric) else {
        let why = match kernel.kind.instruction_set() {
            "SASS" | "AMDGPU" => "the file does not tell".to_owned(),
            language => format!("it is {language}, which is yet to be compiled"),
        };
        return Some(Problem::unsure(name, format!("its {unit} are not known: {why}")));
    };
    let is_assumed =
        || occupancy(kernel, launch).is_some_and(|it| it.threads_from == Source::Assumed);
    let own_spills = measures.get(Metric::SpillBytes).filter(|&bytes| bytes > 0);
    let message = match metric {
        Metric::Occupancy if is_assumed() => {
            let message =
                "its block size is not recorded: give it with --threads, or `threads` in the rule";
            return Some(Problem::unsure(name, message.to_owned()));
        }
        Metric::SpillBytes
            if bound == 0 && own_spills.is_none() && kernel.resources.spills == Some(true) =>
        {
            "spills in a function that it calls".to_owned()
        }
        _ if metric.excess(value, bound) == 0 => return None,
        Metric::Spills => {
            own_spills.map_or("spills".to_owned(), |bytes| format!("spills {bytes} bytes"))
        }
        Metric::Occupancy => format!("has {value} {unit}, and needs {bound}"),
        _ => format!("has {value} {unit}, and the limit is {bound}"),
    };
    Some(Problem { metric: Some(metric), ..Problem::failed(name, message) })
}

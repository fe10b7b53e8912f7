//! How much worse than its baseline a kernel may get.

use std::fmt;
use std::str::FromStr;

use crate::Metric;

/// Any change of a compiler moves the size of code a little.
const USUAL_CODE_PERCENT: f64 = 5.0;

/// The tolerance of one metric.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Allowance {
    /// In its own unit.
    Amount(u64),
    /// Of the baseline's value.
    Percent(f64),
}

impl Allowance {
    pub(crate) fn covers(self, excess: u64, standard: u64) -> bool {
        match self {
            Self::Amount(amount) => excess <= amount,
            Self::Percent(percent) => 100.0 * excess as f64 <= percent * standard as f64,
        }
    }
}

impl fmt::Display for Allowance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Amount(amount) => write!(f, "{amount}"),
            Self::Percent(percent) => write!(f, "{percent}%"),
        }
    }
}

impl FromStr for Allowance {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let is_valid = |percent: &f64| percent.is_finite() && *percent >= 0.0;
        let allowance = match text.trim().strip_suffix('%') {
            Some(percent) => percent.trim().parse().ok().filter(is_valid).map(Self::Percent),
            None => text.trim().parse().ok().map(Self::Amount),
        };
        allowance.ok_or_else(|| format!("{text:?} is neither a whole number nor a percentage"))
    }
}

/// An allowance for each metric.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tolerance {
    allowances: [Allowance; Metric::ALL.len()],
    /// That of the hot loop's figures.
    pub bound_percent: f64,
}

impl Default for Tolerance {
    fn default() -> Self {
        let mut allowances = [Allowance::Amount(0); Metric::ALL.len()];
        allowances[Metric::Code as usize] = Allowance::Percent(USUAL_CODE_PERCENT);
        Self { allowances, bound_percent: crate::baseline::USUAL_PERCENT }
    }
}

impl Tolerance {
    /// Reads the name of a metric that can have one.
    pub fn metric(name: &str) -> Result<Metric, String> {
        let metrics = &Metric::ALL[1..];
        metrics.iter().copied().find(|metric| metric.name() == name).ok_or_else(|| {
            let names = Vec::from_iter(metrics.iter().map(|metric| metric.name()));
            format!("{name:?} is not one of {}", names.join(", "))
        })
    }

    /// Reads `registers=4`, or `5%` for all metrics.
    pub fn allowance(text: &str) -> Result<(Option<Metric>, Allowance), String> {
        match text.split_once('=') {
            Some((name, amount)) => Ok((Some(Self::metric(name)?), amount.parse()?)),
            None => Ok((None, text.parse()?)),
        }
    }

    /// Sets that of one metric, or of all.
    pub fn set(&mut self, metric: Option<Metric>, allowance: Allowance) {
        match metric {
            Some(metric) => self.allowances[metric as usize] = allowance,
            None => self.allowances[1..].fill(allowance),
        }
    }

    pub(crate) fn of(&self, metric: Metric) -> Allowance {
        self.allowances[metric as usize]
    }
}

//! The TOML file of limits.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use isascope_analysis::occupancy::GivenLaunch;
use isascope_model::BlockShape;
use serde::Deserialize;
use toml::Spanned;

use crate::limits::{Limit, Rule, finding_name, instruction_pattern};
use crate::{Allowance, Error, Tolerance};

/// What a file asks for.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// In order.
    pub rules: Vec<Rule>,
    /// For a baseline.
    pub tolerance: Tolerance,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    rule: Vec<Spanned<RuleTable>>,
    #[serde(default)]
    tolerance: BTreeMap<String, Spanned<Amount>>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a whole number, or a percentage such as \"5%\"")]
enum Amount {
    Number(u64),
    Text(String),
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
enum Strings {
    One(String),
    Many(Vec<String>),
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a whole number from 1 on, or a shape such as [32, 8]")]
enum Threads {
    Count(NonZeroU32),
    Shape(Vec<u32>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct RuleTable {
    kernel: Option<Spanned<Strings>>,
    arch: Option<Spanned<Strings>>,
    threads: Option<Spanned<Threads>>,
    args: Option<Spanned<Strings>>,
    dynamic_shared: Option<u64>,
    #[serde(default)]
    no_spills: bool,
    max_spill_bytes: Option<u64>,
    min_occupancy: Option<u64>,
    max_stack: Option<u64>,
    max_registers: Option<u64>,
    max_sgprs: Option<u64>,
    max_shared: Option<u64>,
    max_code: Option<u64>,
    require: Option<Spanned<Strings>>,
    forbid: Option<Spanned<Strings>>,
    forbid_findings: Option<Spanned<Strings>>,
}

impl Settings {
    /// Reads a file's text. A key that it does not know is an error, and so is a rule without a limit.
    pub fn parse(bytes: &[u8]) -> Result<Self, Error> {
        let text = str::from_utf8(bytes)
            .map_err(|error| Error::at(bytes, error.valid_up_to(), "this is not UTF-8"))?;
        let file: File = toml::from_str(text).map_err(|error| {
            Error::at(bytes, error.span().map_or(0, |span| span.start), error.message())
        })?;
        let mut settings = Self::default();
        for (name, amount) in &file.tolerance {
            let fault = |message: String| Error::at(bytes, amount.span().start, &message);
            let allowance = match amount.get_ref() {
                Amount::Number(number) => Allowance::Amount(*number),
                Amount::Text(text) => text.parse().map_err(fault)?,
            };
            settings.tolerance.set(Some(Tolerance::metric(name).map_err(fault)?), allowance);
        }
        for table in file.rule {
            let start = table.span().start;
            let rule = table.into_inner().rule(bytes, start)?;
            if rule.limits.is_empty() {
                return Err(Error::at(bytes, start, "this rule sets no limit"));
            }
            settings.rules.push(rule);
        }
        Ok(settings)
    }
}

impl RuleTable {
    fn rule(self, text: &[u8], start: usize) -> Result<Rule, Error> {
        let bounds = [
            self.no_spills.then_some(0),
            self.max_spill_bytes,
            self.min_occupancy,
            self.max_stack,
            self.max_registers,
            self.max_sgprs,
            self.max_shared,
            self.max_code,
        ];
        let mut limits = Limit::bounds(bounds);
        limits.extend(each(text, self.require, |it| instruction_pattern(it).map(Limit::Require))?);
        limits.extend(each(text, self.forbid, |it| instruction_pattern(it).map(Limit::Forbid))?);
        limits.extend(each(text, self.forbid_findings, |it| {
            finding_name(it).map(Limit::ForbidFindings)
        })?);
        let mut launch = GivenLaunch::new(None, self.dynamic_shared);
        launch.arguments = each(text, self.args, |it| it.parse().map_err(str::to_owned))?;
        match self.threads.map(|it| (it.span().start, it.into_inner())) {
            Some((_, Threads::Count(count))) => launch.threads = Some(count.get()),
            Some((at, Threads::Shape(sizes))) => {
                let block = BlockShape::of_sizes(&sizes).map_err(|it| Error::at(text, at, it))?;
                launch = launch.with_block(Some(block));
            }
            None => {}
        }
        let line = 1 + text[..start].iter().filter(|&&byte| byte == b'\n').count();
        Ok(Rule {
            title: format!("the rule at line {line}"),
            kernels: each(text, self.kernel, |it| Ok(it.to_owned()))?,
            architectures: each(text, self.arch, |it| {
                it.parse().map_err(|error| format!("{error}"))
            })?,
            launch,
            limits,
        })
    }
}

fn each<Item>(
    text: &[u8],
    strings: Option<Spanned<Strings>>,
    read: impl Fn(&str) -> Result<Item, String>,
) -> Result<Vec<Item>, Error> {
    let Some(strings) = strings else { return Ok(Vec::new()) };
    let fault = |message: String| Error::at(text, strings.span().start, &message);
    match strings.get_ref() {
        Strings::Many(all) if all.is_empty() => Err(fault("the list is empty".to_owned())),
        Strings::Many(all) => all.iter().map(|it| read(it).map_err(fault)).collect(),
        Strings::One(one) => Ok(vec![read(one).map_err(fault)?]),
    }
}

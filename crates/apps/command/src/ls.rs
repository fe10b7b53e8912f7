//! `isascope ls`: which kernels are in here, for which GPUs, with what resources.

use anyhow::Result;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use isascope_library::list::SortKey;
use isascope_render::{Format, inventory};

use super::diagnostics::Diagnostics;
use super::shared::{Formats, Inputs, Shared};
use crate::flags::LaunchFlags;

const EXAMPLES: &str = "\
Formats: text, json, csv, parquet

Examples:
  isascope libkernels.so                         the kernels, folded by template if they are many
  isascope ls ~/.triton/cache --sort bound       Triton's variants, the most promising first
  isascope ls pkg.whl -o kernels.parquet         a row for each, as a data set";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Options {
    #[command(flatten)]
    inputs: Inputs,
    /// Sort the kernels. The largest numbers come first, but the lowest occupancy and the lowest bound
    #[arg(long, value_parser = sort_key(), value_name = "KEY")]
    sort: Option<SortKey>,
    /// Show every kernel and column, with whole names
    #[arg(short, long)]
    long: bool,
    /// Show one row for each template [default: for more than 200 kernels, without -k or --sort]
    #[arg(long, conflicts_with_all = ["long", "sort"])]
    fold: bool,
    #[command(flatten)]
    launch: LaunchFlags,
}

/// Reads a key by its name, or by the name of its field or column.
fn sort_key() -> impl TypedValueParser<Value = SortKey> {
    const KEYS: [(SortKey, &str, &[&str]); 10] = [
        (SortKey::Name, "name", &[]),
        (SortKey::Arch, "arch", &[]),
        (SortKey::Registers, "registers", &["regs"]),
        (SortKey::Shared, "shared", &["shared_bytes"]),
        (SortKey::Stack, "stack", &["stack_bytes"]),
        (SortKey::Code, "code", &["size", "code_bytes"]),
        (SortKey::Spills, "spills", &[]),
        (SortKey::Occupancy, "occupancy", &[]),
        (SortKey::Origin, "origin", &[]),
        (SortKey::Bound, "bound", &["cycles"]),
    ];
    let values =
        KEYS.map(|(_, name, aliases)| PossibleValue::new(name).aliases(aliases.iter().copied()));
    PossibleValuesParser::new(values).try_map(|given| {
        let found =
            KEYS.iter().find(|(_, name, aliases)| *name == given || aliases.contains(&&*given));
        found.map(|it| it.0).ok_or("no such key")
    })
}

const FORMATS: &Formats<Format> = &[
    ("text", Format::Text),
    ("json", Format::Json),
    ("csv", Format::Csv),
    ("parquet", Format::Parquet),
];

impl Options {
    pub(super) fn run(self, shared: &Shared, diagnostics: &mut Diagnostics) -> Result<()> {
        let format = shared.format(FORMATS)?;
        let Self { sort, long, fold, .. } = self;
        let options = inventory::Options { launch: self.launch.given(), sort, long, fold };
        self.inputs.document(shared, format, diagnostics, options, inventory::write)
    }
}

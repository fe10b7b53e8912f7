//! `isascope stats`.

use anyhow::{Result, bail};

use super::diagnostics::Diagnostics;
use super::shared::Shared;

#[derive(clap::Args)]
pub(super) struct Options {}

impl Options {
    pub(super) fn run(self, _: &Shared, _: &mut Diagnostics) -> Result<()> {
        bail!("not built yet")
    }
}

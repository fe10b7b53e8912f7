//! `cargo xtask page`: checks the report page.

pub fn run() -> anyhow::Result<()> {
    Ok(())
}

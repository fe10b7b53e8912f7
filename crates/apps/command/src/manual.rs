//! `isascope completions` and `isascope man`, both made from the definition of the arguments.

use anyhow::Result;
use clap_complete::Shell;
use clap_mangen::Man;

use super::diagnostics::Diagnostics;
use super::output::Output;
use super::shared::Shared;

const EXAMPLES: &str = "\
Examples:
  isascope completions bash -o ~/.local/share/bash-completion/completions/isascope
  isascope completions fish -o ~/.config/fish/completions/isascope.fish";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Completions {
    /// The shell that will read the script
    shell: Shell,
}

impl Completions {
    pub(super) fn run(
        self,
        mut program: clap::Command,
        shared: &Shared,
        diagnostics: &mut Diagnostics,
    ) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut program, "isascope", &mut script);
        write(shared, &script, diagnostics)
    }
}

/// One page, with a section for each subcommand.
pub(super) fn write_man_page(
    program: clap::Command,
    shared: &Shared,
    diagnostics: &mut Diagnostics,
) -> Result<()> {
    let mut page = Vec::new();
    let top = Man::new(program.clone());
    top.render_title(&mut page)?;
    top.render_name_section(&mut page)?;
    top.render_synopsis_section(&mut page)?;
    top.render_options_section(&mut page)?;
    let examples = verbatim(&program).replacen("\\&Examples:\n", "", 1);
    page.extend(format!(".SH EXAMPLES\n{examples}").bytes());
    for command in program.get_subcommands() {
        let name = format!("isascope {}", command.get_name());
        let (man, mut own) = (Man::new(command.clone().bin_name(&name)), Vec::new());
        man.render_synopsis_section(&mut own)?;
        man.render_description_section(&mut own)?;
        man.render_options_section(&mut own)?;
        let own = String::from_utf8(own)?.replace("\n.SH ", "\n.SS ");
        page.extend(format!(".SH \"{}\"\n{own}{}", name.to_uppercase(), verbatim(command)).bytes());
    }
    write(shared, &page, diagnostics)
}

/// What follows a command's help, with its columns kept.
fn verbatim(command: &clap::Command) -> String {
    let text = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    let line = |line: &str| format!("\\&{}\n", line.replace('\\', "\\e").replace('-', "\\-"));
    format!(".PP\n.nf\n{}.fi\n", String::from_iter(text.lines().map(line)))
}

fn write(shared: &Shared, content: &[u8], diagnostics: &mut Diagnostics) -> Result<()> {
    let mut output = Output::open(shared, &[], diagnostics)?;
    output.write(content)?;
    output.finish()
}

//! `isascope completions` and `isascope man`, both made from the definition of the arguments.

use anyhow::Result;
use clap_complete::Shell;
use clap_mangen::Man;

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
    pub(super) fn script(self, mut program: clap::Command) -> Vec<u8> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut program, "isascope", &mut script);
        script
    }
}

/// One page, with a section for each subcommand.
pub(super) fn man_page(program: clap::Command) -> Result<Vec<u8>> {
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
    Ok(page)
}

/// What follows a command's help, with its columns kept.
fn verbatim(command: &clap::Command) -> String {
    let text = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    let line = |line: &str| format!("\\&{}\n", line.replace('\\', "\\e").replace('-', "\\-"));
    format!(".PP\n.nf\n{}.fi\n", String::from_iter(text.lines().map(line)))
}

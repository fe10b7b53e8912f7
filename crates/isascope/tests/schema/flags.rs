//! The reference of commands and flags.

use clap::{Arg, Command};

const INTRODUCTION: &str = "\
# Commands and flags

`isascope COMMAND --help` prints the same. `isascope PATH` is short for `isascope ls PATH`.
[Output](output.md) describes the exit status and the files that commands write.
";

pub fn page() -> String {
    let program = isascope_command::definition();
    let commands = || program.get_subcommands().filter(|it| it.get_name() != "help");
    let about = |command: &Command| command.get_about().unwrap().to_string();
    let mut text = format!("{INTRODUCTION}\n| Command | Purpose |\n|---|---|\n");
    text.extend(
        commands().map(|it| format!("| [`{0}`](#{0}) | {1}. |\n", it.get_name(), about(it))),
    );
    text += "\n## Shared flags\n\nEvery command that reads GPU code takes these.\n";
    text += &table(program.get_arguments().filter(|it| it.is_global_set()));
    for command in commands() {
        let usage = command.clone().render_usage().to_string();
        let usage = usage.trim_start_matches("Usage: ");
        text += &format!("\n## {}\n\n`{usage}`\n\n{}.\n", command.get_name(), about(command));
        text += &table(command.get_arguments().filter(|it| !it.is_global_set()));
        text.extend(command.get_after_help().map(|it| format!("\n```text\n{it}\n```\n")));
    }
    text
}

fn table<'a>(flags: impl Iterator<Item = &'a Arg>) -> String {
    let row = |flag: &Arg| {
        let cells = [format!("`{}`", spelling(flag)), meaning(flag)];
        format!("| {} |\n", cells.map(|it| it.replace('|', "\\|")).join(" | "))
    };
    let rows =
        String::from_iter(flags.filter(|it| it.get_id() != "help" && !it.is_hide_set()).map(row));
    if rows.is_empty() { rows } else { format!("\n| Argument | Meaning |\n|---|---|\n{rows}") }
}

fn spelling(flag: &Arg) -> String {
    flag.get_short().map_or(flag.to_string(), |short| format!("-{short}, {flag}"))
}

fn meaning(flag: &Arg) -> String {
    let help = flag.get_help().unwrap_or_else(|| panic!("{flag} has no help")).to_string();
    let (help, told) = help.split_once(" [default: ").unwrap_or((&help, ""));
    let mut text = format!("{help}.");
    let mut defaults = Vec::new();
    if flag.get_action().takes_values() {
        let values = flag.get_possible_values().into_iter().map(|value| {
            let help = value.get_help().map_or(String::new(), |it| format!(" ({it})"));
            format!("`{}`{help}", value.get_name())
        });
        text += &listed("Values", values);
        defaults.extend(flag.get_default_values().iter().map(|it| format!("`{}`", it.display())));
    }
    defaults.extend(told.strip_suffix(']').map(str::to_owned));
    text += &listed("Default", defaults.into_iter());
    let aliases = flag.get_visible_aliases().unwrap_or_default();
    text + &listed("Alias", aliases.iter().map(|it| format!("`--{it}`")))
}

fn listed(lead: &str, items: impl Iterator<Item = String>) -> String {
    let items = Vec::from_iter(items).join(", ");
    if items.is_empty() { items } else { format!(" {lead}: {items}.") }
}

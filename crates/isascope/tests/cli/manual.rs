//! `completions` and `man`.

use crate::support::{Run, Scratch, assert_contains, isascope};

#[cfg(unix)]
#[test]
fn bash_completes_commands_flags_and_values() {
    let scratch = Scratch::new();
    let script = scratch.write("script", isascope("completions bash").stdout());
    let complete = |words: &str| {
        let line = format!(
            "source \"$0\"; COMP_WORDS=(isascope {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); \
             _isascope isascope \"${{COMP_WORDS[COMP_CWORD]}}\" \"${{COMP_WORDS[COMP_CWORD - 1]}}\"; \
             echo \"${{COMPREPLY[@]}}\""
        );
        Run::new("/bin/bash", "-c").arg(line).arg(&script).stdout()
    };
    assert_eq!(complete("dis"), "disasm\n");
    assert_eq!(complete("check --runs"), "--runs-on\n");
    assert_eq!(complete("disasm --style v"), "vendor\n");
}

#[test]
fn every_shell_has_a_script() {
    for shell in ["zsh", "fish", "powershell", "elvish"] {
        assert_contains(&isascope("completions").arg(shell).stdout(), &["explain", "min-severity"]);
    }
}

#[test]
#[ignore = "needs groff"]
fn the_man_page_is_typeset_without_a_warning_with_groff() {
    let groff = Run::new("groff", "-man -Tutf8 -P-cbou -rLL=200n -Kutf8 -wmac -wsyntax");
    let groff = groff.with_tools(std::env::var_os("PATH").unwrap());
    let page = groff.stdin(isascope("man").stdout()).stdout();
    assert_contains(&page, &["ISASCOPE CHECK", "--max-registers", "--kernel", "Exit status"]);
}

#[test]
fn help_leaves_out_the_shared_flags_that_a_command_ignores() {
    let flags = |command: &str| {
        let help = isascope(command).arg("--help").stdout();
        ["--kernel", "--include-dir", "--output"].map(|flag| help.contains(flag))
    };
    assert_eq!(flags("ls"), [true, true, true]);
    assert_eq!(flags("embed"), [false, true, true]);
    assert_eq!(flags("man"), [false, false, true]);
    assert_eq!(flags("compat"), [false; 3]);
}

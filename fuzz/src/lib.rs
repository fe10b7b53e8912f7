//! Gives a fuzzer's bytes to the whole program, so that analyses and views meet whatever a parser
//! lets through. `cargo xtask fuzz` runs the targets.

use std::ffi::OsString;
use std::sync::LazyLock;
use std::{env, fs};

use tempfile::TempDir;

/// What is asked of any GPU code.
pub const ON_CODE: &[&str] = &[
    "ls input --format json",
    "disasm input --source --live --deps",
    "disasm input --style vendor",
    "explain input",
    "stats input --sequence",
    "live input --source",
    "waits input",
    "cycles input --long",
    "memory input --threads 32,4 --arg 1=3",
    "graph input --flow --format dot",
    "diff input input --format json",
];

/// The working folder, with the files that commands name beside their input.
static FOLDER: LazyLock<TempDir> = LazyLock::new(|| {
    let folder = TempDir::new().unwrap();
    env::set_current_dir(&folder).unwrap();
    let files: [(&str, &[u8]); 7] = [
        (
            "k.cubin",
            include_bytes!("../../crates/isascope/tests/fixtures/built/mark-13.5-sm_90.cubin"),
        ),
        ("reduce.fatbin", include_bytes!("../../samples/reduce.fatbin")),
        ("saxpy.hipfb", include_bytes!("../../samples/saxpy.hipfb")),
        ("types.h", b"#include \"types.h\"\n.include \"types.h\"\n"),
        ("ptx_isa.txt", b"add\nld\nst\nmov\nbra\nret\n"),
        ("ptx_state_spaces.txt", b"global\nshared\nparam\n"),
        ("ptx_instruction_types.txt", b"f32\nu32\nu64\n"),
    ];
    files.into_iter().for_each(|(name, content)| fs::write(name, content).unwrap());
    folder
});

/// Runs one of the commands, which the bytes choose. In it, the bytes are the file whose name starts with `input`.
pub fn run(commands: &[&str], bytes: &[u8]) {
    LazyLock::force(&FOLDER);
    let sum: usize = bytes.iter().map(|&byte| usize::from(byte)).sum();
    let command = commands[sum % commands.len()];
    fs::write(command.split(' ').find(|word| word.starts_with("input")).unwrap(), bytes).unwrap();
    let flags = if command.starts_with("compat") { "" } else { "-j1 --decoder own" };
    let line = format!("isascope {command} {flags}");
    let arguments = Vec::from_iter(line.split_whitespace().map(OsString::from));
    // A mistake here would have every input refused unread.
    isascope_command::check_usage(arguments.clone()).unwrap();
    isascope_command::run(arguments);
}

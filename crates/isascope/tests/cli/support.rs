//! Running the program.

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;

pub use crate::files::*;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_isascope");

/// A run of the program that has yet to start.
pub struct Run {
    pub command: Command,
    input: Vec<u8>,
}

/// The program with arguments, which are split at spaces.
pub fn isascope(arguments: &str) -> Run {
    Run::new(PROGRAM, arguments)
}

impl Run {
    pub fn new(program: impl AsRef<OsStr>, arguments: &str) -> Self {
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace()).env("PATH", "");
        for name in ["CUDA_HOME", "CUDA_PATH", "CLICOLOR_FORCE"] {
            command.env_remove(name);
        }
        Self { command, input: Vec::new() }
    }

    pub fn arg(mut self, argument: impl AsRef<OsStr>) -> Self {
        self.command.arg(argument);
        self
    }

    pub fn within(mut self, folder: impl AsRef<Path>) -> Self {
        self.command.current_dir(folder);
        self
    }

    pub fn with_tools(mut self, folder: impl AsRef<OsStr>) -> Self {
        self.command.env("PATH", folder);
        self
    }

    /// Gives it `-` as a path, and these bytes on standard input.
    pub fn stdin(mut self, input: impl Into<Vec<u8>>) -> Self {
        self.input = input.into();
        self.arg("-")
    }

    pub fn finish(mut self) -> Outcome {
        let piped =
            self.command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = piped.spawn().unwrap();
        child.stdin.take().unwrap().write_all(&self.input).unwrap();
        let output = child.wait_with_output().unwrap();
        Outcome {
            status: output.status.code().expect("no signal ends the program"),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// What it prints, given that it succeeds without a word on standard error.
    #[track_caller]
    pub fn stdout(self) -> String {
        let outcome = self.finish();
        assert_eq!((outcome.status, outcome.stderr.as_str()), (0, ""));
        outcome.stdout
    }

    /// Its complaint, given that it fails with status 2 and prints no result.
    #[track_caller]
    pub fn error(self) -> String {
        let outcome = self.finish();
        assert_eq!((outcome.status, outcome.stdout.as_str()), (2, ""), "{}", outcome.stderr);
        outcome.stderr
    }

    /// The `kernels` of its JSON.
    #[track_caller]
    pub fn kernels(self) -> Vec<Value> {
        kernels_of(&self.arg("--format=json").stdout())
    }

    /// Some fields of each kernel, such as `ramp sm_80` for `"name arch"`.
    #[track_caller]
    pub fn fields(self, names: &str) -> Vec<String> {
        fields_of(&self.kernels(), names)
    }
}

pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

pub fn kernels_of(json: &str) -> Vec<Value> {
    let mut document: Value = serde_json::from_str(json).unwrap();
    assert_eq!(document["schema"], 1);
    serde_json::from_value(document["kernels"].take()).unwrap()
}

pub fn fields_of(items: &[Value], names: &str) -> Vec<String> {
    let spell = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let row = |item: &Value| {
        Vec::from_iter(names.split(' ').map(|name| spell(item.get(name).unwrap()))).join(" ")
    };
    items.iter().map(row).collect()
}

/// Each note of a kernel from `disasm --format json`, as `OFFSET TEXT`.
pub fn notes(kernel: &Value, kind: &str) -> Vec<String> {
    let of_instruction = |instruction: &Value| {
        let notes =
            instruction["notes"].as_array().unwrap().iter().filter(|note| note["kind"] == kind);
        let offset = instruction["offset"].as_u64().unwrap();
        Vec::from_iter(notes.map(|note| format!("{offset:04x} {}", note["text"].as_str().unwrap())))
    };
    kernel["instructions"].as_array().unwrap().iter().flat_map(of_instruction).collect()
}

/// The words of a text, with one space between each two.
pub fn squeezed(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

/// Shows only the first difference, as listings are long.
#[track_caller]
pub fn assert_same_text(ours: &str, theirs: &str) {
    for (index, (ours, theirs)) in ours.split('\n').zip(theirs.split('\n')).enumerate() {
        assert_eq!(ours, theirs, "line {}", index + 1);
    }
    assert_eq!(ours.len(), theirs.len());
}

/// Runs each case in a folder of fixtures: a `cmd`, with the original's `stdout` and any `rc`.
#[track_caller]
pub fn assert_recorded_cases(folder: &str, count: usize) {
    let cases = Vec::from_iter(fs::read_dir(fixtures().join(folder)).unwrap());
    assert_eq!(cases.len(), count);
    for case in cases {
        let folder = case.unwrap().path();
        let read = |name| fs::read_to_string(folder.join(name));
        let mut run = isascope(&format!("compat {}", read("cmd").unwrap()));
        run.command.current_dir(&folder);
        let (outcome, status) =
            (run.finish(), read("rc").map_or(0, |rc| rc.trim().parse().unwrap()));
        assert_eq!(outcome.status, status, "{folder:?}: {}", outcome.stderr);
        assert_same_text(&outcome.stdout, &read("stdout").unwrap());
    }
}

//! Reading kernels, and spelling results for comparison.

use isascope_library::{Diagnostic, GivenLaunch, Input, Kernel, Log, Reader};
use isascope_results::types::{Instruction, KernelInfo};
use serde::Serialize;
use serde_json::Value;

/// A file in memory, which origins call `input`.
pub fn memory(content: impl Into<Vec<u8>>) -> Input {
    Input::Bytes { name: "input".to_owned(), bytes: content.into(), beside: Vec::new() }
}

/// The kernels of an input that has some, and about which there is nothing to tell.
#[track_caller]
pub fn read_with(reader: &Reader, input: impl Into<Input>) -> Vec<Kernel> {
    let mut log = Log::default();
    let build = reader.build([input], &mut log);
    assert_eq!(log.finish(), []);
    assert!(!build.kernels().is_empty());
    build.kernels().to_vec()
}

#[track_caller]
pub fn read(input: impl Into<Input>) -> Vec<Kernel> {
    read_with(&Reader::new(), input)
}

#[track_caller]
pub fn named(pattern: &str, input: impl Into<Input>) -> Vec<Kernel> {
    read_with(&Reader::new().kernel(pattern), input)
}

#[track_caller]
pub fn for_arch(arch: &str, input: impl Into<Input>) -> Vec<Kernel> {
    read_with(&Reader::new().arch(arch.parse().unwrap()), input)
}

/// A line for each, with its level and its help.
pub fn told(diagnostics: &[Diagnostic]) -> String {
    let line =
        |it: &Diagnostic| format!("{:?}: {it} {}\n", it.level, it.help.as_deref().unwrap_or(""));
    diagnostics.iter().map(line).collect()
}

/// The errors of an input that gives no kernel.
#[track_caller]
pub fn refusal(input: impl Into<Input>) -> String {
    let build = Reader::new().build([input], &mut Log::default());
    assert!(build.kernels().is_empty() && !build.errors().is_empty(), "{build:?}");
    told(build.errors())
}

/// The errors of an input of which no kernel gives instructions.
#[track_caller]
pub fn undecodable(input: impl Into<Input>) -> String {
    let build = Reader::new().build([input], &mut Log::default());
    let errors = build.kernels().iter().map(|it| Diagnostic::from(&it.instructions().unwrap_err()));
    told(&Vec::from_iter(build.errors().iter().cloned().chain(errors)))
}

pub fn infos(kernels: &[Kernel]) -> Vec<KernelInfo> {
    kernels.iter().map(|it| it.info(&GivenLaunch::default()).unwrap()).collect()
}

/// Some fields of each item, such as `ramp sm_80` for `"name arch"`.
#[track_caller]
pub fn fields(items: &[impl Serialize], names: &str) -> Vec<String> {
    let spell = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let row = |item: Value| {
        Vec::from_iter(names.split(' ').map(|name| spell(item.get(name).expect(name)))).join(" ")
    };
    items.iter().map(|item| row(serde_json::to_value(item).unwrap())).collect()
}

/// Some fields of each kernel's [`KernelInfo`].
#[track_caller]
pub fn listed(kernels: &[Kernel], names: &str) -> Vec<String> {
    fields(&infos(kernels), names)
}

/// Those of a kernel that has no unknown one.
#[track_caller]
pub fn instructions(kernel: &Kernel) -> Vec<Instruction> {
    let all = kernel.instructions().unwrap();
    assert_eq!(all.iter().find(|it| it.text.starts_with(".unknown")), None);
    all
}

/// Some fields of each instruction.
#[track_caller]
pub fn code(kernel: &Kernel, names: &str) -> Vec<String> {
    fields(&instructions(kernel), names)
}

/// Each note of one kind, as `OFFSET TEXT`.
#[track_caller]
pub fn notes(kernel: &Kernel, kind: &str) -> Vec<String> {
    let of_instruction = |Instruction { offset, notes, .. }| {
        let wanted = notes.into_iter().filter(move |note| note.kind == kind);
        wanted.map(move |note| format!("{offset:04x} {}", note.text))
    };
    instructions(kernel).into_iter().flat_map(of_instruction).collect()
}

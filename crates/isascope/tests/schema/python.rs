//! The results as frozen dataclasses.

use isascope::results::*;

use crate::shape::{COMMAND, Definition, Field, Shape, definitions};

/// Python has a method for these, raises them, or never asks for them.
const LEFT_OUT: [&str; 7] = [
    "KernelInfo.occupancy",
    "KernelInfo.parameters",
    "KernelInfo.parameter_bytes",
    "Instruction.inputs",
    "Check.errors",
    "Size.errors",
    "InputError",
];

/// Python always asks for these.
const NEVER_ABSENT: [&str; 1] = ["Instruction.source"];

/// The fields that JSON calls by a keyword of Python's.
const KEYWORDS: [(&str, &str); 3] = [("yield", "yields"), ("from", "now"), ("for", "part")];

pub fn module() -> String {
    let all = definitions(|generator| {
        generator
            .subschema_for::<(KernelInfo, Instruction, Column, Liveness, Waits, ControlFlow)>();
        generator
            .subschema_for::<(Finding, Mix, KernelDiff, Check, Size, Profile, Memory, Cycles)>();
    });
    let mut text = format!(
        "\"\"\"The types of results. Their fields are those of the command's JSON.\n\n\
         `None` means \"not known\". It never stands for 0.\n\"\"\"\n\n\
         # Generated from the Rust types; do not edit.\n# {COMMAND}\n# ruff: noqa: E501\n\n\
         from __future__ import annotations\n\nfrom dataclasses import dataclass, field\n"
    );
    for (name, Definition { shape, doc, as_text }) in
        all.into_iter().filter(|it| !LEFT_OUT.contains(&&*it.0))
    {
        let (Shape::Object(fields), Some(doc)) = (shape, doc) else {
            panic!("{name} needs fields and a comment")
        };
        text += &format!(
            "\n\n@dataclass(frozen=True, slots=True)\nclass {name}:\n    \"\"\"{doc}\"\"\"\n\n"
        );
        text.extend(fields.into_iter().filter_map(|field| declare(&name, field)));
        text.extend(as_text.map(|it| {
            format!(
                "\n    def __str__(self) -> str:\n        return f\"{}\"\n",
                it.replace('{', "{self.")
            )
        }));
    }
    text
}

fn declare(owner: &str, Field { name, shape, is_required, doc }: Field) -> Option<String> {
    let (path, mut spelled) = (format!("{owner}.{name}"), spell(&shape));
    if LEFT_OUT.contains(&&*path) {
        return None;
    } else if !is_required {
        let absent = if NEVER_ABSENT.contains(&&*path) { "" } else { " | None" };
        spelled = format!("{}{absent}", spelled.trim_end_matches(" | None"));
    }
    let is_long = spelled.starts_with("tuple[")
        && !spelled.starts_with("tuple[str")
        && !spelled.starts_with("tuple[int");
    let line = match KEYWORDS.iter().find(|it| it.0 == name) {
        Some((_, own)) => format!("{own}: {spelled} = field(metadata={{\"key\": \"{name}\"}})"),
        None if is_long => format!("{name}: {spelled} = field(repr=False)"),
        None => format!("{name}: {spelled}"),
    };
    Some(format!(
        "    {line}\n{}",
        doc.map(|it| format!("    \"\"\"{it}\"\"\"\n")).unwrap_or_default()
    ))
}

fn spell(shape: &Shape) -> String {
    match shape {
        Shape::Null => "None".to_owned(),
        Shape::Boolean => "bool".to_owned(),
        Shape::Integer => "int".to_owned(),
        Shape::Number => "float".to_owned(),
        Shape::Text => "str".to_owned(),
        Shape::Named(name) => name.clone(),
        Shape::List(item) => format!("tuple[{}, ...]", spell(item)),
        Shape::Map(true, value) => format!("dict[int, {}]", spell(value)),
        Shape::Map(false, value) => format!("dict[str, {}]", spell(value)),
        Shape::Either(all) => Vec::from_iter(all.iter().map(spell)).join(" | "),
        other => panic!("no result has needed {other:?} yet"),
    }
}

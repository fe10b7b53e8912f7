//! The reference of JSON fields and CSV columns. Each document is held against a real run.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use isascope::results::*;
use isascope_command::GraphItem;
use isascope_render::disasm::Listed;
use isascope_render::liveness::LinesItem;
use isascope_render::liveness::recorded::RecordedKernel;
use isascope_render::stats::{Statistics, Total};
use isascope_results::saved_file::SavedFile;
use serde_json::Value;

use crate::shape::{Definition, Field, Shape, definitions};

const INTRODUCTION: &str = "\
# JSON fields and CSV columns

With `--format json`, a command prints one document, such as `{\"schema\": 1, \"kernels\": […], \"errors\": […]}`.
`errors` has an [InputError](#inputerror) for each part of the input that could not be read. If
[source text was left out](source-lines.md#which-files-are-quoted), `source_left_out` says so.

What is not known is `null`, and an empty cell in CSV. A field marked \"optional\" is absent where it does not apply.
[Python's results](python.md) have the same fields.
";

/// The command, inputs that fill its fields, its list, and the types whose fields each item has.
#[rustfmt::skip]
const DOCUMENTS: [(&str, &str, &str, &[&str]); 17] = [
    ("ls", "triton saxpy.hipfb profiles", "kernels", &["KernelInfo"]),
    ("explain", "filters.cubin transpose.cubin axpy.s profiles", "kernels", &["Identity", "Explanation"]),
    ("cycles", "steps.cubin profiles", "kernels", &["Identity", "Cycles"]),
    ("memory", "transpose.cubin", "kernels", &["Identity", "Memory"]),
    ("profile", "profiles", "kernels", &["Identity", "Profile"]),
    ("disasm", "filters.cubin scale.s --source --live --deps", "kernels", &["KernelInfo", "Listing"]),
    ("live", "filters.cubin", "kernels", &["Identity", "Liveness"]),
    ("live --source", "filters.cubin", "kernels", &["Identity", "LineUses"]),
    ("live gemm.s.live", "", "kernels", &["RecordedKernel"]),
    ("waits", "filters.cubin scale.s", "kernels", &["Identity", "Waits"]),
    ("graph", "reduce.fatbin", "kernels", &["Identity", "ControlFlow"]),
    ("graph passes.log", "", "graphs", &["Graph"]),
    ("stats", "filters.cubin", "kernels", &["Identity", "Statistics"]),
    ("stats --sequence", "filters.cubin", "kernels", &["Identity", "Statistics"]),
    ("stats --sum", "filters.cubin", "totals", &["Total", "Statistics"]),
    ("diff", "wheels/demo-1.0.whl wheels/demo-1.1.whl", "kernels", &["KernelDiff"]),
    ("extract", "saxpy.hipfb -o SCRATCH", "files", &["SavedFile"]),
];

/// The commands whose whole document is one type.
const WHOLE_DOCUMENTS: [(&str, &str, &str); 2] = [
    ("check", "wheels/demo-1.1.whl --no-spills --runs-on sm_90,sm_120", "Check"),
    ("size", "wheels/demo-1.2-slim.whl wheels/demo-1.1.whl --against wheels/demo-1.2.whl", "Size"),
];

type Types = BTreeMap<String, Definition>;

pub fn page() -> String {
    let types = definitions(|generator| {
        generator.subschema_for::<(KernelInfo, Identity, Explanation, Cycles, Memory, Profile)>();
        generator
            .subschema_for::<(Listed, Liveness, LinesItem, RecordedKernel, Waits, ControlFlow)>();
        generator
            .subschema_for::<(GraphItem, Statistics, Total, KernelDiff, SavedFile, Check, Size)>();
    });
    let mut text = format!(
        "{INTRODUCTION}\n## Documents\n\n| Command | JSON | CSV columns |\n|---|---|---|\n"
    );
    for (command, inputs, list, parts) in DOCUMENTS {
        let document: Value = serde_json::from_str(&run(command, inputs, "json")).unwrap();
        let items = document[list].as_array().filter(|it| !it.is_empty()).expect(command);
        items.iter().for_each(|item| assert_fields(item, parts, &types));
        let parts = Vec::from_iter(parts.iter().map(|it| link(it))).join(" and ");
        text += &row(command, inputs, &format!("Each of `{list}` has the fields of {parts}."));
    }
    for (command, inputs, name) in WHOLE_DOCUMENTS {
        let mut document: Value = serde_json::from_str(&run(command, inputs, "json")).unwrap();
        document.as_object_mut().unwrap().remove("schema").unwrap();
        assert_fields(&document, &[name], &types);
        text += &row(command, inputs, &format!("The document has the fields of {}.", link(name)));
    }
    text += "\nThe CSV columns are those for NVIDIA's code, or for the file that is named. \
        `live` has `VGPR`, `AGPR` and `SGPR` for AMD's.\n";
    text.extend(types.iter().map(|(name, definition)| section(name, definition)));
    text
}

/// What a command prints in the folder of the samples. That is nothing if it lacks the format.
fn run(command: &str, inputs: &str, format: &str) -> String {
    let scratch = tempfile::tempdir().unwrap();
    let words = command.split(' ').chain(inputs.split_whitespace());
    let mut program = Command::new(env!("CARGO_BIN_EXE_isascope"));
    program.args(words.map(|it| if it == "SCRATCH" { scratch.path() } else { Path::new(it) }));
    program.args(["--format", format]).current_dir(crate::root().join("samples"));
    String::from_utf8(program.output().unwrap().stdout).unwrap()
}

fn row(command: &str, inputs: &str, json: &str) -> String {
    // Flags and further inputs can add columns, but a comparison needs both its sides.
    let first = inputs.split(' ').next().unwrap();
    let is_needed_whole = ["diff", "extract"].contains(&command);
    let csv = run(command, if is_needed_whole { inputs } else { first }, "csv");
    let columns =
        csv.lines().next().map_or("none".into(), |it| format!("`{}`", it.replace(',', "`, `")));
    format!("| `{command}` | {json} | {columns} |\n")
}

fn fields<'a>(name: &str, types: &'a Types) -> &'a [Field] {
    let Shape::Object(fields) = &types[name].shape else { panic!("{name} has no fields") };
    fields
}

/// An object has all the fields that these types require, and none that they lack.
fn assert_fields(value: &Value, names: &[&str], types: &Types) {
    let (object, all) =
        (value.as_object().unwrap(), || names.iter().flat_map(|it| fields(it, types)));
    for field in all().filter(|it| it.is_required) {
        assert!(object.contains_key(&field.name), "{names:?} lacks {}", field.name);
    }
    for (key, value) in object {
        let field = all().find(|it| it.name == *key);
        let field = field.unwrap_or_else(|| panic!("{names:?} does not describe {key}"));
        assert!(fits(value, &field.shape, types), "{names:?} has {value} as {key}");
    }
}

fn fits(value: &Value, shape: &Shape, types: &Types) -> bool {
    match (value, shape) {
        (_, Shape::Either(all)) => all.iter().any(|it| fits(value, it, types)),
        (Value::Object(_), Shape::Named(name)) => {
            assert_fields(value, &[name], types);
            true
        }
        (Value::Object(all), Shape::Map(_, item)) => all.values().all(|it| fits(it, item, types)),
        (Value::Array(all), Shape::List(item)) => all.iter().all(|it| fits(it, item, types)),
        (Value::Number(number), Shape::Integer) => !number.is_f64(),
        (Value::Number(_), Shape::Number)
        | (Value::Null, Shape::Null)
        | (Value::Bool(_), Shape::Boolean)
        | (Value::String(_), Shape::Text) => true,
        _ => false,
    }
}

fn section(name: &str, Definition { shape, doc, .. }: &Definition) -> String {
    let (Shape::Object(fields), Some(doc)) = (shape, doc) else { panic!("{name} needs a comment") };
    let rows = fields.iter().map(|Field { name: own, shape, is_required, doc }| {
        let doc = doc.as_ref().unwrap_or_else(|| panic!("{name}.{own} needs a comment"));
        let optional = if *is_required { "" } else { ", optional" };
        format!("| `{own}` | {}{optional} | {doc} |\n", spell(shape))
    });
    format!(
        "\n## {name}\n\n{doc}\n\n| Field | Type | Meaning |\n|---|---|---|\n{}",
        String::from_iter(rows)
    )
}

fn link(name: &str) -> String {
    format!("[{name}](#{})", name.to_lowercase())
}

fn spell(shape: &Shape) -> String {
    match shape {
        Shape::Null => "null".to_owned(),
        Shape::Boolean => "boolean".to_owned(),
        Shape::Integer => "integer".to_owned(),
        Shape::Number => "number".to_owned(),
        Shape::Text => "string".to_owned(),
        Shape::Named(name) => link(name),
        Shape::List(item) => format!("list of {}", spell_part(item)),
        Shape::Map(_, value) => format!("map of {}", spell_part(value)),
        Shape::Either(all) => Vec::from_iter(all.iter().map(spell)).join(" or "),
        other => panic!("no result has needed {other:?} yet"),
    }
}

fn spell_part(shape: &Shape) -> String {
    if matches!(shape, Shape::Either(_)) { format!("({})", spell(shape)) } else { spell(shape) }
}

//! The page's documents as JSDoc.

use isascope_render::page::{self, comparison, kernel};

use crate::shape::{COMMAND, Definition, Shape, definitions};

pub fn module() -> String {
    let all = definitions(|generator| {
        generator.subschema_for::<(page::Index, page::Namesakes, page::Watch)>();
        generator.subschema_for::<page::Part<'_, serde_json::Value>>();
        generator.subschema_for::<(page::KernelRow, page::FindingsRow, kernel::Kernel<'_>)>();
        generator.subschema_for::<(page::RegionGraph, comparison::Pair, page::PassGraph)>();
    });
    let mut text = format!(
        "// The documents that the page reads. Generated from their Rust types; do not edit.\n// {COMMAND}\n"
    );
    let after = |doc: &Option<String>| doc.as_ref().map(|it| format!(" {it}")).unwrap_or_default();
    for (name, Definition { shape, doc, .. }) in all {
        let Shape::Object(fields) = shape else {
            text += &format!("\n/** @typedef {{{}}} {name}{} */\n", spell(&shape), after(&doc));
            continue;
        };
        text += &format!("\n/**\n * @typedef {{object}} {name}{}\n", after(&doc));
        for field in fields {
            let name = if field.is_required { field.name } else { format!("[{}]", field.name) };
            text +=
                &format!(" * @property {{{}}} {name}{}\n", spell(&field.shape), after(&field.doc));
        }
        text += " */\n";
    }
    text + "\nexport {};\n"
}

fn spell(shape: &Shape) -> String {
    let join = |all: &[Shape], separator| Vec::from_iter(all.iter().map(spell)).join(separator);
    match shape {
        Shape::Any => "unknown".to_owned(),
        Shape::Null => "null".to_owned(),
        Shape::Boolean => "boolean".to_owned(),
        Shape::Integer | Shape::Number => "number".to_owned(),
        Shape::Text => "string".to_owned(),
        Shape::Literal(text) | Shape::Named(text) => text.clone(),
        Shape::List(item) if matches!(**item, Shape::Either(_)) => format!("({})[]", spell(item)),
        Shape::List(item) => format!("{}[]", spell(item)),
        Shape::Tuple(all) => format!("[{}]", join(all, ", ")),
        Shape::Map(true, value) => format!("Record<number, {}>", spell(value)),
        Shape::Map(false, value) => format!("Record<string, {}>", spell(value)),
        Shape::Object(fields) => {
            let fields = fields.iter().map(|it| format!("{}: {}", it.name, spell(&it.shape)));
            format!("{{ {} }}", Vec::from_iter(fields).join(", "))
        }
        Shape::Either(all) => join(all, " | "),
        Shape::Both(all) => format!("({})", join(all, " & ")),
    }
}

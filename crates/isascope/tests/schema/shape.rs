//! As much of JSON Schema as the results use. Anything else is a panic, and never a guess.

use std::collections::BTreeMap;

use schemars::generate::{SchemaGenerator, SchemaSettings};
use serde_json::Value;

pub const COMMAND: &str = "BLESS=1 cargo test --package isascope --test schema";

#[derive(Clone, Debug)]
pub enum Shape {
    Any,
    Null,
    Boolean,
    Integer,
    Number,
    Text,
    Literal(String),
    Named(String),
    List(Box<Shape>),
    Tuple(Vec<Shape>),
    /// Whether the keys are integers, and the values.
    Map(bool, Box<Shape>),
    Object(Vec<Field>),
    Either(Vec<Shape>),
    Both(Vec<Shape>),
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub shape: Shape,
    pub is_required: bool,
    pub doc: Option<String>,
}

pub struct Definition {
    pub shape: Shape,
    pub doc: Option<String>,
    /// How it reads as text, with fields in braces.
    pub as_text: Option<String>,
}

/// The types that `add` asks for, and all that they refer to.
pub fn definitions(add: impl FnOnce(&mut SchemaGenerator)) -> BTreeMap<String, Definition> {
    let mut generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
    add(&mut generator);
    BTreeMap::from_iter(generator.take_definitions(true).into_iter().map(|(name, schema)| {
        assert!(!name.ends_with(char::is_numeric), "two types are called {name}");
        let as_text = schema["x-str"].as_str().map(str::to_owned);
        (name, Definition { shape: Shape::new(&schema), doc: doc(&schema), as_text })
    }))
}

fn doc(schema: &Value) -> Option<String> {
    Some(schema["description"].as_str()?.replace('\n', " "))
}

impl Shape {
    fn new(schema: &Value) -> Self {
        let all = |key| schema.get(key).map(|it: &Value| it.as_array().unwrap().iter());
        if let Some(name) = schema["$ref"].as_str() {
            let named = Self::Named(name.rsplit('/').next().unwrap().to_owned());
            let more = schema.get("properties").map(|_| Self::of_type(schema, "object"));
            return more.map_or(named.clone(), |more| Self::Both(vec![named, more]));
        }
        if let Some(choices) = all("anyOf").or_else(|| all("oneOf")) {
            assert!(schema.get("properties").is_none(), "{schema}");
            return Self::Either(choices.map(Self::new).collect());
        }
        match (&schema["const"], all("enum"), &schema["type"]) {
            (Value::String(_), ..) => Self::Literal(schema["const"].to_string()),
            (_, Some(all), _) => {
                Self::Either(all.map(|it| Self::Literal(it.to_string())).collect())
            }
            (.., Value::String(name)) => Self::of_type(schema, name),
            (.., Value::Array(names)) => Self::Either(
                names.iter().map(|it| Self::of_type(schema, it.as_str().unwrap())).collect(),
            ),
            _ if schema == true => Self::Any,
            _ => panic!("{schema}"),
        }
    }

    fn of_type(schema: &Value, name: &str) -> Self {
        let inner = |schema| Box::new(Self::new(schema));
        match name {
            "null" => Self::Null,
            "boolean" => Self::Boolean,
            "integer" => Self::Integer,
            "number" => Self::Number,
            "string" => Self::Text,
            "array" if let Some(all) = schema["prefixItems"].as_array() => {
                Self::Tuple(all.iter().map(Self::new).collect())
            }
            "array" if let Some(count) = schema["maxItems"].as_u64() => {
                Self::Tuple(vec![Self::new(&schema["items"]); count as usize])
            }
            "array" => Self::List(inner(&schema["items"])),
            _ if let Some(keys) = schema["patternProperties"].as_object() => {
                Self::Map(true, inner(keys.values().next().unwrap()))
            }
            _ if let Some(values) = schema.get("additionalProperties") => {
                Self::Map(false, inner(values))
            }
            _ => {
                // Only `required` keeps the order in which the fields are declared.
                let required = schema["required"].as_array().unwrap();
                let position = |name: &str| required.iter().position(|it| it == name);
                let fields =
                    schema["properties"].as_object().unwrap().iter().map(|(name, it)| Field {
                        name: name.clone(),
                        shape: Self::new(it),
                        is_required: position(name).is_some(),
                        doc: doc(it),
                    });
                let mut fields = Vec::from_iter(fields);
                fields.sort_by_key(|it| position(&it.name).unwrap_or(usize::MAX));
                Self::Object(fields)
            }
        }
    }
}

//! The document that a page starts with, and the small ones around it.

use schemars::JsonSchema;
use serde::Serialize;

use super::comparison::Comparison;
use super::picture::Drawing;
use crate::json;

/// What the page is about.
#[derive(Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Index {
    /// `held` has the keys of those that a saved page has in full, unless that is all.
    Kernels {
        held: Option<Vec<String>>,
        inputs: Vec<String>,
    },
    Live,
    Compare(Comparison),
    Graphs(Passes),
}

/// The next rows of the overview.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "AnyPart")]
pub struct Part<'a, Item> {
    pub items: &'a [Item],
    pub is_done: bool,
}

/// What the terminal is told too.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Problems {
    pub errors: Vec<String>,
    pub warnings: Vec<String>,
}

/// The rows whose files have the name of another, each with enough of its path to tell them apart.
#[derive(Serialize, JsonSchema)]
pub struct Namesakes(pub Vec<(usize, String)>);

/// How a watched page stands.
#[derive(Clone, Serialize, JsonSchema)]
pub struct Watch {
    /// The page reloads when this changes.
    pub version: u64,
    /// Why the latest build is not the one that is shown.
    pub stale: Option<Vec<String>>,
}

#[derive(Serialize, JsonSchema)]
pub struct Passes {
    pub passes: Vec<Pass>,
    pub problems: Problems,
}

/// A graph as one of a compiler's passes left it.
#[derive(Clone, Serialize, JsonSchema)]
pub struct Pass {
    pub title: String,
    pub nodes: usize,
    pub edges: usize,
    /// Of nodes and edges: added, removed and changed.
    pub changes: [usize; 3],
}

#[derive(Serialize, JsonSchema)]
pub struct PassGraph {
    pub picture: Drawing,
    /// Each name, and how that node changed.
    pub nodes: Vec<(String, Option<&'static str>)>,
    pub warnings: Vec<String>,
}

/// What the page shows in place of a document that cannot be made.
pub fn failure(message: impl ToString) -> Vec<u8> {
    json::to_vec(&serde_json::json!({"failure": message.to_string()}))
}

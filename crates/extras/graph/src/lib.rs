//! DOT graphs: compare, cut down and draw.
//!
//! A [`Graph`] is [parsed](dot::parse) or built in code. [`Graph::compared_with`] and [`Graph::around`] give new
//! graphs that remember what changed and what was left out, and [`Graph::decorated`] makes that visible.
//! [`Graph::to_dot`] writes a graph, and an [`Engine`] draws it.
//!
//! ```
//! use isascope_graph::{Graph, Value};
//!
//! let mut graph = Graph::directed();
//! let [entry, exit] = ["entry", "exit"].map(|id| graph.add_node(id));
//! graph[entry].attributes.set("label", Value::lines(["S2R R0, SR_TID.X", "BRA exit"]));
//! graph.add_edge(entry, exit).attributes.set("style", "dashed");
//! assert!(graph.to_dot().contains(r#""entry" -> "exit" [style="dashed"];"#));
//! ```

mod attributes;
mod compare;
mod decorate;
pub mod dot;
mod draw;
mod focus;
mod model;

pub use attributes::{Attributes, Value};
pub use draw::{DrawError, Drawing, Engine};
#[cfg(feature = "layout")]
pub use draw::{draw_small, lay_out};
pub use model::{Change, Edge, Graph, Node, NodeId, Subgraph, SubgraphId};

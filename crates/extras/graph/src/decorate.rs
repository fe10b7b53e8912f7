//! Makes changes and cuts visible, with ordinary DOT attributes.
//!
//! The colours are from Okabe and Ito's palette for colour-blind readers, and each change has its own kind of line
//! too, so a grey print loses nothing.

use isascope_drawing::{Color, Dash};

use crate::{Attributes, Change, Graph, NodeId};

const CUT_COLOR: &str = "#666666";

/// How a change is drawn.
pub(crate) struct Look {
    pub(crate) line: Color,
    pub(crate) fill: Color,
    pub(crate) dash: Dash,
}

impl Look {
    pub(crate) const LINE_WIDTH: f64 = 2.5;

    pub(crate) fn of(change: Change) -> Self {
        let (line, fill, dash) = match change {
            Change::Added => ([0x00, 0x72, 0xb2], [0xc9, 0xe6, 0xf8], Dash::Solid),
            Change::Removed => ([0xd5, 0x5e, 0x00], [0xfb, 0xe3, 0xd2], Dash::Dashed),
            Change::Changed => ([0x00, 0x00, 0x00], [0xf0, 0xe4, 0x42], Dash::Dotted),
        };
        let [line, fill] = [line, fill].map(|[red, green, blue]| Color::rgb(red, green, blue));
        Self { line, fill, dash }
    }
}

impl Graph<'_> {
    /// The graph with its changes in colour, and with a stub such as "3 more" wherever edges were cut off.
    pub fn decorated(mut self) -> Self {
        for edge in &mut self.edges {
            if let Some(change) = edge.change {
                mark(&mut edge.attributes, change, "");
            }
        }
        for (index, cluster) in self.clusters().into_iter().enumerate() {
            let node = NodeId(index);
            self.mark_node(node);
            for is_incoming in [true, false] {
                if let (Some(stub), Some(cluster)) = (self.add_stub(node, is_incoming), cluster) {
                    self.place(stub, cluster);
                }
            }
        }
        self
    }

    fn mark_node(&mut self, id: NodeId) {
        let node = &self[id];
        let Some(change) = node.change.filter(|_| !node.attributes.is_invisible()) else { return };
        let old_label = node.before.as_ref().and_then(plain_label);
        let labels = plain_label(&node.attributes).zip(old_label).filter(|(new, old)| new != old);
        let label = labels.map(|(new, old)| format!(r"{new}\nwas: {old}"));
        let attributes = &mut self[id].attributes;
        let rounded = if attributes.text("style").contains("rounded") { ",rounded" } else { "" };
        mark(attributes, change, &format!(",filled{rounded}"));
        attributes.set("fillcolor", hex(Look::of(change).fill)).set("fontcolor", "black");
        if let Some(label) = label {
            attributes.set("label", label);
        }
    }

    fn add_stub(&mut self, node: NodeId, is_incoming: bool) -> Option<NodeId> {
        let (count, side) =
            if is_incoming { (self[node].cut_in, "before") } else { (self[node].cut_out, "after") };
        if count == 0 {
            return None;
        }
        let mut name = format!("cut {side} {}", self.name_of(node));
        while self.find(&name).is_some() {
            name.push('\'');
        }
        let stub = self.add_node(name);
        let attributes = &mut self[stub].attributes;
        attributes.set("label", format!("{count} more")).set("class", "cut").set("shape", "plain");
        attributes
            .set("fontcolor", CUT_COLOR)
            .set("fontname", "Times-Italic")
            .set("fontsize", "12");
        let (tail, head) = if is_incoming { (stub, node) } else { (node, stub) };
        self.add_edge(tail, head)
            .attributes
            .set("class", "cut")
            .set("color", CUT_COLOR)
            .set("style", "dotted");
        Some(stub)
    }
}

/// A label to which a line can be added: not a table and not a record.
fn plain_label<'graph>(attributes: &'graph Attributes<'_>) -> Option<&'graph str> {
    let label =
        attributes.get("label").filter(|_| !attributes.text("shape").ends_with("record"))?;
    (!label.is_html).then_some(&label.text)
}

fn mark(attributes: &mut Attributes<'_>, change: Change, more_styles: &str) {
    let look = Look::of(change);
    let style = match look.dash {
        Dash::Solid => "solid",
        Dash::Dashed => "dashed",
        Dash::Dotted => "dotted",
    };
    attributes.set("class", change.name()).set("color", hex(look.line));
    attributes
        .set("penwidth", Look::LINE_WIDTH.to_string())
        .set("style", format!("{style}{more_styles}"));
}

fn hex(Color { rgb: [red, green, blue], .. }: Color) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

//! A graph as DOT. Whatever a name or a value has in it, it stays one token.

use rustc_hash::FxHashMap;

use super::lexer::{Keyword, html_length, is_word_byte};
use crate::{Attributes, Graph, SubgraphId, Value};

type Children = FxHashMap<Option<SubgraphId>, Vec<SubgraphId>>;

impl Graph<'_> {
    /// The graph as DOT, with a statement on each line. Subgraphs without nodes are left out.
    pub fn to_dot(&self) -> String {
        let mut out = String::from(if self.is_directed { "digraph " } else { "graph " });
        if let Some(name) = &self.name {
            write_quoted(&mut out, name);
            out.push(' ');
        }
        out.push_str("{\n");
        write_settings(&mut out, &self.attributes, &Attributes::default());
        for (name, node) in &self.nodes {
            write_quoted(&mut out, name);
            write_list(&mut out, &node.attributes);
        }
        let mut children = Children::default();
        for (id, subgraph) in self.subgraphs().filter(|(_, subgraph)| !subgraph.nodes.is_empty()) {
            children.entry(subgraph.parent).or_default().push(id);
        }
        self.write_subgraphs(&mut out, None, &children);
        for edge in &self.edges {
            write_quoted(&mut out, self.name_of(edge.tail));
            out.push_str(if self.is_directed { " -> " } else { " -- " });
            write_quoted(&mut out, self.name_of(edge.head));
            write_list(&mut out, &edge.attributes);
        }
        out + "}\n"
    }

    fn write_subgraphs(&self, out: &mut String, parent: Option<SubgraphId>, children: &Children) {
        let inherited = parent.map_or(&self.attributes, |parent| &self[parent].attributes);
        for &id in children.get(&parent).into_iter().flatten() {
            let subgraph = &self[id];
            if let Some(name) = &subgraph.name {
                out.push_str("subgraph ");
                write_quoted(out, name);
                out.push(' ');
            }
            out.push_str("{\n");
            write_settings(out, &subgraph.attributes, inherited);
            for &node in &subgraph.nodes {
                write_quoted(out, self.name_of(node));
                out.push_str(";\n");
            }
            self.write_subgraphs(out, Some(id), children);
            out.push_str("}\n");
        }
    }
}

/// Writes what a graph does not inherit, and blanks what it should not.
fn write_settings(out: &mut String, attributes: &Attributes<'_>, inherited: &Attributes<'_>) {
    let blank = Value::from("");
    let own = attributes.iter().filter(|&(name, value)| inherited.get(name) != Some(value));
    let unwanted = inherited.iter().filter(|(name, _)| attributes.get(name).is_none());
    for (name, value) in own.chain(unwanted.map(|(name, _)| (name, &blank))) {
        write_attribute(out, name, value);
        out.push_str(";\n");
    }
}

fn write_list(out: &mut String, attributes: &Attributes<'_>) {
    for (index, (name, value)) in attributes.iter().enumerate() {
        out.push_str(if index == 0 { " [" } else { ", " });
        write_attribute(out, name, value);
    }
    out.push_str(if attributes.iter().len() == 0 { ";\n" } else { "];\n" });
}

fn write_attribute(out: &mut String, name: &str, value: &Value<'_>) {
    let is_word = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.bytes().all(is_word_byte);
    if is_word && name.parse::<Keyword>().is_err() {
        out.push_str(name);
    } else {
        write_quoted(out, name);
    }
    out.push('=');
    let html = value.is_html.then(|| format!("<{}>", value.text.replace('\0', " ")));
    match html.filter(|html| html_length(html.as_bytes()) == Some(html.len())) {
        Some(html) => out.push_str(&html),
        None => write_quoted(out, &value.text),
    }
}

fn write_quoted(out: &mut String, text: &str) {
    out.push('"');
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '"' => out.push_str("\\\""),
            '\0' => out.push(' '),
            // A pair stays a pair, and one that would escape a quote or a line end becomes one.
            '\\' if matches!(characters.peek(), None | Some('\\' | '"' | '\n')) => {
                characters.next_if_eq(&'\\');
                out.push_str(r"\\");
            }
            _ => out.push(character),
        }
    }
    out.push('"');
}

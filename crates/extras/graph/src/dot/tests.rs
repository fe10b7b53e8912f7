use super::*;
use crate::Value;

const FEATURES: &str = r#"/* A comment with a } */ strict DiGraph "a \"name\"" {
# from a preprocessor
  early; node [shape=box]; edge [color=red]
  subgraph cluster_outer { label = "out" + "er"; subgraph cluster_inner { a [label=<<b>x</b>>] } b }
  label = late // so that the clusters do not have it
  a:p:n -> b -> { c d } [weight=-1.5][style=bold;];
  a -> b [color=blue]; e, f [label="one\
two\\"]
}"#;

fn edges(graph: &Graph<'_>) -> Vec<String> {
    graph
        .edges()
        .iter()
        .map(|edge| format!("{}>{}", graph.name_of(edge.tail), graph.name_of(edge.head)))
        .collect()
}

#[test]
fn reads_each_part_of_the_language() {
    let graph = parse(FEATURES).unwrap();
    let node = |name| &graph[graph.find(name).unwrap()].attributes;
    assert_eq!(graph.name.as_deref(), Some("a \"name\""));
    assert_eq!((node("early").text("shape"), node("d").text("shape")), ("", "box"));
    assert_eq!(node("a").get("label"), Some(&Value { text: "<b>x</b>".into(), is_html: true }));
    assert_eq!(node("e").text("label"), r"onetwo\\");
    assert_eq!(
        graph.cluster_names()[..4],
        [None, Some("cluster_inner"), Some("cluster_outer"), None]
    );
    assert_eq!(graph.subgraphs[1].attributes.text("label"), "outer");
    assert_eq!(edges(&graph), ["a>b", "b>c", "b>d"]);
    let first = Vec::from_iter(
        graph.edges()[0].attributes.iter().map(|(name, value)| format!("{name}={}", value.text)),
    );
    assert_eq!(first, ["color=blue", "style=bold", "tailport=p:n", "weight=-1.5"]);
}

#[test]
fn what_is_written_reads_back_the_same() {
    let graph = parse(FEATURES).unwrap();
    assert_eq!(parse(&graph.to_dot()).unwrap(), graph);
}

#[test]
fn no_text_breaks_out_of_its_quotes() {
    for text in [r#"a\"] b ["#, r"end\", r#"x\\"; b"#, "> b <"] {
        let mut graph = Graph::directed();
        let node = graph.add_node(text);
        graph[node].attributes.set(text, Value { text: text.into(), is_html: true });
        assert_eq!(parse(&graph.to_dot()).unwrap().nodes().len(), 1, "{text}");
    }
}

#[test]
fn splits_a_text_of_several_graphs() {
    assert_eq!(split("graph{a} // }\ndigraph{}\n").unwrap(), [0..8, 14..23]);
}

#[test]
fn errors_give_the_line_and_the_cause() {
    let wide = String::from_iter((0..3000).map(|index| format!("n{index} ")));
    for (text, message) in [
        ("digraph {\na -> ;\n}", "line 2: expected a node, but found `;`"),
        ("digraph {\n\na -- b }", "line 3: expected `->` in a digraph, but found `--`"),
        ("digraph {\na [label=\"x]\n}\n", "line 2: this string has no end"),
        ("digraph {\na\n", "line 2: expected a statement or `}`, but found the end of the text"),
        ("digraph {}\n}", "line 2: expected nothing after the graph, but found `}`"),
        (
            &format!("digraph {}", "{".repeat(100_000)),
            "line 1: subgraphs are nested more than 100 deep",
        ),
        (
            &format!("digraph {{ {{{wide}}} -> {{{wide}}} }}"),
            "line 1: the graph has more than 5000000 edges and attributes",
        ),
    ] {
        assert_eq!(parse(text).unwrap_err().to_string(), message);
    }
}

#[test]
fn damaged_text_is_refused_or_keeps_its_meaning_when_written() {
    let mut random = fastrand::Rng::with_seed(1);
    let alphabet = Vec::from_iter("{}[]<>\"\\-=:;,+/*#\né.1".chars());
    for _ in 0..3000 {
        let mut text = Vec::from_iter(FEATURES.chars());
        let at = random.usize(..text.len());
        match random.u8(..4) {
            0 => text.truncate(at),
            _ => text[at] = *random.choice(&alphabet).unwrap(),
        }
        let text = String::from_iter(text);
        match parse(&text) {
            Ok(graph) => {
                assert_eq!(edges(&parse(&graph.to_dot()).unwrap()), edges(&graph), "{text}")
            }
            Err(error) => assert!(error.line <= text.lines().count().max(1), "{text}"),
        }
    }
}

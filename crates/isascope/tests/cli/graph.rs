//! `isascope graph`.

use std::process::Command;
use std::{env, fs};

use serde_json::Value;

use crate::support::{Run, Scratch, assert_contains, fields_of, fixtures, isascope, sample};

/// Assembly with two kernels, the first of which has a serialized graph.
pub const KERNELS: &str = r#"  .ascii "a//b" // text
.amdgpu_metadata
---
amdhsa.kernels:
  - .name: first
    .kernel_graph:
      control: {nextIndex: 3, name: "7"}
    .kernel_graph_dot: "digraph {\na -> b\n}\n"
  - .name: second
    .kernel_graph_dot: 'digraph { a -> c }'
...
.end_amdgpu_metadata
"#;

/// The program, with a scratch folder as its current one.
pub fn inside(scratch: &Scratch, arguments: &str) -> Run {
    let mut run = isascope(arguments);
    run.command.current_dir(scratch.root());
    run
}

pub fn read(scratch: &Scratch, name: &str) -> String {
    fs::read_to_string(scratch.path(name)).unwrap()
}

fn of_sample(arguments: &str) -> Run {
    isascope(&format!("graph {arguments}")).arg(sample("passes.log"))
}

fn graphs(run: Run) -> Vec<Value> {
    let document: Value = serde_json::from_str(&run.arg("--format=json").stdout()).unwrap();
    assert_eq!(document["schema"], 1);
    document["graphs"].as_array().unwrap().clone()
}

fn fields(list: &Value, names: &str) -> Vec<String> {
    fields_of(list.as_array().unwrap(), names)
}

#[test]
fn lists_the_graphs_of_a_log_with_their_changes() {
    // The second graph tiles coord2 into two new nodes, relabels cntrl2, and drops a barrier with its sequence.
    let expected = "\
GRAPH  LINE  NODES  EDGES  NODE CHANGES  EDGE CHANGES  TITLE
    0     2     10      8             -             -  Translate
    1    28     11     10      +3 -2 ~1      +3 -2 ~0  LowerLinear
";
    assert_eq!(of_sample("").stdout(), expected);
}

#[test]
fn json_names_each_change() {
    let graph = &graphs(of_sample("--pick last"))[0];
    let mut nodes = fields(&graph["nodes"], "id status");
    nodes.retain(|node| !node.ends_with("unchanged"));
    assert_eq!(nodes, ["coord4 added", "coord5 added", "coord6 added", "cntrl2 changed"]);
    assert_eq!(
        fields(&graph["removed_nodes"], "label cluster"),
        ["Barrier(6) clusterCF", "Sequence(7) clusterCF"]
    );
    assert_eq!(fields(&graph["removed_edges"], "from to"), ["cntrl4 cntrl7", "cntrl7 cntrl6"]);
}

#[test]
fn reads_every_kernel_and_compares_only_those_of_one_name() {
    let listed = |flags: &str| {
        fields_of(
            &graphs(isascope(&format!("graph {flags}")).stdin(KERNELS)),
            "number kernel compared_with",
        )
    };
    assert_eq!(listed(""), ["0 first null", "1 second null"]);
    assert_eq!(listed("-k sec --diff always"), ["1 second 0"]);
    assert_contains(
        &isascope("-k third graph").stdin(KERNELS).error(),
        &["no kernel matches -k third"],
    );

    let scratch = Scratch::new();
    scratch.write("old.s", KERNELS);
    scratch.write("new.s", KERNELS.replace("a -> c", "a -> d"));
    let changed = graphs(inside(&scratch, "graph old.s new.s --changed"));
    assert_eq!(fields_of(&changed, "file kernel compared_with"), ["new.s second 1"]);
}

#[test]
fn writes_the_stored_dot_and_yaml_as_they_are() {
    let first = |format: &str| {
        isascope(&format!("graph -k first --format {format}")).stdin(KERNELS).stdout()
    };
    assert_eq!(first("dot"), "digraph {\na -> b\n}\n");
    assert_eq!(first("yaml"), "control:\n  nextIndex: 3\n  name: \"7\"\n");
    let error = isascope("graph -k second --format yaml").stdin(KERNELS).error();
    assert_contains(&error, &["kernel second has no .kernel_graph,"]);
}

#[test]
fn around_and_changed_keep_a_part_and_show_the_cuts() {
    let around = &graphs(of_sample("--pick 0 --around Assign( --depth 1"))[0];
    assert_eq!(
        fields(&around["nodes"], "id cut_in cut_out"),
        ["cntrl4 0 0", "cntrl5 1 0", "cntrl7 0 1"]
    );
    let dot = of_sample("--changed --depth 0 --format dot").stdout();
    assert_contains(
        &dot,
        &[r#""cut before coord2" -> "coord2""#, "1 more", r"LoadVGPR(2)\nwas: LoadLinear(2)"],
    );
    assert!(!dot.contains("Kernel(1)") && !dot.contains("Translate"), "{dot}");
}

#[test]
fn draws_numbered_pictures_with_a_legend() {
    let scratch = Scratch::new();
    let outcome = inside(&scratch, "graph -o pass.svg").arg(sample("passes.log")).finish();
    assert_eq!(outcome.stderr, "note: wrote 2 files, pass_0000.svg to pass_0001.svg\n");
    assert_eq!(scratch.list("."), ["pass_0000.svg", "pass_0001.svg"]);
    let [first, second] = ["pass_0000.svg", "pass_0001.svg"].map(|name| read(&scratch, name));
    // Of the first graph's ten nodes, four are boxes.
    assert_eq!((first.matches("<ellipse").count(), first.contains("added")), (6, false));
    let captions = [
        ">added: 3 nodes, 3 edges<",
        ">removed: 2 nodes, 2 edges<",
        ">changed: 1 node<",
        ">Barrier(6)<",
    ];
    assert_contains(&second, &captions);
}

#[test]
fn a_graph_brings_no_markup_link_or_file_into_a_picture() {
    let scratch = Scratch::new();
    scratch.write("wide.svg", r#"<svg width="9000pt" height="9000pt"></svg>"#);
    let dot = "digraph { stylesheet=\"x.css\"; \"</title><script>\" [URL=\"javascript:x\", image=\"wide.svg\"]
        b [label=\"\x1b[2J\"] }";
    let outcome = inside(&scratch, "graph --format svg").stdin(dot).finish();
    assert_contains(&outcome.stderr, &["images are left out"]);
    assert_contains(&outcome.stdout, &[">&lt;/title&gt;&lt;script&gt;</text>", r#"height="44pt""#]);
    for text in ["<script", "javascript", "wide.svg", "x.css", "\x1b"] {
        assert!(!outcome.stdout.contains(text), "{text}");
    }
}

#[test]
fn a_layout_that_takes_too_long_is_stopped() {
    let scratch = Scratch::new();
    scratch.write("out.svg", "good");
    let edges = String::from_iter(
        (0..3000).map(|index| format!("{} -> {}\n", index % 1000, index * 7 % 997)),
    );
    let error = inside(&scratch, "graph --time-limit 0.001 -o out.svg")
        .stdin(format!("digraph {{ {edges} }}"))
        .error();
    assert_contains(
        &error,
        &["<stdin>: line 1: the layout took over 1ms, even with cheaper settings", "--around"],
    );
    assert_eq!(read(&scratch, "out.svg"), "good");
}

#[cfg(unix)]
#[test]
fn a_slow_layout_is_tried_again_with_cheaper_settings() {
    let scratch = Scratch::new();
    // A shell writes the script, as a file that this process has open for writing cannot be run.
    let script = r#"#!/bin/sh
case "$(/bin/cat)" in *nslimit*) echo '{"bb": "0,0,92,42"}' ;; *) exec /bin/sleep 600 ;; esac"#;
    let mut install = Command::new("/bin/sh");
    install.args(["-c", r#"echo "$0" > dot && chmod +x dot"#, script]).current_dir(scratch.root());
    assert!(install.status().unwrap().success());
    let run = isascope("graph --engine dot --time-limit 2 --format svg").with_tools(scratch.root());
    let outcome = run.stdin("digraph { a }").finish();
    assert_contains(&outcome.stderr, &["the layout took over 2s, so this one is rougher"]);
    assert_contains(&outcome.stdout, &[r#"viewBox="0 0 100 50""#]);
}

#[test]
fn a_file_is_told_by_its_content_however_it_was_saved() {
    let log = fs::read_to_string(sample("passes.log")).unwrap();
    for text in [
        &log,
        KERNELS,
        "// note\ngraph one { a -- b }\ngraph two { a -- c }\n",
        "digraph {a}\nlog\ndigraph {b}",
    ] {
        let table = isascope("graph").stdin(text).stdout();
        assert_eq!(table.lines().count(), 3, "{table}");
        let saved =
            [b"\xef\xbb\xbf", text.replace('\n', "\r\n").as_bytes(), b"\t// caf\xe9"].concat();
        assert_eq!(isascope("graph").stdin(saved).stdout(), table);
    }
}

#[test]
fn errors_name_the_file_the_line_and_the_cause() {
    let in_assembly = KERNELS.replace("a -> b", "a ->");
    for (input, message) in [
        ("digraph {\na -> ]\n}", "<stdin>: line 2: expected a node, but found `]`"),
        (
            "digraph { a }\n}\ndigraph { b }",
            "<stdin>: line 2: expected `digraph` or `graph`, but found `}`",
        ),
        ("log\nlog digraph {\na [\n\nlog", "<stdin>: line 3: expected an attribute or `]`"),
        (&in_assembly, "<stdin>: line 8: in line 3 of this graph: expected a node"),
        ("hello", "<stdin> has no graph"),
    ] {
        assert_contains(&isascope("graph").stdin(input).error(), &[message]);
    }
    for (flags, message) in [
        ("--pick 2", "there is no graph 2"),
        ("--around Nothing", "no node is named Nothing"),
        ("--format svg", "use --pick"),
        ("-o x.png", "cannot tell the format of x.png"),
        ("--changed --diff never", "needs an earlier graph"),
        ("--pick 0 --format svg --engine dot", "cannot run dot"),
    ] {
        assert_contains(&of_sample(flags).error(), &[message]);
    }
}

#[test]
fn an_input_is_never_written_over() {
    let scratch = Scratch::new();
    scratch.write("my graph.dot", "digraph { a -> b -> c -> d }");
    let run = inside(&scratch, "graph --around a -o").arg("my graph.dot").arg("my graph.dot");
    assert_contains(&run.error(), &["it is also an input"]);
}

fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[ignore = "needs Graphviz"]
fn a_rewritten_graph_keeps_its_layout_with_graphviz() {
    let scratch = Scratch::new();
    let features = r#"digraph { early; node [shape=box]; subgraph cluster_a { label=A; subgraph cluster_b { a } b }
        label=late; a:s -> b -> { rank=same; c d } [label="x\"y"]; early -> a; d [label=<<b>d</b>>] }"#;
    let recorded = fixtures().join("compat/kgraph/asm-output-name/want/out/graph.dot");
    for original in [scratch.write("features.dot", features), recorded] {
        // Every label has the empty text in it, so the part is the whole.
        let rewritten = isascope("graph --format dot --around=").arg(&original).stdout();
        let [ours, theirs] = [scratch.write("rewritten.dot", rewritten), original]
            .map(|path| output_of(Command::new("dot").arg("-Tplain").arg(path)));
        assert_eq!(ours, theirs);
    }
    let svg = of_sample("--pick 1 --engine dot --format svg")
        .with_tools(env::var_os("PATH").unwrap())
        .stdout();
    assert_contains(&svg, &[">was: LoadLinear(2)<", ">added: 3 nodes, 3 edges<"]);
}

#[test]
#[ignore = "needs pdftotext"]
fn a_pdf_has_a_page_for_each_graph_with_poppler() {
    let scratch = Scratch::new();
    let run = inside(&scratch, "graph -o out.pdf")
        .stdin("digraph one { \"é(x)\" } digraph two { \"é(x)\" -> \"α\" }");
    assert_contains(&run.finish().stderr, &["code points for α"]);
    let text = output_of(Command::new("pdftotext").arg(scratch.path("out.pdf")).arg("-"));
    let [first, second, ""] = Vec::from_iter(text.split('\x0c'))[..] else { panic!("{text}") };
    assert_contains(first, &["one", "é(x)"]);
    assert_contains(second, &["two", "<U+03B1>", "added: 1 node, 1 edge"]);
}

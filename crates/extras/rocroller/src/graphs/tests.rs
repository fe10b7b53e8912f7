use super::*;

const ASSEMBLY: &str = r#"s_endpgm
.amdgpu_metadata
---
amdhsa.kernels:
  - .name: first
    .kernel_graph:
      control: &shared {id: 1, text: "1", flag: no, none: , list: [[a, 'b''"'], []]}
      again: *shared
    .kernel_graph_dot: "digraph {\n\"a\"\n}\n"
  - .name: second
    .kernel_graph: null
    .kernel_graph_dot: |
      digraph { b }
  - .name: third
...
.end_amdgpu_metadata
"#;

fn graphs(log: &str) -> Vec<&str> {
    graphs_in_log(log).into_iter().map(|range| &log[range]).collect()
}

#[test]
fn reads_every_kernel_with_or_without_its_serialized_graph() {
    for serialized in [Serialized::Read, Serialized::Skip] {
        let kernels = kernels(ASSEMBLY, serialized).unwrap();
        let dots = Vec::from_iter(
            kernels.iter().map(|kernel| (kernel.name.as_deref().unwrap(), kernel.dot.as_deref())),
        );
        assert_eq!(
            dots,
            [
                ("first", Some("digraph {\n\"a\"\n}\n")),
                ("second", Some("digraph { b }\n")),
                ("third", None)
            ]
        );
        assert_eq!((kernels[0].line, &kernels[1].serialized), (9, &None));
    }
}

#[test]
fn the_serialized_graph_keeps_its_scalar_types() {
    let value = "\n  id: 1\n  text: \"1\"\n  flag: no\n  none: null\n  list:\n    - - a\n      - \"b'\\\"\"\n    - []\n";
    let yaml = kernels(ASSEMBLY, Serialized::Read).unwrap().remove(0).serialized.unwrap();
    assert_eq!(yaml.replace(": ~", ": null"), format!("control:{value}again:{value}"));
}

#[test]
fn bad_metadata_is_named_by_its_line_in_the_file() {
    let error = |text: &str| kernels(text, Serialized::Skip).unwrap_err().to_string();
    assert!(
        error(&ASSEMBLY.replace(".name: third", ".name: a: b")).starts_with("line 14: bad YAML")
    );
    assert_eq!(
        error(&ASSEMBLY.replace("...", "")),
        "line 3: this metadata has no line `...` to end it"
    );
    assert_eq!(error("\n---\na: 1\n...\n"), "line 2: this metadata lists no amdhsa.kernels");
}

#[test]
fn deep_nesting_and_doubling_aliases_are_refused() {
    let doubling = String::from_iter(
        (1..60).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1)),
    );
    for yaml in [format!("a0: &a0 x\n{doubling}"), "- ".repeat(50_000) + "x\n"] {
        let error =
            kernels(&format!("---\n{yaml}...\n"), Serialized::Read).unwrap_err().to_string();
        assert!(error.contains("nested too deeply, or its aliases"), "{error}");
    }
}

#[test]
fn a_graph_of_a_log_ends_at_its_closing_brace() {
    assert_eq!(
        graphs("x digraph {\na\n}\nlog }\ny digraph { b } \n\nz"),
        ["digraph {\na\n}", "digraph { b } "]
    );
    assert_eq!(graphs("digraph {\n\na\n}\n"), ["digraph {\n\na\n}\n"]);
    let with_text = "digraph { a[label=\"\\\"} digraph {\"] /* } */ b[label=<}>] // }\n}";
    assert_eq!(graphs(&format!("{with_text}\nlog")), [with_text]);
}

#[test]
fn a_graph_that_is_cut_short_does_not_swallow_the_next() {
    assert_eq!(
        graphs("digraph { \"a\n\nlog\ndigraph { \"b\" }"),
        ["digraph { \"a", "digraph { \"b\" }"]
    );
    assert_eq!(graphs("digraph { a\ndigraph { b } }"), ["digraph { a\n", "digraph { b }"]);
}

#[test]
fn a_string_keeps_its_slashes_when_normalized() {
    let assembly = "  .ascii \"a\\\"//b\" // c\n// d\n\n s_nop ; it\"s // e\n.amdgpu_metadata\nx\n.end_amdgpu_metadata\nend\n";
    assert_eq!(normalize(assembly, false), "  .ascii \"a\\\"//b\"\n s_nop ; it\"s\nend");
    assert_eq!(normalize(assembly, true), ".ascii \"a\\\"//b\" // c\ns_nop ; it\"s // e\nend");
}

#[test]
fn any_line_end_and_any_byte_can_be_read() {
    assert_eq!(decode(b"a\r\nb\rc \xe9 \xc3\xa9"), "a\nb\nc é é");
}

#[test]
fn damaged_files_give_results_within_their_bounds() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let mut bytes = ASSEMBLY.as_bytes().to_vec();
        for _ in 0..3 {
            let at = random.usize(..bytes.len());
            bytes[at] = *random.choice(b"\"\\{}<>/*#:- \n&\xff").unwrap();
        }
        bytes.truncate(random.usize(..2 * bytes.len()));
        let text = decode(&bytes);
        assert!(graphs(&text).iter().all(|graph| graph.starts_with(log::START)), "{text}");
        assert!(normalize(&text, false).len() <= text.len());
        for serialized in [Serialized::Read, Serialized::Skip] {
            if let Err(Error::Malformed(line, _)) = kernels(&text, serialized) {
                assert!(line <= count_lines(&text) + 1, "{text}");
            }
        }
    }
}

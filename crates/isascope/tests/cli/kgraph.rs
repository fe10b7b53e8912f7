//! `compat kgraph`: what the original recorded, and the right result where it has a fault.

use std::fs;
use std::process::Command;

use crate::graph::{KERNELS, inside, read};
use crate::support::{Outcome, PROGRAM, Run, Scratch, assert_contains, assert_same_text, fixtures};

fn kgraph(scratch: &Scratch, arguments: &str) -> Outcome {
    inside(scratch, &format!("compat kgraph {arguments}")).finish()
}

/// Runs a recorded case, whose `want` folder has the original's output and every file but the PDFs.
fn replay(case: &str, input: &str, arguments: &str) {
    let (case, scratch) = (fixtures().join("compat/kgraph").join(case), Scratch::new());
    scratch.write(input, fs::read(case.join("in").join(input)).unwrap());
    fs::create_dir(scratch.path("out")).unwrap();
    let outcome = kgraph(&scratch, &format!("{input} {arguments}"));
    let wanted = |name: &str| fs::read_to_string(case.join("want").join(name)).unwrap();
    assert_eq!((outcome.status, &outcome.stdout), (0, &wanted("stdout")), "{}", outcome.stderr);
    let logs = scratch.list(".").into_iter().filter(|name| name.ends_with("_clean.log"));
    for name in outcome.stdout.lines().map(|line| line["Wrote ".len()..].to_owned()).chain(logs) {
        if name.ends_with(".pdf") {
            assert!(fs::read(scratch.path(&name)).unwrap().starts_with(b"%PDF-"));
        } else {
            assert_same_text(&read(&scratch, &name), &wanted(&name));
        }
    }
}

#[test]
fn gives_the_recorded_files_for_assembly() {
    replay("asm-literal-crlf", "copy.s", "--dot");
    replay("asm-output-name", "axpy.gfx90a.s", "--output ./out//graph.v2");
}

#[test]
fn gives_the_recorded_files_for_logs() {
    replay("log-pdf", "rr.log", "-ostep");
    replay("log-popular-lines", "moved.log", "-d -o g");
}

/// The files for a log of graphs with these statements, without the first and last lines.
fn coloured<const N: usize>(bodies: [&str; N]) -> [String; N] {
    let scratch = Scratch::new();
    scratch.write("a.log", bodies.map(|body| format!("pass digraph {{\n{body}\n}}\n\n")).concat());
    assert_eq!(kgraph(&scratch, "-d -o g a.log").status, 0);
    std::array::from_fn(|index| {
        let text = read(&scratch, &format!("g_{index:04}.dot"));
        text.strip_prefix("digraph {\n").unwrap().strip_suffix("\n}").unwrap().to_owned()
    })
}

#[test]
fn each_graph_gets_a_file_when_the_base_has_a_dot() {
    let scratch = Scratch::new();
    scratch.write("run.log", "digraph { a }\n\ndigraph { b }\n\n");
    assert_eq!(
        kgraph(&scratch, "-d run.log").stdout,
        "Wrote run.log_0000.dot\nWrote run.log_0001.dot\n"
    );
    assert_eq!(read(&scratch, "run.log_0000.dot"), "digraph { a }");
}

#[test]
fn the_only_graph_of_a_log_is_written() {
    assert_eq!(coloured(["a[label=x];"]), ["a[label=x];"]);
}

#[test]
fn the_colour_goes_into_the_attribute_list() {
    let [_, new] =
        coloured(["", "\"a[0]\"[label=\"v[0:3]\"];\n\"a[0]\" -> b\nc[]\nd[label=\"]\n]\"]"]);
    let expected = "\"a[0]\"[label=\"v[0:3]\",color=blue];\n\"a[0]\" -> b\nc[color=blue]\nd[label=\"]\n]\",color=blue]";
    assert_eq!(new, expected);
}

#[test]
fn words_in_labels_do_not_decide_the_colour() {
    let [old, _] =
        coloured(["a[label=blueprint]\nb[label=\"style=invisible\"]\na->b[style=invis]", ""]);
    assert_eq!(
        old,
        "a[label=blueprint,color=red]\nb[label=\"style=invisible\",color=red]\na->b[style=invis]"
    );
}

#[test]
fn a_line_with_at_signs_is_coloured() {
    let [_, middle, _] = coloured(["", "a[label=\"@@\"]", ""]);
    assert_eq!(middle, "a[label=\"@@\",color=blue,color=yellow]");
}

#[test]
fn an_unchanged_first_line_is_left_alone() {
    let scratch = Scratch::new();
    scratch.write("a.log", "digraph { a[label=x]\nb[label=y]\n}\n\ndigraph { a[label=x]\n}\n\n");
    kgraph(&scratch, "-d -o g a.log");
    assert_eq!(read(&scratch, "g_0000.dot"), "digraph { a[label=x]\nb[label=y,color=red]\n}");
}

#[test]
fn graphs_need_no_empty_line_between_them() {
    let scratch = Scratch::new();
    scratch.write("a.log", "one digraph {\na[x=1]\n}\nbetween\ntwo digraph {\nb[x=1]\n}\nend\n");
    kgraph(&scratch, "-d --omit_diff -o g a.log");
    let files = ["g_0000.dot", "g_0001.dot", "g_clean.log"].map(|name| read(&scratch, name));
    assert_eq!(
        files,
        ["digraph {\na[x=1]\n}", "digraph {\nb[x=1]\n}", "one \nbetween\ntwo \nend\n"]
    );
}

#[test]
fn a_kernel_without_dot_still_gets_its_other_files() {
    let scratch = Scratch::new();
    scratch.write("k.s", KERNELS.replace(".kernel_graph_dot", ".other"));
    let outcome = kgraph(&scratch, "k.s");
    assert_eq!(
        (outcome.status, outcome.stdout.as_str()),
        (0, "Wrote k.yaml\nWrote k_normalized.s\n")
    );
    assert_contains(&outcome.stderr, &["kernel first has no .kernel_graph_dot"]);
    assert_eq!(read(&scratch, "k.yaml"), "control:\n  nextIndex: 3\n  name: \"7\"\n");
}

#[test]
fn dot_that_graphviz_rejects_fails_and_keeps_the_old_pdf() {
    for (statement, cause) in
        [("a -> ;", "expected a node"), ("a [label=<<b>x</i>>]", "mismatched tag")]
    {
        let scratch = Scratch::new();
        scratch.write("k.s", KERNELS.replace("a -> b", statement));
        scratch.write("k.pdf", "good");
        let outcome = kgraph(&scratch, "k.s");
        assert_eq!((outcome.status, outcome.stdout.contains("k.pdf")), (1, false));
        assert_contains(&outcome.stderr, &["k.s: line 8", cause]);
        assert_eq!(read(&scratch, "k.pdf"), "good");
    }
}

#[test]
fn slashes_in_a_string_are_no_comment() {
    let scratch = Scratch::new();
    scratch.write("sub/k.s", KERNELS);
    kgraph(&scratch, "-d sub/k.s");
    assert_eq!(read(&scratch, "k_normalized.s"), "  .ascii \"a//b\"");
    kgraph(&scratch, "-dk sub/k.s");
    assert_eq!(read(&scratch, "k_normalized.s"), ".ascii \"a//b\" // text");
}

#[test]
fn other_files_fail_and_nothing_is_written() {
    let scratch = Scratch::new();
    scratch.write("k.txt", KERNELS);
    scratch.write("bare.s", "s_endpgm\n");
    for (arguments, status) in
        [("k.txt", 1), ("bare.s", 1), ("missing.s", 1), ("", 2), ("bare.s --o", 2)]
    {
        let outcome = kgraph(&scratch, arguments);
        assert_eq!((outcome.status, outcome.stdout.as_str()), (status, ""), "{arguments}");
    }
    assert_eq!(scratch.list("."), ["bare.s", "k.txt"]);
}

#[test]
fn draws_when_the_program_itself_is_named_kgraph() {
    // Unlike a symbolic link, a hard one is the name that the layout's child process gets too.
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let program = folder.path().join(format!("kgraph{}", std::env::consts::EXE_SUFFIX));
    fs::hard_link(PROGRAM, &program).unwrap();
    fs::write(folder.path().join("k.s"), KERNELS).unwrap();
    let mut run = Run::new(program, "k.s");
    run.command.current_dir(folder.path());
    assert_eq!(run.stdout(), "Wrote k.dot\nWrote k.pdf\nWrote k.yaml\nWrote k_normalized.s\n");
}

#[cfg(unix)]
#[test]
fn opens_the_files_with_code_and_xdg_open() {
    let scratch = Scratch::new();
    scratch.write("k.s", KERNELS);
    for name in ["code", "xdg-open"] {
        std::os::unix::fs::symlink("/bin/echo", scratch.path(name)).unwrap();
    }
    let stdout = inside(&scratch, "compat kgraph -cx k.s").with_tools(scratch.root()).stdout();
    assert!(stdout.starts_with("Wrote k.dot\nk.dot\nWrote k.pdf\nk.pdf\n"), "{stdout}");
}

#[test]
#[ignore = "needs python3"]
fn matches_the_lines_that_difflib_matches() {
    const UNMATCHED: &str = "import difflib, sys
a, b = (('digraph {\\n' + text + '\\n}').split('\\n') for text in sys.argv[1:])
edits = [edit for edit in difflib.SequenceMatcher(None, a, b).get_opcodes() if edit[0] != 'equal']
for side in 1, 3: print([line - 1 for edit in edits for line in range(edit[side], edit[side + 1])])";
    let mut random = fastrand::Rng::with_seed(1);
    // With its two braces, a graph of 198 statements is the first to have popular lines.
    for (length, kinds) in [(12, 3), (60, 8), (197, 60), (198, 60), (198, 5), (400, 90), (400, 900)]
    {
        let mut lines =
            Vec::from_iter((0..length).map(|_| format!("n{}[a=1]", random.usize(..kinds))));
        let old = lines.join("\n");
        for _ in 0..6 {
            let start = random.usize(..length - 2);
            lines[start..length.min(start + 30)].rotate_left(random.usize(..3));
            lines.swap(start, random.usize(..length));
        }
        let new = lines.join("\n");
        let ours = coloured([&old, &new]).map(|body| {
            let marked = body.lines().enumerate().filter(|(_, line)| line.contains("color"));
            format!("{:?}\n", Vec::from_iter(marked.map(|(index, _)| index)))
        });
        let theirs = Command::new("python3").args(["-c", UNMATCHED, &old, &new]).output().unwrap();
        assert_eq!(ours.concat(), String::from_utf8(theirs.stdout).unwrap());
    }
}

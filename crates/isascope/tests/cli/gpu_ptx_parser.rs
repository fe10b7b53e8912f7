//! `compat gpuPTXParser`, against recordings of the original and codes derived from its rules.

use std::fs;
use std::path::PathBuf;

use crate::support::{Outcome, Scratch, assert_contains, assert_same_text, fixtures, isascope};

/// Codes count from 0 for opcodes, and from 1 for spaces and types.
const LISTS: [(&str, &str); 3] = [
    (
        "ptx_isa.txt",
        "add mov ld st bar shfl call membar bra ret mul mad fma div sqrt setp cvta atom",
    ),
    ("ptx_state_spaces.txt", "global param shared"),
    ("ptx_instruction_types.txt", "b32 b64 s32 s64 u32 u64 f32"),
];

fn case(path: &str) -> PathBuf {
    fixtures().join("compat/gpuPTXParser").join(path)
}

struct Encoded {
    scratch: Scratch,
    outcome: Outcome,
}

impl Encoded {
    fn new(ptx: impl AsRef<[u8]>, flags: &str) -> Self {
        let scratch = Scratch::new();
        for (name, entries) in LISTS {
            scratch.write(&format!("isa/{name}"), entries.replace(' ', "\n"));
        }
        scratch.write("k.ptx", ptx);
        let mut run = isascope(&format!("compat gpuPTXParser isa k.ptx {flags}"));
        run.command.current_dir(scratch.root());
        Self { outcome: run.finish(), scratch }
    }

    fn file(&self, name: &str) -> String {
        assert_eq!(self.outcome.status, 0, "{}", self.outcome.stderr);
        fs::read_to_string(self.scratch.path(name)).unwrap()
    }

    /// Each code as `OPCODE SPACE TYPE OPERANDS DISTANCE CLASS`.
    fn codes(&self, kernel: usize) -> Vec<String> {
        let text = self.file(&format!("outputSequence_kernel_depend_{kernel}.csv"));
        let split = |code: &str| [0..3, 3..4, 4..6, 6..7, 7..8, 8..9].map(|at| &code[at]).join(" ");
        text.lines().map(split).collect()
    }
}

fn entry(name: &str, body: &str) -> String {
    format!("// .globl {name}\n.visible .entry {name}()\n{{\n{}\n}}\n", body.replace("; ", ";\n"))
}

fn codes(body: &str) -> Vec<String> {
    Encoded::new(format!(".version 8.0\n{}", entry("k", body)), "").codes(0)
}

#[test]
fn output_and_files_equal_the_originals() {
    let scratch = Scratch::new();
    let mut run = isascope("compat gpuPTXParser words particles.ptx");
    for name in
        LISTS.map(|(name, _)| format!("words/{name}")).into_iter().chain(["particles.ptx".into()])
    {
        scratch.write(&name, fs::read(case("own-vocabulary/in").join(&name)).unwrap());
    }
    run.command.current_dir(scratch.root());
    let outcome = run.finish();
    scratch.write("stdout", outcome.stdout);
    scratch.write("rc", format!("{}\n", outcome.status));
    let wanted =
        Vec::from_iter(fs::read_dir(case("own-vocabulary/want")).unwrap().map(Result::unwrap));
    assert_eq!(scratch.list("").len(), wanted.len() + 2);
    for file in wanted {
        let ours = fs::read_to_string(scratch.root().join(file.file_name())).unwrap();
        assert_same_text(&ours, &fs::read_to_string(file.path()).unwrap());
    }
}

#[test]
fn the_trace_equals_the_originals_however_the_file_was_saved() {
    for (name, file) in [("verbose", "norm.ptx"), ("nvcc-saxpy", "k.ptx")] {
        let clean = fs::read_to_string(case(name).join("in").join(file)).unwrap();
        let wanted = |file: &str| fs::read_to_string(case(name).join("want").join(file)).unwrap();
        for text in [
            clean.replace('\n', "\r\n"),
            clean.replace('\n', "\r"),
            format!("\u{feff}{clean}"),
            clean,
        ] {
            let encoded = Encoded::new(text, "--v");
            assert_contains(&encoded.outcome.stdout, &[&wanted("trace")]);
            let readable = "outputSequenceReadable_kernel_0.csv";
            assert_eq!(encoded.file(readable), wanted(readable));
        }
    }
}

#[test]
fn the_quirks_that_models_were_trained_on_are_kept() {
    let swapped =
        codes("ld.shared.f32 %f1, [a]; mov.f32 %f2, %f1; ld.param.f32 %f3, [b]; mov.f32 %f4, %f3;");
    assert_eq!([&swapped[1], &swapped[3]], ["001 0 07 2 1 1", "001 0 07 2 1 2"]);
    for (body, wanted) in [
        ("mov.u64 %rd1, 8; ld.global.u32 %r1, [%rd1+4];", "002 1 05 2 0 0"),
        ("bar.sync 0; mov.u32 %r1, 0;", "001 0 05 2 1 0"),
        ("mov.b64 {%r2, %r3}, %rd1; mov.b32 %r4, %r3;", "001 0 01 2 0 0"),
        ("add.cc.u32 %r1, %r2, %r3;", "000 0 05 3 0 0"),
        ("ld.shared::cta.f32 %f1, [a];", "002 0 07 2 0 0"),
        ("mov.u32 %r1, 1;// one, two", "001 0 05 3 0 0"),
    ] {
        assert_eq!(codes(body).last().unwrap(), wanted, "{body}");
    }
    let two = entry("a", "mov.u32 %r1, 1;") + &entry("b", "mov.u32 %r2, %r1;");
    assert_eq!(Encoded::new(two, "").codes(1), ["001 0 05 2 1 0"]);
}

#[test]
fn it_warns_of_the_instructions_that_it_leaves_out() {
    let body = "mov.u32 %r1, 1; L:\n@%p1 bra L; @%p1 bra L; cp.async.wait_all; ret;";
    let encoded = Encoded::new(entry("k", body), "");
    assert_eq!(encoded.codes(0).len(), 1);
    assert_contains(
        &encoded.outcome.stderr,
        &["leaves out 4 of 5 instructions (bra 2, cp 1, ret 1)"],
    );
    assert_eq!(Encoded::new(entry("k", "mov.u32 %r1, 1;"), "").outcome.stderr, "");
}

#[test]
fn where_the_original_crashes_the_real_parser_gives_the_operands() {
    for (body, wanted) in [
        (
            "ld.global.b32 { %r1 }, [ %rd1 + 0 ]; mov.b32 %r2, %r1;",
            ["002 1 01 2 1 0", "001 0 01 2 1 1"],
        ),
        (
            "ld.global.v2.f32 {%f1,%f2}, [%rd1]; mov.f32 %f3, %f1;",
            ["002 1 07 3 1 0", "001 0 07 2 2 1"],
        ),
        (
            "ld.global.v8.f32 {%f1, %f2, %f3, %f4, %f5, %f6, %f7, %f8}, [%rd1]; mov.f32 %f9, %f1;",
            ["002 1 07 9 1 0", "001 0 07 2 8 1"],
        ),
        ("membar.gl; mov.u64 %rd2, %rd1;", ["007 0 00 1 0 0", "001 0 06 2 1 0"]),
        ("call.uni\nf,\n(\n%rd1\n); mov.u64 %rd2, %rd1;", ["006 0 00 1 1 0", "001 0 06 2 1 0"]),
    ] {
        assert_eq!(codes(&format!("mov.u64 %rd1, 8; {body}"))[1..], wanted, "{body}");
    }
}

#[test]
fn a_kernel_without_the_comment_starts_at_its_entry() {
    let hidden = ".entry hidden()\n{\nadd.s32 %r1, %r1, 1;\n}\n";
    let names = |text: String| {
        let rows = Encoded::new(text, "").file("outputOccurrences_per_kernel.csv");
        Vec::from_iter(rows.lines().map(|row| Vec::from_iter(row.split(',').take(3)).join(" ")))
    };
    assert_eq!(names(hidden.to_owned()), ["hidden 1 0"]);
    assert_eq!(names(entry("k", "mov.u32 %r1, 1;") + hidden), ["k 0 1", "hidden 1 0"]);
}

#[test]
#[ignore = "needs pdftotext"]
fn the_histogram_draws_an_odd_number_of_kernels_with_poppler() {
    let five = String::from_iter((0..5).map(|n| entry(&format!("k{n}"), "mov.u32 %r1, 1;")));
    let encoded = Encoded::new(five, "--hist");
    let mut read = std::process::Command::new("pdftotext");
    read.arg(encoded.scratch.path("instructions_count_histogram.pdf")).arg("-");
    let text = String::from_utf8(read.output().unwrap().stdout).unwrap();
    assert_contains(&text, &["Kernel 0", "Kernel 4"]);
    assert_eq!(text.matches("mov").count(), 5);
}

#[test]
fn bad_usage_is_2_and_bad_input_is_1_with_no_files() {
    assert_contains(&isascope("compat gpuPTXParser isa").error(), &["BENCHMARK_SOURCE_FILE"]);
    let encoded = Encoded::new("no kernel here\n", "");
    assert_eq!(encoded.outcome.status, 1);
    assert_contains(&encoded.outcome.stderr, &["k.ptx has no kernel"]);
    assert_eq!(encoded.scratch.list(""), ["isa", "k.ptx"]);
}

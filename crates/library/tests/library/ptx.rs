//! PTX. Expected values are read off the text, with the PTX manual.

use std::fs;
use std::path::PathBuf;

use isascope_library::Reader;
use isascope_model::Kind;

use crate::files::{assert_contains, built, fixtures};
use crate::mix::{counts, sequences};
use crate::support::{
    code, fields, infos, instructions, listed, memory, named, notes, read, read_with, undecodable,
};

pub fn fixture(name: &str) -> PathBuf {
    fixtures().join("ptx").join(name)
}

/// A module whose one kernel has this body, which starts on line 4.
pub fn kernel(body: &str) -> String {
    format!(".version 8.0\n.target sm_80\n.entry k() {{\n{body}\n}}\n")
}

#[test]
fn each_statement_is_one_line_whatever_its_layout() {
    let kernels = read(fixture("syntax.ptx"));
    assert_eq!(listed(&kernels, "name entry max_threads"), ["plus false null", "every true 128"]);
    assert_eq!(code(&kernels[0], "line text"), ["10 add.s32 %sum, %a, %b", "10 ret"]);
    let wanted = "\
        20 ld.param.u64 %rd1, [out]
        20 ld.param.u32 count, [way]
        21 mov.b64 {%r1, %r2}, %rd1
        22 shfl.sync.down.b32 %r3|%p1, %r2, 1, 31, -1
        23 @!%p1 bra DONE
        26 mov.u32 count, 0
        27 add.u32 count, count, 1
        28 setp.lt.u32 p, count, (2+3)*4
        29 @p bra AGAIN
        31 mbarrier.try_wait.parity.shared::cta.b64 %p2, [scratch], 0
        31 @!%p2 bra AGAIN
        32 call.uni (%r4), plus, (%r3, count)
        37 ld.global.L1::no_allocate.v2.f32 pair, [%rd1+8]
        38 mov.f32 pair.x, 0f3F800000
        39 add.f32 %f1, pair.y, 1.5e-3
        40 cp.async.ca.shared.global [scratch+16], [%rd1], 16
        41 wgmma.mma_async.sync.aligned.m64n8k16.f32.bf16.bf16 {%f1, %f2, %f3, %f4}, %rd1, %rd1, 1, 1, 1, 0, 0
        43 brx.idx %r4, ways
        45 st.global.f32 [%rd1], %f4
        47 exit";
    assert_eq!(code(&kernels[1], "line text"), Vec::from_iter(wanted.lines().map(str::trim)));
}

#[test]
fn a_branch_finds_the_label_of_its_own_scope() {
    let every = named("every", fixture("syntax.ptx")).remove(0);
    let mut branches = code(&every, "offset target");
    branches.retain(|branch| !branch.ends_with("null"));
    assert_eq!(branches, ["4 19", "8 6", "10 9"]);
    assert_eq!(notes(&every, "targets"), ["0011 to ONE, DONE"]);
}

/// The offsets are those of `cuobjdump -elf` for the compiled file.
#[test]
fn a_pointers_alignment_is_not_its_parameters() {
    let kernels = read(fixture("args.ptx"));
    assert_eq!(listed(&kernels, "name parameter_bytes"), ["with_args 56", "no_args 0"]);
    assert_eq!(
        fields(infos(&kernels)[0].parameters.as_ref().unwrap(), "name offset size"),
        ["flag 0 1", "anywhere 8 8", "in_global 16 8", "count 24 4", "blob 32 24"]
    );
    assert_eq!(kernels.iter().map(|k| instructions(k).len()).collect::<Vec<_>>(), [4, 1]);
}

#[test]
fn debug_directives_are_not_instructions() {
    let twice = read(fixture("twice.ptx"))[0].mix().unwrap();
    assert_eq!(twice.opcodes, counts(&[("ld", 2), ("cvta", 1), ("shl", 1), ("st", 1), ("ret", 1)]));
    assert_eq!(listed(&read(fixture("twice.ptx")), "name required_threads"), ["twice 64"]);
}

#[test]
fn only_definitions_outside_comments_and_strings_are_kernels() {
    let text = r#"// .target sm_50
        .version 8.8
        .target sm_90a, debug
        .file 1 "/* .entry in_string() {"
        .file 2 "C:\src\"
        /* .entry in_comment() { } */
        .extern .entry declared(.param .u64 p);
        .visible .entry
            my$first /* ; */ (.param .u64 p) .pragma "nounroll"; { .pragma "}"; ret; }
        .entry second { ret; } // .entry last() {"#;
    assert_eq!(listed(&read(memory(text)), "name arch"), ["my$first sm_90a", "second sm_90a"]);
}

#[test]
fn ptx_in_a_fatbin_is_read_and_can_be_chosen() {
    let ids = |reader| listed(&read_with(&reader, built("plain.fatbin")), "id");
    assert_eq!(ids(Reader::new()), ["ramp@sm_80", "ramp@sm_90/ptx", "ramp@sm_90"]);
    assert_eq!(ids(Reader::new().kind(Kind::Ptx)), ["ramp@sm_90/ptx"]);
    assert_eq!(ids(Reader::new().kind(Kind::Cubin)), ["ramp@sm_80", "ramp@sm_90"]);
}

#[test]
fn the_way_a_file_was_saved_changes_nothing() {
    let clean = fs::read_to_string(fixture("syntax.ptx")).unwrap();
    let steps = |text: Vec<u8>| {
        (listed(&read(memory(text.clone())), "id"), sequences(Reader::new(), memory(text)))
    };
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1 = [b"/* Gr\xfc\xdfe */", clean.as_bytes()].concat();
    let texts = [
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace(' ', "\t"),
        format!("\u{feff}{clean}\0\0"),
        format!("/*{}*/{clean}", " a long licence".repeat(3000)),
    ];
    let wanted = steps(clean.into_bytes());
    for (index, text) in
        texts.map(String::into_bytes).into_iter().chain([utf16, latin1]).enumerate()
    {
        assert_eq!(steps(text), wanted, "variant {index}");
    }
}

#[test]
fn text_that_could_hide_an_instruction_is_an_error_with_its_line() {
    for (body, wanted) in [
        ("add.s32 %r1, %r2, 1\nret;", "line 4: a `;` or `,` is missing"),
        ("ret;\nmov.u32 %r1, 1", "line 5: a `;` or `,` is missing"),
        (".reg .b32 %r<2>\nmov.u32 %r1, 1;", "line 4: a `;` or `,` is missing"),
        ("ret\nexit;", "line 4: a `;` or `,` is missing"),
        ("ld.u32 %r1, [%rd1;\nret;", "line 4: a bracket is still open"),
        ("ret;\n/* ret;", "line 5: the comment has no closing"),
        ("{\nret;", "line 3: this `{` has no closing `}`"),
        ("}\nret;", "line 5: expected a directive such as `.entry`, but found `ret;`"),
        ("12 + 3;", "line 4: expected an instruction, but found `12`"),
        ("mov.u32 %r1, \u{1b}[2J;", r"line 4: expected an operand, but found `\x1b[2J;`"),
    ] {
        assert_contains(&undecodable(memory(kernel(body))), &[wanted, "input: "]);
        for found in Reader::new().open_bytes("input", kernel(body).into()) {
            assert_contains(&found.and_then(|it| it.mix()).unwrap_err().to_string(), &[wanted]);
        }
    }
    let deep = kernel(&format!("{}ret;{}", "{".repeat(100_000), "}".repeat(100_000)));
    assert_contains(&undecodable(memory(deep)), &["line 4: braces nest deeper"]);
}

#[test]
fn cut_and_mutated_text_never_crashes() {
    let seed = fs::read(fixture("syntax.ptx")).unwrap();
    let mut random = fastrand::Rng::with_seed(3);
    let (mut read, mut refused) = (0, 0);
    for round in 0..4000 {
        let mut text = seed.clone();
        match round % 4 {
            0 => text.truncate(random.usize(..seed.len())),
            _ => (0..3).for_each(|_| {
                let syntax = b"{}[]();:,.%@\"/*<>9a\n\xff ";
                text[random.usize(120..seed.len())] = syntax[random.usize(..syntax.len())];
            }),
        }
        let result = isascope_ptx::Module::open(&text).and_then(|module| {
            (0..module.kernels().len()).try_for_each(|index| {
                let listing = module.listing(&text, index)?;
                assert_eq!(module.effects(&text, index)?.iter().len(), listing.code().len());
                listing
                    .code()
                    .iter()
                    .for_each(|each| listing.lex(listing.text(each), &mut |_, _| {}));
                Ok(())
            })
        });
        *(if result.is_ok() { &mut read } else { &mut refused }) += 1;
    }
    assert!(read > 100 && refused > 100, "{read} read, {refused} refused");
}

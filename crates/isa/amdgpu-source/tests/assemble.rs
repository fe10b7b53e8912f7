//! Expected bytes and messages of `.print` are those of `llvm-mc` 22 for gfx90a.

use isascope_amdgpu_source::{
    Assembly, Context, Diagnostic, Encoder, Fixup, FixupKind, Instruction, ItemKind, Number,
    Operand, Options, Output, Value, assemble, objdump,
};
use isascope_model::Part;

/// Knows three instructions, and notes all that it is given.
#[derive(Default)]
struct Tiny {
    seen: Vec<(String, Option<u32>)>,
}

fn show_all(operands: &[Operand]) -> String {
    operands.iter().map(show).collect::<Vec<_>>().join(" ")
}

fn show(operand: &Operand) -> String {
    let value = match (&operand.value, operand.register()) {
        (_, Some(run)) => {
            format!(
                "{:?}{}x{}{}",
                run.file,
                run.first,
                run.count,
                if run.part == Part::High { "h" } else { "" }
            )
        }
        (Value::Word { name, value: Number::Known(value) }, _) => format!("{name}={value}"),
        (Value::Word { name, .. }, _) => format!("'{name}"),
        (Value::Modifier(name, value), _) => format!("{name}:{}", show(value)),
        (Value::Call(name, arguments), _) => format!("{name}({})", show_all(arguments)),
        (Value::List(items), _) => format!("[{}]", show_all(items)),
        (Value::Special(name), _) => (*name).into(),
        (Value::Integer(value), _) => value.to_string(),
        (other, _) => format!("{other:?}"),
    };
    let flags =
        [(operand.neg, "neg."), (operand.abs, "abs."), (operand.literal_bits.is_some(), "lit.")];
    flags.iter().filter(|flag| flag.0).map(|flag| flag.1).collect::<String>() + &value
}

impl Encoder for Tiny {
    fn encode(
        &mut self,
        instruction: &Instruction,
        context: &Context,
        output: &mut Output,
    ) -> Result<(), String> {
        for part in [instruction].into_iter().chain(instruction.second) {
            self.seen.push((
                format!("{} {}", part.mnemonic, show_all(part.operands)),
                context.wave_size,
            ));
        }
        let (word, offset, kind, value) =
            match (instruction.mnemonic, instruction.operands.last().and_then(Operand::number)) {
                ("s_nop", Some(Number::Known(count))) => {
                    output.bytes.extend((0xbf80_0000 | count as u32).to_le_bytes());
                    return Ok(());
                }
                ("s_branch", Some(Number::Pending(value))) => {
                    (0xbf82_0000_u32, 0, FixupKind::Branch, value)
                }
                ("s_mov_b32", Some(Number::Pending(value))) => {
                    (0xbe80_00ff, 4, FixupKind::Literal32, value)
                }
                _ => return Err("unknown".into()),
            };
        output.bytes.extend(word.to_le_bytes());
        output.bytes.resize(offset + 4, 0);
        output.fixups.push(Fixup { offset, kind, value });
        Ok(())
    }

    fn restart(&mut self) {
        self.seen.clear();
    }
}

fn run(text: impl AsRef<[u8]>) -> Result<Assembly, Diagnostic> {
    assemble(
        text.as_ref(),
        &Options { processor: Some("gfx90a"), ..Options::default() },
        &mut Tiny::default(),
    )
}

fn words(text: &str) -> Vec<u32> {
    run(text).unwrap().sections[0]
        .bytes
        .as_chunks()
        .0
        .iter()
        .map(|word| u32::from_le_bytes(*word))
        .collect()
}

#[test]
fn expressions_follow_gnu_as() {
    let expected = [-1, 1, 0, -3, 1, 9, -3, 0, 8, 3, 97].map(|value: i32| value as u32);
    assert_eq!(
        words(".long 1==1, 1&&2, !5, -7/2, 1+2&4, 1|2*4, 5!3, 1==1+1, 010, 0b11, 'a'"),
        expected
    );
    assert_eq!(
        words(".long totalnumvgprs(3,5), extrasgprs(1,0,0), occupancy(8,8,512,8,8,100,70)"),
        [11, 2, 7]
    );
    assert_eq!(
        words(".set x, y+1\n.set z, x\n.set y, 2\n.long x\n.set y, 5\n.long x, z"),
        [3, 3, 3]
    );
}

const LABELS: &str =
    "1: s_mov_b32 s0, 1b\ns_mov_b32 s0, 1f\ns_mov_b32 s0, 1f-1b\ns_mov_b32 s0, f@rel32@lo+4
s_branch 1b\n1: f: s_nop 1\n.p2align 4\n";

#[test]
fn labels_are_patched_and_gaps_filled() {
    let (mov, nop) = (0xbe80_00ff, 0xbf80_0000);
    assert_eq!(
        words(LABELS),
        [mov, !3, mov, 0x18, mov, 0x24, mov, 0, 0xbf82_fff7, nop | 1, nop, nop]
    );
    let relocation = &run(LABELS).unwrap().sections[0].relocations[0];
    assert_eq!(
        (relocation.offset, &*relocation.symbol, &*relocation.specifier, relocation.addend),
        (28, "f", "rel32@lo", 4)
    );
}

const MACROS: &str = r#".macro a x y=7 z
.print "[\x][\y][\z] \@"
.endm
a 1 + 2 3
a 1+ 2, (3 4) 5
a z=4, x=2
a "p q" r
.irp q, 1 2
.print "\q \+"
.endr
.altmacro
a %1+2, <a, !>b>, %3
.macro b n
.if n == 5
.print "n \n n&x xn \n\()y"
.exitm
.endif
.err
.endm
b 5
"#;

#[test]
fn macros_split_and_substitute() {
    let expected = [
        "[1+2][3][] 0",
        "[1+2][(3 4)][5] 1",
        "[2][7][4] 2",
        "[p q][r][] 3",
        "1 0",
        "2 1",
        "[3][a, >b][3] 4",
        "5 5 5x xn 5y",
    ];
    assert_eq!(run(MACROS).unwrap().printed, expected);
}

const OPERANDS: &str = "x = 3
A -|v[x+1]|, -x, neg(acc2) [s2,s3] [v1,v5] v1.h -1.5 lit(1) |x| vcc_lo
b vmcnt(0) & lgkmcnt(x) offset : 4 + 4 op_sel:[0,1] dim:2D attr0.x :: c v0
";

#[test]
fn operands_are_structured() {
    let mut encoder = Tiny::default();
    let assembly = assemble(OPERANDS.as_bytes(), &Options::default(), &mut encoder).unwrap();
    let expected = [
        "a neg.abs.Vgpr4x1 -3 neg.Agpr2x1 Sgpr2x2 [Vgpr1x1 Vgpr5x1] Vgpr1x1h Float(-1.5) lit.1 abs.x=3 vcc_lo",
        "b vmcnt(0) lgkmcnt(x=3) offset:8 op_sel:[0 1] dim:'2D 'attr0.x",
        "c Vgpr0x1",
    ];
    assert_eq!(encoder.seen.iter().map(|seen| &seen.0).collect::<Vec<_>>(), expected);
    assert_eq!(assembly.sections[0].uncertain_from, Some(0));
    assert!(
        matches!(&assembly.sections[0].items[1].kind, ItemKind::Unknown { text, .. } if text.starts_with("b vmcnt"))
    );
}

const KERNELS: &str = r#".amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
a: s_nop 0
.size a, .-a
.p2align 8
b: s_nop 1
.rodata
.amdhsa_kernel a
  .amdhsa_next_free_vgpr later + 1
  .amdhsa_wavefront_size32 1
  .amdhsa_inst_pref_size instprefsize(b - a)
.end_amdhsa_kernel
later = 6
.amdgpu_metadata
amdhsa.kernels:
  - .symbol: b.kd
    .kernel_graph:
      skipped: [ /*
    .wavefront_size: 64
    .args: [{ .name: p, .offset: 8, .size: 4 }]
.end_amdgpu_metadata
"#;

#[test]
fn kernels_get_their_extents_resources_and_wave_sizes() {
    let mut encoder = Tiny::default();
    let assembly = assemble(KERNELS.as_bytes(), &Options::default(), &mut encoder).unwrap();
    let [a, b] = &assembly.functions[..] else { panic!("{:?}", assembly.functions) };
    assert_eq!((&a.bytes, a.resources.vgpr_count), (&(0..4), Some(7)));
    assert_eq!((&b.bytes, b.resources.arguments.as_ref().unwrap()[0].offset), (&(256..260), 8));
    assert_eq!((encoder.seen[0].1, encoder.seen[1].1), (Some(32), Some(64)));
}

#[test]
fn an_item_keeps_its_lines_and_comment_across_an_include() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a b.inc"), b"# \xff\r\n.macro m\r\ns_nop N\r\n.endm\r\n")
        .unwrap();
    let path = folder.path().join("top.s");
    let symbols = [("N".to_owned(), 2)];
    let options = Options { path: Some(&path), symbols: &symbols, ..Options::default() };
    let text = b"\xef\xbb\xbf.include \"a b.inc\"\n/* one\ntwo */\nm // why\n";
    let assembly = assemble(text, &options, &mut Tiny::default()).unwrap();
    let item = &assembly.sections[0].items[0];
    assert_eq!(
        (item.line, item.place.file, item.place.line, item.comment.as_deref()),
        (4, 1, 3, Some("why"))
    );
    assert_eq!(assembly.sections[0].bytes, [2, 0, 0x80, 0xbf]);

    std::fs::write(&path, ".include \"top.s\"").unwrap();
    assert!(
        assemble(b".include \"top.s\"", &options, &mut Tiny::default())
            .unwrap_err()
            .cause
            .contains("nest")
    );
}

#[test]
fn bad_texts_are_refused_with_a_line_and_a_cause() {
    let deep = format!(".long {}", "(".repeat(100_000));
    for (text, line, cause) in [
        (".rept 1000000000\ns_nop 0\n.endr", 1, "expands to more"),
        (".macro m\nm\n.endm\nm", 2, "nest more"),
        (".macro m a\nm \\a\\a\n.endm\nm x", 2, "a line expands"),
        (".fill 1<<40, 8", 1, "code is larger"),
        ("s_nop 0\n.p2align 31", 2, "code is larger"),
        ("a = b\nb = a + 1\n.long a", 3, "itself"),
        ("\ns_branch nowhere", 2, "`nowhere` is not defined"),
        ("\n.if 1\n\n", 2, "no `.endif`"),
        (".long 1/0", 1, "division by zero"),
        (&deep, 1, "nests more"),
    ] {
        let error = run(text).unwrap_err();
        assert!(error.line == line && error.cause.contains(cause), "{error}");
    }
    assert_eq!(run(".novel 1").unwrap().warnings.len(), 1);
}

const LISTING: &str = "\na.o:\tfile format elf64-amdgpu\n\nDisassembly of section .text:\n\n0000000000000100 <k>:
; k():\n; /src/k.cl:7\n\tv_lshl_add_u32 v0, v0, 1, v0  // 000000000100: D6460000 04010300\n\t\t...
0000000000000110 <L0>:\n\ts_branch L0  // 000000000110: BFA0FFFF\n\nb.o:\tfile format elf64-amdgpu\n<g>:\n\ts_endpgm\n";

#[test]
fn listings_are_read() {
    assert!(objdump::is_listing(LISTING.as_bytes()) && !objdump::is_listing(KERNELS.as_bytes()));
    let listings = objdump::read(LISTING.as_bytes());
    let function = &listings[0].functions[0];
    assert_eq!((function.address, &function.labels), (Some(0x100), &vec![("L0".to_owned(), 1)]));
    let first = &function.instructions[0];
    assert_eq!((first.line, &first.source), (9, &Some(("/src/k.cl".into(), 7))));
    assert_eq!(first.bytes, [0, 0, 0x46, 0xd6, 0, 3, 1, 4]);
    assert_eq!(listings[1].functions[0].instructions[0].text, "s_endpgm");
}

#[test]
fn cut_and_mutated_texts_never_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    for text in [LABELS, MACROS, OPERANDS, KERNELS, LISTING].repeat(2000) {
        let mut bytes = text.as_bytes()[..random.usize(1..=text.len())].to_vec();
        for _ in 0..3 {
            let at = random.usize(..bytes.len());
            bytes[at] = if random.bool() {
                random.u8(..)
            } else {
                text.as_bytes()[random.usize(..text.len())]
            };
        }
        objdump::read(&bytes);
        assert!(run(&bytes).err().is_none_or(|error| error.line > 0));
    }
}

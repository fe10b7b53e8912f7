//! Holds `diff` against running both programs: what it does not call changed must do the same.

use fastrand::Rng;
use isascope_analysis::diff::{Build, Status, compare};
use isascope_model::operand::{Operand, Site, Syntax, Value, Word};
use isascope_model::{
    Access, Certainty, Class, Code, Destination, Direction, Effects, Encoding, Flow, Guard, InstId,
    Instruction, Kernel, Kind, Listing, Operation, Overwrite, Piece, Register, RegisterFile,
    SymbolRefs, Transfer,
};

const REGISTERS: u32 = 6;
const PREDICATES: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Work {
    /// Writes so many registers.
    Compute(u8, u32),
    Test,
    Output,
    Jump(u32),
    Call(u32),
    Return,
    Exit,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Line {
    work: Work,
    guard: Option<(u32, bool)>,
    result: u32,
    inputs: [u32; 2],
}

fn generate(rng: &mut Rng) -> Vec<Line> {
    let (main, callee) = (rng.u32(8..30), rng.u32(2..7));
    let mut line = |at: u32| {
        let work = match rng.u8(..20) {
            _ if at == main - 1 => Work::Exit,
            _ if at == main + callee - 1 => Work::Return,
            _ if at < REGISTERS && rng.u8(..4) > 0 => Work::Compute(2 + at as u8, 1),
            0..=1 => Work::Test,
            2..=5 => Work::Output,
            6..=7 if at < main => Work::Jump(rng.u32(..main)),
            8 if at < main => Work::Call(main),
            9 => Work::Compute(1, 2),
            _ => Work::Compute(rng.u8(..2), 1),
        };
        let is_guarded = matches!(work, Work::Jump(_))
            || (rng.u8(..4) == 0 && !matches!(work, Work::Exit | Work::Return));
        let result = match work {
            Work::Test => rng.u32(..PREDICATES),
            Work::Compute(2.., _) => at,
            _ => rng.u32(..REGISTERS - 1),
        };
        let guard = is_guarded.then(|| (rng.u32(..PREDICATES), rng.bool()));
        Line { work, guard, result, inputs: [(); 2].map(|()| rng.u32(..REGISTERS)) }
    };
    (0..main + callee).map(&mut line).collect()
}

fn hash(values: [u64; 4]) -> u64 {
    let step =
        |hash: u64, value: u64| (hash ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
    step(step(step(step(1, values[0]), values[1]), values[2]), values[3])
}

/// What it puts out, with registers that start as `seed` says.
fn run(program: &[Line], seed: u64) -> Vec<u64> {
    let mut registers = [0; REGISTERS as usize];
    registers.iter_mut().zip(0..).for_each(|(register, n)| *register = hash([seed, n, 0, 0]));
    let mut predicates = [seed & 1 == 1, seed & 2 == 2];
    let (mut at, mut back, mut output, mut jumps) = (0, 0, Vec::new(), 0);
    while jumps < 12 {
        let Line { work, guard, result, inputs } = program[at];
        at += 1;
        let [a, b] = inputs.map(|number| registers[number as usize]);
        match work {
            _ if guard
                .is_some_and(|(number, is_negated)| predicates[number as usize] == is_negated) => {}
            Work::Compute(opcode, count) => (0..count).for_each(|n| {
                registers[(result + n) as usize] = hash([a, b, opcode.into(), n.into()])
            }),
            Work::Test => predicates[result as usize] = hash([a, b, 0, 9]) & 8 == 0,
            Work::Output => output.push(hash([a, b, 0, 0])),
            Work::Jump(target) => (at, jumps) = (target as usize, jumps + 1),
            Work::Call(entry) => (back, at) = (at, entry as usize),
            Work::Return => at = back,
            Work::Exit => break,
        }
    }
    output
}

/// A guard, an opcode and registers, with spaces between them.
#[derive(Debug)]
struct Plain;

impl Syntax for Plain {
    fn words(&self, site: Site<'_>, words: &mut Vec<Word>) {
        let mut start = 0;
        for word in site.text.split(' ') {
            let name = word.trim_start_matches(['@', '!']);
            let file = if name.starts_with('R') { RegisterFile::R } else { RegisterFile::P };
            let (piece, value) = match name[1..].parse() {
                Ok(number) => (
                    if name == word { Piece::Register } else { Piece::Guard },
                    Value::Register(Access::new(file, number, 1, Direction::Read)),
                ),
                Err(_) => (Piece::Opcode, Value::None),
            };
            words.push(Word { piece, span: start..start + word.len(), value });
            start += word.len() + 1;
        }
    }

    fn bind(&self, _: Site<'_>, _: &mut [Operand]) {}
}

fn code(program: &[Line]) -> Code {
    use RegisterFile::{P, R};
    let (mut listing, mut effects, mut flow) =
        (Listing::new(|_, _| {}, 0), Effects::default(), Flow::default());
    effects.set_syntax(Plain);
    for (&Line { work, guard, result, inputs }, index) in program.iter().zip(0..) {
        let (name, written, destination) = match work {
            Work::Compute(opcode, count) => (format!("op{opcode}"), Some((R, count)), None),
            Work::Test => ("test".into(), Some((P, 1)), None),
            Work::Output => ("out".into(), None, None),
            Work::Jump(target) => {
                ("jump".into(), None, Some(Destination::Jump(vec![InstId(target)])))
            }
            Work::Call(entry) => ("call".into(), None, Some(Destination::Call(InstId(entry)))),
            Work::Return => ("ret".into(), None, Some(Destination::Return)),
            Work::Exit => ("exit".into(), None, Some(Destination::Exit)),
        };
        let mut accesses = Vec::from_iter(
            written.map(|(file, count)| Access::new(file, result, count, Direction::Write)),
        );
        accesses.extend(
            inputs
                .iter()
                .filter(|_| destination.is_none())
                .map(|&it| Access::new(R, it, 1, Direction::Read)),
        );
        let mut text = guard.map_or(String::new(), |(number, is_negated)| {
            format!("@{}P{number} ", if is_negated { "!" } else { "" })
        }) + &name;
        text.extend(accesses.iter().map(|it| format!(" {}{}", it.file.name(), it.first)));
        listing.push(Instruction::new(index, Encoding::default()), |out| out.extend(text.bytes()));
        accesses.extend(guard.map(|(number, _)| Access::new(P, number, 1, Direction::Read)));
        let class = if written.is_some() { Class::Integer } else { Class::Control };
        let operation = effects.add_operation(Operation::new(&name, class));
        effects.push(operation, |all| {
            all.extend(accesses);
            Certainty::Exact
        });
        flow.overwrites.push(if guard.is_some() { Overwrite::Guarded } else { Overwrite::Whole });
        flow.guards.extend(guard.map(|(number, is_negated)| {
            (InstId(index), Guard { register: Register { file: P, number }, is_negated })
        }));
        flow.transfers.extend(destination.map(|destination| Transfer {
            index: InstId(index),
            destination,
            is_conditional: guard.is_some(),
        }));
    }
    Code { listing, effects, flow }
}

/// Each of these keeps the meaning now and then.
fn mutate(program: &mut [Line], rng: &mut Rng) {
    let at = rng.usize(..program.len() - 1);
    let is_plain = |line: &Line| matches!(line.work, Work::Compute(..) | Work::Test | Work::Output);
    match rng.u8(..6) {
        0 | 1 if program[at..at + 2].iter().all(is_plain) => program.swap(at, at + 1),
        2 => program[at].inputs[rng.usize(..2)] = rng.u32(..REGISTERS),
        3 => {
            program[at].guard =
                program[at].guard.map(|(number, is_negated)| (1 - number, is_negated))
        }
        _ => {
            let [a, b] = [(); 2].map(|()| rng.u32(..REGISTERS - 1));
            let other = |number: u32| {
                if number == a {
                    b
                } else if number == b {
                    a
                } else {
                    number
                }
            };
            let end = rng.usize(at..program.len());
            for (position, line) in program[at..=end].iter_mut().enumerate() {
                line.inputs = line.inputs.map(|it| if position > 0 { other(it) } else { it });
                line.result =
                    if line.work == Work::Test { line.result } else { other(line.result) };
            }
        }
    }
}

#[test]
fn what_is_not_called_changed_does_the_same() {
    let kernel = Kernel::new(String::new(), Kind::Cubin, None);
    let symbol_refs = SymbolRefs::new(Vec::new());
    let mut seen = [0; Status::ALL.len()];
    for seed in 0..6000 {
        let mut rng = Rng::with_seed(seed);
        let old = generate(&mut rng);
        let mut new = old.clone();
        (0..rng.u8(1..3)).for_each(|_| mutate(&mut new, &mut rng));
        let codes = [code(&old), code(&new)];
        let builds =
            codes.each_ref().map(|code| Build { kernel: &kernel, code, symbol_refs: &symbol_refs });
        let comparison = compare(builds, true).unwrap();
        assert_eq!(compare(builds, false).unwrap().status, comparison.status, "seed {seed}");
        for side in 0..2 {
            let mut listed =
                Vec::from_iter(comparison.rows.iter().filter_map(|row| [row.old, row.new][side]));
            listed.sort_unstable();
            assert!(listed.into_iter().eq(InstId::up_to(old.len())), "seed {seed}");
        }
        seen[comparison.status as usize] += 1;
        if comparison.status != Status::Changed {
            for start in 0..16 {
                assert_eq!(
                    run(&old, start),
                    run(&new, start),
                    "seed {seed}: {:#?}",
                    comparison.rows
                );
            }
        }
    }
    for status in [Status::RenamedRegisters, Status::Rescheduled, Status::Changed] {
        assert!(seen[status as usize] > 80, "{seen:?}");
    }
}

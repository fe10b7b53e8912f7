//! Small kernels for the tests beside each analysis, and the tests of the context itself.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use isascope_model::{
    Access, Certainty, Class, Code, Counter, Destination, Direction, Effects, Encoding, Flow,
    Guard, Idioms, InstId, Instruction, Kernel, Kind, Listing, Operation, Overwrite, Queue,
    Register, RegisterFile, Signal, Signals, SourceMap, Space, Transfer, Unfinished,
};

use crate::Context;

pub(crate) fn kernel() -> Kernel {
    Kernel::new("k".into(), Kind::Cubin, None)
}

pub(crate) fn register(name: &str) -> Register {
    let file = if name.starts_with('P') { RegisterFile::P } else { RegisterFile::R };
    Register { file, number: name[1..].parse().unwrap() }
}

fn operation(name: &str) -> Operation {
    let (class, space, data_type, source_type) = match name {
        "op" => (Class::Integer, None, None, None),
        "mov" => (Class::Move, None, None, None),
        "fma" => (Class::Float, None, Some("f32"), None),
        "dmul" => (Class::Float, None, Some("f64"), None),
        "widen" => (Class::Convert, None, Some("f64"), Some("f32")),
        "narrow" => (Class::Convert, None, Some("f32"), Some("f64")),
        "load" => (Class::Load, Some(Space::Global), None, None),
        "store" => (Class::Store, Some(Space::Global), None, None),
        "ldl" => (Class::Load, Some(Space::Local), None, None),
        "stl" => (Class::Store, Some(Space::Local), None, None),
        "shuffle" => (Class::Warp, None, None, None),
        "wait" => (Class::Sync, None, None, None),
        "jump" | "call" | "return" | "exit" => (Class::Control, None, None, None),
        _ => panic!("no such operation: {name}"),
    };
    let mut operation = Operation::new(name, class);
    operation.space = space;
    [operation.result_type, operation.input_type] =
        [data_type, source_type].map(|it| it.map(isascope_model::DataType::named));
    operation
}

/// Instructions such as `@!P0 op R1 = R2 R3; store R1; @P1 jump 0`. Offsets are indices.
fn code(text: &str) -> Code {
    let (mut listing, mut effects, mut flow) =
        (Listing::new(|_, _| {}, 0), Effects::default(), Flow::default());
    for (line, index) in text.split(';').zip(InstId::all()) {
        let mut words = line.split_whitespace().peekable();
        let guard = words.next_if(|word| word.starts_with('@')).map(|word| Guard {
            register: register(word.trim_start_matches(['@', '!'])),
            is_negated: word.contains('!'),
        });
        let (name, operands) = (words.next().unwrap(), Vec::from_iter(words));
        let destination = match name {
            "jump" => Some(Destination::Jump(vec![InstId(operands[0].parse().unwrap())])),
            "call" => Some(Destination::Call(InstId(operands[0].parse().unwrap()))),
            "return" => Some(Destination::Return),
            "exit" => Some(Destination::Exit),
            _ => None,
        };
        let access = |it: Register, direction| Access::new(it.file, it.number, 1, direction);
        let mut accesses = Vec::from_iter(guard.map(|it| access(it.register, Direction::Read)));
        for (at, word) in operands.iter().enumerate().filter(|it| it.1.starts_with(['R', 'P'])) {
            let is_written = operands[at..].contains(&"=");
            let direction = if is_written { Direction::Write } else { Direction::Read };
            accesses.push(access(register(word), direction));
        }
        listing
            .push(Instruction::new(index.0, Encoding::default()), |out| out.extend(line.bytes()));
        let operation = effects.add_operation(operation(name));
        effects.push(operation, |all| {
            all.extend(accesses);
            Certainty::Exact
        });
        let is_conditional = guard.is_some();
        flow.overwrites.push(if is_conditional { Overwrite::Guarded } else { Overwrite::Whole });
        flow.guards.extend(guard.map(|guard| (index, guard)));
        let transfer = |destination| Transfer { index, destination, is_conditional };
        flow.transfers.extend(destination.map(transfer));
    }
    Code { listing, effects, flow }
}

/// Has each `load` raise one counter, and each `wait` wait for all of them.
#[derive(Default)]
struct FrontEnd {
    idioms: Idioms,
    questions: Arc<AtomicUsize>,
}

impl crate::Recognizer for FrontEnd {
    fn signals(&self, code: &Code) -> Signals {
        self.questions.fetch_add(1, Ordering::Relaxed);
        let (counter, queue, unfinished) = (Counter::Vm, Some(Queue(0)), Unfinished::Results);
        let list =
            code.effects.iter().zip(InstId::all()).filter_map(|(effect, index)| {
                match effect.operation.opcode.as_str() {
                    "load" => Some((index, Signal::Raise { counter, queue, unfinished })),
                    "wait" => Some((index, Signal::Wait { counter, allowed: 0 })),
                    _ => None,
                }
            });
        Signals { list: list.collect(), ..Signals::default() }
    }

    fn idioms(&self, _: &Code) -> Idioms {
        self.questions.fetch_add(1, Ordering::Relaxed);
        self.idioms.clone()
    }
}

pub(crate) fn context<'k>(kernel: &'k Kernel, text: &str, idioms: Idioms) -> Context<'k> {
    let front_end = FrontEnd { idioms, ..FrontEnd::default() };
    Context::new(kernel, code(text), SourceMap::default(), Box::new(front_end))
}

#[test]
fn the_front_end_is_asked_once_and_only_when_needed() {
    let (kernel, front_end) = (kernel(), Box::<FrontEnd>::default());
    let questions = front_end.questions.clone();
    let code = code("load R1 = R0; wait; store R0 R1");
    let context = Context::new(&kernel, code, SourceMap::default(), front_end);
    assert_eq!(context.inputs_of(InstId(2)).unwrap()[1].definitions.writers, [InstId(0)]);
    assert_eq!(questions.load(Ordering::Relaxed), 0);
    for _ in 0..2 {
        assert_eq!(context.explain(&Default::default()).unwrap().findings, []);
        assert_eq!(questions.load(Ordering::Relaxed), 2);
    }
}

#[test]
fn a_slice_has_the_arithmetic_of_an_address_but_stops_at_loads() {
    let kernel = kernel();
    let slice = |text| context(&kernel, text, Idioms::default()).address_slice(vec![4]).unwrap();
    let through_load = slice("op R0 =; load R1 = R0; op R2 = R1; op R3 =; load R4 = R2");
    assert_eq!(through_load, Some(vec![false, false, true, false, true]));
    assert_eq!(slice("op R0 =; ldl R1 = R0; op R2 = R1; op R3 =; load R4 = R2"), None);
}

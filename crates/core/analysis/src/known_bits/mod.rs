//! The bits of a register that the code alone decides, found backwards from where it is read.

mod bits;

use std::rc::Rc;

use isascope_model::operand::Axis;
use isascope_model::semantics::{Condition, Input, Lowered, Semantics, Source};
use isascope_model::{BlockShape, InstId, Overwrite, Register, RegisterFile};
use rustc_hash::FxHashMap;

pub(crate) use self::bits::Bits;
use crate::Context;

/// A value is not followed back through more instructions than this.
const MAX_DEPTH: usize = 32;

/// A nearby write is looked for so many instructions back.
const NEAR: usize = 512;

/// Whose value is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum View {
    /// Any thread's, at any time.
    Any,
    /// That of any lane of one warp.
    Warp(u32),
    /// That of a block's first thread.
    FirstThread,
    /// The same the first time round each loop, with 0 for what is not known. It serves as a name.
    FirstTime,
}

pub(crate) struct KnownBits<'a> {
    context: &'a Context<'a>,
    semantics: Box<dyn Semantics + 'a>,
    /// `None` if it is only assumed.
    block: Option<BlockShape>,
    view: View,
    /// Whether writes are looked for on all paths, which needs the kernel's liveness.
    pub(crate) is_thorough: bool,
    lowered: FxHashMap<InstId, Option<Rc<Lowered>>>,
    writers: FxHashMap<(InstId, Register), Rc<[InstId]>>,
    written: FxHashMap<(InstId, Register), Bits>,
    depth: usize,
}

impl<'a> KnownBits<'a> {
    pub(crate) fn new(context: &'a Context<'a>, block: Option<BlockShape>) -> Option<Self> {
        Some(Self {
            context,
            semantics: context
                .code
                .knows_registers()
                .then(|| context.recognizer.semantics(&context.code))??,
            block,
            view: View::Any,
            is_thorough: true,
            lowered: FxHashMap::default(),
            writers: FxHashMap::default(),
            written: FxHashMap::default(),
            depth: 0,
        })
    }

    pub(crate) fn look_as(&mut self, view: View) {
        self.view = view;
        self.written.clear();
    }

    /// What a register holds just before an instruction.
    pub(crate) fn before(&mut self, index: InstId, register: Register) -> Bits {
        if register.file == RegisterFile::Exec {
            return u32::MAX.into();
        }
        let writers = self.writers_of(index, register);
        let count = if self.view == View::FirstTime { 1 } else { usize::MAX };
        let mut all = writers.iter().take(count).map(|&writer| self.after(writer, register));
        let bits = all.next().map(|first| all.fold(first, Bits::meet)).unwrap_or_default();
        self.settle(bits)
    }

    /// The same just after it.
    pub(crate) fn at_end(&mut self, index: InstId, register: Register) -> Bits {
        let writes = self.context.code.effects.at(index).writes().any(|it| it.contains(register));
        if writes { self.after(index, register) } else { self.before(index, register) }
    }

    /// Whether the branch at an index is taken, if that is known.
    pub(crate) fn is_taken(&mut self, index: InstId) -> Option<bool> {
        self.decide(index, &mut |own, register| own.before(index, register))
    }

    /// The same, where `read` gives the registers.
    pub(crate) fn decide(
        &mut self,
        index: InstId,
        read: &mut dyn FnMut(&mut Self, Register) -> Bits,
    ) -> Option<bool> {
        let guard = self.context.code.flow.guard_at(index);
        let guard = guard.map(|it| Some((read(self, it.register).exact()? != 0) != it.is_negated));
        let condition = match self.lower(index).map(|it| (it.condition, it)) {
            Some((Some(Condition::Mask(mask)), lowered)) => {
                Some(self.evaluate(&lowered, mask, read).exact().map(|it| it != 0))
            }
            Some((None, _)) => None,
            _ => Some(None),
        };
        match (guard, condition) {
            (Some(Some(false)), _) | (_, Some(Some(false))) => Some(false),
            (Some(None), _) | (_, Some(None)) | (None, None) => None,
            _ => Some(true),
        }
    }

    /// What an instruction writes to a register, where `read` gives its sources.
    pub(crate) fn result(
        &mut self,
        index: InstId,
        register: Register,
        read: &mut dyn FnMut(&mut Self, Register) -> Bits,
    ) -> Bits {
        let Some(lowered) = self.lower(index) else { return Bits::default() };
        let source = lowered.writes.iter().rfind(|it| it.0 == register);
        source.map(|it| self.evaluate(&lowered, it.1, read)).unwrap_or_default()
    }

    fn after(&mut self, writer: InstId, register: Register) -> Bits {
        if let Some(&known) = self.written.get(&(writer, register)) {
            return known;
        } else if self.depth == MAX_DEPTH {
            return Bits::default();
        }
        // A value that rests on itself finds this.
        self.written.insert((writer, register), Bits::default());
        self.depth += 1;
        let bits = self.result(writer, register, &mut |own, source| own.before(writer, source));
        self.depth -= 1;
        self.written.insert((writer, register), bits);
        bits
    }

    fn evaluate(
        &mut self,
        lowered: &Lowered,
        source: Source,
        read: &mut dyn FnMut(&mut Self, Register) -> Bits,
    ) -> Bits {
        let bits = match source {
            Source::Constant(number) => number.into(),
            Source::Register(register) => read(self, register),
            Source::Input(input) => self.input(input),
            Source::Step(at) => {
                let step = lowered.steps[usize::from(at)];
                Bits::apply(step.op, step.sources.map(|it| self.evaluate(lowered, it, read)))
            }
        };
        self.settle(bits)
    }

    fn settle(&self, bits: Bits) -> Bits {
        if self.view == View::FirstTime { bits.value.into() } else { bits }
    }

    fn input(&self, input: Input) -> Bits {
        let lanes = self.context.wave_size();
        let is_one_row = self.block.is_none_or(|it| it.sizes()[0] == it.threads());
        match (input, self.view) {
            (Input::BlockSize(axis), _) => {
                self.block.map(|it| it.sizes()[axis as usize].into()).unwrap_or_default()
            }
            (Input::ThreadId(_) | Input::LaneId | Input::WarpId, View::FirstThread) => 0.into(),
            (Input::LaneId, _) => Bits { value: 0, known: !(lanes - 1) },
            (Input::WarpId, View::Warp(warp)) => warp.into(),
            (Input::ThreadId(Axis::X), View::Warp(warp)) if is_one_row => {
                Bits { value: warp * lanes, known: !(lanes - 1) }
            }
            (Input::ThreadId(_), View::Warp(_)) if is_one_row => 0.into(),
            _ => Bits::default(),
        }
    }

    fn lower(&mut self, index: InstId) -> Option<Rc<Lowered>> {
        let lower = || {
            let mut out = Lowered::default();
            self.semantics.lower(index, &mut out).map(|()| Rc::new(out))
        };
        self.lowered.entry(index).or_insert_with(lower).clone()
    }

    /// Empty unless all are known.
    fn writers_of(&mut self, index: InstId, register: Register) -> Rc<[InstId]> {
        if let Some(known) = self.writers.get(&(index, register)) {
            return known.clone();
        }
        let writers: Rc<[InstId]> = match self.nearby_writer(index, register) {
            Some(writer) => [writer].into(),
            None if !self.is_thorough => return [].into(),
            None => {
                let found = self.context.chains().map(|mut it| it.definitions(index, register));
                found
                    .ok()
                    .filter(|it| !it.from_entry && !it.is_cut)
                    .unwrap_or_default()
                    .writers
                    .into()
            }
        };
        self.writers.insert((index, register), writers.clone());
        writers
    }

    /// The last write, if only one way leads from it here.
    fn nearby_writer(&self, index: InstId, register: Register) -> Option<InstId> {
        let (code, blocks) = (&self.context.code, &self.context.control_flow().blocks);
        let (mut block, mut at) = (blocks.block_at(index), index.as_usize());
        for _ in 0..NEAR {
            if at == blocks.instructions(block).start {
                let &[only] = blocks.predecessors(block) else { return None };
                (block, at) = (only, blocks.instructions(only).end);
            }
            at -= 1;
            let effect = code.effects.at(at);
            if effect.writes().any(|it| it.contains(register)) {
                return (code.flow.overwrites[at] == Overwrite::Whole).then_some(at.into());
            } else if effect.operation.class == isascope_model::Class::Control
                && code.flow.transfer_at(at).is_some_and(|it| it.is_call())
            {
                return None;
            }
        }
        None
    }
}

//! Runs a slice for each warp of a block.

use isascope_model::semantics::{LOCAL_WINDOW, Op, SHARED_WINDOW, Semantics, Source};
use isascope_model::{BlockId, Flow, Space};

use super::arithmetic::extract;
use super::inputs::{Inputs, in_table};
use super::loops::Frame;
use super::mask::Mask;
use super::program::{Guard, Part, Place, Program, Step};
use super::slots::Class;
use super::state::{Active, Certainty, State, Store};
use super::taint::{Origins, Taint};
use super::value::{Value, Values, each_lane};
use crate::ControlFlow;

/// A warp's loops stop repeating once it has run this many times its slice, and so many steps more.
const EASY_WORK: [usize; 2] = [8, 4_000];

/// The same for all that it does.
const MOST_WORK: [usize; 2] = [64, 50_000];

/// Loops and calls, together.
const MAX_NESTING: usize = 48;

/// The addresses of one execution of an access.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Request {
    /// As [`Values::spell_out`] takes them, without the site's offset.
    pub(crate) addresses: [u32; 3],
    pub(crate) lanes: u64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Sample {
    pub(crate) site: usize,
    /// Generic if nothing tells which memory it is.
    pub(crate) space: Space,
    pub(crate) request: Request,
    pub(crate) taint: Taint,
    /// The conditions that had to go against their stand-ins for it to run.
    pub(crate) speculations: u32,
    /// Whether no data decides if it runs.
    pub(crate) is_sure: bool,
}

pub(crate) trait Observer {
    /// Returns a number that is equal for samples that it takes to be alike.
    fn observe(&mut self, sample: Sample, values: &Values) -> u32;

    /// Whether a site has been reached with no speculation.
    fn is_reached(&self, site: usize) -> bool;

    /// Whether so many warps have shown enough, where others `may_branch` differently.
    fn is_settled(&self, warps: usize, may_branch: bool) -> bool;
}

pub(super) struct Warp<'a> {
    pub(super) program: &'a Program,
    pub(super) flow: &'a Flow,
    pub(super) control: &'a ControlFlow,
    semantics: &'a dyn Semantics,
    observer: &'a mut dyn Observer,
    inputs: &'a mut Inputs,
    number: u32,
    /// The values of the program's inputs, as far as they have been read.
    given: Vec<Option<Value>>,
    temporaries: Box<[Value; 256]>,
    pub(super) store: Store,
    /// What has arrived at each block.
    pub(super) pending: Vec<Option<State>>,
    /// What has returned from each call that is under way.
    pub(super) returned: Vec<(BlockId, Option<State>)>,
    pub(super) frames: Vec<Frame>,
    pub(super) spare: Vec<Vec<Value>>,
    pub(super) worlds: u32,
    /// A speculation is worth following into the blocks before this place in their order.
    pub(super) explores_below: u32,
    /// The sum of what the observer has returned.
    pub(super) signature: u64,
    pub(super) work: usize,
    is_cut: bool,
}

/// Shows `observer` each access of each warp. Returns the values that its requests name, and
/// whether some paths were left out to bound the work.
pub(crate) fn follow(
    program: &Program,
    (flow, control, semantics): (&Flow, &ControlFlow, &dyn Semantics),
    (inputs, width): (&mut Inputs, u32),
    observer: &mut dyn Observer,
) -> (Values, bool) {
    let (threads, is_quick) = (inputs.launch.block.threads(), inputs.launch.is_quick);
    let mut warp = Warp {
        program,
        flow,
        control,
        semantics,
        observer,
        inputs,
        number: 0,
        given: Vec::new(),
        temporaries: Box::new([Value::ZERO; 256]),
        store: Store::new(width as usize),
        pending: vec![None; program.blocks.len()],
        returned: Vec::new(),
        frames: Vec::new(),
        spare: Vec::new(),
        worlds: 0,
        explores_below: u32::MAX,
        signature: 0,
        work: 0,
        is_cut: false,
    };
    // The last comes second, as the likeliest to differ from the first.
    let count = threads.div_ceil(width);
    for (done, number) in [0].into_iter().chain((1..count).rev()).enumerate() {
        if done > 0 && is_quick && warp.observer.is_settled(done, warp.store.values.tests_threads) {
            break;
        }
        warp.run(number, u64::MAX >> (64 - width.min(threads - number * width)));
        let unreached =
            program.sites.iter().enumerate().filter(|it| !warp.observer.is_reached(it.0));
        warp.explores_below =
            unreached.map(|it| program.blocks[it.1.block].order + 1).max().unwrap_or(0);
    }
    (warp.store.values, warp.is_cut)
}

impl Warp<'_> {
    fn run(&mut self, number: u32, lanes: u64) {
        let program = self.program;
        (self.number, self.work, self.given) = (number, 0, vec![None; program.inputs.len()]);
        self.store.start_warp();
        let unset = |&class| match class {
            Class::Vector if program.is_entry => Value::UNSET,
            _ => self.store.unset(class),
        };
        let slots = program.classes.iter().map(unset).collect();
        let mut state = State { lanes, slots, ..State::default() };
        if let Some(exec) = program.exec {
            state.lanes = self.store.values.all_lanes();
            self.set_exec(&mut state, exec, lanes);
        }
        if let Some((state, _)) = self.run_steps(&program.steps[program.start.clone()], state) {
            self.call(BlockId(0), state);
        }
        // A path that was given up, or that jumps into another function, leaves its state behind.
        self.is_cut |= self.pending.iter_mut().filter_map(Option::take).count() > 0;
    }

    pub(super) fn set_exec(&mut self, state: &mut State, exec: [u16; 2], lanes: u64) {
        for (slot, word) in exec.into_iter().zip([lanes, lanes >> 32]) {
            state.slots[usize::from(slot)] =
                self.store.values.of_mask(Mask::certain(word), Origins::NONE);
        }
    }

    fn has_done(&self, [times, more]: [usize; 2]) -> bool {
        self.work > times * (self.program.steps.len() + self.program.blocks.len()) + more
    }

    pub(super) fn is_tired(&self) -> bool {
        self.has_done(EASY_WORK)
    }

    /// Whether a path has to be given up, which is then recorded.
    pub(super) fn gives_up(&mut self) -> bool {
        let gives_up =
            self.has_done(MOST_WORK) || self.frames.len() + self.returned.len() > MAX_NESTING;
        self.is_cut |= gives_up;
        gives_up
    }

    /// Returns the state with which the function returns.
    fn call(&mut self, entry: BlockId, mut state: State) -> Option<State> {
        let function = self.program.functions.binary_search_by_key(&entry, |it| it.0).ok();
        let Some(function) = function.filter(|_| self.returned.iter().all(|it| it.0 != entry))
        else {
            self.clobber(&mut state);
            return Some(state);
        };
        self.pending[entry] = Some(state);
        self.returned.push((entry, None));
        self.run_parts(&self.program.functions[function].1);
        self.returned.pop()?.1
    }

    pub(super) fn run_parts(&mut self, parts: &[Part]) {
        self.work += parts.len();
        for &part in parts {
            match part {
                Part::Loop(id) => self.run_loop(id),
                Part::Block(block) => {
                    let Some(state) = self.pending[block].take().filter(|_| !self.gives_up())
                    else {
                        continue;
                    };
                    let steps = &self.program.steps[self.program.blocks[block].steps.clone()];
                    if let Some((state, active)) = self.run_steps(steps, state) {
                        self.leave(block, state, &active);
                    }
                }
            }
        }
    }

    /// Returns the lanes of the last instruction too. `None` if a call does not return.
    fn run_steps(&mut self, steps: &[Step], mut state: State) -> Option<(State, Active)> {
        let (mut active, mut is_under_exec) = (Active::all(state.lanes), false);
        self.work += steps.len();
        for step in steps {
            match *step {
                Step::Guard(guard) => {
                    (active, is_under_exec) = (self.active(guard, &state), guard == Guard::Exec)
                }
                Step::Compute { op, sources: [a, b, c], result } => {
                    let sources = [
                        self.read(a, &state, &active),
                        self.read(b, &state, &active),
                        self.read(c, &state, &active),
                    ];
                    let value = match op {
                        Op::Load { bytes, is_signed } => {
                            self.load(sources, (bytes, is_signed), active.lanes)
                        }
                        Op::Shuffle => self.shuffle(a, sources, &state, &active),
                        _ => self.store.values.evaluate(op, sources, active.lanes),
                    };
                    match result {
                        Place::Slot(slot) => {
                            let (slot, all) = (usize::from(slot), Active::all(state.lanes));
                            let class = self.program.classes[slot];
                            let active = if is_under_exec && class != Class::Vector {
                                &all
                            } else {
                                &active
                            };
                            self.store.write(
                                &mut state.slots[slot],
                                value,
                                class,
                                active,
                                state.lanes,
                            );
                        }
                        Place::Temporary(at) => self.temporaries[usize::from(at)] = value,
                        _ => {}
                    }
                }
                Step::Access { site, sources } => {
                    self.access(site as usize, sources, &state, &active)
                }
                Step::Call(entry) => {
                    let [inside, outside] =
                        self.split(state, active.mask, active.origins, [Some(entry), None]);
                    let mut back = inside.and_then(|it| self.call(entry, it));
                    outside
                        .into_iter()
                        .for_each(|it| self.join(&mut back, it, &self.program.returned));
                    state = back?;
                    active = Active::all(state.lanes);
                }
                Step::Clobber => self.clobber(&mut state),
            }
        }
        Some((state, active))
    }

    fn clobber(&mut self, state: &mut State) {
        let first = if self.program.exec.is_some() { 2 } else { 0 };
        self.work += state.slots.len();
        for (slot, &class) in state.slots.iter_mut().zip(&self.program.classes).skip(first) {
            *slot = self.store.unset(class);
        }
    }

    pub(super) fn active(&self, guard: Guard, state: &State) -> Active {
        let (values, slot) = (&self.store.values, |at: u16| state.slots[usize::from(at)]);
        // Each write of a mask gives it a new number.
        let id = |mask: Value, is_negated: bool| 2 * (mask.id + 1) + u32::from(is_negated);
        match (guard, self.program.exec) {
            (Guard::Predicate { slot: at, is_negated }, _) => {
                let (own, mask) = (slot(at), values.mask(slot(at)));
                Active::under(
                    if is_negated { mask.not() } else { mask },
                    own.taint.base,
                    id(own, is_negated),
                    state.lanes,
                )
            }
            (Guard::Exec, Some(exec)) => {
                let [low, high] = exec.map(slot);
                let mask = values.mask(low).join(values.mask(high));
                Active::under(mask, low.taint.base | high.taint.base, id(low, false), state.lanes)
            }
            _ => Active::all(state.lanes),
        }
    }

    #[inline(always)]
    pub(super) fn read(&mut self, place: Place, state: &State, active: &Active) -> Value {
        match place {
            Place::Slot(slot) => self.store.read(state.slots[usize::from(slot)], active),
            Place::Temporary(at) => self.temporaries[usize::from(at)],
            Place::Constant(number) => Value::uniform(number, Origins::NONE),
            Place::Input(at) => self.input(usize::from(at)),
        }
    }

    fn input(&mut self, at: usize) -> Value {
        let (input, values) = (self.program.inputs[at], &mut self.store.values);
        *self.given[at].get_or_insert_with(|| self.inputs.value(input, self.number, values))
    }

    /// A lane can read one that does not run the instruction.
    fn shuffle(
        &mut self,
        from: Place,
        mut sources: [Value; 3],
        state: &State,
        active: &Active,
    ) -> Value {
        let (chosen, last) = (
            self.store.values.words(self.store.values.number(sources[1])),
            self.store.values.width as u32 - 1,
        );
        let lanes =
            each_lane(active.lanes).fold(0, |lanes, lane| lanes | 1 << (chosen[lane] & last));
        if lanes & !active.lanes != 0 || active.id == 0 {
            sources[0] = self.read(from, state, &Active::all(lanes));
        }
        self.store.values.evaluate(Op::Shuffle, sources, active.lanes)
    }

    /// Only the launch's tables are known. All lanes get the same from one address.
    fn load(&mut self, sources: [Value; 3], (bytes, is_signed): (u8, bool), lanes: u64) -> Value {
        let address = self.store.values.evaluate(Op::Add, sources, lanes);
        let is_one = address.is_uniform() && address.taint.holes == 0;
        if !is_one && !lanes.is_power_of_two() {
            return Value::unknown(Origins::DATA);
        }
        let Some((table, offset)) = in_table(address)
            .filter(|_| address.is_uniform() && !address.taint.base.has(Origins::OPAQUE))
        else {
            return Value::opaque(Origins::DATA);
        };
        let word = match self.semantics.word(table, offset & !3) {
            Source::Input(input) => self.inputs.value(input, self.number, &mut self.store.values),
            Source::Constant(number) => Value::uniform(number, Origins::NONE),
            _ => Value::opaque(Origins::UNKNOWN),
        };
        let base = extract(word.base, offset % 4 * 8, u32::from(bytes) * 8, is_signed);
        Value::uniform(base, word.taint.base | address.taint.base.of_choice())
    }

    fn access(
        &mut self,
        site: usize,
        [address, window, lanes]: [Place; 3],
        state: &State,
        guarded: &Active,
    ) {
        let mut active = *guarded;
        if lanes != Place::Constant(u32::MAX) {
            let own = self.read(lanes, state, guarded);
            active = Active::under(
                self.store.values.mask(own).and(guarded.mask),
                guarded.origins,
                guarded.id,
                state.lanes,
            );
        }
        if active.certainty == Certainty::Never {
            return;
        }
        let address = self.read(address, state, guarded);
        let (address, mut space) =
            (self.store.values.number(address), self.program.sites[site].space);
        if space == Space::Generic {
            let window = self.read(window, state, guarded);
            let window = window.with(window.taint.for_all(active.lanes));
            space = match self.store.values.number(window) {
                it if it.is_uniform() && it.base == SHARED_WINDOW => Space::Shared,
                it if it.is_uniform() && it.base == LOCAL_WINDOW => Space::Local,
                it if it.is_uniform() && !it.taint.all().has(Origins::OPAQUE) => Space::Global,
                _ => Space::Generic,
            };
        }
        let request =
            Request { addresses: [address.id, address.base, address.scale], lanes: active.lanes };
        let speculations =
            state.speculations + u32::from(active.certainty == Certainty::Speculative);
        // If data decides both where lanes start and which of them are left, it decides the cost.
        let is_thinned = state.doubts > 0 || active.certainty == Certainty::Data;
        let is_of_data = is_thinned
            && address.id != 0
            && address.taint.base.has(Origins::DATA)
            && space != Space::Shared;
        let taint =
            if is_of_data { address.taint.mixed() } else { address.taint }.for_all(active.lanes);
        let sample = Sample { site, space, request, taint, speculations, is_sure: !is_thinned };
        let likeness = self.observer.observe(sample, &self.store.values);
        self.signature = self.signature.wrapping_add(
            (u64::from(likeness) << 32 | u64::from(address.scale))
                .wrapping_mul(2 * site as u64 + 1),
        );
    }
}

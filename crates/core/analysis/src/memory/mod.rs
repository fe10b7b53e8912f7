//! What each access to shared and global memory costs, from the addresses of its lanes.

mod assumptions;
mod cost;
mod launch;
mod pattern;
mod remedy;
mod tally;

use isascope_model::semantics::{Form, Semantics};
use isascope_model::target::{BankRule, MemoryRules};
use isascope_model::{Argument, BlockShape, InstId, Kind, Space};

pub use self::assumptions::{Assumption, Unjudged, Word};
pub use self::cost::Cost;
pub(crate) use self::cost::LINE_BYTES;
pub use self::launch::{ALL_ARGUMENTS, ArgumentName, GivenArgument};
pub use self::pattern::Pattern;
pub use self::remedy::{Array, Padding, Swizzle};
use self::tally::{Tallies, Tally};
use crate::Context;
use crate::lanes::{ArgumentWord, Inputs, Lanes, Launch, Program, Request, Site, Values, follow};
use crate::occupancy::{GivenLaunch, MAX_THREADS, Source};

/// An access is a finding if it costs more than so many tenths of its ideal.
const EXCESSIVE_TENTHS: u64 = 13;

/// Loops that are deeper are not followed.
const MAX_DEPTH: u32 = 32;

/// Why the accesses of a kernel cannot be followed at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NotFollowed {
    /// The compiler has yet to choose the accesses.
    #[error("PTX is not what runs, as ptxas merges and widens its accesses; compile it to a cubin")]
    Ptx,
    /// Nothing describes its GPU.
    #[error("its GPU is not known, so neither are its banks; name it with --arch")]
    NoGpu,
    /// It has no encodings, or lacks instructions.
    #[error("the registers of its instructions are not known, so its addresses cannot be followed")]
    NoRegisters,
    /// The launch that was given is impossible.
    #[error("no block has more than {} threads, so its addresses were not followed", MAX_THREADS)]
    TooManyThreads,
    /// It is too deep.
    #[error("its loops are nested more than {MAX_DEPTH} deep, so its addresses were not followed")]
    TooDeep,
}

/// Which warps of a block are followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Warps {
    /// Every one.
    All,
    /// The first, and the others unless what it shows makes them unlikely to differ.
    Enough,
}

/// The accesses of one kernel.
#[derive(Clone, Debug)]
pub struct Memory {
    /// The shape of a block that the costs rest on.
    pub block: BlockShape,
    /// Where that comes from.
    pub block_from: Source,
    /// The rules of its GPU.
    pub rules: &'static MemoryRules,
    /// The kernel's parameters, with the names that are known.
    pub parameters: Vec<Argument>,
    /// Whether some paths were not followed.
    pub is_cut: bool,
    /// For each parameter, whether it is taken for a pointer.
    pointers: Vec<bool>,
    sites: Vec<Site>,
    tallies: Vec<Tally>,
    /// With their sites.
    requests: Vec<(u32, Request)>,
    values: Values,
    /// In order of their offsets.
    words: Vec<ArgumentWord>,
    launch: Launch,
    /// Whether the shape of a block matters, besides its size.
    pub reads_y: bool,
}

/// The findings of a kernel's accesses in four numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Worst {
    /// Those of its worst bank conflict, or 1.
    pub ways: u32,
    /// How many times its ideal the worst uncoalesced access costs, or 1.
    pub times: u32,
    /// The accesses to shared memory that may run and have no cost.
    pub unjudged_shared: usize,
    /// The other such accesses.
    pub unjudged_global: usize,
}

/// One access of one instruction. A copy from global to shared memory has two.
#[derive(Clone, Copy, Debug)]
pub struct Access<'a> {
    memory: &'a Memory,
    /// Its place among all of the kernel's.
    pub number: usize,
}

impl Context<'_> {
    /// Follows the lanes of a block to every access.
    pub fn memory(&self, given: &GivenLaunch, warps: Warps) -> Result<Memory, NotFollowed> {
        let (mut semantics, rules) = self.semantics()?;
        if given.threads > Some(MAX_THREADS) {
            return Err(NotFollowed::TooManyThreads);
        }
        let program = Program::new(self, &mut *semantics);
        let (parameters, pointers) = launch::named(semantics.parameters(), &self.declared);
        let (mut launch, block_from) = launch::settle(self.kernel, given, &parameters, &program);
        launch.is_quick = warps == Warps::Enough;
        Ok(Memory {
            block_from,
            parameters,
            pointers,
            ..self.follow(program, &*semantics, rules, launch)
        })
    }

    /// Whether no access would be excessive if the code took x for y and y for x. `None` if it has no y.
    pub fn swap_mends(&self, memory: &Memory) -> Option<bool> {
        (memory.reads_y && memory.block.sizes()[1] > 1).then_some(())?;
        let (mut semantics, rules) = self.semantics().ok()?;
        let (program, launch) = (
            Program::new(self, &mut *semantics),
            Launch { swaps_axes: true, ..memory.launch.clone() },
        );
        let swapped = self.follow(program, &*semantics, rules, launch);
        let is_mended = |(old, new): (Access<'_>, Access<'_>)| {
            let was_so = old.space() == Space::Shared && old.is_excessive();
            (was_so || !new.is_excessive()) && (new.cost().is_ok() || old.cost().is_err())
        };
        Some(
            (0..memory.sites.len())
                .map(|number| (memory.access(number), swapped.access(number)))
                .all(is_mended),
        )
    }

    fn semantics(&self) -> Result<(Box<dyn Semantics + '_>, &'static MemoryRules), NotFollowed> {
        let gpu = self.kernel.arch.and_then(|it| it.gpu());
        match gpu {
            _ if self.kernel.kind == Kind::Ptx => Err(NotFollowed::Ptx),
            _ if !self.code.knows_registers() => Err(NotFollowed::NoRegisters),
            _ if self.control_flow().loops.iter().any(|it| it.depth > MAX_DEPTH) => {
                Err(NotFollowed::TooDeep)
            }
            _ => self
                .recognizer
                .semantics(&self.code)
                .zip(gpu.map(|it| it.memory))
                .ok_or(NotFollowed::NoGpu),
        }
    }

    fn follow(
        &self,
        program: Program,
        semantics: &dyn Semantics,
        rules: &'static MemoryRules,
        launch: Launch,
    ) -> Memory {
        let (mut inputs, mut tallies) = (Inputs::new(launch), Tallies::new(&program.sites, rules));
        let code = (&self.code.flow, self.control_flow(), semantics);
        let (values, is_cut) =
            follow(&program, code, (&mut inputs, self.wave_size()), &mut tallies);
        let (tallies, requests) = tallies.finish();
        inputs.words.sort_by_key(|it| it.offset);
        Memory {
            block: inputs.launch.block,
            block_from: Source::Assumed,
            rules,
            parameters: Vec::new(),
            pointers: Vec::new(),
            is_cut: is_cut || program.has_unknown_paths,
            reads_y: launch::axes(&program) > 1,
            sites: program.sites,
            tallies,
            requests,
            values,
            words: inputs.words,
            launch: inputs.launch,
        }
    }
}

impl Memory {
    /// In order of their instructions. Generic ones that go to a thread's own memory are left out.
    pub fn accesses(&self) -> impl Iterator<Item = Access<'_>> + Clone {
        (0..self.sites.len())
            .map(|number| self.access(number))
            .filter(|it| it.space() != Space::Local)
    }

    /// Those of one instruction.
    pub(crate) fn accesses_at(&self, index: InstId) -> impl Iterator<Item = Access<'_>> {
        let first = self.sites.partition_point(|it| it.index < index);
        (first..self.sites.len())
            .map(|it| self.access(it))
            .take_while(move |it| it.index() == index)
    }

    /// The one with a number.
    pub fn access(&self, number: usize) -> Access<'_> {
        Access { memory: self, number }
    }

    /// How many of them may run and have no cost.
    pub fn unjudged(&self) -> usize {
        self.accesses().filter(|it| it.is_unjudged()).count()
    }

    /// How bad the worst access to each memory is.
    pub fn worst(&self) -> Worst {
        let of = |space: Space| {
            let own = self.accesses().filter(move |it| {
                it.space() == space || (it.space(), space) == (Space::Generic, Space::Global)
            });
            let excess =
                own.clone().filter(|it| it.is_excessive()).filter_map(Access::excess).max();
            (excess.unwrap_or(1), own.filter(|it| it.is_unjudged()).count())
        };
        let ((ways, unjudged_shared), (times, unjudged_global)) =
            (of(Space::Shared), of(Space::Global));
        Worst { ways, times, unjudged_shared, unjudged_global }
    }

    /// Whether its kernel has that one.
    pub fn has_argument(&self, given: &GivenArgument) -> bool {
        given.find(&self.parameters).is_some()
    }

    /// The lanes of a warp.
    pub fn wave_size(&self) -> usize {
        self.values.width
    }

    fn addresses(&self, request: Request, offset: u32) -> Lanes {
        let ([vector, base, scale], mut addresses) = (request.addresses, [0; 64]);
        self.values.spell_out([vector, base.wrapping_add(offset), scale], &mut addresses);
        addresses
    }
}

impl<'a> Access<'a> {
    fn site(self) -> &'a Site {
        &self.memory.sites[self.number]
    }

    fn tally(self) -> &'a Tally {
        &self.memory.tallies[self.number]
    }

    /// Its instruction.
    pub fn index(self) -> InstId {
        self.site().index
    }

    /// Global or shared, or generic if the address does not tell and there is no cost.
    pub fn space(self) -> Space {
        match self.tally().space {
            Some(Space::Generic) if !self.tally().taint.is_unknown() => Space::Global,
            known => known.unwrap_or(self.site().space),
        }
    }

    /// Which of the hardware's rules hold for it.
    pub fn form(self) -> Form {
        self.site().form
    }

    /// For each lane and place, if it has semantics.
    pub fn bytes(self) -> Option<u32> {
        Some(self.site().bytes).filter(|&it| it > 0)
    }

    /// The sums over the requests that were followed, and how many those are.
    pub fn cost(self) -> Result<(Cost, u32), Unjudged> {
        self.unjudged().map_or(Ok((self.tally().total, self.tally().requests)), Err)
    }

    /// Whether it costs so much more than its ideal that it is a finding.
    pub fn is_excessive(self) -> bool {
        // Lanes that only straddle one more sector leave nothing to coalesce.
        let straddles = || {
            self.space() == Space::Global
                && matches!(self.pattern(), Some(Pattern::Consecutive | Pattern::Shuffled))
        };
        self.tally().total.is_excessive() && self.cost().is_ok() && !straddles()
    }

    /// Whether only a branch that was followed against its stand-ins leads to it.
    pub fn is_speculative(self) -> bool {
        self.tally().speculations > 0
    }

    /// Whether its lanes, or runs of them, lie side by side.
    pub(crate) fn is_contiguous(self) -> bool {
        match self.pattern() {
            Some(Pattern::Runs { step, .. }) => Some(step) == self.bytes(),
            own => matches!(own, Some(Pattern::Consecutive | Pattern::Shuffled)),
        }
    }

    /// What the lanes of its dearest request move together.
    pub(crate) fn request_bytes(self) -> f64 {
        let lanes = self.tally().worst.map_or(0, |it| it.1.lanes.count_ones());
        f64::from(lanes * self.site().bytes * (1 + u32::from(self.site().second_offset.is_some())))
    }

    /// How often the warps that were followed ran it whatever the data, if the stand-ins are right.
    pub(crate) fn sure_runs(self) -> u32 {
        if self.is_speculative() { 0 } else { self.tally().sure_runs }
    }

    /// Whether it may run, and has no cost.
    pub fn is_unjudged(self) -> bool {
        self.cost().is_err_and(|it| it != Unjudged::NotRun)
    }

    /// The ways of its worst conflict, or how many times its ideal it costs, rounded up.
    pub fn excess(self) -> Option<u32> {
        let (cost, _) = self.cost().ok()?;
        Some(if self.space() == Space::Shared {
            cost.ways
        } else {
            cost.actual.div_ceil(cost.ideal.max(1))
        })
    }

    /// The address of each lane that takes part in its dearest request.
    pub fn worst(self) -> Option<Vec<Option<u32>>> {
        let (_, request) = self.tally().worst.filter(|_| self.cost().is_ok())?;
        Some(self.lanes(request))
    }

    /// The same addresses for each request that was followed, warp by warp.
    pub fn requests(self) -> impl Iterator<Item = Vec<Option<u32>>> {
        let own = self.memory.requests.iter().filter(move |it| it.0 as usize == self.number);
        own.map(move |it| self.lanes(it.1))
    }

    fn lanes(self, request: Request) -> Vec<Option<u32>> {
        let addresses = self.memory.addresses(request, self.site().offset);
        let lanes = addresses.into_iter().take(self.memory.wave_size()).enumerate();
        lanes.map(|(lane, it)| (request.lanes >> lane & 1 == 1).then_some(it)).collect()
    }

    /// How shared memory serves it, if it goes there.
    pub fn bank_rule(self) -> Option<&'static BankRule> {
        self.memory
            .rules
            .bank_rule(self.form(), self.site().bytes)
            .filter(|_| self.space() == Space::Shared)
    }

    /// How the lanes of that request lie.
    pub fn pattern(self) -> Option<Pattern> {
        self.tally().pattern
    }
}

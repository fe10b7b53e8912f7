//! The targets of jumps whose address was worked out in another block.
//!
//! Hand-written code picks a routine early and jumps to it much later. The search goes back along
//! every path to the writes of the jump's register, and from those to the writes of their sources.

use std::collections::BTreeSet;

use isascope_model::operand::{Operand, Operands};
use isascope_model::{Destination, Effects, InstId, Listing, Transfer};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::addresses::{Value, evaluate, scalar, scalar_of, start};
use crate::syntax::signed;

/// Each round can open paths to more writes.
const MAX_ROUNDS: usize = 8;

/// The longest chain of arithmetic from the program counter to an address.
const MAX_DEPTH: usize = 6;

const MAX_VALUES: usize = 64;

/// The instructions that all searches may visit, for each of the kernel's.
const STEPS: usize = 400;

struct Search<'a> {
    listing: &'a Listing,
    effects: &'a Effects,
    transfers: &'a [Transfer],
    /// The jumps and calls to each instruction.
    sources: FxHashMap<InstId, Vec<(InstId, bool)>>,
    returns: Vec<InstId>,
    steps_left: &'a mut usize,
}

/// Gives targets to the unknown jumps for which every path computes one. Otherwise changes nothing.
pub(crate) fn resolve(listing: &Listing, effects: &Effects, transfers: &mut [Transfer]) {
    let is_unknown = |at: &usize| transfers[*at].destination == Destination::Unknown;
    let open = Vec::from_iter((0..transfers.len()).filter(is_unknown));
    if open.is_empty() {
        return;
    }
    let mut steps_left = (STEPS * listing.code().len()).min(1 << 24);
    for _ in 0..MAX_ROUNDS {
        let mut search = Search::new(listing, effects, transfers, &mut steps_left);
        let found = Vec::from_iter(open.iter().map(|&at| search.targets(transfers[at].index)));
        let mut is_settled = true;
        for (&at, targets) in open.iter().zip(found) {
            let destination = targets.map_or(Destination::Unknown, Destination::Jump);
            is_settled &= transfers[at].destination == destination;
            transfers[at].destination = destination;
        }
        if is_settled {
            return;
        }
    }
    open.into_iter().for_each(|at| transfers[at].destination = Destination::Unknown);
}

impl<'a> Search<'a> {
    fn new(
        listing: &'a Listing,
        effects: &'a Effects,
        transfers: &'a [Transfer],
        steps_left: &'a mut usize,
    ) -> Self {
        let (mut sources, mut returns) = (FxHashMap::<_, Vec<_>>::default(), Vec::new());
        for Transfer { index, destination, .. } in transfers {
            let mut add =
                |to: InstId, is_call| sources.entry(to).or_default().push((*index, is_call));
            match destination {
                Destination::Jump(targets) => targets.iter().for_each(|&to| add(to, false)),
                Destination::Call(entry) => add(*entry, true),
                Destination::Return => returns.push(*index),
                _ => {}
            }
        }
        Self { listing, effects, transfers, sources, returns, steps_left }
    }

    fn operands(&self, index: InstId) -> &'a [Operand] {
        Operands::new(self.listing, self.effects).of(index)
    }

    fn targets(&mut self, index: InstId) -> Option<Vec<InstId>> {
        let is_jump = self.effects.at(index).operation.opcode.starts_with("s_set");
        let register = scalar_of(self.operands(index).first()?).filter(|_| is_jump)?;
        let targets =
            self.values(index, register, MAX_DEPTH)?.into_iter().map(|value| match value {
                Value::Address(offset) => self.listing.index_of(offset.try_into().ok()?),
                _ => None,
            });
        targets.collect::<Option<Vec<_>>>().filter(|targets| !targets.is_empty())
    }

    /// All that a register can hold before an instruction.
    fn values(&mut self, index: InstId, register: u32, depth: usize) -> Option<BTreeSet<Value>> {
        let (depth, mut values) = (depth.checked_sub(1)?, BTreeSet::new());
        for write in self.writes(index, register)? {
            let (instruction, effect) = (&self.listing.code()[write], self.effects.at(write));
            effect.writes().find(|access| scalar(access) == Some(register))?;
            let opcode = effect.operation.opcode.as_str();
            if let Some(value) = start(instruction, opcode) {
                values.insert(value);
                continue;
            }
            let mut sources =
                self.operands(write).iter().skip(1).map(|operand| match scalar_of(operand) {
                    Some(register) => self.values(write, register, depth),
                    None => Some([Value::Number(signed(operand)?)].into()),
                });
            let first = sources.next()??;
            let second = match sources.next() {
                Some(values) => Vec::from_iter(values?.into_iter().map(Some)),
                None => vec![None],
            };
            for (&a, &b) in first.iter().flat_map(|a| second.iter().map(move |b| (a, b))) {
                values.insert(evaluate(instruction, opcode, a, b)?);
            }
        }
        (values.len() <= MAX_VALUES).then_some(values)
    }

    /// The last writes of a register before an instruction. `None` if a path has none.
    fn writes(&mut self, index: InstId, register: u32) -> Option<BTreeSet<InstId>> {
        // Each place is with whether it was entered by a return, and so must not leave by a call.
        let (mut stack, mut seen) = (vec![(index, false)], FxHashSet::default());
        let mut writes = BTreeSet::new();
        while let Some((at, is_in_callee)) = stack.pop() {
            let sources = self.sources.get(&at).into_iter().flatten();
            let sources = sources.filter(|(_, is_call)| !(*is_call && is_in_callee));
            let mut before = Vec::from_iter(sources.map(|&(from, _)| (from, is_in_callee)));
            let last = InstId(at.0.checked_sub(1)?);
            let transfer = self.transfers.binary_search_by_key(&last, |each| each.index);
            match transfer.ok().map(|found| &self.transfers[found]) {
                Some(Transfer { destination: Destination::CallOutside, .. }) => return None,
                Some(Transfer { destination: Destination::Call(_), .. }) => {
                    before.push((last, is_in_callee));
                    before.extend(self.returns.iter().map(|&from| (from, true)));
                }
                Some(Transfer { is_conditional: false, .. }) => {}
                _ => before.push((last, is_in_callee)),
            }
            *self.steps_left = self.steps_left.checked_sub(before.len())?;
            for place in before.into_iter().filter(|&place| seen.insert(place)) {
                let mut written = self.effects.at(place.0).writes();
                match written.any(|it| {
                    scalar(&it).is_some_and(|first| (first..first + it.count).contains(&register))
                }) {
                    true => _ = writes.insert(place.0),
                    false => stack.push(place),
                }
            }
        }
        Some(writes)
    }
}

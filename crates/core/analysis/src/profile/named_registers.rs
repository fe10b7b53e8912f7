//! For NVIDIA's code without its bits, and so without its scoreboards: the slow instructions whose
//! results an instruction is the first to name.

use std::collections::BTreeMap;

use isascope_model::{Access, Class, Code, InstId, Register, RegisterFile};

use super::frequency::Passed;

pub(super) struct NamedRegisters {
    /// The instructions that name each register, in order.
    mentions: BTreeMap<Register, Vec<InstId>>,
    /// The registers that each instruction gets its result in, if that takes no fixed time.
    results: Vec<Option<Access>>,
}

fn named(code: &Code, index: InstId) -> Vec<Access> {
    let operands = code.operands().unbound(index);
    let terms = operands.iter().flat_map(|it| it.terms());
    terms.filter_map(|it| it.register()).collect()
}

/// A wide operand is printed as its first register.
fn slow_result(code: &Code, index: InstId) -> Option<Access> {
    let operation = code.effects.at(index).operation;
    let is_slow = operation.gives_float(64)
        || matches!(
            operation.class,
            Class::Load
                | Class::Atomic
                | Class::Texture
                | Class::Special
                | Class::Warp
                | Class::Convert
        )
        || (operation.class == Class::Move && operation.result_type.is_none());
    let operands = is_slow.then(|| code.operands().unbound(index))?;
    let is_predicate = |it: &Access| matches!(it.file, RegisterFile::P | RegisterFile::UP);
    let first =
        operands.iter().take(2).filter_map(|it| it.register()).find(|it| !is_predicate(it))?;
    Some(Access { count: operation.bytes().map_or(1, |bytes| bytes.div_ceil(4)), ..first })
}

impl NamedRegisters {
    pub(super) fn new(code: &Code) -> Self {
        let results = Vec::from_iter(InstId::up_to(code.len()).map(|it| slow_result(code, it)));
        let mut mentions = BTreeMap::<_, Vec<_>>::new();
        for (index, result) in InstId::all().zip(&results) {
            for register in
                named(code, index).into_iter().chain(*result).flat_map(Access::registers)
            {
                mentions.entry(register).or_default().push(index);
            }
        }
        Self { mentions, results }
    }

    /// `last_of` gives the last of some instructions on each way to `at`.
    pub(super) fn producers(
        &self,
        code: &Code,
        at: InstId,
        last_of: impl Fn(&[InstId]) -> Vec<Passed>,
    ) -> Vec<Passed> {
        let mut found = Vec::<Passed>::new();
        for register in named(code, at).into_iter().flat_map(Access::registers) {
            let makes = |it: &Passed| {
                self.results[it.index].is_some_and(|it| it.registers().any(|own| own == register))
            };
            for passed in last_of(&self.mentions[&register]).into_iter().filter(makes) {
                if found.iter().all(|it| it.index != passed.index) {
                    found.push(passed);
                }
            }
        }
        found
    }
}

//! Rewrites our view of a kernel so that our solver makes `nvdisasm`'s mistakes.
//!
//! `docs/internals/vendor-differences.md` describes each. If the rewritten kernel gives its
//! listing, they explain every difference. The scratch and callee-saved registers depend on how many
//! a kernel has, so those two sets are taken from `nvdisasm`'s own row at each `CALL` and `RET`.

use isascope_analysis::Liveness;
use isascope_model::{
    Access, Arch, Certainty, Class, Code, Destination, Direction, Effects, Flow, InstId, Operation,
    Overwrite, RegisterFile, Transfer,
};

use super::answer::Row;
use super::set::{FILES, Set};
use crate::verify::accesses::{is_false_write, is_unmarked};

#[derive(Clone, PartialEq, Eq)]
struct Step {
    accesses: Vec<Access>,
    overwrite: Overwrite,
    /// Where it can go, and whether it can also go on.
    transfer: Option<(Destination, bool)>,
}

/// A kernel that can be edited. The first steps are its own instructions.
#[derive(Clone, PartialEq, Eq)]
pub struct Draft(Vec<Step>);

fn marker(destination: Destination, goes_on: bool) -> Step {
    Step {
        accesses: Vec::new(),
        overwrite: Overwrite::Whole,
        transfer: Some((destination, goes_on)),
    }
}

impl Draft {
    pub fn new(Code { effects, flow, .. }: &Code) -> Self {
        let step = |index| Step {
            accesses: effects.at(index).accesses.to_vec(),
            overwrite: flow.overwrites[index],
            transfer: flow.transfer_at(index).map(|it| (it.destination.clone(), it.is_conditional)),
        };
        Self((0..flow.overwrites.len()).map(step).collect())
    }

    /// Solves it, under the convention of the code that it was made from.
    pub fn solve(&self, code: &Code) -> anyhow::Result<Liveness> {
        let (convention, saved) = (code.flow.convention.clone(), code.flow.saved.clone());
        let mut flow = Flow { convention, saved, ..Flow::default() };
        let mut effects = Effects::default();
        let operation = effects.add_operation(Operation::new("", Class::Control));
        for (step, index) in self.0.iter().zip(InstId::all()) {
            effects.push(operation, |accesses| {
                accesses.extend(&step.accesses);
                Certainty::Exact
            });
            flow.overwrites.push(step.overwrite);
            if let Some((destination, is_conditional)) = step.transfer.clone() {
                flow.transfers.push(Transfer { index, destination, is_conditional });
            }
        }
        Ok(Liveness::new(&effects, &flow)?)
    }

    /// Some instructions have the wrong marks.
    pub fn add_wrong_marks(&mut self, arch: Arch, code: &Code) {
        for (index, step) in self.0.iter_mut().enumerate() {
            let text = code.text(index);
            let guard = text
                .strip_prefix('@')
                .and_then(|rest| rest.trim_start_matches('!').split(' ').next());
            let mut marks = Vec::new();
            for &access in &step.accesses {
                if access.file == RegisterFile::R {
                    marks.push(access);
                    continue;
                }
                for single in
                    access.registers().map(|it| Access { first: it.number, count: 1, ..access })
                {
                    let is_guard = || {
                        single.direction == Direction::Read
                            && guard == Some(&format!("{}{}", single.file.name(), single.first))
                    };
                    marks.extend(
                        (!is_unmarked(arch, text, &single) || is_guard()).then_some(single),
                    );
                    let write = Access { direction: Direction::Write, ..single };
                    marks.extend(is_false_write(text, &write).then_some(write));
                }
            }
            step.accesses = marks;
        }
    }

    /// Every call reads R0 and overwrites all scratch registers, and every return reads all the
    /// others. Which those are depends on how many the kernel has, so they are taken from its row.
    pub fn add_uniform_calls(&mut self, code: &Code, rows: &[Row]) {
        for (index, (step, row)) in self.0.iter_mut().zip(rows).enumerate() {
            match code.effects.at(index).operation.opcode.as_str() {
                "CALL" => {
                    step.accesses.push(Access::new(RegisterFile::R, 0, 1, Direction::Read));
                    step.accesses.extend(row.scratch.accesses(Direction::Write));
                    step.transfer = None;
                }
                "RET" => {
                    step.accesses.extend(row.counted.accesses(Direction::Read));
                    step.transfer.iter_mut().for_each(|(to, _)| *to = Destination::Exit);
                }
                _ => {}
            }
        }
    }

    /// A write under a uniform predicate always ends the earlier value.
    pub fn add_ignored_uniform_guards(&mut self, code: &Code) {
        for (index, _) in
            code.flow.guards.iter().filter(|(_, it)| it.register.file == RegisterFile::UP)
        {
            self.0[index.as_usize()].overwrite = Overwrite::Whole;
        }
    }

    /// To the code before it, a stretch from one label to the next needs only what it reads itself
    /// and what gets past all its writes, guarded or not.
    ///
    /// Every edge into a stretch therefore leads to two copies of it: one with no branches, and one
    /// with no guards. Nothing leads to the original, whose rows are the ones that are compared.
    pub fn add_guards_lost_at_labels(&mut self, rows: &[Row]) {
        let own = std::mem::take(&mut self.0);
        let stops = |step: &Step| matches!(step.transfer, Some((_, false)));
        let is_start = |&at: &usize| at == 0 || rows[at].has_label || stops(&own[at - 1]);
        let starts = Vec::from_iter((0..own.len()).filter(is_start).chain([own.len()]));
        // After the original and an exit, each stretch takes twice its length and three markers.
        let copies = |start: usize| {
            let before = starts.partition_point(|&it| it < start);
            InstId::new(own.len() + 1 + 2 * start + 3 * before)
        };
        // It is cheaper to add the edge to the next stretch to an instruction than to insert one.
        let redirect = |at: usize| {
            let mut step = own[at].clone();
            if let Some((Destination::Jump(targets), _)) = &mut step.transfer {
                targets.iter_mut().for_each(|target| *target = copies(target.as_usize()));
            }
            if !stops(&step) && starts.binary_search(&(at + 1)).is_ok() {
                let mut targets = vec![copies(at + 1)];
                if let Some((Destination::Jump(more), _)) = step.transfer {
                    targets.extend(more);
                }
                step.transfer = Some((Destination::Jump(targets), false));
            }
            step
        };
        let exit = || marker(Destination::Exit, false);
        self.0.extend((0..own.len()).map(redirect).chain([exit()]));
        for stretch in starts.windows(2).map(|pair| pair[0]..pair[1]) {
            let second = InstId::new(self.0.len() + stretch.len() + 2);
            self.0.push(marker(Destination::Jump(vec![second]), true));
            self.0.extend(stretch.clone().map(|at| Step { transfer: None, ..own[at].clone() }));
            self.0.push(exit());
            self.0.extend(stretch.map(|at| Step { overwrite: Overwrite::Whole, ..redirect(at) }));
            self.0.push(exit());
        }
        self.0.push(exit());
    }
}

/// The registers that count at each of the first instructions.
pub fn counted(liveness: &Liveness, len: usize) -> anyhow::Result<Vec<Set>> {
    let mut rows = liveness.rows();
    let of_row = |index| {
        let (row, mut set) = (rows.at(index), Set::default());
        for file in FILES {
            row.visit(file, |number, _| set.insert(isascope_model::Register { file, number }));
            let count = liveness.counts(file).get(index).copied().unwrap_or(0);
            anyhow::ensure!(
                count == set.count(file),
                "the count at {:#x} is not its row's",
                16 * index
            );
        }
        Ok(set)
    };
    (0..len).map(of_row).collect()
}

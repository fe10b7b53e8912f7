//! Instructions that no thread runs both of.

use isascope_model::{Destination, Effects, Flow};

/// Whether two instructions have opposite guards, and the second is reached only by way of the
/// first, with the predicate as it was there.
pub fn exclude_each_other(effects: &Effects, flow: &Flow, first: usize, second: usize) -> bool {
    let (Some(one), Some(other)) = (flow.guard_at(first), flow.guard_at(second)) else {
        return false;
    };
    let changes = |index| {
        effects.at(index).writes().flat_map(|it| it.registers()).any(|it| it == one.register)
    };
    let is_between = |index: u32| (first + 1..=second).contains(&(index as usize));
    let mut intruders = flow.transfers.iter().filter(|transfer| {
        let is_inside = (first..second).contains(&(transfer.index as usize));
        match &transfer.destination {
            Destination::Jump(targets) => !is_inside && targets.iter().any(|&to| is_between(to)),
            Destination::Call(_) | Destination::CallOutside => is_inside,
            _ => false,
        }
    });
    first < second
        && one.register == other.register
        && one.is_negated != other.is_negated
        && !(first..second).any(changes)
        && intruders.next().is_none()
}

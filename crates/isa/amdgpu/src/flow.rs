//! Where a listing's instructions send control, which writes are partial, and LLVM's rules for calls.

use std::collections::BTreeSet;

use isascope_model::operand::{Operand, Operands};
use isascope_model::{
    Access, Certainty, Class, Convention, Destination, Direction, Effect, Effects, Flow, InstId,
    Kernel, Listing, Modifier, Operation, Overwrite, RegisterFile, Transfer,
};

use crate::addresses::{Addresses, Value, reads_counter, scalar};
use crate::lanes::Lanes;
use crate::{syntax, targets};

/// The first of the two SGPRs in which LLVM passes it.
const RETURN_ADDRESS: u32 = 30;

/// The paths through a listing of a kernel.
pub fn flow(listing: &Listing, effects: &Effects, kernel: &Kernel) -> Flow {
    let mut flow = Flow { convention: convention(kernel), ..Flow::default() };
    flow.transfers = transfers(listing, effects, kernel);
    let mut is_target = vec![false; listing.code().len()];
    for Transfer { destination, .. } in &flow.transfers {
        match destination {
            Destination::Jump(targets) => targets.iter().for_each(|&to| is_target[to] = true),
            Destination::Call(entry) => is_target[*entry] = true,
            _ => {}
        }
    }
    let (mut lanes, operands) = (Lanes::default(), Operands::new(listing, effects));
    let mut branches = flow.transfers.iter().map(|transfer| transfer.index).peekable();
    for (effect, index) in effects.iter().zip(InstId::all()) {
        if branches.next_if_eq(&index).is_some() {
            lanes.cut();
        } else if is_target[index] {
            lanes.cross(index);
        }
        lanes.step(index, effect, operands);
    }
    flow.lane_changes = lanes.finish();
    flow.overwrites = vec![Overwrite::Whole; listing.code().len()];
    let may_keep =
        |it: &Operation| it.modifiers.has(Modifier::KeepsRest) || it.modifiers.has(Modifier::Sdwa);
    for (index, effect) in effects.having(may_keep) {
        flow.overwrites[index] = overwrite(effect, || operands.unbound(index));
    }
    let is_exact = effects.certainties().all(|it| it != Certainty::Unknown);
    let mut suspects = effects.having(|it| !is_exact || it.opcode.starts_with("s_set_gpr_idx"));
    // With a write or a path that cannot be seen, any register may hold a value.
    if suspects.any(|(at, effect)| hides_writes(effect, || operands.unbound(at)))
        || flow.transfers.iter().any(|transfer| transfer.destination == Destination::Unknown)
    {
        flow.convention.supplied = None;
    }
    flow
}

/// Where M0 chooses only a source, the destination is still the one that is named.
fn hides_writes(effect: Effect<'_>, operands: impl Fn() -> Vec<Operand>) -> bool {
    let opcode = effect.operation.opcode.as_str();
    match effect.certainty {
        Certainty::Unknown => {
            effect.accesses.is_empty()
                || ["movreld", "movrelsd", "swaprel"].iter().any(|part| opcode.contains(part))
        }
        _ => {
            opcode.starts_with("s_set_gpr_idx") && syntax::has(&operands(), Modifier::IndexesResult)
        }
    }
}

fn transfers(listing: &Listing, effects: &Effects, kernel: &Kernel) -> Vec<Transfer> {
    let (code, is_function) = (listing.code(), kernel.is_entry != Some(true));
    // Only code that reads the program counter has addresses to follow.
    let has_addresses = effects.operations().any(|it| reads_counter(&it.opcode));
    let mut is_target = vec![false; code.len()];
    for target in
        code.iter().filter_map(|each| listing.index_of(each.target.filter(|_| has_addresses)?))
    {
        is_target[target] = true;
    }
    let (mut transfers, mut addresses) = (Vec::new(), Addresses::default());
    // Where calls leave their return address.
    let mut links = BTreeSet::from_iter(is_function.then_some(RETURN_ADDRESS));
    for (index, effect) in effects.having(|it| has_addresses || it.class == Class::Control) {
        if is_target[index] {
            addresses.clear();
        }
        if effect.operation.class == Class::Control
            && let Some(transfer) = transfer(listing, effects, index, &addresses, is_function)
        {
            if transfer.is_call() {
                links.extend(effect.writes().next().as_ref().and_then(scalar));
            }
            transfers.push(transfer);
        }
        addresses.step(listing, effects, index);
    }
    for transfer in transfers.iter_mut().filter(|it| it.destination == Destination::Unknown) {
        let address = effects.at(transfer.index).reads().next();
        if !transfer.is_conditional
            && address.as_ref().and_then(scalar).is_some_and(|it| links.contains(&it))
        {
            transfer.destination = Destination::Return;
        }
    }
    targets::resolve(listing, effects, &mut transfers);
    transfers
}

fn overwrite(effect: Effect<'_>, operands: impl Fn() -> Vec<Operand>) -> Overwrite {
    let is_tied = |write: Access| {
        write.file.has_lanes()
            && effect.accesses.contains(&Access { direction: Direction::Read, ..write })
    };
    let has = |modifier| effect.operation.modifiers.has(modifier);
    // An SDWA instruction that accumulates needs the whole of the old value.
    let preserves = || {
        !effect.operation.opcode.contains("mac_") && syntax::has(&operands(), Modifier::KeepsRest)
    };
    let is_partial = effect.writes().any(is_tied) && (has(Modifier::KeepsRest) || preserves());
    if is_partial { Overwrite::Partial } else { Overwrite::Whole }
}

/// Where the instruction at an index sends control, as far as `addresses` tell.
fn transfer(
    listing: &Listing,
    effects: &Effects,
    index: InstId,
    addresses: &Addresses,
    is_function: bool,
) -> Option<Transfer> {
    let opcode = effects.at(index).operation.opcode.as_str();
    let instruction = &listing.code()[index];
    let inside = |offset: i64| listing.index_of(u32::try_from(offset).ok()?);
    let direct = instruction.target.and_then(|offset| inside(offset.into()));
    let last_operand = || Operands::new(listing, effects).unbound(index).pop();
    let address = || addresses.value(&last_operand()?);
    let computed = || match address() {
        Some(Value::Address(offset)) => inside(offset),
        _ => None,
    };
    let jump =
        |to: Option<InstId>| to.map_or(Destination::Unknown, |to| Destination::Jump(vec![to]));
    // A function's call of itself is like any other, as it is before linking.
    let call = |to: Option<InstId>| {
        to.filter(|&to| to != InstId(0)).map_or(Destination::CallOutside, Destination::Call)
    };
    let is_conditional = opcode.starts_with("s_cbranch") || opcode.starts_with("s_subvector");
    let destination = match opcode {
        _ if is_conditional || opcode == "s_branch" => jump(direct),
        _ if opcode.starts_with("s_endpgm") || opcode.starts_with("s_rfe") => Destination::Exit,
        "s_call_b64" | "s_call_i64" => call(direct),
        "s_swappc_b64" | "s_swap_pc_i64" => call(computed()),
        "s_setpc_b64" | "s_set_pc_i64" => match (computed(), address()) {
            // A jump to another function is its last call.
            (None, Some(Value::Address(_) | Value::Linked(_))) if is_function => {
                Destination::Return
            }
            (to, _) => jump(to),
        },
        "s_add_pc_i64" => {
            let next = i64::from(instruction.offset) + instruction.encoding.bytes().len() as i64;
            jump(last_operand().and_then(|by| inside(next.checked_add(syntax::signed(&by)?)?)))
        }
        _ => return None,
    };
    Some(Transfer { index, destination, is_conditional })
}

/// After "Calling Conventions" and "Initial Kernel Execution State" in LLVM's guide to AMDGPU.
fn convention(kernel: &Kernel) -> Convention {
    use RegisterFile::{Agpr, Exec, FlatScratch, Sgpr, Ttmp, Vgpr, XnackMask};
    let run = |file, first, count| Access::new(file, first, count, Direction::Read);
    let always = [run(Exec, 0, 2), run(FlatScratch, 0, 2), run(XnackMask, 0, 2), run(Ttmp, 0, 16)];
    Convention {
        arguments: vec![run(Vgpr, 0, 32), run(Sgpr, 0, 30), run(Sgpr, 32, 2)],
        results: vec![run(Vgpr, 0, 32)],
        may_keep_results: true,
        returned: vec![run(Vgpr, 0, 1024), run(Agpr, 0, 256), run(Sgpr, 32, 74)],
        reserved: Vec::new(),
        supplied: kernel.supplied.map(|supplied| {
            let numbered = [run(Sgpr, 0, supplied.sgprs), run(Vgpr, 0, supplied.vgprs)];
            [&numbered[..], &always].concat()
        }),
    }
}

//! Where a listing's instructions send control, which writes are partial, and LLVM's rules for calls.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use isascope_model::{
    Access, Certainty, Class, Convention, Destination, Direction, Effect, Effects, Flow,
    Instruction, Kernel, Listing, Overwrite, RegisterFile, Transfer,
};

use crate::addresses::{Addresses, Value, number, scalar};
use crate::lanes::Lanes;
use crate::targets;

/// The first of the two SGPRs in which LLVM passes it.
const RETURN_ADDRESS: u32 = 30;

/// With one of these in its text, an instruction reads its destination only to keep a part of it.
const KEEPERS: [&str; 17] = [
    "v_writelane",
    "_d16",
    "UNUSED_PRESERVE",
    "_dpp",
    "_mixlo",
    "_mixhi",
    "v_cvt_pk_fp8",
    "v_cvt_pk_bf8",
    "v_cvt_sr_",
    "v_cvt_scalef32_",
    "v_permlane16_b",
    "v_permlanex16_",
    "v_fma_f16",
    "v_mad_f16",
    "v_mad_u16",
    "v_mad_i16",
    "v_div_fixup_f16",
];

/// The paths through a listing of a kernel.
pub fn flow(listing: &Listing, effects: &Effects, kernel: &Kernel) -> Flow {
    let mut flow = Flow { convention: convention(kernel), ..Flow::default() };
    flow.transfers = transfers(listing, effects, kernel);
    let mut is_target = vec![false; listing.code().len()];
    for Transfer { destination, .. } in &flow.transfers {
        match destination {
            Destination::Jump(targets) => {
                targets.iter().for_each(|&to| is_target[to as usize] = true)
            }
            Destination::Call(entry) => is_target[*entry as usize] = true,
            _ => {}
        }
    }
    let mut lanes = Lanes::default();
    let mut branches = flow.transfers.iter().map(|transfer| transfer.index).peekable();
    for ((instruction, effect), index) in listing.code().iter().zip(effects.iter()).zip(0..) {
        if branches.next_if_eq(&index).is_some() {
            lanes.cut();
        } else if is_target[index as usize] {
            lanes.cross(index);
        }
        let text = listing.text(instruction);
        flow.overwrites.push(overwrite(text, effect));
        lanes.step(index, text, effect);
    }
    flow.lane_changes = lanes.finish();
    // With a write or a path that cannot be seen, any register may hold a value.
    if listing
        .code()
        .iter()
        .zip(effects.iter())
        .any(|(it, effect)| hides_writes(listing, it, effect))
        || flow.transfers.iter().any(|transfer| transfer.destination == Destination::Unknown)
    {
        flow.convention.supplied = None;
    }
    flow
}

/// Where M0 chooses only a source, the destination is still the one that is named.
fn hides_writes(listing: &Listing, instruction: &Instruction, effect: Effect<'_>) -> bool {
    let opcode = effect.operation.opcode.as_str();
    match effect.certainty {
        Certainty::Unknown => {
            effect.accesses.is_empty()
                || ["movreld", "movrelsd", "swaprel"].iter().any(|part| opcode.contains(part))
        }
        _ => opcode.starts_with("s_set_gpr_idx") && listing.text(instruction).contains("DST"),
    }
}

fn transfers(listing: &Listing, effects: &Effects, kernel: &Kernel) -> Vec<Transfer> {
    let (code, is_function) = (listing.code(), kernel.is_entry != Some(true));
    let mut is_target = vec![false; code.len()];
    for target in code.iter().filter_map(|each| listing.index_of(each.target?)) {
        is_target[target as usize] = true;
    }
    let (mut transfers, mut addresses) = (Vec::new(), Addresses::default());
    // Where calls leave their return address.
    let mut links = BTreeSet::from_iter(is_function.then_some(RETURN_ADDRESS));
    for ((instruction, effect), index) in code.iter().zip(effects.iter()).zip(0..) {
        if is_target[index as usize] {
            addresses.clear();
        }
        let text = listing.text(instruction);
        let branch = Branch { listing, index, text, addresses: &addresses, is_function };
        let transfer = (effect.operation.class == Class::Control)
            .then(|| branch.transfer(&effect.operation.opcode));
        if let Some(transfer) = transfer.flatten() {
            if let Destination::Call(_) | Destination::CallOutside = transfer.destination {
                links.extend(effect.writes().next().as_ref().and_then(scalar));
            }
            transfers.push(transfer);
        }
        addresses.step(instruction, text, effect);
    }
    for transfer in transfers.iter_mut().filter(|it| it.destination == Destination::Unknown) {
        let address = effects.at(transfer.index as usize).reads().next();
        if !transfer.is_conditional
            && address.as_ref().and_then(scalar).is_some_and(|it| links.contains(&it))
        {
            transfer.destination = Destination::Return;
        }
    }
    targets::resolve(listing, effects, &mut transfers);
    transfers
}

fn overwrite(text: &str, effect: Effect<'_>) -> Overwrite {
    let is_tied = |write: Access| {
        write.file.has_lanes()
            && effect.accesses.contains(&Access { direction: Direction::Read, ..write })
    };
    static KEEPER: LazyLock<AhoCorasick> =
        LazyLock::new(|| AhoCorasick::new(KEEPERS).expect("the patterns are few and short"));
    // An accumulator is a true input, with DPP too.
    let accumulates = || text.contains("mac_") || text.starts_with("v_dot");
    match effect.operation.class != Class::Matrix
        && effect.writes().any(is_tied)
        && KEEPER.is_match(text)
        && !accumulates()
    {
        true => Overwrite::Partial,
        false => Overwrite::Whole,
    }
}

/// An instruction that may transfer control.
struct Branch<'a> {
    listing: &'a Listing,
    index: u32,
    text: &'a str,
    addresses: &'a Addresses,
    is_function: bool,
}

impl Branch<'_> {
    fn transfer(&self, opcode: &str) -> Option<Transfer> {
        let instruction = &self.listing.code()[self.index as usize];
        let inside = |offset: i64| self.listing.index_of(u32::try_from(offset).ok()?);
        let direct = instruction.target.and_then(|offset| inside(offset.into()));
        let last_operand = self.text.rsplit(' ').next().unwrap_or_default();
        let computed = || match self.addresses.value(last_operand) {
            Some(Value::Address(offset)) => inside(offset),
            _ => None,
        };
        let jump =
            |to: Option<u32>| to.map_or(Destination::Unknown, |to| Destination::Jump(vec![to]));
        // A function's call of itself is like any other, as it is before linking.
        let call = |to: Option<u32>| {
            to.filter(|&to| to != 0).map_or(Destination::CallOutside, Destination::Call)
        };
        let is_conditional = opcode.starts_with("s_cbranch") || opcode.starts_with("s_subvector");
        let destination = match opcode {
            _ if is_conditional || opcode == "s_branch" => jump(direct),
            _ if opcode.starts_with("s_endpgm") || opcode.starts_with("s_rfe") => Destination::Exit,
            "s_call_b64" | "s_call_i64" => call(direct),
            "s_swappc_b64" | "s_swap_pc_i64" => call(computed()),
            "s_setpc_b64" | "s_set_pc_i64" => {
                match (computed(), self.addresses.value(last_operand)) {
                    // A jump to another function is its last call.
                    (None, Some(Value::Address(_) | Value::Linked(_))) if self.is_function => {
                        Destination::Return
                    }
                    (to, _) => jump(to),
                }
            }
            "s_add_pc_i64" => {
                let next =
                    i64::from(instruction.offset) + instruction.encoding.bytes().len() as i64;
                jump(number(last_operand).and_then(|by| inside(next.checked_add(by)?)))
            }
            _ => return None,
        };
        Some(Transfer { index: self.index, destination, is_conditional })
    }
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

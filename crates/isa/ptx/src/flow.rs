//! Where a function's instructions send control.

use isascope_model::operand::Operands;
use isascope_model::{
    Access, Class, Code, Destination, Direction, Effects, Flow, Guard, InstId, Link, Listing,
    Modifier, Overwrite, RegisterName, Transfer,
};
use rustc_hash::FxHashMap;

use crate::cursor::ascii;
use crate::effects;
use crate::error::Fault;
use crate::function::Function;
use crate::syntax::Ptx;

pub(crate) fn code(text: &[u8], function: &Function, listing: Listing) -> Result<Code, Fault> {
    let (mut names, mut positions) = (FxHashMap::default(), Vec::new());
    let mut effects = effects::build(text, function, |name, access| {
        names.entry((access.file, access.first)).or_insert((name.name, name.selector));
        positions.push(name.position);
    })?;
    effects.set_syntax(Ptx::new(positions, &effects));
    let mut flow = transfers(&listing, &effects);
    let parameters = &function.signature.registers;
    let mut in_registers = Vec::new();
    for ((file, first), (name, selector)) in names {
        let (name, dot) = (ascii(name), if selector.is_empty() { "" } else { "." });
        if parameters.iter().any(|parameter| parameter == name) {
            in_registers.push(Access::new(file, first, 1, Direction::Read));
        }
        let name = format!("{name}{dot}{}", ascii(selector));
        flow.names.push(RegisterName { file, first, name });
    }
    flow.names.sort_unstable();
    // A call names its arguments and results. Only a function's own can be in registers unnamed.
    flow.convention.returned = in_registers.clone();
    flow.convention.supplied = Some(in_registers);
    Ok(Code { listing, effects, flow })
}

fn transfers(listing: &Listing, effects: &Effects) -> Flow {
    let jump = |offsets: Option<Vec<u32>>| {
        let Some(offsets) = offsets else { return Destination::Unknown };
        // A label after the last instruction is the function's end.
        let targets = Vec::from_iter(offsets.into_iter().filter_map(|it| listing.index_of(it)));
        if targets.is_empty() { Destination::Return } else { Destination::Jump(targets) }
    };
    let mut flow = Flow::default();
    for ((instruction, effect), index) in
        listing.code().iter().zip(effects.iter()).zip(InstId::all())
    {
        let guard = Operands::new(listing, effects).guard(index);
        let is_conditional = guard.is_some();
        flow.guards.extend(guard.and_then(|it| {
            let register = it.register()?.registers().next()?;
            Some((index, Guard { register, is_negated: it.has(Modifier::Inverted) }))
        }));
        flow.overwrites.push(if is_conditional { Overwrite::Guarded } else { Overwrite::Whole });
        if effect.operation.class != Class::Control {
            continue;
        }
        let destination = match effect.operation.opcode.as_str() {
            "call" => Destination::CallOutside,
            "ret" => Destination::Return,
            "exit" | "trap" => Destination::Exit,
            "bra" => jump(instruction.target.map(|target| vec![target])),
            "brx" => jump(listed_targets(listing, instruction.offset)),
            _ => continue,
        };
        flow.transfers.push(Transfer { index, destination, is_conditional });
    }
    flow
}

/// The places of the labels in a `.branchtargets`. Of labels with one name, the nearest is meant.
fn listed_targets(listing: &Listing, offset: u32) -> Option<Vec<u32>> {
    let links = Some(listing.links_at(offset)).filter(|links| !links.is_empty())?;
    let place = |Link { symbol, .. }: &Link| {
        let named = listing.labels().iter().filter(|label| label.name == *symbol);
        named.map(|label| label.offset).min_by_key(|place| place.abs_diff(offset))
    };
    links.iter().map(place).collect()
}

//! What an instruction reads, writes and counts: LLVM's description, with its gaps filled.

use isascope_amdgpu_decode::Generation;
use isascope_model::Counter;

use crate::dependence::{Dependence, Slot};
use crate::oracle::Oracle;
use crate::reading::Reading;

/// An operand's role, as the tables spell it.
pub fn role(oracle: &Oracle, mnemonic: &str, slot: &Slot) -> &'static str {
    let reads = slot.reads || (slot.key == 0 && keeps_destination(oracle.generation, mnemonic));
    // The data are the new value and the one to compare with. Only the old value comes back.
    let writes_half = mnemonic.contains("cmpswap") && mnemonic.starts_with(['b', 'i', 's']);
    match (reads, slot.writes) {
        (true, true) if writes_half => "rh",
        (true, true) => "rw",
        (false, true) => "w",
        (true, false) => "r",
        (false, false) => "",
    }
}

/// Opcodes that may leave all or part of their destination as it was, though LLVM does not say so.
fn keeps_destination(generation: Generation, mnemonic: &str) -> bool {
    const KEEP_HIGH_HALF: [&str; 5] =
        ["v_fma_f16", "v_mad_f16", "v_mad_u16", "v_mad_i16", "v_div_fixup_f16"];
    let loads_half =
        mnemonic.contains("_d16") && !mnemonic.ends_with("xy") && !mnemonic.ends_with("xyzw");
    ["s_cmov", "s_bitset"].iter().any(|start| mnemonic.starts_with(start))
        || mnemonic.ends_with("_dpp")
        || (loads_half && generation >= Generation::Gfx9)
        || (generation == Generation::Gfx9 && KEEP_HIGH_HALF.contains(&mnemonic))
}

/// The words of a shape's facts.
pub fn facts(oracle: &Oracle, reading: &Reading, dependence: &Dependence) -> String {
    let mnemonic = reading.mnemonic();
    let mut facts = Vec::new();
    let is_fixed = |operand: u8| {
        dependence.varying_operands.checked_shr(operand.into()).is_none_or(|bits| bits & 1 == 0)
    };
    for &register in reading.answer.registers().iter().filter(|register| is_fixed(register.operand))
    {
        let name = match oracle.llvm.register_name(register) {
            "M0" if !needs_m0(oracle.generation, mnemonic) => continue,
            "MODE" | "ASYNCcnt" | "TENSORcnt" => continue,
            name if name.starts_with("SGPR_NULL") => continue,
            "FLAT_SCR" => "flat_scratch".to_owned(),
            name @ ("VCC" | "VCC_LO" | "EXEC" | "EXEC_LO" | "SCC" | "M0") => name.to_lowercase(),
            // A numbered register whose bits the form has fixed.
            _ => {
                facts.push("indirect".to_owned());
                continue;
            }
        };
        facts.push(format!("{}:{name}", if register.is_written() { 'w' } else { 'r' }));
    }
    let has_result = dependence.slots.iter().any(|slot| slot.writes);
    facts.extend(
        counters(oracle.generation, reading, has_result)
            .into_iter()
            .map(|counter| counter.name().to_owned()),
    );
    facts.extend(reading.answer.is_relative().then(|| "relative".to_owned()));
    facts.extend(is_indexed(mnemonic).then(|| "indirect".to_owned()));
    facts.sort();
    facts.dedup();
    facts.join(" ")
}

fn is_indexed(mnemonic: &str) -> bool {
    mnemonic.contains("_movrel") || mnemonic.contains("_swaprel")
}

/// LLVM lists M0 for every LDS instruction, but from gfx9 on it no longer bounds the address.
fn needs_m0(generation: Generation, mnemonic: &str) -> bool {
    const ADDRESSED_BY_M0: [&str; 7] =
        ["gws", "append", "consume", "addtid", "ordered", "ds_param", "ds_direct"];
    generation == Generation::Gfx8
        || !mnemonic.starts_with("ds_")
        || ADDRESSED_BY_M0.iter().any(|part| mnemonic.contains(part))
}

/// After the chapters on data dependencies in AMD's instruction set references.
fn counters(generation: Generation, reading: &Reading, has_result: bool) -> Vec<Counter> {
    let (mnemonic, answer) = (reading.mnemonic(), &reading.answer);
    let starts = |starts: &[&str]| starts.iter().any(|start| mnemonic.starts_with(start));
    let has = |parts: &[&str]| parts.iter().any(|part| mnemonic.contains(part));
    if starts(&["exp", "lds_param", "lds_direct", "ds_param", "ds_direct"]) {
        return vec![Counter::Exp];
    } else if starts(&["tensor_"]) {
        return vec![Counter::Tensor];
    } else if has(&["async"]) {
        return vec![Counter::Async];
    }
    let returns = has_result || has(&["_load"]);
    let vector = match generation {
        _ if !answer.counts_as_vector_memory() || has(&["prefetch"]) => None,
        Generation::Gfx8 | Generation::Gfx9 => Some(Counter::Vm),
        Generation::Gfx10 | Generation::Gfx11 if returns => Some(Counter::Vm),
        Generation::Gfx10 | Generation::Gfx11 => answer.stores().then_some(Counter::Vs),
        _ if has(&["bvh"]) => Some(Counter::Bvh),
        _ if has(&["sample", "gather", "get_lod", "msaa"]) => Some(Counter::Sample),
        _ if returns || mnemonic == "global_inv" => Some(Counter::Load),
        _ => Some(Counter::Store),
    };
    let is_message = starts(&[
        "s_sendmsg",
        "s_get_barrier_state",
        "s_barrier_signal_isfirst",
        "s_barrier_leave",
    ]);
    // LLVM also marks a load straight into LDS, which only the vector counter follows.
    let is_lgkm = is_message
        || (answer.counts_as_lgkm() && starts(&["s_", "ds_", "flat_"]) && !has(&["flat_prefetch"]));
    let other = is_lgkm.then(|| match generation {
        Generation::Gfx12 | Generation::Gfx125 if starts(&["s_"]) => Counter::Km,
        Generation::Gfx12 | Generation::Gfx125 => Counter::Ds,
        _ => Counter::Lgkm,
    });
    vector.into_iter().chain(other).collect()
}

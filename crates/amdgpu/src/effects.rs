//! What a listing's instructions do: the operation from the text, the registers from the bits.

use isascope_amdgpu_decode::{Banks, Table};
use isascope_model::{Certainty, Class, Effects, Listing, Operation};
use rustc_hash::FxHashMap;

use crate::operations;

/// Registers are known for the instructions whose bits the table covers.
pub(crate) fn build(listing: &Listing, table: Option<&Table>) -> Effects {
    let (mut effects, mut known, mut unused_text) =
        (Effects::default(), FxHashMap::default(), Vec::new());
    let (mut banks, mut is_indexed) = (Banks::default(), false);
    for instruction in listing.code() {
        let (code, text) = (instruction.encoding.bytes(), listing.text(instruction));
        unused_text.clear();
        let decoded = table.and_then(|table| table.decode(code, &mut unused_text));
        let decoded = decoded.filter(|decoded| decoded.fit.is_legal && !instruction.is_unknown);
        // A form has one mnemonic, so only an instruction without one needs its text looked at.
        let key = match decoded {
            Some(decoded) => Ok(std::ptr::from_ref(decoded.form)),
            None => Err(text.split(' ').next()),
        };
        let operation = *known.entry(key).or_insert_with(|| {
            let mut operation = match instruction.is_unknown {
                true => Operation::new(".unknown", Class::Unknown),
                false => operations::describe(text),
            };
            operation.counters.extend(decoded.iter().flat_map(|decoded| &decoded.facts().counters));
            effects.add_operation(operation)
        });
        // Between these two, M0 is added to the numbers of a vector instruction's registers.
        is_indexed =
            text.starts_with("s_set_gpr_idx_on") || (is_indexed && text != "s_set_gpr_idx_off");
        let is_plain = !(is_indexed && text.starts_with("v_"));
        effects.push(operation, |accesses| match decoded {
            Some(decoded) if is_plain && decoded.accesses(code, banks, accesses) => {
                Certainty::Exact
            }
            _ => Certainty::Unknown,
        });
        banks = decoded.map_or(banks, |decoded| banks.after(&decoded, code));
    }
    effects
}

//! What a listing's instructions do: the operation from the text, the registers from the bits.

use std::cell::RefCell;
use std::ops::Range;

use isascope_amdgpu_decode::{Banks, Decoded, Form, Generation, Table};
use isascope_model::{Access, Certainty, Class, Counter, Effects, Listing, Operation, Space};
use rustc_hash::FxHashMap;

use crate::narrowing::Narrowing;
use crate::operations;
use crate::syntax::{self, Amdgpu};

/// With more, they would no longer stay in the processor's cache.
const MAX_REMEMBERED: usize = 1 << 15;

/// The instructions with exact accesses that a thread has met last. Most of a library's come again
/// and again.
#[derive(Default)]
struct Memo {
    table: Option<&'static Table>,
    by_bits: FxHashMap<[u32; 3], (&'static Form, Range<u32>)>,
    accesses: Vec<Access>,
}

/// Registers are known for the instructions whose bits the table covers.
pub(crate) fn build(listing: &Listing, table: Option<&'static Table>) -> Effects {
    thread_local!(static MEMO: RefCell<Memo> = RefCell::default());
    MEMO.with_borrow_mut(|memo| {
        let is_same = memo.table.map(std::ptr::from_ref) == table.map(std::ptr::from_ref);
        if !is_same || memo.by_bits.len() > MAX_REMEMBERED {
            memo.table = table;
            memo.by_bits.clear();
            memo.accesses.clear();
        }
        build_with(listing, memo)
    })
}

/// The words of an instruction that has at most three. Its first ones tell how many follow.
fn words(code: &[u8]) -> Option<[u32; 3]> {
    let (words, _) = code.as_chunks();
    let word = |at: usize| words.get(at).map_or(0, |it| u32::from_le_bytes(*it));
    (1..=3).contains(&words.len()).then(|| [word(0), word(1), word(2)])
}

fn build_with(listing: &Listing, memo: &mut Memo) -> Effects {
    let (mut effects, mut known, mut unused_text) =
        (Effects::with_capacity(listing.code().len()), FxHashMap::default(), Vec::new());
    let (table, mut banks, mut is_indexed) = (memo.table, Banks::default(), false);
    effects.set_syntax(Amdgpu(table));
    for instruction in listing.code() {
        let code = instruction.encoding.bytes();
        let has_mode = |banks, is_indexed| banks != Banks::default() || is_indexed;
        let bits = words(code).filter(|_| !instruction.is_unknown && !has_mode(banks, is_indexed));
        if let Some((form, own)) = bits.and_then(|it| memo.by_bits.get(&it))
            && let Some(&(operation, _)) = known.get(&Ok(std::ptr::from_ref(*form)))
        {
            effects.push(operation, |accesses| {
                accesses.extend_from_slice(&memo.accesses[own.start as usize..own.end as usize]);
                Certainty::Exact
            });
            continue;
        }
        let text = listing.text(instruction);
        unused_text.clear();
        let decoded = table.and_then(|table| table.decode(code, &mut unused_text));
        let decoded = decoded.filter(|decoded| decoded.fit.is_legal && !instruction.is_unknown);
        // A form has one mnemonic, so only an instruction without one needs its text looked at.
        let key = match decoded {
            Some(decoded) => Ok(std::ptr::from_ref(decoded.form)),
            None => Err(text.split(' ').next()),
        };
        let (operation, narrowing) = *known.entry(key).or_insert_with(|| {
            let (operation, narrowing) = match decoded {
                _ if instruction.is_unknown => (Operation::new(".unknown", Class::Unknown), None),
                Some(decoded) => describe_once(text, decoded, table),
                None => describe(text, &[], table),
            };
            (effects.add_operation(operation), narrowing)
        });
        // Between these two, M0 is added to the numbers of a vector instruction's registers.
        let opcode = effects.operations()[operation].opcode.as_str();
        is_indexed = opcode == "s_set_gpr_idx_on" || (is_indexed && opcode != "s_set_gpr_idx_off");
        let is_plain = !(is_indexed && opcode.starts_with("v_"));
        let after = decoded.map_or(banks, |decoded| banks.after(decoded.form.mnemonic, code));
        effects.push(operation, |accesses| {
            let start = accesses.len();
            let Some(decoded) = decoded.filter(|it| it.accesses(code, banks, accesses) && is_plain)
            else {
                return Certainty::Unknown;
            };
            narrowing.inspect(|narrowing| narrowing.apply(&syntax::parse(text), accesses, start));
            if let Some(bits) = bits.filter(|_| !has_mode(after, is_indexed)) {
                memo.by_bits.entry(bits).or_insert_with(|| {
                    let first = memo.accesses.len() as u32;
                    memo.accesses.extend_from_slice(&accesses[start..]);
                    (decoded.form, first..memo.accesses.len() as u32)
                });
            }
            Certainty::Exact
        });
        banks = after;
    }
    effects
}

type Description = (Operation, Option<Narrowing>);

/// A library's kernels share their forms, which are slow to describe.
fn describe_once(text: &str, decoded: Decoded<'_>, table: Option<&Table>) -> Description {
    thread_local!(static KNOWN: RefCell<FxHashMap<*const Form, Description>> = RefCell::default());
    KNOWN.with_borrow_mut(|known| {
        let first = || describe(text, &decoded.facts().counters, table);
        known.entry(decoded.form).or_insert_with(first).clone()
    })
}

fn describe(text: &str, counters: &[Counter], table: Option<&Table>) -> Description {
    let mut operation = operations::describe(text);
    operation.counters.extend(counters);
    set_order(&mut operation, table.map(Table::generation));
    let narrowing = Narrowing::of(&operation);
    (operation, narrowing)
}

/// Scalar memory and messages answer in any order. On gfx9 so does a flat access, as it may go to LDS.
fn set_order(operation: &mut Operation, generation: Option<Generation>) {
    let is_flat = operation.space == Some(Space::Generic);
    // gfx8 has no global instructions, so compilers use flat ones and wait for `vmcnt` alone.
    if is_flat && generation == Some(Generation::Gfx8) {
        operation.counters.retain(|&counter| counter != Counter::Lgkm);
    }
    let is_short = match generation {
        Some(Generation::Gfx8) => true,
        Some(Generation::Gfx9) => operation.counters.contains(&Counter::Lgkm),
        _ => false,
    };
    if is_short {
        operation.max_under_way = 15;
    }
    // From gfx12 vector loads write in any order. Before, only those that take one way do not.
    let is_load = |it: &Counter| matches!(it, Counter::Load | Counter::Sample | Counter::Bvh);
    if operation.counters.iter().any(is_load) {
        operation.write_order = None;
    } else if operation.class == Class::Texture {
        let has = |part| operation.opcode.contains(part);
        let is_sampled = ["sample", "gather", "get_lod", "msaa"].into_iter().any(has);
        operation.write_order = Some(if has("bvh") { 2 } else { is_sampled.into() });
    }
    operation.is_unordered = !operation.counters.is_empty()
        && (operation.opcode.starts_with("s_") || is_flat && generation == Some(Generation::Gfx9));
}

//! What a listing's instructions do: the operation from the text, the registers from the bits.

use std::cell::RefCell;
use std::sync::Arc;

use isascope_amdgpu_decode::{Banks, Form, Generation, Table};
use isascope_model::{
    Access, Certainty, Class, Counter, Direction, Effects, Listing, Operation, RegisterFile, Space,
};
use rustc_hash::FxHashMap;

use crate::narrowing::Narrowing;
use crate::operations;
use crate::syntax::{self, Amdgpu};

const SLOT_BITS: u32 = 15;

/// Instructions with more accesses are rare.
const MAX_ACCESSES: usize = 6;

/// Until a thread has seen so many instructions, setting up the slots would cost more than they save.
const MIN_INSTRUCTIONS: usize = 1 << 14;

/// An instruction with exact accesses.
#[derive(Clone, Copy)]
struct Slot {
    bits: [u32; 3],
    /// The number of its form, or one that no form has.
    form: u32,
    count: usize,
    accesses: [Access; MAX_ACCESSES],
}

struct KnownForm {
    table: *const Table,
    operation: Arc<Operation>,
    narrowing: Option<Narrowing>,
    /// The number of the last kernel that had it, and its operation's place there.
    place: (usize, usize),
}

impl KnownForm {
    #[inline]
    fn place_in(&mut self, effects: &mut Effects, kernel: usize) -> usize {
        if self.place.0 != kernel {
            self.place = (kernel, effects.add_operation(self.operation.clone()));
        }
        self.place.1
    }
}

/// What a thread has learnt of a library, most of whose instructions come again and again.
#[derive(Default)]
struct Memo {
    /// Forms are slow to describe. Each has a number by its place.
    forms: Vec<KnownForm>,
    numbers: FxHashMap<*const Form, u32>,
    /// The instructions that were met last, by a hash of their bits.
    slots: Vec<Slot>,
    instructions: usize,
    kernels: usize,
}

/// Registers are known for the instructions whose bits the table covers.
pub(crate) fn build(listing: &Listing, table: Option<&'static Table>) -> Effects {
    thread_local!(static MEMO: RefCell<Memo> = RefCell::default());
    MEMO.with_borrow_mut(|memo| {
        memo.kernels += 1;
        memo.instructions += listing.code().len();
        if memo.instructions >= MIN_INSTRUCTIONS {
            let accesses = [Access::new(RegisterFile::Exec, 0, 0, Direction::Read); _];
            memo.slots
                .resize(1 << SLOT_BITS, Slot { bits: [0; 3], form: u32::MAX, count: 0, accesses });
        }
        build_with(listing, table, memo)
    })
}

fn slot_of([first, second, third]: [u32; 3]) -> usize {
    let joined = u64::from(second ^ third.rotate_left(13)) << 32 | u64::from(first);
    (joined.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOT_BITS)) as usize
}

/// The words of an instruction that has at most three. Its first ones tell how many follow.
fn words(code: &[u8]) -> Option<[u32; 3]> {
    let (words, _) = code.as_chunks();
    let word = |at: usize| words.get(at).map_or(0, |it| u32::from_le_bytes(*it));
    (1..=3).contains(&words.len()).then(|| [word(0), word(1), word(2)])
}

fn build_with(listing: &Listing, table: Option<&'static Table>, memo: &mut Memo) -> Effects {
    let (mut effects, mut unused_text) = (Effects::with_capacity(listing.code().len()), Vec::new());
    // The places of this kernel's operations that have no form.
    let mut by_mnemonic = FxHashMap::default();
    let (mut banks, mut is_indexed) = (Banks::default(), false);
    let own_table = table.map_or(std::ptr::null(), std::ptr::from_ref);
    effects.set_syntax(Amdgpu(table));
    for instruction in listing.code() {
        let code = instruction.encoding.bytes();
        let has_mode = |banks, is_indexed| banks != Banks::default() || is_indexed;
        let bits = words(code).filter(|_| !instruction.is_unknown && !has_mode(banks, is_indexed));
        if let Some(slot) =
            bits.and_then(|it| memo.slots.get(slot_of(it)).filter(|own| own.bits == it))
            && let Some(form) = memo.forms.get_mut(slot.form as usize)
            && form.table == own_table
        {
            let operation = form.place_in(&mut effects, memo.kernels);
            effects.push(operation, |accesses| {
                let end = accesses.len() + slot.count;
                accesses.extend_from_slice(&slot.accesses);
                accesses.truncate(end);
                Certainty::Exact
            });
            continue;
        }
        let text = || listing.text_checked_alone(instruction);
        unused_text.clear();
        let decoded = table.and_then(|table| table.decode(code, &mut unused_text));
        let Some(decoded) = decoded.filter(|it| it.fit.is_legal && !instruction.is_unknown) else {
            let mnemonic = text().split(' ').next();
            let operation = *by_mnemonic.entry(mnemonic).or_insert_with(|| {
                effects.add_operation(match instruction.is_unknown {
                    true => Operation::new(".unknown", Class::Unknown).into(),
                    false => describe(text(), &[], table).0,
                })
            });
            is_indexed = is_indexed_after(mnemonic.unwrap_or_default(), is_indexed);
            effects.push(operation, |_| Certainty::Unknown);
            continue;
        };
        let form = *memo.numbers.entry(decoded.form).or_insert_with(|| {
            let (operation, narrowing) = describe(text(), &decoded.facts().counters, table);
            memo.forms.push(KnownForm { table: own_table, operation, narrowing, place: (0, 0) });
            memo.forms.len() as u32 - 1
        });
        let operation = memo.forms[form as usize].place_in(&mut effects, memo.kernels);
        let KnownForm { operation: described, narrowing, .. } = &memo.forms[form as usize];
        is_indexed = is_indexed_after(&described.opcode, is_indexed);
        let is_plain = !(is_indexed && described.opcode.starts_with("v_"));
        let after = banks.after(decoded.form.mnemonic, code);
        effects.push(operation, |accesses| {
            let start = accesses.len();
            if !decoded.accesses(code, banks, accesses) || !is_plain {
                return Certainty::Unknown;
            }
            narrowing.inspect(|narrowing| narrowing.apply(&syntax::parse(text()), accesses, start));
            let own = &accesses[start..];
            if let Some(bits) =
                bits.filter(|_| !has_mode(after, is_indexed) && own.len() <= MAX_ACCESSES)
                && let Some(slot) = memo.slots.get_mut(slot_of(bits))
            {
                (slot.bits, slot.form, slot.count) = (bits, form, own.len());
                slot.accesses[..own.len()].copy_from_slice(own);
            }
            Certainty::Exact
        });
        banks = after;
    }
    effects
}

/// Between these two, M0 is added to the numbers of a vector instruction's registers.
fn is_indexed_after(opcode: &str, is_indexed: bool) -> bool {
    opcode == "s_set_gpr_idx_on" || (is_indexed && opcode != "s_set_gpr_idx_off")
}

type Description = (Arc<Operation>, Option<Narrowing>);

fn describe(text: &str, counters: &[Counter], table: Option<&Table>) -> Description {
    let mut operation = operations::describe(text);
    operation.counters.extend(counters);
    set_order(&mut operation, table.map(Table::generation));
    let narrowing = Narrowing::of(&operation);
    (operation.into(), narrowing)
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

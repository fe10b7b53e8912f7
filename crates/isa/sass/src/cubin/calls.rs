//! Who calls whom among the functions that have sections of their own.

use std::collections::HashMap;

use super::Function;
use super::elf::Elf;
use crate::Error;

/// The pairs of `.nv.callgraph` come in lists, each after a pair of 0 and one of these.
const DIRECT_CALLS: i32 = -1;
const ADDRESSES_TAKEN: i32 = -2;
const INDIRECT_CALLS: i32 = -3;

/// The driver supplies these, and takes nothing from the kernel for them.
const SYSTEM_CALLS: [&str; 6] =
    ["vprintf", "malloc", "free", "__assertfail", "__profile", "vfprintf"];

/// Fills in each function's `callees`. `symbols` has the index of each one's symbol.
pub(super) fn read(elf: &Elf, functions: &mut [Function], symbols: &[usize]) -> Result<(), Error> {
    let is_linked = elf.is_linked();
    if is_linked && functions.iter().all(Function::is_entry) {
        return Ok(());
    }
    let index: HashMap<usize, usize> = symbols.iter().copied().zip(0..).collect();
    let undefined = elf.undefined_functions()?;
    let is_missing = |symbol: usize| {
        let name = undefined.get(&symbol);
        !is_linked
            && name.is_some_and(|name| !SYSTEM_CALLS.iter().any(|own| own.as_bytes() == *name))
    };
    let may_spill = |it: &Function| {
        it.kernel.resources.spills != Some(false) || it.frame_bytes > 0 || !it.callees.is_empty()
    };
    let graph = elf.data_named(b".nv.callgraph")?;
    if graph.is_empty() {
        let has_callee =
            functions.iter().any(|it| !it.is_entry()) || undefined.keys().any(|&it| is_missing(it));
        functions.iter_mut().for_each(|it| it.callees.extend(has_callee.then_some(None)));
        return Ok(());
    }
    let (mut list, mut indirect_callers, mut target_may_spill) = (0, Vec::new(), !is_linked);
    for pair in graph.as_chunks::<4>().0.as_chunks::<2>().0 {
        let [from, to] = pair.map(i32::from_le_bytes);
        let own = index.get(&(from as usize)).copied();
        let callee = index.get(&(to as usize)).copied();
        match (list, own) {
            _ if from == 0 && to < 0 => list = to,
            (DIRECT_CALLS, Some(caller)) if callee.is_some() || is_missing(to as usize) => {
                functions[caller].callees.push(callee)
            }
            (ADDRESSES_TAKEN, Some(target)) => target_may_spill |= may_spill(&functions[target]),
            (INDIRECT_CALLS, Some(caller)) => indirect_callers.push(caller),
            _ => {}
        }
    }
    for caller in indirect_callers.into_iter().filter(|_| target_may_spill) {
        functions[caller].callees.push(None);
    }
    Ok(())
}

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
pub(super) fn read(
    elf: &Elf<'_>,
    functions: &mut [Function],
    symbols: &[usize],
) -> Result<(), Error> {
    let is_linked = elf.is_linked();
    if is_linked && functions.iter().all(|function| function.is_entry) {
        return Ok(());
    }
    let index: HashMap<usize, usize> = symbols.iter().copied().zip(0..).collect();
    let undefined = elf.undefined_functions()?;
    let is_missing = |symbol: usize| {
        let name = undefined.get(&symbol);
        !is_linked
            && name.is_some_and(|name| !SYSTEM_CALLS.iter().any(|own| own.as_bytes() == *name))
    };
    let may_spill =
        |function: &Function| function.resources.spills != Some(false) || function.frame_bytes > 0;
    let graph = elf.data_named(b".nv.callgraph")?;
    if graph.is_empty() {
        let has_callee =
            functions.iter().any(|it| !it.is_entry) || undefined.keys().any(|&it| is_missing(it));
        functions.iter_mut().for_each(|it| it.callees.extend(has_callee.then_some(None)));
        return Ok(());
    }
    let (mut list, mut indirect_callers, mut target_may_spill) = (0, Vec::new(), !is_linked);
    for pair in graph.as_chunks::<4>().0.as_chunks::<2>().0 {
        let [from, to] = pair.map(i32::from_le_bytes);
        let own = index.get(&(from as usize)).copied();
        match (list, own, index.get(&(to as usize))) {
            _ if from == 0 && to < 0 => list = to,
            (DIRECT_CALLS, Some(caller), Some(&callee)) => {
                functions[caller].callees.push(Some(callee))
            }
            (DIRECT_CALLS, Some(caller), None) if is_missing(to as usize) => {
                functions[caller].callees.push(None)
            }
            (ADDRESSES_TAKEN, Some(target), _) => {
                target_may_spill |=
                    may_spill(&functions[target]) || !functions[target].callees.is_empty();
            }
            (INDIRECT_CALLS, Some(caller), _) => indirect_callers.push(caller),
            _ => {}
        }
    }
    for caller in indirect_callers.into_iter().filter(|_| target_may_spill) {
        functions[caller].callees.push(None);
    }
    Ok(())
}

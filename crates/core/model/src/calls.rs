//! What a kernel takes on from the functions that it calls.

use crate::Kernel;

/// The steps for all the kernels of one code object. Past this, their callees count as unread.
const MAX_STEPS: usize = 1 << 24;

/// Adds to each kernel the spills of every function that it can reach.
///
/// `callees` has a list for each of `functions`, by index, with `None` for a function that is not
/// among them.
pub fn add_callees(functions: &mut [Kernel], callees: &[Vec<Option<usize>>]) {
    let (mut seen_by, mut steps) = (vec![usize::MAX; functions.len()], 0);
    for kernel in 0..functions.len() {
        if functions[kernel].is_entry != Some(true) || callees[kernel].is_empty() {
            continue;
        }
        let (mut bytes, mut spills, mut is_unread) = (0_u64, false, false);
        let mut pending = callees[kernel].clone();
        seen_by[kernel] = kernel;
        while let Some(callee) = pending.pop() {
            steps += 1;
            let Some(callee) = callee.filter(|_| steps < MAX_STEPS) else {
                is_unread = true;
                continue;
            };
            if std::mem::replace(&mut seen_by[callee], kernel) != kernel {
                let resources = &functions[callee].resources;
                spills |= resources.spills == Some(true);
                is_unread |= resources.spills.is_none() || resources.all_spill_bytes.is_none();
                bytes = bytes.saturating_add(resources.all_spill_bytes.unwrap_or(0));
                pending.extend(&callees[callee]);
            }
        }
        if spills || is_unread {
            let kernel = &mut functions[kernel];
            kernel.gaps.has_unread_callee = is_unread;
            let resources = kernel.correct();
            resources.spills = (spills || resources.spills == Some(true)).then_some(true);
            resources.all_spill_bytes =
                resources.all_spill_bytes.map(|own| own.saturating_add(bytes));
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Kernel, Kind};

    #[test]
    fn each_callee_counts_once_and_an_unknown_one_leaves_it_open() {
        let function = |(is_entry, bytes): (bool, u64)| {
            let mut function = Kernel::new(String::new(), Kind::Cubin, None);
            function.is_entry = Some(is_entry);
            (function.resources.spills, function.resources.all_spill_bytes) =
                (Some(bytes > 0), Some(bytes));
            function
        };
        let mut all =
            [(true, 0), (true, 0), (true, 0), (false, 8), (false, 4), (false, 0)].map(function);
        let calls = [
            vec![Some(3), Some(4)],
            vec![Some(5)],
            vec![None],
            vec![Some(4)],
            vec![Some(3)],
            vec![],
        ];
        super::add_callees(&mut all, &calls);
        let found = all.each_ref().map(|it| (it.resources.spills, it.resources.all_spill_bytes));
        assert_eq!(found[..3], [(Some(true), Some(12)), (Some(false), Some(0)), (None, Some(0))]);
        assert_eq!(all[0].recorded().spills, Some(false));
        assert!(all[2].gaps.has_unread_callee && !all[0].gaps.has_unread_callee);
    }
}

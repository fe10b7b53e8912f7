//! What each kind of finding means. `explain --about` and the manual both show this text.

use isascope_analysis::findings::Detail;

/// The description of a kind of finding, in whole sentences. Code stands between backticks.
#[derive(Clone, Copy, Debug)]
pub struct About {
    pub kind: &'static str,
    /// One sentence, which `meaning` goes on from.
    pub summary: &'static str,
    meaning: &'static str,
    remedy: &'static str,
    /// When it is reported, and how severe it is.
    rule: &'static str,
}

impl About {
    /// Each with its lead.
    pub fn paragraphs(&self) -> [(&'static str, String); 3] {
        [
            ("What it means:", format!("{} {}", self.summary, self.meaning)),
            ("How to mend it:", self.remedy.to_owned()),
            ("How it is ranked:", self.rule.to_owned()),
        ]
    }
}

const SLOW_PATH: &str = "It is recognised by the idioms of `ptxas` and LLVM, so another compiler's \
    may be missed. It is ranked by its share of the bound.";

/// Every kind of finding.
pub static KINDS: [About; Detail::NAMES.len()] = [
    About {
        kind: "cannot-launch",
        summary: "A block needs more than the GPU has, so the launch fails.",
        meaning: "It asks for more shared memory, registers or threads than the GPU or the \
            kernel's own launch bounds allow.",
        remedy: "Use smaller tiles or fewer stages to save shared memory. If registers are \
            short, launch smaller blocks, or put the block size in `__launch_bounds__` so \
            that the compiler keeps to it.",
        rule: "It is always an `error`, and never rests on an assumed launch.",
    },
    About {
        kind: "missing-wait",
        summary: "A value is used before its load is sure to have finished.",
        meaning: "Loads finish in the background, and the code must wait for them. Without the \
            wait, the kernel works when memory is quick and gives wrong results when it is \
            slow.",
        remedy: "Insert the wait that the finding names, just before the use. `isascope waits` \
            shows what every other wait covers.",
        rule: "It is an `error`. It is one level lower if a conditional branch lies between \
            the load and the use, and one level lower if the nearest load is 100 or more \
            instructions back.",
    },
    About {
        kind: "spills",
        summary: "The kernel needs more registers than it has.",
        meaning: "The compiler parks some values elsewhere and reloads them later. Spills to \
            memory in a loop cost the most. The line `cause` names the point at which most \
            values are live, and the source lines that made them.",
        remedy: "Keep fewer of those values alive at once, with smaller tiles or less \
            unrolling. Or give each thread more registers, by relaxing \
            `__launch_bounds__`. In Triton, raise `num_warps` so that more threads share \
            the tile.",
        rule: "Spills to memory are at least `high` in a loop and `medium` outside one. \
            Spills to other registers can be minor.",
    },
    About {
        kind: "local-array",
        summary: "An array lives in slow local memory instead of in registers.",
        meaning: "Registers cannot be indexed at run time, so an array with a variable index \
            goes to the thread's stack. This is not a spill, and more registers do not \
            help.",
        remedy: "Index the array only by constants, for example by unrolling the loops over it. \
            Or move it to shared memory.",
        rule: "It is at least `medium` in the hot loop. If the file does not mark its spills, \
            the finding says that it may be either.",
    },
    About {
        kind: "occupancy-step",
        summary: "A small saving would let more warps run at once.",
        meaning: "The GPU hands out registers and shared memory in steps, and the kernel is just \
            past one. More warps help to hide the latency of loads.",
        remedy: "Ask for the lower register count with `__launch_bounds__`, or trim the shared \
            arrays. Then check that the kernel does not spill.",
        rule: "It is reported if using up to 10% less of each limiting resource gives more \
            warps, and the kernel does not spill.",
    },
    About {
        kind: "early-wait",
        summary: "A loop waits for a load as soon as it has issued it.",
        meaning: "The warp has nothing to do until the data arrives, so only other warps can \
            keep the SM busy.",
        remedy: "Unroll the loop, or load the next iteration's data before working on this \
            one's. In Triton, raise `num_stages`.",
        rule: "It is reported if a global load in a loop is awaited within 8 instructions, \
            while no other is under way. It matters if the other warps have too little \
            work to hide it.",
    },
    About {
        kind: "double-precision",
        summary: "Floats are computed in double precision, probably by accident.",
        meaning: "A constant such as `0.5` or a call such as `sin` makes the whole expression a \
            double. Most GPUs are many times slower at that.",
        remedy: "Write `0.5f` and `sinf`, unless you want the precision.",
        rule: "It is reported if floats are widened to doubles, and a double is then narrowed \
            or compared.",
    },
    About {
        kind: "integer-division",
        summary: "An integer is divided in software.",
        meaning: "GPUs have no integer divider. A division or remainder takes tens of \
            instructions, and far more with 64 bits.",
        remedy: "Make the divisor a constant or a power of two, use 32 bits, or work out a \
            multiplier once on the host.",
        rule: SLOW_PATH,
    },
    About {
        kind: "float-division",
        summary: "A float is divided with correct rounding.",
        meaning: "That takes a reciprocal, some steps of refinement, and a check for extreme \
            values.",
        remedy: "Multiply by a reciprocal that you work out once. If a small error is \
            acceptable, use `__fdividef` or fast math.",
        rule: SLOW_PATH,
    },
    About {
        kind: "square-root",
        summary: "A square root is taken with correct rounding.",
        meaning: "That takes an approximation, some steps of refinement, and a check for extreme \
            values.",
        remedy: "If a small error is acceptable, use `rsqrtf` or fast math. In Triton, use \
            `tl.sqrt` and not `tl.sqrt_rn`.",
        rule: SLOW_PATH,
    },
    About {
        kind: "trigonometry",
        summary: "A sine or cosine is computed for any size of argument.",
        meaning: "A large argument needs a long reduction. The kernel carries that code and its \
            registers even if it never runs.",
        remedy: "If the arguments are small, use `__sinf` and `__cosf`, or fast math.",
        rule: SLOW_PATH,
    },
    About {
        kind: "atomic-loop",
        summary: "An atomic update retries with compare-and-swap.",
        meaning: "The hardware has no single instruction for it, so the loop repeats whenever \
            another thread got there first.",
        remedy: "Use a type and an operation that the hardware supports, or reduce within the \
            warp first. On AMD, see `-munsafe-fp-atomics`.",
        rule: "It is at least `medium` in the hot loop.",
    },
    About {
        kind: "calls",
        summary: "A function was not inlined.",
        meaning: "Registers are set aside for the callee, and the compiler cannot schedule \
            across the call.",
        remedy: "Make the callee visible and `__forceinline__`, or use link-time optimisation. \
            Remove any `printf`.",
        rule: "It is at least `medium` in the hot loop. The compiler's own routines and \
            `assert` do not count.",
    },
    About {
        kind: "narrow-loads",
        summary: "A thread loads adjacent values one at a time.",
        meaning: "One load of up to 16 bytes could fetch them, with fewer instructions.",
        remedy: "Load a vector type such as `float4` from an aligned address, and mark the \
            pointers `__restrict__`.",
        rule: "It is reported if one basic block has four global loads, or 16 bytes of them, \
            from adjacent addresses. Volatile and one-off scalar loads do not count. It is \
            at least `medium` in the hot loop of a product that uses no matrix unit.",
    },
    About {
        kind: "load-heavy-loop",
        summary: "A matrix product reuses too little of what it loads.",
        meaning: "The loop spends its cycles on moving data, and the arithmetic units stand \
            idle.",
        remedy: "Load tiles into shared memory once for the block. Then let each thread keep a \
            tile of results in registers, so that each loaded value is used several times. \
            In Triton, use a larger tile.",
        rule: "It is reported if the loads allow at most 55% of the peak FLOPs.",
    },
    About {
        kind: "uncoalesced",
        summary: "The lanes of a warp access global memory far apart.",
        meaning: "Memory is fetched in sectors of 32 bytes on NVIDIA, and in cache lines on AMD. \
            When each lane needs a different one, most of the fetched bytes go unused.",
        remedy: "Let neighbouring lanes access neighbouring elements, with `threadIdx.x` in the \
            last dimension. If both a row and a column are needed, pass the data through a \
            tile in shared memory.",
        rule: "It is reported if an access costs more than 1.3 times its ideal. A profile's \
            counters overrule the code. It is `high` from half of the bound on.",
    },
    About {
        kind: "bank-conflicts",
        summary: "Lanes need different words from the same bank of shared memory.",
        meaning: "The bank serves them one after another, so a 32-way conflict takes 32 times as \
            long. The usual cause is reading a column of a tile whose rows are a power of \
            two in size.",
        remedy: "Pad each row, or XOR the column with the row. The finding gives the amounts, \
            and says \"checked\" if it has tried them on every access to the array.",
        rule: "It is reported if an access costs more than 1.3 times its ideal. A profile's \
            counters overrule the code. It is at least `medium` if conflicts are most of \
            the hot loop's bound, and `high` from half of the bound on.",
    },
    About {
        kind: "serialized-wgmma",
        summary: "Each `wgmma` is awaited before the next one starts.",
        meaning: "The tensor cores run empty in between. `ptxas` does this when it cannot prove \
            that overlap is safe, as in any kernel with a call.",
        remedy: "Remove calls, `printf` and `assert`. Leave the accumulators alone between \
            `wgmma.fence` and the wait. Warning C7510 of `ptxas -v` gives the reason.",
        rule: "It is always `high`.",
    },
    About {
        kind: "not-pipelined",
        summary: "A loop of matrix products waits for its own loads.",
        meaning: "Loading and multiplying take turns, when they could overlap.",
        remedy: "Load the next tile into a second buffer while this one is multiplied. In \
            Triton, raise `num_stages` to 2 or more.",
        rule: "It is reported if an iteration waits for its own loads before its first \
            product. It is `high` from half of the bound on.",
    },
    About {
        kind: "lost-alignment",
        summary: "Loads are narrow because the compiler did not know that they are aligned.",
        meaning: "Triton uses wide and asynchronous loads only if it knows that pointers, \
            strides and sizes are multiples of 16. The finding names the arguments for \
            which it did not.",
        remedy: "Pad the tensors to multiples of 16, or state what holds with `tl.multiple_of`.",
        rule: "It is reported for many narrow loads in the hot loop. It is at least `medium`, \
            and `high` in a product or from half of the bound on.",
    },
    About {
        kind: "no-matrix-unit",
        summary: "A matrix product uses plain multiply-adds.",
        meaning: "The tensor cores, or AMD's matrix cores, would do the same work several times \
            faster.",
        remedy: "If a lower precision is enough, use `mma.sync`, MFMA or a library. In Triton, \
            use `tl.dot` with TF32 or narrower factors.",
        rule: "It is reported if the matrix unit would be at least twice as fast, and is at \
            least `medium`.",
    },
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_finding_is_described() {
        assert_eq!(KINDS.each_ref().map(|it| it.kind), Detail::NAMES);
    }
}

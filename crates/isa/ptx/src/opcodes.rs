//! What each PTX instruction is, after NVIDIA's "Parallel Thread Execution ISA".

use std::sync::LazyLock;

use isascope_model::{Class, DataType, Glossary, Modifier, Number, Operation, Space};
use rustc_hash::FxHashMap;

/// Which operands receive results. An operand in square brackets never does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Results {
    None,
    First,
    FirstTwo,
    /// The first, which is also read.
    Accumulator,
    /// The first, if it is a list in parentheses.
    Parenthesised,
    Unknown,
}

/// How an instruction uses registers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rules {
    pub(crate) results: Results,
    pub(crate) reads_carry: bool,
    pub(crate) writes_carry: bool,
}

/// The memory that an instruction accesses.
#[derive(Clone, Copy)]
enum Memory {
    None,
    /// The first space among its modifiers, or else this one.
    Named(Space),
}

const ANY: Memory = Memory::Named(Space::Generic);
const GLOBAL: Memory = Memory::Named(Space::Global);
const SHARED: Memory = Memory::Named(Space::Shared);
const TENSOR: Memory = Memory::Named(Space::Tensor);
const TEXTURE: Memory = Memory::Named(Space::Texture);

/// Instructions by the names that the manual lists them under. One of the integer class that has a
/// floating-point type is of the float class.
#[rustfmt::skip]
const INSTRUCTIONS: &[(Class, Results, Memory, &str)] = &[
    (Class::Integer, Results::First, Memory::None,
        "add add.cc addc sub sub.cc subc mul mad mad.cc madc mul24 mad24 sad div rem abs neg min \
         max dp2a dp4a clmad fma copysign vadd vadd2 vadd4 vsub vsub2 vsub4 vmad vavrg2 vavrg4 \
         vabsdiff vabsdiff2 vabsdiff4 vmin vmin2 vmin4 vmax vmax2 vmax4"),
    (Class::Special, Results::First, Memory::None, "rcp sqrt rsqrt sin cos lg2 ex2 tanh"),
    (Class::Matrix, Results::First, Memory::None, "mma mma.sp wmma.mma"),
    (Class::Matrix, Results::Accumulator, Memory::None, "wgmma.mma_async wgmma.mma_async.sp"),
    (Class::Matrix, Results::None, Memory::None, "tcgen05.mma tcgen05.mma.sp tcgen05.mma.ws"),
    (Class::Logic, Results::First, Memory::None,
        "and or xor not cnot lop3 shf shl shr popc clz bfind fns brev bfe bfi bmsk szext prmt vshl \
         vshr"),
    (Class::Compare, Results::First, Memory::None,
        "set setp selp slct testp vset vset2 vset4 isspacep istypep"),
    (Class::Convert, Results::First, Memory::None, "cvt cvt.pack cvta mapa"),
    (Class::Move, Results::First, Memory::None, "mov"),
    (Class::Load, Results::First, ANY, "ld wmma.load"),
    (Class::Load, Results::First, GLOBAL, "ldu multimem.ld_reduce"),
    (Class::Load, Results::First, SHARED, "ldmatrix"),
    (Class::Load, Results::First, TENSOR, "tcgen05.ld"),
    (Class::Load, Results::FirstTwo, TENSOR, "tcgen05.ld.red"),
    (Class::Store, Results::None, ANY, "st st.async st.bulk wmma.store tensormap.replace"),
    (Class::Store, Results::None, GLOBAL, "multimem.st"),
    (Class::Store, Results::None, SHARED, "stmatrix"),
    (Class::Store, Results::None, TENSOR, "tcgen05.st"),
    (Class::Atomic, Results::First, ANY, "atom"),
    (Class::Atomic, Results::None, ANY, "red red.async"),
    (Class::Atomic, Results::None, GLOBAL, "multimem.red"),
    (Class::Copy, Results::None, ANY, "prefetch prefetchu"),
    (Class::Copy, Results::None, GLOBAL,
        "cp.async cp.async.bulk cp.async.bulk.tensor cp.async.bulk.prefetch \
         cp.async.bulk.prefetch.tensor cp.reduce.async.bulk cp.reduce.async.bulk.tensor \
         multimem.cp tensormap.cp_fenceproxy applypriority discard"),
    (Class::Copy, Results::None, TENSOR, "tcgen05.cp tcgen05.shift"),
    (Class::Texture, Results::First, TEXTURE, "tex tld4 txq suld suq"),
    (Class::Texture, Results::None, TEXTURE, "sust sured"),
    (Class::Warp, Results::First, Memory::None,
        "shfl vote match.sync redux.sync elect.sync activemask movmatrix"),
    (Class::Sync, Results::First, Memory::None, "bar.red barrier.red mbarrier.pending_count"),
    (Class::Sync, Results::None, Memory::None,
        "bar bar.warp.sync barrier barrier.cluster membar fence griddepcontrol nanosleep \
         cp.async.commit_group cp.async.wait_group cp.async.wait_all cp.async.bulk.commit_group \
         cp.async.bulk.wait_group wgmma.fence wgmma.commit_group wgmma.wait_group tcgen05.wait \
         tcgen05.fence"),
    (Class::Sync, Results::First, SHARED,
        "mbarrier.arrive mbarrier.arrive_drop mbarrier.test_wait mbarrier.try_wait"),
    (Class::Sync, Results::None, SHARED,
        "mbarrier.init mbarrier.inval mbarrier.expect_tx mbarrier.complete_tx \
         cp.async.mbarrier.arrive tcgen05.commit"),
    (Class::Control, Results::None, Memory::None, "bra brx.idx ret exit trap brkpt"),
    (Class::Control, Results::Parenthesised, Memory::None, "call"),
    (Class::Other, Results::First, Memory::None,
        "alloca stacksave createpolicy getctarank clusterlaunchcontrol.query_cancel"),
    (Class::Other, Results::None, Memory::None,
        "stackrestore pmevent setmaxnreg tcgen05.alloc tcgen05.dealloc \
         tcgen05.relinquish_alloc_permit clusterlaunchcontrol.try_cancel"),
];

const TYPES: &str = "pred b1 b8 b16 b32 b64 b128 u2 u4 u8 u16 u32 u64 s2 s4 s8 s16 s32 s64 u8x4 s8x4 \
    u16x2 s16x2 f16 f16x2 bf16 bf16x2 tf32 f32 f32x2 f64 e4m3 e4m3x2 e4m3x4 e5m2 e5m2x2 e5m2x4 e2m1 \
    e2m1x2 e2m1x4 e2m3 e2m3x2 e2m3x4 e3m2 e3m2x2 e3m2x4 ue8m0 ue8m0x2 ue4m3";

type Row = (&'static str, Class, Results, Memory);

static BY_OPCODE: LazyLock<FxHashMap<&str, Vec<Row>>> = LazyLock::new(|| {
    let mut rows: FxHashMap<&str, Vec<Row>> = FxHashMap::default();
    for &(class, results, memory, names) in INSTRUCTIONS {
        for name in names.split(' ') {
            let opcode = name.split('.').next().unwrap_or(name);
            rows.entry(opcode).or_default().push((name, class, results, memory));
        }
    }
    rows
});

/// What an opcode with its modifiers does.
pub(crate) fn describe(mnemonic: &str) -> (Operation, Rules) {
    // What follows `::` only refines a modifier.
    let parts = || mnemonic.split('.').map(|part| part.split(':').next().unwrap_or(part));
    let opcode = parts().next().unwrap_or_default();
    let is_named = |row: &&Row| {
        let mut parts = parts();
        row.0.split('.').all(|wanted| parts.any(|part| part == wanted))
    };
    let rows = BY_OPCODE.get(opcode).into_iter().flatten();
    let unknown = (opcode, Class::Unknown, Results::Unknown, Memory::None);
    let (name, class, results, memory) =
        rows.filter(is_named).max_by_key(|row| row.0.len()).map_or(unknown, |row| *row);

    let known = |part| TYPES.split(' ').find(|known| *known == part);
    let types = || parts().filter_map(known).map(DataType::named);
    let mut operation = Operation::new(opcode, class);
    operation.name = name.to_owned();
    operation.modifiers = parts().skip(1).map(modifier).collect();
    operation.result_type = match class {
        // Only products of f16 leave the factors' type out.
        Class::Matrix if opcode == "wmma" && types().count() == 2 => Some(DataType::named("f16")),
        Class::Matrix => types().nth(1),
        _ => types().next(),
    };
    if class == Class::Convert {
        operation.input_type = types().nth(1);
    }
    if class == Class::Integer && operation.result_type.is_some_and(|it| it.number == Number::Float)
    {
        operation.class = Class::Float;
    }
    if let Memory::Named(default) = memory {
        operation.space = Some(parts().skip(1).find_map(space).unwrap_or(default));
    }
    let reads_carry = matches!(opcode, "addc" | "subc" | "madc");
    (operation, Rules { results, reads_carry, writes_carry: parts().any(|part| part == "cc") })
}

/// What an opcode does, in a line. `None` for one that is not known.
pub fn explain_opcode(operation: &Operation) -> Option<String> {
    Glossary(include_str!("glossary.txt")).get_by_start(&operation.name, '.').map(str::to_owned)
}

/// What follows a dot after an opcode or an operand.
pub(crate) fn modifier(name: &str) -> Modifier {
    match name {
        "wide" => Modifier::Wide,
        "hi" => Modifier::High,
        "rn" => Modifier::RoundNearest,
        "rz" => Modifier::RoundToZero,
        "rm" => Modifier::RoundDown,
        "rp" => Modifier::RoundUp,
        "volatile" | "relaxed" | "acquire" | "release" => Modifier::Ordered,
        "cas" => Modifier::CompareAndSwap,
        "v2" | "v4" | "v8" => Modifier::Vector,
        _ => Modifier::Other,
    }
}

fn space(modifier: &str) -> Option<Space> {
    Some(match modifier {
        "global" => Space::Global,
        "shared" => Space::Shared,
        "local" => Space::Local,
        "const" => Space::Constant,
        "param" => Space::Parameter,
        _ => return None,
    })
}

//! The opcodes that have semantics, under the names of all generations, read once for each mnemonic.

use isascope_model::semantics::Comparison;
use isascope_model::{Class, Operation};

/// Scalar and vector instructions that compute the same share a job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Arithmetic {
    Move,
    PackedMove,
    Add,
    Subtract,
    AddCarry,
    SubtractBorrow,
    Add3,
    ShiftAdd,
    /// `s_lshl2_add_u32` and its like.
    ScaleAdd(u8),
    AddShift,
    ShiftOr,
    AndOr,
    XorAdd,
    Multiply,
    MultiplyHigh,
    MultiplyAdd,
    WideMultiplyAdd,
    /// By its truth table.
    Logic(u8),
    /// The same with the table in an operand.
    AnyLogic,
    ShiftLeft,
    ShiftRight,
    Extract,
    FieldMask,
    AlignBits,
    AlignBytes,
    Permute,
    Pack {
        is_high: [bool; 2],
    },
    Min,
    Max,
    Median,
    Absolute,
    Distance,
    Widen(u8),
    Reverse,
    PopCount,
    LeadingZeros,
    TrailingZeros,
    SetBit(bool),
    Select,
    ToFloat,
    ByteToFloat(u8),
    ToInteger,
    Truncate,
    Reciprocal,
    Float(Float),
}

/// Where a product of floats has its factors and its addend.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Float {
    Product,
    InOrder,
    IntoResult,
    /// The second factor is a power of two.
    Scaled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Masks {
    Compare(Comparison),
    CompareFloats,
    TestBit(bool),
    /// By the truth table of its source and EXEC, and whether the result keeps the old EXEC.
    SetExec(u8, bool),
    Branch,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Lanes {
    First,
    Read,
    Write,
    Permute,
    CountBelow {
        is_high: bool,
    },
    Hardware,
    /// M0 is added to the number of its source, or of its result.
    Relative {
        of_result: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Memory {
    Scalar,
    Shared,
    Flat,
    Buffer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Job {
    Arithmetic(Arithmetic),
    Masks(Masks),
    Lanes(Lanes),
    Memory(Memory),
    /// A `v_dual` of which only the second half has semantics.
    Dual,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Mnemonic {
    pub(super) job: Option<Job>,
    /// That of a `v_dual`'s second half, with whether it is signed and reversed.
    pub(super) second: Option<(Arithmetic, bool, bool)>,
    pub(super) is_vector: bool,
    /// By the last type in its name.
    pub(super) bits: u32,
    pub(super) is_signed: bool,
    /// By the first.
    pub(super) result_bits: u32,
    /// Whether its first two sources have changed places.
    pub(super) is_reversed: bool,
    /// Whether its result is its first source too, and the other a constant of 16 bits.
    pub(super) is_short: bool,
}

const A: u8 = 0xf0;
const B: u8 = 0xcc;
const C: u8 = 0xaa;

pub(super) const AND: u8 = A & B;
pub(super) const AND_NOT: u8 = A & !B;
pub(super) const OR: u8 = A | B;

impl Mnemonic {
    pub(super) fn new(operation: &Operation) -> Self {
        let (first, second) = operation.name.split_once("::").unwrap_or((&operation.name, ""));
        let mut own = Self::of_name(first);
        if operation.space.is_some() && operation.class != Class::Texture {
            own.job = match first.split('_').next() {
                Some("s") => first.starts_with("s_load_").then_some(Memory::Scalar),
                Some("ds") => Some(Memory::Shared),
                Some("global" | "flat") => Some(Memory::Flat),
                Some("buffer") => Some(Memory::Buffer),
                _ => None,
            }
            .map(Job::Memory);
        } else if let Self { job: Some(Job::Arithmetic(job)), is_signed, is_reversed, .. } =
            Self::of_name(second)
        {
            own.second = Some((job, is_signed, is_reversed));
            (own.job, own.bits, own.result_bits) = (own.job.or(Some(Job::Dual)), 32, 32);
        }
        own
    }

    fn of_name(name: &str) -> Self {
        let is_type = |part: &&str| {
            part.len() > 1
                && part.starts_with(['b', 'u', 'i', 'f'])
                && part[1..].parse::<u8>().is_ok_and(|it| it >= 8)
        };
        let parts =
            name.split('_').skip(1).filter(|it| !matches!(*it, "dual" | "nc" | "co" | "legacy"));
        let (types, stem): (Vec<_>, Vec<_>) = parts.partition(is_type);
        let (first, last) = (types.first().unwrap_or(&"b32"), types.last().unwrap_or(&"b32"));
        let bits = |name: &str| name[1..].parse().unwrap_or(32);
        let (stem, is_vector) = (stem.join("_"), !name.starts_with("s_"));
        let has_floats = types.iter().any(|it| it.starts_with('f')) || name.contains("bf16");
        let job = match has_floats {
            true => of_floats(&stem, first, last),
            false => of_integers(&stem, bits(first), bits(last))
                .map(Job::Arithmetic)
                .or_else(|| other(&stem)),
        };
        Self {
            job,
            second: None,
            is_vector,
            bits: bits(last),
            is_signed: types
                .iter()
                .rfind(|it| !it.starts_with('f'))
                .is_some_and(|it| it.starts_with('i')),
            result_bits: bits(first),
            is_reversed: stem.contains("rev") && !stem.starts_with('b'),
            is_short: !is_vector
                && ["movk", "addk", "mulk", "cmpk"].iter().any(|it| stem.starts_with(it)),
        }
    }
}

/// By its name without the unit and the types.
fn of_integers(stem: &str, result_bits: u32, bits: u32) -> Option<Arithmetic> {
    use Arithmetic::*;
    Some(match stem {
        "mov" | "movk" | "accvgpr_read" | "accvgpr_write" | "accvgpr_mov" => Move,
        "pk_mov" => PackedMove,
        "add" | "addk" => Add,
        "sub" | "subrev" => Subtract,
        "addc" | "add_ci" => AddCarry,
        "subb" | "subbrev" | "sub_ci" | "subrev_ci" => SubtractBorrow,
        "add3" => Add3,
        "lshl_add" => ShiftAdd,
        "lshl1_add" | "lshl2_add" | "lshl3_add" | "lshl4_add" => {
            ScaleAdd(stem.as_bytes()[4] - b'0')
        }
        "add_lshl" => AddShift,
        "lshl_or" => ShiftOr,
        "and_or" => AndOr,
        "xad" => XorAdd,
        "mul" | "mulk" | "mul_lo" => Multiply,
        "mul_hi" => MultiplyHigh,
        "mad" if result_bits == 64 => WideMultiplyAdd,
        "mad" => MultiplyAdd,
        "or3" => Logic(A | B | C),
        "xor3" => Logic(A ^ B ^ C),
        "bfi" => Logic(A & B | !A & C),
        "not" => Logic(!A),
        "bitop2" | "bitop3" => AnyLogic,
        "lshl" | "lshlrev" => ShiftLeft,
        "lshr" | "lshrrev" | "ashr" | "ashrrev" => ShiftRight,
        "bfe" => Extract,
        "bfm" if bits == 32 => FieldMask,
        "alignbit" => AlignBits,
        "alignbyte" => AlignBytes,
        "perm" => Permute,
        "pack_ll" | "pack_lh" | "pack_hl" | "pack_hh" => {
            Pack { is_high: [5, 6].map(|at| stem.as_bytes()[at] == b'h') }
        }
        "min" | "min3" => Min,
        "max" | "max3" => Max,
        "med3" => Median,
        "abs" => Absolute,
        "absdiff" => Distance,
        "sext" | "cvt" if bits < result_bits => Widen(bits as u8),
        "brev" | "bfrev" if bits == 32 => Reverse,
        "bcnt" | "bcnt1" => PopCount,
        "ffbh" | "clz" | "flbit" if bits == 32 => LeadingZeros,
        "ffbl" | "ctz" | "ff1" => TrailingZeros,
        "bitset0" | "bitset1" if bits == 32 => SetBit(stem == "bitset1"),
        "cndmask" | "cselect" => Select,
        _ => Logic(table(stem)?),
    })
}

fn table(stem: &str) -> Option<u8> {
    Some(match stem {
        "and" => A & B,
        "or" => A | B,
        "xor" => A ^ B,
        "nand" => !(A & B),
        "nor" => !(A | B),
        "xnor" => !(A ^ B),
        "andn2" | "and_not1" => A & !B,
        "orn2" | "or_not1" => A | !B,
        "andn1" | "and_not0" => !A & B,
        "orn1" | "or_not0" => !A | B,
        _ => return None,
    })
}

fn other(stem: &str) -> Option<Job> {
    let (head, tail) = stem.rsplit_once('_').unwrap_or((stem, ""));
    Some(match (head, tail) {
        ("cmp" | "cmpx" | "cmpk", _) => Job::Masks(Masks::Compare(Comparison::named(tail)?)),
        ("bitcmp0" | "bitcmp1", _) => Job::Masks(Masks::TestBit(head == "bitcmp1")),
        (_, "saveexec" | "wrexec") => Job::Masks(Masks::SetExec(table(head)?, tail == "saveexec")),
        ("cbranch", _) => Job::Masks(Masks::Branch),
        ("readfirstlane", _) => Job::Lanes(Lanes::First),
        ("readlane", _) => Job::Lanes(Lanes::Read),
        ("writelane", _) => Job::Lanes(Lanes::Write),
        ("bpermute", "") => Job::Lanes(Lanes::Permute),
        ("mbcnt", _) => Job::Lanes(Lanes::CountBelow { is_high: tail == "hi" }),
        ("movrels" | "movreld", _) => Job::Lanes(Lanes::Relative { of_result: head == "movreld" }),
        ("getreg", _) => Job::Lanes(Lanes::Hardware),
        _ => return None,
    })
}

/// Those that LLVM divides integers with.
fn of_floats(stem: &str, result: &str, source: &str) -> Option<Job> {
    Some(Job::Arithmetic(match (stem, result, source) {
        _ if stem.starts_with("cmp") => return Some(Job::Masks(Masks::CompareFloats)),
        ("cvt", "f32", "u32" | "i32") => Arithmetic::ToFloat,
        ("cvt_ubyte0" | "cvt_ubyte1" | "cvt_ubyte2" | "cvt_ubyte3", "f32", _) => {
            Arithmetic::ByteToFloat(stem.as_bytes()[9] - b'0')
        }
        ("cvt", "u32" | "i32", "f32") => Arithmetic::ToInteger,
        ("trunc", "f32", _) => Arithmetic::Truncate,
        ("rcp" | "rcp_iflag" | "s_rcp", "f32", _) => Arithmetic::Reciprocal,
        ("mul", "f32", _) => Arithmetic::Float(Float::Product),
        ("mad" | "fma" | "madmk" | "fmamk" | "madak" | "fmaak", "f32", _) => {
            Arithmetic::Float(Float::InOrder)
        }
        ("ldexp", "f32", _) => Arithmetic::Float(Float::Scaled),
        ("mac" | "fmac", "f32", _) => Arithmetic::Float(Float::IntoResult),
        _ => return None,
    }))
}

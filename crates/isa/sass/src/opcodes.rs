//! What each SASS opcode is, after the tables in NVIDIA's "CUDA Binary Utilities".
//!
//! The uniform datapath's opcodes, such as `UIADD3`, are described by their twins without the `U`.

use std::sync::LazyLock;

use isascope_model::{Class, DataType, Glossary, Hold, Modifier, Operation, Space};
use rustc_hash::FxHashMap;

/// Where an opcode's type comes from.
#[derive(Clone, Copy)]
enum Type {
    None,
    Always(&'static str),
    /// The first floating-point modifier, or else this.
    Float(&'static str),
    /// The width that a modifier gives, or else 32 bits. The text does not always give the sign.
    Integer,
    /// The first modifier that names a type or a width, or else 32 bits.
    Data,
    /// The first type that is not an accumulator's, or else this.
    Factor(Option<&'static str>),
}

type Row = (Class, Type, Option<Space>, &'static str);

#[rustfmt::skip]
const OPCODES: &[Row] = &[
    (Class::Integer, Type::Integer, None,
        "IABS IADD IADD3 IADD32I IDP IMAD IMADSP IMNMX IMUL IMUL32I ISCADD ISCADD32I LEA CLEA CLMAD \
         VABSDIFF VABSDIFF4 VIADD VIADDMNMX VIMNMX VIMNMX3 XMAD VADD VMAD VMNMX"),
    (Class::Float, Type::Always("f32"), None,
        "FADD FADD32I FFMA FFMA32I FMUL FMUL32I FMNMX FMNMX3 FSWZADD"),
    (Class::Float, Type::Always("f32x2"), None, "FADD2 FFMA2 FMUL2"),
    (Class::Float, Type::Always("f64"), None, "DADD DFMA DMUL DMNMX"),
    (Class::Float, Type::Float("f16x2"), None,
        "HADD2 HADD2_32I HFMA2 HFMA2_32I HMUL2 HMUL2_32I HMNMX2 VHMNMX"),
    (Class::Float, Type::None, None, "FHADD FHADD2 FHFMA FHFMA2 FHMUL2 QADD4 QFMA4 QMUL4"),
    (Class::Special, Type::Float("f32"), None, "MUFU RRO"),
    (Class::Matrix, Type::Factor(Some("f16")), None, "HMMA HGMMA"),
    (Class::Matrix, Type::Factor(None), None, "IMMA IGMMA QMMA QGMMA OMMA"),
    (Class::Matrix, Type::Always("b1"), None, "BMMA BGMMA"),
    (Class::Matrix, Type::Always("f64"), None, "DMMA"),
    (Class::Matrix, Type::None, None, "UTCHMMA UTCIMMA UTCOMMA UTCQMMA"),
    (Class::Logic, Type::Always("b32"), None,
        "LOP LOP3 LOP32I SHF SHL SHR BFE BFI BMSK BREV FLO POPC PRMT SGXT"),
    (Class::Logic, Type::Always("pred"), None, "PLOP3 PSETP PSET"),
    (Class::Compare, Type::Integer, None, "ISET ISETP ICMP VISET VSET VSETP"),
    (Class::Compare, Type::Data, None, "SEL"),
    (Class::Compare, Type::Always("f32"), None, "FSET FSETP FSEL FCHK FCMP"),
    (Class::Compare, Type::Always("f64"), None, "DSET DSETP"),
    (Class::Compare, Type::Float("f16x2"), None, "HSET2 HSETP2"),
    (Class::Compare, Type::None, None, "QSPC"),
    (Class::Convert, Type::Float("f32"), None, "F2F I2F I2FP FRND"),
    (Class::Convert, Type::Float("f16"), None, "F2FP"),
    (Class::Convert, Type::Integer, None, "F2I F2IP I2I I2IP"),
    (Class::Move, Type::Data, None, "MOV MOV32I"),
    (Class::Move, Type::None, None,
        "MOV64IUR S2R S2UR CS2R CS2UR R2UR P2R R2P UP2UR UR2UP B2R R2B LEPC RPCMOV"),
    (Class::Load, Type::Data, Some(Space::Generic), "LD"),
    (Class::Load, Type::Data, Some(Space::Global), "LDG LDGMC"),
    (Class::Load, Type::Data, Some(Space::Shared), "LDS"),
    (Class::Load, Type::None, Some(Space::Shared), "LDSM"),
    (Class::Load, Type::Data, Some(Space::Local), "LDL"),
    (Class::Load, Type::Data, Some(Space::Constant), "LDC LDCU"),
    (Class::Load, Type::None, Some(Space::Tensor), "LDTM"),
    (Class::Store, Type::Data, Some(Space::Generic), "ST"),
    (Class::Store, Type::Data, Some(Space::Global), "STG USTGR"),
    (Class::Store, Type::Data, Some(Space::Shared), "STS STAS"),
    (Class::Store, Type::None, Some(Space::Shared), "STSM UMEMSETS"),
    (Class::Store, Type::Data, Some(Space::Local), "STL"),
    (Class::Store, Type::None, Some(Space::Tensor), "STTM"),
    (Class::Atomic, Type::Data, Some(Space::Generic), "ATOM RED"),
    (Class::Atomic, Type::Data, Some(Space::Global), "ATOMG REDG UREDGR"),
    (Class::Atomic, Type::Data, Some(Space::Shared), "ATOMS REDAS"),
    (Class::Copy, Type::Data, Some(Space::Shared), "LDGSTS"),
    (Class::Copy, Type::None, Some(Space::Shared), "UTMALDG"),
    (Class::Copy, Type::None, Some(Space::Global), "UTMASTG UTMAREDG UTMAPF UBLKPF UBLKCP UBLKRED"),
    (Class::Copy, Type::None, Some(Space::Tensor), "UTCCP UTCSHIFT"),
    (Class::Copy, Type::None, None, "CCTL CCTLL CCTLT UTMACCTL UTMAL2CCTL UBLKL2CCTL"),
    (Class::Texture, Type::None, Some(Space::Texture),
        "TEX TEXS TLD TLDS TLD4 TLD4S TMML TXD TXQ SULD SUST SUATOM SURED SUQUERY FOOTPRINT"),
    (Class::Warp, Type::None, None, "SHFL VOTE VOTEU MATCH REDUX CREDUX ELECT MOVM"),
    (Class::Sync, Type::None, None,
        "BAR DEPBAR LDGDEPBAR MEMBAR FENCE ERRBAR CGAERRBAR WARPSYNC WARPGROUP WARPGROUPSET \
         NANOSLEEP YIELD ACQBULK ACQSHMINIT PREEXIT UCGABAR_ARV UCGABAR_WAIT UTMACMDFLUSH"),
    (Class::Sync, Type::None, Some(Space::Shared), "SYNCS SYNCSU ARRIVES UTCBAR"),
    (Class::Control, Type::None, None,
        "BRA BRX BRXU JMP JMX JMXU CALL RET RTT EXIT KILL BPT BSSY BSYNC BREAK BMOV ENDCOLLECTIVE \
         CAL JCAL SSY SYNC PBK BRK PCNT CONT PRET PEXIT"),
    (Class::Nop, Type::None, None, "NOP"),
    (Class::Other, Type::None, None,
        "AL2P ALD AST IPA ISBERD ISBEWR OUT PIXLD LDTRAM CSMTEST PMTRIG GETLMEMBASE SETLMEMBASE \
         SETCTAID USETMAXREG USETSHMSZ UGETNEXTWORKID UTCATOMSWS UTRACEEVENT UVIRTCOUNT"),
];

static BY_OPCODE: LazyLock<FxHashMap<&str, &Row>> = LazyLock::new(|| {
    OPCODES.iter().flat_map(|row| row.3.split(' ').map(move |name| (name, row))).collect()
});

const GLOSSARY: Glossary = Glossary(include_str!("glossary.txt"));

/// Modifiers that give an opcode another job. For `MUFU`, the first one always does.
const JOBS: [&str; 6] = ["MOV", "IADD", "SHL", "WIDE", "HI", "MMA"];

const FLOATS: [&str; 18] = [
    "f16", "f16x2", "f16x4", "f16x8", "bf16", "bf16x2", "bf16x4", "bf16x8", "tf32", "f32", "f32x2",
    "f32x4", "f64", "e4m3", "e5m2", "e2m1", "e2m3", "e3m2",
];
const INTEGERS: [&str; 12] =
    ["u4", "s4", "u8", "s8", "u16", "s16", "u16x2", "s16x2", "u32", "s32", "u64", "s64"];

fn row(opcode: &str) -> Option<&'static Row> {
    let own = |opcode: &str| BY_OPCODE.get(opcode).copied();
    own(opcode).or_else(|| own(opcode.strip_prefix('U')?))
}

fn split(mnemonic: &str) -> (&str, &str) {
    mnemonic.split_once('.').filter(|(opcode, _)| !opcode.is_empty()).unwrap_or((mnemonic, ""))
}

/// The type that it loads, if it is a load that has one. This is quicker than [`describe`].
pub(crate) fn loaded_type(mnemonic: &str) -> Option<DataType> {
    let (opcode, modifiers) = split(mnemonic);
    let (_, data_type, ..) = row(opcode).filter(|row| row.0 == Class::Load)?;
    data_type.of(modifiers).map(DataType::named)
}

/// What an opcode with its modifiers does.
pub(crate) fn describe(mnemonic: &str) -> Operation {
    let (opcode, modifiers) = split(mnemonic);
    let Some(&(class, data_type, space, _)) = row(opcode) else {
        return Operation::new(opcode, Class::Unknown);
    };
    let mut operation = Operation::new(opcode, class);
    let first = modifiers.split('.').next().unwrap_or_default();
    if opcode == "MUFU" || (opcode.ends_with("IMAD") || opcode == "HFMA2") && JOBS.contains(&first)
    {
        operation.name = format!("{opcode}.{first}");
    }
    operation.modifiers = modifiers.split_terminator('.').map(modifier).collect();
    operation.only_schedules |= opcode == "YIELD";
    operation.hold = match opcode {
        "BAR" | "UCGABAR_WAIT" | "SYNCS" => Some(Hold::Barrier),
        "MEMBAR" | "FENCE" | "ERRBAR" | "CGAERRBAR" => Some(Hold::Fence),
        "NANOSLEEP" | "YIELD" => Some(Hold::Sleep),
        "LDGDEPBAR" => Some(Hold::Commit),
        _ => None,
    };
    operation.result_type = data_type.of(modifiers).map(DataType::named);
    if opcode == "F2F" {
        operation.input_type = modifiers.split('.').filter_map(float).nth(1).map(DataType::named);
    }
    operation.space = match (opcode, first) {
        // The first letter is the destination.
        ("UBLKCP" | "UBLKRED", "S") => Some(Space::Shared),
        _ => space,
    };
    if operation.name == "IMAD.MOV" {
        operation.class = Class::Move;
    }
    operation
}

/// What an opcode does, in a line. `None` for one of which too little is known.
pub fn explain_opcode(operation: &Operation) -> Option<String> {
    let uniform = || GLOSSARY.get(operation.opcode.strip_prefix('U')?);
    let own = GLOSSARY.get(&operation.opcode).map(str::to_owned);
    own.or_else(|| Some(format!("{} (once for the whole warp)", uniform()?)))
}

/// What follows a dot after an opcode or an operand.
pub(crate) fn modifier(name: &str) -> Modifier {
    match name {
        "reuse" => Modifier::Reuse,
        "X4" => Modifier::Times4,
        "X8" => Modifier::Times8,
        "X16" => Modifier::Times16,
        "WIDE" | "64" | "U64" | "S64" | "F64" => Modifier::Wide,
        "U32" => Modifier::Unsigned,
        "HI" => Modifier::High,
        "RN" => Modifier::RoundNearest,
        "RZ" => Modifier::RoundToZero,
        "RM" => Modifier::RoundDown,
        "RP" => Modifier::RoundUp,
        "STRONG" => Modifier::Ordered,
        "CAS" | "CAST" => Modifier::CompareAndSwap,
        "SPILL" => Modifier::Spill,
        "FILL" => Modifier::Fill,
        "DIV" | "CONV" => Modifier::OnDivergence,
        "FIND_AND_SET" => Modifier::Allocates,
        "DEALLOC" => Modifier::Deallocates,
        _ => Modifier::Other,
    }
}

impl Type {
    fn of(self, modifiers: &str) -> Option<&'static str> {
        let mut modifiers = modifiers.split('.');
        match self {
            Self::None => None,
            Self::Always(name) => Some(name),
            Self::Float(default) => modifiers.find_map(float).or(Some(default)),
            Self::Integer => Some(match modifiers.find_map(integer) {
                Some("u8" | "s8") => "i8",
                Some("u16" | "s16") => "i16",
                Some("u16x2" | "s16x2") => "i16x2",
                Some("u64" | "s64" | "b64") => "i64",
                _ => "i32",
            }),
            Self::Data => modifiers.find_map(|name| float(name).or(integer(name))).or(Some("b32")),
            Self::Factor(default) => modifiers
                .filter(|name| !matches!(*name, "F16" | "F32" | "S32"))
                .find_map(|name| float(name).or(integer(name)))
                .or(default),
        }
    }
}

fn float(modifier: &str) -> Option<&'static str> {
    Some(match modifier {
        "F16_V2" => "f16x2",
        "BF16_V2" => "bf16x2",
        "RCP64H" | "RSQ64H" => "f64",
        "E8" => "ue8m0",
        _ => named(&FLOATS, modifier)?,
    })
}

fn integer(modifier: &str) -> Option<&'static str> {
    Some(match modifier {
        "64" => "b64",
        "128" => "b128",
        "256" => "b256",
        _ => named(&INTEGERS, modifier)?,
    })
}

/// A modifier spells a type in capitals, but for the `x` before a count.
fn named(types: &[&'static str], modifier: &str) -> Option<&'static str> {
    let capital = |byte: u8| if byte == b'x' { byte } else { byte.to_ascii_uppercase() };
    types.iter().copied().find(|name| name.bytes().map(capital).eq(modifier.bytes()))
}

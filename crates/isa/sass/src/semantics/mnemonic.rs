//! The opcodes that have semantics, and their modifiers, read once for each mnemonic.

use isascope_model::semantics::Comparison;

/// Each is spelled as in SASS. One of the uniform datapath's stands under its twin's name.
macro_rules! spelled {
    ($($group:ident: $($name:ident)*;)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
        #[allow(clippy::upper_case_acronyms, reason = "they are the vendor's names")]
        pub(super) enum $group { $($name),* }
    )*};
}

spelled! {
    Arithmetic: MOV HFMA2 IADD IADD3 VIADD IMAD IMUL LEA IABS IDP IMNMX VIMNMX VIMNMX3 VIADDMNMX ISETP SEL FSEL
        I2F I2FP F2I MUFU FMUL FSETP;
    Bits: LOP LOP3 PLOP3 SHF SHL SHR PRMT SGXT BMSK BREV FLO POPC P2R R2P;
    Lanes: S2R S2UR CS2R CS2UR R2UR SHFL VOTE VOTEU ELECT BRA EXIT RET CALL;
    Memory: LDC LDCU LD LDG LDS LDSM ST STG STS STSM ATOM ATOMG ATOMS RED REDG LDGSTS;
    Flag: X WIDE HI U32 S32 U64 S64 U16 S16 U8 S8 SX32 EX AND OR XOR L R W SH RP RZ RM RCP TRUNC PAND
        IDX UP DOWN BFLY ANY ALL DIV CONV POPC LO ZFILL;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Opcode {
    Arithmetic(Arithmetic),
    Bits(Bits),
    Lanes(Lanes),
    Memory(Memory),
}

/// These change nothing that the form can tell.
const HARMLESS: [&str; 13] =
    ["MOV", "IADD", "SHL", "LUT", "MMA", "FTZ", "NTZ", "F32", "U", "32", "REL", "NOINC", "NODEC"];

#[derive(Clone, Copy, Debug)]
pub(super) struct Mnemonic {
    /// `None` unless it has semantics with all of its modifiers.
    pub(super) opcode: Option<Opcode>,
    flags: u64,
    pub(super) comparison: Option<Comparison>,
    /// Whether its values have two words.
    pub(super) is_wide: bool,
    /// The matrices that it moves, or the products of each word that it adds up.
    pub(super) count: u32,
    /// Whether the first and the last type that it names have a sign.
    pub(super) signs: [bool; 2],
}

impl Mnemonic {
    pub(super) fn new(text: &str) -> Self {
        let mut parts = text.split('.');
        let name = parts.next().unwrap_or_default();
        let opcode = opcode(name).or_else(|| opcode(name.strip_prefix('U')?));
        let mut own = Self {
            opcode,
            flags: 0,
            comparison: None,
            is_wide: false,
            count: 1,
            signs: [false; 2],
        };
        for (at, part) in parts.enumerate() {
            own.is_wide |= matches!(part, "64" | "U64" | "S64");
            if let Ok(flag) = part.parse::<Flag>() {
                own.flags |= 1 << flag as u32;
                let is_signed = matches!(flag, Flag::S8 | Flag::S16);
                let is_first = at < 3 - own.count.min(4) as usize / 4;
                own.signs = [if is_first { is_signed } else { own.signs[0] }, is_signed];
            } else if let Some(comparison) =
                Comparison::named(part.strip_suffix('U').unwrap_or(part))
            {
                own.comparison = Some(comparison);
            } else if let "2" | "4" | "2A" | "4A" = part {
                own.count = u32::from(part.as_bytes()[0] - b'0');
            } else if part != "64" && !HARMLESS.contains(&part) {
                own.opcode = own.opcode.filter(|it| matches!(it, Opcode::Memory(_)));
            }
        }
        own
    }

    pub(super) fn has(self, flag: Flag) -> bool {
        self.flags >> flag as u32 & 1 == 1
    }

    /// Integers have a sign unless a modifier says otherwise.
    pub(super) fn is_signed(self) -> bool {
        ![Flag::U8, Flag::U16, Flag::U32, Flag::U64].into_iter().any(|flag| self.has(flag))
    }
}

fn opcode(name: &str) -> Option<Opcode> {
    (name.parse().map(Opcode::Arithmetic))
        .or_else(|_| name.parse().map(Opcode::Bits))
        .or_else(|_| name.parse().map(Opcode::Lanes))
        .or_else(|_| name.parse().map(Opcode::Memory))
        .ok()
}

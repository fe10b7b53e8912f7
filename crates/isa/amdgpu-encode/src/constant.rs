//! Numbers as inline constants or literals, which depends on the operand's type.

use half::{bf16, f16};

/// How LLVM prints 1/2π for a 64-bit operand, and for no other.
pub(crate) const WIDE_INVERSE_TAU: &str = "0.15915494309189532";

const FLOATS: [(&str, f64); 8] = [
    ("0.5", 0.5),
    ("-0.5", -0.5),
    ("1.0", 1.0),
    ("-1.0", -1.0),
    ("2.0", 2.0),
    ("-2.0", -2.0),
    ("4.0", 4.0),
    ("-4.0", -4.0),
];

/// The types that treat constants differently.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Type {
    /// 32 bits, and 16-bit integers.
    Word,
    Half {
        is_packed: bool,
    },
    Brain {
        is_packed: bool,
    },
    Double,
    Long,
}

impl Type {
    pub(crate) const HALF: Self = Self::Half { is_packed: false };

    /// That of a source, which the last type in a mnemonic mostly gives. The addend of a dot or
    /// matrix product has the first.
    pub(crate) fn of(mnemonic: &str, position: usize, is_wide: bool, generation: u32) -> Self {
        let is_type = |word: &&str| {
            let size = word.trim_start_matches(['b', 'f', 'i', 'u', 'p']);
            size.len() < word.len() && size.parse::<u8>().is_ok()
        };
        let has = |parts: &[&str]| parts.iter().any(|part| mnemonic.contains(part));
        let mut types = mnemonic.split('_').filter(is_type);
        let name = match position {
            _ if !(mnemonic.starts_with("v_") || mnemonic.starts_with("s_")) => None,
            _ if has(&["s_cmp", "s_cvt_hi"]) => None,
            1.. if generation >= 12 && has(&["v_cvt_pk_f32_fp8", "v_cvt_pk_f32_bf8"]) => {
                Some("f16")
            }
            3.. if has(&["dot", "mfma", "wmma"]) => types.next(),
            2.. if has(&["class", "ldexp_f64", "trig_preop", "cvt_scale", "cvt_sr"])
                && !(has(&["class_f16"]) && generation >= 11) =>
            {
                None
            }
            _ if has(&["_mix"]) && !has(&["bf16"]) => Some("f16"),
            _ => types.next_back(),
        };
        let is_packed = has(&["v_pk_"]) || (position < 3 && has(&["dot2"]));
        match name {
            Some("f64") if is_wide => Self::Double,
            _ if is_wide => Self::Long,
            Some("f16") => Self::Half { is_packed },
            Some("bf16") => Self::Brain { is_packed },
            _ => Self::Word,
        }
    }

    pub(crate) fn float_bits(self, value: f64) -> u64 {
        match self {
            Self::Word => (value as f32).to_bits().into(),
            Self::Half { .. } => f16::from_f64(value).to_bits().into(),
            Self::Brain { .. } => bf16::from_f64(value).to_bits().into(),
            Self::Double | Self::Long => value.to_bits(),
        }
    }

    /// `None` if it is too large for the type.
    pub(crate) fn float(self, value: f64) -> Option<u64> {
        let bits = self.float_bits(value);
        match self {
            // LLVM takes the digits that it prints, which round to the next value.
            Self::Brain { .. } if value == 0.159_154_94 => Some(0x3e22),
            _ => (bits != self.float_bits(f64::INFINITY.copysign(value))).then_some(bits),
        }
    }

    /// `None` if it is too large for the type.
    pub(crate) fn integer(self, value: i64) -> Option<u64> {
        let bits = match self {
            Self::Double | Self::Long => return Some(value as u64),
            Self::Half { is_packed: false } | Self::Brain { is_packed: false } => 16,
            _ => 32,
        };
        (-1 << (bits - 1)..1 << bits).contains(&value).then_some(value as u64 & ((1 << bits) - 1))
    }

    pub(crate) fn sign_bit(self) -> u64 {
        self.float_bits(-0.0)
    }

    /// The text of the inline constant that has these bits.
    pub(crate) fn inline(self, bits: u64) -> Option<String> {
        let (signed, bits) = match self {
            Self::Double | Self::Long => (bits as i64, bits),
            Self::Half { is_packed: false } | Self::Brain { is_packed: false } => {
                ((bits as i16).into(), bits & 0xffff)
            }
            _ => ((bits as i32).into(), bits),
        };
        if (-16..=64).contains(&signed) {
            return Some(signed.to_string());
        }
        let inverse_tau = match self {
            Self::Word => ("0.15915494", 0x3e22_f983),
            Self::Half { .. } => ("0.15915494", 0x3118),
            Self::Brain { .. } => ("0.15915494", 0x3e22),
            Self::Double | Self::Long => (WIDE_INVERSE_TAU, 0x3fc4_5f30_6dc9_c882),
        };
        let floats = FLOATS.into_iter().map(|(text, value)| (text, self.float_bits(value)));
        floats.chain([inverse_tau]).find(|&(_, each)| each == bits).map(|(text, _)| text.to_owned())
    }

    /// The value and length of the literal for these bits. A short one is a double's high half.
    pub(crate) fn literal(self, bits: u64, is_float: bool, has_long: bool) -> Option<(u64, usize)> {
        let fits = (-1 << 31..1 << 32).contains(&(bits as i64));
        let low = bits & 0xffff_ffff;
        match self {
            Self::Double if fits && !is_float => Some((low, 4)),
            Self::Double if low == 0 || (is_float && !has_long) => Some((bits >> 32, 4)),
            Self::Long if is_float => None,
            Self::Double | Self::Long if has_long && bits >= 1 << 31 => Some((bits, 8)),
            _ => fits.then_some((low, 4)),
        }
    }
}

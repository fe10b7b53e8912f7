//! GPU architectures and their names.

use std::fmt;
use std::str::FromStr;

use crate::Gfx;
use crate::target::{GPUS, Gpu, Vendor};

/// The GPU that a piece of code was compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Arch {
    /// An NVIDIA GPU, such as `sm_90a`.
    Sm {
        /// The compute capability times ten.
        number: u16,
        /// Which features beyond the portable ones the code may use.
        suffix: SmSuffix,
    },
    /// An AMD GPU, such as `gfx90a:xnack-`.
    Gfx(Gfx),
}

/// The letter after an SM number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum SmSuffix {
    /// No letter: only features that later GPUs keep.
    None,
    /// `a`: features of this one GPU.
    Specific,
    /// `f`: features of this GPU's family.
    Family,
}

impl Arch {
    /// Who makes it.
    #[doc(hidden)]
    pub fn vendor(self) -> Vendor {
        if self.gfx().is_some() { Vendor::Amd } else { Vendor::Nvidia }
    }

    /// What is known of it. `None` if it is too new.
    #[doc(hidden)]
    pub fn gpu(self) -> Option<&'static Gpu> {
        match self {
            Self::Sm { number, .. } => {
                GPUS.iter().find(|gpu| gpu.vendor == Vendor::Nvidia && gpu.number == number)
            }
            Self::Gfx(gfx) => gfx.gpu(),
        }
    }

    /// The SM number, if this is an NVIDIA architecture.
    pub fn sm_number(self) -> Option<u16> {
        if let Self::Sm { number, .. } = self { Some(number) } else { None }
    }

    /// The target, if this is an AMD architecture.
    pub fn gfx(self) -> Option<Gfx> {
        if let Self::Gfx(gfx) = self { Some(gfx) } else { None }
    }

    /// Its name without AMD's features, as JSON and CSV give it.
    pub fn processor_name(self) -> String {
        self.gfx().map_or_else(|| self.to_string(), |gfx| gfx.base().to_string())
    }

    /// The same GPU without a suffix or features: `sm_90` for `sm_90a`.
    #[must_use]
    pub fn base(self) -> Self {
        match self {
            Self::Sm { number, .. } => Self::Sm { number, suffix: SmSuffix::None },
            Self::Gfx(gfx) => Self::Gfx(gfx.base()),
        }
    }

    /// Whether asking for `self` selects code for `other`: `sm_90` selects `sm_90a` too.
    pub fn selects(self, other: Self) -> bool {
        match (self, other) {
            (Self::Gfx(wanted), Self::Gfx(other)) => wanted.selects(other),
            _ => self == other || self == other.base(),
        }
    }
}

impl fmt::Display for Arch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (number, suffix) = match self {
            Self::Sm { number, suffix } => (number, suffix),
            Self::Gfx(gfx) => return gfx.fmt(f),
        };
        let letter = match suffix {
            SmSuffix::None => "",
            SmSuffix::Specific => "a",
            SmSuffix::Family => "f",
        };
        write!(f, "sm_{number}{letter}")
    }
}

/// A text that names no architecture.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not an architecture such as sm_80, sm_90a, gfx942 or gfx90a:xnack-")]
pub struct ParseArchError(String);

impl FromStr for Arch {
    type Err = ParseArchError;

    /// Takes the spellings of the vendor's tools: `sm_90a`, `SM90a`, `compute_90a` and `90a`, and
    /// those of [`Gfx::from_target_id`].
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let lower = text.to_ascii_lowercase();
        if let Some(gfx) = Gfx::from_target_id(&lower) {
            return Ok(Self::Gfx(gfx));
        }
        let prefixes = ["sm_", "sm", "compute_"];
        let bare = prefixes.iter().find_map(|prefix| lower.strip_prefix(prefix)).unwrap_or(&lower);
        let (digits, suffix) = match (bare.strip_suffix('a'), bare.strip_suffix('f')) {
            (Some(digits), _) => (digits, SmSuffix::Specific),
            (_, Some(digits)) => (digits, SmSuffix::Family),
            _ => (bare, SmSuffix::None),
        };
        match digits.parse() {
            Ok(number @ 10..) if !digits.starts_with('+') => Ok(Self::Sm { number, suffix }),
            _ => Err(ParseArchError(text.to_owned())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Arch;

    fn arch(text: &str) -> Arch {
        text.parse().unwrap()
    }

    #[test]
    fn every_spelling_prints_as_the_usual_one() {
        for spelling in ["sm_90a", "SM90a", "compute_90a", "90a"] {
            assert_eq!(arch(spelling).to_string(), "sm_90a");
        }
        assert_eq!(arch("sm_100f").to_string(), "sm_100f");
    }

    #[test]
    fn other_texts_are_refused() {
        for text in ["", "sm_", "sm_9", "sm_90x", "sm_+90", "9.0", "sm_90af", "sm_99999"] {
            assert!(text.parse::<Arch>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_plain_architecture_selects_its_variants_but_not_the_reverse() {
        assert!(arch("sm_90").selects(arch("sm_90a")));
        assert!(!arch("sm_90a").selects(arch("sm_90")));
        assert!(!arch("sm_100a").selects(arch("sm_100f")));
        assert!(!arch("sm_80").selects(arch("sm_86")));
    }
}

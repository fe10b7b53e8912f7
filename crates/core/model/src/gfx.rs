//! AMD's targets: a processor, and the features that code for it depends on.

use std::fmt;

use crate::target::{Feature, GPUS, Gpu, Vendor};

/// An AMD target, shown as LLVM's target id, such as `gfx90a:xnack-`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Gfx {
    processor: Processor,
    /// Whether the code needs error correction on or off. `None` if it runs either way.
    pub sramecc: Option<bool>,
    /// Whether the code needs the replay of page faults on or off. `None` if it runs either way.
    pub xnack: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Processor {
    /// An index into [`GPUS`].
    Known(u8),
    /// Too new, but with a name: the digits after `gfx`, read as hexadecimal.
    Named(u16),
    /// Too new, with only its number in an ELF header.
    Numbered(u8),
}

impl Gfx {
    fn new(processor: Processor) -> Self {
        Self { processor, sramecc: None, xnack: None }
    }

    /// Every known processor, oldest first.
    pub fn all() -> impl Iterator<Item = Self> {
        let own = (0..).zip(GPUS).filter(|(_, gpu)| gpu.vendor == Vendor::Amd);
        own.map(|(index, _)| Self::new(Processor::Known(index)))
    }

    /// The processor with this `EF_AMDGPU_MACH` number, known or not.
    pub fn from_elf_number(number: u8) -> Self {
        let known = Self::all().find(|gfx| gfx.gpu().is_some_and(|it| it.number == number.into()));
        known.unwrap_or(Self::new(Processor::Numbered(number)))
    }

    /// Reads `gfx90a:sramecc+:xnack-` or the older `gfx906+xnack`, alone or after a triple.
    pub fn from_target_id(text: &str) -> Option<Self> {
        let id = &text[text.rfind("-gfx").map_or(0, |dash| dash + 1)..];
        let (name, features) = id.split_at(id.find([':', '+']).unwrap_or(id.len()));
        let mut gfx = Self::from_name(name)?;
        let is_old_style = features.starts_with('+');
        for feature in features.split(if is_old_style { '+' } else { ':' }).skip(1) {
            let (name, is_on) = match feature.strip_suffix('-') {
                _ if is_old_style => (feature, true),
                Some(name) => (name, false),
                None => (feature.strip_suffix('+')?, true),
            };
            match name {
                "xnack" => gfx.xnack = Some(is_on),
                "sramecc" | "sram-ecc" => gfx.sramecc = Some(is_on),
                _ => return None,
            }
        }
        Some(gfx)
    }

    fn from_name(name: &str) -> Option<Self> {
        Self::all().find(|gfx| gfx.processor() == name).or_else(|| {
            let digits = name.strip_prefix("gfx")?;
            let is_version =
                matches!(digits.as_bytes(), [b'1'..=b'9', b'0'..=b'9', b'0'..=b'9', _]);
            let version = u16::from_str_radix(digits, 16).ok().filter(|_| is_version)?;
            Some(Self::new(Processor::Named(version)))
        })
    }

    /// What is known of the processor. `None` if it is too new.
    #[doc(hidden)]
    pub fn gpu(self) -> Option<&'static Gpu> {
        if let Processor::Known(index) = self.processor {
            GPUS.get(usize::from(index))
        } else {
            None
        }
    }

    /// Whether the processor is known to have a feature.
    #[doc(hidden)]
    pub fn has(self, feature: Feature) -> bool {
        self.gpu().is_some_and(|gpu| gpu.has(feature))
    }

    /// Whether the processor is one of [`Self::all`].
    pub fn is_known(self) -> bool {
        self.gpu().is_some()
    }

    /// The processor's name, such as `gfx90a` or `gfx11-generic`. `unknown` if it is too new.
    pub fn processor(self) -> &'static str {
        self.gpu().map_or("unknown", |gpu| gpu.name)
    }

    /// The major version: 9 for `gfx90a`, 11 for `gfx1100`. `None` if the processor is too new.
    pub fn generation(self) -> Option<u8> {
        self.gpu().map(|gpu| gpu.generation)
    }

    /// The wave size, if the processor has only one.
    pub fn fixed_wave_size(self) -> Option<u8> {
        Some(self.gpu()?.limits?.wave_size as u8).filter(|_| !self.has(Feature::TwoWaveSizes))
    }

    /// Whether VGPRs and AGPRs share one file.
    pub fn has_unified_registers(self) -> bool {
        self.has(Feature::UnifiedRegisters)
    }

    /// Whether a block can spread over the two compute units of a workgroup processor.
    pub fn has_wgp_mode(self) -> bool {
        self.has(Feature::WgpMode)
    }

    /// The same processor with no feature set.
    #[must_use]
    pub fn base(self) -> Self {
        Self::new(self.processor)
    }

    /// Whether `other` is the same processor, with every feature that `self` sets.
    pub fn selects(self, other: Self) -> bool {
        self.processor == other.processor
            && (self.xnack.is_none() || self.xnack == other.xnack)
            && (self.sramecc.is_none() || self.sramecc == other.sramecc)
    }
}

impl fmt::Display for Gfx {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.processor {
            Processor::Known(_) => f.write_str(self.processor())?,
            Processor::Named(version) => write!(f, "gfx{version:x}")?,
            Processor::Numbered(number) => write!(f, "gfx-unknown-{number:#04x}")?,
        }
        for (name, setting) in [("sramecc", self.sramecc), ("xnack", self.xnack)] {
            if let Some(is_on) = setting {
                write!(f, ":{name}{}", if is_on { '+' } else { '-' })?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::Gfx;

    fn gfx(text: &str) -> Gfx {
        Gfx::from_target_id(text).unwrap()
    }

    #[test]
    fn every_spelling_prints_as_a_target_id() {
        for (spelling, id) in [
            ("hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-:sramecc+", "gfx90a:sramecc+:xnack-"),
            ("amdgcn-amd-amdhsa--gfx906+xnack+sram-ecc", "gfx906:sramecc+:xnack+"),
            ("amdgpu9.42-amd-amdhsa-unknown-gfx942", "gfx942"),
            ("hip-amdgcn-amd-amdhsa--gfx9-4-generic:xnack+", "gfx9-4-generic:xnack+"),
            ("gfx1310", "gfx1310"),
        ] {
            assert_eq!(gfx(spelling).to_string(), id);
        }
        for text in ["gfx", "gfx9", "gfx943", "gfx90a:xnack", "gfx90a:fast+", "gfx90a:"] {
            assert_eq!(Gfx::from_target_id(text), None, "{text}");
        }
    }

    #[test]
    fn generations_come_from_names() {
        let names = ["gfx803", "gfx90a", "gfx9-4-generic", "gfx10-3-generic", "gfx1250", "gfx1310"];
        let generations = [Some(8), Some(9), Some(9), Some(10), Some(12), None];
        assert_eq!(names.map(|name| gfx(name).generation()), generations);
    }

    #[test]
    fn a_processor_selects_its_variants_but_not_the_reverse() {
        assert!(gfx("gfx90a").selects(gfx("gfx90a:xnack-")));
        assert!(gfx("gfx90a:xnack-").selects(gfx("gfx90a:sramecc+:xnack-")));
        assert!(!gfx("gfx90a:xnack-").selects(gfx("gfx90a")));
        assert!(!gfx("gfx90a:xnack-").selects(gfx("gfx90a:xnack+")));
        assert!(!gfx("gfx90a").selects(gfx("gfx908")));
    }
}

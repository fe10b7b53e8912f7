//! Wave sizes, which the encoder needs and a text states after its code.

use isascope_model::Gfx;
use rustc_hash::FxHashMap;

use crate::text::lines::Line;
use crate::{Assembly, Function};

#[derive(Default)]
pub struct Waves {
    /// For code whose own size is not stated.
    default: Option<u32>,
    by_function: FxHashMap<String, Option<u32>>,
    current: Option<u32>,
}

impl Waves {
    /// From the first plain statement of a size, which spares most texts a second reading.
    pub fn glance(lines: &[Line]) -> Self {
        let default = lines.iter().find_map(|line| {
            let text = line.text.trim_ascii_start();
            match text.strip_prefix(".amdhsa_wavefront_size32") {
                Some(flag) => {
                    flag.trim().parse().ok().map(|flag: u8| if flag == 0 { 64 } else { 32 })
                }
                None => text.strip_prefix(".wavefront_size:")?.trim().parse().ok(),
            }
        });
        Self { default, current: default, ..Self::default() }
    }

    /// The true sizes, if the encoder was told others.
    pub fn corrected(assembly: &Assembly) -> Option<Self> {
        let functions = || assembly.functions.iter();
        let default = Some(functions().find_map(|function| function.resources.wavefront_size)?);
        let stated = |function: &Function| function.resources.wavefront_size.or(default);
        if is_always_64(assembly.target) || functions().all(|it| it.wave_size == stated(it)) {
            return None;
        }
        let by_function = functions().filter_map(|it| Some((it.name.clone()?, stated(it))));
        Some(Self { default, by_function: by_function.collect(), current: default })
    }

    pub fn enter(&mut self, label: &str) {
        if let Some(&size) = self.by_function.get(label) {
            self.current = size;
        }
    }

    pub fn current(&self, target: Option<Gfx>) -> Option<u32> {
        if is_always_64(target) { Some(64) } else { self.current }
    }

    pub fn of(&self, function: &str, target: Option<Gfx>) -> Option<u32> {
        let own = self.by_function.get(function).copied().unwrap_or(self.default);
        if is_always_64(target) { Some(64) } else { own }
    }
}

fn is_always_64(target: Option<Gfx>) -> bool {
    target.and_then(Gfx::fixed_wave_size) == Some(64)
}

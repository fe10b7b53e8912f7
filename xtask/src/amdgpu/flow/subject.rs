//! A function with all that isascope says about it.

use std::fs;
use std::path::Path;

use anyhow::Result;
use isascope_amdgpu::CodeObject;
use isascope_amdgpu::assembly::{Assembly, Settings};
use isascope_analysis::Liveness;
use isascope_model::{Code, Effects, Gfx, Idioms, Kernel, Listing, Register};

pub struct Subject {
    file: String,
    pub gfx: Option<Gfx>,
    pub kernel: Kernel,
    pub code: Code,
    pub liveness: Liveness,
    pub idioms: Idioms,
}

impl Subject {
    pub fn of_object(image: &[u8], file: &str) -> Result<Vec<Self>> {
        let (object, kernels) = CodeObject::parse(image)?;
        let subjects = object.functions.iter().zip(kernels).map(|(function, kernel)| {
            let (listing, _) = object.disassemble(image, function)?;
            let effects = object.effects(function, &listing);
            let mut subject = Self::new(file, Some(object.gfx), kernel, listing, effects)?;
            subject.idioms = object.idioms(image, function, &subject.code, &subject.kernel);
            Ok(subject)
        });
        subjects.collect()
    }

    pub fn of_text(path: &Path, settings: Settings<'_>) -> Result<Vec<Self>> {
        let (settings, file) = (Settings { path: Some(path), ..settings }, path.to_string_lossy());
        let mut subjects = Vec::new();
        for (text, kernels) in Assembly::read(&fs::read(path)?, &settings)? {
            for (function, kernel) in text.functions.iter().zip(kernels) {
                let (mut listing, _) = text.disassemble(function)?;
                function.annotate(&mut listing);
                let effects = text.effects(function, &listing);
                let mut subject = Self::new(&file, text.gfx, kernel, listing, effects)?;
                subject.idioms = function.idioms(&subject.code, &subject.kernel);
                subjects.push(subject);
            }
        }
        Ok(subjects)
    }

    fn new(
        file: &str,
        gfx: Option<Gfx>,
        kernel: Kernel,
        listing: Listing,
        effects: Effects,
    ) -> Result<Self> {
        let flow = isascope_amdgpu::flow(&listing, &effects, &kernel);
        let liveness = Liveness::new(&effects, &flow)?;
        let code = Code { listing, effects, flow };
        let file = file.rsplit('/').next().unwrap_or(file).to_owned();
        Ok(Self { file, gfx, kernel, code, liveness, idioms: Idioms::default() })
    }

    pub fn generation(&self) -> Option<u8> {
        self.gfx?.generation()
    }

    /// Where an instruction is, and its text.
    pub fn place(&self, index: usize) -> String {
        let Self { file, kernel, code, .. } = self;
        format!("{file} {:.70} {:#x} `{}`", kernel.name, code.offset(index), code.text(index))
    }
}

pub fn name(register: Register) -> String {
    format!("{}{}", register.file.prefix().unwrap_or(register.file.name()), register.number)
}

//! Paths, liveness, waits and spills of small texts, whose answers are derived by hand.

mod branches;
mod masks;
mod operands;
mod spills;
mod start;
mod waits;

use isascope_amdgpu::assembly::{Assembly, Settings};
use isascope_analysis::{Liveness, Waits};
use isascope_model::{Code, Idioms, Kernel, RegisterFile};

struct Analysed {
    text: Assembly,
    kernel: Kernel,
    code: Code,
    liveness: Liveness,
}

/// A device function, whose instructions are on lines or between bars.
fn function(target: &str, body: &str) -> Analysed {
    analyse(target, body, "")
}

/// A kernel that is given the pointer to its arguments in s[0:1], and whatever `fields` enable.
fn kernel(target: &str, body: &str, fields: &str) -> Analysed {
    let offset = if matches!(target, "gfx90a" | "gfx942") { ".amdhsa_accum_offset 32" } else { "" };
    let descriptor = format!(
        ".rodata | .amdhsa_kernel k | .amdhsa_next_free_vgpr 32 | .amdhsa_next_free_sgpr 40
         .amdhsa_user_sgpr_kernarg_segment_ptr 1 | {offset} | {fields} | .end_amdhsa_kernel"
    );
    analyse(target, body, &descriptor)
}

fn analyse(target: &str, body: &str, descriptor: &str) -> Analysed {
    let source = format!(
        ".amdgcn_target \"amdgcn-amd-amdhsa--{target}\" | .text | .globl k | .type k,@function
         k: | {body} | .Lend: | .size k, .Lend-k | {descriptor}\n"
    );
    let texts = Assembly::read(source.replace('|', "\n").as_bytes(), &Settings::default());
    let (text, mut kernels) = texts.unwrap().remove(0);
    assert_eq!(text.remarks, []);
    let (function, kernel) = (&text.functions[0], kernels.remove(0));
    let (mut listing, unknown) = text.disassemble(function).unwrap();
    assert_eq!(unknown, 0);
    function.annotate(&mut listing);
    let effects = text.effects(function, &listing);
    let flow = isascope_amdgpu::flow(&listing, &effects, &kernel);
    let liveness = Liveness::new(&effects, &flow).unwrap();
    Analysed { text, kernel, code: Code { listing, effects, flow }, liveness }
}

impl Analysed {
    /// The numbered registers that are live before an instruction.
    fn live(&self, index: usize) -> String {
        let mut rows = self.liveness.rows();
        let numbered = rows.at(index).live_in().filter(|it| it.file != RegisterFile::Ttmp);
        let names = numbered.filter_map(|it| Some(format!("{}{}", it.file.prefix()?, it.number)));
        Vec::from_iter(names).join(" ")
    }

    fn waits(&self) -> Waits {
        let Code { listing, effects, flow } = &self.code;
        Waits::new(effects, flow, &isascope_amdgpu::signals(listing, effects))
    }

    fn idioms(&self) -> Idioms {
        self.text.functions[0].idioms(&self.code, &self.kernel)
    }
}

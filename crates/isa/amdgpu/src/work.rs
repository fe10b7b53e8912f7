//! Which job each instruction is, and the shapes of matrix products, by their mnemonics.

use isascope_model::operand::Operand;
use isascope_model::work::{BarrierUse, Factor, Job, Product, Sum, Work};
use isascope_model::{Class, Code, InstId, Operation, Space};

/// The work of each instruction.
pub fn work(code: &Code) -> Work {
    let describe = |it: &Operation| ((job(it), flops(it)), product(it));
    let known = Vec::from_iter(code.effects.operations().map(describe));
    let mut work = Work { jobs: Vec::with_capacity(code.len()), ..Work::default() };
    for (effect, index) in code.effects.iter().zip(InstId::all()) {
        let (job, product) = known[effect.operation_index];
        work.jobs.push(job);
        if let Some(mut product) = product {
            if effect.operation.opcode.ends_with("f8f6f4") && has_narrow_factors(code, index) {
                product.factor = Factor::F6;
            }
            work.products.push((index, product));
        } else if effect.operation.class == Class::Sync {
            let [signals, awaits] = match effect.operation.opcode.as_str() {
                "s_barrier" => [true, true],
                "s_barrier_signal" => [true, false],
                "s_barrier_wait" => [false, true],
                _ => continue,
            };
            let name = Sum::default();
            work.barriers.push((
                index,
                BarrierUse { name, is_in_memory: false, signals, awaits, expects: None },
            ));
        }
    }
    work
}

fn job(operation: &Operation) -> Job {
    const WIDE_PRODUCTS: [&str; 6] =
        ["v_mul_lo_u32", "v_mul_hi_u32", "v_mul_hi_i32", "v_mad_u64", "v_mad_i64", "v_mad_co_"];
    let opcode = operation.opcode.as_str();
    match operation.class {
        Class::Matrix => Job::Product,
        Class::Nop | Class::Sync | Class::Other | Class::Unknown => Job::Issue,
        _ if opcode.starts_with("ds_") => Job::Shared,
        _ if opcode.starts_with("s_") => {
            let is_arithmetic = operation.space.is_none() && operation.class != Class::Control;
            if is_arithmetic || opcode.contains("exec_") { Job::Uniform } else { Job::Issue }
        }
        _ if operation.space.is_some_and(|it| it != Space::Constant) => Job::Memory,
        _ if !opcode.starts_with("v_") => Job::Issue,
        Class::Special => Job::Special,
        Class::Convert if opcode.contains("f64") => Job::WideConversion,
        Class::Float if operation.gives_float(64) => Job::Double,
        Class::Float if operation.result_type.is_some_and(|it| it.bits == 16) => Job::Half,
        Class::Float if opcode.starts_with("v_pk_") => Job::FloatPair,
        Class::Float => Job::Float,
        _ if WIDE_PRODUCTS.iter().any(|it| opcode.starts_with(it)) && !opcode.ends_with("24") => {
            Job::WideProduct
        }
        _ => Job::Logic,
    }
}

/// A `v_dual` has two halves.
fn flops(operation: &Operation) -> u8 {
    let of_half = |name: &str| {
        let has = |parts: &[&str]| parts.iter().any(|it| name.contains(it));
        let each = match () {
            () if !name.starts_with("v_") || !has(&["_f16", "_bf16", "_f32", "_f64"]) => 0,
            () if has(&["dot2"]) => 4,
            () if has(&["_fma", "_mac", "_mad"]) => 2,
            () => u8::from(has(&["_add", "_sub", "_mul"])),
        };
        each << u8::from(name.starts_with("v_pk_"))
    };
    let computes = operation.class == Class::Float || operation.name.contains("::");
    if computes { operation.name.split("::").map(of_half).sum() } else { 0 }
}

/// Reads names such as `v_mfma_f32_32x32x8f16` and `v_mfma_f32_16x16x4_4b_f16`.
fn product(operation: &Operation) -> Option<Product> {
    let opcode = Some(operation.opcode.as_str()).filter(|_| operation.class == Class::Matrix)?;
    let mut sizes =
        opcode.split('_').find(|it| it.starts_with(|c: char| c.is_ascii_digit()))?.splitn(3, 'x');
    let mut size = || {
        let digits = sizes.next()?.split(|it: char| !it.is_ascii_digit()).next()?;
        digits.parse::<u8>().ok().map(u32::from).filter(|&it| it > 0)
    };
    let shape @ [m, _, k] = [size()?, size()?, size()?];
    let factor = match operation.result_type.map(|it| it.name()) {
        _ if opcode.ends_with("_f4") => Factor::F4,
        Some("f64") => Factor::F64,
        Some("f32") => Factor::F32,
        Some("xf32") => Factor::Tf32,
        Some("f16") => Factor::F16,
        Some("bf16") => Factor::Bf16,
        Some("i8" | "iu8") => Factor::I8,
        Some("iu4") => Factor::I4,
        _ => Factor::F8,
    };
    let mut product = Product::new(shape, factor);
    product.is_sparse = opcode.contains("smfmac") || opcode.contains("swmmac");
    if opcode.contains("wmma") {
        product.least_cycles = if k > 32 && factor != Factor::I4 { 0 } else { 8 };
        return Some(product);
    }
    // An MFMA that is too small to give each lane a register of the first factor makes several products.
    let has_old_halves =
        factor == Factor::Bf16 && !opcode.ends_with("_bf16") && !opcode.ends_with("_1k");
    let per_lane = match factor {
        Factor::F64 | Factor::F32 => 1,
        Factor::Tf32 => 2,
        _ if has_old_halves => 2,
        _ => 4,
    };
    product.blocks = (64 * per_lane / (m * k)).max(1);
    product.least_cycles = match factor {
        Factor::F64 => 16,
        _ if product.blocks > 1 || has_old_halves => 2 * m,
        _ => m,
    };
    Some(product)
}

/// Whether both factors of an `f8f6f4` product have fewer than 8 bits, and so fewer than 8 registers.
fn has_narrow_factors(code: &Code, index: InstId) -> bool {
    let widest = if code.effects.at(index).operation.opcode.contains("wmma") { 16 } else { 8 };
    let operands = code.operands().unbound(index);
    let is_narrow = |it: &Operand| it.register().is_some_and(|own| own.count < widest);
    operands.get(1..3).is_some_and(|factors| factors.iter().all(is_narrow))
}

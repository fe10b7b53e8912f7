//! How fast each GPU's pipes and memories are. All cycles are those of a whole SM or CU.
//!
//! | Rates | Source |
//! |---|---|
//! | NVIDIA's arithmetic | "Throughput of Native Arithmetic Instructions" in the CUDA guide |
//! | Which pipe that is, and loads, stores and the uniform datapath | The counters of real profiles; for sm_70, sm_87 and sm_100 to sm_110, those of the nearest GPU |
//! | NVIDIA's matrix products | The peak of each architecture's data sheet, over its SMs and its clock |
//! | NVIDIA's latencies | Jia et al., "Dissecting the NVIDIA Volta GPU Architecture via Microbenchmarking"; Sun et al., "Dissecting Tensor Cores via Microbenchmarks"; florianmattana/sass-king for sm_120 |
//! | AMD's arithmetic and caches | The CDNA and RDNA white papers and ISA guides |
//! | AMD's matrix products | ROCm/amd_matrix_instruction_calculator; for gfx950, the CDNA 4 ISA guide |
//! | The device's memory | The data sheet of the architecture's fastest product, over its SMs and its clock |
//!
//! Where products of one architecture differ, the fastest counts, so that a bound holds for all.

use self::Pipe::*;
use crate::work::Factor::{self, *};
use crate::work::{Job, Product};

/// A unit that instructions queue for. NVIDIA's have the names that Nsight Compute gives them.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr, strum::VariantArray,
)]
#[strum(serialize_all = "lowercase")]
pub enum Pipe {
    /// NVIDIA's tensor cores.
    Tensor,
    /// AMD's matrix cores.
    Matrix,
    /// Single precision and integer products.
    Fma,
    /// The half of that which integer products and half precision are limited to.
    FmaHeavy,
    /// Half precision, where it has a pipe of its own.
    Fp16,
    /// Double precision.
    Fp64,
    /// Integer sums, logic, comparisons and moves.
    Alu,
    /// Special functions and conversions.
    Xu,
    /// Loads, stores and shuffles.
    Lsu,
    /// The uniform datapath.
    Uniform,
    /// AMD's vector arithmetic.
    Valu,
    /// AMD's special functions, where they run beside that.
    Trans,
    /// AMD's scalar arithmetic.
    Salu,
    /// AMD's unit for the addresses of vector memory.
    Vmem,
}

impl Pipe {
    /// Every pipe, in order.
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

    /// The name that output uses.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// A job, a pipe that it takes, and the cycles that one warp's instruction takes of that.
type Row = (Job, Pipe, f32);

/// The cycles from an instruction to one that uses its result, at the least.
#[derive(Clone, Copy, Debug)]
pub struct Latencies {
    /// Of plain arithmetic.
    pub arithmetic: u16,
    /// Of a load that hits in the first cache, or from shared memory.
    pub load: u16,
    /// What a matrix product adds to the time that it keeps its unit busy.
    pub product: u16,
}

/// The rates of one GPU, at its smallest wave size.
#[derive(Clone, Copy, Debug)]
pub struct Rates {
    /// Where several rows have a job and a pipe, the first list's holds. 0 takes the row back.
    jobs: &'static [&'static [Row]],
    /// The dense multiply-adds in a cycle.
    products: &'static [(Factor, u32)],
    /// Where those run.
    pub matrix_pipe: Pipe,
    /// Whether they run in the vector ALU, so that other arithmetic has to wait.
    pub products_block_valu: bool,
    /// The cycles of issue for an instruction. 0 where each kind of instruction has its own slot.
    pub issue: f32,
    /// The cycles between two instructions of one wave, where the code has no stall counts.
    pub wave_issue: u8,
    /// The bytes that the first cache serves in a cycle.
    pub l1_bytes: u32,
    /// The lines that it looks up in a cycle.
    pub l1_lines: u32,
    /// The bytes that can come from L2 in a cycle.
    pub l2_read_bytes: u32,
    /// The bytes that can go there.
    pub l2_write_bytes: u32,
    /// The cycles that a store takes on that way for each line that it touches.
    pub l2_write_cycles: f32,
    /// The share of the device's memory, in bytes for each cycle.
    pub dram_bytes: f32,
    /// Those of its instructions.
    pub latencies: Latencies,
    /// Whether no public source tells them, so that they are those of a like GPU.
    pub is_assumed: bool,
}

impl Rates {
    /// The pipes that a job takes, with its cycles on each.
    pub fn pipes(&self, job: Job) -> impl Iterator<Item = (Pipe, f32)> {
        let rows = self.jobs.iter().copied().flatten().filter(move |it| it.0 == job);
        let first = move |&pipe: &Pipe| Some((pipe, rows.clone().find(|it| it.1 == pipe)?.2));
        Pipe::ALL.iter().filter_map(first).filter(|it| it.1 > 0.0)
    }

    /// The dense multiply-adds of the matrix unit in a cycle, if it takes such factors.
    pub fn matrix_macs(&self, factor: Factor) -> Option<u32> {
        self.products.iter().find(|it| it.0 == factor).map(|it| it.1)
    }

    /// The cycles of the matrix unit that one warp's instruction takes.
    pub fn product_cycles(&self, product: &Product, simds: u32) -> Option<f64> {
        let macs = (product.macs() >> u32::from(product.is_sparse)).max(product.least_macs);
        let cycles = macs as f64 / f64::from(self.matrix_macs(product.factor)?);
        let warps = product.scope.warps();
        Some((cycles / warps).max(f64::from(product.least_cycles) / f64::from(simds)))
    }

    const fn assumed(self) -> Self {
        Self { is_assumed: true, ..self }
    }
}

#[rustfmt::skip]
const NVIDIA: &[Row] = &[
    (Job::Logic, Alu, 0.5), (Job::Clear, Alu, 0.5),
    (Job::Float, Fma, 0.5), (Job::IntegerProduct, Fma, 0.5), (Job::WideProduct, Fma, 0.5),
    (Job::Half, Fp16, 0.5), (Job::HalfOnTensor, Tensor, 0.5),
    (Job::Double, Fp64, 1.0), (Job::Special, Xu, 2.0), (Job::WideConversion, Xu, 2.0),
    (Job::Memory, Lsu, 1.0), (Job::Shared, Lsu, 1.0),
    (Job::Uniform, Uniform, 0.5), (Job::UniformConstant, Uniform, 0.5),
];

/// Two pipes for single precision, of which one does the rest.
#[rustfmt::skip]
const TWO_FMAS: &[Row] = &[
    (Job::Float, Fma, 0.25), (Job::FloatPair, Fma, 0.5),
    (Job::IntegerProduct, Fma, 0.25), (Job::IntegerProduct, FmaHeavy, 0.5),
    (Job::WideProduct, Fma, 0.25), (Job::WideProduct, FmaHeavy, 1.0),
    (Job::Half, Fp16, 0.0), (Job::Half, Fma, 0.25), (Job::Half, FmaHeavy, 0.5),
];

#[rustfmt::skip]
const SLOW_DOUBLES: &[Row] = &[
    (Job::Double, Fp64, 16.0), (Job::WideConversion, Fp64, 16.0), (Job::WideConversion, Xu, 0.0),
];

const HALF_LSU: &[Row] = &[(Job::Memory, Lsu, 2.0), (Job::Shared, Lsu, 2.0)];
const AMPERE: &[Row] = &[(Job::Clear, Alu, 0.0)];
const HOPPER: &[Row] = &[(Job::Double, Fp64, 0.5), (Job::UniformConstant, Uniform, 0.0)];

pub(super) const SM_70: Rates = Rates {
    jobs: &[NVIDIA],
    products: &[(F16, 512)],
    matrix_pipe: Tensor,
    products_block_valu: false,
    issue: 0.25,
    wave_issue: 1,
    l1_bytes: 128,
    l1_lines: 4,
    l2_read_bytes: 64,
    l2_write_bytes: 64,
    l2_write_cycles: 2.0,
    dram_bytes: 8.9,
    latencies: Latencies { arithmetic: 4, load: 19, product: 6 },
    is_assumed: false,
};

pub(super) const SM_72: Rates = Rates {
    jobs: &[SLOW_DOUBLES, NVIDIA],
    products: &[(F16, 512), (I8, 1024)],
    dram_bytes: 12.4,
    ..SM_70
};

pub(super) const SM_75: Rates = Rates {
    jobs: &[SLOW_DOUBLES, HALF_LSU, NVIDIA],
    products: &[(F16, 512), (I8, 1024), (I4, 2048), (B1, 8192)],
    l1_bytes: 64,
    dram_bytes: 5.7,
    ..SM_70
};

#[rustfmt::skip]
pub(super) const SM_80: Rates = Rates {
    jobs: &[AMPERE, NVIDIA],
    products: &[(F64, 64), (Tf32, 512), (F16, 1024), (Bf16, 1024), (I8, 2048), (I4, 4096), (B1, 16384)],
    dram_bytes: 13.4,
    latencies: Latencies { arithmetic: 4, load: 19, product: 13 },
    ..SM_70
};

#[rustfmt::skip]
pub(super) const SM_86: Rates = Rates {
    jobs: &[AMPERE, SLOW_DOUBLES, HALF_LSU, TWO_FMAS, NVIDIA],
    products: &[(F64, 2), (Tf32, 256), (F16, 512), (Bf16, 512), (F8, 1024), (I8, 1024), (I4, 2048), (B1, 8192)],
    dram_bytes: 6.5,
    latencies: Latencies { arithmetic: 4, load: 19, product: 7 },
    ..SM_70
};

pub(super) const SM_87: Rates = Rates { products: SM_80.products, dram_bytes: 9.8, ..SM_86 };
pub(super) const SM_88: Rates = SM_86.assumed();
pub(super) const SM_89: Rates = Rates { dram_bytes: 3.1, ..SM_86 };

#[rustfmt::skip]
pub(super) const SM_90: Rates = Rates {
    jobs: &[HOPPER, TWO_FMAS, NVIDIA],
    products: &[(F64, 128), (Tf32, 1024), (F16, 2048), (Bf16, 2048), (F8, 4096), (I8, 4096), (B1, 32768)],
    dram_bytes: 18.4,
    ..SM_80
};

#[rustfmt::skip]
pub(super) const SM_100: Rates = Rates {
    products: &[(F64, 64), (Tf32, 2048), (F16, 4096), (Bf16, 4096), (F8, 8192), (F6, 8192), (I8, 8192), (F4, 16384)],
    dram_bytes: 27.5,
    ..SM_90
};

/// It makes exponentials twice as fast. The bound grants that to all special functions.
#[rustfmt::skip]
pub(super) const SM_103: Rates = Rates {
    jobs: &[&[(Job::Special, Xu, 1.0)], SLOW_DOUBLES, HOPPER, TWO_FMAS, NVIDIA],
    products: &[(F64, 2), (Tf32, 2048), (F16, 4096), (Bf16, 4096), (F8, 8192), (F6, 8192), (I8, 256), (F4, 24576)],
    ..SM_100
};

pub(super) const SM_107: Rates = SM_100.assumed();

pub(super) const SM_110: Rates =
    Rates { jobs: &[SLOW_DOUBLES, HOPPER, TWO_FMAS, NVIDIA], dram_bytes: 8.7, ..SM_100 };

#[rustfmt::skip]
pub(super) const SM_120: Rates = Rates {
    jobs: &[
        &[(Job::Logic, Alu, 0.25), (Job::Clear, Alu, 0.25), (Job::Uniform, Uniform, 0.25)],
        SLOW_DOUBLES, HALF_LSU, HOPPER, TWO_FMAS, NVIDIA,
    ],
    products: &[(F64, 2), (Tf32, 256), (F16, 512), (Bf16, 512), (F8, 1024), (F6, 1024), (I8, 1024), (F4, 2048)],
    dram_bytes: 4.4,
    latencies: Latencies { arithmetic: 4, load: 19, product: 17 },
    ..SM_70
};

/// Each of four SIMDs takes four cycles for a wave.
#[rustfmt::skip]
const CDNA: &[Row] = &[
    (Job::Logic, Valu, 1.0), (Job::Float, Valu, 1.0), (Job::FloatPair, Valu, 1.0), (Job::Half, Valu, 1.0),
    (Job::IntegerProduct, Valu, 1.0), (Job::WideProduct, Valu, 1.0), (Job::Double, Valu, 1.0),
    (Job::WideConversion, Valu, 1.0), (Job::Special, Valu, 4.0), (Job::Product, Valu, 1.0),
    (Job::Uniform, Salu, 1.0), (Job::Memory, Vmem, 4.0),
];

pub(super) const GFX908: Rates = Rates {
    jobs: &[&[(Job::Double, Valu, 2.0), (Job::FloatPair, Valu, 0.0)], CDNA],
    products: &[(F32, 128), (F16, 512), (Bf16, 256), (I8, 512)],
    matrix_pipe: Matrix,
    products_block_valu: false,
    issue: 0.0,
    wave_issue: 4,
    l1_bytes: 64,
    l1_lines: 1,
    l2_read_bytes: 64,
    l2_write_bytes: 64,
    // The CUs for each channel of L2, which takes one request in a cycle.
    l2_write_cycles: 3.25,
    dram_bytes: 6.8,
    latencies: Latencies { arithmetic: 4, load: 32, product: 0 },
    is_assumed: false,
};

pub(super) const GFX90A: Rates = Rates {
    jobs: &[CDNA],
    products: &[(F64, 128), (F32, 128), (F16, 512), (Bf16, 512), (I8, 512)],
    dram_bytes: 9.3,
    ..GFX908
};

#[rustfmt::skip]
pub(super) const GFX942: Rates = Rates {
    jobs: &[&[(Job::Special, Valu, 1.0), (Job::Special, Trans, 4.0)], CDNA],
    products: &[(F64, 128), (F32, 128), (Tf32, 512), (F16, 1024), (Bf16, 1024), (F8, 2048), (I8, 2048)],
    l1_bytes: 128,
    l2_read_bytes: 128,
    l2_write_bytes: 128,
    l2_write_cycles: 2.375,
    dram_bytes: 11.1,
    ..GFX908
};

#[rustfmt::skip]
pub(super) const GFX950: Rates = Rates {
    jobs: &[&[(Job::Special, Valu, 1.0), (Job::Special, Trans, 2.0)], CDNA],
    products: &[(F64, 64), (F32, 128), (F16, 2048), (Bf16, 2048), (F8, 4096), (I8, 4096), (F6, 8192), (F4, 8192)],
    l2_write_cycles: 2.0,
    dram_bytes: 14.2,
    ..GFX942
};

/// Each of two SIMDs takes one cycle for a wave of 32.
#[rustfmt::skip]
const RDNA: &[Row] = &[
    (Job::Logic, Valu, 0.5), (Job::Float, Valu, 0.5), (Job::Half, Valu, 0.5),
    (Job::IntegerProduct, Valu, 0.5), (Job::WideProduct, Valu, 2.0), (Job::Double, Valu, 8.0),
    (Job::WideConversion, Valu, 0.5), (Job::Special, Valu, 0.5), (Job::Special, Trans, 2.0),
    (Job::Uniform, Salu, 0.5), (Job::Memory, Vmem, 1.0),
];

pub(super) const GFX10: Rates = Rates {
    jobs: &[RDNA],
    products: &[],
    wave_issue: 1,
    l1_bytes: 128,
    l2_read_bytes: 128,
    l2_write_bytes: 64,
    l2_write_cycles: 2.0,
    dram_bytes: 6.5,
    latencies: Latencies { arithmetic: 5, load: 20, product: 0 },
    ..GFX908
};

pub(super) const GFX11: Rates = Rates {
    jobs: &[&[(Job::Double, Valu, 16.0), (Job::FloatPair, Valu, 0.5)], RDNA],
    products: &[(F16, 256), (Bf16, 256), (I8, 256), (I4, 512)],
    products_block_valu: true,
    dram_bytes: 4.3,
    ..GFX10
};

pub(super) const GFX12: Rates = Rates {
    products: &[(F16, 512), (Bf16, 512), (F8, 1024), (I8, 1024), (I4, 2048)],
    products_block_valu: false,
    ..GFX11
};

/// Its four SIMDs are taken to be RDNA 4's, with the matrix cycles of LLVM's scheduling model.
#[rustfmt::skip]
pub(super) const GFX125: Rates = Rates {
    jobs: &[&[
        (Job::Logic, Valu, 0.25), (Job::Float, Valu, 0.25), (Job::FloatPair, Valu, 0.25), (Job::Half, Valu, 0.25),
        (Job::IntegerProduct, Valu, 0.25), (Job::WideProduct, Valu, 0.25), (Job::Double, Valu, 0.25),
        (Job::WideConversion, Valu, 0.25), (Job::Special, Valu, 0.25), (Job::Special, Trans, 0.5),
        (Job::Uniform, Salu, 0.25), (Job::Memory, Vmem, 0.5),
    ]],
    products: &[(F32, 256), (F16, 4096), (Bf16, 4096), (F8, 16384), (F6, 16384), (I8, 8192), (I4, 8192), (F4, 32768)],
    dram_bytes: 32.0,
    ..GFX12
}.assumed();

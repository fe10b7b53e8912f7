//! The shapes of matrix instructions, after the PTX manual's chapters on `mma`, `wgmma` and `tcgen05`.

use isascope_model::operand::{Operand, OperandKind};
use isascope_model::work::{Described, Factor, Product, Scope};

/// The factors of `wgmma` and `tcgen05.mma` are this many bytes long along K.
const DEPTH_BYTES: u32 = 32;

const KINDS: [(&str, Factor); 4] = [
    ("UTCHMMA", Factor::F16),
    ("UTCQMMA", Factor::F8),
    ("UTCIMMA", Factor::I8),
    ("UTCOMMA", Factor::F4),
];

/// The bits of a form, above its kind.
const IS_PAIR: u8 = 4;
const READS_TENSOR_MEMORY: u8 = 8;
const IS_STATIONARY: u8 = 16;

/// The product that a mnemonic names. `first_is_shared` tells where `wgmma` has its first factor.
pub(crate) fn named(mnemonic: &str, first_is_shared: impl FnOnce() -> bool) -> Option<Product> {
    let (opcode, parts) = (mnemonic.split('.').next()?, mnemonic.split('.'));
    let has = |wanted: &str| parts.clone().any(|it| it == wanted);
    let factor = match opcode.get(..1)? {
        "H" if has("TF32") => Factor::Tf32,
        "H" if has("BF16") => Factor::Bf16,
        "H" => Factor::F16,
        "I" if has("S4") || has("U4") => Factor::I4,
        "I" => Factor::I8,
        "Q" => Factor::F8,
        "O" => Factor::F4,
        "B" => Factor::B1,
        _ => Factor::F64,
    };
    let mut product = Product::new(parts.clone().find_map(shape)?, factor);
    product.is_sparse = has("SP");
    // Volta's four products of 8x8x4 take four steps, or two if they are summed in halves.
    if parts.clone().any(|it| it.starts_with("STEP")) && mnemonic.contains("884.F16") {
        product.blocks = 2;
    }
    if opcode.ends_with("GMMA") {
        let [m, n, _] = product.shape;
        let rows = (n << u32::from(product.is_sparse)) + if first_is_shared() { m } else { 0 };
        (product.scope, product.shared_bytes) = (Scope::Warpgroup, rows * DEPTH_BYTES);
    }
    Some(product)
}

/// Reads `64x256x16`, or `16816`, where N is always 8.
fn shape(text: &str) -> Option<[u32; 3]> {
    let size = |digits: &str| digits.parse::<u16>().ok().map(u32::from);
    match text.split_once('x') {
        Some((m, rest)) => {
            rest.split_once('x').and_then(|(n, k)| Some([size(m)?, size(n)?, size(k)?]))
        }
        None if let Some(k) = text.strip_prefix("168") => Some([16, 8, size(k)?]),
        None => Some([8, 8, size(text.strip_prefix("88")?)?]),
    }
}

/// `tcgen05.mma`, whose fifth operand is its descriptor.
pub(crate) fn described(mnemonic: &str, text: &str, operands: &[Operand]) -> Option<Described> {
    let kind = KINDS.iter().position(|it| mnemonic.starts_with(it.0))? as u8;
    let starts = |it: &Operand, word: &str| text[it.span()].starts_with(word);
    let descriptor =
        operands.iter().find(|it| starts(it, "idesc"))?.registers().next()?.register()?;
    let first = operands.first().filter(|it| it.kind() == OperandKind::Memory);
    let flags = [
        (mnemonic.contains(".2CTA"), IS_PAIR),
        (first.is_some_and(|it| starts(it, "tmem")), READS_TENSOR_MEMORY),
        (mnemonic.contains(".WS"), IS_STATIONARY),
    ];
    let form = flags.iter().filter(|it| it.0).fold(kind, |form, it| form | it.1);
    // Sparsity, N and M; then the first factor's type, or the bit that makes K 96.
    let bits = 0x1f7e_0004 | [0x380, 0, 0, 1 << 31][usize::from(kind)];
    Some(Described { descriptor: descriptor.registers().next()?, bits, form, read })
}

fn read(descriptor: u32, form: u8) -> Option<Product> {
    let factor = match (KINDS[usize::from(form & 3)].1, descriptor >> 7 & 7) {
        (Factor::F16, 1) => Factor::Bf16,
        (Factor::F16, 2) => Factor::Tf32,
        (own, _) => own,
    };
    let (is_sparse, blocks) = (descriptor & 4 != 0, if form & IS_PAIR != 0 { 2 } else { 1 });
    let (m, n) = ((descriptor >> 24 & 31) * 16 / blocks, (descriptor >> 17 & 63) * 8);
    let depth = if descriptor >> 31 == 1 { 96 } else { DEPTH_BYTES * 8 / factor.bits() };
    let own_rows = if form & READS_TENSOR_MEMORY != 0 { 0 } else { m };
    // One block alone leaves half of the unit idle with 64 rows, unless its weights are stationary.
    let least_rows = if form & (IS_PAIR | IS_STATIONARY) == 0 { 128 } else { m };
    (m > 0 && n > 0).then(|| Product {
        is_sparse,
        scope: Scope::Block,
        least_macs: (least_rows * n * depth).into(),
        shared_bytes: (own_rows + (n << u32::from(is_sparse)) / blocks) * depth * factor.bits() / 8,
        ..Product::new([m, n, depth << u32::from(is_sparse)], factor)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The shapes are those of the PTX instructions that compile to these.
    #[test]
    fn a_mnemonic_tells_the_shape_and_the_factors() {
        for (mnemonic, macs, factor) in [
            ("HMMA.16816.F32.BF16", 16 * 8 * 16, Factor::Bf16),
            ("HMMA.1688.F32.TF32", 16 * 8 * 8, Factor::Tf32),
            ("HMMA.884.F32.F32.STEP2", 4 * 8 * 8 * 4 / 4, Factor::F16),
            ("HMMA.884.F16.F16.STEP1", 4 * 8 * 8 * 4 / 2, Factor::F16),
            ("IMMA.8832.U4.U4", 8 * 8 * 32, Factor::I4),
            ("DMMA.8x8x4", 8 * 8 * 4, Factor::F64),
            ("OMMA.SF.16864.F32.E2M1.E2M1.E8", 16 * 8 * 64, Factor::F4),
            ("QGMMA.64x128x32.F32.E4M3.E4M3", 64 * 128 * 32, Factor::F8),
        ] {
            let product = named(mnemonic, || true).unwrap();
            assert_eq!((product.macs(), product.factor), (macs, factor), "{mnemonic}");
        }
    }

    /// The fields are those of the PTX manual's table "Instruction descriptor format".
    #[test]
    fn a_descriptor_tells_the_shape_of_one_block() {
        let descriptor = |m: u32, n: u32, factor: u32| m >> 4 << 24 | n >> 3 << 17 | factor << 7;
        assert_eq!(read(descriptor(128, 256, 0), 0).unwrap().shape, [128, 256, 16]);
        assert_eq!(read(descriptor(128, 64, 2), 0).unwrap().shape, [128, 64, 8]);
        assert_eq!(read(descriptor(256, 128, 0), 3 | IS_PAIR).unwrap().shape, [128, 128, 64]);
        assert_eq!(read(0, 0), None);
    }
}

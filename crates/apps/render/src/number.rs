//! Numbers as text. The hexadecimal ones are written for every instruction, so they avoid `fmt`.

/// Eight lower-case digits, worked out for all nibbles at once.
#[inline]
pub(crate) fn hex8(value: u32) -> [u8; 8] {
    const ONES: u64 = 0x0101_0101_0101_0101;
    let mut spread = u64::from(value);
    spread = (spread | spread << 16) & 0x0000_ffff_0000_ffff;
    spread = (spread | spread << 8) & 0x00ff_00ff_00ff_00ff;
    spread = (spread | spread << 4) & (0x0f * ONES);
    let is_letter = ((spread + 6 * ONES) >> 4) & ONES;
    (spread + u64::from(b'0') * ONES + is_letter * u64::from(b'a' - b'9' - 1)).to_be_bytes()
}

/// Writes eight upper-case digits.
#[inline]
pub(crate) fn upper_hex8(value: u32, digits: &mut [u8]) {
    static PAIRS: [[u8; 2]; 256] = {
        let (mut pairs, mut byte) = ([[0; 2]; 256], 0);
        while byte < 256 {
            pairs[byte] = [b"0123456789ABCDEF"[byte / 16], b"0123456789ABCDEF"[byte % 16]];
            byte += 1;
        }
        pairs
    };
    for (pair, byte) in digits[..8].as_chunks_mut().0.iter_mut().zip(value.to_be_bytes()) {
        *pair = PAIRS[usize::from(byte)];
    }
}

/// The digits that an offset is printed with: at least four.
#[inline]
pub(crate) fn offset_digits(offset: u32) -> usize {
    (8 - offset.leading_zeros() as usize / 4).max(4)
}

/// Appends the decimal digits.
#[inline]
pub(crate) fn write_decimal(out: &mut Vec<u8>, value: u32) {
    let (end, mut digits, mut rest) = (out.len() + 1 + (value | 1).ilog10() as usize, 0, value);
    while rest > 0 {
        (digits, rest) = (digits << 8 | u128::from(rest % 10), rest / 10);
    }
    out.extend_from_slice(&(digits | u128::from_le_bytes([b'0'; 16])).to_le_bytes());
    out.truncate(end);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_equal_those_of_the_standard_library() {
        for value in (0..=u32::MAX).step_by(65_521).chain([0xffff, 0x1_0000, u32::MAX]) {
            assert_eq!(hex8(value), format!("{value:08x}").as_bytes());
            let mut upper = [0; 8];
            upper_hex8(value, &mut upper);
            assert_eq!(upper, format!("{value:08X}").as_bytes());
            assert_eq!(offset_digits(value), format!("{value:04x}").len());
            for value in [value, value % 101] {
                let mut decimal = Vec::new();
                write_decimal(&mut decimal, value);
                assert_eq!(decimal, value.to_string().as_bytes());
            }
        }
    }
}

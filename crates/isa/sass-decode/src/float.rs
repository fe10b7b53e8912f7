//! Floating-point immediates, spelled as `nvdisasm` spells them.

use std::cell::RefCell;
use std::io::Write;

/// Significant digits of the usual form, which is C's `%.20g`.
const DIGITS: usize = 20;
/// From this size up the form is `%.20e`.
const LARGE: f64 = 1e9;

/// Appends the IEEE-style number in the low `1 + exponent_bits + fraction_bits` bits of `raw`.
pub(crate) fn write(raw: u64, exponent_bits: u32, fraction_bits: u32, out: &mut Vec<u8>) {
    let fraction = raw & ((1 << fraction_bits) - 1);
    let top_exponent = (1 << exponent_bits) - 1;
    let exponent = (raw >> fraction_bits) as i32 & top_exponent;
    let negative = raw >> (exponent_bits + fraction_bits) & 1 == 1;

    // The trailing spaces are the vendor's.
    if exponent == top_exponent {
        out.push(if negative { b'-' } else { b'+' });
        return out.extend_from_slice(match fraction {
            0 => b"INF ",
            _ if fraction >> (fraction_bits - 1) == 1 => b"QNAN ",
            _ => b"SNAN ",
        });
    }
    if exponent == 0 && fraction == 0 {
        return out.extend_from_slice(if negative { b"-0.0 " } else { b"0" });
    }
    if negative {
        out.push(b'-');
    }
    let significand = fraction | u64::from(exponent != 0) << fraction_bits;
    let scale = exponent.max(1) - top_exponent / 2 - fraction_bits as i32;
    // Two exact steps, because 2^scale alone can be too small for an f64.
    let size = significand as f64 * 2f64.powi(scale / 2) * 2f64.powi(scale - scale / 2);
    write_remembered(size, out);
}

/// Exact decimals are slow to work out, and real code uses the same few constants again and again.
fn write_remembered(size: f64, out: &mut Vec<u8>) {
    const SLOTS: usize = 1021;
    thread_local! {
        static RECENT: RefCell<Vec<(u64, Vec<u8>)>> = RefCell::new(vec![(0, Vec::new()); SLOTS]);
    }
    RECENT.with_borrow_mut(|recent| {
        // No size is zero, so an unused slot matches nothing.
        let (bits, text) = &mut recent[(size.to_bits() % SLOTS as u64) as usize];
        if *bits != size.to_bits() {
            *bits = size.to_bits();
            text.clear();
            write_size(size, text);
        }
        out.extend_from_slice(text);
    });
}

fn write_size(size: f64, out: &mut Vec<u8>) {
    let decimals = if size >= LARGE { DIGITS } else { DIGITS - 1 };
    let scientific = format!("{size:.decimals$e}");
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or((&scientific, "0"));
    let exponent: i32 = exponent.parse().unwrap_or(0);
    if size >= LARGE || exponent < -4 {
        let mantissa = if size >= LARGE { mantissa } else { without_trailing_zeros(mantissa) };
        // Writing to a vector cannot fail.
        let _ = write!(out, "{mantissa}e{exponent:+03}");
        return;
    }
    let digits = mantissa.replace('.', "");
    let plain = match usize::try_from(exponent + 1) {
        Ok(whole @ 1..) => format!("{}.{}", &digits[..whole], &digits[whole..]),
        _ => format!("0.{}{digits}", &"000"[..(-exponent - 1) as usize]),
    };
    out.extend_from_slice(without_trailing_zeros(&plain).as_bytes());
}

fn without_trailing_zeros(number: &str) -> &str {
    number.trim_end_matches('0').trim_end_matches('.')
}

#[cfg(test)]
mod tests {
    fn printed(raw: u64, exponent_bits: u32, fraction_bits: u32) -> String {
        let mut text = Vec::new();
        super::write(raw, exponent_bits, fraction_bits, &mut text);
        String::from_utf8(text).unwrap()
    }

    /// The expected texts are those of C's `printf`, with `%.20e` from 1e9 up and else `%.20g`.
    #[test]
    fn finite_numbers_are_spelled_as_printf_does() {
        for (raw, expected) in [
            (0x3f80_0000, "1"),
            (0x3d80_0000, "0.0625"),
            (0x3900_0000, "0.0001220703125"),
            (0x3880_0000, "6.103515625e-05"),
            (0xc049_0fdb, "-3.1415927410125732422"),
            (0x3dcc_cccd, "0.10000000149011611938"),
            (0x38d1_b718, "0.00010000000474974513054"),
            (0x38d1_b717, "9.9999997473787516356e-05"),
            (0x4e6e_6b27, "999999936"),
            (0x4e6e_6b28, "1.00000000000000000000e+09"),
            (0x7f7f_ffff, "3.40282346638528859812e+38"),
            (0x0000_0001, "1.4012984643248170709e-45"),
        ] {
            assert_eq!(printed(raw, 8, 23), expected);
        }
        assert_eq!(printed(0x1 << 32, 11, 52), "2.1219957909652723151e-314");
        assert_eq!(printed(0x7fefffff << 32, 11, 52), "1.79769227765543015872e+308");
    }

    #[test]
    fn special_values_have_a_trailing_space() {
        let texts = [0x7c00, 0xfe00, 0x7c01, 0x8000, 0].map(|raw| printed(raw, 5, 10));
        assert_eq!(texts, ["+INF ", "-QNAN ", "+SNAN ", "-0.0 ", "0"]);
    }
}

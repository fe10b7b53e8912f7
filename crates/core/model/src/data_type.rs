//! The type of the values that an instruction works on.

/// How the bits of a value are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    /// As plain bits.
    Bits,
    /// As an integer without a sign.
    Unsigned,
    /// As an integer with a sign.
    Signed,
    /// As an integer whose sign the type does not tell.
    Integer,
    /// As a floating-point number.
    Float,
    /// As true or false.
    Predicate,
}

/// A type such as `f32`, `b128`, `bf16x2` or `e4m3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DataType {
    name: &'static str,
    /// How each element is read.
    pub number: Number,
    /// The size of each element.
    pub bits: u32,
    /// How many elements are packed together.
    pub elements: u32,
}

impl DataType {
    /// The type with a name of the form that the vendors share.
    pub fn named(name: &'static str) -> Self {
        let (element, elements) = match name.rsplit_once('x') {
            Some((element, count)) if !element.is_empty() => (element, count.parse().unwrap_or(1)),
            _ => (name, 1),
        };
        let digits = element.trim_start_matches(|c: char| c.is_ascii_lowercase());
        let letters = &element[..element.len() - digits.len()];
        let number = match letters {
            "b" => Number::Bits,
            "u" => Number::Unsigned,
            "s" => Number::Signed,
            "i" | "iu" => Number::Integer,
            "pred" => Number::Predicate,
            _ => Number::Float,
        };
        // The smallest floats are named by their exponent and mantissa, which a sign may precede.
        let field = |digits: &str| digits.parse::<u32>().ok();
        let bits = match digits.split_once('m') {
            Some((exponent, mantissa)) => {
                field(exponent).zip(field(mantissa)).map(|it| it.0 + it.1)
            }
            None => field(digits),
        };
        Self { name, number, bits: bits.unwrap_or(1) + u32::from(letters == "e"), elements }
    }

    /// The name that output uses.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// Whether it is that many floats of that many bits each.
    pub fn is_float(self, bits: u32, elements: u32) -> bool {
        (self.number, self.bits, self.elements) == (Number::Float, bits, elements)
    }
}

#[cfg(test)]
mod tests {
    use super::{DataType, Number};

    /// The sizes are those of "Fundamental Types" and "Alternate Floating-Point Data Formats" in
    /// the PTX manual. `xf32` and `iu8` are AMD's.
    #[test]
    fn a_name_tells_the_number_and_the_size() {
        for (name, wanted) in [
            ("b128", (Number::Bits, 128, 1)),
            ("s8x4", (Number::Signed, 8, 4)),
            ("iu8", (Number::Integer, 8, 1)),
            ("bf16x2", (Number::Float, 16, 2)),
            ("xf32", (Number::Float, 32, 1)),
            ("e4m3x4", (Number::Float, 8, 4)),
            ("e2m1", (Number::Float, 4, 1)),
            ("ue8m0", (Number::Float, 8, 1)),
            ("pred", (Number::Predicate, 1, 1)),
        ] {
            let it = DataType::named(name);
            assert_eq!((it.number, it.bits, it.elements), wanted, "{name}");
        }
    }
}

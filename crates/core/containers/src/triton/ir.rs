//! What the text of Triton's IR says of a variant: its parameters and the shapes of its tensors.

use std::collections::BTreeSet;

use isascope_model::Parameter;

/// A parameter of the kernel's function.
pub(super) struct Declaration<'ir> {
    pub(super) name: &'ir str,
    pub(super) type_name: &'ir str,
    /// What the compiler may assume of it, such as `tt.divisibility = 16 : i32`.
    pub(super) attributes: &'ir str,
}

impl Declaration<'_> {
    pub(super) fn parameter(&self) -> Parameter {
        let is_aligned = match self.attributes.split_once("tt.divisibility = ") {
            Some((_, rest)) => {
                let digits = rest.split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default();
                digits.parse::<u64>().ok().map(|divisor| divisor > 0 && divisor % 16 == 0)
            }
            None => Some(false),
        };
        let (name, type_name) = (Some(self.name.to_owned()), Some(self.type_name.to_owned()));
        Parameter { name, type_name, is_aligned }
    }
}

/// Reads `tt.func public @add(%x: !tt.ptr<f32> {...} loc(...), %n: i32 loc(...))`.
pub(super) fn declarations(source: &str) -> Option<Vec<Declaration<'_>>> {
    let signature = source.split_once("tt.func public @")?.1.lines().next()?.split_once('(')?.1;
    let declarations = signature.split('%').skip(1).map(|declaration| {
        let (name, rest) = declaration.split_once(": ")?;
        let end = [" {", " loc(", ", ", ")"].iter().filter_map(|mark| rest.find(mark)).min()?;
        // A type such as `!tt.ptr<f32, 1>` goes on past that end. The function's own attributes
        // come after a parenthesis.
        let own = rest.split(['(', ')']).next().unwrap_or_default();
        let braced = own.rsplit_once(" {").and_then(|(_, inner)| inner.split_once('}'));
        Some(Declaration {
            name,
            type_name: &rest[..end],
            attributes: braced.unwrap_or_default().0,
        })
    });
    declarations.collect()
}

pub(super) fn shapes(source: &str) -> BTreeSet<&str> {
    source.split("tensor<").skip(1).map(leading_shape).collect()
}

/// `128x64x` of `128x64xf32>`.
fn leading_shape(tensor: &str) -> &str {
    tensor.split(|c: char| !c.is_ascii_digit() && c != 'x').next().unwrap_or_default()
}

/// M, N and K of the matrix product with the most multiplications, and the first of equals. `None`
/// also if any product cannot be read, as that may be the largest.
pub(super) fn largest_dot(source: &str) -> Option<[u32; 3]> {
    let tiles = source.lines().filter_map(|line| {
        let (name, rest) =
            line.trim_start().strip_prefix('%')?.split_once(" = ")?.1.split_once(' ')?;
        ["tt.dot", "tt.dot_scaled"].contains(&name).then(|| tile(rest))
    });
    let tiles = tiles.collect::<Option<Vec<_>>>()?;
    tiles.into_iter().rev().max_by_key(|tile| tile.map(u128::from).iter().product::<u128>())
}

/// Reads `%a, %b, %c : tensor<MxKxf16> * tensor<KxNxf16> -> tensor<MxNxf32>`.
fn tile(operation: &str) -> Option<[u32; 3]> {
    let (operands, result) = operation.split_once(" -> ")?;
    let ([_, stored], [m, n]) = (first_matrix(operands)?, first_matrix(result)?);
    // Two values of 4 bits share a byte, along K unless the operation says otherwise.
    let is_packed = operands.contains("lhs = e2m1") && !operands.contains("lhs_k_pack = false");
    Some([m, n, stored.checked_mul(if is_packed { 2 } else { 1 })?])
}

/// The rows and columns of the first tensor in a text, without any batch before them.
fn first_matrix(text: &str) -> Option<[u32; 2]> {
    let mut sizes = leading_shape(text.split_once("tensor<")?.1).strip_suffix('x')?.rsplit('x');
    let columns = sizes.next()?.parse().ok()?;
    Some([sizes.next()?.parse().ok()?, columns])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn dot(left: &str, result: &str) -> String {
        format!(
            "  %0 = tt.dot %a, %b, %c : tensor<{left}xf16> * tensor<1x1xf16> -> tensor<{result}xf32>\n"
        )
    }

    #[test]
    fn the_tile_is_that_of_the_largest_product() {
        let (wide, deep) = (dot("128x16", "128x64"), dot("2x64x128", "2x64x32"));
        assert_eq!(largest_dot(&wide), Some([128, 64, 16]));
        assert_eq!(largest_dot(&[&*wide, &deep, &wide].concat()), Some([64, 32, 128]));
        assert_eq!(largest_dot("%0 = arith.addi %a, %b : tensor<8x8xi32> loc(\"tt.dot \")"), None);
        for unreadable in ["?x16", "16", "4294967296x16"] {
            assert_eq!(largest_dot(&(wide.clone() + &dot(unreadable, "8x8"))), None);
        }
    }

    #[test]
    fn a_scaled_product_counts_values_and_not_bytes() {
        let scaled = |format: &str, packing: &str, left: &str| {
            largest_dot(&format!(
                "%7 = tt.dot_scaled %x scale %s, %y, %c lhs = {format} rhs = bf16 {{fastMath = false{packing}}} : \
                 tensor<{left}xi8>, tensor<128x2xi8> * tensor<64x16xbf16> -> tensor<128x16xf32> loc(#loc17)"
            ))
        };
        assert_eq!(scaled("e4m3", "", "128x64"), Some([128, 16, 64]));
        assert_eq!(scaled("e2m1", "", "128x32"), Some([128, 16, 64]));
        assert_eq!(scaled("e2m1", ", lhs_k_pack = false", "64x64"), Some([128, 16, 64]));
    }

    #[test]
    fn a_parameter_is_aligned_by_its_own_attribute_alone() {
        let source = "tt.func public @k(%a: !tt.ptr<f32, 1> {tt.divisibility = 16 : i32} loc(\"a\"(#loc)), \
                      %b: i32 {tt.divisibility = 8 : i32}, %c: i64 {tt.divisibility = x}, %d: i32) \
                      attributes {tt.divisibility = 16 : i32} {";
        let all = declarations(source).unwrap();
        let aligned = Vec::from_iter(all.iter().map(|it| it.parameter().is_aligned));
        assert_eq!(aligned, [Some(true), Some(false), None, Some(false)]);
    }
}

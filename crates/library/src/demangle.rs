//! Mangled names as their source spells them.

use std::cell::RefCell;
use std::fmt;

use cpp_demangle::{DemangleOptions, ParseOptions, Symbol};
use isascope_model::{Parameter, stable_name};
use rustc_hash::FxHashMap;

/// Of the names that a thread remembers.
const MAX_KNOWN_BYTES: usize = 1 << 20;

/// Back references let a short name expand without bound. Real ones stay far below this.
const MAX_DEMANGLED_BYTES: usize = 1 << 20;

/// CUTLASS nests templates deeper than the demangler allows by default. This much still fits the
/// stack of an ordinary thread.
const MAX_RECURSION: u32 = 200;

/// The demangled name, or the name itself if it is not mangled or cannot be read. Neither has a
/// build's hash.
pub fn demangle(name: &str) -> String {
    // A library has each name once for every architecture.
    thread_local!(static KNOWN: RefCell<(FxHashMap<String, String>, usize)> = RefCell::default());
    KNOWN.with_borrow_mut(|(known, bytes)| {
        known.get(name).cloned().unwrap_or_else(|| {
            let demangled = work_out(name);
            *bytes += name.len() + demangled.len();
            if *bytes > MAX_KNOWN_BYTES {
                (*known, *bytes) = Default::default();
            }
            known.insert(name.to_owned(), demangled.clone());
            demangled
        })
    })
}

fn work_out(name: &str) -> String {
    let name = stable_name(name);
    rust(&name).or_else(|| cpp(&name)).unwrap_or_else(|| name.into_owned())
}

/// Rust's older scheme is valid C++ too, but ends in a hash.
fn rust(name: &str) -> Option<String> {
    let ending = name.len().checked_sub(20).and_then(|at| name.get(at..));
    (name.starts_with("_R") || ending.is_some_and(|end| end.starts_with("17h"))).then_some(())?;
    Some(format!("{:#}", rustc_demangle::try_demangle(name).ok()?))
}

fn cpp(mangled: &str) -> Option<String> {
    // Any other name could be read as a type: `f` as `float`.
    mangled.starts_with("_Z").then_some(())?;
    let parsing = ParseOptions::default().recursion_limit(MAX_RECURSION);
    let printing = DemangleOptions::new().recursion_limit(MAX_RECURSION);
    let mut text = Bounded(String::new());
    Symbol::new_with_options(mangled, &parsing)
        .ok()?
        .structured_demangle(&mut text, &printing)
        .ok()?;
    // nvcc makes up this namespace for static functions.
    Some(if mangled.contains("9_INTERNAL") { text.0.replace("_INTERNAL::", "") } else { text.0 })
}

struct Bounded(String);

impl fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        if self.0.len() > MAX_DEMANGLED_BYTES { Err(fmt::Error) } else { Ok(()) }
    }
}

/// The types in the parameter list that ends a demangled name.
pub fn parameters(demangled: &str) -> Vec<Parameter> {
    let Some(list) = demangled.strip_suffix(')') else { return Vec::new() };
    let (mut types, mut end, mut parentheses, mut angles) = (Vec::new(), list.len(), 0u32, 0u32);
    for (at, byte) in list.bytes().enumerate().rev() {
        match byte {
            b',' | b'(' if parentheses == 0 && angles == 0 => {
                types.push(list[at + 1..end].trim());
                end = at;
                if byte == b'(' {
                    let declared = types.iter().rev().filter(|name| !name.is_empty());
                    return declared
                        .map(|&name| Parameter {
                            type_name: Some(name.to_owned()),
                            ..Parameter::default()
                        })
                        .collect();
                }
            }
            b')' => parentheses += 1,
            b'(' => parentheses = parentheses.saturating_sub(1),
            b'>' if parentheses == 0 => angles += 1,
            b'<' if parentheses == 0 => angles = angles.saturating_sub(1),
            _ => {}
        }
    }
    Vec::new()
}

/// A kernel's parameters as its framework names them, or else as its signature types them.
pub(crate) fn declared(kernel: &isascope_model::Kernel, demangled: &str) -> Vec<Parameter> {
    kernel.launch.as_ref().map_or_else(|| parameters(demangled), |it| it.parameters.clone())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The right-hand sides are from `c++filt`.
    #[test]
    fn names_are_demangled_or_left_alone() {
        assert_eq!(demangle("_ZN2ns4gemmIfLi4EEEvPKT_"), "void ns::gemm<float, 4>(float const*)");
        assert_eq!(demangle("__nv_static_8__ab_Z_cu__Z1kPi"), "k(int*)");
        assert_eq!(demangle("_ZN4demo3add17h0123456789abcdefE"), "demo::add");
        for name in ["f", "add_kernel", "_Z", "_Z99short", ""] {
            assert_eq!(demangle(name), name);
        }
    }

    #[test]
    fn hostile_names_are_left_alone() {
        // Each parameter is a pair of the one before, so the text doubles 34 times.
        let doubling = (0..34).map(|n| char::from_digit(n, 36).unwrap().to_ascii_uppercase());
        let bomb =
            doubling.fold("_Z1f1PIiiE".to_owned(), |name, n| format!("{name}S_IS{n}_S{n}_E"));
        let deep = format!("_Z1f{}i", "P".repeat(100_000));
        for name in [bomb, deep] {
            assert!(demangle(&name) == name);
        }
    }

    #[test]
    fn parameter_types_are_split_at_the_outer_commas() {
        let types = |name| Vec::from_iter(parameters(name).into_iter().filter_map(|p| p.type_name));
        assert_eq!(
            types("void k<a(b)>(pair<int, x>*, void (*)(int, int), int)"),
            ["pair<int, x>*", "void (*)(int, int)", "int"]
        );
        assert!(types("k()").is_empty() && types("k").is_empty());
    }
}

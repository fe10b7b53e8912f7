//! Identifiers made from file names, and the check that none is used twice.

use std::collections::HashMap;

use crate::Error;

/// Keywords of C and C++, and names that a compiler or the generated code has taken.
const RESERVED: &str = "\
    _ _Alignas _Alignof _Atomic _BitInt _Bool _Complex _Generic _Imaginary _Noreturn _Pragma \
    _Static_assert _Thread_local alignas alignof and and_eq asm auto bitand bitor bool break case \
    catch char char16_t char32_t char8_t class co_await co_return co_yield compl concept const \
    const_cast consteval constexpr constinit continue decltype default delete do double \
    dynamic_cast else enum explicit export extern false float for friend goto if inline int long \
    mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public \
    register reinterpret_cast requires restrict return short signed sizeof static static_assert \
    static_cast struct switch template this thread_local throw true try typedef typeid typename \
    typeof typeof_unqual union unsigned using virtual void volatile wchar_t while xor xor_eq \
    NULL embedded_file errno linux main max_align_t nullptr_t offsetof ptrdiff_t size_t std \
    stderr stdin stdout unix";

/// An identifier for C, C++ and assembly: `a.ptx` gives `a_ptx`, `3x3.cl` gives `_3x3_cl`, and
/// `int` gives `int_`.
pub fn identifier(name: &str) -> String {
    let word = word(name, |character| character.is_ascii_alphanumeric());
    if RESERVED.split(' ').any(|reserved| reserved == word) { word + "_" } else { word }
}

/// The name with `_` for each character that is not `allowed`, and before a leading digit.
pub fn word(name: &str, allowed: impl Fn(char) -> bool) -> String {
    let lead = if name.chars().next().is_none_or(char::is_numeric) { "_" } else { "" };
    lead.chars().chain(name.chars().map(|it| if allowed(it) { it } else { '_' })).collect()
}

/// The symbols that are in use, each with what it belongs to.
#[derive(Default)]
pub struct Symbols<'a>(HashMap<String, &'a str>);

impl<'a> Symbols<'a> {
    /// Takes a symbol for `owner`, which is how an error will call it.
    pub fn claim(&mut self, symbol: String, owner: &'a str) -> Result<String, Error> {
        match self.0.insert(symbol.clone(), owner) {
            None => Ok(symbol),
            Some(first) => {
                Err(Error::SharedSymbol { symbol, first: first.into(), second: owner.into() })
            }
        }
    }
}

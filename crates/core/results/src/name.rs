//! Shorter forms of names, which with templates run to kilobytes.

use std::borrow::Cow;

use unicode_width::UnicodeWidthChar;

const ANONYMOUS: &str = "(anonymous namespace)";

/// Calls `visit` with each character outside template arguments, up to the parameter list.
/// Returns the name's range: without the return type and the parameters.
fn scan(demangled: &str, mut visit: impl FnMut(char)) -> std::ops::Range<usize> {
    let (mut start, mut angles, mut parentheses, mut literal_end) = (0, 0u32, 0u32, 0);
    for (at, c) in demangled.char_indices() {
        if c == '(' && angles == 0 && demangled[at..].starts_with(ANONYMOUS) {
            literal_end = at + ANONYMOUS.len();
        }
        let was_outside = angles == 0;
        match c {
            _ if at < literal_end => {}
            '(' if angles == 0 => return start..at,
            ' ' if angles == 0 && &demangled[..at] == "void" => start = at + 1,
            '(' => parentheses += 1,
            ')' => parentheses = parentheses.saturating_sub(1),
            // Within parentheses these are comparisons.
            '<' if parentheses == 0 => angles += 1,
            '>' if parentheses == 0 => angles = angles.saturating_sub(1),
            _ => {}
        }
        if was_outside || angles == 0 {
            visit(c);
        }
    }
    start..demangled.len()
}

/// `ns::gemm<float, 4>` of `void ns::gemm<float, 4>(float*)`.
pub fn without_signature(demangled: &str) -> &str {
    &demangled[scan(demangled, drop)]
}

/// `ns::gemm<…>` of `void ns::gemm<float, 4>(float*)`.
pub fn family(demangled: &str) -> String {
    let mut outline = String::new();
    let start = scan(demangled, |c| outline.push(c)).start;
    outline[start..].replace("<>", "<…>")
}

/// The name, or what stands for an empty one.
pub fn or_unnamed(name: &str) -> &str {
    if name.is_empty() { "(unnamed)" } else { name }
}

/// The text cut to `width` columns. Both ends are kept, as variants often differ at the end.
pub fn elide(text: &str, width: usize) -> Cow<'_, str> {
    let fitting_bytes = |characters: &mut dyn Iterator<Item = char>, mut left: usize| -> usize {
        let fits =
            |c: &char| left.checked_sub(c.width().unwrap_or(0)).map(|rest| left = rest).is_some();
        characters.take_while(fits).map(char::len_utf8).sum()
    };
    if fitting_bytes(&mut text.chars(), width) == text.len() {
        return Cow::Borrowed(text);
    }
    let tail_width = width / 3;
    let head = fitting_bytes(&mut text.chars(), width.saturating_sub(tail_width + 1));
    let tail = fitting_bytes(&mut text.chars().rev(), tail_width);
    Cow::Owned(format!("{}…{}", &text[..head], &text[text.len() - tail..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_found_between_return_type_and_parameters() {
        let name = "void (anonymous namespace)::k<a<int>, ((1)>(2)), void (*)(int)>(a<int>, int)";
        assert_eq!(
            without_signature(name),
            "(anonymous namespace)::k<a<int>, ((1)>(2)), void (*)(int)>"
        );
        assert_eq!(family(name), "(anonymous namespace)::k<…>");
        assert_eq!(family("plain(float*)"), "plain");
        assert_eq!(family("c_name"), "c_name");
    }

    #[test]
    fn eliding_keeps_both_ends_and_counts_columns() {
        assert_eq!(elide("abcdefghijkl", 9), "abcde…jkl");
        assert_eq!(elide("abcdefghi", 9), "abcdefghi");
        assert_eq!(elide("核函数核函数", 9), "核函…数");
    }
}

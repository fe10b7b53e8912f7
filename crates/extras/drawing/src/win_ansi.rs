//! The encoding of PDF's standard fonts: Windows code page 1252.

/// The characters of codes 0x80 to 0x9f, with NUL for the unused ones.
const HIGH: &str = "€\0‚ƒ„…†‡ˆ‰Š‹Œ\0Ž\0\0‘’“”•–—˜™š›œ\0žŸ";

/// The code that draws `character`, if there is one.
pub fn code(character: char) -> Option<u8> {
    if character.is_control() {
        return Some(b' ');
    }
    let high = || {
        (0x80..).zip(HIGH.chars()).find_map(|(code, known)| (known == character).then_some(code))
    };
    u8::try_from(character).ok().or_else(high)
}

/// `text` with each character that has no code written as its code point, such as `<U+03B1>`.
pub fn spelled_out(text: &str) -> String {
    let mut spelled = String::with_capacity(text.len());
    for character in text.chars() {
        match code(character) {
            Some(_) => spelled.push(character),
            None => spelled.push_str(&format!("<U+{:04X}>", u32::from(character))),
        }
    }
    spelled
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_follow_code_page_1252() {
        assert_eq!(['A', 'é', '€', '…', 'Ÿ'].map(code), [0x41, 0xe9, 0x80, 0x85, 0x9f].map(Some));
    }

    #[test]
    fn a_character_without_a_code_stays_visible() {
        assert_eq!(spelled_out("é→α"), "é<U+2192><U+03B1>");
    }
}

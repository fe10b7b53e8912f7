//! Finds the numbers in a text that count from one entry to the next.

use isascope_amdgpu_decode::template;

/// The first value, the step and the radix.
type Number = (i64, i64, u32);

/// Text whose numbers count in even steps.
pub struct Counter(Vec<(String, Option<Number>)>);

impl Counter {
    /// The one that gives `first` and then `second`.
    pub fn between(first: &str, second: &str) -> Option<Self> {
        let (first, second) = (numbers(first), numbers(second));
        let part = |((text, a), (other, b)): (&(&str, &str), &(&str, &str))| match (
            template::parse_number(a),
            template::parse_number(b),
        ) {
            _ if text != other => None,
            _ if a == b => Some((format!("{text}{a}"), None)),
            (Some((a, radix)), Some((b, _))) => Some((text.to_string(), Some((a, b - a, radix)))),
            _ => None,
        };
        let parts = first.iter().zip(&second).map(part).collect::<Option<Vec<_>>>()?;
        (first.len() == second.len() && parts.iter().any(|(_, number)| number.is_some()))
            .then_some(Self(parts))
    }

    pub fn spell<'out>(&self, steps: usize, out: &'out mut Vec<u8>) -> &'out [u8] {
        out.clear();
        for (text, number) in &self.0 {
            out.extend_from_slice(text.as_bytes());
            if let Some((first, step, radix)) = number {
                template::write_number(first + step * steps as i64, *radix, out);
            }
        }
        out
    }

    pub fn template(&self) -> String {
        let part = |(text, number): &(String, Option<Number>)| {
            let Some((first, step, radix)) = *number else { return text.clone() };
            let mut digits = Vec::new();
            template::write_number(first, radix, &mut digits);
            let step = if step == 1 { String::new() } else { format!("{step:+}") };
            format!("{text}{{{}{step}}}", String::from_utf8_lossy(&digits))
        };
        self.0.iter().map(part).collect()
    }
}

/// Each number with the text before it, and last the text after them all.
fn numbers(mut text: &str) -> Vec<(&str, &str)> {
    let mut parts = Vec::new();
    while let Some(digit) = text.find(|c: char| c.is_ascii_digit()) {
        let start = digit - usize::from(text[..digit].ends_with('-'));
        let len = match text[digit..].strip_prefix("0x") {
            Some(rest) => 2 + rest.bytes().take_while(u8::is_ascii_hexdigit).count(),
            None => text[digit..].bytes().take_while(u8::is_ascii_digit).count(),
        };
        parts.push((&text[..start], &text[start..digit + len]));
        text = &text[digit + len..];
    }
    parts.push((text, ""));
    parts
}

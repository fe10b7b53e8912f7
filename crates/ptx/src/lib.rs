//! The front end for PTX. It finds a module's target and the names of its kernels.

use isascope_model::{Arch, Kernel, Kind};

/// The architecture in a module's `.target`.
pub fn target(text: &[u8]) -> Option<Arch> {
    operands(text, b".target").next()?.0.parse().ok()
}

/// The `.entry` functions that a module defines.
pub fn kernels(text: &[u8]) -> Vec<Kernel> {
    let arch = target(text);
    let defined = operands(text, b".entry").filter(|(_, rest)| has_body(rest));
    let kernels = defined.map(|(name, _)| {
        let mut kernel = Kernel::new(name.to_owned(), Kind::Ptx, arch);
        kernel.is_entry = Some(true);
        kernel
    });
    kernels.collect()
}

/// The word after each use of a directive outside comments and strings, and the text after that.
fn operands<'text>(
    text: &'text [u8],
    directive: &'static [u8],
) -> impl Iterator<Item = (&'text str, &'text [u8])> {
    let mut scanned = 0;
    memchr::memmem::find_iter(text, directive).filter_map(move |at| {
        // Carries on from the last use, so the whole text is scanned once.
        while scanned < at {
            let next =
                memchr::memchr2(b'/', b'"', &text[scanned..at]).map_or(at, |skip| scanned + skip);
            scanned = if next == at { at } else { next + ignored_len(&text[next..]).max(1) };
        }
        let after = &text[at + directive.len()..];
        let rest = skip_blanks(after);
        let len = rest
            .iter()
            .take_while(|byte| byte.is_ascii_alphanumeric() || b"_$%".contains(byte))
            .count();
        let is_use = scanned == at && rest.len() < after.len() && len > 0;
        is_use.then(|| Some((str::from_utf8(&rest[..len]).ok()?, &rest[len..])))?
    })
}

/// The length of the comment or string that starts `text`, or 0.
fn ignored_len(text: &[u8]) -> usize {
    let (open, end) = match text {
        [b'/', b'/', rest @ ..] => (2, memchr::memchr2(b'\n', b'\r', rest)),
        [b'/', b'*', rest @ ..] => (2, memchr::memmem::find(rest, b"*/").map(|at| at + 2)),
        [b'"', rest @ ..] => (1, memchr::memchr2(b'"', b'\n', rest).map(|at| at + 1)),
        _ => return 0,
    };
    end.map_or(text.len(), |end| open + end)
}

fn skip_blanks(mut text: &[u8]) -> &[u8] {
    loop {
        text = text.trim_ascii_start();
        match ignored_len(text) {
            0 => return text,
            len => text = &text[len..],
        }
    }
}

/// A declaration ends in `;` right after its parameters, or before any body.
fn has_body(mut text: &[u8]) -> bool {
    let mut in_pragma = false;
    loop {
        text = skip_blanks(text);
        match text {
            [b'{', ..] => return true,
            [b';', ..] if in_pragma => in_pragma = false,
            [] | [b';', ..] => return false,
            _ if text.starts_with(b".entry") => return false,
            _ => in_pragma |= text.starts_with(b".pragma"),
        }
        text = &text[1..];
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_defined_entries_outside_comments_and_strings_are_kernels() {
        let text = br#"// .target sm_50
            .version 8.8
            .target sm_90a, debug
            .file 1 "/* .entry in_string() {"
            /* .entry in_comment() { } */
            .extern .entry declared(.param .u64 p);
            .visible .entry
                my$first /* ; */ (.param .u64 p) .pragma "nounroll"; { ret; }
            .func helper() { ret; }
            .entry second { ret; } // .entry last() {"#;
        let found = super::kernels(text);
        let names: Vec<&str> = found.iter().map(|kernel| kernel.name.as_str()).collect();
        assert_eq!(names, ["my$first", "second"]);
        assert_eq!(found[0].arch.unwrap().to_string(), "sm_90a");
    }
}

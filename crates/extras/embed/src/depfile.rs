//! Dependency files in the form that Make, Ninja and CMake all read.

use std::collections::HashSet;
use std::io::Write;
use std::path::Path;

use crate::Error;

/// Writes the rule that `target` depends on the `inputs`.
///
/// As with `gcc -MP`, each input also gets an empty rule, so that Make goes on when one is deleted.
pub fn write<'a>(
    out: &mut dyn Write,
    target: &Path,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<(), Error> {
    let mut seen = HashSet::new();
    let inputs = inputs.into_iter().filter(|&input| seen.insert(input));
    let inputs = inputs.map(escaped).collect::<Result<Vec<_>, _>>()?;
    let mut text = [&escaped(target)?[..], b":"].concat();
    text.extend(inputs.iter().flat_map(|input| [b" \\\n  ", &input[..]].concat()));
    text.push(b'\n');
    text.extend(inputs.iter().flat_map(|input| [b"\n", &input[..], b":\n"].concat()));
    Ok(out.write_all(&text)?)
}

fn escaped(path: &Path) -> Result<Vec<u8>, Error> {
    let bytes = path.as_os_str().as_encoded_bytes();
    if bytes.iter().any(u8::is_ascii_control) || bytes.ends_with(b"\\") {
        return Err(Error::Unspellable(path.to_owned()));
    }
    let mut text = Vec::new();
    for (at, &byte) in bytes.iter().enumerate() {
        match byte {
            // Backslashes are plain characters, except in a run before a space.
            b' ' => {
                let run = bytes[..at].iter().rev().take_while(|&&before| before == b'\\').count();
                text.resize(text.len() + run + 1, b'\\');
            }
            b'#' => text.push(b'\\'),
            // On Windows a colon can only be a drive's, which the tools know.
            b':' if !cfg!(windows) => text.push(b'\\'),
            b'$' => text.push(b'$'),
            _ => {}
        }
        text.push(byte);
    }
    Ok(text)
}

//! Tells AMDGPU assembly from other text.

use memchr::memmem;

/// Starts each part of what `clang -S` bundles for several targets.
pub(crate) const PART_START: &[u8] = b"# __CLANG_OFFLOAD_BUNDLE____START__ ";

/// Directives that only a whole program has.
const PROGRAM_MARKS: [&[u8]; 4] =
    [b".amdgcn_target", b".amdhsa_kernel", b".amdgpu_hsa_kernel", b".hsa_code_object_isa"];

const DIRECTIVE_PREFIXES: [&[u8]; 5] = [b".amdgcn", b".amdhsa_", b".amdgpu_", b".amd_", b".hsa_"];

const MNEMONIC_PREFIXES: [&[u8]; 11] = [
    b"s_",
    b"v_",
    b"ds_",
    b"buffer_",
    b"tbuffer_",
    b"global_",
    b"flat_",
    b"scratch_",
    b"image_",
    b"tensor_",
    b"cluster_",
];

/// The starts of mnemonics that need no register.
const BARE_MNEMONICS: [&[u8]; 9] = [
    b"s_endpgm",
    b"s_wait",
    b"s_nop",
    b"s_barrier",
    b"s_branch",
    b"s_cbranch",
    b"s_sleep",
    b"s_setprio",
    b"v_nop",
];

pub(crate) fn is_bundled(text: &[u8]) -> bool {
    text.trim_ascii_start().starts_with(PART_START)
}

/// Whether a text starts as a whole program does. A fragment may start with an instruction.
pub(crate) fn may_start(head: &[u8]) -> bool {
    let is_directive_or_label = |word: &[u8]| matches!(word, [b'.', b'a'..=b'z', ..] | [.., b':']);
    !head.contains(&0)
        && (is_disassembly(head)
            || statements(head).next().is_some_and(|(word, _)| is_directive_or_label(word)))
}

/// Whether it is clearly a whole program, and no file for others to include.
pub(crate) fn is_program(text: &[u8]) -> bool {
    let (mut has_mark, mut has_code) = (false, false);
    is_disassembly(text)
        || with_macro_depth(text).any(|(depth, word, rest)| {
            has_mark |= depth == 0 && PROGRAM_MARKS.contains(&word);
            has_code = has_code || word == b".include" || is_instruction((word, rest));
            has_mark && has_code
        })
}

/// Whether a kernel ends in it, outside any macro.
pub(crate) fn has_an_end(text: &[u8]) -> bool {
    with_macro_depth(text).any(|(depth, word, _)| depth == 0 && word == b"s_endpgm")
}

/// Each statement, with the number of macro definitions that are open.
fn with_macro_depth(text: &[u8]) -> impl Iterator<Item = (usize, &[u8], &[u8])> {
    let mut depth = 0_usize;
    statements(text).map(move |(word, rest)| {
        match word {
            b".macro" => depth += 1,
            b".endm" | b".endmacro" => depth = depth.saturating_sub(1),
            _ => {}
        }
        (depth, word, rest)
    })
}

/// Whether a text that the user named has any of it, or has nothing but what it includes.
pub(crate) fn is_fragment(text: &[u8]) -> bool {
    let is_ours = |(word, rest): (&[u8], &[u8])| {
        DIRECTIVE_PREFIXES.iter().any(|prefix| word.starts_with(prefix))
            || is_instruction((word, rest))
            || (word == b".include" && rest.starts_with(b"\""))
            || (word.ends_with(b":") && is_instruction(split_word(rest)))
    };
    let is_x86 = |(_, rest): (&[u8], &[u8])| {
        [b"%rax", b"%eax", b"%rsp", b"%rdi"].iter().any(|name| memmem::find(rest, *name).is_some())
    };
    statements(text).any(is_ours) && !statements(text).any(is_x86)
}

/// `llvm-objdump` starts with the file's name and format.
pub(crate) fn is_disassembly(text: &[u8]) -> bool {
    const FORMAT: &[u8] = b"file format elf64-amdgpu";
    let ends_line = |rest: &[u8]| {
        rest.iter().take_while(|&&it| it != b'\n' && it != b'\r').all(u8::is_ascii_whitespace)
    };
    memmem::find_iter(text, FORMAT).any(|at| ends_line(&text[at + FORMAT.len()..]))
}

fn is_instruction((word, operands): (&[u8], &[u8])) -> bool {
    let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let starts = |prefix: &&[u8]| {
        word.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
    };
    let has_register = || {
        let mut tokens = operands.split(|byte| b", \t".contains(byte));
        tokens.any(|token| match token {
            [b'v' | b's' | b'a', b'[' | b'0'..=b'9', ..] | b"m0" => true,
            _ => token.starts_with(b"vcc") || token.starts_with(b"exec"),
        })
    };
    MNEMONIC_PREFIXES.iter().any(starts)
        && word.iter().all(is_name)
        && !matches!(operands, [b'=' | b'(', ..] | [_, b'=', ..])
        && (BARE_MNEMONICS.iter().any(starts) || has_register())
}

fn split_word(line: &[u8]) -> (&[u8], &[u8]) {
    let end = line.iter().position(|byte| byte.is_ascii_whitespace() || b";/".contains(byte));
    let (word, rest) = line.split_at(end.unwrap_or(line.len()));
    (word, rest.trim_ascii())
}

/// The first word and the rest of each line that is not a comment.
fn statements(mut text: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    std::iter::from_fn(move || {
        loop {
            text = text.trim_ascii_start();
            if let Some(comment) = text.strip_prefix(b"/*") {
                text = &comment[memmem::find(comment, b"*/")? + 2..];
                continue;
            }
            let line;
            (line, text) = text.split_at(memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len()));
            match line {
                [] => return None,
                [b';' | b'#', ..] | [b'/', b'/', ..] => {}
                _ => return Some(split_word(line)),
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_program_is_taken_unasked() {
        let program = "/* a\n licence */\n.amdgcn_target \"gfx942\"\nk:\n s_endpgm\n";
        let listing = "\nk.co:\tfile format elf64-amdgpu\r\n";
        for (text, is_whole, is_named) in [
            (program, true, true),
            (listing, true, false),
            (".macro m\n.amdhsa_kernel k\ns_endpgm\n.endm\n", false, true),
            ("again: V_MOV_B32 v0, 1\n", false, true),
            (".include \"body.inc\"\n", false, true),
            (".include \"body.inc\"\nmovq %rdi, %rax\n", false, false),
            ("/*\n v_mov_b32 v0, 1\n*/\nv_total = v1;\ns_wait (1);\n", false, false),
        ] {
            let text = text.as_bytes();
            assert_eq!(
                (may_start(text) && is_program(text), is_fragment(text)),
                (is_whole, is_named)
            );
        }
    }
}

//! Seeded changes to real kernels. Renaming and moving show no hunk, and nothing else is hidden.

use std::fs;

use fastrand::Rng;
use isascope_library::diff::DiffOptions;
use isascope_library::{Decoder, Kernel, Reader};
use isascope_results::types::{KernelDiff, Place};
use regex::{Captures, Regex};

use super::{attempt, compared, rows};
use crate::files::{built, bytes, find, sample};
use crate::support::{for_arch, instructions, memory, read};

/// Where a kernel's code starts in its cubin.
pub fn place_of(cubin: &[u8], kernel: &Kernel) -> usize {
    let digits = String::from_iter(instructions(kernel).into_iter().map(|it| it.bytes.unwrap()));
    let byte = |at: usize| u8::from_str_radix(&digits[2 * at..][..2], 16).unwrap();
    find(cubin, &Vec::from_iter((0..digits.len() / 2).map(byte)))
}

/// The text of each instruction of a cubin's first kernel.
fn texts(cubin: &[u8]) -> Vec<String> {
    let kernel = Reader::new().open_bytes("k", cubin.to_vec()).next().unwrap().unwrap();
    let listing = kernel.disassemble(Decoder::Own).unwrap();
    listing.code().iter().map(|it| listing.text(it).to_owned()).collect()
}

/// Cubins, each with the place of its first kernel. They have loops, spills, guards and calls.
fn cubins() -> Vec<(Vec<u8>, usize)> {
    let with_place = |cubin: Vec<u8>| {
        let place = place_of(&cubin, &read(memory(cubin.clone()))[0]);
        (cubin, place)
    };
    [
        fs::read(sample("filters.cubin")).unwrap(),
        bytes("lines/divide.cubin"),
        bytes("branches.cubin"),
    ]
    .map(with_place)
    .into()
}

#[track_caller]
fn assert_no_hunks(kernel: &KernelDiff, status: &str) {
    assert_eq!((kernel.status, rows(kernel)), (status, vec![]));
}

#[track_caller]
fn assert_shown(kernel: &KernelDiff, is_it: impl Fn(&Place) -> bool, what: &str) {
    assert_eq!(kernel.status, "changed", "{what}");
    assert!(
        rows(kernel).iter().any(|row| row.new.as_ref().is_some_and(&is_it)),
        "{what}: {kernel:#?}"
    );
}

#[test]
fn sass_in_other_registers_has_no_hunks() {
    let register = ascii_regex(r"\bR(\d+)");
    for (seed, (cubin, place)) in cubins().into_iter().enumerate() {
        // Groups of four keep the alignment of wide operands. R1 is the stack pointer.
        let mut groups = Vec::from_iter(1..60u8);
        Rng::with_seed(seed as u64).shuffle(&mut groups);
        let renamed = |number: u8| {
            groups
                .get((number as usize / 4).wrapping_sub(1))
                .map_or(number, |group| 4 * group + number % 4)
        };
        let rename = |found: &Captures<'_>| format!("R{}", renamed(found[1].parse().unwrap()));
        let wanted = Vec::from_iter(
            texts(&cubin).iter().map(|text| register.replace_all(text, rename).into_owned()),
        );
        // Which of these four bytes are registers shows in the text.
        let (mut new, mut is_done) = (cubin.clone(), vec![false; wanted.len()]);
        for fields in 0..16 {
            let mut trial = cubin.clone();
            for word in trial[place..].chunks_exact_mut(16).take(wanted.len()) {
                let chosen =
                    [2, 3, 4, 8].into_iter().enumerate().filter(|(bit, _)| fields >> bit & 1 == 1);
                chosen.for_each(|(_, at)| word[at] = renamed(word[at]));
            }
            for (index, text) in texts(&trial).iter().enumerate().take(wanted.len()) {
                if *text == wanted[index] && !std::mem::replace(&mut is_done[index], true) {
                    new[place + 16 * index..][..16]
                        .copy_from_slice(&trial[place + 16 * index..][..16]);
                }
            }
        }
        assert_eq!(texts(&new), wanted);
        assert_no_hunks(&compared(&cubin, &new)[0], "renamed-registers");
    }
}

#[test]
fn no_flipped_bit_of_sass_is_hidden() {
    let (mut rng, mut checked) = (Rng::with_seed(6), 0);
    let result = ascii_regex(r"^((?:@\S+ )?\S+ )(?:U?[RP]\w+,? ?)+?");
    let numbers = ascii_regex(r"\b(U?[RP])\d+");
    for (cubin, place) in cubins() {
        let before = texts(&cubin);
        for _ in 0..70 {
            let (index, bit, mut new) =
                (rng.usize(..before.len() - 1), rng.usize(12..105), cubin.clone());
            new[place + 16 * index + bit / 8] ^= 1 << (bit % 8);
            let (old_text, text) = (&before[index], texts(&new).swap_remove(index));
            // A result that nothing reads can go anywhere, and a known instruction has a text.
            let shape = |text: &str| numbers.replace_all(text, "$1").into_owned();
            let is_result = shape(old_text) == shape(&text)
                && result.replace(old_text, "$1") == result.replace(&text, "$1");
            if *old_text == text || is_result || text.starts_with(".unknown") {
                continue;
            }
            let inputs = [memory(cubin.clone()), memory(new)];
            let kernel = &attempt(inputs, &DiffOptions::default()).0.unwrap().kernels[0];
            assert_shown(
                kernel,
                |it| it.offset as usize == 16 * index,
                &format!("{old_text} to {text}"),
            );
            checked += 1;
        }
    }
    assert!(checked > 50, "{checked}");
}

/// The reduction of `saxpy.hip` as assembly, with its VGPRs from `first` on.
fn amd_lines(arch: &str, first: u32) -> Vec<String> {
    let kernel = &for_arch(arch, sample("saxpy.hipfb"))[1];
    let register = ascii_regex(r"\bv(?:(\d+)|\[(\d+):(\d+)\])");
    let shift = |found: &Captures<'_>| {
        let number = |group: usize| found[group].parse::<u32>().unwrap() + first;
        if found.get(1).is_some() {
            format!("v{}", number(1))
        } else {
            format!("v[{}:{}]", number(2), number(3))
        }
    };
    let mut lines = vec![
        format!(".amdgcn_target \"amdgcn-amd-amdhsa--{arch}\""),
        format!("k: v_mov_b32 v{first}, v0"),
    ];
    for instruction in instructions(kernel) {
        let text = register.replace_all(&instruction.text, shift);
        let text = match instruction.target {
            Some(target) => format!("{} .L{first}_{target}", text.split(' ').next().unwrap()),
            None => text.into_owned(),
        };
        lines.push(format!(".L{first}_{}: {text}", instruction.offset));
    }
    // With a descriptor it is known that no other VGPR holds anything at the start.
    let accumulators = if arch == "gfx942" { ".amdhsa_accum_offset 64\n" } else { "" };
    lines.push(format!(".rodata\n.amdhsa_kernel k\n.amdhsa_user_sgpr_kernarg_segment_ptr 1\n.amdhsa_next_free_vgpr 64\n.amdhsa_next_free_sgpr 32\n{accumulators}.end_amdhsa_kernel"));
    lines
}

#[test]
fn amd_code_in_other_registers_and_with_other_labels_has_no_hunks() {
    for arch in ["gfx942", "gfx1100"] {
        let [old, new] = [8, 24].map(|first| amd_lines(arch, first).join("\n"));
        assert_no_hunks(&compared(old, new)[0], "renamed-registers");
    }
}

/// A pattern, and what becomes of its group.
type Edit = (&'static str, fn(&str) -> String);

/// Replaces the group of a pattern on random lines, in a build whose registers are renamed too.
fn assert_none_hidden(old: &str, lines: &[String], edits: &[Edit]) {
    let mut rng = Rng::with_seed(6);
    for (pattern, edit) in edits {
        let pattern = ascii_regex(pattern);
        let mut places = Vec::from_iter(
            (0..lines.len())
                .filter_map(|at| Some((at, pattern.captures(&lines[at])?.get(1)?.range()))),
        );
        assert!(!places.is_empty(), "{pattern}");
        rng.shuffle(&mut places);
        for (at, range) in places.into_iter().take(8) {
            let mut new = lines.to_vec();
            new[at].replace_range(range.clone(), &edit(&lines[at][range]));
            assert_shown(
                &compared(old, new.join("\n"))[0],
                |it| it.line == Some(at as u32 + 1),
                &new[at],
            );
        }
    }
}

fn other_number(text: &str) -> String {
    (text.parse::<u32>().unwrap() ^ 1).to_string()
}

#[test]
fn no_edit_of_amd_code_is_hidden() {
    for arch in ["gfx942", "gfx1100"] {
        assert_none_hidden(
            &amd_lines(arch, 8).join("\n"),
            &amd_lines(arch, 24),
            &[
                (r": v_\S+ \S+ (\d+),", other_number),
                (r": v_\S+ .*, v(\d+)$", other_number),
                (r": ds_\w+_b32 v\d+, v(\d+)", other_number),
                (r": v_cmpx?_(gt)_", |_| "ge".into()),
                (r": s_cbranch_exec(z)", |_| "nz".into()),
                (r": global_\w+ .*()$", |_| " offset:4".into()),
            ],
        );
    }
}

#[test]
fn ptx_can_be_renumbered_and_no_edit_of_it_is_hidden() {
    let old = fs::read_to_string(built("lines/divide.ptx")).unwrap();
    let register = ascii_regex(r"%(r|rd|f|p)(\d+)\b");
    let new = register.replace_all(&old, |it: &Captures<'_>| {
        format!("%{}{}", &it[1], it[2].parse::<u32>().unwrap() + 100)
    });
    let new = ascii_regex(r"<\d+>").replace_all(&new, "<999>").replace("$L__BB", "L");
    compared(&old, &new).iter().for_each(|kernel| assert_no_hunks(kernel, "renamed-registers"));
    assert_none_hidden(
        &old,
        &Vec::from_iter(new.lines().map(str::to_owned)),
        &[
            (r"^\s+[a-z].*, (\d+);", other_number),
            (r"^\s+(?:add|mul|div|rem)\..*, %\w+?(\d{3});", other_number),
            (r"^\s+ld\.(global)", |_| "volatile.global".into()),
        ],
    );
}

/// The program has no Unicode tables, and a test that added them would hide a pattern that needs them.
fn ascii_regex(pattern: &str) -> Regex {
    let classes = [
        (r"\d", "[0-9]"),
        (r"\w", "[0-9A-Za-z_]"),
        (r"\S", "[^[:space:]]"),
        (r"\s", "[[:space:]]"),
        (r"\b", r"(?-u:\b)"),
    ];
    Regex::new(
        &classes.iter().fold(pattern.to_owned(), |text, (class, ascii)| text.replace(class, ascii)),
    )
    .unwrap()
}

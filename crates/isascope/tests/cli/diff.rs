//! The flags and formats of `diff`.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::support::{Scratch, assert_contains, built, bytes, fields_of, isascope, sample, text};

const BODY: &str =
    "global_load_dword v4, v[0:1], off | v_mov_b32 v5, 3 | v_mov_b32 v6, 4 | s_waitcnt vmcnt(0)
    v_sub_u32 v7, v4, v5 | v_mul_lo_u32 v7, v7, v6 | global_store_dword v[0:1], v7, off";

/// AMD assembly with a function for each name and body. `|` stands for a new line.
fn assembly(functions: &[(&str, &str)]) -> String {
    let function = |(name, body): &(&str, &str)| {
        format!(
            ".type \"{name}\",@function\n\"{name}\":\n{}\ns_endpgm\n",
            body.replace(" | ", "\n")
        )
    };
    format!(
        ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\n.text\n{}",
        String::from_iter(functions.iter().map(function))
    )
}

fn pair(scratch: &Scratch, old: impl AsRef<[u8]>, new: impl AsRef<[u8]>) -> [PathBuf; 2] {
    [scratch.write("old", old), scratch.write("new", new)]
}

/// The rows of a kernel's hunks.
pub fn rows(kernel: &Value) -> Vec<&Value> {
    kernel["hunks"].as_array().unwrap().iter().flat_map(|hunk| hunk.as_array().unwrap()).collect()
}

#[test]
fn the_text_tells_of_unknown_instructions() {
    let (scratch, body) = (Scratch::new(), format!("{BODY} | .long 0xffffffff"));
    let [old, new] =
        pair(&scratch, assembly(&[("k", &body)]), assembly(&[("k", &body.replace("v7", "v9"))]));
    let text = isascope("diff").arg(old).arg(new).finish().stdout;
    assert_contains(
        &text,
        &["1 changed", "uncertain: 2 instructions whose registers are not known"],
    );
}

#[test]
fn two_kernels_of_one_file_can_be_chosen() {
    let run = |flags: &str| isascope(&format!("diff {flags}")).arg(sample("spill.fatbin"));
    assert_eq!(
        run("--old tally@sm_80 --new reverse@sm_90").fields("name arch status paired_by"),
        ["reverse sm_90 changed request"]
    );
    assert_contains(&run("--old tally --new reverse").error(), &["matches 4 kernels"]);
    assert_contains(&run("").error(), &["the old build and the new"]);
}

#[test]
fn every_format_shows_the_change_and_keeps_names_inert() {
    let (scratch, name) = (Scratch::new(), "k|`@all<b>");
    let [old, new] =
        pair(&scratch, assembly(&[(name, BODY)]), assembly(&[(name, &BODY.replace(", 3", ", 8"))]));
    let text = |flags: &str| isascope(&format!("diff {flags}")).arg(&old).arg(&new).stdout();
    let hunk = "@@ line 6 @@\n- line 6  v_mov_b32_e32 v5, 3\n+ line 6  v_mov_b32_e32 v5, 8\n";
    assert_contains(&text("-U0"), &["1 kernel: 1 changed", hunk]);
    assert!(text("-U0 --format unified").ends_with(hunk));
    assert_contains(&text("--format side-by-side"), &["v5, 3", " | line 6  v_mov_b32_e32 v5, 8"]);
    assert_contains(
        &text("-U0 --format markdown"),
        &["| `` k\\|`@all<b> `` | gfx942 | changed |", &format!("```diff\n{hunk}```")],
    );
    assert_contains(&text("--format csv"), &["id,name,demangled,arch,status,", ",gfx942,changed,"]);
    assert!(!text("--summary").contains("@@"));
    let kernels = isascope("diff").arg(&old).arg(&new).kernels();
    assert_eq!(fields_of(&kernels, "status paired_by ambiguous"), ["changed name false"]);
    let row = rows(&kernels[0])[0];
    assert_eq!([&row["change"], &row["new"]["text"]], ["replaced", "v_mov_b32_e32 v5, 8"]);
}

#[test]
fn git_can_call_it() {
    let call = |old: PathBuf, new: PathBuf| {
        isascope("diff k.cubin").arg(old).arg("1a").arg("100644").arg(new).arg("2b").arg("100644")
    };
    assert!(
        call("/dev/null".into(), built("frames.cubin"))
            .stdout()
            .starts_with("k.cubin: 2 kernels: 2 added")
    );
    let outcome = call(sample("spill.cu"), sample("reduce.cu")).finish();
    assert_eq!((outcome.status, outcome.stderr.as_str()), (0, "note: k.cubin has no GPU code\n"));
}

#[test]
fn a_build_that_cannot_be_read_is_not_taken_for_empty() {
    let scratch = Scratch::new();
    let [old, new] = pair(&scratch, bytes("frames.cubin"), &bytes("frames.cubin")[..900]);
    assert_contains(
        &isascope("diff --exit-code").arg(&old).arg(&new).error(),
        &["truncated", "new"],
    );
    assert_contains(&isascope("diff -o").arg(&old).arg(&old).arg(&old).error(), &["also an input"]);
    assert_eq!(fs::read(old).unwrap(), bytes("frames.cubin"));
}

#[test]
fn the_exit_code_tells_of_a_change_and_each_format_names_a_setting() {
    let (scratch, old) = (Scratch::new(), built("amd/acc.gfx942.hsaco"));
    isascope("diff --exit-code").arg(&old).arg(built("amd/acc.gfx942.s")).stdout();
    let edited =
        text("amd/acc.gfx942.s").replace("float_denorm_mode_32 3", "float_denorm_mode_32 0");
    let new = scratch.write("new.s", edited);
    for format in ["text", "markdown", "csv"] {
        let outcome =
            isascope("diff --exit-code --format").arg(format).arg(&old).arg(&new).finish();
        assert_eq!(outcome.status, 1);
        assert_contains(&outcome.stdout, &["float_denorm_mode_32 3 → 0"]);
    }
}

#[test]
fn a_kernel_that_cannot_launch_gets_no_verdict_unless_its_own_bounds_would_do() {
    let run = |flags: &str| {
        isascope(&format!("diff --summary --old naive --new register_tiles {flags}"))
            .arg(sample("steps.cubin"))
    };
    let hot_loop = |flags| run(flags).kernels().remove(0)["hot_loop"].take();
    // A block of sm_90 can have 227 KiB, and only the new kernel has static shared memory on top.
    let too_much = "--dynamic-shared 232448";
    assert_contains(&run(too_much).stdout(), &["\nThe new kernel cannot launch;"]);
    assert!(hot_loop(too_much).is_null());
    // The new kernel has launch bounds of 256 threads.
    assert_contains(
        &run("--threads 32,32").stdout(),
        &["It helped", "The new kernel cannot launch with"],
    );
    assert_eq!(hot_loop("--threads 32,32")["new"], hot_loop("")["new"]);
}

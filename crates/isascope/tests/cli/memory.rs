//! `isascope memory`, and what the other commands print of accesses.

use crate::support::{Scratch, assert_contains, fields_of, isascope, sample};

fn on_sample(arguments: &str) -> crate::support::Run {
    isascope(arguments).arg(sample("transpose.cubin"))
}

#[test]
fn accesses_that_are_alike_share_a_row() {
    let rows = |flags| {
        let text = on_sample(&format!("memory -k tiled --threads 32,8 {flags}")).stdout();
        assert_contains(
            &text,
            &["blocks of 32x8 threads;", "16 accesses in 1 kernel: 4 with bank conflicts."],
        );
        text.lines()
            .filter(|it| it.contains("32!") && it.contains("lanes are 128 bytes apart"))
            .count()
    };
    assert_eq!([rows(""), rows("--long")], [1, 4]);
}

#[test]
fn json_and_csv_have_every_access() {
    let kernels = on_sample("memory -k tiled --threads 32,8").kernels();
    let accesses = kernels[0]["accesses"].as_array().unwrap();
    assert_eq!(fields_of(&accesses[8..9], "space cost ideal ways"), ["shared 32.0 1.0 32"]);
    let lanes = Vec::from_iter(
        accesses[8]["lanes"].as_array().unwrap().iter().map(|it| it.as_u64().unwrap()),
    );
    assert_eq!(lanes, Vec::from_iter((0..32).map(|lane| 128 * lane)));
    let csv = on_sample("memory -k tiled --threads 32,8 --format csv").stdout();
    assert_eq!(
        (csv.lines().count(), csv.matches("bank-conflicts").count()),
        (1 + accesses.len(), 4)
    );
}

#[test]
fn a_bad_shape_or_argument_is_refused() {
    for (flags, cause) in [
        ("--threads 32,0", "32,0"),
        ("--threads 1,2,3,4", "1,2,3,4"),
        ("--arg n", "NAME=VALUE"),
        ("--arg 2=x", "not an integer"),
    ] {
        assert_contains(&on_sample(&format!("memory {flags}")).error(), &[cause]);
    }
    assert_contains(
        &on_sample("memory --threads 32,64").finish().stderr,
        &["no block has more than 1024"],
    );
    for command in ["memory", "explain", "check --forbid-findings uncoalesced -k padded"] {
        let outcome = on_sample(&format!("{command} --threads 32,8 --arg n=4")).finish();
        assert_eq!(outcome.status, 2, "{command}");
        assert_contains(&(outcome.stdout + &outcome.stderr), &["n=4 names no argument"]);
    }
}

#[test]
fn explain_gives_the_remedy_that_it_checked() {
    let text = on_sample("explain -k tiled --threads 32,8").stdout();
    assert_contains(
        &text,
        &["Bank conflicts, 32-way", "pad each row of 128 bytes by 4 bytes", "checked:"],
    );
}

#[test]
fn a_rule_gives_the_shape_and_the_arguments() {
    let scratch = Scratch::new();
    let status = |rule: &str| {
        let limits = scratch
            .write("limits.toml", format!("[[rule]]\nforbid-findings = \"uncoalesced\"\n{rule}\n"));
        on_sample("check -k naive").arg("--limits").arg(limits).finish().status
    };
    assert_eq!(["threads = [32, 8]", "threads = [32, 8]\nargs = [\"2=1\"]"].map(status), [1, 0]);
}

#[test]
fn diff_says_what_became_of_a_conflict() {
    let scratch = Scratch::new();
    let [old, new] = [128, 132].map(|step| {
        let text = format!(
            ".amdgcn_target \"amdgcn-amd-amdhsa--gfx906\"\n.type k,@function\nk:\nv_mul_u32_u24 v1, {step}, v0\n\
             ds_read_b32 v2, v1\ns_endpgm\n.rodata\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr 4\n\
             .amdhsa_next_free_sgpr 4\n.end_amdhsa_kernel\n"
        );
        scratch.write(&format!("{step}/k.s"), text)
    });
    assert_contains(
        &isascope("diff").arg(old).arg(new).finish().stdout,
        &["bank conflicts 32-way to none"],
    );
}

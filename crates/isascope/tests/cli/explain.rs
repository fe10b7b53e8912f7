//! `explain` on committed files. `vendor::explain` compiles a kernel and a twin for each finding.

use serde_json::Value;

use crate::support::{
    Scratch, assert_contains, built, bytes, fields_of, isascope, sample, squeezed,
};

pub fn findings(kernel: &Value) -> &[Value] {
    kernel["findings"].as_array().unwrap()
}

/// However little it weighs.
pub fn finding<'kernel>(kernel: &'kernel Value, kind: &str) -> Option<&'kernel Value> {
    let minor = kernel["minor_findings"].as_array().unwrap();
    findings(kernel).iter().chain(minor).find(|finding| finding["kind"] == kind)
}

#[test]
fn json_and_text_have_the_findings_and_their_causes() {
    let kernel = isascope("explain").arg(sample("filters.cubin")).kernels().remove(0);
    let spills = &findings(&kernel)[0];
    assert_eq!(
        fields_of(std::slice::from_ref(spills), "kind severity loop_depth"),
        ["spills high 1"]
    );
    // The source has 40 sums, all updated on line 10.
    let most = &spills["spills"]["cause"]["values"][0];
    assert_eq!((&most["registers"], &most["source"]["line"]), (&40.into(), &10.into()));
    // An iteration loads a float and ten float4.
    assert_eq!(kernel["inner_loop"]["memory"]["global"]["bytes"], 164);

    let text = isascope("explain").arg(sample("filters.cubin")).stdout();
    assert_contains(
        &text,
        &["filters.cu:10  sum.x += x * tap.x", "the kernel has 32", "try: ", "static analysis"],
    );
    let tuned = isascope("explain -k saxpy").arg(sample("saxpy.hipfb")).stdout();
    assert_contains(&tuned, &["no findings", "0 findings in 2 kernels"]);
}

#[test]
fn findings_are_ranked_and_can_be_cut() {
    let csv = isascope("explain --format csv --dynamic-shared 999999")
        .arg(sample("filters.cubin"))
        .stdout();
    let rows = Vec::from_iter(
        csv.lines().skip(1).map(|row| Vec::from_iter(row.split(',').skip(1).take(3)).join(" ")),
    );
    assert_eq!(rows[..2], ["1 cannot-launch error", "2 spills high"]);
    let worst = isascope("explain --min-severity high")
        .arg(sample("filters.cubin"))
        .arg(built("frames.cubin"))
        .kernels();
    assert_eq!(
        (fields_of(&worst, "name"), findings(&worst[0]).len()),
        (vec!["filters".to_owned()], 1)
    );
}

#[test]
fn mutated_code_never_crashes_an_analysis() {
    let scratch = Scratch::new();
    let mut rng = fastrand::Rng::with_seed(5);
    let seeds = [
        "calls.cubin",
        "frames.cubin",
        "amd/v5.hsaco",
        "amd/v6.hsaco",
        "lines/divide.ptx",
        "lines/wave.s",
    ];
    for (number, name) in seeds.iter().cycle().take(600).enumerate() {
        let mut content = bytes(name);
        for _ in 0..rng.usize(1..24) {
            let at = rng.usize(..content.len());
            match content[at] {
                b'0'..=b'9' => content[at] = rng.u8(b'0'..=b'9'),
                _ if name.contains("lines/") => {}
                _ => content[at] ^= 1 << rng.u8(..8),
            }
        }
        scratch.write(&format!("{number}-{}", name.replace('/', "-")), content);
    }
    for command in [
        "explain --long",
        "cycles",
        "live --format json",
        "live --source",
        "waits",
        "graph",
        "disasm --live --deps",
    ] {
        let outcome = isascope(command).arg(scratch.root()).finish();
        assert!(
            matches!(outcome.status, 0 | 2) && outcome.stdout.len() > 50_000,
            "{command}: {}",
            outcome.stderr
        );
    }
}

#[test]
fn about_prints_the_manuals_text_of_every_kind() {
    let manual = std::fs::read_to_string(sample("../docs/reference/findings.md")).unwrap();
    let (sections, list) = (manual.split("\n## ").skip(1), isascope("explain --about").stdout());
    assert_eq!(sections.clone().count(), isascope_analysis::findings::Detail::NAMES.len());
    for section in sections {
        let kind = section.lines().next().unwrap();
        let printed = isascope("explain --about").arg(kind).stdout();
        assert_eq!(squeezed(&printed), squeezed(&section.replace("**", "")));
        assert_contains(&list, &[&format!("\n{kind} ")]);
    }
    assert_contains(&isascope("explain --about spill").error(), &["similar", "'spills'"]);
    assert_contains(&isascope("explain --about spills k.cubin").error(), &["cannot be used"]);
    assert_contains(&isascope("explain").error(), &["<PATH>"]);
}

#[test]
fn assembly_has_lines_of_its_own_and_so_needs_no_note() {
    let outcome = isascope("explain").arg(sample("axpy.s")).finish();
    assert_contains(&outcome.stdout, &["line 16 v_fmac_f32_e32"]);
    assert_eq!(outcome.stderr, "");
}

//! `check`: limits, and the GPUs that code runs on.
//!
//! The figures of `frames.cubin` are those of `ptxas -v`, and AMD's those of `llvm-readelf --notes`.

mod baseline;
#[cfg(unix)]
mod property;
mod runs_on;

use std::path::Path;

use serde_json::Value;

use crate::support::{Outcome, Scratch, assert_contains, built, bytes, isascope, sample};

fn check(flags: &str, input: &Path) -> Outcome {
    isascope(&format!("check {flags}")).arg(input).finish()
}

fn json(flags: &str, input: &Path) -> Value {
    serde_json::from_str(&check(&format!("{flags} --format json"), input).stdout).unwrap()
}

#[test]
fn each_limit_holds_and_fails_from_flags_and_from_a_file() {
    let scratch = Scratch::new();
    for (file, kernel, limit, holds, fails) in [
        ("frames.cubin", "crowded", "max-registers", "32", "31"),
        ("frames.cubin", "crowded", "max-spill-bytes", "84", "83"),
        ("frames.cubin", "table", "max-stack", "256", "255"),
        // 20,000 bytes and the driver's 1,024 let 11 blocks of 4 warps share 228 KiB, less a granule each.
        ("bounds.cubin", "bounded", "max-shared", "21024", "21023"),
        ("bounds.cubin", "bounded", "min-occupancy", "44", "45"),
        ("bounds.cubin", "bounded", "max-code", "512", "511"),
        ("frames.cubin", "table", "require", "STL", "HMMA"),
        ("frames.cubin", "table", "forbid", "HMMA", "STL"),
        ("frames.cubin", "table", "forbid-findings", "spills", "local-array"),
        ("frames.cubin", "crowded", "forbid-findings", "high", "medium"),
        ("amd/acc.gfx942.hsaco", "acc", "max-registers", "128", "127"),
        ("amd/acc.gfx942.hsaco", "acc", "max-sgprs", "8", "7"),
        ("amd/acc.gfx942.hsaco", "acc", "min-occupancy", "4", "5"),
        ("amd/v5.hsaco", "^spill$", "max-spill-bytes", "48", "47"),
    ] {
        for (value, status) in [(holds, 0), (fails, 1)] {
            let by_flag = check(&format!("-k {kernel} --{limit} {value}"), &built(file));
            assert_eq!(
                by_flag.status, status,
                "{limit} {value}: {}{}",
                by_flag.stdout, by_flag.stderr
            );
            assert_eq!(by_flag.stdout.contains(&format!("failed {limit}: ")), status == 1);
            let value =
                if value.parse::<u32>().is_ok() { value.to_owned() } else { format!("'{value}'") };
            let rules = scratch
                .write("limits.toml", format!("[[rule]]\nkernel = '{kernel}'\n{limit} = {value}"));
            assert_eq!(
                check(&format!("--limits {}", rules.display()), &built(file)).stdout,
                by_flag.stdout
            );
        }
    }
}

#[test]
fn a_stack_is_not_a_spill() {
    assert_eq!(check("--no-spills -k table", &built("frames.cubin")).status, 0);
    let outcome = check("--no-spills", &built("frames.cubin"));
    assert_eq!(outcome.status, 1);
    assert_contains(
        &outcome.stdout,
        &[
            "crowded  sm_90\n  failed no-spills: spills 84 bytes  frames.cu:",
            "Failed: 2 kernels checked, 1 failed",
        ],
    );
    assert_eq!(check("--no-spills", &built("amd/v5.hsaco")).status, 1);
}

#[test]
fn a_rule_is_for_its_kernels_and_architectures_alone() {
    let scratch = Scratch::new();
    let rules = "\u{feff}[[rule]]\r\narch = ['sm_80', 'sm_100']\r\nmax-registers = 29\r\n";
    let report = json(
        &format!("--limits {}", scratch.write("l.toml", rules).display()),
        &sample("matmul.fatbin"),
    );
    let verdicts = crate::support::fields_of(report["kernels"].as_array().unwrap(), "arch verdict");
    assert_eq!(verdicts, ["sm_80 failed", "sm_90 null", "sm_100 passed", "sm_120 null"]);
}

#[test]
fn it_never_passes_when_unsure() {
    let scratch = Scratch::new();
    scratch.write("mixed/good.cubin", bytes("bounds.cubin"));
    scratch.write("mixed/cut.cubin", &bytes("frames.cubin")[..900]);
    let rules = scratch
        .write("l.toml", "[[rule]]\nno-spills = true\n[[rule]]\nkernel = 'gemm'\nno-spills = true");
    for (flags, input, reason) in [
        ("--no-spills", scratch.path("mixed"), "truncated"),
        (&format!("--limits {}", rules.display()), built("bounds.cubin"), "the rule at line 3 of"),
        ("--no-spills -k gemm", built("bounds.cubin"), "no kernel matches"),
        ("--max-registers 99", built("lines/wave.ptx"), "yet to be compiled"),
        ("--max-stack 9999", built("calls.cubin"), "bytes of stack are not known"),
        ("--max-sgprs 99", built("bounds.cubin"), "applies to none"),
        ("--min-occupancy 1", built("frames.cubin"), "--threads"),
        ("--forbid STL", built("mark-12.6-sm_60.cubin"), "could not be read"),
        (
            "--forbid v_exp",
            scratch.write("k.s", crate::diff::assembly(&[("k", ".long 0xffffffff")])),
            "are unknown",
        ),
        ("--forbid-findings spils", built("bounds.cubin"), "is not one of"),
        ("", built("bounds.cubin"), "say what to check"),
    ] {
        let outcome = check(flags, &input);
        assert_eq!(outcome.status, 2, "{flags}");
        assert!(!outcome.stdout.contains("Passed"), "{flags}");
        assert_contains(&(outcome.stdout + &outcome.stderr), &[reason]);
    }
    assert_eq!(check("--min-occupancy 64 --threads 256", &built("frames.cubin")).status, 0);
    // Its PTX is that of a kernel whose machine code is checked.
    assert_eq!(check("--max-registers 8", &built("mixed.fatbin")).status, 0);
}

#[test]
fn a_fault_in_the_limits_is_told_with_its_place() {
    let scratch = Scratch::new();
    for (text, reason) in [
        ("[[rule]]\nmax-register = 3", "line 2, column 1: unknown field `max-register`"),
        ("[[rules]]\nmax-registers = 3", "line 1, column 3: unknown field `rules`"),
        ("[[rule]]\nmax-stack = -1", "line 2, column 13"),
        ("[[rule]]\nkernel = 'k'", "line 1, column 1: this rule sets no limit"),
        (
            "[[rule]]\narch = 'hopper'\nno-spills = true",
            "line 2, column 8: \"hopper\" is not an architecture",
        ),
        ("[[rule]]\nforbid = '('", "is not a regular expression"),
        ("[tolerance]\nregs = 2", "\"regs\" is not one of"),
        ("", "has no [[rule]]"),
    ] {
        let error = isascope("check --limits")
            .arg(scratch.write("l.toml", text))
            .arg(built("bounds.cubin"))
            .error();
        assert_contains(&error, &["l.toml", reason]);
    }
}

#[test]
fn sarif_and_markdown_have_the_source_line() {
    let log: Value = serde_json::from_str(
        &check("--forbid DMUL --format sarif", &sample("filters.cubin")).stdout,
    )
    .unwrap();
    let source = std::fs::read_to_string(sample("filters.cu")).unwrap();
    let line = 1 + source.lines().position(|text| text.contains("* 0.1")).unwrap();
    let result = &log["runs"][0]["results"][0];
    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!(
        [&log["version"], &result["ruleId"], &result["level"]],
        ["2.1.0", "forbid", "error"]
    );
    assert_eq!(
        (&place["artifactLocation"]["uri"], &place["region"]["startLine"]),
        (&"filters.cu".into(), &line.into())
    );
    let markdown = check("--forbid DMUL --format markdown", &sample("filters.cubin")).stdout;
    assert_contains(
        &markdown,
        &[
            "### Failed: ",
            "| failed | `filters` | sm_90 | forbid | ",
            &format!("`filters.cu:{line}`"),
        ],
    );
}

#[test]
fn a_gpu_gets_machine_code_or_ptx_or_nothing() {
    // It has cubins for sm_80 and sm_90, and PTX for sm_90.
    let mixed = built("mixed.fatbin");
    for (gpu, input, runs, status) in [
        ("sm_89", &mixed, "native", 0),
        ("sm_120", &mixed, "jit", 0),
        ("sm_120 --no-jit", &mixed, "jit", 1),
        ("sm_75", &mixed, "none", 1),
        ("gfx942", &mixed, "none", 1),
        ("sm_103", &built("mark-13.5-sm_100f.cubin"), "native", 0),
        ("sm_103", &built("mark-13.5-sm_100a.cubin"), "none", 1),
        ("sm_90", &built("lto.fatbin"), "unsure", 2),
        ("gfx1100", &built("amd/plain.hipfb"), "native", 0),
        ("gfx1101", &built("amd/plain.hipfb"), "none", 1),
        ("gfx90a", &built("amd/v5.hsaco"), "unsure", 2),
        ("gfx90a:xnack-", &built("amd/v5.hsaco"), "native", 0),
        ("gfx90a:xnack+", &built("amd/v5.hsaco"), "none", 1),
    ] {
        let flags = format!("--runs-on {gpu}");
        assert_eq!(json(&flags, input)["runs_on"][0]["kernels"][0]["runs"], runs, "{gpu}");
        assert_eq!(check(&flags, input).status, status, "{gpu}");
    }
    assert_contains(
        &check("--runs-on sm_120", &mixed).stdout,
        &["jit   sm_90 ptx  sm_80, sm_90, sm_90 ptx"],
    );
}

#[test]
fn loose_images_stand_in_for_each_other_and_libraries_do_not() {
    let scratch = Scratch::new();
    for name in ["mark-13.5-sm_80.cubin", "mark-13.5-sm_120a.cubin", "amd/plain.hipfb"] {
        scratch.write(name, bytes(name));
    }
    assert_contains(
        &check("--runs-on sm_120", scratch.root()).stdout,
        &["1 kernel with machine code, 1 kernel left out", "Passed"],
    );
    // The same kernel, for sm_80 and sm_90a.
    scratch.write("group.fatbin", bytes("group.fatbin"));
    assert_eq!(check("--runs-on sm_120", scratch.root()).status, 1);
}

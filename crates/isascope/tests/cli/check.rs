//! The flags, statuses and formats of `check`.
//!
//! The figures of `frames.cubin` are those of `ptxas -v`, and AMD's those of `llvm-readelf --notes`.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::support::{Outcome, Scratch, assert_contains, built, fields_of, isascope, sample};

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
fn the_text_and_the_status_tell_the_verdict() {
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
    for (flags, reason) in [
        ("--min-occupancy 1", "--threads"),
        ("--no-spills -k gemm", "no kernel matches"),
        ("--forbid-findings spils", "is not one of"),
        ("--limits absent.toml", "absent.toml"),
        ("--runs-on gfx999", "gfx999"),
        ("", "say what to check"),
    ] {
        let outcome = check(flags, &built("frames.cubin"));
        assert_eq!(outcome.status, 2, "{flags}");
        assert!(!outcome.stdout.contains("Passed"), "{flags}");
        assert_contains(&(outcome.stdout + &outcome.stderr), &[reason]);
    }
    assert_eq!(check("--min-occupancy 64 --threads 256", &built("frames.cubin")).status, 0);
}

#[test]
fn sarif_and_markdown_have_the_source_line() {
    let log: Value = serde_json::from_str(
        &check("--forbid DMUL --format sarif", &sample("filters.cubin")).stdout,
    )
    .unwrap();
    let source = fs::read_to_string(sample("filters.cu")).unwrap();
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
fn flags_save_a_baseline_and_say_what_may_differ_from_it() {
    let scratch = Scratch::new();
    let run = |flags: &str| {
        isascope(&format!("check {flags}")).arg(built("frames.cubin")).within(scratch.root())
    };
    assert_contains(&run("--save-baseline b.json").stdout(), &["Saved 2 kernels"]);
    assert_eq!(run("--baseline b.json").stdout(), "Passed: 2 kernels checked\n");
    let saved = fs::read_to_string(scratch.path("b.json")).unwrap();
    for (now, before, flags, status, message) in [
        (":19,", ":18,", "", 1, "went from 18 to 19 registers"),
        (":19,", ":18,", "--tolerance registers=1", 0, "Passed"),
        (":19,", ":17,", "--tolerance 10%", 1, "past the tolerance of 10%"),
        (":19,", ":20,", "", 0, "Passed: 2 kernels checked. Improved: 1 uses fewer registers"),
        ("", "", "--dynamic-shared 8", 1, "from 0 to 8 bytes of shared memory"),
        ("table", "other", "--allow-new", 2, "--allow-missing"),
        ("table", "other", "--allow-missing", 2, "--allow-new"),
        ("table", "other", "--allow-new --allow-missing", 0, "Passed"),
    ] {
        scratch.write("edited.json", saved.replace(now, before));
        let outcome = run(&format!("--baseline edited.json {flags}")).finish();
        assert_eq!(outcome.status, status, "{before} {flags}: {}", outcome.stdout);
        assert_contains(&outcome.stdout, &[message]);
    }
    assert_contains(
        &run("-k crowded --save-baseline b.json").stdout(),
        &["Saved 1 kernel", "kept 1 other"],
    );
}

#[test]
fn what_a_gpu_runs_is_in_the_text_and_in_json() {
    // It has cubins for sm_80 and sm_90, and PTX for sm_90.
    let mixed = built("mixed.fatbin");
    let report = json("--runs-on sm_120", &mixed);
    assert_eq!(
        [&report["verdict"], &report["runs_on"][0]["kernels"][0]["runs"]],
        ["passed", "jit"]
    );
    assert_eq!(fields_of(report["kernels"].as_array().unwrap(), "arch kind")[1], "sm_90 ptx");
    assert_contains(
        &check("--runs-on sm_120", &mixed).stdout,
        &[
            "jit   sm_90 ptx  sm_80, sm_90, sm_90 ptx",
            report["runs_on"][0]["driver"].as_str().unwrap(),
        ],
    );
    assert_eq!(check("--runs-on sm_120 --no-jit", &mixed).status, 1);
    let both = isascope("check --runs-on sm_80").arg(mixed).arg(built("amd/plain.hipfb"));
    assert_contains(&both.stdout(), &["1 kernel with machine code, 1 kernel left out", "Passed"]);
}

#[test]
fn sarif_is_always_written_and_never_too_long() {
    let scratch = Scratch::new();
    let results = |flags: &str, input: &str| {
        let log = scratch.write("log.sarif", "an earlier run's");
        let status = isascope(&format!("check {flags} {input} -o log.sarif"))
            .within(scratch.root())
            .finish()
            .status;
        let mut log: Value = serde_json::from_slice(&fs::read(log).unwrap()).unwrap();
        (status, serde_json::from_value::<Vec<Value>>(log["runs"][0]["results"].take()).unwrap())
    };
    scratch.write("empty.cubin", "");
    let entries =
        String::from_iter((0..25_010).map(|number| format!(".entry k{number}() {{ ret; }}\n")));
    scratch.write("many.ptx", format!(".version 8.0\n.target sm_90\n{entries}"));
    for (flags, input) in [
        ("--no-spills", "empty.cubin"),
        ("--no-spills", "absent"),
        ("--baseline absent.json", "many.ptx"),
        ("--no-spills -k absent", "many.ptx"),
    ] {
        let (status, results) = results(flags, input);
        assert_eq!((status, results.len()), (2, 1), "{flags} {input}");
    }
    let (status, results) = results("--runs-on sm_80", "many.ptx");
    assert_eq!((status, results.len()), (1, 25_000));
    assert_contains(results[24_999]["message"]["text"].as_str().unwrap(), &["11 more"]);
}

#[test]
fn occupancy_is_counted_in_each_vendors_own_unit() {
    for (name, unit) in [("filters.cubin", "64 warps per SM"), ("axpy.s", "8 waves per SIMD")] {
        let run = isascope("check --min-occupancy 65 --threads 256").arg(sample(name));
        assert_contains(&run.finish().stdout, &[&format!("has {unit}, and needs 65")]);
    }
}

#[test]
fn a_failure_that_goes_to_a_file_is_told_on_standard_error() {
    let scratch = Scratch::new();
    let run =
        |name| isascope("check --no-spills -o out.sarif").arg(sample(name)).within(scratch.root());
    assert_contains(
        &run("filters.cubin").finish().stderr,
        &["Failed: 1 kernel checked", "out.sarif"],
    );
    assert_eq!(run("fixed/filters.cubin").stdout(), "");
}

//! `waits`, and `disasm --deps`.

use serde_json::Value;

use crate::support::{assert_contains, fields_of, fixtures, isascope, notes, sample};

fn waits(kernel: &Value) -> Vec<String> {
    let describe = |wait: &Value| {
        let awaited = fields_of(wait["awaited"].as_array().unwrap(), "offset distance");
        format!(
            "{}: {}",
            fields_of(std::slice::from_ref(wait), "offset counter allowed")[0],
            awaited.join(", ")
        )
    };
    kernel["waits"].as_array().unwrap().iter().map(describe).collect()
}

fn source() -> String {
    std::fs::read_to_string(fixtures().join("sources/waits.s")).unwrap()
}

#[test]
fn json_has_each_wait_with_what_it_awaits() {
    // By the counters' rules, with offsets from `llvm-objdump`.
    let kernels = isascope("waits").stdin(source()).kernels();
    assert_eq!(waits(&kernels[0])[0], "36 vmcnt 2: 4 4");
    assert_eq!(kernels[0]["missing_waits"], Value::Array(Vec::new()));
    assert_contains(
        &isascope("waits --missing").stdin(source()).finish().stderr,
        &["no missing wait in 1 kernel"],
    );
    assert_contains(
        &isascope("waits").arg(fixtures().join("ptx/twice.ptx")).error(),
        &["until it is compiled"],
    );
}

#[test]
fn a_wait_that_allows_too_much_is_reported_everywhere() {
    let text = source().replace("vmcnt(2)", "vmcnt(3)");
    let complaint = "reads v4 before global_load_dword at line 7 is done: needs vmcnt(2)";
    for command in ["waits", "waits --missing", "explain", "disasm --deps"] {
        let outcome = isascope(command).stdin(text.clone()).finish();
        assert_eq!(outcome.status, 0);
        assert_contains(&outcome.stdout, &[complaint]);
    }
    let csv = isascope("waits --missing --format csv").stdin(text).finish().stdout;
    assert_eq!(
        csv.lines().nth(1),
        Some(
            "waits@gfx942/assembly,44,13,0,vmcnt,2,4,7,\"global_load_dword v4, v[0:1], off\",6,missing"
        )
    );
}

#[test]
fn inputs_come_from_before_the_loop_and_from_its_last_iteration() {
    // `IADD3 R7, R8, R7, RZ` at 0x120 is in the loop. 0xc0 sets R7 before it, and 0xf0 sets R8.
    let kernels = isascope("disasm --deps --arch sm_90").arg(sample("reduce.fatbin")).kernels();
    let inputs = kernels[0]["instructions"][0x12]["inputs"].as_array().unwrap();
    assert_eq!(
        fields_of(inputs, "registers made_at from_start"),
        [r#"["R7"] [192,288] false"#, r#"["R8"] [240] false"#]
    );
    assert!(
        notes(&kernels[0], "inputs")
            .iter()
            .any(|note| note.ends_with("R7 from 0x00c0 or 0x0120, R8 from 0x00f0"))
    );
}

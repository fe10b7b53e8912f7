//! Profiles that are cut, of another version, or at odds with their code.

use isascope_library::{Log, Reader};
use isascope_profiles::limits::MAX_REASONS;
use isascope_profiles::writer::{Launch, Report};

use super::amd::samples;
use crate::files::assert_contains;
use crate::made_up::{REDUCE, reduce_cubin, reduce_launch, report_of, saxpy_trace};
use crate::support::{memory, read, refusal, told};

#[test]
fn a_report_that_is_cut_anywhere_is_an_error() {
    let whole = report_of(&reduce_cubin(), &[reduce_launch(600)]);
    for len in 4..whole.len() {
        let build = Reader::new().build([memory(&whole[..len])], &mut Log::default());
        let errors = told(build.errors());
        assert!(
            errors.contains("cut short") || errors.contains("no kernel in it"),
            "{len}: {errors}"
        );
    }
}

#[test]
fn the_launches_before_a_cut_are_kept() {
    let whole = report_of(&reduce_cubin(), &[reduce_launch(600), reduce_launch(100)]);
    let build = Reader::new().build([memory(&whole[..whole.len() - 9])], &mut Log::default());
    assert_contains(&told(build.errors()), &["truncated: a block at offset"]);
    assert_eq!(build.kernels()[0].profile().unwrap().unwrap().summary.samples, Some(1000));
}

#[test]
fn an_unknown_version_is_named() {
    let report = Report::new(8).module(&reduce_cubin(), &[], &[]).launch(&reduce_launch(1));
    assert_contains(&refusal(memory(report.bytes)), &["format version 8, and only 7"]);
    let json = r#"{"code":[["s_endpgm"]],"header":"ISA, Vaddr","version":"4.0.0"}"#;
    assert_contains(&refusal(memory(json)), &["format version 4.0.0, and only 3"]);
}

#[test]
fn counts_that_fit_no_code_or_pass_a_limit_are_refused() {
    let launch = || Launch::new(REDUCE, [1; 3], [1; 3]);
    for (launch, problem) in [
        (launch().stalls("wait", [(0x18, 1)]), "offset 0x18, where no instruction starts"),
        (launch().stalls("wait", [(0, u64::MAX), (16, u64::MAX)]), "more counts than the limit"),
    ] {
        let kernels = read(memory(report_of(&reduce_cubin(), &[launch])));
        assert_contains(&kernels[0].profile().unwrap_err().to_string(), &[problem]);
    }
    let many = (0..3 * MAX_REASONS).fold(launch(), |it, at| it.stalls(&format!("r{at}"), []));
    let build =
        Reader::new().build([memory(report_of(&reduce_cubin(), &[many]))], &mut Log::default());
    assert_contains(&told(build.errors()), &["more reasons for stalls than the limit"]);
}

#[test]
fn a_bad_table_gets_its_line_and_cause() {
    let (trace, json) = (saxpy_trace(), samples("stochastic", &[14]));
    let mut sorted = Vec::from_iter(trace.split_inclusive('\n'));
    sorted.swap(4, 5);
    for (table, parts) in [
        (&trace[..trace.len() - 8], ["line 20", "may be cut short"]),
        (&trace.replace(",3008,", ",3.01E+03,"), ["line 17", "a spreadsheet may have rounded it"]),
        (&sorted.concat(), ["line 6", "give the table unsorted"]),
        (&trace.replace("s_endpgm", ".include k.s"), ["line 20", "no instruction"]),
        (&json[..json.len() - 40], ["line 1", "the JSON ends early"]),
        ("Sample_Timestamp,Exec_Mask\n1,2\n", ["no addresses", "--output-format json"]),
        ("\"ID\",\"Process ID\",\"Kernel Name\"\n", ["no addresses", "--page source"]),
    ] {
        assert_contains(&refusal(memory(table)), &parts);
    }
}

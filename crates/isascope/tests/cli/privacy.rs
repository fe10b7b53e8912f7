//! An input can name any file. Only source code is quoted, and only the project's in what is passed on.

use std::fs;
use std::io::Read;

use crate::support::{Scratch, assert_contains, bytes, isascope, replaced};

const SECRET: &str = "not-for-others";

/// A project whose cubin names `../sources/NAME`, beside the project. That has a secret on each line.
fn project(name: &[u8; 9]) -> Scratch {
    let scratch = Scratch::new();
    scratch.write(
        &format!("sources/{}", str::from_utf8(name).unwrap()),
        format!("{SECRET}\n").repeat(100),
    );
    scratch.write("project/k.cubin", replaced(&bytes("frames.cubin"), b"frames.cu", name));
    scratch
}

/// With the documents of a page unpacked.
pub fn unpacked(mut text: String) -> String {
    use base64::Engine;
    for word in text.clone().split(|it: char| !it.is_ascii_alphanumeric() && !"+/=".contains(it)) {
        let packed = base64::engine::general_purpose::STANDARD.decode(word).unwrap_or_default();
        let _ = flate2::read::GzDecoder::new(&packed[..]).read_to_string(&mut text);
    }
    text
}

fn run(scratch: &Scratch, arguments: &str) -> (String, String) {
    let outcome = isascope(arguments).within(scratch.path("project")).finish();
    let text =
        outcome.stdout + &fs::read_to_string(scratch.path("project/out")).unwrap_or_default();
    let _ = fs::remove_file(scratch.path("project/out"));
    (unpacked(text), outcome.stderr)
}

#[test]
fn a_file_that_is_no_source_code_is_never_quoted() {
    let scratch = project(b"token.ini");
    for command in ["explain k.cubin", "disasm --source k.cubin", "report k.cubin --source-root .."]
    {
        let (text, stderr) = run(&scratch, command);
        assert!(text.contains("token.ini") && !(text + &stderr).contains(SECRET), "{command}");
    }
}

#[cfg(unix)]
#[test]
fn nor_is_one_behind_a_link_with_a_sources_name() {
    let scratch = project(b"frames.cu");
    fs::rename(scratch.path("sources/frames.cu"), scratch.path("key")).unwrap();
    std::os::unix::fs::symlink("../key", scratch.path("sources/frames.cu")).unwrap();
    assert!(!run(&scratch, "explain k.cubin").0.contains(SECRET));
}

#[test]
fn what_is_passed_on_quotes_only_the_projects_files_and_says_so() {
    let scratch = project(b"frames.cu");
    scratch.write("project/other.cubin", bytes("mark-13.5-sm_90.cubin"));
    let diff = "diff other.cubin k.cubin --old mark --new crowded";
    assert!(run(&scratch, "explain k.cubin").0.contains(SECRET));
    assert!(!run(&scratch, "explain k.cubin --no-source").0.contains(SECRET));
    for command in [
        "explain k.cubin -o out",
        "disasm --source k.cubin -o out",
        "report k.cubin",
        &format!("{diff} --format markdown"),
        &format!("{diff} --format html"),
    ] {
        let (text, stderr) = run(&scratch, command);
        assert!(!text.contains(SECRET), "{command}");
        assert!(text.contains("--source-root") || text.contains(r#""withheld":true"#), "{command}");
        assert_contains(&stderr, &["frames.cu", "--source-root"]);
        assert!(
            run(&scratch, &format!("{command} --source-root ../sources")).0.contains(SECRET),
            "{command}"
        );
        assert!(
            !run(&scratch, &format!("{command} --source-root .. --no-source")).0.contains(SECRET),
            "{command}"
        );
    }
}

#[test]
fn assembly_includes_only_assembly_and_a_page_names_no_folder() {
    let scratch = project(b"token.ini");
    let (secret, folder) = (scratch.path("sources/token.ini"), scratch.root().to_str().unwrap());
    for directive in [".include", ".incbin"] {
        let target = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"";
        scratch.write("project/k.s", format!("{target}\nk:\n{directive} {secret:?}\ns_endpgm\n"));
        let (text, stderr) = run(&scratch, "disasm k.s");
        assert!(text.is_empty() && !stderr.contains(SECRET), "{stderr}");
        assert_contains(&stderr, &["-I"]);
        let (page, _) = run(&scratch, &format!("report {folder}/project"));
        assert!(page.contains("k.s: ") && !page.contains(folder));
    }
}

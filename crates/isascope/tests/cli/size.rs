//! The flags and formats of `size`. Expected sizes are those of the files, and of the parts that a
//! test puts together.

use std::fs;

use serde_json::Value;

use crate::build::{compressed_bundle, elf};
use crate::support::{Run, Scratch, assert_contains, built, bytes, isascope, replaced, sample};

#[track_caller]
pub fn document(run: Run) -> Value {
    serde_json::from_str(&run.arg("--format=json").stdout()).unwrap()
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

pub fn stored(item: &Value) -> usize {
    item["stored_bytes"].as_u64().unwrap() as usize
}

#[track_caller]
pub fn node<'a>(nodes: &'a Value, name: &str) -> &'a Value {
    let found = list(nodes).iter().find(|node| node["name"] == name);
    found.unwrap_or_else(|| panic!("no {name} in {nodes}"))
}

fn of(arguments: &str, content: impl Into<Vec<u8>>) -> Value {
    document(isascope(&format!("size {arguments}")).stdin(content))
}

#[track_caller]
fn assert_adds_up(whole: &Value, parts: &Value) {
    for field in ["stored_bytes", "unpacked_bytes"] {
        let known = list(parts).iter().filter_map(|part| part[field].as_u64());
        assert_eq!(known.reduce(|a, b| a + b), whole[field].as_u64(), "{field} of {whole}");
    }
    let parents = list(parts).iter().filter(|part| !list(&part["children"]).is_empty());
    parents.for_each(|part| assert_adds_up(part, &part["children"]));
}

#[track_caller]
fn assert_accounts_for(content: Vec<u8>, expected: usize) {
    let found = of("--by file,host-section,image,arch,kind,section,family,kernel", content);
    assert_eq!(stored(&found["totals"]), expected);
    assert_eq!(found["totals"]["gpu_bytes"], expected);
    assert_adds_up(&found["totals"], &found["tree"]);
    assert_adds_up(&found["totals"], &found["architectures"]);
}

/// A module for sm_80 with these kernels, and the text of each.
fn ptx(kernels: &[(&str, &str)]) -> (Vec<u8>, Vec<usize>) {
    let texts = kernels.iter().map(|(name, body)| format!(".entry {name}() {{ {body} ret; }}"));
    let texts = Vec::from_iter(texts);
    let module = format!(".version 8.0\n.target sm_80\n{}\n", texts.join("\n"));
    (module.into(), texts.iter().map(String::len).collect())
}

#[test]
fn images_are_the_files_that_extract_writes() {
    let names = [
        "plain.fatbin",
        "mixed.fatbin",
        "speed.fatbin",
        "size.fatbin",
        "group.fatbin",
        "lto.fatbin",
        "branches.cubin",
        "relocatable.cubin",
        "lines/divide.ptx",
        "amd/plain.hipfb",
        "amd/v2.o",
        "amd/bundled.s",
        "amd/libtwo.so",
        "amd/rdc-new.o",
    ];
    for name in names {
        let scratch = Scratch::new();
        let files = document(isascope("extract -o").arg(scratch.root()).arg(built(name)));
        let sizes = list(&files["files"]).iter().map(|file| {
            (&file["origin"], fs::metadata(file["path"].as_str().unwrap()).ok().map(|it| it.len()))
        });
        let found = document(isascope("size").arg(built(name)));
        let images = list(&found["images"]).iter();
        assert!(
            images.map(|it| (&it["origin"], it["unpacked_bytes"].as_u64())).eq(sizes),
            "{name}"
        );
    }
}

#[test]
fn csv_has_a_row_for_the_rest_of_a_level() {
    let (module, sizes) = ptx(&[("a", &"exit;".repeat(20)), ("b", "exit;"), ("c", ""), ("d", "")]);
    let csv = isascope("size --by kind,kernel --top 1 --format csv").stdin(module.clone()).stdout();
    let (first, rest) = (sizes[0], module.len() - sizes[0]);
    let heading = "kind,kernel,stored_bytes,unpacked_bytes,stored_is_share,images,kernels";
    let rows = format!("ptx,a,{first},{first},false,1,1\nptx,(4 more),{rest},{rest},false,1,3");
    assert_eq!(csv, format!("{heading}\n{rows}\n"));
}

#[test]
fn names_stay_text() {
    let cubin = replaced(&bytes("branches.cubin"), b"uniform_loop", b"=a|`b`\x1b[2J\n*");
    let print = |format: &str| {
        isascope("size --by kernel --format").arg(format).stdin(cubin.clone()).stdout()
    };
    assert_contains(&print("text"), &[r"=a|`b`\u{1b}[2J\n*"]);
    assert_contains(&print("csv"), &[r"'=a|`b`\u{1b}[2J\n*,"]);
    assert_contains(&print("markdown"), &[r"| `` =a\|`b`\u{1b}[2J\n* `` |"]);
}

#[test]
fn a_backslash_before_a_bar_does_not_end_a_markdown_cell() {
    let cubin = replaced(&bytes("branches.cubin"), b"uniform_loop", br"a\|<b>bold_b");
    let table = isascope("size --by kernel --format markdown").stdin(cubin).stdout();
    assert_contains(&table, &[r"| `a\ \|<b>bold_b` |"]);
}

#[test]
fn the_text_tells_of_shares_and_duplicates() {
    for (content, is_share) in [
        (bytes("plain.fatbin"), false),
        (bytes("amd/plain.hipfb"), false),
        (bytes("size.fatbin"), false),
        (bytes("group.fatbin"), true),
        (compressed_bundle(3, true), true),
    ] {
        let summary = isascope("size").stdin(content.clone()).stdout();
        assert_eq!(summary.contains("DROPPING SAVES"), !is_share);
        let text = isascope("size --by arch").stdin(content).stdout();
        assert_eq!((text.contains('~'), text.contains("not a measurement")), (is_share, is_share));
    }

    let marks = ["12.6-sm_80", "13.5-sm_90", "13.5-sm_90a"].map(|it| format!("mark-{it}.cubin"));
    let run = marks.iter().chain([&marks[1]; 2]).map(|name| built(name));
    let text = run.fold(isascope("size"), Run::arg).stdout();
    assert_contains(&text, &["1 kernel stored more than once", "3  sm_90 cubin  mark"]);
}

#[test]
fn what_cannot_be_read_gives_status_2_beside_the_account() {
    let good = bytes("plain.fatbin");
    let section = [&good, &good[..100]].concat();
    let run = isascope("size --by host-section,family --format json");
    let outcome = run.stdin(elf(&[(".nv_fatbin", &section)])).finish();
    let found: Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert_eq!((outcome.status, list(&found["errors"]).len()), (2, 1));
    assert_contains(&outcome.stderr, &["<stdin> > .nv_fatbin"]);
    assert_eq!(
        [&found["totals"], node(&found["tree"], ".nv_fatbin")].map(stored),
        [section.len(); 2]
    );
    assert_contains(&isascope("size").stdin(&good[..100]).error(), &["truncated"]);
    assert_contains(&isascope("size - --against -").error(), &["only once"]);
}

#[test]
fn each_format_has_the_change_since_another_build() {
    let (old, before) = ptx(&[("_Z4growILi1EEvv", ""), ("gone", "exit;")]);
    let (new, _) = ptx(&[("_Z4growILi1EEvv", "exit;"), ("_Z4growILi2EEvv", "")]);
    let growth = new.len() as i64 - old.len() as i64;
    let scratch = Scratch::new();
    let (old, new) = (scratch.write("old.ptx", old), scratch.write("new.ptx", new));
    let run = |flags: &str| isascope(&format!("size {flags} --against")).arg(&old).arg(&new);
    assert_eq!(document(run(""))["change"]["stored_change"], growth);
    let removed = format!("| `gone` | -{0} B | removed | -{0} B | {0} B | - |", before[1]);
    assert_contains(&run("--format markdown").stdout(), &[&removed, "| `grow<…>` | +"]);
    let row = format!("\ngone,,,,{0},{0},false\n", before[1]);
    assert_contains(&run("--by family --format csv").stdout(), &[&row]);
    assert_contains(&isascope("size --against").arg(&old).arg(&old).stdout(), &["No size changed"]);
}

#[test]
fn link_inputs_are_counted_but_opened_only_on_request() {
    let (inputs, linked) = (bytes("plain.fatbin"), bytes("group.fatbin"));
    let host = elf(&[("__nv_relfatbin", &inputs), (".nv_fatbin", &linked)]);
    assert_accounts_for(host.clone(), inputs.len() + linked.len());
    let closed = of("--by family", host.clone());
    assert_eq!(node(&closed["tree"], "(link inputs)")["unpacked_bytes"], Value::Null);
    assert_eq!(list(&closed["images"]).iter().filter(|it| it["link_input"] == true).count(), 3);
    assert_eq!(isascope("size").stdin(host.clone()).fields("name"), ["mark"; 2]);
    assert_contains(&isascope("size").stdin(host.clone()).stdout(), &["Link inputs:", "--all"]);
    let opened = of("--by family --all", host);
    assert_eq!(node(&opened["tree"], "ramp")["kernels"], 3);
    let sm_80 = |found: &Value| stored(node(&found["architectures"], "sm_80"));
    assert_eq!(sm_80(&closed), sm_80(&opened));
}

#[test]
fn kernels_that_are_no_templates_are_not_listed_twice() {
    let against = |old: &str| {
        let run = isascope("size").arg(sample("wheels/demo-1.1.whl"));
        run.arg("--against").arg(sample(old)).stdout()
    };
    assert_eq!(against("wheels/demo-1.0.whl").matches("column_sums").count(), 1);
    // That one's name has a signature, which its family lacks.
    assert_contains(&against("reduce.fatbin"), &["FAMILY\n", "KERNEL\n"]);
}

//! `size`. Expected sizes are those of the files, of the sections that `object` reads in them, and
//! of the parts that a test puts together.

mod changes;

use std::fs;
use std::process::Command;

use object::{BinaryFormat, Object, ObjectSection, ObjectSymbol};
use serde_json::Value;

use crate::amd::compressed;
use crate::build::{archive, elf, object_file, pe, wheel};
use crate::support::{Run, Scratch, assert_contains, built, bytes, find, isascope, replaced};

const ALL_LEVELS: &str = "file,host-section,image,arch,kind,section,family,kernel";

const CONTAINERS: [&str; 12] = [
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
];

#[track_caller]
pub fn document(run: Run) -> Value {
    serde_json::from_str(&run.arg("--format=json").stdout()).unwrap()
}

fn of(arguments: &str, content: impl Into<Vec<u8>>) -> Value {
    document(isascope(&format!("size {arguments}")).stdin(content))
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
    let found = of(&format!("--by {ALL_LEVELS}"), content);
    assert_eq!(stored(&found["totals"]), expected);
    assert_eq!(found["totals"]["gpu_bytes"], expected);
    assert_adds_up(&found["totals"], &found["tree"]);
    assert_adds_up(&found["totals"], &found["architectures"]);
}

fn section_bytes(file: &[u8], is_wanted: impl Fn(&str) -> bool) -> usize {
    let file = object::File::parse(file).unwrap();
    let sections = file.sections().filter(|section| is_wanted(section.name().unwrap()));
    sections.map(|section| section.size() as usize).sum()
}

/// A fatbin of uncompressed entries, which are padded to 8 bytes.
fn fatbin(kind: u8, images: &[(u8, &[u8])]) -> Vec<u8> {
    let entries = images.iter().flat_map(|&(sm_number, image)| {
        let (len, mut entry) = (image.len().next_multiple_of(8), vec![0; 64]);
        (entry[0], entry[4], entry[28]) = (kind, 64, sm_number);
        entry[8..16].copy_from_slice(&(len as u64).to_le_bytes());
        entry.extend(image);
        entry.resize(64 + len, 0);
        entry
    });
    let entries = Vec::from_iter(entries);
    [b"\x50\xed\x55\xba\x01\0\x10\0", &(entries.len() as u64).to_le_bytes()[..], &entries].concat()
}

/// A module for sm_80 with these kernels, and the text of each.
fn ptx(kernels: &[(&str, &str)]) -> (Vec<u8>, Vec<usize>) {
    let texts = kernels.iter().map(|(name, body)| format!(".entry {name}() {{ {body} ret; }}"));
    let texts = Vec::from_iter(texts);
    let module = format!(".version 8.0\n.target sm_80\n{}\n", texts.join("\n"));
    (module.into(), texts.iter().map(String::len).collect())
}

#[test]
fn every_byte_of_a_container_is_in_one_row() {
    let bundles = [compressed(1, false), compressed(2, true), compressed(3, true)];
    let utf16 = [0xfeff].into_iter().chain(ptx(&[("k", "")]).0.into_iter().map(u16::from));
    let texts = [utf16.flat_map(u16::to_le_bytes).collect(), bytes("mixed.fatbin.sass")];
    for content in CONTAINERS.map(bytes).into_iter().chain(bundles).chain(texts) {
        let len = content.len();
        assert_accounts_for(content, len);
    }
}

#[test]
fn every_byte_of_the_gpu_sections_is_in_one_row_and_no_other() {
    for name in ["amd/libtwo.so", "amd/rdc.o", "amd/rdc-new.o"] {
        let is_for_gpu = |name: &str| {
            [".hip_fatbin", ".llvm.offloading"].contains(&name) || name.contains("amdgcn")
        };
        assert_accounts_for(bytes(name), section_bytes(&bytes(name), is_for_gpu));
    }
    let linked = [bytes("size.fatbin"), vec![0; 24], bytes("mixed.fatbin"), vec![0; 8]].concat();
    let (cubin, bundle) = (bytes("calls.cubin"), compressed(3, true));
    let data = [&[7; 100], &cubin[..], &[7; 9], &bundle, &[7; 50]].concat();
    let sections = [(".nv_fatbin", &linked[..]), (".rodata", &data)];
    let (host, expected) = (elf(&sections), linked.len() + cubin.len() + bundle.len());
    assert_accounts_for(host.clone(), expected);
    assert_accounts_for(object_file(BinaryFormat::Coff, &sections), expected);
    assert_accounts_for(pe(".nv_fatbin", &linked), linked.len());

    let library = archive(&[("a.o", &host), ("plain.o", &elf(&[(".data", b"host")]))]);
    let package = wheel(&[("p/k.a", &library), ("p/k.so", &host), ("p/__init__.py", b"")]);
    assert_accounts_for(package.clone(), 2 * expected);
    let found = of("--by file,host-section,kind", package.clone());
    assert_eq!(found["totals"]["input_bytes"], package.len());
    let sections = &node(&found["tree"], "p/k.a > a.o")["children"];
    assert_eq!(stored(node(sections, ".rodata")), cubin.len() + bundle.len());
    assert_eq!(stored(node(&node(sections, ".nv_fatbin")["children"], "(container padding)")), 32);
    let mut zipped = zip::ZipArchive::new(std::io::Cursor::new(package)).unwrap();
    let file = &found["files"][1];
    assert_eq!(file["zipped_bytes"], zipped.by_name("p/k.so").unwrap().compressed_size());
    assert_eq!(file["bytes"], host.len());
}

#[test]
fn images_and_kernels_are_those_of_extract_and_ls() {
    for name in CONTAINERS.into_iter().chain(["amd/libtwo.so", "amd/rdc-new.o"]) {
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
        let [ours, listed] = ["size", "ls"].map(|command| {
            isascope(command).arg(built(name)).fields("id name demangled arch kind code_bytes")
        });
        assert_eq!(ours, listed);
    }
}

#[test]
fn a_cubin_is_split_by_its_sections() {
    let cubin = bytes("branches.cubin");
    let found = of("--by section,kernel", cubin.clone());
    for section in [".text", ".nv.constant0", ".nv.capmerc.text", ".nv.info"] {
        for kernel in ["search", "uniform_loop", "my$kern"] {
            let expected = section_bytes(&cubin, |name| name == format!("{section}.{kernel}"));
            assert_eq!(stored(node(&node(&found["tree"], section)["children"], kernel)), expected);
        }
    }
    for section in [".symtab", ".shstrtab", ".debug_frame"] {
        let expected = section_bytes(&cubin, |name| name == section);
        assert_eq!(stored(node(&found["tree"], section)), expected);
    }
    // `readelf -S` lists five sections whose name ends in `.search`.
    assert_eq!(stored(node(&node(&found["tree"], "(ELF headers)")["children"], "search")), 5 * 64);
    assert_eq!(found["totals"]["stored_is_share"], false);
}

#[test]
fn an_amd_kernel_has_its_code_up_to_the_next_and_its_descriptor() {
    let image = bytes("amd/v5.hsaco");
    let file = object::File::parse(&*image).unwrap();
    let functions = file.symbols().filter(|it| it.kind() == object::SymbolKind::Text);
    let mut starts = Vec::from_iter(functions.map(|it| (it.address(), it.name().unwrap())));
    let text = file.section_by_name(".text").unwrap();
    starts.push((text.address() + text.size(), ""));
    starts.sort();
    assert!(starts.len() > 2);
    for pair in starts.windows(2) {
        let found = of(&format!("--by section -k ^{}$", pair[0].1), image.clone());
        assert_eq!(stored(node(&found["tree"], ".text")) as u64, pair[1].0 - pair[0].0);
        if found["kernels"][0]["entry"] == true {
            assert_eq!(stored(node(&found["tree"], ".rodata")), 64);
        }
    }
}

#[test]
fn an_architecture_has_what_a_fatbin_without_it_lacks() {
    let (old, new) = (bytes("mark-13.5-sm_80.cubin"), bytes("mark-13.5-sm_100.cubin"));
    let (both, one) = (fatbin(2, &[(80, &old), (100, &new)]), fatbin(2, &[(80, &old)]));
    let found = of("", both.clone());
    assert_eq!(stored(node(&found["architectures"], "sm_100")), both.len() - one.len());
    let selected = of("--arch sm_100", both.clone());
    assert_eq!(stored(&selected["totals"]), both.len() - one.len());
    assert_eq!(selected["totals"]["gpu_bytes"], both.len());
    assert_contains(&isascope("size --arch sm_75").stdin(both).error(), &["matches --arch sm_75"]);
}

#[test]
#[ignore = "needs LLVM 22"]
fn a_target_has_what_a_bundle_without_it_lacks_with_llvm22() {
    let scratch = Scratch::new();
    let bundle = |alignment: usize, targets: &[&str]| {
        let ids = targets.iter().map(|target| format!(",hipv4-amdgcn-amd-amdhsa--{target}"));
        let inputs = targets.iter().map(|target| built(&format!("amd/acc.{target}.hsaco")));
        let mut bundler = Command::new("clang-offload-bundler-22");
        bundler.arg(format!("--targets=host-x86_64-unknown-linux-gnu-{}", String::from_iter(ids)));
        bundler.args(["--type=o", "--input=/dev/null", &format!("--bundle-align={alignment}")]);
        bundler.args(inputs.map(|path| format!("--input={}", path.display())));
        assert!(bundler.arg("--output").arg(scratch.path("out")).status().unwrap().success());
        fs::read(scratch.path("out")).unwrap()
    };
    for alignment in [1, 4096] {
        let both = bundle(alignment, &["gfx908", "gfx942"]);
        let found = of("", both.clone());
        for (dropped, kept) in [("gfx908", "gfx942"), ("gfx942", "gfx908")] {
            let saved = both.len() - bundle(alignment, &[kept]).len();
            assert!(stored(node(&found["architectures"], dropped)).abs_diff(saved) < alignment);
        }
    }
}

#[test]
fn a_kernel_in_a_text_of_several_has_no_size() {
    let found = of("--by family", bytes("calls.cubin.sass"));
    assert_eq!(node(&found["tree"], "(unsplit text)")["kernels"], 2);
    assert!(list(&found["kernels"]).iter().all(|kernel| kernel["stored_bytes"].is_null()));
}

#[test]
fn only_a_part_of_a_compressed_stream_is_a_share() {
    let is_share = |item: &Value| item["stored_is_share"].as_bool().unwrap();
    for (content, of_image, of_kernel) in [
        (bytes("plain.fatbin"), false, false),
        (bytes("amd/plain.hipfb"), false, false),
        (bytes("size.fatbin"), false, true),
        (bytes("group.fatbin"), true, true),
        (compressed(3, true), true, true),
    ] {
        let found = of("", content.clone());
        assert!(!is_share(&found["totals"]));
        assert!(list(&found["images"]).iter().all(|image| is_share(image) == of_image));
        assert!(list(&found["kernels"]).iter().all(|kernel| is_share(kernel) == of_kernel));
        let summary = isascope("size").stdin(content.clone()).stdout();
        assert_eq!(summary.contains("DROPPING SAVES"), !of_image);
        let text = isascope("size --by arch").stdin(content).stdout();
        assert_eq!((text.contains('~'), text.contains("not a measurement")), (of_image, of_image));
    }
    let (bundle, unpacked) = (compressed(3, true), |it: &Value| it["unpacked_bytes"].as_u64());
    let found = of("", bundle.clone());
    let (image, total) = (&found["images"][0], &found["totals"]);
    let stream = bundle.len() as u64 - 32;
    assert_eq!(stored(image) as u64, stream * unpacked(image).unwrap() / unpacked(total).unwrap());
    assert!(is_share(&of("--arch gfx942", bundle)["totals"]));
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
fn a_duplicate_has_the_same_name_architecture_and_code() {
    let jump = |number: u32| format!("bra $L__BB{number}_1; $L__BB{number}_1:");
    let (first, sizes) = ptx(&[("same", &jump(0)), ("edited", "exit;"), ("a", "")]);
    let (second, _) = ptx(&[("edited", "trap;"), ("same", &jump(1)), ("b", "")]);
    let found = of("", fatbin(1, &[(80, &first), (80, &second)]));
    let [duplicate] = list(&found["duplicates"]) else { panic!("{}", found["duplicates"]) };
    assert_eq!(duplicate["copies"], serde_json::json!([0, 4]));
    assert_eq!(stored(&duplicate["extra"]), sizes[0]);

    let marks = ["12.6-sm_80", "13.5-sm_90", "13.5-sm_90a"].map(|it| format!("mark-{it}.cubin"));
    let run = marks.iter().chain([&marks[1]; 2]).map(|name| built(name));
    let text = run.fold(isascope("size"), Run::arg).stdout();
    assert_contains(&text, &["1 kernel stored more than once", "3  sm_90 cubin  mark"]);
}

#[test]
fn the_rest_of_a_level_is_added_up() {
    let (module, sizes) = ptx(&[("a", &"exit;".repeat(20)), ("b", "exit;"), ("c", ""), ("d", "")]);
    let csv = isascope("size --by kind,kernel --top 1 --format csv").stdin(module.clone()).stdout();
    let (first, rest) = (sizes[0], module.len() - sizes[0]);
    let heading = "kind,kernel,stored_bytes,unpacked_bytes,stored_is_share,images,kernels";
    let rows = format!("ptx,a,{first},{first},false,1,1\nptx,(4 more),{rest},{rest},false,1,3");
    assert_eq!(csv, format!("{heading}\n{rows}\n"));
}

#[test]
fn what_cannot_be_read_is_counted_and_reported() {
    let (good, mut bad) = (bytes("plain.fatbin"), bytes("size.fatbin"));
    let frame = find(&bad, b"\x28\xb5\x2f\xfd");
    bad[frame] = 0;
    let compressed_len = u32::from_le_bytes(bad[32..36].try_into().unwrap()) as usize;
    for (section, unreadable) in
        [([&good[..], &bad].concat(), compressed_len), ([&good, &good[..100]].concat(), 100 - 16)]
    {
        let run = isascope("size --by family --format json");
        let outcome = run.stdin(elf(&[(".nv_fatbin", &section)])).finish();
        let found: Value = serde_json::from_str(&outcome.stdout).unwrap();
        assert_eq!((outcome.status, list(&found["errors"]).len()), (2, 1));
        assert_contains(&outcome.stderr, &["<stdin> > .nv_fatbin"]);
        assert_eq!(stored(&found["totals"]), section.len());
        assert_eq!(stored(node(&found["tree"], "(unreadable)")), unreadable);
    }
    let cubin = || built("calls.cubin");
    assert_contains(&isascope("size").stdin(&good[..100]).error(), &["truncated"]);
    assert_contains(&isascope("size --against missing").arg(cubin()).error(), &["missing"]);
    assert_contains(&isascope("size --by arch,kind,arch").arg(cubin()).error(), &["arch twice"]);
    assert_contains(&isascope("size - --against -").error(), &["only once"]);
}

#[test]
fn mutated_input_still_adds_up() {
    let (scratch, mut random) = (Scratch::new(), fastrand::Rng::with_seed(1));
    let seeds = CONTAINERS.into_iter().chain(["amd/v5.hsaco", "amd/libtwo.so", "amd/rdc-new.o"]);
    for (index, seed) in seeds.map(bytes).enumerate() {
        for round in 0..150 {
            let mut content = seed.clone();
            for _ in 0..random.usize(1..4) {
                // Headers and tables lie at both ends.
                let reach = seed.len().min(1 << random.usize(6..13));
                let near = random.usize(..reach);
                let at = if random.bool() { near } else { seed.len() - 1 - near };
                let end = seed.len().min(at + (1 << random.usize(..4)));
                content[at..end].fill([0, 0xff, 0x7f, random.u8(..)][random.usize(..4)]);
            }
            scratch.write(&format!("{index}-{round}"), content);
        }
    }
    let run = isascope("size --by file,section --format json").arg(scratch.root());
    let outcome = run.finish();
    assert_eq!(outcome.status, 2);
    let found: Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert_eq!(found["totals"]["stored_bytes"], found["totals"]["gpu_bytes"]);
    assert_adds_up(&found["totals"], &found["tree"]);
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
fn the_account_is_the_same_on_any_number_of_threads() {
    let unit = [bytes("long.fatbin"), bytes("group.fatbin")].concat();
    let [one, many] = ["-j1", "-j7"].map(|jobs| of(jobs, unit.repeat(6)));
    assert_eq!(list(&one["duplicates"]).len(), isascope("ls").stdin(unit).kernels().len());
    assert_eq!(one, many);
}

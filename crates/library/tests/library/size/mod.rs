//! Sizes. Expected ones are those of the files, of the sections that `object` reads in them, and
//! of the parts that a test puts together.

mod changes;

use std::fs;
use std::num::NonZeroUsize;
use std::process::Command;

use isascope_library::size::{SizeOptions, size};
use isascope_library::{Input, Log, Reader};
use isascope_results::types::{Bytes, Size, SizeNode};
use isascope_size::Dimension::{
    self, Arch, Family, File, HostSection, Image, Kernel, Kind, Section,
};
use object::{BinaryFormat, Object, ObjectSection, ObjectSymbol};

use crate::build::{compressed_bundle, elf, object_file, wheel};
use crate::files::{Scratch, assert_contains, built, bytes, find};
use crate::support::{fields, listed, memory, read};
use crate::wrappers::{archive, pe};

const ALL_LEVELS: [Dimension; 8] = [File, HostSection, Image, Arch, Kind, Section, Family, Kernel];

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

fn by(levels: &[Dimension]) -> SizeOptions {
    SizeOptions { by: levels.to_vec(), ..SizeOptions::default() }
}

/// The account of an input about which there is nothing to tell.
#[track_caller]
fn measured(reader: &Reader, options: &SizeOptions, input: impl Into<Input>) -> Size {
    let mut log = Log::default();
    let found = size(reader, [input], options, &mut log);
    assert_eq!(log.finish(), []);
    found.unwrap()
}

#[track_caller]
fn of(levels: &[Dimension], content: impl Into<Vec<u8>>) -> Size {
    measured(&Reader::new(), &by(levels), memory(content))
}

fn only_for(arch: &str) -> Reader {
    Reader::new().arch(arch.parse().unwrap())
}

fn stored(bytes: Bytes) -> usize {
    bytes.stored_bytes.unwrap() as usize
}

#[track_caller]
fn node<'a>(nodes: &'a [SizeNode], name: &str) -> &'a SizeNode {
    nodes.iter().find(|node| node.name == name).unwrap_or_else(|| panic!("no {name} in {nodes:?}"))
}

/// The stored bytes of the node that some names lead to.
#[track_caller]
fn stored_at(nodes: &[SizeNode], names: &[&str]) -> usize {
    let first = node(nodes, names[0]);
    if names.len() == 1 { stored(first.bytes) } else { stored_at(&first.children, &names[1..]) }
}

#[track_caller]
fn assert_adds_up(whole: Bytes, parts: &[SizeNode]) {
    let sum = |field: fn(Bytes) -> Option<u64>| {
        parts.iter().filter_map(|it| field(it.bytes)).reduce(|a, b| a + b)
    };
    assert_eq!(sum(|it| it.stored_bytes), whole.stored_bytes, "{parts:?}");
    assert_eq!(sum(|it| it.unpacked_bytes), whole.unpacked_bytes, "{parts:?}");
    let parents = parts.iter().filter(|part| !part.children.is_empty());
    parents.for_each(|part| assert_adds_up(part.bytes, &part.children));
}

#[track_caller]
fn assert_accounts_for(content: Vec<u8>, expected: usize) {
    let found = of(&ALL_LEVELS, content);
    assert_eq!(stored(found.totals.bytes), expected);
    assert_eq!(found.totals.gpu_bytes as usize, expected);
    assert_adds_up(found.totals.bytes, &found.tree);
    assert_adds_up(found.totals.bytes, &found.architectures);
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
    let bundles =
        [compressed_bundle(1, false), compressed_bundle(2, true), compressed_bundle(3, true)];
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
    let (cubin, bundle) = (bytes("calls.cubin"), compressed_bundle(3, true));
    let data = [&[7; 100], &cubin[..], &[7; 9], &bundle, &[7; 50]].concat();
    let sections = [(".nv_fatbin", &linked[..]), (".rodata", &data)];
    let (host, expected) = (elf(&sections), linked.len() + cubin.len() + bundle.len());
    assert_accounts_for(host.clone(), expected);
    assert_accounts_for(object_file(BinaryFormat::Coff, &sections), expected);
    assert_accounts_for(pe(".nv_fatbin", &linked), linked.len());

    let library = archive(&[("a.o", &host), ("plain.o", &elf(&[(".data", b"host")]))]);
    let package = wheel(&[("p/k.a", &library), ("p/k.so", &host), ("p/__init__.py", b"")]);
    assert_accounts_for(package.clone(), 2 * expected);
    let found = of(&[File, HostSection, Kind], package.clone());
    assert_eq!(found.totals.input_bytes as usize, package.len());
    let sections = &node(&found.tree, "p/k.a > a.o").children;
    assert_eq!(stored_at(sections, &[".rodata"]), cubin.len() + bundle.len());
    assert_eq!(stored_at(sections, &[".nv_fatbin", "(container padding)"]), 32);
    let mut zipped = zip::ZipArchive::new(std::io::Cursor::new(package)).unwrap();
    let file = &found.files[1];
    assert_eq!(file.zipped_bytes, Some(zipped.by_name("p/k.so").unwrap().compressed_size()));
    assert_eq!(file.bytes as usize, host.len());
}

#[test]
fn the_kernels_are_those_that_a_reader_gives() {
    for name in CONTAINERS.into_iter().chain(["amd/libtwo.so", "amd/rdc-new.o"]) {
        let names = "id name demangled arch kind code_bytes";
        assert_eq!(fields(&of(&[], bytes(name)).kernels, names), listed(&read(built(name)), names));
    }
}

#[test]
fn a_cubin_is_split_by_its_sections() {
    let cubin = bytes("branches.cubin");
    let found = of(&[Section, Kernel], cubin.clone());
    for section in [".text", ".nv.constant0", ".nv.capmerc.text", ".nv.info"] {
        for kernel in ["search", "uniform_loop", "my$kern"] {
            let expected = section_bytes(&cubin, |name| name == format!("{section}.{kernel}"));
            assert_eq!(stored_at(&found.tree, &[section, kernel]), expected);
        }
    }
    for section in [".symtab", ".shstrtab", ".debug_frame"] {
        let expected = section_bytes(&cubin, |name| name == section);
        assert_eq!(stored_at(&found.tree, &[section]), expected);
    }
    // `readelf -S` lists five sections whose name ends in `.search`.
    assert_eq!(stored_at(&found.tree, &["(ELF headers)", "search"]), 5 * 64);
    assert_eq!(found.totals.bytes.stored_is_share, Some(false));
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
        let reader = Reader::new().kernel(&format!("^{}$", pair[0].1));
        let found = measured(&reader, &by(&[Section]), memory(image.clone()));
        assert_eq!(stored_at(&found.tree, &[".text"]) as u64, pair[1].0 - pair[0].0);
        if found.kernels[0].identity.entry == Some(true) {
            assert_eq!(stored_at(&found.tree, &[".rodata"]), 64);
        }
    }
}

#[test]
fn an_architecture_has_what_a_fatbin_without_it_lacks() {
    let (old, new) = (bytes("mark-13.5-sm_80.cubin"), bytes("mark-13.5-sm_100.cubin"));
    let (both, one) = (fatbin(2, &[(80, &old), (100, &new)]), fatbin(2, &[(80, &old)]));
    let found = of(&[], both.clone());
    assert_eq!(stored_at(&found.architectures, &["sm_100"]), both.len() - one.len());
    let selected = measured(&only_for("sm_100"), &by(&[]), memory(both.clone()));
    assert_eq!(stored(selected.totals.bytes), both.len() - one.len());
    assert_eq!(selected.totals.gpu_bytes as usize, both.len());
    let error =
        size(&only_for("sm_75"), [memory(both)], &by(&[]), &mut Log::default()).unwrap_err();
    assert_contains(&error.message, &["matches --arch sm_75"]);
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
        let found = of(&[], both.clone());
        for (dropped, kept) in [("gfx908", "gfx942"), ("gfx942", "gfx908")] {
            let saved = both.len() - bundle(alignment, &[kept]).len();
            assert!(stored_at(&found.architectures, &[dropped]).abs_diff(saved) < alignment);
        }
    }
}

#[test]
fn a_kernel_in_a_text_of_several_has_no_size() {
    let found = of(&[Family], bytes("calls.cubin.sass"));
    assert_eq!(node(&found.tree, "(unsplit text)").kernels, 2);
    assert!(found.kernels.iter().all(|kernel| kernel.bytes.stored_bytes.is_none()));
}

#[test]
fn only_a_part_of_a_compressed_stream_is_a_share() {
    let is_share = |bytes: Bytes| bytes.stored_is_share.unwrap();
    for (content, of_image, of_kernel) in [
        (bytes("plain.fatbin"), false, false),
        (bytes("amd/plain.hipfb"), false, false),
        (bytes("size.fatbin"), false, true),
        (bytes("group.fatbin"), true, true),
        (compressed_bundle(3, true), true, true),
    ] {
        let found = of(&[], content);
        assert!(!is_share(found.totals.bytes));
        assert!(found.images.iter().all(|image| is_share(image.bytes) == of_image));
        assert!(found.kernels.iter().all(|kernel| is_share(kernel.bytes) == of_kernel));
    }
    let (bundle, unpacked) = (compressed_bundle(3, true), |it: Bytes| it.unpacked_bytes);
    let found = of(&[], bundle.clone());
    let (image, total) = (found.images[0].bytes, found.totals.bytes);
    let stream = bundle.len() as u64 - 32;
    assert_eq!(stored(image) as u64, stream * unpacked(image).unwrap() / unpacked(total).unwrap());
    assert!(is_share(measured(&only_for("gfx942"), &by(&[]), memory(bundle)).totals.bytes));
}

#[test]
fn a_duplicate_has_the_same_name_architecture_and_code() {
    let jump = |number: u32| format!("bra $L__BB{number}_1; $L__BB{number}_1:");
    let (first, sizes) = ptx(&[("same", &jump(0)), ("edited", "exit;"), ("a", "")]);
    let (second, _) = ptx(&[("edited", "trap;"), ("same", &jump(1)), ("b", "")]);
    let found = of(&[], fatbin(1, &[(80, &first), (80, &second)]));
    let [duplicate] = &found.duplicates[..] else { panic!("{:?}", found.duplicates) };
    assert_eq!(duplicate.copies, [0, 4]);
    assert_eq!(stored(duplicate.extra), sizes[0]);
}

#[test]
fn the_rest_of_a_level_is_added_up() {
    let (module, sizes) = ptx(&[("a", &"exit;".repeat(20)), ("b", "exit;"), ("c", ""), ("d", "")]);
    let options = SizeOptions { top: Some(1), ..by(&[Kind, Kernel]) };
    let found = measured(&Reader::new(), &options, memory(module.clone()));
    let (first, rest) = (sizes[0], module.len() - sizes[0]);
    assert_eq!(
        fields(&node(&found.tree, "ptx").children, "name stored_bytes unpacked_bytes kernels"),
        [format!("a {first} {first} 1"), format!("(4 more) {rest} {rest} 3")]
    );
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
        let input = memory(elf(&[(".nv_fatbin", &section)]));
        let found = size(&Reader::new(), [input], &by(&[Family]), &mut Log::default()).unwrap();
        assert_eq!(found.errors.len(), 1);
        assert_contains(found.errors[0].origin.as_ref().unwrap(), &["input > .nv_fatbin"]);
        assert_eq!(stored(found.totals.bytes), section.len());
        assert_eq!(stored_at(&found.tree, &["(unreadable)"]), unreadable);
    }
    let error = |options, content: &[u8]| {
        size(&Reader::new(), [memory(content)], &options, &mut Log::default())
            .unwrap_err()
            .to_string()
    };
    assert_contains(&error(by(&[]), &good[..100]), &["truncated"]);
    assert_contains(
        &error(SizeOptions { against: Some("missing".into()), ..by(&[]) }, &good),
        &["missing"],
    );
    assert_contains(&error(by(&[Arch, Kind, Arch]), &good), &["arch twice"]);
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
    let found =
        size(&Reader::new(), [scratch.root()], &by(&[File, Section]), &mut Log::default()).unwrap();
    assert!(!found.errors.is_empty());
    assert_eq!(found.totals.bytes.stored_bytes, Some(found.totals.gpu_bytes));
    assert_adds_up(found.totals.bytes, &found.tree);
}

#[test]
fn the_account_is_the_same_on_any_number_of_threads() {
    let unit = [bytes("long.fatbin"), bytes("group.fatbin")].concat();
    let readers = [1, 7].map(|count| Reader::new().threads(NonZeroUsize::new(count).unwrap()));
    let [one, many] = readers.map(|reader| measured(&reader, &by(&[]), memory(unit.repeat(6))));
    assert_eq!(one.duplicates.len(), read(memory(unit)).len());
    assert_eq!(one, many);
}

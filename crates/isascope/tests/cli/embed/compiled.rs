//! Every form compiles without a warning, links, and gives back the bytes.
#![cfg(target_os = "linux")]

use object::elf::{PF_X, PT_GNU_STACK};
use object::read::pe::PeFile64;
use object::{Architecture, Object, ObjectSection, ObjectSymbol};

use super::folder::{Folder, STRICT};
use crate::support::find;

/// Prints each file of the table, after checking all that is promised about it.
const MAIN: &str = r#"
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include "k.h"
#include "k.h"
size_t other_unit(void);
int main(void) {
    for (size_t i = 0; i < k_file_count; i++) {
        const struct embedded_file *file = &k_files[i];
        if (k_find(file->name) != file || file->data[file->size]) return 1;
        if ((uintptr_t)file->data % 256) return 2;
        printf("%s=", file->name);
        fwrite(file->data, 1, file->size, stdout);
    }
    if (k_find("a.pt") || k_find("a.ptx2") || k_find("")) return 3;
    if (k_find("a.ptx")->data != a_ptx || strlen((const char *)a_ptx) != a_ptx_size) return 4;
    return other_unit() != a_ptx_size + 5 || empty_size || int_[0] != 'i';
}
"#;

/// Meets a second generated header, and leaves most of both unused.
const OTHER: &str = r#"
#include "k.h"
#include "second.h"
size_t other_unit(void);
size_t other_unit(void) { return a_ptx_size + b_ptx_size; }
"#;

const RUST_MAIN: &str = r#"
mod k;
mod included { include!("k.rs"); }
use std::io::Write;
fn main() {
    for (name, data) in k::K_FILES {
        assert_eq!(included::k_find(name), Some(data));
        assert_eq!(data.as_ptr() as usize % 256, 0);
        assert_eq!(unsafe { *data.as_ptr().add(data.len()) }, 0);
        std::io::stdout().write_all(&[name.as_bytes(), b"=", data].concat()).unwrap();
    }
    assert_eq!((k::A_PTX.len(), k::k_find("a")), (k::A_PTX_SIZE, None));
}
"#;

/// Names and bytes that careless quoting would change.
fn files() -> Vec<(&'static str, Vec<u8>)> {
    let awkward = b"\x001??/\"\\\r\n \x1a\xfff\n  */ //\\\n".iter().copied().chain(0..=255);
    vec![
        ("a.ptx", b".version 8.0\n\tret;".to_vec()),
        ("empty", Vec::new()),
        ("int", b"i".to_vec()),
        ("3 \"é\\??-*'\n.bin", awkward.clone().collect()),
        ("longest-string", awkward.clone().cycle().take(65_534).collect()),
        ("numbers", awkward.cycle().take(66_000).collect()),
    ]
}

/// What the programs above print.
fn listing() -> Vec<u8> {
    files().iter().flat_map(|(name, data)| [name.as_bytes(), b"=", data].concat()).collect()
}

fn project(flags: &str) -> Folder {
    let folder = Folder::with(&[("main.c", MAIN), ("other.c", OTHER), ("b.ptx", "12345")]);
    folder.embed("b.ptx -o second.h").stdout();
    let mut run = folder.embed(&format!("--align 256 {flags}"));
    for (name, data) in files() {
        run = run.arg(folder.write(&format!("in */??/{name}"), data));
    }
    run.stdout();
    folder
}

fn check_forms(compilers: [&str; 2], linker: &str) {
    for (flags, input) in [
        ("-o k.h", ""),
        ("-o k.h --long-strings", ""),
        ("-o k.c --header k.h", "k.c"),
        ("-o k.s --header k.h", "-x none k.s"),
        ("-o k.S --header k.h", "-x none k.S"),
        ("-o k.o --header k.h", "-x none k.o"),
    ] {
        let folder = project(flags);
        for compiler in compilers {
            let strict = format!("{STRICT} {linker} -Wl,--fatal-warnings,-z,text");
            folder.tool(&format!("{compiler} {strict} -fPIE -pie main.c other.c {input} -o main"));
            assert!(folder.tool("./main") == listing(), "{compiler} {flags}");
            assert_stack_is_not_executable(&folder.read("main"));
        }
    }
}

fn assert_stack_is_not_executable(program: &[u8]) {
    let elf = object::read::elf::ElfFile64::<object::LittleEndian>::parse(program).unwrap();
    let mut headers = elf.elf_program_headers().iter();
    let stack = headers.find(|header| header.p_type.get(elf.endian()) == PT_GNU_STACK).unwrap();
    assert_eq!(stack.p_flags.get(elf.endian()).0 & PF_X.0, 0);
}

#[test]
#[ignore = "needs gcc"]
fn every_form_gives_back_the_bytes_with_gcc() {
    check_forms(["gcc -std=c99", "g++ -std=c++11 -x c++"], "");
}

#[test]
#[ignore = "needs clang"]
fn every_form_gives_back_the_bytes_with_clang() {
    check_forms(["clang", "clang++ -x c++"], "-fuse-ld=lld");
}

#[test]
#[ignore = "needs gcc"]
fn objects_and_assembly_link_into_a_shared_library() {
    for output in ["k.o", "k.s"] {
        let folder = project(&format!("-o {output} --header k.h"));
        folder.tool(&format!("gcc -shared -Wl,--fatal-warnings,-z,text {output} -o libk.so"));
        folder.tool("gcc main.c other.c -L. -lk -Wl,--fatal-warnings,-rpath,$ORIGIN -o main");
        assert!(folder.tool("./main") == listing(), "{output}");
    }
}

#[test]
#[ignore = "needs gcc and clang"]
fn assembly_spells_out_what_no_file_holds_with_clang() {
    let main = "#include <stdio.h>\n#include \"k.h\"\n\
                int main(void) { return !fwrite(stdin_, stdin__size + 1, 1, stdout); }\n";
    let (folder, data) = (Folder::with(&[("main.c", main)]), &files()[3].1);
    folder.embed("-o k.S --header k.h").stdin(data.clone()).stdout();
    for compiler in ["gcc", "clang"] {
        folder.tool(&format!("{compiler} {STRICT} main.c k.S -o main"));
        assert_eq!(folder.tool("./main"), [&data[..], &[0]].concat());
    }
}

#[test]
#[ignore = "needs rustc"]
fn the_rust_module_gives_back_the_bytes() {
    let folder = project("-o k.rs");
    folder.write("main.rs", RUST_MAIN);
    folder.tool("rustc --edition 2024 -D warnings main.rs");
    assert!(folder.tool("./main") == listing());
}

/// Reads the table of a linked program as that program would.
fn listing_in(program: &object::File, table: u64, count: u64) -> Vec<u8> {
    let from = |address: u64| {
        let section = program.sections().find(|section| {
            (section.address()..section.address() + section.size()).contains(&address)
        });
        let section = section.unwrap();
        &section.data().unwrap()[(address - section.address()) as usize..]
    };
    let word = |address| u64::from_le_bytes(*from(address).first_chunk().unwrap());
    let mut listing = Vec::new();
    for entry in (0..word(count)).map(|index| table + 24 * index) {
        let (data, size) = (word(entry + 8), word(entry + 16) as usize);
        assert_eq!((data % 256, from(data)[size]), (0, 0));
        listing.extend(from(word(entry)).iter().take_while(|&&byte| byte != 0));
        listing.push(b'=');
        listing.extend(&from(data)[..size]);
    }
    listing
}

/// A project with `k.o` for a target: written directly, and by way of assembly.
fn objects_for(triple: &str) -> [Folder; 2] {
    let assembled = project(&format!("-o k.s --target {triple}"));
    assembled.tool(&format!("clang -Werror --target={triple} -c k.s -o k.o"));
    [project(&format!("-o k.o --header k.h --target {triple}")), assembled]
}

#[test]
#[ignore = "needs clang and lld-link"]
fn coff_links_and_holds_the_bytes_with_clang() {
    for (triple, architecture) in [
        ("x86_64-pc-windows-msvc", Architecture::X86_64),
        ("aarch64-pc-windows-msvc", Architecture::Aarch64),
    ] {
        for folder in objects_for(triple) {
            folder.tool("lld-link /WX /dll /noentry /export:k_files /export:k_file_count k.o");
            let bytes = folder.read("k.dll");
            let exports = PeFile64::parse(&*bytes).unwrap().export_table().unwrap().unwrap();
            let library = object::File::parse(&*bytes).unwrap();
            // Exports are in the order of their names.
            let &[.., count, table] = exports.addresses() else { panic!("too few exports") };
            let [count, table] = [count, table].map(|at| {
                library.relative_address_base() + u64::from(at.get(object::LittleEndian))
            });
            assert_eq!(library.architecture(), architecture);
            assert!(listing_in(&library, table, count) == listing(), "{triple}");
        }
    }
}

#[test]
#[ignore = "needs clang and lld"]
fn aarch64_elf_links_and_holds_the_bytes_with_clang() {
    for folder in objects_for("aarch64-linux-gnu") {
        folder.tool("ld.lld --fatal-warnings -z force-bti -shared k.o -o libk.so");
        folder.tool("ld.lld --fatal-warnings --entry=0 k.o -o program");
        let bytes = folder.read("program");
        assert_stack_is_not_executable(&bytes);
        let program = object::File::parse(&*bytes).unwrap();
        let address = |name| program.symbol_by_name(name).unwrap().address();
        assert_eq!(program.architecture(), Architecture::Aarch64);
        assert!(listing_in(&program, address("k_files"), address("k_file_count")) == listing());
    }
}

#[test]
#[ignore = "needs clang and lld"]
fn assembly_for_macos_links_and_holds_the_bytes_with_clang() {
    let folder = project("-o k.s --target aarch64-macos");
    folder.tool("clang -Werror --target=arm64-apple-macos11 -c k.s");
    let link = "lld -flavor darwin -arch arm64 -platform_version macos 11 11 -dylib";
    folder.tool(&format!("{link} -u _k_files -u _k_file_count -u _a_ptx -u _a_ptx_size k.o -o k"));
    let library = folder.read("k");
    for (name, data) in files() {
        assert_eq!(find(&library, &[&data, &b"\0"[..], name.as_bytes()].concat()) % 256, 0);
    }
}

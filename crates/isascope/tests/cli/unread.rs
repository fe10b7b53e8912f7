//! Input that cannot be read is named by every command, and no gate passes over it.

use std::fs;
use std::os::unix::fs::symlink;

use crate::build::{compressed, elf, wheel};
use crate::support::{Scratch, assert_contains, bytes, isascope, text};

fn damaged(mut content: Vec<u8>, at: usize) -> Vec<u8> {
    content[at] ^= 0xff;
    content
}

fn first_lines(text: &str, up_to: &str) -> Vec<u8> {
    text[..text.find(up_to).unwrap()]
        .rsplit_once('\n')
        .map(|it| format!("{}\n", it.0))
        .unwrap()
        .into()
}

#[test]
fn each_kind_of_fault_is_named_beside_healthy_code() {
    let (cubin, fatbin) = (bytes("frames.cubin"), bytes("plain.fatbin"));
    let packed = compressed("xz", &cubin);
    let assembly =
        ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\n.type k,@function\nk:\nv_mov_b32 v0, 1\n";
    for (name, content) in [
        ("empty.cubin", Some(Vec::new())),
        ("libempty.so", Some(Vec::new())),
        ("cut.cubin", Some(cubin[..cubin.len() / 2].to_vec())),
        ("magic.cubin", Some(damaged(cubin.clone(), 1))),
        ("magic.hsaco", Some(damaged(bytes("amd/v5.hsaco"), 0))),
        ("libheader.so", Some(elf(&[(".nv_fatbin", &damaged(fatbin, 0))]))),
        ("cut.cubin.xz", Some(packed[..packed.len() - 9].to_vec())),
        ("inner.whl", Some(wheel(&[("pkg/k.cubin", b"")]))),
        ("kernels.7z", Some(b"7z\xbc\xaf\x27\x1c\0\x04\0\0\0\0".to_vec())),
        (
            "pointer.cubin",
            Some(b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n".to_vec()),
        ),
        ("cut.sass", Some(first_lines(&text("mark-12.6-sm_90a.cubin.sass"), "STG"))),
        ("cut.s", Some(assembly.into())),
        ("dangling.cubin", None),
    ] {
        let scratch = Scratch::new();
        scratch.write("build/good.cubin", bytes("mark-13.5-sm_90.cubin"));
        match content {
            Some(content) => drop(scratch.write(&format!("build/{name}"), content)),
            None => symlink("nowhere", scratch.path(&format!("build/{name}"))).unwrap(),
        }
        for command in [
            "ls",
            "disasm",
            "stats",
            "explain",
            "live",
            "waits",
            "size",
            "report -o page.html",
            "extract -o out",
            "check --max-registers 255",
            "check --runs-on sm_90",
            "check --save-baseline b.json",
            "diff --exit-code build",
        ] {
            let outcome = isascope(&format!("{command} build")).within(scratch.root()).finish();
            assert!(
                outcome.status == 2 && outcome.stderr.contains(name),
                "{command}, {name}: {}",
                outcome.stderr
            );
        }
        assert!(!scratch.path("b.json").exists());
        for command in [
            "diff build --format markdown",
            "check --no-spills --format markdown",
            "check --no-spills --format sarif",
        ] {
            assert_contains(
                &isascope(&format!("{command} build")).within(scratch.root()).finish().stdout,
                &[name],
            );
        }
    }
}

#[test]
fn files_that_are_plainly_something_else_are_no_fault() {
    let scratch = Scratch::new();
    scratch.write("good.cubin", bytes("mark-13.5-sm_90.cubin"));
    scratch.write("__init__.py", "");
    scratch.write("libc.so", "GROUP ( /lib/libc.so.6 )\n");
    scratch.write("notes.txt.gz", compressed("gz", b"nothing\n"));
    scratch.write("host.o", elf(&[(".text", b"\xc3")]));
    symlink(".", scratch.path("loop")).unwrap();
    assert_eq!(
        isascope("check --no-spills").arg(scratch.root()).stdout(),
        "Passed: 1 kernel checked\n"
    );
}

#[test]
fn a_file_that_shrinks_while_it_is_in_use_gives_an_error() {
    let scratch = Scratch::new();
    // Large enough to be mapped.
    let path = scratch.write(
        "libk.so",
        elf(&[(".data", &vec![1; 4 << 20]), (".nv_fatbin", &bytes("plain.fatbin"))]),
    );
    let kernel = isascope::open(&path)
        .map(Result::unwrap)
        .find(|it| it.kind() == isascope::Kind::Cubin)
        .unwrap();
    fs::File::options().write(true).open(&path).unwrap().set_len(100).unwrap();
    let error = kernel.disassemble(isascope::Decoder::Own).unwrap_err();
    assert_contains(&error.to_string(), &["libk.so", "changed while"]);
}

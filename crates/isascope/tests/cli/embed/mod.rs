//! `isascope embed`. Compilers, linkers and build tools judge what it writes.

mod builds;
mod compiled;
pub mod folder;
mod includes;

use self::folder::{Folder, files_in};
use crate::support::assert_contains;

#[test]
fn symbols_are_made_from_file_names() {
    let folder = Folder::with(&[("in/a.ptx", "abc"), ("3x3-v2.cl", ""), ("int", "")]);
    let header = folder.embed("in/a.ptx 3x3-v2.cl int --table k").stdout();
    assert_contains(&header, &["a_ptx[4]", "a_ptx_size = 3;", " _3x3_v2_cl[1]", " int_[1]"]);
    assert_contains(&header, &["k_files[]", "k_file_count = 3;", "*k_find(", "{\"a.ptx\", a_ptx"]);
    let header = folder.embed("in/a.ptx --prefix gpu_ --relative-to in/..").stdout();
    assert_contains(&header, &["{\"in/a.ptx\", gpu_in_a_ptx, 3}"]);
    assert_contains(&folder.embed("").stdin("ab").stdout(), &["{\"stdin\", stdin_, 2}"]);
    assert_contains(&folder.embed("int --relative-to in").error(), &["int is not in in"]);
}

#[test]
fn a_shared_symbol_is_refused() {
    for (files, output, symbol) in [
        (["a-b.ptx", "a_b.ptx"], "k.h", "a_b_ptx"),
        (["x/k.cl", "y/k.cl"], "k.o", "k_cl"),
        (["a", "a.size"], "k.c", "a_size"),
        (["a", "k.files"], "k.s", "k_files"),
        (["a", "k.find"], "k.h", "k_find"),
        (["a.cl", "A.CL.size"], "k.rs", "A_CL_SIZE"),
    ] {
        let folder = Folder::with(&files.map(|name| (name, "")));
        let error = folder.embed(&format!("{} -o {output}", files.join(" "))).error();
        assert_contains(&error, &[files[1], &format!("share the symbol {symbol}")]);
        assert!(!folder.path(output).exists());
    }
}

#[test]
fn an_output_is_touched_only_if_it_changes() {
    let folder = Folder::with(&[("a.ptx", "one")]);
    for output in ["k.c", "k.S", "k.o", "k.obj"] {
        let embed = || folder.embed(&format!("a.ptx -o {output} --header k.h --depfile k.d"));
        folder.write("a.ptx", "one");
        embed().stdout();
        let old = [output, "k.h", "k.d"].map(|name| folder.backdate(name));
        embed().stdout();
        assert_eq!([output, "k.h", "k.d"].map(|name| folder.modified(name)), old);

        folder.write("a.ptx", "two");
        embed().stdout();
        assert_ne!(folder.modified(output), old[0], "{output}");
        assert_eq!(folder.modified("k.h"), old[1]);
    }
}

#[test]
fn an_output_that_is_longer_or_shorter_is_replaced() {
    let folder = Folder::with(&[("a.ptx", "one")]);
    let right = folder.embed("a.ptx --table k").stdout();
    for old in [format!("{right}\n"), right[..right.len() - 1].to_owned()] {
        folder.write("k.h", old);
        folder.embed("a.ptx -o k.h").stdout();
        assert_eq!(folder.text("k.h"), right);
    }
}

#[test]
fn a_failure_replaces_nothing() {
    let old = ["k.o", "k.h", "k.d", "b.h"].map(|name| (name, "old"));
    let folder =
        Folder::with(&[&old[..], &[("a.cl", "#include \"b.h\"\n"), ("none", "")]].concat());
    let before = files_in(folder.root());
    for (arguments, cause) in [
        ("a.cl gone -o k.o --header k.h --depfile k.d", "cannot read gone"),
        ("a.cl . -o k.o", "cannot read ."),
        ("a.cl -o gone/k.o --header k.h --depfile k.d", "cannot write gone/k.o"),
        ("a.cl -o k.o --header k.h --depfile gone/k.d", "cannot write gone/k.d"),
        ("a.cl -o k.o --header k.h --depfile ./k.h", "named as two outputs"),
        ("a.cl -o k.o --header a.cl", "a.cl: it is also an input"),
        ("a.cl --inline-includes -o b.h --depfile k.d", "b.h: it is also an input"),
        ("a.cl -o k.o --header k.h --target arm64-apple-darwin", "macOS"),
        ("a.cl -o k.o --target sparc-linux", "x86_64 or aarch64"),
        ("a.cl -o k.obj --align 16384", "at most 8192"),
        ("a.cl -o k.h --align 24", "power of two"),
        ("a.cl -o k.txt", "names no format"),
        ("a.cl -o k.rs --header k.h", "--header goes with"),
        ("a.cl --depfile k.d", "--depfile needs -o"),
        ("@none -o k.h", "nothing to embed"),
    ] {
        assert_contains(&folder.embed(arguments).error(), &[cause]);
        assert_eq!(files_in(folder.root()), before, "{arguments}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_under_one_output_keeps_the_others() {
    let folder = Folder::with(&[("a.ptx", "one"), ("k.h", "old")]);
    let error = folder.embed("a.ptx --header k.h --format c -o /dev/full").error();
    assert_contains(&error, &["cannot write /dev/full"]);
    assert_eq!(folder.text("k.h"), "old");
}

#[test]
fn no_string_literal_is_too_long_for_msvc() {
    let folder = Folder::with(&[]);
    // The lengths of the pieces, none of which has an escape in it.
    let pieces = |len: usize, flags: &str| {
        folder.write("a", "x".repeat(len));
        let header = folder.embed(&format!("a {flags}")).stdout();
        let lines = header.lines().filter(|line| line.starts_with('"'));
        Vec::from_iter(lines.map(|line| line.matches('x').count()))
    };
    let longest = pieces(65_534, "");
    assert_eq!(longest.iter().sum::<usize>(), 65_534);
    assert!(longest.iter().all(|&len| len <= 16_380));
    assert_eq!(pieces(65_535, "").len(), 0);
    assert_eq!(pieces(65_535, "--long-strings").iter().sum::<usize>(), 65_535);
}

#[test]
fn a_depfile_names_lists_sources_and_includes_once() {
    let folder = Folder::with(&[
        ("list", "\u{feff}# kernels\r\na $#.cl\r\n\r\nb.cl\r\n"),
        ("a $#.cl", "#include \"c.h\"\n"),
        ("b.cl", "#include \"c.h\"\n"),
        ("c.h", ""),
    ]);
    folder.embed("@list --inline-includes -o k.h --depfile k.d").stdout();
    let rule = "k.h: \\\n  a\\ $$\\#.cl \\\n  b.cl \\\n  list \\\n  c.h\n";
    assert_eq!(folder.text("k.d"), format!("{rule}\na\\ $$\\#.cl:\n\nb.cl:\n\nlist:\n\nc.h:\n"));
}

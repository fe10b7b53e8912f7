//! What a reader gives of a Triton cache, and how a listener follows and cancels it.

use std::cell::RefCell;
use std::rc::Rc;

use isascope_check::Metric;
use isascope_library::check::check;
use isascope_library::log::Listener;
use isascope_library::reader::open;
use isascope_library::{Kernel, Log, Reader};
use isascope_model::Kind;

use crate::files::{Scratch, assert_contains, built, bytes};
use crate::gates::bound;
use crate::support::{listed, read, read_with, told};

#[test]
fn each_kernel_of_a_triton_cache_comes_once_unless_a_kind_is_chosen() {
    let scratch = Scratch::new();
    for (name, content) in [
        ("A/mark.cubin", bytes("mark-13.5-sm_90a.cubin")),
        ("A/mark.ptx", ".version 8.0\n.target sm_90a\n.entry mark() { ret; }\n".into()),
        ("A/mark.json", r#"{"target": {"warp_size": 32}, "num_warps": 4, "shared": 0}"#.into()),
        ("B/acc.hsaco", bytes("amd/acc.gfx942.hsaco")),
        ("B/acc.amdgcn", bytes("amd/acc.gfx942.s")),
        ("B/acc.json", r#"{"target": {"warp_size": 64}, "num_warps": 4, "shared": 0}"#.into()),
    ] {
        scratch.write(name, content);
    }
    let forms = |kernels: &[Kernel]| listed(kernels, "name kind");
    let opened = Vec::from_iter(open(scratch.root()).map(Result::unwrap));
    assert_eq!(forms(&opened), ["mark cubin", "acc hsaco"]);
    assert_eq!(forms(&read(scratch.root())), ["mark cubin", "acc hsaco"]);
    let texts = Reader::new().kind(Kind::Ptx).kind(Kind::Assembly);
    assert_eq!(forms(&read_with(&texts, scratch.root())), ["mark ptx", "acc assembly"]);
}

/// Keeps each count of files that it hears, and cancels at the second file.
struct Impatient(Rc<RefCell<Vec<usize>>>);

impl Listener for Impatient {
    fn advance(&mut self, files: usize, _kernels: usize) -> bool {
        self.0.borrow_mut().push(files);
        files < 2
    }
}

#[test]
fn a_listener_can_cancel_a_build_which_then_has_an_error_and_passes_no_check() {
    let heard = Rc::default();
    let inputs = ["sm_80", "sm_90", "sm_100"].map(|it| built(&format!("mark-13.5-{it}.cubin")));
    let build = Reader::new().build(inputs, &mut Log::new(Impatient(Rc::clone(&heard))));
    assert_eq!(*heard.borrow(), [1, 2]);
    assert_eq!(listed(build.kernels(), "arch"), ["sm_80"]);
    assert_contains(&told(build.errors()), &["Error: cancelled"]);
    let found = check(&build, &bound(Metric::Spills, 0), &mut Log::default()).unwrap();
    assert_eq!(found.verdict, "unsure");
}

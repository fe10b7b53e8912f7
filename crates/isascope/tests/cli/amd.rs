//! AMD's code objects in `ls` and `extract`.

use std::fs;

use crate::build::compressed_bundle;
use crate::support::{Scratch, assert_contains, built, bytes, find, isascope};

#[test]
fn the_table_has_amds_columns_and_arch_takes_features() {
    let run = |arch| isascope(&format!("ls -k ^spill$ --arch {arch}")).arg(built("amd/v5.hsaco"));
    for arch in ["gfx90a", "gfx90a:xnack-"] {
        assert_contains(&run(arch).stdout(), &["VGPRS", "SGPRS", "gfx90a:xnack-"]);
    }
    assert_contains(&run("gfx90a:xnack+").error(), &["--arch gfx90a:xnack+"]);
}

#[test]
fn extracted_code_objects_are_the_bundle_s_bytes() {
    let (scratch, plain) = (Scratch::new(), bytes("amd/plain.hipfb"));
    isascope("extract -o")
        .arg(scratch.path("out"))
        .arg(scratch.write("k.hipfb", compressed_bundle(3, true)))
        .stdout();
    assert_eq!(scratch.list("out"), ["k.1.gfx1100.hsaco", "k.2.gfx942.hsaco"]);
    let [first, second] =
        [0, 1].map(|at| fs::read(scratch.path("out").join(&scratch.list("out")[at])).unwrap());
    assert!(find(&plain, &first) < find(&plain, &second) && plain.ends_with(&second));
    isascope("extract -o").arg(scratch.path("features")).arg(built("amd/v5.hsaco")).stdout();
    assert_eq!(scratch.list("features"), ["v5.1.gfx90a_xnack-.hsaco"]);
}

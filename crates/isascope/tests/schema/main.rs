//! Python's and the page's types are generated from the results. `BLESS=1` writes them again.

mod javascript;
mod python;
mod shape;

use std::path::Path;
use std::{env, fs};

fn hold(path: &str, generated: &str) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path);
    if env::var_os("BLESS").is_some() {
        fs::write(&file, generated).unwrap();
    }
    let is_current = fs::read_to_string(&file).is_ok_and(|it| it.lines().eq(generated.lines()));
    assert!(is_current, "{path} is out of date; run `{}`", shape::COMMAND);
}

#[test]
fn pythons_types_are_those_of_the_results() {
    hold("python/isascope/results.py", &python::module());
}

#[test]
fn the_pages_types_are_those_of_its_documents() {
    hold("crates/apps/page/web/src/documents.js", &javascript::module());
}

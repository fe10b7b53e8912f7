//! Python's and the page's types and the manual's reference are generated from the code.
//! `BLESS=1` writes them again.

mod fields;
mod findings;
mod flags;
mod javascript;
mod python;
mod shape;

use std::path::{Path, PathBuf};
use std::{env, fs};

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn hold(path: &str, generated: &str) {
    let file = root().join(path);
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

/// Holds a page of the reference, which starts by saying where it comes from.
fn hold_page(name: &str, source: &str, text: &str) {
    let notice =
        format!("<!-- Generated from {source}; do not edit. Run `{}`. -->", shape::COMMAND);
    hold(&format!("docs/reference/{name}.md"), &format!("{notice}\n\n{text}"));
}

#[test]
fn the_reference_has_every_flag() {
    hold_page("commands", "the program's help", &flags::page());
}

#[test]
fn the_reference_has_every_field() {
    hold_page("json", "the types of the results", &fields::page());
}

#[test]
fn the_reference_has_every_kind_of_finding() {
    hold_page("findings", "the text of `explain --about`", &findings::page());
}

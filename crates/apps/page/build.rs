//! Lists the page's modules and style sheets, so that a new file needs no entry anywhere.

use std::path::Path;
use std::{env, fs, io};

fn list(folder: &Path, prefix: &str, files: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let name = format!("{prefix}{}", path.file_name().unwrap_or_default().display());
        if path.is_dir() {
            list(&path, &format!("{name}/"), files)?;
        } else {
            files.push(name);
        }
    }
    Ok(())
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=web/src");
    let mut files = Vec::new();
    list(Path::new("web/src"), "", &mut files)?;
    files.sort();
    let entries = files.iter().filter(|name| name.ends_with(".js") || name.ends_with(".css")).map(|name| {
        format!("({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/web/src/\", {name:?}))),")
    });
    let out = env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?;
    fs::write(Path::new(&out).join("files.rs"), format!("&[{}]", String::from_iter(entries)))
}

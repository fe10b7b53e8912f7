//! The releases of a small package, each a zip file around one fatbin of `demo.cu`.

use std::fs::{self, File};
use std::io::Write;

use anyhow::Result;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::folder::Folder;

pub fn write(sources: &Folder<'_>) -> Result<()> {
    for (name, version) in [("1.0", 10), ("1.1", 11), ("1.2", 12)] {
        release(sources, name, version, &[90, 100, 103], false)?;
    }
    release(sources, "1.2-slim", 12, &[90, 100], true)
}

/// A slim one has no line tables, and is compressed.
fn release(sources: &Folder<'_>, name: &str, version: u8, sms: &[u8], is_slim: bool) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let build = Folder { cuda: sources.cuda, path: scratch.path().to_owned() };
    let (lines, packing) = match is_slim {
        true => ("", "--compress-all --compress-mode=size"),
        false => ("-lineinfo", "--compress=false"),
    };
    let mut link = format!("fatbinary --create=kernels.fatbin {packing}");
    for sm in sms {
        let ptx = sources.ptx(&format!("-arch=sm_{sm} {lines} -DVERSION={version} demo.cu"))?;
        fs::write(build.path.join("demo.ptx"), ptx)?;
        build.run(&format!("ptxas -arch=sm_{sm} {lines} -o {sm}.cubin demo.ptx"))?;
        link += &format!(" --image3=kind=elf,sm={sm},file={sm}.cubin");
    }
    build.run(&link)?;
    let mut wheel = ZipWriter::new(File::create(sources.path.join(format!("demo-{name}.whl")))?);
    wheel.start_file("demo/kernels.fatbin", SimpleFileOptions::default())?;
    wheel.write_all(&fs::read(build.path.join("kernels.fatbin"))?)?;
    Ok(wheel.finish().map(drop)?)
}

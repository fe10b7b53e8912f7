//! Mutated debug sections and relocations give lines or an error, and never a panic.

use std::fs;
use std::path::Path;

use isascope_lines::{Code, Lines};
use object::LittleEndian as LE;
use object::elf::FileHeader64;
use object::read::elf::{FileHeader, SectionHeader};

const MUTATIONS_PER_FILE: usize = 2000;

#[test]
fn no_mutation_causes_a_panic() {
    let built =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../isascope/tests/fixtures/built/lines");
    let mut random = fastrand::Rng::with_seed(1);
    for name in ["divide.cubin", "divide-rdc.cubin", "wave.hsaco", "wave-dwarf4.o"] {
        let seed = fs::read(built.join(name)).unwrap();
        let sections = FileHeader64::<LE>::parse(&*seed).unwrap().sections(LE, &*seed).unwrap();
        let (mut debug_bytes, mut functions) = (Vec::new(), Vec::new());
        for (index, section) in sections.enumerate() {
            let name = String::from_utf8_lossy(sections.section_name(LE, section).unwrap());
            let (offset, len) = section.file_range(LE).unwrap_or_default();
            if name.contains(".debug_") && !name.contains("merc") {
                debug_bytes.extend(offset as usize..(offset + len) as usize);
            } else if name.starts_with(".text") {
                let addresses = section.sh_addr(LE)..section.sh_addr(LE) + len;
                functions.push(Code { section: index.0, addresses, inner_functions: &[16] });
            }
        }
        let has_lines = |image: &[u8]| {
            let lines = Lines::default();
            let maps = functions.iter().map(|code| lines.source_map(image, code));
            maps.collect::<Result<Vec<_>, _>>().map(|maps| maps.iter().any(|map| !map.is_empty()))
        };
        assert_eq!(has_lines(&seed), Ok(true), "{name}");

        let mut rejected = 0;
        for _ in 0..MUTATIONS_PER_FILE {
            let mut image = seed.clone();
            for _ in 0..random.usize(1..4) {
                let at = *random.choice(&debug_bytes).unwrap();
                let byte = [0, 0xff, 0x7f, 0x80, random.u8(..)][random.usize(..5)];
                image[at..at + [1, 1, 2, 4, 9][random.usize(..5)]].fill(byte);
            }
            rejected += usize::from(has_lines(&image).is_err());
        }
        assert!((1..MUTATIONS_PER_FILE).contains(&rejected), "{name}: {rejected} rejected");
    }
}

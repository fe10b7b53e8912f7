//! Truncated and mutated input.

use std::num::NonZeroUsize;

use isascope_library::{Decoder, Reader};
use isascope_model::Kind;
use object::BinaryFormat;

use crate::amd_assembly::SCALE_LISTING;
use crate::build::{compressed_bundle, elf, object_file, wheel};
use crate::files::{bytes, sample};
use crate::wrappers::{archive, pe};

const MUTATIONS_PER_SEED: usize = 1500;

fn binary_seeds() -> Vec<Vec<u8>> {
    let fatbin = bytes("speed.fatbin");
    let library = elf(&[(".nv_fatbin", &fatbin), (".data", &bytes("mark-12.6-sm_70.cubin"))]);
    let files = [
        "calls.cubin",
        "relocatable.cubin",
        "mixed.fatbin",
        "speed.fatbin",
        "group.fatbin",
        "lto.fatbin",
        "amd/v2.o",
        "amd/v5.hsaco",
        "amd/plain.hipfb",
        "amd/rdc-new.o",
    ];
    let containers = [
        archive(&[("k.obj", &object_file(BinaryFormat::Coff, &[(".nv_fatbin", &fatbin)]))]),
        pe(".nv_fatbin", &fatbin),
        wheel(&[("k.so", &library)]),
        library,
        compressed_bundle(1, true),
        compressed_bundle(3, false),
    ];
    files.into_iter().map(bytes).chain(containers).collect()
}

/// Reads and decodes all there is, with the `analyses` if asked. Returns the number of errors.
fn errors_in(content: Vec<u8>, analyses: bool) -> usize {
    let results =
        Reader::new().threads(NonZeroUsize::MIN).open_bytes("input", content).map(|kernel| {
            let kernel = kernel?;
            match kernel.kind() {
                Kind::Lto | Kind::Bitcode | Kind::Spirv => Ok(()),
                _ if analyses => kernel.findings().map(drop),
                _ => kernel.disassemble(Decoder::Own).map(drop),
            }
        });
    let errors = results.filter_map(Result::err);
    errors.inspect(|error| assert!(error.to_string().starts_with("input"))).count()
}

#[test]
fn no_truncation_goes_unnoticed() {
    for (index, seed) in binary_seeds().into_iter().enumerate() {
        assert_eq!(errors_in(seed.clone(), true), 0, "seed {index}");
        // The last bytes of a PE file or an archive can be padding.
        let end = seed.iter().rposition(|byte| !b"\0\n".contains(byte)).unwrap();
        for len in (0..end).step_by(13) {
            assert_ne!(
                errors_in(seed[..len].to_vec(), false),
                0,
                "seed {index} cut to {len} bytes"
            );
        }
    }
}

#[test]
fn no_mutation_causes_a_panic() {
    let mut state = 0x9e37_79b9_7f4a_7c15_u64;
    let mut random = move |below: usize| {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        (state >> 16) as usize % below
    };
    let texts = ["calls.nvdisasm.sass", "mark-12.6-sm_90a.cubin.sass", "amd/bundled.s"].map(bytes);
    let ptx = b".version 8.0\n.target sm_80 // a\n.file 1 \"a\"\n/* b */ .entry k(.param .u64 p) { ret; }".to_vec();
    let assembly = [std::fs::read(sample("scale.s")).unwrap(), SCALE_LISTING.into()];
    for (index, seed) in
        binary_seeds().into_iter().chain(texts).chain([ptx]).chain(assembly).enumerate()
    {
        let mut rejected = 0;
        for number in 0..MUTATIONS_PER_SEED {
            let mut content = seed.clone();
            for _ in 0..=random(4) {
                // Headers lie at both ends of a file, so the ends get more than their share.
                let near_end = random(seed.len().min(256));
                let at =
                    [near_end, seed.len() - 1 - near_end, random(seed.len()), random(seed.len())]
                        [random(4)];
                let run = [1, 1, 2, 4, 8][random(5)].min(seed.len() - at);
                content[at..at + run].fill([0, 0xff, 0x7f, 0x80, random(256) as u8][random(5)]);
            }
            rejected += usize::from(errors_in(content, number % 5 == 0) > 0);
        }
        assert!((1..MUTATIONS_PER_SEED).contains(&rejected), "seed {index}: {rejected} rejected");
    }
}

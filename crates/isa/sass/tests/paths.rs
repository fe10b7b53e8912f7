//! Waits and calls in compiled kernels. What is expected follows from their sources and their text.

use std::sync::Arc;

use isascope_analysis::{Chains, ControlFlow, Liveness, Waits};
use isascope_model::{Code, Counter, Destination, InstId, Register, RegisterFile};
use isascope_sass::{Decoder, Image, Module, signals};

const PATHS: &[u8] = include_bytes!("../../../isascope/tests/fixtures/built/paths.cubin");
const CALLS: &[u8] = include_bytes!("../../../isascope/tests/fixtures/built/calls.cubin");
const RELOCATABLE: &[u8] =
    include_bytes!("../../../isascope/tests/fixtures/built/relocatable.cubin");

fn code_of(module: &Module, index: usize) -> Code {
    let listing = module.disassemble(index, Decoder::Own).unwrap().listing;
    let effects = module.effects(&listing);
    Code { flow: module.flow(index, &listing, &effects).unwrap(), listing, effects }
}

fn kernel(cubin: &[u8], name: &str) -> Code {
    let module = Module::from_cubin(Arc::new(cubin.to_vec())).unwrap();
    code_of(&module, module.kernels().iter().position(|it| it.name.contains(name)).unwrap())
}

/// Saved text, in which each line is an instruction and its two words.
fn text(arch: &str, lines: &[(&str, u64, u64)]) -> Code {
    let mut text = format!("\tcode for {arch}\n\t\tFunction : k\n");
    for (at, (line, low, high)) in lines.iter().enumerate() {
        text +=
            &format!("  /*{:04x}*/  {line} ;  /* {low:#018x} */\n  /* {high:#018x} */\n", 16 * at);
    }
    text += "\t\t..........\n";
    code_of(&Module::from_text(&(Arc::new(text) as Image))[0], 0)
}

fn liveness(code: &Code) -> Liveness {
    Liveness::new(&code.effects, &code.flow).unwrap()
}

fn waits(code: &Code) -> Waits {
    Waits::new(&code.effects, &code.flow, &signals(&code.listing, &code.effects))
}

fn find(code: &Code, part: &str) -> Vec<usize> {
    (0..code.len()).filter(|&index| code.text(index).contains(part)).collect()
}

fn r(number: u32) -> Register {
    Register { file: RegisterFile::R, number }
}

fn awaited_by(code: &Code, index: usize, counter: Counter) -> Vec<usize> {
    let waits = waits(code)
        .waits
        .into_iter()
        .filter(|it| (it.index, it.counter) == (index.into(), counter));
    waits.flat_map(|wait| wait.awaited).map(|awaited| awaited.index.as_usize()).collect()
}

#[test]
fn a_wait_for_a_count_names_the_oldest_groups() {
    for (name, group, wait, counter) in [
        ("staged", "LDGDEPBAR", "DEPBAR.LE SB0", Counter::Scoreboard(0)),
        ("products", "HGMMA", "WARPGROUP.DEPBAR.LE", Counter::Warpgroup),
    ] {
        let code = kernel(PATHS, name);
        let awaited =
            Vec::from_iter(find(&code, wait).iter().map(|&at| awaited_by(&code, at, counter)));
        let groups = find(&code, group);
        assert_eq!(awaited, [[groups[0]], [groups[1]]], "{name}");
        assert_eq!(waits(&code).hazards, [], "{name}");
    }
}

#[test]
fn a_cleared_wait_mask_is_a_hazard() {
    const WAIT_MASK: u128 = 0x3f << 116;
    let code = kernel(PATHS, "staged");
    // The last store's value is loaded just before, so no other wait can cover it.
    let (load, store) =
        (*find(&code, "LDS R").last().unwrap(), *find(&code, "STG").last().unwrap());
    assert_eq!(load + 1, store);
    let word = code.listing.code()[store].encoding.bytes();
    let mut cubin = PATHS.to_vec();
    let at = cubin.windows(16).position(|bytes| bytes == word).unwrap();
    let cleared = u128::from_le_bytes(word.try_into().unwrap()) & !WAIT_MASK;
    cubin[at..at + 16].copy_from_slice(&cleared.to_le_bytes());
    let hazards = waits(&kernel(&cubin, "staged")).hazards;
    assert_eq!(
        Vec::from_iter(hazards.iter().map(|it| (it.producer.as_usize(), it.index.as_usize()))),
        [(load, store)]
    );
}

/// A stall of 1, with the scoreboard that the result holds and those that are waited for.
fn controls(result: Option<u64>, wait_mask: u64) -> u64 {
    (0x11 | result.unwrap_or(7) << 5 | 7 << 8 | wait_mask << 11) << 41
}

/// `LDS Rn, [R0]` on sm_80.
fn shared_load(to: u64, result: Option<u64>) -> (u64, u64) {
    (0x7984 | to << 16, 0x800 | controls(result, 0))
}

#[test]
fn a_shared_load_without_a_scoreboard_ends_before_the_next() {
    let [a, b, c] = [shared_load(4, Some(1)), shared_load(4, None), shared_load(5, Some(2))];
    let code = text(
        "sm_80",
        &[
            ("LDS R4, [R0]", a.0, a.1),
            ("LDS R4, [R0]", b.0, b.1),
            ("LDS R5, [R0]", c.0, c.1),
            ("EXIT", 0x794d, 0x0380_0000 | controls(None, 0b110)),
        ],
    );
    assert!(liveness(&code).uncertainty.is_empty());
    assert_eq!(waits(&code).hazards, []);
    assert_eq!(awaited_by(&code, 3, Counter::Scoreboard(2)), [1, 2]);
}

#[test]
fn a_division_takes_its_operands_and_defines_its_result() {
    let code = kernel(PATHS, "divide");
    let (liveness, call, store) = (liveness(&code), find(&code, "CALL")[0], find(&code, "STG")[0]);
    let mut chains = Chains::new(&liveness);
    let loaded = find(&code, "LDG").into_iter().flat_map(|at| code.effects.at(at).writes());
    let inputs = chains.inputs(call.into());
    assert!(loaded.flat_map(|it| it.registers()).all(|it| inputs.contains(&it)), "{inputs:?}");
    let quotient = r(code.text(store).rsplit('R').next().unwrap().parse().unwrap());
    assert!(chains.definitions(store.into(), quotient).writers.contains(&call.into()));
}

#[test]
fn what_a_callee_only_saves_is_no_argument() {
    let code = kernel(CALLS, "recurse");
    let (liveness, calls) = (liveness(&code), find(&code, "CALL"));
    // The stack pointer, `n`, and the return address. The callee also stores R2, R16 and R17.
    assert_eq!(Chains::new(&liveness).inputs(InstId::new(calls[0])), [1, 4, 20, 21].map(r));
    assert_eq!(liveness.rows().at(0).live_in().count(), 0);
    // The first result waits in R17 during the second call.
    assert!(liveness.rows().at(calls[2]).live_in().any(|it| it == r(17)));
}

#[test]
fn recursion_in_relocatable_code_is_no_loop() {
    let code = kernel(RELOCATABLE, "fibonacci");
    let calls =
        find(&code, "CALL").into_iter().map(|at| &code.flow.transfer_at(at).unwrap().destination);
    assert_eq!(Vec::from_iter(calls), [&Destination::Call(InstId(0)); 2]);
    assert_eq!(ControlFlow::new(&code.flow).loops, []);
}

#[test]
fn relocations_with_a_wrong_link_still_name_their_symbols() {
    let notes = |cubin: Vec<u8>| {
        let module = Module::from_cubin(Arc::new(cubin)).unwrap();
        let of_kernel = |index| {
            let mut listing = code_of(&module, index).listing;
            module.annotate(index, &mut listing, &[]).unwrap();
            listing.notes().to_vec()
        };
        Vec::from_iter((0..module.kernels().len()).flat_map(of_kernel))
    };
    let mut cubin = RELOCATABLE.to_vec();
    let headers = u64::from_le_bytes(cubin[0x28..0x30].try_into().unwrap()) as usize;
    let count = u16::from_le_bytes([cubin[0x3c], cubin[0x3d]]).into();
    // Sections of the types SHT_RELA and SHT_REL get a link to the names of sections.
    for header in cubin[headers..]
        .chunks_mut(64)
        .take(count)
        .filter(|it| matches!(it[4..8], [4 | 9, 0, 0, 0]))
    {
        header[40] = 1;
    }
    assert_ne!(cubin, RELOCATABLE);
    let found = notes(cubin);
    assert!(found.iter().any(|note| note.text.contains("fibonacci")), "{found:?}");
    assert_eq!(found, notes(RELOCATABLE.to_vec()));
}

//! `nvdisasm`'s answers for some fixtures, and tests that use them without it.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use isascope_containers::Bytes;

use super::answer;
use crate::{cubins, tools, workspace};

const BUILT: &str = "crates/isascope/tests/fixtures/built";

/// Each with its folder. Of a fatbin, the first cubin is taken.
const FILES: [(&str, &str); 6] = [
    (BUILT, "branches.cubin"),
    (BUILT, "calls.cubin"),
    (BUILT, "paths.cubin"),
    (BUILT, "relocatable.cubin"),
    ("samples", "matmul.fatbin"),
    ("samples", "reduce.fatbin"),
];

fn image(folder: &str, name: &str) -> Result<Bytes> {
    let first = cubins::walk(&workspace::root().join(folder).join(name)).next();
    Ok(first.context("no cubin")??.image)
}

fn answer_path(name: &str) -> PathBuf {
    workspace::root().join(BUILT).join(format!("flow/{name}.tsv"))
}

/// Asks `nvdisasm` again.
pub fn record() -> Result<()> {
    const HEADING: &str = "# Written by `cargo xtask fixtures` from nvdisasm -bbcfg and -lrm narrow: \
        offset and label, successors, marked registers, those that a call writes\n";
    fs::create_dir_all(workspace::root().join(BUILT).join("flow"))?;
    FILES.into_iter().try_for_each(|(folder, name)| {
        let answer = answer::ask(&tools::cuda13()?, &image(folder, name)?, None)?;
        Ok(fs::write(answer_path(name), format!("{HEADING}{}", answer::to_text(&answer)))?)
    })
}

#[cfg(test)]
mod tests {
    use isascope_analysis::Liveness;
    use isascope_model::{Overwrite, Register, RegisterFile};

    use super::super::answer::Answer;
    use super::super::tally::{Count, FAULTS, Tally};
    use super::super::{check_module, code_of, open};
    use super::*;

    fn recorded(name: &str) -> Answer {
        answer::from_text(&fs::read_to_string(answer_path(name)).unwrap()).unwrap()
    }

    fn check(folder: &str, name: &str, answer: &Answer) -> Tally {
        let (arch, module) = open(image(folder, name).unwrap()).unwrap();
        check_module(arch, &module, answer, &mut fastrand::Rng::with_seed(0)).unwrap()
    }

    #[test]
    fn the_flaws_explain_every_difference() {
        for (folder, name) in FILES {
            let tally = check(folder, name, &recorded(name));
            assert!(tally.get(Count::Equal) > 0, "{name}");
            assert_eq!(FAULTS.map(|fault| tally.get(fault)), [0; 4], "{name}: {tally:#?}");
            assert_eq!(tally.get(Count::Unset), 0, "{name}: {tally:#?}");
        }
    }

    #[test]
    fn one_changed_register_or_edge_is_noticed() {
        let mut answer = recorded("branches.cubin");
        let row = &mut answer.get_mut("search").unwrap()[3];
        row.counted.insert(Register { file: RegisterFile::UP, number: 5 });
        row.next = Some(vec![0, 4]);
        let tally = check(BUILT, "branches.cubin", &answer);
        assert_eq!([Count::Unexplained, Count::WrongEdges].map(|it| tally.get(it)), [1, 1]);
    }

    #[test]
    fn nvdisasm_loses_a_value_that_is_needed() {
        let (_, module) = open(image(BUILT, "paths.cubin").unwrap()).unwrap();
        let kernel = module.kernels().iter().position(|it| it.name == "across_labels").unwrap();
        let code = code_of(&module, kernel).unwrap();

        // The code is straight. A load sets a register, a guarded write may replace it, and it is read.
        let guarded = code.flow.overwrites.iter().position(|it| *it == Overwrite::Guarded).unwrap();
        let value = code.effects.at(guarded).writes().flat_map(|it| it.registers()).next().unwrap();
        let names = |index: &usize| {
            code.effects
                .at(*index)
                .accesses
                .iter()
                .flat_map(|it| it.registers())
                .any(|it| it == value)
        };
        let (load, read) =
            ((0..guarded).rfind(names).unwrap(), (guarded + 1..code.len()).find(names).unwrap());
        assert!(code.text(load).starts_with(&format!("LDG.E R{},", value.number)));
        assert!(code.effects.at(read).reads().flat_map(|it| it.registers()).any(|it| it == value));
        assert!(code.flow.transfers.iter().all(|it| it.index.as_usize() > read));

        let liveness = Liveness::new(&code.effects, &code.flow).unwrap();
        assert!((load + 1..=read).all(|at| liveness.rows().at(at).live_in().any(|it| it == value)));
        let theirs = &recorded("paths.cubin")["across_labels"][load + 1..read];
        assert!(theirs.iter().any(|row| row.counted.registers().all(|it| it != value)));
    }
}

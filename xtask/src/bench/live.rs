//! Reading a `.live` file of 10,000 rows and 612 registers, beside an `awk` that only counts.

use std::fs;
use std::io::Write;
use std::process::Command;

use anyhow::Result;
use fastrand::Rng;

use super::Bench;

const INPUT: &str = "gemm.s.live";
const ROWS: usize = 10_000;
const COLUMNS: [(&str, usize); 3] = [("ACCVGPR", 256), ("VGPR", 256), ("SGPR", 100)];

/// The live registers of each column, which is a third of the table.
const AWK_COUNTS: &str =
    r#"NR > 1 { print gsub(/[:vx^]/, "&", $1), gsub(/[:vx^]/, "&", $2), gsub(/[:vx^]/, "&", $3) }"#;

pub fn run(bench: &Bench) -> Result<()> {
    fs::write(bench.scratch().join(INPUT), generate()?)?;
    bench.compare_stand_in(INPUT, &format!("liveness-table {INPUT}"), &[])?;
    let mut awk = Command::new("awk");
    awk.args(["-F|", AWK_COUNTS, INPUT]);
    let ours = ["live", "live --format csv", "live --format json", "report"];
    let ours = ours.map(|arguments| bench.ours(arguments, INPUT));
    bench.compare(INPUT, [("awk, live counts only".to_owned(), awk)].into_iter().chain(ours))
}

/// At each row a few registers of each class are written, read, or let go.
fn generate() -> Result<Vec<u8>> {
    let (mut rng, mut out) = (Rng::with_seed(1), Vec::new());
    for (name, width) in COLUMNS {
        write!(out, "{name:width$}|")?;
    }
    writeln!(out, "Instruction")?;
    let mut states = COLUMNS.map(|(_, width)| vec![b' '; width]);
    for line in 1..=ROWS {
        for state in &mut states {
            let start = out.len();
            out.extend_from_slice(state);
            for _ in 0..3 {
                let register = rng.usize(..state.len());
                (out[start + register], state[register]) = match state[register] {
                    b':' => {
                        [(b'x', b':'), (b'v', b':'), (b'v', b'_'), (b'v', b' ')][rng.usize(..4)]
                    }
                    _ => (b'^', b':'),
                };
            }
            out.push(b'|');
        }
        let (target, source) = (rng.u8(..), rng.u8(..));
        writeln!(out, " {line}. v_add_u32 v{target}, s4, v{source} // Offset({line});")?;
    }
    writeln!(out)?;
    Ok(out)
}

//! Reads the machine functions that `llc -print-after` prints.

use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use isascope_model::{Part, Register, RegisterFile};

use super::subject::Subject;

/// These become no instruction.
const META: [&str; 9] = [
    "IMPLICIT_DEF",
    "KILL",
    "INLINEASM",
    "SI_MASKED_UNREACHABLE",
    "WAVE_BARRIER",
    "SCHED_",
    "IGLP_OPT",
    "DBG_",
    "CFI_",
];

pub struct Function {
    pub name: String,
    pub blocks: Vec<Block>,
    pub instructions: Vec<Instruction>,
}

pub struct Block {
    number: usize,
    /// Positions in [`Function::blocks`].
    pub successors: Vec<usize>,
    pub live_in: Vec<Register>,
    pub instructions: Range<usize>,
}

pub struct Instruction {
    pub opcode: String,
    pub operands: Vec<Operand>,
    /// Its place in our listing. For one that becomes no instruction, that of the next.
    pub index: usize,
}

#[derive(Clone)]
pub struct Operand {
    pub registers: Vec<Register>,
    pub part: Part,
    pub is_written: bool,
    pub is_implicit: bool,
    pub is_undefined: bool,
    pub is_tied: bool,
    /// The number just before it, which for a source holds its modifiers.
    pub modifiers: Option<i64>,
}

impl Instruction {
    pub fn is_real(&self) -> bool {
        !META.iter().any(|start| self.opcode.starts_with(start))
    }

    pub fn passes_registers(&self) -> bool {
        ["SI_CALL", "SI_TCRETURN", "S_SETPC_B64_return"].contains(&self.opcode.as_str())
    }

    pub fn is_branch(&self) -> bool {
        self.passes_registers()
            || ["BRANCH", "S_SETPC", "S_ADD_PC", "S_ENDPGM"]
                .iter()
                .any(|it| self.opcode.contains(it))
    }

    pub fn writes_mask(&self) -> bool {
        let mut written = self.operands.iter().filter(|it| it.is_written);
        written.any(|it| it.registers.iter().any(|it| it.file == RegisterFile::Exec))
    }
}

impl Function {
    /// Pairs the instructions with ours. Only the `s_nop` of alignment is ours alone.
    pub fn align(&mut self, subject: &Subject) -> Result<()> {
        let (code, mut next) = (&subject.code, 0);
        for instruction in &mut self.instructions {
            let is_real = instruction.is_real();
            let is_padding = |at| at < code.len() && code.text(at).starts_with("s_nop");
            while is_real && instruction.opcode != "S_NOP" && is_padding(next) {
                next += 1;
            }
            instruction.index = next;
            if is_real {
                let unit = instruction.opcode[..1].to_lowercase();
                let is_same = next < code.len() && code.text(next).starts_with(&unit);
                ensure!(is_same, "{}: {} is not instruction {next}", self.name, instruction.opcode);
                next += 1;
            }
        }
        ensure!(next == code.len(), "{}: {next} instructions against {}", self.name, code.len());
        Ok(())
    }

    /// Where a block starts in our listing.
    pub fn start(&self, block: usize) -> Option<usize> {
        let rest = &self.instructions[self.blocks[block].instructions.start..];
        rest.iter().find(|each| each.is_real()).map(|each| each.index)
    }
}

pub fn read(text: &str) -> Result<Vec<Function>> {
    text.split("# Machine code for function ").skip(1).map(function).collect()
}

fn function(text: &str) -> Result<Function> {
    let name = text.split(':').next().unwrap_or_default().to_owned();
    let (mut blocks, mut instructions) = (Vec::<Block>::new(), Vec::new());
    for line in text.lines().take_while(|line| !line.starts_with("# End")).map(str::trim) {
        if let Some(rest) = line.strip_prefix("bb.") {
            let number =
                rest.split(|it: char| !it.is_ascii_digit()).next().unwrap_or("").parse()?;
            let instructions = instructions.len()..instructions.len();
            blocks.push(Block {
                number,
                successors: Vec::new(),
                live_in: Vec::new(),
                instructions,
            });
            continue;
        }
        let (Some(block), Some(line)) = (blocks.last_mut(), line.split(';').next()) else {
            continue;
        };
        if let Some(list) = line.strip_prefix("successors:") {
            for each in list.split("%bb.").skip(1) {
                block.successors.push(each.split('(').next().unwrap_or("").trim().parse()?);
            }
        } else if let Some(list) = line.strip_prefix("liveins:") {
            for each in list.split(',') {
                block.live_in.extend(live_registers(each.trim())?);
            }
        } else if !line.is_empty() && line != "}" {
            let instruction = instruction(line).with_context(|| line.to_owned())?;
            instructions.extend(Some(instruction).filter(|it| it.opcode != "BUNDLE"));
            block.instructions.end = instructions.len();
        }
    }
    let numbers = Vec::from_iter(blocks.iter().map(|block| block.number));
    for successor in blocks.iter_mut().flat_map(|block| &mut block.successors) {
        *successor = numbers.iter().position(|it| it == successor).context("no such block")?;
    }
    Ok(Function { name, blocks, instructions })
}

/// Reads `$vgpr0_vgpr1:0x000000000000000C`, whose mask has two bits for each register.
fn live_registers(text: &str) -> Result<Vec<Register>> {
    let (name, mask) = text.split_once(":0x").unwrap_or((text, "ffffffffffffffff"));
    let (mask, (all, _)) = (u64::from_str_radix(mask, 16)?, registers(&name[1..])?);
    let live = all.into_iter().zip(0..).filter(|(_, at)| mask >> (2 * at) & 3 != 0);
    Ok(live.map(|(register, _)| register).collect())
}

fn instruction(line: &str) -> Result<Instruction> {
    let line = line.split(" :: ").next().unwrap_or(line);
    let line = match line.split_once("<regmask") {
        Some((before, rest)) => [before, rest.split_once('>').map_or("", |it| it.1)].concat(),
        None => line.to_owned(),
    };
    let is_opcode = |word: &&str| word.starts_with(|first: char| first.is_ascii_uppercase());
    let opcode = line.split(' ').find(is_opcode).context("no opcode")?;
    let (results, sources) = line.split_once(opcode).unwrap_or_default();
    let (mut operands, mut modifiers) = (Vec::new(), None);
    let all =
        results.split(',').map(|it| (it, true)).chain(sources.split(',').map(|it| (it, false)));
    for (text, is_result) in all {
        if let Some((flags, name)) = text.split_once('$').filter(|_| !opcode.starts_with("DBG_")) {
            let (registers, part) = registers(name.split(['(', ' ']).next().unwrap_or(name))?;
            operands.push(Operand {
                registers,
                part,
                is_written: is_result || flags.contains("implicit-def"),
                is_implicit: flags.contains("implicit"),
                // LLVM does not follow the return address, which is read all the same.
                is_undefined: flags.contains("undef") && opcode != "S_SETPC_B64_return",
                is_tied: name.contains("tied-def"),
                modifiers,
            });
        }
        modifiers = text.trim().parse().ok();
    }
    Ok(Instruction { opcode: opcode.to_owned(), operands, index: 0 })
}

fn registers(name: &str) -> Result<(Vec<Register>, Part)> {
    use RegisterFile::{Agpr, Exec, FlatScratch, M0, Scc, Sgpr, Ttmp, Vcc, Vgpr};
    let (name, part) = match (name.strip_suffix("_lo16"), name.strip_suffix("_hi16")) {
        (Some(name), _) => (name, Part::Low),
        (_, Some(name)) => (name, Part::High),
        _ => (name, Part::Whole),
    };
    let (pair, halves) = match (name.strip_suffix("_lo"), name.strip_suffix("_hi")) {
        (Some(pair), _) => (pair, 0..1),
        (_, Some(pair)) => (pair, 1..2),
        _ => (name, 0..2),
    };
    let (file, numbers) = match pair {
        "vcc" => (Vcc, halves),
        "exec" => (Exec, halves),
        "flat_scr" => (FlatScratch, halves),
        "scc" | "src_scc" => (Scc, 0..1),
        "m0" => (M0, 0..1),
        // Constants, and state that is not tracked.
        "mode" | "noreg" | "sgpr_null" | "sgpr_null64" | "asynccnt" | "tensorcnt" => (M0, 0..0),
        _ if name.starts_with("src_") => (M0, 0..0),
        _ => {
            let (first, count) = (name.split('_').next().unwrap_or(name), name.split('_').count());
            let (file, number) = match first.split_at_checked(4) {
                Some(("vgpr", number)) => (Vgpr, number.parse()?),
                Some(("agpr", number)) => (Agpr, number.parse()?),
                Some(("sgpr", number)) => (Sgpr, number.parse()?),
                Some(("ttmp", number)) => (Ttmp, number.parse()?),
                _ => bail!("{name} is no known register"),
            };
            (file, number..number + count as u32)
        }
    };
    Ok((numbers.map(|number| Register { file, number }).collect(), part))
}

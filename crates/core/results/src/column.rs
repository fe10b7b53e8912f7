//! A number for each instruction. The listing, JSON, Python and the page show any such column.

use isascope_analysis::Liveness;
use isascope_model::RegisterFile;
use schemars::JsonSchema;
use serde::{Serialize, Serializer};

/// A number for each instruction of a kernel, without its padding.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Column {
    /// The name that scripts use, such as `live_R`.
    pub name: String,
    /// The heading in the listing, such as `R`.
    pub heading: String,
    /// What it counts, in words.
    pub meaning: String,
    /// `static` if it is read from the code, `measured`, or `estimated` from measurements.
    pub basis: &'static str,
    /// A value for each instruction.
    #[serde(serialize_with = "whole_as_integers")]
    pub values: Vec<Option<f64>>,
    /// The file whose live registers it counts. A listing draws their ranges beside it.
    #[serde(skip)]
    pub registers: Option<RegisterFile>,
}

impl Column {
    /// The live registers of each of some files that a kernel uses.
    pub fn of_liveness(liveness: &Liveness, files: &[RegisterFile]) -> Vec<Self> {
        let used = files.iter().filter(|&&file| !liveness.counts(file).is_empty());
        Vec::from_iter(used.map(|&file| Self {
            registers: Some(file),
            ..Self::live(file.name(), file.name(), liveness.counts(file))
        }))
    }

    /// The live registers of the file or files with a name.
    pub fn live(file: &str, heading: &str, counts: &[u32]) -> Self {
        Self {
            name: format!("live_{file}"),
            heading: heading.to_owned(),
            meaning: format!(
                "The {file} registers that it reads or writes, or that are needed after it"
            ),
            basis: "static",
            values: counts.iter().map(|&count| Some(count.into())).collect(),
            registers: None,
        }
    }

    /// One value, for people.
    pub fn text(&self, index: usize) -> String {
        match self.values[index] {
            Some(whole) if whole.fract() == 0.0 => (whole as i64).to_string(),
            Some(value) if self.basis == "measured" => format!("{value:.1}"),
            Some(value) => format!("{value:.2}"),
            None => "-".to_owned(),
        }
    }
}

fn whole_as_integers<S: Serializer>(values: &[Option<f64>], out: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    #[serde(untagged)]
    enum Number {
        Whole(i64),
        Other(f64),
    }
    let number =
        |it: f64| if it.fract() == 0.0 { Number::Whole(it as i64) } else { Number::Other(it) };
    out.collect_seq(values.iter().map(|value| value.map(number)))
}

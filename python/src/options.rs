//! Python's arguments as the library's inputs and options.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;

use isascope_check::limits::{Limit, finding_name, instruction_pattern};
use isascope_check::{Metric, Tolerance};
use isascope_library::check::CheckOptions;
use isascope_library::selection::Selection;
use isascope_library::{Decoder, GivenLaunch, Input, Quote, Reader};
use isascope_model::BlockShape;
use isascope_model::Kind;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyDict, PyString};

/// A path; or a name, a file's content, and what Triton keeps beside it.
#[derive(FromPyObject)]
pub enum Source {
    Memory(String, PyBackedBytes, Vec<(String, PyBackedBytes)>),
    Path(PathBuf),
}

impl From<Source> for Input {
    fn from(source: Source) -> Self {
        match source {
            Source::Path(path) => Self::Path(path),
            Source::Memory(name, bytes, beside) => {
                let beside = beside.into_iter().map(|(extension, it)| (extension, it.to_vec()));
                Self::Bytes { name, bytes: bytes.to_vec(), beside: beside.collect() }
            }
        }
    }
}

/// Keyword arguments. One that is absent is the same as `None`.
#[derive(FromPyObject)]
pub struct Options<'py>(Bound<'py, PyDict>);

pub fn bad(name: &str, cause: impl Display) -> PyErr {
    PyValueError::new_err(format!("{name}: {cause}"))
}

/// The one of some values that has a name.
pub fn named<Value: Copy>(
    all: &[Value],
    name: fn(Value) -> &'static str,
    text: &str,
) -> Result<Value, String> {
    let names = Vec::from_iter(all.iter().map(|&it| name(it)));
    let position = names.iter().position(|&it| it == text);
    position.map(|at| all[at]).ok_or_else(|| format!("{text:?} is not one of {}", names.join(", ")))
}

impl<'py> Options<'py> {
    pub fn get<Value: FromPyObjectOwned<'py>>(&self, name: &str) -> PyResult<Option<Value>> {
        let Some(value) = self.0.get_item(name)?.filter(|it| !it.is_none()) else {
            return Ok(None);
        };
        value.extract().map(Some).map_err(|error: Value::Error| match error.into() {
            error if error.is_instance_of::<PyTypeError>(value.py()) => {
                PyTypeError::new_err(format!("{name}: {}", error.value(value.py())))
            }
            error => bad(name, error.value(value.py())),
        })
    }

    pub fn flag(&self, name: &str) -> PyResult<bool> {
        self.0.get_item(name)?.map_or(Ok(false), |it| it.is_truthy())
    }

    /// One value or any number of them, each as text.
    fn texts(&self, name: &str) -> PyResult<Vec<String>> {
        let Some(value) = self.get::<Bound<'py, PyAny>>(name)? else { return Ok(Vec::new()) };
        let text = |it: Bound<'py, PyAny>| Ok(it.str()?.to_string());
        match value.try_iter().ok().filter(|_| !value.is_instance_of::<PyString>()) {
            Some(all) => all.map(|it| text(it?)).collect(),
            None => Ok(vec![text(value)?]),
        }
    }

    /// The same, where a comma also separates values.
    pub fn list<Value, Cause: Display>(
        &self,
        name: &str,
        parse: impl Fn(&str) -> Result<Value, Cause>,
    ) -> PyResult<Vec<Value>> {
        let texts = self.texts(name)?;
        let values = texts.iter().flat_map(|it| it.split(','));
        values.map(|it| parse(it).map_err(|it| bad(name, it))).collect()
    }

    pub fn reader(&self) -> PyResult<Reader> {
        let decoder = match self.get::<String>("decoder")?.as_deref() {
            None | Some("auto") => Decoder::Auto,
            Some("own") => Decoder::Own,
            Some("vendor") => Decoder::Vendor,
            Some(_) => return Err(bad("decoder", "it is auto, own or vendor")),
        };
        let mut reader = Reader::new().decoder(decoder).link_inputs(self.flag("link_inputs")?);
        reader = self.texts("kernel")?.iter().fold(reader, |reader, it| reader.kernel(it));
        reader = self.list("arch", str::parse)?.into_iter().fold(reader, Reader::arch);
        let kinds = self.list("kind", |it| named(Kind::ALL, Kind::name, it))?;
        reader = kinds.into_iter().fold(reader, Reader::kind);
        reader = self.texts("include_dirs")?.into_iter().fold(reader, Reader::include_folder);
        for (name, value) in self.get::<BTreeMap<String, i128>>("defines")?.unwrap_or_default() {
            // An assembler's symbols have 64 bits, with or without a sign.
            reader = reader.define(&name, value as i64);
        }
        Ok(self.get::<NonZeroUsize>("jobs")?.into_iter().fold(reader, Reader::threads))
    }

    pub fn launch(&self) -> PyResult<GivenLaunch> {
        let mut launch = GivenLaunch::new(None, self.get("dynamic_shared")?);
        for (name, value) in self
            .0
            .get_item("args")?
            .filter(|it| !it.is_none())
            .map(|it| it.cast_into::<PyDict>())
            .transpose()?
            .iter()
            .flatten()
        {
            let value: i128 =
                value.extract().map_err(|_| bad("args", "each value is an integer"))?;
            let given = format!("{name}={}", value as i64).parse();
            launch.arguments.push(given.map_err(|cause| bad("args", cause))?);
        }
        Ok(match self.get::<Vec<u32>>("threads") {
            Ok(Some(sizes)) => {
                let block = BlockShape::of_sizes(&sizes).map_err(|cause| bad("threads", cause))?;
                launch.with_block(Some(block))
            }
            _ => {
                GivenLaunch { threads: self.get::<NonZeroU32>("threads")?.map(u32::from), ..launch }
            }
        })
    }

    pub fn selection(&self) -> PyResult<Selection> {
        let one_loop = match self.get::<u32>("loop") {
            Ok(number) => number.map(|it| format!("bb{it}")),
            Err(_) => self.get::<String>("loop")?,
        };
        let range = match self.get::<(Option<u32>, Option<u32>)>("range") {
            Ok(ends) => ends.map(|ends| {
                <[_; 2]>::from(ends)
                    .map(|it| it.map(|it| format!("{it:#x}")).unwrap_or_default())
                    .join("..")
            }),
            Err(_) => self
                .get::<String>("range")
                .map_err(|_| bad("range", "it is text, or a pair of offsets"))?,
        };
        Ok(Selection {
            one_loop: one_loop.map(|it| it.parse()).transpose().map_err(|it| bad("loop", it))?,
            range: range.map(|it| it.parse()).transpose().map_err(|it| bad("range", it))?,
        })
    }

    /// The source files that a result may quote.
    pub fn quote(&self, is_passed_on: bool) -> PyResult<Quote> {
        Ok(match self.get::<PathBuf>("source_root")? {
            Some(root) if !root.is_dir() => {
                return Err(bad("source_root", "there is no such folder"));
            }
            _ if !self.flag("source")? => Quote::Nothing,
            root if is_passed_on => Quote::Project(root.into_iter().collect()),
            _ => Quote::Anything,
        })
    }

    pub fn check(&self) -> PyResult<CheckOptions> {
        let mut limits = Vec::new();
        for metric in Metric::ALL {
            let name = &metric.limit().replace('-', "_");
            let bound = match metric {
                Metric::Spills => self.flag(name)?.then_some(0),
                _ => self.get(name)?,
            };
            limits.extend(bound.map(|bound| Limit::Bound(metric, bound)));
        }
        for (name, limit) in [("require", Limit::Require as fn(_) -> _), ("forbid", Limit::Forbid)]
        {
            for text in self.texts(name)? {
                limits.push(limit(instruction_pattern(&text).map_err(|it| bad(name, it))?));
            }
        }
        let findings = self.list("forbid_findings", finding_name)?;
        limits.extend(findings.into_iter().map(Limit::ForbidFindings));
        let needs = [
            ("tolerance", "baseline"),
            ("bound_tolerance", "baseline"),
            ("with_bounds", "save_baseline"),
            ("allow_new", "baseline"),
            ("allow_missing", "baseline"),
            ("no_jit", "runs_on"),
        ];
        for (name, needed) in needs {
            if self.flag(name)? && !self.flag(needed)? {
                return Err(bad(name, format!("it needs {needed}")));
            }
        }
        Ok(CheckOptions {
            limits,
            limits_file: self.get("limits")?,
            baseline: self.get("baseline")?,
            save_baseline: self.get("save_baseline")?,
            tolerance: self.list("tolerance", Tolerance::allowance)?,
            allow_new: self.flag("allow_new")?,
            with_bounds: self.flag("with_bounds")?,
            bound_tolerance: self.get("bound_tolerance")?,
            allow_missing: self.flag("allow_missing")?,
            runs_on: self.list("runs_on", str::parse)?,
            no_jit: self.flag("no_jit")?,
            launch: self.launch()?,
        })
    }
}

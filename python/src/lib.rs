//! `isascope._native`: the library's calls, for the typed objects in Python.
//!
//! Data goes back as JSON, of which `results.py` has the generated types.

mod options;
mod work;

use std::ffi::OsString;
use std::io;

use isascope_library::analysis::{Analysis, Detail};
use isascope_library::check::check;
use isascope_library::diff::{Comparison, DiffOptions, diff};
use isascope_library::size::SizeOptions;
use isascope_library::stats::Each;
use isascope_library::{Build, Input, Log, Quote, Reader, Scan};
use isascope_page::{Budget, ReportOptions};
use isascope_render::diff::{Look, Style};
use isascope_render::json::to_vec;
use isascope_render::{self as render, Document, Format, Layout};
use isascope_results::mix::Grouping;
use isascope_results::types::Mix;
use isascope_size::Dimension;
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;

use self::options::{Options, Source, bad, named};
use self::work::{Answer, Failure, supervise};

/// That of the program, which this module holds too. Python's own objects do not use it.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn document(
    format: Format,
    log: &mut Log,
    write: impl FnOnce(&mut Document<'_>, &mut Log) -> io::Result<()>,
) -> Result<Vec<u8>, Failure> {
    let mut out = Vec::new();
    let mut document = Document::new(&mut out, format, Layout::default());
    write(&mut document, log)?;
    document.finish(log)?;
    Ok(out)
}

/// Kernels that have been found.
#[pyclass(frozen, module = "isascope._native")]
struct Handle(Build);

#[pymethods]
impl Handle {
    fn only(&self, position: usize) -> PyResult<Self> {
        self.0.only(position).map(Self).ok_or_else(|| PyIndexError::new_err(position))
    }

    /// One result for its one kernel.
    fn ask(&self, py: Python<'_>, result: String, options: Options<'_>) -> Answer {
        let (scan, launch) = (Scan::of_build(&self.0, Quote::Nothing), options.launch()?);
        if result == "occupancy" {
            let occupancy =
                self.0.kernels()[0].occupancy(launch.threads, launch.dynamic_shared_bytes);
            return Ok((Some(to_vec(&occupancy)), Vec::new()));
        }
        let selection = options.selection()?;
        supervise(py, None, move |log| {
            let mut json = Vec::new();
            let keep = |own| {
                json = own;
                io::Result::Ok(())
            };
            if result == "mix" {
                scan.stats((Each::Mix, &selection), log, |_, mix, _| to_vec(&Mix::new(mix)), keep)?;
                return Ok(json);
            }
            let analyse = move |it: &Analysis<'_>| {
                Ok(match &*result {
                    "instructions" => to_vec(&it.instructions()),
                    "columns" => to_vec(&it.columns()?),
                    "liveness" => to_vec(&it.liveness()?),
                    "waits" => to_vec(&it.waits()?),
                    "memory" => to_vec(&it.memory(&launch)?),
                    "cycles" => to_vec(&it.cycles(&launch)?),
                    "profile" => to_vec(&it.profile(&it.launches(), true)?),
                    "profiles" => to_vec(&it.each_profile(&it.launches())?),
                    "control_flow" => to_vec(&it.control_flow()?),
                    _ => to_vec(&it.explain(&launch)?),
                })
            };
            scan.analyse(Detail::Named, log, analyse, keep)?;
            Ok(json)
        })
    }

    fn disassemble(&self, py: Python<'_>, options: Options<'_>) -> Answer {
        let scan = Scan::of_build(&self.0, Quote::Anything);
        let options = render::disasm::Options {
            selection: options.selection()?,
            source: options.flag("source")?,
            live: options.flag("live")?,
            deps: options.flag("deps")?,
            ..Default::default()
        };
        supervise(py, None, |log| {
            document(Format::Text, log, |out, log| render::disasm::write(out, scan, options, log))
        })
    }

    fn explain(&self, py: Python<'_>, options: Options<'_>) -> Answer {
        let scan = Scan::of_build(&self.0, Quote::Anything);
        let options = render::explain::Options {
            launch: options.launch()?,
            least: None,
            long: options.flag("long")?,
        };
        supervise(py, None, move |log| {
            document(Format::Text, log, |out, log| render::explain::write(out, scan, options, log))
        })
    }

    fn bounds(&self, py: Python<'_>, options: Options<'_>) -> Answer {
        let scan = Scan::of_build(&self.0, Quote::Anything);
        let options = (options.launch()?, options.flag("long")?);
        supervise(py, None, move |log| {
            document(Format::Text, log, |out, log| render::cycles::write(out, scan, options, log))
        })
    }

    fn stalls(&self, py: Python<'_>, each: bool) -> Answer {
        let scan = Scan::of_build(&self.0, Quote::Anything);
        let options = render::profile::Options { each, ..Default::default() };
        supervise(py, None, move |log| {
            document(Format::Text, log, |out, log| render::profile::write(out, scan, options, log))
        })
    }

    fn report(&self, py: Python<'_>, options: Options<'_>) -> Answer {
        let mut budget = Budget::default();
        budget.max_kernels = options.get("max_kernels")?.unwrap_or(budget.max_kernels);
        let options =
            ReportOptions { launch: options.launch()?, quote: options.quote(true)?, budget };
        let build = self.0.clone();
        supervise(py, None, move |log| {
            let page = isascope_page::report(&build, &options, log);
            Ok(page.ok_or("there is no kernel")?.html().into())
        })
    }

    fn check(&self, py: Python<'_>, options: Options<'_>) -> Answer {
        let (build, options) = (self.0.clone(), options.check()?);
        supervise(py, None, move |log| Ok(to_vec(&check(&build, &options, log)?)))
    }

    fn diff(&self, py: Python<'_>, new: &Self, format: String, options: Options<'_>) -> Answer {
        let (scheduling, is_long) = (options.flag("scheduling")?, options.flag("long")?);
        let style = match &*format {
            "unified" => Style::Unified,
            "side-by-side" => Style::SideBySide,
            "markdown" => Style::Markdown,
            "text" | "json" | "html" => Style::Brief,
            _ => return Err(bad("format", "it is text, unified, side-by-side or markdown")),
        };
        let (launch, quote) =
            (options.launch()?, options.quote(style == Style::Markdown || format == "html")?);
        let options = DiffOptions { pair: options.get("pair")?, scheduling, launch, quote };
        let (old, new) = (self.0.clone(), new.0.clone());
        supervise(py, None, move |log| {
            if format == "json" {
                return Ok(to_vec(&diff(&old, &new, &options, log)?.kernels));
            }
            let comparison = Comparison::new([&old, &new], &options, log)?;
            if format == "html" {
                let title = isascope_page::title(&[&*old.roots, &new.roots].concat(), " → ");
                let limits = (Budget::default(), scheduling);
                let page = isascope_page::compare(&comparison, title, limits, log);
                return Ok(page.ok_or("there is no kernel")?.0.html().into());
            }
            let look = Look {
                style,
                context: render::diff::CONTEXT,
                scheduling,
                is_long,
                ..Look::default()
            };
            document(Format::Text, log, |out, log| {
                render::diff::write(out, &comparison, (look, None), log).map(drop)
            })
        })
    }
}

/// Returns the build, and its kernels as `ls` lists them.
#[pyfunction]
fn open(py: Python<'_>, source: Source, options: Options<'_>) -> Answer<(Handle, Vec<u8>)> {
    let profile = options.get::<Source>("profile")?;
    let reader = profile.into_iter().fold(options.reader()?.copies(true), Reader::profile);
    supervise(py, None, move |log| {
        let build = reader.build([source], log);
        let scan = Scan::of_build(&build, Quote::Nothing);
        let list = |out: &mut Document<'_>, log: &mut Log| {
            render::inventory::write(out, scan, Default::default(), log)
        };
        Ok((Handle(build), document(Format::Json, log, list)?))
    })
}

#[derive(FromPyObject)]
enum Subject<'py> {
    Open(Bound<'py, Handle>),
    Sources(Vec<Source>),
}

/// Parquet: the rows of `stats`, or else those of `ls`.
#[pyfunction]
fn table(
    py: Python<'_>,
    subject: Subject<'_>,
    is_stats: bool,
    options: Options<'_>,
    on_progress: Option<Bound<'_, PyAny>>,
) -> Answer {
    let scan = match subject {
        Subject::Open(handle) => Scan::of_build(&handle.get().0, Quote::Nothing),
        Subject::Sources(all) => {
            let inputs = all.into_iter().map(Input::from).collect();
            Scan::of_inputs(options.reader()?, inputs, Quote::Nothing)
        }
    };
    let stats = render::stats::Options {
        by: options.list("by", |it| named(Grouping::ALL, Grouping::name, it))?,
        each: Each::new(options.flag("sum")?, options.flag("sequence")?),
        charts: None,
        selection: options.selection()?,
    };
    let list = render::inventory::Options { launch: options.launch()?, ..Default::default() };
    supervise(py, on_progress, move |log| {
        document(Format::Parquet, log, |out, log| match is_stats {
            true => render::stats::write(out, scan, stats, log),
            false => render::inventory::write(out, scan, list, log),
        })
    })
}

#[pyfunction]
fn size(py: Python<'_>, source: Source, options: Options<'_>) -> Answer {
    let by = options.list("by", |it| named(Dimension::ALL, Dimension::name, it))?;
    let against = options.get::<Source>("against")?.map(Input::from);
    let (reader, options) =
        (options.reader()?, SizeOptions { by, top: options.get("top")?, against });
    supervise(py, None, move |log| {
        Ok(to_vec(&isascope_library::size::size(&reader, [source], &options, log)?))
    })
}

#[pyfunction]
fn triton_sass(py: Python<'_>, source: Source, function: Option<String>) -> Answer {
    supervise(py, None, move |log| {
        Ok(render::disasm::triton::extract(source.into(), function.as_deref(), log))
    })
}

/// The `isascope` command, which the package also installs.
#[pyfunction]
fn run(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| isascope_command::run(arguments))
}

#[pyfunction]
fn set_launcher(program: OsString, arguments: Vec<OsString>) {
    isascope_command::set_launcher(program, arguments);
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{Handle, open, run, set_launcher, size, table, triton_sass};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}

//! The report: one HTML file that asks the network for nothing, and a loopback server for it.
//!
//! The page's code is the JavaScript modules in `web/src`, as they are written. It reads JSON
//! documents by name, starting with `index`. A saved page has them [`Packed`] inside it, and a
//! served one asks a [`Source`] for those that it lacks.

mod comparison;
mod data;
mod errors;
mod files;
mod kernels;
mod options;
mod page;
mod queue;
mod saved;
mod served;
mod server;
pub mod watch;

pub use comparison::compare;
pub use data::Packed;
pub use errors::problems_alone;
pub use files::title;
pub use options::{Budget, ReportOptions};
pub use page::{Page, Source, Theme};
pub use saved::report;
pub use served::{News, serve};
pub use server::{BindError, Server, Site};

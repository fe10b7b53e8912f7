//! The report: one HTML file that asks the network for nothing, and a loopback server for it.
//!
//! The page's code is the JavaScript modules in `web/src`, as they are written. It knows only the
//! model, which it gets from a [`Source`].

mod data;
mod page;
mod server;

use isascope_model::Pressure;

pub use page::{Theme, page};
pub use server::{BindError, Server};

/// What a report is about.
pub trait Source {
    /// The heading of the page.
    fn title(&self) -> &str;

    /// The code, and the registers in use at each row of it.
    fn pressure(&self) -> &Pressure;
}

//! The report page and its server.

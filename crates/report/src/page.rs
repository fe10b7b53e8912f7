//! Puts markup, style, modules and data into one file.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, json};
use sha2::{Digest, Sha256};

use crate::{Source, data};

const BODY: &str = include_str!("../web/src/body.html");
const STYLE: &str = include_str!("../web/src/style.css");

macro_rules! modules {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../web/src/", $name)))),*] };
}

const MODULES: &[(&str, &str)] = modules![
    "chart.js",
    "controls.js",
    "data.js",
    "dom.js",
    "gestures.js",
    "listing.js",
    "main.js",
    "plot.js",
    "tooltip.js",
    "view.js"
];

/// The colours that a page opens with. Its reader can switch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Theme {
    /// Light or dark, as the reader's system prefers.
    System,
    /// Dark.
    Dark,
}

/// The whole page. The same source always gives the same bytes.
pub fn page(source: &dyn Source, theme: Theme) -> String {
    let (title, kernel) = (escape(source.title()), data::kernel(source));
    // No input can hold its own hash, so this serves as well as a random nonce.
    let nonce =
        BASE64_STANDARD.encode(Sha256::new_with_prefix(&title).chain_update(&kernel).finalize());
    let theme = match theme {
        Theme::System => "system",
        Theme::Dark => "dark",
    };
    let policy = format!(
        "default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; img-src data:; \
         base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    );
    format!(
        r#"<!doctype html>
<html lang="en" data-theme="{theme}">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="icon" href="data:,">
<style nonce="{nonce}">
{STYLE}</style>
</head>
<body>
{BODY}<script type="application/octet-stream" id="kernel">{kernel}</script>
<script type="importmap" nonce="{nonce}">{import_map}</script>
<script type="module" nonce="{nonce}">import "isascope/main.js";</script>
</body>
</html>
"#,
        import_map = import_map(),
    )
}

/// Gives each module a `data:` address. Nothing can be relative to one of those, so the modules
/// import each other by names that this map resolves.
fn import_map() -> String {
    let entry = |(name, code): &(&str, &str)| {
        let code = code.replace("from \"./", "from \"isascope/");
        let code = BASE64_STANDARD.encode(format!("{code}//# sourceURL=isascope/{name}\n"));
        (format!("isascope/{name}"), json!(format!("data:text/javascript;base64,{code}")))
    };
    json!({ "imports": Map::from_iter(MODULES.iter().map(entry)) }).to_string()
}

/// For the content of an element.
fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

//! Puts markup, style, modules and data into one file.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, json};
use sha2::{Digest, Sha256};

use crate::Packed;

const BODY: &str = include_str!("../web/src/body.html");

/// Each module and style sheet, by its path in `web/src`.
const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/files.rs"));

/// The colours that a page opens with. Its reader can switch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Theme {
    /// Light or dark, as the reader's system prefers.
    #[default]
    System,
    /// Dark.
    Dark,
}

/// Works out documents on demand.
pub trait Source: Send + Sync {
    /// The JSON of the one with a name, if there is one.
    fn document(&self, name: &str) -> Option<Vec<u8>>;
}

/// What goes into a page.
#[derive(Clone, Debug, Default)]
pub struct Page {
    /// Its heading.
    pub title: String,
    /// Its colours.
    pub theme: Theme,
    /// Those that it holds.
    pub documents: Vec<Packed>,
}

impl Page {
    /// The whole file. The same page always gives the same bytes.
    pub fn html(&self) -> String {
        self.render(false, None)
    }

    /// `asks` lets it ask its own server for documents. With a `version` it reloads when that changes.
    pub(crate) fn render(&self, asks: bool, version: Option<u64>) -> String {
        let (title, documents) =
            (escape(&self.title), String::from_iter(self.documents.iter().map(|it| it.0.as_str())));
        // No input can hold its own hash, so this serves as well as a random nonce.
        let nonce = BASE64_STANDARD
            .encode(Sha256::new_with_prefix(&title).chain_update(&documents).finalize());
        let theme = match self.theme {
            Theme::System => "system",
            Theme::Dark => "dark",
        };
        let connect = if asks || version.is_some() { " connect-src 'self';" } else { "" };
        let version =
            version.map(|version| format!(" data-version=\"{version}\"")).unwrap_or_default();
        let served = if asks { " data-served" } else { "" };
        let policy = format!(
            "default-src 'none';{connect} script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; img-src data:; \
             base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
        );
        let style = String::from_iter(files(".css").map(|(_, text)| text));
        format!(
            r#"<!doctype html>
<html lang="en" data-theme="{theme}"{served}{version}>
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="icon" href="data:,">
<style nonce="{nonce}">
{style}</style>
</head>
<body>
{BODY}{documents}<script type="importmap" nonce="{nonce}">{import_map}</script>
<script type="module" nonce="{nonce}">import "isascope/main.js";</script>
</body>
</html>
"#,
            import_map = import_map(),
        )
    }
}

fn files(extension: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    FILES.iter().copied().filter(move |(name, _)| name.ends_with(extension))
}

/// Gives each module a `data:` address. Nothing can be relative to one of those, so the modules
/// import each other by names that this map resolves. They are at most one folder deep.
fn import_map() -> String {
    let entry = |(name, code): (&str, &str)| {
        let folder = &name[..name.rfind('/').map_or(0, |slash| slash + 1)];
        let code = code
            .replace("from \"./", &format!("from \"isascope/{folder}"))
            .replace("from \"../", "from \"isascope/");
        let code = BASE64_STANDARD.encode(format!("{code}//# sourceURL=isascope/{name}\n"));
        (format!("isascope/{name}"), json!(format!("data:text/javascript;base64,{code}")))
    };
    json!({ "imports": Map::from_iter(files(".js").map(entry)) }).to_string()
}

/// For the content of an element.
fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

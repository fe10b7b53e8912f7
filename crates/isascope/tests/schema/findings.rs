//! The reference of findings.

use isascope_results::explain::kinds::KINDS;

pub fn page() -> String {
    let mut text = "# Findings\n\n`isascope explain --about KIND` prints each of these. \
        [Explain](explain.md) says how findings are ranked.\n\n| Kind | Meaning |\n|---|---|\n"
        .to_owned();
    text.extend(KINDS.iter().map(|it| format!("| [`{0}`](#{0}) | {1} |\n", it.kind, it.summary)));
    for about in &KINDS {
        text += &format!("\n## {}\n", about.kind);
        text.extend(about.paragraphs().map(|(lead, rest)| format!("\n**{lead}** {rest}\n")));
    }
    text
}

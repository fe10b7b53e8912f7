//! The pages of the manual, as far as tests read them.

use std::fs;
use std::path::PathBuf;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::support::sample;

/// A file of Markdown.
#[derive(Default)]
pub struct Page {
    pub path: PathBuf,
    pub text: String,
    /// Each with its language.
    pub blocks: Vec<(String, String)>,
    /// Where its links and images lead.
    pub links: Vec<String>,
    /// Those that GitHub gives its headings.
    pub anchors: Vec<String>,
}

/// The pages in a folder of the repository, without those of its subfolders.
pub fn pages(folder: &str) -> Vec<Page> {
    let paths = fs::read_dir(sample("..").join(folder)).unwrap().map(|it| it.unwrap().path());
    let pages = paths.filter(|it| it.extension().is_some_and(|it| it == "md")).map(Page::read);
    let pages = Vec::from_iter(pages);
    assert!(!pages.is_empty(), "{folder} has no page");
    pages
}

impl Page {
    pub fn read(path: PathBuf) -> Self {
        let (text, mut page) = (fs::read_to_string(&path).unwrap(), Self::default());
        let (mut language, mut inside) = (String::new(), String::new());
        for event in Parser::new_ext(&text, Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.to_string());
                }
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(name))) => {
                    (language, inside) = (name.to_string(), String::new());
                }
                Event::Start(Tag::Heading { .. }) => inside.clear(),
                Event::Text(text) | Event::Code(text) => inside += &text,
                Event::End(TagEnd::CodeBlock) => {
                    page.blocks.push((language.clone(), inside.clone()))
                }
                Event::End(TagEnd::Heading(_)) => {
                    let kept =
                        inside.replace(|it: char| !it.is_alphanumeric() && !" -_".contains(it), "");
                    page.anchors.push(kept.to_lowercase().replace(' ', "-"));
                }
                _ => {}
            }
        }
        Self { path, text, ..page }
    }

    pub fn words(&self) -> usize {
        self.text.split_whitespace().count()
    }
}

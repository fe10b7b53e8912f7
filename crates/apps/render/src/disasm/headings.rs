//! What `cuobjdump -sass` prints between cubins: archive members and fatbin entries.

use isascope_containers::FatbinEntry;
use isascope_library::module::Module;
use isascope_model::{Kind, Step};
use isascope_results::words::printable;

use super::cuobjdump;

#[derive(Default)]
pub(super) struct Headings {
    last_member: String,
}

impl Headings {
    /// The text before a module's first function.
    pub(super) fn before(&mut self, module: &Module) -> Vec<u8> {
        let mut text = self.member(module);
        if let Some(entry) = &module.object.entry {
            if let Some((0, group)) = &entry.group {
                text += &describe("concatenated entry", group, None, "");
            }
            let indent = if entry.group.is_some() { "\t" } else { "" };
            let (title, options) = match module.object.kind {
                Kind::Ptx => ("ptx", Some("ptxasOptions")),
                Kind::Lto => ("nvvm", Some("nvvmOptions")),
                _ => ("elf", None),
            };
            text += &describe(title, entry, options, indent);
        }
        let mut text = text.into_bytes();
        if let Some(sass) = module.sass()
            && let Some(arch) = sass.printed_arch()
        {
            cuobjdump::write_module_start(&mut text, arch, sass.has_target_line());
        }
        text
    }

    fn member(&mut self, module: &Module) -> String {
        let origin = &module.object.origin;
        let members = origin.steps().iter().filter(|step| matches!(step, Step::Member(_)));
        let names: String = members.map(|member| format!("{member}:")).collect();
        if names.is_empty() {
            return names;
        }
        let file = std::path::absolute(origin.file()).unwrap_or_else(|_| origin.file().to_owned());
        let line = format!("\nmember {}\n", printable(&format!("{}:{names}", file.display())));
        if line == self.last_member {
            return String::new();
        }
        self.last_member.clone_from(&line);
        line
    }
}

fn describe(title: &str, entry: &FatbinEntry, options_name: Option<&str>, indent: &str) -> String {
    let title = format!("Fatbin {title} code:");
    let lines = [
        Some(title.clone()),
        Some("=".repeat(title.len())),
        (entry.arch.sm_number() != Some(0)).then(|| format!("arch = {}", entry.arch)),
        Some(format!("code version = [{},{}]", entry.version.0, entry.version.1)),
        Some(format!("host = {}", entry.host)),
        Some(format!("compile_size = {}bit", if entry.is_64_bit { 64 } else { 32 })),
        entry.has_debug_info.then(|| "has debug info".to_owned()),
        entry.is_compressed.then(|| "compressed".to_owned()),
        entry.identifier.as_ref().map(|identifier| format!("identifier = {identifier}")),
        options_name
            .zip(entry.options.as_ref())
            .map(|(name, options)| format!("{name} = {options}")),
    ];
    lines
        .iter()
        .flatten()
        .fold("\n".to_owned(), |text, line| format!("{text}{indent}{}\n", printable(line)))
}

//! What `cuobjdump -sass` prints between cubins: archive members and fatbin entries.

use isascope_containers::FatbinEntry;
use isascope_library::module::Module;
use isascope_model::{Kind, Step};
use isascope_results::words::printable;

/// The text before a module's first function. `last_member` has the heading of the member before.
pub(super) fn before(module: &Module, last_member: &mut String) -> Vec<u8> {
    let mut text = member(module).filter(|line| line != last_member).unwrap_or_default();
    if !text.is_empty() {
        last_member.clone_from(&text);
    }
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
    if let Some(sass) = module.sass()
        && let Some(arch) = sass.printed_arch()
    {
        text += &format!("\n\tcode for {arch}\n");
        text.extend(sass.has_target_line().then(|| format!("\t.target\t{arch}\n\n")));
    }
    text.into_bytes()
}

fn member(module: &Module) -> Option<String> {
    let origin = &module.object.origin;
    let members = origin.steps().iter().filter(|step| matches!(step, Step::Member(_)));
    let names = members.map(|member| format!("{member}:")).reduce(|all, next| all + &next)?;
    let file = std::path::absolute(origin.file()).unwrap_or_else(|_| origin.file().to_owned());
    Some(format!("\nmember {}\n", printable(&format!("{}:{names}", file.display()))))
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
        options_name.zip(entry.options.as_ref()).map(|(name, all)| format!("{name} = {all}")),
    ];
    let lines = lines.iter().flatten().map(|line| format!("{indent}{}\n", printable(line)));
    format!("\n{}", String::from_iter(lines))
}

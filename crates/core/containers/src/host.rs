//! Programs, libraries and object files of the host: ELF, PE and COFF.

use std::num::NonZeroUsize;

use isascope_model::{Origin, Step};
use object::{Object, ObjectSection, SectionKind};

use crate::kpack_marker::{self, Marker};
use crate::node::Node;
use crate::{Bytes, Cause, bundle, elf, embedded, fatbin, offload_binary};

/// Linked code. A PE file cuts section names to eight characters.
const LINKED: [&str; 2] = [".nv_fatbin", ".nv_fatb"];

/// Relocatable device code. After a device link it repeats the linked code.
const RELOCATABLE: [&str; 2] = ["__nv_relfatbin", "__nv_rel"];

/// Offload bundles, one for each translation unit.
const HIP: [&str; 2] = [".hip_fatbin", ".hip_fat"];

/// The fatbin and bundle sections, then the data sections that may hide more images.
pub(crate) fn expand(
    bytes: &Bytes,
    origin: &Origin,
    with_link_inputs: bool,
    threads: Option<NonZeroUsize>,
) -> Vec<Node> {
    if elf::has_gpu_abi(bytes) {
        let cause = Cause::corrupt("ELF header", "it has the ABI of a GPU, but not its machine");
        return vec![Node::Failed(cause.at(origin))];
    }
    let unindexed = || search(bytes.clone(), origin.clone());
    let broken = |cause: Cause| vec![Node::Failed(cause.at(origin)), unindexed()];
    let file = match object::File::parse(&**bytes) {
        Ok(file) if file.sections().next().is_some() => file,
        Ok(_) => return vec![unindexed()],
        Err(error) => {
            return broken(elf::truncation(bytes).unwrap_or(Cause::corrupt("host binary", error)));
        }
    };
    let is_linked = file.sections().any(|section| {
        section.size() > 0 && section.name().is_ok_and(|name| LINKED.contains(&name))
    });
    let (mut fatbins, mut data) = (Vec::new(), Vec::new());
    for section in file.sections() {
        let Ok(name) = section.name() else {
            let cause = Cause::corrupt("host binary", "the names of its sections cannot be read");
            return broken(cause);
        };
        let Some((start, len)) = section.file_range() else { continue };
        let content = bytes.tail(start as usize).head(len as usize);
        if kpack_marker::SECTIONS.contains(&name) {
            data.push(match Marker::read(&content) {
                Ok(marker) => Node::Split(marker, origin.clone()),
                Err(cause) => Node::Failed(cause.at(origin)),
            });
            continue;
        }
        let is_relocatable = RELOCATABLE.contains(&name);
        let is_fatbin = is_relocatable || LINKED.contains(&name);
        let is_link_input = is_relocatable && is_linked;
        let is_repeat = is_link_input && !with_link_inputs;
        // With -fgpu-rdc, an object has a section for each target.
        let id =
            name.get(bundle::MAGIC.len()..).filter(|_| name.as_bytes().starts_with(bundle::MAGIC));
        let is_offload = HIP.contains(&name)
            || name == offload_binary::SECTION
            || id.is_some_and(bundle::is_for_gpu);
        if is_repeat || !(is_fatbin || is_offload || may_hide_images(section.kind(), name)) {
            continue;
        }
        let origin = origin.join(Step::Section(name.to_owned()));
        if is_fatbin || is_offload {
            fatbins.push(Node::region(&content, &origin, is_link_input));
        }
        if let Err(cause) = bytes.whole_part("the section", start, len) {
            fatbins.push(Node::Failed(cause.at(&origin)));
        }
        match id {
            _ if is_fatbin => fatbins.push(Node::later(move || fatbin::expand(&content, &origin))),
            _ if !is_offload => data.push(search(content, origin)),
            None if name == offload_binary::SECTION => {
                fatbins.extend(offload_binary::expand(&content, &origin))
            }
            None => fatbins.push(bundle::node(content, origin, threads)),
            Some(id) => fatbins.push(offload_binary::bundled_image(id, content, 0, origin)),
        }
    }
    fatbins.append(&mut data);
    fatbins
}

fn search(data: Bytes, origin: Origin) -> Node {
    Node::later(move || embedded::expand(&data, &origin, true))
}

fn may_hide_images(kind: SectionKind, name: &str) -> bool {
    let holds_data = matches!(
        kind,
        SectionKind::Data
            | SectionKind::ReadOnlyData
            | SectionKind::ReadOnlyDataWithRel
            | SectionKind::ReadOnlyString
            | SectionKind::Other
    );
    let tables = [".debug", ".zdebug", ".eh_frame", ".gcc_except_table", ".pdata", ".xdata"];
    holds_data && !tables.iter().any(|table| name.starts_with(table))
}

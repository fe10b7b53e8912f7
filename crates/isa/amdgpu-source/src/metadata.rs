//! The kernels in YAML metadata, under the keys of code object v2 or of later ones.

use saphyr_parser::{Event, Parser, ScanError};

use crate::{Argument, Resources};

/// A kernel that metadata describes.
pub struct Kernel {
    /// The symbol of its code.
    pub label: String,
    /// What it says of it.
    pub resources: Resources,
}

/// No key that is read is deeper.
const DEPTH: usize = 8;

/// A mapping's children are its keys and values in turn.
#[derive(Default, Clone)]
pub struct Node {
    /// That of a scalar.
    pub text: String,
    /// Those of a list or a mapping.
    pub children: Vec<Node>,
}

impl Node {
    fn get(&self, keys: &[&str]) -> Option<&Node> {
        self.children
            .chunks_exact(2)
            .find(|pair| keys.contains(&&*pair[0].text))
            .map(|pair| &pair[1])
    }

    pub(crate) fn list(&self, keys: &[&str]) -> &[Node] {
        self.get(keys).map_or(&[], |node| &node.children)
    }

    pub(crate) fn text(&self, keys: &[&str]) -> Option<String> {
        self.get(keys).map(|node| node.text.clone())
    }

    pub(crate) fn number(&self, keys: &[&str]) -> Option<u64> {
        self.get(keys)?.as_number()
    }

    /// PAL puts a register's name after its number.
    pub(crate) fn as_number(&self) -> Option<u64> {
        let number = self.text.split(' ').next()?;
        match number.strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16).ok(),
            None => number.parse().ok(),
        }
    }

    pub(crate) fn shape(&self, keys: &[&str]) -> Option<[u64; 3]> {
        self.list(keys).iter().map(Self::as_number).collect::<Option<Vec<_>>>()?.try_into().ok()
    }
}

pub(crate) fn kernels(text: &str) -> Result<Vec<Kernel>, ScanError> {
    let documents = documents(text)?;
    Ok(documents
        .iter()
        .flat_map(|root| root.list(&["amdhsa.kernels", "Kernels"]))
        .filter_map(kernel)
        .chain(documents.iter().flat_map(crate::pal::shaders))
        .collect())
}

fn documents(text: &str) -> Result<Vec<Node>, ScanError> {
    let mut open = vec![Node::default()];
    let mut too_deep = 0_usize;
    // Only scalars are kept for aliases, so that none can multiply the text.
    let mut anchors = rustc_hash::FxHashMap::default();
    for event in Parser::new_from_str(text) {
        let node = match event?.0 {
            Event::SequenceStart(..) | Event::MappingStart(..) => {
                if open.len() < DEPTH {
                    open.push(Node::default())
                } else {
                    too_deep += 1
                }
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd if too_deep > 0 => {
                too_deep -= 1;
                Node::default()
            }
            Event::SequenceEnd | Event::MappingEnd => open.pop().unwrap_or_default(),
            Event::Scalar(text, _, anchor, _) => {
                let node = Node { text: text.into_owned(), children: Vec::new() };
                if anchor != 0 && node.text.len() <= 256 {
                    anchors.insert(anchor, node.clone());
                }
                node
            }
            Event::Alias(anchor) => anchors.get(&anchor).cloned().unwrap_or_default(),
            _ => continue,
        };
        if let (0, Some(parent)) = (too_deep, open.last_mut()) {
            parent.children.push(node);
        }
    }
    Ok(open.pop().unwrap_or_default().children)
}

fn kernel(node: &Node) -> Option<Kernel> {
    let symbol = node.get(&[".symbol"]).and_then(|symbol| symbol.text.strip_suffix(".kd"));
    let label = symbol.map(str::to_owned).or_else(|| node.text(&[".name", "Name"]))?;
    let code = node.get(&["CodeProps"]).unwrap_or(node);
    let attributes = node.get(&["Attrs"]).unwrap_or(node);
    let wave_size =
        code.number(&[".wavefront_size", "WavefrontSize"]).filter(|size| matches!(size, 32 | 64));
    // Code object v2 leaves out counts that are zero.
    let no_spills = node.get(&["CodeProps"]).map(|_| 0);
    let resources = Resources {
        allocation: None,
        inputs: None,
        vgpr_count: code.number(&[".vgpr_count", "NumVGPRs"]),
        agpr_count: code.number(&[".agpr_count"]),
        sgpr_count: code.number(&[".sgpr_count", "NumSGPRs"]),
        vgpr_spill_count: code.number(&[".vgpr_spill_count", "NumSpilledVGPRs"]).or(no_spills),
        sgpr_spill_count: code.number(&[".sgpr_spill_count", "NumSpilledSGPRs"]).or(no_spills),
        group_segment_fixed_size: code
            .number(&[".group_segment_fixed_size", "GroupSegmentFixedSize"]),
        private_segment_fixed_size: code
            .number(&[".private_segment_fixed_size", "PrivateSegmentFixedSize"]),
        kernarg_segment_size: code.number(&[".kernarg_segment_size", "KernargSegmentSize"]),
        uses_dynamic_stack: code
            .text(&[".uses_dynamic_stack", "IsDynamicCallStack"])
            .and_then(|flag| flag.parse().ok()),
        wavefront_size: wave_size.map(|size| size as u32),
        max_flat_workgroup_size: code.number(&[".max_flat_workgroup_size", "MaxFlatWorkGroupSize"]),
        reqd_workgroup_size: attributes.shape(&[".reqd_workgroup_size", "ReqdWorkGroupSize"]),
        cluster_dims: node.shape(&[".cluster_dims"]),
        directives: Vec::new(),
        is_shader: false,
        arguments: arguments(node.list(&[".args", "Args"])),
    };
    Some(Kernel { label, resources })
}

fn arguments(nodes: &[Node]) -> Vec<Argument> {
    let mut end = Some(0_u64);
    let arguments = nodes.iter().map(|node| {
        let size = node.number(&[".size", "Size"]);
        // Code object v2 gives alignments in place of offsets.
        let offset = node
            .number(&[".offset"])
            .or_else(|| end?.checked_next_multiple_of(node.number(&["Align"])?));
        end = offset.zip(size).and_then(|(offset, size)| offset.checked_add(size));
        Argument {
            name: node.text(&[".name", "Name"]),
            offset,
            size,
            value_kind: node.text(&[".value_kind", "ValueKind"]),
        }
    });
    arguments.collect()
}

//! Triton's cache: `NAME.json` and `NAME.source` say how `NAME.cubin` or `NAME.hsaco` is launched.

mod ir;
mod winners;

use isascope_model::{Launch, Parameter, digest};
use serde_json::Value;

use self::ir::Declaration;
pub(crate) use self::winners::Winners;

/// More than any metadata or IR that Triton writes.
pub(crate) const MAX_NEIGHBOUR_BYTES: u64 = 16 << 20;

/// What the files beside a binary say.
pub(crate) enum Beside {
    /// It is not Triton's.
    Nothing,
    Launch(Launch),
    /// It is Triton's, and has no metadata.
    Missing,
    /// What is wrong with its metadata.
    Damaged(String),
}

/// Reads the files beside a binary; `neighbour` gives the one with an extension. The paths in
/// `__grp__NAME.json` are not used, because they go stale when a cache is copied.
pub(crate) fn read(mut neighbour: impl FnMut(&str) -> Option<Vec<u8>>) -> Beside {
    let source = neighbour("source").or_else(|| neighbour("ttir")).unwrap_or_default();
    let source = String::from_utf8_lossy(&source);
    let is_tritons = source.contains("tt.func");
    let Some(text) = neighbour("json") else {
        return if is_tritons { Beside::Missing } else { Beside::Nothing };
    };
    let text = crate::text::to_utf8(&text);
    let fault = match serde_json::from_slice(&text).map(|metadata| launch(&metadata, &source)) {
        Ok(Some(launch)) => return Beside::Launch(launch),
        Ok(None) => "it has no `num_warps`".to_owned(),
        Err(error) => error.to_string(),
    };
    // Any other JSON can share the name, as our own output does.
    let has = |part: &[u8]| memchr::memmem::find(&text, part).is_some();
    let is_metadata =
        text.starts_with(b"{\"hash\"") || has(b"\"num_warps\"") || has(b"\"backend\"");
    if is_tritons || is_metadata { Beside::Damaged(fault) } else { Beside::Nothing }
}

fn launch(metadata: &Value, source: &str) -> Option<Launch> {
    let count = |value: &Value| u32::try_from(value.as_u64()?).ok();
    let warps = count(&metadata["num_warps"])?;
    let mut launch = Launch::default();
    launch.warps = Some(warps);
    launch.threads =
        count(&metadata["target"]["warp_size"]).and_then(|size| size.checked_mul(warps));
    launch.stages = count(&metadata["num_stages"]);
    launch.cluster_blocks = count(&metadata["num_ctas"]);
    launch.dynamic_shared_bytes = metadata["shared"].as_u64();
    launch.is_cooperative = metadata["launch_cooperative_grid"].as_bool();
    launch.is_dependent = metadata["launch_pdl"].as_bool();
    let declarations = ir::declarations(source).unwrap_or_default();
    launch.parameters = declarations.iter().map(Declaration::parameter).collect();
    launch.tile = ir::largest_dot(source);
    launch.variant = variant(&launch, source, &declarations);
    // Triton appends a pointer for each kind of scratch memory that its version knows.
    for scratch in ["global_scratch", "profile_scratch"] {
        if !source.is_empty() && metadata.get(format!("{scratch}_size")).is_some() {
            launch
                .parameters
                .push(Parameter { name: Some(scratch.to_owned()), ..Parameter::default() });
        }
    }
    Some(launch)
}

/// A key such as `w4-s3-9f2c01ab.5e17c3`. Triton's own hash changes with every edit, so this one
/// covers only what an autotuner varies, and after the dot what a call's arguments decide.
fn variant(launch: &Launch, source: &str, declarations: &[Declaration<'_>]) -> String {
    let blocks = launch.cluster_blocks.filter(|&count| count > 1);
    let options = [("w", launch.warps), ("s", launch.stages), ("c", blocks)].into_iter();
    let mut parts =
        Vec::from_iter(options.filter_map(|(letter, value)| Some(format!("{letter}{}", value?))));
    if source.is_empty() {
        return parts.join("-");
    }
    let types = declarations.iter().map(|it| it.type_name);
    parts.push(format!("{:08x}", digest_of(types.chain(ir::shapes(source)))));
    // An argument that equals 1 leaves the signature, so only the names that remain tell which did.
    let arguments = digest_of(declarations.iter().flat_map(|it| [it.name, it.attributes]));
    format!("{}.{:06x}", parts.join("-"), arguments >> 8)
}

fn digest_of<'a>(texts: impl Iterator<Item = &'a str>) -> u32 {
    digest(texts.flat_map(|text| text.bytes().chain([0])))
}

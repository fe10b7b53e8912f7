//! Triton's cache: `NAME.json` and `NAME.source` say how `NAME.cubin` or `NAME.hsaco` is launched.

use std::collections::BTreeSet;

use isascope_model::{Launch, Parameter, digest};
use serde_json::Value;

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
    launch.parameters = parameters(source).unwrap_or_default();
    launch.variant = variant(&launch, source);
    // Triton appends a pointer for each kind of scratch memory that its version knows.
    for scratch in ["global_scratch", "profile_scratch"] {
        if !source.is_empty() && metadata.get(format!("{scratch}_size")).is_some() {
            launch.parameters.push(Parameter { name: Some(scratch.to_owned()), type_name: None });
        }
    }
    Some(launch)
}

/// A key such as `w4-s3-9f2c01ab`. Triton's own hash changes with every edit, so this one covers
/// only what an autotuner varies: the options, the parameter types and the tile shapes.
fn variant(launch: &Launch, source: &str) -> String {
    let blocks = launch.cluster_blocks.filter(|&count| count > 1);
    let options = [("w", launch.warps), ("s", launch.stages), ("c", blocks)].into_iter();
    let mut parts =
        Vec::from_iter(options.filter_map(|(letter, value)| Some(format!("{letter}{}", value?))));
    if !source.is_empty() {
        let shapes: BTreeSet<&str> = source.split("tensor<").skip(1).map(leading_shape).collect();
        let types = launch.parameters.iter().filter_map(|parameter| parameter.type_name.as_deref());
        let digest = digest(types.chain(shapes).flat_map(|text| text.bytes().chain([0])));
        parts.push(format!("{digest:08x}"));
    }
    parts.join("-")
}

/// `128x64x` of `128x64xf32>`.
fn leading_shape(tensor: &str) -> &str {
    tensor.split(|c: char| !c.is_ascii_digit() && c != 'x').next().unwrap_or_default()
}

/// Reads `tt.func public @add(%x: !tt.ptr<f32> {...} loc(...), %n: i32 loc(...))`.
fn parameters(source: &str) -> Option<Vec<Parameter>> {
    let signature = source.split_once("tt.func public @")?.1.lines().next()?.split_once('(')?.1;
    let declarations = signature.split('%').skip(1).map(|declaration| {
        let (name, rest) = declaration.split_once(": ")?;
        let end = [" {", " loc(", ", ", ")"].iter().filter_map(|mark| rest.find(mark)).min()?;
        Some(Parameter { name: Some(name.to_owned()), type_name: Some(rest[..end].to_owned()) })
    });
    declarations.collect()
}

//! `PID_code_obj_info.json`, in which rocprof-compute lists the kernels that it sampled, whole.

use isascope_model::target::Vendor;
use serde::Deserialize;

use crate::error::Error;
use crate::listing::Listing;
use crate::recording::Recording;

#[derive(Deserialize)]
struct Document {
    code_objects: Vec<CodeObject>,
}

#[derive(Deserialize)]
struct CodeObject {
    symbols: Vec<Symbol>,
}

#[derive(Deserialize)]
struct Symbol {
    name: String,
    virtual_address: u64,
    instructions: Vec<Instruction>,
}

#[derive(Deserialize)]
struct Instruction {
    name: String,
    #[serde(default)]
    comment: String,
    virtual_address: u64,
}

/// Each function, with the address that it was loaded at.
pub(super) fn listings(text: &[u8]) -> Result<Vec<Listing>, Error> {
    let document: Document = serde_json::from_slice(text)?;
    let listing = |symbol: Symbol| {
        let mut listing = Listing::new(Vendor::Amd, &symbol.name, symbol.virtual_address);
        for Instruction { name, comment, virtual_address } in symbol.instructions {
            let added = listing.push(virtual_address, &name, &comment);
            added.map_err(|problem| Error::Json(format!("at {virtual_address:#x}: {problem}")))?;
        }
        Ok(listing)
    };
    document.code_objects.into_iter().flat_map(|it| it.symbols).map(listing).collect()
}

pub(crate) fn read(text: &[u8]) -> Result<Vec<Recording>, Error> {
    Ok(listings(text)?.into_iter().map(|it| Recording::of_listing(it, Vec::new())).collect())
}

//! What is known of each GPU, as data. A new GPU is one more entry of [`GPUS`].

mod gpu;
mod loading;
mod memory;
mod rates;
mod table;
mod vendor;

pub use gpu::{Feature, Gpu, Limits};
pub use loading::{Support, driver_for_ptx, support};
pub use memory::{BANK_BYTES, BankRule, MemoryRules, SECTOR_BYTES};
pub use rates::{Latencies, Pipe, Rates};
pub use table::GPUS;
pub use vendor::{Terms, Vendor};

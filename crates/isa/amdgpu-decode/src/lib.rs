//! Turns AMDGPU machine code into LLVM's text and into register accesses.
//!
//! Everything known about the instructions is in `tables/`, which `cargo xtask learn amdgpu`
//! writes. A *form* is a mnemonic with fixed bits and a [`Shape`]. Each [`Field`] of the shape
//! gathers some of the other bits and looks its text up in a [`Dictionary`]. A word that no form
//! covers in full is not decoded.
//!
//! # The tables
//!
//! | File | A line for each |
//! |---|---|
//! | `gfx8.txt` to `gfx125.txt` | form: its bucket, the processors that have it, its mnemonic, `VALUE/MASK` of its fixed bits, and its shape |
//! | `shapes.txt` | shape: its name, its length in words, its facts, and its fields |
//! | `dictionaries.txt` | dictionary: its name, its width in bits, and its spans |
//! | `index.rs` | processor: its letter's place for each wave size |
//!
//! Cells are separated by tabs. A name is a hash of its line. Lines are sorted, so the decoder finds one by bisection and
//! reads only what the code uses.
//!
//! A field is `MODIFIER:ROLE:BITS:DICTIONARY:SEPARATOR`. `:r:32+9,8+1,61+1:cbb44e3c:,_` is an operand that is read, after a
//! comma and a space. Its value has nine bits from bit 32, then bit 8, then bit 61. A role has `r`, `w`, `h` for a write of the
//! first half, and on gfx125 the digit of its bank's selector.
//!
//! A span holds from its first value up to that of the next:
//!
//! | Span | Its values |
//! |---|---|
//! | `106=vcc_lo` | have this text |
//! | `0=v[{0}:{1}]` | count up; `{0+2}` goes in twos, `{-1-1}` down, `{0x40}` in hexadecimal |
//! | `0/2=s[{0+2}:{1+2}]` | count in every second value, and repeat between. With `/2!` or `/2?` those between are as below. |
//! | `209!` | belong to no instruction of this form |
//! | `125?` | are an operand that LLVM calls invalid |
//! | `512>NAME=-$` | are those of another dictionary, put in the place of `$` |
//! | `255#4>NAME` | stand for a literal of 4 bytes, whose text is in that dictionary under its class |

mod banks;
mod bits;
mod cells;
mod dictionary;
mod encoding;
mod library;
pub mod literal;
mod page;
#[path = "../tables/index.rs"]
mod processors;
pub mod register;
mod shape;
mod table;
pub mod template;

pub use banks::Banks;
pub use bits::{Bits, Words};
pub use dictionary::Dictionary;
pub use encoding::Generation;
pub use page::Entry;
pub use shape::{Facts, Field, Fit, Role, Shape};
pub use table::{Decoded, Form, Table, WaveSize};

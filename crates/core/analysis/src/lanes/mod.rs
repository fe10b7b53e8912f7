//! Follows every lane of a block's warps, to the addresses that they access.
//!
//! The code is cut down to the slice that addresses and branches need, and that slice is run.
//!
//! - What only the launch knows, such as an argument, gets a stand-in value. A [`Taint`] tells which
//!   stand-ins a value rests on, and whether they shift all lanes alike or set them apart.
//! - A branch that stand-ins decide is also followed the other way, speculatively. That counts only
//!   for the accesses that nothing likelier reaches.
//! - A branch that loaded data decides is followed both ways, and values that then differ are unknown.
//! - A loop runs until it ends or its iterations are alike.

mod arithmetic;
mod branches;
mod emitter;
mod evaluate;
mod inputs;
mod loops;
mod lowering;
mod mask;
mod memo;
mod program;
mod slicer;
mod slots;
mod state;
mod taint;
mod value;
mod warp;

pub(crate) use self::arithmetic::apply;
pub(crate) use self::inputs::{ArgumentWord, Inputs, Launch};
pub(crate) use self::program::{Program, Site};
pub(crate) use self::taint::{Origins, Taint};
pub(crate) use self::value::{Lanes, Values, each_lane};
pub(crate) use self::warp::{Observer, Request, Sample, follow};

//! LLVM's disassembler, through the library that is built from `shim/shim.cpp`.

#![expect(unsafe_code, reason = "LLVM's C++ interface is reached through a C library")]

use std::ffi::{CStr, CString, c_char, c_void};
use std::path::Path;

use anyhow::Result;
use isascope_amdgpu_decode::Words;
use libloading::Library;

/// The shim's source.
pub const SHIM: &str = include_str!("../shim/shim.cpp");

/// A register that an instruction uses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Register {
    /// LLVM's number for it.
    pub number: u16,
    role: u8,
    /// The operand's index.
    pub operand: u8,
}

impl Register {
    /// Whether it is written, and not read.
    pub fn is_written(self) -> bool {
        self.role & 2 != 0
    }

    /// Whether it is a source that must be the same register as a destination.
    pub fn is_tied(self) -> bool {
        self.role & 8 != 0
    }

    /// Whether it belongs to the opcode and not to an operand.
    pub fn is_implicit(self) -> bool {
        self.role & 4 != 0
    }
}

/// What LLVM makes of some words.
#[derive(Clone)]
#[repr(C)]
pub struct Answer {
    target_flags: u64,
    /// LLVM's number for the opcode with its encoding.
    pub opcode: u32,
    traits: u32,
    /// The length in bytes.
    pub size: u32,
    text_len: u32,
    register_count: u32,
    registers: [Register; 32],
    text: [u8; 400],
}

impl Answer {
    /// The text, without the white space around it.
    pub fn text(&self) -> &[u8] {
        self.text[..self.text_len as usize].trim_ascii()
    }

    /// The registers of the operands in order, then the implicit ones.
    pub fn registers(&self) -> &[Register] {
        &self.registers[..self.register_count as usize]
    }

    /// Makes the last lane of its `dpp8:[…]` 0.
    pub(crate) fn clear_last_lane(&mut self) {
        let text = &mut self.text[..self.text_len as usize];
        if let Some(end) = text.iter().rposition(|&byte| byte == b']') {
            text[end - 1] = b'0';
        }
    }

    pub(crate) fn stores(&self) -> bool {
        self.traits & 2 != 0
    }

    pub(crate) fn is_relative(&self) -> bool {
        self.traits & 4 != 0
    }

    pub(crate) fn counts_as_vector_memory(&self) -> bool {
        self.target_flags >> 32 & 1 != 0
    }

    pub(crate) fn counts_as_lgkm(&self) -> bool {
        self.target_flags >> 34 & 1 != 0
    }
}

type Name = unsafe extern "C" fn(*mut c_void, u32) -> *const c_char;

/// The shim's functions. It stays loaded until the process ends.
#[derive(Clone, Copy)]
pub struct Llvm {
    open: unsafe extern "C" fn(*const c_char, *const c_char) -> *mut c_void,
    decode: unsafe extern "C" fn(*mut c_void, *const u8, usize, *mut Answer) -> bool,
    follow: unsafe extern "C" fn(*mut c_void, u32),
    register_name: Name,
    opcode_name: Name,
}

impl Llvm {
    /// Loads the library that was built from [`SHIM`].
    pub fn load(library: &Path) -> Result<Self> {
        // SAFETY: the types are those in the shim's source, and the library is never unloaded.
        unsafe {
            let library: &Library = Box::leak(Box::new(Library::new(library)?));
            Ok(Self {
                open: *library.get(b"shim_open")?,
                decode: *library.get(b"shim_decode")?,
                follow: *library.get(b"shim_follow")?,
                register_name: *library.get(b"shim_register_name")?,
                opcode_name: *library.get(b"shim_opcode_name")?,
            })
        }
    }

    /// A disassembler, as for `-mcpu` and `-mattr`.
    pub fn disassembler(self, processor: &str, features: &str) -> Disassembler {
        let [processor, features] =
            [processor, features].map(|text| CString::new(text).unwrap_or_default());
        // SAFETY: both strings outlive the call.
        Disassembler {
            llvm: self,
            handle: unsafe { (self.open)(processor.as_ptr(), features.as_ptr()) },
        }
    }
}

/// LLVM's disassembler for one processor, on one thread.
pub struct Disassembler {
    llvm: Llvm,
    handle: *mut c_void,
}

impl Disassembler {
    /// `None` if LLVM refuses the words, or crashes on them.
    pub fn decode(&self, words: &Words) -> Option<Answer> {
        let bytes = words.map(u32::to_le_bytes);
        // SAFETY: zeros are a valid answer, and the shim writes only within it.
        unsafe {
            let mut answer: Answer = std::mem::zeroed();
            let bytes = bytes.as_flattened();
            (self.llvm.decode)(self.handle, bytes.as_ptr(), bytes.len(), &mut answer)
                .then_some(answer)
        }
    }

    /// Has later words printed as if they came after this instruction.
    pub fn follow(&self, word: u32) {
        // SAFETY: the handle is the shim's own.
        unsafe { (self.llvm.follow)(self.handle, word) }
    }

    /// Such as `VGPR2_VGPR3`.
    pub fn register_name(&self, register: Register) -> &'static str {
        self.name(self.llvm.register_name, register.number.into()).unwrap_or_default()
    }

    /// Such as `V_ADD_F32_e32_vi`. `None` after the last opcode.
    pub fn opcode_name(&self, opcode: u32) -> Option<&'static str> {
        self.name(self.llvm.opcode_name, opcode)
    }

    fn name(&self, ask: Name, number: u32) -> Option<&'static str> {
        // SAFETY: the shim checks the number, and gives null or a string in LLVM's static data.
        unsafe { CStr::from_ptr(ask(self.handle, number).as_ref()?).to_str().ok() }
    }
}

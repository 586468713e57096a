//! Debug information: the source's places, variables and types.

use super::shim::{self, DebugKind};
use super::{Block, Unit, Value};
use llvm_sys::debuginfo::*;
use llvm_sys::prelude::LLVMMetadataRef;
use std::path::PathBuf;
use std::ptr::null_mut;

/// A line and a column of a source file.
#[derive(Clone, Copy)]
pub struct Place(pub(super) LLVMMetadataRef);

#[derive(Clone, Copy)]
pub struct DebugType(LLVMMetadataRef);

pub struct Variable {
    pub name: String,
    pub ty: DebugType,
    /// The byte at which the value starts, if it is only a part of the variable.
    pub part: Option<u64>,
    /// The number of inlined calls around it.
    pub inlined: u32,
    pub line: u32,
    /// The value is the variable's address.
    pub is_address: bool,
    pub is_artificial: bool,
}

/// A field or base class of a record, or what a pointer or reference leads to.
pub struct Member {
    pub name: String,
    pub ty: DebugType,
    pub offset: u64,
}

impl From<shim::Variable<'_>> for Variable {
    fn from(raw: shim::Variable) -> Self {
        Self {
            name: raw.name.into(),
            ty: DebugType(raw.ty),
            part: raw.part.try_into().ok(),
            inlined: raw.inlined,
            line: raw.line,
            is_address: raw.is_address,
            is_artificial: raw.is_artificial,
        }
    }
}

impl From<shim::Member<'_>> for Member {
    fn from(raw: shim::Member) -> Self {
        Self { name: raw.name.into(), ty: DebugType(raw.ty), offset: raw.offset }
    }
}

/// The file as the compiler was given it, and the folder that this is relative to.
fn file_parts(file: LLVMMetadataRef) -> Option<[PathBuf; 2]> {
    (!file.is_null()).then(|| {
        [LLVMDIFileGetFilename, LLVMDIFileGetDirectory].map(|get| {
            let mut length = 0;
            let start = unsafe { get(file, &mut length) };
            String::from(shim::Text::new(start.cast(), length as usize)).into()
        })
    })
}

impl Place {
    fn new(raw: LLVMMetadataRef) -> Option<Self> {
        (!raw.is_null()).then_some(Self(raw))
    }

    /// 0 for code that belongs to no line.
    pub fn line(self) -> u32 {
        unsafe { LLVMDILocationGetLine(self.0) }
    }

    pub fn column(self) -> u32 {
        unsafe { LLVMDILocationGetColumn(self.0) }
    }

    fn file_parts(self) -> [PathBuf; 2] {
        file_parts(unsafe { LLVMDIScopeGetFile(LLVMDILocationGetScope(self.0)) })
            .unwrap_or_default()
    }

    /// The file as diagnostics name it.
    pub fn file(self) -> PathBuf {
        let [name, _] = self.file_parts();
        name
    }

    /// Where the file can be opened.
    pub fn path(self) -> PathBuf {
        let [name, folder] = self.file_parts();
        folder.join(name)
    }

    /// This place, then the calls that it was inlined through.
    pub fn with_callers(self) -> impl Iterator<Item = Place> {
        std::iter::successors(Some(self), |place| {
            Self::new(unsafe { LLVMDILocationGetInlinedAt(place.0) })
        })
    }
}

impl DebugType {
    /// Looks through typedefs and qualifiers.
    pub fn members(self) -> (DebugKind, Vec<Member>) {
        let mut kind = DebugKind::Other;
        let members = shim::collect(|members| {
            kind = unsafe { shim::orthant_type_members(self.0, members) };
        });
        (kind, members)
    }

    /// 0 if the size is not known.
    pub fn bytes(self) -> u64 {
        unsafe { shim::orthant_type_bytes(self.0) }
    }
}

/// The name of a C++ or Rust symbol, without parameter types.
pub fn demangle(symbol: &str) -> Option<String> {
    shim::collect(|name| unsafe { shim::orthant_demangle(symbol.into(), name) }).pop()
}

impl Value {
    /// The source variables that hold exactly this value, or lie at it.
    pub fn variables(self) -> Vec<Variable> {
        shim::collect(|variables| unsafe { shim::orthant_variables(self.0, variables) })
    }

    pub fn first_line(self) -> Option<Place> {
        Place::new(unsafe { shim::orthant_function_place(self.0) })
    }

    pub fn place(self) -> Option<Place> {
        self.opcode().and_then(|_| Place::new(unsafe { LLVMInstructionGetDebugLoc(self.0) }))
    }

    /// The main file of the translation unit that a function comes from.
    pub fn unit_path(self) -> Option<PathBuf> {
        file_parts(unsafe { shim::orthant_unit_file(self.0) })
            .map(|[name, folder]| folder.join(name))
    }
}

impl Unit {
    /// Where the loop starts and where it ends.
    pub fn loop_range(&self, header: Block) -> [Option<Place>; 2] {
        let mut ends = [null_mut(); 2];
        unsafe { shim::orthant_loop_range(self.raw, header.0, &mut ends) };
        ends.map(Place::new)
    }
}

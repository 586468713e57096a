//! Safe handles for LLVM: inkwell and llvm-sys where the C API has the call, the shim where not.
//!
//! A handle is valid for one run of the pass; none is kept beyond it.
#![allow(unsafe_code)]

mod builder;
mod debug;
mod entry;
mod function;
mod shim;
mod unit;
mod value;

pub use builder::{Builder, Metadata};
pub use debug::{DebugType, Place, Variable, demangle};
pub use llvm_sys::{
    LLVMAtomicRMWBinOp as Update, LLVMIntPredicate as Predicate, LLVMOpcode as Opcode,
    LLVMTypeKind as TypeKind,
};
pub use shim::{DebugKind, Facts, Mode, ScevKind};
pub use unit::{Scev, Unit, print};
pub use value::{Block, Type, Value};

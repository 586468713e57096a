//! Orthant as an LLVM pass plugin: lifts functions for the core, and emits what it plans.
#![deny(unsafe_code)]

mod callees;
mod dispatch;
mod emit;
mod library;
mod lift;
mod llvm;
mod machine;
mod output;
mod pass;
mod recover;
mod selection;
mod settings;

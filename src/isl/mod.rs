//! Safe handles for isl, and the operation budget.
//!
//! isl passes a failure on as a null object, so operations chain without checks and only queries
//! return a `Result`. Handles are reference counted; every method leaves its arguments intact.
#![allow(unsafe_code)]

#[macro_use]
mod handle;
mod ast;
mod bindings;
mod scheduler;

pub use ast::{Ast, Instances, generate};
pub use bindings::*;
pub use scheduler::{Edge, outermost_band};

use crate::refusal::{Refusal, Result};
use handle::Raw;
use std::cell::Cell;

thread_local! {
    /// The context of the innermost `Context` on this thread.
    static CURRENT: Cell<Raw> = const { Cell::new(0) };
}

const CONTINUE_ON_ERROR: i32 = 1;
const QUOTA_ERROR: i32 = 6;

unsafe extern "C" {
    fn isl_options_set_on_error(context: Raw, mode: i32) -> i32;
    fn isl_ctx_last_error(context: Raw) -> i32;
    fn isl_ctx_reset_error(context: Raw);
    fn isl_id_alloc(context: Raw, name: *const std::ffi::c_char, user: Raw) -> Raw;
    fn isl_ctx_next_operation(context: Raw) -> i32;
}

/// The isl context in which this thread creates objects until it is dropped.
pub struct Context {
    context: isl_rs::Context,
    outer: Raw,
}

impl Context {
    /// A context that fails every operation after `budget` of them.
    pub fn new(budget: u64) -> Self {
        let context = isl_rs::Context::alloc();
        context.set_max_operations(budget);
        unsafe { isl_options_set_on_error(context.ptr, CONTINUE_ON_ERROR) };
        Self { outer: CURRENT.replace(context.ptr), context }
    }

    /// Starts a new phase that may take `budget` operations.
    pub fn allow(&self, budget: u64) {
        self.context.reset_error();
        self.context.reset_operations();
        self.context.set_max_operations(budget);
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        CURRENT.set(self.outer);
    }
}

fn current() -> Raw {
    let context = CURRENT.get();
    assert!(context != 0, "isl used without a context");
    context
}

/// Counts work done outside isl against the same budget.
pub fn spend(operations: usize) -> Result<()> {
    match (0..operations).all(|_| unsafe { isl_ctx_next_operation(current()) } >= 0) {
        true => Ok(()),
        false => Err(Refusal::budget()),
    }
}

/// The reason for the null object or negative answer that isl just gave.
fn failure() -> Refusal {
    let error = unsafe { isl_ctx_last_error(current()) };
    unsafe { isl_ctx_reset_error(current()) };
    match error == QUOTA_ERROR || spend(1).is_err() {
        true => Refusal::budget(),
        false => Refusal::internal(format!("isl error {error}")),
    }
}

impl Id {
    pub fn new(name: &str) -> Self {
        let name = std::ffi::CString::new(name).expect("generated names hold no NUL");
        Self::from_raw(unsafe { isl_id_alloc(current(), name.as_ptr(), 0) })
    }
}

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
    /// The innermost `Context` on this thread, and its budget.
    static CURRENT: Cell<(Raw, u64)> = const { Cell::new((0, 0)) };
    /// Arithmetic that does not yet amount to an operation.
    static UNCOUNTED: Cell<usize> = const { Cell::new(0) };
}

const CONTINUE_ON_ERROR: i32 = 1;
/// isl's own limit, in budgets. Not all of isl survives being stopped halfway, so the budget is
/// checked between calls, and this only ends a single call that runs away.
const HARD_LIMIT: u64 = 2;
/// Arithmetic on this many numbers takes about as long as one of isl's other operations.
const NUMBERS_PER_OPERATION: usize = 16;

unsafe extern "C" {
    fn isl_options_set_on_error(context: Raw, mode: i32) -> i32;
    fn isl_ctx_last_error(context: Raw) -> i32;
    fn isl_ctx_set_max_operations(context: Raw, most: u64);
    fn isl_id_alloc(context: Raw, name: *const std::ffi::c_char, user: Raw) -> Raw;
    fn isl_ctx_next_operation(context: Raw) -> i32;
}

/// The isl context in which this thread creates objects until it is dropped.
pub struct Context {
    context: isl_rs::Context,
    outer: (Raw, u64),
}

impl Context {
    /// A context that fails every operation after `budget` of them.
    pub fn new(budget: u64) -> Self {
        let own = Self { context: isl_rs::Context::alloc(), outer: CURRENT.get() };
        unsafe { isl_options_set_on_error(own.context.ptr, CONTINUE_ON_ERROR) };
        own.allow(budget);
        own
    }

    /// Starts a new phase that may take `budget` operations.
    pub fn allow(&self, budget: u64) {
        self.context.reset_error();
        self.context.reset_operations();
        UNCOUNTED.set(0);
        CURRENT.set((self.context.ptr, budget));
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        CURRENT.set(self.outer);
    }
}

fn current() -> Raw {
    let (context, _) = CURRENT.get();
    assert!(context != 0, "isl used without a context");
    context
}

/// Counts one operation, and tells whether the budget was spent before it.
fn is_exhausted() -> bool {
    let (context, budget) = (current(), CURRENT.get().1);
    unsafe {
        isl_ctx_set_max_operations(context, budget);
        let exhausted = isl_ctx_next_operation(context) < 0;
        isl_ctx_set_max_operations(context, budget.saturating_mul(HARD_LIMIT).max(1 << 20));
        exhausted
    }
}

/// Counts work done outside isl against the same budget.
pub fn spend(operations: usize) -> Result<()> {
    if (0..operations).any(|_| is_exhausted()) { Err(Refusal::budget()) } else { Ok(()) }
}

/// Counts work that cannot stop halfway. The next call of isl or of `spend` notices a spent budget.
pub fn count(operations: usize) {
    for _ in 0..operations {
        unsafe { isl_ctx_next_operation(current()) };
    }
}

/// Counts arithmetic on so many numbers, from inside isl.
pub extern "C" fn meter_arithmetic(numbers: usize) {
    let owed = UNCOUNTED.get() + numbers;
    UNCOUNTED.set(owed % NUMBERS_PER_OPERATION);
    count(owed / NUMBERS_PER_OPERATION);
}

/// The reason for the null object or negative answer that isl just gave.
fn failure() -> Refusal {
    match is_exhausted() {
        true => Refusal::budget(),
        false => {
            Refusal::internal(format!("isl error {}", unsafe { isl_ctx_last_error(current()) }))
        }
    }
}

impl Id {
    pub fn new(name: &str) -> Self {
        let name = std::ffi::CString::new(name).expect("generated names hold no NUL");
        Self::from_raw(unsafe { isl_id_alloc(current(), name.as_ptr(), 0) })
    }
}

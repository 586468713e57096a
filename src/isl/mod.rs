//! Safe handles for isl, and the operation budget.
//!
//! isl passes a failure on as a null object, so operations chain without checks and only queries
//! return a `Result`. Handles are reference counted; every method leaves its arguments intact.
#![allow(unsafe_code)]

#[macro_use]
mod handle;
pub mod ast;
mod bindings;
mod flow;
mod scheduler;
mod text;

pub use bindings::*;
pub use flow::last_writes;
pub use scheduler::{Edge, outermost_band};

use crate::refusal::{Cause, Refusal, Result};
use handle::Raw;
use std::cell::Cell;

thread_local! {
    /// The innermost `Context` on this thread, and its budget.
    static CURRENT: Cell<(Raw, u64)> = const { Cell::new((0, 0)) };
    /// Arithmetic that does not yet amount to an operation.
    static UNCOUNTED: Cell<usize> = const { Cell::new(0) };
}

const CONTINUE_ON_ERROR: i32 = 1;
/// isl's own limit lies this far past the budget. Not all of isl survives being stopped halfway, so the budget is
/// checked between calls, and this only ends a single call that runs away.
const HARD_LIMIT: u64 = 1 << 18;
/// Arithmetic on this many numbers takes about as long as one of isl's other operations.
const NUMBERS_PER_OPERATION: usize = 16;

unsafe extern "C" {
    fn isl_options_set_on_error(context: Raw, mode: i32) -> i32;
    fn isl_ctx_last_error(context: Raw) -> i32;
    fn isl_ctx_set_max_operations(context: Raw, most: u64);
    fn isl_id_alloc(context: Raw, name: *const std::ffi::c_char, user: Raw) -> Raw;
    fn isl_ctx_next_operation(context: Raw) -> i32;
    fn orthant_meter_arithmetic(meter: extern "C" fn(numbers: usize));
}

/// The isl context in which this thread creates objects until it is dropped.
pub struct Context {
    context: isl_rs::Context,
    outer: (Raw, u64),
    budget: Cell<u64>,
}

impl Context {
    /// A context that fails every operation after `budget` of them.
    pub fn new(budget: u64) -> Self {
        static METER: std::sync::Once = std::sync::Once::new();
        METER.call_once(|| unsafe { orthant_meter_arithmetic(meter_arithmetic) });
        let own =
            Self { context: isl_rs::Context::alloc(), outer: CURRENT.get(), budget: budget.into() };
        unsafe { isl_options_set_on_error(own.context.ptr, CONTINUE_ON_ERROR) };
        own.allow(budget);
        own
    }

    /// Starts anew, with `budget` operations.
    pub fn allow(&self, budget: u64) {
        self.context.reset_operations();
        UNCOUNTED.set(0);
        self.budget.set(budget);
        self.hold_back(0);
    }

    /// Makes operations fail once no more than `reserve` of the budget are left.
    pub fn hold_back(&self, reserve: u64) {
        self.context.reset_error();
        CURRENT.set((self.context.ptr, (self.budget.get() - reserve).max(1)));
    }

    /// What is left of the budget. isl tells only whether it is past a limit, so this searches.
    pub fn left(&self) -> u64 {
        let (mut spent, mut unspent) = (0, self.budget.get());
        while spent < unspent {
            let middle = spent + (unspent - spent).div_ceil(2);
            unsafe { isl_ctx_set_max_operations(self.context.ptr, middle) };
            let is_past = unsafe { isl_ctx_next_operation(self.context.ptr) } < 0;
            (spent, unspent) = if is_past { (middle, unspent) } else { (spent, middle - 1) };
        }
        self.context.reset_error();
        is_exhausted();
        self.budget.get() - spent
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
        isl_ctx_set_max_operations(context, budget.saturating_add(HARD_LIMIT));
        exhausted
    }
}

/// Counts work done outside isl against the same budget.
pub fn spend(operations: usize) -> Result<()> {
    count(operations.saturating_sub(1));
    if is_exhausted() { Err(Cause::Budget.into()) } else { Ok(()) }
}

/// Counts work that cannot stop halfway. The next call of isl or of `spend` notices a spent budget.
pub fn count(operations: usize) {
    for _ in 0..operations {
        unsafe { isl_ctx_next_operation(current()) };
    }
}

/// Counts arithmetic on so many numbers, from inside isl.
extern "C" fn meter_arithmetic(numbers: usize) {
    let owed = UNCOUNTED.get() + numbers;
    UNCOUNTED.set(owed % NUMBERS_PER_OPERATION);
    count(owed / NUMBERS_PER_OPERATION);
}

/// The reason for the null object or negative answer that isl just gave.
fn failure() -> Refusal {
    match is_exhausted() {
        true => Refusal::from(Cause::Budget),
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

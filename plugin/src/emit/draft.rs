//! The copy of a function that the new code is written into.
//!
//! The original changes in `commit` alone. A draft that is dropped, by a panic too, takes its
//! helpers with it.

use crate::lift::Lifted;
use crate::llvm::{Block, Builder, Type, Value};
use orthant_core::ir::{BlockId, ValueId};
use std::cell::RefCell;
use std::collections::HashMap;

/// What a helper inherits: the target, the rules of arithmetic, hardening and instrumentation.
/// A name that ends in `*` stands for all that start like it.
const INHERITED: &str = "target-cpu target-features target-abi tune-cpu min-legal-vector-width \
    prefer-vector-width vscale_range use-soft-float noimplicitfloat no-builtin* no-jump-tables \
    denormal-fp-math* no-trapping-math unsafe-fp-math no-infs-fp-math no-nans-fp-math \
    no-signed-zeros-fp-math approx-func-fp-math less-precise-fpmad reciprocal-estimates \
    null_pointer_is_valid uwtable frame-pointer noredzone stackrealign split-stack backchain \
    packed-stack probe-stack stack-probe-size no-stack-arg-probe ssp* stack-protector-buffer-size \
    safestack shadowcallstack speculative_load_hardening fn_ret_thunk_extern zero-call-used-regs \
    sign-return-address* branch-target-enforcement branch-protection-pauth-lr ptrauth-* \
    guarded-control-stack indirect-tls-seg-refs trap-func-name warn-stack-size sanitize_address \
    sanitize_hwaddress sanitize_memtag sanitize_memory sanitize_thread nosanitize_* \
    disable_sanitizer_instrumentation noprofile skipprofile";

fn is_inherited(attribute: &str) -> bool {
    INHERITED.split_whitespace().any(|name| match name.strip_suffix('*') {
        Some(start) => attribute.starts_with(start),
        None => attribute == name,
    })
}

pub struct Draft<'a> {
    pub lifted: &'a Lifted<'a>,
    pub function: Value,
    values: HashMap<Value, Value>,
    blocks: HashMap<Block, Block>,
    helpers: RefCell<Vec<Value>>,
    destructors: RefCell<Vec<Value>>,
}

impl<'a> Draft<'a> {
    pub fn new(lifted: &'a Lifted<'a>) -> Self {
        let (original, function) = (lifted.unit.function, lifted.unit.function.draft());
        let values = |of: Value| {
            of.arguments().into_iter().chain(of.blocks().into_iter().flat_map(Block::instructions))
        };
        Self {
            lifted,
            function,
            values: values(original).zip(values(function)).collect(),
            blocks: original.blocks().into_iter().zip(function.blocks()).collect(),
            helpers: RefCell::default(),
            destructors: RefCell::default(),
        }
    }

    pub fn value(&self, id: ValueId) -> Value {
        let original = self.lifted.value(id);
        self.values.get(&original).copied().unwrap_or(original)
    }

    pub fn block(&self, id: BlockId) -> Block {
        self.blocks[&self.lifted.block(id)]
    }

    /// A new function without a body, named after the original and compiled like it.
    pub fn helper(&self, role: &str, signature: Type) -> Value {
        let name = format!("{}.{role}", self.lifted.function.name);
        let mut inherited = self.function.attributes();
        inherited.retain(|attribute| is_inherited(attribute));
        let helper = Builder::new(self.function).helper(&name, signature, &inherited);
        self.helpers.borrow_mut().push(helper);
        helper
    }

    pub fn run_at_exit(&self, helper: Value) {
        self.destructors.borrow_mut().push(helper);
    }

    /// The draft and its helpers.
    pub fn functions(&self) -> Vec<Value> {
        [&[self.function], &self.helpers.borrow()[..]].concat()
    }

    /// Puts the draft in the original's place. Returns the functions that were changed or created.
    pub fn commit(self) -> Vec<Value> {
        let original = self.lifted.unit.function;
        let copies: Vec<_> = original.blocks().iter().map(|block| self.blocks[block]).collect();
        original.adopt(self.function, &copies);
        self.destructors.take().into_iter().for_each(Value::run_at_exit);
        [vec![original], self.helpers.take()].concat()
    }
}

impl Drop for Draft<'_> {
    fn drop(&mut self) {
        Value::discard(&self.functions());
    }
}

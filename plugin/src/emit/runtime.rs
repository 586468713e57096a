//! Calls into the C library, and errno.

use super::steps::Emitter;
use crate::llvm::{Opcode, Predicate, Type, Value};
use crate::machine::errno_locator;
use orthant_core::lower::{Rvalue, Step};

const STANDARD_ERROR: i128 = 2;

impl Emitter<'_> {
    /// Drops what was inferred about the function that a call to the C library may make false.
    fn expect_calls(&self) {
        for attribute in ["memory", "nofree", "nosync", "norecurse", "speculatable"] {
            self.nest.lifted.unit.function.remove_attribute(attribute);
        }
    }

    pub fn call(&self, name: &str, result: Type, arguments: &[Value]) -> Value {
        self.expect_calls();
        self.builder.call(name, result, arguments, None)
    }

    pub fn free(&self, block: Value) {
        self.keeping_errno(|own| own.call("free", own.builder.void(), &[block]));
    }

    /// `printf` to the standard error stream, past the program's buffers.
    pub fn print(&self, format: &str, arguments: &[Value]) {
        let int = self.builder.int(32);
        let all = [&[int.constant(STANDARD_ERROR), self.builder.text(format)], arguments].concat();
        self.expect_calls();
        self.keeping_errno(|own| own.builder.call("dprintf", int, &all, Some(2)));
    }

    pub fn errno_address(&self) -> Option<Value> {
        let name = errno_locator(&self.builder.function.target_triple())
            .filter(|_| self.nest.target.locates_errno)?;
        Some(self.call(name, self.builder.pointer(), &[]))
    }

    /// Hides from the program what the calls in `emit` do to errno.
    pub fn keeping_errno<T>(&self, emit: impl FnOnce(&Self) -> T) -> T {
        // Volatile, because LLVM takes malloc to leave errno alone and would drop the store.
        let (builder, int) = (&self.builder, self.builder.int(32));
        let saved =
            self.errno_address().map(|errno| (errno, builder.load(int, errno, None).volatile()));
        let result = emit(self);
        saved
            .into_iter()
            .for_each(|(errno, value)| _ = builder.store(value, errno, None).volatile());
        result
    }

    pub fn trace(&self, version: &str) {
        if self.nest.options.trace {
            let line = format!("orthant: {}: {version}\n", self.nest.lifted.function.name);
            let (builder, size) = (&self.builder, self.builder.int(64));
            let arguments = [
                builder.int(32).constant(STANDARD_ERROR),
                builder.text(&line),
                size.constant(line.len() as i128),
            ];
            self.keeping_errno(|own| own.call("write", size, &arguments));
        }
    }

    /// Prepares to note negative operands of the square roots in `steps`.
    pub fn watch_roots(&mut self, steps: &[Step]) {
        let mut first = None;
        for step in steps {
            step.walk(&mut |step| {
                if let Step::Define(_, Rvalue::Root(call, _)) = step {
                    first.get_or_insert(self.nest.lifted.value(*call));
                }
            });
        }
        let Some(call) = first else { return };
        if self.nest.domain_error.get().is_none() {
            let counter = self.builder.variable(self.builder.int(64), None);
            self.builder.store(self.builder.int(64).zero(), counter, None);
            self.nest.domain_error.set(Some((call, counter)));
        }
        let start = self.builder.new_block("orthant.roots");
        self.roots_start = Some(self.builder.jump(start));
        self.builder.move_to_end(start);
    }

    pub fn root(&mut self, operand: Value) -> Value {
        let (builder, lanes) = (&self.builder, operand.ty().lanes());
        // Lanes as wide as the operand's keep the flags in a vector register.
        let bits = if lanes > 1 {
            8 * operand.ty().store_bytes(builder.function) as u32 / lanes
        } else {
            1
        };
        let ty = builder.int(bits).with_lanes(lanes);
        let flags = *self.negative_roots.entry((bits, lanes)).or_insert_with(|| {
            let (flags, early) =
                (builder.variable(ty, None), crate::llvm::Builder::new(builder.function));
            early.move_before(self.roots_start.expect("the roots are watched"));
            early.store(ty.zero(), flags, None);
            flags
        });
        let negative = builder.resize(builder.freeze(builder.is_below_zero(operand)), ty, true);
        builder.store(
            builder.binary(Opcode::LLVMOr, builder.load(ty, flags, None), negative),
            flags,
            None,
        );
        builder.intrinsic("llvm.sqrt", &[operand.ty()], &[operand])
    }

    /// Adds this function's negative operands to the nest's counter.
    pub fn count_negative_roots(&mut self, atomically: bool) {
        let Some((_, counter)) = self.nest.domain_error.get() else { return };
        let (builder, word) = (&self.builder, self.builder.int(64));
        for (&(bits, lanes), &flags) in &self.negative_roots {
            let (ty, whole) = (builder.int(bits).with_lanes(lanes), builder.int(bits * lanes));
            let any = builder.compare(
                Predicate::LLVMIntNE,
                builder.cast(Opcode::LLVMBitCast, builder.load(ty, flags, None), whole),
                whole.zero(),
            );
            let count = builder.resize(any, word, false);
            match atomically {
                true => builder.fetch_add(counter, count),
                false => builder.store(
                    builder.binary(Opcode::LLVMAdd, builder.load(word, counter, None), count),
                    counter,
                    None,
                ),
            };
        }
    }

    /// If any square root had a negative operand, lets the C library see one.
    pub fn set_errno(&mut self) {
        let Some((call, counter)) = self.nest.domain_error.get() else { return };
        self.count_negative_roots(false);
        let word = self.builder.int(64);
        let any = self.builder.compare(
            Predicate::LLVMIntNE,
            self.builder.load(word, counter, None),
            word.zero(),
        );
        self.choose(
            any,
            |own| _ = own.builder.copy(call, &[call.ty().real(-1.0)], 1, false),
            |_| {},
        );
    }
}

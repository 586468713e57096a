//! Calls into the C library, and errno.

use super::steps::Emitter;
use crate::library::{DPRINTF, FREE, MALLOC, Routine, WRITE, errno_locator};
use crate::llvm::{Builder, Opcode, Predicate, Value};
use orthant_core::lower::{Rvalue, Step};

const STANDARD_ERROR: i128 = 2;

/// False for NaN and for -0. A comparison of vectors would raise an exception for a quiet NaN, so
/// the usual types are compared by their bits.
fn is_below_zero(builder: &Builder, real: Value) -> Value {
    let lanes = real.ty().lanes();
    let (bits, infinity) = match real.ty().store_bytes(builder.function) / u64::from(lanes) {
        4 => (32, f32::INFINITY.to_bits().into()),
        8 => (64, f64::INFINITY.to_bits().into()),
        _ => return builder.is_less(real, real.ty().zero()),
    };
    let ty = builder.int(bits).with_lanes(lanes);
    let past_zero = builder.binary(
        Opcode::LLVMSub,
        builder.cast(Opcode::LLVMBitCast, real, ty),
        ty.constant((1 << (bits - 1)) + 1),
    );
    builder.compare(Predicate::LLVMIntULT, past_zero, ty.constant(infinity))
}

impl Emitter<'_> {
    /// The program does not see what the call does to errno.
    pub fn call(&self, routine: Routine, arguments: &[Value]) -> Value {
        self.keeping_errno(|own| own.builder.call(routine.declare(&own.builder), arguments))
    }

    /// The result of calling `routine`, or `otherwise` if any of `needed` is not linked.
    pub fn call_if_linked(
        &self,
        needed: &[Routine],
        otherwise: Value,
        call: impl FnOnce() -> Value,
    ) -> Value {
        let (builder, result) = (&self.builder, self.variable_with(otherwise));
        let exists = |routine: &Routine| {
            builder.compare(
                Predicate::LLVMIntNE,
                routine.declare(builder),
                builder.pointer().zero(),
            )
        };
        let linked = needed.iter().map(exists).reduce(|a, b| builder.binary(Opcode::LLVMAnd, a, b));
        let [calling, done] =
            ["orthant.linked", "orthant.done"].map(|name| builder.new_block(name));
        builder.branch(linked.expect("a routine"), calling, done);
        builder.move_to_end(calling);
        builder.store(call(), result, None);
        builder.jump(done);
        builder.move_to_end(done);
        builder.load(otherwise.ty(), result, None)
    }

    /// Null if there is no memory, or no allocator.
    pub fn malloc(&self, bytes: Value) -> Value {
        self.call_if_linked(&[MALLOC, FREE], self.builder.pointer().zero(), || {
            self.call(MALLOC, &[bytes])
        })
    }

    pub fn free(&self, block: Value) {
        self.call(FREE, &[block]);
    }

    /// `printf` to the standard error stream, past the program's buffers.
    pub fn print(&self, format: &str, arguments: &[Value]) {
        let stream = self.builder.int(32).constant(STANDARD_ERROR);
        self.call(DPRINTF, &[&[stream, self.builder.text(format)], arguments].concat());
    }

    /// In a program without errno, a variable stands in for it.
    pub fn errno_address(&self) -> Option<Value> {
        let builder = &self.builder;
        let locator = errno_locator(builder.function).filter(|_| self.nest.target.locates_errno)?;
        let stand_in = self.variable_with(builder.int(32).zero());
        Some(
            self.call_if_linked(&[locator], stand_in, || {
                builder.call(locator.declare(builder), &[])
            }),
        )
    }

    /// Hides from the program what the calls in `emit` do to errno.
    fn keeping_errno<T>(&self, emit: impl FnOnce(&Self) -> T) -> T {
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
            let line = format!("orthant: {}: {version}\n", self.nest.draft.lifted.function.name);
            let (builder, size) = (&self.builder, self.builder.int(64));
            let arguments = [
                builder.int(32).constant(STANDARD_ERROR),
                builder.text(&line),
                size.constant(line.len() as i128),
            ];
            self.call(WRITE, &arguments);
        }
    }

    /// Prepares to note negative operands of the square roots in `steps`.
    pub fn watch_roots(&mut self, steps: &[Step]) {
        let mut first = None;
        for step in steps {
            step.walk(&mut |step| {
                if let Step::Define(_, Rvalue::Root(call, _)) = step {
                    first.get_or_insert(self.nest.draft.value(*call));
                }
            });
        }
        let Some(call) = first else { return };
        if self.nest.domain_error.get().is_none() {
            let counter = self.variable_with(self.builder.int(64).zero());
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
            let (flags, early) = (builder.variable(ty, None), Builder::new(builder.function));
            early.move_before(self.roots_start.expect("the roots are watched"));
            early.store(ty.zero(), flags, None);
            flags
        });
        let negative = builder.resize(builder.freeze(is_below_zero(builder, operand)), ty, true);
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

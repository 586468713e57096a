//! Unsigned 64-bit arithmetic with operators, for the code that chooses among versions.

use super::steps::Emitter;
use crate::llvm::{Builder, Opcode, Predicate, Value};

/// A 64-bit integer, or the outcome of a comparison.
#[derive(Clone, Copy)]
pub struct Word<'b> {
    pub value: Value,
    builder: &'b Builder,
}

/// A word or a constant.
pub trait Operand: Copy {
    fn value(self, builder: &Builder) -> Value;
}

impl Operand for i128 {
    fn value(self, builder: &Builder) -> Value {
        builder.int(64).constant(self)
    }
}

impl Operand for Word<'_> {
    fn value(self, _: &Builder) -> Value {
        self.value
    }
}

impl Operand for Value {
    fn value(self, _: &Builder) -> Value {
        self
    }
}

impl Emitter<'_> {
    pub fn word(&self, operand: impl Operand) -> Word<'_> {
        Word { value: operand.value(&self.builder), builder: &self.builder }
    }

    /// The address of a word in an array of them.
    pub fn word_in(&self, array: Value, index: impl Operand) -> Value {
        self.builder.offset(array, (self.word(index) * 8).value)
    }

    /// A word that other threads may write at the same time.
    pub fn shared(&self, array: Value, index: impl Operand) -> Word<'_> {
        self.word(
            self.builder.load(self.builder.int(64), self.word_in(array, index), Some(8)).relaxed(),
        )
    }

    pub fn share(&self, array: Value, index: impl Operand, word: impl Operand) {
        self.builder
            .store(word.value(&self.builder), self.word_in(array, index), Some(8))
            .relaxed();
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $opcode:ident),*) => {$(
        impl<T: Operand> std::ops::$name<T> for Word<'_> {
            type Output = Self;
            fn $method(self, other: T) -> Self {
                self.with(self.builder.binary(Opcode::$opcode, self.value, other.value(self.builder)))
            }
        }
    )*};
}

operators!(Add add LLVMAdd, Sub sub LLVMSub, Mul mul LLVMMul, Div div LLVMUDiv, Rem rem LLVMURem);
operators!(Shl shl LLVMShl, Shr shr LLVMLShr, BitAnd bitand LLVMAnd, BitOr bitor LLVMOr, BitXor bitxor LLVMXor);

impl Word<'_> {
    fn with(self, value: Value) -> Self {
        Self { value, ..self }
    }

    fn compare(self, predicate: Predicate, other: impl Operand) -> Self {
        self.with(self.builder.compare(predicate, self.value, other.value(self.builder)))
    }

    fn call(self, intrinsic: &str, other: impl Operand) -> Self {
        self.with(self.builder.intrinsic(
            intrinsic,
            &[self.value.ty()],
            &[self.value, other.value(self.builder)],
        ))
    }

    pub fn is(self, other: impl Operand) -> Self {
        self.compare(Predicate::LLVMIntEQ, other)
    }

    pub fn is_not(self, other: impl Operand) -> Self {
        self.compare(Predicate::LLVMIntNE, other)
    }

    pub fn is_below(self, other: impl Operand) -> Self {
        self.compare(Predicate::LLVMIntULT, other)
    }

    pub fn reaches(self, other: impl Operand) -> Self {
        self.compare(Predicate::LLVMIntUGE, other)
    }

    pub fn select(self, then: impl Operand, otherwise: impl Operand) -> Self {
        self.with(self.builder.select(
            self.value,
            then.value(self.builder),
            otherwise.value(self.builder),
        ))
    }

    pub fn min(self, other: impl Operand) -> Self {
        self.call("llvm.umin", other)
    }

    pub fn max(self, other: impl Operand) -> Self {
        self.call("llvm.umax", other)
    }

    /// At least 1, for a word that is read as signed.
    pub fn positive(self) -> Self {
        self.call("llvm.smax", 1)
    }

    /// Of a word that is not zero, rounded down.
    pub fn log2(self) -> Self {
        self.call("llvm.ctlz", self.builder.int(1).zero()) ^ 63
    }
}

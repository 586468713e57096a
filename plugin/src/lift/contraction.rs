//! Which products and sums are fused, decided once for the original loops and all new ones.
//!
//! flang lets LLVM contract any of them, and LLVM does so wherever a product's only use is a sum in
//! the same block. That depends on the shape of the loops. So the rule is applied to the original,
//! and its outcome is written down as calls of `llvm.fma`.

use super::Lifted;
use crate::llvm::{Builder, Opcode, TypeKind, Unit, Value};
use crate::machine::is_on;

/// A sum that takes in a product.
#[derive(Clone, Copy)]
pub struct Fusion {
    pub product: Value,
    /// The position of the product among the operands of the sum.
    side: usize,
    subtracts: bool,
}

/// Who decides what is fused.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Contraction {
    /// The processor cannot fuse.
    Never,
    Pinned,
    /// clang's `-ffp-contract=fast` also sets an option of the code generator, which no IR overrules.
    ByHost,
}

impl Contraction {
    pub fn of(unit: &Unit) -> Self {
        let function = unit.function;
        if !is_on(function, &["x86_64"]) {
            Self::ByHost
        } else if !function.features().iter().any(|name| name == "fma" || name == "fma4") {
            Self::Never
        } else if function.producers().iter().any(|name| name.contains("flang")) {
            Self::Pinned
        } else {
            Self::ByHost
        }
    }
}

impl Fusion {
    /// The two factors and the addend of `sum`.
    pub fn operands(self, sum: Value) -> Vec<Value> {
        let product = sum.operands()[self.side];
        [product.operands(), vec![sum.operands()[1 - self.side]]].concat()
    }

    pub fn build(self, builder: &Builder, operands: &[Value]) -> Value {
        let mut operands = operands.to_vec();
        if self.subtracts {
            let negated = [2, 0][self.side];
            operands[negated] = builder.negate(operands[negated]);
        }
        builder.intrinsic("llvm.fma", &[operands[0].ty()], &operands)
    }

    /// Replaces a copy of the sum, and that of its product.
    pub fn apply(self, builder: &Builder, sum: Value) {
        let product = sum.operands()[self.side];
        builder.move_before(sum);
        builder.locate(sum);
        sum.replace_with(self.build(builder, &self.operands(sum)));
        product.erase();
    }
}

impl Lifted<'_> {
    pub fn fusion(&self, sum: Value) -> Option<Fusion> {
        let is_plain = |value: Value| value.contracts() && !self.unit.facts(value).reassociates;
        let opcode = sum.opcode().filter(|own| {
            self.contraction == Contraction::Pinned
                && matches!(own, Opcode::LLVMFAdd | Opcode::LLVMFSub)
        })?;
        let fits =
            matches!(sum.ty().kind(), TypeKind::LLVMFloatTypeKind | TypeKind::LLVMDoubleTypeKind);
        let is_product = |own: &Value| {
            own.opcode() == Some(Opcode::LLVMFMul)
                && is_plain(*own)
                && own.block() == sum.block()
                && own.users().len() == 1
        };
        let side = sum.operands().iter().position(is_product).filter(|_| fits && is_plain(sum))?;
        Some(Fusion { product: sum.operands()[side], side, subtracts: opcode == Opcode::LLVMFSub })
    }

    /// Whether the instruction is a product that its sum takes in.
    pub(super) fn is_absorbed(&self, product: Value) -> bool {
        product.opcode() == Some(Opcode::LLVMFMul)
            && product
                .users()
                .into_iter()
                .any(|sum| self.fusion(sum).is_some_and(|own| own.product == product))
    }

    /// Whether the host is left to decide if the instruction rounds its product.
    pub(super) fn may_be_fused(&self, instruction: Value) -> bool {
        let is_x86 = is_on(self.unit.function, &["x86_64"]);
        let is_multiply_add =
            || instruction.callee().is_some_and(|callee| callee.name().starts_with("llvm.fmuladd"));
        match instruction.opcode() {
            Some(Opcode::LLVMFMul) => {
                instruction.contracts() && self.contraction == Contraction::ByHost
            }
            // x86 fuses these always or never, but AArch64 splits them in an ordered sum.
            Some(Opcode::LLVMCall) => !is_x86 && is_multiply_add(),
            _ => false,
        }
    }
}

//! The calls of the compiler's library that complex products and quotients make.
//!
//! C and C++ compute a product in line, and call the library only if both parts are NaN. The model
//! sees each part of that result as one operation on the four inputs.

use crate::llvm::{Builder, Opcode, Value};

/// A part of the library's product, on the way into a PHI.
#[derive(Clone, Copy)]
pub struct Fallback {
    call: Value,
    part: Value,
}

/// These reserved functions touch no memory, but the front ends do not say so.
fn calls(instruction: Value, stem: &str) -> bool {
    let precisions = ["sc3", "dc3", "xc3", "tc3"];
    instruction.opcode() == Some(Opcode::LLVMCall)
        && instruction.operands().len() == 4
        && instruction.operands().iter().all(|operand| !operand.ty().is_plain_pointer())
        && instruction.callee().is_some_and(|callee| {
            callee.name().strip_prefix(stem).is_some_and(|rest| precisions.contains(&rest))
        })
}

pub fn is_complex_arithmetic(instruction: Value) -> bool {
    calls(instruction, "__mul") || calls(instruction, "__div")
}

fn takes_part(instruction: Value) -> bool {
    match instruction.opcode() {
        Some(Opcode::LLVMExtractElement) => instruction.operands()[1].as_integer().is_some(),
        opcode => opcode == Some(Opcode::LLVMExtractValue),
    }
}

impl Fallback {
    pub fn of(part: Value) -> Option<Self> {
        let call = takes_part(part).then(|| part.operands()[0])?;
        Self::stands_for(call).then_some(Self { call, part })
    }

    /// Whether the instruction is a call that only such parts use.
    pub fn stands_for(call: Value) -> bool {
        let is_phi = |user: &Value| user.opcode() == Some(Opcode::LLVMPHI);
        let is_part = |user: Value| {
            takes_part(user) && user.block() == call.block() && user.users().iter().all(is_phi)
        };
        calls(call, "__mul") && call.users().into_iter().all(is_part)
    }

    pub fn operands(self) -> Vec<Value> {
        self.call.operands()
    }

    /// Vectors take a call for each lane.
    pub fn build(self, builder: &Builder, operands: &[Value]) -> Value {
        let scalar = |operands: &[Value]| {
            let mut own = self.part.operands();
            own[0] = builder.copy(self.call, operands, 1, true);
            builder.copy(self.part, &own, 1, true)
        };
        let lane =
            |lane| scalar(&Vec::from_iter(operands.iter().map(|&own| builder.lane(own, lane))));
        match operands[0].ty().lanes() {
            1 => scalar(operands),
            lanes => builder.vector(&Vec::from_iter((0..lanes).map(lane))),
        }
    }
}

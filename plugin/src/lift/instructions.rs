//! What each instruction means to the model.

use super::Lifted;
use crate::llvm::{Facts, Opcode, Predicate, Value};
use orthant_core::ir::{Arithmetic, Comparison, IntOp, Kind, Op, Type};

fn comparison(predicate: Predicate) -> Comparison {
    use Predicate::*;
    let signed = matches!(predicate, LLVMIntSLT | LLVMIntSLE | LLVMIntSGT | LLVMIntSGE);
    match predicate {
        LLVMIntEQ => Comparison::Equal,
        LLVMIntNE => Comparison::NotEqual,
        LLVMIntSLT | LLVMIntULT => Comparison::Less { signed },
        LLVMIntSLE | LLVMIntULE => Comparison::AtMost { signed },
        LLVMIntSGT | LLVMIntUGT => Comparison::Greater { signed },
        LLVMIntSGE | LLVMIntUGE => Comparison::AtLeast { signed },
    }
}

/// `smul` for a call to `llvm.smul.with.overflow.i32`.
fn intrinsic(call: Value) -> Option<String> {
    let name = call
        .opcode()
        .filter(|&opcode| opcode == Opcode::LLVMCall)
        .and_then(|_| call.callee())?
        .name();
    Some(name.strip_prefix("llvm.")?.split('.').next()?.into())
}

fn overflow_flag(extract: Value) -> Option<Op> {
    let call = extract.operands()[0];
    let name = call
        .opcode()
        .filter(|&opcode| opcode == Opcode::LLVMCall && extract.indices() == [1])
        .and_then(|_| intrinsic(call))?;
    let op = match name.get(1..)? {
        "add" => Arithmetic::Add,
        "sub" => Arithmetic::Sub,
        "mul" => Arithmetic::Mul,
        _ => return None,
    };
    Some(Op::Overflows { op, signed: name.starts_with('s') })
}

fn operation(instruction: Value, opcode: Opcode, facts: &Facts) -> Op {
    use Opcode::*;
    let reassociates = facts.reassociates;
    match opcode {
        LLVMAdd => Op::Int(IntOp::Add),
        LLVMMul => Op::Int(IntOp::Mul),
        LLVMSub => Op::Sub,
        LLVMSDiv | LLVMUDiv => Op::Int(IntOp::Divide { signed: opcode == LLVMSDiv }),
        LLVMSRem | LLVMURem => Op::Int(IntOp::Remainder { signed: opcode == LLVMSRem }),
        LLVMSExt | LLVMZExt => Op::Int(IntOp::Extend { signed: opcode == LLVMSExt }),
        LLVMTrunc => Op::Int(IntOp::Truncate),
        LLVMAShr => Op::ShiftRight,
        LLVMAnd => Op::And,
        LLVMOr => Op::Or,
        LLVMXor => Op::Xor,
        LLVMICmp => Op::Compare(comparison(instruction.predicate())),
        LLVMSelect => Op::Select,
        LLVMFreeze => Op::Freeze,
        LLVMFAdd => Op::FloatAdd { reassociates },
        LLVMFSub => Op::FloatSub { reassociates },
        LLVMFMul => Op::FloatArithmetic,
        LLVMFNeg => Op::Negate,
        LLVMFDiv => Op::FloatDivide,
        LLVMFRem => Op::Call,
        LLVMExtractValue => overflow_flag(instruction).unwrap_or(Op::Other),
        LLVMCall => match intrinsic(instruction).as_deref() {
            Some(name @ ("smin" | "umin")) => Op::Int(IntOp::Min { signed: name == "smin" }),
            Some(name @ ("smax" | "umax")) => Op::Int(IntOp::Max { signed: name == "smax" }),
            Some("fmuladd" | "fma") => Op::FloatMulAdd { reassociates },
            Some("sqrt") => Op::FloatDivide,
            Some(
                "exp" | "exp2" | "exp10" | "log" | "log2" | "log10" | "pow" | "powi" | "sin"
                | "cos" | "tan" | "tanh",
            )
            | None => Op::Call,
            Some(_) => Op::Other,
        },
        _ => Op::Other,
    }
}

impl Lifted<'_> {
    pub(super) fn classify(&self, instruction: Value) -> Kind {
        let (opcode, facts) =
            (instruction.opcode().expect("an instruction"), self.unit.facts(instruction));
        let unsupported = |message: &str| Kind::Unsupported(message.into());
        let odd = |value: &Value| {
            let ty = value.ty();
            let other_space =
                ty.kind() == crate::llvm::TypeKind::LLVMPointerTypeKind && !ty.is_plain_pointer();
            other_space || self.lift_type(ty).bytes() == 0
        };
        let is_call = opcode == Opcode::LLVMCall;
        let name = is_call.then(|| intrinsic(instruction)).flatten();
        // LLVM knows an allocator by attributes, which only a later pass infers.
        let calls_library = |names: &[&str]| {
            facts.is_library_call
                && instruction.callee().is_some_and(|callee| names.contains(&&*callee.name()))
        };
        match (opcode, name.as_deref()) {
            _ if facts.volatile => {
                unsupported("a volatile access has to stay in its place; move it out of the nest")
            }
            _ if facts.atomic => {
                unsupported("an atomic access has to stay in its place; move it out of the nest")
            }
            (_, Some("lifetime" | "assume" | "dbg" | "prefetch" | "donothing" | "pseudoprobe")) => {
                Kind::Marker
            }
            (_, Some("experimental"))
                if instruction
                    .callee()
                    .is_some_and(|callee| callee.name().contains("noalias.scope")) =>
            {
                Kind::Marker
            }
            (Opcode::LLVMAlloca, _) => Kind::Allocate,
            _ if facts.allocates || calls_library(&["malloc", "calloc", "aligned_alloc"]) => {
                Kind::Allocate
            }
            _ if facts.frees || calls_library(&["free"]) => Kind::Free,
            _ if instruction.operands().iter().any(odd)
                || (odd(&instruction) && !is_call && opcode != Opcode::LLVMStore) =>
            {
                unsupported("a value has no fixed size, or lies in another address space")
            }
            (Opcode::LLVMLoad, _) => Kind::Load { align: instruction.alignment() },
            (Opcode::LLVMStore, _) => Kind::Store { align: instruction.alignment() },
            (_, Some("memset"))
                if facts.tame
                    && instruction.operands()[1].ty().kind()
                        == crate::llvm::TypeKind::LLVMIntegerTypeKind =>
            {
                Kind::Fill
            }
            (_, Some(name @ ("memcpy" | "memmove"))) if facts.tame => {
                Kind::Copy { may_overlap: name == "memmove" }
            }
            _ if facts.tame && !facts.reads_memory && !facts.writes_memory => Kind::Pure {
                op: operation(instruction, opcode, &facts),
                widens: facts.widens,
                speculatable: facts.speculatable,
            },
            _ if is_call => self.impure_call(instruction, &facts),
            _ => unsupported("an instruction has side effects that cannot be modelled"),
        }
    }

    fn impure_call(&self, call: Value, facts: &Facts) -> Kind {
        let Some(name) = call.callee().map(Value::name) else {
            return Kind::Unsupported(
                "an indirect call or inline assembly may do anything; move it out of the nest"
                    .into(),
            );
        };
        let is_real = |value: &Value| matches!(self.lift_type(value.ty()), Type::Float { .. });
        let operands = call.operands();
        // The C library's functions from reals to reals touch nothing but errno, apart from `lgamma`.
        if facts.is_library_call
            && is_real(&call)
            && !operands.is_empty()
            && operands.iter().all(is_real)
            && !name.contains("lgamma")
        {
            return Kind::SetsErrno { square_root: matches!(&*name, "sqrt" | "sqrtf" | "sqrtl") };
        }
        let effect = match (facts.writes_memory, facts.reads_memory) {
            (true, _) => "may write memory",
            (false, true) => "may read any memory",
            (false, false) => "may not return",
        };
        let name = super::function_name(&name);
        Kind::Unsupported(format!(
            "the call to '{name}' {effect}; move it out of the nest, let it be inlined, or mark it const"
        ))
    }
}

//! What each instruction means to the model.

use super::Lifted;
use super::complex::is_complex_arithmetic;
use crate::llvm::{Facts, Opcode, Predicate, TypeKind, Value};
use orthant_core::ir::{Arithmetic, Comparison, IntOp, Kind, Op, Type};
use orthant_core::refusal::Cause;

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

/// Whether an intrinsic that touches no memory gives the same value in any frame and on any thread.
fn depends_on_operands_alone(name: &str, call: Value, facts: &Facts) -> bool {
    const KNOWN: [&str; 19] = [
        "sadd",
        "uadd",
        "ssub",
        "usub",
        "smul",
        "umul",
        "vector",
        "is",
        "ldexp",
        "frexp",
        "modf",
        "sincos",
        "lround",
        "llround",
        "ptrmask",
        "expect",
        "convert",
        "fptrunc",
        "arithmetic",
    ];
    // A target's own operations are known by their operands: a read of its state has only constants.
    let computes = || {
        call.operands().iter().any(|operand| operand.ty().lanes() > 1 || operand.owner().is_some())
    };
    facts.widens
        || KNOWN.contains(&name)
        || (["x86", "aarch64", "riscv", "ppc", "s390", "loongarch"].contains(&name) && computes())
}

fn is_extreme(value: Value) -> bool {
    matches!(intrinsic(value).as_deref(), Some("minnum" | "maxnum"))
}

fn operation(instruction: Value, opcode: Opcode, facts: &Facts) -> Op {
    use Opcode::*;
    let reassociates = facts.reassociates;
    match opcode {
        LLVMSDiv | LLVMUDiv | LLVMSRem | LLVMURem
            if instruction.ty().kind() != TypeKind::LLVMIntegerTypeKind =>
        {
            Op::Other
        }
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
        LLVMFRem => Op::Call { on_any_thread: true },
        LLVMExtractValue => overflow_flag(instruction).unwrap_or(Op::Other),
        LLVMCall => match intrinsic(instruction).as_deref() {
            Some(name @ ("smin" | "umin")) => Op::Int(IntOp::Min { signed: name == "smin" }),
            Some(name @ ("smax" | "umax")) => Op::Int(IntOp::Max { signed: name == "smax" }),
            Some("fmuladd" | "fma") => Op::FloatMulAdd { reassociates },
            Some("sqrt") => Op::FloatDivide,
            Some(
                "exp" | "exp2" | "exp10" | "log" | "log2" | "log10" | "pow" | "powi" | "sin"
                | "cos" | "tan" | "tanh",
            ) => Op::Call { on_any_thread: true },
            Some("threadlocal" | "thread") => Op::ThreadLocal,
            // `const` says nothing about threads: `pthread_self` has it.
            None => Op::Call { on_any_thread: facts.is_library_call },
            Some(_) => Op::Other,
        },
        _ => Op::Other,
    }
}

impl Lifted<'_> {
    pub(super) fn classify(&self, instruction: Value) -> Kind {
        let (opcode, facts) =
            (instruction.opcode().expect("an instruction"), self.unit.facts(instruction));
        let unsupported = Kind::Unsupported;
        let odd = |value: &Value| self.lift_type(value.ty()).bytes() == 0;
        let is_call = opcode == Opcode::LLVMCall;
        let name = is_call.then(|| intrinsic(instruction)).flatten();
        // LLVM knows an allocator by attributes, which only a later pass infers.
        let calls_library = |names: &[&str]| {
            facts.is_library_call
                && instruction.callee().is_some_and(|callee| names.contains(&&*callee.name()))
        };
        match (opcode, name.as_deref()) {
            _ if facts.volatile => unsupported(Cause::Volatile),
            _ if facts.atomic => unsupported(Cause::Atomic),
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
            (_, Some("stacksave")) if self.is_restored_in_its_loop(instruction) => Kind::StackMark,
            (_, Some("stackrestore"))
                if self.is_restored_in_its_loop(instruction.operands()[0]) =>
            {
                Kind::StackMark
            }
            (Opcode::LLVMAlloca, _) => Kind::Allocate,
            _ if facts.allocates || calls_library(&["malloc", "calloc", "aligned_alloc"]) => {
                Kind::Allocate
            }
            _ if facts.frees || calls_library(&["free"]) => Kind::Free,
            _ if instruction.operands().iter().any(odd)
                || (odd(&instruction) && !is_call && opcode != Opcode::LLVMStore) =>
            {
                unsupported(Cause::UnusualType)
            }
            (Opcode::LLVMLoad, _) => Kind::Load { align: instruction.alignment() },
            (Opcode::LLVMStore, _) => Kind::Store { align: instruction.alignment() },
            (_, Some("memset"))
                if facts.tame
                    && instruction.operands()[1].ty().kind() == TypeKind::LLVMIntegerTypeKind =>
            {
                Kind::Fill
            }
            (_, Some(name @ ("memcpy" | "memmove"))) if facts.tame => {
                Kind::Copy { may_overlap: name == "memmove" }
            }
            _ if facts.tame && !facts.reads_memory && !facts.writes_memory => {
                self.pure(instruction, opcode, &facts)
            }
            _ if is_complex_arithmetic(instruction) => Kind::Pure {
                op: Op::Call { on_any_thread: true },
                widens: false,
                speculatable: false,
            },
            _ if is_call => self.impure_call(instruction, &facts),
            _ => unsupported(Cause::SideEffect),
        }
    }

    /// Whether the value is a saved stack pointer that does not outlive an iteration of its loop.
    fn is_restored_in_its_loop(&self, save: Value) -> bool {
        let loop_of = |own: Value| self.unit.loops_around(own.block()?).first().copied();
        intrinsic(save).as_deref() == Some("stacksave")
            && loop_of(save).is_some()
            && save.users().into_iter().all(|user| {
                intrinsic(user).as_deref() == Some("stackrestore")
                    && user.block().is_some_and(|block| {
                        self.unit.loops_around(block).first().copied() == loop_of(save)
                    })
            })
    }

    fn pure(&self, instruction: Value, opcode: Opcode, facts: &Facts) -> Kind {
        let mut op = operation(instruction, opcode, facts);
        if let Some(name) = intrinsic(instruction)
            .filter(|name| op == Op::Other && !depends_on_operands_alone(name, instruction, facts))
        {
            return Kind::Unsupported(Cause::FrameDependent(name.to_string()));
        } else if is_extreme(instruction)
            && !facts.ignores_zero_sign
            && self.has_open_sign(instruction)
        {
            if self.is_reordered_by_host(instruction) {
                return Kind::Unsupported(Cause::EitherZero);
            }
            op = Op::FloatExtreme;
        }
        Kind::Pure { op, widens: facts.widens, speculatable: facts.speculatable }
    }

    /// Whether the order of a minimum or maximum can decide between +0 and -0: x86 takes its first
    /// operand when they are equal. A start value alone cannot, since every lane begins with it.
    fn has_open_sign(&self, extreme: Value) -> bool {
        let news = extreme.operands().into_iter().filter(|&operand| {
            operand.opcode() != Some(Opcode::LLVMPHI) || !self.is_reordered_by_host(extreme)
        });
        self.unit.function.target_triple().starts_with("x86")
            && extreme.operands().iter().all(|operand| operand.as_real().is_none())
            && news
                .map(|operand| self.unit.possible_zeros(operand))
                .fold([false; 2], |a, b| [a[0] || b[0], a[1] || b[1]])
                == [true; 2]
    }

    /// Whether it updates a running minimum or maximum, which LLVM vectorizes in an order of its own.
    fn is_reordered_by_host(&self, extreme: Value) -> bool {
        let header =
            self.unit.loops_around(extreme.block().expect("an instruction")).first().copied();
        let carries = |phi: Value| phi.incoming().iter().any(|&(_, next)| is_extreme(next));
        header.is_some_and(|header| {
            header.phis().any(|phi| extreme.operands().contains(&phi) && carries(phi))
        })
    }

    fn impure_call(&self, call: Value, facts: &Facts) -> Kind {
        let Some(name) = call.callee().map(Value::name) else {
            return Kind::Unsupported(Cause::IndirectCall);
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
        // At link time, a nest may hold the guard that the compile has given to a nest inside it.
        if name.contains(".orthant") {
            return Kind::Unsupported(Cause::Finished);
        }
        let effect = match (facts.writes_memory, facts.reads_memory) {
            (true, _) => "may write memory",
            (false, true) => "may read any memory",
            (false, false) => "may not return",
        };
        let name = super::function_name(&name);
        Kind::Unsupported(Cause::Call(name.to_string(), effect))
    }
}

//! The cost formula at run time. It is stored as data, which costs the host no time to compile, and
//! a short loop interprets it.

use super::steps::Emitter;
use crate::llvm::{Opcode, Value};
use orthant_core::cost::{Operator, Routine, Term};
use orthant_core::lower::LoopKind;

/// A variable that no plan uses.
const POSITION: u32 = u32::MAX;
/// What an instruction does, by its number. Two more stand for a choice and for a constant.
const ARITHMETIC: [(Operator, Opcode); 4] = [
    (Operator::Add, Opcode::LLVMFAdd),
    (Operator::Sub, Opcode::LLVMFSub),
    (Operator::Mul, Opcode::LLVMFMul),
    (Operator::Div, Opcode::LLVMFDiv),
];
const IF_LESS: usize = ARITHMETIC.len();
const CONSTANT: usize = IF_LESS + 1;

/// One word with a byte each for the operation, the result and four operands. A constant is a
/// `float` in the upper half.
fn encode(result: u32, term: Term) -> u64 {
    let (operation, operands) = match term {
        Term::Constant(bits) => {
            let constant = (f64::from_bits(bits) as f32).to_bits();
            return CONSTANT as u64 | u64::from(result) << 8 | u64::from(constant) << 32;
        }
        Term::Apply(operator, a, b) => {
            let position = ARITHMETIC.iter().position(|(own, _)| *own == operator);
            (position.expect("extremes are choices"), [a, b, a, a])
        }
        Term::IfLess(operands) => (IF_LESS, operands),
        Term::Input(_) => unreachable!("inputs are registers"),
    };
    let [a, b, c, d] = operands.map(|register| u8::try_from(register).expect("few registers"));
    u64::from_le_bytes([operation as u8, result as u8, a, b, c, d, 0, 0])
}

impl Emitter<'_> {
    /// The routine's results for the inputs, all as whole numbers.
    pub fn evaluate(&mut self, routine: &Routine, inputs: &[Value]) -> Vec<Value> {
        let (word, real) = (self.builder.int(64), self.builder.double());
        let words: Vec<_> =
            routine.instructions.iter().map(|&(result, term)| encode(result, term)).collect();
        let code = self.builder.table(&words, "orthant.formula");
        let registers = self.builder.variable(real.array(routine.registers), None);
        let place = |own: &Self, register: u32| own.word_in(registers, i128::from(register));
        let results: Vec<_> =
            routine.results.iter().map(|_| self.builder.variable(word, None)).collect();
        self.quietly(|own| {
            own.builder.store(real.zero(), registers, None);
            for (register, &input) in (0..).zip(inputs) {
                own.builder.store(
                    own.builder.cast(Opcode::LLVMSIToFP, input, real),
                    place(own, register),
                    None,
                );
            }
            let ends = [0, words.len() as i128 - 1].map(|end| word.constant(end));
            own.repeat_with(POSITION, ends, 1, &LoopKind::Final, |own| {
                let position = own.get(POSITION);
                own.interpret(own.builder.load(word, own.word_in(code, position), None), registers);
            });
            // Volatile, so that no conversion moves behind the return to the caller's environment.
            for (&register, &result) in routine.results.iter().zip(&results) {
                let value = own.builder.load(real, place(own, register), None);
                own.builder
                    .store(own.builder.cast(Opcode::LLVMFPToSI, value, word), result, None)
                    .volatile();
            }
        });
        results.into_iter().map(|result| self.builder.load(word, result, None)).collect()
    }

    /// Computes every operation and keeps one, since a branch would be mispredicted.
    fn interpret(&self, instruction: Value, registers: Value) {
        let (builder, real, instruction) =
            (&self.builder, self.builder.double(), self.word(instruction));
        let byte = |position: i128| instruction >> (8 * position) & 255;
        let is_constant = byte(0).is(CONSTANT as i128);
        let [a, b, c, d] = [2, 3, 4, 5].map(|position| {
            builder.load(real, self.word_in(registers, is_constant.select(0, byte(position))), None)
        });
        let constant = builder.resize((instruction >> 32).value, builder.int(32), false);
        let constant = builder.cast(
            Opcode::LLVMFPExt,
            builder.cast(Opcode::LLVMBitCast, constant, builder.float()),
            real,
        );
        let computed = ARITHMETIC.iter().map(|&(_, opcode)| builder.binary(opcode, a, b));
        let outcomes = (0..).zip(computed.chain([builder.select(builder.is_less(a, b), c, d)]));
        let bits = |value| builder.cast(Opcode::LLVMBitCast, value, builder.int(64));
        let result = outcomes.fold(bits(constant), |other, (operation, own)| {
            byte(0).is(operation).select(bits(own), other).value
        });
        builder.store(result, self.word_in(registers, byte(1)), None);
    }
}

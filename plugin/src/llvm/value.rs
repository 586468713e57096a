//! Values, blocks and types.

use super::{Opcode, Predicate, TypeKind, shim};
use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::target::{LLVMGetModuleDataLayout, LLVMStoreSizeOfType};

#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Value(pub(super) LLVMValueRef);

#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Block(pub(super) LLVMBasicBlockRef);

#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Type(pub(super) LLVMTypeRef);

impl From<LLVMBasicBlockRef> for Block {
    fn from(raw: LLVMBasicBlockRef) -> Self {
        Self(raw)
    }
}

fn some(raw: LLVMValueRef) -> Option<Value> {
    (!raw.is_null()).then_some(Value(raw))
}

impl Type {
    pub fn kind(self) -> TypeKind {
        unsafe extern "C" {
            #[link_name = "LLVMGetTypeKind"]
            fn number_of_kind(ty: LLVMTypeRef) -> u32;
        }
        /// LLVM 19 has this kind, and llvm-sys no name for it.
        const MMX: u32 = 15;
        match unsafe { number_of_kind(self.0) } {
            MMX => TypeKind::LLVMTargetExtTypeKind,
            _ => unsafe { LLVMGetTypeKind(self.0) },
        }
    }

    /// Of an integer type, or of one lane.
    pub fn bits(self) -> u32 {
        unsafe { LLVMGetIntTypeWidth(self.parts().first().unwrap_or(&self).0) }
    }

    pub fn is_plain_pointer(self) -> bool {
        self.kind() == TypeKind::LLVMPointerTypeKind
            && unsafe { LLVMGetPointerAddressSpace(self.0) } == 0
    }

    /// The fields of a structure, or the element of an array or a vector.
    fn parts(self) -> Vec<Type> {
        let mut parts = vec![self; unsafe { LLVMGetNumContainedTypes(self.0) } as usize];
        unsafe { LLVMGetSubtypes(self.0, parts.as_mut_ptr().cast()) };
        parts
    }

    /// 0 for a type that has no fixed size, or that cannot pass through ordinary memory.
    pub fn store_bytes(self, function: Value) -> u64 {
        let is_unusual = match self.kind() {
            TypeKind::LLVMScalableVectorTypeKind
            | TypeKind::LLVMTargetExtTypeKind
            | TypeKind::LLVMX86_AMXTypeKind => true,
            TypeKind::LLVMPointerTypeKind => !self.is_plain_pointer(),
            _ => self.parts().into_iter().any(|part| part.store_bytes(function) == 0),
        };
        match is_unusual || unsafe { LLVMTypeIsSized(self.0) } == 0 {
            true => 0,
            false => unsafe {
                LLVMStoreSizeOfType(
                    LLVMGetModuleDataLayout(LLVMGetGlobalParent(function.0)),
                    self.0,
                )
            },
        }
    }

    /// 1 for a scalar.
    pub fn lanes(self) -> u32 {
        if self.kind() == TypeKind::LLVMVectorTypeKind {
            unsafe { LLVMGetVectorSize(self.0) }
        } else {
            1
        }
    }

    pub fn with_lanes(self, lanes: u32) -> Type {
        if lanes > 1 { Type(unsafe { LLVMVectorType(self.0, lanes) }) } else { self }
    }

    pub fn array(self, length: u32) -> Type {
        Type(unsafe { LLVMArrayType2(self.0, length.into()) })
    }

    pub fn zero(self) -> Value {
        Value(unsafe { LLVMConstNull(self.0) })
    }

    pub fn poison(self) -> Value {
        Value(unsafe { LLVMGetPoison(self.0) })
    }

    /// The integer, cut or sign-extended to this type; in each lane of a vector type.
    pub fn constant(self, value: i128) -> Value {
        if self.lanes() > 1 {
            let mut lanes = vec![
                Type(unsafe { LLVMGetElementType(self.0) }).constant(value).0;
                self.lanes() as usize
            ];
            return Value(unsafe { LLVMConstVector(lanes.as_mut_ptr(), self.lanes()) });
        }
        let words: Vec<_> = (0..self.bits().div_ceil(64))
            .map(|word| (value >> (64 * word).min(127)) as u64)
            .collect();
        Value(unsafe {
            LLVMConstIntOfArbitraryPrecision(self.0, words.len() as u32, words.as_ptr())
        })
    }

    pub fn real(self, value: f64) -> Value {
        Value(unsafe { LLVMConstReal(self.0, value) })
    }
}

impl Block {
    pub fn instructions(self) -> impl Iterator<Item = Value> {
        std::iter::successors(some(unsafe { LLVMGetFirstInstruction(self.0) }), |each| {
            some(unsafe { LLVMGetNextInstruction(each.0) })
        })
    }

    pub fn phis(self) -> impl Iterator<Item = Value> {
        self.instructions().take_while(|each| each.opcode() == Some(Opcode::LLVMPHI))
    }

    pub fn terminator(self) -> Value {
        Value(unsafe { LLVMGetBasicBlockTerminator(self.0) })
    }

    pub fn successors(self) -> Vec<Block> {
        let end = self.terminator().0;
        (0..unsafe { LLVMGetNumSuccessors(end) })
            .map(|position| Block(unsafe { LLVMGetSuccessor(end, position) }))
            .collect()
    }

    /// Without repetitions.
    pub fn predecessors(self) -> Vec<Block> {
        let mut found = Vec::new();
        for block in Value(unsafe { LLVMBasicBlockAsValue(self.0) })
            .users()
            .into_iter()
            .filter_map(Value::block)
        {
            if !found.contains(&block) {
                found.push(block);
            }
        }
        found
    }

    pub fn function(self) -> Value {
        Value(unsafe { LLVMGetBasicBlockParent(self.0) })
    }

    /// For a block that ends in a jump, and a target without PHIs.
    pub fn redirect(self, to: Block) {
        unsafe { shim::orthant_redirect(self.0, to.0) }
    }

    /// A new block through which the edges from `from` reach this one.
    pub fn split_edges(self, from: &[Block], name: &str) -> Block {
        Block(unsafe {
            shim::orthant_split_edges(self.0, from.as_ptr().cast(), from.len(), name.into())
        })
    }
}

impl Value {
    pub fn ty(self) -> Type {
        Type(unsafe { LLVMTypeOf(self.0) })
    }

    pub fn name(self) -> String {
        let mut length = 0;
        let start = unsafe { LLVMGetValueName2(self.0, &mut length) };
        if length == 0 {
            String::new()
        } else {
            String::from_utf8_lossy(unsafe { std::slice::from_raw_parts(start.cast(), length) })
                .into()
        }
    }

    /// The value of a floating-point constant, rounded to a `double`.
    pub fn as_real(self) -> Option<f64> {
        some(unsafe { LLVMIsAConstantFP(self.0) })
            .map(|_| unsafe { LLVMConstRealGetDouble(self.0, &mut 0) })
    }

    /// The value of an integer constant of up to 64 bits, sign-extended.
    pub fn as_integer(self) -> Option<i128> {
        some(unsafe { LLVMIsAConstantInt(self.0) })?;
        (self.ty().kind() == TypeKind::LLVMIntegerTypeKind && self.ty().bits() <= 64)
            .then(|| unsafe { LLVMConstIntGetSExtValue(self.0) }.into())
    }

    pub fn users(self) -> Vec<Value> {
        let non_null = |each: LLVMUseRef| (!each.is_null()).then_some(each);
        let uses = std::iter::successors(non_null(unsafe { LLVMGetFirstUse(self.0) }), |&each| {
            non_null(unsafe { LLVMGetNextUse(each) })
        });
        uses.map(|each| Value(unsafe { LLVMGetUser(each) })).collect()
    }

    /// `None` for anything but an instruction.
    pub fn opcode(self) -> Option<Opcode> {
        some(unsafe { LLVMIsAInstruction(self.0) })
            .map(|_| unsafe { LLVMGetInstructionOpcode(self.0) })
    }

    pub fn block(self) -> Option<Block> {
        self.opcode().map(|_| Block(unsafe { LLVMGetInstructionParent(self.0) }))
    }

    /// The function that an instruction or an argument belongs to.
    pub fn owner(self) -> Option<Value> {
        let of_argument = || {
            some(unsafe { LLVMIsAArgument(self.0) })
                .map(|_| Value(unsafe { LLVMGetParamParent(self.0) }))
        };
        self.block().map(Block::function).or_else(of_argument)
    }

    /// Of a call, only the arguments.
    pub fn operands(self) -> Vec<Value> {
        let count = match self.opcode() {
            Some(Opcode::LLVMCall) => unsafe { LLVMGetNumArgOperands(self.0) },
            _ => u32::try_from(unsafe { LLVMGetNumOperands(self.0) }).unwrap_or(0),
        };
        (0..count).map(|position| Value(unsafe { LLVMGetOperand(self.0, position) })).collect()
    }

    pub fn set_operand(self, position: usize, value: Value) {
        unsafe { LLVMSetOperand(self.0, position as u32, value.0) }
    }

    pub fn is_block(self) -> bool {
        unsafe { LLVMValueIsBasicBlock(self.0) != 0 }
    }

    pub fn as_block(self) -> Block {
        Block(unsafe { LLVMValueAsBasicBlock(self.0) })
    }

    /// The function that a call names.
    pub fn callee(self) -> Option<Value> {
        some(unsafe { LLVMIsAFunction(LLVMGetCalledValue(self.0)) })
    }

    pub fn predicate(self) -> Predicate {
        unsafe { LLVMGetICmpPredicate(self.0) }
    }

    /// The C operator that comes closest to a comparison.
    pub fn relation(self) -> &'static str {
        use Predicate::*;
        use llvm_sys::LLVMRealPredicate::*;
        if self.opcode() == Some(Opcode::LLVMICmp) {
            return match self.predicate() {
                LLVMIntEQ => "==",
                LLVMIntNE => "!=",
                LLVMIntSLT | LLVMIntULT => "<",
                LLVMIntSLE | LLVMIntULE => "<=",
                LLVMIntSGT | LLVMIntUGT => ">",
                LLVMIntSGE | LLVMIntUGE => ">=",
            };
        }
        match unsafe { LLVMGetFCmpPredicate(self.0) } {
            LLVMRealOEQ | LLVMRealUEQ => "==",
            LLVMRealONE | LLVMRealUNE => "!=",
            LLVMRealOLT | LLVMRealULT => "<",
            LLVMRealOLE | LLVMRealULE => "<=",
            LLVMRealOGT | LLVMRealUGT => ">",
            LLVMRealOGE | LLVMRealUGE => ">=",
            LLVMRealUNO | LLVMRealPredicateFalse => "isunordered",
            LLVMRealORD | LLVMRealPredicateTrue => "isordered",
        }
    }

    /// Makes a load or a store volatile.
    pub fn volatile(self) -> Self {
        unsafe { LLVMSetVolatile(self.0, 1) };
        self
    }

    /// Makes a load or a store atomic, without ordering other accesses.
    pub fn relaxed(self) -> Self {
        unsafe {
            LLVMSetOrdering(self.0, llvm_sys::LLVMAtomicOrdering::LLVMAtomicOrderingMonotonic)
        };
        self
    }

    /// Whether the host may fuse this operation on reals with another.
    pub fn contracts(self) -> bool {
        self.opcode().is_some()
            && unsafe {
                LLVMCanValueUseFastMathFlags(self.0) != 0
                    && LLVMGetFastMathFlags(self.0) & llvm_sys::LLVMFastMathAllowContract != 0
            }
    }

    pub fn forbid_contraction(self) {
        if self.contracts() {
            unsafe { shim::orthant_forbid_contraction(self.0) }
        }
    }

    pub fn replace_with(self, other: Value) {
        unsafe { LLVMReplaceAllUsesWith(self.0, other.0) };
        self.erase();
    }

    pub fn alignment(self) -> u32 {
        unsafe { LLVMGetAlignment(self.0) }
    }

    /// The indices of an `extractvalue`.
    pub fn indices(self) -> Vec<u32> {
        unsafe {
            std::slice::from_raw_parts(LLVMGetIndices(self.0), LLVMGetNumIndices(self.0) as usize)
        }
        .to_vec()
    }

    /// The constant of each case of a `switch`.
    pub fn cases(self) -> Vec<Value> {
        (0..unsafe { LLVMGetNumSuccessors(self.0) } - 1)
            .map(|position| Value(unsafe { shim::orthant_case(self.0, position) }))
            .collect()
    }

    /// The entries of a PHI.
    pub fn incoming(self) -> Vec<(Block, Value)> {
        let entry = |position| unsafe {
            (
                Block(LLVMGetIncomingBlock(self.0, position)),
                Value(LLVMGetIncomingValue(self.0, position)),
            )
        };
        (0..unsafe { LLVMCountIncoming(self.0) }).map(entry).collect()
    }

    pub fn add_incoming(self, mut from: Block, mut value: Value) {
        unsafe { LLVMAddIncoming(self.0, &mut value.0, &mut from.0, 1) }
    }

    /// Makes the uses of this instruction see `replacement` on the paths through `block`.
    pub fn merge_with(self, block: Block, replacement: Value) {
        unsafe { shim::orthant_merge_definitions(self.0, block.0, replacement.0) }
    }

    /// Deletes an instruction that has no uses.
    pub fn erase(self) {
        unsafe { LLVMInstructionEraseFromParent(self.0) }
    }

    /// The name that the front end gives to the rules behind an access's type tag.
    pub fn type_system(self) -> Option<String> {
        shim::collect(|name| unsafe { shim::orthant_type_system(self.0, name) }).pop()
    }

    /// Whether it is a constant that may be the address of a variable which can change, or which
    /// each thread has for itself, or that of a label.
    pub fn names_variable(self) -> bool {
        unsafe {
            match some(LLVMIsAGlobalVariable(self.0)) {
                Some(_) => LLVMIsGlobalConstant(self.0) == 0 || LLVMIsThreadLocal(self.0) != 0,
                None => {
                    !(LLVMIsAConstantExpr(self.0).is_null()
                        && LLVMIsAGlobalAlias(self.0).is_null()
                        && LLVMIsABlockAddress(self.0).is_null())
                }
            }
        }
    }

    pub fn is_safe_to_load(self) -> bool {
        unsafe { shim::orthant_safe_to_load(self.0) }
    }
}

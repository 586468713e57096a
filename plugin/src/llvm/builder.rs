//! Builds instructions in one function.

use super::{Block, Opcode, Predicate, Type, Update, Value, shim};
use inkwell::basic_block::BasicBlock;
use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::{LLVMAtomicOrdering, LLVMLinkage, LLVMRealPredicate};
use std::ffi::{CString, c_char};

const UNNAMED: *const c_char = c"".as_ptr();

#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Metadata(LLVMMetadataRef);

pub struct Builder {
    builder: inkwell::builder::Builder<'static>,
    context: LLVMContextRef,
    pub function: Value,
}

pub(super) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "")).expect("no NUL is left")
}

/// The C API takes lists as mutable pointers, but only reads them.
fn list<T, Raw>(items: &[T]) -> *mut Raw {
    items.as_ptr().cast_mut().cast()
}

impl Builder {
    pub fn new(function: Value) -> Self {
        let context = unsafe { LLVMGetTypeContext(function.ty().0) };
        Self {
            builder: unsafe { inkwell::builder::Builder::new(LLVMCreateBuilderInContext(context)) },
            context,
            function,
        }
    }

    fn raw(&self) -> LLVMBuilderRef {
        self.builder.as_mut_ptr()
    }

    fn module(&self) -> LLVMModuleRef {
        unsafe { LLVMGetGlobalParent(self.function.0) }
    }

    pub fn int(&self, bits: u32) -> Type {
        Type(unsafe { LLVMIntTypeInContext(self.context, bits) })
    }

    pub fn pointer(&self) -> Type {
        Type(unsafe { LLVMPointerTypeInContext(self.context, 0) })
    }

    pub fn float(&self) -> Type {
        Type(unsafe { LLVMFloatTypeInContext(self.context) })
    }

    pub fn double(&self) -> Type {
        Type(unsafe { LLVMDoubleTypeInContext(self.context) })
    }

    pub fn void(&self) -> Type {
        Type(unsafe { LLVMVoidTypeInContext(self.context) })
    }

    pub fn structure(&self, fields: &[Type]) -> Type {
        Type(unsafe { LLVMStructTypeInContext(self.context, list(fields), fields.len() as u32, 0) })
    }

    pub fn new_block(&self, name: &str) -> Block {
        Block(unsafe {
            LLVMAppendBasicBlockInContext(self.context, self.function.0, c_string(name).as_ptr())
        })
    }

    pub fn block(&self) -> Block {
        Block(unsafe { LLVMGetInsertBlock(self.raw()) })
    }

    pub fn move_to_end(&self, block: Block) {
        self.builder.position_at_end(unsafe { BasicBlock::new(block.0) }.expect("a block"));
    }

    pub fn move_before(&self, instruction: Value) {
        unsafe { LLVMPositionBuilderBeforeInstrAndDbgRecords(self.raw(), instruction.0) }
    }

    /// Takes the debug location of `instruction`, which may lie in the function that this one helps.
    pub fn locate(&self, instruction: Value) {
        if instruction.block().is_some() {
            unsafe { shim::orthant_locate(self.raw(), instruction.0) }
        }
    }

    pub fn jump(&self, to: Block) -> Value {
        Value(unsafe { LLVMBuildBr(self.raw(), to.0) })
    }

    pub fn branch(&self, test: Value, then: Block, otherwise: Block) -> Value {
        Value(unsafe { LLVMBuildCondBr(self.raw(), test.0, then.0, otherwise.0) })
    }

    pub fn return_void(&self) {
        self.builder.build_return(None).expect("the builder has a position");
    }

    pub fn phi(&self, ty: Type) -> Value {
        Value(unsafe { LLVMBuildPhi(self.raw(), ty.0, UNNAMED) })
    }

    pub fn binary(&self, opcode: Opcode, a: Value, b: Value) -> Value {
        Value(unsafe { LLVMBuildBinOp(self.raw(), opcode, a.0, b.0, UNNAMED) })
    }

    /// A sum or a product that does not overflow.
    pub fn exact(&self, opcode: Opcode, a: Value, b: Value) -> Value {
        let result = self.binary(opcode, a, b);
        if result.opcode() == Some(opcode) && result != a && result != b {
            unsafe { LLVMSetNSW(result.0, 1) };
        }
        result
    }

    pub fn compare(&self, predicate: Predicate, a: Value, b: Value) -> Value {
        Value(unsafe { LLVMBuildICmp(self.raw(), predicate, a.0, b.0, UNNAMED) })
    }

    /// False for NaN.
    pub fn is_less(&self, a: Value, b: Value) -> Value {
        Value(unsafe {
            LLVMBuildFCmp(self.raw(), LLVMRealPredicate::LLVMRealOLT, a.0, b.0, UNNAMED)
        })
    }

    pub fn negate(&self, real: Value) -> Value {
        Value(unsafe { LLVMBuildFNeg(self.raw(), real.0, UNNAMED) })
    }

    pub fn select(&self, test: Value, then: Value, otherwise: Value) -> Value {
        Value(unsafe { LLVMBuildSelect(self.raw(), test.0, then.0, otherwise.0, UNNAMED) })
    }

    pub fn cast(&self, opcode: Opcode, value: Value, ty: Type) -> Value {
        Value(unsafe { LLVMBuildCast(self.raw(), opcode, value.0, ty.0, UNNAMED) })
    }

    /// Extends or truncates an integer.
    pub fn resize(&self, value: Value, ty: Type, signed: bool) -> Value {
        Value(unsafe { LLVMBuildIntCast2(self.raw(), value.0, ty.0, signed.into(), UNNAMED) })
    }

    pub fn freeze(&self, value: Value) -> Value {
        Value(unsafe { LLVMBuildFreeze(self.raw(), value.0, UNNAMED) })
    }

    pub fn offset(&self, pointer: Value, bytes: Value) -> Value {
        Value(unsafe {
            LLVMBuildGEP2(self.raw(), self.int(8).0, pointer.0, list(&[bytes]), 1, UNNAMED)
        })
    }

    pub fn field(&self, structure: Type, pointer: Value, position: usize) -> Value {
        Value(unsafe {
            LLVMBuildStructGEP2(self.raw(), structure.0, pointer.0, position as u32, UNNAMED)
        })
    }

    /// A variable in the function's entry block.
    pub fn variable(&self, ty: Type, align: Option<u32>) -> Value {
        let (entry, own) = (self.function.entry(), Builder::new(self.function));
        entry
            .instructions()
            .next()
            .map_or_else(|| own.move_to_end(entry), |first| own.move_before(first));
        let variable = unsafe { LLVMBuildAlloca(own.raw(), ty.0, UNNAMED) };
        align.into_iter().for_each(|align| unsafe { LLVMSetAlignment(variable, align) });
        Value(variable)
    }

    /// A variable that is zero when the function starts.
    pub fn cleared_variable(&self, ty: Type) -> Value {
        let (variable, own) = (self.variable(ty, None), Builder::new(self.function));
        own.move_before(Value(unsafe { LLVMGetNextInstruction(variable.0) }));
        own.store(ty.zero(), variable, None);
        variable
    }

    /// A variable of the module that is zero when the program starts.
    pub fn global(&self, ty: Type, name: &str) -> Value {
        let global = unsafe { LLVMAddGlobal(self.module(), ty.0, c_string(name).as_ptr()) };
        unsafe { LLVMSetInitializer(global, ty.zero().0) };
        unsafe { LLVMSetLinkage(global, LLVMLinkage::LLVMInternalLinkage) };
        Value(global)
    }

    /// A constant of the module that holds these 64-bit words.
    pub fn table(&self, words: &[u64], name: &str) -> Value {
        let (word, words) = (
            self.int(64),
            words.iter().map(|&own| self.int(64).constant(own.into())).collect::<Vec<_>>(),
        );
        let table = self.global(word.array(words.len() as u32), name);
        unsafe {
            LLVMSetInitializer(table.0, LLVMConstArray2(word.0, list(&words), words.len() as u64))
        };
        unsafe { LLVMSetGlobalConstant(table.0, 1) };
        table
    }

    /// Without `align`, the type's own alignment is assumed.
    pub fn load(&self, ty: Type, pointer: Value, align: Option<u32>) -> Value {
        let load = unsafe { LLVMBuildLoad2(self.raw(), ty.0, pointer.0, UNNAMED) };
        align.into_iter().for_each(|align| unsafe { LLVMSetAlignment(load, align) });
        Value(load)
    }

    pub fn store(&self, value: Value, pointer: Value, align: Option<u32>) -> Value {
        let store = unsafe { LLVMBuildStore(self.raw(), value.0, pointer.0) };
        align.into_iter().for_each(|align| unsafe { LLVMSetAlignment(store, align) });
        Value(store)
    }

    pub fn masked_load(&self, ty: Type, pointer: Value, align: u32, mask: Value) -> Value {
        Value(unsafe { shim::orthant_masked_load(self.raw(), ty.0, pointer.0, align, mask.0) })
    }

    pub fn masked_store(&self, value: Value, pointer: Value, align: u32, mask: Value) {
        unsafe { shim::orthant_masked_store(self.raw(), value.0, pointer.0, align, mask.0) }
    }

    /// Changes a word atomically, without ordering other accesses, and gives the value before.
    pub fn update(&self, operation: Update, pointer: Value, value: Value) -> Value {
        let relaxed = LLVMAtomicOrdering::LLVMAtomicOrderingMonotonic;
        Value(unsafe { LLVMBuildAtomicRMW(self.raw(), operation, pointer.0, value.0, relaxed, 0) })
    }

    pub fn fetch_add(&self, pointer: Value, value: Value) -> Value {
        self.update(Update::LLVMAtomicRMWBinOpAdd, pointer, value)
    }

    /// Atomically sets a word that is zero, and gives the value before.
    pub fn set_once(&self, pointer: Value, value: Value) -> Value {
        let (zero, relaxed) = (value.ty().zero(), LLVMAtomicOrdering::LLVMAtomicOrderingMonotonic);
        Value(unsafe {
            let pair =
                LLVMBuildAtomicCmpXchg(self.raw(), pointer.0, zero.0, value.0, relaxed, relaxed, 0);
            LLVMBuildExtractValue(self.raw(), pair, 0, UNNAMED)
        })
    }

    /// A variable that is zero when the program starts, and that all its modules share.
    pub fn common_global(&self, ty: Type, name: &str) -> Value {
        let known = unsafe { LLVMGetNamedGlobal(self.module(), c_string(name).as_ptr()) };
        if !known.is_null() {
            return Value(known);
        }
        let global = self.global(ty, name);
        unsafe { LLVMSetLinkage(global.0, LLVMLinkage::LLVMWeakAnyLinkage) };
        global
    }

    pub fn vector(&self, lanes: &[Value]) -> Value {
        let insert =
            |vector: Value, (position, &lane): (u32, &Value)| self.insert(vector, lane, position);
        (0..).zip(lanes).fold(lanes[0].ty().with_lanes(lanes.len() as u32).poison(), insert)
    }

    pub fn splat(&self, value: Value, lanes: u32) -> Value {
        self.shuffle(self.vector(&[value; 2]), (0..lanes).map(|_| 0))
    }

    pub fn lane(&self, vector: Value, position: u32) -> Value {
        self.pick(vector, self.int(32).constant(position.into()))
    }

    pub fn pick(&self, vector: Value, position: Value) -> Value {
        Value(unsafe { LLVMBuildExtractElement(self.raw(), vector.0, position.0, UNNAMED) })
    }

    pub fn insert(&self, vector: Value, lane: Value, position: u32) -> Value {
        let position = self.int(32).constant(position.into());
        Value(unsafe { LLVMBuildInsertElement(self.raw(), vector.0, lane.0, position.0, UNNAMED) })
    }

    pub fn shuffle(&self, vector: Value, picks: impl Iterator<Item = u32>) -> Value {
        self.shuffle_pair([vector, vector.ty().poison()], picks)
    }

    pub fn shuffle_pair(&self, [a, b]: [Value; 2], picks: impl Iterator<Item = u32>) -> Value {
        let mask =
            self.vector(&picks.map(|pick| self.int(32).constant(pick.into())).collect::<Vec<_>>());
        Value(unsafe { LLVMBuildShuffleVector(self.raw(), a.0, b.0, mask.0, UNNAMED) })
    }

    /// A copy of `original` on other operands, which are vectors if `lanes` is above 1.
    pub fn copy(
        &self,
        original: Value,
        operands: &[Value],
        lanes: u32,
        keeps_flags: bool,
    ) -> Value {
        Value(unsafe {
            shim::orthant_copy(
                self.raw(),
                original.0,
                list(operands),
                operands.len(),
                lanes,
                keeps_flags,
            )
        })
    }

    fn declared(&self, name: &str, overloads: &[Type]) -> Value {
        Value(unsafe {
            let id = LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len());
            LLVMGetIntrinsicDeclaration(self.module(), id, list(overloads), overloads.len())
        })
    }

    pub fn intrinsic(&self, name: &str, overloads: &[Type], arguments: &[Value]) -> Value {
        self.call(self.declared(name, overloads), arguments)
    }

    /// Before LLVM 22 a marker takes a size, where -1 stands for the whole variable.
    pub fn mark_lifetime(&self, marker: &str, variable: Value) {
        let arguments = [self.int(64).constant(-1), variable];
        self.intrinsic(marker, &[self.pointer()], &arguments[usize::from(cfg!(llvm_22))..]);
    }

    /// On x86: eax to edx after `cpuid` for the leaf, or without one after `xgetbv`.
    pub fn ask_processor(&self, leaf: Option<i128>) -> [Value; 4] {
        let leaf = leaf.map_or(std::ptr::null_mut(), |own| self.int(32).constant(own).0);
        let mut registers = [std::ptr::null_mut(); 4];
        unsafe { shim::orthant_ask_processor(self.raw(), leaf, &mut registers) };
        registers.map(Value)
    }

    /// Calls a target's intrinsic on the bits of the arguments, whatever types it has for them.
    pub fn on_bits(&self, name: &str, arguments: &[Value]) -> Value {
        let callee = self.declared(name, &[]);
        let cast = |(position, &own): (u32, &Value)| {
            let wanted = Value(unsafe { LLVMGetParam(callee.0, position) }).ty();
            self.cast(Opcode::LLVMBitCast, own, wanted)
        };
        self.call(callee, &(0..).zip(arguments).map(cast).collect::<Vec<_>>())
    }

    pub fn signature(&self, result: Type, parameters: &[Type], variadic: bool) -> Type {
        Type(unsafe {
            LLVMFunctionType(result.0, list(parameters), parameters.len() as u32, variadic.into())
        })
    }

    fn add_attribute(&self, function: LLVMValueRef, name: &str) {
        let kind = inkwell::attributes::Attribute::get_named_enum_kind_id(name);
        unsafe {
            LLVMAddAttributeAtIndex(
                function,
                llvm_sys::LLVMAttributeFunctionIndex,
                LLVMCreateEnumAttribute(self.context, kind, 0),
            )
        }
    }

    /// The C function of that name, which does not unwind. Unless the module refers to it already,
    /// a `weak` one is null in a program that does not link it.
    pub fn declare(&self, name: &str, signature: Type, weak: bool) -> Value {
        let name = c_string(name);
        let mut function = unsafe { LLVMGetNamedFunction(self.module(), name.as_ptr()) };
        if function.is_null() {
            function = unsafe { LLVMAddFunction(self.module(), name.as_ptr(), signature.0) };
            self.add_attribute(function, "nounwind");
            if weak {
                unsafe { LLVMSetLinkage(function, LLVMLinkage::LLVMExternalWeakLinkage) };
            }
        }
        Value(function)
    }

    pub fn call(&self, function: Value, arguments: &[Value]) -> Value {
        Value(unsafe {
            let signature = LLVMGlobalGetValueType(function.0);
            let call = LLVMBuildCall2(
                self.raw(),
                signature,
                function.0,
                list(arguments),
                arguments.len() as u32,
                UNNAMED,
            );
            LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(function.0));
            call
        })
    }

    /// A new private function, with those of this one's attributes that are `inherited`.
    pub fn helper(&self, name: &str, signature: Type, inherited: &[String]) -> Value {
        let function =
            unsafe { LLVMAddFunction(self.module(), c_string(name).as_ptr(), signature.0) };
        let names: Vec<shim::Text> = inherited.iter().map(|name| name.as_str().into()).collect();
        unsafe { LLVMSetLinkage(function, LLVMLinkage::LLVMInternalLinkage) };
        unsafe {
            shim::orthant_derive_helper(self.function.0, function, names.as_ptr(), names.len())
        };
        ["nounwind", "noinline"].into_iter().for_each(|name| self.add_attribute(function, name));
        Value(function)
    }

    /// Makes a helper save the integer registers, so that its callers need not.
    pub fn spare_registers(&self) {
        if self.function.target_triple().starts_with("x86_64") {
            unsafe {
                LLVMSetFunctionCallConv(
                    self.function.0,
                    llvm_sys::LLVMCallConv::LLVMPreserveMostCallConv as u32,
                )
            };
        }
    }

    /// Spares the host the time to optimize a helper that seldom runs.
    pub fn leave_unoptimized(&self) {
        ["optnone", "cold"].into_iter().for_each(|name| self.add_attribute(self.function.0, name));
    }

    /// A pointer to the text, with a NUL after it.
    pub fn text(&self, text: &str) -> Value {
        Value(unsafe {
            LLVMBuildGlobalString(self.raw(), c_string(text).as_ptr(), c"orthant.text".as_ptr())
        })
    }

    pub fn tuple(&self, operands: &[Metadata]) -> Metadata {
        Metadata(unsafe { LLVMMDNodeInContext2(self.context, list(operands), operands.len()) })
    }

    /// A node that equals no other. Loop ids, scopes and domains start with themselves.
    pub fn distinct(&self, operands: &[Metadata], refers_to_itself: bool) -> Metadata {
        Metadata(unsafe {
            shim::orthant_distinct_node(
                self.context,
                list(operands),
                operands.len(),
                refers_to_itself,
            )
        })
    }

    /// A tuple of a name and its operands.
    pub fn hint(&self, name: &str, operands: &[Metadata]) -> Metadata {
        let name = Metadata(unsafe {
            LLVMMDStringInContext2(self.context, name.as_ptr().cast(), name.len())
        });
        self.tuple(&[&[name], operands].concat())
    }

    pub fn number(&self, value: i128) -> Metadata {
        Metadata(unsafe { LLVMValueAsMetadata(self.int(32).constant(value).0) })
    }

    pub fn as_value(&self, metadata: Metadata) -> Value {
        Value(unsafe { LLVMMetadataAsValue(self.context, metadata.0) })
    }

    pub fn attach(&self, instruction: Value, kind: &str, metadata: Metadata) {
        unsafe {
            let kind =
                LLVMGetMDKindIDInContext(self.context, kind.as_ptr().cast(), kind.len() as u32);
            LLVMSetMetadata(instruction.0, kind, self.as_value(metadata).0);
        }
    }
}

//! Builds instructions in one function.

use super::{Block, Opcode, Predicate, Type, Value, shim};
use inkwell::basic_block::BasicBlock;
use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::{LLVMAtomicOrdering, LLVMAtomicRMWBinOp, LLVMLinkage, LLVMRealPredicate};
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

fn c_string(text: &str) -> CString {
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

    pub fn return_value(&self, value: Value) {
        unsafe { LLVMBuildRet(self.raw(), value.0) };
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

    /// False for NaN and for -0.
    pub fn is_below_zero(&self, real: Value) -> Value {
        Value(unsafe {
            LLVMBuildFCmp(
                self.raw(),
                LLVMRealPredicate::LLVMRealOLT,
                real.0,
                real.ty().zero().0,
                UNNAMED,
            )
        })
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

    pub fn masked_store(&self, value: Value, pointer: Value, align: u32, mask: Value) {
        unsafe { shim::orthant_masked_store(self.raw(), value.0, pointer.0, align, mask.0) }
    }

    /// Adds atomically, and gives the value before.
    pub fn fetch_add(&self, pointer: Value, value: Value) -> Value {
        let (add, relaxed) = (
            LLVMAtomicRMWBinOp::LLVMAtomicRMWBinOpAdd,
            LLVMAtomicOrdering::LLVMAtomicOrderingMonotonic,
        );
        Value(unsafe { LLVMBuildAtomicRMW(self.raw(), add, pointer.0, value.0, relaxed, 0) })
    }

    pub fn vector(&self, lanes: &[Value]) -> Value {
        let insert = |vector: Value, (position, lane): (i128, &Value)| {
            Value(unsafe {
                LLVMBuildInsertElement(
                    self.raw(),
                    vector.0,
                    lane.0,
                    self.int(32).constant(position).0,
                    UNNAMED,
                )
            })
        };
        (0..).zip(lanes).fold(lanes[0].ty().with_lanes(lanes.len() as u32).poison(), insert)
    }

    pub fn lane(&self, vector: Value, position: u32) -> Value {
        Value(unsafe {
            LLVMBuildExtractElement(
                self.raw(),
                vector.0,
                self.int(32).constant(position.into()).0,
                UNNAMED,
            )
        })
    }

    pub fn shuffle(&self, vector: Value, picks: impl Iterator<Item = u32>) -> Value {
        let mask =
            self.vector(&picks.map(|pick| self.int(32).constant(pick.into())).collect::<Vec<_>>());
        Value(unsafe {
            LLVMBuildShuffleVector(self.raw(), vector.0, vector.ty().poison().0, mask.0, UNNAMED)
        })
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

    pub fn intrinsic(&self, name: &str, overloads: &[Type], arguments: &[Value]) -> Value {
        unsafe {
            let id = LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len());
            let callee =
                LLVMGetIntrinsicDeclaration(self.module(), id, list(overloads), overloads.len());
            Value(LLVMBuildCall2(
                self.raw(),
                LLVMGlobalGetValueType(callee),
                callee,
                list(arguments),
                arguments.len() as u32,
                UNNAMED,
            ))
        }
    }

    fn signature(&self, result: Type, parameters: &[Type], variadic: bool) -> LLVMTypeRef {
        unsafe {
            LLVMFunctionType(result.0, list(parameters), parameters.len() as u32, variadic.into())
        }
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

    /// Calls a C function that does not unwind, and declares it if need be. A variadic one has
    /// `fixed` parameters.
    pub fn call(
        &self,
        name: &str,
        result: Type,
        arguments: &[Value],
        fixed: Option<usize>,
    ) -> Value {
        let declared = &arguments[..fixed.unwrap_or(arguments.len())];
        let parameters: Vec<_> = declared.iter().map(|each| each.ty()).collect();
        let (name, ty) = (c_string(name), self.signature(result, &parameters, fixed.is_some()));
        let mut callee = unsafe { LLVMGetNamedFunction(self.module(), name.as_ptr()) };
        if callee.is_null() {
            callee = unsafe { LLVMAddFunction(self.module(), name.as_ptr(), ty) };
            self.add_attribute(callee, "nounwind");
        }
        Value(unsafe {
            LLVMBuildCall2(self.raw(), ty, callee, list(arguments), arguments.len() as u32, UNNAMED)
        })
    }

    /// A new private function, compiled like this one.
    pub fn helper(&self, name: &str, result: Type, parameters: &[Type]) -> Value {
        let function = unsafe {
            LLVMAddFunction(
                self.module(),
                c_string(name).as_ptr(),
                self.signature(result, parameters, false),
            )
        };
        unsafe { LLVMSetLinkage(function, LLVMLinkage::LLVMInternalLinkage) };
        unsafe { shim::orthant_derive_helper(self.function.0, function) };
        ["nounwind", "noinline"].into_iter().for_each(|name| self.add_attribute(function, name));
        Value(function)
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

//! Functions: their attributes, their drafts, and the names of their module.

use super::{Block, Type, Value, shim};
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::values::FunctionValue;
use llvm_sys::LLVMLinkage;
use llvm_sys::core::*;
use std::ffi::CStr;

impl Value {
    fn as_function(self) -> FunctionValue<'static> {
        unsafe { FunctionValue::new(self.0) }.expect("a function")
    }

    pub fn arguments(self) -> Vec<Value> {
        (0..self.as_function().count_params())
            .map(|position| Value(unsafe { LLVMGetParam(self.0, position) }))
            .collect()
    }

    pub fn blocks(self) -> Vec<Block> {
        self.as_function().get_basic_block_iter().map(|block| Block(block.as_mut_ptr())).collect()
    }

    pub fn entry(self) -> Block {
        Block(unsafe { LLVMGetEntryBasicBlock(self.0) })
    }

    /// The blocks that can be reached, in reverse post-order.
    pub fn blocks_in_order(self) -> Vec<Block> {
        shim::collect(|blocks| unsafe { shim::orthant_blocks_in_order(self.0, blocks) })
    }

    /// The names of all its attributes, settings included.
    pub fn attributes(self) -> Vec<String> {
        shim::collect(|names| unsafe { shim::orthant_attributes(self.0, names) })
    }

    pub fn has_attribute(self, name: &str) -> bool {
        self.attributes().iter().any(|own| own == name)
    }

    pub fn calling_convention(self) -> u32 {
        self.as_function().get_call_conventions()
    }

    /// A copy in the same module, with the same blocks and instructions in the same order.
    pub fn draft(self) -> Value {
        Value(unsafe { shim::orthant_draft(self.0) })
    }

    /// For a function that the pass manager has no analyses of.
    pub fn add_loop_hints(self, headers: &[Block], name: &str) {
        unsafe {
            shim::orthant_add_draft_hints(
                self.0,
                headers.as_ptr().cast(),
                headers.len(),
                name.into(),
            )
        }
    }

    /// Ties each call in an exception handler to that handler, where the target wants that.
    pub fn name_funclets(self) {
        unsafe { shim::orthant_name_funclets(self.0) }
    }

    /// Whether the address of one of its blocks is taken.
    pub fn takes_labels(self) -> bool {
        unsafe { shim::orthant_takes_labels(self.0) }
    }

    /// What LLVM's verifier has against it.
    pub fn problem(self) -> Option<String> {
        shim::collect(|problems| unsafe { shim::orthant_verify(self.0, problems) }).pop()
    }

    /// Takes the body and the attributes of its draft, in which `copies` stand for its own blocks.
    pub fn adopt(self, draft: Value, copies: &[Block]) {
        assert_eq!(copies.len(), self.blocks().len());
        unsafe { shim::orthant_adopt_draft(self.0, draft.0, copies.as_ptr().cast()) }
    }

    /// Deletes functions that no other function uses.
    pub fn discard(functions: &[Value]) {
        unsafe { shim::orthant_discard(functions.as_ptr().cast(), functions.len()) }
    }

    /// Whether its module uses `name` for anything but an external function of this type.
    pub fn is_name_taken(self, name: &str, signature: Type) -> bool {
        let ended = super::builder::c_string(name);
        let (start, length) = (ended.as_ptr(), name.len());
        unsafe {
            let module = LLVMGetGlobalParent(self.0);
            let function = LLVMGetNamedFunction(module, ended.as_ptr());
            if function.is_null() {
                return !(LLVMGetNamedGlobal(module, ended.as_ptr()).is_null()
                    && LLVMGetNamedGlobalAlias(module, start, length).is_null()
                    && LLVMGetNamedGlobalIFunc(module, start, length).is_null());
            }
            let is_local = matches!(
                LLVMGetLinkage(function),
                LLVMLinkage::LLVMInternalLinkage | LLVMLinkage::LLVMPrivateLinkage
            );
            is_local || LLVMGlobalGetValueType(function) != signature.0
        }
    }

    pub fn remove_attribute(self, name: &str) {
        self.as_function()
            .remove_enum_attribute(AttributeLoc::Function, Attribute::get_named_enum_kind_id(name));
    }

    pub fn remove_parameter_attribute(self, name: &str) {
        let (function, kind) = (self.as_function(), Attribute::get_named_enum_kind_id(name));
        for position in 0..function.count_params() {
            function.remove_enum_attribute(AttributeLoc::Param(position), kind);
        }
    }

    /// Makes it a destructor of the program or shared library.
    pub fn run_at_exit(self) {
        unsafe { shim::orthant_run_at_exit(self.0) }
    }

    pub fn setting(self, key: &str) -> Option<String> {
        let attribute = self.as_function().get_string_attribute(AttributeLoc::Function, key)?;
        Some(attribute.get_string_value().to_string_lossy().into())
    }

    pub fn set_setting(self, key: &str, value: &str) {
        let function = self.as_function();
        function.add_attribute(
            AttributeLoc::Function,
            function.get_type().get_context().create_string_attribute(key, value),
        );
    }

    /// What its processor can do, by LLVM's names.
    pub fn features(self) -> Vec<String> {
        shim::collect(|names| unsafe { shim::orthant_features(self.0, names) })
    }

    /// Makes the host ready to emit x86 inline assembly in it, if that can be done.
    pub fn enable_x86_assembly(self) -> bool {
        unsafe { shim::orthant_enable_x86_assembly(self.0) }
    }

    /// Lets it use more of the processor than the build does.
    pub fn add_features(self, features: &str, has_wide_vectors: bool) {
        unsafe { shim::orthant_add_features(self.0, features.into(), has_wide_vectors) }
    }

    /// Makes each of its products round before it is added.
    pub fn unfuse(self) {
        unsafe { shim::orthant_unfuse(self.0) }
    }

    pub fn is_declaration(self) -> bool {
        unsafe { LLVMIsDeclaration(self.0) != 0 }
    }

    pub fn wants_missed_remarks(self) -> bool {
        unsafe { shim::orthant_wants_missed_remarks(self.0) }
    }

    /// The compilers that have made its module.
    pub fn producers(self) -> Vec<String> {
        shim::collect(|names| unsafe { shim::orthant_producers(self.0, names) })
    }

    pub fn target_triple(self) -> String {
        unsafe { CStr::from_ptr(LLVMGetTarget(LLVMGetGlobalParent(self.0))) }
            .to_string_lossy()
            .into()
    }

    pub fn source_file(self) -> String {
        let mut length = 0;
        let start = unsafe { LLVMGetSourceFileName(LLVMGetGlobalParent(self.0), &mut length) };
        String::from_utf8_lossy(unsafe { std::slice::from_raw_parts(start.cast(), length) }).into()
    }
}

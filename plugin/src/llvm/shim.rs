//! The declarations of `plugin/shim`.

use llvm_sys::prelude::*;
use std::ffi::c_void;
use std::marker::PhantomData;

pub type Unit = *mut c_void;
pub type Scev = *const c_void;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Text<'a>(*const u8, usize, PhantomData<&'a str>);

impl Text<'_> {
    pub fn new(start: *const u8, length: usize) -> Self {
        Self(start, length, PhantomData)
    }
}

impl<'a> From<&'a str> for Text<'a> {
    fn from(text: &'a str) -> Self {
        Self(text.as_ptr(), text.len(), PhantomData)
    }
}

impl From<Text<'_>> for String {
    fn from(text: Text) -> Self {
        match text.1 {
            0 => String::new(),
            length => {
                String::from_utf8_lossy(unsafe { std::slice::from_raw_parts(text.0, length) })
                    .into()
            }
        }
    }
}

#[repr(C)]
pub struct Sink<T> {
    context: *mut c_void,
    put: extern "C" fn(*mut c_void, T),
}

impl<T> Sink<T> {
    pub fn put(&self, item: T) {
        (self.put)(self.context, item);
    }
}

/// What `fill` puts into the sink, each converted while it is still alive.
pub fn collect<T, U: From<T>>(fill: impl FnOnce(Sink<T>)) -> Vec<U> {
    extern "C" fn put<T, U: From<T>>(items: *mut c_void, item: T) {
        unsafe { &mut *items.cast::<Vec<U>>() }.push(item.into());
    }
    let mut items = Vec::<U>::new();
    fill(Sink { context: (&raw mut items).cast(), put: put::<T, U> });
    items
}

#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq)]
#[allow(dead_code, reason = "made by the shim")]
pub enum Mode {
    /// At the vectorizer-start extension point.
    Pipeline,
    Named,
    Print,
    /// Only copies annotations onto loops.
    Mark,
    /// Only keeps loops from the vectorizer until the link.
    Postpone,
    /// Only brings the report up to date, at the end of the pipeline.
    Finish,
}

#[repr(C)]
pub struct Hooks {
    pub validate: extern "C" fn(Text, Sink<Text>),
    pub run: extern "C" fn(Unit, LLVMValueRef, Mode, Text, Sink<LLVMValueRef>),
    pub set_option: extern "C" fn(Text, Text),
}

#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq)]
#[allow(dead_code, reason = "made by the shim")]
pub enum ScevKind {
    Constant,
    Value,
    Truncate,
    ZeroExtend,
    SignExtend,
    PointerToInt,
    Add,
    Mul,
    UnsignedDivide,
    SignedMin,
    SignedMax,
    UnsignedMin,
    UnsignedMax,
    Recurrence,
    Other,
}

#[repr(C)]
pub struct ScevParts {
    pub kind: ScevKind,
    pub no_signed_wrap: bool,
    pub size: u32,
    pub ty: LLVMTypeRef,
    pub subject: LLVMValueRef,
    pub operands: *const Scev,
    pub count: usize,
}

#[repr(C)]
#[derive(Default)]
pub struct Machine {
    pub vector_bits: u32,
    pub vector_registers: u32,
    pub pointer_bits: u32,
    pub has_allocator: bool,
    pub local_bytes: u64,
}

#[repr(C)]
#[derive(Default)]
pub struct Facts {
    pub volatile: bool,
    pub atomic: bool,
    pub reads_memory: bool,
    pub writes_memory: bool,
    pub tame: bool,
    pub speculatable: bool,
    pub widens: bool,
    pub reassociates: bool,
    pub ignores_zero_sign: bool,
    pub approximates: bool,
    pub allocates: bool,
    pub frees: bool,
    pub is_library_call: bool,
}

#[repr(C)]
pub struct Field<'a>(pub Text<'a>, pub Text<'a>);

#[repr(C)]
pub struct Variable<'a> {
    pub name: Text<'a>,
    pub ty: LLVMMetadataRef,
    pub part: i64,
    pub inlined: u32,
    pub line: u32,
    pub is_address: bool,
    pub is_artificial: bool,
}

#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq)]
#[allow(dead_code, reason = "made by the shim")]
pub enum DebugKind {
    Pointer,
    Reference,
    Record,
    /// A Fortran array whose address and bounds are in a descriptor.
    Descriptor,
    Other,
}

#[repr(C)]
pub struct Member<'a> {
    pub name: Text<'a>,
    pub ty: LLVMMetadataRef,
    pub offset: u64,
}

type Value = LLVMValueRef;
type Block = LLVMBasicBlockRef;

unsafe extern "C" {
    pub fn orthant_register_passes(builder: *mut c_void);
    pub fn orthant_set_hooks(hooks: Hooks);

    pub fn orthant_declare_option(flag: Text<'static>, name: Text<'static>, help: Text<'static>);

    pub fn orthant_loop_depth(unit: Unit) -> u32;
    pub fn orthant_blocks_in_order(function: Value, blocks: Sink<Block>);
    pub fn orthant_loops_around(unit: Unit, block: Block, headers: Sink<Block>);
    pub fn orthant_loop_hints(unit: Unit, header: Block, names: Sink<Text>);
    pub fn orthant_scev(unit: Unit, value: Value, scope: Block) -> Scev;
    pub fn orthant_exit_count(unit: Unit, header: Block, exiting: Block, exactly: bool) -> Scev;
    pub fn orthant_scev_describe(scev: Scev, out: *mut ScevParts);
    pub fn orthant_offset_range(unit: Unit, pointer: Value, ends: &mut [i64; 2]);
    pub fn orthant_distinct_objects(unit: Unit, a: Value, b: Value) -> bool;
    pub fn orthant_distinct_types(unit: Unit, a: Value, b: Value) -> bool;
    pub fn orthant_type_system(access: Value, name: Sink<Text>);
    pub fn orthant_possible_zeros(function: Value, real: Value) -> u32;
    pub fn orthant_forbid_contraction(instruction: Value);
    pub fn orthant_features(function: Value, names: Sink<Text>);
    pub fn orthant_producers(function: Value, names: Sink<Text>);
    pub fn orthant_safe_to_load(load: Value) -> bool;
    pub fn orthant_machine(unit: Unit, out: &mut Machine);
    pub fn orthant_trace_begin(name: Text);
    pub fn orthant_trace_end();

    pub fn orthant_facts(unit: Unit, instruction: Value, out: &mut Facts);
    pub fn orthant_copy(
        builder: LLVMBuilderRef,
        original: Value,
        operands: *const Value,
        count: usize,
        lanes: u32,
        keeps_flags: bool,
    ) -> Value;

    pub fn orthant_annotations(function: Value, texts: Sink<Text>);
    pub fn orthant_plain_names(function: Value, names: Sink<Text>);

    pub fn orthant_variables(value: Value, variables: Sink<Variable>);
    pub fn orthant_type_members(ty: LLVMMetadataRef, members: Sink<Member>) -> DebugKind;
    pub fn orthant_type_bytes(ty: LLVMMetadataRef) -> u64;
    pub fn orthant_demangle(symbol: Text, name: Sink<Text>);
    pub fn orthant_unit_file(function: Value) -> LLVMMetadataRef;
    pub fn orthant_loop_range(unit: Unit, header: Block, ends: &mut [LLVMMetadataRef; 2]);
    pub fn orthant_remark(
        unit: Unit,
        passed: bool,
        name: Text,
        header: Block,
        place: LLVMMetadataRef,
        fields: *const Field,
        count: usize,
        shown: usize,
    );
    pub fn orthant_print(text: Text);
    pub fn orthant_diagnose(function: Value, message: Text, fatal: bool);

    pub fn orthant_divided_loops(unit: Unit, headers: Sink<Block>);
    pub fn orthant_split_divided(unit: Unit, header: Block);
    pub fn orthant_unrolled_loops(unit: Unit, headers: Sink<Block>);
    pub fn orthant_reroll(unit: Unit, header: Block);
    pub fn orthant_enable_x86_assembly(function: Value) -> bool;
    pub fn orthant_ask_processor(builder: LLVMBuilderRef, leaf: Value, registers: &mut [Value; 4]);
    pub fn orthant_add_features(function: Value, features: Text, has_wide_vectors: bool);
    pub fn orthant_unfuse(function: Value);
    pub fn orthant_profile_count(unit: Unit, block: Block) -> i64;
    pub fn orthant_case(switch: Value, position: u32) -> Value;
    pub fn orthant_wants_missed_remarks(function: Value) -> bool;
    pub fn orthant_function_place(function: Value) -> LLVMMetadataRef;
    pub fn orthant_postpone_loops(unit: Unit);
    pub fn orthant_calling_loops(unit: Unit, limit: usize, headers: Sink<Block>);
    pub fn orthant_inline_into_copy(unit: Unit, header: Block, limit: usize) -> bool;
    pub fn orthant_redirect(from: Block, to: Block);
    pub fn orthant_forget_analyses(unit: Unit);
    pub fn orthant_takes_labels(function: Value) -> bool;

    pub fn orthant_add_loop_hint(unit: Unit, header: Block, name: Text);
    pub fn orthant_split_edges(block: Block, from: *const Block, count: usize, name: Text)
    -> Block;
    pub fn orthant_merge_definitions(original: Value, block: Block, replacement: Value);
    pub fn orthant_distinct_node(
        context: LLVMContextRef,
        operands: *const LLVMMetadataRef,
        count: usize,
        refers_to_itself: bool,
    ) -> LLVMMetadataRef;
    pub fn orthant_masked_store(
        builder: LLVMBuilderRef,
        value: Value,
        pointer: Value,
        align: u32,
        mask: Value,
    );
    pub fn orthant_masked_load(
        builder: LLVMBuilderRef,
        ty: LLVMTypeRef,
        pointer: Value,
        align: u32,
        mask: Value,
    ) -> Value;
    pub fn orthant_run_at_exit(function: Value);
    pub fn orthant_attributes(function: Value, names: Sink<Text>);
    pub fn orthant_derive_helper(from: Value, to: Value, names: *const Text, count: usize);
    pub fn orthant_draft(original: Value) -> Value;
    pub fn orthant_add_draft_hints(draft: Value, headers: *const Block, count: usize, name: Text);
    pub fn orthant_name_funclets(function: Value);
    pub fn orthant_verify(function: Value, problems: Sink<Text>);
    pub fn orthant_adopt_draft(original: Value, draft: Value, copies: *const Block);
    pub fn orthant_discard(functions: *const Value, count: usize);
    pub fn orthant_locate(builder: LLVMBuilderRef, at: Value);
}

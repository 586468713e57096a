//! What the user calls values, functions and operations.

use super::Lifted;
use crate::llvm::{self, DebugKind, DebugType, Opcode, Variable};
use orthant_core::ir::{ExprKind, Host, IntOp, Kind, Op, Type, ValueId};

/// Chains of pointers are followed this far.
const MOST_STEPS: usize = 4;

/// An expression of the source, with its type where that is known.
struct Named {
    text: String,
    ty: Option<DebugType>,
    /// The value is the address of `text`.
    is_address: bool,
}

/// Names that the C and C++ standards keep for the library.
fn is_reserved(name: &str) -> bool {
    name.strip_prefix('_')
        .is_some_and(|rest| rest.starts_with(|c: char| c == '_' || c.is_uppercase()))
}

/// A function's name as its source spells it.
pub fn function_name(symbol: &str) -> String {
    // flang joins lower-case names with capital letters; Rust's legacy scheme appends a hash.
    let fortran = || symbol.strip_prefix("_Q")?.rsplit(char::is_uppercase).next().map(String::from);
    let is_hash = |text: &str| text.len() == 16 && text.chars().all(|c| c.is_ascii_hexdigit());
    let name = llvm::demangle(symbol).or_else(fortran).unwrap_or_else(|| symbol.into());
    match name.rsplit_once("::h") {
        Some((path, hash)) if is_hash(hash) => path.into(),
        _ => name,
    }
}

/// The fields that lead to the scalar `offset` bytes into a record, and that scalar's type.
fn fields_at(ty: DebugType, offset: u64) -> Option<(Vec<String>, DebugType)> {
    let (DebugKind::Record, members) = ty.members() else {
        return (offset == 0).then(|| (Vec::new(), ty));
    };
    members.into_iter().find_map(|member| {
        let within = offset.checked_sub(member.offset).filter(|&at| at < member.ty.bytes())?;
        let (mut path, leaf) = fields_at(member.ty, within)?;
        path.insert(0, member.name);
        Some((path, leaf))
    })
}

/// The part at `offset` of `object`, whose fields follow `access`. A library's own fields are left
/// out, so the elements of a `std::vector` go by the vector's name.
fn field(object: &str, access: &str, ty: DebugType, offset: u64) -> Option<Named> {
    if ty.members().0 == DebugKind::Descriptor {
        // Fortran's `CFI_cdesc_t`: three words, then three for each dimension.
        let (dim, word) = (offset / 24, offset % 24 / 8);
        let inquiry = ["lbound", "size", "stride"][word as usize];
        let text = (dim > 0).then(|| format!("{inquiry}({object}, {dim})"))?;
        return Some(Named { text, ty: None, is_address: false });
    }
    let (path, leaf) = fields_at(ty, offset)?;
    let is_end = path.last().is_some_and(|name| ["_M_finish", "__end_"].contains(&name.as_str()));
    let own = path.iter().map(String::as_str).filter(|name| !name.is_empty() && !is_reserved(name));
    let own = own.chain(is_end.then_some("end()")).collect::<Vec<_>>().join(".");
    let text = match object {
        _ if own.is_empty() => object.into(),
        "this" => own,
        _ => format!("{object}{access}{own}"),
    };
    Some(Named { text, ty: Some(leaf), is_address: false })
}

impl Lifted<'_> {
    /// The source variable that holds the value; whole ones of the function itself come first.
    fn variable(&self, id: ValueId) -> Option<Named> {
        let usable = |variable: &Variable| match variable.is_artificial {
            true => variable.name == "this" && variable.inlined == 0,
            false => !variable.name.is_empty() && !is_reserved(&variable.name),
        };
        let variables = self.value(id).variables().into_iter().filter(usable);
        let best = variables
            .min_by_key(|each| (each.inlined, each.part.is_some(), each.line, each.name.clone()))?;
        let part = best.part.and_then(|offset| field(&best.name, ".", best.ty, offset));
        part.or(Some(Named { text: best.name, ty: Some(best.ty), is_address: best.is_address }))
    }

    /// The name in the IR, up to the suffixes that passes add.
    pub(super) fn name_in_ir(&self, id: ValueId) -> Option<String> {
        let name = self.value(id).name();
        let stem = name.split('.').next()?;
        (!["", "indvars", "call", "arrayidx"].contains(&stem)).then(|| function_name(stem))
    }

    pub(super) fn variable_name(&self, id: ValueId) -> Option<String> {
        self.variable(id).map(|named| named.text)
    }

    /// What a load from `pointer` reads: a field if that can be told, else the object that it is in.
    fn loaded(&self, pointer: ValueId, steps: usize) -> Option<Named> {
        let address = self.evolution(pointer, None)?;
        let base = self.named(address.base()?, steps.checked_sub(1)?)?;
        let exact = || {
            let offset = match &address.kind {
                ExprKind::Value(_) => 0,
                ExprKind::Apply(IntOp::Add, terms) => match (&terms[0].kind, &terms[1..]) {
                    (ExprKind::Constant(offset), [rest]) if rest.ty == Type::Pointer => {
                        u64::try_from(*offset).ok()?
                    }
                    _ => return None,
                },
                _ => return None,
            };
            match base.ty?.members() {
                _ if base.is_address => field(&base.text, ".", base.ty?, offset),
                (DebugKind::Pointer, to) => field(&base.text, "->", to[0].ty, offset),
                (DebugKind::Reference, to) => field(&base.text, ".", to[0].ty, offset),
                _ => None,
            }
        };
        exact().or(Some(Named { ty: None, ..base }))
    }

    fn named(&self, id: ValueId, steps: usize) -> Option<Named> {
        let (value, untyped) =
            (&self.function.values[id], |text| Named { text, ty: None, is_address: false });
        let derived = || match value.kind {
            Kind::Load { .. } => self.loaded(value.operands[0], steps),
            Kind::Pure {
                op: Op::Freeze | Op::Int(IntOp::Extend { .. } | IntOp::Truncate), ..
            } => self.named(value.operands[0], steps),
            _ => None,
        };
        let argument = || {
            let arguments = self.unit.function.arguments();
            let position = arguments.iter().position(|&argument| argument == self.value(id))?;
            Some(format!("arg{}", position + 1))
        };
        self.variable(id)
            .or_else(|| self.name_in_ir(id).map(untyped))
            .or_else(derived)
            .or_else(|| argument().map(untyped))
    }

    pub(super) fn value_name(&self, id: ValueId) -> Option<String> {
        self.named(id, MOST_STEPS).map(|named| named.text)
    }

    /// The C operator or the function that an instruction applies; nothing for a conversion.
    pub(super) fn operator_text(&self, id: ValueId) -> String {
        use Opcode::*;
        let instruction = self.value(id);
        let text = match instruction.opcode() {
            Some(LLVMAdd | LLVMFAdd) => "+",
            Some(LLVMSub | LLVMFSub | LLVMFNeg) => "-",
            Some(LLVMMul | LLVMFMul) => "*",
            Some(LLVMSDiv | LLVMUDiv | LLVMFDiv) => "/",
            Some(LLVMSRem | LLVMURem | LLVMFRem) => "%",
            Some(LLVMShl) => "<<",
            Some(LLVMLShr | LLVMAShr) => ">>",
            Some(LLVMAnd) => "&",
            Some(LLVMOr) => "|",
            Some(LLVMXor) => "^",
            Some(LLVMICmp | LLVMFCmp) => instruction.relation(),
            Some(LLVMSelect) => "?",
            Some(LLVMGetElementPtr) => "address",
            Some(LLVMCall) => {
                let name = instruction.callee().map(llvm::Value::name).unwrap_or_default();
                let intrinsic = name.strip_prefix("llvm.").and_then(|rest| rest.split('.').next());
                return intrinsic.map_or_else(|| function_name(&name), Into::into);
            }
            _ if instruction.operands().len() == 1 => "",
            _ => "combine",
        };
        text.into()
    }
}

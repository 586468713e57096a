//! What would lift a refusal, in the language of the source. The core's own advice is for C.

use crate::lift::Lifted;
use crate::llvm::{Opcode, TypeKind, Value};
use orthant_core::ir::ValueId;
use orthant_core::refusal::{Cause, Refusal};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Language {
    C,
    Cpp,
    Fortran,
    Rust,
}

/// How the names of the runtimes' functions start. The user has no say in those.
const RUNTIMES: [&str; 11] = [
    "_Fortran",
    "__",
    "_ZSt",
    "_ZNS",
    "_ZNKS",
    "_ZN4core",
    "_ZN5alloc",
    "_ZN3std",
    "llvm.",
    "omp_",
    "GOMP_",
];

/// A module that is linked from several languages goes by the file of the function.
fn language(function: Value) -> Language {
    let file =
        function.first_line().map_or_else(|| function.source_file().into(), |own| own.file());
    let extension = file.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_by = |name: &str| {
        function.producers().iter().all(|own| own.contains(name))
            && !function.producers().is_empty()
    };
    match &*extension {
        "c" => Language::C,
        "f" | "for" | "f77" | "f90" | "f95" | "f03" | "f08" => Language::Fortran,
        "rs" => Language::Rust,
        _ if is_by("flang") => Language::Fortran,
        _ if is_by("rustc") => Language::Rust,
        _ => Language::Cpp,
    }
}

fn for_call(lifted: &Lifted, call: Value, language: Language) -> Option<String> {
    let is_call = matches!(call.opcode(), Some(Opcode::LLVMCall | Opcode::LLVMInvoke));
    let callee = is_call.then(|| call.callee()).flatten()?;
    let is_library = lifted.unit.facts(call).is_library_call
        || RUNTIMES.iter().any(|own| callee.name().starts_with(own));
    let is_on_values = call.ty().kind() != TypeKind::LLVMVoidTypeKind
        && !call.operands().iter().any(|own| own.ty().is_plain_pointer());
    let other = match (callee.is_declaration(), language) {
        _ if is_library => return None,
        (_, Language::Rust) => "mark it #[inline(always)]",
        (false, Language::Fortran) => "write its body into the nest",
        (false, _) => "mark it always_inline",
        (true, Language::Fortran) => "define it in this file",
        (true, _) if is_on_values => {
            "define it in this file, or mark it const if it only computes a value"
        }
        (true, _) => "define it in this file",
    };
    Some(format!("move it out of the nest, or {other}"))
}

/// The cause, and then the advice.
pub fn words(lifted: &Lifted, refusal: &Refusal) -> String {
    use Language::*;
    let (text, language) = (refusal.cause.to_string(), language(lifted.unit.function));
    let advice = match (&refusal.cause, language) {
        (Cause::Call(..), _) => {
            refusal.at.and_then(|own| for_call(lifted, lifted.value(ValueId::new(own)), language))
        }
        (Cause::MayOverlap(..), Cpp) => Some("pass them as __restrict pointers".into()),
        (Cause::MayOverlap(..), Fortran) => {
            Some("pass them as dummy arguments that are neither pointers nor targets".into())
        }
        (Cause::MayOverlap(..), Rust) => {
            Some("pass them as slices to an #[inline(never)] function".into())
        }
        (Cause::EitherZero, Rust) => Some("use a comparison in place of min or max".into()),
        (Cause::Pragma, Fortran) => Some("remove the directive".into()),
        (Cause::Allocates | Cause::Frees, Fortran) => Some(
            "allocate in front of the nest, and avoid expressions that need a temporary array"
                .into(),
        ),
        _ => None,
    };
    match (advice, text.rsplit_once("; ")) {
        (Some(advice), Some((cause, _))) => format!("{cause}; {advice}"),
        _ => text,
    }
}

// What differs between LLVM 19 and 22, under one name each.
#ifndef ORTHANT_VERSIONS_H
#define ORTHANT_VERSIONS_H

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"
#if LLVM_VERSION_MAJOR >= 21
#include "llvm/Support/KnownFPClass.h"
#endif

namespace orthant {

using namespace llvm;

struct Expander : SCEVExpander {
  explicit Expander(ScalarEvolution &Evolution)
#if LLVM_VERSION_MAJOR >= 22
      : SCEVExpander(Evolution, "orthant", false){}
#else
      : SCEVExpander(Evolution, Evolution.getDataLayout(), "orthant", false) {
  }
#endif
};

// A module's triple in the form that the registry of targets takes.
inline auto registeredTriple(const Module &Whole) {
#if LLVM_VERSION_MAJOR == 21
  return Whole.getTargetTriple().str();
#else
  return Whole.getTargetTriple();
#endif
}

inline void findDebugRecords(Value *Subject, SmallVectorImpl<DbgVariableRecord *> &Records) {
#if LLVM_VERSION_MAJOR >= 22
  findDbgUsers(Subject, Records);
#else
  SmallVector<DbgVariableIntrinsic *> Calls;
  findDbgUsers(Calls, Subject, &Records);
#endif
}

#if LLVM_VERSION_MAJOR >= 20
using PlainDiagnostic = DiagnosticInfoGeneric;

inline bool takesScalarAt(Intrinsic::ID Which, unsigned Position) {
  return isVectorIntrinsicWithScalarOpAtArg(Which, Position, nullptr);
}

inline bool isOverloadedAt(Intrinsic::ID Which, int Position) {
  return isVectorIntrinsicWithOverloadTypeAtArg(Which, Position, nullptr);
}

inline Function *declaration(Module *Whole, Intrinsic::ID Which, ArrayRef<Type *> Overloads) {
  return Intrinsic::getOrInsertDeclaration(Whole, Which, Overloads);
}
#else
using PlainDiagnostic = DiagnosticInfoInlineAsm;

inline bool takesScalarAt(Intrinsic::ID Which, unsigned Position) {
  return isVectorIntrinsicWithScalarOpAtArg(Which, Position);
}

inline bool isOverloadedAt(Intrinsic::ID Which, int Position) {
  return isVectorIntrinsicWithOverloadTypeAtArg(Which, Position);
}

inline Function *declaration(Module *Whole, Intrinsic::ID Which, ArrayRef<Type *> Overloads) {
  return Intrinsic::getDeclaration(Whole, Which, Overloads);
}
#endif

// What AVX-512 needs beside its own features to use all 512 bits.
constexpr StringLiteral WideVectorFeature =
    LLVM_VERSION_MAJOR >= 22 ? StringLiteral("") : StringLiteral(",+evex512");

} // namespace orthant

#endif

// What LLVM knows about single instructions, and their vector forms.
#include "shim.h"
#include "versions.h"

#include "llvm/Analysis/MemoryBuiltins.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace orthant;

struct OrthantFacts {
  bool Volatile;
  bool Atomic;
  bool ReadsMemory;
  bool WritesMemory;
  // It returns, does not unwind, and may be duplicated and moved.
  bool Tame;
  bool Speculatable;
  bool Widens;
  bool Reassociates;
  bool IgnoresZeroSign;
  // A flag or a vector library allows other roundings.
  bool Approximates;
  bool Allocates;
  bool Frees;
  // It calls the C library's function of that name.
  bool IsLibraryCall;
};

static bool isScalarOperand(const Instruction *Original, unsigned Position) {
  auto *Call = dyn_cast<IntrinsicInst>(Original);
  return Call && takesScalarAt(Call->getIntrinsicID(), Position);
}

static bool widens(const Instruction *Original) {
  auto *Call = dyn_cast<IntrinsicInst>(Original);
  if (!Call)
    return isa<BinaryOperator, UnaryOperator, CmpInst, CastInst, SelectInst, FreezeInst>(Original);
  return isTriviallyVectorizable(Call->getIntrinsicID()) && all_of(Call->args(), [&](auto &Use) {
           return !isScalarOperand(Call, Use.getOperandNo()) || isa<Constant>(Use);
         });
}

// A place of another function, as if that function had been inlined into `Scope`.
static DILocation *inlined(DILocation *Place, DISubprogram *Scope) {
  if (!Place)
    return DILocation::get(Scope->getContext(), 0, 0, Scope);
  return DILocation::get(Scope->getContext(), Place->getLine(), Place->getColumn(),
                         Place->getScope(), inlined(Place->getInlinedAt(), Scope));
}

// The place of `At` for use by the builder. Calls need one, so it falls back on the builder's or
// line 0.
static DebugLoc placeIn(IRBuilder<> *Builder, Instruction *At) {
  Function *Here = Builder->GetInsertBlock()->getParent();
  DILocation *Place = At->getDebugLoc();
  if (!Here->getSubprogram() || (!Place && Builder->getCurrentDebugLocation()))
    return Builder->getCurrentDebugLocation();
  return Place && At->getFunction() == Here ? Place : inlined(Place, Here->getSubprogram());
}

extern "C" {

void orthant_facts(OrthantUnit *Unit, Instruction *Subject, OrthantFacts *Out) {
  *Out = {};
  Out->Volatile = Subject->isVolatile();
  Out->Atomic = Subject->isAtomic();
  Out->ReadsMemory = Subject->mayReadFromMemory();
  Out->WritesMemory = Subject->mayWriteToMemory();
  Out->Tame = Subject->willReturn() && !Subject->mayThrow() && !Subject->isEHPad();
  Out->Speculatable = !Out->ReadsMemory && isSafeToSpeculativelyExecute(Subject);
  Out->Widens = widens(Subject);
  Out->Reassociates = isa<FPMathOperator>(Subject) && Subject->hasAllowReassoc();
  Out->IgnoresZeroSign = isa<FPMathOperator>(Subject) && Subject->hasNoSignedZeros();
  Out->Approximates =
      isa<FPMathOperator>(Subject) && (Subject->hasAllowReciprocal() || Subject->hasApproxFunc());
  if (auto *Call = dyn_cast<CallBase>(Subject)) {
    auto &Library = Unit->get<TargetLibraryAnalysis>();
    LibFunc Known;
    Out->Tame &= Call->getCalledFunction() && !Call->isConvergent() && !Call->cannotDuplicate() &&
                 !Call->hasOperandBundles() && !Call->isMustTailCall();
    Out->Approximates |= Call->getCalledFunction() &&
                         Library.isFunctionVectorizable(Call->getCalledFunction()->getName());
    Out->Allocates = isAllocLikeFn(Call, &Library);
    Out->Frees = !isAllocationFn(Call, &Library) && getFreedOperand(Call, &Library);
    Out->IsLibraryCall =
        Library.getLibFunc(*Call, Known) && Library.has(Known) && !Call->isStrictFP();
  }
}

void orthant_forbid_contraction(Instruction *Subject) { Subject->setHasAllowContract(false); }

void orthant_producers(Function *F, OrthantSink<OrthantText> Names) {
  if (NamedMDNode *Producers = F->getParent()->getNamedMetadata("llvm.ident"))
    for (MDNode *Producer : Producers->operands())
      Names(cast<MDString>(Producer->getOperand(0))->getString());
  // flang 19 does not sign its modules, but gives all the same name.
  else if (F->getParent()->getSourceFileName() == "FIRModule")
    Names(StringRef("flang"));
}

// Bit 0 is set if the value may be +0, and bit 1 if it may be -0.
unsigned orthant_possible_zeros(Function *F, Value *Real) {
  KnownFPClass Known = computeKnownFPClass(Real, F->getDataLayout(), fcZero);
  return (Known.isKnownNeverPosZero() ? 0 : 1) + (Known.isKnownNeverNegZero() ? 0 : 2);
}

// A copy on other operands. With `Lanes` above 1 they are vectors, and so is the copy.
Value *orthant_copy(IRBuilder<> *Builder, Instruction *Original, Value *const *Operands,
                    size_t Count, unsigned Lanes, bool KeepsFlags) {
  SmallVector<Value *> Own(Operands, Operands + Count);
  Type *Result = Lanes > 1 ? FixedVectorType::get(Original->getType(), Lanes) : Original->getType();
  Instruction *Copy;
  if (auto *Call = dyn_cast<IntrinsicInst>(Original); Call && Lanes > 1) {
    SmallVector<Type *> Overloads;
    Intrinsic::ID Which = Call->getIntrinsicID();
    if (isOverloadedAt(Which, -1))
      Overloads.push_back(Result);
    for (unsigned Position = 0; Position < Count; ++Position) {
      if (isScalarOperand(Call, Position))
        Own[Position] = Call->getArgOperand(Position);
      if (isOverloadedAt(Which, Position))
        Overloads.push_back(Own[Position]->getType());
    }
    Copy = CallInst::Create(declaration(Call->getModule(), Which, Overloads), Own);
    Copy->copyIRFlags(Call);
  } else {
    Copy = Original->clone();
    Copy->mutateType(Result);
    for (unsigned Position = 0; Position < Count; ++Position)
      Copy->setOperand(Position, Own[Position]);
    Copy->dropUBImplyingAttrsAndUnknownMetadata({LLVMContext::MD_fpmath});
    Copy->setMetadata(LLVMContext::MD_DIAssignID, nullptr);
  }
  if (!KeepsFlags)
    Copy->dropPoisonGeneratingAnnotations();
  Builder->Insert(Copy);
  Copy->setDebugLoc(placeIn(Builder, Original));
  return Copy;
}

void orthant_locate(IRBuilder<> *Builder, Instruction *At) {
  Builder->SetCurrentDebugLocation(placeIn(Builder, At));
}

} // extern "C"

// What the two ways to recover a hidden loop share. Both put new loops in front of the old one,
// which stays for what they leave over. plugin/src/lift reads the hints.
#ifndef ORTHANT_RECOVERY_H
#define ORTHANT_RECOVERY_H

#include "shim.h"
#include "versions.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

namespace orthant {

using namespace llvm;

// Counts from here on run the old loop, so that no arithmetic on them wraps.
constexpr unsigned CountBits = 40;

// How often the loop repeats if its latch ends it, where that can be computed in front of it.
inline const SCEV *repetitions(Loop *L, ScalarEvolution &Evolution) {
  BasicBlock *Latch = L->getLoopLatch();
  if (!Latch || !isa<BranchInst>(Latch->getTerminator()) || !L->isLoopExiting(Latch))
    return nullptr;
  const SCEV *Count = Evolution.getExitCount(L, Latch);
  bool IsKnown = !isa<SCEVCouldNotCompute>(Count) && Count->getType()->getIntegerBitWidth() <= 64;
  return IsKnown && Expander(Evolution).isSafeToExpand(Count) ? Count : nullptr;
}

// The value's evolution, if it advances by a constant in each iteration of the loop.
inline const SCEVAddRecExpr *counterOf(Value *Subject, Loop *L, ScalarEvolution &Evolution) {
  if (!Evolution.isSCEVable(Subject->getType()))
    return nullptr;
  auto *Counter = dyn_cast<SCEVAddRecExpr>(Evolution.getSCEV(Subject));
  bool IsPlain = Counter && Counter->getLoop() == L && Counter->isAffine() &&
                 isa<SCEVConstant>(Counter->getOperand(1)) &&
                 Expander(Evolution).isSafeToExpand(Counter->getStart());
  return IsPlain ? Counter : nullptr;
}

void takeVectorsApart(Function &, FunctionAnalysisManager &);

// A loop with a preheader, whose values leave through PHIs, and the means to write in front of it.
struct Recovery {
  Loop *L;
  ScalarEvolution &Evolution;
  DominatorTree &Dominators;
  IRBuilder<> Builder;
  BasicBlock *Front = nullptr, *Header = nullptr, *Latch = nullptr, *Exit = nullptr;
  MDNode *Hints;

  Recovery(OrthantUnit *Unit, BasicBlock *First)
      : L(Unit->get<LoopAnalysis>().getLoopFor(First)),
        Evolution(Unit->get<ScalarEvolutionAnalysis>()),
        Dominators(Unit->get<DominatorTreeAnalysis>()), Builder(First->getContext()),
        Hints(L->getLoopID()) {
    LoopInfo &Loops = Unit->get<LoopAnalysis>();
    simplifyLoop(L, &Dominators, &Loops, &Evolution, nullptr, nullptr, false);
    formLCSSARecursively(*L, Dominators, &Loops, &Evolution);
    if (!L->isLoopSimplifyForm() || !repetitions(L, Evolution))
      return;
    Front = L->getLoopPreheader(), Header = L->getHeader(), Latch = L->getLoopLatch();
    Instruction *Back = Latch->getTerminator();
    Exit = Back->getSuccessor(Back->getSuccessor(0) == Header);
    Builder.SetInsertPoint(Front->getTerminator());
    Builder.SetCurrentDebugLocation(Back->getDebugLoc());
  }

  bool isReady() const { return Front; }

  Value *expanded(const SCEV *Expression) {
    return Expander(Evolution).expandCodeFor(Expression, nullptr,
                                             Front->getTerminator()->getIterator());
  }

  // The old loop may never branch on a value that the new ones do.
  Value *settled(Value *Subject) {
    return isGuaranteedNotToBePoison(Subject, nullptr, Front->getTerminator(), &Dominators)
               ? Subject
               : Builder.CreateFreeze(Subject);
  }

  BasicBlock *block(const char *Name) {
    return BasicBlock::Create(Header->getContext(), Name, Header->getParent(), Header);
  }

  // Opens the front block for a branch of the caller's. Returns the new way into the old loop.
  BasicBlock *detach() {
    BasicBlock *Old = block("orthant.rest");
    Header->replacePhiUsesWith(Front, Old);
    Front->getTerminator()->eraseFromParent();
    mark(Latch->getTerminator(), "orthant.spare");
    Builder.SetInsertPoint(Old);
    Builder.CreateBr(Header);
    Builder.SetInsertPoint(Front);
    return Old;
  }

  // Gives the loop with this back edge the old one's hints, and one more.
  void mark(Instruction *Back, StringRef Name) {
    LLVMContext &Context = Back->getContext();
    MDNode *Hint = MDNode::get(
        Context, {MDString::get(Context, Name), ConstantAsMetadata::get(Builder.getInt32(1))});
    Back->setMetadata(LLVMContext::MD_loop,
                      makePostTransformationMetadata(Context, Hints, {}, Hint));
  }

  // Ends the builder's block: back to `Again` with the counter's next value, unless that is `End`.
  Instruction *repeat(PHINode *Counter, Value *End, BasicBlock *Again, BasicBlock *Done) {
    Value *Next = Builder.CreateAdd(Counter, Builder.getInt64(1), "", true, true);
    Counter->addIncoming(Next, Builder.GetInsertBlock());
    return Builder.CreateCondBr(Builder.CreateICmpEQ(Next, End), Done, Again);
  }

  // `Start` after so many steps.
  Value *advanced(Value *Start, const APInt &Step, Value *Steps) {
    Type *Counted = Builder.getIntNTy(Step.getBitWidth());
    Value *Distance =
        Builder.CreateMul(Builder.CreateSExtOrTrunc(Steps, Counted), Builder.getInt(Step));
    return Start->getType()->isPointerTy() ? Builder.CreatePtrAdd(Start, Distance)
                                           : Builder.CreateAdd(Start, Distance);
  }
};

} // namespace orthant

#endif

// What the new loops need after all other passes: above all, that the choices of jammed rows stay
// conditional moves.
//
// The x86 back end turns a move on a loop's critical path into a branch, unless it is marked as
// unpredictable. A minimum or maximum cannot carry that mark, and InstCombine would undo its
// expansion, so this runs at the end of the pipeline.
#include "shim.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"

using namespace llvm;

// Strength reduction tries to relate each value of an innermost loop to those of the loops around
// it, which takes half the back end's time on a tiled nest. It does not look through a freeze.
static void hideOuterLoops(LoopInfo &Loops) {
  for (Loop *Inner : Loops.getLoopsInPreorder()) {
    if (!Inner->isInnermost() || Inner->getLoopDepth() < 3)
      continue;
    DenseMap<Instruction *, Value *> Frozen;
    for (BasicBlock *Block : Inner->blocks())
      for (Instruction &User : *Block)
        for (Use &Operand : User.operands()) {
          auto *Outer = dyn_cast<Instruction>(Operand);
          if (!Outer || Inner->contains(Outer) || !Loops.getLoopFor(Outer->getParent()) ||
              !Outer->getType()->isIntOrPtrTy())
            continue;
          Value *&Copy = Frozen[Outer];
          if (!Copy)
            Copy = new FreezeInst(Outer, "", *Outer->getInsertionPointAfterDef());
          Operand.set(Copy);
        }
  }
}

PreservedAnalyses OrthantBranchlessPass::run(Function &F, FunctionAnalysisManager &Analyses) {
  bool HoldsLoops = F.hasFnAttribute("orthant-loops");
  if (HoldsLoops)
    hideOuterLoops(Analyses.getResult<LoopAnalysis>(F));
  if (!F.hasFnAttribute("orthant-branchless"))
    return HoldsLoops ? PreservedAnalyses::none() : PreservedAnalyses::all();
  for (Instruction &Each : make_early_inc_range(instructions(F))) {
    Value *Choice = &Each;
    if (auto *Extreme = dyn_cast<MinMaxIntrinsic>(&Each);
        Extreme && Each.getType()->isIntegerTy()) {
      IRBuilder<> Builder(Extreme);
      Value *A = Extreme->getLHS(), *B = Extreme->getRHS();
      Choice = Builder.CreateSelect(Builder.CreateICmp(Extreme->getPredicate(), A, B), A, B);
      Extreme->replaceAllUsesWith(Choice);
      Extreme->eraseFromParent();
    }
    if (auto *Select = dyn_cast<SelectInst>(Choice))
      Select->setMetadata(LLVMContext::MD_unpredictable,
                          MDBuilder(F.getContext()).createUnpredictable());
  }
  return PreservedAnalyses::none();
}

// Keeps the choices of jammed rows as conditional moves.
//
// The x86 back end turns a move on a loop's critical path into a branch, unless it is marked as
// unpredictable. A minimum or maximum cannot carry that mark, and InstCombine would undo its
// expansion, so this runs at the end of the pipeline.
#include "shim.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"

using namespace llvm;

PreservedAnalyses OrthantBranchlessPass::run(Function &F, FunctionAnalysisManager &) {
  if (!F.hasFnAttribute("orthant-branchless"))
    return PreservedAnalyses::all();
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

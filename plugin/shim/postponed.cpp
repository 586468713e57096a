// Loops that wait for the link.
//
// A compile for full link-time optimization vectorizes and unrolls loops before the link shows what
// they call. That is held back around calls into other files. The hold ends with the compile, so
// the link's own vectorizer takes those loops, with the plugin or without.
#include "recovery.h"

using namespace orthant;

static constexpr StringLiteral Hold = "llvm.loop.disable_nonforced", Held = "orthant.postponed";

// Whether the loop has arithmetic on reals, and calls a function that may turn up at the link.
static bool callsAbroad(Loop *L) {
  bool Calls = false, Computes = false;
  for (BasicBlock *Block : L->blocks())
    for (Instruction &Each : *Block) {
      auto *Call = dyn_cast<CallInst>(&Each);
      Function *Callee = Call ? Call->getCalledFunction() : nullptr;
      // Library functions have these attributes by now.
      Calls |= Callee && Callee->isDeclaration() && !Callee->isIntrinsic() &&
               !Callee->doesNotFreeMemory() && !Callee->doesNotReturn();
      Computes |= Each.getType()->isFloatingPointTy() && isa<BinaryOperator, IntrinsicInst>(Each);
    }
  return Calls && Computes;
}

extern "C" void orthant_postpone_loops(OrthantUnit *Unit) {
  for (Loop *L : Unit->get<LoopAnalysis>().getLoopsInPreorder())
    if (callsAbroad(L) && repetitions(L, Unit->get<ScalarEvolutionAnalysis>()))
      for (Loop *Each : L->getLoopsInPreorder())
        if (!hasDisableAllTransformsHint(Each))
          for (StringRef Hint : {Hold, Held})
            addStringMetadataToLoop(Each, Hint.data(), 1);
}

PreservedAnalyses OrthantResumePass::run(Function &F, FunctionAnalysisManager &) {
  // The latches of one loop have to keep sharing their hints.
  DenseMap<MDNode *, MDNode *> Freed;
  for (BasicBlock &Block : F) {
    MDNode *Hints = Block.getTerminator()->getMetadata(LLVMContext::MD_loop);
    if (!Hints || !findOptionMDForLoopID(Hints, Held))
      continue;
    MDNode *&Own = Freed[Hints];
    if (!Own)
      Own = makePostTransformationMetadata(F.getContext(), Hints, {Hold, Held}, {});
    Block.getTerminator()->setMetadata(LLVMContext::MD_loop, Own);
  }
  return PreservedAnalyses::all();
}

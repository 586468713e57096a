// A copy of a function to work on, and the one step in which it takes the original's place.
#include "shim.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/EHPersonalities.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

extern "C" {

// It has the original's blocks and instructions in their order, and shares its debug information.
Function *orthant_draft(Function *Original) {
  Function *Draft = Function::Create(Original->getFunctionType(), GlobalValue::InternalLinkage,
                                     "orthant.draft", Original->getParent());
  Draft->copyAttributesFrom(Original);
  Draft->setLinkage(GlobalValue::InternalLinkage);
  Draft->setSubprogram(Original->getSubprogram());
  ValueToValueMapTy Copies;
  for (auto [Theirs, Own] : zip(Original->args(), Draft->args()))
    Copies[&Theirs] = &Own;
  SmallVector<BasicBlock *> Blocks;
  for (BasicBlock &Block : *Original)
    Copies[&Block] = Blocks.emplace_back(CloneBasicBlock(&Block, Copies, "", Draft));
  remapInstructionsInBlocks(Blocks, Copies);
  // An assignment's id may not occur in two functions.
  DenseMap<DIAssignID *, DIAssignID *> Ids;
  for (Instruction &Each : instructions(Draft))
    at::remapAssignID(Ids, Each);
  return Draft;
}

void orthant_add_draft_hints(Function *Draft, BasicBlock *const *Headers, size_t Count,
                             OrthantText Name) {
  DominatorTree Dominators(*Draft);
  LoopInfo Loops(Dominators);
  for (BasicBlock *Header : ArrayRef(Headers, Count))
    addStringMetadataToLoop(Loops.getLoopFor(Header), StringRef(Name).str().c_str(), 1);
}

// Windows takes a call in an exception handler for unreachable unless it names that handler.
void orthant_name_funclets(Function *F) {
  if (!F->hasPersonalityFn() ||
      !isScopedEHPersonality(classifyEHPersonality(F->getPersonalityFn())))
    return;
  for (auto &[Block, Funclets] : colorEHFunclets(*F)) {
    auto *Pad = dyn_cast<FuncletPadInst>(Funclets.front()->getFirstNonPHIIt());
    for (Instruction &Each : make_early_inc_range(*Block)) {
      auto *Call = dyn_cast<CallInst>(&Each);
      if (!Pad || !Call || isa<IntrinsicInst>(Call) ||
          Call->getOperandBundle(LLVMContext::OB_funclet))
        continue;
      Call->replaceAllUsesWith(CallBase::addOperandBundle(
          Call, LLVMContext::OB_funclet, OperandBundleDef("funclet", Pad), Call->getIterator()));
      Call->eraseFromParent();
    }
  }
}

bool orthant_takes_labels(Function *F) {
  return any_of(*F, [](BasicBlock &Block) { return Block.hasAddressTaken(); });
}

void orthant_forget_analyses(OrthantUnit *Unit) {
  Unit->Analyses.invalidate(Unit->F, PreservedAnalyses::none());
}

void orthant_verify(Function *F, OrthantSink<OrthantText> Problems) {
  std::string Problem;
  raw_string_ostream Out(Problem);
  if (verifyFunction(*F, &Out))
    Problems(StringRef(Problem));
}

// `Copies` has the draft's block for each block of the original.
void orthant_adopt_draft(Function *Original, Function *Draft, BasicBlock *const *Copies) {
  for (BasicBlock &Block : *Original) {
    BasicBlock *Copy = *Copies++;
    if (Block.hasAddressTaken())
      Block.replaceAllUsesWith(Copy);
  }
  for (BasicBlock &Block : *Original)
    Block.dropAllReferences();
  Original->erase(Original->begin(), Original->end());
  Original->splice(Original->end(), Draft);
  for (auto [Own, Theirs] : zip(Original->args(), Draft->args()))
    Theirs.replaceAllUsesWith(&Own);
  Original->setAttributes(Draft->getAttributes());
}

// The functions may be half built, and may use each other.
void orthant_discard(Function *const *Functions, size_t Count) {
  for (Function *Each : ArrayRef(Functions, Count))
    for (BasicBlock &Block : *Each)
      Block.dropAllReferences();
  for (Function *Each : ArrayRef(Functions, Count))
    Each->eraseFromParent();
}

} // extern "C"

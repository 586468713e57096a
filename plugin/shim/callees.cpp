// A copy of a loop with the bodies of its callees in it.
//
// The copy goes in front of the loop, behind a branch that always takes it. Once it has new code,
// the guard falls back on the loop itself, and the copy is deleted. Code that the host has put into
// vectors, as it does before a link-time optimization, is taken apart again.
#include "recovery.h"

#include "llvm/Analysis/InlineCost.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/InstSimplifyPass.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/CodeExtractor.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace orthant;

// Whether no other definition can take its place when the program is linked or loaded.
static bool isFinal(const Function &Callee) {
  const Module &Whole = *Callee.getParent();
  bool IsExecutable =
      Whole.getPIELevel() != PIELevel::Default || Whole.getPICLevel() == PICLevel::NotPIC;
  return !Callee.isDeclaration() && !Callee.isInterposable() &&
         (Callee.isDSOLocal() || Callee.hasLinkOnceODRLinkage() || Callee.hasWeakODRLinkage() ||
          IsExecutable);
}

// The callee, if its body would compute the same in the caller.
static Function *visibleCallee(Instruction &Subject) {
  auto *Call = dyn_cast<CallInst>(&Subject);
  Function *Callee = Call ? Call->getCalledFunction() : nullptr, *Caller = Subject.getFunction();
  if (!Callee || !isFinal(*Callee) || Callee->hasOptNone() || Callee->hasPersonalityFn() ||
      Call->isMustTailCall() || Call->hasOperandBundles() ||
      Call->getCallingConv() != Callee->getCallingConv())
    return nullptr;
  for (StringRef Setting : {"target-cpu", "target-features"})
    if (Callee->getFnAttribute(Setting) != Caller->getFnAttribute(Setting))
      return nullptr;
  bool IsAlike = AttributeFuncs::areInlineCompatible(*Caller, *Callee) &&
                 !Callee->hasFnAttribute(Attribute::StrictFP);
  return IsAlike && isInlineViable(*Callee).isSuccess() ? Callee : nullptr;
}

namespace {

struct Weight {
  size_t Instructions = 0, Arithmetic = 0;
};

// Weighs callees with all that they call in turn.
struct Scale {
  size_t Limit;
  DenseMap<Function *, std::optional<Weight>> Known;

  explicit Scale(size_t Limit) : Limit(Limit) {}

  // Nothing for a function that may call one whose effects are unknown, or itself.
  std::optional<Weight> of(Function *Callee) {
    if (auto [Entry, IsNew] = Known.try_emplace(Callee); !IsNew)
      return Entry->second;
    Weight Sum;
    for (Instruction &Each : instructions(Callee)) {
      auto *Call = dyn_cast<CallBase>(&Each);
      bool Fails = isa<UnreachableInst>(Each.getParent()->getTerminator());
      bool IsPlain = !Call || isa<IntrinsicInst>(Call) || Call->doesNotAccessMemory() ||
                     (Call->getType()->isFloatingPointTy() && Call->onlyWritesMemory());
      if (Each.isAtomic() || (!add(Sum, Each) && !IsPlain && !Fails) || Sum.Instructions > Limit)
        return std::nullopt;
    }
    return Known[Callee] = Sum;
  }

  // Returns whether the instruction is a call that can be inlined.
  bool add(Weight &Sum, Instruction &Each) {
    Function *Callee = visibleCallee(Each);
    std::optional<Weight> Inner = Callee ? of(Callee) : std::nullopt;
    bool Computes = Each.getType()->isFPOrFPVectorTy() && isa<BinaryOperator, CallInst>(Each);
    Sum.Instructions += Inner ? Inner->Instructions : 1;
    Sum.Arithmetic += Inner ? Inner->Arithmetic : Computes || Each.getOpcode() == Instruction::Mul;
    return Inner.has_value();
  }
};

} // namespace

static void inlineAll(Function &Part, size_t Limit) {
  Scale Callees(Limit);
  SmallVector<CallBase *> Pending;
  for (Instruction &Each : instructions(Part))
    if (auto *Call = dyn_cast<CallBase>(&Each))
      Pending.push_back(Call);
  while (!Pending.empty()) {
    CallBase *Call = Pending.pop_back_val();
    Weight Unused;
    InlineFunctionInfo Outcome;
    if (Callees.add(Unused, *Call) && InlineFunction(*Call, Outcome).isSuccess())
      Pending.append(Outcome.InlinedCallSites);
  }
}

static void simplify(Function &Part, FunctionAnalysisManager &Analyses) {
  // The host's vectorizer and unroller have said nothing about the loops as they are now.
  for (BasicBlock &Block : Part)
    if (MDNode *Hints = Block.getTerminator()->getMetadata(LLVMContext::MD_loop))
      Block.getTerminator()->setMetadata(
          LLVMContext::MD_loop,
          makePostTransformationMetadata(Part.getContext(), Hints, {"llvm.loop."}, {}));
  takeVectorsApart(Part, Analyses);
  FunctionPassManager Passes;
  Passes.addPass(SROAPass(SROAOptions::PreserveCFG));
  Passes.addPass(EarlyCSEPass(true));
  Passes.addPass(InstSimplifyPass());
  Passes.run(Part, Analyses);
  Analyses.clear(Part, Part.getName());
}

// Puts a copy beside the loop, and gives its blocks, the preheader first.
static SmallVector<BasicBlock *> fork(Recovery &Site, LoopInfo &Loops) {
  BasicBlock *Fork = Site.Front;
  BasicBlock *Front = SplitBlock(Fork, Fork->getTerminator(), &Site.Dominators, &Loops);
  ValueToValueMapTy Copies;
  SmallVector<BasicBlock *> Blocks, Exits;
  Site.L->getUniqueExitBlocks(Exits);
  cloneLoopWithPreheader(Front, Fork, Site.L, Copies, ".inlined", &Loops, &Site.Dominators, Blocks);
  remapInstructionsInBlocks(Blocks, Copies);
  for (BasicBlock *Exit : Exits)
    for (PHINode &Phi : Exit->phis())
      for (unsigned Way = 0, Ways = Phi.getNumIncomingValues(); Way < Ways; ++Way) {
        Value *Own = Phi.getIncomingValue(Way), *Copy = Copies.lookup(Own);
        Phi.addIncoming(Copy ? Copy : Own, cast<BasicBlock>(Copies[Phi.getIncomingBlock(Way)]));
      }
  ReplaceInstWithInst(Fork->getTerminator(),
                      BranchInst::Create(Blocks[0], Front, Site.Builder.getTrue()));
  for (Loop *Each : Site.L->getLoopsInPreorder())
    addStringMetadataToLoop(Each, "orthant.spare", 1);
  addStringMetadataToLoop(Loops.getLoopFor(cast<BasicBlock>(Copies[Site.Header])),
                          "orthant.inlined", 1);
  return Blocks;
}

extern "C" {

// The counted loops with arithmetic and a call that can be inlined, inner ones first.
void orthant_calling_loops(OrthantUnit *Unit, size_t Limit, OrthantSink<BasicBlock *> Headers) {
  Scale Callees(Limit);
  Callees.Known.try_emplace(&Unit->F);
  auto Loops = Unit->get<LoopAnalysis>().getLoopsInPreorder();
  for (Loop *L : reverse(Loops)) {
    Weight Sum;
    bool Calls = false;
    for (BasicBlock *Block : L->blocks())
      for (Instruction &Each : *Block)
        Calls |= Callees.add(Sum, Each);
    if (Calls && Sum.Instructions <= Limit && Sum.Arithmetic * 16 >= Sum.Instructions &&
        repetitions(L, Unit->get<ScalarEvolutionAnalysis>()))
      Headers(L->getHeader());
  }
}

// If this fails, the caller has to put the function back as it was.
bool orthant_inline_into_copy(OrthantUnit *Unit, BasicBlock *Header, size_t Limit) {
  Recovery Site(Unit, Header);
  if (!Site.Front || !Site.L->isSafeToClone())
    return false;
  SmallVector<BasicBlock *> Blocks = fork(Site, Unit->get<LoopAnalysis>());
  // The passes work on whole functions, and the rest of this one is to stay as it is.
  CodeExtractor Extractor(Blocks);
  SmallPtrSet<Instruction *, 32> Locals;
  for (Instruction &Each : Unit->F.getEntryBlock())
    Locals.insert(&Each);
  Function *Part = Extractor.extractCodeRegion(CodeExtractorAnalysisCache(Unit->F));
  if (!Part)
    return false;
  inlineAll(*Part, Limit);
  simplify(*Part, Unit->Analyses);
  InlineFunctionInfo Outcome;
  bool IsBack = InlineFunction(*cast<CallBase>(Part->user_back()), Outcome).isSuccess();
  if (!IsBack)
    cast<CallBase>(Part->user_back())->setCalledOperand(PoisonValue::get(Part->getType()));
  Part->eraseFromParent();
  SmallVector<AllocaInst *> Outputs;
  for (Instruction &Each : Unit->F.getEntryBlock())
    if (auto *Local = dyn_cast<AllocaInst>(&Each))
      if (!Locals.contains(Local) && isAllocaPromotable(Local))
        Outputs.push_back(Local);
  DominatorTree Dominators(Unit->F);
  PromoteMemToReg(Outputs, Dominators);
  return IsBack;
}

// Makes the block, which ends in a jump, lead to one without PHIs instead.
void orthant_redirect(BasicBlock *From, BasicBlock *To) {
  From->getSingleSuccessor()->removePredecessor(From, true);
  From->getTerminator()->setSuccessor(0, To);
}

} // extern "C"

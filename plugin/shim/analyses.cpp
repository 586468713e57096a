// Loops, scalar evolution, alias analysis and the target.
#include "shim.h"
#include "versions.h"

#include "llvm/Analysis/BlockFrequencyInfo.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/BasicAliasAnalysis.h"
#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/TypeBasedAliasAnalysis.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TimeProfiler.h"

using namespace orthant;

enum class OrthantScevKind : int {
  Constant,
  Value,
  Truncate,
  ZeroExtend,
  SignExtend,
  PointerToInt,
  Add,
  Mul,
  UnsignedDivide,
  SignedMin,
  SignedMax,
  UnsignedMin,
  UnsignedMax,
  Recurrence,
  Other,
};

struct OrthantScev {
  OrthantScevKind Kind;
  bool NoSignedWrap;
  unsigned Size;
  Type *Ty;
  // The constant, the unknown value, or the header of a recurrence's loop.
  Value *Subject;
  const SCEV *const *Operands;
  size_t Count;
};

struct OrthantMachine {
  unsigned VectorBits;
  unsigned VectorRegisters;
  unsigned PointerBits;
  bool HasAllocator;
  uint64_t LocalBytes;
};

static OrthantScevKind kindOf(const SCEV *Expression) {
  switch (Expression->getSCEVType()) {
  case scConstant:
    return OrthantScevKind::Constant;
  case scUnknown:
    return OrthantScevKind::Value;
  case scTruncate:
    return OrthantScevKind::Truncate;
  case scZeroExtend:
    return OrthantScevKind::ZeroExtend;
  case scSignExtend:
    return OrthantScevKind::SignExtend;
  case scPtrToInt:
    return OrthantScevKind::PointerToInt;
  case scAddExpr:
    return OrthantScevKind::Add;
  case scMulExpr:
    return OrthantScevKind::Mul;
  case scUDivExpr:
    return OrthantScevKind::UnsignedDivide;
  case scSMinExpr:
    return OrthantScevKind::SignedMin;
  case scSMaxExpr:
    return OrthantScevKind::SignedMax;
  case scUMinExpr:
    return OrthantScevKind::UnsignedMin;
  case scUMaxExpr:
    return OrthantScevKind::UnsignedMax;
  case scAddRecExpr:
    return OrthantScevKind::Recurrence;
  default:
    return OrthantScevKind::Other;
  }
}

static Loop *loopOf(OrthantUnit *Unit, BasicBlock *Block) {
  return Block ? Unit->get<LoopAnalysis>().getLoopFor(Block) : nullptr;
}

extern "C" {

unsigned orthant_loop_depth(OrthantUnit *Unit) {
  unsigned Deepest = 0;
  for (Loop *Outermost : Unit->get<LoopAnalysis>())
    Deepest = std::max(Deepest, Outermost->isInnermost() ? 1u : 2u);
  return Deepest;
}

void orthant_blocks_in_order(Function *F, OrthantSink<BasicBlock *> Blocks) {
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(F))
    Blocks(Block);
}

// The headers of the loops around the block, from the inside out.
void orthant_loops_around(OrthantUnit *Unit, BasicBlock *Block, OrthantSink<BasicBlock *> Headers) {
  for (Loop *Around = loopOf(Unit, Block); Around; Around = Around->getParentLoop())
    Headers(Around->getHeader());
}

void orthant_loop_hints(OrthantUnit *Unit, BasicBlock *Header, OrthantSink<OrthantText> Names) {
  if (MDNode *Hints = loopOf(Unit, Header)->getLoopID())
    for (const MDOperand &Operand : drop_begin(Hints->operands()))
      if (auto *Hint = dyn_cast_or_null<MDTuple>(Operand); Hint && Hint->getNumOperands())
        if (auto *Name = dyn_cast_or_null<MDString>(Hint->getOperand(0)))
          Names(Name->getString());
}

const SCEV *orthant_scev(OrthantUnit *Unit, Value *Subject, BasicBlock *ScopeHeader) {
  auto &Evolution = Unit->get<ScalarEvolutionAnalysis>();
  if (!Evolution.isSCEVable(Subject->getType()))
    return nullptr;
  return Evolution.getSCEVAtScope(Subject, loopOf(Unit, ScopeHeader));
}

// How often the loop repeats before this block ends it, or else a bound on that.
const SCEV *orthant_exit_count(OrthantUnit *Unit, BasicBlock *Header, BasicBlock *Exiting,
                               bool Exactly) {
  return Unit->get<ScalarEvolutionAnalysis>().getExitCount(
      loopOf(Unit, Header), Exiting,
      Exactly ? ScalarEvolution::Exact : ScalarEvolution::SymbolicMaximum);
}

void orthant_scev_describe(const SCEV *Expression, OrthantScev *Out) {
  *Out = {kindOf(Expression), false, Expression->getExpressionSize(), nullptr, nullptr, nullptr, 0};
  if (Out->Kind == OrthantScevKind::Other)
    return;
  Out->Ty = Expression->getType();
  Out->Operands = Expression->operands().data();
  Out->Count = Expression->operands().size();
  if (auto *Nary = dyn_cast<SCEVNAryExpr>(Expression))
    Out->NoSignedWrap = Nary->hasNoSignedWrap();
  if (auto *Constant = dyn_cast<SCEVConstant>(Expression))
    Out->Subject = Constant->getValue();
  else if (auto *Unknown = dyn_cast<SCEVUnknown>(Expression))
    Out->Subject = Unknown->getValue();
  else if (auto *Recurrence = dyn_cast<SCEVAddRecExpr>(Expression))
    Out->Subject = Recurrence->getLoop()->getHeader();
}

void orthant_offset_range(OrthantUnit *Unit, Value *Pointer, int64_t *Ends) {
  auto &Evolution = Unit->get<ScalarEvolutionAnalysis>();
  auto Range = Evolution.getSignedRange(Evolution.removePointerBase(Evolution.getSCEV(Pointer)));
  Ends[0] = Range.getSignedMin().getSExtValue();
  Ends[1] = Range.getSignedMax().getSExtValue();
}

// Only the objects count: no tags, no scopes, and nothing that was learned about the whole module.
bool orthant_distinct_objects(OrthantUnit *Unit, Value *A, Value *B) {
  AAResults Objects(Unit->get<TargetLibraryAnalysis>());
  Objects.addAAResult(Unit->get<BasicAA>());
  return Objects.isNoAlias(MemoryLocation::getBeforeOrAfter(A),
                           MemoryLocation::getBeforeOrAfter(B));
}

// Only the tags count.
bool orthant_distinct_types(OrthantUnit *Unit, Instruction *A, Instruction *B) {
  auto Typed = [&](Instruction *Access) {
    AAMDNodes Tags;
    Tags.TBAA = Access->getMetadata(LLVMContext::MD_tbaa);
    return MemoryLocation::getBeforeOrAfter(&Unit->F, Tags);
  };
  AAResults Types(Unit->get<TargetLibraryAnalysis>());
  Types.addAAResult(Unit->get<TypeBasedAA>());
  return Types.isNoAlias(Typed(A), Typed(B));
}

// The name at the root of the tree of types that the access's tag belongs to.
void orthant_type_system(Instruction *Access, OrthantSink<OrthantText> Name) {
  MDNode *Type = Access->getMetadata(LLVMContext::MD_tbaa);
  while (Type && Type->getNumOperands() > 1)
    Type = dyn_cast_or_null<MDNode>(Type->getOperand(1));
  if (Type && Type->getNumOperands())
    if (auto *Root = dyn_cast_or_null<MDString>(Type->getOperand(0)))
      Name(Root->getString());
}

bool orthant_safe_to_load(LoadInst *Load) {
  return isDereferenceableAndAlignedPointer(Load->getPointerOperand(), Load->getType(),
                                            Load->getAlign(), Load->getDataLayout());
}

void orthant_machine(OrthantUnit *Unit, OrthantMachine *Out) {
  auto &Target = Unit->get<TargetIRAnalysis>();
  auto &Library = Unit->get<TargetLibraryAnalysis>();
  const DataLayout &Layout = Unit->F.getDataLayout();
  Out->VectorBits = Target.getRegisterBitWidth(TargetTransformInfo::RGK_FixedWidthVector);
  Out->VectorRegisters = Target.getNumberOfRegisters(Target.getRegisterClassForType(true));
  Out->PointerBits = std::min(Layout.getPointerSizeInBits(), Layout.getIndexSizeInBits(0));
  Out->HasAllocator = Library.has(LibFunc_malloc) && Library.has(LibFunc_free);
  for (Instruction &Each : Unit->F.getEntryBlock())
    if (auto *Local = dyn_cast<AllocaInst>(&Each))
      if (auto Size = Local->getAllocationSize(Layout))
        Out->LocalBytes += Size->getKnownMinValue();
}

// A front end may name only the processor, and leave its features to the back end.
void orthant_features(Function *F, OrthantSink<OrthantText> Names) {
  std::string Problem;
  auto Machine = registeredTriple(*F->getParent());
  const Target *Backend = TargetRegistry::lookupTarget(Machine, Problem);
  if (!Backend)
    return;
  std::unique_ptr<MCSubtargetInfo> Processor(
      Backend->createMCSubtargetInfo(Machine, F->getFnAttribute("target-cpu").getValueAsString(),
                                     F->getFnAttribute("target-features").getValueAsString()));
  for (const SubtargetFeatureKV &Feature : Processor->getAllProcessorFeatures())
    if (Processor->hasFeature(Feature.Value))
      Names(StringRef(Feature.Key));
}

// How often the block has run in the build's profile; negative without one.
int64_t orthant_profile_count(OrthantUnit *Unit, BasicBlock *Block) {
  if (!Unit->F.hasProfileData())
    return -1;
  return Unit->get<BlockFrequencyAnalysis>().getBlockProfileCount(Block).value_or(0) & INT64_MAX;
}

ConstantInt *orthant_case(SwitchInst *Switch, unsigned Position) {
  return (Switch->case_begin() + Position)->getCaseValue();
}

void orthant_trace_begin(OrthantText Name) { timeTraceProfilerBegin(Name, StringRef()); }

void orthant_trace_end() { timeTraceProfilerEnd(); }

} // extern "C"

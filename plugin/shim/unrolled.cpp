// A reduction of integers that takes in a block of like terms in each iteration, as one loop over
// the terms. LLVM would put the iterations into lanes, and gather each term.
#include "recovery.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace orthant;

namespace {

// Up to this many terms, the vectorizer loads whole vectors and shuffles them.
constexpr size_t MostInterleaved = 8;
constexpr size_t MostTerms = 256;
// Fewer terms in all stay in the old loop.
constexpr uint64_t FewestTerms = 32;
// Bounds the comparison of two terms.
constexpr unsigned DeepestTerm = 6;

struct Block {
  Loop *L;
  ScalarEvolution &Evolution;
  PHINode *Sum = nullptr;
  Instruction *Total = nullptr;
  SmallVector<Value *> Terms = {};

  // The bytes from a load of one term to that of the next, if the iterations leave no gap.
  std::optional<APInt> spacing(LoadInst *Load) const {
    auto *Address = counterOf(Load->getPointerOperand(), L, Evolution);
    if (!Address || !Load->isSimple())
      return {};
    const APInt &Step = cast<SCEVConstant>(Address->getOperand(1))->getAPInt();
    return Step.srem(Terms.size()) ? std::nullopt : std::optional(Step.sdiv(Terms.size()));
  }

  // Whether `Later` is `First` with each load moved on by so many terms.
  bool follows(Value *First, Value *Later, unsigned Distance, unsigned Depth = DeepestTerm) const {
    if (L->isLoopInvariant(First) || L->isLoopInvariant(Later))
      return First == Later;
    auto *A = cast<Instruction>(First), *B = cast<Instruction>(Later);
    if (!Depth || isa<PHINode, FreezeInst>(A) || A->getType()->isFPOrFPVectorTy() ||
        !A->isSameOperationAs(B, Instruction::CompareIgnoringAlignment))
      return false;
    if (auto *Load = dyn_cast<LoadInst>(A)) {
      auto Gap = Evolution.computeConstantDifference(Evolution.getSCEV(B->getOperand(0)),
                                                     Evolution.getSCEV(A->getOperand(0)));
      auto Spacing = spacing(Load);
      return Gap && Spacing && *Gap == *Spacing * Distance;
    }
    auto Agree = [&](bool Swapped) {
      return all_of(A->operands(), [&](Use &Own) {
        unsigned Position = Own.getOperandNo();
        return follows(Own, B->getOperand(Position ^ (Swapped && Position < 2)), Distance,
                       Depth - 1);
      });
    };
    return !A->mayReadFromMemory() && (Agree(false) || (A->isCommutative() && Agree(true)));
  }

  // The term from which all follow.
  Value *first() const {
    auto Leads = [&](Value *First) {
      SmallVector<Value *> Left(Terms);
      for (unsigned Distance = Terms.size(); Distance-- > 0;) {
        auto Found = find_if(Left, [&](Value *Later) { return follows(First, Later, Distance); });
        if (Found == Left.end())
          return false;
        Left.erase(Found);
      }
      return true;
    };
    auto Found = find_if(Terms, Leads);
    return Found == Terms.end() ? nullptr : *Found;
  }

  bool joins(Value *Subject) const {
    auto *Own = dyn_cast<Instruction>(Subject);
    auto *Call = dyn_cast<IntrinsicInst>(Total);
    return Own && L->contains(Own) && Own->hasOneUse() && Own->getOpcode() == Total->getOpcode() &&
           (!Call || cast<CallInst>(Own)->getCalledFunction() == Call->getCalledFunction());
  }
};

// The loop's reduction, if it has no other effect.
std::optional<Block> blockOf(Loop *L, OrthantUnit *Unit) {
  BasicBlock *Body = L->getHeader();
  auto IsLoad = [](Instruction &Each) { return isa<LoadInst>(Each); };
  auto HasEffect = [](Instruction &Each) { return Each.mayHaveSideEffects(); };
  if (L->getNumBlocks() > 1 || size_t(count_if(*Body, IsLoad)) <= MostInterleaved ||
      any_of(*Body, HasEffect))
    return {};
  Block Found{L, Unit->get<ScalarEvolutionAnalysis>()};
  for (PHINode &Phi : Body->phis())
    if (!counterOf(&Phi, L, Found.Evolution) && std::exchange(Found.Sum, &Phi))
      return {};
  if (!Found.Sum || !Found.Sum->getType()->isIntegerTy() || !Found.Sum->hasOneUse())
    return {};
  Instruction *Total = Found.Total =
      dyn_cast<Instruction>(Found.Sum->getIncomingValueForBlock(Body));
  if (!Total || !L->contains(Total) || !Total->isAssociative() || !Total->isCommutative())
    return {};
  SmallVector<Value *> Pending{Total->getOperand(0), Total->getOperand(1)};
  bool Accumulates = false;
  while (!Pending.empty()) {
    Value *Next = Pending.pop_back_val();
    if (Next == Found.Sum)
      Accumulates = true;
    else if (Found.joins(Next))
      Pending.append({cast<User>(Next)->getOperand(0), cast<User>(Next)->getOperand(1)});
    else
      Found.Terms.push_back(Next);
  }
  auto Escapes = [&](Instruction &Each) {
    return &Each != Total && Each.isUsedOutsideOfBlock(Body);
  };
  bool IsBlock = Accumulates && Found.Terms.size() > MostInterleaved &&
                 Found.Terms.size() <= MostTerms && none_of(*Body, Escapes) &&
                 repetitions(L, Found.Evolution) && Found.first();
  return IsBlock ? std::optional(Found) : std::nullopt;
}

struct Reroller : Recovery {
  using Recovery::Recovery;

  // For each load of the first term, its first address and the bytes to the next term's.
  DenseMap<Value *, std::pair<Value *, APInt>> Loads;

  void locate(Value *Part, const Block &Found) {
    if (L->isLoopInvariant(Part))
      return;
    if (auto *Load = dyn_cast<LoadInst>(Part))
      Loads[Load] = {expanded(counterOf(Load->getPointerOperand(), L, Evolution)->getStart()),
                     *Found.spacing(Load)};
    else
      for (Value *Operand : cast<User>(Part)->operands())
        locate(Operand, Found);
  }

  // What one term's instruction promises need not hold for the others.
  Value *copy(Instruction *Original, ArrayRef<Value *> Operands) {
    Instruction *Copy = Original->clone();
    for (auto [Position, Operand] : enumerate(Operands))
      Copy->setOperand(Position, Operand);
    Copy->dropPoisonGeneratingAnnotations();
    Copy->dropUBImplyingAttrsAndUnknownMetadata();
    return Builder.Insert(Copy);
  }

  Value *term(Value *Part, Value *Number) {
    if (L->isLoopInvariant(Part))
      return Part;
    if (auto *Load = dyn_cast<LoadInst>(Part)) {
      auto [Start, Spacing] = Loads[Load];
      return Builder.CreateAlignedLoad(Load->getType(), advanced(Start, Spacing, Number),
                                       commonAlignment(Load->getAlign(), Spacing.getZExtValue()));
    }
    SmallVector<Value *> Operands;
    for (Value *Operand : cast<User>(Part)->operands())
      Operands.push_back(term(Operand, Number));
    return copy(cast<Instruction>(Part), Operands);
  }

  void reroll(const Block &Found) {
    Value *First = Found.first(), *Start = Found.Sum->getIncomingValueForBlock(Front);
    locate(First, Found);
    Value *Repetitions =
        Builder.CreateZExt(settled(expanded(repetitions(L, Evolution))), Builder.getInt64Ty());
    Value *Count = Builder.CreateMul(Builder.CreateAdd(Repetitions, Builder.getInt64(1)),
                                     Builder.getInt64(Found.Terms.size()));
    Value *Fits =
        Builder.CreateAnd(Builder.CreateICmpULT(Repetitions, Builder.getInt64(1ull << CountBits)),
                          Builder.CreateICmpSGE(Count, Builder.getInt64(FewestTerms)));
    BasicBlock *Old = detach(), *Begin = block("orthant.begin"), *Body = block("orthant.term");
    Builder.CreateCondBr(Fits, Begin, Old);
    Builder.SetInsertPoint(Begin);
    Builder.CreateBr(Body);
    Builder.SetInsertPoint(Body);
    PHINode *Number = Builder.CreatePHI(Builder.getInt64Ty(), 2),
            *Sum = Builder.CreatePHI(Start->getType(), 2);
    Number->addIncoming(Builder.getInt64(0), Begin);
    Sum->addIncoming(Start, Begin);
    Value *Total = copy(Found.Total, {Sum, term(First, Number)});
    Sum->addIncoming(Total, Body);
    mark(repeat(Number, Count, Body, Exit), "orthant.recovered");
    for (PHINode &Phi : Exit->phis()) {
      Value *Leaving = Phi.getIncomingValueForBlock(Latch);
      Phi.addIncoming(Leaving == Found.Total ? Total : Leaving, Body);
    }
  }
};

} // namespace

extern "C" {

void orthant_unrolled_loops(OrthantUnit *Unit, OrthantSink<BasicBlock *> Headers) {
  for (Loop *L : Unit->get<LoopAnalysis>().getLoopsInPreorder())
    if (blockOf(L, Unit))
      Headers(L->getHeader());
}

void orthant_reroll(OrthantUnit *Unit, BasicBlock *Header) {
  Reroller Own(Unit, Header);
  if (auto Found = blockOf(Own.L, Unit); Found && Own.isReady())
    Own.reroll(*Found);
}

} // extern "C"

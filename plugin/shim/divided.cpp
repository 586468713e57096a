// A loop that divides its counter by a size, as loops over the quotient and the remainder.
//
// The iterations up to the first whole row run in a copy of the loop, the whole rows in the two new
// loops, and the rest in the old loop.
#include "recovery.h"

#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace orthant;

namespace {

// Rows that are shorter do not repay a loop of their own, if that is innermost and if it is not.
constexpr int64_t ShortestInnermostRow = 8, ShortestRow = 2;
// The model divides by constants exactly, and smaller ones are no sizes.
constexpr int64_t LeastConstantSize = 16;

struct Division {
  Instruction *Result;
  const SCEVAddRecExpr *Dividend;
  Value *Divisor;
  bool IsQuotient;
};

// Signed and unsigned forms agree on the values for which the new loops run.
std::optional<Division> divisionAt(Instruction &Each, Loop *L, OrthantUnit *Unit) {
  using namespace PatternMatch;
  auto *Ty = dyn_cast<IntegerType>(Each.getType());
  if (!Ty || Ty->getBitWidth() < 16 || Ty->getBitWidth() > 64)
    return {};
  const APInt *Constant;
  Value *Divisor = nullptr;
  if (Each.isIntDivRem())
    Divisor = Each.getOperand(1);
  else if (match(&Each, m_Shr(m_Value(), m_APInt(Constant))) &&
           Constant->ult(Ty->getBitWidth() - 1))
    Divisor = ConstantInt::get(Ty, APInt(Ty->getBitWidth(), 1) << *Constant);
  else if (match(&Each, m_And(m_Value(), m_LowBitMask(Constant))))
    Divisor = ConstantInt::get(Ty, *Constant + 1);
  if (!Divisor || !L->isLoopInvariant(Divisor))
    return {};
  auto *Dividend = counterOf(Each.getOperand(0), L, Unit->get<ScalarEvolutionAnalysis>());
  if (!Dividend || !Dividend->getOperand(1)->isOne())
    return {};
  bool IsRemainder =
      is_contained({Instruction::SRem, Instruction::URem, Instruction::And}, Each.getOpcode());
  return Division{&Each, Dividend, Divisor, !IsRemainder};
}

SmallVector<Division> divisionsIn(Loop *L, OrthantUnit *Unit) {
  SmallVector<Division> Found;
  for (BasicBlock *Block : L->blocks())
    for (Instruction &Each : *Block)
      if (auto Own = divisionAt(Each, L, Unit))
        Found.push_back(*Own);
  return Found;
}

// A remainder alone is a row only from 0 on; else it is a neighbour on a periodic grid. A constant
// is a size only in a thread's share of collapsed loops, or in a row of that.
bool findsRows(const Division &Own, Loop *L) {
  const SCEV *Start = Own.Dividend->getStart();
  auto *Constant = dyn_cast<ConstantInt>(Own.Divisor);
  if (!Constant)
    return Own.IsQuotient || Start->isZero();
  bool IsShare = (L->isOutermost() && !isa<SCEVConstant>(Start)) ||
                 getBooleanLoopAttribute(L, "orthant.recovered");
  return Own.IsQuotient && IsShare && !L->isInnermost() &&
         Constant->getSExtValue() >= LeastConstantSize;
}

std::optional<Division> rowsOf(Loop *L, ArrayRef<Division> All) {
  auto Found = find_if(All, [&](const Division &Own) { return findsRows(Own, L); });
  return Found == All.end() ? std::nullopt : std::optional(*Found);
}

// What each PHI of the header holds at some point between two iterations.
using State = DenseMap<PHINode *, Value *>;

struct Splitter : Recovery {
  using Recovery::Recovery;

  // Values from outside, and what the copies take in their place.
  DenseMap<Value *, Value *> Settled;

  Value *settledForCopies(Value *Subject) { return Settled[Subject] = settled(Subject); }

  // A copy of the loop that `From` enters with `Starts`. Its latch has no branch yet.
  void copy(ValueToValueMapTy &Copies, BasicBlock *From, const State &Starts) {
    for (auto [Old, New] : Settled)
      if (!isa<Constant>(Old))
        Copies[Old] = New;
    SmallVector<BasicBlock *> Blocks;
    for (BasicBlock *Block : L->blocks())
      Copies[Block] = Blocks.emplace_back(CloneBasicBlock(Block, Copies, "", Header->getParent()));
    SmallVector<MDNode *> Scopes;
    identifyNoAliasScopesToClone(L->getBlocks(), Scopes);
    cloneAndAdaptNoAliasScopes(Scopes, Blocks, Header->getContext(), "orthant");
    remapInstructionsInBlocks(Blocks, Copies);
    cast<BasicBlock>(Copies[Latch])->getTerminator()->eraseFromParent();
    for (PHINode &Phi : Header->phis()) {
      auto *Own = cast<PHINode>(Copies[&Phi]);
      unsigned Entering = Own->getIncomingBlock(0) == Copies[Latch];
      Own->setIncomingBlock(Entering, From);
      Own->setIncomingValue(Entering, Starts.at(&Phi));
    }
    SmallVector<BasicBlock *> Exits;
    L->getUniqueExitBlocks(Exits);
    for (BasicBlock *Other : Exits)
      for (PHINode &Phi : Other->phis())
        for (unsigned Edge = 0, Edges = Phi.getNumIncomingValues(); Edge < Edges; ++Edge)
          if (BasicBlock *Block = Phi.getIncomingBlock(Edge); Block != Latch && L->contains(Block))
            Phi.addIncoming(copied(Phi.getIncomingValue(Edge), Copies),
                            cast<BasicBlock>(Copies[Block]));
  }

  static Value *copied(Value *Subject, ValueToValueMapTy &Copies) {
    Value *Copy = Copies.lookup(Subject);
    return Copy ? Copy : Subject;
  }

  // A counter from 0 in the copy's header.
  PHINode *counter(ValueToValueMapTy &Copies, BasicBlock *From) {
    auto *Own =
        PHINode::Create(Builder.getInt64Ty(), 2, "", cast<BasicBlock>(Copies[Header])->begin());
    Own->addIncoming(Builder.getInt64(0), From);
    return Own;
  }

  // Runs `Count` iterations, or none, from the builder's block on.
  State lead(Value *Count, State Starts) {
    BasicBlock *From = Builder.GetInsertBlock(), *Done = block("orthant.aligned");
    ValueToValueMapTy Copies;
    copy(Copies, From, Starts);
    auto *First = cast<BasicBlock>(Copies[Header]), *Last = cast<BasicBlock>(Copies[Latch]);
    Builder.CreateCondBr(Builder.CreateIsNull(Count), Done, First);
    Builder.SetInsertPoint(Last);
    mark(repeat(counter(Copies, From), Count, First, Done), "orthant.finished");
    Builder.SetInsertPoint(Done);
    for (PHINode &Phi : Header->phis()) {
      PHINode *Joined = Builder.CreatePHI(Phi.getType(), 2);
      Joined->addIncoming(Starts[&Phi], From);
      Joined->addIncoming(copied(Phi.getIncomingValueForBlock(Latch), Copies), Last);
      Starts[&Phi] = Joined;
    }
    return Starts;
  }

  void split(const Division &Rows, ArrayRef<Division> All) {
    DenseMap<PHINode *, APInt> Steps;
    for (PHINode &Phi : Header->phis())
      if (auto *Counter = counterOf(&Phi, L, Evolution))
        Steps[&Phi] = cast<SCEVConstant>(Counter->getOperand(1))->getAPInt();
    Type *Wide = Builder.getInt64Ty();
    const SCEV *Divisor = Evolution.getSCEV(Rows.Divisor);
    SmallVector<Division> Replaced(make_filter_range(All, [&](const Division &Own) {
      return Own.Dividend == Rows.Dividend && Evolution.getSCEV(Own.Divisor) == Divisor;
    }));
    Value *Repetitions = expanded(repetitions(L, Evolution)),
          *Origin = expanded(Rows.Dividend->getStart());
    Repetitions = Builder.CreateZExt(settled(Repetitions), Wide);
    Origin = Builder.CreateSExt(settledForCopies(Origin), Wide);
    Value *Size = Builder.CreateSExt(settledForCopies(Rows.Divisor), Wide);
    State Starts;
    for (PHINode &Phi : Header->phis()) {
      Value *Start = Phi.getIncomingValueForBlock(Front);
      Starts[&Phi] = Settled.contains(Start) ? Settled[Start] : Start;
    }

    BasicBlock *Old = detach(), *Plan = block("orthant.plan"), *Begin = block("orthant.begin");
    unsigned Bits = std::min(Rows.Divisor->getType()->getIntegerBitWidth() - 1, CountBits);
    Value *Last = Builder.CreateAdd(Origin, Repetitions);
    Value *Fits = Builder.CreateICmpSGE(
        Size, Builder.getInt64(L->isInnermost() ? ShortestInnermostRow : ShortestRow));
    for (Value *Each : {Origin, Repetitions, Last, Size})
      Fits = Builder.CreateAnd(Builder.CreateICmpULT(Each, Builder.getInt64(1ull << Bits)), Fits);
    Builder.CreateCondBr(Fits, Plan, Old);

    Builder.SetInsertPoint(Plan);
    bool IsAligned = Rows.Dividend->getStart()->isZero();
    Value *One = Builder.getInt64(1), *End = Builder.CreateAdd(Last, One);
    // Scalar evolution would not compute a bare quotient again, and the rows may be split in turn.
    auto RowOf = [&](Value *Place) {
      return Builder.CreateFreeze(Builder.CreateUDiv(Place, Size));
    };
    Value *FirstRow =
        IsAligned ? Origin : RowOf(Builder.CreateSub(Builder.CreateAdd(Origin, Size), One));
    Value *EndRow = RowOf(End);
    Builder.CreateCondBr(Builder.CreateICmpSLT(FirstRow, EndRow), Begin, Old);
    // The iterations before the start of a row.
    auto Before = [&](Value *Row) {
      return Builder.CreateSub(Builder.CreateNSWMul(Row, Size), Origin);
    };

    Builder.SetInsertPoint(Begin);
    State Aligned = IsAligned ? Starts : lead(Before(FirstRow), Starts);
    BasicBlock *From = Builder.GetInsertBlock(), *Row = block("orthant.row");
    BasicBlock *RowEnd = block("orthant.row.end"), *Done = block("orthant.rows.end");
    Builder.CreateBr(Row);
    Builder.SetInsertPoint(Row);
    PHINode *Quotient = Builder.CreatePHI(Wide, 2);
    Quotient->addIncoming(FirstRow, From);
    State Carried;
    for (PHINode &Phi : Header->phis()) {
      if (Steps.contains(&Phi))
        continue;
      PHINode *Own = Builder.CreatePHI(Phi.getType(), 2);
      Own->addIncoming(Aligned[&Phi], From);
      Carried[&Phi] = Own;
    }
    for (PHINode &Phi : Header->phis())
      if (Steps.contains(&Phi))
        Carried[&Phi] = advanced(Starts[&Phi], Steps[&Phi], Before(Quotient));

    ValueToValueMapTy Copies;
    copy(Copies, Row, Carried);
    auto *First = cast<BasicBlock>(Copies[Header]);
    Builder.CreateBr(First);
    PHINode *Remainder = counter(Copies, Row);
    Builder.SetInsertPoint(cast<BasicBlock>(Copies[Latch]));
    mark(repeat(Remainder, Size, First, RowEnd), "orthant.recovered");
    Builder.SetInsertPoint(RowEnd);
    mark(repeat(Quotient, EndRow, Row, Done), "orthant.recovered");

    Builder.SetInsertPoint(Done);
    for (PHINode &Phi : Header->phis()) {
      Value *Next = copied(Phi.getIncomingValueForBlock(Latch), Copies);
      if (Steps.contains(&Phi))
        Next = advanced(Starts[&Phi], Steps[&Phi], Before(EndRow));
      else
        cast<PHINode>(Carried[&Phi])->addIncoming(Next, RowEnd);
      auto *Resumed = PHINode::Create(Phi.getType(), 3, "", Old->begin());
      Resumed->addIncoming(Phi.getIncomingValueForBlock(Old), Front);
      Resumed->addIncoming(Phi.getIncomingValueForBlock(Old), Plan);
      Resumed->addIncoming(Next, Done);
      Phi.setIncomingValueForBlock(Old, Resumed);
    }
    Builder.CreateCondBr(Builder.CreateICmpEQ(Builder.CreateNSWMul(EndRow, Size), End), Exit, Old);
    for (PHINode &Phi : Exit->phis())
      Phi.addIncoming(copied(Phi.getIncomingValueForBlock(Latch), Copies), Done);

    // The flags of the old counters do not speak of the new starts, so the counters are replaced.
    auto Replace = [&](Value *Original, Value *New) {
      auto *Copy = cast<Instruction>(Copies[Original]);
      Copy->replaceAllUsesWith(New);
      Copy->eraseFromParent();
    };
    for (PHINode &Phi : Header->phis()) {
      Builder.SetInsertPoint(First, First->getFirstInsertionPt());
      if (Steps.contains(&Phi))
        Replace(&Phi, advanced(Carried[&Phi], Steps[&Phi], Remainder));
    }
    for (const Division &Own : Replaced) {
      Builder.SetInsertPoint(cast<Instruction>(Copies[Own.Result]));
      Replace(Own.Result,
              Builder.CreateTrunc(Own.IsQuotient ? Quotient : Remainder, Own.Result->getType()));
    }
  }
};

} // namespace

extern "C" {

void orthant_divided_loops(OrthantUnit *Unit, OrthantSink<BasicBlock *> Headers) {
  for (Loop *L : Unit->get<LoopAnalysis>().getLoopsInPreorder())
    if (rowsOf(L, divisionsIn(L, Unit)) && repetitions(L, Unit->get<ScalarEvolutionAnalysis>()))
      Headers(L->getHeader());
}

void orthant_split_divided(OrthantUnit *Unit, BasicBlock *Header) {
  Splitter Own(Unit, Header);
  SmallVector<Division> All = divisionsIn(Own.L, Unit);
  if (auto Rows = rowsOf(Own.L, All); Rows && Own.isReady())
    Own.split(*Rows, All);
}

} // extern "C"

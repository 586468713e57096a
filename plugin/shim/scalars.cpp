// Scalar code again, from what the host has put into vectors before a link-time optimization.
#include "recovery.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Scalar/Scalarizer.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace orthant;

// Writes an access with a constant mask as one access for each lane that the mask has.
static void unmask(IntrinsicInst &Access) {
  Intrinsic::ID Which = Access.getIntrinsicID();
  bool Reads = Which == Intrinsic::masked_load || Which == Intrinsic::masked_gather;
  if (!Reads && Which != Intrinsic::masked_store && Which != Intrinsic::masked_scatter)
    return;
  unsigned Last = Access.arg_size() - 1;
  Value *Data = Access.getArgOperand(Reads ? Last : 0), *Place = Access.getArgOperand(!Reads);
  auto *Mask = dyn_cast<Constant>(Access.getArgOperand(Last - Reads));
  auto *Shape = dyn_cast<FixedVectorType>(Data->getType());
  if (!Mask || !Shape || Mask->containsConstantExpression() ||
      !Access.getDataLayout().typeSizeEqualsStoreSize(Shape->getElementType()))
    return;
  IRBuilder<> Builder(&Access);
  Type *Element = Shape->getElementType();
  for (unsigned Lane = 0; Lane < Shape->getNumElements(); ++Lane) {
    if (!Mask->getAggregateElement(Lane)->isOneValue())
      continue;
    uint64_t Offset = Lane * Access.getDataLayout().getTypeStoreSize(Element);
    Value *Cell = Place->getType()->isVectorTy()
                      ? Builder.CreateExtractElement(Place, Lane)
                      : Builder.CreatePtrAdd(Place, Builder.getInt64(Offset));
    if (Reads)
      Data = Builder.CreateInsertElement(Data, Builder.CreateAlignedLoad(Element, Cell, Align(1)),
                                         Lane);
    else
      Builder.CreateAlignedStore(Builder.CreateExtractElement(Data, Lane), Cell, Align(1));
  }
  if (Reads)
    Access.replaceAllUsesWith(Data);
  Access.eraseFromParent();
}

// A load that is served from a wider store cuts its lanes out of an integer. This shuffles them
// out.
static void uncast(BitCastInst &Part) {
  using namespace PatternMatch;
  Value *Wide, *Whole;
  uint64_t Shift = 0;
  if (!match(Part.getOperand(0), m_Trunc(m_Value(Wide))))
    return;
  if (!match(Wide, m_BitCast(m_Value(Whole))) &&
      !match(Wide, m_LShr(m_BitCast(m_Value(Whole)), m_ConstantInt(Shift))))
    return;
  auto *From = dyn_cast<FixedVectorType>(Whole->getType());
  unsigned Bits = Part.getType()->getScalarSizeInBits();
  if (!From || From->getElementType() != Part.getType()->getScalarType() || Shift % Bits ||
      Wide->getType()->isVectorTy() || Part.getDataLayout().isBigEndian())
    return;
  unsigned First = Shift / Bits, Count = Part.getType()->getPrimitiveSizeInBits() / Bits;
  if (First + Count > From->getNumElements())
    return;
  IRBuilder<> Builder(&Part);
  Part.replaceAllUsesWith(
      Part.getType()->isVectorTy()
          ? Builder.CreateShuffleVector(Whole, createSequentialMask(First, Count, 0))
          : Builder.CreateExtractElement(Whole, First));
  RecursivelyDeleteTriviallyDeadInstructions(&Part);
}

void orthant::takeVectorsApart(Function &F, FunctionAnalysisManager &Analyses) {
  for (Instruction &Each : make_early_inc_range(instructions(F))) {
    if (auto *Call = dyn_cast<IntrinsicInst>(&Each))
      unmask(*Call);
    else if (auto *Cast = dyn_cast<BitCastInst>(&Each))
      uncast(*Cast);
  }
  ScalarizerPassOptions Everything;
  Everything.ScalarizeLoadStore = true;
  Analyses.invalidate(F, ScalarizerPass(Everything).run(F, Analyses));
}

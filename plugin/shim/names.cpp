// The user's names and places, and remarks.
#include "shim.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DebugProgramInstruction.h"

using namespace llvm;

// A piece of a remark's text; with a key, also a field of the optimization record.
struct OrthantField {
  OrthantText Key;
  OrthantText Text;
};

// The innermost place that lies in the file of the function, and so not in a library's header.
static DebugLoc inUsersFile(DILocation *Place, const Function &F) {
  while (Place && Place->getInlinedAt() && F.getSubprogram() &&
         Place->getFilename() != F.getSubprogram()->getFilename())
    Place = Place->getInlinedAt();
  return Place;
}

extern "C" {

// The source variables that hold exactly this value, those of the value's own function first.
void orthant_variable_names(Value *Subject, OrthantSink<OrthantText> Names) {
  if (auto *Global = dyn_cast<GlobalVariable>(Subject)) {
    SmallVector<DIGlobalVariableExpression *> Described;
    Global->getDebugInfo(Described);
    for (auto *Each : Described)
      Names(Each->getVariable()->getName());
  }
  if (!isa<Instruction, Argument>(Subject))
    return;
  SmallVector<DbgVariableRecord *> Records;
  findDbgUsers(Subject, Records);
  auto Order = [](DbgVariableRecord *Record) {
    unsigned Inlined = 0;
    for (DILocation *At = Record->getDebugLoc().getInlinedAt(); At; At = At->getInlinedAt())
      ++Inlined;
    return std::tuple(Inlined, Record->getVariable()->getLine(), Record->getVariable()->getName());
  };
  llvm::sort(Records, [&](auto *A, auto *B) { return Order(A) < Order(B); });
  for (DbgVariableRecord *Record : Records)
    if (!Record->getExpression()->isComplex() && !Record->getVariable()->isArtificial())
      Names(Record->getVariable()->getName());
}

// A remark at `Culprit` if that has a place, else at the loop with this header.
void orthant_remark(OrthantUnit *Unit, bool Passed, OrthantText Name, BasicBlock *Header,
                    Instruction *Culprit, const OrthantField *Fields, size_t Count) {
  DebugLoc Place = Unit->get<LoopAnalysis>().getLoopFor(Header)->getStartLoc();
  if (Culprit && Culprit->getDebugLoc() && Culprit->getDebugLoc().getLine())
    Place = Culprit->getDebugLoc();
  Place = inUsersFile(Place, Unit->F);
  auto Emit = [&](auto Remark) {
    for (const OrthantField &Field : ArrayRef(Fields, Count))
      Remark << ore::NV(Field.Key.Length ? StringRef(Field.Key) : "String", StringRef(Field.Text));
    Unit->get<OptimizationRemarkEmitterAnalysis>().emit(Remark);
  };
  if (Passed)
    Emit(OptimizationRemark("orthant", Name, Place, Header));
  else
    Emit(OptimizationRemarkMissed("orthant", Name, Place, Header));
}

// The line and the column at which the loop starts in the user's file; 0 without debug locations.
void orthant_loop_position(OrthantUnit *Unit, BasicBlock *Header, unsigned *Position) {
  DebugLoc Place = inUsersFile(Unit->get<LoopAnalysis>().getLoopFor(Header)->getStartLoc(), Unit->F);
  Position[0] = Place ? Place.getLine() : 0;
  Position[1] = Place ? Place.getCol() : 0;
}

void orthant_print(OrthantText Text) { errs() << StringRef(Text); }

void orthant_warn(Function *F, OrthantText Message) {
  F->getContext().diagnose(DiagnosticInfoGeneric(StringRef(Message), DS_Warning));
}

} // extern "C"

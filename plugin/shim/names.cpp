// The user's names and places, and remarks.
#include "shim.h"
#include "versions.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DebugProgramInstruction.h"

using namespace orthant;

// A piece of a remark's text; with a key, also a field of the optimization record.
struct OrthantField {
  OrthantText Key;
  OrthantText Text;
};

// A source variable that a value stands for.
struct OrthantVariable {
  OrthantText Name;
  DIType *Type;
  // The byte at which the value starts, if it is only a part of the variable; else -1.
  int64_t Part;
  // The number of inlined calls around it.
  unsigned Inlined;
  unsigned Line;
  // The value is the variable's address.
  bool IsAddress;
  bool IsArtificial;
};

enum class OrthantTypeKind : int { Pointer, Reference, Record, Descriptor, Other };

// A field or base class of a record, or what a pointer or reference leads to.
struct OrthantMember {
  OrthantText Name;
  DIType *Type;
  uint64_t Offset;
};

static DIType *unqualified(DIType *Type) {
  while (auto *Derived = dyn_cast_or_null<DIDerivedType>(Type)) {
    if (!is_contained({dwarf::DW_TAG_typedef, dwarf::DW_TAG_const_type, dwarf::DW_TAG_volatile_type,
                       dwarf::DW_TAG_restrict_type},
                      Derived->getTag()))
      break;
    Type = Derived->getBaseType();
  }
  return Type;
}

extern "C" {

void orthant_variables(Value *Subject, OrthantSink<OrthantVariable> Variables) {
  if (auto *Global = dyn_cast<GlobalVariable>(Subject)) {
    SmallVector<DIGlobalVariableExpression *> Described;
    Global->getDebugInfo(Described);
    for (auto *Each : Described) {
      DIGlobalVariable *Variable = Each->getVariable();
      Variables({Variable->getName(), Variable->getType(), -1, 0, 0, true, false});
    }
  }
  if (!isa<Instruction, Argument>(Subject))
    return;
  SmallVector<DbgVariableRecord *> Records;
  findDebugRecords(Subject, Records);
  for (DbgVariableRecord *Record : Records) {
    if (Record->getExpression()->isComplex())
      continue;
    unsigned Inlined = 0;
    for (DILocation *At = Record->getDebugLoc().getInlinedAt(); At; At = At->getInlinedAt())
      ++Inlined;
    DILocalVariable *Variable = Record->getVariable();
    auto Part = Record->getExpression()->getFragmentInfo();
    bool IsAddress =
        Record->isDbgDeclare() || (Record->isDbgAssign() && Record->getAddress() == Subject);
    Variables({Variable->getName(), Variable->getType(),
               Part && !IsAddress ? int64_t(Part->OffsetInBits / 8) : -1, Inlined,
               Variable->getLine(), IsAddress, Variable->isArtificial()});
  }
}

OrthantTypeKind orthant_type_members(DIType *Type, OrthantSink<OrthantMember> Members) {
  Type = unqualified(Type);
  if (auto *Derived = dyn_cast_or_null<DIDerivedType>(Type)) {
    Members({StringRef(), Derived->getBaseType(), 0});
    return Derived->getTag() == dwarf::DW_TAG_pointer_type ? OrthantTypeKind::Pointer
                                                           : OrthantTypeKind::Reference;
  }
  auto *Composite = dyn_cast_or_null<DICompositeType>(Type);
  if (!Composite)
    return OrthantTypeKind::Other;
  if (Composite->getTag() == dwarf::DW_TAG_array_type)
    return Composite->getRawDataLocation() ? OrthantTypeKind::Descriptor : OrthantTypeKind::Other;
  for (DINode *Element : Composite->getElements())
    if (auto *Member = dyn_cast<DIDerivedType>(Element); Member && !Member->isStaticMember())
      Members({Member->getName(), Member->getBaseType(), Member->getOffsetInBits() / 8});
  return OrthantTypeKind::Record;
}

uint64_t orthant_type_bytes(DIType *Type) {
  Type = unqualified(Type);
  return Type ? Type->getSizeInBits() / 8 : 0;
}

// Gives nothing for a name that is not mangled.
void orthant_demangle(OrthantText Symbol, OrthantSink<OrthantText> Name) {
  std::string Result;
  if (nonMicrosoftDemangle(StringRef(Symbol), Result, true, /*ParseParams=*/false))
    Name(StringRef(Result));
}

DIFile *orthant_unit_file(Function *F) {
  DISubprogram *Described = F->getSubprogram();
  return Described && Described->getUnit() ? Described->getUnit()->getFile() : nullptr;
}

// Where the loop starts and ends; null where that is not known.
void orthant_loop_range(OrthantUnit *Unit, BasicBlock *Header, DILocation **Ends) {
  Loop::LocRange Range = Unit->get<LoopAnalysis>().getLoopFor(Header)->getLocRange();
  Ends[0] = Range.getStart();
  Ends[1] = Range.getEnd();
}

// The first `Shown` fields make the message; the rest only reach the optimization record.
void orthant_remark(OrthantUnit *Unit, bool Passed, OrthantText Name, BasicBlock *Header,
                    DILocation *Place, const OrthantField *Fields, size_t Count, size_t Shown) {
  auto Emit = [&](auto Remark) {
    for (auto [Position, Field] : enumerate(ArrayRef(Fields, Count))) {
      if (Position == Shown)
        Remark << ore::setExtraArgs();
      Remark << ore::NV(Field.Key.Length ? StringRef(Field.Key) : "String", StringRef(Field.Text));
    }
    Unit->get<OptimizationRemarkEmitterAnalysis>().emit(Remark);
  };
  if (Passed)
    Emit(OptimizationRemark("orthant", Name, DebugLoc(Place), Header));
  else
    Emit(OptimizationRemarkMissed("orthant", Name, DebugLoc(Place), Header));
}

bool orthant_wants_missed_remarks(Function *F) {
  LLVMContext &Context = F->getContext();
  return Context.getLLVMRemarkStreamer() ||
         Context.getDiagHandlerPtr()->isMissedOptRemarkEnabled("orthant");
}

// The first line of the function, if it has debug information.
DILocation *orthant_function_place(Function *F) {
  DISubprogram *Described = F->getSubprogram();
  return Described ? DILocation::get(F->getContext(), Described->getLine(), 0, Described) : nullptr;
}

void orthant_print(OrthantText Text) { errs() << StringRef(Text); }

void orthant_diagnose(Function *F, OrthantText Message, bool Fatal) {
  F->getContext().diagnose(PlainDiagnostic(StringRef(Message), Fatal ? DS_Error : DS_Warning));
}

} // extern "C"

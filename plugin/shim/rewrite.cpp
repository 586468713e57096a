// The changes to existing IR that the C API has no call for.
#include "shim.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

using namespace llvm;

extern "C" {

void orthant_add_loop_hint(OrthantUnit *Unit, BasicBlock *Header, OrthantText Name) {
  addStringMetadataToLoop(Unit->get<LoopAnalysis>().getLoopFor(Header),
                          StringRef(Name).str().c_str(), 1);
}

// A new block through which the edges from `From` reach `Block`.
BasicBlock *orthant_split_edges(BasicBlock *Block, BasicBlock *const *From, size_t Count,
                                OrthantText Name) {
  BasicBlock *Between = SplitBlockPredecessors(Block, ArrayRef(From, Count), "");
  Between->setName(StringRef(Name));
  return Between;
}

// Makes the uses of `Original` see `Replacement` on the paths through `Block`.
void orthant_merge_definitions(Instruction *Original, BasicBlock *Block, Value *Replacement) {
  SSAUpdater Updater;
  Updater.Initialize(Original->getType(), Original->getName());
  Updater.AddAvailableValue(Original->getParent(), Original);
  Updater.AddAvailableValue(Block, Replacement);
  for (Use *Each : to_vector(make_pointer_range(Original->uses()))) {
    auto *User = cast<Instruction>(Each->getUser());
    if (isa<PHINode>(User) || User->getParent() != Original->getParent())
      Updater.RewriteUse(*Each);
  }
  Updater.UpdateDebugValues(Original);
}

// A node that equals no other, with itself as its first operand if it has any.
Metadata *orthant_distinct_node(LLVMContext *Context, Metadata *const *Operands, size_t Count,
                                bool RefersToItself) {
  SmallVector<Metadata *> All(RefersToItself, nullptr);
  All.append(Operands, Operands + Count);
  MDNode *Node = MDNode::getDistinct(*Context, All);
  if (RefersToItself)
    Node->replaceOperandWith(0, Node);
  return Node;
}

void orthant_masked_store(IRBuilder<> *Builder, Value *Stored, Value *Pointer, unsigned Alignment,
                          Value *Mask) {
  Builder->CreateMaskedStore(Stored, Pointer, Align(Alignment), Mask);
}

// The other lanes are zero.
Value *orthant_masked_load(IRBuilder<> *Builder, Type *Loaded, Value *Pointer, unsigned Alignment,
                           Value *Mask) {
  return Builder->CreateMaskedLoad(Loaded, Pointer, Align(Alignment), Mask,
                                   Constant::getNullValue(Loaded));
}

// The names of the function's attributes.
void orthant_attributes(Function *F, OrthantSink<OrthantText> Names) {
  for (Attribute Each : F->getAttributes().getFnAttrs())
    Names(Each.isStringAttribute() ? Each.getKindAsString()
                                   : Attribute::getNameFromAttrKind(Each.getKindAsEnum()));
}

// Gives `To` the section and the debug information of a part of `From`, and the named attributes.
void orthant_derive_helper(Function *From, Function *To, const OrthantText *Names, size_t Count) {
  for (StringRef Name : ArrayRef(Names, Count)) {
    Attribute::AttrKind Kind = Attribute::getAttrKindFromName(Name);
    To->addFnAttr(From->hasFnAttribute(Name) ? From->getFnAttribute(Name)
                                             : From->getFnAttribute(Kind));
  }
  To->setSection(From->getSection());
  if (DISubprogram *Source = From->getSubprogram()) {
    DIBuilder Debug(*To->getParent(), false, Source->getUnit());
    To->setSubprogram(Debug.createFunction(
        Source->getFile(), To->getName(), To->getName(), Source->getFile(), Source->getLine(),
        Debug.createSubroutineType(Debug.getOrCreateTypeArray({})), Source->getLine(),
        DINode::FlagArtificial, DISubprogram::toSPFlags(true, true, true)));
    Debug.finalizeSubprogram(To->getSubprogram());
  }
}

// flang puts destructors into `.dtors`, which lld leaves where nothing runs them.
void orthant_run_at_exit(Function *F) {
  Module &Whole = *F->getParent();
  if (!Triple(Whole.getTargetTriple()).isOSBinFormatELF())
    return appendToGlobalDtors(Whole, F, 65535);
  auto *Entry = new GlobalVariable(Whole, F->getType(), false, GlobalValue::InternalLinkage, F,
                                   "orthant.at.exit");
  Entry->setSection(".fini_array");
  Entry->setAlignment(Align(8));
  appendToUsed(Whole, Entry);
}

} // extern "C"

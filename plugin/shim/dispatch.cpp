// Helpers for another x86 processor than the build's, and the instructions that ask which one runs.
#include "shim.h"
#include "versions.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"

#include <dlfcn.h>

using namespace orthant;

extern "C" {

// Whether the host can emit x86 inline assembly. flang links the parser but does not register it.
bool orthant_enable_x86_assembly(Function *F) {
  std::string Problem;
  const Target *Backend = TargetRegistry::lookupTarget(registeredTriple(*F->getParent()), Problem);
  if (Backend && !Backend->hasMCAsmParser())
    if (void *Register = dlsym(RTLD_DEFAULT, "LLVMInitializeX86AsmParser"))
      reinterpret_cast<void (*)()>(Register)();
  return Backend && Backend->hasMCAsmParser();
}

// Runs `cpuid` for the leaf, or without one `xgetbv`. Gives eax, ebx, ecx and edx.
void orthant_ask_processor(IRBuilder<> *Builder, Value *Leaf, Value **Registers) {
  Type *Word = Builder->getInt32Ty();
  auto *Signature = FunctionType::get(StructType::get(Word, Word, Word, Word), {Word, Word}, false);
  auto *Question = InlineAsm::get(Signature, Leaf ? "cpuid" : "xgetbv",
                                  "={ax},={bx},={cx},={dx},{ax},{cx}", true);
  CallInst *Answer =
      Builder->CreateCall(Question, {Leaf ? Leaf : Builder->getInt32(0), Builder->getInt32(0)});
  for (unsigned Position = 0; Position < 4; ++Position)
    Registers[Position] = Builder->CreateExtractValue(Answer, Position);
}

void orthant_add_features(Function *F, OrthantText Features, bool HasWideVectors) {
  StringRef Own = F->getFnAttribute("target-features").getValueAsString();
  StringRef More = HasWideVectors ? StringRef(WideVectorFeature) : "";
  F->addFnAttr("target-features",
               (Own + (Own.empty() ? "" : ",") + StringRef(Features) + More).str());
}

// Makes each product round before it is added, whatever the processor can do.
void orthant_unfuse(Function *F) {
  for (Instruction &Each : make_early_inc_range(instructions(F))) {
    if (isa<FPMathOperator>(Each))
      Each.setHasAllowContract(false);
    auto *Call = dyn_cast<IntrinsicInst>(&Each);
    if (!Call || Call->getIntrinsicID() != Intrinsic::fmuladd)
      continue;
    IRBuilder<> Builder(Call);
    Builder.setFastMathFlags(Call->getFastMathFlags());
    Value *Product = Builder.CreateFMul(Call->getArgOperand(0), Call->getArgOperand(1));
    Call->replaceAllUsesWith(Builder.CreateFAdd(Product, Call->getArgOperand(2)));
    Call->eraseFromParent();
  }
}

} // extern "C"

// What the shim's files share. The shim does for the plugin what takes LLVM's C++ interface.
// plugin/src/llvm/shim.rs declares the same structures and functions.
#ifndef ORTHANT_SHIM_H
#define ORTHANT_SHIM_H

#include "llvm/ADT/StringRef.h"
#include "llvm/IR/PassManager.h"

#include <cstddef>

// One function with its analyses.
struct OrthantUnit {
  llvm::Function &F;
  llvm::FunctionAnalysisManager &Analyses;

  template <class Analysis> typename Analysis::Result &get() {
    return Analyses.getResult<Analysis>(F);
  }
};

struct OrthantText {
  const char *Data;
  size_t Length;

  OrthantText(llvm::StringRef Text) : Data(Text.data()), Length(Text.size()) {}
  operator llvm::StringRef() const { return {Data, Length}; }
};

// Receives any number of results, one call each.
template <class Item> struct OrthantSink {
  void *Context;
  void (*Put)(void *, Item);

  void operator()(Item Value) const { Put(Context, Value); }
};

struct OrthantBranchlessPass : llvm::PassInfoMixin<OrthantBranchlessPass> {
  llvm::PreservedAnalyses run(llvm::Function &, llvm::FunctionAnalysisManager &);
};

struct OrthantResumePass : llvm::PassInfoMixin<OrthantResumePass> {
  static bool isRequired() { return true; }
  llvm::PreservedAnalyses run(llvm::Function &, llvm::FunctionAnalysisManager &);
};

#endif

// What users select functions by: annotations and plain names.
#include "shim.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Module.h"

using namespace llvm;

static std::string adopt(char *Allocated) {
  std::string Text = Allocated ? Allocated : "";
  std::free(Allocated);
  return Text;
}

extern "C" {

// Each entry of the module's table is {function, text, file, line, arguments}.
void orthant_annotations(Function *F, OrthantSink<OrthantText> Texts) {
  GlobalVariable *Table = F->getParent()->getNamedGlobal("llvm.global.annotations");
  if (!Table || !Table->hasInitializer())
    return;
  for (User *Entry : F->users()) {
    StringRef Text;
    if (isa<ConstantStruct>(Entry) && Entry->getNumOperands() > 1 &&
        is_contained(Entry->users(), Table->getInitializer()) &&
        getConstantStringInfo(Entry->getOperand(1), Text))
      Texts(Text);
  }
}

// The name in the debug info, and the demangled name with and without its scopes.
void orthant_plain_names(Function *F, OrthantSink<OrthantText> Names) {
  if (DISubprogram *Described = F->getSubprogram())
    Names(Described->getName());
  // Passes and ThinLTO add suffixes such as `.specialized.1` and `.llvm.123`.
  std::string Symbol = F->getName().split('.').first.str();
  Names(StringRef(Symbol));
  if (std::string Path = adopt(rustDemangle(Symbol)); !Path.empty()) {
    Names(StringRef(Path));
    Names(StringRef(Path).rsplit("::").second);
  }
  ItaniumPartialDemangler Demangler;
  if (Demangler.partialDemangle(Symbol.c_str()) || !Demangler.isFunction())
    return;
  std::string Base = adopt(Demangler.getFunctionBaseName(nullptr, nullptr));
  std::string Scopes = adopt(Demangler.getFunctionDeclContextName(nullptr, nullptr));
  Names(StringRef(Base));
  Names(StringRef(Scopes + "::" + Base));
}

} // extern "C"

// The passes, their place in the pipelines, and the -mllvm options.
#include "shim.h"

#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/LICM.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/SimpleLoopUnswitch.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"

using namespace llvm;

enum class OrthantMode : int { Pipeline, Named, Print, Mark, Postpone, Finish };

struct OrthantHooks {
  // Reports what is wrong with the options, if anything.
  void (*Validate)(OrthantText Parameters, OrthantSink<OrthantText> Errors);
  // Reports each function that it changed or created.
  void (*Run)(OrthantUnit *, Function *, OrthantMode, OrthantText Parameters,
              OrthantSink<Function *> Changed);
  void (*SetOption)(OrthantText Name, OrthantText Value);
};

static OrthantHooks Hooks;

static std::string problemWith(StringRef Parameters) {
  std::string Problem;
  auto Keep = [](void *To, OrthantText Text) { *static_cast<std::string *>(To) = StringRef(Text); };
  Hooks.Validate(Parameters, {&Problem, Keep});
  return Problem;
}

namespace {

// Takes the tests out of a scalar innermost loop that do not change in it. The vectorizer would
// turn them into masks, and an access that is masked off can be very slow where no page is mapped.
struct OrthantUnswitchPass : PassInfoMixin<OrthantUnswitchPass> {
  static StringRef name() { return "OrthantUnswitchPass"; }

  PreservedAnalyses run(Loop &Own, LoopAnalysisManager &Analyses,
                        LoopStandardAnalysisResults &Results, LPMUpdater &Updater) {
    auto HasFixedTest = [&](BasicBlock *Block) {
      auto *Branch = dyn_cast<BranchInst>(Block->getTerminator());
      return Branch && Branch->isConditional() && Own.isLoopInvariant(Branch->getCondition());
    };
    auto HasVectors = [](BasicBlock *Block) {
      return any_of(*Block, [](Instruction &Each) { return Each.getType()->isVectorTy(); });
    };
    if (!Own.isInnermost() || none_of(Own.blocks(), HasFixedTest) ||
        any_of(Own.blocks(), HasVectors))
      return PreservedAnalyses::all();
    return SimpleLoopUnswitchPass(true).run(Own, Analyses, Results, Updater);
  }
};

} // namespace

// Nothing of this kind runs between the vectorizer-start extension point and the vectorizer.
// A function that has only the thresholds and the original loops is spared, so that those come out
// as they would without the plugin.
static void cleanUp(Function &F, FunctionAnalysisManager &Analyses, bool HasNewCode) {
  FunctionPassManager Passes;
  Passes.addPass(SROAPass(SROAOptions::PreserveCFG));
  if (HasNewCode) {
    Passes.addPass(EarlyCSEPass());
    Passes.addPass(InstCombinePass());
    Passes.addPass(SimplifyCFGPass());
    LoopPassManager OnLoops;
    OnLoops.addPass(LICMPass(LICMOptions()));
    OnLoops.addPass(OrthantUnswitchPass());
    Passes.addPass(createFunctionToLoopPassAdaptor(std::move(OnLoops), true));
  }
  Analyses.invalidate(F, PreservedAnalyses::none());
  Passes.run(F, Analyses);
}

namespace {

struct OrthantPass : PassInfoMixin<OrthantPass> {
  OrthantMode Mode;
  std::string Parameters;
  std::string Problem = problemWith(Parameters);
  bool Complained = false;

  OrthantPass(OrthantMode Mode, StringRef Parameters = "") : Mode(Mode), Parameters(Parameters) {}
  static StringRef name() { return "OrthantPass"; }

  void printPipeline(raw_ostream &Out, function_ref<StringRef(StringRef)>) {
    Out << "orthant" << (Parameters.empty() ? "" : "<" + Parameters + ">");
  }

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &Analyses) {
    if (!Problem.empty()) {
      if (!std::exchange(Complained, true))
        F.getContext().emitError(Problem);
      return PreservedAnalyses::all();
    }
    std::vector<Function *> Changed;
    auto Keep = [](void *To, Function *Each) {
      static_cast<std::vector<Function *> *>(To)->push_back(Each);
    };
    OrthantUnit Unit{F, Analyses};
    Hooks.Run(&Unit, &F, Mode, StringRef(Parameters), {&Changed, Keep});
    for (Function *Each : Changed)
      cleanUp(*Each, Analyses, Each != &F || Mode == OrthantMode::Named);
    return Changed.empty() ? PreservedAnalyses::all() : PreservedAnalyses::none();
  }
};

struct OrthantPrinterPass : PassInfoMixin<OrthantPrinterPass> {
  OrthantPass Pass{OrthantMode::Print};

  static StringRef name() { return "OrthantPrinterPass"; }
  static bool isRequired() { return true; }
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &Analyses) {
    return Pass.run(F, Analyses);
  }
};

// Required, so that bisecting the pipeline never lets a nest in that the user has ruled out.
struct OrthantMarkerPass : PassInfoMixin<OrthantMarkerPass> {
  OrthantMode Mode;

  explicit OrthantMarkerPass(OrthantMode Mode = OrthantMode::Mark) : Mode(Mode) {}
  static StringRef name() { return "OrthantMarkerPass"; }
  static bool isRequired() { return true; }

  // No analysis depends on the hints that this adds.
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &Analyses) {
    OrthantUnit Unit{F, Analyses};
    Hooks.Run(&Unit, &F, Mode, StringRef(), {nullptr, [](void *, Function *) {}});
    return PreservedAnalyses::all();
  }
};

} // namespace

static bool parsePass(StringRef Name, FunctionPassManager &Passes,
                      ArrayRef<PassBuilder::PipelineElement>) {
  if (Name == "print<orthant>") {
    Passes.addPass(OrthantPrinterPass());
    return true;
  }
  if (Name == "orthant-mark") {
    Passes.addPass(OrthantMarkerPass());
    return true;
  }
  if (Name == "orthant-resume") {
    Passes.addPass(OrthantResumePass());
    return true;
  }
  if (Name == "orthant-branchless") {
    Passes.addPass(OrthantBranchlessPass());
    return true;
  }
  if (!Name.consume_front("orthant") ||
      !(Name.empty() || (Name.consume_front("<") && Name.consume_back(">"))))
    return false;
  Passes.addPass(OrthantPass(OrthantMode::Named, Name));
  return true;
}

extern "C" void orthant_register_passes(PassBuilder &Builder) {
  // Compile and link flags on one command line name the plugin twice. The token dies with the
  // builder, so a later builder at the same address is not mistaken for this one.
  static thread_local std::weak_ptr<PassBuilder *> Latest;
  if (auto Known = Latest.lock(); Known && *Known == &Builder)
    return;
  auto Token = std::make_shared<PassBuilder *>(&Builder);
  Latest = Token;

  Builder.registerPipelineParsingCallback(parsePass);
  // Only these two extension points are told the phase, and they enclose the vectorizer's. LLVM 19
  // tells it to none, and so postpones nothing.
  auto AwaitsLink = std::make_shared<bool>(false);
  Builder.registerOptimizerEarlyEPCallback(
      [AwaitsLink](ModulePassManager &, OptimizationLevel, auto... Phase) {
        *AwaitsLink = ((Phase == ThinOrFullLTOPhase::FullLTOPreLink) || ...);
      });
  Builder.registerOptimizerLastEPCallback(
      [AwaitsLink](ModulePassManager &Passes, OptimizationLevel, auto...) {
        if (std::exchange(*AwaitsLink, false))
          Passes.addPass(createModuleToFunctionPassAdaptor(OrthantResumePass()));
      });
  Builder.registerVectorizerStartEPCallback(
      [Token, AwaitsLink](FunctionPassManager &Passes, OptimizationLevel Level) {
        if (Level.getSpeedupLevel() < 2 || Level.isOptimizingForSize())
          return;
        Passes.addPass(OrthantPass(OrthantMode::Pipeline));
        if (*AwaitsLink)
          Passes.addPass(OrthantPass(OrthantMode::Postpone));
      });
  // At every level: the link may optimize harder than the compile.
  auto MarkAll = [](ModulePassManager &Passes, OptimizationLevel) {
    Passes.addPass(createModuleToFunctionPassAdaptor(OrthantMarkerPass()));
  };
  Builder.registerPipelineStartEPCallback(MarkAll);
  Builder.registerFullLinkTimeOptimizationEarlyEPCallback(MarkAll);
  auto KeepMoves = [](ModulePassManager &Passes, OptimizationLevel, auto...) {
    Passes.addPass(createModuleToFunctionPassAdaptor(OrthantBranchlessPass()));
    Passes.addPass(createModuleToFunctionPassAdaptor(OrthantMarkerPass(OrthantMode::Finish)));
  };
  Builder.registerOptimizerLastEPCallback(KeepMoves);
  Builder.registerFullLinkTimeOptimizationLastEPCallback(KeepMoves);
  Builder.registerScalarOptimizerLateEPCallback(
      [](FunctionPassManager &Passes, OptimizationLevel) { Passes.addPass(OrthantMarkerPass()); });
  if (auto *Instrumentation = Builder.getPassInstrumentationCallbacks()) {
    Instrumentation->addClassToPassName(OrthantPass::name(), "orthant");
    Instrumentation->addClassToPassName(OrthantPrinterPass::name(), "print<orthant>");
    Instrumentation->addClassToPassName(OrthantBranchlessPass::name(), "orthant-branchless");
    Instrumentation->addClassToPassName(OrthantMarkerPass::name(), "orthant-mark");
    Instrumentation->addClassToPassName(OrthantResumePass::name(), "orthant-resume");
  }
}

extern "C" void orthant_set_hooks(OrthantHooks Given) { Hooks = Given; }

// The texts must live as long as the process, as LLVM's options do.
extern "C" void orthant_declare_option(OrthantText Flag, OrthantText Name, OrthantText Help) {
  // LLVM would abort if a second copy of the plugin, from another path, declared it again.
  if (cl::getRegisteredOptions().contains(StringRef(Flag)))
    return;
  auto *Option = new cl::opt<std::string>(StringRef(Flag), cl::desc(Help), cl::ValueOptional);
  Option->setCallback(
      [Name](const std::string &Value) { Hooks.SetOption(Name, StringRef(Value)); });
}

// Reads a module of LLVM IR, and says of each branch how uniform it is and why.
#include <lanewise/Uniformity.h>

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>

using namespace llvm;

static void describe(const BasicBlock &block, const lanewise::UniformityInfo &info) {
  outs() << block.getParent()->getName() << ", " << block.getName() << ": ";
  if (info.hasUniformBranch(block, lanewise::Among::WorkGroup)) {
    outs() << "uniform in the work-group\n";
    return;
  }
  outs() << (info.hasUniformBranch(block) ? "uniform in the subgroup only\n" : "divergent\n");
  for (const Value *link : info.explain(*block.getTerminator()))
    outs() << *link << '\n';
}

int main(int argc, char **argv) {
  LLVMContext context;
  SMDiagnostic error;
  const std::unique_ptr<Module> module = parseIRFile(argc > 1 ? argv[1] : "-", error, context);
  if (!module) {
    error.print(argv[0], errs());
    return 1;
  }

  // A compiler that has a PassBuilder calls lanewise::registerPasses instead, and its
  // TargetMachine then says which of the target's intrinsics diverge.
  FunctionAnalysisManager analyses;
  analyses.registerPass([] { return PassInstrumentationAnalysis(); });
  analyses.registerPass([] { return TargetIRAnalysis(); });
  analyses.registerPass([] { return lanewise::UniformityAnalysis(); });

  for (Function &function : *module)
    for (const BasicBlock &block : function)
      if (block.getTerminator()->getNumSuccessors() > 1)
        describe(block, analyses.getResult<lanewise::UniformityAnalysis>(function));
}

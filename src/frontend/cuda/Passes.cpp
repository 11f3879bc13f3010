// The passes that run on what clang emits for CUDA, before it is imported.
#include "transform/Passes.h"
#include "frontend/cuda/Cuda.h"
#include "frontend/cuda/Places.h"
#include "ir/SourceMarks.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/Regex.h>

using namespace llvm;

namespace lanewise {
namespace {

/// NVIDIA's compiler converts a float to a `char` or a `short` by way of 32 bits, so it saturates
/// only there: `(unsigned char)300.f` is 44.
void convertThroughWords(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    auto *call = dyn_cast<IntrinsicInst>(&instruction);
    if (!call ||
        !is_contained({Intrinsic::fptosi_sat, Intrinsic::fptoui_sat}, call->getIntrinsicID()) ||
        call->getType()->getScalarSizeInBits() >= 32)
      continue;
    IRBuilder<> builder(call);
    Value *word = builder.CreateIntrinsic(call->getType()->getWithNewBitWidth(32),
                                          call->getIntrinsicID(), {call->getArgOperand(0)});
    call->replaceAllUsesWith(builder.CreateTrunc(word, call->getType()));
    call->eraseFromParent();
  }
}

/// Clang makes each cast from a float to an integer a saturating intrinsic, which gives 0 for a
/// NaN. PTX's `cvt` does that only if neither type has 64 bits, and else sets just the highest bit.
void convertNaNsAsPtx(Module &module) {
  for (Function &conversion : module) {
    if (!is_contained({Intrinsic::fptosi_sat, Intrinsic::fptoui_sat}, conversion.getIntrinsicID()))
      continue;
    Type *type = conversion.getReturnType();
    const unsigned bits = type->getScalarSizeInBits();
    if (bits > 64 || (bits < 64 && conversion.getArg(0)->getType()->getScalarSizeInBits() < 64))
      continue;
    for (User *user : conversion.users()) {
      auto &call = cast<CallInst>(*user);
      const SmallVector<Use *> uses(make_pointer_range(call.uses()));
      IRBuilder<> builder(call.getNextNode());
      builder.SetCurrentDebugLocation(call.getDebugLoc());
      Value *number = call.getArgOperand(0);
      Value *result = builder.CreateSelect(builder.CreateFCmpUNO(number, number),
                                           ConstantInt::get(type, APInt::getSignMask(bits)), &call);
      for (Use *use : uses)
        *use = result;
    }
  }
}

/// Clang gives NVPTX's atomics no scope, so those of `atomicAdd_block` and its kin get theirs here.
void scopeBlockAtomics(Function &function) {
  static const Regex mangledName("^_ZL?[0-9]+atomic[A-Za-z]+_block");
  if (function.hasFnAttribute(systemHeaderAttribute) && mangledName.match(function.getName()))
    for (Instruction &instruction : instructions(function))
      if (instruction.isAtomic())
        setAtomicSyncScopeID(&instruction, function.getContext().getOrInsertSyncScopeID("block"));
}

/// Prepares the functions from system headers, and no others, for the always-inliner. They lose
/// their debug information, so that diagnostics point at the user's call.
void simplifyLibrary(Function &function) {
  function.removeFnAttr(Attribute::AlwaysInline);
  if (!function.hasFnAttribute(systemHeaderAttribute))
    return;
  stripDebugInfo(function);
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> backEdges;
  FindFunctionBackedges(function, backEdges);
  // A loop must keep its shape until transform/Iterations.h has pinned it.
  cantFail(runPasses(function,
                     backEdges.empty() ? "sroa,instsimplify,simplifycfg" : "sroa,instsimplify"));
  for (BasicBlock &block : function)
    if (Instruction *branch = block.getTerminator(); branch->getNumSuccessors() > 1)
      branch->setMetadata(libraryBranchMetadata, MDNode::get(function.getContext(), {}));
  function.removeFnAttr(Attribute::NoInline);
  function.addFnAttr(Attribute::AlwaysInline);
}

/// With relocatable device code, a static variable gets a longer name once clang has seen host code
/// use it. A kernel that clang emitted before then still has the short one.
void mergeStaticVariables(Module &module) {
  for (GlobalVariable &variable : module.globals()) {
    const size_t suffix = variable.getName().rfind("__static__");
    if (suffix == StringRef::npos)
      continue;
    if (GlobalVariable *early = module.getNamedGlobal(variable.getName().take_front(suffix)))
      early->replaceAllUsesWith(&variable);
  }
}

} // namespace

Pipeline cudaPipeline() {
  return {{"cuda-merge-static-variables", mergeStaticVariables},
          {"cuda-read-places", readPlacesFromRegisters},
          {"cuda-convert-through-words", convertThroughWords},
          {"cuda-convert-nans", convertNaNsAsPtx},
          {"cuda-scope-block-atomics", scopeBlockAtomics},
          {"cuda-simplify-library", simplifyLibrary},
          {"cuda-inline-library", llvmPasses("always-inline")}};
}

} // namespace lanewise

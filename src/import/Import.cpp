#include "import/Import.h"

#include "import/Expand.h"
#include "import/Passes.h"
#include "ir/KernelIR.h"
#include "ir/MemoryOrder.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace lanewise {
namespace {

/// What stands for `instruction` in kernel IR, or null if it stays.
Value *expand(Instruction &instruction, IRBuilderBase &builder, Dialect dialect) {
  if (instruction.getOpcode() == Instruction::FRem)
    return callBuiltinOnAnyVector(builder, builtin(BuiltinId::Fmod),
                                  SmallVector<Value *>(instruction.operands()),
                                  instruction.getType());
  auto *call = dyn_cast<CallInst>(&instruction);
  if (Value *result = call && dialect == Dialect::Nvptx ? expandNvvm(builder, *call) : nullptr)
    return result;
  const Function *callee = call ? call->getCalledFunction() : nullptr;
  if (!callee || !callee->isDeclaration() || builtinOf(*callee))
    return nullptr;
  if (Value *result = dialect == Dialect::Mlir ? expandLibraryCall(builder, *call) : nullptr)
    return result;
  const Spelling spelling = spellingOf(*call);
  if (Value *result = spelling ? expandSpelling(builder, *call, spelling) : nullptr)
    return result;
  if (callee->isIntrinsic())
    return expandIntrinsic(builder, *call);
  return spelling ? nullptr : expandOpenCL(builder, *call);
}

void expandCalls(Function &function, Dialect dialect) {
  // An expansion may split blocks.
  const SmallVector<Instruction *> original(make_pointer_range(instructions(function)));
  for (Instruction *instruction : original) {
    if (!isa<CallInst, BinaryOperator>(instruction))
      continue;
    IRBuilder<> builder(instruction);
    Value *result = expand(*instruction, builder, dialect);
    if (!result || (!instruction->use_empty() && result->getType() != instruction->getType()))
      continue;
    if (!instruction->use_empty())
      instruction->replaceAllUsesWith(result);
    if (isa<Instruction>(result) && !result->getType()->isVoidTy() && !result->hasName())
      result->takeName(instruction);
    instruction->eraseFromParent();
  }
}

/// Expansions add blocks, so the source's loops are found first. Whether an exit path must stay in
/// its loop depends on the builtins that it calls, so that is decided last.
void expandAllCalls(Module &module, Dialect dialect) {
  std::vector<std::pair<Function *, std::vector<SourceLoop>>> loops;
  for (Function &function : module) {
    loops.emplace_back(&function, sourceLoopsOf(function));
    expandCalls(function, dialect);
  }
  for (const auto &[function, own] : loops)
    keepExitsInTheirIterations(*function, own);
}

/// Wave32 is the default from gfx10 on, and the target features override it.
bool hasWavesOf32(const Function &kernel) {
  const StringRef features = kernel.getFnAttribute("target-features").getValueAsString();
  return features.contains("+wavefrontsize32") ||
         (!features.contains("+wavefrontsize64") &&
          kernel.getFnAttribute("target-cpu").getValueAsString().starts_with("gfx1"));
}

/// Code that was compiled for a GPU may assume that GPU's wave or warp size, so its kernels require
/// it.
void requireSubgroupSize(Module &module, Dialect dialect) {
  if (dialect != Dialect::Nvptx && (dialect != Dialect::Amdgcn || !usesSubgroups(module)))
    return;
  for (Function *kernel : kernelsOf(module)) {
    const bool narrow = dialect == Dialect::Nvptx || hasWavesOf32(*kernel);
    if (dialect == Dialect::Nvptx)
      kernel->setMetadata(cudaMetadata, MDNode::get(module.getContext(), {}));
    if (!requiredSubgroupSize(*kernel) || dialect == Dialect::Nvptx)
      setRequiredSubgroupSize(*kernel, narrow ? 32 : 64);
  }
}

/// NVPTX states the size of a block as `"nvvm.reqntid"="16,4"`, where a missing number is 1.
void requireBlockSize(Function &kernel) {
  const StringRef stated = kernel.getFnAttribute("nvvm.reqntid").getValueAsString();
  if (stated.empty())
    return;
  Size3 size{1, 1, 1};
  for (auto [text, extent] : zip(to_vector(split(stated, ',')), size))
    if (uint32_t number = 0; to_integer(text.trim(), number))
      extent = number;
  setRequiredLocalSize(kernel, size);
}

/// `__launch_bounds__` is `"nvvm.maxntid"="256"`.
void limitBlockSize(Function &kernel) {
  if (uint32_t most = 0; to_integer(kernel.getFnAttribute("nvvm.maxntid").getValueAsString(), most))
    kernel.setMetadata(largestGroupMetadata, integersNode(kernel.getContext(), most));
}

void dropTargetAttributes(Function &function) {
  AttributeMask dropped;
  dropped.addAttribute(Attribute::NoInline).addAttribute(Attribute::OptimizeNone);
  for (const Attribute attribute : function.getAttributes().getFnAttrs())
    if (attribute.isStringAttribute() && attribute.getKindAsString() != alwaysUniformAttribute &&
        !(attribute.getKindAsString() == uniformGroupsAttribute && allowsPartialGroups(function)))
      dropped.addAttribute(attribute);
  function.removeFnAttrs(dropped);
}

/// Gives an atomic the widest scope, and notes if it had a work-group's or less.
void widenScope(Instruction &atomic) {
  const SyncScope::ID scope = *getAtomicSyncScopeID(&atomic);
  const StringRef name = atomic.getContext().getSyncScopeName(scope).value_or("");
  if (is_contained({"block", "workgroup", "wavefront", "subgroup"}, name.split('-').first))
    setGroupScope(atomic);
  if (scope > SyncScope::System)
    setAtomicSyncScopeID(&atomic, SyncScope::System);
}

void normalizeConventions(Function &function) {
  if (isKernel(function)) {
    requireBlockSize(function);
    limitBlockSize(function);
  }
  dropTargetAttributes(function);
  if (isKernel(function))
    function.setCallingConv(CallingConv::SPIR_KERNEL);
  else if (!function.isIntrinsic() && !builtinOf(function))
    function.setCallingConv(CallingConv::SPIR_FUNC);
  // A C99 `inline` function has no other definition to fall back on.
  if (function.hasAvailableExternallyLinkage())
    function.setLinkage(GlobalValue::InternalLinkage);
  for (User *user : function.users())
    if (auto *call = dyn_cast<CallInst>(user); call && call->getCalledOperand() == &function) {
      call->setCallingConv(function.getCallingConv());
      call->removeFnAttr(Attribute::NoInline);
    }
  for (Instruction &instruction : instructions(function))
    if (instruction.isAtomic())
      widenScope(instruction);
}

/// A linked OpenCL program may call a kernel. Such calls go to a copy that is an ordinary function.
void copyCalledKernels(Module &module) {
  const auto isCall = [](const Use &use) { return isa<CallInst>(use.getUser()); };
  for (Function *kernel : kernelsOf(module))
    if (any_of(kernel->uses(), isCall)) {
      ValueToValueMapTy copies;
      Function *body = CloneFunction(kernel, copies);
      body->setName(kernel->getName() + ".body");
      body->setCallingConv(CallingConv::SPIR_FUNC);
      body->setLinkage(GlobalValue::InternalLinkage);
      kernel->replaceUsesWithIf(body, isCall);
    }
}

void dropUnusedDeclarations(Module &module) {
  for (Function &function : make_early_inc_range(module))
    if (function.isDeclaration() && function.use_empty())
      function.eraseFromParent();
  for (GlobalVariable &variable : make_early_inc_range(module.globals())) {
    variable.removeDeadConstantUsers();
    if (variable.use_empty() && (variable.isDeclaration() || variable.isDiscardableIfUnused()))
      variable.eraseFromParent();
  }
}

void keepOnlyReachedFunctions(Module &module) {
  SetVector<Function *> reached(from_range, kernelsOf(module));
  for (Function &function : module)
    if (function.hasAddressTaken(nullptr, false, true, /*IgnoreLLVMUsed=*/true))
      reached.insert(&function);
  for (size_t next = 0; next < reached.size(); ++next)
    for (const Instruction &instruction : instructions(*reached[next]))
      if (const auto *call = dyn_cast<CallBase>(&instruction); call && call->getCalledFunction())
        reached.insert(call->getCalledFunction());
  for (Function &function : module)
    if (!reached.contains(&function)) {
      function.deleteBody();
      function.setComdat(nullptr);
    }
  dropUnusedDeclarations(module);
}

} // namespace

std::optional<Dialect> dialectOf(const Module &module) {
  const Triple &triple = module.getTargetTriple();
  const auto hasKernel = [&](CallingConv::ID convention) {
    return triple.getArch() == Triple::UnknownArch &&
           any_of(module, [&](const Function &f) { return f.getCallingConv() == convention; });
  };
  if (triple.isAMDGCN() || hasKernel(CallingConv::AMDGPU_KERNEL))
    return Dialect::Amdgcn;
  if (triple.isNVPTX() || hasKernel(CallingConv::PTX_Kernel))
    return Dialect::Nvptx;
  if (triple.isSPIROrSPIRV() || triple.getArch() == Triple::UnknownArch)
    return Dialect::Spir;
  return std::nullopt;
}

Pipeline importPipeline(Dialect dialect, const ImportOptions &options) {
  const bool isCuda = dialect == Dialect::Nvptx;
  const PassedVariables passed = options.isWholeProgram ? PassedVariables::Shared
                                 : isCuda               ? PassedVariables::All
                                                        : PassedVariables::Global;
  return {
      {"keep-host-visible-variables", keepHostVisibleVariables, options.isWholeProgram},
      {"check-data-limits", [=](Module &module) { return checkDataLimits(module, isCuda); }},
      {"drop-used-lists",
       [](Module &module) { removeFromUsedLists(module, [](Constant *) { return true; }); }},
      {"check-globals", checkGlobals},
      {"remove-function-pointers", removeFunctionPointers, isCuda},
      {"drop-unreached-functions", keepOnlyReachedFunctions, options.isWholeProgram},
      {"expand-services", expandServices, isCuda},
      {"copy-called-kernels", copyCalledKernels},
      {"expand-launch-loads", expandLaunchLoads},
      {"import-amdgpu-images", importAmdgpuImages, /*isEnabled=*/options.importsImages},
      {"expand-ptx", expandPtx, /*isEnabled=*/isCuda},
      {"expand-calls", [=](Module &module) { expandAllCalls(module, dialect); }},
      // This inlines, which would hide the source's loops from the pass before.
      {"connect-ptx", connectPtx, /*isEnabled=*/isCuda},
      {"apply-denormal-modes", applyDenormalMode},
      {"require-subgroup-size", [=](Module &module) { requireSubgroupSize(module, dialect); }},
      // This needs the source's data layout, which the next pass replaces.
      {"pin-layouts", pinLayouts},
      {"adopt-address-spaces",
       [=](Module &module) { return adoptAddressSpaces(module, dialect != Dialect::Spir); }},
      {"copy-local-address-tables", copyLocalAddressTables, isCuda},
      {"store-local-initializers", storeLocalInitializers},
      // This drops the target's attributes, which the passes above read.
      {"normalize-conventions", [](Module &module) { for_each(module, normalizeConventions); }},
      {"remove-recursion", removeRecursion, isCuda},
      {"resolve-generic-pointers", resolveGenericPointers},
      {"variables-to-parameters",
       [=](Module &module) { return passVariablesAsParameters(module, passed); },
       /*isEnabled=*/isCuda || options.passesVariables},
      {"drop-unused-declarations", dropUnusedDeclarations},
      {"mark-program-data", markProgramData, !options.isWholeProgram},
      {"mark-variables-of-program", markVariablesOfProgram, options.isWholeProgram},
  };
}

Error importKernelIR(Module &module, const ImportOptions &options) {
  const std::optional<Dialect> dialect = options.dialect ? options.dialect : dialectOf(module);
  if (!dialect)
    return errorAt({module.getModuleIdentifier()}, "the IR is for '" +
                                                       module.getTargetTriple().str() +
                                                       "', not for spir, spirv, amdgcn or nvptx");
  return runPipeline(module, importPipeline(*dialect, options), options.passes);
}

Error keepOnlyKernel(Module &module, StringRef name) {
  Expected<Function *> chosen = findKernel(module, name);
  if (!chosen)
    return chosen.takeError();
  for (Function *kernel : kernelsOf(module))
    if (kernel != *chosen)
      kernel->setCallingConv(CallingConv::SPIR_FUNC);
  return Error::success();
}

void dropUnreachedFunctions(Module &module) {
  if (any_of(module, isKernel))
    keepOnlyReachedFunctions(module);
}

} // namespace lanewise

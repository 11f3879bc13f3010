#include "frontend/opencl/Cleanup.h"

#include "ir/KernelIR.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace lanewise {
namespace {

constexpr StringLiteral bodyPrefix = "__clang_ocl_kern_imp_";

void replaceStub(Function &stub, Function &body) {
  stub.dropAllReferences();
  Function *source = &body;
  // Another kernel calls this one, and still needs an ordinary function.
  if (!body.use_empty()) {
    ValueToValueMapTy copies;
    source = CloneFunction(&body, copies);
    body.setName(stub.getName() + ".body");
    body.setLinkage(GlobalValue::InternalLinkage);
  }
  stub.splice(stub.end(), source);
  for (auto [from, to] : zip(source->args(), stub.args()))
    from.replaceAllUsesWith(&to);
  stub.setSubprogram(source->getSubprogram());
  source->eraseFromParent();
}

} // namespace

void foldKernelStubs(Module &module) {
  for (Function *kernel : kernelsOf(module)) {
    Function *body = module.getFunction((bodyPrefix + kernel->getName()).str());
    if (!body || body->isDeclaration() || body->getFunctionType() != kernel->getFunctionType())
      continue;
    SmallVector<std::pair<unsigned, MDNode *>> metadata;
    kernel->getAllMetadata(metadata);
    replaceStub(*kernel, *body);
    for (auto [kind, node] : metadata)
      if (kind != LLVMContext::MD_dbg)
        kernel->setMetadata(kind, node);
  }
  // What is left are kernels that are called but not defined.
  for (Function &function : module)
    if (StringRef name = function.getName();
        function.isDeclaration() && name.consume_front(bodyPrefix))
      function.setName(name.str());
}

void applyAnnotations(Module &module) {
  GlobalVariable *annotations = module.getNamedGlobal("llvm.global.annotations");
  if (!annotations)
    return;
  for (const Use &use : annotations->getInitializer()->operands()) {
    auto *entry = cast<Constant>(use.get());
    auto *function = dyn_cast<Function>(entry->getOperand(0)->stripPointerCasts());
    StringRef text;
    if (!function || !getConstantStringInfo(entry->getOperand(1), text))
      continue;
    if (text == alwaysUniformAttribute)
      function->addFnAttr(alwaysUniformAttribute);
    else if (text == Attribute::getNameFromAttrKind(Attribute::NoDivergenceSource))
      function->addFnAttr(Attribute::NoDivergenceSource);
  }
  annotations->eraseFromParent();
  for (GlobalValue &global : module.global_values())
    global.removeDeadConstantUsers();
  for (GlobalVariable &variable : make_early_inc_range(module.globals()))
    if (variable.getSection() == "llvm.metadata" && variable.use_empty())
      variable.eraseFromParent();
}

} // namespace lanewise

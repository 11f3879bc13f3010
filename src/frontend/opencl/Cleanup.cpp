#include "frontend/opencl/Cleanup.h"

#include "ir/KernelIR.h"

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

} // namespace lanewise

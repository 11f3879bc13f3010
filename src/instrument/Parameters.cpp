#include "instrument/Parameters.h"

#include "abi/Launch.h"
#include "ir/Retype.h"

using namespace llvm;

namespace lanewise {

Function &appendBufferParameter(Function &kernel, unsigned space, StringRef name) {
  LLVMContext &context = kernel.getContext();
  SmallVector<Type *> types(kernel.getFunctionType()->params());
  types.push_back(PointerType::get(context, space));
  Function *result = withParameterTypes(kernel, types);
  result->getArg(types.size() - 1)->setName(name);
  result->removeFnAttr(Attribute::Memory);
  const auto appendNull = [&](StringRef list) {
    if (const MDNode *node = result->getMetadata(list)) {
      SmallVector<Metadata *> entries(node->operands());
      entries.push_back(nullptr);
      result->setMetadata(list, MDNode::get(context, entries));
    }
  };
  for_each(parameterMetadata, appendNull);
  appendNull(initialValuesMetadata);
  return *result;
}

} // namespace lanewise

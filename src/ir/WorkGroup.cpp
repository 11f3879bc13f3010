#include "ir/WorkGroup.h"

#include "ir/KernelIR.h"

using namespace llvm;

namespace lanewise {

Value *linearize(IRBuilderBase &builder, BuiltinId size, function_ref<Value *(unsigned)> idAlong) {
  Value *linear = idAlong(2);
  for (const unsigned dimension : {1, 0}) {
    linear =
        builder.CreateMul(linear, createBuiltinCall(builder, size, {builder.getInt32(dimension)}));
    linear = builder.CreateAdd(linear, idAlong(dimension));
  }
  return linear;
}

Value *localLinearId(IRBuilderBase &builder) {
  return linearize(builder, BuiltinId::LocalSize, [&](unsigned dimension) {
    return createBuiltinCall(builder, BuiltinId::LocalId, {builder.getInt32(dimension)});
  });
}

GlobalVariable *localVariable(Module &module, StringRef name, Type *type) {
  return module.getOrInsertGlobal(name, type, [&] {
    auto *variable =
        new GlobalVariable(module, type, false, GlobalValue::InternalLinkage, UndefValue::get(type),
                           name, nullptr, GlobalValue::NotThreadLocal, LocalSpace);
    variable->setAlignment(module.getDataLayout().getABITypeAlign(type));
    return variable;
  });
}

} // namespace lanewise

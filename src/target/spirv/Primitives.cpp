#include "target/spirv/Primitives.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace lanewise::spirv {
namespace {

constexpr StringLiteral prefix = "lanewise.spirv.";
constexpr StringLiteral names[] = {"input",     "argument_word", "specialization", "word",
                                   "from_half", "to_half",       "descriptor",     "multiply_high"};

/// Declares the primitive once for each function type, with a numeric suffix, and calls it.
CallInst *createCall(IRBuilderBase &builder, Primitive primitive, Type *result,
                     ArrayRef<Value *> operands) {
  const auto types = map_to_vector(operands, [](Value *operand) { return operand->getType(); });
  Module &module = *builder.GetInsertBlock()->getModule();
  FunctionType *type = FunctionType::get(result, types, false);
  for (unsigned variant = 0;; ++variant) {
    const std::string name = (prefix + names[size_t(primitive)] + "." + Twine(variant)).str();
    auto *callee = dyn_cast<Function>(module.getOrInsertFunction(name, type).getCallee());
    if (!callee || callee->getFunctionType() != type)
      continue;
    callee->setDoesNotThrow();
    callee->setWillReturn();
    return builder.CreateCall(callee, operands);
  }
}

} // namespace

Value *createPure(IRBuilderBase &builder, Primitive primitive, Type *result,
                  ArrayRef<Value *> operands) {
  CallInst *call = createCall(builder, primitive, result, operands);
  call->getCalledFunction()->setDoesNotAccessMemory();
  call->getCalledFunction()->setSpeculatable();
  return call;
}

Value *createRead(IRBuilderBase &builder, Primitive primitive, ArrayRef<uint32_t> operands,
                  unsigned resultBits) {
  return createPure(
      builder, primitive, builder.getIntNTy(resultBits),
      map_to_vector(operands, [&](uint32_t word) -> Value * { return builder.getInt32(word); }));
}

Value *createWordPointer(IRBuilderBase &builder, Value *array, Value *index) {
  // The call is left with memory effects, so that no pass merges two of them or moves one.
  return createCall(builder, Primitive::Word, array->getType(), {array, index});
}

std::optional<Primitive> primitiveOf(const Value &value) {
  const auto *call = dyn_cast<CallInst>(&value);
  if (!call || !call->getCalledFunction()->isDeclaration())
    return std::nullopt;
  StringRef name = call->getCalledFunction()->getName();
  if (!name.consume_front(prefix))
    return std::nullopt;
  return Primitive(find(names, name.split('.').first) - names);
}

} // namespace lanewise::spirv

#include "target/spirv/Queries.h"

#include "ir/Builtins.h"
#include "spirv-format/BuiltIns.h"
#include "target/spirv/Arguments.h"
#include "target/spirv/Primitives.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;
using spv::BuiltIn;

namespace lanewise::spirv {
namespace {

/// Replaces each query with `answer`, which is asked only about the dimensions 0, 1 and 2.
void replaceQueries(Function &function, IRBuilder<> &builder,
                    function_ref<Value *(const Builtin &, unsigned)> answer) {
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    const Builtin *entry = builtinOf(instruction);
    if (!entry || entry->kind != BuiltinKind::Query)
      continue;
    builder.SetInsertPoint(&instruction);
    const Instruction *before = instruction.getPrevNode();
    Value *result = nullptr;
    if (entry->operandLetters().empty()) {
      result = answer(*entry, 0);
    } else {
      result = builder.getInt64(entry->isSize);
      for (uint32_t dimension = 0; dimension < 3; ++dimension) {
        Value *asked = builder.CreateICmpEQ(instruction.getOperand(0), builder.getInt32(dimension));
        if (asked == builder.getTrue())
          result = answer(*entry, dimension);
        else if (asked != builder.getFalse())
          result = builder.CreateSelect(asked, answer(*entry, dimension), result);
      }
    }
    // Name the new instructions after the query, so that an error about one of them can cite it.
    for (Instruction *made = instruction.getPrevNode(); made != before; made = made->getPrevNode())
      made->setName(entry->name + ".");
    instruction.replaceAllUsesWith(result);
    instruction.eraseFromParent();
  }
}

class ShaderQueries {
public:
  ShaderQueries(IRBuilder<> &builder, KernelInterface &interface, bool rowWorkGroups)
      : builder(builder), interface(interface), rowWorkGroups(rowWorkGroups) {}

  Value *answer(BuiltinId id, unsigned dimension) {
    switch (id) {
    case BuiltinId::GlobalId:
      return builder.CreateAdd(
          builder.CreateAdd(
              builder.CreateMul(answer(BuiltinId::GroupId, dimension), wide(localSize(dimension))),
              wide(localId(dimension))),
          answer(BuiltinId::GlobalOffset, dimension));
    case BuiltinId::LocalId:
      return wide(localId(dimension));
    case BuiltinId::GroupId:
      return wide(builder.CreateAdd(input(BuiltIn::WorkgroupId, dimension),
                                    fact(interface.firstGroup, 32, 3, dimension)));
    case BuiltinId::GlobalSize:
      return builder.CreateMul(answer(BuiltinId::NumGroups, dimension), wide(localSize(dimension)));
    case BuiltinId::LocalSize:
      return wide(localSize(dimension));
    case BuiltinId::NumGroups:
      return wide(fact(interface.groupCount, 32, 3, dimension));
    case BuiltinId::GlobalOffset:
      return fact(interface.globalOffset, 64, 3, dimension);
    case BuiltinId::WorkDim:
      return fact(interface.workDim, 32, 1, 0);
    case BuiltinId::MaxSubGroupSize:
      return input(BuiltIn::SubgroupSize);
    case BuiltinId::SubGroupSize:
      return subgroupSize();
    default:
      return input(builtInNamed(builtin(id).spirv.split(' ').first).id);
    }
  }

private:
  Value *wide(Value *value) { return builder.CreateZExt(value, builder.getInt64Ty()); }

  Value *input(BuiltIn variable, unsigned dimension = 0) {
    return createRead(builder, Primitive::Input, {uint32_t(variable), dimension});
  }

  /// Reads element `index` of an array that the host puts in the block, reserving it on first use.
  Value *fact(std::optional<uint32_t> &offset, unsigned bits, unsigned count, unsigned index) {
    if (!offset)
      offset = reserveInBlock(interface, count * bits / 8, Align(bits / 8));
    return readFromBlock(builder, builder.getIntNTy(bits), *offset + index * bits / 8);
  }

  Value *localSize(unsigned dimension) {
    if (const std::optional<Size3> &required = interface.signature.requiredLocalSize)
      return builder.getInt32((*required)[dimension]);
    return createRead(builder, Primitive::Specialization, {dimension});
  }

  Value *localId(unsigned dimension) {
    if (!rowWorkGroups)
      return input(BuiltIn::LocalInvocationId, dimension);
    Value *index = input(BuiltIn::LocalInvocationId);
    for (unsigned faster = 0; faster < dimension; ++faster)
      index = builder.CreateUDiv(index, localSize(faster));
    return builder.CreateURem(index, localSize(dimension));
  }

  Value *workGroupSize() {
    return builder.CreateMul(builder.CreateMul(localSize(0), localSize(1)), localSize(2));
  }

  /// Vulkan's SubgroupSize is always the full size, but OpenCL's is less in a partial subgroup.
  Value *subgroupSize() {
    Value *full = input(BuiltIn::SubgroupSize);

    Value *rest =
        builder.CreateSub(workGroupSize(), builder.CreateMul(input(BuiltIn::SubgroupId), full));
    return builder.CreateSelect(builder.CreateICmpULT(rest, full), rest, full);
  }

  IRBuilder<> &builder;
  KernelInterface &interface;
  bool rowWorkGroups;
};

} // namespace

void lowerKernelQueries(Function &function) {
  IRBuilder<> builder(function.getContext());
  replaceQueries(function, builder, [&](const Builtin &entry, unsigned dimension) {
    const BuiltInInfo &variable = builtInNamed(entry.spirv.split(' ').first);
    return createRead(builder, Primitive::Input, {uint32_t(variable.id), dimension},
                      variable.isVector ? 64 : 32);
  });
}

Error lowerShaderQueries(Function &function, KernelInterface *interface, bool rowWorkGroups) {
  if (!interface) {
    for (const Instruction &instruction : instructions(function))
      if (const Builtin *entry = builtinOf(instruction); entry && entry->kind == BuiltinKind::Query)
        return errorAt(locationOf(instruction),
                       "'" + entry->name + "' needs a kernel's argument block, so '" +
                           function.getName() + "' cannot be exported for Vulkan");
    return Error::success();
  }
  IRBuilder<> builder(function.getContext());
  ShaderQueries queries(builder, *interface, rowWorkGroups);
  replaceQueries(function, builder, [&](const Builtin &entry, unsigned dimension) {
    return queries.answer(entry.id, dimension);
  });
  return Error::success();
}

} // namespace lanewise::spirv

// The operations of the gpu dialect that run on the device.
#include "frontend/mlir/Operations.h"
#include "ir/Builtins.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace lanewise::mlir {
namespace {

/// In the numbering of nvptx.
constexpr unsigned constantSpace = 4;
constexpr unsigned localAndGlobalMemory = 3;

std::optional<BuiltinId> queryOf(StringRef name) {
  return StringSwitch<std::optional<BuiltinId>>(name)
      .Case("thread_id", BuiltinId::LocalId)
      .Case("block_id", BuiltinId::GroupId)
      .Case("global_id", BuiltinId::GlobalId)
      .Case("block_dim", BuiltinId::LocalSize)
      .Case("grid_dim", BuiltinId::NumGroups)
      .Case("lane_id", BuiltinId::SubGroupLocalId)
      .Case("subgroup_id", BuiltinId::SubGroupId)
      .Case("subgroup_size", BuiltinId::MaxSubGroupSize)
      .Case("num_subgroups", BuiltinId::NumSubGroups)
      .Default(std::nullopt);
}

/// Applies `expand` to each scalar of `value`. It gets floats, and integers of 32 or 64 bits.
Value *onScalars(IRBuilderBase &builder, Value *value, bool isSigned,
                 function_ref<Value *(Value *)> expand) {
  Type *type = value->getType();
  if (isa<FixedVectorType>(type))
    return forEachElement(builder, value, type, [&](ArrayRef<Value *> parts) {
      return onScalars(builder, parts[0], isSigned, expand);
    });
  if (type->isHalfTy() || type->isFloatTy() || type->isDoubleTy())
    return expand(value);
  if (!type->isIntegerTy() || type->getIntegerBitWidth() > 64)
    return nullptr;
  Type *wide = builder.getIntNTy(type->getIntegerBitWidth() > 32 ? 64 : 32);
  return builder.CreateTrunc(expand(builder.CreateIntCast(value, wide, isSigned)), type);
}

Value *exchange(IRBuilderBase &builder, BuiltinId id, Value *value, Value *lane) {
  return onScalars(builder, value, false, [&](Value *scalar) {
    return createBuiltinCall(builder, id, ArrayRef({scalar, lane}).take_front(lane ? 2 : 1));
  });
}

/// `gpu.shuffle` and `gpu.rotate`: the value of another lane, and whether both lanes take part.
Value *shuffle(IRBuilderBase &builder, const Operation &operation, CallInst &call) {
  Value *lane = createBuiltinCall(builder, BuiltinId::SubGroupLocalId);
  const StringRef mode = operation.keyword("mode");
  Value *width = mode.empty() ? builder.getInt32(operation.number("width", 1)) : call.getOperand(2);
  Value *source =
      mode.empty() ? builder.getInt32(operation.number("offset", 0)) : call.getOperand(1);
  if (mode.empty())
    source = builder.CreateURem(builder.CreateAdd(lane, source), width);
  else if (mode == "xor")
    source = builder.CreateXor(lane, source);
  else if (mode == "up")
    source = builder.CreateSub(lane, source);
  else if (mode == "down")
    source = builder.CreateAdd(lane, source);
  Value *isValid =
      builder.CreateAnd(builder.CreateICmpULT(lane, width), builder.CreateICmpULT(source, width));
  Value *value = exchange(builder, BuiltinId::SubGroupShuffle, call.getOperand(0),
                          builder.CreateSelect(isValid, source, lane));
  if (!value)
    return nullptr;
  return builder.CreateInsertValue(
      builder.CreateInsertValue(PoisonValue::get(call.getType()), value, 0), isValid, 1);
}

/// Calls a reduction of OpenCL C, such as `work_group_reduce_add`, which the importer expands.
Value *callOpenCL(IRBuilderBase &builder, const std::string &name, Value *value, bool isSigned,
                  uint64_t clusterSize) {
  Type *type = value->getType();
  const bool isWide = type->getScalarSizeInBits() == 64;
  const char *letters = type->isHalfTy()            ? "Dh"
                        : type->isFloatingPointTy() ? (isWide ? "d" : "f")
                        : isSigned                  ? (isWide ? "l" : "i")
                                                    : (isWide ? "m" : "j");
  SmallVector<Value *, 2> operands{value};
  if (clusterSize != 0)
    operands.push_back(builder.getInt32(clusterSize));
  const std::string symbol =
      formatv("_Z{0}{1}{2}{3}", name.size(), name, letters, clusterSize != 0 ? "j" : "");
  const auto types = map_to_vector(operands, [](Value *operand) { return operand->getType(); });
  return builder.CreateCall(builder.GetInsertBlock()->getModule()->getOrInsertFunction(
                                symbol, FunctionType::get(type, types, false)),
                            operands);
}

/// Turns the bits of floats into signed integers of the same order, with -0 below 0, and back.
Value *flipNegatives(IRBuilderBase &builder, Value *bits) {
  Value *sign = builder.CreateAShr(bits, bits->getType()->getIntegerBitWidth() - 1);
  return builder.CreateXor(bits, builder.CreateLShr(sign, 1));
}

Value *reduce(IRBuilderBase &builder, const Operation &operation, Value *value) {
  const uint64_t clusterSize = operation.number("cluster_size", 0);
  const StringRef kind = operation.keyword("op");
  if (operation.number("cluster_stride", 1) != 1)
    return nullptr;
  const std::string name = (operation.name == "gpu.all_reduce" ? "work_group_reduce_"
                            : clusterSize != 0                 ? "sub_group_clustered_reduce_"
                                                               : "sub_group_non_uniform_reduce_") +
                           kind.take_front(3).str();
  const bool isSigned = !kind.ends_with("ui");
  const auto combine = [&](Value *scalar) {
    return callOpenCL(builder, name, scalar, isSigned, clusterSize);
  };
  if (kind != "minimumf" && kind != "maximumf")
    return onScalars(builder, value, isSigned, combine);
  // A NaN must win, so it becomes the first or last integer, which is a NaN again on the way back.
  return onScalars(builder, value, isSigned, [&](Value *scalar) {
    const unsigned bits = scalar->getType()->getScalarSizeInBits();
    Value *winner = builder.getInt(kind == "minimumf" ? APInt::getSignedMinValue(bits)
                                                      : APInt::getSignedMaxValue(bits));
    Value *key = flipNegatives(builder, builder.CreateBitCast(scalar, winner->getType()));
    key = builder.CreateSelect(builder.CreateFCmpUNO(scalar, scalar), winner, key);
    key = onScalars(builder, key, isSigned, combine);
    return builder.CreateBitCast(flipNegatives(builder, key), scalar->getType());
  });
}

/// With the promotions of C, which MLIR leaves to the lowering.
Value *print(IRBuilderBase &builder, const Operation &operation, CallInst &call) {
  SmallVector<Value *> operands{builder.CreateGlobalString(
      unquoted(operation.find("format").value_or("")), "format", constantSpace)};
  for (Value *operand : call.args()) {
    Type *type = operand->getType();
    if (type->isHalfTy())
      operand = builder.CreateFPExt(operand, builder.getFloatTy());
    else if (type->isIntegerTy() && type->getIntegerBitWidth() < 32)
      operand = builder.CreateIntCast(operand, builder.getInt32Ty(), !type->isIntegerTy(1));
    operands.push_back(operand);
  }
  // By its name in C, since a builtin's declaration is already in the spaces of kernel IR.
  auto *type = FunctionType::get(builder.getInt32Ty(), operands[0]->getType(), /*isVarArg=*/true);
  return builder.CreateCall(call.getModule()->getOrInsertFunction("printf", type), operands);
}

} // namespace

Value *expandGpu(IRBuilderBase &builder, const Operation &operation, CallInst &call) {
  const StringRef name = StringRef(operation.name).split('.').second;
  if (const std::optional<BuiltinId> query = queryOf(name)) {
    SmallVector<Value *, 1> operands;
    if (const StringRef axis = operation.keyword("dimension"); !axis.empty())
      operands.push_back(builder.getInt32(axis[0] - 'x'));
    return builder.CreateZExt(createBuiltinCall(builder, *query, operands), call.getType());
  }
  if (name == "barrier")
    return createBuiltinCall(builder, BuiltinId::Barrier, builder.getInt32(localAndGlobalMemory));
  if (name == "shuffle" || name == "rotate")
    return shuffle(builder, operation, call);
  if (name == "subgroup_broadcast")
    return call.arg_size() == 1
               ? exchange(builder, BuiltinId::SubGroupBroadcastFirst, call.getOperand(0), nullptr)
               : exchange(builder, BuiltinId::SubGroupBroadcast, call.getOperand(0),
                          call.getOperand(1));
  if (name == "subgroup_reduce" || name == "all_reduce")
    return reduce(builder, operation, call.getOperand(0));
  return name == "printf" ? print(builder, operation, call) : nullptr;
}

uint64_t lanesNeeded(const Operation &operation, const CallInst &call) {
  if (operation.name != "gpu.shuffle")
    return std::max(operation.number("width", 0), operation.number("cluster_size", 0));
  const auto *width = dyn_cast<ConstantInt>(call.getArgOperand(2));
  return width ? width->getZExtValue() : 0;
}

} // namespace lanewise::mlir

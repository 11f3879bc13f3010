// What kernel IR cannot express: instructions that the reader does not know, cooperative matrices,
// and arithmetic on floats such as bfloat16. A module with these can be analyzed, but cannot run.
#include "frontend/spirv/Instructions.h"

#include "ir/Components.h"

using namespace llvm;
using enum spv::Op;

namespace lanewise::spirv {
namespace {

/// The operands that may be ids. A literal cannot be told from an id without the opcode's grammar,
/// so for most opcodes these are all. A false match only adds a dependence, which is conservative.
Words idOperands(const Statement &statement) {
  // Literals follow these many ids.
  static constexpr std::pair<spv::Op, size_t> leadingIds[] = {{OpCompositeExtract, 1},
                                                              {OpCompositeInsert, 2},
                                                              {OpCooperativeMatrixLoad, 3},
                                                              {OpCooperativeMatrixStore, 4},
                                                              {OpCooperativeMatrixMulAdd, 3},
                                                              {OpCooperativeMatrixReduce, 1},
                                                              {OpCooperativeMatrixLoadTensor, 3},
                                                              {OpCooperativeMatrixStoreTensor, 3},
                                                              {OpCooperativeMatrixLoadNV, 3},
                                                              {OpCooperativeMatrixStoreNV, 4}};
  for (const auto &[op, count] : leadingIds)
    if (op == statement.op)
      return statement.operands.take_front(count);
  return statement.operands.drop_front(statement.op == OpExtInst ? 2 : 0);
}

bool isValue(Decoder &in, Id id) {
  if (in.locals->contains(id) || in.root.variables.contains(id))
    return true;
  // A variable gets its memory at its first use. A descriptor has it from the start.
  const auto variable = in.variables.find(id);
  return variable != in.variables.end() &&
         is_contained({spv::StorageClass::Private, spv::StorageClass::Workgroup},
                      in.typeOf(variable->second->type).storage);
}

/// An unknown result that is as uniform as the operands, as `lw.draw_input` is as its address.
Value *unknownFunctionOf(Decoder &in, ArrayRef<Value *> operands) {
  IRBuilderBase &builder = in.builder;
  const auto scramble = [&](Value *key, Type *type) {
    return in.call(BuiltinId::DrawInput,
                   {builder.CreateIntToPtr(key, builder.getPtrTy(GlobalSpace))}, type);
  };
  Value *key = builder.getInt64(in.at.offset);
  for (Value *operand : operands)
    for (const unsigned index : seq(componentCount(*operand->getType()))) {
      Value *part =
          operand->getType()->isVectorTy() ? builder.CreateExtractElement(operand, index) : operand;
      part = builder.CreateBitCast(part, builder.getIntNTy(part->getType()->getScalarSizeInBits()));
      key = builder.CreateAdd(scramble(key, key->getType()),
                              builder.CreateZExt(part, key->getType()));
    }
  return scramble(key, in.resultType(Numbers::Any));
}

/// Whether the statement converts or computes, as opposed to moving bits.
bool computes(spv::Op op) {
  return (op >= OpConvertFToU && op <= OpQuantizeToF16) ||
         (op >= OpSNegate && op <= OpBitCount && op != OpSelect) || op == OpFma;
}

Handled translateEncodedArithmetic(Decoder &in) {
  const IdValue first = in.itemOf(in.word(0));
  if (!in.typeOf(in.at.type).isEncodedFloat && !first.type->isEncodedFloat)
    return std::nullopt;
  // A float of less than 8 bits is held in a byte, so its bitcasts do not fit.
  if (in.at.op == OpBitcast && CastInst::isBitCastable(first.ir->getType(), in.resultType()))
    return std::nullopt;
  SmallVector<Value *> operands;
  for (const size_t index : seq(in.operandCount()))
    operands.push_back(in.operand(index, Numbers::Any));
  return unknownFunctionOf(in, operands);
}

} // namespace

Value *Decoder::opaqueStatement() {
  if (!require(root.function && (at.type != 0 || at.result == 0), "it cannot stand here"))
    return nullptr;
  SmallVector<Value *> operands;
  for (const Id id : idOperands(at))
    if (isValue(*this, id))
      operands.push_back(itemOf(id).ir);
  return opaque(at.type == 0 ? builder.getVoidTy() : resultType(), operands);
}

Handled translateUnmodelled(Decoder &in) {
  if (!in.root.function || in.at.type == 0)
    return std::nullopt;
  // The number of components that each invocation holds depends only on the type and the device.
  if (in.at.op == OpCooperativeMatrixLength || in.at.op == OpCooperativeMatrixLengthNV)
    return unknownFunctionOf(in, {});
  const bool isArithmetic = computes(in.at.op) || in.at.op == OpBitcast;
  const bool isGlsl = in.at.op == OpExtInst && in.outline.textOf(in.word(0)) == "GLSL.std.450";
  if ((isArithmetic || isGlsl) &&
      (in.typeOf(in.at.type).isUnmodelled || in.itemOf(in.word(isGlsl ? 2 : 0)).type->isUnmodelled))
    return in.opaqueStatement();
  return isArithmetic ? translateEncodedArithmetic(in) : std::nullopt;
}

} // namespace lanewise::spirv

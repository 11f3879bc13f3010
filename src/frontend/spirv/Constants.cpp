// Constants, and the other declarations outside functions.
#include "frontend/spirv/Instructions.h"
#include "frontend/spirv/Module.h"
#include "frontend/spirv/Variables.h"

#include "ir/ImageCalls.h"

using namespace llvm;
using enum spv::Op;
using spv::Decoration;

namespace lanewise::spirv {
namespace {

Value *scalarConstant(Decoder &in) {
  const bool isBool = in.at.op != OpConstant && in.at.op != OpSpecConstant;
  Type *type = in.resultType(isBool ? Numbers::Bools : Numbers::Any);
  if (!in.require(!type->isVectorTy(), "the result is not a scalar"))
    return nullptr;
  const unsigned width = type->getScalarSizeInBits();
  uint64_t bits = in.at.op == OpConstantTrue || in.at.op == OpSpecConstantTrue;
  if (!isBool)
    bits = in.word(0) | (width == 64 ? uint64_t(in.word(1)) << 32 : 0);
  if (const auto id = in.outline.literal(in.at.result, Decoration::SpecId);
      id && in.specializations.contains(*id))
    bits = in.specializations.at(*id);
  const APInt number(width, width == 1 ? bits != 0 : bits, false, /*implicitTrunc=*/true);
  return in.builder.CreateBitCast(in.builder.getInt(number), type);
}

bool isUnmodelledOperation(Decoder &in) {
  return in.at.op == OpCooperativeMatrixLength || in.at.op == OpCooperativeMatrixLengthNV ||
         (in.at.op == OpFConvert &&
          (in.typeOf(in.at.type).isEncodedFloat || in.item(0).type->isEncodedFloat));
}

Value *constantOperation(Decoder &in) {
  const auto op = spv::Op(in.word(0));
  // These ranges of opcodes cover every operation that SPIR-V allows in OpSpecConstantOp.
  if (!in.require((!in.root.function || in.root.constantDepth != 0) &&
                      (op == OpCooperativeMatrixLength || op == OpCooperativeMatrixLengthNV ||
                       (op >= OpAccessChain && op <= OpInBoundsPtrAccessChain) ||
                       (op >= OpVectorShuffle && op <= OpCompositeInsert) ||
                       (op >= OpConvertFToU && op <= OpNot)),
                  "the operation is not supported in a constant"))
    return nullptr;
  in.at.op = op;
  in.at.operands = in.at.operands.drop_front();
  // An operation that is not modelled has no default. `openConstant` computes it where it is used.
  if (!in.root.function && !in.options.toRun && isUnmodelledOperation(in))
    return Constant::getNullValue(in.resultType(Numbers::Any));
  if (!in.require(!in.options.toRun || !isUnmodelledOperation(in),
                  "it is not supported in code that runs"))
    return nullptr;
  translateInstruction(in);
  return nullptr;
}

/// Whether the host can still change the constant, or only the device knows it.
bool isOpen(Decoder &in, const Statement &constant) {
  if (const auto id = in.outline.literal(constant.result, Decoration::SpecId))
    return !in.fixedConstants.contains(*id);
  if (constant.op == OpSpecConstantOp && isUnmodelledOperation(in))
    return true;
  return is_contained({OpSpecConstantOp, OpSpecConstantComposite, OpSpecConstantCompositeReplicate},
                      constant.op) &&
         any_of(in.at.operands, [&](Id id) { return in.isOpen(id); });
}

void declareConstant(Decoder &in, const Statement &statement) {
  if (in.begin(statement))
    translateInstruction(in);
  const auto made = in.constants.find(statement.result);
  if (made != in.constants.end() &&
      in.require(isa<Constant>(made->second.ir), "the operation is not supported in a constant") &&
      isOpen(in, statement))
    made->second.openDefinition = &statement;
}

/// Another declaration with a type is a constant that the reader does not know. It is left open.
void declareUnknown(Decoder &in, const Statement &statement) {
  if (!in.require(!in.options.toRun &&
                      (statement.op > OpPtrDiff || !findOpcode(statement.op)->isKnown),
                  statement.op > OpPtrDiff ? "it is not supported in code that runs"
                                           : "it cannot stand outside a function") ||
      statement.type == 0)
    return;
  const DataType &type = in.typeOf(statement.type);
  if (!in.require(!type.ir->isVoidTy(), "the result cannot be void"))
    return;
  IdValue item = itemFor(UndefValue::get(type.ir), type);
  item.openDefinition = &statement;
  in.define(item);
}

/// The opcodes that `translateConstant` takes.
bool isConstant(spv::Op op) {
  return (op >= OpConstantTrue && op <= OpSpecConstantOp && findOpcode(op)->isKnown) ||
         is_contained({OpUndef, OpConstantSizeOf, OpConstantCompositeReplicate,
                       OpSpecConstantCompositeReplicate},
                      op);
}

} // namespace

void declare(Decoder &in, const Statement &statement) {
  in.current = &statement;
  in.at = statement;
  if (in.at.op == OpVariable || in.at.op == OpUntypedVariable) {
    pointerTo(in, statement);
    in.variables[in.at.result] = &statement;
    // A kernel's constants may hold the addresses of its variables.
    if (in.outline.isKernel && !in.hasFailed())
      in.define(declareGlobal(in, statement));
  } else if (isConstant(in.at.op)) {
    declareConstant(in, statement);
  } else if (!declareType(in) &&
             !is_contained({OpString, OpExtInstImport, OpExtInst, OpExtInstWithForwardRefs,
                            OpDecorationGroup, OpAliasDomainDeclINTEL, OpAliasScopeDeclINTEL,
                            OpAliasScopeListDeclINTEL},
                           in.at.op)) {
    declareUnknown(in, statement);
  }
}

Handled translateConstant(Decoder &in) {
  switch (in.at.op) {
  case OpConstant:
  case OpConstantTrue:
  case OpConstantFalse:
  case OpSpecConstant:
  case OpSpecConstantTrue:
  case OpSpecConstantFalse:
    return scalarConstant(in);
  case OpConstantComposite:
  case OpSpecConstantComposite:
  case OpConstantCompositeReplicate:
  case OpSpecConstantCompositeReplicate:
    return construct(in);
  case OpSpecConstantOp:
    return constantOperation(in);
  case OpConstantSizeOf:
    return ConstantInt::get(in.resultType(Numbers::Integers), in.typeOf(in.word(0)).size, false,
                            true);
  case OpConstantSampler: {
    // In kernel IR a sampler is a call, not a constant. So this keeps the bits, and
    // `Decoder::itemOf` makes the call at each use.
    if (!in.require(in.typeOf(in.at.type).kind == DataType::Sampler && in.word(0) <= 4,
                    "no sampler has such operands"))
      return nullptr;
    const SamplerState state{in.word(1) != 0, Addressing(in.word(0)), Filter(in.word(2) != 0)};
    return in.define({in.builder.getInt32(state.bits()), &in.typeOf(in.at.type)});
  }
  case OpConstantNull:
  case OpUndef:
    if (!in.require(!in.resultType()->isVoidTy(), "the result cannot be void"))
      return nullptr;
    if (in.at.op == OpUndef || in.typeOf(in.at.type).withoutArrays().ir->isTargetExtTy())
      return UndefValue::get(in.resultType());
    return Constant::getNullValue(in.resultType());
  default:
    return std::nullopt;
  }
}

} // namespace lanewise::spirv

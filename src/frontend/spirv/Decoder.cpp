#include "frontend/spirv/Decoder.h"

#include "frontend/spirv/Module.h"
#include "frontend/spirv/Variables.h"
#include "ir/Denormals.h"
#include "ir/ImageCalls.h"
#include "support/Assert.h"
#include "support/Limits.h"

using namespace llvm;

namespace lanewise::spirv {
namespace {

bool isOfClass(const Type &type, Numbers numbers) {
  const bool isBool = type.isIntOrIntVectorTy(1);
  switch (numbers) {
  case Numbers::Bools:
    return isBool;
  case Numbers::Integers:
    return type.isIntOrIntVectorTy() && !isBool;
  case Numbers::Floats:
    return type.isFPOrFPVectorTy();
  case Numbers::Any:
    break;
  }
  return type.isIntOrIntVectorTy() || type.isFPOrFPVectorTy();
}

Type *exampleOf(Numbers numbers, LLVMContext &context) {
  if (numbers == Numbers::Floats)
    return Type::getFloatTy(context);
  return Type::getIntNTy(context, numbers == Numbers::Bools ? 1 : 32);
}

StringRef nounFor(Numbers numbers) {
  constexpr StringLiteral nouns[] = {"a Boolean", "an integer", "a float", "a scalar"};
  return nouns[size_t(numbers)];
}

bool isConversionOfNumber(spv::Op op) {
  using enum spv::Op;
  return (op >= OpConvertFToU && op <= OpFConvert) || op == OpSatConvertSToU ||
         op == OpSatConvertUToS;
}

/// False for the instructions that only move a float or inspect its bits, which do not flush
/// denormals.
bool computesWithFloats(spv::Op op) {
  using enum spv::Op;
  return isConversionOfNumber(op) || (op >= OpFNegate && op <= OpDot) ||
         (op >= OpFOrdEqual && op <= OpFUnordGreaterThanEqual) ||
         is_contained({OpExtInst, OpFma, OpLessOrGreater, OpGroupNonUniformFAdd,
                       OpGroupNonUniformFMul, OpGroupNonUniformFMin, OpGroupNonUniformFMax,
                       OpGroupFAdd, OpGroupFMulKHR, OpGroupFMin, OpGroupFMax},
                      op);
}

} // namespace

Decoder::Decoder(const Outline &outline, const SpirvOptions &options, Module &module)
    : outline(outline), options(options), module(module), context(module.getContext()),
      lines(outline, module, !options.toRun),
      builder(context, ConstantFolder(), IRBuilderCallbackInserter([this](Instruction *made) {
                setOrigin(*made, {at.result, at.offset});
                built.push_back(made);
                charge(1);
              })) {}

std::nullptr_t Decoder::fail(const Twine &text) {
  if (!fault)
    fault.emplace(current, text.str());
  return nullptr;
}

bool Decoder::require(bool holds, const Twine &text) {
  if (!holds)
    fail(text);
  return !fault;
}

bool Decoder::charge(uint64_t amount) {
  work = SaturatingAdd(work, amount);
  return require(work <= limits::spirvOperations,
                 "with its calls inlined and its aggregates taken apart, the module is past the "
                 "limit of " +
                     Twine(limits::spirvOperations) + " operations");
}

Error Decoder::error() const {
  return fault ? outline.errorAt(*fault->first, fault->second) : Error::success();
}

bool Decoder::begin(const Statement &statement) {
  current = &statement;
  at = statement;
  built.clear();
  if (root.function)
    builder.SetCurrentDebugLocation(lines.locate(statement));
  return charge(1 + operandCount() / 16) &&
         require(!options.toRun || isConversionOfNumber(at.op) ||
                     (!outline.decoration(at.result, spv::Decoration::FPRoundingMode) &&
                      !outline.decoration(at.result, spv::Decoration::SaturatedConversion)),
                 "only a conversion can have a rounding mode, or saturate");
}

void Decoder::finish(Value *value) {
  if (!value || fault || at.type == 0 || resultType()->isVoidTy())
    return;
  const DataType &type = typeOf(at.type);
  if (!require(value->getType() == type.ir, "the result type does not fit the operands"))
    return;
  IdValue made = itemFor(applyDenormalMode(value), type);
  // A variable pointer, such as one from OpSelect, no longer says which buffer it points into.
  made.isVolatile = type.kind == DataType::Pointer && outline.hasVolatileMemory &&
                    type.storage == spv::StorageClass::StorageBuffer;
  define(made);
}

Value *Decoder::applyDenormalMode(Value *value) {
  if (computesWithFloats(at.op))
    for (const unsigned width : root.flushedWidths)
      value = flushDenormals(builder, value, width);
  return value;
}

IdValue Decoder::item(size_t index) {
  IdValue item = itemOf(word(index));
  item.ir = applyDenormalMode(item.ir);
  return item;
}

IdValue itemFor(Value *value, const DataType &type) {
  IdValue item{value, &type};
  if (type.kind != DataType::Pointer)
    return item;
  item.pointee = type.element;
  item.holdsDescriptor = !type.ir->isPointerTy();
  if (type.storage == spv::StorageClass::Input || type.storage == spv::StorageClass::Output)
    item.reader = BuiltinId::StageLoad;
  return item;
}

uint32_t Decoder::word(size_t index) {
  require(index < operandCount(), "it has too few operands");
  return index < operandCount() ? at.operands[index] : 0;
}

const DataType &Decoder::typeOf(Id id) {
  if (const auto found = types.find(id); found != types.end())
    return *found->second;
  fail("%" + Twine(id) + " is not a type");
  return typeStore.emplace_back(
      DataType{.kind = DataType::Integer, .ir = builder.getInt32Ty(), .size = 4});
}

IdValue Decoder::itemOf(Id id) {
  for (const auto *items : {locals, &root.variables, &constants}) {
    if (!items || !items->contains(id))
      continue;
    IdValue item = items->at(id);
    if (item.type->kind == DataType::Sampler && isa<ConstantInt>(item.ir) && root.function)
      item.ir = createSampler(builder,
                              *SamplerState::fromBits(cast<ConstantInt>(item.ir)->getZExtValue()));
    if (item.openDefinition && root.function && !options.toRun)
      return openConstant(*this, id);
    return item;
  }
  if (const auto variable = variables.find(id); variable != variables.end() && root.function) {
    const IRBuilderBase::InsertPointGuard guard(builder);
    builder.SetInsertPoint(root.prologue);
    // The variable is hidden while it is declared, in case its initializer refers to it.
    const Statement &statement = *variables.extract(variable).mapped();
    const std::vector<Instruction *> before = std::exchange(built, {});
    const IdValue item = declareGlobal(*this, statement);
    built = before;
    variables[id] = &statement;
    return root.variables[id] = item;
  }
  fail("%" + Twine(id) + " is not a value that is defined here");
  return {PoisonValue::get(builder.getInt32Ty()), &typeOf(0)};
}

Value *Decoder::convertTo(const IdValue &item, Id id, Type *type) {
  // A pointer of the storage class Uniform has a global pointer's type, but for a uniform block its
  // value is in constant memory.
  if (type->isPointerTy() && item.ir->getType()->isPointerTy() && item.type->ir == type)
    return builder.CreateAddrSpaceCast(item.ir, type);
  return require(item.ir->getType() == type, "%" + Twine(id) + " has the wrong type")
             ? item.ir
             : PoisonValue::get(type->isVoidTy() ? builder.getInt32Ty() : type);
}

Value *Decoder::operand(size_t index, Type *type) {
  return convertTo(item(index), word(index), type);
}

Value *Decoder::operand(size_t index, Numbers numbers) {
  Value *value = item(index).ir;
  return require(isOfClass(*value->getType(), numbers),
                 "%" + Twine(word(index)) + " is not " + nounFor(numbers) + " or a vector of them")
             ? value
             : PoisonValue::get(exampleOf(numbers, context));
}

Value *Decoder::operand(size_t index, Numbers numbers, Type *shape) {
  Value *value = operand(index, numbers);
  Type *type = shape->getWithNewType(value->getType()->getScalarType());
  return require(value->getType() == type,
                 "%" + Twine(word(index)) + " has the wrong number of components")
             ? value
             : PoisonValue::get(type);
}

IdValue Decoder::pointer(size_t index) {
  const IdValue place = item(index);
  if (require(place.type->kind == DataType::Pointer && !place.coordinates &&
                  (place.holdsDescriptor || place.ir->getType()->isPointerTy()),
              "%" + Twine(word(index)) + " is not a pointer to memory"))
    return place;
  return {.ir = PoisonValue::get(builder.getPtrTy()), .type = place.type, .pointee = &typeOf(0)};
}

Value *Decoder::integer(size_t index, unsigned bits, bool isSigned) {
  Type *type = builder.getIntNTy(bits);
  return builder.CreateIntCast(operand(index, Numbers::Integers, type), type, isSigned);
}

uint64_t Decoder::constantOf(Id id) {
  const auto found = constants.find(id);
  const auto *number = found == constants.end() ? nullptr : dyn_cast<ConstantInt>(found->second.ir);
  require(number != nullptr, "%" + Twine(id) + " is not a constant integer");
  return number ? number->getZExtValue() : 0;
}

Type *Decoder::resultType(Numbers numbers) {
  return require(isOfClass(*resultType(), numbers),
                 "the result is not " + nounFor(numbers) + " or a vector of them")
             ? resultType()
             : exampleOf(numbers, context);
}

std::nullptr_t Decoder::define(IdValue item) {
  if (fault)
    return nullptr;
  LANEWISE_ASSERT(item.type &&
                      (item.type->kind == DataType::Pointer ||
                       item.type->kind == DataType::Sampler || item.ir->getType() == item.type->ir),
                  "a value other than a pointer or a sampler has the LLVM type of its SPIR-V type");
  if (isa<Instruction>(item.ir) && !item.ir->hasName())
    item.ir->setName(outline.nameOf(at.result));
  (locals ? *locals : constants)[at.result] = item;
  return nullptr;
}

Value *Decoder::call(BuiltinId id, ArrayRef<Value *> operands, Type *result) {
  const Builtin &entry = builtin(id);
  if (entry.kind == BuiltinKind::Stage && options.toRun)
    fail("it can be analyzed and checked, but is not supported in code that runs");
  Value *made = createBuiltinCall(builder, id, operands, result);
  if (entry.kind == BuiltinKind::Stage)
    setOperation(*cast<Instruction>(made), nameOfOpcode(at.op));
  return made;
}

Value *Decoder::opaque(Type *type, ArrayRef<Value *> operands) {
  if (type->isVoidTy())
    return call(BuiltinId::StageEffect, operands);
  if (isOfClass(*type, Numbers::Any))
    return call(BuiltinId::StageOperation, operands, type);
  // The builtin returns only numbers. Any other type is loaded from an address that it returns.
  Value *address = call(BuiltinId::StageOperation, operands, builder.getInt64Ty());
  return builder.CreateLoad(type, builder.CreateIntToPtr(address, builder.getPtrTy(GlobalSpace)));
}

} // namespace lanewise::spirv

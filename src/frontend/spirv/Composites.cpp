// Vectors, matrices, arrays and structures as values.
#include "frontend/spirv/Translator.h"

#include "ir/OperandRules.h"

#include <llvm/ADT/SmallVectorExtras.h>

using namespace llvm;
using enum spv::Op;

namespace lanewise::spirv {
namespace {

Value *partOf(IRBuilderBase &builder, Value *whole, unsigned index) {
  return whole->getType()->isVectorTy() ? builder.CreateExtractElement(whole, index)
                                        : builder.CreateExtractValue(whole, index);
}

Value *withPart(IRBuilderBase &builder, Value *whole, Value *part, unsigned index) {
  return whole->getType()->isVectorTy() ? builder.CreateInsertElement(whole, part, index)
                                        : builder.CreateInsertValue(whole, part, index);
}

Value *assemble(IRBuilderBase &builder, Type *type, ArrayRef<Value *> parts) {
  if (type->isAggregateType() && all_of(parts, IsaPred<Constant>)) {
    const auto known = map_to_vector(parts, [](Value *part) { return cast<Constant>(part); });
    return type->isArrayTy() ? ConstantArray::get(cast<ArrayType>(type), known)
                             : ConstantStruct::get(cast<StructType>(type), known);
  }
  Value *whole = PoisonValue::get(type);
  for (const auto [index, part] : enumerate(parts))
    whole = withPart(builder, whole, part, index);
  return whole;
}

using Columns = SmallVector<Value *, 4>;

Value *vectorOf(IRBuilderBase &builder, ArrayRef<Value *> components) {
  return assemble(builder, FixedVectorType::get(components[0]->getType(), components.size()),
                  components);
}

Value *matrixOf(IRBuilderBase &builder, const Columns &columns) {
  return assemble(builder, ArrayType::get(columns[0]->getType(), columns.size()), columns);
}

Value *scaled(IRBuilderBase &builder, Value *vector, Value *scalar) {
  return builder.CreateFMul(vector,
                            builder.CreateVectorSplat(componentCount(*vector->getType()), scalar));
}

Value *timesVector(IRBuilderBase &builder, const Columns &columns, Value *vector) {
  Value *sum = nullptr;
  for (const auto [index, column] : enumerate(columns)) {
    Value *term = scaled(builder, column, partOf(builder, vector, index));
    sum = sum ? builder.CreateFAdd(sum, term) : term;
  }
  return sum;
}

Columns transposed(IRBuilderBase &builder, const Columns &columns) {
  return map_to_vector<4>(seq(componentCount(*columns[0]->getType())), [&](unsigned row) {
    return vectorOf(builder, map_to_vector(columns, [&](Value *column) {
                      return partOf(builder, column, row);
                    }));
  });
}

} // namespace

Value *Translator::construct() {
  const DataType &type = typeOf(at.type);
  if (type.kind == DataType::Handle && root.function)
    return opaqueStatement();
  if (type.kind == DataType::Handle)
    return UndefValue::get(type.ir);
  if (!require(type.isAggregate() || type.kind == DataType::Vector, "the result has no parts"))
    return nullptr;
  SmallVector<Value *> parts;
  for (size_t index = 0; index < operandCount() && parts.size() <= type.partCount(); ++index) {
    Value *value = item(index).ir;
    if (type.kind == DataType::Vector && value->getType()->isVectorTy())
      for (const unsigned component : seq(componentCount(*value->getType())))
        parts.push_back(partOf(builder, value, component));
    else
      parts.push_back(value);
  }
  const bool fits = parts.size() == type.partCount() && all_of(enumerate(parts), [&](auto part) {
                      return part.value()->getType() == type.part(part.index()).ir;
                    });
  // Folding copies a constant for each part that goes into it.
  const size_t leading = find_if_not(parts, IsaPred<Constant>) - parts.begin();
  if (!require(fits, "the operands do not make up the result type") ||
      !charge(leading == parts.size() ? 0 : leading * parts.size() / 16))
    return nullptr;
  return assemble(builder, type.ir, parts);
}

Value *Translator::insertOrExtract() {
  const bool inserts = at.op == OpCompositeInsert;
  const Item whole = item(inserts);
  if (whole.type->kind == DataType::Handle)
    return opaqueStatement();
  const DataType *type = whole.type;
  SmallVector<Value *> levels{whole.ir};
  const bool isInMemory = !inserts && root.keptValues.contains(whole.ir);
  Item place = isInMemory ? root.keptValues.lookup(whole.ir).place : Item();
  const Words indices = at.operands.drop_front(std::min<size_t>(1 + inserts, operandCount()));
  for (const auto [depth, index] : enumerate(indices)) {
    if (!require((type->isAggregate() || type->kind == DataType::Vector) &&
                     index < type->partCount(),
                 "the type has no part " + Twine(index)) ||
        !charge(inserts && isa<Constant>(levels.back()) ? type->partCount() / 4 : 0))
      return nullptr;
    type = &type->part(index);
    if (isInMemory)
      place = step(place, builder.getInt64(index), true);
    else if (!inserts || depth + 1 < indices.size())
      levels.push_back(partOf(builder, levels.back(), index));
  }
  if (!inserts)
    return isInMemory ? loadValue(place, std::nullopt) : levels.back();
  Value *part = operand(0, type->ir);
  for (const uint32_t index : reverse(indices))
    part = withPart(builder, levels.pop_back_val(), part, index);
  return part;
}

Translator::Handled Translator::translateComposite() {
  const auto vector = [&](size_t index) {
    Value *value = operand(index, Numbers::Any);
    return require(value->getType()->isVectorTy(), "%" + Twine(word(index)) + " is not a vector")
               ? value
               : PoisonValue::get(FixedVectorType::get(builder.getInt32Ty(), 2));
  };
  switch (at.op) {
  case OpCompositeConstruct:
    return construct();
  case OpCompositeExtract:
  case OpCompositeInsert:
    return insertOrExtract();
  case OpCopyObject:
  case OpExpectKHR: {
    Item copy = item(0);
    require(copy.type->ir == resultType() && copy.type->kind == typeOf(at.type).kind,
            "the result type is not the operand's");
    return define(copy);
  }
  case OpCopyLogical:
    return operand(0, resultType());
  case OpVectorExtractDynamic: {
    Value *whole = vector(0);
    return builder.CreateExtractElement(whole, integer(1, 32));
  }
  case OpVectorInsertDynamic: {
    Value *whole = vector(0), *part = operand(1, whole->getType()->getScalarType());
    return builder.CreateInsertElement(whole, part, integer(2, 32));
  }
  case OpVectorShuffle: {
    Value *first = vector(0), *second = vector(1);
    const unsigned count = componentCount(*first->getType());
    if (!require(first->getType()->getScalarType() == second->getType()->getScalarType() &&
                     operandCount() == 2 + componentCount(*resultType()),
                 "the result type does not fit the operands"))
      return nullptr;
    SmallVector<int> mask;
    for (const uint32_t index : at.operands.drop_front(2)) {
      mask.push_back(index == UINT32_MAX ? 0 : index);
      if (!require(uint32_t(mask.back()) < count + componentCount(*second->getType()),
                   "the vectors have no component " + Twine(index)))
        return nullptr;
    }
    if (first->getType() == second->getType())
      return builder.CreateShuffleVector(first, second, mask);
    return vectorOf(builder, map_to_vector(mask, [&](unsigned index) {
                      return index < count ? partOf(builder, first, index)
                                           : partOf(builder, second, index - count);
                    }));
  }
  default:
    return std::nullopt;
  }
}

Translator::Handled Translator::translateMatrix() {
  const auto columnsAt = [&](size_t index) {
    const Item matrix = item(index);
    if (!require(matrix.type->kind == DataType::Matrix,
                 "%" + Twine(word(index)) + " is not a matrix"))
      return Columns(2, PoisonValue::get(FixedVectorType::get(builder.getFloatTy(), 2)));
    return map_to_vector<4>(seq(unsigned(matrix.type->count)),
                            [&](unsigned column) { return partOf(builder, matrix.ir, column); });
  };
  const auto rowOf = [](const Columns &columns) {
    return FixedVectorType::get(columns[0]->getType()->getScalarType(), columns.size());
  };
  switch (at.op) {
  case OpTranspose:
    return matrixOf(builder, transposed(builder, columnsAt(0)));
  case OpMatrixTimesScalar: {
    if (item(0).type->kind == DataType::Handle)
      return opaqueStatement();
    Columns columns = columnsAt(0);
    Value *factor = operand(1, rowOf(columns)->getElementType());
    for (Value *&column : columns)
      column = scaled(builder, column, factor);
    return matrixOf(builder, columns);
  }
  case OpMatrixTimesVector: {
    const Columns columns = columnsAt(0);
    return timesVector(builder, columns, operand(1, rowOf(columns)));
  }
  case OpVectorTimesMatrix: {
    const Columns rows = transposed(builder, columnsAt(1));
    return timesVector(builder, rows, operand(0, rowOf(rows)));
  }
  case OpMatrixTimesMatrix: {
    const Columns left = columnsAt(0);
    Columns columns = columnsAt(1);
    if (!require(columns[0]->getType() == rowOf(left), "the matrices do not fit each other"))
      return nullptr;
    for (Value *&column : columns)
      column = timesVector(builder, left, column);
    return matrixOf(builder, columns);
  }
  case OpOuterProduct: {
    const DataType &type = typeOf(at.type);
    if (!require(type.kind == DataType::Matrix, "the result is not a matrix"))
      return nullptr;
    Columns columns(type.count, operand(0, type.element->ir));
    Value *factors = operand(1, rowOf(columns));
    for (auto [index, column] : enumerate(columns))
      column = scaled(builder, column, partOf(builder, factors, index));
    return matrixOf(builder, columns);
  }
  default:
    return std::nullopt;
  }
}

} // namespace lanewise::spirv

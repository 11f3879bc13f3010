// Vectors, matrices, arrays and structures as values.
#include "frontend/spirv/Instructions.h"
#include "frontend/spirv/Memory.h"

#include "ir/Components.h"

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

using MatrixColumns = SmallVector<Value *, 4>;

Value *matrixOf(IRBuilderBase &builder, const MatrixColumns &columns) {
  return assemble(builder, ArrayType::get(columns[0]->getType(), columns.size()), columns);
}

Value *scaled(IRBuilderBase &builder, Value *vector, Value *scalar) {
  return builder.CreateFMul(vector,
                            builder.CreateVectorSplat(componentCount(*vector->getType()), scalar));
}

Value *timesVector(IRBuilderBase &builder, const MatrixColumns &columns, Value *vector) {
  Value *sum = nullptr;
  for (const auto [index, column] : enumerate(columns)) {
    Value *term = scaled(builder, column, partOf(builder, vector, index));
    sum = sum ? builder.CreateFAdd(sum, term) : term;
  }
  return sum;
}

MatrixColumns transposed(IRBuilderBase &builder, const MatrixColumns &columns) {
  return map_to_vector<4>(seq(componentCount(*columns[0]->getType())), [&](unsigned row) {
    return joinComponents(builder, map_to_vector(columns, [&](Value *column) {
                            return partOf(builder, column, row);
                          }));
  });
}

Value *insertOrExtract(Decoder &in) {
  const bool inserts = in.at.op == OpCompositeInsert;
  const IdValue whole = in.item(inserts);
  const DataType *type = whole.type;
  SmallVector<Value *> levels{whole.ir};
  const bool isInMemory = !inserts && in.root.keptValues.contains(whole.ir);
  IdValue place = isInMemory ? in.root.keptValues.lookup(whole.ir).place : IdValue();
  const Words indices = in.at.operands.drop_front(std::min<size_t>(1 + inserts, in.operandCount()));
  for (const auto [depth, index] : enumerate(indices)) {
    if (type->kind == DataType::Handle)
      return in.opaqueStatement();
    if (!in.require((type->isAggregate() || type->kind == DataType::Vector) &&
                        index < type->partCount(),
                    "the type has no part " + Twine(index)) ||
        !in.charge(inserts && isa<Constant>(levels.back()) ? type->partCount() / 4 : 0))
      return nullptr;
    type = &type->part(index);
    if (isInMemory)
      place = pointerToPart(in, place, in.builder.getInt64(index), true);
    else if (!inserts || depth + 1 < indices.size())
      levels.push_back(partOf(in.builder, levels.back(), index));
  }
  if (!inserts)
    return isInMemory ? loadValue(in, place, std::nullopt) : levels.back();
  Value *part = in.operand(0, type->ir);
  for (const uint32_t index : reverse(indices))
    part = withPart(in.builder, levels.pop_back_val(), part, index);
  return part;
}

} // namespace

Value *construct(Decoder &in) {
  const DataType &type = in.typeOf(in.at.type);
  if (type.kind == DataType::Handle && in.root.function)
    return in.opaqueStatement();
  if (type.kind == DataType::Handle)
    return Constant::getNullValue(type.ir);
  if (!in.require(type.isAggregate() || type.kind == DataType::Vector, "the result has no parts"))
    return nullptr;
  SmallVector<Value *> parts;
  for (size_t index = 0; index < in.operandCount() && parts.size() <= type.partCount(); ++index) {
    Value *value = in.item(index).ir;
    if (type.kind == DataType::Vector && value->getType()->isVectorTy())
      for (const unsigned component : seq(componentCount(*value->getType())))
        parts.push_back(partOf(in.builder, value, component));
    else
      parts.push_back(value);
  }
  if (is_contained({OpCompositeConstructReplicate, OpConstantCompositeReplicate,
                    OpSpecConstantCompositeReplicate},
                   in.at.op) &&
      parts.size() == 1 && in.charge(type.partCount()))
    parts.assign(type.partCount(), parts.front());
  const bool fits = parts.size() == type.partCount() && all_of(enumerate(parts), [&](auto part) {
                      return part.value()->getType() == type.part(part.index()).ir;
                    });
  // Inserting leading constants one by one folds to a new constant each time, at quadratic cost.
  const size_t leading = find_if_not(parts, IsaPred<Constant>) - parts.begin();
  if (!in.require(fits, "the operands do not make up the result type") ||
      !in.charge(leading == parts.size() ? 0 : leading * parts.size() / 16))
    return nullptr;
  return assemble(in.builder, type.ir, parts);
}

Handled translateComposite(Decoder &in) {
  IRBuilderBase &builder = in.builder;
  const auto vector = [&](size_t index) {
    Value *value = in.operand(index, Numbers::Any);
    return in.require(value->getType()->isVectorTy(),
                      "%" + Twine(in.word(index)) + " is not a vector")
               ? value
               : PoisonValue::get(FixedVectorType::get(builder.getInt32Ty(), 2));
  };
  if (is_contained({OpVectorExtractDynamic, OpVectorInsertDynamic, OpVectorShuffle}, in.at.op) &&
      (in.item(0).type->isUnmodelled || in.typeOf(in.at.type).isUnmodelled))
    return in.opaqueStatement();
  switch (in.at.op) {
  case OpCompositeConstruct:
  case OpCompositeConstructReplicate:
    return construct(in);
  case OpCompositeExtract:
  case OpCompositeInsert:
    return insertOrExtract(in);
  case OpCopyObject:
  case OpExpectKHR: {
    IdValue copy = in.item(0);
    in.require(copy.type->ir == in.resultType() && copy.type->kind == in.typeOf(in.at.type).kind,
               "the result type is not the operand's");
    return in.define(copy);
  }
  case OpCopyLogical:
    return in.operand(0, in.resultType());
  case OpVectorExtractDynamic: {
    Value *whole = vector(0);
    return builder.CreateExtractElement(whole, in.integer(1, 32));
  }
  case OpVectorInsertDynamic: {
    Value *whole = vector(0), *part = in.operand(1, whole->getType()->getScalarType());
    return builder.CreateInsertElement(whole, part, in.integer(2, 32));
  }
  case OpVectorShuffle: {
    Value *first = vector(0), *second = vector(1);
    const unsigned count = componentCount(*first->getType());
    if (!in.require(first->getType()->getScalarType() == second->getType()->getScalarType() &&
                        in.operandCount() == 2 + componentCount(*in.resultType()),
                    "the result type does not fit the operands"))
      return nullptr;
    SmallVector<int> mask;
    for (const uint32_t index : in.at.operands.drop_front(2)) {
      mask.push_back(index == UINT32_MAX ? 0 : index);
      if (!in.require(uint32_t(mask.back()) < count + componentCount(*second->getType()),
                      "the vectors have no component " + Twine(index)))
        return nullptr;
    }
    if (first->getType() == second->getType())
      return builder.CreateShuffleVector(first, second, mask);
    return joinComponents(builder, map_to_vector(mask, [&](unsigned index) {
                            return index < count ? partOf(builder, first, index)
                                                 : partOf(builder, second, index - count);
                          }));
  }
  default:
    return std::nullopt;
  }
}

Handled translateMatrix(Decoder &in) {
  IRBuilderBase &builder = in.builder;
  const auto columnsAt = [&](size_t index) {
    const IdValue matrix = in.item(index);
    if (!in.require(matrix.type->kind == DataType::Matrix,
                    "%" + Twine(in.word(index)) + " is not a matrix"))
      return MatrixColumns(2, PoisonValue::get(FixedVectorType::get(builder.getFloatTy(), 2)));
    return map_to_vector<4>(seq(unsigned(matrix.type->count)),
                            [&](unsigned column) { return partOf(builder, matrix.ir, column); });
  };
  const auto multiplierType = [](const MatrixColumns &columns) {
    return FixedVectorType::get(columns[0]->getType()->getScalarType(), columns.size());
  };
  switch (in.at.op) {
  case OpTranspose:
    return matrixOf(builder, transposed(builder, columnsAt(0)));
  case OpMatrixTimesScalar: {
    MatrixColumns columns = columnsAt(0);
    Value *factor = in.operand(1, multiplierType(columns)->getElementType());
    for (Value *&column : columns)
      column = scaled(builder, column, factor);
    return matrixOf(builder, columns);
  }
  case OpMatrixTimesVector: {
    const MatrixColumns columns = columnsAt(0);
    return timesVector(builder, columns, in.operand(1, multiplierType(columns)));
  }
  case OpVectorTimesMatrix: {
    const MatrixColumns rows = transposed(builder, columnsAt(1));
    return timesVector(builder, rows, in.operand(0, multiplierType(rows)));
  }
  case OpMatrixTimesMatrix: {
    const MatrixColumns left = columnsAt(0);
    MatrixColumns columns = columnsAt(1);
    if (!in.require(columns[0]->getType() == multiplierType(left),
                    "the matrices do not fit each other"))
      return nullptr;
    for (Value *&column : columns)
      column = timesVector(builder, left, column);
    return matrixOf(builder, columns);
  }
  case OpOuterProduct: {
    const DataType &type = in.typeOf(in.at.type);
    if (!in.require(type.kind == DataType::Matrix, "the result is not a matrix"))
      return nullptr;
    MatrixColumns columns(type.count, in.operand(0, type.element->ir));
    Value *factors = in.operand(1, multiplierType(columns));
    for (auto [index, column] : enumerate(columns))
      column = scaled(builder, column, partOf(builder, factors, index));
    return matrixOf(builder, columns);
  }
  default:
    return std::nullopt;
  }
}

} // namespace lanewise::spirv

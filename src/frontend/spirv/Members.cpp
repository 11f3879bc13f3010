#include "frontend/spirv/Members.h"

using namespace llvm;

namespace lanewise::spirv {
namespace {

Member describeScalar(const DataType &type) {
  if (type.kind == DataType::Float &&
      (type.ir->isHalfTy() || type.ir->isFloatTy() || type.size == 8))
    return {.scalar = ScalarType{ScalarType::Float, unsigned(type.size)}};
  if (type.kind == DataType::Integer || type.kind == DataType::Pointer)
    return {.scalar = ScalarType{type.isSigned ? ScalarType::Signed : ScalarType::Unsigned,
                                 unsigned(type.size)}};
  return Member::ofBytes(type.size);
}

/// The matrix stride lies between columns, or between rows if the matrix is row-major.
Member describeMatrix(const DataType &type, MatrixLayout matrix) {
  const DataType &column = *type.element;
  uint64_t across = matrix.stride != 0 ? matrix.stride : type.stride, down = column.stride;
  if (matrix.isRowMajor && matrix.stride != 0)
    std::swap(across, down);
  Member scalars = Member::arrayOf(describeScalar(*column.element), column.count, down);
  return Member::arrayOf(std::move(scalars), type.count, across);
}

Member describe(const Decoder &in, const DataType &type, MatrixLayout matrix) {
  if (type.kind == DataType::Matrix)
    return describeMatrix(type, matrix);
  if (type.kind == DataType::Vector || type.kind == DataType::Array)
    return Member::arrayOf(describe(in, *type.element, matrix), type.count, type.stride);
  if (type.kind != DataType::Struct)
    return describeScalar(type);
  Member whole;
  for (const auto [index, member] : enumerate(type.members)) {
    Member &part = whole.parts.emplace_back(describe(in, *member.type, member.matrix));
    part.name = in.outline.nameOf(type.id, index);
    part.offset = member.offset;
  }
  return whole;
}

} // namespace

std::optional<Member> describeMembers(const Decoder &in, const DataType &type,
                                      MatrixLayout matrix) {
  if (!in.options.toRun || type.distinctParts > memberLimit)
    return std::nullopt;
  return describe(in, type, matrix);
}

} // namespace lanewise::spirv

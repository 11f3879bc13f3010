#include "frontend/clang/Members.h"

#include "abi/Members.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/RecordLayout.h>

using namespace llvm;

namespace lanewise {
namespace {

/// Whether the record is no more than its bases and its fields, each in bytes of its own.
bool isPlain(const clang::RecordDecl &record) {
  const auto *object = dyn_cast<clang::CXXRecordDecl>(&record);
  return !record.isUnion() && !record.hasFlexibleArrayMember() &&
         !(object && object->isDynamicClass()) &&
         none_of(record.fields(), std::mem_fn(&clang::FieldDecl::isBitField));
}

/// The members of a base, or of a struct without a name, count as those of the struct around it.
void addPart(Member &whole, Member part, StringRef name, uint64_t offset) {
  if (name.empty() && part.isStruct()) {
    for (const Member &inner : part.parts)
      addPart(whole, inner, inner.name, offset + inner.offset);
    return;
  }
  part.name = name;
  part.offset = offset;
  whole.parts.push_back(std::move(part));
}

struct MemberWriter {
  const clang::ASTContext &tree;
  unsigned budget = memberLimit;

  uint64_t sizeOf(clang::QualType type) const {
    return tree.getTypeSizeInChars(type).getQuantity();
  }

  Member arrayOf(clang::QualType element, uint64_t count) {
    return Member::arrayOf(describe(element), count, sizeOf(element));
  }

  Member describe(const clang::RecordDecl &record) {
    const clang::ASTRecordLayout &layout = tree.getASTRecordLayout(&record);
    Member whole;
    if (const auto *object = dyn_cast<clang::CXXRecordDecl>(&record))
      for (const clang::CXXBaseSpecifier &base : object->bases())
        addPart(whole, describe(base.getType()), "",
                layout.getBaseClassOffset(base.getType()->getAsCXXRecordDecl()).getQuantity());
    for (const clang::FieldDecl *field : record.fields())
      addPart(whole, describe(field->getType()), field->getName(),
              layout.getFieldOffset(field->getFieldIndex()) / 8);
    return whole;
  }

  Member describe(clang::QualType type) {
    const uint64_t size = sizeOf(type);
    if (budget == 0 || size == 0)
      return Member::ofBytes(size);
    --budget;
    if (const clang::ConstantArrayType *array = tree.getAsConstantArrayType(type))
      return arrayOf(array->getElementType(), array->getZExtSize());
    if (const auto *vector = type->getAs<clang::VectorType>())
      return arrayOf(vector->getElementType(), vector->getNumElements());
    if (const clang::RecordDecl *record = type->getAsRecordDecl(); record && isPlain(*record))
      return describe(*record->getDefinition());
    if (size <= 8 && type->isRealFloatingType() && !type->isBFloat16Type())
      return {.scalar = ScalarType{ScalarType::Float, unsigned(size)}};
    if (size <= 8 && (type->isIntegralOrEnumerationType() || type->isPointerType()))
      return {.scalar = ScalarType{type->isSignedIntegerOrEnumerationType() ? ScalarType::Signed
                                                                            : ScalarType::Unsigned,
                                   unsigned(size)}};
    return Member::ofBytes(size);
  }
};

} // namespace

void describeMembers(const clang::FunctionDecl &declaration, Function &kernel) {
  if (declaration.getNumParams() != kernel.arg_size())
    return;
  for (auto [parameter, argument] : zip(declaration.parameters(), kernel.args())) {
    const clang::QualType pointee = parameter->getType()->getPointeeType();
    const clang::QualType type = pointee.isNull() ? parameter->getType() : pointee;
    if (!type->isRecordType() || type->isIncompleteType() || type->containsErrors() ||
        type->getAsRecordDecl()->isInvalidDecl())
      continue;
    MemberWriter writer{declaration.getASTContext()};
    setMembers(argument, pointee.isNull() ? writer.describe(type) : writer.arrayOf(type, 0));
  }
}

} // namespace lanewise

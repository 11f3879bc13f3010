#include "frontend/cuda/Describe.h"

#include "abi/Launch.h"
#include "frontend/clang/Members.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>

using namespace llvm;

namespace lanewise {
namespace {

/// OpenCL's name for the type, or nothing. A struct of up to 16 equal scalars counts as a vector,
/// and one of a single member as that member.
std::string baseNameOf(clang::QualType type, const clang::ASTContext &tree) {
  if (type->isIncompleteType())
    return type->isVoidType() ? "void" : "";
  const uint64_t bits = tree.getTypeSize(type);
  if (type->isRealFloatingType())
    return ScalarType{ScalarType::Float, unsigned(std::min<uint64_t>(bits, 64) / 8)}.name();
  if (type->isIntegralOrEnumerationType() && bits <= 64)
    return ScalarType{type->isSignedIntegerOrEnumerationType() ? ScalarType::Signed
                                                               : ScalarType::Unsigned,
                      unsigned(bits / 8)}
        .name();
  const clang::RecordDecl *record = type->getAsRecordDecl();
  if (!record || record->field_empty())
    return "";
  const clang::QualType first = record->fields().begin()->getType();
  const std::string member = baseNameOf(first, tree);
  const uint64_t count = range_size(record->fields());
  const auto isLikeFirst = [&](const clang::FieldDecl *field) {
    return !field->isBitField() && tree.hasSameUnqualifiedType(field->getType(), first);
  };
  if (member.empty() || isDigit(member.back()) || count > 16 ||
      !all_of(record->fields(), isLikeFirst) || count * tree.getTypeSize(first) != bits)
    return "";
  return count == 1 ? member : member + utostr(count);
}

/// One entry for each of `parameterMetadata`.
std::array<Metadata *, parameterMetadata.size()> describe(const clang::VarDecl &declaration,
                                                          StringRef name, clang::QualType element,
                                                          LLVMContext &context) {
  const clang::ASTContext &tree = declaration.getASTContext();
  element = tree.getBaseElementType(element);
  const bool sized = !element->isIncompleteType() && !element->isFunctionType();
  return {
      MDString::get(context, name),
      MDString::get(context, declaration.getType().getAsString(policyOf(tree))),
      MDString::get(context, sized || element->isVoidType() ? baseNameOf(element, tree) : ""),
      ConstantAsMetadata::get(ConstantInt::get(
          Type::getInt64Ty(context), sized ? tree.getTypeSizeInChars(element).getQuantity() : 1))};
}

} // namespace

clang::PrintingPolicy policyOf(const clang::ASTContext &tree) {
  clang::PrintingPolicy policy = tree.getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  policy.AnonymousTagLocations = false;
  return policy;
}

std::string sourceNameOf(const clang::FunctionDecl &function, bool withParameters) {
  const clang::PrintingPolicy policy = policyOf(function.getASTContext());
  std::string name;
  raw_string_ostream out(name);
  function.getNameForDiagnostic(out, policy, /*Qualified=*/true);
  const auto typeOf = [&](const clang::ParmVarDecl *parameter) {
    return parameter->getType().getAsString(policy);
  };
  if (withParameters)
    out << '(' << join(map_range(function.parameters(), typeOf), ", ") << ')';
  return name;
}

void describeKernel(const clang::FunctionDecl &declaration, Function &kernel) {
  std::array<SmallVector<Metadata *>, parameterMetadata.size()> lists;
  for (const clang::ParmVarDecl *parameter : declaration.parameters()) {
    const clang::QualType pointee = parameter->getType()->getPointeeType();
    // The members of a parameter pack share a name.
    const bool isAlone = count_if(declaration.parameters(), [&](const clang::ParmVarDecl *other) {
                           return other->getName() == parameter->getName();
                         }) == 1;
    const auto entries =
        describe(*parameter, isAlone ? parameter->getName() : "",
                 pointee.isNull() ? parameter->getType() : pointee, kernel.getContext());
    for (auto [list, entry] : zip(lists, entries))
      list.push_back(entry);
  }
  for (auto [kind, list] : zip(parameterMetadata, lists))
    kernel.setMetadata(kind, MDNode::get(kernel.getContext(), list));
  describeMembers(declaration, kernel);
}

void describeVariable(const clang::VarDecl &declaration, GlobalVariable &variable) {
  LLVMContext &context = variable.getContext();
  if (any_of(declaration.specific_attrs<clang::AnnotateAttr>(),
             [](const clang::AnnotateAttr *note) { return note->getAnnotation() == "managed"; }))
    variable.setMetadata(managedMetadata, stringNode(context, ""));
  variable.setMetadata(variableMetadata,
                       MDNode::get(context, describe(declaration, declaration.getName(),
                                                     declaration.getType(), context)));
}

} // namespace lanewise

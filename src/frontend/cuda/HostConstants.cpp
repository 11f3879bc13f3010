#include "frontend/cuda/HostConstants.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>

using namespace llvm;
using namespace clang;

namespace lanewise {
namespace {

/// The variable in `v` or `v.x`, and the field's position.
std::pair<const DeclRefExpr *, std::optional<unsigned>> placeOf(const Expr &expression) {
  const auto *member = dyn_cast<MemberExpr>(expression.IgnoreParens());
  if (!member)
    return {dyn_cast<DeclRefExpr>(expression.IgnoreParens()), std::nullopt};
  const auto *field = dyn_cast<FieldDecl>(member->getMemberDecl());
  if (!field || member->isArrow())
    return {};
  return {dyn_cast<DeclRefExpr>(member->getBase()->IgnoreParens()), field->getFieldIndex()};
}

/// Whether the statement only reads a variable, or binds a reference to const to it.
bool isPlainRead(const Stmt &statement) {
  const auto *cast = dyn_cast<ImplicitCastExpr>(&statement);
  return cast && placeOf(*cast->getSubExpr()).first &&
         (cast->getCastKind() == CK_LValueToRValue ||
          (cast->getCastKind() == CK_NoOp && cast->getType().isConstQualified()));
}

bool isDim3(QualType type) {
  const RecordDecl *record = type->getAsRecordDecl();
  return record && record->getIdentifier() && record->getName() == "dim3";
}

} // namespace

HostConstants::HostConstants(const ASTContext &tree, ArrayRef<const FunctionDecl *> functions)
    : tree(tree) {
  for (const FunctionDecl *function : functions)
    scan(function->getBody());
}

void HostConstants::scan(const Stmt *statement) {
  if (!statement || isPlainRead(*statement))
    return;
  if (const auto *block = dyn_cast<CompoundStmt>(statement)) {
    scanBlock(*block);
    return;
  }
  if (const auto *use = dyn_cast<DeclRefExpr>(statement))
    escaped.insert(use->getDecl()->getCanonicalDecl());
  const auto *call = dyn_cast<CallExpr>(statement);
  const bool isDirect = call && call->getDirectCallee() && !isa<CXXOperatorCallExpr>(call) &&
                        isa<DeclRefExpr>(call->getCallee()->IgnoreParenImpCasts());
  if (isDirect)
    calls[call->getDirectCallee()->getCanonicalDecl()].push_back(call);
  for (const Stmt *child : statement->children())
    if (!isDirect || child != call->getCallee())
      scan(child);
}

void HostConstants::scanBlock(const CompoundStmt &block) {
  SmallPtrSet<const Decl *, 8> declared;
  for (const Stmt *statement : block.body()) {
    if (const auto *declarations = dyn_cast<DeclStmt>(statement))
      for (const Decl *each : declarations->decls())
        if (const auto *variable = dyn_cast<VarDecl>(each); variable && variable->hasLocalStorage())
          declared.insert(variable);
    const auto *assignment = dyn_cast<clang::BinaryOperator>(statement);
    if (assignment && assignment->getOpcode() == BO_Assign)
      if (const auto [use, member] = placeOf(*assignment->getLHS());
          use && declared.contains(use->getDecl())) {
        assignments[use->getDecl()].push_back({member, assignment});
        statement = assignment->getRHS();
      }
    scan(statement);
  }
}

HostConstants::Result HostConstants::valueOf(const Expr &expression, Member member) {
  const std::pair key(&expression, member.value_or(~0U));
  if (const auto [entry, isNew] = results.try_emplace(key); !isNew)
    return entry->second;
  Result result = expression.isValueDependent() ? Result() : evaluate(expression, member);
  if (const QualType type = expression.getType(); result && !member) {
    if (!type->isIntegralOrEnumerationType())
      return std::nullopt;
    result = type->isBooleanType() ? APSInt(APInt(1, !result->isZero()))
                                   : result->extOrTrunc(tree.getIntWidth(type));
    result->setIsSigned(type->isSignedIntegerOrEnumerationType());
  }
  return results[key] = result;
}

void HostConstants::assuming(const Expr &expression, const APSInt &value,
                             function_ref<void()> action) {
  const Result known = valueOf(expression);
  const auto *use = dyn_cast<DeclRefExpr>(expression.IgnoreParenImpCasts());
  const Decl *variable = use ? use->getDecl()->getCanonicalDecl() : nullptr;
  if (known || !variable || escaped.contains(variable) || assignments.contains(variable)) {
    if (!known || APSInt::isSameValue(*known, value))
      action();
    return;
  }
  auto outer = std::exchange(results, decltype(results)());
  assumed[variable] = value;
  action();
  assumed.erase(variable);
  results = std::move(outer);
}

HostConstants::Result HostConstants::evaluate(const Expr &expression, Member member) {
  if (member ? !isDim3(expression.getType()) : !expression.getType()->isIntegralOrEnumerationType())
    return std::nullopt;
  if (Expr::EvalResult folded; !member && expression.EvaluateAsInt(folded, tree))
    return folded.Val.getInt();
  if (const auto *cast = dyn_cast<CastExpr>(&expression))
    return valueOf(*cast->getSubExpr(), member);
  if (const Expr *inner = expression.IgnoreParens()->IgnoreImplicit(); inner != &expression)
    return valueOf(*inner, member);
  if (const auto *omitted = dyn_cast<CXXDefaultArgExpr>(&expression))
    return valueOf(*omitted->getExpr(), member);
  if (const auto [use, field] = placeOf(expression); use && !(field && member))
    return !field || isDim3(use->getType()) ? valueOfVariable(*use, field ? field : member)
                                            : std::nullopt;
  if (const auto *made = dyn_cast<CXXConstructExpr>(&expression); made && member) {
    if (made->getNumArgs() == 3)
      return valueOf(*made->getArg(*member));
    return made->getNumArgs() == 1 ? valueOf(*made->getArg(0), member) : std::nullopt;
  }
  if (const auto *choice = dyn_cast<ConditionalOperator>(&expression)) {
    const Result condition = valueOf(*choice->getCond());
    return condition
               ? valueOf(*(condition->isZero() ? choice->getFalseExpr() : choice->getTrueExpr()),
                         member)
               : std::nullopt;
  }
  if (const auto *operation = dyn_cast<clang::BinaryOperator>(&expression); operation && !member)
    return valueOfOperator(*operation);
  const auto *call = dyn_cast<CallExpr>(&expression);
  return call && !member ? valueOfCall(*call) : std::nullopt;
}

HostConstants::Result HostConstants::valueOfVariable(const DeclRefExpr &use, Member member) {
  const auto *variable = dyn_cast<VarDecl>(use.getDecl()->getCanonicalDecl());
  if (!variable)
    return std::nullopt;
  if (const auto known = assumed.find(variable); known != assumed.end())
    return known->second;
  const QualType type = variable->getType();
  const bool isConst = type.getNonReferenceType().isConstQualified();
  if (type.isVolatileQualified() ||
      (!isConst &&
       (escaped.contains(variable) || type->isReferenceType() || !variable->hasLocalStorage())))
    return std::nullopt;
  if (const auto *parameter = dyn_cast<ParmVarDecl>(variable))
    return valueOfParameter(*parameter, member);
  const std::vector<Assignment> own = assignments.lookup(variable);
  // A lambda may run after a later assignment.
  if (!own.empty() && use.refersToEnclosingVariableOrCapture())
    return std::nullopt;
  for (const Assignment &assignment : reverse(own))
    if (assignment.member == member && tree.getSourceManager().isBeforeInTranslationUnit(
                                           assignment.statement->getEndLoc(), use.getLocation()))
      return valueOf(*assignment.statement->getRHS());
  const Expr *initial = variable->getAnyInitializer();
  return initial ? valueOf(*initial, member) : std::nullopt;
}

HostConstants::Result HostConstants::valueOfParameter(const ParmVarDecl &parameter, Member member) {
  const auto *function = dyn_cast<FunctionDecl>(parameter.getDeclContext());
  if (!function || escaped.contains(function->getCanonicalDecl()))
    return std::nullopt;
  Result common;
  for (const CallExpr *call : calls.lookup(function->getCanonicalDecl())) {
    const unsigned position = parameter.getFunctionScopeIndex();
    const Result passed =
        position < call->getNumArgs() ? valueOf(*call->getArg(position), member) : std::nullopt;
    if (!passed || (common && !APSInt::isSameValue(*common, *passed)))
      return std::nullopt;
    common = passed;
  }
  return common;
}

HostConstants::Result HostConstants::valueOfOperator(const clang::BinaryOperator &operation) {
  const Result left = valueOf(*operation.getLHS()), right = valueOf(*operation.getRHS());
  if (!left || !right || operation.isAssignmentOp())
    return std::nullopt;
  if (operation.isShiftOp()) {
    const unsigned distance = right->getLimitedValue(left->getBitWidth());
    return operation.getOpcode() == BO_Shl ? *left << distance : *left >> distance;
  }
  // C's conversions have given the operands of the operators below one type.
  switch (operation.getOpcode()) {
  case BO_Add:
    return *left + *right;
  case BO_Sub:
    return *left - *right;
  case BO_Mul:
    return *left * *right;
  case BO_Div:
    return right->isZero() ? Result() : *left / *right;
  case BO_Rem:
    return right->isZero() ? Result() : *left % *right;
  case BO_And:
    return *left & *right;
  case BO_LT:
    return APSInt::get(*left < *right);
  case BO_GT:
    return APSInt::get(*left > *right);
  case BO_LE:
    return APSInt::get(*left <= *right);
  case BO_GE:
    return APSInt::get(*left >= *right);
  case BO_EQ:
    return APSInt::get(*left == *right);
  case BO_NE:
    return APSInt::get(*left != *right);
  default:
    return std::nullopt;
  }
}

/// Knows `min` and `max` of the system headers, and functions such as `ceil_div` whose body is one
/// `return`.
HostConstants::Result HostConstants::valueOfCall(const CallExpr &call) {
  const FunctionDecl *callee = call.getDirectCallee();
  if (!callee || !callee->getIdentifier())
    return std::nullopt;
  if (tree.getSourceManager().isInSystemHeader(callee->getLocation())) {
    const bool isMin = callee->getName() == "min";
    if (call.getNumArgs() != 2 || !(isMin || callee->getName() == "max"))
      return std::nullopt;
    const Result left = valueOf(*call.getArg(0)), right = valueOf(*call.getArg(1));
    if (!left || !right || left->isSigned() != right->isSigned())
      return std::nullopt;
    return (APSInt::compareValues(*left, *right) < 0) == isMin ? left : right;
  }
  const auto *body = dyn_cast_or_null<CompoundStmt>(callee->getBody());
  const auto *only = body && body->size() == 1 ? dyn_cast<ReturnStmt>(body->body_front()) : nullptr;
  return only && only->getRetValue() && !isa<CXXMethodDecl>(callee) ? valueOf(*only->getRetValue())
                                                                    : std::nullopt;
}

} // namespace lanewise

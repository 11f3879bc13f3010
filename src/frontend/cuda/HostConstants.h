// Finds the values that host code passes to a launch, where they are the same in every run:
//
//     int threads = 256;              // not const, but never changed
//     dim3 block; block.x = threads;  // assigned in straight-line code
//     k<<<(n + threads - 1) / threads, block>>>(p, n);
//
// A parameter such as `n` has a value if every call in the file passes the same one.
#pragma once

#include <clang/AST/Expr.h>
#include <llvm/ADT/DenseSet.h>

#include <optional>

namespace lanewise {

class HostConstants {
public:
  /// `functions` are all that may use the variables and call the functions that are asked about.
  HostConstants(const clang::ASTContext &tree,
                llvm::ArrayRef<const clang::FunctionDecl *> functions);

  /// The value of an integer expression or, with a `member`, of that field of a `dim3`.
  std::optional<llvm::APSInt> valueOf(const clang::Expr &expression,
                                      std::optional<unsigned> member = std::nullopt);

  /// Calls `action` unless the expression is known to have another value. If it is a variable that
  /// never changes, it has this value meanwhile, as in `if (threads == 64) k<64><<<1,
  /// threads>>>()`.
  void assuming(const clang::Expr &expression, const llvm::APSInt &value,
                llvm::function_ref<void()> action);

private:
  using Result = std::optional<llvm::APSInt>;
  using Member = std::optional<unsigned>;
  struct Assignment {
    Member member;
    const clang::BinaryOperator *statement;
  };

  void scan(const clang::Stmt *statement);
  void scanBlock(const clang::CompoundStmt &block);
  Result evaluate(const clang::Expr &expression, Member member);
  Result valueOfVariable(const clang::DeclRefExpr &use, Member member);
  Result valueOfParameter(const clang::ParmVarDecl &parameter, Member member);
  Result valueOfOperator(const clang::BinaryOperator &operation);
  Result valueOfCall(const clang::CallExpr &call);

  const clang::ASTContext &tree;
  /// Variables that may change in any other way than by `assignments`, and functions that may be
  /// called in any other way than by `calls`.
  llvm::DenseSet<const clang::Decl *> escaped;
  /// The statements `v = ...;` and `v.x = ...;` in the block that declares `v`, in order.
  llvm::DenseMap<const clang::Decl *, std::vector<Assignment>> assignments;
  llvm::DenseMap<const clang::Decl *, std::vector<const clang::CallExpr *>> calls;
  llvm::DenseMap<const clang::Decl *, llvm::APSInt> assumed;
  /// An expression is entered with no value, which ends a recursion.
  llvm::DenseMap<std::pair<const clang::Expr *, unsigned>, Result> results;
};

} // namespace lanewise

#include "frontend/cuda/Launches.h"

#include "frontend/clang/SyntaxTree.h"
#include "frontend/cuda/HostConstants.h"

#include <clang/AST/ExprCXX.h>

#include <set>

using namespace llvm;

namespace lanewise {
namespace {

KnownLaunch::Number numberOf(const std::optional<APSInt> &value) {
  return value ? KnownLaunch::Number(value->extOrTrunc(64).getZExtValue()) : std::nullopt;
}

/// Walks host code, but not the branches that a constant condition turns off.
struct LaunchFinder {
  void visit(const clang::Stmt *statement) {
    if (const auto *branch = dyn_cast_or_null<clang::IfStmt>(statement);
        branch && branch->getCond()) {
      visitIf(*branch);
    } else if (const auto *choice = dyn_cast_or_null<clang::SwitchStmt>(statement)) {
      visitSwitch(*choice);
    } else if (statement) {
      for (const clang::Stmt *child : statement->children())
        visit(child);
      if (const auto *call = dyn_cast<clang::CUDAKernelCallExpr>(statement))
        addLaunch(*call);
    }
  }

  void visitIf(const clang::IfStmt &branch) {
    const std::optional<APSInt> holds = constants.valueOf(*branch.getCond());
    const auto *test = dyn_cast<clang::BinaryOperator>(branch.getCond()->IgnoreParenImpCasts());
    const std::optional<APSInt> other = test && test->getOpcode() == clang::BO_EQ
                                            ? constants.valueOf(*test->getRHS())
                                            : std::nullopt;
    if (other)
      constants.assuming(*test->getLHS(), *other, [&] { visit(branch.getThen()); });
    else if (!holds || !holds->isZero())
      visit(branch.getThen());
    if (!holds || holds->isZero())
      visit(branch.getElse());
  }

  /// A statement is visited for the nearest label above it, and so not for a case that falls
  /// through.
  void visitSwitch(const clang::SwitchStmt &choice) {
    const clang::CaseStmt *label = nullptr;
    for (const clang::Stmt *statement : choice.getBody()->children()) {
      while (const auto *next = dyn_cast_or_null<clang::SwitchCase>(statement)) {
        label = dyn_cast<clang::CaseStmt>(next);
        statement = next->getSubStmt();
      }
      if (const auto value = label ? constants.valueOf(*label->getLHS()) : std::nullopt)
        constants.assuming(*choice.getCond(), *value, [&] { visit(statement); });
      else
        visit(statement);
    }
  }

  void addLaunch(const clang::CUDAKernelCallExpr &call) {
    if (!call.getDirectCallee() || call.getConfig()->getNumArgs() < 3)
      return;
    KnownLaunch launch;
    for (const unsigned axis : seq(3)) {
      launch.groups[axis] = numberOf(constants.valueOf(*call.getConfig()->getArg(0), axis));
      launch.local[axis] = numberOf(constants.valueOf(*call.getConfig()->getArg(1), axis));
    }
    launch.sharedBytes = {numberOf(constants.valueOf(*call.getConfig()->getArg(2)))};
    for (const clang::Expr *argument : call.arguments()) {
      // A size that is the argument itself takes whatever value is assumed for that.
      const APSInt probe = APSInt::get(997);
      const KnownLaunch::Number value = numberOf(constants.valueOf(*argument));
      if (!value && argument->getType()->isIntegerType())
        constants.assuming(*argument, probe, [&] {
          for (const unsigned axis : seq(3))
            if (!launch.local[axis] &&
                numberOf(constants.valueOf(*call.getConfig()->getArg(1), axis)) == numberOf(probe))
              launch.sizeArguments[axis] = launch.arguments.size();
        });
      launch.arguments.push_back(value);
    }
    launches[call.getDirectCallee()->getCanonicalDecl()].insert(launch);
  }

  HostConstants constants;
  DenseMap<const clang::Decl *, std::set<KnownLaunch>> launches{0};
};

} // namespace

void describeLaunches(const clang::ASTContext &tree,
                      ArrayRef<std::pair<Function *, const clang::FunctionDecl *>> kernels) {
  std::vector<const clang::FunctionDecl *> functions = functionsIn(tree);
  erase_if(functions, [](const clang::FunctionDecl *function) {
    return function->isTemplated() || !function->doesThisDeclarationHaveABody();
  });
  LaunchFinder finder{HostConstants(tree, functions)};
  for (const clang::FunctionDecl *function : functions)
    finder.visit(function->getBody());
  for (const auto &[kernel, declaration] : kernels) {
    auto own = to_vector(finder.launches.lookup(declaration->getCanonicalDecl()));
    // An empty struct has no parameter in the IR, so positions may not agree.
    if (kernel->arg_size() != declaration->getNumParams())
      for (KnownLaunch &launch : own)
        launch = {launch.groups, launch.local, launch.sharedBytes};
    if (!own.empty())
      setKnownLaunches(*kernel, own);
  }
}

} // namespace lanewise

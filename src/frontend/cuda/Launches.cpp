#include "frontend/cuda/Launches.h"

#include "frontend/clang/SyntaxTree.h"
#include "frontend/cuda/HostConstants.h"

#include <clang/AST/ExprCXX.h>

#include <set>

using namespace llvm;

namespace lanewise {
namespace {

using LaunchesByKernel = DenseMap<const clang::Decl *, std::set<KnownLaunch>>;

KnownLaunch::Number numberOf(const std::optional<APSInt> &value) {
  return value ? KnownLaunch::Number(value->extOrTrunc(64).getZExtValue()) : std::nullopt;
}

void collect(const clang::Stmt *statement, HostConstants &constants, LaunchesByKernel &launches) {
  if (!statement)
    return;
  for (const clang::Stmt *child : statement->children())
    collect(child, constants, launches);
  const auto *call = dyn_cast<clang::CUDAKernelCallExpr>(statement);
  if (!call || !call->getDirectCallee() || call->getConfig()->getNumArgs() < 2)
    return;
  KnownLaunch launch;
  for (const unsigned axis : seq(3)) {
    launch.groups[axis] = numberOf(constants.valueOf(*call->getConfig()->getArg(0), axis));
    launch.local[axis] = numberOf(constants.valueOf(*call->getConfig()->getArg(1), axis));
  }
  for (const clang::Expr *argument : call->arguments())
    launch.arguments.push_back(numberOf(constants.valueOf(*argument)));
  launches[call->getDirectCallee()->getCanonicalDecl()].insert(launch);
}

} // namespace

void describeLaunches(const clang::ASTContext &tree,
                      ArrayRef<std::pair<Function *, const clang::FunctionDecl *>> kernels) {
  std::vector<const clang::FunctionDecl *> functions = functionsIn(tree);
  erase_if(functions, [](const clang::FunctionDecl *function) {
    return function->isTemplated() || !function->doesThisDeclarationHaveABody();
  });
  HostConstants constants(tree, functions);
  LaunchesByKernel launches;
  for (const clang::FunctionDecl *function : functions)
    collect(function->getBody(), constants, launches);
  for (const auto &[kernel, declaration] : kernels) {
    auto own = to_vector(launches.lookup(declaration->getCanonicalDecl()));
    // An empty struct has no parameter in the IR, so positions may not agree.
    if (kernel->arg_size() != declaration->getNumParams())
      for (KnownLaunch &launch : own)
        launch.arguments.clear();
    if (!own.empty())
      setKnownLaunches(*kernel, own);
  }
}

} // namespace lanewise

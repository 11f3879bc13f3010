// Clang has neither a flag nor a callback for two of its rules. So the linker's `--wrap` puts the
// functions here in place of two members of `SemaCUDA`, which CMakeLists.txt names too.
#include "frontend/cuda/Leniency.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/SemaCUDA.h>

using namespace clang;

#define CHECK_INITIALIZER "_ZN5clang8SemaCUDA23checkAllowedInitializerEPNS_7VarDeclE"
#define ADD_ATTRIBUTES                                                                             \
  "_ZN5clang8SemaCUDA23maybeAddHostDeviceAttrsEPNS_12FunctionDeclERKNS_12LookupResultE"

namespace lanewise {

void realCheckInitializer(SemaCUDA &, VarDecl &) __asm__("__real_" CHECK_INITIALIZER);
void checkInitializer(SemaCUDA &, VarDecl &) __asm__("__wrap_" CHECK_INITIALIZER);
void realAddAttributes(SemaCUDA &, FunctionDecl &,
                       const LookupResult &) __asm__("__real_" ADD_ATTRIBUTES);
void addAttributes(SemaCUDA &, FunctionDecl &,
                   const LookupResult &) __asm__("__wrap_" ADD_ATTRIBUTES);

namespace {

bool hasOwnSpace(const FunctionDecl &function) {
  return function.hasAttr<CUDAHostAttr>() || function.hasAttr<CUDADeviceAttr>() ||
         function.hasAttr<CUDAGlobalAttr>();
}

/// The only earlier declaration with the function's signature, or null.
FunctionDecl *earlierDeclaration(Sema &sema, FunctionDecl &function, const LookupResult &earlier) {
  FunctionDecl *found = nullptr;
  for (NamedDecl *named : earlier)
    if (FunctionDecl *old = named->getAsFunction();
        old && !sema.IsOverload(&function, old, false, /*ConsiderCudaAttrs=*/false) &&
        std::exchange(found, old))
      return nullptr;
  return found;
}

} // namespace

/// A `__shared__` variable may have a type with a default constructor, which is not run. This is
/// how `cuda::barrier` is meant to be declared.
void checkInitializer(SemaCUDA &sema, VarDecl &variable) {
  const Expr *initializer = variable.hasAttr<CUDASharedAttr>() ? variable.getInit() : nullptr;
  const auto *call =
      initializer ? dyn_cast<CXXConstructExpr>(initializer->IgnoreImplicit()) : nullptr;
  if (!call || !call->getConstructor()->isDefaultConstructor() ||
      call->getParenOrBraceRange().isValid())
    realCheckInitializer(sema, variable);
}

/// A definition need not repeat the execution space of its declaration. But our headers give the
/// device its own overloads of C's functions, so `__device__` alone carries over only to a member.
void addAttributes(SemaCUDA &sema, FunctionDecl &function, const LookupResult &earlier) {
  const FunctionDecl *old =
      hasOwnSpace(function) ? nullptr : earlierDeclaration(sema.SemaRef, function, earlier);
  const auto *device = old ? old->getAttr<CUDADeviceAttr>() : nullptr;
  if (device && !device->isImplicit() &&
      (old->hasAttr<CUDAHostAttr>() || (function.getQualifier() && isa<CXXMethodDecl>(function)))) {
    function.addAttr(device->clone(sema.getASTContext()));
    if (const auto *host = old->getAttr<CUDAHostAttr>())
      function.addAttr(host->clone(sema.getASTContext()));
  }
  realAddAttributes(sema, function, earlier);
}

llvm::ArrayRef<const char *> lenientFlags() {
  static constexpr const char *flags[] = {"-Wno-register",
                                          "-Wno-c++11-narrowing",
                                          "-Wno-reserved-user-defined-literal",
                                          "-Wno-unknown-attributes",
                                          "-Wno-vla-cxx-extension",
                                          "-Wno-unknown-pragmas",
                                          "-Wno-missing-template-arg-list-after-template-kw",
                                          "-Wno-non-pod-varargs",
                                          "-Wno-return-mismatch",
                                          "-Wno-address-of-temporary",
                                          "-Wno-dynamic-exception-spec",
                                          "-Wno-invalid-constexpr",
                                          "-Wno-invalid-specialization",
                                          "-Wno-pass-failed"};
  return flags;
}

} // namespace lanewise

// Clang has neither a flag nor a callback for some rules in which it differs from nvcc. So the
// linker's `--wrap` puts the functions here in place of clang's own, which CMakeLists.txt names
// too.
#include "frontend/cuda/Leniency.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/SemaCUDA.h>
#include <llvm/Support/xxhash.h>

using namespace clang;

#define CHECK_INITIALIZER "_ZN5clang8SemaCUDA23checkAllowedInitializerEPNS_7VarDeclE"
#define ADD_ATTRIBUTES                                                                             \
  "_ZN5clang8SemaCUDA23maybeAddHostDeviceAttrsEPNS_12FunctionDeclERKNS_12LookupResultE"
#define CHECK_CALL "_ZN5clang8SemaCUDA9CheckCallENS_14SourceLocationEPNS_12FunctionDeclE"
#define NUMBER_LAMBDA "_ZN5clang13CXXRecordDecl18setLambdaNumberingENS0_15LambdaNumberingE"

namespace lanewise {

void realCheckInitializer(SemaCUDA &, VarDecl &) __asm__("__real_" CHECK_INITIALIZER);
void checkInitializer(SemaCUDA &, VarDecl &) __asm__("__wrap_" CHECK_INITIALIZER);
void realAddAttributes(SemaCUDA &, FunctionDecl &,
                       const LookupResult &) __asm__("__real_" ADD_ATTRIBUTES);
void addAttributes(SemaCUDA &, FunctionDecl &,
                   const LookupResult &) __asm__("__wrap_" ADD_ATTRIBUTES);
bool realCheckCall(SemaCUDA &, SourceLocation, FunctionDecl &) __asm__("__real_" CHECK_CALL);
bool checkCall(SemaCUDA &, SourceLocation, FunctionDecl &) __asm__("__wrap_" CHECK_CALL);
void realNumberLambda(CXXRecordDecl &,
                      CXXRecordDecl::LambdaNumbering) __asm__("__real_" NUMBER_LAMBDA);
void numberLambda(CXXRecordDecl &, CXXRecordDecl::LambdaNumbering) __asm__("__wrap_" NUMBER_LAMBDA);

namespace {

/// A hash of where the token is written, and of where each macro that brought it here is. It is
/// positive, and has 30 bits.
unsigned numberOfPlace(SourceLocation place, const SourceManager &sources) {
  std::string path;
  for (;; place = sources.getImmediateExpansionRange(place).getBegin()) {
    const SourceLocation written = sources.getSpellingLoc(place);
    const auto [file, offset] = sources.getDecomposedLoc(written);
    // Only the host's pass sees the byte-order mark of the main file.
    const bool hasMark = sources.getBufferData(file).starts_with("\xef\xbb\xbf");
    if (sources.getFileEntryRefForID(file) && !sources.isWrittenInScratchSpace(written))
      path += std::to_string(offset - (hasMark ? 3 : 0)) + ' ';
    if (place.isFileID())
      return llvm::xxh3_64bits(path) % (1U << 29) + 1;
  }
}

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

/// A function for both sides may call one for the host. That is an error only if a kernel reaches
/// the call, which the verifier of kernel IR finds.
bool checkCall(SemaCUDA &sema, SourceLocation place, FunctionDecl &callee) {
  const FunctionDecl *caller = sema.SemaRef.getCurFunctionDecl(/*AllowLambda=*/true);
  return (caller && sema.IdentifyTarget(caller) == CUDAFunctionTarget::HostDevice &&
          sema.IdentifyTarget(&callee) == CUDAFunctionTarget::Host) ||
         realCheckCall(sema, place, callee);
}

/// A lambda's number is part of the name of a kernel that takes it. Clang counts the lambdas of a
/// function, so one under `#ifndef __CUDA_ARCH__` would make the host launch another's kernel.
void numberLambda(CXXRecordDecl &lambda, CXXRecordDecl::LambdaNumbering numbering) {
  const ASTContext &tree = lambda.getASTContext();
  if (tree.getLangOpts().CUDA && numbering.ManglingNumber != 0) {
    unsigned &number = numbering.ManglingNumber;
    number = numberOfPlace(lambda.getLocation(), tree.getSourceManager());
    // A pack expansion makes several lambdas from one place.
    while (any_of(lambda.getDeclContext()->decls(), [&](const Decl *other) {
      const auto *record = dyn_cast<CXXRecordDecl>(other);
      return record && record != &lambda && record->isLambda() &&
             record->getLambdaManglingNumber() == number;
    }))
      ++number;
    numbering.DeviceManglingNumber = number;
  }
  realNumberLambda(lambda, numbering);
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

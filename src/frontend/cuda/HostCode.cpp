#include "frontend/cuda/HostCode.h"

#include "frontend/clang/SyntaxTree.h"
#include "frontend/cuda/Describe.h"
#include "frontend/cuda/LostLaunches.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace lanewise {
namespace {

/// Each request is a host function with this name and a number, so it is skipped if it has an
/// error.
constexpr StringLiteral requestPrefix = "__lanewise_request_";

const clang::FunctionDecl *patternOf(const clang::FunctionDecl &function) {
  const clang::FunctionDecl *pattern = function.getTemplateInstantiationPattern();
  if (!pattern)
    pattern = function.getDefinition();
  return pattern ? pattern : &function;
}

/// Identifies a function, or the template that it comes from, in each parse of the file.
std::string keyOf(const clang::FunctionDecl &function) {
  std::string name = function.getNameAsString();
  if (StringRef(name).starts_with(requestPrefix))
    return name;
  const clang::FunctionDecl *pattern = function.getTemplateInstantiationPattern();
  if (!pattern)
    pattern = &function;
  return formatv("{0} {1}", locationOf(*pattern), pattern->getNameAsString());
}

bool isKernelInstance(const clang::FunctionDecl &function) {
  return isKernel(function) && function.isTemplateInstantiation() && !function.isTemplated() &&
         function.isUsed() && patternOf(function)->hasBody();
}

std::string describe(const Diagnostic &warning) {
  return formatv("{0}: {1}", warning.location, warning.text);
}

} // namespace

bool isOnlyForHost(const clang::FunctionDecl &function) {
  return !function.hasAttr<clang::CUDAGlobalAttr>() && !function.hasAttr<clang::CUDADeviceAttr>();
}

void HostCode::skip(const clang::FunctionDecl &function, const Diagnostic &error) {
  warnings.try_emplace(keyOf(function), error.location,
                       (isOnlyForHost(function) ? "host function '" : "function '") +
                           function.getNameAsString() + "' is skipped: " + error.text);
}

bool HostCode::skips(const clang::FunctionDecl &function) const {
  return !warnings.empty() && warnings.contains(keyOf(function));
}

void HostCode::noteInstances(const clang::ASTContext &tree) {
  if (warnings.empty())
    return;
  const std::vector<const clang::FunctionDecl *> functions = functionsIn(tree);
  std::vector<const clang::FunctionDecl *> failed;
  copy_if(functions, std::back_inserter(failed), [&](const auto *each) { return skips(*each); });
  for (const clang::FunctionDecl *function : failed)
    if (!function->isTemplated() && !StringRef(keyOf(*function)).starts_with(requestPrefix))
      for (const LostLaunch &launch : lostLaunchesIn(*function, functions))
        instances.insert(
            {launch.bindings + launch.name,
             {launch.name, launch.bindings + "auto *address = &" + launch.name,
              locationOf(*launch.kernel), describe(warnings.find(keyOf(*function))->second)}});

  for (const clang::FunctionDecl *kernel : functions) {
    if (!isKernelInstance(*kernel))
      continue;
    const auto launcher = find_if(failed, [&](const clang::FunctionDecl *function) {
      return function->getSourceRange().fullyContains(kernel->getPointOfInstantiation());
    });
    const std::string name = sourceNameOf(*kernel, /*withParameters=*/false);
    const std::string type =
        tree.getPointerType(kernel->getType()).getCanonicalType().getAsString(policyOf(tree));
    instances.insert(
        {sourceNameOf(*kernel, /*withParameters=*/true),
         {name, formatv("auto *address = static_cast<{0}>(&{1})", type, name),
          locationOf(*patternOf(*kernel)),
          describe(launcher == failed.end() ? warnings.front().second
                                            : warnings.find(keyOf(**launcher))->second)}});
  }
}

std::string HostCode::requests() const {
  std::string text;
  if (!withdrawal)
    for (const auto [index, entry] : enumerate(instances))
      text += formatv("\n\nvoid {0}{1}() {{ {2}; }\n", requestPrefix, index, entry.second.request);
  return text;
}

bool HostCode::withdrawRequests(const Diagnostic &error) {
  if (instances.empty() || withdrawal)
    return false;
  withdrawal = describe(error);
  return true;
}

void HostCode::addLostInstances(const clang::ASTContext &tree, Coverage &coverage) const {
  StringSet<> present;
  for (const clang::FunctionDecl *function : functionsIn(tree))
    if (isKernelInstance(*function))
      present.insert(sourceNameOf(*function, /*withParameters=*/true));
  for (const auto [index, entry] : enumerate(instances)) {
    const auto &[key, instance] = entry;
    if (present.contains(key) ||
        !(withdrawal || warnings.contains((requestPrefix + Twine(index)).str())))
      continue;
    erase_if(coverage.omissions, [&](const Omission &omission) {
      return omission.kind == Omission::Template && omission.place.file == instance.place.file &&
             omission.place.line == instance.place.line;
    });
    coverage.omissions.push_back(
        {Omission::Instance, instance.name, instance.place,
         withdrawal ? "an instance in this file does not compile: " + *withdrawal
                    : "its launch is in host code that does not compile: " + instance.cause});
  }
}

} // namespace lanewise

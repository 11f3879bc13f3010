// Host code may use any library, so a host function that does not compile is skipped when the file
// is parsed again. The instances of kernel templates that it launches would go with it. They are
// read from the failed parse instead, and requested by name at the end of the file.
#pragma once

#include "frontend/clang/Coverage.h"

#include <clang/AST/Decl.h>
#include <llvm/ADT/MapVector.h>

#include <map>

namespace lanewise {

bool isOnlyForHost(const clang::FunctionDecl &function);

class HostCode {
public:
  template <class Value>
  using ByName = llvm::MapVector<std::string, Value, std::map<std::string, unsigned>>;

  /// Skips the function's body in later parses. For a template instance, it skips the whole
  /// template.
  void skip(const clang::FunctionDecl &function, const Diagnostic &error);
  bool skips(const clang::FunctionDecl &function) const;
  /// A warning for each skipped function, with its first error.
  const ByName<Diagnostic> &skipped() const { return warnings; }

  /// Records the instances that a parse with errors has named.
  void noteInstances(const clang::ASTContext &tree);
  /// Source text to append to the file, which instantiates the recorded instances.
  std::string requests() const;
  /// Gives up all requests, because one does not compile. Returns false if there were none.
  bool withdrawRequests(const Diagnostic &error);
  /// Reports as omissions the recorded instances that the final parse still lacks.
  void addLostInstances(const clang::ASTContext &tree, Coverage &coverage) const;

private:
  struct RequestedInstance {
    std::string name;
    /// Statements that take its address.
    std::string request;
    /// The location of its template.
    SourceLocation place;
    /// The warning for the function that launches it.
    std::string cause;
  };

  ByName<Diagnostic> warnings;
  ByName<RequestedInstance> instances;
  /// The error for which the requests were withdrawn.
  std::optional<std::string> withdrawal;
};

} // namespace lanewise

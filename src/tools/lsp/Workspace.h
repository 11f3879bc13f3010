// What the worker keeps between jobs, and how it does one.
#pragma once

#include "frontend/clang/Preambles.h"
#include "project/Project.h"
#include "tools/lsp/Channel.h"
#include "tools/lsp/OpenFiles.h"

namespace lanewise::lsp {

class Workspace {
public:
  explicit Workspace(std::string build) : build(std::move(build)) {}

  /// Sends the results but not `done`, and stops early once `cancellation` is requested.
  void run(const Job &job, const std::stop_token &cancellation, Channel &server);

private:
  /// The variants through which a document is checked.
  struct Plan {
    std::vector<CheckUnit> units;
    /// The units are those of its includers.
    bool isHeader = false;
    std::vector<Diagnostic> errors;
  };
  class JobRun;

  const Plan &planFor(const std::string &path);
  llvm::Expected<std::vector<std::string>> includersOf(const std::string &path);
  llvm::Error makePlan(const std::string &path, Plan &plan);

  std::string build;
  llvm::IntrusiveRefCntPtr<OpenFiles> files = llvm::makeIntrusiveRefCnt<OpenFiles>();
  std::unique_ptr<project::Project> project;
  std::map<std::string, Plan> plans;
  Preambles preambles;
};

} // namespace lanewise::lsp

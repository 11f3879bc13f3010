// A kernel that has run under a monitor: its journal, and what the numbers in that mean.
#pragma once

#include "instrument/Instrument.h"
#include "monitor/Journal.h"

namespace lanewise::findings {

struct ObservedKernel {
  const monitor::JournalContents &journal;
  /// Its kernel IR, and an instrumented copy.
  std::unique_ptr<llvm::Module> module, copy;
  InstrumentedKernel instrumented;
};

class KernelReader {
public:
  explicit KernelReader(probe::Request request) : request(request) {}

  /// The result lives in this reader's context.
  llvm::Expected<ObservedKernel> read(const monitor::JournalContents &journal);

private:
  const probe::Request request;
  llvm::LLVMContext context;
  /// The texts of OpenCL programs. The first is named `<source>`, the second `<source 2>`.
  std::vector<llvm::StringRef> sources;
};

} // namespace lanewise::findings

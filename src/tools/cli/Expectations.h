// What `lanewise run` tests its results against: the values of `--expect`, and another device.
#pragma once

#include "tools/cli/Arguments.h"
#include "tools/cli/Comparison.h"

namespace lanewise {

struct Expectation {
  Selection selection;
  /// As large as the argument. Only the selection's scalars count.
  HostArray array;
};

/// One device's arguments, which its launch turns into results.
struct DeviceResults {
  std::string device;
  KernelParameters parameters;
  std::vector<HostArgument> arguments = {};
  std::vector<Expectation> expectations = {};

  /// Reads `NAME=VALUE`. Fails unless the value has as many scalars as the argument has there.
  llvm::Error expect(llvm::StringRef assignment);

  /// These two print each difference on standard error, and return whether there was none.
  bool meetsExpectations(const Tolerance &tolerance) const;
  /// Compares all that a kernel can write.
  bool agreesWith(const DeviceResults &other, const Tolerance &tolerance) const;
};

} // namespace lanewise

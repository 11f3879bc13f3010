// What is known about a kernel's variables and buffers without running it.
#pragma once

#include "ir/KnownLaunches.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Function.h>

#include <optional>

namespace lanewise::witness {

unsigned spaceOf(const llvm::Value &object);

/// The variables, arguments and loaded pointers that an address may be derived from.
llvm::SmallVector<const llvm::Value *, 2> objectsBehind(const llvm::Value &pointer);

/// Empty for a buffer, and for an array whose length the host chooses, unless the launch tells it.
std::optional<uint64_t> bytesOf(const llvm::Value &object, const KnownLaunch &launch);

/// The contents of a table that the source defines, or null.
const llvm::Constant *tableOf(const llvm::Value &object);

/// Whether the object is a struct argument, a uniform block or constant memory.
bool holdsParameters(const llvm::Value &object);

class Objects {
public:
  Objects(const llvm::Function &kernel, const KnownLaunch &launch)
      : kernel(kernel), launch(launch) {}

  bool hasKnownSize(const llvm::Value &object) const { return bytesOf(object, launch).has_value(); }
  /// Whether the host fills the object, and the kernel only reads it.
  bool isReadOnly(const llvm::Value &object);
  /// Whether work-items may race on the object.
  bool isShared(const llvm::Value &object);

private:
  const llvm::Function &kernel;
  const KnownLaunch &launch;
  llvm::DenseMap<const llvm::Value *, bool> readOnly;
};

} // namespace lanewise::witness

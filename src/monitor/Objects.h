// The pieces of memory that a work-group's accesses are checked against.
#pragma once

#include "monitor/Journal.h"
#include "monitor/Ordering.h"
#include "runtime/Allocations.h"
#include "runtime/History.h"

#include <llvm/ADT/DenseSet.h>

#include <deque>

namespace lanewise::monitor {

/// The kernel reads the extent of one that it has looked up.
struct Object : probe::Extent {
  enum Kind : uint8_t {
    /// No memory that a kernel may use. An offset in it is an address.
    Nothing,
    /// All the memory of the host that no API has allocated. It is not checked.
    Host,
    Private,
    Constant,
    InLocal,
    InGlobal,
  };
  Kind kind = Nothing;
  uint32_t variable = none;
  /// For a parameter in global memory, its pointer.
  uint64_t pointer = 0;
  /// In local memory, where it starts among the group's local variables.
  uint64_t position = 0;
  /// The launch may write to it.
  bool mayRace = false;
  /// Null if all of it is set. Its first byte has the index `firstUnset` there.
  UnsetBytes *unset = nullptr;
  uint64_t firstUnset = 0;
  std::optional<Allocation> allocation = std::nullopt;

  bool isFreed() const { return allocation && allocation->history && allocation->history->isFreed; }
  void describe(Record &record, uint64_t offset) const;
};

/// What is the same for all work-groups of a launch.
class LaunchObjects {
public:
  LaunchObjects(const probe::Plan &plan, const Signature &signature,
                llvm::ArrayRef<LaunchArgument> arguments);

  /// The object of an allocation, alive or freed, or else one of kind `Host` or `Nothing`.
  Object at(uint64_t address) const;

  std::vector<Object> variables;
  /// For `Channel::parameters`.
  std::vector<probe::Extent> parameters;
  uint64_t localBytes = 0;

private:
  Object ofArgument(const Parameter &parameter, const LaunchArgument &argument) const;
  void watch(Object &object) const;

  bool writesAnywhere;
  /// The ranges of addresses that the kernel writes to through its parameters.
  std::vector<std::pair<uint64_t, uint64_t>> written;
};

/// For one work-group at a time.
class Objects {
public:
  explicit Objects(const LaunchObjects &launch);

  /// Forgets what the last work-group wrote to local memory.
  void start();
  /// For a value of `probe::ObjectOperand`.
  const Object &of(uint64_t operand) const {
    return operand < variables.size() ? variables[operand]
           : operand == UINT64_MAX    ? nothing
                                      : *reinterpret_cast<const Object *>(operand);
  }
  void place(uint32_t variable, uint64_t address);
  /// The object that a pointer points into or, if there is none, to the end of. It stays valid.
  const Object &find(uint64_t address);

private:
  const LaunchObjects &launch;
  std::vector<Object> variables;
  /// The variables that `place` has given an address.
  llvm::SmallVector<Object *> placed;
  std::deque<UnsetBytes> unsetLocal;
  const Object nothing, host{{0, uint64_t(INT64_MAX), 0}, Object::Host};
  /// The allocations that have been looked up, in descending order, and the last of them.
  std::map<uint64_t, Object, std::greater<>> found;
  const Object *recent = &nothing;
  llvm::DenseSet<uint64_t> hostPages;
};

} // namespace lanewise::monitor

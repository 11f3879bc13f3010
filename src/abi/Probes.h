// The interface between an instrumented kernel (src/instrument) and its monitor (src/monitor).
//
// A *probe* is a call from the kernel to the monitor, for all active lanes of one subgroup. Each
// has a numbered *site*, which says what it is about and what its operands mean.
#pragma once

#include "support/Limits.h"

#include <array>
#include <cstdint>
#include <vector>

namespace lanewise::probe {

enum class Tool : uint8_t { None, Sanitizer, Profiler };

/// What a kernel is instrumented for.
struct Request {
  Tool tool = Tool::None;
  /// For a kernel that requires no size: the lanes of a subgroup, and those of a vector if it
  /// cannot observe subgroups.
  unsigned subgroupSize = 0, width = 0;
};

/// The comments give the operands.
enum class Kind : uint8_t {
  /// See `AccessOperand`. It may refuse lanes, and gives a mask of the unset bytes that it reads.
  Access,
  /// A pointer. It gives the address of the `Extent` of the object that this points into.
  Find,
  /// A variable's number and its address.
  Place,
  /// None. A value that was never set decides a branch or an address.
  UnsetBranch,
  UnsetAddress,
  /// Before and after a barrier. An `Arrival` has the fence flags, a `SubgroupDeparture` has CUDA's
  /// mask or 0 and then the flags, and both for a named barrier have its number.
  Arrival,
  Departure,
  SubgroupArrival,
  SubgroupDeparture,
  NamedArrival,
  NamedDeparture,
  GridArrival,
  GridDeparture,
  /// CUDA's mask and, for a shuffle, the source lane.
  WarpOperation,
  /// The fence flags.
  Fence,
  /// After an atomic: its address, and whether it wrote.
  HandOff,
  /// None.
  Trap,
  /// The result and the operand of `malloc`; and the operand of `free`, which the monitor performs.
  Allocation,
  Release,
  /// For the profiler. See `TransferOperand`.
  Transfer,
  /// No probe, but counters that the builtin `tally` adds to.
  Tally,
};

enum AccessOperand : uint8_t {
  /// A variable's number, or the result of a `Find`.
  ObjectOperand,
  OffsetOperand,
  /// What a store writes: a mask of its unset bytes, and its first and second eight bytes.
  UnsetOperand,
  LowOperand,
  HighOperand,
  mostOperands
};

enum TransferOperand : uint8_t { SpaceOperand, AddressOperand };

/// A local variable with this gets a gap behind it, so that its end is not another one's start.
constexpr const char *gapMetadata = "lanewise.gap";

/// Larger accesses are split.
constexpr unsigned largestAccess = 16;

struct Site {
  Kind kind;
  /// The rest of these is for an access, a hand-off or a fence.
  uint8_t bytes = 0, alignment = 1;
  bool reads = false, writes = false;
  bool isAtomic = false, hasGroupScope = false, acquires = false, releases = false;
  /// It reads local memory that barriers keep from all writes (instrument/Phases.h).
  bool cannotRace = false;
  /// It may write unset bytes to global memory, as part of a struct.
  bool isCopy = false;
  /// What it writes is computed from what it reads, as in an atomic addition.
  bool accumulates = false;
  /// For a barrier: work-items may wait at different calls of it.
  bool isUnaligned = false;
  /// For a barrier, the range of `Plan::bypasses` that belongs to it. `first` is also the site of a
  /// hand-off's access, and the first counter of a profiler's site.
  uint32_t first = 0, end = 0;
};

/// A parameter, a variable or a private array. The parameters come first, in their order.
struct Variable {
  uint8_t space = 0;
  bool isWritten = false;
  /// Zero for a parameter that points to a buffer.
  uint64_t bytes = 0;
};

struct Properties {
  Tool tool = Tool::None;
  unsigned subgroupSize = 0;
  uint32_t counters = 0;
  bool isCuda = false;
  /// It writes through a pointer that it has loaded or made from an integer.
  bool writesAnywhere = false;
  /// Something other than a barrier for a work-group or a subgroup may order its accesses.
  bool handsOff = false;
  /// A subgroup barrier may involve only some of the lanes.
  bool splitsSubgroups = false;
};

/// All that the monitor knows of a kernel.
struct Plan : Properties {
  std::vector<Site> sites;
  std::vector<Variable> variables;
  /// For each barrier, in order, the stores that come after it and cannot lead back to it.
  std::vector<uint32_t> bypasses;
};

/// What a kernel reads to check the bounds of an access by itself.
struct Extent {
  /// For a parameter, `begin` is instead the offset in the object that its pointer has.
  uint64_t begin = 0, size = 0;
  /// If not zero, the monitor must also see the accesses that are in bounds.
  uint64_t isWatched = 0;
};

/// Each is a set of lanes.
struct Reply {
  uint64_t refused = 0, withResult = 0;
};

using LaneWords = std::array<uint64_t, limits::subgroupSize>;

/// The kernel's last parameter points to this. Each running work-group has its own.
struct Channel {
  /// An operand that is the same in all lanes has only its first word.
  alignas(64) std::array<LaneWords, mostOperands> operands;
  /// A result is zero unless its lane is in `Reply::withResult`.
  LaneWords results;
  /// Bit n of `wide` says that operand n has a word for each lane.
  Reply (*call)(Channel *, uint32_t site, uint32_t subgroup, uint64_t lanes, uint32_t wide);
  const Extent *parameters;
  uint64_t *counters;
  /// Bit n says that the local variable n has no unset byte.
  uint64_t whollySet;
};
constexpr unsigned flaggedVariables = 64;

/// The counters of a `Tally`.
enum TallyCounter : uint8_t { Executions, ActiveLanes, Splits, tallyCounters };
/// A `Transfer` has these for global, constant and local memory in turn.
enum TransferCounter : uint8_t { Requests, Transactions, FewestTransactions, transferCounters };
constexpr unsigned countedSpaces = 3;

} // namespace lanewise::probe

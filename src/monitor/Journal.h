// The files through which a monitor reports to the `lanewise` command, which may be another
// process.
//
// Each kernel that a process launches has one *journal*. Its counters are a shared mapping, and
// each record is written when it is first seen, so a crash or a hang loses no finding. A journal
// holds site numbers and the kernel's IR: the reader instruments that again to learn what they
// mean.
#pragma once

#include "abi/Launch.h"
#include "runtime/Fork.h"
#include "runtime/Watch.h"

#include <llvm/Support/FileSystem.h>

#include <atomic>
#include <map>

namespace lanewise::monitor {

enum class Violation : uint8_t {
  DataRace,
  SameValueRace,
  OutOfBounds,
  /// The address lies in no object.
  WildAccess,
  WriteToConstant,
  Misaligned,
  UseAfterFree,
  BadFree,
  /// `otherSite` is the work-item's latest read of unset memory, or its latest bad shuffle.
  UnsetUse,
  /// The other work-item does not reach the barrier, or waits at that of `otherSite`.
  SkippedBarrier,
  OtherBarrier,
  CallerNotInMask,
  /// The other work-item is in the mask, but waits at the barrier of `otherSite`.
  AbsentFromCall,
  Deadlock,
  Trap,
  /// The processor has faulted, at no known site.
  Crash,
  /// The launch has outgrown the shadow memory's cells, so races are no longer looked for.
  TooLong,
  /// The launch was ended, since its refused accesses seem to keep a loop going.
  Endless,
};

constexpr uint32_t none = UINT32_MAX;

/// What tells one finding from another.
struct RecordKey {
  Violation violation;
  uint32_t site = none, otherSite = none;

  auto operator<=>(const RecordKey &) const = default;
};

struct WorkItem {
  Size3 group = {}, local = {}, global = {};
  uint32_t subgroup = 0;
};

/// The first occurrence of a finding, without its strings.
struct RecordFacts : RecordKey {
  WorkItem item = {}, other = {};
  unsigned dimensions = 1;
  /// The variable, if the object is one; the offset in it; and that of a parameter's own pointer.
  uint32_t variable = none;
  int64_t offset = 0, pointerOffset = 0;
  uint64_t objectBytes = 0, address = 0;
  uint8_t space = GlobalSpace;
  /// For a warp operation.
  uint32_t mask = 0, lane = 0;
  /// For a race: a barrier lies between the accesses, but does not order their address space.
  bool crossesBarrier = false;
  uint64_t counter = 0;
};

struct Record : RecordFacts {
  /// `Allocation::origin`, and the call chains of its history.
  std::string origin = {}, allocatedAt = {}, freedAt = {};
};

/// The counters that every journal starts with. The plan's follow, and then one for each record.
enum Counter : uint8_t { Launches, ShadowBytes, Records, fixedCounters };

/// What a journal says about its kernel.
struct KernelDescription {
  /// Kernel IR, from before its instrumentation.
  std::string bitcode;
  /// The text of an OpenCL program that was built from a string.
  std::string source = {};
};

/// Thread-safe.
class Journal {
public:
  static llvm::Expected<std::unique_ptr<Journal>> create(const Watch &watch,
                                                         const KernelDescription &kernel,
                                                         const probe::Plan &plan,
                                                         const Size3 &localSize);

  std::atomic<uint64_t> &counter(uint64_t index) const;
  /// The counter of a finding. `describe` is called if this is its first occurrence.
  uint64_t counterFor(const RecordKey &key, llvm::function_ref<void(Record &)> describe);

private:
  std::string path;
  llvm::sys::fs::mapped_file_region counters;
  uint64_t firstRecordCounter = 0;
  ForkSafeMutex mutex;
  std::map<RecordKey, uint64_t> known;
};

struct JournalContents : KernelDescription {
  /// The working directory of the process.
  std::string folder = {};
  uint64_t sites = 0;
  Size3 localSize = {};
  std::vector<uint64_t> counters = {};
  std::vector<Record> records = {};
};

/// All journals of the folder, in the order of their creation.
llvm::Expected<std::vector<JournalContents>> readJournals(llvm::StringRef folder);

} // namespace lanewise::monitor

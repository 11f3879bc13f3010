// The race detector. It keeps the history of every byte, and compares each access with all of it.
#pragma once

#include "exec/interp/Accesses.h"
#include "exec/interp/HappensBefore.h"
#include "exec/interp/Idioms.h"

#include <set>

namespace lanewise::interp {

class RaceDetector {
public:
  /// Who makes an access, and by which instruction.
  struct Accessor {
    WorkItem who;
    std::string name;
    const llvm::Instruction *instruction;
    SourceLocation location;
    /// A compare-and-swap has failed, and so has only read.
    bool hasFailed = false;
  };

  RaceDetector(const llvm::Function &kernel, const Code &code, SimulatedMemory &memory,
               std::vector<Diagnostic> &findings)
      : kernel(kernel), idioms(code), memory(memory), findings(findings) {}

  /// Checks and records an access that has just been made.
  void note(const Accessor &accessor, const Access &access);
  void finishGroup(uint64_t group);

  HappensBefore order;

private:
  struct Event {
    Accessor accessor;
    uint32_t time = 0;
    bool writes = false, isAtomic = false, isWide = true;
    /// Its first byte and its size.
    HappensBefore::Cell cell = {};
    uint64_t size = 0;
    /// What a plain write has stored.
    std::vector<uint8_t> value = {};
  };
  struct History {
    std::vector<std::shared_ptr<Event>> reads, writes;
  };
  using Line = std::pair<std::string, unsigned>;
  /// All of an event but its time.
  using EventKey = std::tuple<HappensBefore::Cell, uint64_t, WorkItem, const llvm::Instruction *,
                              Line, bool, std::vector<uint8_t>>;

  bool isAtomic(const llvm::Instruction &instruction, const SimulatedMemory::Bytes &bytes) const;
  void check(const Event &event, const SimulatedMemory::Bytes &bytes);
  void record(const Event &event);
  void report(const Event &event, const Event &earlier, const llvm::Twine &place);

  const llvm::Function &kernel;
  Idioms idioms;
  SimulatedMemory &memory;
  std::vector<Diagnostic> &findings;
  std::map<HappensBefore::Cell, History> histories;
  std::map<EventKey, std::shared_ptr<Event>> events;
  std::set<std::tuple<Line, Line, bool>> reported;
};

} // namespace lanewise::interp

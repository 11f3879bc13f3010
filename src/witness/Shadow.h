// Finds the races of a trial. Each word keeps its last plain write, its last atomic one, and two
// reads. Where it is not sure whether two accesses are ordered, it takes them to be: every race
// that it finds is real.
#pragma once

#include "witness/Operations.h"
#include "witness/Slice.h"

#include <llvm/Support/Allocator.h>

namespace lanewise::witness {

class Shadow {
public:
  /// An access by one work-item. Time counts the events of the whole trial, from 1.
  struct Mark {
    const Event *event = nullptr;
    uint32_t time = 0;
    Lane lane = 0;
    /// Counts the work-groups that the trial runs.
    uint8_t group = 0;
    /// A bit for each byte of the word.
    uint8_t bytes = 0;
  };
  using Report = llvm::function_ref<void(const Mark &earlier, const Mark &later, uint64_t address)>;

  Shadow(unsigned lanes, unsigned subgroupSize)
      : subgroupShift(llvm::Log2_32(subgroupSize)),
        subgroupTimes(llvm::divideCeil(lanes, subgroupSize)), loadTimes(subgroupTimes) {}

  /// `detail` is the value of `Event::detail`.
  void access(Mark mark, uint64_t address, bool isLocal, uint64_t detail, Report report);

  /// Orders all accesses of the work-group, or of one subgroup, up to that time with later ones.
  void orderGroup(uint32_t time) { groupTime = std::max(groupTime, time); }
  void orderSubgroup(unsigned subgroup, uint32_t time) {
    subgroupTimes[subgroup] = std::max(subgroupTimes[subgroup], time);
  }
  /// A shuffle or a vote orders no memory. But the loads before it usually feed it, and then no
  /// store after it can overtake them.
  void finishLoads(unsigned subgroup, uint32_t time) { loadTimes[subgroup] = time; }
  /// As a time, this gives up on those work-items until their work-group ends.
  static constexpr uint32_t always = ~0U;
  void startGroup(uint32_t time);

  size_t lineCount() const { return lines.size(); }
  bool hasUnsetLocalReads() const;
  /// Whether one store has had two work-items of a work-group write the same element, with any
  /// values.
  bool hasCollisions() const { return collides; }

private:
  struct Cell {
    Mark write, atomic, reads[2];
    uint64_t detail = 0;
    /// If several work-items wrote what may be one value: the first. Those from it to the last may
    /// each be reading their own.
    std::optional<Lane> firstAgreeing;

    bool mayHaveWritten(const Mark &mark) const {
      return firstAgreeing && (mark.group != write.group ||
                               (*firstAgreeing <= mark.lane && mark.lane <= write.lane));
    }
  };

  bool conflict(const Mark &earlier, const Mark &later, bool isLocal) const;
  Cell &cellOf(uint64_t word, bool isLocal);
  void accessWord(const Mark &mark, uint64_t address, bool isLocal, uint64_t detail, Report report);

  const unsigned subgroupShift;
  uint32_t groupTime = 0;
  bool collides = false;
  std::vector<uint32_t> subgroupTimes, loadTimes;
  /// Neighbouring work-items mostly access neighbouring words, so the last line is kept at hand.
  using Line = std::array<Cell, 8>;
  llvm::DenseMap<uint64_t, Line *> lines;
  std::pair<uint64_t, Line *> lastLine = {};
  llvm::BumpPtrAllocator memory;
  std::vector<const Line *> localLines;
};

} // namespace lanewise::witness

#include "witness/Shadow.h"

using namespace llvm;

namespace lanewise::witness {
namespace {

constexpr uint64_t wordBytes = 4;

/// Whether two stores may well write the same value, which is no `data-race`. If the values are not
/// known, one store that several work-items run usually does, as in `shared_sum = warp_sum`.
bool mayAgree(const Event &earlier, uint64_t earlierDetail, const Event &later, uint64_t detail) {
  if (later.isAtomic)
    return false;
  if (earlier.detail != unknown && later.detail != unknown &&
      earlier.isDetailAddress == later.isDetailAddress)
    return earlierDetail == detail;
  return earlier.instruction == later.instruction;
}

} // namespace

void Shadow::startGroup(uint32_t time) {
  groupTime = time;
  fill(subgroupTimes, time);
}

bool Shadow::conflict(const Mark &earlier, const Mark &later, bool isLocal) const {
  if ((earlier.bytes & later.bytes) == 0 || (earlier.event->isAtomic && later.event->isAtomic))
    return false;
  if (earlier.group != later.group)
    return !isLocal;
  const unsigned subgroup = later.lane >> subgroupShift;
  return earlier.lane != later.lane && earlier.time > groupTime &&
         (unsigned(earlier.lane) >> subgroupShift != subgroup ||
          earlier.time > std::max(subgroupTimes[subgroup],
                                  earlier.event->kind == Event::Load ? loadTimes[subgroup] : 0));
}

Shadow::Cell &Shadow::cellOf(uint64_t word, bool isLocal) {
  constexpr uint64_t words = std::tuple_size_v<Line>;
  if (!lastLine.second || lastLine.first != word / words) {
    Line *&line = lines[word / words];
    if (!line) {
      line = new (memory) Line();
      if (isLocal)
        localLines.push_back(line);
    }
    lastLine = {word / words, line};
  }
  return (*lastLine.second)[word % words];
}

void Shadow::accessWord(const Mark &mark, uint64_t address, bool isLocal, uint64_t detail,
                        Report report) {
  Cell &cell = cellOf(address / wordBytes, isLocal);
  const auto reportWith = [&](const Mark &earlier) {
    report(earlier, mark, address + countr_zero(unsigned(earlier.bytes & mark.bytes)));
  };
  const bool meetsWrite = conflict(cell.write, mark, isLocal);
  if (conflict(cell.atomic, mark, isLocal))
    reportWith(cell.atomic);
  if (mark.event->kind == Event::Load) {
    if (meetsWrite && !cell.mayHaveWritten(mark))
      reportWith(cell.write);
    // The first reader since the last barrier stays, and the latest other one joins it.
    const Mark &first = cell.reads[0];
    const bool staysFirst = first.time > groupTime && first.lane != mark.lane;
    cell.reads[staysFirst ? 1 : 0] = mark;
    return;
  }
  const bool agrees = meetsWrite && mayAgree(*cell.write.event, cell.detail, *mark.event, detail);
  collides |= meetsWrite && cell.write.time == mark.time;
  if (meetsWrite && !agrees && !cell.firstAgreeing)
    reportWith(cell.write);
  // A load between two stores of one value reads that value whenever it runs.
  for (Mark &read : cell.reads)
    if (agrees && read.time > cell.write.time)
      read = {};
    else if (conflict(read, mark, isLocal))
      reportWith(read);
  if (mark.event->isAtomic) {
    cell.atomic = mark;
    return;
  }
  if (!agrees)
    cell.firstAgreeing.reset();
  else
    cell.firstAgreeing =
        std::min({cell.firstAgreeing.value_or(mark.lane), cell.write.lane, mark.lane});
  cell.write = mark;
  cell.detail = detail;
}

void Shadow::access(Mark mark, uint64_t address, bool isLocal, uint64_t detail, Report report) {
  const uint64_t end = address + mark.event->bytes;
  for (uint64_t word = alignDown(address, wordBytes); word < end; word += wordBytes) {
    mark.bytes = maskTrailingOnes<uint8_t>(std::min(end - word, wordBytes)) &
                 maskTrailingZeros<uint8_t>(std::max(address, word) - word);
    accessWord(mark, word, isLocal, detail, report);
  }
}

bool Shadow::hasUnsetLocalReads() const {
  return any_of(localLines, [](const Line *line) {
    return any_of(*line, [](const Cell &cell) {
      return cell.reads[0].event && !cell.write.event && !cell.atomic.event;
    });
  });
}

} // namespace lanewise::witness

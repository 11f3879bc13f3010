#include "runtime/Launcher.h"

#include "abi/CpuImages.h"
#include "runtime/FaultCatcher.h"
#include "runtime/Residents.h"
#include "runtime/Resources.h"
#include "runtime/ThreadScratch.h"
#include "runtime/Tiling.h"
#include "support/Assert.h"
#include "support/Limits.h"
#include "support/Printf.h"

#include <llvm/Demangle/Demangle.h>

#include <cstdio>
#include <forward_list>

using namespace llvm;

namespace lanewise {
namespace {

int32_t print(const char *format, const uint64_t *words, uint32_t count) {
  if (!format)
    return -1;
  SmallVector<PrintfOperand> operands(count);
  for (PrintfOperand &operand : operands) {
    const uint64_t header = *words++;
    operand.kind = static_cast<PrintfOperand::Kind>(header >> 32);
    operand.components.assign(words, words + Lo_32(header));
    words += Lo_32(header);
  }
  const std::optional<std::string> text = formatPrintf(format, operands, [](uint64_t address) {
    return std::string(reinterpret_cast<const char *>(address));
  });
  if (!text)
    return -1;
  std::fwrite(text->data(), 1, text->size(), stdout);
  std::fflush(stdout);
  return 0;
}

/// Hands out ranges of work-groups to threads (guided self-scheduling): long ones first, for
/// locality, and short ones at the end, so that all threads finish together.
class GroupQueue {
public:
  /// Each range is one of `shares` equal parts of what is left.
  GroupQueue(const Size3 &counts, unsigned shares) : counts(counts), shares(shares) {}

  /// Calls `visit` with the 3D id of each work-group or tile that this thread gets. It asks
  /// `goesOn` before each range but the first, and returns false if that stopped it.
  bool drain(const auto &visit, const auto &goesOn) {
    for (uint64_t first = next.load(std::memory_order_relaxed); first < volume(counts);) {
      if (first != 0 && !goesOn())
        return false;
      uint64_t count = divideCeil(volume(counts) - first, shares);
      if (!next.compare_exchange_weak(first, first + count, std::memory_order_relaxed))
        continue;
      Size3 id = {first % counts[0], first / counts[0] % counts[1], first / counts[0] / counts[1]};
      for (; count != 0; --count) {
        visit(id);
        for (unsigned dimension = 0; ++id[dimension] == counts[dimension] && dimension < 2;)
          id[dimension++] = 0;
      }
      first = next.load(std::memory_order_relaxed);
    }
    return true;
  }

private:
  const Size3 counts;
  const uint64_t shares;
  std::atomic<uint64_t> next = 0;
};

} // namespace

Expected<std::chrono::nanoseconds> Launcher::launch(const LaunchCode &code, const NDRange &range,
                                                    const cpu::Box &box, const Signature &signature,
                                                    ArrayRef<LaunchArgument> arguments) const {
  LANEWISE_ASSERT(range.local, "the caller has chosen a local size");
  const Size3 &local = *range.local;
  Size3 groups;
  for (auto [count, whole, part] : zip(groups, range.global, local))
    count = divideCeil(whole, part);
  const cpu::GroupLayout &layout = (code.whole ? code.whole : code.edge)->layout;
  cpu::LaunchState state{};
  state.dimensions = range.dimensions;
  state.vectors = layout.lanes.vectorsIn(local);
  state.print = print;
  copy(range.global, state.global);
  copy(local, state.local);
  copy(groups, state.groups);
  copy(range.offset, state.offset);

  std::optional<Tiling> tiling;
  uint64_t scratchBytes = 0;
  Size3 pieces = box.extent(), firstGroup = box.begin;
  if (layout.lanes.inRuns) {
    pieces = tiling.emplace(code, box, threads).counts;
    for (const LoadedCode *each : {code.whole, code.edge})
      if (each)
        scratchBytes = std::max(
            scratchBytes, each->layout.scratchBytes(tiling->length / each->layout.lanes.width));
  } else {
    scratchBytes = layout.scratchBytes(state.vectors);
    for (auto [count, first, size] : zip(pieces, firstGroup, local)) {
      count /= size;
      first /= size;
    }
    pieces = layout.lanes.inOrder(pieces);
  }

  uint64_t localBytes = 0;
  SmallVector<uintptr_t> words;
  std::forward_list<cpu::ImageDescriptor> images;
  for (auto [parameter, argument] : zip_equal(signature.parameters, arguments)) {
    if (parameter.kind == Parameter::Image) {
      words.push_back(
          reinterpret_cast<uintptr_t>(&images.emplace_front(cpu::describeImage(argument))));
      continue;
    }
    if (parameter.kind != Parameter::LocalBuffer) {
      words.push_back(argument.address());
      continue;
    }
    localBytes = SaturatingAdd(localBytes, argument.localBytes);
    if (localBytes > limits::localBytes)
      return usageError("the arguments' local memory is past the limit of " +
                        Twine(limits::localBytes) + " bytes");
    // After a gap, so that the end of the array before it is no address in it.
    words.push_back(alignTo(scratchBytes + 1, bufferAlignment));
    scratchBytes = words.back() + argument.localBytes;
  }
  state.scratch_bytes = scratchBytes;
  // One more byte, so that a pointer to the end of the last array still lies in scratch memory.
  const uint64_t ownBytes = scratchBytes + 1;
  const uint64_t affordable = usableMemory() / 2 / ownBytes;
  const ThreadScratch scratch(affordable == 0 ? 0 : ownBytes);
  if (affordable == 0 || !scratch.start)
    return usageError("cannot allocate the " + Twine(scratchBytes) +
                      " bytes of local and private memory that a work-group needs");

  const auto runGroup = [&](const Size3 &id, void *own) {
    if (!aroundGroup)
      return code.whole->function(words.data(), &state, own, id[0], id[1], id[2]);
    aroundGroup(id, state, [&](size_t position, const void *pointer) {
      // A fault abandons this frame, so the copy must own no memory.
      auto *changed = static_cast<uintptr_t *>(alloca(words.size_in_bytes()));
      copy(words, changed);
      changed[position] = reinterpret_cast<uintptr_t>(pointer);
      code.whole->function(changed, &state, own, id[0], id[1], id[2]);
    });
  };
  if (layout.suspends) {
    LANEWISE_ASSERT(!tiling && std::ranges::is_sorted(layout.lanes.axes),
                    "work-groups start in order");
    Residents residents(firstGroup, pieces, affordable, ownBytes, runGroup);
    const auto start = std::chrono::steady_clock::now();
    pool.run([&] { residents.work(faults); }, std::min<uint64_t>(threads, volume(pieces)) - 1);
    if (Error error = residents.takeError(demangle(signature.name)))
      return error;
    return std::chrono::steady_clock::now() - start;
  }

  GroupQueue queue(pieces, (code.isBrief ? 1 : 8) * threads);
  const auto drain = [&](void *own, const auto &goesOn) {
    cpu::LaunchState run = state;
    const bool isDone = queue.drain(
        [&](const Size3 &id) {
          if (tiling)
            return tiling->run(id, words.data(), run, own);
          Size3 group = firstGroup;
          for (auto [axis, step] : zip(layout.lanes.axes, id))
            group[axis] += step;
          runGroup(group, own);
        },
        goesOn);
    // Stores that bypass the cache are ordered by nothing weaker.
    std::atomic_thread_fence(std::memory_order_seq_cst);
    return isDone;
  };
  const auto work = [&](void *own, const auto &goesOn) {
    if (!faults)
      return drain(own, goesOn);
    bool isDone = true;
    faults->run([&] { isDone = drain(own, goesOn); });
    return isDone;
  };
  const auto start = std::chrono::steady_clock::now();
  const auto isEarly = [&] { return std::chrono::steady_clock::now() - start < briefTime; };
  if ((!code.isBrief && volume(pieces) > 1) || !work(scratch.start, isEarly))
    pool.run(
        [&] {
          if (const ThreadScratch own(ownBytes); own.start)
            work(own.start, [] { return true; });
        },
        std::min<uint64_t>({threads, affordable, volume(pieces)}) - 1);
  if (faults && faults->fault())
    return usageError("the kernel has faulted");
  return std::chrono::steady_clock::now() - start;
}

} // namespace lanewise

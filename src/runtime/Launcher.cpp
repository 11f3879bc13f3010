#include "runtime/Launcher.h"

#include "support/Limits.h"
#include "support/Printf.h"

#include <cstdio>

using namespace llvm;

namespace lanewise {
namespace {

int32_t print(const char *format, const uint64_t *words, uint32_t count) {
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

/// Hands out runs of groups: long ones first, which keeps a thread in nearby memory, and short
/// ones at the end, so that all threads finish together.
class GroupQueue {
public:
  GroupQueue(uint64_t groups, unsigned threads) : groups(groups), shares(8 * threads) {}

  /// The first group and the count, which is 0 when none are left.
  std::pair<uint64_t, uint64_t> take() {
    uint64_t first = next.load(std::memory_order_relaxed);
    uint64_t count = 0;
    do
      count = divideCeil(groups - first, shares);
    while (!next.compare_exchange_weak(first, first + count, std::memory_order_relaxed));
    return {first, count};
  }

private:
  const uint64_t groups;
  const uint64_t shares;
  std::atomic<uint64_t> next = 0;
};

void runGroups(cpu::GroupFunction function, const uintptr_t *arguments,
               const cpu::Dispatch &dispatch, std::byte *scratch, GroupQueue &queue) {
  const Size3 &groups = dispatch.groups;
  for (;;) {
    auto [first, count] = queue.take();
    if (count == 0)
      return;
    Size3 id = {first % groups[0], first / groups[0] % groups[1], first / groups[0] / groups[1]};
    for (; count != 0; --count) {
      function(arguments, &dispatch, scratch, id[0], id[1], id[2]);
      for (unsigned dimension = 0; ++id[dimension] == groups[dimension] && dimension < 2;)
        id[dimension++] = 0;
    }
  }
}

} // namespace

Error Launcher::reserveScratch(uint64_t bytes) {
  if (bytes <= scratch.allocatedSize())
    return Error::success();
  std::error_code code;
  scratch = sys::OwningMemoryBlock(sys::Memory::allocateMappedMemory(
      bytes, nullptr, sys::Memory::MF_READ | sys::Memory::MF_WRITE, code));
  if (code)
    return usageError("cannot allocate " + Twine(bytes) +
                      " bytes for local and private memory: " + code.message());
  return Error::success();
}

Expected<std::chrono::nanoseconds> Launcher::launch(const LoadedCode &code, const NDRange &range,
                                                    const Signature &signature,
                                                    ArrayRef<LaunchArgument> arguments) {
  const Size3 &local = *range.local;
  cpu::Dispatch dispatch{range.global,
                         local,
                         {},
                         range.offset,
                         range.dimensions,
                         static_cast<uint32_t>(code.layout.lanes.vectorsIn(local)),
                         print};
  for (auto [groups, whole, part] : zip(dispatch.groups, range.global, local))
    groups = divideCeil(whole, part);

  uint64_t scratchBytes = code.layout.scratchBytes(local);
  uint64_t localBytes = 0;
  SmallVector<uintptr_t> words;
  for (auto [parameter, argument] : zip_equal(signature.parameters, arguments)) {
    if (parameter.kind != Parameter::LocalBuffer) {
      words.push_back(reinterpret_cast<uintptr_t>(argument.bytes.data()));
      continue;
    }
    localBytes = SaturatingAdd(localBytes, argument.localBytes);
    if (localBytes > limits::localBytes)
      return usageError("the arguments' local memory is past the limit of " +
                        Twine(limits::localBytes) + " bytes");
    words.push_back(alignTo(scratchBytes, bufferAlignment));
    scratchBytes = words.back() + argument.localBytes;
  }
  scratchBytes = alignTo(scratchBytes, cpu::scratchAlignment);
  if (Error error = reserveScratch(scratchBytes * pool.size()))
    return error;

  GroupQueue queue(volume(dispatch.groups), pool.size());
  const auto work = [&](unsigned thread) {
    runGroups(code.function, words.data(), dispatch,
              static_cast<std::byte *>(scratch.base()) + thread * scratchBytes, queue);
  };
  const auto start = std::chrono::steady_clock::now();
  if (volume(dispatch.groups) == 1)
    work(0);
  else
    pool.run(work);
  return std::chrono::steady_clock::now() - start;
}

} // namespace lanewise

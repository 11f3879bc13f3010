#include "driver/CpuKernel.h"

#include "driver/Bitcode.h"
#include "driver/CpuPipeline.h"
#include "support/Limits.h"
#include "target/cpu/Machine.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Threading.h>

using namespace llvm;

namespace lanewise {
namespace {

/// A program that keeps changing the local size gets code for any size after this many variants.
constexpr size_t specializedVariants = 8;

/// What compiling gives, as the cache holds it.
enum Field : uint8_t { ObjectField, LayoutField };

std::string describe(const CpuOptions &options, const cpu::Specialization &assumed) {
  const auto &[localSize, smallIds, zeroOffset, overhangs] = assumed;
  const Size3 local = localSize.value_or(Size3{});
  return formatv("{0} {1} {2} {3} {4} {5} {6}", options.cpu, options.width, options.subgroupSize,
                 make_range(local.begin(), local.end()), smallIds, zeroOffset, overhangs);
}

/// Long rows make accesses contiguous and calls rare, but threads need enough groups to share.
/// There are few lengths, so that a launch of a new size seldom needs new code.
uint64_t rowLengthFor(const Size3 &global) {
  constexpr uint64_t shortest = 16, middle = 64, longest = 256;
  static const uint64_t enoughGroups = 8 * uint64_t(hardware_concurrency().compute_thread_count());
  const uint64_t share = volume(global) / enoughGroups;
  if (share < middle || global[0] <= shortest)
    return shortest;
  const bool onlyMiddleDivides = global[0] % middle == 0 && global[0] % longest != 0;
  return share < longest || global[0] <= middle || onlyMiddleDivides ? middle : longest;
}

} // namespace

Expected<Size3> CpuKernel::localSizeFor(const NDRange &range, const Signature &signature) const {
  Expected<Size3> local = chooseLocalSize(range, signature);
  if (!local || seesGroups)
    return local;
  // Hosts like to give a processor groups of one work-item, which would leave the lanes idle.
  const bool isChosen = range.local || signature.requiredLocalSize;
  if (range.global[0] < defaultSubgroupSize || (isChosen && volume(*local) >= defaultSubgroupSize))
    return local;
  return Size3{rowLengthFor(range.global), 1, 1};
}

cpu::Specialization CpuKernel::chooseVariant(const NDRange &range) const {
  cpu::Specialization assumed{range.local, true, range.offset == Size3{0, 0, 0},
                              range.global[0] % (*range.local)[0] != 0};
  for (auto [size, offset] : zip(range.global, range.offset))
    assumed.smallIds &= SaturatingAdd(size, offset, limits::workGroupSize) <= INT32_MAX;
  if (variants.size() >= specializedVariants && !variants.contains(assumed))
    assumed.localSize.reset();
  return assumed;
}

const LoadedCode *CpuKernel::loadedCodeFor(const NDRange &range) const {
  const std::scoped_lock lock(mutex);
  const auto found = variants.find(chooseVariant(range));
  return found == variants.end() ? nullptr : &found->second;
}

Expected<const LoadedCode *> CpuKernel::codeFor(const NDRange &range) {
  const std::scoped_lock lock(mutex);
  const cpu::Specialization assumed = chooseVariant(range);
  if (const auto found = variants.find(assumed); found != variants.end())
    return &found->second;
  Expected<LoadedCode> code = load(assumed);
  if (!code)
    return code.takeError();
  return &variants.emplace(assumed, std::move(*code)).first->second;
}

Expected<LoadedCode> CpuKernel::load(const cpu::Specialization &assumed) const {
  const std::string variant = describe(options, assumed);
  const StringRef key[] = {"object", variant, bitcode};
  std::optional<std::vector<std::string>> fields = cache.find(key);
  if (!fields) {
    if (Error error = compile(assumed).moveInto(fields))
      return error;
    cache.store(key, *fields);
  }
  return loadObject((*fields)[ObjectField], groupFunctionName(name),
                    fromField<cpu::GroupLayout>((*fields)[LayoutField]));
}

Expected<std::vector<std::string>> CpuKernel::compile(const cpu::Specialization &assumed) const {
  auto machine = cpu::createMachine(options.cpu);
  if (!machine)
    return machine.takeError();
  LLVMContext context;
  ErrorTrap trap(context);
  const std::unique_ptr<Module> module = cantFail(parseBitcodeFile({bitcode, name}, context));
  context.setDiscardValueNames(true);
  auto layout = lowerForCpu(*module, assumed, options, **machine);
  if (!layout)
    return layout.takeError();
  std::string object;
  raw_string_ostream out(object);
  if (Error error = cpu::emitCode(*module, **machine, CodeGenFileType::ObjectFile, out))
    return error;
  if (Error error = trap.takeErrors())
    return error;
  return std::vector{std::move(object), toField(*layout)};
}

} // namespace lanewise

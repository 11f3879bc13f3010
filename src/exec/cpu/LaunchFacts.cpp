#include "exec/cpu/LaunchFacts.h"

#include "abi/CpuImages.h"
#include "support/CacheLine.h"
#include "support/Limits.h"

#include <cstring>

using namespace llvm;

namespace lanewise {
namespace {

/// A launch with more scalar instructions than this takes about a millisecond or longer, and
/// repays a thorough plan.
constexpr double longWork = 8e6;

bool isMemory(const Parameter &parameter) {
  return is_contained({Parameter::GlobalBuffer, Parameter::ConstantBuffer, Parameter::Image},
                      parameter.kind);
}

/// Compares the arguments' addresses, so it also sees sub-buffers and images that lie on buffers.
cpu::ParameterSet distinctBuffers(const Signature &signature, ArrayRef<LaunchArgument> arguments,
                                  cpu::ParameterSet written) {
  struct Extent {
    uintptr_t begin, end;
    cpu::ParameterSet bit;
    bool isWritten;
  };
  SmallVector<Extent, 16> earlier;
  cpu::ParameterSet distinct = 0;
  for (auto [index, parameter, argument] : enumerate(signature.parameters, arguments)) {
    if (!isMemory(parameter))
      continue;
    const auto begin = reinterpret_cast<uintptr_t>(argument.bytes.data());
    const cpu::ParameterSet bit = cpu::parameterBit(index);
    const Extent own{begin, begin + argument.bytes.size(), bit, bit == 0 || (written & bit) != 0};
    distinct |= bit;
    for (const Extent &other : earlier)
      if ((own.isWritten || other.isWritten) && own.begin < other.end && other.begin < own.end)
        distinct &= ~(own.bit | other.bit);
    earlier.push_back(own);
  }
  return distinct;
}

/// Of each buffer, this counts one element for each work-item, unless the kernel loops over it.
bool outgrowsCache(const cpu::KernelTraits &traits, ArrayRef<LaunchArgument> arguments,
                   uint64_t items) {
  // A larger cache is mostly shared with cores that have other work.
  constexpr uint64_t cacheBytes = 32 << 20;
  SmallVector<uint64_t, 24> touched(arguments.size());
  for (const cpu::AccessTraits &access : traits.accesses)
    if (access.parameter && access.isGlobal) {
      const uint64_t size = arguments[*access.parameter].bytes.size();
      uint64_t &bytes = touched[*access.parameter];
      bytes = std::max(bytes, access.loop != 0 ? size : std::min(size, items * access.bytes));
    }
  return sum_of(touched) >= cacheBytes;
}

Size3 lineStartsOf(const cpu::KernelTraits &traits, ArrayRef<LaunchArgument> arguments,
                   const cpu::FormulaValues &formulas) {
  Size3 starts{};
  for (auto [axis, start] : enumerate(starts))
    if (const cpu::AccessTraits *output = cpu::streamedOutput(traits, axis);
        output && output->index && output->parameter) {
      const uintptr_t buffer = arguments[*output->parameter].address();
      start = -(buffer + formulas[*output->index] * output->bytes) % cacheLine / output->bytes;
    }
  return starts;
}

uint64_t integerOf(const Parameter &parameter, const LaunchArgument &argument) {
  uint64_t value = 0;
  if (parameter.kind == Parameter::Value && argument.bytes.size() <= sizeof value)
    std::memcpy(&value, argument.bytes.data(), argument.bytes.size());
  return value;
}

} // namespace

LaunchFacts factsOf(const cpu::KernelTraits &traits, const Signature &signature,
                    const NDRange &range, ArrayRef<LaunchArgument> arguments) {
  LaunchFacts facts;
  cpu::Specialization &assumed = facts.launchClass.assumed;
  assumed.smallIds = assumed.smallBuffers = true;
  for (auto [size, offset] : zip(range.global, range.offset))
    assumed.smallIds &= SaturatingAdd(size, offset, limits::workGroupSize) < cpu::smallIdLimit;
  assumed.zeroOffset = range.offset == Size3{0, 0, 0};
  for (auto [parameter, argument] : zip_equal(signature.parameters, arguments)) {
    assumed.smallBuffers &= argument.bytes.size() < cpu::smallBufferBytes;
    facts.values.push_back(integerOf(parameter, argument));
  }
  append_range(facts.values, range.global);
  assumed.distinct = distinctBuffers(signature, arguments, traits.written);
  assumed.images = cpu::imageWordsOf(signature, arguments);

  const cpu::FormulaValues formulas = cpu::evaluate(traits.formulas, range, facts.values);
  facts.box = {{}, range.global};
  if (assumed.smallIds && !traits.guards.empty())
    if (const auto passing = cpu::clip(traits.guards, traits.formulas, formulas, range.global)) {
      facts.box = *passing;
      assumed.clipped = true;
    }

  cpu::LaunchOutline &outline = facts.outline;
  outline.inRuns = !traits.seesGroups;
  outline.extent = outline.inRuns ? facts.box.extent() : *range.local;
  outline.items = facts.box.items();
  outline.iterations = cpu::estimateIterations(traits, formulas);
  if (outline.inRuns)
    assumed.alignedRuns = facts.box.begin == Size3{0, 0, 0};
  else
    assumed.localSize = range.local;

  // Past 128 work-items along a dimension, the choice of a plan hardly depends on their number.
  constexpr uint64_t longRow = 128;
  std::array<uint8_t, 4> &magnitudes = facts.launchClass.magnitudes;
  for (auto [magnitude, extent] : zip(magnitudes, outline.extent))
    magnitude = bit_width(std::min(extent, longRow)) / 2;
  magnitudes.back() = bit_width(outline.items) / 4;
  facts.estimatedWork = cpu::CostModel(traits, outline).work * double(outline.items);
  facts.launchClass.isLong = facts.estimatedWork > longWork;
  if (facts.launchClass.isLong && outgrowsCache(traits, arguments, outline.items)) {
    facts.launchClass.outgrowsCache = outline.outgrowsCache = true;
    facts.lineStart = lineStartsOf(traits, arguments, formulas);
    assumed.alignedRuns &= facts.lineStart == Size3{};
  }
  return facts;
}

} // namespace lanewise

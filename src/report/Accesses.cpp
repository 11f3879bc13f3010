#include "report/Accesses.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>

#include <set>

using namespace llvm;
using namespace lanewise::source_model;

namespace lanewise::report {
namespace {

constexpr unsigned sectorBytes = 32, bankBytes = 4, banks = 32;

Pattern patternOf(const Verdict &address, std::optional<Extent> extent, bool isPrivate) {
  // Work-items' private variables are interleaved, so one index reaches adjacent words.
  if (isPrivate)
    return address.stride() == 0 ? Pattern::Contiguous : Pattern::Gather;
  if (!address.stride())
    return Pattern::Gather;
  if (address.stride() == 0)
    return Pattern::Broadcast;
  const uint64_t stride = *address.stride();
  return extent && (stride == extent->bytes || stride == extent->bytes - extent->padding)
             ? Pattern::Contiguous
             : Pattern::Strided;
}

/// Each lane touches `bytes` at its offset. The lowest address is taken to begin a sector.
AccessCost costOf(ArrayRef<int64_t> offsets, unsigned bytes, bool isLocal) {
  const int64_t lowest = *min_element(offsets);
  std::set<uint64_t> touched, blocks;
  for (const int64_t offset : offsets)
    for (const unsigned byte : seq(bytes))
      touched.insert(offset - lowest + byte);
  for (const uint64_t address : touched)
    blocks.insert(address / (isLocal ? bankBytes : sectorBytes));
  if (!isLocal)
    return {false, unsigned(blocks.size()), unsigned(divideCeil(touched.size(), sectorBytes))};
  std::array<unsigned, banks> words{};
  for (const uint64_t word : blocks)
    ++words[word % banks];
  return {true, *max_element(words), unsigned(divideCeil(blocks.size(), banks))};
}

} // namespace

AccessClassifier::AccessClassifier(const Uniformity &uniformity, const UniformityOptions &options,
                                   const SourceMap &map)
    : uniformity(uniformity), map(map), options(options) {
  const Function &function = uniformity.function();
  localSize = options.localSize ? options.localSize : requiredLocalSize(function);
  lanes = options.subgroupSize.value_or(requiredSubgroupSize(function).value_or(usualSubgroupSize));
  // These bounds keep the work small, whatever sizes a file states.
  constexpr uint64_t mostLanes = 128;
  uint64_t items = localSize ? 1 : mostLanes;
  for (const uint64_t size : localSize.value_or(Size3{1, 1, 1}))
    items *= std::min(size, mostLanes);
  lanes = std::min<uint64_t>({lanes, items, mostLanes});
}

void AccessClassifier::classify(const Use &pointer, LineFact &fact) {
  const std::optional<Extent> extent = map.extentOf(*cast<Instruction>(pointer.getUser()));
  fact.verdict = {shapeOfAddress(pointer), /*isAddress=*/true};
  fact.pattern = patternOf(fact.verdict, extent, isa<AllocaInst>(getUnderlyingObject(pointer)));
  const unsigned space = pointer->getType()->getPointerAddressSpace();
  if (!extent || extent->bytes == 0 || (space != GlobalSpace && space != LocalSpace))
    return;
  if (const std::vector<int64_t> offsets = offsetsOf(fact.verdict.shape); !offsets.empty())
    fact.cost = costOf(offsets, extent->requestBytes, space == LocalSpace);
}

/// `a[i / 16 * 64 + i % 16]` is contiguous in a subgroup of 16 only if the global id `i` is not
/// negative and the launch's offset is a multiple of 16. A report may assume both, as it assumes
/// that no index overflows. So this affects only the strides that nothing else relies on.
Shape AccessClassifier::shapeOfAddress(const Use &pointer) {
  Shape shape = uniformity.shapeAt(pointer);
  if (shape.laneStride || shape.idStride[0])
    return shape;
  if (!usual) {
    options.assumesUsualLaunch = true;
    usual.emplace(uniformity.function(), options);
  }
  if (const Shape assumed = usual->shapeAt(pointer); assumed.idStride[0])
    shape.idStride = assumed.idStride;
  return shape;
}

std::vector<int64_t> AccessClassifier::offsetsOf(const Shape &address) const {
  // Without a local size, a subgroup is taken to lie within one row of its work-group.
  const bool isRow = address.laneStride || !localSize;
  const Size3 size = isRow ? Size3{lanes, 1, 1} : *localSize;
  std::array strides = address.idStride;
  if (address.laneStride)
    strides[0] = address.laneStride;
  std::vector<int64_t> offsets(lanes);
  for (auto [lane, offset] : enumerate(offsets)) {
    uint64_t rest = lane;
    for (const auto [count, stride] : zip_equal(size, strides)) {
      const int64_t id = rest % count;
      rest /= count;
      if (id != 0 && (!stride || !isInt<48>(*stride)))
        return {};
      offset += id * stride.value_or(0);
    }
  }
  return offsets;
}

} // namespace lanewise::report

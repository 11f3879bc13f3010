#include "analysis/Ids.h"

#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::uniformity {
namespace {

/// The addresses of these fields identify the atoms in the affine forms of ids.
constexpr struct {
  char lane, firstInSubgroup;
  std::array<char, 3> local, firstInGroup;
} atoms{};

/// No device has larger subgroups: Vulkan's ballots have 128 bits.
constexpr uint64_t largestSubgroup = 128;

Term termOf(const char &atom, Scope scope) { return {&atom, 1, wholeFunction, scope}; }

Fact sumOf(std::initializer_list<Term> terms, uint64_t count, unsigned width) {
  Fact fact{.varying = allParts, .range = Range::between(width, 0, count - 1)};
  for (const Term &term : terms)
    fact.form.storage[fact.form.size++] = term;
  fact.scope = fact.form.scope();
  if (!fact.range.isNonNegative())
    fact.form.exact = {};
  return fact;
}

/// Returns the distance in a group's linear order between two neighbours along the dimension.
uint64_t pitchOf(const Size3 &size, unsigned dimension) {
  return (dimension > 0 ? size[0] : 1) * (dimension > 1 ? size[1] : 1);
}

Fact laneId(const LaunchGeometry &geometry, unsigned width) {
  Fact fact = sumOf({termOf(atoms.lane, Scope::None)},
                    geometry.subgroupSize.value_or(largestSubgroup), width);
  fact.idStride = {{1, IdStride::unknown, IdStride::unknown}};
  return fact;
}

Fact localId(const LaunchGeometry &geometry, unsigned dimension, unsigned width) {
  const uint64_t count =
      geometry.localSize ? (*geometry.localSize)[dimension] : geometry.largestGroup;
  Fact fact = sumOf({termOf(atoms.local[dimension], Scope::None)}, count, width);
  if (geometry.hasWholeRows || (geometry.localSize && geometry.subgroupSize)) {
    const uint64_t lanes = *geometry.subgroupSize;
    const Size3 size = geometry.localSize.value_or(Size3{lanes, 1, 1});
    const uint64_t pitch = pitchOf(size, dimension);
    if (pitch % lanes == 0)
      return sumOf({termOf(atoms.local[dimension], Scope::Subgroup)}, count, width);
    // Unless a row of the group ends inside a subgroup, only the id's low bits vary in it.
    if (lanes % pitch == 0 && (pitch * count % lanes == 0 || pitch * count == volume(size))) {
      if (pitch == 1 && count > 1)
        fact =
            sumOf({termOf(atoms.lane, Scope::None), termOf(atoms.firstInSubgroup, Scope::Subgroup)},
                  count, width);
      fact.varying = lanes / pitch - 1;
    }
  }
  fact.idStride.along[dimension] = 1;
  return fact;
}

/// A global id is the local id plus the group's first id. The launch's offset may be any number, so
/// no bit is known unless the ids are assumed to be aligned.
Fact globalId(const LaunchGeometry &geometry, unsigned dimension, unsigned width) {
  Fact fact = localId(geometry, dimension, width);
  if (fact.range.constant())
    fact.form.size = 0;
  fact.form.storage[fact.form.size++] = termOf(atoms.firstInGroup[dimension], Scope::WorkGroup);
  fact.scope = fact.form.scope();
  fact.form.exact = {false, width == 64};
  if (geometry.hasAlignedIds && width >= 32) {
    // The group's first id leaves the bits below its size's lowest set bit alone.
    const uint64_t size = geometry.localSize ? (*geometry.localSize)[dimension] : 1;
    const uint64_t varying = fact.varying & fact.range.unknownBits();
    fact.varying = varying < (size & -size) ? varying : allParts;
    fact.range = Range::between(width, 0, INT32_MAX);
    return fact;
  }
  fact.range = Range::any(width);
  fact.varying = allParts;
  return fact;
}

/// Recognizes AMDGPU's idiom for the lane's index, `mbcnt_hi(-1, mbcnt_lo(-1, 0))`.
bool countsAllLanes(const CallBase &call, const LaunchGeometry &geometry) {
  const auto lowHalf = m_Intrinsic<Intrinsic::amdgcn_mbcnt_lo>(m_AllOnes(), m_Zero());
  return match(&call, m_Intrinsic<Intrinsic::amdgcn_mbcnt_hi>(m_AllOnes(), lowHalf)) ||
         (geometry.subgroupSize == 32 && match(&call, lowHalf));
}

std::optional<Fact> factOfQuery(const CallBase &call, const Builtin &builtin,
                                const LaunchGeometry &geometry, Scope scope, unsigned width) {
  const auto between = [&](uint64_t low, uint64_t high) {
    Fact fact = Fact::opaque(&call, scope, wholeFunction, width);
    fact.range = Range::between(width, low, high);
    return fact;
  };
  if (builtin.id == BuiltinId::SubGroupLocalId)
    return laneId(geometry, width);
  if (builtin.id == BuiltinId::MaxSubGroupSize || builtin.id == BuiltinId::SubGroupSize)
    return between(1, geometry.subgroupSize.value_or(largestSubgroup));
  const uint64_t mostGroups = INT32_MAX / (geometry.hasSmallGrid ? geometry.largestGroup : 1);
  if (builtin.id == BuiltinId::GroupId && geometry.hasAlignedIds)
    return between(0, mostGroups - 1);
  if (builtin.id == BuiltinId::NumGroups && geometry.hasSmallIndices)
    return between(1, mostGroups);
  if (builtin.id == BuiltinId::GlobalSize && geometry.hasSmallIndices)
    return between(1, INT32_MAX);
  const std::optional<unsigned> dimension = spellingOf(call).dimension;
  if (!dimension)
    return std::nullopt;
  const bool isId = builtin.id == BuiltinId::LocalId || builtin.id == BuiltinId::GlobalId;
  if (*dimension > 2)
    return isId ? std::optional(Fact::constant(width, 0)) : std::nullopt;
  if (isId)
    return (builtin.id == BuiltinId::LocalId ? localId : globalId)(geometry, *dimension, width);
  if (builtin.id != BuiltinId::LocalSize && builtin.id != BuiltinId::EnqueuedLocalSize)
    return std::nullopt;
  if (geometry.localSize)
    return Fact::constant(width, (*geometry.localSize)[*dimension]);
  Fact size = between(1, geometry.largestGroup);
  if (geometry.hasWholeRows && *dimension == 0) {
    size.range.zeros |= *geometry.subgroupSize - 1;
    size.range = size.range.tightened();
  }
  return size;
}

std::optional<int64_t> laneStrideOf(const Fact &fact, const LaunchGeometry &geometry) {
  if (fact.isUniform())
    return 0;
  if (fact.width() == 0)
    return std::nullopt;
  const AffineForm &form = fact.form;
  int64_t stride = form.factorOf(&atoms.lane);
  size_t unexplained =
      count_if(form.terms(), [](const Term &term) { return term.scope == Scope::None; }) -
      (stride != 0 ? 1 : 0);
  // In a group of 8 x 8, `x + 8 * y` is the work-item's linear index, which grows by 1 from lane to
  // lane. So local ids have a stride if their factors are in the proportion of their pitches.
  if (unexplained != 0 && geometry.localSize && geometry.subgroupSize) {
    std::optional<int64_t> step;
    for (const auto [dimension, size] : enumerate(*geometry.localSize)) {
      const uint64_t pitch = pitchOf(*geometry.localSize, dimension);
      if (size == 1 || pitch % *geometry.subgroupSize == 0)
        continue;
      const int64_t factor = form.factorOf(&atoms.local[dimension]);
      step = step.value_or(factor);
      if (factor == 0 || factor != Range::Wide(*step) * pitch)
        return std::nullopt;
      --unexplained;
    }
    stride += step.value_or(0);
  }
  stride = SignExtend64(stride, fact.width());
  return unexplained == 0 && stride != 0 ? std::optional(stride) : std::nullopt;
}

} // namespace

void applyIds(const CallBase &call, const Builtin *builtin, const LaunchGeometry &geometry,
              Fact &result) {
  if (result.width() == 0)
    return;
  std::optional<Fact> fact;
  if (builtin && builtin->kind == BuiltinKind::Query)
    fact = factOfQuery(call, *builtin, geometry, result.scope, result.width());
  else if (countsAllLanes(call, geometry))
    fact = laneId(geometry, result.width());
  if (!fact)
    return;
  fact->scope = std::max(fact->scope, result.scope);
  result = *fact;
}

bool hasLocalId(const AffineForm &form) {
  return form.factorOf(&atoms.lane) != 0 ||
         any_of(atoms.local, [&](const char &atom) { return form.factorOf(&atom) != 0; });
}

Shape shapeFrom(const Fact &fact, const LaunchGeometry &geometry) {
  Shape shape{fact.scope, laneStrideOf(fact, geometry), {}};
  for (auto [stride, known] : zip(shape.idStride, fact.idStride.along))
    if (known != IdStride::unknown)
      stride = known;
  return shape;
}

} // namespace lanewise::uniformity

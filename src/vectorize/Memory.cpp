// Loads and stores: one scalar access, one vector access with shuffles, or a gather or scatter.
#include "vectorize/Progression.h"
#include "vectorize/Widen.h"

#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace lanewise {
namespace {

/// Up to this many elements from lane to lane, loading them all and shuffling beats a gather.
constexpr int64_t largestShuffledStride = 4;

/// One load or store of a scalar or a vector, seen as components.
class Access {
public:
  Access(Lanes &lanes, const Instruction &instruction)
      : lanes(lanes), builder(lanes.builder), address(*getLoadStorePointerOperand(&instruction)),
        type(getLoadStoreType(&instruction)), element(type->getScalarType()),
        components(std::max(1U, partCount(*type))),
        elementBytes(lanes.layout.getTypeStoreSize(element)),
        alignment(commonAlignment(getLoadStoreAlignment(&instruction), elementBytes)) {}

  /// Whether the components lie in memory as in an array.
  bool isPlain() const {
    return element->isSingleValueType() && isPowerOf2_64(elementBytes) &&
           lanes.layout.typeSizeEqualsStoreSize(element);
  }

  bool fitsInVectors(int64_t stride) const {
    return stride != 0 && stride % elementBytes == 0 &&
           std::abs(stride / elementBytes) <=
               std::max<int64_t>(largestShuffledStride, PowerOf2Ceil(components));
  }

  Value *loadSpan(const Progression &progression) {
    const Span span = spanOf(progression);
    Value *loaded = builder.CreateMaskedLoad(FixedVectorType::get(element, span.length), span.start,
                                             alignment, maskOf(span));
    return assemble([&](unsigned component) {
      SmallVector<int> positions;
      for (const unsigned lane : seq(lanes.width))
        positions.push_back(span.position(lane, component));
      return builder.CreateShuffleVector(loaded, positions);
    });
  }

  void storeSpan(const Progression &progression, Value *wide) {
    const Span span = spanOf(progression);
    SmallVector<Value *> parts;
    SmallVector<int> sources(span.length, PoisonMaskElem);
    for (const unsigned component : seq(components)) {
      parts.push_back(componentOf(wide, component));
      for (const unsigned lane : seq(lanes.width))
        sources[span.position(lane, component)] = component * lanes.width + lane;
    }
    Value *all = components == 1 ? parts.front() : concatenateVectors(builder, parts);
    builder.CreateMaskedStore(builder.CreateShuffleVector(all, sources), span.start, alignment,
                              maskOf(span));
  }

  /// Lanes whose vectors overlap would need more than one mask bit an element.
  bool overlaps(int64_t stride) const { return std::abs(stride / elementBytes) < components; }

  Value *loadComponents(const Progression &progression) {
    Access one = *this;
    one.type = element;
    one.components = 1;
    return assemble([&](unsigned component) {
      return one.loadSpan({addressOf(progression.base, component), progression.stride});
    });
  }

  Value *gather() {
    if (components > 2)
      return transposeRows();
    return assemble([&](unsigned component) {
      return builder.CreateMaskedGather(lanes.wideType(element),
                                        addressOf(lanes.wideOf(address), component), alignment,
                                        lanes.mask);
    });
  }

  void scatter(Value *wide) {
    for (const unsigned component : seq(components))
      builder.CreateMaskedScatter(componentOf(wide, component),
                                  addressOf(lanes.wideOf(address), component), alignment,
                                  lanes.mask);
  }

private:
  /// The memory from the lowest lane's access to the highest's, as elements.
  struct Span {
    Value *start;
    int64_t step;
    int64_t firstLaneAt;
    unsigned length;

    int position(unsigned lane, unsigned component) const {
      return firstLaneAt + lane * step + component;
    }
  };

  Span spanOf(const Progression &progression) {
    const int64_t step = progression.stride / elementBytes;
    const int64_t firstLaneAt = step < 0 ? -step * (lanes.width - 1) : 0;
    return {addressOf(progression.base, -firstLaneAt), step, firstLaneAt,
            static_cast<unsigned>(std::abs(step) * lanes.width)};
  }

  /// Only what an active lane asks for is touched, so a span may reach past its buffer.
  Value *maskOf(const Span &span) {
    SmallVector<int> owners(span.length, lanes.width);
    for (const unsigned lane : seq(lanes.width))
      for (const unsigned component : seq(components))
        owners[span.position(lane, component)] = lane;
    return builder.CreateShuffleVector(lanes.mask, lanes.noLanes(), owners);
  }

  /// One load for each lane's whole vector is cheaper than a gather for each component. Inactive
  /// lanes repeat an active one's load.
  Value *transposeRows() {
    Value *addresses =
        lanes.blend(lanes.mask, lanes.wideOf(address), lanes.splat(lanes.scalarOf(address)));
    SmallVector<Value *> rows;
    for (const unsigned lane : seq(lanes.width))
      rows.push_back(builder.CreateAlignedLoad(type, builder.CreateExtractElement(addresses, lane),
                                               alignment));
    Value *all = rows.size() == 1 ? rows.front() : concatenateVectors(builder, rows);
    return assemble([&](unsigned component) {
      return builder.CreateShuffleVector(all, createStrideMask(component, components, lanes.width));
    });
  }

  Value *addressOf(Value *base, int64_t elements) {
    return elements == 0 ? base : builder.CreateGEP(element, base, builder.getInt64(elements));
  }

  Value *componentOf(Value *wide, unsigned component) {
    return type->isVectorTy() ? lanes.part(wide, component) : wide;
  }

  Value *assemble(function_ref<Value *(unsigned)> component) {
    return type->isVectorTy() ? lanes.assemble(type, component) : component(0);
  }

  Lanes &lanes;
  IRBuilder<> &builder;
  const Value &address;
  Type *type;
  Type *element;
  unsigned components;
  int64_t elementBytes;
  Align alignment;
};

/// Takes the fast way where the progression holds, and the general way elsewhere.
Value *where(Lanes &lanes, const Progression &progression, function_ref<Value *()> fast,
             function_ref<Value *()> general) {
  return progression.condition ? lanes.either(progression.condition, fast, general) : fast();
}

} // namespace

Value *widenLoad(Lanes &lanes, const LoadInst &load) {
  const auto loadAt = [&](Value *address) {
    return copyWith(lanes, load, [&](const Value &) { return address; });
  };
  const Use &address = load.getOperandUse(LoadInst::getPointerOperandIndex());
  const std::optional<Progression> progression = findProgression(lanes, address);
  const bool oneAddress = progression && progression->stride == 0;
  if (!lanes.isWide(load))
    return loadAt(oneAddress && !progression->condition ? progression->base
                                                        : lanes.scalarOf(*address));

  Access access(lanes, load);
  const bool inVectors = access.isPlain() && !load.isAtomic() && !load.isVolatile();
  const auto general = [&] { return inVectors ? access.gather() : repeatForEachLane(lanes, load); };
  if (load.use_empty())
    return repeatForEachLane(lanes, load);
  if (oneAddress)
    return where(
        lanes, *progression, [&] { return lanes.splat(loadAt(progression->base)); }, general);
  if (!inVectors || !progression || !access.fitsInVectors(progression->stride))
    return general();
  const auto fast = [&] {
    return access.overlaps(progression->stride) ? access.loadComponents(*progression)
                                                : access.loadSpan(*progression);
  };
  return where(lanes, *progression, fast, general);
}

void widenStore(Lanes &lanes, const StoreInst &store) {
  const Use &address = store.getOperandUse(StoreInst::getPointerOperandIndex());
  const Value &value = *store.getValueOperand();
  const std::optional<Progression> progression = findProgression(lanes, address);
  Access access(lanes, store);
  const bool inVectors = access.isPlain() && !store.isAtomic() && !store.isVolatile();

  const auto general = [&]() -> Value * {
    if (!inVectors)
      return repeatForEachLane(lanes, store);
    access.scatter(lanes.wideOf(value));
    return nullptr;
  };
  // Of several stores to one address, the last lane's stays.
  const auto once = [&]() -> Value * {
    Value *last = lanes.isWide(value)
                      ? lanes.extractLane(lanes.formOf(value), value.getType(), lanes.lastLane())
                      : lanes.formOf(value);
    Instruction *copy = lanes.builder.Insert(store.clone());
    copy->setOperand(0, last);
    copy->setOperand(1, progression->base);
    return nullptr;
  };
  const auto inSpan = [&]() -> Value * {
    access.storeSpan(*progression, lanes.wideOf(value));
    return nullptr;
  };

  if (progression && progression->stride == 0)
    where(lanes, *progression, once, general);
  else if (inVectors && progression && access.fitsInVectors(progression->stride) &&
           !access.overlaps(progression->stride))
    where(lanes, *progression, inSpan, general);
  else
    general();
}

} // namespace lanewise

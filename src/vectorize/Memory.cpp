// Loads and stores: one scalar access, one vector access with shuffles, or a gather or scatter.
#include "ir/KernelIR.h"
#include "support/Assert.h"
#include "support/CacheLine.h"
#include "vectorize/LaneAddresses.h"
#include "vectorize/Progression.h"
#include "vectorize/Transpose.h"
#include "vectorize/Vectorize.h"
#include "vectorize/Widen.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace lanewise {
namespace {

/// Up to this lane stride, in elements, a contiguous load and a shuffle are faster than a gather.
constexpr int64_t largestShuffledStride = 4;

/// Emits the wide forms of one load or store, which is treated as an array of components.
class WideAccess {
public:
  WideAccess(WideningState &lanes, const Instruction &instruction)
      : lanes(lanes), builder(lanes.builder), access(instruction),
        streams(instruction.getMetadata(LLVMContext::MD_nontemporal)),
        address(*getLoadStorePointerOperand(&instruction)), type(getLoadStoreType(&instruction)),
        element(type->getScalarType()), components(std::max(1U, partCount(*type))),
        elementBytes(lanes.layout.getTypeStoreSize(element)),
        vectorAlignment(getLoadStoreAlignment(&instruction)),
        alignment(commonAlignment(vectorAlignment, elementBytes)) {}

  /// Whether the components are byte-sized scalars that lie in memory as in an array.
  bool isPlain() const {
    return element->isSingleValueType() && isPowerOf2_64(elementBytes) &&
           lanes.layout.typeSizeEqualsStoreSize(element);
  }

  bool fitsInVectors(int64_t stride) const {
    return stride != 0 && stride % elementBytes == 0 &&
           std::abs(stride / elementBytes) <= largestShuffledStride;
  }

  /// Whether to access each lane's whole vector and transpose, instead of gathering each component.
  bool usesTranspose() const {
    return (components > 2 || (components == 2 && elementBytes == 8)) && lanes.width >= 4 &&
           !element->isPointerTy();
  }

  /// A transpose shuffles within 128 bits, which is cheaper than across a whole register.
  bool prefersTranspose(int64_t stride) const {
    return !streams && usesTranspose() && components == 4 && stride == 4 * elementBytes &&
           elementBytes >= 4 && lanes.mask == lanes.allLanes();
  }

  /// Without AVX-512, a masked store around gaps takes longer than a store for each lane.
  bool prefersEachLane(int64_t stride) const {
    return std::abs(stride) > components * elementBytes && lanes.mask == lanes.allLanes() &&
           !hasAvx512();
  }

  Value *loadSpan(const Progression &progression) {
    const ElementRange span = spanOf(progression);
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
    const ElementRange span = spanOf(progression);
    SmallVector<Value *> parts;
    SmallVector<int> sources(span.length, PoisonMaskElem);
    for (const unsigned component : seq(components)) {
      parts.push_back(componentOf(wide, component));
      for (const unsigned lane : seq(lanes.width))
        sources[span.position(lane, component)] = component * lanes.width + lane;
    }
    Value *all = components == 1 ? parts.front() : concatenateVectors(builder, parts);
    Value *ordered = builder.CreateShuffleVector(all, sources);
    const auto cached = [&]() -> Value * {
      builder.CreateMaskedStore(ordered, span.start, alignment, maskOf(span));
      return nullptr;
    };
    const Align whole(cacheLine);
    if (!streams || span.step != components || span.length * elementBytes % cacheLine != 0) {
      cached();
      return;
    }
    Value *offset = builder.CreateAnd(builder.CreatePtrToInt(span.start, builder.getInt64Ty()),
                                      whole.value() - 1);
    lanes.either(
        builder.CreateAnd(builder.CreateIsNull(offset), lanes.all(lanes.mask)),
        [&]() -> Value * {
          builder.CreateAlignedStore(ordered, span.start, whole)
              ->setMetadata(LLVMContext::MD_nontemporal, streams);
          return nullptr;
        },
        cached);
  }

  /// Whether the vectors of neighbouring lanes overlap, so that one element has several owners.
  bool overlaps(int64_t stride) const { return std::abs(stride / elementBytes) < components; }

  Value *loadComponents(const Progression &progression) {
    WideAccess one = *this;
    one.type = element;
    one.components = 1;
    return assemble([&](unsigned component) {
      return one.loadSpan({addressOf(progression.base, component), progression.stride});
    });
  }

  /// Without a progression, inactive lanes safely load from the first active lane's address.
  Value *loadByTranspose(const Progression *progression) {
    const SmallVector<Value *> addresses =
        progression ? addressesOf(lanes, *progression) : activeAddresses(lanes, access);
    const SmallVector<Value *> parts =
        loadTransposed(builder, {addresses, cast<FixedVectorType>(type), vectorAlignment});
    return assemble([&](unsigned component) { return parts[component]; });
  }

  /// Without a progression, inactive lanes store to a dummy variable.
  void storeByTranspose(const Progression *progression, Value *wide) {
    SmallVector<Value *> addresses;
    if (progression) {
      addresses = addressesOf(lanes, *progression);
    } else {
      AllocaInst *spare = lanes.newVariable(type);
      spare->setAlignment(std::max(spare->getAlign(), vectorAlignment));
      addresses = addressesOr(lanes, access, builder.CreateAddrSpaceCast(spare, address.getType()));
    }
    const auto parts = map_to_vector(
        seq(components), [&](unsigned component) { return componentOf(wide, component); });
    storeTransposed(builder, {addresses, cast<FixedVectorType>(type), vectorAlignment}, parts);
  }

  /// Emits the remark that says why the access becomes a gather or a scatter.
  void explain(const std::optional<Progression> &progression) const {
    const StringRef kind = isa<LoadInst>(access) ? "gather" : "scatter";
    if (!progression)
      lanes.remark(access, kind, "the address does not step evenly from lane to lane");
    else if (progression->needsUnitFactor)
      lanes.remark(access, kind, "the stride from lane to lane is known only at run time");
    else if (progression->stride == 0 || fitsInVectors(progression->stride))
      lanes.remark(access, kind,
                   progression->condition
                       ? "only where the index wraps, is clamped or passes the end of a row"
                       : "the lanes' elements overlap",
                   progression->condition);
    else
      lanes.remark(access, kind,
                   "the lanes' addresses are " + Twine(progression->stride) + " bytes apart");
  }

  /// Loads each lane's element from an address that is computed in scalar code.
  Value *loadEachLane(ArrayRef<Value *> addresses) {
    SmallVector<Value *> parts(components, PoisonValue::get(lanes.wideType(element)));
    for (auto [lane, start] : enumerate(addresses))
      for (auto [component, part] : enumerate(parts))
        part = builder.CreateInsertElement(
            part, builder.CreateAlignedLoad(element, addressOf(start, component), alignment), lane);
    return assemble([&](unsigned component) { return parts[component]; });
  }

  void storeEachLane(ArrayRef<Value *> addresses, Value *wide) {
    for (auto [lane, start] : enumerate(addresses))
      for (const unsigned component : seq(components))
        builder.CreateAlignedStore(builder.CreateExtractElement(componentOf(wide, component), lane),
                                   addressOf(start, component), alignment);
  }

  Value *gather(const std::optional<Progression> &progression) {
    const bool isStrided = progression.has_value();
    const bool isUsual = !isStrided || progression->needsUnitFactor || !progression->condition;
    if (usesTranspose())
      return loadByTranspose(nullptr);
    // No processor gathers bytes or shorts. With up to eight lanes, none gathers faster than scalar
    // loads either, but a gather is less code and needs no branches for its mask.
    if (elementBytes < 4 ||
        (isUsual && lanes.mask == lanes.allLanes() && (isStrided || !hasAvx512())))
      return loadEachLane(addressesFor(progression));
    if (components == 2 && elementBytes == 4) {
      Value *pairs = builder.CreateBitCast(
          builder.CreateMaskedGather(lanes.wideType(builder.getInt64Ty()), lanes.wideOf(address),
                                     alignment, lanes.mask),
          FixedVectorType::get(element, 2 * lanes.width));
      return assemble([&](unsigned component) {
        return builder.CreateShuffleVector(pairs, createStrideMask(component, 2, lanes.width));
      });
    }
    return assemble([&](unsigned component) {
      return builder.CreateMaskedGather(lanes.wideType(element),
                                        addressOf(lanes.wideOf(address), component), alignment,
                                        lanes.mask);
    });
  }

  void scatter(const std::optional<Progression> &progression, Value *wide) {
    if (usesTranspose())
      return storeByTranspose(nullptr, wide);
    if (lanes.mask == lanes.allLanes())
      return storeEachLane(addressesFor(progression), wide);
    for (const unsigned component : seq(components))
      builder.CreateMaskedScatter(componentOf(wide, component),
                                  addressOf(lanes.wideOf(address), component), alignment,
                                  lanes.mask);
  }

private:
  bool hasAvx512() const {
    const Function &function = *access.getFunction();
    return function.getFnAttribute("target-features").getValueAsString().contains("+avx512f");
  }

  /// The contiguous range of elements that covers the accesses of all lanes.
  struct ElementRange {
    Value *start;
    int64_t step;
    int64_t firstLaneAt;
    unsigned length;

    int position(unsigned lane, unsigned component) const {
      return firstLaneAt + lane * step + component;
    }
  };

  ElementRange spanOf(const Progression &progression) {
    LANEWISE_ASSERT(fitsInVectors(progression.stride), "the stride is a few whole elements");
    const int64_t step = progression.stride / elementBytes;
    const int64_t firstLaneAt = step < 0 ? -step * (lanes.width - 1) : 0;
    return {addressOf(progression.base, -firstLaneAt), step, firstLaneAt,
            static_cast<unsigned>(std::abs(step) * lanes.width)};
  }

  /// Masks off the gaps and the inactive lanes' elements, so the range may extend past its buffer.
  Value *maskOf(const ElementRange &span) {
    SmallVector<int> owners(span.length, lanes.width);
    for (const unsigned lane : seq(lanes.width))
      for (const unsigned component : seq(components))
        owners[span.position(lane, component)] = lane;
    return builder.CreateShuffleVector(lanes.mask, lanes.noLanes(), owners);
  }

  /// The cheapest addresses for lanes that are all active, or that only load.
  LaneAddresses addressesFor(const std::optional<Progression> &progression) {
    return progression && !progression->condition && lanes.mask == lanes.allLanes()
               ? addressesOf(lanes, *progression)
               : activeAddresses(lanes, access);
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

  WideningState &lanes;
  IRBuilder<> &builder;
  const Instruction &access;
  /// The metadata of a store that is to bypass the cache, or null.
  MDNode *streams;
  const Value &address;
  Type *type;
  Type *element;
  unsigned components;
  int64_t elementBytes;
  Align vectorAlignment;
  Align alignment;
};

/// Emits `fast` for when the progression's run-time condition holds, and `general` for the rest.
Value *where(WideningState &lanes, const Progression &progression, function_ref<Value *()> fast,
             function_ref<Value *()> general) {
  return progression.condition ? lanes.either(progression.condition, fast, general) : fast();
}

/// Asks for the lines that the same access will need a few vectors later.
void prefetch(WideningState &lanes, const Instruction &access, const Progression &progression) {
  constexpr int64_t bytesAhead = 256, longestStride = 128;
  const int64_t stride = progression.stride, bytes = stride * lanes.width;
  if (!access.getFunction()->hasFnAttribute(prefetchAttribute) || stride <= 0 ||
      stride > longestStride || getLoadStoreAddressSpace(&access) != GlobalSpace ||
      access.hasMetadata(LLVMContext::MD_nontemporal))
    return;
  IRBuilder<> &builder = lanes.builder;
  const int64_t first = std::max(bytesAhead, 2 * bytes);
  for (int64_t offset = first; offset < first + bytes; offset += cacheLine)
    builder.CreateIntrinsic(Intrinsic::prefetch, progression.base->getType(),
                            {builder.CreatePtrAdd(progression.base, builder.getInt64(offset)),
                             /*isWrite=*/builder.getInt32(0), /*locality=*/builder.getInt32(3),
                             /*isData=*/builder.getInt32(1)});
}

/// Strengthens the progression's condition to require that all lanes are active.
Progression withAllLanes(WideningState &lanes, Progression progression) {
  if (lanes.mask != lanes.allLanes()) {
    Value *all = lanes.all(lanes.mask);
    progression.condition =
        progression.condition ? lanes.builder.CreateAnd(all, progression.condition) : all;
  }
  return progression;
}

/// Whether one plain vector access may stand for those of all lanes. Only the thread that runs the
/// work-group sees its local memory, so there even an atomic or a volatile access qualifies.
bool mayJoinLanes(const Instruction &access) {
  return getLoadStoreAddressSpace(&access) == LocalSpace ||
         (!access.isAtomic() && !access.isVolatile());
}

} // namespace

Value *widenLoad(WideningState &lanes, const LoadInst &load) {
  const auto loadAt = [&](Value *address) {
    return copyWith(lanes, load, [&](const Value &) { return address; });
  };
  const Use &address = load.getOperandUse(LoadInst::getPointerOperandIndex());
  const std::optional<Progression> progression = findProgression(lanes, address);
  const bool oneAddress = progression && progression->stride == 0;
  if (!lanes.isWide(load))
    return loadAt(oneAddress && !progression->condition ? progression->base
                                                        : lanes.scalarOf(*address));

  if (progression)
    prefetch(lanes, load, *progression);
  WideAccess access(lanes, load);
  const bool inVectors = access.isPlain() && mayJoinLanes(load);
  const auto general = [&] {
    if (!inVectors)
      return repeatForEachLane(lanes, load);
    access.explain(progression);
    return access.gather(progression);
  };
  if (load.use_empty())
    return repeatForEachLane(lanes, load);
  if (oneAddress)
    return where(
        lanes, *progression, [&] { return lanes.splat(loadAt(progression->base)); }, general);
  // A factor of 1 is a poor guess if it would make the lanes' vectors overlap.
  if (!inVectors || !progression ||
      (progression->needsUnitFactor && access.overlaps(progression->stride)))
    return general();
  const auto transposed = [&] {
    if (!access.fitsInVectors(progression->stride))
      access.explain(progression);
    return access.loadByTranspose(&*progression);
  };
  if (!access.fitsInVectors(progression->stride) || access.prefersTranspose(progression->stride))
    return access.usesTranspose()
               ? where(lanes, withAllLanes(lanes, *progression), transposed, general)
               : general();
  const auto fast = [&] {
    return access.overlaps(progression->stride) ? access.loadComponents(*progression)
                                                : access.loadSpan(*progression);
  };
  return where(lanes, *progression, fast, general);
}

void widenStore(WideningState &lanes, const StoreInst &store) {
  const Use &address = store.getOperandUse(StoreInst::getPointerOperandIndex());
  const Value &value = *store.getValueOperand();
  const std::optional<Progression> progression = findProgression(lanes, address);
  if (progression && none_of(address->users(), IsaPred<LoadInst>))
    prefetch(lanes, store, *progression);
  WideAccess access(lanes, store);
  const bool inVectors = access.isPlain() && mayJoinLanes(store);

  const auto general = [&]() -> Value * {
    if (!inVectors)
      return repeatForEachLane(lanes, store);
    if (!progression || !access.fitsInVectors(progression->stride) ||
        !access.prefersEachLane(progression->stride))
      access.explain(progression);
    access.scatter(progression, lanes.wideOf(value));
    return nullptr;
  };
  // If all lanes store to one address, only the last active lane's value is stored.
  const auto once = [&]() -> Value * {
    Value *last = lanes.isWide(value)
                      ? lanes.extractLane(lanes.formOf(value), value.getType(), lanes.lastLane())
                      : lanes.formOf(value);
    Instruction *copy = lanes.builder.Insert(store.clone());
    copy->setMetadata(LLVMContext::MD_nontemporal, nullptr);
    copy->setOperand(0, last);
    copy->setOperand(1, progression->base);
    return nullptr;
  };
  const auto inSpan = [&]() -> Value * {
    access.storeSpan(*progression, lanes.wideOf(value));
    return nullptr;
  };
  const auto transposed = [&]() -> Value * {
    if (!access.prefersTranspose(progression->stride))
      access.explain(progression);
    access.storeByTranspose(&*progression, lanes.wideOf(value));
    return nullptr;
  };

  if (progression && progression->stride == 0)
    where(lanes, *progression, once, general);
  else if (inVectors && progression && access.fitsInVectors(progression->stride) &&
           !access.overlaps(progression->stride) && !access.prefersTranspose(progression->stride) &&
           !access.prefersEachLane(progression->stride))
    where(lanes, *progression, inSpan, general);
  else if (inVectors && progression && access.usesTranspose())
    where(lanes, withAllLanes(lanes, *progression), transposed, general);
  else
    general();
}

} // namespace lanewise

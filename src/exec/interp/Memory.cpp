#include "exec/interp/Memory.h"

#include <llvm/Support/FormatVariadic.h>

#include <cstring>

using namespace llvm;

namespace lanewise::interp {
namespace {

/// Object n starts at (n + 1) << spacing, so no 32-bit index gets from one object to another.
constexpr unsigned spacing = 44;
/// Packed objects are this much closer, in a window above all others.
constexpr unsigned packedSpacing = 22;
constexpr uint64_t windowStart = uint64_t(1) << 62;

APInt readBits(const uint8_t *bytes, unsigned width) {
  APInt bits(alignTo(width, 8), 0);
  LoadIntFromMemory(bits, bytes, bits.getBitWidth() / 8);
  return width % 8 == 0 ? bits : bits.trunc(width);
}

void writeBits(uint8_t *bytes, const APInt &bits) {
  StoreIntToMemory(bits, bytes, divideCeil(bits.getBitWidth(), 8));
}

/// Like `forEachPart`, but takes a vector apart unless its components share bytes.
template <typename Visit> void forEachPiece(const DataLayout &layout, Type &type, Visit &&visit) {
  forEachPart(layout, type, 0, [&](uint64_t offset, unsigned width, unsigned count) {
    if (width % 8 != 0)
      return visit(offset, width, count);
    for (unsigned index = 0; index < count; ++index)
      visit(offset + index * (width / 8), width, 1);
  });
}

} // namespace

uint64_t SimulatedMemory::declare(std::string name, unsigned space, uint64_t size,
                                  const Value *variable) {
  uint64_t start = uint64_t(objects.size() + 1) << spacing;
  if (packsLocal && space == LocalSpace) {
    packed.push_back(objects.size());
    start = windowStart + (packed.size() << packedSpacing);
  }
  objects.push_back({std::move(name), space, start, size, variable});
  return start;
}

uint64_t SimulatedMemory::allocate(uint64_t size) {
  constexpr uint64_t largest = uint64_t(1) << 30;
  if (size > largest || objects.size() >= maxUIntN(63 - spacing))
    return 0;
  const uint64_t address = declare("memory from malloc", GlobalSpace, size);
  objects.back().isOnHeap = true;
  renew(address, 0);
  return address;
}

Error SimulatedMemory::release(uint64_t address) {
  if (address == 0)
    return Error::success();
  MemoryObject *object = objectAt(address);
  if (!object || !object->isOnHeap || address % (uint64_t(1) << spacing) != 0)
    return createStringError("frees an address that malloc did not give, or frees it twice");
  *object = {"memory that was freed", GlobalSpace, object->start, 0};
  renew(address, 0);
  return Error::success();
}

SimulatedMemory::MemoryObject *SimulatedMemory::objectAt(uint64_t address) {
  const uint64_t slot = divideNearest(address - windowStart, uint64_t(1) << packedSpacing);
  if (slot - 1 < packed.size())
    return &objects[packed[slot - 1]];
  const uint64_t nearest = (address + (uint64_t(1) << (spacing - 1))) >> spacing;
  return nearest - 1 < objects.size() ? &objects[nearest - 1] : nullptr;
}

unsigned SimulatedMemory::declaredSpaceAt(uint64_t address) {
  const MemoryObject *object = objectAt(address);
  const Type *type = object && object->variable ? object->variable->getType() : nullptr;
  return type && type->isPointerTy() && type->getPointerAddressSpace() == ConstantSpace
             ? ConstantSpace
             : spaceAt(address);
}

SimulatedMemory::Bytes SimulatedMemory::bytesAt(uint64_t address, uint64_t size) {
  const MemoryObject &object = *objectAt(address);
  Bytes bytes{object.space, object.name, object.variable, address - object.start, address};
  if (object.space == PrivateSpace)
    return bytes;
  const uint8_t *start = object.host ? object.host : object.copies.front().bytes.data();
  bytes.contents = {start + bytes.offset, size};
  // No object's own address has the top bit set.
  if (object.host)
    bytes.identity = reinterpret_cast<uintptr_t>(bytes.contents.data()) | uint64_t(1) << 63;
  return bytes;
}

void SimulatedMemory::renew(uint64_t address, unsigned item, bool zero) {
  MemoryObject *object = objectAt(address);
  if (!object || object->host)
    return;
  const unsigned copy = object->space == PrivateSpace ? item : 0;
  if (object->copies.size() <= copy)
    object->copies.resize(copy + 1);
  object->copies[copy].bytes.assign(object->size, 0);
  object->copies[copy].undefined.assign(object->size, zero ? 0 : 0xff);
}

void SimulatedMemory::restoreVariables() {
  for (MemoryObject &object : objects)
    if (object.space == GlobalSpace && !object.readOnly) {
      if (object.initial.empty())
        object.initial = object.copies;
      else
        object.copies = object.initial;
    }
}

void SimulatedMemory::renewLocal() {
  for (const MemoryObject &object : objects)
    if (object.space == LocalSpace)
      renew(object.start, 0);
}

void SimulatedMemory::swapGroup(GroupMemory &other) {
  size_t index = 0;
  for (MemoryObject &object : objects)
    if (object.space == LocalSpace || object.space == PrivateSpace) {
      other.copies.resize(std::max(other.copies.size(), index + 1));
      std::swap(object.copies, other.copies[index++]);
    }
}

void SimulatedMemory::bind(uint64_t address, MutableArrayRef<std::byte> bytes) {
  MemoryObject &object = *objectAt(address);
  object.host = reinterpret_cast<uint8_t *>(bytes.data());
  object.size = bytes.size();
}

uint64_t SimulatedMemory::bytesIn(unsigned space) const {
  uint64_t total = 0;
  for (const MemoryObject &object : objects)
    if (object.space == space)
      total = SaturatingAdd(total, object.size);
  return total;
}

std::pair<SimulatedMemory::ShadowedBytes, uint64_t> SimulatedMemory::storageOf(MemoryObject &object,
                                                                               unsigned item) {
  if (object.host)
    return {{object.host, nullptr}, object.size};
  const unsigned copy = object.space == PrivateSpace ? item : 0;
  if (copy >= object.copies.size())
    return {};
  Storage &storage = object.copies[copy];
  return {{storage.bytes.data(), storage.undefined.data()}, storage.bytes.size()};
}

Expected<SimulatedMemory::ShadowedBytes>
SimulatedMemory::locate(const Scalar &pointer, unsigned item, uint64_t size, ReadOrWrite access) {
  const char *verb = access == ReadOrWrite::Read ? "reads" : "writes";
  if (!pointer.isDefined())
    return createStringError(formatv("{0} at an address that is poison or uninitialized", verb));
  const uint64_t address = pointer.number();
  MemoryObject *object = objectAt(address);
  if (!object && address >> (spacing - 1) == 0)
    return createStringError(formatv("{0} through a null pointer", verb));
  const unsigned copy = object && object->space == PrivateSpace ? item : 0;
  if (!object || (!object->host && copy >= object->copies.size()))
    return createStringError(formatv("{0} out of bounds: no buffer is near {1:x}", verb, address));

  const auto offset = int64_t(address - object->start);
  const auto [bytes, bound] = storageOf(*object, item);
  if (offset < 0 || size > bound || uint64_t(offset) > bound - size)
    return createStringError(
        formatv("{0} out of bounds: {1} byte{2} at offset {3} of {4}, whose size is {5}", verb,
                size, size == 1 ? "" : "s", offset, object->name, bound));
  if (access == ReadOrWrite::Write && object->readOnly)
    return createStringError("writes to " + object->name + ", which is constant memory");
  return bytes + offset;
}

Error SimulatedMemory::load(const Scalar &pointer, unsigned item, Type &type, OutDatum result) {
  Expected<ShadowedBytes> start =
      locate(pointer, item, layout.getTypeStoreSize(&type), ReadOrWrite::Read);
  if (!start)
    return start.takeError();
  forEachPiece(layout, type, [&](uint64_t offset, unsigned width, unsigned count) {
    const ShadowedBytes bytes = *start + offset;
    Scalar whole = readBits(bytes.bytes, width * count);
    if (bytes.undefined)
      whole.undefined = readBits(bytes.undefined, width * count);
    split(whole, result.take_front(count));
    result = result.drop_front(count);
  });
  return Error::success();
}

Error SimulatedMemory::store(const Scalar &pointer, unsigned item, Type &type, Datum value) {
  Expected<ShadowedBytes> start =
      locate(pointer, item, layout.getTypeStoreSize(&type), ReadOrWrite::Write);
  if (!start)
    return start.takeError();
  forEachPiece(layout, type, [&](uint64_t offset, unsigned, unsigned count) {
    const ShadowedBytes bytes = *start + offset;
    const Scalar whole = concatenate(value.take_front(count));
    writeBits(bytes.bytes, whole.bits);
    if (bytes.undefined)
      writeBits(bytes.undefined, whole.undefined);
    value = value.drop_front(count);
  });
  return Error::success();
}

template <typename Visit>
bool SimulatedMemory::forEachWord(const LaneAccess &access, size_t parts, ReadOrWrite direction,
                                  Visit &&visit) {
  const auto inUnits = [&, access](auto unit) {
    // The bytes of the object that the last lane accessed, which is usually the next one's too.
    ShadowedBytes window = {};
    uint64_t start = 0, bound = 0;
    bool isReusable = false;
    const uint64_t size = parts * sizeof unit;
    const auto isInside = [&](uint64_t address) {
      return size <= bound && address - start <= bound - size;
    };
    for (const unsigned lane : access.lanes) {
      const uint64_t address = access.addresses[lane];
      if (!isReusable || !isInside(address)) {
        MemoryObject *object = objectAt(address);
        if (!object || (direction == ReadOrWrite::Write && object->readOnly))
          return false;
        std::tie(window, bound) = storageOf(*object, access.item + lane);
        start = object->start;
        isReusable = object->space != PrivateSpace;
        if (!isInside(address))
          return false;
      }
      for (size_t part = 0; part < parts; ++part)
        if (!visit(lane, part, window + (address - start + part * sizeof unit), unit))
          return false;
    }
    return true;
  };
  return access.bytes == 1   ? inUnits(uint8_t(0))
         : access.bytes == 2 ? inUnits(uint16_t(0))
         : access.bytes == 4 ? inUnits(uint32_t(0))
                             : inUnits(uint64_t(0));
}

bool SimulatedMemory::loadWords(const LaneAccess &access, ArrayRef<uint64_t *> parts) {
  return forEachWord(access, parts.size(), ReadOrWrite::Read,
                     [parts](unsigned lane, size_t part, ShadowedBytes at, auto word) {
                       std::memcpy(&word, at.bytes, sizeof word);
                       parts[part][lane] = word;
                       if (at.undefined)
                         std::memcpy(&word, at.undefined, sizeof word);
                       return !at.undefined || word == 0;
                     });
}

bool SimulatedMemory::storeWords(const LaneAccess &access, ArrayRef<const uint64_t *> parts) {
  return forEachWord(access, parts.size(), ReadOrWrite::Write,
                     [parts](unsigned lane, size_t part, ShadowedBytes at, auto word) {
                       word = parts[part][lane];
                       std::memcpy(at.bytes, &word, sizeof word);
                       if (at.undefined)
                         std::memset(at.undefined, 0, sizeof word);
                       return true;
                     });
}

Error SimulatedMemory::copy(const Scalar &to, const Scalar &from, unsigned item, uint64_t size) {
  if (size == 0)
    return Error::success();
  Expected<ShadowedBytes> source = locate(from, item, size, ReadOrWrite::Read);
  if (!source)
    return source.takeError();
  Expected<ShadowedBytes> target = locate(to, item, size, ReadOrWrite::Write);
  if (!target)
    return target.takeError();
  std::memmove(target->bytes, source->bytes, size);
  if (target->undefined && source->undefined)
    std::memmove(target->undefined, source->undefined, size);
  else if (target->undefined)
    std::memset(target->undefined, 0, size);
  return Error::success();
}

Error SimulatedMemory::fill(const Scalar &to, unsigned item, const Scalar &byte, uint64_t size) {
  if (size == 0)
    return Error::success();
  Expected<ShadowedBytes> target = locate(to, item, size, ReadOrWrite::Write);
  if (!target)
    return target.takeError();
  std::memset(target->bytes, static_cast<int>(byte.number()), size);
  if (target->undefined)
    std::memset(target->undefined, byte.isDefined() ? 0 : 0xff, size);
  return Error::success();
}

Expected<std::string> SimulatedMemory::stringAt(uint64_t address, unsigned item) {
  for (std::string text;;) {
    Expected<ShadowedBytes> bytes =
        locate(Scalar(64, address + text.size()), item, 1, ReadOrWrite::Read);
    if (!bytes)
      return bytes.takeError();
    if (*bytes->bytes == 0)
      return text;
    text += static_cast<char>(*bytes->bytes);
  }
}

} // namespace lanewise::interp

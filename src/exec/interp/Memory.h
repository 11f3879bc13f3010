// The interpreter's memory: named objects, far apart in one address space.
#pragma once

#include "exec/interp/Registers.h"
#include "ir/KernelIR.h"
#include "ir/SharedWindow.h"

#include <llvm/IR/DataLayout.h>

#include <string>
#include <vector>

namespace lanewise::interp {

/// Calls `visit(offset, width, count)` for each scalar or vector in a value of the type.
template <typename Visit>
void forEachPart(const llvm::DataLayout &layout, llvm::Type &type, uint64_t offset, Visit &&visit) {
  if (auto *structure = llvm::dyn_cast<llvm::StructType>(&type)) {
    const llvm::StructLayout &fields = *layout.getStructLayout(structure);
    for (auto [index, field] : llvm::enumerate(structure->elements()))
      forEachPart(layout, *field, offset + fields.getElementOffset(index), visit);
  } else if (auto *array = llvm::dyn_cast<llvm::ArrayType>(&type)) {
    const uint64_t stride = layout.getTypeAllocSize(array->getElementType());
    for (uint64_t index = 0; index < array->getNumElements(); ++index)
      forEachPart(layout, *array->getElementType(), offset + index * stride, visit);
  } else {
    visit(offset, scalarWidth(type), scalarCount(type));
  }
}

/// An object has the same address in every work-item and work-group, though each `item` (a linear
/// local id) has its own copy of a private one. An error's text continues "work-item N ...".
class SimulatedMemory {
public:
  explicit SimulatedMemory(const llvm::Module &module)
      : layout(module.getDataLayout()), packsLocal(module.getNamedGlobal(sharedOriginName)) {}

  /// Returns the address of a new object. It has no storage until `renew` or `bind` is called.
  /// `variable` is the global variable or the kernel's parameter that it stands for, if any.
  uint64_t declare(std::string name, unsigned space, uint64_t size,
                   const llvm::Value *variable = nullptr);
  /// The device's heap. An allocation gives 0 if it is too large. Its address is never reused.
  uint64_t allocate(uint64_t size);
  llvm::Error release(uint64_t address);
  /// Makes the object at `address` uninitialized or, if asked, zero.
  void renew(uint64_t address, unsigned item, bool zero = false);
  void renewLocal();
  /// The local and private memory of a work-group, while another one runs.
  struct GroupMemory;
  void swapGroup(GroupMemory &other);
  /// Gives each writable variable in global memory the value that it had at the first such call.
  void restoreVariables();
  /// Makes the object a view of the host's memory.
  void bind(uint64_t address, llvm::MutableArrayRef<std::byte> bytes);
  void resize(uint64_t address, uint64_t size) { objectAt(address)->size = size; }
  /// Refuses stores to the object from now on.
  void protect(uint64_t address) { objectAt(address)->readOnly = true; }
  uint64_t bytesIn(unsigned space) const;
  unsigned spaceAt(uint64_t address) {
    const MemoryObject *object = objectAt(address);
    return object ? object->space : GlobalSpace;
  }
  /// Unlike `spaceAt`, this tells constant memory from global memory.
  unsigned declaredSpaceAt(uint64_t address);

  /// A range that a work-item has just accessed, as the race detector needs to know it.
  struct Bytes {
    unsigned space;
    llvm::StringRef name;
    const llvm::Value *variable;
    uint64_t offset;
    /// Like the address, but the same for two arguments that are bound to the same host memory.
    uint64_t identity;
    /// Empty for private memory.
    llvm::ArrayRef<uint8_t> contents = {};
  };
  Bytes bytesAt(uint64_t address, uint64_t size);

  llvm::Error load(const Scalar &pointer, unsigned item, llvm::Type &type, OutDatum result);
  llvm::Error store(const Scalar &pointer, unsigned item, llvm::Type &type, Datum value);
  llvm::Error copy(const Scalar &to, const Scalar &from, unsigned item, uint64_t size);
  llvm::Error fill(const Scalar &to, unsigned item, const Scalar &byte, uint64_t size);
  llvm::Expected<std::string> stringAt(uint64_t address, unsigned item);

  /// A load or a store in many lanes, of a value whose components have 1, 2, 4 or 8 `bytes`.
  struct LaneAccess {
    const uint64_t *addresses;
    LaneSet lanes;
    /// That of lane 0.
    unsigned item;
    unsigned bytes;
  };
  /// For each component, `parts` has the words of all lanes. These return false at the first lane
  /// in which `load` or `store` would fail, or would read an undefined bit.
  bool loadWords(const LaneAccess &access, llvm::ArrayRef<uint64_t *> parts);
  bool storeWords(const LaneAccess &access, llvm::ArrayRef<const uint64_t *> parts);

private:
  struct Storage {
    std::vector<uint8_t> bytes, undefined;
  };
  struct MemoryObject {
    std::string name;
    unsigned space;
    uint64_t start, size;
    const llvm::Value *variable = nullptr;
    bool readOnly = false;
    bool isOnHeap = false;
    uint8_t *host = nullptr;
    std::vector<Storage> copies = {};
    std::vector<Storage> initial = {};
  };
  /// Points at data and at its mask of undefined bits. Host memory has no mask: it is all defined.
  struct ShadowedBytes {
    uint8_t *bytes, *undefined;
    ShadowedBytes operator+(uint64_t offset) const {
      return {bytes + offset, undefined ? undefined + offset : nullptr};
    }
  };
  enum class ReadOrWrite { Read, Write };

  MemoryObject *objectAt(uint64_t address);
  /// The bytes that the work-item sees of the object, and their number.
  static std::pair<ShadowedBytes, uint64_t> storageOf(MemoryObject &object, unsigned item);
  llvm::Expected<ShadowedBytes> locate(const Scalar &pointer, unsigned item, uint64_t size,
                                       ReadOrWrite access);
  /// Calls `visit(lane, part, bytes, Word())` for each component, while that returns true.
  template <typename Visit>
  bool forEachWord(const LaneAccess &access, size_t parts, ReadOrWrite direction, Visit &&visit);

  const llvm::DataLayout &layout;
  std::vector<MemoryObject> objects;
  /// Whether the objects in local memory must be close together, and then their indices.
  bool packsLocal;
  std::vector<size_t> packed;
};

struct SimulatedMemory::GroupMemory {
  std::vector<std::vector<Storage>> copies;
};

} // namespace lanewise::interp

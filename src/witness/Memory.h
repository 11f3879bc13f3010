// The addresses of a trial, and the values that it chooses for what the host would pass.
#pragma once

#include "ir/KnownLaunches.h"
#include "witness/Node.h"
#include "witness/Outcome.h"

namespace lanewise::witness {

class Memory {
public:
  struct Object {
    const llvm::Value *value;
    std::optional<uint64_t> bytes;
    unsigned space;
  };

  /// Adds each value that it chooses to `outcome.inputs`.
  Memory(const KnownLaunch &launch, Outcome &outcome) : launch(launch), outcome(outcome) {}

  /// The value of an Address or an Input.
  uint64_t valueOf(const Node &node);
  /// The value of a Read.
  uint64_t read(const Node &node, uint64_t address);

  /// Null for an address that belongs to no object.
  const Object *objectAt(uint64_t address) const {
    const uint64_t number = ((address + spacing / 2) >> spacingBits) - 1;
    return number < objects.size() ? &objects[number] : nullptr;
  }
  static int64_t offsetOf(uint64_t address) { return llvm::SignExtend64<spacingBits>(address); }

private:
  /// Objects lie so far apart that an index which has wrapped around in 32 bits still tells its
  /// own.
  static constexpr unsigned spacingBits = 44;
  static constexpr uint64_t spacing = uint64_t(1) << spacingBits;

  uint64_t addObject(const llvm::Value &value);
  uint64_t choose(Input input);

  const KnownLaunch &launch;
  Outcome &outcome;
  std::vector<Object> objects;
  /// By argument and component, or by object and offset.
  llvm::DenseMap<std::pair<const llvm::Value *, int64_t>, uint64_t> addresses, chosen;
  uint64_t integers = 0;
};

} // namespace lanewise::witness

// The registers of a subgroup. Each holds one scalar for every lane.
#pragma once

#include "exec/interp/Scalar.h"

#include <llvm/ADT/SmallVector.h>

#include <vector>

namespace lanewise::interp {

/// A set of lanes, which iterates from the lowest.
struct LaneSet {
  uint64_t mask = 0;

  bool empty() const { return mask == 0; }
  bool contains(uint64_t lane) const { return lane < 64 && (mask >> lane & 1) != 0; }
  void insert(unsigned lane) { mask |= uint64_t(1) << lane; }
  LaneSet begin() const { return *this; }
  LaneSet end() const { return {}; }
  unsigned operator*() const { return llvm::countr_zero(mask); }
  void operator++() { mask &= mask - 1; }
  bool operator==(const LaneSet &) const = default;
};

/// Nearly all scalars are *plain*: fully defined, not poison, and at most 64 bits wide. Such a one
/// is kept as a zero-extended machine word, next to those of the other lanes.
class RegisterFile {
public:
  RegisterFile() = default;
  /// `widths` has the bits of each register.
  RegisterFile(llvm::ArrayRef<unsigned> widths, unsigned lanes);

  bool empty() const { return registers.empty(); }
  unsigned width(unsigned index) const { return registers[index].width; }

  Scalar get(unsigned index, unsigned lane) const {
    return registers[index].irregular.contains(lane) ? getIrregular(index, lane)
                                                     : Scalar(width(index), words(index)[lane]);
  }
  void set(unsigned index, unsigned lane, const Scalar &value);
  void fill(unsigned index, LaneSet lanes, const Scalar &value);
  void copy(unsigned index, LaneSet lanes, const RegisterFile &from, unsigned source);
  /// Makes all bits undefined.
  void unset(unsigned index, LaneSet lanes) {
    registers[index].irregular.mask |= lanes.mask;
    registers[index].unset.mask |= lanes.mask;
  }
  /// Turns poison into undefined bits, as a round trip through memory does.
  void dropPoison(unsigned index, LaneSet lanes);

  bool isPlain(unsigned index, LaneSet lanes) const {
    return (registers[index].irregular.mask & lanes.mask) == 0;
  }
  /// The word of each lane, which means something only where the scalar is plain.
  const uint64_t *words(unsigned index) const { return &storage[size_t(index) * laneCount]; }
  /// The caller must write a plain value to the word of each of these lanes.
  uint64_t *overwrite(unsigned index, LaneSet lanes) {
    registers[index].irregular.mask &= ~lanes.mask;
    registers[index].unset.mask &= ~lanes.mask;
    return &storage[size_t(index) * laneCount];
  }

private:
  struct Register {
    unsigned width;
    /// The lanes that are not plain, and those among them that are `Scalar::undefinedOf(width)`.
    LaneSet irregular = {}, unset = {};
    /// The scalars of the other irregular lanes.
    std::vector<Scalar> scalars = {};
  };

  Scalar getIrregular(unsigned index, unsigned lane) const;

  unsigned laneCount = 0;
  std::vector<Register> registers;
  std::vector<uint64_t> storage;
};

/// The registers that hold one value, in a function's file or in that of the constants.
struct RegisterRange {
  unsigned first = 0, size = 0;
  bool isConstant = false;
};

/// A value in all lanes, for reading.
struct LaneValues {
  const RegisterFile &file;
  unsigned first, size;

  Scalar at(unsigned lane, unsigned part = 0) const { return file.get(first + part, lane); }
  const uint64_t *words(unsigned part = 0) const { return file.words(first + part); }
  bool isPlain(LaneSet lanes) const {
    for (unsigned part = 0; part < size; ++part)
      if (!file.isPlain(first + part, lanes))
        return false;
    return true;
  }
};

} // namespace lanewise::interp

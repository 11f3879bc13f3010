#include "exec/interp/Registers.h"

#include "support/Assert.h"

using namespace llvm;

namespace lanewise::interp {
namespace {

bool isPlainScalar(const Scalar &value) { return value.width() <= 64 && value.isDefined(); }

} // namespace

RegisterFile::RegisterFile(ArrayRef<unsigned> widths, unsigned lanes)
    : laneCount(lanes), storage(widths.size() * lanes) {
  registers.reserve(widths.size());
  for (const unsigned width : widths)
    registers.push_back({width});
}

Scalar RegisterFile::getIrregular(unsigned index, unsigned lane) const {
  const Register &each = registers[index];
  return each.unset.contains(lane) ? Scalar::undefinedOf(each.width) : each.scalars[lane];
}

void RegisterFile::set(unsigned index, unsigned lane, const Scalar &value) {
  LANEWISE_ASSERT(value.width() == width(index), "a scalar is as wide as its register");
  const LaneSet only{uint64_t(1) << lane};
  uint64_t *words = overwrite(index, only);
  if (isPlainScalar(value)) {
    words[lane] = value.bits.getZExtValue();
  } else if (!value.poison && value.undefined.isAllOnes() && value.bits.isZero()) {
    unset(index, only);
  } else {
    Register &each = registers[index];
    each.irregular.insert(lane);
    each.scalars.resize(laneCount);
    each.scalars[lane] = value;
  }
}

void RegisterFile::fill(unsigned index, LaneSet lanes, const Scalar &value) {
  if (!isPlainScalar(value)) {
    for (const unsigned lane : lanes)
      set(index, lane, value);
    return;
  }
  const uint64_t word = value.bits.getZExtValue();
  uint64_t *words = overwrite(index, lanes);
  for (const unsigned lane : lanes)
    words[lane] = word;
}

void RegisterFile::copy(unsigned index, LaneSet lanes, const RegisterFile &from, unsigned source) {
  LANEWISE_ASSERT(&from != this || index != source, "a register is not copied to itself");
  const uint64_t *in = from.words(source);
  uint64_t *out = overwrite(index, lanes);
  if (lanes.mask == maxUIntN(laneCount))
    std::copy_n(in, laneCount, out);
  else
    for (const unsigned lane : lanes)
      out[lane] = in[lane];
  if (from.isPlain(source, lanes))
    return;
  const Register &other = from.registers[source];
  unset(index, {lanes.mask & other.unset.mask});
  for (const unsigned lane : LaneSet{lanes.mask & other.irregular.mask & ~other.unset.mask})
    set(index, lane, other.scalars[lane]);
}

void RegisterFile::dropPoison(unsigned index, LaneSet lanes) {
  Register &each = registers[index];
  for (const unsigned lane : LaneSet{lanes.mask & each.irregular.mask & ~each.unset.mask})
    if (std::exchange(each.scalars[lane].poison, false))
      each.scalars[lane].undefined.setAllBits();
}

} // namespace lanewise::interp

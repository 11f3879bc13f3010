// Runs the shortcuts. One that gives up may have done part of its work, which is harmless: a result
// is not an operand, and storing the same values again changes nothing.
#include "exec/interp/Subgroup.h"

using namespace llvm;

namespace lanewise::interp {
namespace {

using namespace shortcut;

/// One execution of an instruction. Each overload returns false if it gives up.
struct Execution {
  LaneValues valuesOf(RegisterRange range) const {
    return {range.isConstant ? context.code.constants : file, range.first, range.size};
  }
  LaneValues operand(unsigned index) const { return valuesOf(decoded.operands[index].slot); }
  bool hasPlainOperands() const {
    return all_of(decoded.operands,
                  [&](const DecodedOperand &each) { return valuesOf(each.slot).isPlain(lanes); });
  }
  uint64_t *result(unsigned part = 0) const {
    return file.overwrite(decoded.result.first + part, lanes);
  }

  bool operator()(std::monostate) const { return false; }

  bool operator()(const WordOperation &operation) const {
    if (!hasPlainOperands())
      return false;
    for (unsigned part = 0; part < decoded.result.size; ++part) {
      WordOperation::Operands words;
      for (unsigned index = 0; index < words.size(); ++index) {
        const LaneValues values = operand(index < decoded.operands.size() ? index : 0);
        words[index] = values.words(values.size == 1 ? 0 : part);
      }
      if (!operation.run(operation, words, result(part), lanes))
        return false;
    }
    return true;
  }

  bool operator()(const Move &move) const {
    unsigned target = decoded.result.first;
    for (const RegisterRange &source : move.sources) {
      if (source.size == 0)
        file.unset(target++, lanes);
      else
        file.copy(target++, lanes, valuesOf(source).file, source.first);
    }
    return true;
  }

  bool operator()(const Address &address) const {
    if (!hasPlainOperands())
      return false;
    const uint64_t *base = operand(0).words(), offset = address.offset;
    uint64_t *out = result();
    for (const unsigned lane : lanes)
      out[lane] = base[lane] + offset;
    for (const auto [index, stride] : address.terms) {
      const LaneValues values = operand(index);
      const uint64_t *words = values.words();
      const unsigned width = values.file.width(values.first);
      for (const unsigned lane : lanes)
        out[lane] += SignExtend64(words[lane], width) * stride;
    }
    return true;
  }

  bool operator()(const Load &load) const {
    if (!hasPlainOperands())
      return false;
    SmallVector<uint64_t *, 4> parts;
    for (unsigned part = 0; part < decoded.result.size; ++part)
      parts.push_back(result(part));
    return context.memory.loadWords({operand(0).words(), lanes, firstItem, load.bytes}, parts);
  }

  bool operator()(const Store &store) const {
    if (!hasPlainOperands())
      return false;
    const LaneValues value = operand(0);
    SmallVector<const uint64_t *, 4> parts;
    for (unsigned part = 0; part < value.size; ++part)
      parts.push_back(value.words(part));
    return context.memory.storeWords({operand(1).words(), lanes, firstItem, store.bytes}, parts);
  }

  bool operator()(Query) const {
    if (!hasPlainOperands())
      return false;
    const uint64_t *dimensions = decoded.operands.empty() ? nullptr : operand(0).words();
    const uint64_t mask = maxUIntN(file.width(decoded.result.first));
    uint64_t *out = result();
    for (const unsigned lane : lanes)
      out[lane] =
          subgroup.query(decoded.builtin->id, lane, dimensions ? dimensions[lane] : 0) & mask;
    return true;
  }

  bool operator()(const NewVariable &variable) const {
    for (unsigned part = 0; part < variable.registers.size; ++part)
      file.unset(variable.registers.first + part, lanes);
    file.fill(decoded.result.first, lanes, Scalar(64, decoded.address));
    return true;
  }

  bool operator()(const SetVariable &variable) const {
    const LaneValues value = operand(0);
    for (unsigned part = 0; part < value.size; ++part) {
      file.copy(variable.registers.first + part, lanes, value.file, value.first + part);
      if (!value.file.isPlain(value.first + part, lanes))
        file.dropPoison(variable.registers.first + part, lanes);
    }
    return true;
  }

  const Subgroup &subgroup;
  const LaunchContext &context;
  const DecodedInstruction &decoded;
  RegisterFile &file;
  LaneSet lanes;
  unsigned firstItem;
};

} // namespace

bool Subgroup::takeShortcut(const DecodedInstruction &decoded) {
  return std::visit(Execution{*this, context, decoded, fileOf(frames.back()), active(), item(0)},
                    decoded.shortcut);
}

} // namespace lanewise::interp

#include "spirv-format/Binary.h"

#include "support/Assert.h"
#include "support/Diagnostic.h"
#include "support/Limits.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace lanewise::spirv {
namespace {

constexpr size_t headerWords = 5;
constexpr unsigned newestMinorVersion = 6;

/// Both tables are sorted by opcode, for binary search.
constexpr Opcode opcodes[] = {
#define OPCODE(name, number, hasResult, hasType) {spv::Op(number), #name, hasResult, hasType},
#include "Opcodes.inc"
#undef OPCODE
};

/// The reader translates these, even in a build with a header that lacks them.
constexpr Opcode newerOpcodes[] = {
    {OpTypeUntypedPointer, "OpTypeUntypedPointerKHR", true, false},
    {OpUntypedVariable, "OpUntypedVariableKHR", true, true},
    {OpUntypedAccessChain, "OpUntypedAccessChainKHR", true, true},
    {OpUntypedInBoundsAccessChain, "OpUntypedInBoundsAccessChainKHR", true, true},
    {OpUntypedPtrAccessChain, "OpUntypedPtrAccessChainKHR", true, true},
    {OpUntypedInBoundsPtrAccessChain, "OpUntypedInBoundsPtrAccessChainKHR", true, true},
    {OpUntypedArrayLength, "OpUntypedArrayLengthKHR", true, true},
    {OpFma, "OpFmaKHR", true, true},
    {OpExtInstWithForwardRefs, "OpExtInstWithForwardRefsKHR", true, true},
    {OpQuadAll, "OpGroupNonUniformQuadAllKHR", true, true},
    {OpQuadAny, "OpGroupNonUniformQuadAnyKHR", true, true},
    {OpTypeBuffer, "OpTypeBufferEXT", true, false},
    {OpBufferPointer, "OpBufferPointerEXT", true, true},
    {OpMemberDecorateId, "OpMemberDecorateIdEXT", false, false},
    {OpConstantSizeOf, "OpConstantSizeOfEXT", true, true},
    {OpRayQueryGetVertexPositions, "OpRayQueryGetIntersectionTriangleVertexPositionsKHR", true,
     true}};

/// Parses the first instruction of `rest` into `statement`. Returns an error message, or empty.
std::string split(ArrayRef<uint32_t> rest, BitVector &defined, Statement &statement) {
  const size_t length = rest[0] >> spv::WordCountShift;
  statement.op = spv::Op(rest[0] & spv::OpCodeMask);
  const Opcode *opcode = findOpcode(statement.op);
  if (length == 0)
    return "an instruction has no words";
  if (length > rest.size())
    return formatv("the module is cut off: {0} has {1} of its {2} words",
                   nameOfOpcode(statement.op), rest.size(), length);
  statement.operands = rest.slice(1, length - 1);
  if (statement.operands.size() < size_t(opcode->hasType) + opcode->hasResult)
    return formatv("{0} has too few operands", opcode->name);
  if (opcode->hasType)
    statement.type = statement.operands.consume_front();
  if (!opcode->hasResult)
    return {};
  statement.result = statement.operands.consume_front();
  if (statement.result == 0 || statement.result >= defined.size())
    return formatv("the id %{0} is not between 0 and the module's bound, {1}", statement.result,
                   defined.size());
  if (defined.test(statement.result))
    return formatv("%{0} is defined twice", statement.result);
  defined.set(statement.result);
  return {};
}

/// Finds the results of instructions with unknown opcodes. A result comes first, or second after
/// its type, and is an id that no other instruction defines.
void inferResults(MutableArrayRef<Statement> statements, BitVector &defined) {
  const auto isFree = [&](uint32_t id) { return id != 0 && id < defined.size() && !defined[id]; };
  BitVector isType(defined.size());
  bool isInFunctions = false;
  for (Statement &statement : statements) {
    const Opcode *opcode = findOpcode(statement.op);
    isInFunctions |= statement.op == spv::Op::OpFunction;
    ArrayRef<uint32_t> &words = statement.operands;
    if (opcode->isKnown || words.empty()) {
      if (statement.result != 0 && statement.type == 0 && opcode->name.starts_with("OpType"))
        isType.set(statement.result);
    } else if (words.size() > 1 && words[0] < isType.size() && isType[words[0]] &&
               isFree(words[1])) {
      statement.type = words.consume_front();
      defined.set(statement.result = words.consume_front());
    } else if (!isInFunctions && isFree(words[0])) {
      defined.set(statement.result = words.consume_front());
      isType.set(statement.result);
    }
  }
}

} // namespace

const Opcode *findOpcode(spv::Op op) {
  for (const ArrayRef<Opcode> table : {ArrayRef(opcodes), ArrayRef(newerOpcodes)})
    if (const Opcode *entry = partition_point(table, [&](const Opcode &a) { return a.op < op; });
        entry != table.end() && entry->op == op)
      return entry;
  static constexpr Opcode unknown{spv::Op::Max, "", false, false, false};
  return &unknown;
}

std::string nameOfOpcode(spv::Op op) {
  const Opcode *opcode = findOpcode(op);
  return opcode->isKnown ? opcode->name.str() : "opcode " + std::to_string(uint32_t(op));
}

bool isBinary(StringRef bytes) {
  return bytes.starts_with("\x03\x02\x23\x07") || bytes.starts_with("\x07\x23\x02\x03");
}

endianness byteOrderOf(StringRef bytes) {
  return bytes.starts_with("\x03") ? endianness::little : endianness::big;
}

Expected<Binary> parseBinary(MemoryBufferRef input) {
  const auto errorAtWord = [&](size_t offset, const Twine &text) {
    return errorAt({input.getBufferIdentifier().str()}, "word " + Twine(offset) + ": " + text);
  };
  const StringRef bytes = input.getBuffer();
  if (!isBinary(bytes))
    return errorAtWord(0, "the file does not start with SPIR-V's magic number");
  if (bytes.size() > limits::spirvBytes)
    return errorAtWord(limits::spirvBytes / 4,
                       "the module is past the limit of " + Twine(limits::spirvBytes) + " bytes");
  Binary binary;
  const endianness order = byteOrderOf(bytes);
  for (size_t start = 0; start + 4 <= bytes.size(); start += 4)
    binary.words.push_back(support::endian::read32(bytes.data() + start, order));
  const ArrayRef<uint32_t> words = binary.words;
  if (words.size() < headerWords)
    return errorAtWord(words.size(), "the module is cut off within its header");
  if (words[1] >> 16 != 1 || binary.minorVersion() > newestMinorVersion)
    return errorAtWord(1, formatv("the version is {0}.{1}, not one from 1.0 to 1.{2}",
                                  words[1] >> 16, binary.minorVersion(), newestMinorVersion));
  if (binary.bound() > limits::spirvIds)
    return errorAtWord(3, "the bound on ids is past the limit of " + Twine(limits::spirvIds));

  BitVector defined(binary.bound());
  for (size_t offset = headerWords; offset < words.size();
       offset += words[offset] >> spv::WordCountShift) {
    Statement &statement = binary.statements.emplace_back();
    statement.offset = offset;
    if (const std::string fault = split(words.drop_front(offset), defined, statement);
        !fault.empty())
      return errorAtWord(offset, fault);
  }
  LANEWISE_ASSERT(binary.statements.empty() ||
                      binary.statements.back().operands.end() == words.end(),
                  "the statements cover the module");
  inferResults(binary.statements, defined);
  if (bytes.size() % 4 != 0)
    return errorAtWord(words.size(), "the module is cut off within a word");
  return binary;
}

std::string consumeText(ArrayRef<uint32_t> &operands) {
  std::string text;
  while (!operands.empty()) {
    const uint32_t word = operands.consume_front();
    for (unsigned shift = 0; shift < 32; shift += 8) {
      if (char(word >> shift) == '\0')
        return text;
      text.push_back(char(word >> shift));
    }
  }
  return text;
}

} // namespace lanewise::spirv

#include "import/PtxEmitter.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace lanewise::ptx {
namespace {

constexpr DataType dataTypes[] = {
    {"pred", DataType::Bits, 1},        {"b8", DataType::Bits, 8},
    {"b16", DataType::Bits, 16},        {"b32", DataType::Bits, 32},
    {"b64", DataType::Bits, 64},        {"b128", DataType::Bits, 128},
    {"u8", DataType::Unsigned, 8},      {"u16", DataType::Unsigned, 16},
    {"u32", DataType::Unsigned, 32},    {"u64", DataType::Unsigned, 64},
    {"s8", DataType::Signed, 8},        {"s16", DataType::Signed, 16},
    {"s32", DataType::Signed, 32},      {"s64", DataType::Signed, 64},
    {"f16", DataType::Float, 16},       {"f16x2", DataType::Float, 32, 2},
    {"bf16", DataType::BrainFloat, 16}, {"bf16x2", DataType::BrainFloat, 32, 2},
    {"tf32", DataType::Float, 32},      {"f32", DataType::Float, 32},
    {"f64", DataType::Float, 64}};

struct Entry {
  StringRef name;
  void (*translate)(Emitter &);
  enum : uint8_t { Pure, Effect } effect;
  StringRef types, hints;
};

constexpr Entry entries[] = {
#define PTX(name, translation, effect, types, hints)                                               \
  {name, translation, Entry::effect, types, hints},
#include "import/PtxInstructions.def"
};

bool lists(StringRef list, StringRef word) { return is_contained(split(list, ' '), word); }

const Entry *entryFor(StringRef opcode) {
  for (const Entry &entry : entries)
    if (StringRef rest = opcode;
        rest.consume_front(entry.name) && (rest.empty() || rest.starts_with(".")) &&
        all_of(split(rest, '.'),
               [&](StringRef word) { return !typeNamed(word) || lists(entry.types, word); }))
      return &entry;
  return nullptr;
}

/// A literal that is used as a float of another width is converted, and otherwise keeps its bits.
APInt bitsOfLiteral(const Operand &literal, const DataType &type) {
  if (!type.isFloat() || type.elementBits() < 32)
    return APInt(64, literal.bits).sextOrTrunc(type.bits);
  const double number = literal.kind == Operand::Integer  ? double(int64_t(literal.bits))
                        : literal.kind == Operand::Single ? bit_cast<float>(uint32_t(literal.bits))
                                                          : bit_cast<double>(literal.bits);
  if (type.bits == 64)
    return APInt::doubleToBits(number);
  return literal.kind == Operand::Single ? APInt(32, literal.bits)
                                         : APInt::floatToBits(float(number));
}

} // namespace

std::optional<DataType> typeNamed(StringRef name) {
  const auto *type = std::ranges::find(dataTypes, name, &DataType::name);
  return type == std::end(dataTypes) ? std::nullopt : std::optional(*type);
}

Emitter::Emitter(BasicBlock &block, const Statement &statement, ArrayRef<Names> scopes)
    : IRBuilder<>(&block), statement(statement), scopes(scopes),
      usedOperands(statement.operands.size()) {}

Error Emitter::emit() {
  const Entry *entry = entryFor(statement.text);
  if (!entry) {
    refuse();
    return createStringError(error);
  }
  entryName = entry->name;
  for (const StringRef word : split(statement.text.drop_front(entryName.size()), '.'))
    if (const std::optional<DataType> type = typeNamed(word))
      types.push_back(*type);
    else if (!word.empty() && !lists(entry->hints, word))
      modifiers.push_back(word);

  guard = statement.guard ? read(*statement.guard, *typeNamed("pred")) : nullptr;
  BasicBlock *after = nullptr;
  if (guard && entry->effect == Entry::Effect) {
    after = newBlock();
    BasicBlock *guarded = newBlock();
    CreateCondBr(std::exchange(guard, nullptr), guarded, after);
    SetInsertPoint(guarded);
  }
  entry->translate(*this);
  if (after) {
    CreateBr(after);
    SetInsertPoint(after);
  }
  if (!modifiers.empty()) {
    error.clear();
    refuse();
  }
  if (!usedOperands.all())
    fail("has too many operands");
  return error.empty() ? Error::success() : createStringError(error);
}

void Emitter::fail(const Twine &reason) {
  if (error.empty())
    error = ("the PTX instruction '" + statement.text + "' " + reason).str();
}

DataType Emitter::type(unsigned index) {
  if (index < types.size())
    return types[index];
  fail("lacks a type");
  return *typeNamed("b32");
}

bool Emitter::take(StringRef modifier) { return !takeAny(modifier).empty(); }

StringRef Emitter::takeAny(StringRef choices) {
  const auto *found = find_if(modifiers, [&](StringRef word) { return lists(choices, word); });
  if (found == modifiers.end())
    return {};
  const StringRef word = *found;
  modifiers.erase(found);
  return word;
}

StringRef Emitter::require(StringRef choices) {
  if (const StringRef word = takeAny(choices); !word.empty())
    return word;
  fail("needs one of the modifiers '" + choices + "'");
  return choices.split(' ').first;
}

std::optional<Rounding> Emitter::takeRounding(StringRef suffix) {
  constexpr std::pair<StringRef, Rounding> modes[] = {{"rn", Rounding::NearestEven},
                                                      {"rz", Rounding::TowardZero},
                                                      {"rp", Rounding::TowardPositive},
                                                      {"rm", Rounding::TowardNegative}};
  for (const auto &[modifier, rounding] : modes)
    if (take((modifier + suffix).str()))
      return rounding;
  return std::nullopt;
}

const Operand &Emitter::operand(unsigned index) {
  static const Operand zero{Operand::Integer};
  if (!hasOperand(index)) {
    fail("has too few operands");
    return zero;
  }
  usedOperands.set(index);
  return statement.operands[index];
}

ArrayRef<Operand> Emitter::parts(unsigned index) {
  const Operand &whole = operand(index);
  return whole.kind == Operand::Vector || whole.kind == Operand::Pair ? ArrayRef(whole.parts)
                                                                      : ArrayRef(whole);
}

std::vector<Operand> Emitter::parts(unsigned index, unsigned count) {
  std::vector<Operand> all = parts(index);
  if (all.size() != count)
    fail("needs " + Twine(count) + " registers as its operand " + Twine(index + 1));
  all.resize(count);
  return all;
}

uint64_t Emitter::constant(unsigned index) {
  if (operand(index).kind != Operand::Integer)
    fail("needs a constant as its operand " + Twine(index + 1));
  return operand(index).bits;
}

Value *Emitter::lookUp(StringRef name) const {
  for (const Names &names : reverse(scopes))
    if (Value *value = names.lookup(name))
      return value;
  return nullptr;
}

BasicBlock *Emitter::label(unsigned index) {
  if (auto *block = dyn_cast_or_null<BasicBlock>(lookUp(operand(index).name)))
    return block;
  fail("needs a label of the same 'asm' statement");
  return GetInsertBlock();
}

Value *Emitter::readAsItIs(const Operand &operand) {
  if (operand.kind == Operand::Integer)
    return getInt64(operand.bits);
  if (auto *variable = dyn_cast_or_null<AllocaInst>(lookUp(operand.name));
      variable && (operand.selector.empty() || takesSelectors))
    return CreateLoad(variable->getAllocatedType(), variable);
  if (Value *special = readSpecialRegister(*this, operand))
    return special;
  fail(operand.kind == Operand::Name ? "reads '" + operand.name + "', which is no known register"
                                     : Twine("has an operand of the wrong form"));
  return getInt64(0);
}

Value *Emitter::toBits(Value *value) {
  return CreateBitOrPointerCast(
      value, getIntNTy(module().getDataLayout().getTypeSizeInBits(value->getType())));
}

Value *Emitter::read(const Operand &operand, const DataType &type) {
  if (is_contained({Operand::Integer, Operand::Single, Operand::Double}, operand.kind))
    return getInt(bitsOfLiteral(operand, type));
  Value *bits = CreateZExtOrTrunc(toBits(readAsItIs(operand)), getIntNTy(type.bits));
  return operand.isNegated ? CreateNot(bits) : bits;
}

void Emitter::write(const Operand &operand, Value *value, bool isSigned) {
  if (operand.name == "_")
    return;
  auto *variable = dyn_cast_or_null<AllocaInst>(lookUp(operand.name));
  if (!variable || (!operand.selector.empty() && !takesSelectors)) {
    fail(operand.kind == Operand::Name ? "writes '" + operand.name + "', which is no known register"
                                       : Twine("has an operand of the wrong form"));
    return;
  }
  Type *type = variable->getAllocatedType();
  Type *bits = getIntNTy(module().getDataLayout().getTypeSizeInBits(type));
  assign(variable, CreateBitOrPointerCast(CreateIntCast(toBits(value), bits, isSigned), type));
}

void Emitter::assign(Value *variable, Value *value) {
  CreateStore(guard ? CreateSelect(guard, value, CreateLoad(value->getType(), variable)) : value,
              variable);
}

Value *Emitter::nvvm(const Twine &name, ArrayRef<Value *> operands) {
  const Intrinsic::ID id = Intrinsic::lookupIntrinsicID(("llvm.nvvm." + name).str());
  if (id != Intrinsic::not_intrinsic)
    return CreateCall(Intrinsic::getOrInsertDeclaration(&module(), id), operands);
  refuse();
  return getInt32(0);
}

BasicBlock *Emitter::newBlock() {
  return BasicBlock::Create(getContext(), "ptx", GetInsertBlock()->getParent(),
                            GetInsertBlock()->getNextNode());
}

void ignore(Emitter &emitter) {
  for (unsigned index = 0; emitter.hasOperand(index); ++index)
    emitter.operand(index);
}

} // namespace lanewise::ptx

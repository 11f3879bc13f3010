#include "vectorize/Neighbours.h"

#include "ir/KernelIR.h"
#include "vectorize/Progression.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>

#include <map>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise {
namespace {

/// The most accesses that are combined into one. Transpose.h works on this many components.
constexpr size_t longestRun = 4;
/// An access is moved past at most this many others.
constexpr size_t window = 96;

/// An integer as a constant plus a sum of multiples of values.
struct LinearSum {
  /// What must hold of an operation for the sum to be extended term by term.
  enum Extension : uint8_t { Wrapping, Signed, Unsigned };

  void add(Value *value, uint64_t factor, unsigned depth = 0) {
    constexpr unsigned deepest = 6;
    const APInt *number = nullptr;
    Value *left = nullptr, *right = nullptr;
    const auto extended = [&] {
      return extension == Unsigned ? number->getZExtValue() : number->getSExtValue();
    };
    const bool opens = depth < deepest && cannotWrap(*value);
    if (match(value, m_APInt(number))) {
      constant += factor * extended();
    } else if (opens && match(value, m_AddLike(m_Value(left), m_Value(right)))) {
      add(left, factor, depth + 1);
      add(right, factor, depth + 1);
    } else if (opens && match(value, m_Sub(m_Value(left), m_Value(right)))) {
      add(left, factor, depth + 1);
      add(right, -factor, depth + 1);
    } else if (opens && match(value, m_Mul(m_Value(left), m_APInt(number)))) {
      add(left, factor * extended(), depth + 1);
    } else if (opens && match(value, m_Shl(m_Value(left), m_APInt(number))) &&
               number->ult(number->getBitWidth() - 1)) {
      add(left, factor << number->getZExtValue(), depth + 1);
    } else {
      terms[value] += factor;
    }
  }

  bool cannotWrap(const Value &value) const {
    const auto *operation = dyn_cast<OverflowingBinaryOperator>(&value);
    return !operation || extension == Wrapping ||
           (extension == Signed ? operation->hasNoSignedWrap() : operation->hasNoUnsignedWrap());
  }

  Extension extension = Wrapping;
  std::map<Value *, uint64_t> terms = {};
  uint64_t constant = 0;
};

/// An address without its constant offset. Addresses with equal bases are a constant distance
/// apart.
struct AddressBase {
  Value *pointer = nullptr;
  /// For each index its scale, its extension and its terms.
  std::vector<std::tuple<uint64_t, LinearSum::Extension, std::map<Value *, uint64_t>>> indices;

  auto operator<=>(const AddressBase &) const = default;
};

LinearSum sumOf(const GEPOperator &step, Value &index) {
  LinearSum sum;
  // Two small indices that differ by a small constant modulo 2^32 differ by exactly that.
  if (const Use *narrow = smallIndexOf(step, index)) {
    sum.add(*narrow, 1);
    if (isInt<24>(int64_t(sum.constant)))
      return sum;
  }
  Value *source = &index;
  sum = {index.getType()->isIntegerTy(64) ? LinearSum::Wrapping : LinearSum::Signed};
  if (sum.extension == LinearSum::Wrapping && match(&index, m_ZExtOrSExt(m_Value(source))))
    sum.extension = match(&index, m_SExtLike(m_Value())) ? LinearSum::Signed : LinearSum::Unsigned;
  if (source->getType()->getIntegerBitWidth() > 64)
    sum.terms[source] = 1;
  else
    sum.add(source, 1);
  return sum;
}

/// Decomposes an address into its base and a constant offset in bytes, which it returns.
int64_t split(Value *address, const DataLayout &layout, AddressBase &base) {
  uint64_t offset = 0;
  while (auto *step = dyn_cast<GEPOperator>(address)) {
    SmallMapVector<Value *, APInt, 4> indices;
    APInt constant(64, 0);
    if (!step->collectOffset(layout, 64, indices, constant))
      break;
    offset += constant.getZExtValue();
    for (const auto &[index, scale] : indices) {
      LinearSum sum = sumOf(*step, *index);
      offset += sum.constant * scale.getZExtValue();
      base.indices.emplace_back(scale.getZExtValue(), sum.extension, std::move(sum.terms));
    }
    address = step->getPointerOperand();
  }
  base.pointer = address;
  return static_cast<int64_t>(offset);
}

/// An instruction that touches memory. All but `instruction` is set only for a simple access.
struct MemoryOperation {
  Instruction *instruction;
  bool isSimple = false;
  bool mayJoin = false;
  const Value *object = nullptr;
  unsigned space = GenericSpace;
  /// Equal bases have equal numbers.
  size_t base = 0;
  int64_t offset = 0;
  int64_t bytes = 0;
};

/// Whether the order of the two may matter.
bool conflict(const MemoryOperation &left, const MemoryOperation &right) {
  if (!left.instruction->mayHaveSideEffects() && !right.instruction->mayHaveSideEffects())
    return false;
  if (!left.isSimple || !right.isSimple)
    return true;
  if (left.base == right.base)
    return uint64_t(right.offset) - left.offset < uint64_t(left.bytes) ||
           uint64_t(left.offset) - right.offset < uint64_t(right.bytes);
  const auto memory = [](unsigned space) { return space == ConstantSpace ? GlobalSpace : space; };
  if (left.space != GenericSpace && right.space != GenericSpace &&
      memory(left.space) != memory(right.space))
    return false;
  const auto isNamed = [](const Value *object) {
    return isa<Argument, GlobalVariable, AllocaInst>(object);
  };
  const auto isOwn = [](const Value *object) { return isIdentifiedFunctionLocal(object); };
  return left.object == right.object || !isNamed(left.object) || !isNamed(right.object) ||
         !(isOwn(left.object) || isOwn(right.object) ||
           (isa<GlobalVariable>(left.object) && isa<GlobalVariable>(right.object)));
}

class Joiner {
public:
  Joiner(BasicBlock &block, VaryingValues &varying) : varying(varying) {
    const DataLayout &layout = block.getDataLayout();
    std::map<AddressBase, size_t> numbers;
    for (Instruction &instruction : block) {
      if (!instruction.mayReadOrWriteMemory() && !instruction.mayHaveSideEffects())
        continue;
      MemoryOperation &operation = operations.emplace_back(MemoryOperation{&instruction});
      if (!isSimpleAccess(instruction))
        continue;
      Value *address = getLoadStorePointerOperand(&instruction);
      AddressBase base;
      operation.isSimple = true;
      operation.mayJoin =
          varying.contains(&instruction) && isNumber(*getLoadStoreType(&instruction));
      operation.object = getUnderlyingObject(address);
      operation.space = getLoadStoreAddressSpace(&instruction);
      operation.offset = split(address, layout, base);
      operation.base = numbers.try_emplace(std::move(base), numbers.size()).first->second;
      operation.bytes = int64_t(layout.getTypeStoreSize(getLoadStoreType(&instruction)));
    }
  }

  /// A load moves up to the earliest of its run, and a store down to the latest.
  void run() {
    for (const size_t leader : seq(operations.size()))
      if (operations[leader].mayJoin && isa<LoadInst>(operations[leader].instruction))
        joinTo(leader);
    std::ranges::reverse(operations);
    for (const size_t leader : seq(operations.size()))
      if (operations[leader].mayJoin && isa<StoreInst>(operations[leader].instruction))
        joinTo(leader);
  }

private:
  /// Joins the leader with the adjacent accesses after it in the list that may move to its place.
  void joinTo(size_t position) {
    MemoryOperation &leader = operations[position];
    std::map<int64_t, MemoryOperation *> byOffset = {{leader.offset, &leader}};
    SmallVector<const MemoryOperation *> passed = {&leader};
    for (MemoryOperation &other :
         MutableArrayRef(operations).drop_front(position + 1).take_front(window)) {
      if (!other.instruction)
        continue;
      if (other.mayJoin && other.base == leader.base && other.bytes == leader.bytes &&
          other.instruction->getOpcode() == leader.instruction->getOpcode() &&
          none_of(passed, [&](const MemoryOperation *each) { return conflict(*each, other); }))
        byOffset.emplace(other.offset, &other);
      passed.push_back(&other);
    }
    // The run is the group of four, counted from the lowest adjacent offset, that has the leader.
    uint64_t before = 0;
    while (byOffset.contains(int64_t(leader.offset - (before + 1) * leader.bytes)))
      ++before;
    SmallVector<MemoryOperation *, longestRun> members;
    for (uint64_t offset = leader.offset - before % longestRun * leader.bytes;
         members.size() < longestRun && byOffset.contains(int64_t(offset)); offset += leader.bytes)
      members.push_back(byOffset[int64_t(offset)]);
    if (members.size() > 1)
      join(members, leader, int64_t(before % longestRun));
  }

  void join(ArrayRef<MemoryOperation *> members, MemoryOperation &leader, int64_t leaderIndex) {
    const bool loads = isa<LoadInst>(leader.instruction);
    IRBuilder<> builder(leader.instruction);
    Type *element = getLoadStoreType(members.front()->instruction);
    Type *vector = FixedVectorType::get(element, members.size());
    Value *address = getLoadStorePointerOperand(leader.instruction);
    if (leaderIndex != 0)
      address = builder.CreateGEP(element, address, builder.getInt64(-leaderIndex));
    const Align alignment = getLoadStoreAlignment(members.front()->instruction);
    Value *all = loads ? builder.CreateAlignedLoad(vector, address, alignment)
                       : static_cast<Value *>(PoisonValue::get(vector));
    for (auto [index, member] : enumerate(members))
      if (Instruction *access = member->instruction; loads)
        access->replaceAllUsesWith(
            builder.CreateBitCast(builder.CreateExtractElement(all, index), access->getType()));
      else
        all = builder.CreateInsertElement(
            all, builder.CreateBitCast(access->getOperand(0), element), index);

    MemoryOperation joined = *members.front();
    joined.instruction =
        loads ? cast<Instruction>(all) : builder.CreateAlignedStore(all, address, alignment);
    joined.mayJoin = false;
    joined.bytes *= int64_t(members.size());
    for (MemoryOperation *member : members) {
      varying.erase(member->instruction);
      member->instruction->eraseFromParent();
      *member = {nullptr};
    }
    leader = joined;
  }

  VaryingValues &varying;
  /// In the order of the block, or its reverse. One that has moved away has no instruction.
  std::vector<MemoryOperation> operations;
};

} // namespace

bool isSimpleAccess(const Instruction &instruction) {
  return isa<LoadInst, StoreInst>(instruction) && !instruction.isAtomic() &&
         !instruction.isVolatile();
}

bool isNumber(const Type &type) {
  return (type.isIntegerTy() || type.isFloatingPointTy()) &&
         is_contained({8U, 16U, 32U, 64U}, type.getScalarSizeInBits());
}

void joinNeighbours(BasicBlock &block, VaryingValues &varying) { Joiner(block, varying).run(); }

} // namespace lanewise

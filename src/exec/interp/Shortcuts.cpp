// Chooses the shortcuts. TakeShortcuts.cpp runs them.
#include "exec/interp/Code.h"

#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace lanewise::interp {
namespace {

using namespace shortcut;

/// The bytes in a component of a scalar or a vector, or 0 unless it is one of 1, 2, 4 and 8.
unsigned componentBytes(const Type &type) {
  const unsigned width = type.isSingleValueType() ? scalarWidth(type) : 0;
  return is_contained({8U, 16U, 32U, 64U}, width) ? width / 8 : 0;
}

bool isPlainAccess(const Instruction &access) {
  return isa<LoadInst, StoreInst>(access) && !access.isAtomic() && !access.isVolatile();
}

/// Finds the loads and stores through a pointer. Returns false if it has any other use.
bool findAccesses(const Value &pointer, SmallVectorImpl<const Instruction *> &accesses) {
  return all_of(pointer.uses(), [&](const Use &use) {
    const auto &user = *cast<Instruction>(use.getUser());
    if (isa<AddrSpaceCastInst>(user))
      return findAccesses(user, accesses);
    accesses.push_back(&user);
    return isPlainAccess(user) && use.getOperandNo() == user.getNumOperands() - 1;
  });
}

void addSources(Move &move, RegisterRange range) {
  for (unsigned part = 0; part < range.size; ++part)
    move.sources.push_back({range.first + part, 1, range.isConstant});
}

/// Gives the variable registers if it can, and records them for it and for each of its accesses.
void promote(const AllocaInst &variable, DecodedFunction &routine,
             DenseMap<const Value *, RegisterRange> &promoted) {
  SmallVector<const Instruction *> accesses;
  if (!findAccesses(variable, accesses))
    return;
  RegisterRange registers;
  if (!accesses.empty()) {
    Type &type = *getLoadStoreType(accesses.front());
    const DataLayout &layout = variable.getDataLayout();
    if (componentBytes(type) == 0 ||
        layout.getTypeStoreSize(&type) > *variable.getAllocationSize(layout) ||
        any_of(accesses, [&](const Instruction *each) { return getLoadStoreType(each) != &type; }))
      return;
    registers = routine.addRegisters(type);
  }
  promoted[&variable] = registers;
  for (const Instruction *access : accesses)
    promoted[access] = registers;
}

Shortcut forVariable(const Instruction &instruction, RegisterRange registers) {
  if (isa<AllocaInst>(instruction))
    return NewVariable{registers};
  if (isa<StoreInst>(instruction))
    return SetVariable{registers};
  Move move;
  addSources(move, registers);
  return move;
}

Shortcut forAddress(const GetElementPtrInst &gep) {
  if (gep.getType()->isVectorTy())
    return {};
  const DataLayout &layout = gep.getDataLayout();
  Address address;
  unsigned operand = 1;
  for (auto type = gep_type_begin(gep); type != gep_type_end(gep); ++type, ++operand) {
    if (StructType *structure = type.getStructTypeOrNull())
      address.offset += layout.getStructLayout(structure)->getElementOffset(
          cast<ConstantInt>(type.getOperand())->getZExtValue());
    else
      address.terms.push_back({operand, type.getSequentialElementStride(layout).getFixedValue()});
  }
  return address;
}

/// For an instruction that only rearranges scalars.
std::optional<Move> moveOf(const DecodedInstruction &decoded) {
  const Instruction &instruction = decoded.instruction();
  Move all, move;
  if (!isa<AddrSpaceCastInst, BitCastInst, ShuffleVectorInst, ExtractElementInst,
           InsertElementInst>(instruction))
    return std::nullopt;
  for (const DecodedOperand &operand : decoded.operands)
    addSources(all, operand.slot);
  const unsigned size = decoded.operands.front().slot.size;
  if (const auto *shuffle = dyn_cast<ShuffleVectorInst>(&instruction)) {
    for (const int source : shuffle->getShuffleMask())
      move.sources.push_back(source < 0 ? RegisterRange() : all.sources[source]);
    return move;
  }
  if (isa<CastInst>(instruction))
    return size == decoded.result.size ? std::optional(all) : std::nullopt;
  const auto *index = dyn_cast<ConstantInt>(instruction.getOperand(decoded.operands.size() - 1));
  if (!index || index->uge(size))
    return std::nullopt;
  if (isa<ExtractElementInst>(instruction))
    return Move{{all.sources[index->getZExtValue()]}};
  all.sources[index->getZExtValue()] = all.sources[size];
  all.sources.truncate(size);
  return all;
}

Shortcut shortcutOf(const DecodedInstruction &decoded, bool observesMemory) {
  const Instruction &instruction = decoded.instruction();
  if (isPlainAccess(instruction)) {
    const unsigned bytes = componentBytes(*getLoadStoreType(&instruction));
    if (bytes == 0 || observesMemory)
      return {};
    return isa<LoadInst>(instruction) ? Shortcut(Load{bytes}) : Store{bytes};
  }
  if (const auto *gep = dyn_cast<GetElementPtrInst>(&instruction))
    return forAddress(*gep);
  if (decoded.builtin && decoded.builtin->kind == BuiltinKind::Query)
    return Query();
  if (std::optional<Move> move = moveOf(decoded))
    return std::move(*move);
  if (const WordOperation operation = wordOperationOf(instruction); operation.run)
    return operation;
  return {};
}

} // namespace

void chooseShortcuts(DecodedFunction &routine, bool observesMemory) {
  DenseMap<const Value *, RegisterRange> promoted;
  // A variable comes before its accesses, since blocks come after those that dominate them.
  for (DecodedBlock &block : routine.blocks)
    for (DecodedInstruction &decoded : block.instructions) {
      if (const auto *variable = dyn_cast<AllocaInst>(decoded.value))
        promote(*variable, routine, promoted);
      const auto found = promoted.find(decoded.value);
      decoded.shortcut = found != promoted.end() ? forVariable(decoded.instruction(), found->second)
                                                 : shortcutOf(decoded, observesMemory);
    }
}

} // namespace lanewise::interp

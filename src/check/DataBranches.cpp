#include "check/DataBranches.h"

#include "ir/Builtins.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace lanewise::check {
namespace {

bool isExchange(const Value &value) {
  const Builtin *builtin = builtinOf(value);
  return builtin && builtin->kind == BuiltinKind::Subgroup;
}

/// The instructions that the roots are computed from.
SmallVector<const Instruction *> inputsOf(ArrayRef<const Instruction *> roots,
                                          bool (*isLeaf)(const Instruction &)) {
  constexpr size_t most = 256;
  SetVector<const Instruction *, SmallVector<const Instruction *>> found(from_range, roots);
  for (size_t next = 0; next < std::min(found.size(), most); ++next)
    if (!isLeaf(*found[next]))
      for (const Value *operand : found[next]->operand_values())
        if (const auto *input = dyn_cast<Instruction>(operand))
          found.insert(input);
  return found.takeVector();
}

bool isLoad(const Instruction &instruction) { return isa<LoadInst>(instruction); }

bool isLaneNumber(const Instruction &instruction) {
  using namespace PatternMatch;
  return isBuiltinCall(instruction, BuiltinId::SubGroupLocalId) ||
         match(&instruction, m_CombineOr(m_IRem(m_Value(), m_SpecificInt(warpSize)),
                                         m_And(m_Value(), m_SpecificInt(warpSize - 1))));
}

/// Whether it loads from local memory, at an address that depends on no id but the lane's number.
bool isSameInEachSubgroup(const Instruction *instruction) {
  const auto *load = dyn_cast<LoadInst>(instruction);
  return load && load->getPointerAddressSpace() == LocalSpace &&
         none_of(inputsOf(instruction, isLaneNumber), [](const Instruction *input) {
           const Builtin *builtin = builtinOf(*input);
           return builtin && builtin->atMost < Scope::WorkGroup && !isLaneNumber(*input);
         });
}

} // namespace

bool isPlainData(ArrayRef<Cause> chain, bool knowsLocalSize) {
  return all_of(chain, [&](const Cause &link) {
    const auto *instruction = dyn_cast<Instruction>(link.value);
    if (!instruction || isExchange(*instruction) || link.kind != Cause::Kind::Source)
      return link.kind == Cause::Kind::Operand && !isExchange(*link.value);
    const Builtin *builtin = builtinOf(*instruction);
    if (!builtin)
      return instruction->mayReadFromMemory();
    return knowsLocalSize || builtin->kind != BuiltinKind::Query ||
           cast<CallInst>(instruction)->arg_empty() ||
           PatternMatch::match(instruction->getOperand(0), PatternMatch::m_Zero());
  });
}

bool testsGroupReduction(const Instruction &branch) {
  SmallVector<const Instruction *> exchanges = inputsOf(&branch, isLoad);
  erase_if(exchanges, [](const Instruction *each) { return !isExchange(*each); });
  return any_of(inputsOf(exchanges, isLoad), isSameInEachSubgroup);
}

} // namespace lanewise::check

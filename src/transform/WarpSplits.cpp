#include "transform/WarpSplits.h"

#include "ir/Builtins.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/CFG.h>

using namespace llvm;

namespace lanewise {
namespace {

bool isArithmetic(const Value &value) {
  return isa<BinaryOperator, CastInst, CmpInst, SelectInst, FreezeInst>(value);
}

bool haveNeighbours(const ThreadSet &left, const ThreadSet &right, unsigned lanes) {
  for (unsigned first = 0; first < largestBlock; first += lanes) {
    const ThreadSet run = (~ThreadSet() >> (largestBlock - lanes)) << first;
    if ((left & run).any() && (right & run).any() && ((left | right) & run).count() > 1)
      return true;
  }
  return false;
}

} // namespace

bool comesFromThreadIds(const Value &value) {
  using enum BuiltinId;
  SmallSetVector<const Value *, 16> inputs;
  inputs.insert(&value);
  bool hasId = false;
  for (size_t next = 0; next < inputs.size(); ++next) {
    const Value &input = *inputs[next];
    const Builtin *callee = builtinOf(input);
    if (callee && is_contained({LocalId, SubGroupLocalId, SubGroupId}, callee->id))
      hasId = true;
    else if (callee && is_contained({Pin, SubGroupShuffle}, callee->id))
      inputs.insert(cast<CallInst>(input).getArgOperand(0));
    else if (isArithmetic(input) || isa<PHINode>(input))
      inputs.insert_range(cast<User>(input).operand_values());
    else if (!isa<ConstantInt>(input))
      return false;
  }
  return hasId;
}

WarpSplits::WarpSplits(Function &kernel, std::optional<Size3> localSize, bool assumesRows)
    : kernel(kernel), localSize(localSize), assumesRows(assumesRows),
      shape(localSize.value_or(Size3{largestBlock, 1, 1})) {}

const Uniformity &WarpSplits::uniformity(unsigned lanes) {
  return verdicts
      .try_emplace(lanes, kernel,
                   UniformityOptions{.localSize = localSize,
                                     .subgroupSize = lanes,
                                     .assumesWholeRows = assumesRows && !localSize,
                                     .assumesUsualLaunch = true})
      .first->second;
}

std::optional<uint64_t> WarpSplits::answer(const Instruction &query, uint64_t thread) const {
  const auto *dimension = dyn_cast<ConstantInt>(query.getOperand(0));
  const uint64_t axis = dimension ? dimension->getLimitedValue() : shape.size();
  const Size3 id = {thread % shape[0], thread / shape[0] % shape[1], thread / shape[0] / shape[1]};
  switch (builtinOf(query)->id) {
  case BuiltinId::SubGroupLocalId:
    return thread % warpSize;
  case BuiltinId::SubGroupId:
    return thread / warpSize;
  case BuiltinId::MaxSubGroupSize:
    return warpSize;
  case BuiltinId::LocalId:
    return axis < (localSize ? 3 : 1) ? std::optional(id[axis]) : std::nullopt;
  case BuiltinId::LocalSize:
    return localSize && axis < 3 ? std::optional(shape[axis]) : std::nullopt;
  default:
    return std::nullopt;
  }
}

std::vector<Constant *> WarpSplits::evaluate(const Instruction &instruction) {
  if (isBuiltinCall(instruction, BuiltinId::Pin))
    return inEachThread(*instruction.getOperand(0));
  const bool isQuery = builtinOf(instruction);
  if (!isQuery && (!isArithmetic(instruction) ||
                   any_of(instruction.operand_values(),
                          [&](const Value *operand) { return inEachThread(*operand).empty(); })))
    return {};
  std::vector<Constant *> results;
  for (const uint64_t thread : seq(volume(shape))) {
    Constant *result = nullptr;
    if (!isQuery) {
      SmallVector<Constant *, 3> operands;
      for (const Value *operand : instruction.operand_values())
        operands.push_back(inEachThread(*operand)[thread]);
      result = ConstantFoldInstOperands(&instruction, operands, kernel.getDataLayout());
    } else if (const std::optional<uint64_t> number = answer(instruction, thread)) {
      result = ConstantInt::get(instruction.getType(), *number);
    }
    if (!isa_and_present<ConstantInt>(result))
      return {};
    results.push_back(result);
  }
  return results;
}

ArrayRef<Constant *> WarpSplits::inEachThread(const Value &value) {
  const auto [entry, isNew] = values.try_emplace(&value);
  if (const auto *constant = dyn_cast<ConstantInt>(&value); constant && isNew)
    entry->second.assign(volume(shape), const_cast<ConstantInt *>(constant));
  else if (const auto *instruction = dyn_cast<Instruction>(&value); instruction && isNew)
    entry->second = evaluate(*instruction);
  return entry->second;
}

ThreadSet WarpSplits::takingEdge(const BasicBlock &from, const BasicBlock &to) {
  const Instruction &branch = *from.getTerminator();
  ThreadSet threads = ~ThreadSet();
  if (branch.getNumSuccessors() < 2)
    return threads;
  for (const auto [thread, value] : enumerate(inEachThread(*branch.getOperand(0)))) {
    const auto *choice = dyn_cast<SwitchInst>(&branch);
    threads[thread] =
        &to == (choice ? choice->findCaseValue(cast<ConstantInt>(value))->getCaseSuccessor()
                       : branch.getSuccessor(value->isZeroValue() ? 1 : 0));
  }
  return threads;
}

ThreadSet WarpSplits::threadsAt(const BasicBlock &block) {
  if (reaching.empty()) {
    SmallVector<const BasicBlock *> pending{&kernel.getEntryBlock()};
    reaching[pending.front()] = ~ThreadSet() >> (largestBlock - volume(shape));
    while (!pending.empty()) {
      const BasicBlock *from = pending.pop_back_val();
      for (const BasicBlock *to : successors(from))
        if (const ThreadSet threads = threadsOn(*from, *to); (threads & ~reaching[to]).any()) {
          reaching[to] |= threads;
          pending.push_back(to);
        }
    }
  }
  return reaching.lookup(&block);
}

ThreadSet WarpSplits::threadsOn(const BasicBlock &from, const BasicBlock &to) {
  return threadsAt(from) & takingEdge(from, to);
}

bool WarpSplits::mayShareWarp(const ThreadSet &left, const ThreadSet &right, unsigned lanes) const {
  return (!localSize && !assumesRows) || haveNeighbours(left, right, lanes);
}

bool WarpSplits::partsNeighbours(const BasicBlock &block, unsigned lanes) {
  ThreadSet earlier;
  for (const BasicBlock *next : successors(&block)) {
    if (haveNeighbours(earlier, threadsOn(block, *next), lanes))
      return true;
    earlier |= threadsOn(block, *next);
  }
  return false;
}

bool WarpSplits::maySplit(const BasicBlock &block, unsigned lanes) {
  return lanes > 1 && succ_size(&block) > 1 &&
         uniformity(lanes).branchScope(block) == Scope::None &&
         ((!localSize && !assumesRows) || partsNeighbours(block, lanes));
}

bool WarpSplits::surelySplits(const BasicBlock &block, unsigned lanes) {
  if (!maySplit(block, lanes))
    return false;
  const Value &condition = *block.getTerminator()->getOperand(0);
  if (!inEachThread(condition).empty())
    return partsNeighbours(block, lanes);
  return (localSize || assumesRows) && comesFromThreadIds(condition);
}

} // namespace lanewise

#include "random/Reduce.h"

#include "ir/KernelIR.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace lanewise::test {
namespace {

/// Replaces `failure` if the new one is of its kind.
bool failsAlike(std::string &failure, std::string next) {
  if (StringRef(next).split(':').first != StringRef(failure).split(':').first)
    return false;
  failure = std::move(next);
  return true;
}

bool isInvalid(StringRef failure) { return failure.starts_with("invalid"); }

using Lines = SmallVector<StringRef, 0>;

/// The line that closes what line `first` opens.
size_t endOfBlock(const Lines &lines, size_t first) {
  ptrdiff_t depth = 0;
  for (size_t last = first; last < lines.size(); ++last) {
    depth += lines[last].count('{') - lines[last].count('}');
    if (depth <= 0)
      return last;
  }
  return first;
}

std::vector<Instruction *> instructionsOf(Module &module) {
  std::vector<Instruction *> all;
  for (Function &function : module)
    append_range(all, make_pointer_range(instructions(function)));
  return all;
}

bool keepOneSuccessor(Instruction &terminator, unsigned kept) {
  BasicBlock &block = *terminator.getParent();
  if (kept >= terminator.getNumSuccessors())
    return false;
  if (terminator.getNumSuccessors() == 1)
    return MergeBlockIntoPredecessor(terminator.getSuccessor(0));
  for (auto [index, successor] : enumerate(successors(&block)))
    if (index != kept)
      successor->removePredecessor(&block, /*KeepOneInputPHIs=*/true);
  ReplaceInstWithInst(&terminator, BranchInst::Create(terminator.getSuccessor(kept)));
  EliminateUnreachableBlocks(*block.getParent(), nullptr, /*KeepOneInputPHIs=*/true);
  return true;
}

/// Way 0 puts zero in the instruction's place, and the others one of its operands.
bool simplify(Instruction &instruction, unsigned way) {
  if (instruction.isTerminator())
    return keepOneSuccessor(instruction, way);
  if (way > (instruction.use_empty() ? 0 : instruction.getNumOperands()))
    return false;
  if (!instruction.use_empty()) {
    Value *substitute =
        way == 0 ? Constant::getNullValue(instruction.getType()) : instruction.getOperand(way - 1);
    if (substitute->getType() != instruction.getType() || substitute == &instruction)
      return false;
    instruction.replaceAllUsesWith(substitute);
  }
  instruction.eraseFromParent();
  return true;
}

} // namespace

std::string reducedFailure(const std::string &source,
                           function_ref<std::string(const std::string &)> check) {
  std::string failure = check(source);
  if (failure.empty())
    return "";
  Lines lines;
  StringRef(source).split(lines, '\n');
  const auto attempt = [&](Lines fewer) {
    if (!failsAlike(failure, check(join(fewer, "\n"))))
      return false;
    lines = std::move(fewer);
    return true;
  };
  for (size_t before = 0; !isInvalid(failure) && before != lines.size();) {
    before = lines.size();
    for (size_t first = 0; first < lines.size();) {
      const size_t last = endOfBlock(lines, first);
      Lines dropped = lines, unwrapped = lines;
      dropped.erase(dropped.begin() + first, dropped.begin() + last + 1);
      if (last != first) {
        unwrapped.erase(unwrapped.begin() + last);
        unwrapped.erase(unwrapped.begin() + first);
      }
      if (!attempt(dropped) && (last == first || !attempt(unwrapped)))
        ++first;
    }
  }
  return failure + "\n" + join(lines, "\n");
}

std::string reducedFailure(const Module &module, function_ref<std::string(const Module &)> check) {
  constexpr unsigned ways = 4;
  std::string failure = check(module);
  if (failure.empty())
    return "";
  std::unique_ptr<Module> best = CloneModule(module);
  for (unsigned before = 0; !isInvalid(failure) && before != best->getInstructionCount();) {
    before = best->getInstructionCount();
    for (unsigned index = before; index-- > 0;) {
      for (unsigned way = 0; way < ways && index < best->getInstructionCount(); ++way) {
        std::unique_ptr<Module> smaller = CloneModule(*best);
        if (!simplify(*instructionsOf(*smaller)[index], way) || verifyModule(*smaller) ||
            !failsAlike(failure, check(*smaller)))
          continue;
        best = std::move(smaller);
        break;
      }
    }
  }
  for (Function &function : make_early_inc_range(reverse(*best)))
    if (function.use_empty() && !isKernel(function))
      function.eraseFromParent();
  raw_string_ostream(failure) << '\n' << *best;
  return failure;
}

} // namespace lanewise::test

#include "source-model/Names.h"

#include "ir/KernelIR.h"
#include "ir/Symbols.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace lanewise::source_model {
namespace {

constexpr StringLiteral nameMetadata = "lanewise.source_name";

/// Returns the identifier at the instruction's location, if clang named `value` after it.
StringRef wordNaming(const Value &value, const Instruction &at, Sources &sources) {
  const DILocation *location = lineOf(at);
  if (!location || location->getColumn() == 0)
    return "";
  const SourceLine place = sources.sourceLineOf(*location);
  const StringRef word = sources.files[place.file]
                             .textAt(place.line)
                             .substr(location->getColumn() - 1)
                             .take_while([](char byte) { return isAlnum(byte) || byte == '_'; });
  StringRef rest = value.getName();
  if (!rest.consume_front(word))
    return "";
  rest.consume_front(".addr");
  return all_of(rest, isDigit) ? word : "";
}

} // namespace

void recoverNames(Module &module, Sources &sources) {
  const auto record = [&](Instruction &named, StringRef name) {
    if (!name.empty())
      named.setMetadata(nameMetadata, stringNode(module.getContext(), name));
  };
  for (Function &function : module)
    for (Instruction &instruction : instructions(function)) {
      if (isa<AllocaInst>(instruction))
        // In CUDA's kernel IR, a variable is used through a generic pointer.
        for (SmallVector<const User *> users(instruction.users()); !users.empty();) {
          if (const User *user = users.pop_back_val(); isa<AddrSpaceCastInst>(user))
            append_range(users, user->users());
          else
            record(instruction, wordNaming(instruction, *cast<Instruction>(user), sources));
        }
      if (isa<LoadInst>(instruction) && instruction.getType()->isPointerTy())
        if (const auto *field = dyn_cast<GetElementPtrInst>(instruction.getOperand(0)))
          record(instruction, wordNaming(*field, *field, sources));
    }
}

StringRef recoveredNameOf(const Value &value) {
  const auto *instruction = dyn_cast<Instruction>(&value);
  return instruction ? stringOf(instruction->getMetadata(nameMetadata)) : "";
}

std::string sourceNameOf(StringRef symbol) {
  // glslang's name for the hidden counter of a buffer in HLSL.
  symbol.consume_back("@count");
  return printable(variableNameOf(symbol));
}

} // namespace lanewise::source_model

// The rules of `lanewise check`.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <optional>

namespace llvm {
class Instruction;
} // namespace llvm

namespace lanewise::check {

class EntryPoint;

enum class Level : uint8_t { Off, Warning, Error };

llvm::StringRef wordFor(Level level);
std::optional<Level> levelNamed(llvm::StringRef word);

struct Rule {
  llvm::StringRef name;
  /// Unless the user sets another.
  Level level;
  llvm::StringRef summary;
  /// Is called for each instruction that an entry point can reach, once its calls are inlined.
  void (*visit)(const llvm::Instruction &instruction, EntryPoint &entry);
};

#define RULE(Name) extern const Rule rule##Name;
#include "check/Rules.def"

llvm::ArrayRef<const Rule *> allRules();
const Rule *ruleNamed(llvm::StringRef name);

} // namespace lanewise::check

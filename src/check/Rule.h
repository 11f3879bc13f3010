// The rules of `lanewise check`.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Instruction.h>
#include <llvm/Support/Error.h>

namespace lanewise::check {

class RuleContext;

enum class RuleLevel : uint8_t { Off, Warning, Error };

llvm::StringRef wordFor(RuleLevel level);

struct Rule {
  llvm::StringRef name;
  /// The default, which `--level` overrides.
  RuleLevel level;
  llvm::StringRef summary;
  /// Is called for each instruction that an entry point can reach, once its calls are inlined.
  void (*visit)(const llvm::Instruction &instruction, RuleContext &context) = nullptr;
  /// Is called once for each launch of a kernel that has work-groups. A rule that only the
  /// sanitizer has needs neither of the two.
  void (*search)(RuleContext &context) = nullptr;
};

/// The levels that the user has set. Other rules have their defaults.
class RuleLevels {
public:
  /// Each setting is a value of `--level`.
  static llvm::Expected<RuleLevels> parse(llvm::ArrayRef<std::string> settings,
                                          llvm::ArrayRef<const Rule *> rules);

  RuleLevel of(const Rule &rule) const { return levels.lookup_or(&rule, rule.level); }
  /// For a finding that is no more than a warning unless the user says so.
  RuleLevel ofMild(const Rule &rule) const { return levels.lookup_or(&rule, RuleLevel::Warning); }

private:
  llvm::SmallDenseMap<const Rule *, RuleLevel> levels;
};

#define RULE(Name) extern const Rule rule##Name;
#include "check/Rules.def"

llvm::ArrayRef<const Rule *> allRules();
const Rule *ruleNamed(llvm::StringRef name, llvm::ArrayRef<const Rule *> rules = allRules());

} // namespace lanewise::check

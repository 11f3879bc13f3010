#include "check/Rule.h"

#include "support/Diagnostic.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace lanewise::check {
namespace {

constexpr StringLiteral levelWords[] = {"off", "warning", "error"};

constexpr const Rule *ownRules[] = {
#define RULE(Name) &rule##Name,
#include "check/Rules.def"
};

} // namespace

StringRef wordFor(RuleLevel level) { return levelWords[size_t(level)]; }

Expected<RuleLevels> RuleLevels::parse(ArrayRef<std::string> settings,
                                       ArrayRef<const Rule *> rules) {
  RuleLevels result;
  for (const std::string &setting : settings) {
    const auto [name, word] = StringRef(setting).split('=');
    const Rule *rule = ruleNamed(name, rules);
    if (!rule && name != "all")
      return usageError("--level: no rule is named '" + name + "'; there are: " +
                        join(map_range(rules, [](const Rule *each) { return each->name; }), ", "));
    const auto *level = find(levelWords, word);
    if (level == std::end(levelWords))
      return usageError("--level: '" + setting + "' does not end in =error, =warning or =off");
    for (const Rule *each : rule ? ArrayRef(rule) : rules)
      result.levels[each] = RuleLevel(level - levelWords);
  }
  return result;
}

ArrayRef<const Rule *> allRules() { return ownRules; }

const Rule *ruleNamed(StringRef name, ArrayRef<const Rule *> rules) {
  const auto *found = find_if(rules, [&](const Rule *rule) { return rule->name == name; });
  return found == std::end(rules) ? nullptr : *found;
}

} // namespace lanewise::check

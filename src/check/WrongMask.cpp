// The mask of a CUDA `_sync` operation must name the caller, and the lane that a shuffle reads (PTX
// ISA, `shfl.sync` and `vote.sync`).
#include "check/Witnesses.h"

#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace lanewise::check {
namespace {

void search(RuleContext &context) {
  for (const auto &[wrong, outcome, isCertain] : context.search().wrongMasks()) {
    const std::string who = nameOf(wrong->item, /*withGroup=*/false, context);
    Violation violation{&ruleWrongMask, wrong->instruction};
    if (wrong->source) {
      violation.text = formatv("{0} reads from lane {1}, which the mask {2:x8} does not name", who,
                               *wrong->source, wrong->mask);
      violation.hint = "let that lane make the call too, and name it in the mask";
    } else {
      violation.text = formatv("{0} is lane {1}, which its own mask {2:x8} does not name", who,
                               wrong->lane, wrong->mask);
      violation.hint =
          "name every calling lane in the mask, or keep the others from making the call";
    }
    violation.witness = outcome;
    violation.isCertain = isCertain;
    context.violations.push_back(std::move(violation));
  }
}

} // namespace

const Rule ruleWrongMask{"wrong-mask", RuleLevel::Error,
                         "A warp operation's mask does not match its threads", nullptr, search};

} // namespace lanewise::check

#include "check/BarrierPlace.h"

#include "source-model/Explainer.h"

using namespace llvm;
using namespace lanewise::source_model;

namespace lanewise::check {
namespace {

/// The calls that lead to a location, from the kernel's own line to the location itself.
SmallVector<const DILocation *, 4> framesOf(const DILocation *location) {
  SmallVector<const DILocation *, 4> frames;
  for (; location; location = location->getInlinedAt())
    frames.insert(frames.begin(), location);
  return frames;
}

/// The line without its comment.
StringRef codeAt(const File &file, unsigned line) {
  const StringRef code = file.textAt(line).split("//").first.trim();
  return code.ends_with("*/") ? code.rsplit("/*").first.trim() : code;
}

/// Goes up to the first line of the statement, and past a `#pragma unroll` that belongs to it. It
/// stays below `loopLine`, where the loop that must hold the barrier begins.
BarrierPlace startOfStatement(const File &file, SourceLine place, unsigned loopLine) {
  if (place.line <= loopLine)
    return {place, false};
  for (unsigned above = place.line - 1; above > 0 && above <= file.lines.size(); --above) {
    const StringRef code = codeAt(file, above);
    if (code.empty())
      continue;
    if (StringRef(";{}").contains(code.back()) || (code.front() == '#' && !code.contains("pragma")))
      break;
    if (above <= loopLine)
      return {place, false};
    place.line = above;
  }
  const StringRef code = codeAt(file, place.line);
  return {place, !code.empty() && !code.starts_with("}") && !code.starts_with("else") &&
                     !code.starts_with("case") && !code.ends_with("\\")};
}

} // namespace

bool BarrierPlace::separates(const witness::Race &race) const {
  if (scope == Scope::Subgroup && race.reach != witness::Race::Subgroup)
    return false;
  const Instruction *first = race.first.instruction, *second = race.second.instruction;
  return any_of(enumerate(race.path), [&](const auto &visit) {
    return visit.value() == next->getParent() &&
           (visit.index() != 0 || first->getParent() != visit.value() ||
            first->comesBefore(next)) &&
           (visit.index() + 1 != race.path.size() || !second->comesBefore(next));
  });
}

std::optional<BarrierPlace> placeForBarrier(const witness::Race &race, Scope scope,
                                            RuleContext &context) {
  const CycleInfo &cycles = context.control().cycleInfo();
  const auto first = framesOf(lineOf(*race.first.instruction));
  // Of the places in the outermost loop, the last one is taken.
  unsigned bestDepth = ~0U;
  std::optional<BarrierPlace> best;
  for (const auto [index, block] : enumerate(race.path)) {
    const unsigned depth = cycles.getCycleDepth(block);
    const bool isLast = index + 1 == race.path.size();
    const Instruction &next = isLast ? *race.second.instruction : *block->getTerminator();
    const auto frames = framesOf(lineOf(next));
    // A jump has a line of its own only if it enters a loop.
    const bool isBranch =
        isLast || next.getNumSuccessors() > 1 || cycles.getCycleDepth(race.path[index + 1]) > depth;
    if (depth > bestDepth || frames.empty() || !isBranch ||
        context.divergenceBefore(next, scope, Peers::Subgroup, Returns::Count))
      continue;
    // The barrier goes into the innermost call that holds both accesses.
    size_t frame = 0;
    while (frame + 1 < std::min(frames.size(), first.size()) && frames[frame] == first[frame])
      ++frame;
    const SourceLine line = context.sources.sourceLineOf(*frames[frame]);
    const Cycle *loop = cycles.getCycle(block);
    const auto loopFrames = framesOf(loop ? lineOfLoop(*loop->getHeader()) : nullptr);
    const bool isInLoop = loopFrames.size() == frame + 1 &&
                          loopFrames.back()->getInlinedAt() == frames[frame]->getInlinedAt();
    const BarrierPlace place = startOfStatement(context.sources.files[line.file], line,
                                                isInLoop ? loopFrames.back()->getLine() : 0);
    // The test of a loop runs in each iteration, but a statement before it only once.
    const bool testsLoop =
        isInLoop && !isLast && line.line == loopFrames.back()->getLine() &&
        any_of(successors(block), [&](const BasicBlock *to) { return !loop->contains(to); });
    const bool isBeforeFirst =
        index == 0 && frame < first.size() && place.line.line <= first[frame]->getLine();
    if (!testsLoop && !isBeforeFirst) {
      bestDepth = depth;
      best = {place.line, place.isStatement, &next, scope};
    }
  }
  return best;
}

} // namespace lanewise::check

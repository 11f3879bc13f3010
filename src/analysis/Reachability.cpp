#include "analysis/Reachability.h"

using namespace llvm;

namespace lanewise::uniformity {
namespace {

/// Is null if the condition does not decide among the successors.
const BasicBlock *successorFor(const Instruction &terminator, const Range &condition) {
  const std::optional<int64_t> value = condition.constant();
  if (!value)
    return nullptr;
  if (isa<BranchInst>(terminator))
    return terminator.getSuccessor(*value != 0 ? 0 : 1);
  const auto *choice = dyn_cast<SwitchInst>(&terminator);
  if (!choice)
    return nullptr;
  for (const auto &option : choice->cases())
    if (option.getCaseValue()->getSExtValue() == *value)
      return option.getCaseSuccessor();
  return choice->getDefaultDest();
}

} // namespace

Reachability::Reachability(const DefTable &defs, Worklist &worklist)
    : defs(defs), worklist(worklist), reached(defs.graph.nodes.size()), departures(reached.size()) {
  for (const auto [id, node] : enumerate(defs.graph.nodes))
    reached[id] = !node.block || node.block->isEntryBlock();
}

bool Reachability::isTaken(const UseSite &edge) const {
  const Departure &departure = departures[edge.node];
  return departure.isTaken && (!departure.only || departure.only == edge.successor);
}

void Reachability::leave(NodeId node, const Range &condition) {
  const BasicBlock &block = *defs.graph.nodes[node].block;
  const BasicBlock *only = successorFor(*block.getTerminator(), condition);
  Departure &departure = departures[node];
  if (departure.isTaken && (!departure.only || departure.only == only))
    return;
  departure.only = departure.isTaken ? nullptr : only;
  departure.isTaken = true;
  for (const BasicBlock *next : successors(&block))
    if (isTaken({node, next}))
      enter(*next);
}

/// In a block that was reached before, only the merges see the new edge. They come first.
void Reachability::enter(const BasicBlock &block) {
  const NodeId node = defs.graph.nodeOf(&block);
  const bool isNew = !reached.test(node);
  reached.set(node);
  for (DefId def = defs.firstIn(node); defs[def].node == node && (isNew || defs.isMerge(def));
       ++def)
    worklist.revisit(def);
}

} // namespace lanewise::uniformity

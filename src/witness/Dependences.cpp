#include "witness/Dependences.h"

#include "witness/Events.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/Dominators.h>

using namespace llvm;

namespace lanewise::witness {
namespace {

constexpr uint8_t chosen = FromGuess | FromContents | FromDefault | FromGuessedBranch;

/// Whether a condition with these origins may be what keeps an index in bounds. In
/// `if (local_id < n) tile[local_id]`, the host may never pass an `n` that is too large. But
/// `global_id < n` holds for the whole of most work-groups, so it bounds only a global index.
bool mayBound(uint8_t condition, uint8_t address) {
  return (condition & chosen) &&
         ((address & FromGroupId) || (condition & (FromLocalId | FromGroupId)) == FromLocalId);
}

} // namespace

Dependences::Dependences(const Function &kernel, const KnownLaunch &launch,
                         const ControlDependence &control)
    : control(control) {
  Objects objects(kernel, launch);
  Expressions expressions(kernel, launch, objects);
  append_range(order, ReversePostOrderTraversal(&kernel));
  for (const BasicBlock *block : order) {
    events[block] = eventsOf(*block, expressions, objects);
    if (const Instruction *branch = block->getTerminator(); branch->getNumSuccessors() > 1)
      conditions[block] = expressions.nodeOf(*branch->getOperand(0));
  }
  expressions.completePhis();
  nodes = std::move(expressions.nodes);
  findChoosers(kernel);
  spreadOrigins();
  selectEvents();
  markNeeded();
}

uint8_t Dependences::originsOf(const BasicBlock &block) const {
  const auto found = conditions.find(&block);
  return found == conditions.end() ? 0 : nodes[found->second].origins;
}

/// A branch around the whole of a loop or an `if` does not choose, since it lies above the phi's
/// immediate dominator.
void Dependences::findChoosers(const Function &kernel) {
  const DominatorTree dominators(const_cast<Function &>(kernel));
  for (const Node &node : nodes) {
    if (node.op != Op::Phi || !dominators.isReachableFromEntry(node.block) ||
        !choosers.try_emplace(node.block).second)
      continue;
    const BasicBlock *top = dominators.getNode(node.block)->getIDom()->getBlock();
    const bool isHeader = any_of(predecessors(node.block), [&](const BasicBlock *from) {
      return dominators.dominates(node.block, from);
    });
    SmallSetVector<const BasicBlock *, 8> found;
    const auto add = [&](const BasicBlock *block) {
      if (dominators.isReachableFromEntry(block) && dominators.dominates(top, block))
        found.insert(block);
    };
    for_each(predecessors(node.block), add);
    for (size_t next = 0; next < found.size(); ++next)
      if (found[next] != top)
        for_each(control.decidersOf(*found[next]), add);
    // The guard of a loop may be its header's only way in.
    if (isHeader && count_if(predecessors(node.block), [&](const BasicBlock *from) {
                      return !dominators.dominates(node.block, from);
                    }) == 1)
      found.remove(top);
    copy_if(found, std::back_inserter(choosers[node.block]),
            [&](const BasicBlock *block) { return control.waysOutOf(*block).size() > 1; });
  }
}

void Dependences::spreadOrigins() {
  std::vector<SmallVector<NodeId, 2>> users(nodes.size());
  for (const auto [id, node] : enumerate(nodes)) {
    for (const NodeId operand : node.operands)
      users[operand].push_back(id);
    if (node.op == Op::Phi)
      for (const BasicBlock *branch : choosers.lookup(node.block))
        users[conditions.lookup(branch)].push_back(id);
  }
  const auto isChosenRead = map_to_vector(
      nodes, [](const Node &node) { return node.op == Op::Read && node.origins != 0; });
  for (auto work = to_vector(reverse(seq<NodeId>(nodes.size()))); !work.empty();) {
    const NodeId id = work.pop_back_val();
    for (const NodeId user : users[id]) {
      uint8_t origins = nodes[id].origins;
      if (!is_contained(nodes[user].operands, id) && (origins & (FromGuess | FromContents)))
        origins = (origins & ~(FromGuess | FromContents)) | FromGuessedBranch;
      origins |= nodes[user].origins;
      // An element of its own for each work-item is data, and no parameter.
      if (isChosenRead[user] && (origins & FromLocalId))
        origins |= FromData;
      if (std::exchange(nodes[user].origins, origins) != origins)
        work.push_back(user);
    }
  }
}

void Dependences::selectEvents() {
  const auto guardedBy = [&](uint8_t address) {
    return control.dependentsOf(
        [&](const BasicBlock &block) { return mayBound(originsOf(block), address); });
  };
  const std::array guarded{guardedBy(0), guardedBy(FromGroupId)};
  for (auto &[block, list] : events) {
    for (Event &event : list) {
      for (NodeId *node : {&event.subject, &event.detail})
        if (nodes[*node].origins & FromData)
          *node = unknown;
      const uint8_t origins = nodes[event.subject].origins;
      const bool isGuarded = guarded[(origins & FromGroupId) != 0].contains(block);
      if (event.kind == Event::WarpMask) {
        if (nodes[event.detail].origins & chosen)
          event.detail = unknown;
        if ((origins & chosen) || isGuarded)
          event.subject = event.detail = unknown;
      }
      event.isShared &= !(origins & (FromData | FromContents));
      event.testsBounds &= !(origins & (FromData | chosen)) &&
                           (event.isShared || (origins & FromLocalId)) && !isGuarded;
    }
    erase_if(list, [](const Event &event) {
      return event.kind <= Event::Store && !event.isShared && !event.testsBounds;
    });
  }
}

/// Whether computing the node would bring no further loop or branch into the slice.
bool Dependences::isFree(NodeId node, unsigned depth) const {
  constexpr unsigned deepest = 6;
  return neededNodes[node] || !nodes[node].block ||
         (nodes[node].op != Op::Phi && depth < deepest &&
          all_of(nodes[node].operands, [&](NodeId each) { return isFree(each, depth + 1); }));
}

void Dependences::markNeeded() {
  neededNodes.resize(nodes.size());
  SmallVector<NodeId> nodeWork;
  SmallVector<const BasicBlock *> branchWork;
  const auto drain = [&] {
    while (!nodeWork.empty() || !branchWork.empty())
      if (!branchWork.empty()) {
        if (const BasicBlock *block = branchWork.pop_back_val();
            neededBranches.insert(block).second) {
          append_range(branchWork, control.decidersOf(*block));
          nodeWork.push_back(conditions.lookup(block));
        }
      } else if (const NodeId id = nodeWork.pop_back_val();
                 !neededNodes[id] && !(nodes[id].origins & FromData)) {
        neededNodes.set(id);
        append_range(nodeWork, nodes[id].operands);
        if (nodes[id].block && control.isReachable(*nodes[id].block))
          append_range(branchWork, control.decidersOf(*nodes[id].block));
        if (nodes[id].op == Op::Phi)
          append_range(branchWork, choosers.lookup(nodes[id].block));
      }
  };
  for (const BasicBlock *block : order) {
    // An assertion tells which arguments the host does not pass.
    if (conditions.contains(block) && !(originsOf(*block) & FromData) &&
        any_of(successors(block), [&](const BasicBlock *next) { return control.aborts(*next); }))
      branchWork.push_back(block);
    if (!events[block].empty())
      append_range(branchWork, control.decidersOf(*block));
    for (const Event &event : events[block]) {
      nodeWork.push_back(event.subject);
      if (event.kind == Event::WarpMask)
        nodeWork.push_back(event.detail);
    }
  }
  drain();
  for (const BasicBlock *block : order)
    for (Event &event : events[block]) {
      event.detail = isFree(event.detail) ? event.detail : unknown;
      nodeWork.push_back(event.detail);
    }
  drain();
}

} // namespace lanewise::witness

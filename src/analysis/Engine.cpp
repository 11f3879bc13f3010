#include "analysis/Engine.h"

#include "analysis/Summaries.h"

#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace lanewise::uniformity {
namespace {

/// How many exits of a cycle are searched for one that all lanes take together.
constexpr size_t exitLimit = 8;

} // namespace

void Context::unite(const Context &other) {
  for (auto [passed, theirs] : zip_equal(arguments, other.arguments))
    passed = {std::min(passed.scope, theirs.scope), std::min(passed.sharing, theirs.sharing)};
  if (geometry.localSize != other.geometry.localSize)
    geometry.localSize.reset();
  if (geometry.subgroupSize != other.geometry.subgroupSize)
    geometry.subgroupSize.reset();
  geometry.hasWholeRows &= other.geometry.hasWholeRows && geometry.subgroupSize;
  geometry.largestGroup = std::max(geometry.largestGroup, other.geometry.largestGroup);
}

Engine::Engine(const Function &function, Context context, Summaries &summaries)
    : function(function), context(std::move(context)), summaries(summaries),
      model(summaries.modelFor(function)), target(summaries.targetOf(function)),
      layout(function.getDataLayout()), refine(summaries.options.refine), graph(function),
      control(graph, *this), hasNewExit(graph.cycles.size()),
      incomingFrom(function.getMaxBlockNumber()) {
  if (refine) {
    slots = Slots(function);
    pins = Pins(graph);
  }
  numberItems();
  scopes.assign(items.size(), Scope::Dispatch);
  isPending.resize(items.size(), true);
  if (graph.cycles.size() > 1)
    firstWatcher.assign(items.size(), none);
  if (refine) {
    facts.resize(items.size());
    changeCount.resize(items.size());
    isPinned.resize(items.size());
    for (const Value *value : pins.pinnedValues())
      isPinned.set(itemOfValue.at(value));
  }
}

void Engine::numberItems() {
  itemOfVersion.assign(slots.versions.size(), none);
  firstItem.reserve(graph.nodes.size() + 1);
  items.reserve(4 * graph.nodes.size() + slots.versions.size());
  const auto addVersions = [&](const Value &place, NodeId node) {
    for (const VersionId version : slots.definedBy(place)) {
      itemOfVersion[version] = items.size();
      items.push_back({nullptr, node, version});
    }
  };
  for (const auto [node, content] : enumerate(graph.nodes)) {
    firstItem.push_back(items.size());
    if (node == 0)
      for (const Argument &argument : function.args())
        items.push_back({&argument, 0});
    if (!content.block) {
      if (content.cycle == none)
        items.push_back({nullptr, NodeId(node)});
      continue;
    }
    addVersions(*content.block, node);
    for (const Instruction &instruction : *content.block) {
      items.push_back({&instruction, NodeId(node)});
      if (isa<StoreInst, CallBase>(instruction))
        addVersions(instruction, node);
    }
  }
  firstItem.push_back(items.size());
  itemOfValue.reserve(items.size());
  for (const auto [id, item] : enumerate(items))
    if (item.value)
      itemOfValue.try_emplace(item.value, id);
}

void Engine::solve(Scope assumed) {
  assumedResult = assumed;
  for (int next = 0; next >= 0;) {
    current = next;
    const Item &item = items[current];
    if (!item.value && item.version == none) {
      const CycleId cycle = levelOf(current);
      next = isPending.find_first_in(firstItem[graph.cycles[cycle].node], current);
      if (next >= 0)
        continue;
    }
    isPending.reset(current);
    visit(current);
    next = isPending.find_first_in(current, items.size());
  }
  current = none;
  watchers = {};
  firstWatcher = {};
}

void Engine::visit(ItemId id) {
  const Item &item = items[id];
  if (const CycleId cycle = levelOf(id); cycle != wholeFunction && id == latchOf(cycle)) {
    if (hasNewExit.test(cycle)) {
      hasNewExit.reset(cycle);
      control.leave(cycle);
      notifyWatchers(id);
    }
    return;
  }
  if (refine) {
    const Fact fact = refinedFact(id);
    if (changeCount[id] == 0 || fact != facts[id]) {
      changeCount[id] += changeCount[id] != UINT8_MAX;
      facts[id] = fact;
      scopes[id] = fact.scope;
      notifyWatchers(id);
    }
  } else if (const Scope scope = plainScope(id); std::exchange(scopes[id], scope) != scope) {
    notifyWatchers(id);
  }
  if (const auto *terminator = dyn_cast_or_null<Instruction>(item.value);
      terminator && terminator->isTerminator())
    control.part(item.node, {conditionOf(*terminator) ? scopes[id] : Scope::None, terminator});
}

void Engine::watch(ItemId item) {
  if (current == none || levelOf(item) == wholeFunction)
    return;
  if (const uint32_t last = firstWatcher[item]; last != none && watchers[last].item == current)
    return;
  watchers.push_back({current, firstWatcher[item]});
  firstWatcher[item] = watchers.size() - 1;
}

void Engine::notifyWatchers(ItemId item) {
  if (firstWatcher.empty())
    return;
  for (uint32_t link = std::exchange(firstWatcher[item], none); link != none;
       link = watchers[link].next)
    revisit(watchers[link].item);
}

void Engine::revisit(ItemId item) {
  isPending.set(item);
  if (item >= current)
    return;
  CycleId cycle = levelOf(item);
  while (latchOf(cycle) < current)
    cycle = graph.cycles[cycle].parent;
  isPending.set(latchOf(cycle));
}

void Engine::joinChanged(const BasicBlock *block) {
  // The result comes last anyway.
  if (!block)
    return;
  for (ItemId item = firstItem[graph.nodeOf(block)]; isMerge(item); ++item)
    revisit(item);
}

void Engine::exitChanged(CycleId cycle) {
  hasNewExit.set(cycle);
  revisit(latchOf(cycle));
}

void Engine::stepChanged(CycleId region) {
  for (ItemId item = firstItem[graph.cycles[region].node]; item < latchOf(region); ++item)
    revisit(item);
}

Engine::Operand Engine::operandOf(const Value *value) const {
  if (!isa<Instruction, Argument>(value))
    return {value, none};
  const auto found = itemOfValue.find(value);
  return {value, found == itemOfValue.end() ? none : found->second};
}

Engine::Operand Engine::operandOf(VersionId version) const {
  if (slots.versions[version].kind == Version::Uninitialized)
    return {UndefValue::get(Type::getInt1Ty(function.getContext())), none};
  return {nullptr, itemOfVersion[version]};
}

Engine::Place Engine::placeOf(const Use &use) const {
  const auto *user = cast<Instruction>(use.getUser());
  if (const auto *phi = dyn_cast<PHINode>(user))
    return {graph.nodeOf(phi->getIncomingBlock(use)), phi->getParent()};
  return {graph.nodeOf(user->getParent())};
}

/// Lanes leave a divergent loop in different iterations, so a value that is uniform inside the loop
/// is not uniform at a use outside it.
Engine::Crossing Engine::cross(CycleId home, NodeId definition, const Place &place) {
  Crossing crossing;
  // Lanes that are out of step agree only within the block that they run together. Under another
  // choice of header, even its own edge may leave a cycle.
  if ((definition != place.node || place.successor) &&
      crossing.split.narrowTo(control.stepOf(home)))
    crossing = {crossing.split, home, true};
  const NodeId end = place.successor ? graph.nodeOf(place.successor) : place.node;
  for (; !graph.contains(home, place.node) || !graph.contains(home, end);
       home = graph.cycles[home].parent) {
    if (crossing.split.scope == Scope::None) {
      home = graph.nodes[place.node].level;
      break;
    }
    watch(latchOf(home));
    if (crossing.split.narrowTo(graph.contains(home, place.node)
                                    ? control.splitOf(graph.exitOf(home, place.successor))
                                    : splitAfter(home, place.node)))
      crossing = {crossing.split, home, false};
  }
  crossing.home = home;
  return crossing;
}

/// An exit that all the remaining lanes take at once keeps them in one iteration.
Split Engine::splitAfter(CycleId cycle, NodeId node) const {
  const Split &any = control.exitOf(cycle);
  const ArrayRef<EdgeId> exits = graph.nodes[graph.cycles[cycle].node].edges;
  if (!refine || any.scope == Scope::Dispatch || exits.size() > exitLimit)
    return any;
  for (const EdgeId exit : exits) {
    const NodeId landing = graph.edges[exit].to;
    if (landing == none || !graph.dominates(landing, node))
      continue;
    const Node &end = graph.nodes[landing];
    if (graph.arrivals[end.firstArrival].edge == exit &&
        graph.arrivals[end.endArrival - 1].edge == exit && graph.cycles[end.level].region == none)
      return control.splitOf(exit);
  }
  return any;
}

Scope Engine::scopeAt(const Operand &operand, const Place &place) {
  if (refine)
    return factAt(operand, place).scope;
  if (operand.item == none)
    return Scope::Dispatch;
  const Scope scope = scopes[operand.item];
  const CycleId home = levelOf(operand.item);
  if (scope == Scope::None || home == wholeFunction)
    return scope;
  watch(operand.item);
  return std::min(scope, cross(home, items[operand.item].node, place).split.scope);
}

bool Engine::isMerge(ItemId id) const {
  const Item &item = items[id];
  if (item.value)
    return isa<PHINode>(item.value);
  return item.version == none || slots.versions[item.version].kind == Version::Merged;
}

SmallVector<Engine::Input, 4> Engine::inputsOf(ItemId id) {
  const Item &item = items[id];
  const BasicBlock *block = graph.nodes[item.node].block;
  if (const auto *phi = cast_or_null<PHINode>(item.value)) {
    for (const auto [from, value] : zip(phi->blocks(), phi->incoming_values()))
      incomingFrom[from->getNumber()] = operandOf(value);
  } else if (block) {
    for (const auto &[from, version] : slots.versions[item.version].incoming)
      incomingFrom[from->getNumber()] = operandOf(version);
  } else if (function.getReturnType()->isVoidTy()) {
    return {};
  }
  SmallVector<Input, 4> inputs;
  for (const ArrivalId arrival : graph.arrivalsAt(block)) {
    const BasicBlock *from = graph.arrivals[arrival].from;
    inputs.push_back(
        {arrival,
         block ? incomingFrom[from->getNumber()] : operandOf(from->getTerminator()->getOperand(0)),
         {graph.nodeOf(from), block}});
  }
  return inputs;
}

void Engine::forEachJoin(ArrayRef<Input> inputs,
                         function_ref<void(ArrayRef<Input>, const Split &)> visit) const {
  for (const Scope scope : {Scope::None, Scope::Subgroup, Scope::WorkGroup}) {
    size_t first = 0;
    Split split;
    for (size_t end = 1; end <= inputs.size(); ++end) {
      if (end < inputs.size() && inputs[end].arrival == inputs[end - 1].arrival + 1) {
        const Split &link = control.joinBefore(inputs[end].arrival);
        if (link.scope == scope)
          split.narrowTo(link);
        if (link.scope <= scope)
          continue;
      }
      if (split.branch)
        visit(inputs.slice(first, end - first), split);
      first = end;
      split = {};
    }
  }
}

/// A phi is as uniform as its inputs, unless lanes that parted bring it different ones.
Scope Engine::plainMerge(ItemId id) {
  const NodeId node = items[id].node;
  if (const auto *phi = cast_or_null<PHINode>(items[id].value))
    if (const Value *only = phi->hasConstantValue())
      return scopeAt(operandOf(only), {node});
  const SmallVector<Input, 4> inputs = inputsOf(id);
  Scope scope = Scope::Dispatch;
  for (const Input &input : inputs)
    if (scope != Scope::None)
      scope = std::min(scope, scopeAt(input.operand, input.place));
  forEachJoin(inputs, [&](ArrayRef<Input> joined, const Split &split) {
    const Operand *only = nullptr;
    for (const Input &input : joined) {
      if (input.operand.isUndefined())
        continue;
      if (only && *only != input.operand)
        scope = std::min(scope, split.scope);
      only = &input.operand;
    }
  });
  return scope;
}

const Value *Engine::conditionOf(const Instruction &terminator) {
  if (const auto *branch = dyn_cast<BranchInst>(&terminator))
    return branch->isConditional() ? branch->getCondition() : nullptr;
  return isa<SwitchInst, IndirectBrInst>(terminator) ? terminator.getOperand(0) : nullptr;
}

Scope Engine::plainScope(ItemId id) {
  const Item &item = items[id];
  if (const auto *argument = dyn_cast_or_null<Argument>(item.value))
    return context.arguments[argument->getArgNo()].scope;
  const Scope inStep = control.stepOf(levelOf(id)).scope;
  if (isMerge(id))
    return std::min(inStep, plainMerge(id));
  const auto &instruction = *cast<Instruction>(item.value);
  // A branch has no value to be out of step.
  Scope scope = instruction.isTerminator() ? Scope::Dispatch : inStep;
  for (const Value *operand : instruction.operand_values()) {
    if (scope == Scope::None)
      break;
    if (isa<Instruction, Argument>(operand))
      scope = std::min(scope, scopeAt(operandOf(operand), {item.node}));
  }
  if (instruction.isTerminator() && !isa<CallBase>(instruction))
    return scope;
  return model.boundsOf(instruction, target).apply(scope);
}

Shape Engine::shapeOf(const Value &value) {
  const Operand operand = operandOf(&value);
  if (operand.item == none)
    return isa<Instruction>(value) ? Shape() : shapeFrom(Fact());
  return shapeFrom(refine ? facts[operand.item]
                          : Fact::opaque(&value, scopes[operand.item], wholeFunction, 0));
}

Shape Engine::shapeAt(const Use &use) {
  const Place place = placeOf(use);
  if (place.node == none || !isa<Instruction, Argument>(use.get()))
    return shapeOf(*use.get());
  const Operand operand = operandOf(use.get());
  return shapeFrom(refine ? factAt(operand, place)
                          : Fact::opaque(use.get(), scopeAt(operand, place), wholeFunction, 0));
}

Scope Engine::branchScope(const BasicBlock &block) const {
  const NodeId node = graph.nodeOf(&block);
  if (node == none)
    return Scope::None;
  const ArrayRef<EdgeId> edges = graph.nodes[node].edges;
  return edges.empty() ? Scope::Dispatch : control.splitOf(edges.front()).scope;
}

} // namespace lanewise::uniformity

#include "analysis/Control.h"

using namespace llvm;

namespace lanewise::uniformity {

Control::Control(const FlowGraph &graph, Listener &listener)
    : graph(graph), listener(listener), splits(graph.edges.size()), joins(graph.arrivals.size()),
      nodes(graph.nodes.size()), cycles(graph.cycles.size()) {}

void Control::part(NodeId node, const Split &split) {
  const ArrayRef<EdgeId> edges = graph.nodes[node].edges;
  if (edges.size() < 2 || splits[edges.front()].scope <= split.scope)
    return;
  for (const EdgeId edge : edges)
    splits[edge] = split;
  propagate(node);
}

void Control::leave(CycleId cycle) {
  const NodeId node = graph.cycles[cycle].node;
  // Lanes that take one exit at different times may come from different blocks of the cycle.
  for (const EdgeId exit : graph.nodes[node].edges) {
    const NodeId target = graph.edges[exit].to;
    if (target == none || splits[exit].scope == Scope::Dispatch)
      continue;
    const Node &end = graph.nodes[target];
    const auto found = std::ranges::equal_range(
        graph.arrivals.begin() + end.firstArrival, graph.arrivals.begin() + end.endArrival,
        std::pair(graph.nodes[node].preorder, exit), {},
        [](const Arrival &arrival) { return std::pair(arrival.source, arrival.edge); });
    const ArrivalId first = found.begin() - graph.arrivals.begin();
    join(target, {first, ArrivalId(first + found.size())}, splits[exit]);
  }
  propagate(node);
}

void Control::propagate(NodeId node) {
  // One split for each scope at which lanes part from each other and stay in the level.
  std::array<Split, size_t(Scope::Dispatch) + 1> staying;
  for (const EdgeId edge : graph.nodes[node].edges) {
    if (graph.edges[edge].to != none)
      staying[size_t(splits[edge].scope)].narrowTo(splits[edge]);
    else
      exitEarly(graph.edges[edge].next, splits[edge]);
  }
  for (const Split &split : staying) {
    if (split.scope == Scope::Dispatch)
      continue;
    for (const EdgeId edge : graph.nodes[node].edges)
      if (graph.edges[edge].to == none)
        exitEarly(graph.edges[edge].next, split);
    walk(node, split);
  }
}

/// Each edge that only some lanes take starts a label. The other edges share one, as at most one of
/// them is taken. A node that gets two labels is a join, and starts a new one. The last node left
/// is where all lanes that stay in the level are together again.
void Control::walk(NodeId node, const Split &split) {
  const Node &start = graph.nodes[node];
  const Cycle &level = graph.cycles[start.level];
  if (count_if(start.edges, [&](EdgeId edge) { return graph.edges[edge].to != none; }) < 2)
    return;
  if (level.isFlat)
    putOutOfStep(level.region, split);
  if (cycles[start.level].step.scope <= split.scope && level.region != none)
    return;

  uint32_t lastLabel = 0;
  for (const EdgeId edge : start.edges)
    if (const NodeId target = graph.edges[edge].to; target != none)
      deliver(target, splits[edge].scope <= split.scope ? ++lastLabel : 0, start.preorder,
              start.preorder);
  while (true) {
    std::ranges::pop_heap(reached, std::greater());
    const NodeId current = reached.back();
    reached.pop_back();
    NodeState &state = nodes[current];
    uint32_t label = std::exchange(state.label, none);
    if (std::exchange(state.isJoin, false)) {
      label = ++lastLabel;
      join(current, arrivalsFrom(current, state.firstSource, state.lastSource), split);
    }
    if (reached.empty())
      return;

    // Under another choice of header, a node that the branch does not dominate could start an
    // iteration, and the lanes would meet elsewhere.
    if (level.region != none && !graph.dominates(node, current))
      putOutOfStep(level.region, split);
    if (start.level != wholeFunction)
      markPartial(current, split);
    const Node &passed = graph.nodes[current];
    for (const NodeId next : passed.frontier)
      deliver(next, label, passed.preorder, passed.preorder + passed.dominated - 1);
  }
}

void Control::deliver(NodeId node, uint32_t label, uint32_t firstSource, uint32_t lastSource) {
  NodeState &state = nodes[node];
  if (state.label != none) {
    state.isJoin |= state.label != label;
    state.firstSource = std::min(state.firstSource, firstSource);
    state.lastSource = std::max(state.lastSource, lastSource);
    return;
  }
  state.label = label;
  state.firstSource = firstSource;
  state.lastSource = lastSource;
  reached.push_back(node);
  std::ranges::push_heap(reached, std::greater());
}

Control::Span Control::arrivalsFrom(NodeId node, uint32_t firstSource, uint32_t lastSource) const {
  const auto begin = graph.arrivals.begin();
  const std::ranges::subrange all(begin + graph.nodes[node].firstArrival,
                                  begin + graph.nodes[node].endArrival);
  return {ArrivalId(std::ranges::lower_bound(all, firstSource, {}, &Arrival::source) - begin),
          ArrivalId(std::ranges::upper_bound(all, lastSource, {}, &Arrival::source) - begin)};
}

void Control::join(NodeId node, Span span, const Split &split) {
  NodeState &state = nodes[node];
  // A chain of branches joins much the same arrivals each time; they are not visited again.
  const Span done = state.joinedAt <= split.scope ? state.joined : Span();
  for (ArrivalId arrival = span.first + 1; arrival < span.end; ++arrival) {
    if (done.first < arrival && arrival < done.end) {
      arrival = done.end - 1;
      continue;
    }
    if (!joins[arrival].narrowTo(split))
      continue;
    // Two blocks share a node only as the entries of an irreducible cycle.
    if (graph.arrivals[arrival].to != graph.arrivals[arrival - 1].to)
      putOutOfStep(graph.cycles[graph.nodes[node].cycle].region, split);
    listener.joinChanged(graph.arrivals[arrival].to);
  }
  if (span.first < done.first || done.end < span.end) {
    state.joined = span;
    state.joinedAt = split.scope;
  }
}

/// Only some lanes of an iteration run what the node dominates, so each exit from there is early.
void Control::markPartial(NodeId node, const Split &split) {
  const Node &root = graph.nodes[node];
  for (uint32_t place = root.preorder; place < root.preorder + root.dominated;) {
    const NodeId current = graph.inPreorder[place];
    const Node &member = graph.nodes[current];
    if (nodes[current].presence <= split.scope) {
      place += member.dominated;
      continue;
    }
    nodes[current].presence = split.scope;
    for (const EdgeId edge : member.edges)
      if (graph.edges[edge].to == none)
        exitEarly(graph.edges[edge].next, split);
    place += member.cycle == none ? 1 : 1 + graph.cycles[member.cycle].latch - current;
  }
}

void Control::exitEarly(EdgeId exit, const Split &split) {
  if (split.scope == Scope::Dispatch)
    return;
  const Edge &edge = graph.edges[exit];
  const CycleId cycle = graph.nodes[edge.from].cycle;
  cycles[cycle].hasDivergentExit |= split.scope == Scope::None;
  if (!splits[exit].narrowTo(split))
    return;
  cycles[cycle].exit.narrowTo(split);
  listener.exitChanged(cycle);
  // Under another choice of header, this edge would not leave a cycle, or would leave another.
  if (graph.cycles[cycle].isFlat && edge.to != none)
    putOutOfStep(graph.cycles[cycle].region, split);
}

void Control::putOutOfStep(CycleId region, const Split &split) {
  if (cycles[region].step.scope <= split.scope)
    return;
  const Cycle &whole = graph.cycles[region];
  for (NodeId node = whole.node; node < whole.latch; ++node)
    if (const CycleId cycle = graph.nodes[node].cycle; cycle != none)
      cycles[cycle].step.narrowTo(split);
  for (const EdgeId exit : graph.nodes[whole.node].edges)
    splits[exit].narrowTo(split);
  cycles[region].exit.narrowTo(split);
  listener.exitChanged(region);
  listener.stepChanged(region);
}

} // namespace lanewise::uniformity

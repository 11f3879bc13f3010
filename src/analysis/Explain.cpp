#include "analysis/Explain.h"

#include "analysis/Summaries.h"

#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace lanewise::uniformity {

using Kind = Cause::Kind;

std::vector<Cause> Explanation::of(Engine &engine, const Value &value) {
  const ItemId item = engine.operandOf(&value).item;
  const auto *instruction = dyn_cast<Instruction>(&value);
  if (item == none)
    return instruction ? std::vector<Cause>{{.value = &value}} : std::vector<Cause>();
  Explanation explanation(instruction && instruction->isTerminator()
                              ? engine.branchScope(*instruction->getParent())
                              : engine.scopes[item]);
  if (explanation.scope == Scope::Dispatch)
    return {};
  explanation.seen.insert({&engine, item});
  explanation.subjects.push_back({&engine, item, none});
  return explanation.search();
}

std::vector<Cause> Explanation::of(Engine &engine, const Use &use) {
  const Scope scope = engine.shapeAt(use).scope;
  if (scope == Scope::Dispatch)
    return {};
  if (engine.shapeOf(*use.get()).scope <= scope)
    return of(engine, *use.get());
  Explanation explanation(scope);
  explanation.blameOperand({&engine, engine.operandOf(use.getUser()).item, none}, engine,
                           engine.operandOf(use.get()), engine.placeOf(use));
  return explanation.search();
}

std::vector<Cause> Explanation::search() {
  for (; !subjects.empty() && found == none; subjects.pop_front()) {
    const Subject subject = subjects.front();
    expand(subject);
    // A refinement that gave up, at a limit, leaves no reason but the value itself.
    if (subjects.size() == 1 && found == none)
      end(subject, Kind::Source);
  }
  std::vector<Cause> chain;
  for (uint32_t link = found; link != none; link = links[link].previous)
    chain.push_back(links[link].cause);
  std::ranges::reverse(chain);
  return chain;
}

void Explanation::blame(const Subject &subject, Engine &engine, Cause cause) {
  const ItemId next = engine.operandOf(cause.from).item;
  if (!seen.insert({&engine, next}).second)
    return;
  cause.value = subject.engine->items[subject.item].value;
  cause.scope = scope;
  links.push_back({cause, subject.link});
  subjects.push_back({&engine, next, uint32_t(links.size() - 1)});
}

void Explanation::end(const Subject &subject, Kind kind) {
  if (found != none)
    return;
  found = links.size();
  links.push_back({{kind, subject.engine->items[subject.item].value, scope}, subject.link});
}

bool Explanation::blameOperand(const Subject &subject, Engine &engine,
                               const Engine::Operand &operand, const Engine::Place &place) {
  if (operand.item == none || engine.scopeAt(operand, place) > scope)
    return false;
  if (engine.scopes[operand.item] > scope) {
    const CycleId home =
        engine.refine ? engine.facts[operand.item].home : engine.levelOf(operand.item);
    const Engine::Crossing crossing = engine.cross(home, engine.items[operand.item].node, place);
    blame(subject, engine,
          {.kind = crossing.isOutOfStep ? Kind::IrreducibleCycle : Kind::TemporalExit,
           .from = crossing.split.branch,
           .via = operand.value,
           .cycle = engine.graph.cycles[crossing.cycle].header});
  } else if (operand.value) {
    blame(subject, engine, {.kind = Kind::Operand, .from = operand.value});
  } else if (seen.insert({&engine, operand.item}).second) {
    versions.push_back(operand.item);
  }
  return true;
}

void Explanation::expand(const Subject &subject) {
  Engine &engine = *subject.engine;
  const Engine::Item &item = engine.items[subject.item];
  if (const auto *argument = dyn_cast<Argument>(item.value))
    return expandArgument(subject, *argument);
  if (engine.isMerge(subject.item))
    return expandMerge(subject, subject.item);

  const auto &instruction = *cast<Instruction>(item.value);
  const auto *call = dyn_cast<CallBase>(&instruction);
  const Function *callee = call ? call->getCalledFunction() : nullptr;
  const Bounds bounds = engine.model.boundsOf(instruction, engine.target);
  if (engine.refine && callee && hasKnownBody(*callee) && !call->getType()->isVoidTy() &&
      bounds.limit == Kind::Call)
    return expandCall(subject, *call);

  const bool reads = isa<LoadInst, MemTransferInst>(instruction);
  if (!reads && bounds.atMost <= scope)
    return end(subject, bounds.limit);
  bool hasReason = false;
  for (const Value *operand : instruction.operand_values())
    hasReason |= blameOperand(subject, engine, engine.operandOf(operand), {item.node});
  if (const Slots::Read *read = engine.slots.readBy(instruction))
    return expandMemory(subject, *read);
  const Split &step = engine.control.stepOf(engine.levelOf(subject.item));
  if (!engine.refine && step.scope <= scope)
    blame(subject, engine,
          {.kind = Kind::IrreducibleCycle,
           .from = step.branch,
           .cycle = engine.graph.cycles[engine.levelOf(subject.item)].header});
  else if (!hasReason)
    end(subject, reads ? Kind::Memory : Kind::Source);
}

void Explanation::expandArgument(const Subject &subject, const Argument &argument) {
  bool hasReason = false;
  if (const auto calls = subject.engine->refine ? allCallsOf(*argument.getParent()) : std::nullopt)
    for (const CallBase *call : *calls) {
      Engine &caller = subject.engine->summaries.of(*call->getFunction());
      if (const NodeId node = caller.graph.nodeOf(call->getParent()); node != none)
        hasReason |= blameOperand(
            subject, caller, caller.operandOf(call->getArgOperand(argument.getArgNo())), {node});
    }
  if (!hasReason)
    end(subject, Kind::Argument);
}

void Explanation::expandMerge(const Subject &subject, ItemId merge) {
  Engine &engine = *subject.engine;
  const Kind joinKind = merge == subject.item ? Kind::Join : Kind::Memory;
  const SmallVector<Engine::Input, 4> inputs = engine.inputsOf(merge);
  for (const Engine::Input &input : inputs)
    blameOperand(subject, engine, input.operand, input.place);
  engine.forEachJoin(inputs, [&](ArrayRef<Engine::Input> joined, const Split &split) {
    if (split.scope <= scope &&
        !all_equal(map_range(joined, [](const Engine::Input &input) { return input.operand; })))
      blame(subject, engine, {.kind = joinKind, .from = split.branch});
  });
  const CycleId level = engine.levelOf(merge);
  if (const Split &step = engine.control.stepOf(level); step.scope <= scope)
    blame(subject, engine,
          {.kind = Kind::IrreducibleCycle,
           .from = step.branch,
           .cycle = engine.graph.cycles[level].header});
}

/// Versions have no place in the source, so a link goes from the load straight to a store.
void Explanation::expandMemory(const Subject &subject, const Slots::Read &read) {
  Engine &engine = *subject.engine;
  for (const VersionId version : read.versions)
    blameOperand(subject, engine, engine.operandOf(version), {engine.items[subject.item].node});
  while (!versions.empty()) {
    const ItemId item = versions.pop_back_val();
    const Version &version = engine.slots.versions[engine.items[item].version];
    if (version.kind == Version::Merged) {
      expandMerge(subject, item);
      continue;
    }
    if (!isa<StoreInst, MemIntrinsic>(version.writer))
      end(subject, Kind::Memory);
    else if (engine.shapeOf(*version.writer).scope <= scope)
      blame(subject, engine, {.kind = Kind::Memory, .from = version.writer});
    if (version.kind == Version::Updated)
      blameOperand(subject, engine, engine.operandOf(version.previous), {engine.items[item].node});
  }
}

/// The callee is to blame if it diverges for uniform arguments; else those that it does not ignore.
void Explanation::expandCall(const Subject &subject, const CallBase &call) {
  Engine &engine = *subject.engine;
  const Function &callee = *call.getCalledFunction();
  const Context passed = *engine.contextOf(call);
  Context uniform = passed;
  for (Context::Passed &argument : uniform.arguments)
    argument.scope = Scope::Dispatch;
  Engine *inside = engine.summaries.forCall(callee, uniform);
  if (!inside)
    return end(subject, Kind::Call);
  if (inside->resultScope() <= scope) {
    const SmallVector<Engine::Input, 4> returns = inside->inputsOf(inside->items.size() - 1);
    for (const Engine::Input &input : returns)
      if (inside->scopeAt(input.operand, input.place) <= scope)
        blame(subject, *inside,
              {.kind = Kind::Call,
               .from = inside->scopes[input.operand.item] <= scope
                           ? input.operand.value
                           : inside->graph.nodes[input.place.node].block->getTerminator()});
    inside->forEachJoin(returns, [&](ArrayRef<Engine::Input>, const Split &split) {
      if (split.scope <= scope)
        blame(subject, *inside, {.kind = Kind::Call, .from = split.branch});
    });
    return;
  }
  const auto blameArgument = [&](unsigned index) {
    return blameOperand(subject, engine, engine.operandOf(call.getArgOperand(index)),
                        {engine.items[subject.item].node});
  };
  bool hasReason = false;
  for (const auto [index, argument] : enumerate(passed.arguments)) {
    if (argument.scope > scope)
      continue;
    Context alone = uniform;
    alone.arguments[index] = argument;
    const Engine *tried = engine.summaries.forCall(callee, alone);
    if (!tried || tried->resultScope() <= scope)
      hasReason |= blameArgument(index);
  }
  if (!hasReason)
    for_each(seq<unsigned>(passed.arguments.size()), blameArgument);
}

} // namespace lanewise::uniformity

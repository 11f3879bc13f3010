// Each step's mask and each phi is a variable that the edges into the step write. An edge adds
// its lanes to the mask and blends its values into the phis, so a lane that leaves a loop early
// keeps the values, booleans included, of the iteration in which it left. SSA form comes last.
#include "vectorize/Masks.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace lanewise {
namespace {

class Emitter {
public:
  Emitter(Lanes &lanes, ArrayRef<Step> steps, Function &target, WideFunctions wideFunctions)
      : lanes(lanes), builder(lanes.builder), steps(steps), target(target),
        wideFunctions(wideFunctions), masks(steps.size()), maskVariables(steps.size()) {
    for (const Step &step : steps)
      starts.push_back(BasicBlock::Create(target.getContext(),
                                          step.block ? step.block->getName() : "repeat", &target));
  }

  void run() {
    for (const StepIndex index : seq<StepIndex>(steps.size())) {
      builder.SetInsertPoint(starts[index]);
      enter(index);
      if (steps[index].block)
        emitBlock(index);
      else
        repeatLoop(steps[index]);
    }
    DominatorTree dominators(target);
    PromoteMemToReg(variables, dominators);
  }

private:
  AllocaInst *newVariable(Constant *initial) {
    variables.push_back(lanes.newVariable(initial->getType()));
    builder.CreateStore(initial, variables.back());
    return variables.back();
  }

  Value *read(AllocaInst *variable) {
    return builder.CreateLoad(variable->getAllocatedType(), variable);
  }

  /// Finds the step's lanes, and skips it if there are none.
  void enter(StepIndex index) {
    const Step &step = steps[index];
    if (index == 0)
      lanes.mask = lanes.allLanes();
    else
      lanes.mask = step.maskSource == index ? read(maskVariables[index]) : masks[step.maskSource];
    masks[index] = lanes.mask;
    if (step.skipTo) {
      BasicBlock *active = lanes.newBlock(starts[index]->getName() + ".active");
      builder.CreateCondBr(lanes.any(lanes.mask), active, starts[*step.skipTo]);
      builder.SetInsertPoint(active);
    }
  }

  /// No lane has reached the step yet. Its parent runs once before each time that it does.
  void clear(StepIndex index) {
    if (steps[index].maskSource == index)
      maskVariables[index] = newVariable(lanes.noLanes());
    if (steps[index].block)
      for (const PHINode &phi : steps[index].block->phis())
        phiVariables[&phi] = newVariable(PoisonValue::get(lanes.formType(phi)));
  }

  /// At the first branch that leaves the loop, or else at its header.
  void explainLoop(StepIndex header) {
    const StepIndex end = steps[header].children.back();
    const ArrayRef<Step> body = steps.slice(header, end - header);
    const Step *leaving = find_if(body, [&](const Step &step) {
      return !step.branchesUniformly &&
             any_of(step.successors, [&](StepIndex successor) { return successor > end; });
    });
    lanes.remark(*(leaving == body.end() ? body.front() : *leaving).block->getTerminator(),
                 "masked loop", "lanes leave it in different iterations, and wait for the last");
  }

  void emitBlock(StepIndex index) {
    const Step &step = steps[index];
    for (const StepIndex child : step.children)
      clear(child);
    if (step.losesLanes && lanes.remarks)
      explainLoop(index);
    for (const Instruction &instruction : *step.block) {
      builder.SetCurrentDebugLocation(instruction.getDebugLoc());
      if (const auto *phi = dyn_cast<PHINode>(&instruction))
        lanes.define(*phi, read(phiVariables.at(phi)));
      else if (!instruction.isTerminator())
        lanes.define(instruction, widenInstruction(lanes, instruction, wideFunctions));
    }
    if (const auto *exit = dyn_cast<ReturnInst>(step.block->getTerminator()))
      builder.Insert(ReturnInst::Create(
          target.getContext(),
          exit->getReturnValue() ? lanes.wideOf(*exit->getReturnValue()) : nullptr));
    else if (step.branchesUniformly)
      branchUniformly(step);
    else
      branchDivergently(step);
  }

  void repeatLoop(const Step &step) {
    if (AllocaInst *variable = maskVariables[step.parent])
      builder.CreateStore(lanes.mask, variable);
    builder.CreateBr(starts[step.parent]);
  }

  /// Hands `moving`, and what the phis take from this block, to a successor.
  void followEdge(const Step &from, StepIndex to, Value *moving) {
    const Step &successor = steps[to];
    if (AllocaInst *variable = maskVariables[to])
      builder.CreateStore(successor.collects ? builder.CreateOr(read(variable), moving) : moving,
                          variable);
    const BasicBlock *block = successor.block ? successor.block : steps[successor.parent].block;
    for (const PHINode &phi : block->phis()) {
      const Value &incoming = *phi.getIncomingValueForBlock(from.block);
      if (isa<UndefValue>(incoming))
        continue;
      AllocaInst *variable = phiVariables.at(&phi);
      const bool wide = lanes.isWide(phi);
      Value *value = wide ? lanes.wideOf(incoming) : lanes.formOf(incoming);
      if (successor.collects)
        value = wide ? lanes.blend(moving, value, read(variable))
                     : builder.CreateSelect(lanes.any(moving), value, read(variable));
      builder.CreateStore(value, variable);
    }
  }

  void branchUniformly(const Step &step) {
    const Instruction &terminator = *step.block->getTerminator();
    if (all_equal(step.successors)) {
      followEdge(step, step.successors.front(), lanes.mask);
      builder.CreateBr(starts[step.next.front()]);
      return;
    }
    const Value &condition = *terminator.getOperand(0);
    Value *chosen = isa<BranchInst>(terminator) && lanes.isWide(condition)
                        ? lanes.any(lanes.activeWhere(lanes.formOf(condition)))
                        : lanes.scalarOf(condition);
    // Without a lane the condition may be poison, and either way will do.
    if (!step.hasLanes)
      chosen = builder.CreateFreeze(chosen);
    Instruction *branch = builder.Insert(terminator.clone());
    branch->setOperand(0, chosen);
    branch->setMetadata(LLVMContext::MD_loop, nullptr);

    SmallDenseMap<StepIndex, BasicBlock *> edges;
    for (auto [position, successor, next] : enumerate(step.successors, step.next)) {
      BasicBlock *&edge = edges[successor];
      if (!edge) {
        builder.SetInsertPoint(edge = lanes.newBlock("edge"));
        followEdge(step, successor, lanes.mask);
        builder.CreateBr(starts[next]);
      }
      branch->setSuccessor(position, edge);
    }
  }

  void branchDivergently(const Step &step) {
    const Instruction &terminator = *step.block->getTerminator();
    Value *condition = builder.CreateFreeze(lanes.wideOf(*terminator.getOperand(0)));
    SmallMapVector<StepIndex, Value *, 4> choosing;
    const auto add = [&](unsigned position, Value *chosen) {
      Value *&all = choosing[step.successors[position]];
      all = all ? builder.CreateOr(all, chosen) : chosen;
    };
    if (const auto *choice = dyn_cast<SwitchInst>(&terminator)) {
      Value *matched = lanes.noLanes();
      for (const auto &option : choice->cases()) {
        Value *matches = builder.CreateICmpEQ(condition, lanes.wideOf(*option.getCaseValue()));
        add(option.getSuccessorIndex(), matches);
        matched = builder.CreateOr(matches, matched);
      }
      add(0, builder.CreateNot(matched));
    } else {
      add(0, condition);
      add(1, builder.CreateNot(condition));
    }
    for (const auto &[successor, chosen] : choosing)
      followEdge(step, successor, builder.CreateAnd(chosen, lanes.mask));
    builder.CreateBr(starts[step.next.front()]);
  }

  Lanes &lanes;
  IRBuilder<> &builder;
  ArrayRef<Step> steps;
  Function &target;
  WideFunctions wideFunctions;

  /// By step.
  std::vector<BasicBlock *> starts;
  std::vector<Value *> masks;
  std::vector<AllocaInst *> maskVariables;

  DenseMap<const PHINode *, AllocaInst *> phiVariables;
  std::vector<AllocaInst *> variables;
};

} // namespace

void emitSteps(Lanes &lanes, ArrayRef<Step> steps, Function &target, WideFunctions wideFunctions) {
  Emitter(lanes, steps, target, wideFunctions).run();
}

} // namespace lanewise
